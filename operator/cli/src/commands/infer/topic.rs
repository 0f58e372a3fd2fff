//! Reads a sample of a Kafka topic, and leaves no trace there: it joins no group and commits nothing.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use rdkafka::{
    ClientConfig, Message, Offset, TopicPartitionList,
    consumer::{BaseConsumer, Consumer},
    error::{KafkaError, RDKafkaErrorCode},
};

use super::MAX_BYTES;

const PATIENCE: Duration = Duration::from_secs(10);

/// About the last `limit` records, shared out among the partitions, one partition after the other.
pub fn newest_records(bootstrap: &str, topic: &str, limit: usize) -> Result<Vec<Vec<u8>>> {
    let consumer: BaseConsumer = ClientConfig::new()
        .set("bootstrap.servers", bootstrap)
        .set("group.id", "penstock.infer")
        .set("enable.auto.commit", "false")
        .set("enable.partition.eof", "true")
        .set("auto.offset.reset", "earliest")
        .create()?;
    let silent = || format!("Kafka at {bootstrap} did not answer within {} s", PATIENCE.as_secs());
    let metadata = consumer.fetch_metadata(Some(topic), PATIENCE).ok().with_context(silent)?;
    let found = metadata.topics().first().with_context(silent)?;
    match found.error().map(RDKafkaErrorCode::from) {
        Some(RDKafkaErrorCode::UnknownTopicOrPartition) => bail!("Kafka at {bootstrap} has no such topic"),
        Some(refusal) => bail!("{refusal}"),
        None => {}
    }
    let share = limit.div_ceil(found.partitions().len().max(1));
    let mut assignment = TopicPartitionList::new();
    for partition in found.partitions() {
        assignment.add_partition_offset(topic, partition.id(), Offset::OffsetTail(share as i64))?;
    }
    consumer.assign(&assignment)?;
    let mut unfinished: Vec<_> = found.partitions().iter().map(|partition| partition.id()).collect();
    let (mut records, mut size, deadline) = (Vec::new(), 0, Instant::now() + 3 * PATIENCE);
    while !unfinished.is_empty() && records.len() < limit && size < MAX_BYTES && Instant::now() < deadline {
        match consumer.poll(PATIENCE).with_context(silent)? {
            Ok(record) => {
                size += record.payload_len();
                records.extend(record.payload().map(|payload| (record.partition(), payload.to_vec())));
            }
            Err(KafkaError::PartitionEOF(partition)) => unfinished.retain(|&other| other != partition),
            Err(error) => bail!("reading from Kafka at {bootstrap} failed: {error}"),
        }
    }
    records.sort_by_key(|&(partition, _)| partition);
    Ok(records.into_iter().map(|(_, payload)| payload).collect())
}
