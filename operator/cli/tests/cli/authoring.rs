//! The commands that help to write manifests.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::{Desk, pipeline, resource, stream};

const ALARM: &str = "description: Rings when it is hot.
  role: sink
  image: example.org/alarm:1
  inputs: [{name: in, fields: [{name: heat, type: number, unit: Cel, description: What it watches.}]}]
  parameters: [{name: tone, oneOf: [high, low], default: low}]";

fn plant() -> Desk {
    let steps = "{name: ring, element: alarm, with: {heat: v}}";
    let streams = stream("s", "{name: v, type: float, unit: °F}") + &stream("words", "{name: w, type: string}");
    Desk::new().with("m.yaml", streams + &resource("PipelineElement", "alarm", ALARM) + &pipeline("p", steps))
}

fn named<'a>(list: &'a Value, name: &str) -> &'a Value {
    list.as_array().unwrap().iter().find(|each| each["name"] == name).unwrap()
}

#[test]
fn the_plan_in_words() {
    assert_snapshot!(plant().penstock("plan m.yaml --partitions s=4").ok().stdout);
}

#[test]
fn the_plan_as_json_ld() {
    let graph = plant().penstock("plan m.yaml -o jsonld --kafka kafka.example:9092").ok();
    assert!(graph.json()["@context"].is_object() && graph.stdout.contains("kafka.example:9092"));
}

#[test]
fn the_catalog_has_standard_elements_and_ones_own() {
    let all = plant().penstock("catalog m.yaml -o json").ok().json();
    assert_eq!(named(&all["elements"], "alarm")["spec"]["role"], "sink");
    assert_eq!(named(&all["elements"], "rename")["spec"]["role"], "processor");
    assert_snapshot!(plant().penstock("catalog alarm m.yaml").ok().stdout);
    assert!(plant().penstock("catalog rename").ok().stdout.contains("element: rename"));
    plant().penstock("catalog renam").fails(2, &["did you mean `rename`"]);
}

#[test]
fn suggestions_give_their_reasons() {
    let elements = &plant().penstock("suggest m.yaml --after src -o json").ok().json()["suggestions"];
    assert_eq!((&elements[0]["name"], &elements[0]["uses"]), (&json!("alarm"), &json!(1)));
    assert_eq!(named(elements, "text-filter")["fits"], false);
    assert_snapshot!(plant().penstock("suggest m.yaml --streams-for alarm").ok().stdout);
}

#[test]
fn every_code_is_explained() {
    let codes = Desk::new().penstock("explain -o json").ok().json();
    assert!(codes["codes"].as_array().unwrap().len() > 20);
    assert!(Desk::new().penstock("explain no-sink").ok().stdout.contains("kafka-publisher"));
}

#[test]
fn descriptions_come_back_from_rdf() {
    let plan = plant().penstock("plan m.yaml -o json").ok().stdout;
    for (syntax, file) in [("turtle", "d.ttl"), ("jsonld", "d.jsonld")] {
        let desk = Desk::new().with(file, plant().penstock(&format!("export m.yaml -o {syntax}")).ok().stdout);
        for form in ["text", "json"] {
            let manifests = desk.penstock(&format!("import {file} -o {form}")).ok().stdout;
            assert_eq!(desk.piped(["plan", "-", "-o", "json"], &manifests).ok().stdout, plan);
        }
    }
}

#[test]
fn a_query_sees_the_descriptions() {
    let desk = plant().with("q.rq", "SELECT (COUNT(?s) AS ?n) { ?s a epa:EventStream }").with("bad.rq", "SELECT");
    assert_eq!(desk.penstock("sparql @q.rq m.yaml -o json").ok().json()["results"]["bindings"][0]["n"]["value"], "2");
    desk.penstock("sparql @bad.rq m.yaml").fails(1, &["query"]);
}

#[test]
fn the_schema_is_recursive_and_knows_each_elements_keys() {
    let definitions = &plant().penstock("schema m.yaml").ok().json()["definitions"];
    assert_eq!(definitions["Field"]["properties"]["fields"]["items"], json!({"$ref": "#/definitions/Field"}));
    let mut cases = definitions["Step"]["allOf"].as_array().unwrap().iter();
    let alarm = cases.find(|case| case["if"]["properties"]["element"]["const"] == "alarm").unwrap();
    assert_eq!(alarm["then"]["properties"]["with"]["properties"]["tone"]["examples"], json!(["high", "low"]));
}

#[test]
fn completions_know_the_options() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(Desk::new().penstock(&format!("completions {shell}")).ok().stdout.contains("dead-letters"));
    }
}

#[test]
fn the_manual_has_a_page_for_each_element() {
    let desk = Desk::new();
    desk.penstock("generate .").ok();
    for element in penstock_connectors::descriptions() {
        assert!(desk.read("docs/elements/README.md").contains(&format!("({}.md)", element.name)));
        assert!(desk.read(&format!("docs/elements/{}.md", element.name)).contains("## Example"));
    }
    assert!(desk.read("docs/cli-reference.md").contains("--dead-letters <FILE>"));
}

#[test]
fn the_reasons_of_dead_letters_are_explained() {
    for reason in ["undecodable", "out-of-range", "late", "future", "failed", "refused"] {
        assert!(Desk::new().penstock(&format!("explain {reason}")).ok().stdout.contains("A dead letter"));
    }
}

#[test]
fn the_catalog_is_searched_by_words() {
    let found = plant().piped(["catalog", "Ring hot", "m.yaml", "-o", "json"], "").ok().json();
    let names: Vec<_> = found["elements"].as_array().unwrap().iter().map(|each| &each["name"]).collect();
    assert_eq!(names, ["alarm"]);
}

#[test]
fn several_inputs_are_said_to_be_under_their_ports() {
    assert!(Desk::new().penstock("catalog join").ok().stdout.contains("those of each input"));
    assert!(Desk::new().penstock("catalog union").ok().stdout.contains("those of its input"));
}

#[test]
fn the_plan_shows_expressions_as_written() {
    let steps =
        "{name: twice, element: compute, with: {fields: [{name: w, expression: v * 2}]}}, {name: end, element: log}";
    let desk = Desk::new().with("m.yaml", stream("s", "{name: v, type: integer}") + &pipeline("p", steps));
    let plan = desk.penstock("plan m.yaml").ok().stdout;
    assert!(plan.contains("v * 2") && !plan.contains("program"), "{plan}");
}
