use std::{fs, path::Path};

use proptest::{
    collection::{btree_map, vec},
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};

use super::{
    super::{
        mapping::{Form, KEYS, QUALITIES},
        shapes::{KINDS, Key, SHAPES, Shape},
    },
    Syntax, Value, assert_defined, document, export, import, json, knowledge, manifest, plant,
};

fn assert_round_trip(manifests: &[Value]) {
    assert_defined(&document(manifests, &[], &knowledge()).unwrap());
    for syntax in [Syntax::JsonLd, Syntax::Turtle] {
        let text = export(manifests, &[], &knowledge(), syntax).unwrap();
        let mut back = import("description", text.as_bytes()).unwrap();
        back.retain(|manifest| manifest["kind"] != "KnowledgeGraph");
        assert_eq!(back, manifests, "{text}");
    }
}

fn import_turtle(statements: &str) -> Result<Vec<Value>, String> {
    let text = format!(
        "@prefix epa: <https://penstock.dev/ns/epa#> . @prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
        <urn:it> epa:name 'it' ; {statements} ."
    );
    import("it.ttl", text.as_bytes()).map_err(|error| error.message)
}

#[test]
fn the_standard_catalog_comes_back_unchanged() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../element-images/standard/src/elements");
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path().join("element.yaml"));
    let texts: Vec<_> = files.filter_map(|file| fs::read_to_string(file).ok()).collect();
    assert!(texts.len() > 15);
    for text in texts {
        assert_round_trip(&[super::yaml(&text)]);
    }
}

#[test]
fn an_import_brings_the_prefixes_that_it_needs() {
    assert_round_trip(&plant());
    let text = export(&plant(), &[], &knowledge(), Syntax::JsonLd).unwrap();
    let prefixes = json!({"prefixes": {"ex": "https://example.org/plant#"}});
    let imported = import("plant.jsonld", text.as_bytes()).unwrap();
    assert_eq!(imported.last(), Some(&manifest("KnowledgeGraph", "pump-prefixes", prefixes)));
}

#[test]
fn an_edit_to_the_rdf_wins_over_the_old_spelling() {
    let text = export(&plant()[..1], &[], &knowledge(), Syntax::Turtle).unwrap();
    let text = text.replace("quantityValue 0.5", "quantityValue 0.25").replace("Property ex:oil", "Property ex:water");
    let field = &import("pump.ttl", text.as_bytes()).unwrap()[0]["spec"]["fields"][0];
    assert_eq!(field["quality"]["accuracy"], "0.25 Cel");
    assert_eq!(field["means"], "https://example.org/plant#water");
}

#[test]
fn classes_alone_tell_role_and_strategy() {
    let statements = "a epa:SemanticEventProducer ; epa:hasOutputStrategy [a epa:FixedOutput ; epa:name 'out']";
    let spec = json!({"role": "source", "outputs": [{"name": "out", "strategy": "fixed"}]});
    assert_eq!(import_turtle(statements).unwrap(), [manifest("PipelineElement", "it", spec)]);
}

#[test]
fn a_description_that_makes_no_manifest_is_refused() {
    let doubling: String = (0..40).map(|n| format!(". _:n{n} rdf:first _:n{0} ; rdf:rest (_:n{0}) ", n + 1)).collect();
    let doubling =
        format!("a epa:EventStream ; epa:key _:n0 {doubling} . _:n40 rdf:first '{}' ; rdf:rest ()", "x".repeat(9999));
    for (statements, want) in [
        ("a epa:Step", "describes no stream"),
        ("a epa:EventStream ; epa:observes <urn:a>, <urn:b>", "several values"),
        ("a epa:EventStream ; epa:obsreves <urn:a>", "not in this version's vocabulary"),
        ("a epa:EventStream ; epa:hasGrounding 'kafka'", "where a node is needed"),
        ("a epa:EventStream ; epa:hasSchema _:f . _:f epa:hasEventProperty _:f", "contains itself"),
        ("a epa:EventStream ; epa:key _:l . _:l rdf:first 1 ; rdf:rest _:l", "list that ends"),
        (&doubling, "more than 16 MiB"),
    ] {
        let error = import_turtle(statements).unwrap_err();
        assert!(error.contains(want), "{error}");
    }
}

#[test]
fn a_key_without_a_term_is_not_dropped_silently() {
    let error = export(&[manifest("EventStream", "s", json!({"feilds": []}))], &[], &knowledge(), Syntax::Turtle);
    assert_eq!(error.unwrap_err().message, "cannot describe EventStream `s`: `feilds` is no key of `spec`");
}

#[test]
fn the_mapping_fits_the_resources() {
    for (shapes, key, ..) in KEYS {
        assert!(shapes.iter().all(|shape| SHAPES[*shape].keys.contains_key(*key)), "{key}");
    }
    for (name, shape) in &*SHAPES {
        let predicates: std::collections::HashSet<_> = shape.keys.values().map(|key| &key.predicate).collect();
        assert_eq!(predicates.len(), shape.keys.len(), "two keys of {name} share a predicate");
    }
}

fn scalar() -> impl Strategy<Value = Value> {
    prop_oneof![
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        any::<u64>().prop_map(Value::from),
        (-9..9).prop_map(|whole| f64::from(whole).into()),
        prop::num::f64::NORMAL.prop_map(Value::from),
        "(?s).{0,6}".prop_map(Value::from),
        select(vec![
            "ex:oil",
            "geo:lat",
            "http://schema.org/name",
            "urn:x",
            "{means}",
            "@id",
            "80°C",
            "1e3 m/h",
            "list"
        ])
        .prop_map(Value::from),
    ]
}

fn free_value() -> impl Strategy<Value = Value> {
    scalar().prop_recursive(2, 6, 3, |inner| {
        let inner = prop_oneof![5 => inner, 1 => Just(Value::Null)];
        prop_oneof![
            vec(inner.clone(), 0..3).prop_map(Value::from),
            btree_map("@?.{0,3}", inner, 0..3).prop_map(Value::from_iter)
        ]
    })
}

/// Some of a shape's keys, with any values that their forms allow.
fn object(shape: &'static Shape, depth: usize) -> BoxedStrategy<Value> {
    let has_only_parts = shape.keys.values().all(|key| key.part().is_some());
    let keys: Vec<_> =
        shape.keys.iter().filter(|(_, key)| depth < 3 || has_only_parts || key.part().is_none()).collect();
    let entry = select(keys).prop_flat_map(move |(name, key)| (Just(name.clone()), stated(key, depth)));
    vec(entry, 1..8).prop_map(Value::from_iter).boxed()
}

fn stated(key: &Key, depth: usize) -> BoxedStrategy<Value> {
    let quality = || select(QUALITIES.map(|(name, _)| name).to_vec());
    match key.form {
        Form::Value | Form::Term | Form::Datatype => free_value().boxed(),
        Form::Part => object(key.part().unwrap(), depth + 1),
        Form::Parts | Form::Schema => vec(object(key.part().unwrap(), depth + 1), 1..4).prop_map(Value::from).boxed(),
        Form::Entries => btree_map(".{0,3}", free_value(), 1..3).prop_map(Value::from_iter).boxed(),
        Form::Qualities => btree_map(quality(), scalar(), 1..3).prop_map(Value::from_iter).boxed(),
        Form::Bounds(_) => {
            let bounds = btree_map(select(vec!["min", "max"]), scalar(), 1..3).prop_map(Value::from_iter);
            btree_map(quality(), bounds, 1..3).prop_map(Value::from_iter).boxed()
        }
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::with_cases(150) })]

    #[test]
    fn any_description_comes_back_unchanged(
        (kind, mut spec) in select(KINDS.to_vec()).prop_flat_map(|(kind, shape, _)| (Just(kind), object(&SHAPES[shape], 0))),
        name in ".{1,4}",
    ) {
        if kind.name().ends_with("Element") {
            spec["role"] = "processor".into();
        }
        let mut manifest = manifest(kind.name(), &name, spec);
        manifest["metadata"]["labels"] = json!({"app.example.org/site": name});
        assert_round_trip(&[manifest]);
    }
}
