//! `penstock diff` between two folders.

use insta::assert_snapshot;
use serde_json::json;

use crate::{Desk, Done, pipeline, resource, stream};

const FIELDS: &str = "{name: at, type: timestamp}, {name: heat, type: float}, {name: flow, type: float}";
const STEPS: &str = "{name: smooth, element: moving-aggregate, with: {fields: [heat], functions: [avg], window: 30s}}, \
                     {name: hot, element: numeric-filter, with: {field: heat_avg, operator: '>', value: 80}}";

/// `p` exports what `reader` reads.
fn plant() -> String {
    let reader = "steps: [{name: src, stream: hots}, {name: cut, element: project, with: {fields: [flow]}}, \
                  {name: end, element: log}]";
    stream("s", FIELDS)
        + &pipeline("p", STEPS)
        + "  exports: [{step: hot, as: hots}]\n"
        + &resource("Pipeline", "reader", reader)
}

fn diff(edits: &[(&str, &str)], flags: &str) -> Done {
    let edited = edits.iter().fold(plant(), |text, (from, to)| {
        assert!(text.contains(from), "{from}");
        text.replace(from, to)
    });
    Desk::new()
        .with("old/m.yaml", plant())
        .with("new/m.yaml", edited)
        .penstock(&format!("diff new --against old {flags}"))
}

fn effects(done: &Done) -> Vec<String> {
    let json = done.json();
    let all = json["changes"].as_array().unwrap().iter().flat_map(|change| change["effects"].as_array().unwrap());
    all.map(|effect| effect["kind"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_parameter_changes_live_and_layout_changes_nothing() {
    assert_eq!(diff(&[("value: 80", "value:   80")], "").ok().stdout, "Nothing changes.\n");
    assert_eq!(effects(&diff(&[("value: 80", "value: 90")], "-o json").ok()), ["live"]);
}

#[test]
fn lost_state_is_not_safe_whatever_the_policy() {
    let window = ("30s", "1m");
    assert_eq!(effects(&diff(&[window], "-o json").fails(3, &[])), ["held"]);
    assert_snapshot!(diff(&[window, ("  exports:", "  onStateChange: reset\n  exports:")], "").fails(3, &[]).stdout);
}

#[test]
fn the_reader_of_an_export_breaks_by_a_field_that_a_stream_loses() {
    let edit = (", {name: flow, type: float}", "");
    let json = diff(&[edit], "-o json").fails(3, &[]).json();
    let reader = json["changes"].as_array().unwrap().iter().find(|it| it["resource"]["name"] == "reader").unwrap();
    assert_eq!((&reader["action"], &reader["errors"][0]["code"]), (&json!("broken"), &json!("unknown-field")));
    assert_snapshot!(diff(&[edit], "").stdout);
}

#[test]
fn an_error_in_what_is_edited_is_no_verdict_on_the_change() {
    assert_eq!(diff(&[("heat_avg", "heat_max")], "").fails(1, &["unknown-field", "new/m.yaml"]).stdout, "");
}

#[test]
fn everything_may_come_at_once_but_not_go() {
    let desk = Desk::new().with("full/m.yaml", plant()).with("empty/README", "");
    assert_eq!(effects(&desk.penstock("diff full --against empty -o json").ok()), ["start", "start"]);
    assert_snapshot!(desk.penstock("diff empty --against full").fails(3, &[]).stdout);
    desk.penstock("diff full --against missing").fails(1, &["missing", "does not exist"]);
    desk.penstock("diff full").fails(2, &["--against", "--cluster"]);
}

#[test]
fn what_was_broken_before_does_not_stand_in_the_way() {
    let broken = pipeline("broken", "{name: end, element: lag}");
    let desk = Desk::new().with("old.yaml", plant() + &broken).with("new.yaml", plant().replace("80", "90") + &broken);
    assert!(desk.penstock("diff new.yaml --against old.yaml").ok().stdout.contains("the old side has 1 error"));
}

#[test]
fn what_no_cluster_can_run_is_noted_on_both_sides_of_an_edit() {
    let old = stream("s", FIELDS)
        + &pipeline(
            "p",
            &format!("{}, {{name: end, element: log}}", STEPS.replacen("with:", "runtime: flink, with:", 1)),
        )
        + "  onStateChange: rebuild\n";
    let desk = Desk::new().with("new.yaml", old.replace("30s", "1m")).with("old.yaml", old);
    let note = "`p` cannot run on a cluster: step `smooth` keeps its state in another engine";
    assert!(desk.penstock("check old.yaml").ok().stderr.contains(note));
    let done = desk.penstock("diff new.yaml --against old.yaml -o json");
    assert!(done.json()["notes"][0].as_str().unwrap().starts_with(note));
}
