//! The names of topics, consumer groups and workloads, which follow from the user's names and from nothing else.
//!
//! A Kafka name is its parts joined by dots. That cannot collide while no part holds a dot or an underscore, which
//! Kafka takes for one character. Any other name ends in `._` and a digest of its parts, as no plain name does.

use sha2::{Digest, Sha256};

use crate::limits;

pub const RESERVED_PREFIX: &str = "penstock.";
pub const RESOURCE_NAME_RULE: &str =
    "use up to 253 lower-case letters, digits, `-` and `.`, with a letter or digit at each end";
pub const STEP_NAME_RULE: &str = "use up to 253 letters, digits, `-` and `_`";
const LONGEST_TOPIC: usize = 249;
/// Leaves room for what the runtime adds to a group's name.
const LONGEST_KAFKA_NAME: usize = 230;
const KAFKA_DIGEST: usize = 16;
/// Leaves room for what Kubernetes adds to a workload's name.
const LONGEST_WORKLOAD: usize = 52;
const WORKLOAD_DIGEST: usize = 10;

/// The names of what one pipeline, or one stream's adapter, owns.
#[derive(Clone, Copy)]
pub struct Names<'a> {
    pub namespace: &'a str,
    pub owner: &'a str,
    pub is_stream: bool,
}

impl Names<'_> {
    /// The first of `parts` is the role, which fixes what the others mean.
    pub fn kafka(&self, parts: &[&str]) -> String {
        let kind = self.is_stream.then_some("stream");
        let all: Vec<&str> =
            [self.namespace, self.owner].into_iter().chain(kind).chain(parts.iter().copied()).collect();
        let mut name = format!("{RESERVED_PREFIX}{}", all.join("."));
        if name.len() > LONGEST_KAFKA_NAME || !all.iter().all(|part| !part.is_empty() && part.chars().all(is_plain)) {
            name = name.chars().map(|c| if c.is_ascii_alphanumeric() || c == '.' { c } else { '-' }).collect();
            name.truncate(LONGEST_KAFKA_NAME - KAFKA_DIGEST - 2);
            name = format!("{name}._{}", digest_of(&all, KAFKA_DIGEST));
        }
        name
    }

    pub fn workload(&self, stage: &str) -> String {
        let readable = format!("{}-{stage}", self.owner).to_ascii_lowercase();
        let readable = readable.chars().map(|c| if is_plain(c) { c } else { '-' });
        let readable: String = readable.take(LONGEST_WORKLOAD - WORKLOAD_DIGEST - 1).collect();
        let kind = if self.is_stream { "stream" } else { "pipeline" };
        format!("{}-{}", readable.trim_matches('-'), digest_of(&[kind, self.owner, stage], WORKLOAD_DIGEST))
    }
}

/// Unlike a Deployment's, the name of a Service must start with a letter.
pub fn service(workload: &str) -> String {
    if workload.starts_with(|c: char| c.is_ascii_digit()) { format!("s-{workload}") } else { workload.to_owned() }
}

/// A name of Kafka's is one level of an MQTT topic, and a JMS queue. A NATS subject may have no empty token.
pub fn outside_kafka(topic: &str) -> String {
    topic.split('.').filter(|token| !token.is_empty()).collect::<Vec<_>>().join(".")
}

/// The topic on which a stream lands.
pub fn ingest_topic(namespace: &str, stream: &str) -> String {
    Names { namespace, owner: stream, is_stream: true }.kafka(&[])
}

pub fn export_topic(namespace: &str, stream: &str) -> String {
    Names { namespace, owner: stream, is_stream: false }.kafka(&["export"])
}

/// Up to 64 hexadecimal digits that depend on the parts and on where they are divided.
pub fn digest_of(parts: &[&str], digits: usize) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_be_bytes());
        hasher.update(part);
    }
    let nibbles = hasher.finalize().into_iter().flat_map(|byte| [byte >> 4, byte & 15]);
    nibbles.filter_map(|nibble| char::from_digit(nibble.into(), 16)).take(digits).collect()
}

fn is_plain(c: char) -> bool {
    c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-'
}

fn is_label(text: &str) -> bool {
    !text.is_empty() && text.chars().all(is_plain) && !text.starts_with('-') && !text.ends_with('-')
}

pub fn is_namespace(name: &str) -> bool {
    name.len() <= 63 && is_label(name)
}

pub fn is_resource_name(name: &str) -> bool {
    name.len() <= limits::NAME && name.split('.').all(is_label)
}

/// Also the rule for ports and parameters. It keeps `.` free to join names, and `:` for inserted steps.
pub fn is_step_name(name: &str) -> bool {
    (1..=limits::NAME).contains(&name.chars().count()) && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c))
}

/// The key of an entry of a Secret or a ConfigMap.
pub fn is_entry_key(key: &str) -> bool {
    (1..=limits::NAME).contains(&key.len())
        && key.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
        && key != "."
        && !key.starts_with("..")
}

pub fn is_kafka_topic(name: &str) -> bool {
    (1..=LONGEST_TOPIC).contains(&name.len())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
        && !matches!(name, "." | "..")
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    fn of(owner: &str, is_stream: bool) -> Names<'_> {
        Names { namespace: "plant", owner, is_stream }
    }

    #[test]
    fn plain_names_stay_readable() {
        assert_eq!(of("pump", false).kafka(&["state", "smooth"]), "penstock.plant.pump.state.smooth");
        assert_eq!(ingest_topic("plant", "pump"), "penstock.plant.pump.stream");
        assert!(of("pump", false).workload("smooth").starts_with("pump-smooth-"));
    }

    #[test]
    fn different_names_never_collide() {
        let long = "x".repeat(250);
        let owners = ["a", "a-b", "a.b", "a.state", "a.stream", &long, &format!("{long}.a")];
        let steps = ["c", "b-c", "b_c", "B-c", "b:c", "ä", "ö", "state", "state.c", &long, &format!("{long}-a")];
        let mut seen = HashSet::new();
        for names in owners.into_iter().flat_map(|owner| [of(owner, false), of(owner, true)]) {
            for step in steps {
                let (topic, workload) = (names.kafka(&["state", step]), names.workload(step));
                assert!(is_kafka_topic(&topic) && topic.starts_with("penstock.plant."), "{topic}");
                assert!(is_label(&workload) && workload.len() <= LONGEST_WORKLOAD, "{workload}");
                assert!(seen.insert(topic.replace('_', ".")) && seen.insert(workload), "{topic}");
            }
        }
    }
}
