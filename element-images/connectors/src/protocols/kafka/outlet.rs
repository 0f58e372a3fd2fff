//! Produces outside any transaction, and waits until all replicas have each record.

use std::{
    sync::mpsc::{Receiver, Sender, channel},
    time::Duration,
};

use penstock_runtime::connect::{Receipt, Unavailable};
use rdkafka::{
    ClientContext,
    error::{KafkaError, RDKafkaErrorCode},
    message::{Header, OwnedHeaders},
    producer::{BaseRecord, DeliveryResult, Producer, ProducerContext, ThreadedProducer},
};

use super::{Cause, config, partitions, unusable};
use crate::{
    io::PATIENCE,
    protocols::{
        line::Connection,
        peer::Peer,
        publisher::{ID_HEADER, Manner, Outgoing, Outlet},
    },
};

/// An event's place, and what became of its record.
type Report = (usize, Result<(), KafkaError>);

pub struct KafkaOutlet {
    producer: ThreadedProducer<Reporter>,
    reports: Receiver<Report>,
    /// Records without a key all go here, and so keep their order.
    own_partition: i32,
}

struct Reporter(Sender<Report>, Cause);

impl ClientContext for Reporter {
    fn error(&self, error: KafkaError, reason: &str) {
        self.1.note(&error, reason);
    }
}

impl ProducerContext for Reporter {
    type DeliveryOpaque = usize;

    fn delivery(&self, result: &DeliveryResult<'_>, place: usize) {
        let _ = self.0.send((place, result.as_ref().map(drop).map_err(|(why, _)| why.clone())));
    }
}

impl Connection for KafkaOutlet {}

impl Outlet for KafkaOutlet {
    type Lasting = ();

    async fn open(peer: &Peer, manner: &Manner, (): &mut ()) -> Result<Self, Unavailable> {
        let mut config = config(peer)?;
        config.set("enable.idempotence", "true").set("partitioner", "murmur2_random").set("compression.type", "lz4");
        config.set("linger.ms", "1").set("message.timeout.ms", PATIENCE.as_millis().to_string());
        let (sender, reports) = channel();
        let producer = config.create_with_context(Reporter(sender, Cause::default()));
        let mut outlet = Self { producer: producer.map_err(|why| unusable(peer, &why))?, reports, own_partition: 0 };
        outlet.own_partition = manner.task as i32 % outlet.count(peer)?;
        Ok(outlet)
    }

    async fn send(&mut self, peer: &Peer, messages: &[Outgoing], receipt: &mut Receipt) -> Result<(), Unavailable> {
        let refusal = |why: &KafkaError| peer.outage(format!("does not take a record for `{}`: {why}", peer.topic()));
        let (mut open, mut outcome) = (0, Ok(()));
        for Outgoing { place, id, topic, key, payload } in messages {
            let headers = OwnedHeaders::new().insert(Header { key: ID_HEADER, value: Some(id) });
            let record =
                BaseRecord::<[u8], [u8], usize>::with_opaque_to(topic, *place).payload(payload).headers(headers);
            let record = match key {
                Some(key) => record.key(key),
                None => record.partition(self.own_partition),
            };
            match self.producer.send(record) {
                Ok(()) => open += 1,
                Err((why, _)) if is_for_good(&why) => receipt.refuse(*place, refusal(&why)),
                Err((why, _)) => return Err(refusal(&why)),
            }
        }
        for _ in 0..open {
            match self.reports.recv_timeout(PATIENCE + Duration::from_secs(5)).map_err(|_| peer.silent())? {
                (place, Ok(())) => receipt.accept(place),
                (place, Err(why)) if is_for_good(&why) && open == 1 => receipt.refuse(place, refusal(&why)),
                // A broker refuses a whole batch for one record.
                (_, Err(why)) if is_for_good(&why) => outcome = Err(refusal(&why).blaming_event()),
                (_, Err(why)) => outcome = outcome.and(Err(refusal(&why))),
            }
        }
        outcome
    }

    async fn check(&mut self, peer: &Peer) -> Result<(), Unavailable> {
        self.count(peer).map(drop)
    }
}

impl KafkaOutlet {
    fn count(&self, peer: &Peer) -> Result<i32, Unavailable> {
        partitions(peer, self.producer.client()).map_err(|why| self.producer.context().1.unreachable(peer, &why))?
    }
}

fn is_for_good(error: &KafkaError) -> bool {
    use RDKafkaErrorCode::{InvalidRecord, MessageBatchTooLarge, MessageSizeTooLarge};
    matches!(error.rdkafka_error_code(), Some(MessageSizeTooLarge | MessageBatchTooLarge | InvalidRecord))
}
