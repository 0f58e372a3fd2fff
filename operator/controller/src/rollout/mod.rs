//! Puts a version of a pipeline, or of a stream's adapter, on the cluster; keeps it there; and takes it away.
//!
//! Every step can be repeated, and what is about to be created or deleted is written to the status first,
//! so the operator may stop between any two lines.

mod cleanup;
mod exports;
mod health;
mod jobs;
mod order;
mod policies;
mod retire;
mod topics;
mod upgrades;
mod workloads;

pub use cleanup::clean_up;
pub use health::assess;
use jiff::Timestamp;
use penstock_model::resources::OnStateChange;
use penstock_planner::change::{Applied, Change, EffectKind};
pub use upgrades::Upgrades;
pub use workloads::Workloads;

use self::retire::Retirement;
use crate::{
    build::Blueprint,
    reconcile::Error,
    report::{Report, quoted},
    status::{Finding, Reason},
};

pub enum Progress {
    /// The spec is on the cluster, though its pods may not be ready, or be of the release before.
    Applied,
    /// The old version is being stopped.
    Underway(Finding),
    /// The new version cannot start, and the old one is to be kept.
    Held(Finding),
}

/// `may_run_old` is false where the old version must not run even to empty its topics.
pub async fn roll_out(
    report: &mut Report<'_>,
    live: &mut Workloads,
    blueprint: &Blueprint,
    policy: OnStateChange,
    may_run_old: bool,
) -> Result<Progress, Error> {
    let (old, new) = (report.status.applied.clone().unwrap_or_default(), &blueprint.applied);
    let change = Change::between(&old, new, policy).at(Timestamp::now());
    // Only an edit wakes a completed run: not an upgrade, and not a new fact.
    if old.completed && (old.generation == new.generation || !change.touches_stages()) {
        stay_completed(report, live, blueprint, &change).await?;
        return Ok(Progress::Applied);
    }
    if let Some(objection) = change.objection() {
        return Ok(Progress::Held(Reason::StateChange.because(objection)));
    }
    if upgrades::has_to_wait(report, live, &change) {
        resume(report, live).await?;
        return Ok(Progress::Applied);
    }
    // All that could stand in the way is looked at while the old version still runs.
    if let Some(obstacle) = obstacle(report, live, blueprint, &change).await? {
        return Ok(Progress::Held(obstacle));
    }
    let stops_any = !change.stop.is_empty();
    if stops_any && change.stop.iter().all(|stage| live.is_up(stage)) {
        rehearse(report, live, blueprint, &change).await?;
    }
    report.set_finalizer(true).await?;
    topics::create_users(report, blueprint).await?;
    topics::retain(report, blueprint).await?;

    let needed = blueprint.topics.iter().map(|topic| topic.name.as_str());
    let precious: Vec<_> = needed.filter(|name| policy != OnStateChange::Reset && change.wipe.contains(name)).collect();
    let unread = match retire::retire(report, live, &change, &precious, may_run_old).await? {
        Retirement::Underway(finding) => return Ok(Progress::Underway(finding)),
        Retirement::Done { unread } => unread,
    };
    // The spec or a quota may have changed while the old pods ended, and up to here they can be started again.
    if stops_any {
        rehearse(report, live, blueprint, &change).await?;
    }
    jobs::cancel(report, &jobs::abandoned(&change)).await;
    topics::take_stock(report, blueprint, &change.wipe, &unread);
    switch(report, &change);
    report.status.services.clone_from(&blueprint.services);
    report.flush().await?;

    topics::delete_stale(report).await?;
    topics::create_own(report, blueprint).await?;
    exports::apply(report, blueprint).await?;
    live.apply(blueprint, &order::held(report, live)).await?;
    upgrades::leave_if_settled(report, live);
    if let Err(error) = topics::delete_groups(report).await {
        tracing::info!(%error, "an old consumer group stays for now");
    }
    Ok(Progress::Applied)
}

async fn obstacle(
    report: &Report<'_>,
    live: &Workloads,
    blueprint: &Blueprint,
    change: &Change<'_>,
) -> Result<Option<Finding>, Error> {
    let found = topics::obstacle(report, blueprint, change)?.or_else(|| exports::obstacle(report, blueprint));
    Ok(found.or(live.obstacle(blueprint).await?))
}

/// Fails if Kubernetes or Kafka would refuse the new version.
async fn rehearse(
    report: &Report<'_>,
    live: &Workloads,
    blueprint: &Blueprint,
    change: &Change<'_>,
) -> Result<(), Error> {
    live.rehearse(blueprint).await?;
    Ok(topics::rehearse(report, blueprint, change).await?)
}

fn switch(report: &mut Report<'_>, change: &Change<'_>) {
    let Change { old, new, .. } = change;
    for effect in change.effects() {
        match effect.kind {
            EffectKind::StateLost => {
                let message = format!("{}; events and windows that waited in it are lost", effect.message);
                report.event(Reason::StateDropped.because(message));
            }
            EffectKind::StateRebuilt => report.event(Reason::StateRebuilt.because(effect.message)),
            _ => {}
        }
    }
    if (change.touches_stages() || old.run != new.run) && !new.stages.is_empty() {
        let stages = quoted(new.stages.iter().map(|stage| &stage.name));
        let message = format!("applied generation {} of run {}, with the stages {stages}", new.generation, new.run);
        report.event(Reason::Applied.because(message));
    }
    // The status is about to name the new revision, and must not be `Ready` with it.
    if change.live().next().is_some() {
        report.conclude(Reason::Updating.because("its pods are being handed the change"));
    }
    let upgrading = report.status.applied.as_ref().is_some_and(|applied| applied.upgrading);
    report.status.applied = Some(Applied { upgrading, ..(*new).clone() }).filter(|new| !new.stages.is_empty());
    report.status.draining_since = None;
}

/// Keeps a run without pods, and follows those edits that need none.
async fn stay_completed(
    report: &mut Report<'_>,
    live: &mut Workloads,
    blueprint: &Blueprint,
    change: &Change<'_>,
) -> Result<(), Error> {
    keep(report, live, false).await?;
    if !change.touches_stages() {
        topics::retain(report, blueprint).await?;
        exports::apply(report, blueprint).await?;
        report.status.applied.iter_mut().for_each(|applied| applied.generation = change.new.generation);
    }
    Ok(())
}

/// Keeps the version that was last applied: at its size, or with no pods.
pub async fn keep(report: &mut Report<'_>, live: &mut Workloads, running: bool) -> kube::Result<()> {
    report.status.draining_since = None;
    if !running || report.status.applied.as_ref().is_some_and(|applied| applied.completed) {
        upgrades::leave(report);
        live.stop_all().await?;
        jobs::cancel_at_rest(report, live).await;
        return Ok(());
    }
    resume(report, live).await?;
    upgrades::leave_if_settled(report, live);
    Ok(())
}

async fn resume(report: &mut Report<'_>, live: &mut Workloads) -> kube::Result<()> {
    // Until the stale topics are gone, a stage would find state that is not its own.
    if !topics::has_stale(&report.status) {
        let held = order::held(report, live);
        let stages = report.status.applied.iter().flat_map(|applied| &applied.stages);
        for stage in stages.filter(|stage| !held.contains(&stage.name)) {
            live.resume(stage).await?;
        }
    }
    Ok(())
}
