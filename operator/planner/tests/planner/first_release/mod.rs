//! The files here are what release 0.1.0 wrote on a cluster for `manifests.yaml`. They are never written again.

use penstock_model::{
    invocation::Invocation,
    resources::{Kind, OnStateChange},
};
use penstock_planner::{
    Options, PipelinePlan, ResourceId,
    change::{Applied, Change},
};
use serde_json::Value;

use crate::support::{planned_with, stage_of};

/// What the operator finds, and what it plans after it.
#[allow(clippy::unwrap_used, reason = "a test fails by panicking")]
fn upgrade() -> (Applied, PipelinePlan) {
    let status: Value = serde_json::from_str(include_str!("status.json")).unwrap();
    let old: Applied = serde_json::from_value(status["applied"].clone()).unwrap();
    let kafka = "penstock-kafka.penstock-system.svc:9092".to_owned();
    let pinned_moves = [(ResourceId::new(Kind::Pipeline, "plant", "p"), old.lineage.pin(old.run))].into();
    let options = Options { kafka, pinned_moves, run_started: old.started_at, ..Options::default() };
    let documents: Vec<Value> = serde_saphyr::from_multiple(include_str!("manifests.yaml")).unwrap();
    let mut plan = planned_with(&documents, &options);
    plan.succeed(&old.lineage, Default::default());
    (old, plan)
}

#[test]
fn an_upgrade_keeps_all_state_positions_and_names() {
    let (old, plan) = upgrade();
    let new = Applied::of(&plan);
    let change = Change::between(&old, &new, OnStateChange::Refuse);
    assert_eq!(change.objection(), None);
    assert!(change.wipe.is_empty() && change.drains.is_empty() && change.removed.is_empty(), "{change:#?}");
    assert_eq!(old.stages.len(), new.stages.len());
    for (old, new) in old.stages.iter().zip(&new.stages) {
        assert_eq!((&old.deployment, &old.group, &old.outputs), (&new.deployment, &new.group, &new.outputs));
    }
}

#[test]
fn its_invocations_are_read_and_say_what_todays_do() {
    let (_, plan) = upgrade();
    for text in [include_str!("smooth.jsonld"), include_str!("ignored.jsonld")] {
        let old: Invocation = serde_json::from_str(text).unwrap();
        // But for the keys that came later.
        let mut new = Invocation { run_started: old.run_started, ..stage_of(&plan, &old.stage).invocation.clone() };
        new.inputs.iter_mut().for_each(|input| input.watch = None);
        assert_eq!(old, new);
    }
}
