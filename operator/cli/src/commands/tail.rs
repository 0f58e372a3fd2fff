use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};
use http_body_util::BodyExt;
use hyper::{Method, StatusCode};
use indexmap::IndexSet;
use penstock_model::{gateway::PORT, resources::Kind};
use penstock_planner::change::AppliedStage;
use serde::Deserialize;
use serde_json::Value;
use tokio::{
    sync::mpsc::{self, Sender},
    time::{sleep, timeout},
};

use crate::{
    cluster::{Cluster, Denied, Target, pods},
    output::{WrongUsage, print_if_read, say},
    words::{advice, counted, json_line},
};

const NEEDS: &str = "get on pipelines, list on pods, and get and create on pods/portforward";
const LOOK_EVERY: Duration = Duration::from_secs(1);
/// A pod sends an empty line each second.
const SILENCE: Duration = Duration::from_secs(15);
const LONGEST_LINE: usize = 16 << 20;

/// Show the events of a running pipeline's step as they pass
#[derive(Debug, clap::Args)]
pub struct Tail {
    /// The pipeline
    pipeline: String,
    /// The step whose output to show; for a sink, what it gets
    #[arg(value_name = "STEP[.PORT]")]
    step: String,
    /// End after this many events
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    count: Option<u64>,
    /// Print each event with its event time, as `{"time", "event"}`
    #[arg(long)]
    times: bool,
    #[command(flatten)]
    target: Target,
}

/// Finds the pods that run a step, for as long as they come and go.
#[derive(Clone)]
struct Follower {
    cluster: Cluster,
    pipeline: String,
    step: String,
    /// The step and port as the user named them.
    title: String,
    path: String,
    /// Gets each pod's lines, and whatever ends the command.
    lines: Sender<Result<Value>>,
    /// The last pod that would not be followed, which is said only once.
    refusing: Arc<Mutex<String>>,
}

impl Tail {
    pub fn run(self) -> Result<()> {
        self.target.visit(NEEDS, async |cluster| {
            let (step, port) = self.step_and_port(&cluster.named(Kind::Pipeline, &self.pipeline).await?.data)?;
            let mut query = form_urlencoded::Serializer::new(String::new());
            query.append_pair("step", &step).extend_pairs(port.map(|port| ("port", port)));
            let path = format!("/tail?{}", query.finish());
            let (lines, mut received) = mpsc::channel(256);
            let (cluster, pipeline) = (cluster.clone(), self.pipeline.clone());
            let (title, refusing) = (self.step.clone(), Arc::default());
            tokio::spawn(Follower { cluster, pipeline, step, title, path, lines, refusing }.follow());

            let mut printed = 0;
            while self.count != Some(printed)
                && let Some(line) = received.recv().await.transpose()?
            {
                if let Some(skipped) = line["skipped"].as_u64() {
                    say(format_args!("({} not shown, since they came too fast)", counted(skipped, "event")));
                } else if print_if_read(json_line(if self.times { &line } else { &line["event"] })?)? {
                    printed += 1;
                } else {
                    break;
                }
            }
            Ok(())
        })
    }

    fn step_and_port(&self, pipeline: &Value) -> Result<(String, Option<&str>)> {
        let stages = stages(pipeline);
        let declared = pipeline["spec"]["steps"].as_array().into_iter().flatten();
        let running = stages.iter().flat_map(|stage| stage.inputs.iter().map(|input| &input.step).chain(&stage.steps));
        let names: IndexSet<_> =
            declared.filter_map(|step| step["name"].as_str()).chain(running.map(String::as_str)).collect();
        let (step, port) = match self.step.rsplit_once('.') {
            Some((step, port)) if !names.contains(self.step.as_str()) => (step, Some(port)),
            _ => (self.step.as_str(), None),
        };
        if !names.contains(step) {
            bail!(WrongUsage(format!("the pipeline has no step `{step}`; {}", advice(step, names))));
        }
        // A stream step with standbys emits what this step lets pass.
        let failover = format!("{step}:failover");
        Ok((if names.contains(failover.as_str()) { failover } else { step.to_owned() }, port))
    }
}

impl Follower {
    async fn follow(self) {
        let mut listeners: HashMap<String, tokio::task::JoinHandle<()>> = HashMap::new();
        let mut said = String::new();
        loop {
            listeners.retain(|_, listener| !listener.is_finished());
            let note = match self.pods().await {
                Ok(pods) if pods.is_empty() && listeners.is_empty() => {
                    format!("No pod runs `{}` now; waiting. `penstock status {}` says why.", self.step, self.pipeline)
                }
                Ok(pods) => {
                    for pod in pods {
                        listeners.entry(pod.clone()).or_insert_with(|| tokio::spawn(self.clone().listen(pod)));
                    }
                    String::new()
                }
                Err(error) if is_final(&error) => return self.fail(error).await,
                Err(error) => format!("{error:#}; trying again"),
            };
            if note != said && !note.is_empty() {
                say(&note);
            }
            said = note;
            sleep(LOOK_EVERY).await;
        }
    }

    /// An edit may have moved the step to another stage. Of those that read a stream step, one shows each event once.
    async fn pods(&self) -> Result<Vec<String>> {
        let stages = stages(&self.cluster.named(Kind::Pipeline, &self.pipeline).await?.data);
        let reads = |stage: &&AppliedStage| stage.inputs.iter().any(|input| input.step == self.step);
        let stage = stages.iter().find(|stage| stage.steps.contains(&self.step)).or_else(|| stages.iter().find(reads));
        let pods =
            self.cluster.stage_pods((Kind::Pipeline, &self.pipeline), stage.map_or(&[], std::slice::from_ref)).await?;
        Ok(pods.into_iter().map(|(_, name)| name).collect())
    }

    async fn listen(self, pod: String) {
        let mut has_answered = false;
        match self.relay(&pod, &mut has_answered).await {
            Err(error) if is_final(&error) => self.fail(error).await,
            Err(error) if !has_answered => {
                let mut refusing = self.refusing.lock().unwrap_or_else(PoisonError::into_inner);
                if *refusing != pod {
                    say(format_args!(
                        "Cannot follow the pod {pod} ({error}); trying on. A remote, plain or JVM element shows no \
                         events: follow the next step."
                    ));
                    *refusing = pod;
                }
            }
            Err(error) => say(format_args!("Lost the pod {pod}: {error}")),
            Ok(()) => say(format_args!("Lost the pod {pod}: it ended")),
        }
    }

    async fn relay(&self, pod: &str, has_answered: &mut bool) -> Result<()> {
        let mut tunnel = self.cluster.tunnel(pod, PORT).await?;
        let response = timeout(SILENCE, tunnel.request(Method::GET, &self.path, Vec::new())).await;
        let response = response.context("it does not answer")??;
        match response.status() {
            StatusCode::OK => say(format_args!("Following `{}` in the pod {pod}", self.title)),
            // The step itself is known, so a pod that lacks it is about to be replaced.
            StatusCode::NOT_FOUND if self.path.contains("&port=") => {
                bail!(WrongUsage(format!("{}; `penstock catalog` lists the ports", pods::text(response).await?.trim())))
            }
            _ => bail!("{}", pods::text(response).await?.trim()),
        }
        *has_answered = true;
        let (mut body, mut pending) = (response.into_body(), Vec::new());
        while let Some(frame) = timeout(SILENCE, body.frame()).await.context("it does not answer")? {
            pending.extend_from_slice(&frame.context("the connection broke")?.into_data().unwrap_or_default());
            let whole = memchr::memrchr(b'\n', &pending).map_or(0, |last| last + 1);
            for line in pending[..whole].split(|byte| *byte == b'\n').filter(|line| !line.is_empty()) {
                if self.lines.send(Ok(serde_json::from_slice(line)?)).await.is_err() {
                    return std::future::pending().await;
                }
            }
            pending.drain(..whole);
            ensure!(pending.len() < LONGEST_LINE, "it sends a line without an end");
        }
        Ok(())
    }

    async fn fail(&self, error: anyhow::Error) {
        // If nobody hears it, the command has ended anyway.
        let _ = self.lines.send(Err(error)).await;
    }
}

fn stages(pipeline: &Value) -> Vec<AppliedStage> {
    Vec::deserialize(&pipeline["status"]["applied"]["stages"]).unwrap_or_default()
}

/// Waiting does not mend it.
fn is_final(error: &anyhow::Error) -> bool {
    error.is::<Denied>() || error.is::<WrongUsage>()
}
