//! Where partitions begin and end.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use penstock_sdk::Time;
use rdkafka::{
    ClientConfig, ClientContext, Offset, TopicPartitionList,
    client::Client,
    consumer::{BaseConsumer, Consumer, ConsumerContext},
    error::{KafkaError, RDKafkaErrorCode},
};

use super::{
    Access,
    clients::{self, PATIENCE},
};
use crate::{Error, time};

/// The end of each partition of some topics, open transactions included, at or after a time of the wall clock.
pub struct Ends {
    pub at: Time,
    pub topics: BTreeMap<String, Vec<i64>>,
}

/// Keeps why a client last failed to connect. A request only says that it did, which hides a wrong password.
#[derive(Default)]
struct Complaint(Mutex<Option<String>>);

impl ClientContext for Complaint {
    fn error(&self, error: KafkaError, reason: &str) {
        if error.rdkafka_error_code() != Some(RDKafkaErrorCode::AllBrokersDown) {
            *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(reason.to_owned());
        }
    }
}

impl ConsumerContext for Complaint {}

type Asker = BaseConsumer<Complaint>;

/// Has a connection of its own, since on a reader's its questions would queue behind fetches that wait for records.
pub struct Surveyor {
    config: ClientConfig,
    client: Mutex<Arc<Asker>>,
}

impl Surveyor {
    pub fn new(access: &Access) -> Result<Self, Error> {
        // In no group, which spares it a thread and a connection.
        let mut config = clients::client(access, &[]);
        config.set("isolation.level", "read_uncommitted");
        Ok(Self { client: Mutex::new(Arc::new(config.create_with_context(Complaint::default())?)), config })
    }

    /// A client whose request timed out on a stalled broker may never connect again, so one that fails is replaced.
    fn ask<T>(&self, question: impl FnOnce(&Asker) -> Result<T, Error>) -> Result<T, Error> {
        let current = || self.client.lock().unwrap_or_else(PoisonError::into_inner);
        let client = current().clone();
        let complaint = || {
            while client.poll(Duration::ZERO).is_some() {}
            client.context().0.lock().unwrap_or_else(PoisonError::into_inner).take()
        };
        // Earlier ones would pile up unread, and are not about this question.
        complaint();
        question(&client).or_else(|cause| {
            let fresh = Arc::new(self.config.create_with_context(Complaint::default())?);
            *current() = fresh;
            Err(match complaint() {
                Some(complaint) => Error::Broker { cause: cause.into(), complaint },
                None => cause,
            })
        })
    }

    pub fn ends<'a>(&self, topics: impl IntoIterator<Item = &'a str>) -> Result<Ends, Error> {
        let at = time::now();
        let ends = |topic: &str| {
            let ends =
                self.ask(|client| offsets(client, topic, 0..partitions(client.client(), topic)?, Offset::End))?;
            Ok((topic.to_owned(), ends))
        };
        Ok(Ends { at, topics: topics.into_iter().map(ends).collect::<Result<_, Error>>()? })
    }

    /// The first offset of a partition, and the one after its last.
    pub fn bounds(&self, topic: &str, partition: u32) -> Result<(i64, i64), Error> {
        self.ask(|client| {
            client.fetch_watermarks(topic, partition as i32, PATIENCE).map_err(|why| unusable(topic, why))
        })
    }

    /// The first record whose timestamp is at or after a time, if there is one.
    pub fn first_since(&self, topic: &str, partition: u32, millis: i64) -> Result<Option<i64>, Error> {
        let found =
            self.ask(|client| offsets(client, topic, partition..partition + 1, Offset::Offset(millis.max(0))))?;
        Ok(found.first().copied().filter(|offset| *offset >= 0))
    }
}

pub fn partitions<C: ClientContext>(client: &Client<C>, topic: &str) -> Result<u32, Error> {
    let metadata = client.fetch_metadata(Some(topic), PATIENCE)?;
    let count = metadata.topics().first().filter(|found| found.error().is_none()).map(|found| found.partitions().len());
    Ok(count.filter(|count| *count > 0).ok_or_else(|| unusable(topic, "it does not exist, or may not be read"))? as u32)
}

/// Negative where the broker has none.
fn offsets(client: &Asker, topic: &str, partitions: std::ops::Range<u32>, at: Offset) -> Result<Vec<i64>, Error> {
    let mut asked = TopicPartitionList::new();
    for partition in partitions {
        asked.add_partition_offset(topic, partition as i32, at)?;
    }
    let found = client.offsets_for_times(asked, PATIENCE)?;
    let offsets = found.elements().into_iter().map(|partition| {
        partition.error().map_err(|why| unusable(topic, why))?;
        Ok(partition.offset().to_raw().unwrap_or(-1))
    });
    offsets.collect()
}

pub fn unusable(topic: &str, why: impl ToString) -> Error {
    Error::Topic { topic: topic.to_owned(), why: why.to_string() }
}
