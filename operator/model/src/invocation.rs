//! The invocation graph: all that one stage's pods need to know. The planner writes it and the runtime reads it.
//!
//! Inside a stage, events move along named *flows*. Each [`InputStream`] starts one under its own `name`, and each
//! port of a step starts one named `STEP.PORT`. Steps and [`OutputStream`]s name the flows that they read.
//! Fields go by their full names, as [`crate::schema::find`] resolves them.

use std::collections::BTreeMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{
    duration::Duration,
    expression::Expression,
    formats::Registry,
    is_default,
    kafka::KafkaSecurity,
    resources::{BrokerSpec, KeyRef, Remote},
    schema::Field,
};

/// The version of this format. Readers pass over keys that they don't know, and refuse a higher version.
pub const VERSION: u32 = 1;
/// Where a pod finds its invocation graph, unless `PENSTOCK_INVOCATION` names another file.
pub const MOUNT_PATH: &str = "/etc/penstock/invocation.jsonld";
/// A folder that outlives a restart of the container, unless `PENSTOCK_SCRATCH` names another.
pub const SCRATCH_PATH: &str = "/var/run/penstock";
/// Holds a folder for each Secret that the stage refers to, with a file for each key; or `PENSTOCK_SECRETS` does.
pub const SECRETS_PATH: &str = "/etc/penstock/secrets";
/// Holds the folders [`CLAIMS`] and [`CONFIG_MAPS`], each with a folder for every one that a step's parameters name; or
/// `PENSTOCK_VOLUMES` does.
pub const VOLUMES_PATH: &str = "/mnt/penstock";
pub const CLAIMS: &str = "claims";
pub const CONFIG_MAPS: &str = "config-maps";
/// The folder beside them that holds the stage's own volume, if its element asks for one.
pub const STATE_VOLUME: &str = "state";
/// The port of a pod's HTTP endpoints, unless `PENSTOCK_LISTEN` gives another address.
pub const HTTP_PORT: u16 = 8080;
/// Set for a stage that a remote host has started: it stops once its standard input is closed, and serves no `/tail`.
pub const HOSTED: &str = "PENSTOCK_HOSTED";
/// The format of Penstock's own topics: batches of typed events, with their times and the progress of time.
pub const NATIVE_FORMAT: &str = "native";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Invocation {
    pub version: u32,
    pub namespace: String,
    /// The pipeline's name; for a stage that feeds a stream, the stream's.
    pub pipeline: String,
    pub stage: String,
    /// State, positions and records between stages that another run wrote are passed over.
    pub run: u64,
    /// When the run began, on a cluster.
    #[serde(default, skip_serializing_if = "is_default")]
    pub run_started: Timestamp,
    /// The bootstrap servers of the Kafka that holds Penstock's own topics.
    pub kafka: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub kafka_security: KafkaSecurity,
    /// The consumer group that shares out the tasks, and the start of each task's transactional id.
    pub group: String,
    /// Task `t` reads each partition `p` of each input for which `p % tasks == t`.
    pub tasks: u32,
    pub delivery: Delivery,
    pub commit_interval: Duration,
    /// The event time at which the run completes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub until: Option<Timestamp>,
    /// A step that has no stored state gets it by reading the stage's inputs again, up to their positions.
    #[serde(default, skip_serializing_if = "is_default")]
    pub rebuild: bool,
    pub inputs: Vec<InputStream>,
    /// Each step comes after those that it reads.
    pub steps: Vec<StepInvocation>,
    pub outputs: Vec<OutputStream>,
    pub dead_letter_topic: String,
    /// The stage's pods are proxies, which hand the rest of the graph to this host.
    #[serde(default, skip_serializing_if = "is_default")]
    pub remote: Option<Remote>,
    /// Where the stage's pod submits its job, unless it runs Flink itself.
    #[serde(default, skip_serializing_if = "is_default")]
    pub flink_cluster: Option<FlinkCluster>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FlinkCluster {
    pub name: String,
    /// Of its REST API.
    pub url: String,
}

impl Invocation {
    /// The consumer group to which the stage copies its offsets, for tools that watch lag.
    pub fn lag_group(&self) -> String {
        lag_group(&self.group)
    }

    /// The topics that the stage reads, on any broker.
    pub fn sources(&self) -> impl Iterator<Item = &Transport> {
        let subscribers = self.steps.iter().filter(|step| step.inputs.is_empty());
        self.inputs.iter().map(|input| &input.grounding).chain(subscribers.flat_map(|step| &step.grounding))
    }

    /// Those that it writes.
    pub fn targets(&self) -> impl Iterator<Item = &Transport> {
        let publishers = self.steps.iter().filter(|step| !step.inputs.is_empty());
        self.outputs.iter().map(|output| &output.grounding).chain(publishers.flat_map(|step| &step.grounding))
    }

    /// Without all that a running pod can take in. A stage restarts only when this changes.
    pub fn skeleton(&self) -> Self {
        let mut skeleton = Self { commit_interval: Duration::ZERO, until: None, rebuild: false, ..self.clone() };
        skeleton.run_started = Timestamp::default();
        for input in &mut skeleton.inputs {
            let TimeRules { field, member, .. } = std::mem::take(&mut input.time);
            input.time = TimeRules { field, member, ..TimeRules::default() };
            (input.watch, input.unused, input.start_from) = (None, Vec::new(), StartFrom::Earliest);
            input.verify = false;
        }
        for step in &mut skeleton.steps {
            step.with.clear();
            step.inputs.iter_mut().for_each(|input| (input.condition, input.sieve) = (None, Vec::new()));
            step.state.iter_mut().for_each(|state| state.limit_bytes = 0);
        }
        for output in &mut skeleton.outputs {
            (output.sieve, output.unused) = (Vec::new(), Vec::new());
        }
        skeleton
    }
}

/// What a pod reports of the file that it runs: the first twelve hexadecimal digits of its SHA-256.
/// It goes by the text, so that it covers keys which the pod does not know.
pub fn revision(text: &str) -> String {
    Sha256::digest(text).iter().take(6).map(|byte| format!("{byte:02x}")).collect()
}

/// [`Invocation::lag_group`], for those who know only the stage's group.
pub fn lag_group(group: &str) -> String {
    format!("{group}.lag")
}

/// How often an event takes effect when something fails.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Delivery {
    #[default]
    ExactlyOnce,
    AtLeastOnce,
}

/// Where events travel, and in what form.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Transport {
    pub protocol: String,
    pub format: String,
    pub topic: String,
    /// How to reach the topic, unless it is on the installation's Kafka.
    #[serde(default, skip_serializing_if = "is_default")]
    pub broker: Option<Box<BrokerSpec>>,
    /// For `avro`: each message starts with the id that its schema has in this registry.
    #[serde(default, skip_serializing_if = "is_default")]
    pub registry: Option<Box<Registry>>,
}

impl Transport {
    /// All that its client reads from Secrets.
    pub fn secrets(&self) -> impl Iterator<Item = &KeyRef> {
        let of_registry = self.registry.iter().flat_map(|registry| registry.secrets());
        self.broker.iter().flat_map(|broker| broker.secrets()).chain(of_registry)
    }
}

/// A topic that a stage reads.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct InputStream {
    /// The flow that starts here; unique in the stage.
    pub name: String,
    /// The step whose events these are: a stream step, or a step of another stage.
    pub step: String,
    /// The EventStream, if this is a stream step's topic and not one between two stages.
    #[serde(default, skip_serializing_if = "is_default")]
    pub stream: Option<String>,
    pub grounding: Transport,
    pub fields: Vec<Field>,
    /// Fields that nothing uses or emits. They are not checked, and stay null.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unused: Vec<String>,
    /// How bare events get their time. Records in [`NATIVE_FORMAT`] bring their own.
    pub time: TimeRules,
    /// A value outside `range` or `oneOf` makes a dead letter of its event.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reject_out_of_range: bool,
    /// Somebody else's image writes it in [`NATIVE_FORMAT`], so its values are held against `fields`, as bare ones are.
    #[serde(default, skip_serializing_if = "is_default")]
    pub verify: bool,
    pub start_from: StartFrom,
    /// A compacted topic, with a partition for each task, for the offsets and clocks of this input.
    pub position_topic: String,
    /// Present for a stream that declares a frequency.
    #[serde(default, skip_serializing_if = "is_default")]
    pub watch: Option<Watch>,
    /// Present for a stream whose records are not simply one event each.
    #[serde(default, skip_serializing_if = "is_default")]
    pub message: Option<MessageRules>,
}

/// A stream's [`crate::resources::MessageSpec`], checked. A landed message's topic is its record's key.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MessageRules {
    #[serde(default, skip_serializing_if = "is_default")]
    pub events: Option<String>,
    /// The [`crate::resources::FieldSource`] of each field that has one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sources: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub condition: Option<Expression>,
    /// What stands between the levels of a topic or key.
    pub separator: char,
}

/// How a stream's silence is noticed. It changes no result.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Watch {
    /// The stream's key. A part of it that is `unused` is read where it can be, and never checked.
    #[serde(default, skip_serializing_if = "is_default")]
    pub member: Vec<String>,
    /// How long the stream, or a member, may go without an event.
    pub silent_after: Duration,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TimeRules {
    /// The timestamp that says when an event happened; without one, its time is its record's timestamp.
    #[serde(default, skip_serializing_if = "is_default")]
    pub field: Option<String>,
    /// The fields that tell apart the members that have their own clocks; empty where no step goes by them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub member: Vec<String>,
    pub max_delay: Duration,
    pub max_skew: Duration,
    pub max_ahead: Duration,
    /// `None` stands for `never`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub idle_after: Option<Duration>,
}

/// Where an input begins when it has no position yet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum StartFrom {
    #[default]
    Earliest,
    /// At the first record whose timestamp is at or after this time. `latest` is the time at which the run began.
    Time(Timestamp),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StepInvocation {
    pub name: String,
    pub element: String,
    /// The resolved parameters: fields bound, defaults filled, quantities as numbers.
    pub with: serde_json::Map<String, serde_json::Value>,
    /// In the order of the element's description.
    pub inputs: Vec<StepInput>,
    /// In the order of the element's description. A sink that publishes has one, which an [`OutputStream`] reads.
    pub outputs: Vec<StepOutput>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub sink: bool,
    /// Present exactly if the element keeps state.
    #[serde(default, skip_serializing_if = "is_default")]
    pub state: Option<StepState>,
    /// For a source: what the stream that it feeds declares.
    #[serde(default, skip_serializing_if = "is_default")]
    pub feeds: Option<FedStream>,
    /// A topic outside the installation's Kafka. A step without inputs subscribes to it, and lands its messages on the
    /// stage's only output; any other publishes its events there.
    #[serde(default, skip_serializing_if = "is_default")]
    pub grounding: Option<Transport>,
    /// An earlier step of the stage that computes the same, so that this one need not.
    #[serde(default, skip_serializing_if = "is_default")]
    pub same_as: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StepInput {
    pub name: String,
    /// The flow that it reads.
    pub from: String,
    pub fields: Vec<Field>,
    /// The EventStreams that its events derive from, for dead letters to name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub streams: Vec<String>,
    /// The step's `where`: events that don't meet it are filtered out.
    #[serde(default, skip_serializing_if = "is_default")]
    pub condition: Option<Expression>,
    /// Conditions of later steps. An event for which one is false may be dropped, unless it is late or future.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sieve: Vec<Expression>,
    /// The fields that pick an event's group. All inputs of a step have as many, of the same types.
    #[serde(default, skip_serializing_if = "is_default")]
    pub group_by: Vec<String>,
    /// If the step goes by each member's own clock: the fields among `group_by` that hold the stream's
    /// [`TimeRules::member`], in that order. Either all inputs of a step have them, or none has.
    #[serde(default, skip_serializing_if = "is_default")]
    pub member: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StepOutput {
    pub name: String,
    pub fields: Vec<Field>,
    /// Where each of `fields` gets its value, so that an element supplies only what it computes.
    pub origins: Vec<Origin>,
}

/// Where an output field gets its value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Origin {
    /// A field of the event on this input, unchanged.
    Field { input: usize, name: String },
    /// The whole event on this input, as an object.
    Event { input: usize },
    /// A field of the group's key, by its place in `group_by`.
    Group(usize),
    /// One of the values that the element computes, which are numbered in the order of its description.
    Computed(usize),
    /// An object, with an origin for each field in it.
    Object(Vec<Origin>),
    /// Like [`Self::Object`], but null where this field of the event on this input is null.
    Within { input: usize, name: String, fields: Vec<Origin> },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StepState {
    /// A compacted topic with a partition for each task.
    pub topic: String,
    /// A digest of all that gives the state its meaning. State of another shape is never read.
    pub shape: String,
    /// The memory that the state of one task may take. At the limit the task waits.
    pub limit_bytes: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FedStream {
    #[serde(default, skip_serializing_if = "is_default")]
    pub time_field: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub key: Vec<String>,
    /// Events a second, for each member.
    #[serde(default, skip_serializing_if = "is_default")]
    pub frequency: Option<f64>,
    /// For a connector, which brings messages and not events: their format.
    #[serde(default, skip_serializing_if = "is_default")]
    pub format: String,
}

/// A topic that a stage writes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct OutputStream {
    /// The flow that it carries.
    pub from: String,
    pub grounding: Transport,
    pub fields: Vec<Field>,
    /// Bare events take these fields as their record's key. In [`NATIVE_FORMAT`] they pick the partition, and are the
    /// reader's `member` if it has one, else its `group_by`. Without any, task `t` writes partition `t % partitions`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub key: Vec<String>,
    /// Of a topic in [`NATIVE_FORMAT`]: its reader's tasks. Without a `key`, that is this stage's tasks, or one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub partitions: u32,
    /// Written in the task's transaction. Always so under `exactlyOnce`, and wherever a step with state may read it.
    pub transactional: bool,
    /// In [`NATIVE_FORMAT`]: as a [`StepInput::sieve`], for all who read the topic.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sieve: Vec<Expression>,
    /// In [`NATIVE_FORMAT`]: fields that none of them needs. They may be written as null, except in a late or future
    /// event.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unused: Vec<String>,
}

/// The resolved form of a `key` parameter: for each part of the key, the field of each input port.
pub type KeyParts = Vec<BTreeMap<String, String>>;

/// The name of the flow that a step's port starts.
pub fn flow(step: &str, port: &str) -> String {
    format!("{step}.{port}")
}
