//! Publishes, and waits for JetStream's word on each message where a stream covers the subject.

use std::collections::BTreeSet;

use async_nats::{HeaderMap, Message, StatusCode, client::PublishErrorKind, header::NATS_MESSAGE_ID};
use penstock_runtime::connect::{Receipt, Setback, Unavailable};
use serde::Deserialize;
use tokio::time::Instant;

use super::link::{JetStreamError, LOOK_EVERY, Link};
use crate::protocols::{
    line::Connection,
    peer::Peer,
    publisher::{ID_HEADER, Manner, Outgoing, Outlet},
};

/// The codes by which a stream refuses a message, or its headers, for their size.
const TOO_LARGE: [u64; 2] = [10054, 10097];

pub struct NatsOutlet {
    link: Link,
    /// Matches all that it publishes to.
    subjects: String,
    is_stored: bool,
    look_at: Instant,
    /// Numbers the messages, for their replies.
    sent: usize,
}

#[derive(Deserialize)]
struct Answer {
    error: Option<JetStreamError>,
    stream: Option<String>,
}

impl Connection for NatsOutlet {}

impl Outlet for NatsOutlet {
    /// Whether it has had a stream.
    type Lasting = bool;
    const LEVELS: (char, &'static str) = ('.', "*> \"\\");

    async fn open(peer: &Peer, manner: &Manner, had_stream: &mut bool) -> Result<Self, Unavailable> {
        let mut link = Link::open(peer).await?;
        link.settle(peer).await?;
        let subjects = format!("{}{}", peer.topic(), ".*".repeat(manner.levels));
        *had_stream = link.stream_of(peer, &subjects, *had_stream).await?.is_some();
        Ok(Self { link, subjects, is_stored: *had_stream, look_at: Instant::now() + LOOK_EVERY, sent: 0 })
    }

    async fn send(&mut self, peer: &Peer, messages: &[Outgoing], receipt: &mut Receipt) -> Result<(), Unavailable> {
        self.look(peer).await?;
        self.link.forget_refusals();
        let (first, mut open) = (self.sent, BTreeSet::new());
        self.sent += messages.len();
        for (index, message) in messages.iter().enumerate() {
            match self.publish(peer, first + index, message).await {
                Ok(()) => drop(open.insert(index)),
                failed => receipt.settle(message.place, failed)?,
            }
        }
        let mut replies = self.link.settle(peer).await?;
        open.retain(|index| {
            let Outgoing { place, topic, .. } = &messages[*index];
            if self.link.is_refused("Publish", topic) {
                receipt.refuse(*place, peer.outage(format!("does not let this user publish to `{topic}`")));
                return false;
            }
            if !self.is_stored {
                receipt.accept(*place);
            }
            self.is_stored
        });
        let stored = async {
            loop {
                for (token, reply) in replies.drain(..) {
                    let index = token.parse::<usize>().ok().and_then(|number| number.checked_sub(first));
                    if let Some((index, outcome)) = index.zip(verdict(peer, &reply))
                        && open.remove(&index)
                    {
                        receipt.settle(messages[index].place, outcome)?;
                    }
                }
                if open.is_empty() {
                    return Ok(());
                }
                replies.extend(self.link.reply(peer).await?);
            }
        };
        peer.awaited(stored).await?
    }

    async fn check(&mut self, peer: &Peer) -> Result<(), Unavailable> {
        self.look(peer).await
    }
}

impl NatsOutlet {
    /// A stream that has come or gone calls for a new connection, which makes a note of it.
    async fn look(&mut self, peer: &Peer) -> Result<(), Unavailable> {
        self.link.check(peer)?;
        if Instant::now() < self.look_at {
            return Ok(());
        }
        self.look_at = Instant::now() + LOOK_EVERY;
        if self.link.stream_of(peer, &self.subjects, self.is_stored).await?.is_some() == self.is_stored {
            return Ok(());
        }
        Err(peer.outage(format!("has changed whether a stream stores `{}`", self.subjects)))
    }

    async fn publish(&self, peer: &Peer, number: usize, message: &Outgoing) -> Result<(), Setback> {
        let mut headers = HeaderMap::new();
        headers.insert(NATS_MESSAGE_ID, message.id.as_str());
        headers.insert(ID_HEADER, message.id.as_str());
        let (client, subject, payload) = (&self.link.client, message.topic.clone(), message.payload.clone().into());
        let published = if self.is_stored {
            client.publish_with_reply_and_headers(subject, self.link.reply_to(number), headers, payload).await
        } else {
            client.publish_with_headers(subject, headers, payload).await
        };
        published.map_err(|why| match why.kind() {
            PublishErrorKind::Send => peer.lost(why).into(),
            _ => Setback::refused(peer.outage(format!("does not take it: {why}"))),
        })
    }
}

/// `None` for the answer of somebody else who listens to the subject.
fn verdict(peer: &Peer, reply: &Message) -> Option<Result<(), Setback>> {
    if reply.status == Some(StatusCode::NO_RESPONDERS) {
        return Some(Err(peer.outage("has no JetStream at the moment").into()));
    }
    let Answer { error, stream } = serde_json::from_slice(&reply.payload).ok()?;
    let Some(error) = error else { return stream.map(|_| Ok(())) };
    let outage = peer.outage(format!("does not store a message: {}", error.description));
    Some(Err(if TOO_LARGE.contains(&error.err_code) { Setback::refused(outage) } else { outage.into() }))
}
