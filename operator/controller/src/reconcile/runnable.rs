//! Pipelines, and streams with an ingest pod or an adapter: the resources that have pods. Other streams get checked.

use penstock_model::resources::OnStateChange;
use penstock_planner::{Severity, Standbys};
use serde::Deserialize;
use serde_json::Value;

use super::{Error, access, refusal, steering};
use crate::{
    build::{self, Blueprint, Origin, summary},
    health::{self, Subject},
    kafka,
    library::{self, Planned},
    object::Kind,
    report::{Report, quoted},
    rollout::{self, Progress, Workloads},
    status::{Finding, HEALTHY, RUNNING, Reason, STATE_PRESSURE},
    wakeups::Dependency,
};

/// What the spec asks for.
enum Wanted {
    Version(Box<Blueprint>, Vec<Standbys>),
    /// What already runs: the spec is as it was, and cannot be planned again right now.
    Unchanged,
    Impossible(Finding),
}

/// Read apart from the rest of the spec, so that even a pipeline that does not plan can be suspended.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Controls {
    suspend: Value,
    on_state_change: Value,
}

pub async fn reconcile(report: &mut Report<'_>) -> Result<Finding, Error> {
    steering::follow_verdict(report);
    let wanted = plan(report).await;
    if report.key.kind == Kind::EventStream && report.status.applied.is_none() && report.status.plan.is_none() {
        let refusal = if let Wanted::Impossible(finding) = wanted? { Some(finding) } else { None };
        return Ok(without_pods(report, refusal));
    }

    let controls: Controls = report.object.spec().unwrap_or_default();
    let suspended =
        (controls.suspend == true).then(|| Reason::Suspended.because("`suspend` is set; topics and state are kept"));
    let withdrawn = access::withdrawn(report);
    let mut live = Workloads::read(&report.context.client, report.owner()).await?;
    crate::journal::note_runs(report, &live);
    let progress = match wanted {
        Ok(Wanted::Version(blueprint, standbys)) if suspended.is_none() => {
            let policy = OnStateChange::deserialize(&controls.on_state_change).unwrap_or_default();
            let progress = rollout::roll_out(report, &mut live, &blueprint, policy, withdrawn.is_none()).await;
            if matches!(progress, Ok(Progress::Applied)) {
                health::note_standbys(&mut report.status, &standbys);
            }
            progress.map(Some)
        }
        Ok(Wanted::Impossible(finding)) => Ok(Some(Progress::Held(finding))),
        Ok(_) => Ok(None),
        Err(error) => Err(error),
    };

    match progress {
        // A stream that no longer needs a pod.
        Ok(Some(Progress::Applied)) if report.status.applied.is_none() => Ok(without_pods(report, None)),
        Ok(Some(Progress::Applied)) => Ok(rollout::assess(report, &live, None)),
        Ok(Some(Progress::Underway(finding))) => Ok(rollout::assess(report, &live, Some(finding))),
        Ok(Some(Progress::Held(finding))) => keep(report, &mut live, withdrawn, suspended, Some(finding)).await,
        Ok(None) => keep(report, &mut live, withdrawn, suspended, None).await,
        Err(Error::Kafka(error @ kafka::Error::Unreachable(_))) => {
            let held = suspended.is_none().then(|| Reason::KafkaUnreachable.because(error.to_string()));
            keep(report, &mut live, withdrawn, suspended, held).await
        }
        Err(error) => keep(report, &mut live, withdrawn, suspended, None).await.and(Err(error)),
    }
}

fn without_pods(report: &mut Report<'_>, refusal: Option<Finding>) -> Finding {
    report.remove_condition(RUNNING);
    report.remove_condition(STATE_PRESSURE);
    if refusal.is_none() {
        let verdict = report.context.health.watch(&report.key, Subject::of(report, std::iter::empty()), &report.status);
        health::note(report, &verdict, None);
    } else {
        // What an invalid stream declares, its topic included, is not to be acted on.
        report.context.health.forget(&report.key);
        report.status.faults.clear();
        report.set_condition(HEALTHY, None, &Reason::Unobserved.because("it is not observed until it is `Ready`"));
    }
    refusal.unwrap_or_else(|| Reason::Valid.because("pipelines can read it"))
}

/// Keeps the applied version, with its pods unless something halts it. `held` is why the spec is not in effect.
async fn keep(
    report: &mut Report<'_>,
    live: &mut Workloads,
    withdrawn: Option<Finding>,
    suspended: Option<Finding>,
    held: Option<Finding>,
) -> Result<Finding, Error> {
    let stopped = withdrawn.clone().or(suspended);
    rollout::keep(report, live, stopped.is_none()).await?;

    report.depend_on(Dependency::Kafka);
    let unreachable = report.context.kafka.listed().err();
    let halted = stopped.or(unreachable.map(|error| Reason::KafkaUnreachable.because(error.to_string())));
    let running = rollout::assess(report, live, halted.clone());
    let note = if running.reason == Reason::Running { "; the earlier version keeps running" } else { "" };
    let held = held.map(|Finding { reason, message }| reason.because(message + note));
    Ok(withdrawn.or(held).or(halted).unwrap_or(running))
}

/// Plans, and puts the planner's answer into the status.
async fn plan(report: &mut Report<'_>) -> Result<Wanted, Error> {
    let (context, key, generation) = (report.context, report.key.clone(), report.object.generation());
    let depend = |dependency| context.wakeups.depend(&key, dependency);
    let mut listed = None;
    if key.kind == Kind::Pipeline {
        depend(Dependency::Kafka);
        listed = context.kafka.topics().await.ok();
    }
    let topics = listed.clone().unwrap_or_else(|| context.kafka.last_known_topics());
    let Planned { outcome, started_at, lost_graphs } =
        library::plan(context, &key, &report.object, &topics, &depend).await?;

    // Without those facts the plan might differ without any error, and replace one that was right.
    if !lost_graphs.is_empty() {
        let message = format!("it is not planned until the KnowledgeGraph {} is mended", quoted(lost_graphs));
        let wanted = if report.status.applied.as_ref().is_some_and(|applied| applied.generation == generation) {
            Wanted::Unchanged
        } else {
            Wanted::Impossible(Reason::Waiting.because(&message))
        };
        report.status.diagnostics = summary::diagnostics(&key, &[library::remark(&key, Severity::Warning, message)]);
        return Ok(wanted);
    }

    report.status.diagnostics = summary::diagnostics(&key, &outcome.diagnostics);
    report.status.plan = outcome.plan.as_ref().map(summary::plan);
    if let Some(finding) = refusal(&outcome.diagnostics) {
        return Ok(Wanted::Impossible(finding));
    }
    let mut plan = outcome.plan.unwrap_or_default();
    report.status.dead_letter_topic = Some(plan.dead_letter_topic.clone()).filter(|topic| !topic.is_empty());
    if !plan.cannot_run.is_empty() {
        let reason = if plan.waits_for_broker { Reason::Waiting } else { Reason::Unsupported };
        return Ok(Wanted::Impossible(reason.because(plan.cannot_run.join("; "))));
    }
    // Partition counts that may be old must not fix the tasks of a run.
    if key.kind == Kind::Pipeline && listed.is_none() {
        return Err(kafka::Error::Unreachable(context.settings.kafka.clone()).into());
    }
    // The rollout goes by this reconciliation's one listing, which a stream needs only if it has topics.
    if key.kind == Kind::EventStream && !plan.topics.is_empty() {
        context.kafka.topics().await?;
    }
    let origin = Origin { owner: report.owner(), generation, started_at };
    let build = |plan: &_| build::blueprint(plan, &origin, &context.settings);
    Ok(match steering::at_present_size(&mut plan, report.status.applied.as_ref(), build) {
        Ok(blueprint) => Wanted::Version(Box::new(blueprint), plan.standbys),
        Err(message) => Wanted::Impossible(Reason::Unsupported.because(message)),
    })
}
