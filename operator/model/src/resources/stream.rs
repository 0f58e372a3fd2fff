//! `EventStream`: what a producer emits.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{With, any_object};
use crate::{
    duration::Duration,
    formats::Registry,
    is_default,
    schema::{Field, TimeEncoding, any_value, number_or_text},
    units::{Quantity, Unit},
};

/// What a producer emits: its fields, their meaning, units and quality, and where to read it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct EventStreamSpec {
    /// A short name, for people.
    #[serde(default, skip_serializing_if = "is_default")]
    pub title: Option<String>,
    /// What it is, for people.
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: Option<String>,
    /// The class of its events, as a term.
    #[serde(default, skip_serializing_if = "is_default")]
    pub event_type: Option<String>,
    /// The thing that is measured, as a term.
    #[serde(default, skip_serializing_if = "is_default")]
    pub observes: Option<String>,
    /// Where its events arise. The pod that brings them in, and the steps that reduce them, run on the nodes whose
    /// label `penstock.dev/site` has this value.
    #[serde(default, skip_serializing_if = "is_default")]
    pub site: Option<String>,
    /// The fields that tell the members of a fleet apart.
    #[serde(default, skip_serializing_if = "is_default")]
    pub key: Vec<String>,
    /// The other namespaces whose pipelines may read it, as `stream: NAMESPACE/NAME`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub readers: Vec<String>,
    /// The fields of each event. Left out, they are derived from what the knowledge says of `eventType`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fields: Vec<Field>,
    /// How often and how promptly events come. With a `key`, this holds for each member.
    #[serde(default, skip_serializing_if = "is_default")]
    pub quality: StreamQuality,
    /// How events get their time, and how far out of order they may be.
    #[serde(default, skip_serializing_if = "is_default")]
    pub time: TimeSpec,
    /// What becomes of an event with a value outside `range` or `oneOf`: `pass` (unless stated) or `reject`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub out_of_range: OutOfRange,
    /// Where to read it. A stream has either this or an `adapter`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub grounding: Option<Grounding>,
    /// A source element that feeds it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub adapter: Option<Adapter>,
    /// `v1` makes it the operator's own lifecycle and health events about this namespace. It then has no `fields`,
    /// `key`, `grounding` or `adapter` of its own.
    #[serde(default, skip_serializing_if = "is_default")]
    pub lifecycle: Option<String>,
    /// How its events are found in messages that are not simply one event each.
    #[serde(default, skip_serializing_if = "is_default")]
    pub message: Option<super::MessageSpec>,
    /// For a stream with an adapter, or outside the installation's Kafka: how the topic is kept on which it lands.
    #[serde(default, skip_serializing_if = "is_default")]
    pub topics: super::TopicSettings,
    /// Set by the operator on a stream that a pipeline exports.
    #[serde(default, skip_serializing_if = "is_default")]
    pub export: Option<ExportFacts>,
}

/// How often and how promptly events come.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StreamQuality {
    /// How often an event comes, such as `1 Hz` or `6 /min`.
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "number_or_text")]
    #[schemars(schema_with = "any_value")]
    pub frequency: Option<String>,
    /// How long an event takes to reach the broker, such as `13 ms`.
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "number_or_text")]
    #[schemars(schema_with = "any_value")]
    pub latency: Option<String>,
}

impl StreamQuality {
    /// Events a second, if it declares more than none.
    pub fn hertz(&self) -> Option<f64> {
        value_in(self.frequency.as_deref()?, "Hz").filter(|hertz| *hertz > 0.0)
    }

    pub fn latency_seconds(&self) -> Option<f64> {
        let text = self.latency.as_deref()?;
        let duration = text.parse::<Duration>().map(|it| std::time::Duration::from(it).as_secs_f64());
        duration.ok().or_else(|| value_in(text, "s"))
    }

    /// How long three events take, which is the gap that no jitter explains.
    pub fn three_periods(&self) -> Option<Duration> {
        Duration::from_nanos(((3e3 / self.hertz()?).round() * 1e6) as i64)
    }

    /// After how long without an event the stream, or one of its members, is reported as silent.
    pub fn silent_after(&self) -> Option<Duration> {
        Some(self.three_periods()?.max(Duration::from_secs(5)))
    }
}

impl EventStreamSpec {
    /// The class from which it takes its fields, since it lists none.
    pub fn defining_class(&self) -> Option<&str> {
        self.event_type.as_deref().filter(|_| self.fields.is_empty())
    }

    /// The format of its messages.
    pub fn format(&self) -> &str {
        let of_adapter = || self.adapter.as_ref()?.format.as_deref();
        self.grounding.as_ref().and_then(|grounding| grounding.format.as_deref()).or_else(of_adapter).unwrap_or("json")
    }

    /// Events a second that it promises. Behind a filter, a frequency promises none.
    pub fn hertz(&self) -> Option<f64> {
        self.quality.hertz().filter(|_| !self.export.as_ref().is_some_and(|export| export.filtered))
    }

    pub fn latency_seconds(&self) -> Option<f64> {
        self.quality.latency_seconds()
    }

    /// Present exactly if it promises events.
    pub fn silent_after(&self) -> Option<Duration> {
        self.hertz().and(self.quality.silent_after())
    }
}

fn value_in(quantity: &str, unit: &str) -> Option<f64> {
    Quantity::parse(quantity).ok()?.value_in(&Unit::parse(unit).ok()?, true)
}

/// How events get their time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct TimeSpec {
    /// The timestamp that says when an event happened; the only one, unless stated. With none, time is arrival.
    #[serde(default, skip_serializing_if = "is_default")]
    pub field: Option<String>,
    /// Who has a clock of its own: each member (`key`, unless stated), or only each `partition`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub per: Clock,
    /// An event that is more than this older than the newest before it is late; 1s unless stated.
    #[serde(default, skip_serializing_if = "is_default")]
    pub max_delay: Option<Duration>,
    /// How far the members' clocks may be apart, for steps that mix members; 0s unless stated.
    #[serde(default, skip_serializing_if = "is_default")]
    pub max_skew: Option<Duration>,
    /// An event that is more than this ahead of the clock is from the future; 1h unless stated.
    #[serde(default, skip_serializing_if = "is_default")]
    pub max_ahead: Option<Duration>,
    /// After this much silence, time runs on without events: a duration (10s unless stated), or `never`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub idle_after: Option<String>,
}

/// Who has a clock of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Clock {
    #[default]
    Key,
    Partition,
}

/// What becomes of an event with a value outside what its field declares.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum OutOfRange {
    #[default]
    Pass,
    Reject,
}

/// Where a stream's events are, and in what form.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Grounding {
    /// The transport; `kafka` unless stated.
    #[serde(default, skip_serializing_if = "is_default")]
    pub protocol: Option<String>,
    /// How an event is encoded; `json` unless stated.
    #[serde(default, skip_serializing_if = "is_default")]
    pub format: Option<String>,
    /// The topic that holds the events. It may not start with `penstock.`.
    pub topic: String,
    /// The Broker that has the topic. Unless stated it is the installation's own Kafka, or for another protocol the
    /// namespace's only Broker of that protocol.
    #[serde(default, skip_serializing_if = "is_default")]
    pub broker: Option<String>,
    /// For `avro`: the schema registry that has the schemas which its messages name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub registry: Option<Registry>,
    /// A promise that all events of one member are in one partition, which spares a repartition.
    #[serde(default, skip_serializing_if = "is_default")]
    pub partitioned_by_key: bool,
}

/// A source element that feeds a stream.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Adapter {
    /// The element's name.
    pub element: String,
    /// Its parameters.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(schema_with = "any_object")]
    pub with: With,
    /// How the messages that it brings are encoded; `json` unless stated.
    #[serde(default, skip_serializing_if = "is_default")]
    pub format: Option<String>,
    /// `everything` (unless stated), or only what is `needed` by the pipelines that read the stream at the time.
    #[serde(default, skip_serializing_if = "is_default")]
    pub collect: super::Collect,
}

/// What the readers of an export need to know about the pipeline that writes it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ExportFacts {
    /// The pipeline that writes it.
    pub pipeline: String,
    /// The partitions of its topic.
    pub partitions: u32,
    /// The fields by which Penstock picked each event's partition.
    #[serde(default, skip_serializing_if = "is_default")]
    pub partitioned_by: Vec<String>,
    /// The fields that tell apart the members whose own clocks travel with the events.
    #[serde(default, skip_serializing_if = "is_default")]
    pub member: Vec<String>,
    /// The names of key fields that the pipeline dropped, so that no reader mixes members by accident.
    #[serde(default, skip_serializing_if = "is_default")]
    pub lost_key: Vec<String>,
    /// Events were filtered out, so `quality.frequency` is only a ceiling.
    #[serde(default, skip_serializing_if = "is_default")]
    pub filtered: bool,
    /// How timestamps that are derived from it are written.
    #[serde(default, skip_serializing_if = "is_default")]
    pub encoding: Option<TimeEncoding>,
    /// Why an event may be on it twice, if it may.
    #[serde(default, skip_serializing_if = "is_default")]
    pub repeats: Option<String>,
    /// Somebody else's image writes it, so its readers check every value.
    #[serde(default, skip_serializing_if = "is_default")]
    pub verify: bool,
}
