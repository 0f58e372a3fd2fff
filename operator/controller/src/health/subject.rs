//! What is expected of one resource: its stages and their pods, and what the streams that it touches declare.

use std::{net::SocketAddr, time::Duration};

use kube::ResourceExt;
use penstock_model::resources::EventStreamSpec;

use crate::{
    object::{Key, Kind},
    report::Report,
    status::{AppliedStage, StandbyStatus, Status},
    wakeups::Dependency,
};

#[derive(Default)]
pub struct Subject {
    pub uid: String,
    pub stages: Vec<Stage>,
    pub standbys: Vec<StandbyStatus>,
    /// For an EventStream.
    pub stream: Option<Stream>,
}

#[derive(Default)]
pub struct Stage {
    pub name: String,
    pub steps: Vec<String>,
    pub inputs: Vec<Input>,
    /// Its consumer group, if it runs somebody else's image.
    pub foreign_group: Option<String>,
    /// Events have long been waiting for that group, which does not move.
    pub is_standing: bool,
    pub revision: String,
    pub tasks: u32,
    pub replicas: u32,
    pub min_replicas: u32,
    pub max_replicas: u32,
    pub pods: Vec<Pod>,
}

#[derive(Default)]
pub struct Input {
    pub step: String,
    pub topic: String,
    /// `None` for a topic between two stages.
    pub stream: Option<Declared>,
    /// The step runs somebody else's image, and in another stage.
    pub is_foreign: bool,
}

#[derive(Clone, Default)]
pub struct Pod {
    pub name: String,
    pub address: Option<SocketAddr>,
    pub is_running: bool,
    pub is_ready: bool,
    /// It is younger than the monitor, so all that it has counted is news.
    pub is_new: bool,
    pub restarts: i32,
    /// How it last ended, if it has done so too often.
    pub crash: Option<String>,
    /// Why its container cannot be made.
    pub obstacle: Option<String>,
}

pub struct Stream {
    pub declared: Declared,
    /// The topic whose end offsets tell whether it is silent, where they can.
    pub topic: Option<String>,
    /// Its events travel over the installation's Kafka.
    pub is_on_kafka: bool,
}

/// What a stream says of itself.
#[derive(Clone, Default)]
pub struct Declared {
    /// `NAME` or `NAMESPACE/NAME`.
    pub name: String,
    /// As it was written, and in hertz.
    pub frequency: Option<(String, f64)>,
    /// As it was written, and in seconds.
    pub latency: Option<(String, f64)>,
    /// `None` also where the frequency is only a ceiling.
    pub silent_after: Option<Duration>,
    pub is_fleet: bool,
    /// Each member is in one partition.
    pub is_partitioned: bool,
    /// Why its ingest pod cannot use its server, as far as the reader may know.
    pub outage: Option<String>,
}

impl Subject {
    /// `stages` are those that should be at work, each with its pods.
    pub fn of<'a>(report: &Report<'_>, stages: impl Iterator<Item = (&'a AppliedStage, Vec<Pod>)>) -> Self {
        let is_stream = report.key.kind == Kind::EventStream;
        Self {
            uid: report.object.uid().unwrap_or_default(),
            stages: stages.map(|(stage, pods)| Stage::of(report, stage, pods)).collect(),
            standbys: report.status.standbys.clone(),
            stream: is_stream.then(|| report.object.spec()).flatten().map(|spec| Stream::of(report, &spec)),
        }
    }

    /// The stream that a step reads.
    pub fn stream_of(&self, step: &str) -> Option<&Declared> {
        self.stages.iter().flat_map(|stage| &stage.inputs).find(|input| input.step == step)?.stream.as_ref()
    }
}

impl Stage {
    fn of(report: &Report<'_>, applied: &AppliedStage, pods: Vec<Pod>) -> Self {
        let declared = |name: &String| {
            let (home, short) = name.split_once('/').unwrap_or((&report.key.namespace, name));
            let key = Key::new(Kind::EventStream, home, short);
            report.depend_on(Dependency::Outage(key.clone()));
            let stream = report.context.caches.get(&key);
            let status: Status = stream.as_ref().map(|stream| stream.status()).unwrap_or_default();
            // The pod's words would name another namespace's Broker and Secrets.
            let is_own = home == report.key.namespace;
            let outage = status.outage().map(|why| if is_own { why } else { "its server is unavailable" }.to_owned());
            Declared { outage, ..Declared::of(name, &stream.as_ref().and_then(|it| it.spec()).unwrap_or_default()) }
        };
        let inputs = applied.inputs.iter();
        Self {
            name: applied.name.clone(),
            steps: applied.steps.clone(),
            inputs: inputs
                .map(|it| Input {
                    step: it.step.clone(),
                    topic: it.topic.clone(),
                    stream: it.stream.as_ref().map(declared),
                    is_foreign: report.status.element_of(&it.step).is_some(),
                })
                .collect(),
            foreign_group: Some(applied.group.clone()).filter(|_| !applied.elements.is_empty()),
            is_standing: report.context.health.is_standing(&applied.group),
            revision: applied.revision.clone(),
            tasks: applied.tasks,
            replicas: applied.replicas,
            min_replicas: applied.min_replicas,
            max_replicas: applied.max_replicas,
            pods,
        }
    }

    /// Its own steps, and those whose events it reads.
    pub fn all_steps(&self) -> impl Iterator<Item = &str> {
        self.inputs.iter().map(|input| &input.step).chain(&self.steps).map(String::as_str)
    }
}

impl Stream {
    fn of(report: &Report<'_>, spec: &EventStreamSpec) -> Self {
        let declared = Declared::of(&report.key.name, spec);
        let topic = match (&report.status.applied, &spec.grounding) {
            // While an adapter runs, the spec may be invalid, and name a topic that is not its author's to watch.
            (Some(applied), _) => applied.stages.iter().find_map(|stage| stage.outputs.first()),
            (None, Some(it)) if it.broker.is_none() && it.protocol.as_deref().is_none_or(|it| it == "kafka") => {
                Some(&it.topic)
            }
            (None, _) => None,
        };
        // An export's topic grows without events too, as time goes on.
        let tells_silence = declared.silent_after.is_some() && spec.export.is_none();
        Self { is_on_kafka: topic.is_some(), topic: topic.filter(|_| tells_silence).cloned(), declared }
    }
}

impl Declared {
    fn of(name: &str, spec: &EventStreamSpec) -> Self {
        let quality = &spec.quality;
        Self {
            name: name.to_owned(),
            frequency: quality.frequency.clone().zip(quality.hertz()),
            latency: quality.latency.clone().zip(quality.latency_seconds()),
            silent_after: spec.silent_after().map(Into::into),
            is_fleet: !spec.key.is_empty(),
            is_partitioned: spec.grounding.as_ref().is_some_and(|grounding| grounding.partitioned_by_key),
            outage: None,
        }
    }
}
