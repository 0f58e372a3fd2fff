//! Whether a group has read a topic to its end.

use std::collections::BTreeSet;

use rdkafka::{
    Offset, TopicPartitionList,
    consumer::{BaseConsumer, Consumer},
    error::KafkaError,
};
use tokio::task::spawn_blocking;

use super::{Error, Kafka, TIMEOUT};

impl Kafka {
    /// Whether a topic holds no committed record beyond a group's offsets. The offsets alone cannot tell, because
    /// transaction markers and aborted records take offsets too.
    pub async fn is_read_to_end(&self, topic: &str, group: &str) -> Result<bool, Error> {
        let Some(&partitions) = self.listed()?.get(topic) else { return Ok(true) };
        let mut config = self.client_config()?;
        config
            .set("group.id", group)
            .set("enable.auto.commit", "false")
            .set("enable.partition.eof", "true")
            .set("auto.offset.reset", "earliest")
            .set("isolation.level", "read_committed")
            .set("fetch.wait.max.ms", "50")
            .set("queued.max.messages.kbytes", "1024");
        let topic = topic.to_owned();
        Ok(spawn_blocking(move || reaches_end(&config.create()?, &topic, partitions)).await??)
    }
}

fn reaches_end(consumer: &BaseConsumer, topic: &str, partitions: u32) -> Result<bool, KafkaError> {
    let mut unfinished: BTreeSet<i32> = (0..).take(partitions as usize).collect();
    let mut assignment = TopicPartitionList::new();
    for partition in &unfinished {
        assignment.add_partition_offset(topic, *partition, Offset::Stored)?;
    }
    consumer.assign(&assignment)?;
    while !unfinished.is_empty() {
        match consumer.poll(TIMEOUT) {
            Some(Err(KafkaError::PartitionEOF(partition))) => unfinished.remove(&partition),
            Some(Err(error)) => return Err(error),
            Some(Ok(_)) | None => return Ok(false),
        };
    }
    Ok(true)
}
