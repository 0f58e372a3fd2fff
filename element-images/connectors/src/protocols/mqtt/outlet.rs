//! Publishes in a clean session: what the broker has not acknowledged is still in Kafka.

use penstock_runtime::connect::{Receipt, Setback, Unavailable};
use rumqttc_v5::mqttbytes::{
    QoS,
    v5::{Packet, PubAckReason, Publish, PublishProperties},
};

use super::{
    link::{Link, Purpose},
    packets::Heard,
};
use crate::protocols::{
    line::Connection,
    peer::Peer,
    publisher::{ID_HEADER, Manner, Outgoing, Outlet},
};

/// For a broker that does not say how many messages it takes before it has acknowledged the first.
const USUAL_WINDOW: u16 = 20;

pub struct MqttOutlet {
    link: Link,
    qos: QoS,
    retain: bool,
    media_type: &'static str,
    window: usize,
    largest: usize,
}

impl Connection for MqttOutlet {
    async fn close(self) {
        self.link.close().await;
    }
}

impl Outlet for MqttOutlet {
    type Lasting = ();
    const LEVELS: (char, &'static str) = ('/', "+#");

    async fn open(peer: &Peer, manner: &Manner, (): &mut ()) -> Result<Self, Unavailable> {
        let link = Link::open(peer, Purpose::Passing).await?;
        let limits = link.limits.as_ref();
        if manner.qos > 0 && limits.is_some_and(|it| it.max_qos == Some(0)) {
            return Err(peer.outage("takes only QoS 0; set `qos: 0`"));
        }
        if manner.retain && limits.is_some_and(|it| it.retain_available == Some(0)) {
            return Err(peer.outage("retains no messages; leave `retain` out"));
        }
        Ok(Self {
            qos: if manner.qos == 0 { QoS::AtMostOnce } else { QoS::AtLeastOnce },
            retain: manner.retain,
            media_type: manner.media_type,
            window: limits.and_then(|it| it.receive_max).unwrap_or(USUAL_WINDOW).max(1).into(),
            largest: limits.and_then(|it| it.max_packet_size).unwrap_or(u32::MAX) as usize,
            link,
        })
    }

    async fn send(&mut self, peer: &Peer, messages: &[Outgoing], receipt: &mut Receipt) -> Result<(), Unavailable> {
        for window in messages.chunks(self.window) {
            // The places of those that are under way, by their packets' ids.
            let mut open = Vec::new();
            for (id, message) in (1..=u16::MAX).zip(window) {
                match self.put(peer, id, message) {
                    Ok(()) => open.push((id, message.place)),
                    Err(why) => receipt.refuse(message.place, why),
                }
            }
            if self.qos == QoS::AtMostOnce {
                self.ping(peer).await?.map_err(Unavailable::blaming_event)?;
                open.drain(..).for_each(|(_, place)| receipt.accept(place));
            }
            self.link.flush();
            while !open.is_empty() {
                // Hanging up is the only way in which a broker of version 3.1.1 can refuse a message.
                let heard = peer.awaited(self.link.next(peer)).await?.map_err(Unavailable::blaming_event)?;
                let Some((id, outcome)) = verdict(peer, heard) else { continue };
                if let Some(index) = open.iter().position(|(other, _)| *other == id) {
                    receipt.settle(open.remove(index).1, outcome)?;
                }
            }
        }
        Ok(())
    }

    async fn check(&mut self, peer: &Peer) -> Result<(), Unavailable> {
        self.ping(peer).await?
    }
}

impl MqttOutlet {
    fn put(&mut self, peer: &Peer, id: u16, message: &Outgoing) -> Result<(), String> {
        let properties = PublishProperties {
            user_properties: vec![(ID_HEADER.to_owned(), message.id.clone())],
            content_type: Some(self.media_type.to_owned()),
            ..PublishProperties::default()
        };
        let plain = Publish::new(&message.topic, self.qos, message.payload.clone(), Some(properties));
        let publish = Publish { pkid: if self.qos == QoS::AtMostOnce { 0 } else { id }, retain: self.retain, ..plain };
        if publish.size() > self.largest {
            return Err(format!("it has {} bytes, and {} takes {}", publish.size(), peer.name, self.largest));
        }
        self.link.put(Packet::Publish(publish)).map_err(|why| format!("it makes no message of MQTT: {why}"))
    }

    /// By its answer the broker has read all that was put. The outer failure is silence, the inner a lost connection.
    async fn ping(&mut self, peer: &Peer) -> Result<Result<(), Unavailable>, Unavailable> {
        self.link.put(Packet::PingReq).map_err(|why| peer.lost(why))?;
        self.link.flush();
        let answer = async {
            while !matches!(self.link.next(peer).await?, Heard::Packet(Packet::PingResp)) {}
            Ok(())
        };
        peer.awaited(answer).await
    }
}

fn verdict(peer: &Peer, heard: Heard) -> Option<(u16, Result<(), Setback>)> {
    let ack = match heard {
        Heard::Packet(Packet::PubAck(ack)) => ack,
        Heard::TooLarge(id) => return Some((id, Err(Setback::refused(format!("it is too large for {}", peer.name))))),
        _ => return None,
    };
    let outage = || peer.outage(format!("refuses a message: {:?}", ack.reason));
    let outcome = match ack.reason {
        PubAckReason::Success | PubAckReason::NoMatchingSubscribers => Ok(()),
        PubAckReason::NotAuthorized | PubAckReason::TopicNameInvalid | PubAckReason::PayloadFormatInvalid => {
            Err(Setback::refused(outage()))
        }
        PubAckReason::QuotaExceeded | PubAckReason::PacketIdentifierInUse => Err(outage().into()),
        PubAckReason::UnspecifiedError | PubAckReason::ImplementationSpecificError => {
            Err(outage().blaming_event().into())
        }
    };
    Some((ack.pkid, outcome))
}
