//! Sends persistent messages, and waits for the broker's word on each.

use fe2o3_amqp::{
    Sender,
    link::SendError,
    types::{
        definitions::{AmqpError, ErrorCondition, LinkError},
        messaging::{
            AmqpValue, ApplicationProperties, Batch, Body, Data, Header, Message, Outcome, Properties, Rejected, Target,
        },
        primitives::Binary,
    },
};
use futures::FutureExt;
use penstock_runtime::connect::{Receipt, Setback, Unavailable};

use super::{Conversation, kind_of};
use crate::protocols::{
    line::Connection,
    peer::Peer,
    publisher::{ID_HEADER, Manner, Outgoing, Outlet},
};

pub struct JmsOutlet {
    conversation: Conversation,
    sender: Sender,
    is_text: bool,
    media_type: &'static str,
}

impl Connection for JmsOutlet {
    async fn close(mut self) {
        self.conversation.close().await;
    }
}

impl Outlet for JmsOutlet {
    type Lasting = ();

    async fn open(peer: &Peer, manner: &Manner, (): &mut ()) -> Result<Self, Unavailable> {
        let mut conversation = Conversation::open(peer).await?;
        let target = Target::builder().address(peer.topic()).capabilities(kind_of(peer.topic())).build();
        let builder = Sender::builder().name(&peer.client).target(target).verify_incoming_target(false);
        let attached = peer.awaited(builder.attach(&mut conversation.session)).await?;
        let sender =
            attached.map_err(|why| peer.outage(format!("refuses a producer for `{}`: {why}", peer.topic())))?;
        Ok(Self { conversation, sender, is_text: manner.is_text, media_type: manner.media_type })
    }

    async fn send(&mut self, peer: &Peer, messages: &[Outgoing], receipt: &mut Receipt) -> Result<(), Unavailable> {
        let lost = |why| peer.lost(why).blaming_event();
        let (mut open, mut sent) = (Vec::new(), Ok(()));
        for outgoing in messages {
            let message = self.message(outgoing);
            // This waits while the broker grants no credit, as it does when it is full.
            match peer.awaited(self.sender.send_batchable(message)).await {
                Ok(Ok(outcome)) => open.push((outgoing.place, outcome)),
                Ok(Err(SendError::MessageSizeExceeded(why))) => {
                    receipt.refuse(outgoing.place, peer.outage(format!("does not take it: {why}")));
                }
                Ok(Err(why)) => sent = Err(lost(why)),
                Err(silence) => sent = Err(silence),
            }
            if sent.is_err() {
                break;
            }
        }
        for (place, outcome) in open {
            receipt.settle(place, verdict(peer, peer.awaited(outcome).await?.map_err(lost)?))?;
        }
        sent
    }

    /// The library pings, and ends the link when the broker is silent.
    async fn check(&mut self, peer: &Peer) -> Result<(), Unavailable> {
        self.sender.on_detach().now_or_never().map_or(Ok(()), |why| Err(peer.lost(why)))
    }
}

impl JmsOutlet {
    fn message(&self, outgoing: &Outgoing) -> Message<Body<String>> {
        let mut properties = Properties::builder().message_id(outgoing.id.clone());
        let body = match str::from_utf8(&outgoing.payload).ok().filter(|_| self.is_text) {
            Some(text) => Body::Value(AmqpValue(text.to_owned())),
            None => {
                properties = properties.content_type(self.media_type);
                Body::Data(Batch::new(vec![Data(Binary::from(outgoing.payload.clone()))]))
            }
        };
        Message::builder()
            .header(Header { durable: true, ..Header::default() })
            .properties(properties.build())
            .application_properties(ApplicationProperties::builder().insert(ID_HEADER, outgoing.id.as_str()).build())
            .body(body)
            .build()
    }
}

/// A broker also rejects messages when it is full, or is shutting down.
fn verdict(peer: &Peer, outcome: Outcome) -> Result<(), Setback> {
    let error = match outcome {
        Outcome::Accepted(_) => return Ok(()),
        Outcome::Rejected(Rejected { error: Some(error) }) => error,
        Outcome::Rejected(_) => return Err(peer.outage("rejects a message").blaming_event().into()),
        _ => return Err(peer.outage("hands a message back").into()),
    };
    let outage = peer.outage(format!("rejects a message: {error}"));
    Err(match error.condition {
        ErrorCondition::AmqpError(AmqpError::UnauthorizedAccess | AmqpError::DecodeError | AmqpError::InvalidField)
        | ErrorCondition::LinkError(LinkError::MessageSizeExceeded) => Setback::refused(outage),
        ErrorCondition::AmqpError(AmqpError::ResourceLimitExceeded) => outage.into(),
        _ => outage.blaming_event().into(),
    })
}
