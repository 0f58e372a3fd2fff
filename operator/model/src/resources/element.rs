//! `PipelineElement` and `ClusterPipelineElement`: what an element needs, asks for and emits.
//!
//! A *reference* in a description is the name of a field requirement or a parameter, or `PARAMETER.MEMBER` for a
//! member of a record.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Output, Parameter, PodNeeds, Rule, Runtime, any_object};
use crate::{
    invocation::Delivery,
    is_default,
    schema::{Range, any_list, any_value, number_or_text},
};

/// For each reference, the values for which something holds.
pub type Condition = BTreeMap<String, Vec<Value>>;

/// A reusable source, processor or sink: what it needs, asks for and emits, and how to run it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ElementSpec {
    /// A short name, for people.
    #[serde(default, skip_serializing_if = "is_default")]
    pub title: Option<String>,
    /// What it does, for people.
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: Option<String>,
    /// Its place in the catalog, such as `filter`, `translate`, `aggregate` or `detect`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub category: Option<String>,
    /// A `source` has no input, a `sink` no output, and a `processor` has both.
    pub role: Role,
    /// The container image that runs it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub image: String,
    /// In place of an image: the host elsewhere that runs it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub remote: Option<super::Remote>,
    /// `plain` (unless stated): bare events on topics, at least once. `native` adds event time, state and
    /// transactions, and lets steps of one image share a pod.
    #[serde(default, skip_serializing_if = "is_default")]
    pub contract: Contract,
    /// 1 (unless stated): the image reads its invocation graph once, so every edit restarts it. 2: it also takes in
    /// changes as it runs, ends at `until`, rebuilds state and logs in to Kafka.
    #[serde(default, skip_serializing_if = "is_default")]
    pub contract_version: Option<u32>,
    /// What it reads, in the order of a step's `from`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub inputs: Vec<Input>,
    /// What a step tells it in `with`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub parameters: Vec<Parameter>,
    /// What must hold between its parameters.
    #[serde(default, skip_serializing_if = "is_default")]
    pub rules: Vec<Rule>,
    /// What it emits.
    #[serde(default, skip_serializing_if = "is_default")]
    pub outputs: Vec<Output>,
    /// Present if it remembers anything between events.
    #[serde(default, skip_serializing_if = "is_default")]
    pub state: Option<State>,
    /// For an adapter: how it can collect less.
    #[serde(default, skip_serializing_if = "is_default")]
    pub applies: super::Applies,
    /// For a processor: what an adapter could do ahead of it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub amounts_to: super::AmountsTo,
    /// For a sink that passes its events on to a topic which its parameters name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub publishes: Option<Publishes>,
    /// For another native sink: how often its target sees an event; `atLeastOnce` unless stated.
    #[serde(default, skip_serializing_if = "is_default")]
    pub delivery: Option<Delivery>,
    /// Present if others connect to its pods, for which it then gets a Service.
    #[serde(default, skip_serializing_if = "is_default")]
    pub listens: Option<Listens>,
    /// The transports and formats that it speaks.
    #[serde(default, skip_serializing_if = "is_default")]
    pub groundings: Groundings,
    /// What its image needs of its pod.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pod: PodNeeds,
    /// What its image runs it on. With `flink`, a step may name a `cluster`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub runtime: Option<String>,
    /// The other runtimes that a step may choose.
    #[serde(default, skip_serializing_if = "is_default")]
    pub runtimes: Vec<Runtime>,
    /// What the optimiser may assume of it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub optimiser: super::Assumptions,
}

impl ElementSpec {
    /// Whether each of any number of sources is an input of its own.
    pub fn has_separate_inputs(&self) -> bool {
        self.inputs.iter().any(|input| input.separate)
    }
}

/// An element's place in a graph.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Role {
    Source,
    #[default]
    Processor,
    Sink,
}

/// How an element's pod talks to the rest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Contract {
    #[default]
    Plain,
    Native,
}

/// One input, and what a stream must offer to serve it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Input {
    /// The port's name.
    pub name: String,
    /// What it is for, for people.
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: Option<String>,
    /// The element's only input takes any number of sources. They must have the same fields, and count as one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub many: bool,
    /// With `many`: its sources may have different fields. Each is an input of its own, named as `from` names it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub separate: bool,
    /// The class that its events must belong to.
    #[serde(default, skip_serializing_if = "is_default")]
    pub event_type: Option<String>,
    /// The quality that the stream must have.
    #[serde(default, skip_serializing_if = "is_default")]
    pub quality: StreamQualityBounds,
    /// The fields that it needs. A step binds each in `with`, by its name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fields: Vec<Requirement>,
}

/// A field that an element needs. It resolves to the field's full name, or with `many` to a list of names.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Requirement {
    /// Its key in `with`. The `items` of a list have none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: String,
    /// What it is for, for people.
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: Option<String>,
    /// The type that the field must have; any, unless stated.
    #[serde(default, skip_serializing_if = "is_default")]
    pub r#type: Option<RequiredType>,
    /// Any type will do if all that a step chooses for these parameters is among these values.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(schema_with = "any_object")]
    pub any_type_when: Condition,
    /// What the field must mean: this term, or one below it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub means: Option<String>,
    /// The unit that the field must have. One that converts to it is converted.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unit: Option<String>,
    /// The field's declared `range` must lie within this one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub range: Option<Range>,
    /// The field's declared `oneOf` must lie within this list.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(schema_with = "any_list")]
    pub one_of: Vec<Value>,
    /// How well the field must be measured.
    #[serde(default, skip_serializing_if = "is_default")]
    pub quality: FieldQualityBounds,
    /// What the items of a list must be, written like this requirement.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(schema_with = "any_value")]
    pub items: Option<Box<Requirement>>,
    /// The fields that an object must have, by their names, each written like this requirement.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(schema_with = "any_list")]
    pub fields: Vec<Requirement>,
    /// It takes a list of fields.
    #[serde(default, skip_serializing_if = "is_default")]
    pub many: bool,
    /// A step may leave it unbound.
    #[serde(default, skip_serializing_if = "is_default")]
    pub optional: bool,
    /// With `many`: if a step leaves it out, it is the stream's key.
    #[serde(default, skip_serializing_if = "is_default")]
    pub defaults_to_key: bool,
}

/// A type that a requirement asks for. `number` is an integer or a float; `scalar` is anything but an object or a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum RequiredType {
    Boolean,
    Integer,
    Float,
    Number,
    String,
    Timestamp,
    Scalar,
    Object,
    List,
}

/// Inclusive bounds on a quality, as quantities.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Bounds {
    /// The least that will do.
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "number_or_text")]
    #[schemars(schema_with = "any_value")]
    pub min: Option<String>,
    /// The most that will do.
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "number_or_text")]
    #[schemars(schema_with = "any_value")]
    pub max: Option<String>,
}

/// The quality that a stream must have.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StreamQualityBounds {
    /// How often events must come.
    #[serde(default, skip_serializing_if = "is_default")]
    pub frequency: Option<Bounds>,
    /// How promptly they must come.
    #[serde(default, skip_serializing_if = "is_default")]
    pub latency: Option<Bounds>,
}

/// How well a field must be measured.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FieldQualityBounds {
    /// How far a value may be from the truth.
    #[serde(default, skip_serializing_if = "is_default")]
    pub accuracy: Option<Bounds>,
    /// How far repeated measurements may be apart.
    #[serde(default, skip_serializing_if = "is_default")]
    pub precision: Option<Bounds>,
    /// The smallest change that must show.
    #[serde(default, skip_serializing_if = "is_default")]
    pub resolution: Option<Bounds>,
}

/// What an element remembers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct State {
    /// The requirement or `key` parameter whose fields pick an event's group. Without one, the element has one
    /// memory for the whole stream, and runs as one task.
    #[serde(default, skip_serializing_if = "is_default")]
    pub group_by: Option<String>,
    /// Raise it when a new image cannot read what the old one stored.
    #[serde(default, skip_serializing_if = "is_default")]
    pub version: Option<u32>,
    /// For a sink that stores no events, and can read what it stored whatever fields its input has by then.
    #[serde(default, skip_serializing_if = "is_default")]
    pub any_fields: bool,
    /// It reports what has lasted, or failed to come, when some time has passed. A context that it is not active in
    /// at that time holds the report back.
    #[serde(default, skip_serializing_if = "is_default")]
    pub alarms: bool,
}

/// Where a sink publishes. Each entry but `protocol` is a reference.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Publishes {
    /// The transport, such as `kafka`.
    pub protocol: String,
    /// The parameter that names the topic.
    pub topic: String,
    /// The requirement whose fields make a record's key.
    #[serde(default, skip_serializing_if = "is_default")]
    pub key: Option<String>,
    /// The parameter that names the format; without one, `json`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub format: Option<String>,
    /// The parameter that names a Broker; without one, the installation's own Kafka or the only Broker of the protocol.
    #[serde(default, skip_serializing_if = "is_default")]
    pub broker: Option<String>,
    /// The parameter that names a schema registry: a record with the keys of a grounding's `registry`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub registry: Option<String>,
}

/// A TCP port on which an element takes connections.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Listens {
    /// From 1024 up, but for 8080 and 8081.
    pub port: u32,
    /// It serves `/metrics` there, for Prometheus.
    #[serde(default, skip_serializing_if = "is_default")]
    pub metrics: bool,
}

/// What an element speaks, each in order of preference. `any` stands for all.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Groundings {
    /// Its transports; `kafka` unless stated.
    #[serde(default, skip_serializing_if = "is_default")]
    pub protocols: Vec<String>,
    /// Its formats; `json` unless stated. `[native]` is for a native element that leaves bare events to a bridge.
    #[serde(default, skip_serializing_if = "is_default")]
    pub formats: Vec<String>,
}
