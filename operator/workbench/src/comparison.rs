//! Plans two versions of a project, and finds what becomes of each resource.

use std::{
    borrow::Borrow,
    collections::{BTreeMap, BTreeSet},
};

use jiff::Timestamp;
use penstock_model::resources::Kind;
use penstock_planner::{
    Options, PipelinePlan, Plan, Resource, ResourceId,
    change::{Applied, Change, Effect, EffectKind},
};
use serde::Serialize;

use crate::{
    project::Project,
    report::{Finding, obstacles},
    words::{counted, listed},
};

pub struct Versions<P = Project> {
    pub old: P,
    pub new: P,
    pub partitions: BTreeMap<String, u32>,
    /// What runs for each pipeline, and whether that is its present spec.
    pub running: BTreeMap<ResourceId, (Applied, bool)>,
    pub notes: Vec<String>,
}

pub struct Comparison {
    pub entries: Vec<Entry>,
    /// Those about the files, and about what is edited.
    pub findings: Vec<Finding>,
    pub notes: Vec<String>,
}

#[derive(Serialize)]
pub struct Entry {
    pub resource: ResourceId,
    pub action: Action,
    pub safe: bool,
    pub effects: Vec<Effect>,
    /// Those that it would gain without being edited.
    pub errors: Vec<Finding>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Action {
    Added,
    Changed,
    Deleted,
    /// It is not edited, but would run differently.
    Affected,
    Broken,
}

pub fn compare(Versions { old, new, partitions, running, mut notes }: Versions<impl Borrow<Project>>) -> Comparison {
    let (old, new): (&Project, &Project) = (old.borrow(), new.borrow());
    let pinned_moves = running.iter().map(|(id, (it, _))| (id.clone(), it.lineage.pin(it.run))).collect();
    let mut options = Options { partitions, pinned_moves, ..new.options() };
    let (old_plan, old_findings) = old.plan(&options);
    for (id, plan) in by_resource(&old_plan) {
        options.pinned_moves.entry(id).or_insert_with(|| plan.lineage.pin(plan.run));
    }
    let (new_plan, findings) = new.plan(&options);
    let (old_plans, new_plans) = (by_resource(&old_plan), by_resource(&new_plan));
    let (before, after) = (&old.workspace.resources, &new.workspace.resources);
    let is_edited = |id: &ResourceId| before.get(id) != after.get(id);
    let (findings, untouched): (Vec<_>, Vec<_>) =
        findings.into_iter().partition(|finding| finding.resource.as_ref().is_none_or(is_edited));
    let old_errors: Vec<_> = old_findings.iter().filter(|finding| finding.is_error()).collect();
    if let Some(first) = old_errors.first() {
        let (errors, first) = (counted(old_errors.len(), "error"), &first.message);
        notes
            .push(format!("the old side has {errors}, and what does not plan there may be missed; the first: {first}"));
    }

    let mut entries = Vec::new();
    for id in before.iter().chain(after.iter()).map(|resource| &resource.id).collect::<BTreeSet<_>>() {
        let (old_plan, new_plan) = (old_plans.get(id).copied(), new_plans.get(id).copied());
        let was_broken = old_errors.iter().any(|error| error.resource.as_ref() == Some(id));
        let errors = untouched.iter().filter(|it| it.is_error() && it.resource.as_ref() == Some(id) && !was_broken);
        let errors: Vec<_> = errors.cloned().collect();
        let action = match (before.get(id), after.get(id)) {
            (None, _) => Action::Added,
            (_, None) => Action::Deleted,
            _ if is_edited(id) => Action::Changed,
            _ if !errors.is_empty() || (old_plan.is_some() && new_plan.is_none()) => Action::Broken,
            _ => Action::Affected,
        };
        // One that could run before is held instead.
        let was_hindered = old_plan.is_none_or(|plan| !plan.cannot_run.is_empty());
        notes.extend(new_plan.filter(|_| was_hindered && is_edited(id)).and_then(obstacles));
        let effects = match (version(old_plan, running.get(id)), new_plan.zip(after.get(id))) {
            (_, Some((plan, _)))
                if !plan.cannot_run.is_empty() && old_plan.is_some_and(|it| it.cannot_run.is_empty()) =>
            {
                vec![effect(EffectKind::Held, Vec::new(), &format!("it will wait: {}", plan.cannot_run.join("; ")))]
            }
            (old, Some((plan, resource))) => {
                let has_new_spec = is_edited(id) || running.get(id).is_some_and(|(_, is_current)| !is_current);
                of_edit(old, old_plan.is_some_and(|plan| plan.suspend), has_new_spec, plan, resource)
            }
            (Some((old, _)), None)
                if action == Action::Deleted || id.kind == Kind::EventStream && errors.is_empty() =>
            {
                of_deletion(&old)
            }
            _ => Vec::new(),
        };
        if action != Action::Affected || !effects.is_empty() {
            let safe = action != Action::Broken && !effects.iter().any(|effect| effect.kind.is_harmful());
            entries.push(Entry { resource: id.clone(), action, safe, effects, errors });
        }
    }
    Comparison { entries, findings, notes }
}

fn by_resource(plan: &Plan) -> BTreeMap<ResourceId, &PipelinePlan> {
    let pipelines = plan.pipelines.iter().map(|plan| (Kind::Pipeline, plan));
    let all = pipelines.chain(plan.adapters.iter().map(|plan| (Kind::EventStream, plan)));
    all.map(|(kind, plan)| (ResourceId::new(kind, &plan.namespace, &plan.name), plan)).collect()
}

/// The version that runs, and whether it was planned here. One from a status has the operator's image and addresses in
/// its digests, so it serves only where the spec is not in effect.
fn version(plan: Option<&PipelinePlan>, running: Option<&(Applied, bool)>) -> Option<(Applied, bool)> {
    let planned = plan.map(|plan| following(plan, running.map(|(running, _)| running)));
    let Some((running, is_current)) = running else { return planned.map(|planned| (planned, true)) };
    let state = |version: &Applied| version.stages.iter().flat_map(|it| it.state.clone()).collect::<Vec<_>>();
    // An edit to a stream can hold a pipeline back without giving it a new generation.
    Some(match planned.filter(|planned| *is_current && state(planned) == state(running)) {
        Some(planned) => (Applied { completed: running.completed, ..planned }, true),
        None => (running.clone(), false),
    })
}

/// A plan as the operator would apply it after another version.
fn following(plan: &PipelinePlan, former: Option<&Applied>) -> Applied {
    let mut plan = plan.clone();
    if let Some(former) = former.filter(|former| former.run == plan.run) {
        plan.succeed(&former.lineage, Timestamp::now());
        plan.keep_positions(former);
    }
    Applied::of(&plan)
}

fn of_edit(
    old: Option<(Applied, bool)>,
    was_suspended: bool,
    has_new_spec: bool,
    plan: &PipelinePlan,
    resource: &Resource,
) -> Vec<Effect> {
    let (mut old, is_planned) = old.unwrap_or((Applied::default(), true));
    let new = Applied { generation: old.generation + i64::from(has_new_spec), ..following(plan, Some(&old)) };
    if !is_planned {
        // Whether a stage restarts cannot be told, but what becomes of state and topics can.
        for stage in &mut old.stages {
            if let Some(next) = new.stage(&stage.name) {
                (stage.digest, stage.revision) = (next.digest.clone(), next.revision.clone());
            }
        }
    }
    let policy = resource.pipeline().map(|spec| spec.on_state_change).unwrap_or_default();
    let mut effects = Change::between(&old, &new, policy).at(Timestamp::now()).effects();
    if plan.suspend || was_suspended {
        use EffectKind::{Live, Restart, Start, Stop};
        effects.retain(|effect| ![Restart, Stop, Start, Live].contains(&effect.kind));
        let names = new.stages.iter().map(|stage| stage.name.clone()).collect();
        match (was_suspended || old.stages.is_empty(), plan.suspend) {
            (false, true) => effects.push(effect(Stop, names, "it is suspended: its pods end, and its state is kept")),
            (true, false) => effects.push(effect(Start, names, "it is resumed")),
            _ => {}
        }
    }
    effects
}

fn of_deletion(old: &Applied) -> Vec<Effect> {
    let steps: Vec<_> = old.stages.iter().flat_map(|stage| &stage.state).map(|state| state.step.clone()).collect();
    let message = format!("the state of {} is dropped", listed(&steps));
    let lost = (!steps.is_empty()).then(|| effect(EffectKind::StateLost, steps, &message));
    let stages = old.stages.iter().map(|stage| stage.name.clone()).collect();
    let stop = effect(EffectKind::Stop, stages, "its pods end; its own topics are deleted, dead letters included");
    let inputs = old.stages.iter().flat_map(|stage| &stage.inputs).filter(|input| input.layout.is_none());
    let streams: BTreeSet<_> = inputs.map(|input| input.step.clone()).collect();
    let message = "its place in its streams is lost, so if it is applied again it starts from `startFrom`";
    let forgotten = (!streams.is_empty()).then(|| effect(EffectKind::PositionLost, Vec::from_iter(streams), message));
    forgotten.into_iter().chain(lost).chain([stop]).collect()
}

fn effect(kind: EffectKind, names: Vec<String>, message: &str) -> Effect {
    Effect { kind, names, message: message.into() }
}
