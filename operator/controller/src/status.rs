//! What the operator says about a resource, and all that it remembers of it.
//!
//! One type serves every kind; each CRD shows only the fields that its kind uses.

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use penstock_model::invocation::Delivery;
pub use penstock_planner::change::{Applied, AppliedStage};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The spec, as it is now, is in effect.
pub const READY: &str = "Ready";
/// Some version runs, be it an earlier one.
pub const RUNNING: &str = "Running";
/// A step's state is near or at its limit.
pub const STATE_PRESSURE: &str = "StatePressure";
/// Events move as was declared.
pub const HEALTHY: &str = "Healthy";
/// For kstatus, and present only while true: it is not ready, and will be if one waits.
pub const RECONCILING: &str = "Reconciling";
/// Likewise: it is not ready, and will not be unless somebody acts.
pub const STALLED: &str = "Stalled";

/// The reasons of conditions and Events.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    Valid,
    Running,
    Completed,
    Starting,
    Updating,
    Stopping,
    Draining,
    Suspended,
    NotStarted,
    Deleting,
    Waiting,
    WithinLimit,
    TopicsCreated,
    TopicsReused,
    Applied,
    Invalid,
    Unsupported,
    StateChange,
    AccessWithdrawn,
    Conflict,
    KafkaUnreachable,
    StageFailing,
    StateFull,
    NearLimit,
    AtLimit,
    StateDropped,
    StateRebuilt,
    LeftBehind,
    Failed,
    Scaled,
    Healthy,
    OnStandby,
    OffStandby,
    NotRunning,
    NoMetrics,
    Unobserved,
    BrokerUnreachable,
    StageCrashing,
    CannotStart,
    SinkUnreachable,
    ServerUnavailable,
    StageStuck,
    BrokenPromise,
    Silent,
    LagGrowing,
    SilentMembers,
    OutOfRange,
    DeadLetters,
    SchemaDrift,
    RateOutOfRange,
    LatencyTooHigh,
}

impl Reason {
    /// Why `Healthy` can be false; causes come before what may be their effects.
    pub const FAULTS: [Self; 15] = {
        use Reason::*;
        [
            BrokerUnreachable,
            StageCrashing,
            CannotStart,
            SinkUnreachable,
            ServerUnavailable,
            StageStuck,
            BrokenPromise,
            Silent,
            LagGrowing,
            SilentMembers,
            OutOfRange,
            DeadLetters,
            SchemaDrift,
            RateOutOfRange,
            LatencyTooHigh,
        ]
    };

    pub fn is_ready(self) -> bool {
        matches!(self, Self::Valid | Self::Running | Self::Completed)
    }

    pub fn is_stalled(self) -> bool {
        use Reason::*;
        matches!(self, Invalid | Unsupported | StateChange | AccessWithdrawn | Conflict | StageFailing | StateFull)
    }

    pub fn is_reconciling(self) -> bool {
        !self.is_ready() && !self.is_stalled() && self != Self::Suspended
    }

    pub fn needs_attention(self) -> bool {
        use Reason::*;
        self.is_stalled()
            || Self::FAULTS.contains(&self)
            || matches!(self, KafkaUnreachable | Failed | NearLimit | AtLimit | StateDropped | LeftBehind | OnStandby)
    }

    pub fn name(self) -> String {
        format!("{self:?}")
    }

    pub fn because(self, message: impl Into<String>) -> Finding {
        Finding { reason: self, message: message.into() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub reason: Reason,
    pub message: String,
}

/// What the operator found and did.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    /// The generation of the spec that this status is about; -1 until the operator has seen one.
    #[serde(default)]
    pub observed_generation: i64,
    /// `Ready` says whether the spec is in effect; if not, `Reconciling` or `Stalled` says whether waiting will help.
    /// `Healthy` says whether events move as was declared. Where there are pods, `Running` says whether some version
    /// runs, and `StatePressure` whether a step's state is near its limit.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
    /// The planner's errors and warnings, at most 50.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub diagnostics: Vec<Diagnostic>,
    /// All that failure detection finds wrong, the weightiest first; at most 20.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub faults: Vec<Fault>,
    /// The stream steps that have standbys, and which stream each is using.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub standbys: Vec<StandbyStatus>,
    /// How many triples the last good version holds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub triples: Option<u64>,
    /// The plan for the current spec, in brief.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan: Option<PlanSummary>,
    /// The topic that takes the events which cannot be processed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dead_letter_topic: Option<String>,
    /// Where the steps that take connections can be reached.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub services: Vec<ServiceStatus>,
    /// The version that was last put on the cluster.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub applied: Option<Applied>,
    /// The topics that this very object created. Only these are ever deleted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub topics: Vec<CreatedTopic>,
    /// The consumer groups to delete once no stage uses them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub consumer_groups: Vec<String>,
    /// When an edit began to wait for the old stages to empty their topics.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub draining_since: Option<Timestamp>,
    /// When the operator began to clean up after the deletion.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub cleaning_since: Option<Timestamp>,
}

impl Status {
    pub fn condition(&self, name: &str) -> Option<&Condition> {
        self.conditions.iter().find(|condition| condition.type_ == name)
    }

    /// What a step of the applied version runs, if that is in somebody else's image.
    pub fn element_of(&self, step: &str) -> Option<&String> {
        let stages = self.applied.iter().flat_map(|applied| &applied.stages);
        stages.flat_map(|it| it.steps.iter().zip(&it.elements)).find(|(name, _)| *name == step).map(|(_, it)| it)
    }

    /// Of a stream: why its ingest pod cannot use its server.
    pub fn outage(&self) -> Option<&str> {
        self.faults.iter().find(|fault| fault.reason == Reason::ServerUnavailable.name()).map(|it| it.message.as_str())
    }
}

/// An error or a warning.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Diagnostic {
    /// `error` or `warning`.
    pub severity: String,
    /// The kind of problem; `penstock explain CODE` tells more.
    pub code: String,
    /// What is wrong.
    pub message: String,
    /// How to mend it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    /// The step that it is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
    /// Where in the manifest it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
}

/// Something that is not as it was declared.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Fault {
    /// Its kind, as in the reason of `Healthy`.
    pub reason: String,
    /// The stage in which it shows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stage: Option<String>,
    /// The step that it is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
    /// What is wrong.
    pub message: String,
}

/// A stream step with standbys.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StandbyStatus {
    /// The step.
    pub step: String,
    /// Its own stream, then its standbys, best first.
    pub streams: Vec<String>,
    /// Those whose events go on; none if all have failed. In a fleet, where each member moves by itself, there may be
    /// several.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub in_use: Vec<String>,
    /// The step that reads each of `streams`.
    pub readers: Vec<String>,
    /// The inserted steps that choose between each of `streams` and those after it.
    pub failovers: Vec<String>,
}

/// A step that takes connections.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ServiceStatus {
    /// The step.
    pub step: String,
    /// Its Service in this namespace, whose name follows from those of the resource and the step.
    pub name: String,
    /// The Service's port.
    pub port: u32,
}

/// A plan in brief.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PlanSummary {
    /// The workloads.
    pub stages: Vec<StageSummary>,
    /// The steps that the planner added to convert a unit or bridge a transport.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inserted_steps: Vec<InsertedStep>,
    /// For a pipeline with a query: the steps that it comes to.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub query_steps: Vec<QueryStep>,
    /// What each sink really guarantees.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sinks: Vec<SinkGuarantee>,
}

/// Steps that run in one Deployment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StageSummary {
    /// The stage's name.
    pub name: String,
    /// Its steps.
    pub steps: Vec<String>,
}

/// A step that the planner added.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct InsertedStep {
    /// The step's name.
    pub name: String,
    /// The element that it runs.
    pub element: String,
}

/// A step of a pipeline that has a query.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct QueryStep {
    /// The step's name.
    pub name: String,
    /// The element that it runs.
    pub element: String,
    /// The steps that it reads.
    pub from: Vec<String>,
}

/// What a sink guarantees.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SinkGuarantee {
    /// The sink's step.
    pub step: String,
    /// `exactlyOnce` or `atLeastOnce`.
    pub guarantee: Delivery,
    /// Why it is weaker than the pipeline's `delivery`, if it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// A topic that the operator created for this object.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CreatedTopic {
    /// The topic's name.
    pub name: String,
    /// `InUse`; `Kept`, if it is no longer used but may hold unread events; or `Stale`, if it is about to be deleted.
    pub state: TopicState,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum TopicState {
    InUse,
    Kept,
    Stale,
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::Status;

    #[test]
    fn a_status_of_the_first_release_is_read_whole() {
        let text = include_str!("../../planner/tests/planner/first_release/status.json");
        let (status, stored): (Status, Value) = (serde_json::from_str(text).unwrap(), text.parse().unwrap());
        assert!(crate::apply::covers(&json!(status), &stored));
    }
}
