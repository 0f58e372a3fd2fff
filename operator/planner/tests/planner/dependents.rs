#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use penstock_model::resources::Kind;
use penstock_planner::{Options, ResourceId, Subject};
use serde_json::Value;

use crate::support::*;

const FACTS: &str = "ex:pump a ex:Pump; ex:limit '80 Cel'; ex:colour 'red'. ex:other a ex:Pump; ex:limit '9 Cel'.";
const BY_FACT: &str = "name: hot, element: numeric-filter, \
                       with: {field: v, operator: '>', value: {knowledge: {instance: 'ex:pump', property: 'ex:limit'}}}";

fn lines(documents: &[Value], subject: &Subject) -> Vec<String> {
    let found = workspace(documents).dependents(subject, &Options::default());
    found.iter().map(|it| format!("{}.{} {:?}", it.pipeline.name, it.step.clone().unwrap(), it.reliance)).collect()
}

fn of_stream(documents: &[Value], name: &str) -> Vec<String> {
    lines(documents, &Subject::Stream(ResourceId::new(Kind::EventStream, "default", name)))
}

fn of_term(documents: &[Value], term: &str, property: Option<&str>) -> Vec<String> {
    let read = |text| workspace(documents).resources.knowledge("default").term(text).unwrap();
    lines(documents, &Subject::Term { term: read(term), property: property.map(read) })
}

#[test]
fn a_stream_is_followed_through_exports() {
    let documents = [
        stream("s", ""),
        stream("u", ""),
        pipeline(&[HOT], "exports: [{step: hot, as: hot}]"),
        named_pipeline("second", "hot", &[], "exports: [{step: src, as: again}]"),
        named_pipeline("third", "again", &[LOG], ""),
        named_pipeline("apart", "u", &[LOG], ""),
    ];
    assert_eq!(codes(&documents), [""; 0]);
    assert_eq!(
        of_stream(&documents, "s"),
        ["p.src Reads", r#"second.src Through { stream: "hot" }"#, r#"third.src Through { stream: "again" }"#]
    );
}

#[test]
fn a_standby_counts_though_no_manifest_names_it() {
    let seen = "observes: 'ex:pump', fields: [{name: v, type: float, unit: Cel, means: 'ex:heat'}]";
    let mut reader = pipeline(&[HOT, LOG], "");
    reader["spec"]["steps"][0]["standby"] = "any".into();
    let documents = [knowledge(FACTS), stream("s", seen), stream("spare", seen), stream("u", ""), reader];
    assert_eq!(of_stream(&documents, "spare"), ["p.src Standby"]);
    assert_eq!(of_stream(&documents, "u"), [""; 0]);
    assert!(of_term(&documents, "ex:heat", None).contains(&r#"p.src Described { stream: "s" }"#.to_owned()));
}

#[test]
fn a_fact_counts_only_if_it_is_looked_up() {
    let documents = [knowledge(FACTS), stream("s", ""), pipeline(&[BY_FACT, LOG], "description: 'ex:other'")];
    let by_fact = [r#"p.hot Fact { property: "ex:limit" }"#];
    assert_eq!(of_term(&documents, "ex:pump", None), by_fact);
    assert_eq!(of_term(&documents, "https://example.org/plant#pump", Some("ex:limit")), by_fact);
    assert_eq!(of_term(&documents, "ex:limit", None), by_fact);
    assert_eq!(of_term(&documents, "ex:pump", Some("ex:colour")), [""; 0]);
    assert_eq!(of_term(&documents, "ex:other", None), [""; 0]);
}

#[test]
fn all_of_a_class_counts_for_each_of_its_instances() {
    let sink = probe("parameters: [{name: pumps, instanceOf: 'ex:Pump', many: true, properties: ['ex:limit']}]");
    let step = format!("{PROBE}, with: {{pumps: {{allOf: 'ex:Pump'}}}}");
    let documents = [knowledge(FACTS), stream("s", ""), sink, pipeline(&[&step], "")];
    assert_eq!(of_term(&documents, "ex:other", Some("ex:limit")), [r#"p.end Fact { property: "ex:limit" }"#]);
    assert_eq!(of_term(&documents, "ex:Pump", None), ["p.end Names"]);
}

#[test]
fn a_pipeline_with_errors_still_counts() {
    let documents = [stream("s", ""), pipeline(&["name: end, element: nothing"], "")];
    assert_eq!(of_stream(&documents, "s"), ["p.src Reads"]);
}
