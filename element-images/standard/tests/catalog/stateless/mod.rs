//! Edge cases of the elements that look at one event at a time.

use penstock_planner::Code;
use penstock_standard::Example;
use serde_json::{Value, json};

use crate::harness::{self, Pipeline, assert_alike};

#[test]
fn each_case_gives_its_output() {
    let cases: Vec<Example> =
        serde_saphyr::from_str(concat!(include_str!("cases.yaml"), include_str!("classes.yaml"))).unwrap();
    for case in &cases {
        println!("checking: {}", case.about);
        for (watched, expected) in &case.output {
            let outcome = Pipeline::new(case, watched).run_checked(&case.input, || true);
            assert_alike(&outcome.events, expected, watched);
            assert_eq!(outcome.dead_letters, case.dead_letters);
        }
    }
}

#[test]
fn mistakes_are_refused_when_the_pipeline_is_planned() {
    use Code::*;
    let fields = json!([
        {"name": "t", "type": "float", "unit": "Cel"},
        {"name": "p", "type": "float", "unit": "bar"},
        {"name": "text", "type": "string"},
        {"name": "on", "type": "boolean"},
        {"name": "at", "type": "timestamp"},
        {"name": "lat", "type": "float", "unit": "deg", "means": "geo:lat"},
        {"name": "lon", "type": "float", "unit": "deg", "means": "geo:long"},
    ]);
    let descending = json!([{"below": "80 Cel", "label": "a"}, {"below": "100 °F", "label": "b"}]);
    for (element, with, code) in [
        ("filter", json!({"condition": "t"}), TypeMismatch),
        ("compute", json!({"fields": {"name": "x", "expression": "t + p"}}), UnitMismatch),
        ("compute", json!({"fields": {"name": "x", "expression": "t", "unit": "m"}}), UnitMismatch),
        ("compute", json!({"fields": {"name": "p", "expression": "t"}}), NameClash),
        ("cast", json!({"field": "on", "to": "timestamp"}), TypeMismatch),
        ("cast", json!({"field": "at", "to": "boolean"}), TypeMismatch),
        ("cast", json!({"field": "p", "to": "timestamp"}), UnitMismatch),
        ("text-filter", json!({"field": "text", "operator": "matches", "value": r"\w{100}"}), InvalidParameter),
        ("template", json!({"text": "{q}"}), UnknownField),
        ("label", json!({"field": "t", "ranges": descending, "otherwise": "c"}), InvalidParameter),
        ("route", json!({"routes": {"name": "unmatched", "when": "true"}}), NameClash),
        ("route", json!({"routes": {"name": "a.b", "when": "true"}}), InvalidParameter),
        ("unnest", json!({"field": "t"}), TypeMismatch),
        ("in-polygon", json!({"areas": {"name": "a", "shape": "POINT (1 2)"}}), InvalidParameter),
        ("in-polygon", json!({}), MissingParameter),
    ] {
        let steps: [Value; 3] = [
            json!({"name": "s", "stream": "s"}),
            json!({"name": "tested", "element": element, "with": with}),
            json!({"name": "end", "element": "log", "from": ["s"]}),
        ];
        let example = json!({"about": "", "streams": {"s": {"fields": fields}}, "steps": steps});
        let diagnostics = harness::plan(&serde_json::from_value(example).unwrap(), Vec::new()).diagnostics;
        let codes: Vec<_> = diagnostics.iter().filter(|it| it.is_error()).map(|it| it.code).collect();
        assert_eq!(codes, [code], "{element} with {with}: {diagnostics:#?}");
    }
}
