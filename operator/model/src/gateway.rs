//! The gateway: a pod through which the command line reaches the topics of one Pipeline or EventStream.
//!
//! The command line sets [`REQUEST`] on the resource, and changes it now and then to keep the pod. The operator
//! starts the pod, and sets [`ANSWER`]. No clocks are compared, since a laptop's may be wrong.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{invocation::InputStream, kafka::KafkaSecurity};

/// An annotation with any text. The gateway ends once it has stayed the same for [`IDLE_SECONDS`].
pub const REQUEST: &str = "penstock.dev/gateway-request";
/// An annotation with an [`Answer`] as JSON.
pub const ANSWER: &str = "penstock.dev/gateway-answer";
/// The pod's label, whose value is the answer's revision.
pub const LABEL: &str = "penstock.dev/gateway";
pub const IDLE_SECONDS: u64 = 120;
/// Where a pod shows or takes events. It listens on the loopback address, so only a port-forward reaches it.
pub const PORT: u16 = 8081;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    pub request: String,
    #[serde(flatten)]
    pub verdict: Verdict,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Verdict {
    /// A digest of the pod and its [`Config`].
    Revision(String),
    Refused(String),
}

/// All that a gateway knows, and so all that it can reach.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Config {
    pub kafka: String,
    pub kafka_security: KafkaSecurity,
    /// Its consumer group and transactional id.
    pub id: String,
    pub scope: Scope,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Scope {
    Stream { topic: String },
    Pipeline(PipelineScope),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PipelineScope {
    pub dead_letter_topic: String,
    /// See [`addressee`].
    pub addressee: String,
    /// Older letters are of an earlier run.
    pub run_started: Timestamp,
    /// One for each stream step whose topic may be written; `None` while the pipeline does not plan.
    pub inputs: Option<Vec<InputStream>>,
}

/// Whom a resent record is for. Other pipelines have had the event, and so has a later run, which reads the original.
pub fn addressee(namespace: &str, pipeline: &str, run: u64) -> String {
    format!("{namespace}/{pipeline}/{run}")
}
