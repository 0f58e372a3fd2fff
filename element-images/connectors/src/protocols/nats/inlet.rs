//! Reads through a durable consumer of JetStream, or subscribes to core NATS.

use std::{collections::VecDeque, time::Duration};

use async_nats::{
    Subject, Subscriber,
    jetstream::{
        self,
        consumer::{AckPolicy, DeliverPolicy, PullConsumer, pull},
    },
};
use bytes::Bytes;
use futures::StreamExt;
use penstock_runtime::{
    Reason,
    connect::{Inbox, Message, Unavailable},
};
use tokio::time::{Instant, sleep};

use super::{
    link::{LOOK_EVERY, Link},
    unreadable,
};
use crate::protocols::{
    line::Connection,
    peer::{PING_EVERY, Peer},
    subscriber::{Gathering, Inlet},
};

/// The memory's keys for the stream that has our consumer, and for that consumer's subject.
const STREAM: &str = "nats stream";
const SUBJECT: &str = "nats subject";
/// After this the server sends a message again that was not acknowledged.
const ACK_WAIT: Duration = Duration::from_secs(10);
/// How many may be unacknowledged, and so how many can come again.
const MOST_PENDING: usize = 1000;
const PULL_MESSAGES: usize = 500;
const PULL_BYTES: usize = 4 * 1024 * 1024;

pub struct NatsInlet {
    link: Link,
    source: Source,
    unacknowledged: Vec<Subject>,
}

enum Source {
    Core {
        messages: Subscriber,
        look_at: Instant,
    },
    /// Until the server is ready to send again what a former connection left unacknowledged. Newer messages would
    /// overtake those, and make them late.
    Waiting {
        consumer: Box<PullConsumer>,
        until: Instant,
    },
    Pulling(Box<pull::Stream>),
}

impl Connection for NatsInlet {
    async fn close(self) {
        let _ = self.link.client.flush().await;
    }
}

impl Inlet for NatsInlet {
    /// The sequence numbers and times of the last messages that landed. They come again if Kafka was slow.
    type Lasting = VecDeque<(u64, i128)>;

    async fn open(peer: &Peer, inbox: &mut Inbox) -> Result<Self, Unavailable> {
        let mut link = Link::open(peer).await?;
        link.settle(peer).await?;
        let former = inbox.memory.get(STREAM).map(str::to_owned);
        let had_stream = former.is_some() && inbox.memory.get(SUBJECT) == Some(peer.topic());
        let stream = link.stream_of(peer, peer.topic(), had_stream).await?;
        if let Some(former) = former.filter(|former| stream.as_ref() != Some(former)) {
            tracing::warn!("`{}` is no longer read from the JetStream stream `{former}`", peer.topic());
            let _ = jetstream::new(link.client.clone()).delete_consumer_from_stream(&peer.client, &former).await;
            inbox.memory.remove(STREAM);
        }
        let source = match stream {
            Some(stream) => consume(peer, &link, &stream, inbox).await?,
            None => subscribe(peer, &mut link).await?,
        };
        let mut unacknowledged = Vec::new();
        if let Source::Waiting { consumer, .. } = &source {
            let search = unreadable::set_aside(&link.client, consumer.cached_info(), inbox, &mut unacknowledged);
            let _ = peer.awaited(search).await;
        }
        Ok(Self { link, source, unacknowledged })
    }

    async fn receive(
        &mut self,
        peer: &Peer,
        landed: &mut Self::Lasting,
        inbox: &mut Inbox,
        wait: Duration,
    ) -> Result<(), Unavailable> {
        let mut gathering = Gathering::new(wait);
        let pulling = |why: &dyn std::fmt::Display| peer.outage(format!("sends no messages of its stream: {why}"));
        match &mut self.source {
            Source::Waiting { until, .. } if Instant::now() < *until => sleep(wait).await,
            Source::Waiting { consumer, .. } => {
                let pull = consumer.stream().max_messages_per_batch(PULL_MESSAGES).heartbeat(PING_EVERY);
                let pull = pull.max_bytes_per_batch(PULL_BYTES + 2 * self.link.client.max_payload());
                self.source = Source::Pulling(Box::new(pull.messages().await.map_err(|why| pulling(&why))?));
            }
            Source::Pulling(messages) => {
                while let Some(next) = gathering.next(inbox, messages.next()).await {
                    let message = next.ok_or_else(|| peer.lost("it has hung up"))?.map_err(|why| pulling(&why))?;
                    let info = message.info().map_err(|why| pulling(&why))?;
                    let mark = (info.stream_sequence, info.published.unix_timestamp_nanos());
                    if info.delivered == 1 || !landed.contains(&mark) {
                        landed.truncate(2 * MOST_PENDING);
                        landed.push_front(mark);
                        land(&message, inbox);
                    }
                    self.unacknowledged.extend(message.message.reply);
                }
            }
            Source::Core { messages, look_at } => {
                while let Some(Some(message)) = gathering.next(inbox, messages.next()).await {
                    // A wide subscription also gets the clients' own questions and answers.
                    if !message.subject.starts_with("_INBOX.") && !message.subject.starts_with("$JS.") {
                        land(&message, inbox);
                    }
                }
                if self.link.has_dropped() {
                    let why =
                        "messages of core NATS came faster than Kafka took them, and some are lost; use JetStream";
                    inbox.set_aside(Reason::Refused, why, b"");
                }
                // What has come is stored before the connection is given up.
                if inbox.is_full() {
                    return Ok(());
                }
                if Instant::now() >= *look_at {
                    *look_at = Instant::now() + LOOK_EVERY;
                    if let Ok(Some(stream)) = self.link.stream_of(peer, peer.topic(), false).await {
                        self.source = consume(peer, &self.link, &stream, inbox).await?;
                    }
                }
            }
        }
        self.link.check(peer)
    }

    async fn acknowledge(&mut self, peer: &Peer) -> Result<(), Unavailable> {
        for subject in self.unacknowledged.drain(..) {
            self.link.client.publish(subject, Bytes::new()).await.map_err(|why| peer.lost(why))?;
        }
        Ok(())
    }
}

async fn consume(peer: &Peer, link: &Link, stream: &str, inbox: &mut Inbox) -> Result<Source, Unavailable> {
    let context = jetstream::new(link.client.clone());
    let known: Option<PullConsumer> = context.get_consumer_from_stream(&peer.client, stream).await.ok();
    let deliver_policy = match known.as_ref().map(PullConsumer::cached_info) {
        Some(known) if known.config.filter_subject == peer.topic() => known.config.deliver_policy,
        // Only given the new subject, it would not go back to those of its messages that it has skipped already.
        Some(known) => {
            context.delete_consumer_from_stream(&peer.client, stream).await.map_err(|why| peer.lost(why))?;
            DeliverPolicy::ByStartSequence { start_sequence: known.ack_floor.stream_sequence.saturating_add(1) }
        }
        None => DeliverPolicy::All,
    };
    let config = pull::Config {
        deliver_policy,
        durable_name: Some(peer.client.clone()),
        filter_subject: peer.topic().to_owned(),
        ack_policy: AckPolicy::Explicit,
        ack_wait: ACK_WAIT,
        max_ack_pending: MOST_PENDING as i64,
        ..pull::Config::default()
    };
    let made = context.create_consumer_on_stream(config, stream).await;
    let consumer = made.map_err(|why| peer.outage(format!("refuses a consumer of its stream `{stream}`: {why}")))?;
    inbox.memory.set(STREAM, stream);
    inbox.memory.set(SUBJECT, peer.topic());
    let pause =
        if consumer.cached_info().num_ack_pending > 0 { ACK_WAIT + Duration::from_secs(1) } else { Duration::ZERO };
    Ok(Source::Waiting { consumer: Box::new(consumer), until: Instant::now() + pause })
}

async fn subscribe(peer: &Peer, link: &mut Link) -> Result<Source, Unavailable> {
    let refused = |why: String| peer.outage(format!("refuses the subscription to `{}`: {why}", peer.topic()));
    let messages = link.client.subscribe(peer.topic().to_owned()).await.map_err(|why| refused(why.to_string()))?;
    link.settle(peer).await?;
    if link.is_refused("Subscription", peer.topic()) {
        return Err(refused("this user has no permission".to_owned()));
    }
    Ok(Source::Core { messages, look_at: Instant::now() + LOOK_EVERY })
}

fn land(message: &async_nats::Message, inbox: &mut Inbox) {
    let all = message.headers.iter().flat_map(|headers| headers.iter());
    let each = all.flat_map(|(name, values)| values.iter().map(move |it| (name.to_string(), it.as_str().into())));
    let headers: Vec<(String, Vec<u8>)> = each.collect();
    inbox.push(Message { key: Some(message.subject.as_bytes()), headers: &headers, payload: &message.payload });
}
