//! Messages as other programs write them.

use prost::encoding::encode_varint;
use serde_json::{Value, json};

use super::{Codec, hex};
use crate::formats::{files, typed::zigzag};

/// `NAME: TYPE`, or `NAME: [TYPE]`, with more of each field in `details`.
fn fields(types: Value, details: Value) -> Value {
    let field = |(name, r#type): (&String, &Value)| {
        let mut field = match r#type {
            Value::Array(items) => json!({"name": name, "type": "list", "items": {"type": items[0]}}),
            Value::Object(_) => {
                json!({"name": name, "type": "object", "fields": fields(r#type.clone(), details.clone())})
            }
            _ => json!({"name": name, "type": r#type}),
        };
        details[name].as_object().into_iter().flatten().for_each(|(key, value)| field[key] = value.clone());
        field
    };
    types.as_object().unwrap().iter().map(field).collect()
}

fn lines(format: &str, fields: &Value, file: &[u8]) -> Vec<Value> {
    let mut codec = Codec::new("json", fields);
    let lines = files::to_json_lines(format, &codec.fields, file).unwrap();
    lines.split_inclusive(|byte| *byte == b'\n').map(|line| codec.read(line).unwrap()).collect()
}

/// An Avro file of one value.
pub fn container(schema: &Value, datum: &[u8]) -> Vec<u8> {
    let sized = |bytes: &[u8]| {
        let mut all = Vec::new();
        encode_varint(zigzag(bytes.len() as i64), &mut all);
        [&all, bytes].concat()
    };
    let header = [&b"Obj\x01\x02"[..], &sized(b"avro.schema"), &sized(schema.to_string().as_bytes()), &[0]].concat();
    [&header[..], &[7; 16], &[2], &sized(datum), &[7; 16]].concat()
}

#[test]
fn xml_with_attributes_namespaces_and_lists_of_each_kind() {
    let types = json!({"id": "string", "Größe": {"unit": "string", "value": "float"}, "heat": "float", "note": "string",
        "tag": ["string"], "only": ["string"], "wrapped": ["integer"], "spaced": ["float"], "none": ["float"], "gone": "integer"});
    let mut codec = Codec::new("xml", &fields(types, json!({"gone": {"optional": true}})));
    let text = r#"<?xml version="1.0" encoding="ISO-8859-1"?><!-- a pump -->
        <p:Reading xmlns:p="urn:p" xmlns:i="http://www.w3.org/2001/XMLSchema-instance" p:id="a&amp;&#66;" extra="1">
          <tag>x</tag> <Größe unit="m"> 1.5 </Größe> <p:heat unit="C">21</p:heat> <tag>y</tag> <only>z</only>
          <note>1 &lt; <![CDATA[<2>]]></note> <wrapped n="2"><v>1</v> <v>2</v></wrapped> <spaced>1 2.5</spaced>
          <gone i:nil="true"/>
        </p:Reading>"#;
    let event = json!({"id": "a&B", "Größe": {"unit": "m", "value": 1.5}, "heat": 21.0, "note": "1 < <2>",
        "tag": ["x", "y"], "only": ["z"], "wrapped": [1, 2], "spaced": [1.0, 2.5], "none": [], "gone": null});
    let latin = Vec::from_iter(text.chars().map(|character| character as u8));
    let wide = Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes));
    for message in [latin, wide, (text.replace("ISO-8859-1", "utf-16") + "\0").into_bytes()] {
        assert_eq!(codec.read(&message).as_ref(), Ok(&event));
    }
    assert_eq!(Vec::from_iter(&codec.drift.names), ["extra"]);
    let twice = codec.read(b"<a id='1'><id>2</id></a>").unwrap_err();
    assert!(twice.contains("declare a list"), "{twice}");
}

#[test]
fn the_events_of_a_file_are_found_at_any_depth() {
    let fields =
        fields(json!({"id": "string", "v": "integer"}), json!({"id": {"means": "urn:id"}, "v": {"means": "urn:v"}}));
    for (format, file) in [
        (
            "xml",
            "<export id='7'><head><by>me</by></head><rows><row id='a' v='1'/><row id='b'><v>2</v></row></rows></export>",
        ),
        ("xml", "<event><id>a</id><v>1</v></event>\n<event><id>b</id><v>2</v></event>"),
        ("turtle", "<s> <made> <1>, <2> . <1> <urn:id> 'a'; <urn:v> 1 . <2> <urn:id> 'b'; <urn:v> 2; <after> <1> ."),
        ("jsonld", r#"{"@context": {"@vocab": "urn:"}, "@graph": [{"id": "a", "v": 1}, {"id": "b", "v": 2}]}"#),
    ] {
        assert_eq!(lines(format, &fields, file.as_bytes()), [json!({"id": "a", "v": 1}), json!({"id": "b", "v": 2})]);
    }
}

#[test]
fn protobuf_by_the_producers_numbers_and_types() {
    let types = json!({"heat": "float", "delta": "integer", "count": "integer", "on": "boolean", "name": "string",
        "state": "string", "samples": ["integer"], "at": "timestamp", "raw": "string", "spare": "float"});
    let details = json!({"heat": {"number": 3}, "delta": {"wireType": "sint32"}, "raw": {"wireType": "bytes"},
        "state": {"wireType": "enum", "oneOf": ["OFF", "ON"]}, "spare": {"optional": true}});
    let mut codec = Codec::new("protobuf", &fields(types, details));
    let message = "4801 1dcdcca841 2009 2003 4a020203 52020805 5202 1007 5a01ff f80701 0b0c";
    let event = json!({"heat": 21.1, "delta": -2, "count": 0, "on": false, "name": "", "state": "OFF",
        "samples": [1, 2, 3], "at": "1970-01-01T00:00:05.000000007Z", "raw": "/w==", "spare": null});
    assert_eq!(codec.read(&hex(message)).as_ref(), Ok(&event));
    assert_eq!(codec.read(&hex(&format!("00 00000007 00 {message}"))), Ok(event), "behind a registry's framing");
    assert_eq!(Vec::from_iter(&codec.drift.names), ["#1", "#127"]);
    let misdeclared = hex(&format!("{message} 2d00000000"));
    assert!(codec.read(&misdeclared).unwrap_err().contains("`count` is `{\"sent as\":\"32 bits"));
    assert!(codec.read_without(&misdeclared, &["count"]).is_ok());
}

#[test]
fn thrift_with_narrow_numbers_sets_and_maps() {
    let types = json!({"small": "integer", "set": ["integer"], "map": {"a": "boolean"}, "state": "string"});
    let details = json!({"small": {"number": 5}, "state": {"wireType": "enum", "oneOf": ["OFF", "ON"]}});
    for (format, message) in [
        (
            "thrift",
            "03 0005 ff 0e 0006 06 00000001 0002 0d 0007 0b 02 00000001 00000001 61 01 08 0008 00000001 02 0009 01 00",
        ),
        ("thrift-compact", "53 ff 1a 14 04 1b 01 81 0161 01 15 02 11 00"),
    ] {
        let mut codec = Codec::new(format, &fields(types.clone(), details.clone()));
        assert_eq!(codec.read(&hex(message)), Ok(json!({"small": -1, "set": [2], "map": {"a": true}, "state": "ON"})));
        assert_eq!(Vec::from_iter(&codec.drift.names), ["#9"]);
    }
}

#[test]
fn tags_extensions_and_integer_keys() {
    let time = |encoding| json!({"type": "timestamp", "encoding": encoding});
    let string = json!({"type": "string"});
    for (format, mut field, value, expected) in [
        ("cbor", time("epochMillis"), "c1 fb41d452d9ec200000", json!(1_363_896_240_500_i64)),
        ("cbor", time("text"), "c1 1a514b67b0", json!("2013-03-21T20:04:00Z")),
        ("cbor", json!({"type": "float"}), "c4 82 21 196ab3", json!(273.15)),
        ("cbor", json!({"type": "float"}), "f9 3e00", json!(1.5)),
        ("cbor", json!({"type": "integer"}), "d9d9f7 c3 48 7fffffffffffffff", json!(i64::MIN)),
        ("cbor", json!({"type": "float"}), "fa 41a8cccd", json!(21.1)),
        ("cbor", json!({"type": "integer"}), "fa 4e800000", json!(1 << 30)),
        ("msgpack", json!({"type": "float"}), "ca 41a8cccd", json!(21.1)),
        ("cbor", string.clone(), "7f 6161 6162 ff", json!("ab")),
        ("cbor", string.clone(), "42 00ff", json!("AP8=")),
        ("msgpack", time("epochMillis"), "d6ff 00000002", json!(2000)),
        ("msgpack", time("text"), "c70cff 00000001 ffffffffffffffff", json!("1969-12-31T23:59:59.000000001Z")),
        ("msgpack", json!({"type": "integer"}), "cf 0020000000000001", json!(9_007_199_254_740_993_i64)),
        ("msgpack", string, "cf ffffffffffffffff", json!("18446744073709551615")),
    ] {
        (field["name"], field["number"]) = (json!("v"), json!(7));
        let mut codec = Codec::new(format, &json!([field, {"name": "2", "type": "float"}]));
        let map = if format == "cbor" { "a2 02 f97e00" } else { "82 02 ca7fc00000" };
        let message = hex(&format!("{map} 07 {value}"));
        assert_eq!(codec.read_without(&message, &["2"]), Ok(json!({"v": expected, "2": null})), "{format}: {value}");
        assert!(codec.read(&message).unwrap_err().contains("`NaN`"));
    }
}

#[test]
fn avro_by_its_writers_schema() {
    let logical = |base: &str, name: &str| json!({"type": base, "logicalType": name, "precision": 9, "scale": 2});
    let time = json!({"type": "timestamp"});
    for (written, datum, mut field, expected) in [
        (json!(["string", "null", "float"]), "04 cdcca841", json!({"type": "float"}), json!(21.1)),
        (json!({"type": "enum", "name": "E", "symbols": ["A", "B"]}), "02", json!({"type": "string"}), json!("B")),
        (logical("bytes", "decimal"), "04 ff85", json!({"type": "float"}), json!(-1.23)),
        (logical("int", "date"), "02", time.clone(), json!("1970-01-02T00:00:00Z")),
        (
            logical("long", "timestamp-micros"),
            "d00f",
            json!({"type": "timestamp", "encoding": "epochMillis"}),
            json!(1),
        ),
        (logical("long", "timestamp-millis"), "d00f", json!({"type": "integer"}), json!(1000)),
        (
            logical("long", "local-timestamp-millis"),
            "00",
            json!({"type": "timestamp", "timezone": "Europe/Berlin"}),
            json!("1969-12-31T23:00:00Z"),
        ),
        (
            json!({"type": "map", "values": "long"}),
            "01 06 0261 04 00",
            json!({"type": "object", "fields": [{"name": "a", "type": "integer"}]}),
            json!({"a": 2}),
        ),
    ] {
        field["name"] = json!("flow rate");
        let member = json!({"name": "flow_rate", "type": written, "default": [false]});
        let file = container(&json!({"type": "record", "name": "R", "fields": [member]}), &hex(datum));
        assert_eq!(lines("avro", &json!([field]), &file), [json!({"flow rate": expected})]);
    }
}

#[test]
fn rdf_in_any_spelling() {
    let types = json!({"name": "string", "at": "timestamp", "big": "integer", "by": "string", "tags": ["string"], "place": {"lat": "float"}});
    let details = json!({"name": {"means": "http://schema.org/name"}, "at": {"means": "urn:at", "encoding": "epochSeconds"},
        "by": {"means": "urn:by"}, "tags": {"means": "urn:tag"}, "place": {"means": "urn:place"}, "lat": {"means": "urn:lat"}});
    let turtle = r#"PREFIX u: <urn:> PREFIX x: <http://www.w3.org/2001/XMLSchema#>
        u:here u:lat 1.5 ; <https://schema.org/name> "a place" .
        <#e> a u:Reading ; <https://schema.org/name> "pump"@en ; u:at "1970-01-01T01:01:00+01:00"^^x:dateTime ; u:other 1 ;
             <https://penstock.dev/ns/field#big> 9007199254740993 ; u:by u:me ; u:tag "b", "a" ; u:place u:here ."#;
    let expanded = r#"[{"@id": "urn:e", "http://schema.org/name": [{"@value": "pump"}], "urn:at": [{"@value": 60}],
        "https://penstock.dev/ns/field#big": [{"@value": 9007199254740993}], "urn:by": [{"@id": "urn:me"}], "urn:other": [1],
        "urn:tag": [{"@list": [{"@value": "b"}, {"@value": "a"}]}], "urn:place": [{"@id": "_:p"}]}, {"@id": "_:p", "urn:lat": 1.5}]"#;
    let event = json!({"name": "pump", "at": 60, "big": 9_007_199_254_740_993_i64, "by": "urn:me", "tags": ["b", "a"], "place": {"lat": 1.5}});
    for (format, message) in [("turtle", turtle), ("jsonld", expanded)] {
        let mut codec = Codec::new(format, &fields(types.clone(), details.clone()));
        assert_eq!(codec.read(message.as_bytes()).as_ref(), Ok(&event), "{format}");
        assert!(codec.drift.names.contains("urn:other"));
    }
}

#[test]
fn an_rdf_event_brings_its_iri_and_its_own_triples() {
    let [id, graph] =
        ["eventId", "eventGraph"].map(|name| json!({"means": format!("https://penstock.dev/ns/epa#{name}")}));
    let types = json!({"v": "integer", "id": "string", "graph": "string"});
    let fields = fields(types, json!({"v": {"means": "urn:v"}, "id": id, "graph": graph}));
    let file =
        "<urn:s> <urn:made> <urn:1>, <urn:2> . <urn:1> <urn:v> 1 . <urn:2> <urn:v> 2 ; <urn:by> [ <urn:is> 'me' ] .";
    let events = lines("turtle", &fields, file.as_bytes());
    let own = r#"<urn:2> a <https://penstock.dev/ns/epa#Event> .
<urn:2> <urn:v> "2"^^<http://www.w3.org/2001/XMLSchema#integer> .
<urn:2> <urn:by> _:b0 .
<urn:s> <urn:made> <urn:2> .
_:b0 <urn:is> "me" .
"#;
    assert_eq!(events[1..], [json!({"v": 2, "id": "urn:2", "graph": own})]);
}
