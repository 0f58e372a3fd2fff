use jiff::Timestamp;
use penstock_model::resources::OnStateChange::{self, Rebuild, Refuse, Reset};

use super::{
    Applied, AppliedEnd, AppliedInput, AppliedStage, AppliedState, Change,
    EffectKind::{self, *},
};

fn input(step: &str, layout: Option<&str>) -> AppliedInput {
    let (topic, position_topic) = (format!("{step}.out"), format!("{step}.position"));
    AppliedInput { step: step.into(), topic, position_topic, layout: layout.map(Into::into), ..Default::default() }
}

fn stage(name: &str, input: AppliedInput) -> AppliedStage {
    let outputs = vec![format!("{name}.out")];
    AppliedStage {
        name: name.into(),
        deployment: name.into(),
        tasks: 1,
        inputs: vec![input],
        outputs,
        ..Default::default()
    }
}

/// stream → `window`, with state → `filter` → `sink`
fn unfused() -> Applied {
    let mut window = stage("window", input("stream", None));
    window.state = vec![AppliedState { step: "window".into(), topic: "window.state".into(), shape: "30s".into() }];
    let stages = vec![window, stage("filter", input("window", Some("a"))), stage("sink", input("filter", Some("a")))];
    Applied { run: 1, stages, ..Applied::default() }
}

fn edited(edit: impl FnOnce(&mut Applied)) -> Applied {
    let mut version = unfused();
    edit(&mut version);
    version
}

fn stopped<'a>(change: &Change<'a>) -> Vec<&'a str> {
    change.stop.iter().map(|stage| stage.name.as_str()).collect()
}

fn drained<'a>(change: &Change<'a>) -> Vec<&'a str> {
    change.drains.iter().map(|drain| drain.input.topic.as_str()).collect()
}

fn kinds(old: &Applied, new: &Applied, policy: OnStateChange) -> Vec<EffectKind> {
    Change::between(old, new, policy).effects().iter().map(|effect| effect.kind).collect()
}

fn objection(old: &Applied, new: &Applied, policy: OnStateChange) -> String {
    Change::between(old, new, policy).objection().unwrap_or_default()
}

#[test]
fn more_replicas_disturb_nothing() {
    assert_eq!(kinds(&unfused(), &edited(|new| new.stages[0].replicas = 3), Refuse), []);
    assert_eq!(kinds(&unfused(), &edited(|new| new.stages[0].max_replicas = 3), Refuse), [Scale]);
}

#[test]
fn a_new_parameter_is_taken_in_and_a_new_skeleton_stops_just_its_stage() {
    let old = unfused();
    let mut new = edited(|new| new.stages[1].revision = "other".into());
    assert_eq!(kinds(&old, &new, Refuse), [Live]);

    new.stages[1].digest = "other".into();
    assert_eq!(kinds(&old, &new, Refuse), [Restart]);
    assert_eq!(stopped(&Change::between(&old, &new, Refuse)), ["filter"]);
}

#[test]
fn fusing_drains_the_topics_between_and_keeps_the_state() {
    let (old, new) = (unfused(), edited(|new| new.stages.truncate(1)));
    let change = Change::between(&old, &new, Refuse);
    assert_eq!(stopped(&change), ["window", "filter", "sink"]);
    assert_eq!(drained(&change), ["window.out", "filter.out"]);
    assert!(!change.wipe.contains("window.state") && !change.wipe.contains("stream.position"));
    assert_eq!(kinds(&old, &new, Refuse), [Restart, Stop, Drain]);
}

#[test]
fn a_topic_whose_records_change_is_drained_and_emptied() {
    let (old, new) = (unfused(), edited(|new| new.stages[2].inputs[0].layout = Some("b".into())));
    let change = Change::between(&old, &new, Refuse);
    assert_eq!(stopped(&change), ["filter", "sink"]);
    assert_eq!(drained(&change), ["filter.out"]);
    assert_eq!(change.wipe, ["filter.out", "filter.position"].into());
}

#[test]
fn a_branch_that_would_lose_its_place_in_a_stream_needs_a_new_run() {
    let read_by = |readers: &[&str], position: &str| AppliedInput {
        readers: readers.iter().map(|reader| reader.to_string()).collect(),
        position_topic: position.into(),
        ..input("stream", None)
    };
    let version = |stages| Applied { stages, ..Applied::default() };
    let one = version(vec![stage("a", read_by(&["a"], "first"))]);
    let fused = version(vec![stage("a", read_by(&["a", "b"], "first"))]);
    let apart = version(vec![stage("a", read_by(&["a"], "first")), stage("b", read_by(&["b"], "second"))]);
    for (old, new, waits) in
        [(&fused, &apart, true), (&apart, &fused, true), (&one, &apart, false), (&apart, &one, false)]
    {
        assert_eq!(kinds(old, new, Reset) == [Held], waits);
    }
}

#[test]
fn a_renamed_stream_step_would_read_its_stream_again() {
    let renamed = AppliedInput { topic: "stream.out".into(), ..input("renamed", None) };
    assert!(objection(&unfused(), &edited(|new| new.stages[0].inputs[0] = renamed), Reset).contains("`stream`"));
}

#[test]
fn state_of_another_shape_needs_consent() {
    let (old, new) = (unfused(), edited(|new| new.stages[0].state[0].shape = "1m".into()));
    assert!(objection(&old, &new, Refuse).contains("`window`"));
    assert_eq!(kinds(&old, &new, Reset), [StateLost, Restart]);
    assert_eq!(kinds(&old, &new, Rebuild), [StateRebuilt, Restart]);
    assert_eq!(Change::between(&old, &new, Rebuild).wipe, ["window.state"].into());
}

#[test]
fn only_an_edit_of_the_pipeline_itself_removes_state() {
    let (old, mut new) = (unfused(), edited(|new| new.stages[0].state.clear()));
    assert!(objection(&old, &new, Refuse).contains("`window`"));
    assert_eq!(kinds(&old, &new, Reset), [StateLost]);
    new.generation += 1;
    assert_eq!(kinds(&old, &new, Refuse), [StateLost]);
}

#[test]
fn another_topic_for_a_stream_is_harmful() {
    let kinds = kinds(&unfused(), &edited(|new| new.stages[0].inputs[0].topic = "other".into()), Refuse);
    assert!(kinds == [PositionLost, Restart] && PositionLost.is_harmful());
}

#[test]
fn state_cannot_be_rebuilt_from_a_topic_that_is_emptied() {
    let with_state = |shape: &str, layout: &str| {
        edited(|it| {
            it.stages[1].state = vec![AppliedState { step: "filter".into(), topic: "f".into(), shape: shape.into() }];
            it.stages[1].inputs[0].layout = Some(layout.into());
        })
    };
    assert_eq!(objection(&with_state("30s", "a"), &with_state("1m", "a"), Rebuild), "");
    assert!(objection(&with_state("30s", "a"), &with_state("1m", "b"), Rebuild).contains("cannot be rebuilt"));
}

#[test]
fn the_end_of_a_run_can_be_put_off_only_while_it_is_far() {
    let at = |second| Timestamp::from_second(second).unwrap();
    let ending = |second| edited(|it| it.end = Some(AppliedEnd { until: at(second), final_from: at(second - 10) }));
    let waits = |new: &Applied, now| Change::between(&ending(100), new, Reset).at(at(now)).objection().is_some();
    assert!(waits(&ending(200), 95) && waits(&unfused(), 95));
    assert!(!waits(&ending(200), 80) && !waits(&ending(100), 95) && !waits(&ending(50), 95));
    assert!(!waits(&edited(|new| new.run = 2), 95));

    let warns = |old: &Applied, now| !Change::between(old, &ending(100), Reset).at(at(now)).effects().is_empty();
    assert!(warns(&unfused(), 95) && !warns(&unfused(), 80) && !warns(&ending(100), 95));
}

#[test]
fn other_tasks_need_a_new_run_which_empties_all_but_the_stream() {
    let old = unfused();
    let mut new = edited(|new| new.stages[0].tasks = 4);
    assert!(objection(&old, &new, Reset).contains("`stream`"));

    new.run = 2;
    let change = Change::between(&old, &new, Refuse);
    assert_eq!(kinds(&old, &new, Refuse), [NewRun, Restart]);
    assert_eq!(change.wipe.len(), 6);
    assert!(!change.wipe.contains("stream.out") && change.drains.is_empty());
}
