//! What inference adds to a plan, and that it takes nothing from one that did without it.

use serde_json::{Value, json};

use crate::support::*;

fn with_of(turtle: &str, fields: &str, tested: &str) -> Value {
    let documents = [knowledge(turtle), stream("s", &format!("fields: [{fields}]")), pipeline(&[tested, LOG], "")];
    json!(step(&planned(&documents), "x").with)
}

#[test]
fn a_field_that_meets_a_meaning_by_a_chain_goes_before_one_that_does_by_a_union() {
    let model = knowledge("ex:Heat owl:unionOf (ex:Oil ex:Water) . ex:Air rdfs:subClassOf ex:Heat .");
    let needy = probe("inputs: [{name: in, fields: [{name: level, means: 'ex:Heat'}]}]");
    let (oil, air) = ("{name: oil, type: float, means: 'ex:Oil'}", "{name: air, type: float, means: 'ex:Air'}");
    for (fields, bound) in [(oil.to_owned(), "oil"), (format!("{oil}, {air}"), "air")] {
        let documents =
            [model.clone(), needy.clone(), stream("s", &format!("fields: [{fields}]")), pipeline(&[PROBE], "")];
        assert_eq!(step(&planned(&documents), "end").with["level"], bound);
    }
}

#[test]
fn a_lookup_keeps_its_stated_rows_and_gains_the_inferred_ones_that_it_can_use() {
    let turtle = r#"ex:on owl:inverseOf ex:has . ex:line1 ex:has ex:a, ex:b, ex:c, ex:twin . ex:line2 ex:has ex:c .
        ex:a ex:tag "a" ; ex:on ex:line2 . ex:b ex:tag "b" . ex:c ex:tag "c" . ex:twin ex:tag "a" ."#;
    let lookup =
        "name: x, element: lookup, with: {field: id, by: 'ex:tag', add: {name: line, property: 'ex:on', type: string}}";
    let rows = json!([["a", "https://example.org/plant#line2"], ["b", "https://example.org/plant#line1"]]);
    assert_eq!(with_of(turtle, "{name: id, type: string}", lookup)["table"], rows);
}

#[test]
fn an_inferred_instance_counts_only_if_the_step_can_use_it() {
    let turtle = "ex:deliversTo rdfs:range ex:Depot . ex:van ex:deliversTo ex:b, ex:nowhere .
        ex:a a ex:Depot ; geo:lat 1 ; geo:long 2 . ex:b geo:lat 3 ; geo:long 4 .";
    let fields =
        "{name: lat, type: float, unit: deg, means: 'geo:lat'}, {name: lon, type: float, unit: deg, means: 'geo:long'}";
    let fence = "name: x, element: geofence, with: {center: {allOf: 'ex:Depot'}, radius: 1 km, operation: enter}";
    let with = with_of(turtle, fields, fence);
    let latitudes: Vec<_> =
        with["center"].as_array().unwrap().iter().map(|it| it["latitude"].as_f64().unwrap()).collect();
    assert_eq!(latitudes, [1.0, 3.0]);
}

#[test]
fn a_contradiction_stops_no_pipeline() {
    let model = knowledge("owl:Thing rdfs:subClassOf owl:Nothing . ex:Crash rdfs:subClassOf ex:Problem .");
    let documents = [
        model,
        probe("inputs: [{name: in, eventType: 'ex:Problem'}]"),
        stream("s", "eventType: 'ex:Crash'"),
        pipeline(&[PROBE], ""),
    ];
    assert_eq!(plan(&documents).diagnostics, []);
    assert_eq!(workspace(&documents).review()[0].code.as_str(), "contradiction");
}

#[test]
fn a_class_test_makes_the_plan_depend_on_the_knowledge() {
    let documents = [stream("s", ""), pipeline(&["name: end, element: log, where: 'isA(\"ex:Hot\")'"], "")];
    let outcome = workspace(&documents).resources.plan(&parse(&documents[1]), &Default::default());
    assert!(outcome.diagnostics.iter().all(|it| it.waiting) && outcome.dependencies.knowledge.contains("default"));
}

const ROAD: &str = "ex:Problem owl:disjointUnionOf (ex:Accident ex:Jam) ; rdfs:subClassOf ex:Report .
    ex:Crash rdfs:subClassOf ex:Accident . ex:Patrol rdfs:subClassOf ex:Report ; owl:disjointWith ex:Problem .
    ex:Urgent owl:equivalentClass [owl:intersectionOf (ex:Problem ex:Sudden)] .";

/// Of the steps behind `s`, which has problems, before one that needs a class.
fn is_met(class: &str, steps: &[&str]) -> bool {
    let typed = |name, class| {
        let fields = "[{name: kind, type: string, means: 'rdf:type'}, {name: v, type: float}]";
        stream(name, &format!("eventType: 'ex:{class}', fields: {fields}"))
    };
    let needy = probe(&format!("inputs: [{{name: in, eventType: 'ex:{class}'}}]"));
    let codes = codes(&[knowledge(ROAD), needy, typed("s", "Problem"), typed("o", "Patrol"), pipeline(steps, "")]);
    assert!(codes.is_empty() || codes == ["event-type-mismatch"], "{steps:?}: {codes:?}");
    codes.is_empty()
}

#[test]
fn a_test_for_a_class_meets_a_required_event_type() {
    for (class, condition, expected) in [
        ("Accident", "isA(\"ex:Crash\") && v > 1.0", true),
        ("Accident", "isA(\"ex:Crash\") || v > 1.0", false),
        ("Accident", "isA(\"ex:Crash\") || !isA(\"ex:Jam\")", true),
        ("Accident", "!(isA(\"ex:Jam\") && v > 1.0)", false),
        ("Accident", "kind.isA(\"ex:Accident\") != true", false),
        ("Urgent", "isA(\"ex:Sudden\")", true),
        ("Crash", "isA(\"ex:Accident\")", false),
        ("Crash", "isA(\"ex:Patrol\")", false),
    ] {
        let (own, filter) = (
            format!("{PROBE}, where: '{condition}'"),
            format!("name: f, element: filter, with: {{condition: '{condition}'}}"),
        );
        let earlier = format!("name: f, element: project, with: {{fields: [v]}}, where: '{condition}'");
        for steps in [&[own.as_str()][..], &[filter.as_str(), PROBE], &[earlier.as_str(), PROBE]] {
            assert_eq!(is_met(class, steps), expected, "{class}: {steps:?}");
        }
        assert!(!is_met(class, &[&filter, "name: end, element: probe, from: [f.rejected]"]), "{condition}");
    }
}

#[test]
fn a_union_has_the_classes_that_its_inputs_share() {
    let (other, union) = ("name: other, stream: o", "name: all, element: union, from: [src, other]");
    assert!(is_met("Report", &[other, union, PROBE]));
    assert!(!is_met("Problem", &[other, union, PROBE]));
    assert!(is_met("Problem", &[other, union, "name: end, element: probe, where: '!isA(\"ex:Patrol\")'"]));

    let (jams, crashes) = (stream("s", "eventType: 'ex:Jam'"), stream("o", "eventType: 'ex:Crash'"));
    let asking = pipeline(&[other, union, "name: end, element: log, where: 'isA(\"ex:Problem\")'"], "");
    assert_eq!(codes(&[knowledge(ROAD), jams, crashes, asking]), [""; 0]);
}

#[test]
fn a_misspelt_datatype_is_noted() {
    let notes = workspace(&[knowledge("ex:a rdfs:range xsd:doubel . ex:b rdfs:range xsd:anyURI .")]).review();
    assert!(notes[0].message.ends_with(": 1 `xsd:doubel`, which is no datatype and is taken for text (on `ex:a`)"));
}

#[test]
fn a_class_under_a_mistaken_prefix_is_suggested() {
    let model = knowledge("<https://example.org/plant/Hot> rdfs:subClassOf ex:Fault .");
    let found = plan(&[model, stream("s", ""), pipeline(&["name: end, element: log, where: 'isA(\"ex:Hot\")'"], "")]);
    assert_eq!(found.diagnostics[0].help.as_deref(), Some("did you mean `https://example.org/plant/Hot`?"));
}

#[test]
fn the_size_of_an_integer_type_changes_no_test_for_a_class() {
    let with = |datatype: &str| {
        let range = format!("[owl:onDatatype xsd:{datatype} ; owl:withRestrictions ([xsd:minInclusive 5])]");
        let turtle = format!("ex:Many owl:equivalentClass [owl:onProperty ex:n ; owl:someValuesFrom {range}] .");
        with_of(&turtle, "{name: count, type: integer, means: 'ex:n'}", "name: x, element: classify")
    };
    assert_eq!(with("short"), with("integer"));
}
