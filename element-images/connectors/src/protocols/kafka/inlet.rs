//! Reads all partitions of a topic. Its offsets are stored together with the records, so each lands exactly once.

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use penstock_runtime::{
    Reason,
    connect::{Inbox, Message, Unavailable, headers_of},
};
use rdkafka::{
    ClientContext, Message as _, Offset, TopicPartitionList,
    consumer::{BaseConsumer, Consumer, ConsumerContext},
    error::{KafkaError, RDKafkaErrorCode},
};

use super::{Cause, config, partitions, unusable};
use crate::protocols::{
    line::Connection,
    peer::{DIAL_WITHIN, PING_EVERY, Peer},
    subscriber::Inlet,
};

pub struct KafkaInlet {
    consumer: BaseConsumer<Cause>,
    /// How the memory's keys start. A partition's number follows, and the value is its next offset.
    origin: String,
    assigned: i32,
    check_at: Instant,
}

impl ClientContext for Cause {
    fn error(&self, error: KafkaError, reason: &str) {
        self.note(&error, reason);
    }
}

impl ConsumerContext for Cause {}

impl Connection for KafkaInlet {}

impl Inlet for KafkaInlet {
    type Lasting = ();

    async fn open(peer: &Peer, inbox: &mut Inbox) -> Result<Self, Unavailable> {
        let mut config = config(peer)?;
        // The client wants a group, though it joins none and commits nothing.
        config.set("group.id", &peer.client).set("enable.auto.commit", "false").set("session.timeout.ms", "6000");
        config.set("isolation.level", "read_committed").set("auto.offset.reset", "error");
        config.set("queued.max.messages.kbytes", "2048").set("queued.min.messages", "8192");
        config.set("fetch.queue.backoff.ms", "10").set("max.partition.fetch.bytes", "262144");
        let consumer = config.create_with_context(Cause::default()).map_err(|why| unusable(peer, &why))?;
        let mut inlet = Self { consumer, origin: String::new(), assigned: 0, check_at: Instant::now() };
        let count = inlet.count(peer)?;
        let cluster = inlet.consumer.client().fetch_cluster_id(DIAL_WITHIN).ok_or_else(|| peer.silent())?;
        inlet.origin = format!("kafka {cluster} {}", peer.topic());
        inlet.assign(peer, count, inbox).map(|()| inlet)
    }

    async fn receive(
        &mut self,
        peer: &Peer,
        (): &mut (),
        inbox: &mut Inbox,
        wait: Duration,
    ) -> Result<(), Unavailable> {
        if Instant::now() >= self.check_at {
            let count = self.count(peer)?;
            self.assign(peer, count, inbox)?;
        }
        let (mut offsets, mut wait, mut outcome) = (BTreeMap::new(), wait, Ok(()));
        while outcome.is_ok() && !inbox.is_full() {
            match self.consumer.poll(std::mem::take(&mut wait)) {
                None => break,
                Some(Ok(record)) => {
                    let (headers, payload) = (headers_of(&record), record.payload().unwrap_or_default());
                    inbox.push(Message { key: record.key(), headers: &headers, payload });
                    offsets.insert(record.partition(), record.offset() + 1);
                }
                Some(Err(why)) if is_harmless(&why) => {}
                Some(Err(why)) => outcome = Err(peer.outage(format!("does not hand out `{}`: {why}", peer.topic()))),
            }
        }
        for (partition, offset) in offsets {
            inbox.memory.set(&format!("{} {partition}", self.origin), &offset.to_string());
        }
        outcome
    }
}

impl KafkaInlet {
    /// Asks for the number of partitions, which also shows that the cluster is there.
    fn count(&mut self, peer: &Peer) -> Result<i32, Unavailable> {
        let counted = partitions(peer, self.consumer.client()).map_err(|why| {
            // The cause comes with the client's events. Records among them are read again by the next connection.
            while self.consumer.poll(Duration::from_millis(10)).is_some_and(|event| event.is_err()) {}
            self.consumer.context().unreachable(peer, &why)
        });
        self.check_at = Instant::now() + PING_EVERY;
        counted?
    }

    /// Starts on the partitions that are new to it.
    fn assign(&mut self, peer: &Peer, count: i32, inbox: &mut Inbox) -> Result<(), Unavailable> {
        let failed = |why: KafkaError| peer.outage(format!("does not hand out `{}`: {why}", peer.topic()));
        let mut starts = TopicPartitionList::new();
        for partition in self.assigned..count {
            let key = format!("{} {partition}", self.origin);
            let mut start = Offset::Beginning;
            if let Some(stored) = inbox.memory.get(&key).and_then(|offset| offset.parse::<i64>().ok()) {
                let (low, high) =
                    self.consumer.fetch_watermarks(peer.topic(), partition, DIAL_WITHIN).map_err(failed)?;
                if (low..=high).contains(&stored) {
                    start = Offset::Offset(stored);
                } else {
                    let why = format!(
                        "partition {partition} of `{}` was read up to offset {stored}, but now has {low} to {high}; \
                         records may have been deleted unread, and it is read from its start",
                        peer.topic()
                    );
                    inbox.set_aside(Reason::Failed, why, b"");
                    inbox.memory.remove(&key);
                }
            }
            starts.add_partition_offset(peer.topic(), partition, start).map_err(failed)?;
        }
        if count > self.assigned {
            self.consumer.incremental_assign(&starts).map_err(failed)?;
            self.assigned = count;
        }
        Ok(())
    }
}

/// The client goes on with the cluster's other brokers, and needs no group.
fn is_harmless(error: &KafkaError) -> bool {
    use RDKafkaErrorCode::{BrokerTransportFailure, GroupAuthorizationFailed, OperationTimedOut, Resolve};
    matches!(
        error.rdkafka_error_code(),
        Some(BrokerTransportFailure | Resolve | OperationTimedOut | GroupAuthorizationFailed)
    )
}
