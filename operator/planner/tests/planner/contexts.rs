//! The steps that contexts come to.

use penstock_model::{invocation::StartFrom, resources::OnStateChange};
use penstock_planner::{
    Options,
    change::{Applied, Change, runs_element},
};
use serde_json::Value;

use crate::support::*;

const CONTEXTS: &str = r#"contexts: [
    {name: night, schedule: {from: "22:00", to: "06:00", timezone: UTC}},
    {name: service, state: {stream: u, opens: 'site == "shop"', expires: 1h}}]"#;
const NIGHTLY: &str = "byContext: [{context: night, with: {max: 158 °F}}]";
const OBSERVE: &str = "name: hot, element: observe, with: {field: v, max: 80 Cel, for: 1m}";

fn documents(steps: &[&str], more: &str) -> [Value; 3] {
    let control = stream("u", "key: [id], time: {idleAfter: never}");
    [stream("s", "key: [id]"), control, pipeline(steps, &format!("{CONTEXTS}, {more}"))]
}

#[test]
fn inserted_steps_are_named_after_the_users_and_leave_the_fields_alone() {
    let plan = planned(&documents(&[&format!("{OBSERVE}, {NIGHTLY}"), LOG], "onlyOutside: service"));
    let inserted: Vec<_> = plan.steps.iter().filter(|it| it.inserted).map(|it| it.name.as_str()).collect();
    let gates = ["src:pipeline:outside:service", "hot:follow:service"];
    let readers = gates.map(|gate| format!("{gate}:stream"));
    assert_eq!(inserted, [&readers[0], gates[0], &readers[1], gates[1], "hot:paused", "hot:by:night", "hot:limits"]);
    assert_eq!(step(&plan, "hot").outputs["out"].fields, step(&plan, "src").outputs["out"].fields);
    assert_eq!(step(&plan, "end").from, ["hot.out"]);
}

#[test]
fn a_states_stream_is_read_from_its_beginning_and_waited_for_as_it_says() {
    let plan = planned(&documents(&[LOG], "onlyIn: service, startFrom: latest"));
    let mut inputs = plan.stages.iter().flat_map(|stage| &stage.invocation.inputs);
    let control = inputs.find(|input| input.step == "src:pipeline:in:service:stream").unwrap();
    assert_eq!((control.start_from, control.time.idle_after), (StartFrom::Earliest, None));
}

#[test]
fn a_step_keeps_its_state_when_it_gains_a_gate_and_a_night_limit() {
    let before = planned(&documents(&[OBSERVE, LOG], "run: 1"));
    let mut after = planned(&documents(&[&format!("{OBSERVE}, {NIGHTLY}, onlyOutside: service"), LOG], "run: 1"));
    after.succeed(&before.lineage, jiff::Timestamp::UNIX_EPOCH);
    assert_eq!(invoked(&after, "hot").state, invoked(&before, "hot").state);
}

#[test]
fn a_state_can_move_from_a_step_to_its_pipeline_within_a_run() {
    let old = Applied::of(&planned(&documents(&[&format!("{LOG}, onlyOutside: service")], "run: 1")));
    let new = Applied::of(&planned(&documents(&[LOG], "onlyOutside: service, run: 1")));
    let new = Applied { generation: old.generation + 1, ..new };
    assert_eq!(Change::between(&old, &new, OnStateChange::Refuse).objection(), None);
}

#[test]
fn a_sink_is_copied_for_a_context_and_placed_alike() {
    let sink = "name: end, element: kafka-publisher, with: {topic: day}, nodeSelector: {zone: a}, \
                byContext: [{context: night, with: {topic: night}}]";
    let plan = planned(&documents(&[sink], "fusion: none"));
    assert_eq!(["end", "end:with:night"].map(|name| &step(&plan, name).with["topic"]), ["day", "night"]);
    assert_eq!(stage_of(&plan, "end:with:night").placement, stage_of(&plan, "end").placement);
}

#[test]
fn a_context_that_never_begins_is_warned_of() {
    for (context, place) in [
        ("schedule: {timezone: UTC, days: []}", Some("schedule.days")),
        ("schedule: {timezone: UTC, days: mon, dates: []}", Some("schedule.dates")),
        ("schedule: {timezone: UTC, except: []}", None),
        ("state: {stream: u, key: [], opens: 'id == \"a\"', closes: 'id == \"a\"'}", Some("state.closes")),
    ] {
        let it = pipeline(&[LOG], &format!("onlyIn: c, contexts: [{{name: c, {context}}}]"));
        let found = plan(&[stream("s", ""), stream("u", ""), it]).diagnostics;
        let places: Vec<_> = found.iter().map(|it| (it.is_error(), it.path.to_string())).collect();
        assert_eq!(places, Vec::from_iter(place.map(|it| (false, format!("spec.contexts[0].{it}")))), "{found:#?}");
    }
}

#[test]
fn an_element_that_hides_an_inserted_one_is_named_and_counts_as_used() {
    let mut all = documents(&[LOG], "onlyIn: [night], onlyOutside: [service]").to_vec();
    let workspace_before = workspace(&all);
    let user = workspace_before.resources.iter().find(|it| it.pipeline().is_some()).unwrap();
    assert!(runs_element(user, "in-state") && !runs_element(user, "join"));

    for (name, spec) in
        [("in-schedule", all[2]["spec"].clone()), ("filter", yaml("query: SELECT * FROM s WHERE id = 'a'"))]
    {
        all.truncate(2);
        all.extend([resource("Pipeline", "p", spec), resource("PipelineElement", name, probe("")["spec"].clone())]);
        let found = workspace(&all).plan(&Options::default()).diagnostics;
        let help = format!("the namespace's own `{name}` hides the standard one; rename it");
        assert!(found.iter().any(|it| it.help.as_ref().is_some_and(|it| it.ends_with(&help))), "{found:?}");
    }
}

#[test]
fn very_many_inserted_steps_are_warned_of_once() {
    for (count, warnings) in [(200, 0), (202, 1)] {
        let steps: Vec<_> =
            (0..count).map(|it| format!("name: end{it}, element: log, from: [src], onlyIn: night")).collect();
        let found = plan(&documents(&steps.iter().map(String::as_str).collect::<Vec<_>>(), "run: 1")).diagnostics;
        assert_eq!(found.iter().filter(|it| it.message.contains("inserted steps")).count(), warnings);
    }
}

#[test]
fn a_step_that_waits_behind_anothers_context_is_warned_of() {
    let gated = format!("{HOT}, onlyOutside: [night, service]");
    let quiet = "name: quiet, element: silence, with: {after: 1m}";
    let warned = |steps: &[&str], more: &str| {
        let found = plan(&documents(steps, more)).diagnostics;
        Vec::from_iter(found.into_iter().filter(|it| it.message.contains("its clock runs on")).map(|it| it.step))
    };
    assert_eq!(warned(&[&gated, SUM, quiet, LOG], "run: 1"), [Some("quiet".to_owned())]);
    assert_eq!(warned(&[&gated, &format!("{quiet}, onlyOutside: night"), LOG], "onlyOutside: service"), []);
    assert_eq!(warned(&[&gated, SUM, LOG], "run: 1"), []);
    let by_night = "name: dark, element: filter, from: [src], with: {condition: 'true'}, onlyIn: night";
    assert_eq!(warned(&[by_night, &format!("{quiet}, onlyOutside: night"), LOG], "run: 1").len(), 1);
    assert_eq!(warned(&[&gated, by_night, "name: all, element: union, from: [hot, dark]", quiet, LOG], "run: 1"), []);
}

#[test]
fn a_sink_has_a_copy_even_where_nothing_differs() {
    let sink = "name: end, element: kafka-publisher, with: {topic: a}, byContext: [{context: night, with: {topic: a}}]";
    assert_eq!(step(&planned(&documents(&[sink], "run: 1")), "end:with:night").with["topic"], "a");
}
