//! Contexts, as the commands show them.

use serde_json::{Value, json};

use crate::{Desk, resource, stream};

const CONTEXTS: &str = r#"contexts:
    - {name: night, schedule: {from: '22:00', to: '06:00', timezone: UTC}}
    - {name: all, schedule: {from: '23:00', to: '08:00', timezone: UTC}}
    - {name: service, state: {stream: u, key: [pump], opens: v == 1, closes: v == 0}}
    - {name: trial, state: {stream: u, key: [pump], opens: v == 2, closes: v == 0}}"#;
const FIELDS: &str = "{name: t, type: timestamp}, {name: pump, type: string}, {name: v, type: integer}";
const GAUGE: &str = "{role: sink, image: g, parameters: [{name: to, type: string}], \
    inputs: [{name: in, fields: [{name: level, type: float, unit: K}]}]}";

fn desk(more: &str, steps: &str) -> Desk {
    let spec = format!("{CONTEXTS}\n  {more}\n  steps: [{{name: src, stream: s}}, {steps}]");
    let all = [stream("s", FIELDS), stream("u", FIELDS), resource("PipelineElement", "gauge", GAUGE)];
    Desk::new().with("m.yaml", all.concat() + &resource("Pipeline", "p", &spec))
}

#[track_caller]
fn assert_passes(desk: Desk, mut test: Value) {
    test["name"] = "it".into();
    desk.with("tests/p.yaml", json!({"tests": [test]}).to_string()).penstock("test").ok();
}

fn reading(t: &str, v: i64) -> Value {
    json!({"t": t, "pump": "a", "v": v})
}

#[test]
fn a_sink_is_printed_and_tested_with_what_it_gets_in_every_context() {
    let tell = "{name: tell, element: notification, where: v > 0, with: {title: hot}, \
        byContext: [{context: night, with: {title: dark}}, {context: all, with: {title: late}}]}";
    let given = [("01T21", 1), ("01T22", 0), ("01T23", 2), ("02T07", 3), ("02T09", 4)];
    let given = given.map(|(hour, v)| reading(&format!("2024-01-{hour}:00:00Z"), v));
    let desk = desk("", tell).with("s.jsonl", given.iter().map(|it| format!("{it}\n")).collect::<String>());
    let printed = desk.penstock("run m.yaml --input s=s.jsonl --print tell").ok().events();
    assert_eq!(printed, json!([given[0], given[2], given[3], given[4]]));
    let all = [1, 2, 3, 4].map(|v| json!({"v": v}));
    let expect = json!({"tell": all, "tell:with:night": [{"v": 2}], "tell:with:all": [{"v": 3}]});
    assert_passes(desk, json!({"given": {"s": given}, "expect": expect}));
}

#[test]
fn looking_at_a_sink_with_copies_changes_no_result() {
    let sink = |context: &str, more: &str| {
        format!("{{name: end, {more}, byContext: [{{context: {context}, with: {{to: b}}}}]}}")
    };
    let heat = "{name: heat, element: compute, with: {fields: [{name: c, expression: 'quantity(\"80 Cel\")'}]}}";
    let gauge = sink("night", "element: gauge, where: 10 / v > 1, with: {level: c, to: a}");
    let test = json!({
        "given": {"s": [reading("0s", 1), reading("1s", 0)]},
        "expect": {"end": [{"c": 353.15}]},
        "deadLetters": [{"reason": "failed"}],
    });
    assert_passes(desk("", &format!("{heat}, {gauge}")), test);

    let gauge = sink("service", "element: gauge, with: {level: c, to: a}");
    let test = json!({
        "given": {"s": [reading("1h", 1), reading("0s", 2)]},
        "expect": {"end": [{"v": 1}]},
        "deadLetters": [{"reason": "late"}],
    });
    assert_passes(desk("", &format!("{heat}, {gauge}")), test);
}

#[test]
fn a_pipelines_state_pauses_a_step_whatever_its_key_is_called_by_then() {
    let renamed = "{name: named, element: rename, with: {field: pump, to: asset}}";
    let paired = "{name: pairs, element: join, from: [src, src], with: {within: 1s, key: [pump]}}";
    let given = json!({"s": [reading("0s", 5)], "u": [reading("5m", 1), reading("1h", 0)]});
    let anew =
        format!("{renamed}, {{name: anew, element: compute, with: {{fields: [{{name: pump, expression: asset}}]}}}}");
    for (before, key) in [(renamed, "asset"), (&anew, "pump"), (paired, "left.pump"), (paired, "right.pump")] {
        let steps = format!(
            "{before}, {{name: quiet, element: silence, with: {{after: 10m, groupBy: [{key}]}}}}, \
             {{name: end, element: log}}"
        );
        let test = json!({"given": given, "expect": {"end": [{"time": "1h10m"}]}});
        assert_passes(desk("onlyOutside: service", &steps), test);
    }
    let overdue = "{name: overdue, element: pattern, with: {match: {sequence: [named, {not: named}]}, within: 10m, \
        key: [asset]}}";
    let steps = format!("{renamed}, {overdue}, {{name: end, element: log}}");
    for (given, count) in [(&given, 0), (&json!({"s": given["s"]}), 1)] {
        let test = json!({"given": given, "expect": {"end": {"count": count}}});
        assert_passes(desk("onlyOutside: service", &steps), test);
    }
}

#[test]
fn a_steps_own_state_goes_by_the_names_of_its_input() {
    let steps = "{name: named, element: rename, with: {field: pump, to: sender}}, \
        {name: peer, element: compute, with: {fields: [{name: pump, expression: \"'b'\"}]}}, \
        {name: end, element: log, onlyIn: trial}";
    let given = json!({"s": [reading("1m", 5)], "u": [{"t": "0s", "pump": "b", "v": 2}]});
    assert_passes(desk("onlyOutside: service", steps), json!({"given": given, "expect": {"end": {"count": 1}}}));
}

#[test]
fn the_export_refuses_a_steps_contexts_once() {
    let done = desk("", "{name: end, element: log, onlyOutside: [night, all]}").penstock("export --epl m.yaml");
    let said = done.fails(1, &["step `end`, with a context, cannot be exported"]).stderr;
    assert_eq!(said.matches("error[not-exportable]").count(), 1, "{said}");
}
