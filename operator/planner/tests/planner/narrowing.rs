//! What is moved into a stream's adapter, and what keeps it from being moved.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use penstock_planner::MoveKind;
use serde_json::{Value, json};

use crate::support::*;

const HEAT: &str = "name: few, element: project, with: {fields: [heat]}";
const FLOW: &str = "name: few, element: project, with: {fields: [flow]}";
const CHANGES: &str = "name: moved, element: on-change, with: {field: heat, deadband: 9 °F}";
const SAMPLE: &str = "name: some, element: sample, with: {every: 1m}";

/// The stream `s`, of `heat`, `flow` and `level`. `adapter` has more keys for its adapter.
fn fed(element: &str, adapter: &str, more: &str) -> Value {
    let (list, records) = match element {
        "opc-ua" => ("url: 'opc.tcp://plc', nodes", "node: i=1"),
        _ => ("host: plc, registers", "inputRegister: 0, type: int16"),
    };
    let records = ["heat", "flow", "level"].map(|field| format!("{{field: {field}, {records}}}")).join(", ");
    let fields = "[{name: t, type: timestamp}, {name: heat, type: float, unit: Cel}, {name: flow, type: float}, \
                  {name: level, type: float}]";
    let adapter = format!("{{element: {element}, with: {{{list}: [{records}]}}, {adapter}}}");
    resource("EventStream", "s", yaml(&format!("{{fields: {fields}, readers: [other], adapter: {adapter}, {more}}}")))
}

fn connectors() -> [Value; 2] {
    ["opc_ua", "modbus"].map(|name| {
        let file = elements_folder().join(format!("../../../connectors/src/elements/{name}/element.yaml"));
        yaml(&std::fs::read_to_string(file).unwrap())
    })
}

/// The fields that the adapter reads, each with its deadband, and how often it looks.
fn collected(stream: Value, readers: &[Value]) -> String {
    let is_allowed = stream["spec"]["adapter"]["collect"] == "needed";
    let plan = plan(&[&connectors(), readers, &[stream]].concat());
    let adapter = &plan.adapters[0];
    assert!(!adapter.moves.is_empty() && (is_allowed || adapter.moves.iter().all(|it| it.kind == MoveKind::NotMoved)));
    let with = json!(invoked(adapter, "adapter").with);
    let records = with["nodes"].as_array().or(with["registers"].as_array()).unwrap();
    let band = |record: &Value| record.get("deadband").map(|it| format!("±{it}")).unwrap_or_default();
    let fields: Vec<_> = records.iter().map(|it| format!("{}{}", it["field"].as_str().unwrap(), band(it))).collect();
    format!("{} every {}", fields.join(" "), with["samplingInterval"].as_str().or(with["interval"].as_str()).unwrap())
}

fn opc_ua(readers: &[Value]) -> String {
    collected(fed("opc-ua", "collect: needed", ""), readers)
}

fn modbus(readers: &[Value]) -> String {
    collected(fed("modbus", "collect: needed", ""), readers)
}

fn reader(name: &str, steps: &[&str]) -> Value {
    named_pipeline(name, "s", &[steps, &[LOG]].concat(), "")
}

#[test]
fn nothing_is_left_out_unless_the_stream_allows_it() {
    let readers = [reader("p", &[HEAT, CHANGES])];
    assert_eq!(opc_ua(&readers), "heat±5.0 every 100ms");
    assert_eq!(collected(fed("opc-ua", "", ""), &readers), "heat flow level every 100ms");
    assert_eq!(opc_ua(&[]), "heat flow level every 100ms");
}

#[test]
fn every_reader_counts() {
    let beside =
        |other: Value| modbus(&[reader("p", &[HEAT]), stream("u", "fields: [{name: flow, type: float}]"), other]);
    assert_eq!(beside(named_pipeline("q", "u", &[LOG], "")), "heat every 1s");
    assert_eq!(beside(named_pipeline("q", "s", &[FLOW, LOG], "suspend: true")), "heat flow every 1s");
    assert_eq!(beside(named_pipeline("other/q", "default/s", &[FLOW, LOG], "")), "heat flow every 1s");
    let steps = "steps: [{name: a, stream: u, standby: [s]}, {name: b, element: log}]";
    assert_eq!(beside(named_pipeline("q", "u", &[], steps)), "heat flow every 1s");
    let state = "onlyIn: busy, contexts: [{name: busy, state: {stream: s, opens: level > 1, expires: 1h}}]";
    assert_eq!(beside(named_pipeline("q", "u", &[LOG], state)), "heat level every 1s");
    assert_eq!(beside(named_pipeline("q", "s", &[HEAT, LOG], "optimisation: none")), "heat flow level every 1s");
    assert_eq!(beside(reader("q", &[HEAT, "name: x, element: nope"])), "heat flow level every 1s");
}

#[test]
fn a_deadband_moves_only_where_no_step_could_tell() {
    let renamed = "name: named, element: rename, with: {field: heat, to: oil}";
    assert_eq!(opc_ua(&[reader("p", &[renamed, &CHANGES.replace("heat", "oil")])]), "heat±5.0 flow level every 100ms");
    let on_flow = "name: moved, element: on-change, with: {field: flow, deadband: 2}";
    let beside = |steps: &[&str]| opc_ua(&[reader("p", &[HEAT, CHANGES]), reader("q", steps)]);
    assert_eq!(beside(&[FLOW, on_flow]), "heat±5.0 flow±2.0 every 100ms");
    assert_eq!(beside(&[on_flow]), "heat flow±2.0 level every 100ms");
    for other in ["4 K", "2 %", "9 °F, heartbeat: 1m", "9 °F, groupBy: [heat]"] {
        assert!(!beside(&[HEAT, &CHANGES.replace("9 °F", other)]).contains('±'), "{other}");
    }
    assert_eq!(
        beside(&[HEAT, &format!("{CHANGES}, where: 'heat > quantity(\"0 Cel\")'")]),
        "heat flow level every 100ms"
    );
    assert!(!beside(&[HEAT, CHANGES, "name: rest, element: bridge, from: [moved.rejected]"]).contains('±'));
    let promised = fed("opc-ua", "collect: needed", "quality: {frequency: 1 Hz}");
    assert_eq!(collected(promised, &[reader("p", &[HEAT, CHANGES])]), "heat flow level every 100ms");
}

#[test]
fn a_node_stays_while_a_step_counts_the_events_that_it_makes() {
    let readers = [reader("p", &[HEAT, &SUM.replace("fields: v", "fields: heat")])];
    assert_eq!(
        (opc_ua(&readers).as_str(), modbus(&readers).as_str()),
        ("heat flow level every 100ms", "heat every 1s")
    );
}

#[test]
fn an_adapter_looks_twice_as_often_as_its_quickest_reader_samples() {
    let sampling = [reader("p", &[SAMPLE]), reader("q", &[&SAMPLE.replace("1m", "20s")])];
    assert_eq!(modbus(&sampling), "heat flow level every 10s");
    assert_eq!(opc_ua(&sampling), "heat flow level every 1s");
    assert_eq!(opc_ua(&[reader("p", &[HEAT, SAMPLE])]), "heat every 30s");
    assert_eq!(modbus(&[reader("p", &[SAMPLE]), reader("q", &[])]), "heat flow level every 1s");
    assert_eq!(modbus(&[reader("p", &[&SAMPLE.replace("1m", "10 events")])]), "heat flow level every 1s");
}

#[test]
fn an_adapter_has_no_event_to_read_a_deadband_from() {
    let mut stream = fed("opc-ua", "collect: everything", "");
    stream["spec"]["adapter"]["with"]["nodes"][1]["deadband"] = json!({"field": "level"});
    assert_eq!(codes(&[&connectors()[..], &[stream]].concat()), ["invalid-parameter"]);
}
