use std::fmt::Write;

use serde_json::{Value, json};

use super::{ex, knowledge};
use crate::knowledge::{Knowledge, Membership::*, Node, built_in, node};

fn model(turtle: &str) -> Knowledge {
    knowledge(&[json!({"turtle": turtle})])
}

fn names(values: Vec<Value>) -> Vec<String> {
    values.iter().map(|it| it.as_str().unwrap().replace("https://example.org/plant#", "")).collect()
}

fn speed(facet: &str, bound: &str) -> String {
    let range = format!("[owl:onDatatype xsd:double ; owl:withRestrictions ([xsd:{facet} \"{bound}\"])]");
    format!("[owl:onProperty ex:speed ; owl:someValuesFrom {range}]")
}

#[test]
fn classes_follow_from_their_axioms() {
    let known = model(&format!(
        "ex:Problem owl:disjointUnionOf (ex:Accident ex:Jam ex:Works) .
        ex:Urgent owl:equivalentClass [owl:intersectionOf (ex:Problem ex:Sudden)] .
        ex:Crash rdfs:subClassOf ex:Accident, ex:Sudden .
        ex:Fine owl:complementOf ex:Problem .
        ex:Patrol owl:disjointWith ex:Accident, ex:Jam, ex:Works .
        ex:Planned rdfs:subClassOf ex:Problem, [owl:complementOf [owl:unionOf (ex:Accident ex:Jam)]] .
        ex:Absurd rdfs:subClassOf ex:Jam, ex:Works .
        ex:speed a owl:FunctionalProperty ; rdfs:domain ex:Reading ; qudt:hasUnit unit:KiloM-PER-HR .
        ex:Slow owl:equivalentClass {} . ex:Crawling owl:equivalentClass {} . ex:Fast owl:equivalentClass {} .",
        speed("maxExclusive", "40"),
        speed("maxInclusive", "10 mph"),
        speed("minInclusive", "40 km/h"),
    ));
    for (offered, wanted, answer) in [
        ("Jam", "Problem", Always),
        ("Problem", "Jam", Sometimes),
        ("Crash", "Urgent", Always),
        ("Accident", "Urgent", Sometimes),
        ("Crash", "Jam", Never),
        ("Patrol", "Fine", Always),
        ("Jam", "Fine", Never),
        ("Planned", "Works", Always),
        ("Absurd", "Sudden", Never),
        ("Crawling", "Slow", Always),
        ("Slow", "Crawling", Sometimes),
        ("Crawling", "Fast", Never),
        ("Fast", "Reading", Always),
        ("Unheard", "Problem", Sometimes),
    ] {
        assert_eq!(known.membership(&ex(offered), &ex(wanted)), answer, "{offered} as {wanted}");
    }
}

#[test]
fn facts_follow_the_axioms_of_their_properties_and_stated_ones_go_first() {
    let known = model(
        "ex:partOf a owl:TransitiveProperty ; owl:inverseOf ex:hasPart ; rdfs:range ex:Whole .
        ex:beside a owl:SymmetricProperty ; rdfs:domain ex:Machine . ex:boltedTo rdfs:subPropertyOf ex:partOf .
        ex:Critical owl:equivalentClass [owl:onProperty ex:partOf ; owl:hasValue ex:plant] .
        ex:seal ex:boltedTo ex:pump . ex:line ex:hasPart ex:pump ; ex:partOf ex:plant .
        ex:pump ex:beside ex:fan . ex:motor ex:beside ex:pump .",
    );
    let facts = |instance, property| names(known.facts(&ex(instance), &ex(property)));
    assert_eq!(facts("pump", "partOf"), ["line"]);
    assert_eq!(facts("fan", "beside"), ["pump"]);
    assert_eq!(facts("pump", "beside"), ["fan"]);
    assert_eq!(names(known.all_facts(&ex("pump"), &ex("beside"))), ["fan", "motor"]);
    assert_eq!(names(known.all_facts(&ex("seal"), &ex("partOf"))), ["pump", "line", "plant"]);
    assert_eq!(known.instances_of(&ex("Machine")), ["fan", "motor", "pump"].map(ex));
    assert_eq!(known.instances_of(&ex("Whole")), ["line", "plant", "pump"].map(ex));
    assert_eq!(known.instances_of(&ex("Critical")), ["line", "pump", "seal"].map(ex));
    assert!(known.knows_of(&ex("fan")) && !known.knows(&ex("fan")));
    assert_eq!(known.as_stated().instances_of(&ex("Machine")), []);

    let all = known.triples(None, None, None, usize::MAX).unwrap();
    for [s, p, o] in &all {
        for mask in 1..8 {
            let asked = [(1, s), (2, p), (4, o)].map(|(bit, part)| (mask & bit != 0).then_some(part));
            let fits = |triple: &&[Node; 3]| asked.iter().zip(*triple).all(|(a, b)| a.is_none_or(|a| a == b));
            let found = known.triples(asked[0], asked[1], asked[2], usize::MAX).unwrap();
            assert_eq!(found.len(), all.iter().filter(fits).count(), "{asked:?}");
        }
    }
}

#[test]
fn a_contradiction_is_reported_once_and_only_if_it_is_one() {
    let said = |turtle| Vec::from_iter(model(turtle).review("default", |_| None).into_iter().map(|it| it.message));
    for (turtle, what) in [
        (
            "ex:v rdfs:range xsd:float . ex:A rdfs:subClassOf [owl:onProperty ex:v ; owl:someValuesFrom xsd:string] .",
            "nothing can be a `ex:A`",
        ),
        (
            "ex:p1 a ex:Pump . ex:Pump owl:disjointWith ex:Fan . ex:A rdfs:subClassOf
                [owl:onProperty ex:of ; owl:hasValue ex:p1], [owl:onProperty ex:of ; owl:allValuesFrom ex:Fan] .",
            "nothing can be a `ex:A`",
        ),
        (
            "ex:p1 a ex:Pump . ex:Pump owl:disjointWith ex:Fan . ex:drives rdfs:range ex:Fan . ex:x ex:drives ex:p1 .
            ex:A owl:equivalentClass [owl:onProperty ex:of ; owl:hasValue ex:p1] .",
            "`ex:p1` is a `ex:Pump`",
        ),
        (
            "ex:v a owl:FunctionalProperty . ex:x a ex:A ; ex:v 1, 2 .
            ex:A rdfs:subClassOf [owl:onProperty ex:v ; owl:maxQualifiedCardinality 1 ; owl:onDataRange xsd:int] .",
            "`ex:x` has `1` and `2`",
        ),
    ] {
        let said = said(turtle);
        assert!(said.len() == 1 && said[0].contains(what), "{said:?}");
    }
    let sound = r#"ex:v rdfs:range xsd:double . ex:x ex:v "INF"^^xsd:double .
        ex:A rdfs:subClassOf [owl:onProperty ex:v ; owl:someValuesFrom xsd:integer] ."#;
    assert_eq!(said(sound), [""; 0]);
}

#[test]
fn a_long_chain_is_walked_once() {
    let mut turtle = "ex:feeds a owl:TransitiveProperty . ex:n5000 a ex:Sea .
        ex:Draining owl:equivalentClass [owl:onProperty ex:feeds ; owl:someValuesFrom ex:Sea] ."
        .to_owned();
    (0..5_000).for_each(|at| write!(turtle, "ex:n{at} ex:feeds ex:n{} .", at + 1).unwrap());
    let known = model(&turtle);
    assert_eq!(known.instances_of(&ex("Draining")).len(), 5_000);
    assert_eq!(known.triples(None, Some(&node(&ex("feeds"))), None, 10_000), None);
    assert_eq!(known.triples(Some(&node(&ex("n0"))), Some(&built_in("rdf:type")), None, 10).unwrap().len(), 1);
    assert_eq!(known.review("default", |_| None), []);
}

#[test]
fn fields_are_derived_from_a_class() {
    let known = model(
        r#"ex:at rdfs:range xsd:dateTime . ex:Event rdfs:subClassOf [owl:onProperty ex:at ; owl:cardinality 1] .
        ex:heat rdfs:domain [owl:unionOf (ex:Reading ex:Alarm)] ; qudt:hasUnit unit:DEG_C ; rdfs:comment "Of the oil." ;
            rdfs:subPropertyOf ex:value ;
            rdfs:range [owl:onDatatype xsd:double ; owl:withRestrictions ([xsd:maxInclusive "212 °F"])] .
        ex:value rdfs:domain ex:Event . ex:cause rdfs:domain ex:Alarm .
        ex:Reading rdfs:subClassOf ex:Event,
            [owl:onProperty ex:state ; owl:allValuesFrom [owl:oneOf ("on" "off")]],
            [owl:onProperty ex:code ; owl:minQualifiedCardinality 2 ; owl:onDataRange xsd:int] ."#,
    );
    let expected = json!([
        {"name": "at", "type": "timestamp", "means": "ex:at"},
        {"name": "heat", "type": "float", "description": "Of the oil.", "means": "ex:heat", "unit": "unit:DEG_C",
            "optional": true, "range": {"max": 100.0}},
        {"name": "state", "type": "string", "means": "ex:state", "optional": true, "oneOf": ["on", "off"]},
        {"name": "code", "type": "list", "means": "ex:code", "items": {"type": "integer"}},
    ]);
    assert_eq!(json!(known.fields_of(&ex("Reading"))), expected);
}
