mod golden;
mod hostile;
mod producers;

use penstock_model::{formats::FORMATS, invocation::Transport, schema::Field};
use penstock_sdk::Value;
use serde_json::json;

use super::{
    Reader, Writer,
    decoder::{Decoder, Drift, Raw, Reading},
    json::Encoder,
};

/// One format, over fields that are written as in a manifest.
struct Codec {
    fields: Vec<Field>,
    reader: Reader,
    writer: Writer,
    drift: Drift,
}

impl Codec {
    fn new(format: &str, fields: &serde_json::Value) -> Self {
        let fields: Vec<Field> = serde_json::from_value(fields.clone()).unwrap();
        let transport = Transport { format: format.into(), ..Transport::default() };
        let (reader, writer) = (Reader::new(&transport, &fields).unwrap(), Writer::new(&transport, &fields).unwrap());
        Self { fields, reader, writer, drift: Drift::default() }
    }

    fn values(&mut self, json: &[u8], unused: &[&str]) -> Result<Vec<Value>, String> {
        let decoder =
            Decoder::new(&self.fields, &Vec::from_iter(unused.iter().map(|it| it.to_string())), None).unwrap();
        let mut reading = Reading { newest: None, drift: &mut self.drift, out_of_range: None, time: None };
        let mut values = Vec::new();
        decoder.decode(Raw::Json(json), &mut reading, &mut values).map(|()| values)
    }

    fn write(&mut self, event: &serde_json::Value) -> Result<Vec<u8>, String> {
        let (values, mut message) = (self.values(event.to_string().as_bytes(), &[]).unwrap(), Vec::new());
        let written = self.writer.write(&values, &mut message);
        assert!(written.is_ok() || message.is_empty());
        written.map(|()| message).map_err(|why| why.to_string())
    }

    fn transcribe(&mut self, message: &[u8]) -> Result<Vec<u8>, String> {
        let mut json = Vec::new();
        let read = self.reader.to_json(message, &mut json);
        assert!(read.is_ok() || json.is_empty());
        read.map(|()| json).map_err(|why| why.to_string())
    }

    /// The event as a pipeline sees it that has no use for some fields.
    fn read_without(&mut self, message: &[u8], unused: &[&str]) -> Result<serde_json::Value, String> {
        let json = self.transcribe(message)?;
        let (values, mut text) = (self.values(&json, unused)?, Vec::new());
        Encoder::new(&self.fields).encode(&values, &mut text);
        Ok(serde_json::from_slice(&text).unwrap())
    }

    fn read(&mut self, message: &[u8]) -> Result<serde_json::Value, String> {
        self.read_without(message, &[])
    }
}

/// Those that are read by way of a transcript.
fn transcribed() -> impl Iterator<Item = &'static str> {
    FORMATS.into_iter().filter(|format| !["json", "csv"].contains(format))
}

fn hex(text: &str) -> Vec<u8> {
    let digits = text.replace([' ', '\n'], "");
    (0..digits.len()).step_by(2).map(|at| u8::from_str_radix(&digits[at..at + 2], 16).unwrap()).collect()
}

fn random_field(random: &mut fastrand::Rng, name: &str, depth: usize) -> serde_json::Value {
    let kinds = ["boolean", "integer", "float", "string", "timestamp", "object", "list"];
    let kind = kinds[random.usize(..if depth < 4 { 7 } else { 5 })];
    let mut field = json!({"name": name, "type": kind, "optional": random.bool()});
    match kind {
        "timestamp" => field["encoding"] = random.choice(["text", "epochSeconds", "epochMillis", "epochNanos"]).into(),
        "object" => field["fields"] = random_fields(random, depth + 1),
        "list" => field["items"] = random_field(random, "", depth + 1),
        _ => {
            field["means"] =
                random.choice([None, Some("http://a.example/b"), Some("http://a.example/c")]).flatten().into()
        }
    }
    field
}

fn random_fields(random: &mut fastrand::Rng, depth: usize) -> serde_json::Value {
    let names = ["a", "a b", "a_b", "a.b", "A-B", "item", "value", "1", "Größe", "温度", "@id", "x:y", "<&\">", "list"];
    let count = random.usize(1..5);
    random.choose_multiple(names, count).into_iter().map(|name| random_field(random, name, depth)).collect()
}

/// `has_null_lists` is whether a list may be null, or hold one.
fn random_value(
    random: &mut fastrand::Rng,
    field: &serde_json::Value,
    has_null_lists: bool,
    is_item: bool,
) -> serde_json::Value {
    if field["optional"] == true && random.u8(..4) == 0 && (has_null_lists || !is_item && field["type"] != "list") {
        return json!(null);
    }
    let wide = random.i64(..) >> random.u32(..64);
    match (field["type"].as_str().unwrap(), field["encoding"].as_str()) {
        ("boolean", _) => json!(random.bool()),
        ("integer", _) | (_, Some("epochNanos")) => json!(wide),
        ("float", _) => json!(random.choice([0.0, -1.5, 21.0, 1e300, 5e-324, wide as f64 / 7.0])),
        ("string", _) => json!(random.choice(["", " ", "plain", " <a> & \"b\" ]]> \\ ", "é\r\n\t😀", "null"])),
        (_, Some("text")) => json!(jiff::Timestamp::from_microsecond(wide >> 9).unwrap()),
        (_, Some("epochSeconds")) => random.choice([json!(wide >> 30), json!(1_709_632_800.025)]).unwrap(),
        (_, Some(_)) => json!(wide >> 20),
        ("list", _) => {
            (0..random.u8(..4)).map(|_| random_value(random, &field["items"], has_null_lists, true)).collect()
        }
        _ => {
            let fields = field["fields"].as_array().unwrap().iter();
            fields.map(|it| (it["name"].as_str().unwrap(), random_value(random, it, has_null_lists, false))).collect()
        }
    }
}

/// Fields, and an event of them that the format can carry.
fn random_event(random: &mut fastrand::Rng, format: &str) -> (serde_json::Value, serde_json::Value) {
    let object = json!({"type": "object", "fields": random_fields(random, 0)});
    let event = random_value(random, &object, format != "protobuf" && !format.starts_with("thrift"), false);
    (object["fields"].clone(), event)
}

#[test]
fn what_is_written_is_read_back() {
    for format in transcribed() {
        let random = &mut fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let (fields, event) = random_event(random, format);
            let mut codec = Codec::new(format, &fields);
            let message = codec.write(&event).unwrap();
            if message.is_empty() {
                assert_eq!(codec.read(&message), Err("it cannot be read as protobuf: it is empty".to_owned()));
                continue;
            }
            let context = format!("{format}: {fields}\n{}", String::from_utf8_lossy(&message));
            assert_eq!((codec.read(&message), codec.drift.count), (Ok(event), 0), "{context}");
        }
    }
}

#[test]
fn a_row_becomes_the_object_that_its_cells_stand_for() {
    let inner = json!([{"name": "x", "type": "integer"}, {"name": "y", "type": "list", "items": {"type": "string"}}]);
    let fields =
        json!([{"name": "o", "type": "object", "optional": true, "fields": inner}, {"name": "t", "type": "string"}]);
    let mut codec = Codec::new("csv", &fields);
    for event in [json!({"o": {"x": 1, "y": ["a,b"]}, "t": "\""}), json!({"o": null, "t": ""})] {
        let row = codec.write(&event).unwrap();
        assert_eq!(codec.read(&row), Ok(event));
    }
}

#[test]
fn what_a_format_cannot_carry_is_refused() {
    let list = json!({"type": "list", "items": {"type": "float", "optional": true}});
    for (format, mut field, value, why) in [
        ("xml", json!({"type": "string"}), json!("a\u{1}"), "U+0001"),
        ("protobuf", list.clone(), json!([1.5, null]), "null"),
        ("thrift-compact", list, json!([null]), "null"),
        ("protobuf", json!({"type": "integer", "wireType": "uint32"}), json!(-1), "does not fit"),
        ("avro", json!({"type": "float", "wireType": "float"}), json!(1e300), "does not fit"),
        ("avro", json!({"type": "string", "wireType": "enum", "oneOf": ["a"]}), json!("b"), "does not list"),
        ("cbor", json!({"type": "timestamp", "encoding": "epochNanos"}), json!(1e19), "64 bits"),
    ] {
        field["name"] = json!("v");
        let refusal = Codec::new(format, &json!([field])).write(&json!({"v": value})).unwrap_err();
        assert!(refusal.contains(why), "{format}: {refusal}");
    }
}

#[test]
fn a_field_that_was_renamed_is_found_in_older_events() {
    let time = json!({"name": "time", "type": "timestamp", "encoding": "epochMillis"});
    let flow = json!({"name": "flow", "type": "float", "since": "2024-01-01T00:00:00Z", "was": {"name": "old flow"}});
    for format in transcribed() {
        let older = json!([time, {"name": "old flow", "type": "float"}]);
        let message = Codec::new(format, &older).write(&json!({"time": 5, "old flow": 1.5})).unwrap();
        let mut codec = Codec::new(format, &json!([time, flow]));
        let (json, mut values) = (codec.transcribe(&message).unwrap(), Vec::new());
        let mut reading = Reading { newest: None, drift: &mut codec.drift, out_of_range: None, time: None };
        let decoder = Decoder::new(&codec.fields, &[], Some("time")).unwrap();
        decoder.decode(Raw::Json(&json), &mut reading, &mut values).expect(format);
        assert_eq!((&values[1], codec.drift.count), (&Value::Float(1.5), 0), "{format}");
    }
}
