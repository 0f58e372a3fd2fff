//! The example that comes with each element. The tests run it, and the reference shows it.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value, json};

/// A small pipeline, events to feed it, and what it makes of them.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Example {
    /// What it shows, in a sentence or two.
    pub about: String,
    /// The spec of a KnowledgeGraph.
    #[serde(default)]
    pub knowledge: Option<Value>,
    /// The spec of each Broker.
    #[serde(default)]
    pub brokers: BTreeMap<String, Value>,
    /// The spec of each EventStream. One with neither a grounding nor an adapter is read from the topic of its name.
    pub streams: BTreeMap<String, Map<String, Value>>,
    /// The contexts of the Pipeline.
    #[serde(default)]
    pub contexts: Vec<Value>,
    /// The steps of the Pipeline.
    pub steps: Vec<Value>,
    /// The events of each stream.
    #[serde(default)]
    pub input: BTreeMap<String, Vec<Value>>,
    /// The events that each `STEP` or `STEP.PORT` emits, in order.
    #[serde(default)]
    pub output: BTreeMap<String, Vec<Value>>,
    /// The reason of each dead letter, in order.
    #[serde(default)]
    pub dead_letters: Vec<String>,
}

impl Example {
    pub fn parse(yaml: &str) -> Result<Self, Box<serde_saphyr::Error>> {
        Ok(serde_saphyr::from_str(yaml)?)
    }

    /// The whole manifests that it stands for. The Pipeline is named `example`, and comes last.
    pub fn manifests(&self) -> Vec<Value> {
        let knowledge = self.knowledge.iter().map(|spec| manifest("KnowledgeGraph", "example", spec.clone()));
        let streams = self.streams.iter().map(|(name, spec)| {
            let mut spec = spec.clone();
            if !spec.contains_key("adapter") {
                spec.entry("grounding").or_insert(json!({"protocol": "kafka", "format": "json", "topic": name}));
            }
            manifest("EventStream", name, spec.into())
        });
        let brokers = self.brokers.iter().map(|(name, spec)| manifest("Broker", name, spec.clone()));
        let mut spec = json!({"steps": self.steps});
        if !self.contexts.is_empty() {
            spec["contexts"] = json!(self.contexts);
        }
        let pipeline = manifest("Pipeline", "example", spec);
        knowledge.chain(brokers).chain(streams).chain([pipeline]).collect()
    }
}

fn manifest(kind: &str, name: &str, spec: Value) -> Value {
    json!({"apiVersion": "penstock.dev/v1alpha1", "kind": kind, "metadata": {"name": name}, "spec": spec})
}
