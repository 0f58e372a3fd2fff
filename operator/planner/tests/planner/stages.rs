//! Stages, tasks, repartitions and topics.

use penstock_model::invocation::Delivery;
use penstock_planner::{Options, SingleProcess, TopicRole};
use serde_json::Value;

use crate::support::*;

const FLEET: &str = "key: [id]";
const BY_KEY: &str = "key: [id], grounding: {topic: s, partitionedByKey: true}";
const JOIN: [&str; 3] = ["name: other, stream: u", "name: both, element: compose, from: [src, other]", LOG];

fn on_four(stream_spec: &str, steps: &[&str], more: &str) -> penstock_planner::PipelinePlan {
    planned_with(&[stream("s", stream_spec), stream("u", FLEET), pipeline(steps, more)], &partitions(4))
}

#[test]
fn one_task_is_one_stage() {
    let plan = planned(&[stream("s", FLEET), stream("u", FLEET), pipeline(&[&[HOT, SUM], &JOIN[..]].concat(), "")]);
    assert_eq!(outline(&plan), "hot×1[hot sum both end]");
}

#[test]
fn a_keyed_step_starts_a_stage_behind_a_repartition() {
    let plan = on_four(FLEET, &[HOT, SUM, LOG], "");
    assert_eq!(outline(&plan), "hot×4[hot] sum×4[sum end]");
    let written = &plan.stages[0].invocation.outputs[0];
    assert_eq!((&*written.grounding.topic, &*written.grounding.format), ("penstock.default.p.in.sum.in", "native"));
    assert_eq!((&written.key, written.partitions), (&vec!["id".to_owned()], 4));
}

#[test]
fn a_stream_that_goes_straight_into_a_repartition_gets_a_stage_without_steps() {
    assert_eq!(outline(&on_four(FLEET, &[SUM, LOG], "")), "src×4[] sum×4[sum end]");
}

#[test]
fn data_that_is_partitioned_already_stays_where_it_is() {
    let renamed = "name: named, element: rename, with: {field: id, to: pump}";
    let finer =
        "name: finer, element: moving-aggregate, with: {fields: v, functions: max, window: 1m, groupBy: [site, pump]}";
    assert_eq!(outline(&on_four(BY_KEY, &[renamed, SUM, finer, LOG], "")), "named×4[named sum finer end]");
    assert_eq!(outline(&on_four(FLEET, &[renamed, SUM, finer, LOG], "")), "named×4[named] sum×4[sum finer end]");
}

#[test]
fn another_grouping_repartitions_again() {
    let by_site =
        "name: sites, element: moving-aggregate, with: {fields: v, functions: max, window: 1m, groupBy: site}";
    assert_eq!(outline(&on_four(BY_KEY, &[SUM, by_site, LOG], "")), "sum×4[sum] sites×4[sites end]");
}

#[test]
fn a_step_without_a_key_is_one_task_and_reads_the_stream_by_itself() {
    assert_eq!(outline(&on_four("", &[SUM, HOT, LOG], "")), "sum×1[sum hot end]");
    assert_eq!(outline(&on_four("", &[HOT, SUM, LOG], "")), "hot×4[hot] sum×1[sum end]");
}

#[test]
fn two_streams_are_repartitioned_whatever_their_producers_promise() {
    let plan = on_four(BY_KEY, &JOIN, "");
    assert_eq!(outline(&plan), "src×4[] other×4[] both×4[both end]");
    assert_eq!(plan.channels.len(), 4);
}

#[test]
fn inputs_that_penstock_partitioned_alike_meet_in_place() {
    let steps = [SUM, HOT, "name: both, element: sequence, from: [sum, hot], with: {within: 1m}", LOG];
    assert_eq!(outline(&on_four(FLEET, &steps, "")), "src×4[] sum×4[sum hot both end]");
}

#[test]
fn stages_that_would_read_each_other_are_not_fused() {
    let mend = "role: processor, outputs: [{name: out, strategy: keep}]";
    let steps = [HOT, "name: away, element: probe", "name: both, element: compose, from: [hot, away]", LOG];
    let plan = planned(&[stream("s", ""), probe(mend), pipeline(&steps, "")]);
    assert_eq!(outline(&plan), "hot×1[hot] away×1[away] both×1[both end]");
    let formats: Vec<_> = plan.channels.iter().map(|it| format!("{}>{} {}", it.from, it.to, it.format)).collect();
    assert_eq!(formats, ["src>hot json", "hot>away json", "hot>both native", "away>both json"]);
}

#[test]
fn tasks_come_from_the_spec_or_the_pin_or_the_streams() {
    let tasks = |more, pinned_tasks| {
        planned_with(&[stream("s", ""), pipeline(&[LOG], more)], &Options { pinned_tasks, ..partitions(4) }).tasks
    };
    assert_eq!([tasks("", None), tasks("", Some(2)), tasks("tasks: 8", Some(2))], [4, 2, 8]);
}

#[test]
fn a_stage_has_the_most_replicas_that_a_step_asks_for_but_no_more_than_tasks() {
    let replicas = |count| on_four("", &[HOT, &format!("{LOG}, replicas: {count}")], "").stages[0].replicas;
    assert_eq!([replicas(3), replicas(9)], [3, 4]);
}

#[test]
fn a_stream_step_sets_the_replicas_of_the_stage_that_repartitions_it() {
    let plan = on_four("", &["name: other, stream: u, replicas: 3", SUM, LOG], "");
    let replicas: Vec<_> = plan.stages.iter().map(|stage| (&*stage.name, stage.replicas)).collect();
    assert_eq!(replicas, [("other", 3), ("sum", 1)]);
}

#[test]
fn every_topic_is_listed_with_its_role() {
    let plan = on_four(FLEET, &[HOT, SUM, "name: end, element: kafka-publisher, with: {topic: alerts}"], "");
    let topics: Vec<_> =
        plan.topics.iter().map(|it| (&*it.name, it.role, it.partitions, it.compacted, it.owned)).collect();
    assert_eq!(
        topics,
        [
            ("alerts", TopicRole::Output, 4, false, false),
            ("penstock.default.p.dead-letters", TopicRole::DeadLetters, 1, false, true),
            ("penstock.default.p.in-position.sum.in", TopicRole::Position, 4, true, true),
            ("penstock.default.p.in.sum.in", TopicRole::Channel, 4, false, true),
            ("penstock.default.p.position.src.out", TopicRole::Position, 4, true, true),
            ("penstock.default.p.state.sum", TopicRole::State, 4, true, true),
            ("s", TopicRole::Input, 4, false, false),
        ]
    );
}

#[test]
fn a_streams_position_outlives_an_inserted_step_and_a_change_of_fusion() {
    let position =
        |steps: &[&str], more| on_four("", steps, more).stages[0].invocation.inputs[0].position_topic.clone();
    assert_eq!(position(&[LOG], ""), position(&[HOT, LOG], ""));
    assert_eq!(position(&[LOG], ""), position(&[HOT, LOG], "fusion: none"));
}

#[test]
fn a_stream_in_another_protocol_gets_one_bridge_for_all_its_readers() {
    let plan = planned(&[
        stream("s", "grounding: {protocol: mqtt, topic: plant/+/pump}"),
        pipeline(&[LOG, "name: end2, element: log, from: [src]"], ""),
    ]);
    assert_eq!(outline(&plan), "end×1[src:bridge end end2]");
    assert_eq!((&*plan.channels[0].protocol, &*plan.channels[0].topic), ("mqtt", "plant/+/pump"));
}

#[test]
fn a_second_kafka_is_bridged_and_weakens_the_guarantee() {
    let plan = planned(&[
        resource("Broker", "cloud", yaml("{protocol: kafka, address: 'kafka.example:9092'}")),
        stream("s", "grounding: {topic: s, broker: cloud}"),
        pipeline(&["name: end, element: kafka-publisher, with: {topic: alerts}"], ""),
    ]);
    assert!(step(&plan, "src:bridge").inserted);
    assert_eq!(plan.sinks[0].delivery, Delivery::AtLeastOnce);
    assert!(plan.cannot_run.is_empty());
    assert!(plan.topics.iter().all(|topic| topic.name != "s"));
}

#[test]
fn each_sink_has_its_real_guarantee() {
    let steps = [
        "name: direct, element: kafka-publisher, with: {topic: a}",
        "name: away, element: probe, from: [src]",
        "name: behind, element: kafka-publisher, with: {topic: b}",
    ];
    let plan = planned(&[
        stream("s", ""),
        probe("role: processor, outputs: [{name: out, strategy: keep}]"),
        pipeline(&steps, ""),
    ]);
    assert_eq!((plan.sinks[0].delivery, &plan.sinks[0].reason), (Delivery::ExactlyOnce, &None));
    assert_eq!(plan.sinks[1].delivery, Delivery::AtLeastOnce);
    assert!(plan.sinks[1].reason.as_ref().unwrap().contains("step `away`"));
}

#[test]
fn a_plain_elements_condition_is_applied_before_its_pod() {
    let plan = planned(&[stream("s", ""), probe(""), pipeline(&[&format!("{PROBE}, where: site == 'a'")], "")]);
    assert!(invoked(&plan, "end:where").inputs[0].condition.is_some());
    assert!(invoked(&plan, "end").inputs[0].condition.is_none());
}

#[test]
fn every_stage_is_told_where_the_run_ends_and_whether_to_rebuild() {
    let more = "until: '2024-04-01T00:00:00Z', onStateChange: rebuild, fusion: none";
    let plan = planned(&[stream("s", ""), pipeline(&[HOT, LOG], more)]);
    let told: Vec<_> = plan.stages.iter().map(|stage| (stage.invocation.until, stage.invocation.rebuild)).collect();
    assert_eq!(told, [("2024-04-01T00:00:00Z".parse().ok(), true); 2]);
    assert!(plan.cannot_run.is_empty());
}

#[test]
fn one_process_has_one_stage_and_no_bridges() {
    let options = Options { single_process: Some(SingleProcess::default()), ..partitions(4) };
    let documents: [Value; 2] = [
        stream("s", "key: [id], grounding: {protocol: mqtt, topic: s}"),
        pipeline(&[HOT, SUM, LOG], "fusion: none, tasks: 3"),
    ];
    assert_eq!(outline(&planned_with(&documents, &options)), "hot×1[hot sum end]");
}
