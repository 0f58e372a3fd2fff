//! Cancels the jobs that outlive their stages on a Flink cluster. A stage's pod stops its job, unless it is killed.

use std::{collections::BTreeSet, sync::Mutex, time::Duration};

use anyhow::{Context as _, ensure};
use axum::{
    body::{Body, Bytes},
    http::{Method, Request},
};
use hyper_util::{client::legacy::Client, rt::TokioExecutor};
use penstock_planner::change::Change;
use serde::Deserialize;

use super::Workloads;
use crate::{
    report::Report,
    settings::Settings,
    status::{AppliedStage, Reason},
    wakeups::lock,
};

const TIMEOUT: Duration = Duration::from_secs(10);
const MAX_ANSWER: usize = 16 << 20;
const ENDED: [&str; 5] = ["CANCELLING", "CANCELED", "FINISHED", "FAILED", "SUSPENDED"];

/// The groups of the stages without pods whose jobs have been seen to, so that a pipeline at rest causes no request.
static SEEN_TO: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

#[derive(Deserialize)]
struct Overview {
    jobs: Vec<Job>,
}

#[derive(Deserialize)]
struct Job {
    jid: String,
    name: String,
    state: String,
}

/// The old stages whose jobs no pod of the new version will take over.
pub fn abandoned<'a>(change: &Change<'a>) -> Vec<&'a AppliedStage> {
    let goes_on = |old: &AppliedStage| {
        let next = change.new.stage(&old.name).filter(|_| change.old.run == change.new.run);
        next.is_some_and(|next| next.flink_cluster == old.flink_cluster)
    };
    change.old.stages.iter().filter(|stage| !goes_on(stage)).collect()
}

/// For a version that is kept without pods: once each time that a stage has lost its last.
pub async fn cancel_at_rest(report: &mut Report<'_>, live: &Workloads) {
    let stages = report.status.applied.clone().unwrap_or_default().stages;
    for stage in stages.iter().filter(|stage| stage.flink_cluster.is_some()) {
        if !live.is_gone(stage) {
            lock(&SEEN_TO).remove(&stage.group);
        } else if !lock(&SEEN_TO).contains(&stage.group) {
            cancel(report, &[stage]).await;
            lock(&SEEN_TO).insert(stage.group.clone());
        }
    }
}

/// For stages that have no pod. A cluster that is away holds nothing up; an Event says what may be left on it.
pub async fn cancel(report: &mut Report<'_>, stages: &[&AppliedStage]) {
    for stage in stages {
        let (Some(cluster), name) = (&stage.flink_cluster, &stage.group) else { continue };
        lock(&SEEN_TO).remove(name);
        if let Err(error) = cancel_named(&report.context.settings, cluster, name).await {
            let message = format!("the job `{name}` may still run on the Flink cluster `{cluster}`: {error:#}");
            report.event(Reason::LeftBehind.because(message));
        }
    }
}

async fn cancel_named(settings: &Settings, cluster: &str, name: &str) -> anyhow::Result<()> {
    let known = settings.flink_clusters.iter().find(|(known, _)| known == cluster);
    let (_, url) = known.context("the chart's `flink.clusters` no longer has it")?;
    let Overview { jobs } = serde_json::from_slice(&ask(Method::GET, format!("{url}/jobs/overview")).await?)?;
    for Job { jid, .. } in jobs.iter().filter(|job| job.name == name && !ENDED.contains(&job.state.as_str())) {
        ensure!(jid.chars().all(|c| c.is_ascii_hexdigit()), "it gives the job an id that is none of Flink's");
        ask(Method::PATCH, format!("{url}/jobs/{jid}?mode=cancel")).await?;
        tracing::info!(cluster, job = name, "cancelled a job that had outlived its stage");
    }
    Ok(())
}

async fn ask(method: Method, url: String) -> anyhow::Result<Bytes> {
    let answer = async {
        let request = Request::builder().method(method).uri(url).body(Body::empty())?;
        let response = Client::builder(TokioExecutor::new()).build_http().request(request).await?;
        ensure!(response.status().is_success(), "it answers {}", response.status());
        Ok(axum::body::to_bytes(Body::new(response.into_body()), MAX_ANSWER).await?)
    };
    tokio::time::timeout(TIMEOUT, answer).await.context("it does not answer in time")?
}
