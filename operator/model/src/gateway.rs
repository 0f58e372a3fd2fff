//! The gateway: a pod through which the command line reaches the topics of one Pipeline or EventStream.
//!
//! The command line sets [`REQUEST`] on the resource, and changes it now and then to keep the pod. The operator
//! starts the pod, and sets [`ANSWER`]. No clocks are compared, since a laptop's may be wrong.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{invocation::InputStream, kafka::KafkaSecurity, resources::EventStreamSpec};

/// An annotation with any text. The gateway ends once it has stayed the same for [`IDLE_SECONDS`].
pub const REQUEST: &str = "penstock.dev/gateway-request";
/// An annotation with an [`Answer`] as JSON.
pub const ANSWER: &str = "penstock.dev/gateway-answer";
/// The pod's label, whose value is the answer's revision.
pub const LABEL: &str = "penstock.dev/gateway";
/// An annotation on all that the operator builds, with `KIND/NAME`: a label may be too short for the name.
pub const OWNER: &str = "penstock.dev/owner";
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
    /// It has `letters` if it has a pod, and a `topic` unless only its adapter writes that.
    Stream {
        topic: Option<String>,
        letters: Option<PipelineScope>,
        /// The topic from which pipelines read it.
        #[serde(default)]
        readable: Option<String>,
    },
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
    pub is_completed: bool,
    /// One for each stream step whose topic may be written; `None` while the pipeline does not plan.
    pub inputs: Option<Vec<InputStream>>,
}

/// The topic to which `penstock send` writes a stream's events, or why there is none. `None` stands for the one on
/// which the stream lands.
pub fn writable_topic(stream: &EventStreamSpec) -> Result<Option<&str>, String> {
    if let Some(export) = &stream.export {
        return Err(format!("only the pipeline `{}` writes it; send to a stream that this reads", export.pipeline));
    }
    if stream.lifecycle.is_some() {
        return Err("only the operator writes it".into());
    }
    let grounding = stream.grounding.as_ref().ok_or("only its adapter writes it")?;
    let lands = grounding.broker.is_some() || grounding.protocol.as_ref().is_some_and(|protocol| protocol != "kafka");
    Ok((!lands).then_some(&grounding.topic))
}

/// Whom a resent record is for. Other pipelines have had the event, and so has a later run, which reads the original.
/// A run goes by its start, since its number comes again when the pipeline is deleted and applied anew.
pub fn addressee(namespace: &str, pipeline: &str, run_started: Timestamp) -> String {
    format!("{namespace}/{pipeline}/{}", run_started.as_millisecond())
}

/// Says which records were resent. It is made for a pipeline's first gateway, and goes with the dead letters' topic.
pub fn receipt_topic(dead_letter_topic: &str) -> String {
    format!("{dead_letter_topic}.resent")
}
