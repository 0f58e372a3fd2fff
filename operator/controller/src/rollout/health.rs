//! How the applied version is doing, by its pods: the conditions `Running`, `StatePressure` and `Healthy`.

use std::net::SocketAddr;

use jiff::Timestamp;
use k8s_openapi::api::core::v1::Pod;
use kube::ResourceExt;
use penstock_model::invocation::HTTP_PORT;

use super::workloads::{Workloads, is_of_version};
use crate::{
    health::{self, Hearing, Pressure, StageVerdict, Subject, Verdict},
    report::{Report, quoted},
    status::{Applied, AppliedStage, Finding, READY, RUNNING, Reason, STATE_PRESSURE, Status},
};

/// Sets those conditions, and returns the finding for `Ready`. `halted` is why nothing can run, if that is so.
pub fn assess(report: &mut Report<'_>, live: &Workloads, halted: Option<Finding>) -> Finding {
    let applied = report.status.applied.clone();
    let is_stopped = halted.as_ref().is_some_and(|it| matches!(it.reason, Reason::Suspended | Reason::AccessWithdrawn));
    let monitor = &report.context.health;
    let verdict = if let Some(applied) = applied.as_ref().filter(|applied| !is_stopped && !applied.completed) {
        let pods = |stage| current(stage, live).map(|pod| describe(pod, monitor.since())).collect();
        let subject = Subject::of(report, applied.stages.iter().map(|stage| (stage, pods(stage))));
        monitor.watch(&report.key, subject, &report.status)
    } else {
        monitor.forget(&report.key);
        Verdict::default()
    };

    let full = note_pressure(report, applied.as_ref(), &verdict);
    let finding = match &applied {
        None => Reason::NotStarted.because("no version has been started"),
        Some(applied) => halted.or_else(|| completion(applied)).or(full).unwrap_or_else(|| by_pods(applied, live)),
    };
    report.set_condition(RUNNING, finding.reason == Reason::Running, &finding);
    health::note(report, &verdict, Some(&finding));
    let running = applied.filter(|_| finding.reason == Reason::Running);
    running.and_then(|applied| update(&report.object.status(), &applied, &verdict)).unwrap_or(finding)
}

fn completion(applied: &Applied) -> Option<Finding> {
    let until = applied.end.filter(|_| applied.completed)?.until;
    Some(Reason::Completed.because(format!("run {} has reached {until}, and its pods are stopped", applied.run)))
}

/// A change that running pods have yet to take in. `before` is the status that this reconciliation found.
fn update(before: &Status, applied: &Applied, verdict: &Verdict) -> Option<Finding> {
    let was_updating = before.condition(READY).is_some_and(|ready| ready.reason == Reason::Updating.name());
    let unheard = StageVerdict::default();
    let heard = |stage: &AppliedStage| verdict.stages.get(&stage.name).unwrap_or(&unheard);
    let is_behind = |stage: &&AppliedStage| {
        let former = before.applied.as_ref().and_then(|applied| applied.stage(&stage.name));
        let is_changed = former.is_some_and(|it| it.digest == stage.digest && it.revision != stage.revision);
        heard(stage).revisions.iter().any(|revision| *revision != stage.revision)
            || heard(stage).hearing == Hearing::NotYet && (was_updating || is_changed)
    };
    let behind: Vec<_> = applied.stages.iter().filter(is_behind).collect();
    let why = behind.iter().find_map(|stage| heard(stage).objection.as_ref()).map(|why| format!(": {why}"));
    let stages = quoted(behind.iter().map(|stage| &stage.name));
    let message = format!("waiting for the pods of {stages} to take in the change{}", why.unwrap_or_default());
    (!behind.is_empty()).then(|| Reason::Updating.because(message))
}

fn by_pods(applied: &Applied, live: &Workloads) -> Finding {
    // A stage that is growing with its lag is ready all along.
    let is_short = |stage: &&AppliedStage| {
        current(stage, live).filter(|pod| is_ready(pod)).count() < stage.min_replicas.max(1) as usize
    };
    let unready: Vec<_> = applied.stages.iter().filter(is_short).collect();
    let is_ending = |pod: &Pod| pod.metadata.deletion_timestamp.is_some();
    if let Some(stage) = unready.iter().find(|stage| stage.ingest && live.pods_of(stage).any(is_ending)) {
        Reason::Stopping.because(format!("waiting for the earlier pod of `{}` to end", stage.name))
    } else if let Some((stage, trouble)) = unready.iter().find_map(|stage| Some((&stage.name, trouble(stage, live)?))) {
        Reason::StageFailing.because(format!("stage `{stage}`: {trouble}"))
    } else if unready.is_empty() {
        Reason::Running.because(format!("every stage of generation {} is ready", applied.generation))
    } else {
        let (held, starting): (Vec<&AppliedStage>, Vec<_>) =
            unready.iter().partition(|stage| !stage.after.is_empty() && !live.is_up(stage));
        Reason::Starting.because(match quoted(starting.iter().map(|stage| &stage.name)).as_str() {
            "" => {
                format!("waiting for the readers of {} to reach their Broker", quoted(held.iter().map(|it| &it.name)))
            }
            stages => format!("waiting for the pods of {stages} to be ready; their /readyz says why"),
        })
    }
}

fn current<'a>(stage: &'a AppliedStage, live: &'a Workloads) -> impl Iterator<Item = &'a Pod> {
    live.pods_of(stage).filter(|pod| is_of_version(&pod.metadata, stage) && pod.metadata.deletion_timestamp.is_none())
}

fn is_ready(pod: &Pod) -> bool {
    let mut conditions = pod.status.iter().flat_map(|status| status.conditions.iter().flatten());
    conditions.any(|it| it.type_ == "Ready" && it.status == "True")
}

fn describe(pod: &Pod, since: Timestamp) -> health::Pod {
    // A pod on its node's network is none of ours, whatever its labels say.
    let status = pod.status.as_ref().filter(|status| status.pod_ip != status.host_ip);
    let containers = status.iter().flat_map(|status| status.container_statuses.iter().flatten());
    health::Pod {
        name: pod.name_any(),
        address: status.and_then(|status| Some(SocketAddr::new(status.pod_ip.as_ref()?.parse().ok()?, HTTP_PORT))),
        is_running: containers.clone().next().is_some() && !is_down(pod),
        is_ready: is_ready(pod),
        is_new: pod.creation_timestamp().is_some_and(|created| created.0.as_second() >= since.as_second()),
        restarts: containers.map(|container| container.restart_count).max().unwrap_or_default(),
        crash: crash(pod),
        obstacle: obstacle(pod),
    }
}

/// One crash is routine. The wording is the same all through the cycle of restarts, so that the status rests.
fn crash(pod: &Pod) -> Option<String> {
    let container = pod.status.as_ref()?.container_statuses.iter().flatten().max_by_key(|it| it.restart_count)?;
    let state = container.state.as_ref()?;
    if container.restart_count < if state.running.is_some() { 3 } else { 2 } {
        return None;
    }
    let code = state.terminated.as_ref().or_else(|| container.last_state.as_ref()?.terminated.as_ref())?.exit_code;
    Some(format!("it keeps ending with exit code {code}; see `kubectl logs --previous {}`", pod.name_any()))
}

fn is_down(pod: &Pod) -> bool {
    let mut containers = pod.status.iter().flat_map(|status| status.container_statuses.iter().flatten());
    containers.any(|container| container.state.as_ref().is_some_and(|state| state.running.is_none()))
}

/// What keeps a stage from starting, where waiting will not help.
fn trouble(stage: &AppliedStage, live: &Workloads) -> Option<String> {
    let Some(deployment) = live.deployment(&stage.deployment) else {
        return Some(format!("its Deployment `{}` is missing", stage.deployment));
    };
    let mut conditions = deployment.status.iter().flat_map(|status| status.conditions.iter().flatten());
    let refusal = conditions.find(|it| it.type_ == "ReplicaFailure" && it.status == "True");
    refusal.and_then(|it| it.message.clone()).or_else(|| {
        current(stage, live).find_map(|pod| crash(pod).filter(|_| is_down(pod)).or_else(|| pod_trouble(pod)))
    })
}

fn pod_trouble(pod: &Pod) -> Option<String> {
    let status = pod.status.as_ref()?;
    if let Some(unplaced) = status.conditions.iter().flatten().find(|it| it.reason.as_deref() == Some("Unschedulable"))
    {
        return unplaced.message.clone();
    }
    obstacle(pod)
}

fn obstacle(pod: &Pod) -> Option<String> {
    let container = pod.status.as_ref()?.container_statuses.iter().flatten().find(|container| !container.ready)?;
    let waiting = container.state.as_ref()?.waiting.as_ref()?;
    match waiting.reason.as_deref()? {
        reason if reason.contains("Image") => Some(format!("the image `{}` cannot be pulled", container.image)),
        reason if reason.contains("Error") => Some(waiting.message.clone().unwrap_or_else(|| reason.to_owned())),
        _ => None,
    }
}

/// Returns why the pipeline stands still, if some step is at its limit.
fn note_pressure(report: &mut Report<'_>, applied: Option<&Applied>, verdict: &Verdict) -> Option<Finding> {
    let stateful: Vec<_> =
        applied.iter().flat_map(|it| &it.stages).flat_map(|it| &it.state).map(|it| &it.step).collect();
    if stateful.is_empty() {
        report.remove_condition(STATE_PRESSURE);
        return None;
    }
    let keepers = applied.iter().flat_map(|it| &it.stages).filter(|stage| !stage.state.is_empty());
    let heard: Option<Vec<_>> = keepers.map(|stage| verdict.stages.get(&stage.name)?.pressures.as_ref()).collect();
    if let Some(heard) = heard {
        let at = |level| quoted(stateful.iter().filter(|step| heard.iter().any(|it| it.get(**step) == Some(&level))));
        let advice = "raise `stateLimit`, or shorten the window";
        let finding = match (at(Pressure::AtLimit), at(Pressure::NearLimit)) {
            (full, _) if !full.is_empty() => {
                Reason::AtLimit.because(format!("the state of {full} is at its limit, so events wait; {advice}"))
            }
            (_, near) if !near.is_empty() => {
                Reason::NearLimit.because(format!("the state of {near} has reached 80 % of its limit; {advice}"))
            }
            _ => Reason::WithinLimit.because("every step's state is below 80 % of its limit"),
        };
        let is_news = report.status.condition(STATE_PRESSURE).is_none_or(|it| it.reason != finding.reason.name());
        report.set_condition(STATE_PRESSURE, finding.reason.needs_attention(), &finding);
        if is_news && finding.reason.needs_attention() {
            report.event(finding);
        }
    }
    let full = report.status.condition(STATE_PRESSURE).filter(|it| it.reason == Reason::AtLimit.name())?;
    Some(Reason::StateFull.because(&full.message))
}
