//! Listens to the events of a running step, in the pods that run it, for as long as they come and go.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};
use http_body_util::BodyExt;
use hyper::{Method, StatusCode};
use indexmap::IndexSet;
use kube::{ResourceExt, api::DynamicObject};
use penstock_model::{gateway::PORT, resources::Kind};
use penstock_planner::change::AppliedStage;
use serde_json::Value;
use tokio::{
    sync::mpsc::{self, Receiver, Sender},
    task::{AbortHandle, JoinSet},
    time::{sleep, timeout},
};

use super::{Cluster, Denied, pods, status::stages};
use crate::{output::WrongUsage, words::advice};

const LOOK_EVERY: Duration = Duration::from_secs(1);
/// A pod sends an empty line each second.
const SILENCE: Duration = Duration::from_secs(15);
const LONGEST_LINE: usize = 16 << 20;
/// Once this many pieces wait for the reader, the pod skips events.
const WAITING: usize = 16;

/// What a step of a pipeline, or a stream's `adapter`, emits; for a sink, what it gets.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tap {
    pub kind: Kind,
    pub name: String,
    pub step: String,
    pub port: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Heard {
    /// Each is `{"time", "event"}`.
    Events(Arc<[Value]>),
    /// So many came too fast.
    Skipped(u64),
    Note(Note),
}

/// How the listening goes. It goes on after each of these.
#[derive(Clone, Debug, PartialEq)]
pub enum Note {
    Following { pod: String },
    NoPod,
    Refused { pod: String, why: String },
    Lost { pod: String, why: String },
    Retrying(String),
}

/// Dropping it frees its place in each pod.
pub struct Listener {
    heard: Receiver<Result<Heard>>,
    _follower: JoinSet<()>,
}

#[derive(Clone)]
struct Follower {
    tap: Tap,
    path: String,
    reader: Cluster,
    pods: Cluster,
    heard: Sender<Result<Heard>>,
    /// The last pod that would not be followed, which is said only once.
    refusing: Arc<Mutex<String>>,
}

impl Tap {
    /// Reads `STEP` or `STEP.PORT`.
    pub fn find(kind: Kind, object: &DynamicObject, named: &str) -> Result<Self> {
        let stages = stages(object);
        let declared = object.data["spec"]["steps"].as_array().into_iter().flatten();
        let running = stages.iter().flat_map(|stage| stage.inputs.iter().map(|input| &input.step).chain(&stage.steps));
        let names: IndexSet<_> =
            declared.filter_map(|step| step["name"].as_str()).chain(running.map(String::as_str)).collect();
        let (step, port) = match named.rsplit_once('.') {
            Some((step, port)) if !names.contains(named) => (step, Some(port.to_owned())),
            _ => (named, None),
        };
        if !names.contains(step) {
            bail!(WrongUsage(format!("the pipeline has no step `{step}`; {}", advice(step, names))));
        }
        // A stream step with standbys emits what this step lets pass.
        let failover = format!("{step}:failover");
        // One that is copied for contexts emits what this one gathers.
        let union = format!("{step}:{}:union", port.as_deref().unwrap_or("out"));
        let (step, port) = match (names.contains(failover.as_str()), names.contains(union.as_str())) {
            (true, _) => (failover, port),
            (_, true) => (union, None),
            _ => (step.to_owned(), port),
        };
        Ok(Self { kind, name: object.name_any(), step, port })
    }

    /// `reader` may get the resource, and `pods` may list pods and port-forward.
    pub fn listen(&self, reader: &Cluster, pods: &Cluster) -> Listener {
        self.open(reader, pods, format!("/tail?{}", self.query()))
    }

    /// The same for what a sink remembers: the events are the lines of `/view`, and none is skipped.
    pub fn view(&self, reader: &Cluster, pods: &Cluster, last: u64) -> Listener {
        self.open(reader, pods, format!("/view?{}&last={last}", self.query()))
    }

    fn query(&self) -> String {
        let mut query = form_urlencoded::Serializer::new(String::new());
        query.append_pair("step", &self.step).extend_pairs(self.port.iter().map(|port| ("port", port)));
        query.finish()
    }

    fn open(&self, reader: &Cluster, pods: &Cluster, path: String) -> Listener {
        let (sender, heard) = mpsc::channel(WAITING);
        let (tap, reader, pods) = (self.clone(), reader.clone(), pods.clone());
        let mut follower = JoinSet::new();
        follower.spawn(Follower { tap, path, reader, pods, heard: sender, refusing: Arc::default() }.follow());
        Listener { heard, _follower: follower }
    }
}

impl Listener {
    /// An error is one that waiting does not mend.
    pub async fn next(&mut self) -> Result<Heard> {
        self.heard.recv().await.context("the listener has ended")?
    }
}

impl Follower {
    async fn follow(self) {
        let (mut tasks, mut listeners) = (JoinSet::new(), HashMap::<String, AbortHandle>::new());
        let mut said = None;
        loop {
            while tasks.try_join_next().is_some() {}
            listeners.retain(|_, listener| !listener.is_finished());
            let note = match self.pods().await {
                Ok(pods) if pods.is_empty() && listeners.is_empty() => Some(Note::NoPod),
                Ok(pods) => {
                    for pod in pods {
                        listeners.entry(pod.clone()).or_insert_with(|| tasks.spawn(self.clone().listen(pod)));
                    }
                    None
                }
                Err(error) if is_final(&error) => return self.tell(Err(error)).await,
                Err(error) => Some(Note::Retrying(format!("{error:#}"))),
            };
            if let Some(news) = note.clone().filter(|_| note != said) {
                self.tell(Ok(Heard::Note(news))).await;
            }
            said = note;
            sleep(LOOK_EVERY).await;
        }
    }

    /// An edit may have moved the step to another stage. Of those that read a stream step, one shows each event once.
    async fn pods(&self) -> Result<Vec<String>> {
        let Tap { kind, name, step, .. } = &self.tap;
        let stages = stages(&self.reader.named(*kind, name).await?);
        let reads = |stage: &&AppliedStage| stage.inputs.iter().any(|input| input.step == *step);
        let stage = stages.iter().find(|stage| stage.steps.contains(step)).or_else(|| stages.iter().find(reads));
        let pods = self.pods.stage_pods((*kind, name), stage.map_or(&[], std::slice::from_ref)).await?;
        Ok(pods.into_iter().map(|(_, name)| name).collect())
    }

    async fn listen(self, pod: String) {
        let mut has_answered = false;
        let note = match self.relay(&pod, &mut has_answered).await {
            Err(error) if is_final(&error) => return self.tell(Err(error)).await,
            Err(error) if !has_answered => {
                let mut refusing = self.refusing.lock().unwrap_or_else(PoisonError::into_inner);
                if std::mem::replace(&mut *refusing, pod.clone()) == pod {
                    return;
                }
                Note::Refused { pod, why: error.to_string() }
            }
            Err(error) => Note::Lost { pod, why: error.to_string() },
            Ok(()) => Note::Lost { pod, why: "it ended".into() },
        };
        self.tell(Ok(Heard::Note(note))).await;
    }

    async fn relay(&self, pod: &str, has_answered: &mut bool) -> Result<()> {
        let mut tunnel = self.pods.tunnel(pod, PORT).await?;
        let response = timeout(SILENCE, tunnel.request(Method::GET, &self.path, Vec::new())).await;
        let response = response.context("it does not answer")??;
        match response.status() {
            StatusCode::OK => self.tell(Ok(Heard::Note(Note::Following { pod: pod.to_owned() }))).await,
            // The step itself is known, so a pod that lacks it is about to be replaced.
            StatusCode::NOT_FOUND if self.tap.port.is_some() => {
                bail!(WrongUsage(format!("{}; `penstock catalog` lists the ports", pods::text(response).await?.trim())))
            }
            _ => bail!("{}", pods::text(response).await?.trim()),
        }
        *has_answered = true;
        let (mut body, mut pending) = (response.into_body(), Vec::new());
        while let Some(frame) = timeout(SILENCE, body.frame()).await.context("it does not answer")? {
            pending.extend_from_slice(&frame.context("the connection broke")?.into_data().unwrap_or_default());
            let whole = memchr::memrchr(b'\n', &pending).map_or(0, |last| last + 1);
            for heard in read(&pending[..whole])? {
                self.tell(Ok(heard)).await;
            }
            pending.drain(..whole);
            ensure!(pending.len() < LONGEST_LINE, "it sends a line without an end");
        }
        Ok(())
    }

    async fn tell(&self, heard: Result<Heard>) {
        // If nobody hears it, this task is about to be ended.
        let _ = self.heard.send(heard).await;
    }
}

fn read(lines: &[u8]) -> Result<impl Iterator<Item = Heard> + use<>> {
    let (mut events, mut skipped) = (Vec::new(), 0_u64);
    for line in lines.split(|byte| *byte == b'\n').filter(|line| !line.is_empty()) {
        let line: Value = serde_json::from_slice(line)?;
        match line["skipped"].as_u64() {
            Some(count) => skipped = skipped.saturating_add(count),
            None => events.push(line),
        }
    }
    let events = (!events.is_empty()).then(|| Heard::Events(events.into()));
    Ok(events.into_iter().chain((skipped > 0).then_some(Heard::Skipped(skipped))))
}

/// Waiting does not mend it.
fn is_final(error: &anyhow::Error) -> bool {
    error.is::<Denied>() || error.is::<WrongUsage>()
}
