//! The two things that pods' metrics may change, each within what the spec allows: replicas, and the end of a run.

use penstock_planner::PipelinePlan;

use crate::{
    build::Blueprint,
    report::Report,
    status::{Applied, AppliedStage, Reason},
};

/// Enters both in the applied version, which the rollout then follows.
pub fn follow_verdict(report: &mut Report<'_>) {
    let Some(verdict) = report.context.health.verdict(&report.key, &report.owner().uid) else { return };
    let Some(applied) = &mut report.status.applied else { return };
    let is_completed = |stage: &AppliedStage| {
        verdict.stages.get(&stage.name).is_some_and(|it| it.is_completed && it.revisions.iter().eq([&stage.revision]))
    };
    applied.completed |= applied.end.is_some() && applied.stages.iter().all(is_completed);

    let mut events = Vec::new();
    for stage in &mut applied.stages {
        let wish = verdict.stages.get(&stage.name).and_then(|it| it.replicas).filter(|wish| *wish != stage.replicas);
        if let Some(wish) = wish.filter(|wish| (stage.min_replicas..=stage.max_replicas).contains(wish)) {
            let why = if wish > stage.replicas { "is behind its input" } else { "keeps up with its input" };
            events.push(format!("stage `{}` {why}, and goes from {} to {wish} pods", stage.name, stage.replicas));
            stage.replicas = wish;
        }
    }
    events.into_iter().for_each(|message| report.event(Reason::Scaled.because(message)));
}

/// Builds a plan with the replicas that its stages have now, as far as its bounds allow.
pub fn at_present_size(
    plan: &mut PipelinePlan,
    applied: Option<&Applied>,
    build: impl FnOnce(&PipelinePlan) -> Result<Blueprint, String>,
) -> Result<Blueprint, String> {
    let minima: Vec<_> = plan.stages.iter().map(|stage| stage.replicas).collect();
    for stage in &mut plan.stages {
        let present = applied.and_then(|applied| applied.stage(&stage.name)).map_or(0, |stage| stage.replicas);
        stage.replicas = present.min(stage.max_replicas).max(stage.replicas);
    }
    let mut blueprint = build(plan)?;
    blueprint.applied.stages.iter_mut().zip(minima).for_each(|(stage, minimum)| stage.min_replicas = minimum);
    Ok(blueprint)
}
