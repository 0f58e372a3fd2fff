//! What the planner gives back.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use indexmap::IndexMap;
use penstock_model::{
    duration::Duration,
    invocation::{Delivery, Invocation, TimeRules},
    resources::{KeyRef, Listens, PodNeeds, PodResources, Toleration, With},
    schema::Field,
};
use serde::Serialize;

use crate::{Diagnostic, Lineage, Lookup, ResourceId};

/// What would run for a whole set of manifests. Whatever has an error is left out.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Plan {
    pub diagnostics: Vec<Diagnostic>,
    pub pipelines: Vec<PipelinePlan>,
    /// For each stream with an adapter, or outside the installation's Kafka: the stage that feeds it.
    pub adapters: Vec<PipelinePlan>,
}

impl Plan {
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }
}

/// What the planner makes of one resource.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    /// Its own, and the errors of those resources that it uses.
    pub diagnostics: Vec<Diagnostic>,
    /// Present for a pipeline, or a stream that a stage feeds, that has no errors.
    pub plan: Option<PipelinePlan>,
    pub dependencies: Dependencies,
}

impl Outcome {
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }
}

/// What an outcome depends on, also if it is a refusal.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dependencies {
    /// The streams, elements and brokers that were looked for, found or not.
    pub resources: BTreeSet<ResourceId>,
    /// It depends on every EventStream of its own namespace, also those yet to come, as `standby: any` does.
    pub all_streams: bool,
    /// It depends on every Broker of its own namespace, since it has looked for one by its protocol.
    pub all_brokers: bool,
    /// The namespaces whose knowledge was consulted.
    pub knowledge: BTreeSet<String>,
    /// What its parameters asked of its own knowledge, each with the step.
    pub lookups: BTreeSet<(Option<String>, Lookup)>,
    /// The users' topics on the installation's Kafka that it reads, whose partitions belong in the options.
    pub topics: BTreeSet<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PipelinePlan {
    pub name: String,
    pub namespace: String,
    pub run: u64,
    /// The tasks of each stage that is not held to one.
    pub tasks: u32,
    pub suspend: bool,
    /// Its steps come from a query, so its manifest does not show them.
    #[serde(skip)]
    pub has_query: bool,
    /// Each comes after those that it reads.
    pub steps: Vec<PlannedStep>,
    pub stages: Vec<Stage>,
    pub channels: Vec<Channel>,
    /// Every topic on the installation's Kafka that a stage reads or writes, once.
    pub topics: Vec<Topic>,
    pub dead_letter_topic: String,
    /// An EventStream manifest for each export.
    pub exports: Vec<serde_json::Value>,
    pub sinks: Vec<Guarantee>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub standbys: Vec<Standbys>,
    /// What the optimiser did.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub moves: Vec<Move>,
    /// For [`Self::succeed`] of the next version.
    #[serde(skip)]
    pub lineage: Lineage,
    /// Why this valid plan cannot run on a cluster; empty if it can.
    pub cannot_run: Vec<String>,
    /// All that stands in its way is a Broker that is not there yet.
    #[serde(skip)]
    pub waits_for_broker: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct PlannedStep {
    pub name: String,
    /// `None` for a step that reads a stream.
    pub element: Option<String>,
    /// As the step names it: `NAME` or `NAMESPACE/NAME`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stream: Option<String>,
    /// The planner added it, to convert a unit, bridge two groundings or bring in a standby.
    pub inserted: bool,
    /// What it reads, each as `STEP.PORT`.
    pub from: Vec<String>,
    pub with: With,
    pub outputs: IndexMap<String, PlannedOutput>,
    /// The flows of the invocation that show what it emits, by port; for a sink, what it gets.
    #[serde(skip)]
    pub flows: IndexMap<String, String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct PlannedOutput {
    pub fields: Arc<[Field]>,
    /// The fields that tell its members apart.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub key: Vec<String>,
    /// How its events get their time when they are read bare.
    #[serde(skip)]
    pub time: TimeRules,
}

/// Steps that run together, as one workload.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Stage {
    /// That of its first step that was not inserted.
    pub name: String,
    pub steps: Vec<String>,
    /// A DNS label of at most 52 characters that no other stage in the namespace has.
    pub workload: String,
    pub image: String,
    /// At most `tasks`.
    pub replicas: u32,
    /// From `replicas` to `tasks`. If it is more than `replicas`, the pods follow the lag.
    pub max_replicas: u32,
    pub tasks: u32,
    #[serde(flatten)]
    pub placement: Placement,
    #[serde(flatten)]
    pub attachments: Attachments,
    /// The stages that must be listening before it starts, since a Broker keeps nothing for an unknown subscriber.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub after: Vec<String>,
    /// It runs the image that has the connectors.
    #[serde(skip)]
    pub is_connector: bool,
    /// It runs another image than those that are built from the operator's own sources.
    #[serde(skip)]
    pub is_foreign: bool,
    /// For a native-only step: which engine it is, since no other can go on from its positions.
    #[serde(skip)]
    pub engine: Option<serde_json::Value>,
    /// It holds a session or a place at a server, which two pods would fight over.
    #[serde(skip)]
    pub is_ingest: bool,
    /// Its image is of the first version of the contract, so any change takes new pods.
    #[serde(skip)]
    pub reads_invocation_once: bool,
    pub invocation: Invocation,
}

impl Stage {
    /// The invocation graph, as its pods get it.
    pub fn invocation_file(&self) -> String {
        crate::rdf::invocation_json_ld(&self.invocation).to_string()
    }
}

/// What the steps of a stage ask of its pods, taken together.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Placement {
    pub resources: PodResources,
    pub node_selector: BTreeMap<String, String>,
    pub tolerations: Vec<Toleration>,
}

/// What steps need of their namespace.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Attachments {
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub secrets: BTreeSet<KeyRef>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub config_maps: BTreeSet<String>,
    /// The PersistentVolumeClaims, each with whether it is written.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub claims: BTreeMap<String, bool>,
    /// A step that listens has a stage to itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub service: Option<Service>,
    /// So has one whose element needs something of its pod.
    #[serde(skip_serializing_if = "needs_nothing")]
    pub pod: PodNeeds,
}

fn needs_nothing(pod: &PodNeeds) -> bool {
    *pod == PodNeeds::default()
}

/// Where a step can be reached.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Service {
    pub step: String,
    pub name: String,
    #[serde(flatten)]
    pub listens: Listens,
}

/// A stream step that has standbys.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Standbys {
    pub step: String,
    /// The step's own stream, then its standbys, best first.
    pub streams: Vec<Candidate>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Candidate {
    /// `NAME` or `NAMESPACE/NAME`.
    pub stream: String,
    /// The step that reads it.
    pub step: String,
    /// The step that chooses between this stream and those after it. The last has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failover: Option<String>,
}

/// One thing that the optimiser did.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Move {
    pub kind: MoveKind,
    /// The step whose work is moved.
    pub step: String,
    /// Where that is done now: the name of a step, a topic, a site or a stream.
    pub to: String,
    /// The move in words, for a line that starts with `step`.
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum MoveKind {
    /// Events are dropped earlier.
    Filter,
    /// Fields are dropped earlier.
    Projection,
    /// A step takes the results of an equal one.
    Merge,
    /// A step runs at its stream's site.
    Site,
    /// An adapter asks its server for less.
    Adapter,
    /// An adapter does not: the message says what it could, or why not.
    NotMoved,
}

/// An edge that crosses a broker.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Channel {
    pub from: String,
    pub to: String,
    pub protocol: String,
    pub format: String,
    pub topic: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Topic {
    pub name: String,
    pub role: TopicRole,
    /// For a topic that is not owned: as many as the options say, or else as this plan could use.
    pub partitions: u32,
    pub compacted: bool,
    /// It is created for this resource and deleted with it. Any other belongs to a user or to another resource.
    pub owned: bool,
    /// What the pipeline asks for; only on a topic that it owns and that is not compacted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retention: Option<Duration>,
    /// What the pipeline asks for; only on a topic that it owns.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replication: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum TopicRole {
    /// A stream's topic, which this plan reads.
    Input,
    /// A user's topic, which a sink publishes to.
    Output,
    /// Between two stages.
    Channel,
    State,
    Position,
    DeadLetters,
    Export,
    /// Where a stream lands that an adapter or a Broker feeds.
    Ingest,
}

/// How often a sink's target really sees each event.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Guarantee {
    pub step: String,
    pub delivery: Delivery,
    /// Why that is weaker than the pipeline's `delivery`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}
