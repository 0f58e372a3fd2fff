//! Whether a group has read a topic to its end.

use std::collections::BTreeSet;

use rdkafka::{
    ClientConfig, ClientContext, Offset, TopicPartitionList,
    consumer::{BaseConsumer, Consumer, ConsumerContext},
    error::KafkaError,
};
use tokio::task::spawn_blocking;

use super::{Error, Kafka, TIMEOUT};

/// The default context logs the end of a partition as an error. All that matters here is returned.
struct Quiet;

impl ClientContext for Quiet {
    fn error(&self, _: KafkaError, _: &str) {}
}

impl ConsumerContext for Quiet {}

impl Kafka {
    /// Whether a topic holds no committed record beyond a group's offsets. The offsets alone cannot tell, because
    /// transaction markers and aborted records take offsets too.
    pub async fn is_read_to_end(&self, topic: &str, group: &str) -> Result<bool, Error> {
        let Some(&partitions) = self.listed()?.get(topic) else { return Ok(true) };
        let (config, topic) = (self.onlooker(group)?, topic.to_owned());
        Ok(spawn_blocking(move || reaches_end(&config.create_with_context(Quiet)?, &topic, partitions)).await??)
    }

    /// The sum of a group's offsets, if records lie beyond them. A group that has neither offsets nor members is not
    /// in use, and so not behind.
    pub async fn position_if_behind(&self, topics: &[String], group: &str) -> Result<Option<i64>, Error> {
        let (listed, config, group) = (self.listed()?, self.onlooker(group)?, group.to_owned());
        let topics: Vec<_> = topics.iter().filter_map(|name| Some((name.clone(), *listed.get(name)?))).collect();
        Ok(spawn_blocking(move || position_if_behind(&config.create_with_context(Quiet)?, &topics, &group)).await??)
    }

    /// For a consumer that reads from a group's offsets, without joining it or moving them.
    fn onlooker(&self, group: &str) -> Result<ClientConfig, Error> {
        let mut config = self.client_config()?;
        config
            .set("group.id", group)
            .set("enable.auto.commit", "false")
            .set("enable.partition.eof", "true")
            .set("auto.offset.reset", "earliest")
            .set("isolation.level", "read_committed")
            .set("fetch.wait.max.ms", "50")
            .set("queued.max.messages.kbytes", "1024");
        Ok(config)
    }
}

fn position_if_behind(
    consumer: &BaseConsumer<Quiet>,
    topics: &[(String, u32)],
    group: &str,
) -> Result<Option<i64>, KafkaError> {
    let mut all = TopicPartitionList::new();
    for (topic, partitions) in topics {
        for partition in (0..).take(*partitions as usize) {
            all.add_partition(topic, partition);
        }
    }
    let committed = consumer.committed_offsets(all, TIMEOUT)?;
    let offsets = committed.elements().into_iter().filter_map(|it| it.offset().to_raw().filter(|offset| *offset >= 0));
    let position = offsets.reduce(i64::saturating_add);
    let has_members = || {
        consumer
            .fetch_group_list(Some(group), TIMEOUT)
            .is_ok_and(|list| list.groups().iter().any(|it| it.state() == "Stable"))
    };
    if position.is_some() || has_members() {
        for (topic, partitions) in topics {
            if !reaches_end(consumer, topic, *partitions)? {
                return Ok(Some(position.unwrap_or_default()));
            }
        }
    }
    Ok(None)
}

fn reaches_end(consumer: &BaseConsumer<Quiet>, topic: &str, partitions: u32) -> Result<bool, KafkaError> {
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
