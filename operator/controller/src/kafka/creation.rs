//! Creating topics, and changing how long they keep their records.

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use penstock_planner::Topic;
use rdkafka::{
    admin::{AdminOptions, AlterConfig, ConfigSource, NewTopic, ResourceSpecifier, TopicReplication},
    error::RDKafkaErrorCode,
};

use super::{Error, Kafka, TIMEOUT, options};

const RETENTION: &str = "retention.ms";
/// Only closed segments are compacted, and a restore reads all the rest: so segments are small and close soon.
const COMPACTED: [(&str, &str); 4] = [
    ("cleanup.policy", "compact"),
    ("segment.bytes", "33554432"),
    ("segment.ms", "600000"),
    ("min.cleanable.dirty.ratio", "0.3"),
];

impl Kafka {
    /// Returns whether it was this call that created the topic.
    pub async fn create(&self, topic: &Topic) -> Result<bool, Error> {
        let is_new = self.request(&topic.name, topic, options()).await?;
        if is_new {
            tracing::info!(topic = topic.name, partitions = topic.partitions, "created a topic");
        }
        Ok(is_new)
    }

    /// Fails if Kafka would refuse to create such a topic, also where an earlier one still has its name.
    pub async fn rehearse(&self, topic: &Topic) -> Result<(), Error> {
        let is_taken = self.last_known_topics().contains_key(&topic.name);
        let name = if is_taken { format!("{}.next", topic.name) } else { topic.name.clone() };
        self.request(&name, topic, options().validate_only(true)).await.map(drop)
    }

    async fn request(&self, name: &str, topic: &Topic, options: AdminOptions) -> Result<bool, Error> {
        let number = |count: u32| i32::try_from(count).unwrap_or(i32::MAX);
        let copies = TopicReplication::Fixed(topic.replication.map_or(self.replication_factor, number));
        let retention = retention(topic);
        let mut new = NewTopic::new(name, number(topic.partitions), copies);
        new.config.extend(retention.as_deref().map(|millis| (RETENTION, millis)));
        if topic.compacted {
            new.config.extend(COMPACTED);
        }
        let results = self.clients.admin().create_topics([&new], &options).await?;
        match results.into_iter().find_map(Result::err) {
            None => Ok(true),
            Some((_, RDKafkaErrorCode::TopicAlreadyExists)) => Ok(false),
            Some((_, code)) => Err(Error::Refused { action: "create the topic", name: topic.name.clone(), code }),
        }
    }

    /// Gives an existing topic the retention that it would be created with, and leaves its other settings.
    pub async fn set_retention(&self, topic: &Topic) -> Result<(), Error> {
        let (name, wanted) = (topic.name.as_str(), retention(topic));
        let mut settings = self.own_settings(name).await?;
        if settings.remove(RETENTION) == wanted {
            return Ok(());
        }
        settings.extend(wanted.clone().map(|millis| (RETENTION.to_owned(), millis)));
        // The request replaces all of a topic's own settings.
        let mut change = AlterConfig::new(ResourceSpecifier::Topic(name));
        change.entries.extend(settings.iter().map(|(key, value)| (key.as_str(), value.as_str())));
        self.clients.admin().alter_configs([&change], &options()).await?;

        // The library drops a refusal, so only reading back tells.
        let deadline = Instant::now() + TIMEOUT / 2;
        while self.own_settings(name).await?.remove(RETENTION) != wanted {
            if Instant::now() > deadline {
                return Err(Error::Failed(format!("it does not let the operator change the retention of `{name}`")));
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        Ok(())
    }

    /// Those that are not the broker's defaults.
    async fn own_settings(&self, name: &str) -> Result<BTreeMap<String, String>, Error> {
        let topic = ResourceSpecifier::Topic(name);
        let described = self.clients.admin().describe_configs([&topic], &options()).await?;
        let entries: Vec<_> = described.into_iter().flatten().flat_map(|resource| resource.entries).collect();
        if entries.is_empty() {
            return Err(Error::Failed(format!("it does not let the operator read the settings of `{name}`")));
        }
        let own = entries.into_iter().filter(|entry| entry.source == ConfigSource::DynamicTopic);
        Ok(own.filter_map(|entry| Some((entry.name, entry.value?))).collect())
    }
}

fn retention(topic: &Topic) -> Option<String> {
    topic.retention.map(|retention| Duration::from(retention).as_millis().to_string())
}
