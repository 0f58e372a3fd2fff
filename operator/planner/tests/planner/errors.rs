//! The text of every diagnostic. After a change of wording, review it with `cargo insta review`.

use std::fmt::Write;

use penstock_planner::{Code, Options};
use serde_json::{Value, json};

use crate::support::*;

const FACTS: &str = r#"
    ex:oil rdfs:subPropertyOf ex:temperature . ex:Accident rdfs:subClassOf ex:Problem . ex:Quay a rdfs:Class .
    ex:depot a geo:Point ; geo:lat 49.0 ; geo:long 8.4 . ex:half a geo:Point ; geo:lat 49.0 .
    ex:moon geo:lat 100 ; geo:long 0 .
    ex:pump a ex:Pump ; ex:tag "a" ; ex:maker "m" ; ex:limit "3 bar" . ex:fan ex:maker "m" ; ex:limit "2 bar" ."#;

/// A case gives the `steps` that follow `src` or a `query`, what differs in the `pipeline`, the streams `s` (`stream`) and `u`
/// (`other`) and the `element` `probe`, `more` documents, and the topic `grants`.
fn documents(case: &Value) -> Vec<Value> {
    let inside = |key: &str| {
        let text = case.get(key).map_or("{}".to_owned(), Value::to_string);
        text[1..text.len() - 1].to_owned()
    };
    let mut documents = vec![knowledge(FACTS), stream("s", &inside("stream")), stream("u", &inside("other"))];
    documents.extend(case.get("element").map(|_| probe(&inside("element"))));
    if let Some(steps) = case.get("steps").and_then(Value::as_array) {
        let mut pipeline = pipeline(&[], &inside("pipeline"));
        pipeline["spec"]["steps"] = [json!({"name": "src", "stream": "s"})].iter().chain(steps).cloned().collect();
        documents.push(pipeline);
    }
    documents.extend(case.get("query").map(|query| resource("Pipeline", "p", json!({"query": query}))));
    documents.extend(case.get("more").and_then(Value::as_array).into_iter().flatten().cloned());
    documents
}

fn report(cases: &str) -> String {
    let mut report = String::new();
    for (name, case) in yaml(cases).as_object().into_iter().flatten() {
        let topic_grants = serde_json::from_value(case["grants"].clone()).unwrap_or_default();
        let workspace = workspace(&documents(case));
        let mut diagnostics = workspace.plan(&Options { topic_grants, ..Options::default() }).diagnostics;
        diagnostics.extend(workspace.review());
        assert!(!diagnostics.is_empty(), "nothing is said about {name}");
        _ = writeln!(report, "# {name}");
        for it in diagnostics {
            _ = writeln!(report, "{it}\n  at {}{}", it.path, if it.waiting { ", waiting" } else { "" });
        }
        report.push('\n');
    }
    report
}

#[test]
fn every_code_has_its_wording_pinned() {
    let reports = [
        ("manifests", report(include_str!("errors/manifests.yaml"))),
        ("graphs", report(include_str!("errors/graphs.yaml"))),
        ("matching", report(include_str!("errors/matching.yaml"))),
        ("parameters", report(include_str!("errors/parameters.yaml"))),
        ("contexts", report(include_str!("errors/contexts.yaml"))),
        ("queries", report(include_str!("errors/queries.yaml"))),
        ("brokers", report(include_str!("errors/brokers.yaml"))),
        ("messages", report(include_str!("errors/messages.yaml"))),
        ("formats", report(include_str!("errors/formats.yaml"))),
        ("ontologies", report(include_str!("errors/ontologies.yaml"))),
        ("operations", report(include_str!("errors/operations.yaml"))),
        ("sparql", report(include_str!("errors/sparql.yaml"))),
    ];
    for (name, report) in &reports {
        insta::with_settings!({snapshot_path => "errors", prepend_module_to_snapshot => false, omit_expression => true}, {
            insta::assert_snapshot!(*name, report);
        });
    }
    // Only the command line gives these two, and its tests pin them.
    for code in Code::ALL.iter().filter(|code| !matches!(code, Code::InvalidTest | Code::NotExportable)) {
        assert!(reports.iter().any(|(_, report)| report.contains(&format!("[{code}]"))), "no case gives {code}");
    }
}

#[test]
fn strict_makes_errors_of_warnings() {
    let workspace = workspace(&[stream("s", ""), pipeline(&[&HOT.replace("80 Cel", "80"), LOG], "")]);
    assert!(!workspace.plan(&Options::default()).has_errors());
    let strict = workspace.plan(&Options { strict: true, ..Options::default() });
    assert!(strict.has_errors() && strict.pipelines.is_empty());
}

#[test]
fn a_broken_stream_is_reported_once_at_its_own_document() {
    let plan = plan(&[pipeline(&[LOG], ""), stream("s", "key: [nope]"), named_pipeline("q", "s", &[LOG], "")]);
    assert_eq!(plan.diagnostics.iter().map(|it| it.document).collect::<Vec<_>>(), [Some(1)]);
}

#[test]
fn a_broken_graph_causes_no_errors_but_its_own() {
    let hot = HOT.replace("80 Cel", "{knowledge: {instance: 'ex:pump', property: 'ex:limit'}}");
    assert_eq!(
        codes(&[knowledge("ex:pump ex:limit"), stream("s", ""), pipeline(&[&hot, LOG], "")]),
        ["invalid-manifest"]
    );
}

#[test]
fn other_products_documents_are_passed_over() {
    let documents = ["{apiVersion: tekton.dev/v1, kind: Pipeline}", "{apiVersion: v1, kind: Service}", "[1]", "text"];
    assert!(codes(&documents.map(yaml)).is_empty());
}
