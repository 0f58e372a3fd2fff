//! librdkafka's calls that read and write many records at once, which the rdkafka crate does not wrap.
//!
//! Record by record, the client looks the topic up by name, takes several locks and reads the clock. The relay of
//! docs/benchmarks.md works that way, and costs as much for copying a record as a whole pipeline does with these calls.
#![allow(unsafe_code)]

use std::{
    ffi::{CString, c_void},
    ops::Range,
    ptr::{self, NonNull},
    slice,
    sync::Arc,
    time::Duration,
};

use rdkafka::{
    ClientConfig, TopicPartitionList, bindings as c,
    consumer::{BaseConsumer, Consumer},
    error::{KafkaError, RDKafkaErrorCode},
    producer::{BaseProducer, Producer, ProducerContext},
    types::RDKafkaRespErr::RD_KAFKA_RESP_ERR_NO_ERROR as NO_ERROR,
};

use super::ends::unusable;
use crate::Error;

/// A consumer whose records come through a queue that holds nothing else.
pub struct Fetcher {
    // Dropped in this order, since each needs the next.
    records: Vec<Record>,
    queue: Queue,
    pub consumer: BaseConsumer,
}

struct Queue(NonNull<c::rd_kafka_queue_t>);

impl Drop for Queue {
    fn drop(&mut self) {
        // SAFETY: the handle is ours, and its client outlives it.
        unsafe { c::rd_kafka_queue_destroy(self.0.as_ptr()) }
    }
}

impl Fetcher {
    pub fn new(config: &ClientConfig) -> Result<Self, Error> {
        let consumer: BaseConsumer = config.create()?;
        // SAFETY: the client is alive.
        let queue = NonNull::new(unsafe { c::rd_kafka_queue_new(consumer.client().native_ptr()) });
        let queue = queue.map(Queue).ok_or_else(|| KafkaError::ClientCreation("it has no queue".to_owned()))?;
        Ok(Self { records: Vec::new(), queue, consumer })
    }

    /// Starts to read more partitions.
    pub fn assign(&self, partitions: &TopicPartitionList) -> Result<(), Error> {
        for each in partitions.elements() {
            let (client, topic) = (self.consumer.client().native_ptr(), c_name(each.topic())?);
            // SAFETY: the client is alive, and the name ends with a zero.
            let own =
                NonNull::new(unsafe { c::rd_kafka_queue_get_partition(client, topic.as_ptr(), each.partition()) });
            let own = own.map(Queue).ok_or_else(|| unusable(each.topic(), "a partition of it cannot be read"))?;
            // SAFETY: both queues are alive, and the client counts the reference that it keeps.
            unsafe { c::rd_kafka_queue_forward(own.0.as_ptr(), self.queue.0.as_ptr()) };
        }
        Ok(self.consumer.incremental_assign(partitions)?)
    }

    /// Up to `most` of the records that are there. Only if there is none does it wait, at most `wait`.
    pub fn fetch(&mut self, most: usize, wait: Duration) -> &[Record] {
        self.records.clear();
        self.take(most, Duration::ZERO);
        if self.records.is_empty() && !wait.is_zero() {
            // The client would wait until it has as many as it is asked for.
            self.take(1, wait);
            self.take(most.saturating_sub(1), Duration::ZERO);
        }
        &self.records
    }

    fn take(&mut self, most: usize, wait: Duration) {
        self.records.reserve(most);
        let (room, millis) = (self.records.spare_capacity_mut().as_mut_ptr(), wait.as_millis().try_into());
        // SAFETY: there is room for `most` records, each of which is a pointer, and the call says how many it wrote.
        unsafe {
            let got =
                c::rd_kafka_consume_batch_queue(self.queue.0.as_ptr(), millis.unwrap_or(i32::MAX), room.cast(), most);
            self.records.set_len(self.records.len() + usize::try_from(got).unwrap_or(0));
        }
    }
}

/// A record that was read, or an error in its place.
#[repr(transparent)]
pub struct Record(NonNull<c::rd_kafka_message_t>);

impl Record {
    fn fields(&self) -> &c::rd_kafka_message_t {
        // SAFETY: the message is ours until it is dropped, and nothing changes it.
        unsafe { self.0.as_ref() }
    }

    pub fn error(&self) -> Option<RDKafkaErrorCode> {
        (self.fields().err != NO_ERROR).then(|| self.fields().err.into())
    }

    /// Whether both are records, and of one partition.
    pub fn is_beside(&self, other: &Self) -> bool {
        let (one, other) = (self.fields(), other.fields());
        (one.rkt, one.partition, one.err, other.err) == (other.rkt, other.partition, NO_ERROR, NO_ERROR)
    }

    pub fn topic(&self) -> &str {
        if self.fields().rkt.is_null() {
            return "";
        }
        // SAFETY: the message holds on to its topic, whose name ends with a zero.
        unsafe { std::ffi::CStr::from_ptr(c::rd_kafka_topic_name(self.fields().rkt)) }.to_str().unwrap_or_default()
    }

    pub fn partition(&self) -> u32 {
        self.fields().partition as u32
    }

    pub fn offset(&self) -> i64 {
        self.fields().offset
    }

    /// When it was written, in milliseconds since 1970.
    pub fn timestamp(&self) -> Option<i64> {
        // SAFETY: the message is alive, and the kind of timestamp need not be asked for.
        Some(unsafe { c::rd_kafka_message_timestamp(self.0.as_ptr(), ptr::null_mut()) }).filter(|millis| *millis >= 0)
    }

    /// Empty if it has none.
    pub fn key(&self) -> &[u8] {
        let c::rd_kafka_message_t { key, key_len, .. } = *self.fields();
        // SAFETY: the message holds on to the `key_len` bytes at `key`.
        if key.is_null() { &[] } else { unsafe { slice::from_raw_parts(key.cast(), key_len) } }
    }

    /// To ask costs an allocation, even if it has none. One without a value is left out.
    pub fn headers(&self) -> Vec<(String, Vec<u8>)> {
        // SAFETY: the message is alive.
        unsafe { headers_at(self.0.as_ptr()) }
    }

    pub fn payload(&self) -> &[u8] {
        let c::rd_kafka_message_t { payload, len, .. } = *self.fields();
        // SAFETY: the message holds on to the `len` bytes at `payload`.
        if payload.is_null() { &[] } else { unsafe { slice::from_raw_parts(payload.cast(), len) } }
    }
}

/// Those with a value. The `rdkafka` crate's own way panics on a name that is not UTF-8.
pub fn headers_of(record: &rdkafka::message::BorrowedMessage<'_>) -> Vec<(String, Vec<u8>)> {
    // SAFETY: the message is alive.
    unsafe { headers_at(record.ptr()) }
}

/// `message` must be alive.
unsafe fn headers_at(message: *const c::rd_kafka_message_t) -> Vec<(String, Vec<u8>)> {
    let (mut all, mut found) = (ptr::null_mut(), Vec::new());
    // SAFETY: the message is alive and owns its headers. Each has a name that ends with a zero, and `size` bytes.
    unsafe {
        if c::rd_kafka_message_headers(message, &mut all) != NO_ERROR {
            return found;
        }
        let (mut index, mut name, mut value, mut size) = (0, ptr::null(), ptr::null(), 0);
        while c::rd_kafka_header_get_all(all, index, &mut name, &mut value, &mut size) == NO_ERROR {
            if !value.is_null() {
                let name = std::ffi::CStr::from_ptr(name).to_string_lossy().into_owned();
                found.push((name, slice::from_raw_parts(value.cast::<u8>(), size).to_vec()));
            }
            index += 1;
        }
    }
    found
}

impl Drop for Record {
    fn drop(&mut self) {
        // SAFETY: the message is ours, and its client outlives it.
        unsafe { c::rd_kafka_message_destroy(self.0.as_ptr()) }
    }
}

/// Where a record to be sent lies in a buffer.
pub struct Span {
    pub partition: u32,
    pub key: Option<Range<usize>>,
    pub payload: Range<usize>,
}

/// A producer's handle on one topic.
pub struct Topic<C: ProducerContext<DeliveryOpaque = ()>> {
    handle: NonNull<c::rd_kafka_topic_t>,
    messages: Vec<c::rd_kafka_message_t>,
    _producer: Arc<BaseProducer<C>>,
}

impl<C: ProducerContext<DeliveryOpaque = ()>> Topic<C> {
    pub fn new(producer: &Arc<BaseProducer<C>>, name: &str) -> Result<Self, Error> {
        // SAFETY: the client is alive, the name ends with a zero, and the topic takes the client's settings.
        let handle =
            unsafe { c::rd_kafka_topic_new(producer.client().native_ptr(), c_name(name)?.as_ptr(), ptr::null_mut()) };
        let handle = NonNull::new(handle).ok_or_else(|| unusable(name, "that is no name for a topic"))?;
        Ok(Self { handle, messages: Vec::new(), _producer: producer.clone() })
    }

    /// Queues copies of records that all go to one partition. An error says how many were queued before it.
    pub fn send(&mut self, bytes: &[u8], records: &[Span]) -> Result<(), (usize, RDKafkaErrorCode)> {
        let Some(first) = records.first() else { return Ok(()) };
        let place = |range: &Range<usize>| (bytes[range.clone()].as_ptr().cast_mut().cast::<c_void>(), range.len());
        self.messages.clear();
        self.messages.extend(records.iter().map(|record| {
            let ((key, key_len), (payload, len)) =
                (record.key.as_ref().map_or((ptr::null_mut(), 0), place), place(&record.payload));
            let (rkt, _private) = (ptr::null_mut(), ptr::null_mut());
            c::rd_kafka_message_t { err: NO_ERROR, rkt, partition: 0, payload, len, key, key_len, offset: 0, _private }
        }));
        let (messages, count) = (self.messages.as_mut_ptr(), self.messages.len() as i32);
        // SAFETY: each message points into `bytes`, which the client only reads, and only during the call.
        let queued = unsafe {
            c::rd_kafka_produce_batch(
                self.handle.as_ptr(),
                first.partition as i32,
                c::RD_KAFKA_MSG_F_COPY,
                messages,
                count,
            )
        };
        let failed = (queued != count).then(|| self.messages.iter().position(|message| message.err != NO_ERROR));
        failed.flatten().map_or(Ok(()), |at| Err((at, self.messages[at].err.into())))
    }
}

impl<C: ProducerContext<DeliveryOpaque = ()>> Drop for Topic<C> {
    fn drop(&mut self) {
        // SAFETY: the handle is ours, and its producer is dropped after this.
        unsafe { c::rd_kafka_topic_destroy(self.handle.as_ptr()) }
    }
}

/// Has the producer send what it holds without lingering, for at most `wait`. Returns whether all of it is stored.
///
/// The crate's own `flush` asks for an instant only, which the sending thread mostly misses.
pub fn flush<C: ProducerContext>(producer: &BaseProducer<C>, wait: Duration) -> bool {
    // SAFETY: the client is alive.
    unsafe { c::rd_kafka_flush(producer.client().native_ptr(), wait.as_millis() as i32) == NO_ERROR }
}

/// The partition that Java's producers pick for a key.
pub fn partition_for(key: &[u8], partitions: u32) -> u32 {
    let (count, nothing) = (partitions.max(1) as i32, ptr::null_mut());
    // SAFETY: this partitioner reads the key and nothing else.
    unsafe {
        c::rd_kafka_msg_partitioner_murmur2(ptr::null(), key.as_ptr().cast(), key.len(), count, nothing, nothing) as u32
    }
}

fn c_name(topic: &str) -> Result<CString, Error> {
    CString::new(topic).map_err(|why| unusable(topic, why))
}
