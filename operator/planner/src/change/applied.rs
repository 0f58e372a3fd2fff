//! What must be remembered of a version to compare it with the next. A Pipeline's status holds it.

use jiff::Timestamp;
use penstock_model::{
    duration::Duration,
    invocation::{Invocation, OutputStream, revision},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{Attachments, Lineage, PipelinePlan, Stage, checks::transport::KAFKA, digest_of};

const DIGITS: usize = 16;

/// A version on the cluster: enough to keep it running, and to tell what an edit would do to it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Applied {
    /// The generation of the spec that it came from.
    pub generation: i64,
    /// The run's number.
    pub run: u64,
    /// The task count, which is fixed for the run.
    pub tasks: u32,
    /// When the run began, which is what `startFrom: latest` means.
    #[schemars(with = "String")]
    pub started_at: Timestamp,
    /// Where the run ends, if the spec says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub end: Option<AppliedEnd>,
    /// Every task has reached `until`, so the run has no pods.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub completed: bool,
    /// A digest of the release and the settings of the operator that applied it.
    #[serde(default)]
    pub installation: String,
    /// It is one of the few that an upgrade of Penstock is restarting, and is not yet ready again.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub upgrading: bool,
    /// How long its own topics keep their records, if the spec says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub retention: Option<Duration>,
    /// How many copies its new topics get, if the spec says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replication: Option<u32>,
    /// The streams of other namespaces that it reads, as `NAMESPACE/NAME`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub foreign_streams: Vec<String>,
    /// What the next version needs to know to go on from this one.
    // Server-side apply turns an object that loses its last key into null, which is refused.
    #[serde(default, skip_serializing_if = "Lineage::is_empty")]
    pub lineage: Lineage,
    /// Its workloads.
    pub stages: Vec<AppliedStage>,
}

/// The end of a run.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AppliedEnd {
    /// The event time at which it completes.
    #[schemars(with = "String")]
    pub until: Timestamp,
    /// From this moment on, later events may have been passed over, so the end can no longer be put off.
    #[schemars(with = "String")]
    pub final_from: Timestamp,
}

/// One workload.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AppliedStage {
    /// The stage's name.
    pub name: String,
    /// Its steps.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<String>,
    /// The name of its Deployment, and of the ConfigMap with its invocation graph.
    pub deployment: String,
    /// How many pods it should have.
    pub replicas: u32,
    /// The fewest that it may have.
    #[serde(default)]
    pub min_replicas: u32,
    /// The most that it may have.
    #[serde(default)]
    pub max_replicas: u32,
    /// How many tasks they share.
    pub tasks: u32,
    /// Their consumer group.
    pub group: String,
    /// A digest of all that its pods cannot take in while they run: image, placement, steps, fields and topics.
    pub digest: String,
    /// A digest of its whole invocation graph, which its pods report once they run it.
    #[serde(default)]
    pub revision: String,
    /// The topics that it reads on the installation's Kafka.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inputs: Vec<AppliedInput>,
    /// Those that it writes there.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub outputs: Vec<String>,
    /// The topics that it reads or writes on another Kafka.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub remote_topics: Vec<String>,
    /// The stages that must be listening before it starts.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub after: Vec<String>,
    /// It runs the image that has the connectors.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub connector: bool,
    /// It brings messages in from a server, and never has two pods.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub ingest: bool,
    /// The element of each of its steps, unless it runs Penstock's standard or connectors' image.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub elements: Vec<String>,
    /// The Flink cluster that runs its job, which is named like its `group`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub flink_cluster: Option<String>,
    /// Its steps that keep state.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub state: Vec<AppliedState>,
}

/// A topic that a stage reads.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AppliedInput {
    /// The step whose events these are.
    pub step: String,
    /// The stream, unless the topic is one between two stages.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stream: Option<String>,
    /// The topic.
    pub topic: String,
    /// The topic that says how far it was read.
    pub position_topic: String,
    /// The steps that read it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub readers: Vec<String>,
    /// For a topic between two stages: a digest of how its records are laid out and partitioned.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub layout: Option<String>,
}

/// A step's state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AppliedState {
    /// The step.
    pub step: String,
    /// The topic that holds the state.
    pub topic: String,
    /// A digest of all that gives the state its meaning.
    pub shape: String,
}

impl Applied {
    /// Without what only the operator knows, such as the generation and the time.
    pub fn of(plan: &PipelinePlan) -> Self {
        let outputs: Vec<_> = plan.stages.iter().flat_map(|stage| &stage.invocation.outputs).collect();
        let streams = plan.steps.iter().filter_map(|step| step.stream.clone());
        let is_foreign = |stream: &String| stream.split_once('/').is_some_and(|(home, _)| home != plan.namespace);
        Self {
            run: plan.run,
            tasks: plan.tasks,
            end: AppliedEnd::of(plan),
            retention: plan.topics.iter().find_map(|topic| topic.retention),
            replication: plan.topics.iter().find_map(|topic| topic.replication),
            lineage: plan.lineage.clone(),
            foreign_streams: streams.filter(is_foreign).collect(),
            stages: plan.stages.iter().map(|stage| AppliedStage::of(stage, &outputs, &plan.stages)).collect(),
            ..Self::default()
        }
    }

    pub fn stage(&self, name: &str) -> Option<&AppliedStage> {
        self.stages.iter().find(|stage| stage.name == name)
    }
}

impl AppliedEnd {
    fn of(plan: &PipelinePlan) -> Option<Self> {
        let invocations = plan.stages.iter().map(|stage| &stage.invocation);
        let until = invocations.clone().find_map(|invocation| invocation.until)?;
        let ahead = invocations.flat_map(|it| &it.inputs).map(|input| input.time.max_ahead).max().unwrap_or_default();
        let final_from = until.checked_sub(std::time::Duration::from(ahead)).unwrap_or(Timestamp::MIN);
        Some(Self { until, final_from })
    }
}

impl AppliedStage {
    fn of(stage: &Stage, all_outputs: &[&OutputStream], all: &[Stage]) -> Self {
        let Invocation { group, inputs, steps, outputs, .. } = &stage.invocation;
        let inputs = inputs.iter().filter(|input| input.grounding.broker.is_none()).map(|input| {
            let writer = all_outputs.iter().find(|it| input.stream.is_none() && it.grounding == input.grounding);
            let readers = steps.iter().filter(|step| step.inputs.iter().any(|port| port.from == input.name));
            AppliedInput {
                readers: readers.map(|step| step.name.clone()).collect(),
                step: input.step.clone(),
                stream: input.stream.clone(),
                topic: input.grounding.topic.clone(),
                position_topic: input.position_topic.clone(),
                layout: writer.map(|it| layout(it, all)),
            }
        });
        // What an intake remembers is never a reason to hold an edit back.
        let state = steps.iter().filter(|_| !stage.is_ingest).filter_map(|step| {
            let state = step.state.as_ref()?;
            Some(AppliedState { step: step.name.clone(), topic: state.topic.clone(), shape: state.shape.clone() })
        });
        let fixed = if stage.reads_invocation_once { stage.invocation.clone() } else { stage.invocation.skeleton() };
        let mut fixed = vec![json!(stage.image), json!(stage.placement), json!(fixed)];
        fixed.extend((stage.attachments != Attachments::default()).then(|| json!(stage.attachments)));
        let outputs = outputs.iter().map(|output| &output.grounding).filter(|it| it.broker.is_none());
        let all = stage.invocation.sources().chain(stage.invocation.targets());
        let remote = all.filter(|it| it.protocol == KAFKA && it.broker.is_some());
        Self {
            name: stage.name.clone(),
            steps: steps.iter().map(|step| step.name.clone()).collect(),
            deployment: stage.workload.clone(),
            replicas: stage.replicas,
            min_replicas: stage.replicas,
            max_replicas: stage.max_replicas,
            tasks: stage.tasks,
            group: group.clone(),
            digest: digest(&fixed.into()),
            revision: revision(&stage.invocation_file()),
            inputs: inputs.collect(),
            outputs: outputs.map(|it| it.topic.clone()).collect(),
            remote_topics: remote.map(|it| it.topic.clone()).collect(),
            after: stage.after.clone(),
            connector: stage.is_connector,
            ingest: stage.is_ingest,
            elements: steps.iter().filter(|_| stage.is_foreign).map(|step| step.element.clone()).collect(),
            flink_cluster: stage.invocation.flink_cluster.as_ref().map(|cluster| cluster.name.clone()),
            state: state.collect(),
        }
    }
}

/// An engine that comes, goes or changes must find its topic empty, since no position is handed to or from it.
fn layout(it: &OutputStream, stages: &[Stage]) -> String {
    let mut parts = vec![json!(it.grounding), json!(it.fields), json!(it.key), json!(it.partitions)];
    let reads = |stage: &Stage| stage.invocation.inputs.iter().any(|input| input.grounding == it.grounding);
    parts.extend(
        stages.iter().filter(|stage| stage.engine.is_some() && reads(stage)).filter_map(|it| it.engine.clone()),
    );
    digest(&parts.into())
}

fn digest(value: &serde_json::Value) -> String {
    digest_of(&[&value.to_string()], DIGITS)
}
