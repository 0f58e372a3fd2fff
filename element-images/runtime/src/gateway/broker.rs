//! The gateway's two Kafka clients. They connect when they are first needed, with the credentials of that moment.

use std::{
    collections::{BTreeMap, BTreeSet},
    thread,
    time::{Duration, Instant},
};

use jiff::Timestamp;
use penstock_model::gateway::Config;
use penstock_sdk::Time;
use rdkafka::{
    ClientConfig, Message, Offset, TopicPartitionList,
    consumer::{BaseConsumer, Consumer},
    error::{KafkaError, RDKafkaErrorCode},
    message::BorrowedMessage,
    producer::{BaseProducer, BaseRecord, Producer},
};

use crate::{
    Error,
    kafka::{Access, headers_of, unless_transient, unusable},
};

const PATIENCE: Duration = Duration::from_secs(20);
/// Reading over this many records costs less than asking for another offset.
const NEAR: i64 = 2_000;

pub struct Broker<'a> {
    config: &'a Config,
    consumer: Option<BaseConsumer>,
    producer: Option<BaseProducer>,
}

pub struct Outgoing<'a> {
    pub topic: &'a str,
    pub partition: i32,
    pub key: Option<&'a [u8]>,
    pub payload: &'a [u8],
}

/// A record as its topic has it.
#[derive(Default)]
pub struct Stored {
    pub key: Option<Vec<u8>>,
    pub headers: Vec<(String, Vec<u8>)>,
    pub payload: Vec<u8>,
    pub arrival: Time,
}

impl Stored {
    pub fn of(record: &BorrowedMessage<'_>) -> Self {
        Self {
            key: record.key().map(Vec::from),
            headers: headers_of(record),
            payload: record.payload().unwrap_or_default().to_vec(),
            arrival: record.timestamp().to_millis().unwrap_or_default().saturating_mul(1_000_000),
        }
    }
}

/// How far a scan has read, and where the partition ended when it began.
pub struct Scanned {
    pub next: i64,
    pub end: i64,
    pub is_done: bool,
}

impl<'a> Broker<'a> {
    pub fn new(config: &'a Config) -> Self {
        Self { config, consumer: None, producer: None }
    }

    /// After a failure. A transaction that is left open would hold up all readers of its topics.
    pub fn disconnect(&mut self) {
        self.consumer = None;
        if let Some(producer) = self.producer.take() {
            // If this fails too, the next producer or the transaction's time-out ends it.
            let _ = producer.abort_transaction(Duration::from_secs(5));
        }
    }

    fn settings(&self, own: &[(&str, &str)]) -> Result<ClientConfig, Error> {
        let mut settings = Access::load(&self.config.kafka, &self.config.kafka_security)?.config();
        settings.set("client.id", "penstock-gateway").set("enable.metrics.push", "false");
        settings.set("allow.auto.create.topics", "false");
        for (key, value) in own {
            settings.set(*key, *value);
        }
        Ok(settings)
    }

    fn consumer(&mut self) -> Result<&BaseConsumer, Error> {
        let own = [
            ("group.id", self.config.id.as_str()),
            ("enable.auto.commit", "false"),
            ("enable.partition.eof", "true"),
            ("auto.offset.reset", "earliest"),
            ("isolation.level", "read_committed"),
            ("fetch.wait.max.ms", "20"),
            ("fetch.queue.backoff.ms", "5"),
            ("queued.max.messages.kbytes", "4096"),
        ];
        let consumer = match self.consumer.take() {
            Some(consumer) => consumer,
            None => self.settings(&own)?.create()?,
        };
        Ok(self.consumer.insert(consumer))
    }

    /// Connecting fences an earlier gateway, and ends the transaction that it left open.
    pub fn producer(&mut self) -> Result<&BaseProducer, Error> {
        let own = [
            ("transactional.id", self.config.id.as_str()),
            ("transaction.timeout.ms", "30000"),
            ("compression.type", "lz4"),
            ("retry.backoff.ms", "20"),
        ];
        let producer = match self.producer.take() {
            Some(producer) => producer,
            None => {
                let producer: BaseProducer = self.settings(&own)?.create()?;
                producer.init_transactions(PATIENCE)?;
                producer
            }
        };
        Ok(self.producer.insert(producer))
    }

    /// Fails if the topic does not exist.
    pub fn partitions(&mut self, topic: &str) -> Result<u32, Error> {
        let metadata = self.producer()?.client().fetch_metadata(Some(topic), PATIENCE)?;
        match metadata.topics().first().and_then(|found| found.error()).map(RDKafkaErrorCode::from) {
            None => Ok(metadata.topics().first().map_or(1, |found| found.partitions().len() as u32)),
            Some(RDKafkaErrorCode::UnknownTopicOrPartition) => {
                Err(unusable(topic, "it does not exist; create it, or apply a pipeline that reads the stream"))
            }
            Some(other) => Err(unusable(topic, other)),
        }
    }

    /// Where each of a topic's first `most` partitions ends; nothing if the topic does not exist.
    pub fn ends(&mut self, topic: &str, most: u32) -> Result<Vec<(i32, i64)>, Error> {
        let consumer = self.consumer()?;
        let metadata = consumer.fetch_metadata(Some(topic), PATIENCE)?;
        let Some(found) = metadata.topics().first() else { return Ok(Vec::new()) };
        if let Some(why) = found.error().map(RDKafkaErrorCode::from)
            && why != RDKafkaErrorCode::UnknownTopicOrPartition
        {
            return Err(unusable(topic, why));
        }
        let end = |id| Ok((id, consumer.fetch_watermarks(topic, id, PATIENCE).map_err(|why| unusable(topic, why))?.1));
        found.partitions().iter().take(most as usize).map(|partition| end(partition.id())).collect()
    }

    /// In one transaction.
    pub fn write<'r>(&mut self, records: impl IntoIterator<Item = Outgoing<'r>>) -> Result<(), Error> {
        let producer = self.producer()?;
        producer.begin_transaction()?;
        for Outgoing { topic, partition, key, payload } in records {
            let mut record: BaseRecord<'_, [u8], [u8]> =
                BaseRecord { partition: Some(partition), key, payload: Some(payload), ..BaseRecord::to(topic) };
            while let Err((why, unsent)) = producer.send(record) {
                if why.rdkafka_error_code() != Some(RDKafkaErrorCode::QueueFull) {
                    return Err(unusable(topic, why));
                }
                producer.poll(Duration::from_millis(10));
                record = unsent;
            }
        }
        // The commit's own flush looks only every 100 ms.
        let started = Instant::now();
        while producer.flush(Duration::ZERO).is_err() && started.elapsed() < PATIENCE {
            producer.poll(Duration::ZERO);
            thread::sleep(Duration::from_millis(1));
        }
        Ok(producer.commit_transaction(PATIENCE)?)
    }

    /// The first offset of a topic's first partition at or after a time.
    pub fn first_since(&mut self, topic: &str, time: Timestamp) -> Result<i64, Error> {
        let mut asked = TopicPartitionList::new();
        asked.add_partition_offset(topic, 0, Offset::Offset(time.as_millisecond().max(0)))?;
        let found = self.consumer()?.offsets_for_times(asked, PATIENCE).map_err(|why| unusable(topic, why))?;
        Ok(match found.elements().first().map(|partition| partition.offset()) {
            Some(Offset::Offset(offset)) => offset,
            _ => i64::MAX,
        })
    }

    /// Shows `visit` each committed record from an offset to the present end, as long as it asks for more.
    pub fn scan(
        &mut self,
        (topic, partition): (&str, i32),
        from: i64,
        mut visit: impl FnMut(&BorrowedMessage<'_>) -> bool,
    ) -> Result<Scanned, Error> {
        let consumer = self.consumer()?;
        let (first, end) = consumer.fetch_watermarks(topic, partition, PATIENCE).map_err(|why| unusable(topic, why))?;
        let mut scanned = Scanned { next: from.max(first), end, is_done: true };
        if scanned.next >= end {
            return Ok(scanned);
        }
        let mut assignment = TopicPartitionList::new();
        assignment.add_partition_offset(topic, partition, Offset::Offset(scanned.next))?;
        consumer.assign(&assignment)?;
        let mut heard = Instant::now();
        while scanned.next < end && scanned.is_done {
            match consumer.poll(Duration::from_millis(100)) {
                Some(Ok(record)) => {
                    (scanned.next, heard) = (record.offset() + 1, Instant::now());
                    scanned.is_done = visit(&record);
                }
                Some(Err(KafkaError::PartitionEOF(_))) => break,
                _ if heard.elapsed() > PATIENCE => return Err(unusable(topic, "Kafka does not answer")),
                Some(Err(why)) => unless_transient(why).map_err(|why| unusable(topic, why))?,
                None => {}
            }
        }
        consumer.unassign()?;
        Ok(scanned)
    }

    /// The records at these offsets, as far as the partition still has them.
    pub fn fetch(&mut self, from: (&str, i32), offsets: &BTreeSet<i64>) -> Result<BTreeMap<i64, Stored>, Error> {
        let mut found = BTreeMap::new();
        let mut wanted = offsets.first();
        while let Some(&offset) = wanted {
            let scanned = self.scan(from, offset, |record| {
                if offsets.contains(&record.offset()) {
                    found.insert(record.offset(), Stored::of(record));
                }
                offsets.range(record.offset() + 1..).next().is_some_and(|next| next - record.offset() < NEAR)
            })?;
            wanted = offsets.range(scanned.next..).next().filter(|_| !scanned.is_done);
        }
        Ok(found)
    }
}
