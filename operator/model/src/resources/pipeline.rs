//! `Pipeline`: a graph of steps over streams and elements.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};
use serde_json::Value;

use super::{AgentKind, PodResources, Toleration, With, any_object};
use crate::{
    duration::Duration,
    invocation::Delivery,
    is_default,
    schema::{any_value, number_or_text},
};

/// A graph of steps over streams and elements.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct PipelineSpec {
    /// A short name, for people.
    #[serde(default, skip_serializing_if = "is_default")]
    pub title: Option<String>,
    /// What it is for, for people.
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: Option<String>,
    /// A continuous query in SQL, in place of steps. If there are steps too, they take its results: the first reads
    /// the step `query`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub query: Option<String>,
    /// The steps. They form no cycle, and at least one is a sink or is exported.
    #[serde(default, skip_serializing_if = "is_default")]
    pub steps: Vec<Step>,
    /// The schedules, places and states that `onlyIn`, `onlyOutside` and `byContext` can name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub contexts: Vec<super::NamedContext>,
    /// It is active only in this context, or in any of a list of them.
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "super::context::one_or_more")]
    #[schemars(schema_with = "any_value")]
    pub only_in: Vec<String>,
    /// It is active only outside this context, or outside all of a list of them.
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "super::context::one_or_more")]
    #[schemars(schema_with = "any_value")]
    pub only_outside: Vec<String>,
    /// How often an event takes effect when something fails: `exactlyOnce` (unless stated) or `atLeastOnce`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub delivery: Delivery,
    /// `auto` (unless stated) runs neighbouring steps in one pod; `none` gives each its own, and each edge a topic.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fusion: Automatic,
    /// `auto` (unless stated) inserts steps that convert units and bridge transports; `none` makes errors of those.
    #[serde(default, skip_serializing_if = "is_default")]
    pub mediation: Automatic,
    /// `auto` (unless stated) drops events and fields early, computes equal steps once, and runs steps at their
    /// streams' sites; `none` runs the steps as they are written.
    #[serde(default, skip_serializing_if = "is_default")]
    pub optimisation: Automatic,
    /// The Brokers for the steps that name none, at most one for each protocol other than `kafka`. It is needed only
    /// where the namespace has several of one protocol.
    #[serde(default, skip_serializing_if = "is_default")]
    pub brokers: Vec<String>,
    /// Where a run begins to read: `earliest` (unless stated), `latest`, or a time.
    #[serde(default, skip_serializing_if = "is_default")]
    pub start_from: Option<String>,
    /// A new number starts again from `startFrom`, with empty state; 1 unless stated.
    #[serde(default, skip_serializing_if = "is_default")]
    pub run: Option<u32>,
    /// The event time at which the run completes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub until: Option<String>,
    /// The partitions of its own topics, and so the most replicas that a stage can use. Unless stated, as many as
    /// the largest of its streams has when it first starts.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tasks: Option<u32>,
    /// How the topics that it owns are kept.
    #[serde(default, skip_serializing_if = "is_default")]
    pub topics: TopicSettings,
    /// How often results, state and positions are committed; 100ms unless stated.
    #[serde(default, skip_serializing_if = "is_default")]
    pub commit_interval: Option<Duration>,
    /// What an edit does that cannot keep a step's state: `refuse` (unless stated), `reset` or `rebuild`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub on_state_change: OnStateChange,
    /// Stops its pods, and keeps its topics and state.
    #[serde(default, skip_serializing_if = "is_default")]
    pub suspend: bool,
    /// Steps whose events become EventStreams that other pipelines can read.
    #[serde(default, skip_serializing_if = "is_default")]
    pub exports: Vec<Export>,
}

/// One step: it reads a `stream`, or runs an `element`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Step {
    /// Its name, unique in the pipeline: letters, digits, `-` and `_`. Its topics and state go by it.
    /// Only a sketched step may have none, and then goes by its label.
    #[schemars(default, skip_serializing_if = "is_default")]
    pub name: String,
    /// Its caption in diagrams; its name, unless stated.
    #[serde(default, skip_serializing_if = "is_default")]
    pub label: Option<String>,
    /// The pictogram that it is drawn with. With no `stream` or `element`, the step is a sketch, which cannot run.
    #[serde(default, skip_serializing_if = "is_default")]
    pub kind: Option<AgentKind>,
    /// What it is for, for people.
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: Option<String>,
    /// The EventStream that it reads: `NAME`, or `NAMESPACE/NAME`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub stream: Option<String>,
    /// The streams that stand in for it when it fails: a list, best first, or `any` for those of this namespace that
    /// observe the same thing and meet the pipeline's needs.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(schema_with = "any_value")]
    pub standby: Option<Standby>,
    /// When it moves to a standby, and back.
    #[serde(default, skip_serializing_if = "is_default")]
    pub failover: Failover,
    /// The element that it runs.
    #[serde(default, skip_serializing_if = "is_default")]
    pub element: Option<String>,
    /// Which of the element's runtimes runs it, such as `flink`; the element's own, unless stated.
    #[serde(default, skip_serializing_if = "is_default")]
    pub runtime: Option<String>,
    /// For a step on Flink: one of the installation's Flink clusters. Unless stated, Flink runs in the step's pod.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cluster: Option<String>,
    /// A source for each of the element's inputs, in order: `STEP` or `STEP.PORT`. Unless stated, the step above.
    #[serde(default, skip_serializing_if = "is_default")]
    pub from: Vec<String>,
    /// The element's parameters, and the fields that meet its requirements.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(schema_with = "any_object")]
    pub with: With,
    /// A CEL condition that its input events must meet.
    #[serde(default, skip_serializing_if = "is_default")]
    pub r#where: Option<String>,
    /// It is active only in this context, or in any of a list of them.
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "super::context::one_or_more")]
    #[schemars(schema_with = "any_value")]
    pub only_in: Vec<String>,
    /// It is active only outside this context, or outside all of a list of them.
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "super::context::one_or_more")]
    #[schemars(schema_with = "any_value")]
    pub only_outside: Vec<String>,
    /// Parameters that differ by context. The first entry whose context holds for an event counts.
    #[serde(default, skip_serializing_if = "is_default")]
    pub by_context: Vec<super::Variant>,
    /// The pods that share the tasks of its stage; 1 unless stated. A stage takes the most that any step asks for.
    #[serde(default, skip_serializing_if = "is_default")]
    pub replicas: Option<u32>,
    /// With this, the pods of its stage follow the lag, from `replicas` up to this many.
    #[serde(default, skip_serializing_if = "is_default")]
    pub max_replicas: Option<u32>,
    /// What each pod of its stage requests and may use. A stage takes the most that any step asks for.
    #[serde(default, skip_serializing_if = "is_default")]
    pub resources: PodResources,
    /// The labels that a node must have to run its stage.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(schema_with = "any_object")]
    pub node_selector: BTreeMap<String, String>,
    /// The taints that do not keep its stage off a node.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tolerations: Vec<Toleration>,
    /// The memory that its state may take in each task, such as `1Gi`; 256Mi unless stated.
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "number_or_text")]
    #[schemars(schema_with = "any_value")]
    pub state_limit: Option<String>,
}

/// The streams that stand in for another.
#[derive(Clone, Debug, PartialEq)]
pub enum Standby {
    Any,
    /// Each `NAME` or `NAMESPACE/NAME`, best first.
    Listed(Vec<String>),
}

impl Standby {
    const ANY: &str = "any";

    /// The streams that it names.
    pub fn listed(&self) -> &[String] {
        match self {
            Self::Any => &[],
            Self::Listed(streams) => streams,
        }
    }
}

impl Serialize for Standby {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Any => serializer.serialize_str(Self::ANY),
            Self::Listed(streams) => streams.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Standby {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::String(word) if word == Self::ANY => Ok(Self::Any),
            list => Vec::deserialize(list)
                .map(Self::Listed)
                .map_err(|_| D::Error::custom("expected `any`, or a list of streams such as `[spare]`")),
        }
    }
}

/// When a stream step moves to a standby, and back. Both go by the events' own times.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Failover {
    /// A stream has failed when it has had no event in range for this long. Unless stated, three of its periods and
    /// at least 1s, or 10s if it declares no frequency.
    #[serde(default, skip_serializing_if = "is_default")]
    pub after: Option<Duration>,
    /// It is used again when it has been steady for this long; five times `after` unless stated.
    #[serde(default, skip_serializing_if = "is_default")]
    pub back_after: Option<Duration>,
}

/// How the topics that a pipeline owns are kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TopicSettings {
    /// How long events and dead letters are kept; as the broker has it, unless stated.
    #[serde(default, skip_serializing_if = "is_default")]
    pub retention: Option<Duration>,
    /// The copies of each partition of a new topic; as the installation has it, unless stated.
    #[serde(default, skip_serializing_if = "is_default")]
    pub replication: Option<u32>,
}

/// A step's events, offered to other pipelines.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Export {
    /// What is exported: `STEP` or `STEP.PORT`.
    pub step: String,
    /// The name of the EventStream that the operator writes for it.
    pub r#as: String,
    /// The other namespaces whose pipelines may read it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub readers: Vec<String>,
}

/// Whether the planner does something by itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Automatic {
    #[default]
    Auto,
    None,
}

/// What an edit does that cannot keep a step's state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum OnStateChange {
    #[default]
    Refuse,
    Reset,
    Rebuild,
}
