//! `penstock run` for a stream whose messages are unpacked.

use serde_json::json;

use crate::{Desk, json_lines, pipeline};

const STREAM: &str = r#"
apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: s}
spec:
  fields:
    - {name: device, type: string}
    - {name: kind, type: string}
    - {name: at, type: timestamp, encoding: epochSeconds}
    - {name: oil, type: float, unit: Cel}
  grounding: {protocol: mqtt, topic: plant/+/data}
  message:
    events: payload.rows
    where: kind == "oil" && oil < quantity("392 °F")
    fields: {device: topic.2, at: payload.sent}
---
"#;

fn desk() -> Desk {
    let steps = "{name: few, element: project, with: {fields: [device, oil]}}, {name: end, element: log}";
    Desk::new().with("m.yaml", STREAM.to_owned() + &pipeline("p", steps))
}

#[test]
fn plain_events_need_no_message_and_meet_the_same_condition() {
    let desk = desk().with("e.csv", "device,kind,at,oil\np1,oil,1,80\np1,door,2,open\np2,oil,3,250\n");
    assert_eq!(desk.run("e.csv"), (json!([{"device": "p1", "oil": 80.0}]), vec![]));
}

#[test]
fn sample_messages_are_unpacked_as_on_a_cluster() {
    let rows = json!([{"kind": "oil", "oil": 80}, {"kind": "door"}, {"kind": "oil", "oil": "hot"}]);
    let payload = json!({"sent": 1, "rows": rows});
    let samples = [
        json!({"topic": "plant/p1/data", "payload": payload}),
        json!({"topic": "plant/p2/data", "payload": payload.to_string(), "qos": 1}),
        json!({"topic": "plant/p3/data", "payloadBase64": "/w=="}),
        json!({"topic": "other/p4/data", "payload": payload}),
    ];
    let desk = desk().with("m.jsonl", samples.map(|sample| format!("{sample}\n")).concat());
    let done = desk.penstock("run m.yaml --messages s=m.jsonl --dead-letters dead.jsonl").ok();
    assert_eq!(done.events(), json!([{"device": "p1", "oil": 80.0}, {"device": "p2", "oil": 80.0}]));
    assert!(done.stderr.contains("Read 3 messages") && done.stderr.contains("2 of other kinds"), "{}", done.stderr);
    assert!(done.stderr.contains("1 more left out, on topics outside `plant/+/data`"), "{}", done.stderr);
    let letters = json_lines(&desk.read("dead.jsonl"));
    let source = json!({"streams": ["s"], "key": "plant/p2/data", "event": 2, "events": 3, "line": 2});
    assert_eq!((letters.len(), &letters[1]["source"], &letters[2]["originalBase64"]), (3, &source, &json!("/w==")));

    desk.with("e.jsonl", r#"{"oil": 1}"#).penstock("run m.yaml --messages s=e.jsonl").fails(1, &["line 1", "--input"]);
}
