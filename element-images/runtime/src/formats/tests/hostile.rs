//! Damaged and oversized messages. Tests run on threads of 2 MiB.

use serde_json::json;

use super::{Codec, hex, random_event, transcribed};
use crate::formats::{files, transcript::LARGEST_MESSAGE};

fn refusal(format: &str, message: impl AsRef<[u8]>) -> String {
    let list = json!({"name": "v", "type": "list", "means": "urn:v", "items": {"type": "integer"}});
    Codec::new(format, &json!([list])).transcribe(message.as_ref()).map(|json| json.len()).expect_err(format)
}

#[test]
fn a_damaged_message_is_refused_or_becomes_json() {
    for format in transcribed() {
        let random = &mut fastrand::Rng::with_seed(2);
        for _ in 0..60 {
            let (fields, event) = random_event(random, format);
            let mut codec = Codec::new(format, &fields);
            let whole = codec.write(&event).unwrap();
            for _ in 0..50 {
                let mut message = whole.clone();
                for _ in 0..random.u8(1..4) {
                    let at = random.usize(..=message.len());
                    let byte = if random.bool() { Some(random.u8(..)) } else { random.choice(whole.iter().copied()) };
                    message.splice(at..message.len().min(at + random.usize(..3)), byte.filter(|_| random.u8(..4) > 0));
                }
                if let Ok(json) = codec.transcribe(&message) {
                    serde_json::from_slice::<serde::de::IgnoredAny>(&json).expect(format);
                }
            }
        }
    }
}

#[test]
fn nesting_has_a_limit() {
    let deep = 100_000;
    for (format, message) in [
        ("xml", "<a>".repeat(deep).into_bytes()),
        ("cbor", hex("81").repeat(deep)),
        ("cbor", hex("bf 00").repeat(deep)),
        ("msgpack", hex("91").repeat(deep)),
        ("protobuf", hex("13").repeat(deep)),
        ("jsonld", format!("{}1{}", "{\"urn:v\":".repeat(100), "}".repeat(100)).into_bytes()),
    ] {
        assert!(refusal(format, message).contains("nested"), "{format}");
    }
    refusal("thrift", hex("0c 0002").repeat(deep));
    refusal("thrift-compact", hex("29").into_iter().chain(hex("19").repeat(deep)).collect::<Vec<_>>());
    refusal("cbor", hex("c4 82").repeat(deep));
    refusal("turtle", "[ <urn:v> ".repeat(deep));
}

#[test]
fn what_is_nested_up_to_the_limit_fits_the_stack() {
    let nest =
        |open: &str, core: &str, close: &str, times| format!("{}{core}{}", open.repeat(times), close.repeat(times));
    let scoped = nest(r#"{"t":{"@id":"urn:t","@context":"#, "{}", "}}", 3);
    let chain: String = (0..17).map(|at| format!(r#""t{at}":"t{}:x/","#, at + 1)).collect();
    for (format, message) in [
        ("xml", nest("<a>", "", "</a>", 64).into_bytes()),
        ("cbor", [hex("a1 00").repeat(64), hex("00")].concat()),
        ("jsonld", nest("{\"urn:v\":", "1", "}", 64).into_bytes()),
        ("jsonld", nest("{\"urn:v\":{\"@list\":[", "1", "]}}", 21).into_bytes()),
        ("jsonld", format!(r#"{{"@context":{scoped},"urn:v":1}}"#).into_bytes()),
        ("jsonld", nest("{\"urn:v\":", &format!(r#"{{"@context":{{{chain}"t17":"urn:t/"}}}}"#), "}", 62).into_bytes()),
    ] {
        Codec::new(format, &json!([{"name": "v", "type": "string", "means": "urn:v"}]))
            .transcribe(&message)
            .expect(format);
    }
}

#[test]
fn a_length_is_not_believed() {
    for (format, message) in [
        ("cbor", "9b ffffffffffffffff"),
        ("cbor", "5b 7fffffffffffffff"),
        ("msgpack", "dd ffffffff"),
        ("protobuf", "0a ffffffffffffffff7f"),
        ("thrift", "0f 0001 0a 7fffffff"),
        ("thrift", "0b 0001 ffffffff"),
        ("thrift-compact", "19 f6 ffffffff07"),
        ("avro", "feffffffffffffffff01"),
    ] {
        refusal(format, hex(message));
    }
    for format in transcribed() {
        assert!(refusal(format, vec![b' '; LARGEST_MESSAGE + 1]).contains("more than 4194304 bytes"));
    }
}

#[test]
fn nothing_is_fetched_or_multiplied() {
    let terms = |count, term: fn(usize) -> String| (0..count).map(term).collect::<Vec<_>>().join(",");
    let chain = terms(5000, |at| format!(r#""t{at}":"t{}:x""#, at + 1));
    let many = terms(3000, |at| format!(r#""t{at}":{{"@id":"urn:t","@context":{{}}}}"#));
    let long = "a".repeat(2000);
    for (format, message, why) in [
        ("xml", r#"<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>"#.to_owned(), "DOCTYPE"),
        ("xml", "<a>&b;</a>".to_owned(), "entity"),
        ("jsonld", r#"{"@context":"https://context.invalid/"}"#.to_owned(), "remote"),
        ("jsonld", r#"{"@context":[{"@import":"https://context.invalid/"}]}"#.to_owned(), "remote"),
        ("jsonld", format!(r#"{{"@context":{{{chain}}}}}"#), "too many others"),
        ("jsonld", format!(r#"{{"@context":{{{many}}}}}"#), "expands"),
        ("turtle", format!("@prefix : <urn:{long}{long}> ."), "longer than"),
        (
            "jsonld",
            r#"{"@context":{"a":{"@id":"urn:a","@container":"@graph"}},"a":{"@list":[1]}}"#.to_owned(),
            "go together",
        ),
        ("turtle", "@base <a/> .".repeat(10_000), "longer than"),
        ("turtle", format!("@prefix : <urn:{long}> . : : :{} .", ",:".repeat(50_000)), "expands"),
        (
            "turtle",
            "@prefix r: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> . [] <urn:v> _:l . _:l r:first 1; r:rest _:l ."
                .to_owned(),
            "expands",
        ),
    ] {
        let refusal = refusal(format, message);
        assert!(refusal.contains(why), "{format}, {why}: {refusal}");
    }
}

#[test]
fn a_writers_schema_cannot_make_much_of_nothing() {
    let record = |of| json!({"type": "record", "name": "R", "fields": [{"name": "v", "type": of}]});
    let deep = (0..120).fold(json!("null"), |items, _| json!({"type": "array", "items": items}));
    for (schema, datum, why) in [
        (record(json!("R")), "", "nested"),
        (record(json!(["R"])), &*"00".repeat(1000), "nested"),
        (record(deep), &"02".repeat(1000), "nested"),
        (record(json!({"type": "array", "items": "null"})), "feffffffffffffffff01", "expands"),
        (record(json!({"type": "fixed", "name": "F", "size": 1_u64 << 50})), "00", "ends too early"),
    ] {
        let refusal =
            files::to_json_lines("avro", &[], &super::producers::container(&schema, &hex(datum))).unwrap_err();
        assert!(refusal.contains(why), "{schema}: {refusal}");
    }
}
