//! The connectors, as far as they go without a server.

use penstock_model::resources::Role;
use penstock_standard::Example;
use serde_json::{Value, json};

use crate::{Desk, pipeline, resource, stream};

#[test]
fn every_example_plans_without_a_warning_and_gives_what_it_shows() {
    for connector in penstock_connectors::descriptions().skip(penstock_standard::descriptions().len()) {
        let (name, example) = (connector.name, Example::parse(connector.example).unwrap());
        let manifests = json!({"apiVersion": "v1", "kind": "List", "items": example.manifests()});
        let mut desk = Desk::new().with("m.json", manifests.to_string());
        let plan = desk.penstock("plan m.json --strict -o json");
        assert_eq!(plan.json()["diagnostics"], json!([]), "{name}");
        assert!(plan.stdout.contains(&format!("\"{name}\"")), "the example of {name} does not use it");

        let mut inputs = String::new();
        for (stream, events) in &example.input {
            desk = desk.with(&format!("{stream}.json"), Value::from(events.clone()).to_string());
            inputs += &format!(" --input {stream}={stream}.json");
        }
        let description: Value = serde_saphyr::from_str(connector.manifest).unwrap();
        if description["spec"]["role"] == json!(Role::Processor) {
            desk.penstock(&format!("run m.json{inputs}")).fails(1, &[name, "--live"]);
            continue;
        }
        for (step, shown) in &example.output {
            let printed = desk.penstock(&format!("run m.json{inputs} --print {step}")).ok().events();
            assert_eq!(as_floats(printed), as_floats(shown.clone().into()), "{name}");
        }
    }
}

/// An example may write 1 where a float is printed as 1.0.
fn as_floats(value: Value) -> Value {
    match value {
        Value::Number(number) => json!(number.as_f64()),
        Value::Array(items) => items.into_iter().map(as_floats).collect(),
        Value::Object(entries) => entries.into_iter().map(|(key, value)| (key, as_floats(value))).collect(),
        other => other,
    }
}

#[test]
fn a_live_publisher_needs_a_broker_and_takes_its_secrets_from_a_folder() {
    let publishing = stream("s", "{name: v, type: integer}")
        + &pipeline("p", "{name: end, element: mqtt-publisher, with: {topic: alerts}}");
    let login = "credentials: {username: {name: login, key: user}, password: {name: login, key: password}}";
    let broker = resource("Broker", "field", &format!("{{protocol: mqtt, address: '127.0.0.1:1', {login}}}"));
    let desk = Desk::new().with("m.yaml", publishing).with("broker.yaml", broker).with("s.jsonl", r#"{"v": 1}"#);
    assert_eq!(desk.run("s.jsonl").0, json!([{"v": 1}]));
    desk.penstock("run m.yaml --input s=s.jsonl --live").fails(1, &["step `end`", "no Broker"]);
    desk.with("keys/login/user", "plant")
        .penstock("run m.yaml broker.yaml --input s=s.jsonl --live --secrets keys")
        .fails(1, &["the key `password` of Secret `login`", "DIR/login/password"]);
}

#[test]
fn a_second_broker_is_no_safe_change_for_a_stream_that_names_none() {
    let broker = |name| resource("Broker", name, "{protocol: mqtt, address: 'localhost:1883'}");
    let stream =
        resource("EventStream", "s", "{fields: [{name: v, type: integer}], grounding: {protocol: mqtt, topic: s}}");
    let desk = Desk::new().with("old.yaml", stream + &broker("a")).with("more.yaml", broker("b"));
    let diff = desk.penstock("diff old.yaml more.yaml --against old.yaml");
    assert!(diff.status == 3 && diff.stdout.contains("`grounding.broker`"), "{diff:?}");
}
