use std::{io::Write, path::Path};

use flate2::{Compression, write::GzEncoder};
use proptest::{
    prelude::*,
    sample::{Index, select},
    test_runner::{Config, RngSeed},
};

use super::*;

/// The same fact in each syntax.
const DOCUMENTS: [(&str, &str); 4] = [
    ("a.ttl", "# (((\n@prefix p: <https://example.org/plant#> .\np:oil p:limit \"80 Cel\" ."),
    ("a.nt", "<https://example.org/plant#oil> <https://example.org/plant#limit> \"80 Cel\" ."),
    ("a.jsonld", r#"[{"@context": {"p": "https://example.org/plant#"}, "@id": "p:oil", "p:limit": "80 Cel"}]"#),
    (
        "a.rdf",
        r#"<?xml version="1.0"?><!DOCTYPE rdf:RDF [<!ENTITY p "https://example.org/plant#">]>
        <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:p="https://example.org/plant#">
          <rdf:Description rdf:about="&p;oil"><p:limit>80 Cel</p:limit></rdf:Description>
        </rdf:RDF>"#,
    ),
];

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn read(name: &str, bytes: &[u8]) -> Knowledge {
    Knowledge::new(Prefixes::default(), vec![Graph::from_document(name, bytes).unwrap()])
}

#[test]
fn every_syntax_loads_plain_or_zipped_named_or_not() {
    for (name, text) in DOCUMENTS {
        let marked = format!("\u{feff}{text}");
        let zipped = gzip(marked.as_bytes());
        for (name, bytes) in [(name, text.as_bytes()), ("a.owl", marked.as_bytes()), (&format!("{name}.gz"), &zipped)] {
            assert_eq!(read(name, bytes).facts(&ex("oil"), &ex("limit")), ["80 Cel"], "{text}");
        }
    }
}

#[test]
fn other_encodings_are_read_where_the_document_says_so() {
    let xml = |name| DOCUMENTS[3].1.replace("?>", &format!(" encoding='{name}'?>")).replace("Cel", "°C");
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect::<Vec<_>>()
    };
    for bytes in [
        utf16(&DOCUMENTS[0].1.replace("Cel", "°C"), u16::to_le_bytes),
        utf16(&xml("UTF-16"), u16::to_be_bytes),
        xml("iso-8859-1").chars().map(|it| it as u8).collect(),
        xml("windows-1250").chars().map(|it| it as u8).collect(),
        xml("US-ASCII").replace('°', "&#176;").into_bytes(),
    ] {
        assert_eq!(read("a.owl", &bytes).facts(&ex("oil"), &ex("limit")), ["80 °C"]);
    }
}

#[test]
fn a_common_mistake_is_told_its_remedy() {
    for (text, help) in [
        ("<?xml version='1.0'?>\n<Ontology xmlns='urn:owl' ontologyIRI='urn:a'></Ontology>", "save it as Turtle"),
        ("Prefix(:=<urn:a#>)\nOntology(<urn:a>)", "save it as Turtle"),
        ("Prefix: : <urn:a#>\nOntology: <urn:a>", "save it as Turtle"),
        ("<urn:a> <urn:b> <urn:c>", "end each statement"),
        ("<urn:a> <urn:b> “c” .", "straight quotes"),
    ] {
        let problem = Graph::from_document("a.owl", text.as_bytes()).unwrap_err();
        assert!(problem.help.as_ref().is_some_and(|it| it.contains(help)), "{problem:?}");
    }
}

#[test]
fn a_syntax_error_has_its_line() {
    let bad_id = DOCUMENTS[3].1.replace("rdf:about=\"&p;oil\"", "rdf:ID=\"1 2\"");
    for (name, text, line) in [
        ("a.ttl", "<urn:a> <urn:b> 1 .\n<urn:a> ; .", 2),
        ("a.jsonld", "{\n\n,}", 3),
        ("a.rdf", "<a>\n</b>", 2),
        ("a.rdf", &bad_id, 3),
    ] {
        assert_eq!(Graph::from_document(name, text.as_bytes()).unwrap_err().line, Some(line), "{text}");
    }
}

#[test]
fn what_passes_a_limit_is_refused() {
    let each = |count, part: fn(usize) -> String| (0..count).map(part).collect::<String>();
    let entities = each(9, |n| format!("<!ENTITY e{} \"{}\">", n + 1, format!("&e{n};").repeat(10)));
    let long = "x".repeat(10_000);
    for (name, bytes, want) in [
        ("a.ttl.gz", gzip(&[b' '; 1 << 20]).repeat(1000), "more than 64 MiB"),
        ("a.ttl.gz", gzip(b"<urn:a> <urn:b> 1 .")[..15].into(), "gzip data is damaged"),
        ("a.ttl", b"\xff\xfe<".into(), "not UTF-8"),
        ("a.ttl", format!("<urn:a> <urn:b> {}", "(".repeat(1000)).into(), "deeper than 128"),
        (
            "a.ttl",
            format!("<urn:a> <urn:b> \"{}\" ; <urn:{long}> 1{} .", "(".repeat(200), ",1".repeat(30_000)).into(),
            "256 MiB",
        ),
        ("a.jsonld", "[".repeat(1000).into(), "deeper than 128"),
        ("a.jsonld", r#"{"\u0040context": [{}, "https://example.org/context"]}"#.into(), "fetches nothing"),
        (
            "a.jsonld",
            format!(r#"{{"@context": {{{}"z": "urn:z"}}}}"#, each(5000, |n| format!(r#""t{n}": "urn:t","#))).into(),
            "5000 terms",
        ),
        ("a.rdf", "<a>".repeat(1000).into(), "deeper than 128"),
        ("a.rdf", format!("<a {}/>", each(1000, |n| format!("a{n}='' "))).into(), "512 attributes"),
        ("a.rdf", format!("<!DOCTYPE a [<!ENTITY e0 \"ha\">{entities}]><a>&e9;</a>").into(), "16 KiB"),
        ("a.rdf", format!("<!DOCTYPE a [<!ENTITY e \"{long}\">]><a>{}</a>", "&e;".repeat(30_000)).into(), "256 MiB"),
    ] {
        let problem = Graph::from_document(name, &bytes).unwrap_err();
        assert!(problem.message.contains(want), "{problem}");
    }
    let mut budget = limits::Budget::default();
    assert!((0..limits::MAX_TRIPLES).all(|_| budget.spend_triple(1).is_ok()) && budget.spend_triple(1).is_err());
}

#[test]
fn the_longest_chain_of_definitions_fits_the_stack() {
    let chain: String = (0..4999).map(|n| format!(r#""t{n}": "t{}","#, n + 1)).collect();
    let text = format!(r#"{{"@context": {{{chain}"t4999": "urn:p"}}, "@id": "urn:s", "t0": 1}}"#);
    assert_eq!(Graph::from_document("a.jsonld", text.as_bytes()).unwrap().triples(), 1);
}

#[test]
fn published_vocabularies_load() {
    let Some(data) = std::env::var_os("PENSTOCK_DATA") else {
        return eprintln!("skipped: PENSTOCK_DATA is not set; see brickschema.org, qudt.org and w3.org/TR/vocab-ssn");
    };
    let load = |name| read(name, &std::fs::read(Path::new(&data).join("vocab").join(name)).unwrap());
    let term = |text: &str| {
        Prefixes::default().term(&text.replace("brick:", "https://brickschema.org/schema/Brick#")).unwrap()
    };

    let brick = load("brick.ttl.gz");
    assert_eq!(brick.graphs()[0].triples(), 60_762);
    assert!(brick.is_a(&term("brick:Supply_Air_Temperature_Sensor"), &term("brick:Temperature_Sensor")));
    assert!(!brick.is_a(&term("brick:Zone_Air_Temperature_Setpoint"), &term("brick:Temperature_Sensor")));
    assert_eq!(load("qudt-units.ttl.gz").facts(&term("unit:DEG_F"), &term("qudt:conversionOffset")), [459.67]);
    assert!(load("ssn.ttl").is_a(&term("sosa:Sensor"), &term("ssn:System")));
    assert!(load("sosa.ttl").knows(&term("sosa:Observation")));
    assert!(load("ssn-system.ttl").knows(&term("ssn:systems/Accuracy")));
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::with_cases(1000) })]

    #[test]
    fn a_damaged_document_is_read_or_refused(
        (name, text) in select(DOCUMENTS.to_vec()),
        edits in prop::collection::vec((any::<Index>(), select(b"<>\"'\\#&([{}])@:;\n \xff".to_vec())), 0..4),
        end in any::<Index>(),
    ) {
        let mut bytes = text.as_bytes().to_vec();
        for (place, byte) in edits {
            *place.get_mut(&mut bytes) = byte;
        }
        bytes.truncate(1 + end.index(2 * bytes.len()));
        if let Err(problem) = Graph::from_document(name, &bytes) {
            prop_assert!(problem.message.contains(name) && !problem.message.contains("parser failed"), "{problem}");
        }
    }
}
