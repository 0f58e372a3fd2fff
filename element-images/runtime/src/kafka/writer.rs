//! Sends records, inside a transaction or outside one.

use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use rdkafka::{
    ClientConfig, ClientContext, Message,
    error::{KafkaError, RDKafkaErrorCode},
    message::{Header, OwnedHeaders},
    producer::{BaseProducer, BaseRecord, DeliveryResult, Producer, ProducerContext},
};

use super::{
    Access,
    bulk::{self, Span, Topic},
    clients::{self, PATIENCE},
    ends::{self, unusable},
    refusals::{Lessons, Refused},
};
use crate::{Error, connect};

/// Kafka's default limit on a record, less room for its framing.
pub const LARGEST_RECORD: usize = 990_000;
/// The client's thread spins while records are due but must wait for earlier ones to be acknowledged. So they are
/// made due only for this long at a time.
const PULSE: Duration = Duration::from_millis(1);

/// Keeps the topic and the error of the first record that could not be delivered, after which nothing may be committed.
struct Failures(OnceLock<(String, KafkaError)>, Lessons);

impl ClientContext for Failures {}

impl ProducerContext for Failures {
    type DeliveryOpaque = ();

    fn delivery(&self, result: &DeliveryResult<'_>, (): ()) {
        if let Err((why, record)) = result {
            self.0.get_or_init(|| (record.topic().to_owned(), why.clone()));
            if let Some(code) = why.rdkafka_error_code() {
                self.1.learn(code, record.topic(), record.key(), record.payload().unwrap_or_default());
            }
        }
    }
}

pub struct Writer {
    producer: Arc<BaseProducer<Failures>>,
    topics: BTreeMap<String, Topic<Failures>>,
    transactional: bool,
    /// Something was sent since the last commit.
    pub open: bool,
    committing: Option<JoinHandle<Result<(), Error>>>,
}

impl Writer {
    /// What it sends is visible at once.
    pub fn plain(access: &Access, lessons: &Lessons) -> Result<Self, Error> {
        let mut config = clients::producer(access);
        // An idempotent client would spin as [`PULSE`] says. One request at a time keeps the order as well.
        config.set("linger.ms", "0").set("enable.idempotence", "false").set("max.in.flight", "1");
        Self::new(&mut config, lessons, false)
    }

    /// Fences whoever had this id before, and ends the transaction that they left open.
    pub fn transactional(
        access: &Access,
        lessons: &Lessons,
        id: &str,
        commit_interval: Duration,
    ) -> Result<Self, Error> {
        let mut config = clients::producer(access);
        let timeout = commit_interval + 3 * PATIENCE;
        config.set("transactional.id", id).set("transaction.timeout.ms", timeout.as_millis().to_string());
        // A topic that was deleted must come back as the operator makes it, and not with the broker's defaults.
        config.set("allow.auto.create.topics", "false");
        // Nothing is visible before the commit anyway, so until then only full batches are sent.
        let writer = Self::new(config.set("linger.ms", "5000"), lessons, true)?;
        writer.producer.init_transactions(PATIENCE)?;
        Ok(writer)
    }

    fn new(config: &mut ClientConfig, lessons: &Lessons, transactional: bool) -> Result<Self, Error> {
        config.set("batch.size", lessons.batch_bytes.to_string());
        let producer = Arc::new(config.create_with_context(Failures(OnceLock::new(), lessons.clone()))?);
        Ok(Self { producer, topics: BTreeMap::new(), transactional, open: false, committing: None })
    }

    /// What a topic is known to refuse.
    pub fn refused_by(&self, topic: &str) -> Option<Refused> {
        self.producer.context().1.of(topic)
    }

    /// The largest record that a topic may take, as far as is known.
    pub fn largest_for(&self, topic: &str) -> usize {
        self.refused_by(topic)
            .and_then(|refused| refused.from_size)
            .map_or(LARGEST_RECORD, |size| size.saturating_sub(1))
    }

    pub fn partitions(&self, topic: &str) -> Result<u32, Error> {
        ends::partitions(self.producer.client(), topic)
    }

    fn begin(&mut self, topic: &str) -> Result<(), Error> {
        self.settle()?;
        if !self.topics.contains_key(topic) {
            // This has the client look for the topic's leaders now, and not within a second.
            self.topics.insert(topic.to_owned(), Topic::new(&self.producer, topic)?);
        }
        if !std::mem::replace(&mut self.open, true) && self.transactional {
            self.producer.begin_transaction()?;
        }
        Ok(())
    }

    /// Without a partition, the key picks it.
    pub fn send(
        &mut self,
        topic: &str,
        partition: Option<u32>,
        key: Option<&[u8]>,
        payload: Option<&[u8]>,
    ) -> Result<(), Error> {
        let partition = partition.map(|partition| partition as i32);
        self.send_record(BaseRecord { partition, key, payload, ..BaseRecord::to(topic) })
    }

    /// Sends it with its headers, to the topic's first partition.
    pub fn send_message(&mut self, topic: &str, message: connect::Message<'_>) -> Result<(), Error> {
        let headers = message.headers.iter().map(|(key, value)| Header { key, value: Some(value) });
        let record = BaseRecord { key: message.key, ..BaseRecord::to(topic) }.partition(0).payload(message.payload);
        self.send_record(record.headers(headers.fold(OwnedHeaders::new(), OwnedHeaders::insert)))
    }

    fn send_record(&mut self, mut record: BaseRecord<'_, [u8], [u8]>) -> Result<(), Error> {
        let topic = record.topic;
        self.begin(topic)?;
        while let Err((why, unsent)) = self.producer.send(record) {
            wait_for_room(&self.producer, topic, why)?;
            record = unsent;
        }
        Ok(())
    }

    /// Sends the records that lie in `bytes`. Those of one partition keep their order.
    pub fn send_all(&mut self, topic: &str, bytes: &[u8], records: &mut [Span]) -> Result<(), Error> {
        if records.is_empty() {
            return Ok(());
        }
        self.begin(topic)?;
        let handle = self.topics.get_mut(topic).ok_or_else(|| unusable(topic, "it was not opened"))?;
        records.sort_by_key(|record| record.partition);
        for mut unsent in records.chunk_by(|one, next| one.partition == next.partition) {
            while let Err((sent, code)) = handle.send(bytes, unsent) {
                wait_for_room(&self.producer, topic, KafkaError::MessageProduction(code))?;
                unsent = &unsent[sent..];
            }
        }
        Ok(())
    }

    /// Returns once all that was sent is stored, and its transaction committed.
    pub fn commit(&mut self) -> Result<(), Error> {
        self.settle()?;
        if std::mem::take(&mut self.open) { commit(&self.producer, self.transactional) } else { check(&self.producer) }
    }

    /// Like [`Self::commit`], on another thread.
    pub fn commit_meanwhile(&mut self) -> Result<(), Error> {
        self.settle()?;
        if !std::mem::take(&mut self.open) {
            return check(&self.producer);
        }
        let (producer, transactional) = (self.producer.clone(), self.transactional);
        self.committing = Some(thread::Builder::new().spawn(move || commit(&producer, transactional))?);
        Ok(())
    }

    /// Whether sending would have to wait for a commit.
    pub fn is_committing(&self) -> bool {
        self.committing.as_ref().is_some_and(|thread| !thread.is_finished())
    }

    /// Waits for the commit that [`Self::commit_meanwhile`] began.
    pub fn settle(&mut self) -> Result<(), Error> {
        // A panic has ended the process before this could see it.
        self.committing.take().map_or(Ok(()), |thread| thread.join().unwrap_or(Err(Error::Stopped)))
    }
}

/// The queue is bounded, and a record in it is delivered or fails within the producer's time-out.
fn wait_for_room(producer: &BaseProducer<Failures>, topic: &str, why: KafkaError) -> Result<(), Error> {
    check(producer)?;
    if why.rdkafka_error_code() != Some(RDKafkaErrorCode::QueueFull) {
        return Err(unusable(topic, why));
    }
    if !bulk::flush(producer, PULSE) {
        thread::sleep(PULSE);
    }
    Ok(())
}

fn commit(producer: &BaseProducer<Failures>, transactional: bool) -> Result<(), Error> {
    flush(producer)?;
    if transactional {
        producer.commit_transaction(PATIENCE)?;
    }
    Ok(())
}

fn flush(producer: &BaseProducer<Failures>) -> Result<(), Error> {
    let started = Instant::now();
    while !bulk::flush(producer, PULSE) {
        check(producer)?;
        if started.elapsed() > 3 * PATIENCE {
            return Err(KafkaError::Flush(RDKafkaErrorCode::OperationTimedOut).into());
        }
        thread::sleep((started.elapsed() / 4).min(Duration::from_millis(50)));
    }
    check(producer)
}

fn check(producer: &BaseProducer<Failures>) -> Result<(), Error> {
    producer.poll(Duration::ZERO);
    if let Some((code, why)) = producer.client().fatal_error() {
        tracing::warn!("the producer cannot go on: {why}");
        return Err(KafkaError::MessageProduction(code).into());
    }
    producer.context().0.get().map_or(Ok(()), |(topic, why)| Err(unusable(topic, why)))
}
