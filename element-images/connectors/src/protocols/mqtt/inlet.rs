//! Subscribes at QoS 1, in a session that outlasts the pod.

use std::time::{Duration, Instant};

use futures::FutureExt;
use penstock_runtime::{
    Reason,
    connect::{Inbox, Message, Unavailable},
};
use rumqttc_v5::mqttbytes::{
    QoS,
    v5::{
        Packet, PubAck, Publish, RetainForwardRule, SubAck, Subscribe, SubscribeFilter, SubscribeProperties,
        SubscribeReasonCode, Unsubscribe,
    },
};
use tokio::time::timeout;

use super::{
    link::{Link, Purpose},
    packets::{Heard, Version},
    retained::{Arrival, Retained},
};
use crate::{
    io::PATIENCE,
    protocols::{
        line::Connection,
        peer::{DEAD_AFTER, DIAL_WITHIN, Peer},
        sparkplug::Host,
        subscriber::Inlet,
    },
};

/// The memory's key for the topic that the session has.
const SUBSCRIBED: &str = "mqtt topic";
/// A broker of version 5 marks a message with the identifier of its subscription. We subscribe twice in a row, the
/// second time without asking for retained messages. So the mark tells those from live ones that are to be retained.
const REPLAYED: u16 = 1;
const LIVE: u16 = 2;
const UNSUBSCRIBING: u16 = 3;

pub struct MqttInlet {
    link: Link,
    /// Of the subscribing and unsubscribing.
    unanswered: usize,
    unacknowledged: Vec<u16>,
    heard_at: Instant,
    /// Present for Sparkplug B.
    host: Option<Host>,
}

#[derive(Default)]
pub struct Lasting {
    retained: Retained,
}

impl Connection for MqttInlet {
    async fn close(self) {
        self.link.close().await;
    }
}

impl Inlet for MqttInlet {
    type Lasting = Lasting;

    async fn open(peer: &Peer, inbox: &mut Inbox) -> Result<Self, Unavailable> {
        if inbox.memory.get(SUBSCRIBED).is_none() {
            // A deleted stream of this name may have left a session, with a subscription that nobody remembers.
            let _ = timeout(DIAL_WITHIN, Link::open(peer, Purpose::Passing).await?.close()).await;
        }
        let mut link = Link::open(peer, Purpose::Receiving).await?;
        let mut requests = Vec::new();
        if let Some(former) = inbox.memory.get(SUBSCRIBED).filter(|former| *former != peer.topic()) {
            requests.push(Packet::Unsubscribe(Unsubscribe { pkid: UNSUBSCRIBING, ..Unsubscribe::new(former, None) }));
        }
        let marks = link.version() == Version::V5
            && link.limits.as_ref().is_none_or(|it| it.subscription_identifiers_available != Some(0));
        // Also in a session that has the subscription: a retained message may have changed at QoS 0, which is not kept.
        requests.push(subscription(peer.topic(), REPLAYED, marks));
        requests.extend(marks.then(|| subscription(peer.topic(), LIVE, marks)));
        let unanswered = requests.len();
        let written = requests.into_iter().try_for_each(|request| link.put(request));
        written.map_err(|why| Unavailable::new(format!("`{}` is no topic of MQTT: {why}", peer.topic())))?;
        link.flush();
        let host = (peer.grounding.format == penstock_model::resources::SPARKPLUG).then(Host::default);
        Ok(Self { link, unanswered, unacknowledged: Vec::new(), heard_at: Instant::now(), host })
    }

    async fn receive(
        &mut self,
        peer: &Peer,
        lasting: &mut Lasting,
        inbox: &mut Inbox,
        wait: Duration,
    ) -> Result<(), Unavailable> {
        let gathered = self.gather(peer, lasting, inbox, wait).await;
        lasting.retained.save(&mut inbox.memory);
        gathered
    }

    async fn acknowledge(&mut self, peer: &Peer) -> Result<(), Unavailable> {
        for id in self.unacknowledged.drain(..) {
            self.link.put(Packet::PubAck(PubAck::new(id, None))).map_err(|why| peer.lost(why))?;
        }
        self.link.flush();
        Ok(())
    }
}

impl MqttInlet {
    async fn gather(
        &mut self,
        peer: &Peer,
        lasting: &mut Lasting,
        inbox: &mut Inbox,
        wait: Duration,
    ) -> Result<(), Unavailable> {
        let (started, mut has_any) = (Instant::now(), false);
        while !inbox.is_full() {
            if let Some(heard) = self.link.take(peer)? {
                self.handle(peer, heard, lasting, inbox)?;
                has_any = true;
                continue;
            }
            let is_subscribing = self.unanswered > 0 && self.unacknowledged.is_empty();
            let read = match (is_subscribing, has_any) {
                (true, _) => Some(peer.awaited(self.link.read(peer)).await?),
                (false, false) => timeout(wait, self.link.read(peer)).await.ok(),
                (false, true) => self.link.read(peer).now_or_never(),
            };
            if read.transpose()?.is_none() {
                return if has_any || self.heard_at.elapsed() < DEAD_AFTER { Ok(()) } else { Err(peer.silent()) };
            }
            self.heard_at = Instant::now();
            // What is passed over does not fill the inbox.
            if started.elapsed() > PATIENCE {
                break;
            }
        }
        Ok(())
    }

    fn handle(
        &mut self,
        peer: &Peer,
        heard: Heard,
        lasting: &mut Lasting,
        inbox: &mut Inbox,
    ) -> Result<(), Unavailable> {
        let (message, flaw) = match heard {
            Heard::Packet(Packet::Publish(message)) => (message, None),
            Heard::Unusable(message, why) => (message, Some(why)),
            Heard::Packet(Packet::SubAck(answer)) => return self.subscribed(peer, &answer, inbox),
            Heard::Packet(Packet::UnsubAck(_)) => {
                self.unanswered = self.unanswered.saturating_sub(1);
                return Ok(());
            }
            _ => return Ok(()),
        };
        if message.qos != QoS::AtMostOnce {
            self.unacknowledged.push(message.pkid);
        }
        let (topic, payload) = (&message.topic[..], &message.payload[..]);
        if !lasting.retained.admit(arrival(&message), topic, payload, &mut inbox.memory) {
            return Ok(());
        }
        if let Some(why) = flaw {
            inbox.set_aside(Reason::Refused, format!("on {}: {why}", String::from_utf8_lossy(topic)), payload);
            return Ok(());
        }
        let properties = message.properties.map(|it| it.user_properties).unwrap_or_default();
        let headers: Vec<_> = properties.into_iter().map(|(name, value)| (name, value.into_bytes())).collect();
        let landing = Message { key: Some(topic), headers: &headers, payload };
        let Some(host) = &mut self.host else {
            inbox.push(landing);
            return Ok(());
        };
        if let Some(rebirth) = host.land(landing, inbox) {
            let _ = self.link.put(Packet::Publish(Publish::new(rebirth.topic, QoS::AtMostOnce, rebirth.payload, None)));
        }
        Ok(())
    }

    fn subscribed(&mut self, peer: &Peer, answer: &SubAck, inbox: &mut Inbox) -> Result<(), Unavailable> {
        match answer.return_codes.first() {
            Some(SubscribeReasonCode::Success(QoS::AtMostOnce)) => {
                tracing::warn!("{} grants only QoS 0, so it keeps nothing while this pod is away", peer.name);
            }
            Some(SubscribeReasonCode::Success(_)) | None => {}
            Some(code) => return Err(peer.outage(format!("refuses the subscription to `{}`: {code:?}", peer.topic()))),
        }
        self.unanswered = self.unanswered.saturating_sub(1);
        inbox.memory.set(SUBSCRIBED, peer.topic());
        Ok(())
    }
}

fn subscription(topic: &str, id: u16, marks: bool) -> Packet {
    let retain_forward_rule = if id == LIVE { RetainForwardRule::Never } else { RetainForwardRule::OnEverySubscribe };
    let plain = SubscribeFilter::new(topic, QoS::AtLeastOnce);
    let filters = vec![SubscribeFilter { preserve_retain: marks, retain_forward_rule, ..plain }];
    let properties = marks.then(|| SubscribeProperties { id: Some(id.into()), user_properties: Vec::new() });
    Packet::Subscribe(Subscribe { pkid: id, filters, properties })
}

fn arrival(message: &Publish) -> Arrival {
    let mark = message.properties.as_ref().and_then(|it| it.subscription_identifiers.first());
    match (message.retain, mark) {
        (true, Some(mark)) if *mark == usize::from(LIVE) => Arrival::Retained,
        (true, _) => Arrival::Replayed,
        (false, Some(_)) => Arrival::Passing,
        (false, None) => Arrival::Unknown,
    }
}
