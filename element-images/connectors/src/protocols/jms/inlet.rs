//! Consumes from a queue, or from a topic by a durable subscription.

use std::time::Duration;

use fe2o3_amqp::{
    Receiver,
    link::{RecvError, delivery::DeliveryInfo, receiver::CreditMode},
    types::messaging::{Body, Source, TerminusDurability, TerminusExpiryPolicy},
};
use penstock_runtime::{
    Reason,
    connect::{Inbox, Message, Unavailable},
};

use super::{
    Conversation, QUEUE, TOPIC,
    content::{self, Content},
    kind_of,
};
use crate::protocols::{
    line::Connection,
    peer::Peer,
    subscriber::{Gathering, Inlet},
};

/// The memory's key for the topic that the durable subscription has.
const SUBSCRIBED: &str = "jms topic";
/// How many messages the broker may send ahead of our acknowledgements.
const CREDIT: u32 = 200;

/// A receiver that is dropped takes its durable subscription with it, so the connection is cut before that.
pub struct JmsInlet {
    conversation: Conversation,
    receiver: Receiver,
    accepted: Vec<DeliveryInfo>,
    /// Their dead letters lack the original, so the broker is to keep that among its own.
    rejected: Vec<DeliveryInfo>,
}

impl Connection for JmsInlet {
    async fn close(mut self) {
        let detached = self.receiver.detach().await;
        self.conversation.close().await;
        drop((self.conversation, detached));
    }
}

impl Inlet for JmsInlet {
    type Lasting = ();

    async fn open(peer: &Peer, inbox: &mut Inbox) -> Result<Self, Unavailable> {
        let mut conversation = Conversation::open(peer).await?;
        if let Some(former) = inbox.memory.get(SUBSCRIBED).filter(|former| *former != peer.topic()).map(str::to_owned) {
            // Tried only once, since the right to that topic may be gone.
            inbox.memory.remove(SUBSCRIBED);
            let ended = peer.awaited(attach(peer, &mut conversation, &former).await?.close()).await?;
            ended.map_err(|why| peer.outage(format!("does not end the subscription to `{former}`: {why}")))?;
        }
        let receiver = attach(peer, &mut conversation, peer.topic()).await?;
        if peer.topic().starts_with(TOPIC) {
            inbox.memory.set(SUBSCRIBED, peer.topic());
        }
        Ok(Self { conversation, receiver, accepted: Vec::new(), rejected: Vec::new() })
    }

    async fn receive(
        &mut self,
        peer: &Peer,
        (): &mut (),
        inbox: &mut Inbox,
        wait: Duration,
    ) -> Result<(), Unavailable> {
        let mut gathering = Gathering::new(wait);
        while let Some(delivery) = gathering.next(inbox, self.receiver.recv::<Body<Content>>()).await {
            let (info, message) = match delivery {
                Ok(delivery) => delivery.into_parts(),
                Err(RecvError::MessageDecode(failure)) => {
                    inbox.set_aside(Reason::Undecodable, format!("it is no message of JMS: {}", failure.source), b"");
                    self.rejected.push(failure.info);
                    continue;
                }
                Err(why) => return Err(peer.lost(why)),
            };
            let to = message.properties.as_ref().and_then(|it| it.to.as_deref()).unwrap_or(peer.topic());
            let name = to.strip_prefix(TOPIC).or(to.strip_prefix(QUEUE)).unwrap_or(to);
            let properties = message.application_properties.into_iter().flat_map(|it| it.0);
            let headers: Vec<_> =
                properties.filter_map(|(name, value)| Some((name, content::header(value)?))).collect();
            let payload = content::payload(message.body);
            inbox.push(Message { key: Some(name.as_bytes()), headers: &headers, payload: &payload });
            self.accepted.push(info);
        }
        Ok(())
    }

    async fn acknowledge(&mut self, peer: &Peer) -> Result<(), Unavailable> {
        for info in self.rejected.drain(..) {
            self.receiver.reject(info, None).await.map_err(|why| peer.lost(why))?;
        }
        if self.accepted.is_empty() {
            return Ok(());
        }
        self.receiver.accept_all(self.accepted.drain(..)).await.map_err(|why| peer.lost(why))
    }
}

async fn attach(peer: &Peer, conversation: &mut Conversation, destination: &str) -> Result<Receiver, Unavailable> {
    let mut source = Source::builder().address(destination).capabilities(kind_of(destination));
    if destination.starts_with(TOPIC) {
        source = source.durable(TerminusDurability::UnsettledState).expiry_policy(TerminusExpiryPolicy::Never);
    }
    let builder = Receiver::builder().name(&peer.client).source(source.build()).credit_mode(CreditMode::Auto(CREDIT));
    let attached = peer.awaited(builder.verify_incoming_source(false).attach(&mut conversation.session)).await?;
    attached.map_err(|why| peer.outage(format!("refuses a consumer of `{destination}`: {why}")))
}
