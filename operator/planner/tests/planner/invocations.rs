//! What a stage's pods are told.

use penstock_model::invocation::{Origin, StartFrom};
use penstock_planner::{
    Options, SingleProcess, TopicRole,
    change::{Applied, Change},
};
use serde_json::json;

use crate::support::*;

const NESTED: &str = "fields: [{name: t, type: timestamp}, {name: a, type: float}, {name: b, type: float},
    {name: pos, type: object, fields: [{name: x, type: float}, {name: z, type: float}]}]";

fn unused(steps: &[&str], options: &Options) -> Vec<String> {
    let plan = planned_with(&[stream("s", NESTED), probe(""), pipeline(steps, "")], options);
    plan.stages[0].invocation.inputs[0].unused.clone()
}

#[test]
fn fields_that_nothing_uses_or_emits_are_not_checked() {
    let options = Options::default();
    assert!(unused(&[LOG], &options).is_empty());
    assert_eq!(unused(&["name: only, element: project, with: {fields: a}", LOG], &options), ["b", "pos"]);
    assert_eq!(
        unused(&["name: only, element: project, with: {fields: pos.x}, where: b > 0", LOG], &options),
        ["a", "pos.z"]
    );
}

#[test]
fn the_key_is_checked_only_if_a_step_goes_by_it() {
    let unused = |steps: &[&str]| {
        planned(&[stream("s", "key: [id]"), pipeline(steps, "")]).stages[0].invocation.inputs[0].unused.clone()
    };
    let only = "name: only, element: project, with: {fields: v}";
    assert_eq!(unused(&[only, LOG]), ["id", "site"]);
    assert_eq!(unused(&[SUM, only, LOG]), ["site"]);
}

#[test]
fn use_is_traced_back_through_a_join() {
    let steps = [
        "name: both, element: compose, from: [src, src]",
        "name: only, element: project, with: {fields: [left.a, right.pos.z]}",
        LOG,
    ];
    assert_eq!(unused(&steps, &Options::default()), ["b", "pos.x"]);
}

#[test]
fn all_fields_of_an_observed_step_are_used() {
    let options = Options {
        single_process: Some(SingleProcess { observed: vec!["src".into()], is_live: false }),
        ..Options::default()
    };
    assert!(unused(&["name: only, element: project, with: {fields: a}", LOG], &options).is_empty());
}

#[test]
fn members_clocks_hold_until_a_step_mixes_members() {
    let steps = [
        "name: named, element: rename, with: {field: id, to: pump}",
        SUM,
        "name: all, element: moving-aggregate, with: {fields: v, functions: max, window: 1m, groupBy: []}",
        "name: again, element: moving-aggregate, with: {fields: v, functions: min, window: 1m}",
        LOG,
    ];
    let plan = planned(&[stream("s", "key: [id]"), pipeline(&steps, "")]);
    let grouping = |name| invoked(&plan, name).inputs.iter().map(|it| json!([it.group_by, it.member])).next().unwrap();
    assert_eq!(
        [grouping("sum"), grouping("all"), grouping("again")],
        [json!([["pump"], ["pump"]]), json!([[], []]), json!([["pump"], []])]
    );
    assert_eq!(plan.stages[0].invocation.inputs[0].time.member, ["id"]);
}

#[test]
fn members_get_no_clocks_that_no_step_goes_by() {
    for (spec, steps) in [("key: [id]", [HOT, LOG]), ("key: [id], time: {per: partition}", [SUM, LOG])] {
        assert!(
            planned(&[stream("s", spec), pipeline(&steps, "")]).stages[0].invocation.inputs[0].time.member.is_empty()
        );
    }
}

#[test]
fn a_join_goes_by_members_only_if_they_line_up() {
    let member = |key: &str| {
        let join = format!("name: both, element: compose, from: [src, src], with: {{key: {key}}}");
        let plan = planned(&[stream("s", "key: [id]"), pipeline(&[&join, LOG], "")]);
        invoked(&plan, "both").inputs[1].member.clone()
    };
    assert_eq!(member("[site, id]"), ["id"]);
    assert!(member("[{left: id, right: site}, {left: site, right: id}]").is_empty());
}

#[test]
fn a_window_takes_its_group_from_the_key() {
    let window = "name: w, element: window-aggregate, with: {fields: v, functions: [min, max], window: 1m}";
    let plan = planned(&[stream("s", "key: [id]"), pipeline(&[window, LOG], "")]);
    let expected: Vec<_> = [Origin::Group(0)].into_iter().chain((0..4).map(Origin::Computed)).collect();
    assert_eq!(invoked(&plan, "w").outputs[0].origins, expected);
}

#[test]
fn state_keeps_its_shape_unless_its_meaning_changes() {
    let shape = |spec: &str, above: &[&str], with: &str, count| {
        let watch = format!("name: watch, element: observe, with: {{field: v, {with}}}");
        let plan = planned_with(
            &[stream("s", spec), pipeline(&[above, &[&watch, LOG]].concat(), "tasks: 2")],
            &partitions(count),
        );
        invoked(&plan, "watch").state.clone().unwrap().shape
    };
    let (fleet, with) = ("key: [id]", "max: 80 Cel, for: 1m");
    let original = shape(fleet, &[], with, 2);
    assert_eq!(original, shape(fleet, &[HOT], with, 2), "a step above");
    assert_eq!(original, shape(fleet, &[], "max: 90 Cel, for: 60s", 2), "a threshold");
    assert_eq!(original, shape(fleet, &[], with, 8), "more partitions before a repartition");
    assert_ne!(original, shape(fleet, &[], "max: 80 Cel, for: 2m", 2), "a duration");
    assert_ne!(
        original,
        shape(fleet, &["name: f, element: convert-unit, with: {field: v, to: °F}"], with, 2),
        "a unit"
    );
    assert_ne!(original, shape("key: [site]", &[], with, 2), "the key");
    let promised = "key: [id], grounding: {topic: s, partitionedByKey: true}";
    assert_ne!(shape(promised, &[], with, 2), shape(promised, &[], with, 8), "more partitions that hold the groups");
}

#[test]
fn at_least_once_is_transactional_only_where_state_follows() {
    let plan = planned(&[stream("s", ""), pipeline(&[HOT, SUM, LOG], "delivery: atLeastOnce, fusion: none")]);
    let transactional = |step| stage_of(&plan, step).invocation.outputs[0].transactional;
    assert_eq!([transactional("hot"), transactional("sum")], [true, false]);
}

#[test]
fn latest_is_when_the_run_began_and_holds_for_streams_only() {
    let options = Options { run_started: "2024-03-01T00:00:00Z".parse().unwrap(), ..Options::default() };
    let plan = planned_with(&[stream("s", ""), pipeline(&[HOT, LOG], "startFrom: latest, fusion: none")], &options);
    let starts: Vec<_> = plan.stages.iter().map(|stage| stage.invocation.inputs[0].start_from).collect();
    assert_eq!(starts, [StartFrom::Time(options.run_started), StartFrom::Earliest]);
}

#[test]
fn only_the_streams_input_says_how_a_field_is_read() {
    let fields = "fields: [{name: t, type: timestamp, pattern: '%d.%m.%Y', means: 'so:startDate'}]";
    let plan = planned(&[stream("s", fields), pipeline(&[LOG], "")]);
    let (read, passed_on) =
        (&plan.stages[0].invocation.inputs[0].fields[0], &invoked(&plan, "end").inputs[0].fields[0]);
    assert_eq!((read.pattern.as_deref(), &passed_on.pattern), (Some("%d.%m.%Y"), &None));
    assert!(passed_on.means.as_ref().unwrap().ends_with("://schema.org/startDate"));
}

#[test]
fn a_publisher_takes_the_streams_key_if_it_is_still_there() {
    let key = |fields: &str| {
        let only = format!("name: only, element: project, with: {{fields: {fields}}}");
        let plan = planned(&[
            stream("s", "key: [id]"),
            pipeline(&[&only, "name: end, element: kafka-publisher, with: {topic: a}"], ""),
        ]);
        plan.stages[0].invocation.outputs[0].key.clone()
    };
    assert_eq!((key("[id, v]"), key("[v]")), (vec!["id".to_owned()], vec![]));
}

#[test]
fn an_adapter_is_a_stage_that_writes_the_topic_which_pipelines_read() {
    let simulated =
        stream("s", "grounding: null, adapter: {element: simulator}, key: [id], quality: {frequency: 120 /min}");
    let plan = plan(&[simulated, pipeline(&[LOG], "")]);
    let (adapter, reader) = (&plan.adapters[0], &plan.pipelines[0]);
    let invocation = &adapter.stages[0].invocation;
    assert_eq!(invocation.outputs[0].grounding, reader.stages[0].invocation.inputs[0].grounding);
    assert_eq!(invocation.steps[0].feeds.as_ref().unwrap().frequency, Some(2.0));
    assert_eq!(invocation.steps[0].outputs[0].origins, (0..4).map(Origin::Computed).collect::<Vec<_>>());
    assert!(adapter.topics.iter().any(|topic| topic.role == TopicRole::Ingest && topic.owned));
}

#[test]
fn state_outlives_fields_that_are_added_at_the_end_and_no_others() {
    let shapes = |versions: &[&str]| {
        let mut before = None;
        let shape = |more: &&str| {
            let fields = format!("fields: [{{name: t, type: timestamp}}, {more}]");
            let mut plan =
                planned(&[stream("s", &fields.replace('V', "{name: v, type: float}")), pipeline(&[SUM, LOG], "")]);
            before.iter().for_each(|before| plan.succeed(before, Default::default()));
            before = serde_json::from_value(json!(plan.lineage)).ok();
            invoked(&plan, "sum").state.clone().unwrap().shape
        };
        let shapes: Vec<_> = versions.iter().map(shape).collect();
        shapes.windows(2).map(|two| two[0] == two[1]).collect::<Vec<_>>()
    };
    let (celsius, fahrenheit) = ("V, {name: w, type: float, unit: Cel}", "V, {name: w, type: float, unit: °F}");
    assert_eq!(shapes(&["V", celsius, celsius, "V", celsius]), [true; 4]);
    assert_eq!(shapes(&["V", celsius, fahrenheit]), [true, false]);
    assert_eq!(shapes(&["V", celsius, "V", fahrenheit]), [true, true, false], "stored rows still have `w` in Celsius");
    assert_eq!(shapes(&["V", "{name: w, type: float}, V"]), [false]);
}

#[test]
fn a_watch_does_not_make_a_pipeline_use_the_key() {
    let watched = stream("s", "key: [id], quality: {frequency: 6 /min}");
    let plan = planned(&[watched, pipeline(&["name: only, element: project, with: {fields: v}", LOG], "")]);
    let input = &plan.stages[0].invocation.inputs[0];
    assert_eq!(json!(input.watch), json!({"member": ["id"], "silentAfter": "30s"}));
    assert_eq!(input.unused, ["id", "site"]);
}

#[test]
fn a_parameter_does_not_change_the_skeleton() {
    let invocation =
        |hot: &str, more| planned(&[stream("s", ""), pipeline(&[hot, LOG], more)]).stages.remove(0).invocation;
    let original = invocation(HOT, "");
    let tuned = invocation(&format!("{}, where: v < 200", HOT.replace("80", "90")), "commitInterval: 1s");
    assert_eq!(original.skeleton(), tuned.skeleton());
    assert_ne!(original, tuned);
    assert_ne!(original.skeleton(), invocation(HOT, "run: 2").skeleton());
}

#[test]
fn an_image_of_the_first_contract_restarts_for_a_parameter_and_gets_no_work_that_it_would_pass_over() {
    let plan = |element: &str, limit: u8, more| {
        let element = probe(&format!("parameters: [{{name: limit, type: integer, keepsState: true}}], {element}"));
        planned(&[stream("s", ""), element, pipeline(&[&format!("{PROBE}, with: {{limit: {limit}}}")], more)])
    };
    let native = "contract: native, state: {}";
    for (element, is_first) in [("", true), (native, true), (&format!("{native}, contractVersion: 2"), false)] {
        let [old, new] = [1, 2].map(|limit| Applied::of(&plan(element, limit, "")));
        assert_eq!(Change::between(&old, &new, Default::default()).stop.len(), usize::from(is_first), "{element}");
        assert_eq!(plan(element, 1, "until: '2030-01-01T00:00:00Z'").cannot_run.len(), usize::from(is_first));
        assert_eq!(plan(element, 1, "onStateChange: rebuild").cannot_run.is_empty(), element != native);
    }
}
