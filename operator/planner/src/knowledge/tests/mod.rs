mod documents;
mod reasoning;

use penstock_model::resources::KnowledgeGraphSpec;
use serde_json::json;

use super::*;

fn spec(mut spec: Value) -> KnowledgeGraphSpec {
    spec["prefixes"]["ex"] = "https://example.org/plant#".into();
    serde_json::from_value(spec).unwrap()
}

fn knowledge(specs: &[Value]) -> Knowledge {
    let specs: Vec<_> = specs.iter().cloned().map(spec).collect();
    let (prefixes, problems) = Prefixes::declared(specs.iter().map(|spec| ("plant", spec)));
    assert_eq!(problems, []);
    let graphs = specs.iter().map(|spec| Graph::build("plant", spec, &prefixes, &[]).unwrap()).collect();
    Knowledge::new(prefixes, graphs)
}

fn ex(name: &str) -> Term {
    Prefixes::default().term(&format!("https://example.org/plant#{name}")).unwrap()
}

#[test]
fn terms_are_read_in_every_spelling() {
    let known = knowledge(&[json!({})]);
    for (text, want) in [
        ("ex:pump-1", "https://example.org/plant#pump-1"),
        ("geo:lat", "http://www.w3.org/2003/01/geo/wgs84_pos#lat"),
        ("http://schema.org/name", "https://schema.org/name"),
        ("so:name", "https://schema.org/name"),
        ("urn:dev:7", "urn:dev:7"),
        ("<odd:scheme>", "odd:scheme"),
    ] {
        assert_eq!(known.term(text).unwrap().as_str(), want);
    }
    assert_eq!(known.compact(&ex("pump")), "ex:pump");
    let misspelt = known.term("goe:lat").unwrap_err();
    assert_eq!((misspelt.code(), misspelt.help().unwrap().as_str()), ("unknown-prefix", "did you mean `geo:lat`?"));
    for text in ["temperature", "ex:two words", ""] {
        assert_eq!(known.term(text), Err(TermError::Malformed(text.into())));
    }
}

#[test]
fn of_conflicting_prefixes_the_first_wins() {
    let first = spec(json!({"prefixes": {"p": "urn:first:", "so": "http://schema.org/"}}));
    let second = spec(json!({"prefixes": {"a b": "urn:x:", "geo": "urn:geo:", "p": "urn:second:", "q": "no iri"}}));
    let (prefixes, problems) = Prefixes::declared([("old", &first), ("new", &second)]);
    assert_eq!(prefixes.term("p:x").unwrap().as_str(), "urn:first:x");
    let found: Vec<_> =
        problems.iter().map(|problem| format!("{} {}", problem.graph, problem.path.join("."))).collect();
    assert_eq!(found, ["a b", "geo", "p", "q"].map(|prefix| format!("new spec.prefixes.{prefix}")));
    assert_eq!(problems[2].message, "the prefix `p` is already declared by `old`, as `urn:first:`");
}

#[test]
fn subsumption_crosses_graphs_and_ends_in_cycles() {
    let known = knowledge(&[
        json!({"turtle": "ex:swivel rdfs:subPropertyOf ex:oil . ex:a rdfs:subClassOf ex:b . ex:b rdfs:subClassOf ex:a ."}),
        json!({"turtle": "ex:oil rdfs:subPropertyOf ex:heat . ex:warmth owl:equivalentProperty ex:heat ."}),
    ]);
    for (offered, required, want) in [
        ("swivel", "warmth", true),
        ("warmth", "heat", true),
        ("heat", "oil", false),
        ("a", "b", true),
        ("a", "oil", false),
        ("unheard", "unheard", true),
    ] {
        assert_eq!(known.is_a(&ex(offered), &ex(required)), want, "{offered} as {required}");
    }
}

#[test]
fn a_long_chain_needs_no_recursion() {
    let turtle: String = (0..10_000).map(|step| format!("ex:c{step} rdfs:subClassOf ex:c{} .\n", step + 1)).collect();
    assert!(knowledge(&[json!({"turtle": turtle})]).is_a(&ex("c0"), &ex("c10000")));
}

#[test]
fn instances_include_those_of_subclasses() {
    let known = knowledge(&[json!({
        "turtle": "ex:Park rdfs:subClassOf ex:Hub . ex:west a ex:Hub, ex:Park . [] a ex:Hub .",
        "instances": [{"id": "ex:east", "type": "ex:Park"}, {"id": "ex:tower", "type": "ex:Sight"}, {"id": "ex:bare"}],
    })]);
    assert_eq!(known.instances_of(&ex("Hub")), [ex("east"), ex("west")]);
    assert!(known.is_instance_of(&ex("east"), &ex("Hub")) && !known.is_instance_of(&ex("tower"), &ex("Hub")));
    assert_eq!(known.types(&ex("west")), [ex("Hub"), ex("Park")]);
    assert!(known.knows(&ex("bare")) && !known.knows(&ex("eats")));
    assert_eq!(known.similar_instance(&ex("eats")).unwrap(), "ex:east");
}

#[test]
fn facts_read_as_if_typed() {
    let typed = json!([49.0, 9_007_199_254_740_993_i64, 1e-30, true, "176 °F", "007", "a: b", {"start": "06:00"}]);
    let known = knowledge(&[json!({
        "turtle": r#"
            ex:narrow rdfs:subPropertyOf ex:p .
            ex:forms ex:p 5, 5.5, "x"@en, "many"^^xsd:integer, "1"^^xsd:boolean, "80"^^unit:DEG_C, [] ; ex:narrow 5, 6 .
            ex:quantities ex:p [qudt:numericValue 80 ; qudt:unit unit:DEG_C], ex:limit,
                [qudt:quantityValue [qudt:value 2.5 ; qudt:hasUnit unit:BAR]] .
            ex:limit <http://schema.org/value> 3 ; so:unitCode "MTR" ."#,
        "instances": [
            {"id": "ex:typed", "properties": {"ex:p": typed}},
            {"id": "ex:linked", "properties": {"ex:p": "ex:typed", "ex:nothing": null}},
        ],
    })]);
    let facts = |instance| Value::from(known.facts(&ex(instance), &ex("p")));
    assert_eq!(facts("typed"), typed);
    assert_eq!(facts("linked"), json!([ex("typed").as_str()]));
    assert_eq!(facts("forms"), json!([5, 5.5, "x", "many", true, "80 unit:DEG_C", 6]));
    assert_eq!(facts("quantities"), json!(["80 unit:DEG_C", "3 MTR", "2.5 unit:BAR"]));
    assert_eq!(known.values_of(&ex("narrow")), [(ex("forms"), json!(5)), (ex("forms"), json!(6))]);
    assert_eq!(known.values_of(&ex("p")).len(), 19);
}

#[test]
fn every_problem_of_a_graph_is_placed() {
    let spec = spec(json!({
        "turtle": "ex:a ex:b ex:c .\nex:a exx:b ex:c .",
        "instances": [{"id": "ex:fine"}, {"id": "pump", "properties": {"goe:lat": 1}}],
        "documents": [{"configMap": {"name": "files", "key": "a.ttl"}}, {"configMap": {"name": "gone", "key": "b.ttl"}}],
    }));
    let problems = Graph::build("plant", &spec, &Prefixes::default(), &[Some(b"\n\nex:a ex:b 1 ."), None]).unwrap_err();
    let found: Vec<_> = problems.iter().map(|problem| (problem.path.join("."), problem.code, problem.line)).collect();
    let want = [
        ("spec.turtle", "unknown-prefix", Some(2)),
        ("spec.instances.1.id", INVALID, None),
        ("spec.instances.1.properties.goe:lat", "unknown-prefix", None),
        ("spec.documents.0", "unknown-prefix", Some(3)),
        ("spec.documents.1", INVALID, None),
    ];
    assert_eq!(found, want.map(|(path, code, line)| (path.to_owned(), code, line)));
    assert_eq!(problems[0].message, "cannot read line 2 of `turtle`: unknown prefix `exx` in `exx:`");
    assert_eq!(problems[0].help.as_deref(), Some("did you mean `ex:`?"));
}
