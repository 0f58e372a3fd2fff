use penstock_model::expression::{Comparison, Expression, Operation};
use prost::Message as _;
use serde_json::{Value as Json, json};

use super::{
    sparkplug::wire::{Metric, Payload, Properties, Property},
    *,
};
use crate::formats::{
    decoder::{Decoder, Drift, Reading},
    json::Encoder,
};

/// In seconds.
const ARRIVAL: i64 = 1_700_000_000;

/// Fields are `NAME TYPE [UNIT]`, with a `?` behind the type for an optional one. `at` is the time, in seconds.
fn stream(format: &str, fields: &[&str], mut rules: Json) -> InputStream {
    let field = |text: &&str| {
        let words: Vec<_> = text.split(' ').collect();
        let encoding = if words[0] == "at" { "epochSeconds" } else { "text" };
        json!({"name": words[0], "type": words[1].trim_end_matches('?'), "optional": words[1].ends_with('?'),
               "unit": words.get(2), "encoding": encoding})
    };
    rules["separator"] = "/".into();
    let mut input = InputStream::default();
    (input.fields, input.message) =
        serde_json::from_value(json!([Json::from_iter(fields.iter().map(field)), rules])).unwrap();
    input.time.field = input.fields.iter().any(|field| field.name == "at").then(|| "at".into());
    input.grounding.format = format.into();
    input
}

fn equals(field: &str, text: &str) -> Json {
    let program =
        vec![Operation::Field(field.into()), Operation::Text(text.into()), Operation::Compare(Comparison::Equal)];
    json!(Expression { source: String::new(), program })
}

/// Each event without its nulls, or for a dead letter `[index, original, why]`; and how many were passed over.
fn open(input: &InputStream, topic: &str, payload: impl AsRef<[u8]>) -> (Json, u64) {
    let decoder = Decoder::new(&input.fields, &input.unused, input.time.field.as_deref()).unwrap();
    let headers = [("Trace".to_owned(), b"t1".to_vec())];
    let (message, mut found) =
        (Message { key: Some(topic.as_bytes()), headers: &headers, payload: payload.as_ref() }, vec![]);
    let take = |Found { event, original, part }: Found<'_>| {
        let (mut values, mut drift, mut json) = (Vec::new(), Drift::default(), Vec::new());
        let mut reading = Reading { newest: None, drift: &mut drift, out_of_range: None, time: None };
        if let Err(why) = event.and_then(|raw| decoder.decode(raw, &mut reading, &mut values)) {
            return found.push(json!([part.map(|part| part.index), String::from_utf8_lossy(original), why]));
        }
        Encoder::new(&input.fields).encode_where(|value| !value.is_null(), &values, &mut json);
        let event = found.push_mut(serde_json::from_slice::<Json>(&json).unwrap());
        drift.names.iter().for_each(|name| event["drift"] = name.as_str().into());
    };
    let passed_over =
        Opener::new(input, decoder.columns()).unwrap().open(message, ARRIVAL * 1_000_000_000, take).unwrap();
    (found.into(), passed_over)
}

fn events(input: &InputStream, payload: impl AsRef<[u8]>) -> Json {
    open(input, "plant/p1/data", payload).0
}

/// What is said of a message that is one dead letter as a whole.
fn refusal(input: &InputStream, payload: impl AsRef<[u8]>) -> String {
    let found = events(input, payload);
    assert!(found.as_array().unwrap().len() == 1 && found[0][0].is_null(), "{found}");
    found[0][2].as_str().unwrap_or_else(|| panic!("{found}")).to_owned()
}

#[test]
fn the_envelope_fills_fields_and_the_payload_cannot_overrule_it() {
    let sources =
        json!({"id": "topic.2", "last": "topic.-1", "none": "topic.9", "trace": "header.trace", "v": "payload.m.x"});
    let input = stream(
        "json",
        &["id string", "last string", "none string?", "trace string", "v float", "n integer"],
        json!({"sources": sources}),
    );
    let expected = json!([{"id": "p1", "last": "data", "trace": "t1", "v": 2.5, "n": 1, "drift": "extra"}]);
    assert_eq!(events(&input, r#"{"id": "p2", "none": "x", "m": {"x": 2.5}, "n": 1, "extra": 0}"#), expected);
    assert!(refusal(&input, "[{}]").contains("events: payload"));
}

#[test]
fn a_bare_value_is_read_as_its_fields_type() {
    let read = |kind: &str, payload: &str| {
        let input = stream("json", &[&format!("v {kind}")], json!({"sources": {"v": "payload"}}));
        events(&input, payload)[0]["v"].clone()
    };
    assert_eq!(
        [read("float", "21.5\n"), read("integer", "\"7\""), read("float", "n/a")],
        [json!(21.5), json!(7), Json::Null]
    );
    assert_eq!(["ON", "\"off\"", "1"].map(|it| read("boolean", it)), [true, false, true]);
    assert_eq!(
        ["ON", "007", "true", "\"a\"", "say \"a\""].map(|it| read("string", it)),
        ["ON", "007", "true", "a", "say \"a\""]
    );
}

#[test]
fn events_in_lists_share_what_is_around_them_and_fail_alone() {
    let sources = json!({"at": "payload.sent", "id": "payload.devices.id", "v": "payload.devices.rows.value"});
    let input = stream(
        "json",
        &["at timestamp", "id string", "v integer"],
        json!({"events": "payload.devices.rows", "sources": sources}),
    );
    let devices =
        json!([{"id": "a", "rows": [{"value": 1}, 5, {"value": "x"}]}, {"id": "b"}, {"id": "c", "rows": {"value": 2}}]);
    let found = events(&input, json!({"devices": devices, "sent": 9}).to_string());
    assert_eq!([&found[0], &found[4]], [&json!({"at": 9, "id": "a", "v": 1}), &json!({"at": 9, "id": "c", "v": 2})]);
    let letters = [1, 2, 3].map(|at| json!([found[at][0], found[at][1]]));
    assert_eq!(json!(letters), json!([[1, "5"], [2, r#"{"at":9,"id":"a","v":"x"}"#], [3, r#"{"id":"b"}"#]]));
    assert!(refusal(&input, r#"{"devices": [{"id": "a"}, {"id": "b"}]}"#).contains("no `payload.devices.rows`"));
}

#[test]
fn an_array_lines_and_rows_hold_events() {
    let input = |format| {
        stream(
            format,
            &["name string", "id string", "v integer"],
            json!({"events": "payload", "sources": {"id": "topic.2"}}),
        )
    };
    let (first, last) = (json!({"name": "a,\n\"b", "id": "p1", "v": 1}), json!({"name": "c", "id": "p1", "v": 2}));
    for (format, payload) in [
        ("json", format!("[{first}, null, {last}]")),
        ("json", format!("{first}\r\n{{\"name\n\n{last}\n")),
        ("csv", "name,v\r\n\"a,\n\"\"b\",1\r\n\"open,3,4\n\nc,2".to_owned()),
    ] {
        let found = events(&input(format), &payload);
        assert_eq!(
            (&found[0], &found[1][0], &found[2], &found[3]),
            (&first, &json!(1), &last, &Json::Null),
            "{payload}"
        );
    }
}

#[test]
fn an_old_event_is_read_in_its_former_form_wherever_its_fields_are() {
    for (format, payload) in [("csv", "1,2"), ("json", r#"{"at": 1, "rate": 2}"#)] {
        let mut input =
            stream(format, &["at timestamp", "flow float L", "id string"], json!({"sources": {"id": "topic.2"}}));
        for (field, was) in
            input.fields[1..].iter_mut().zip([json!({"name": "rate", "unit": "m3"}), json!({"name": "pump"})])
        {
            (field.since, field.was) = serde_json::from_value(json!(["2000-01-01T00:00:00Z", was])).unwrap();
        }
        assert_eq!(events(&input, payload), json!([{"at": 1, "flow": 2000.0, "id": "p1"}]));
    }
}

#[test]
fn other_kinds_are_passed_over_whatever_they_hold() {
    let fields = ["kind string", "v float"];
    let by_topic =
        stream("json", &fields, json!({"sources": {"kind": "topic.3"}, "condition": equals("kind", "data")}));
    assert_eq!(open(&by_topic, "plant/p1/status", b"\xffonline"), (json!([]), 1));
    assert!(refusal(&by_topic, "online").contains("not a JSON object"));

    let by_field = stream("json", &fields, json!({"events": "payload", "condition": equals("kind", "t")}));
    let (found, passed_over) =
        open(&by_field, "", r#"[{"kind": "door", "v": "open"}, {}, {"kind": "t", "v": 1}, {"kind": "t"}]"#);
    assert_eq!((&found[0], &found[1][0], passed_over), (&json!({"kind": "t", "v": 1.0}), &json!(3), 2));

    let present = Expression { source: String::new(), program: vec![Operation::Field("v".into()), Operation::Present] };
    let by_presence = stream("json", &["v float"], json!({"condition": present}));
    assert_eq!(open(&by_presence, "", r#"{"door": 1}"#), (json!([]), 1));
    assert!(refusal(&by_presence, r#"{"v": "broken"}"#).contains("not a finite number"));

    // What cannot be read is never taken for another kind.
    assert_eq!(open(&by_field, "", "[5]"), (json!([]), 1));
    assert!(refusal(&by_field, r#"{"kind": "t", "v"#).contains("not a JSON object"));
    assert!(refusal(&by_field, b"\xff").contains("not UTF-8"));
    let mut pack = stream("senml", &["v float K"], json!({"condition": present}));
    pack.unused = vec!["v".into()];
    assert!(refusal(&pack, r#"[{"n": "v", "u": "lx", "v": 1}]"#).contains("does not convert"));
}

#[test]
fn a_message_that_would_make_too_much_makes_nothing() {
    let input = stream(
        "json",
        &["note string", "v integer"],
        json!({"events": "payload.all", "sources": {"note": "payload.note", "v": "payload.all"}}),
    );
    let message = |note: usize, count: usize| json!({"note": "x".repeat(note), "all": vec![1; count]}).to_string();
    assert_eq!(events(&input, message(1, 10_000)).as_array().unwrap().len(), 10_000);
    assert!(refusal(&input, message(1, 10_001)).contains("more than 10000 events"));
    assert!(refusal(&input, message(500_000, 9_000)).contains("more than 8 MiB"));
    let table = stream("csv", &["a string"], json!({"events": "payload"}));
    assert!(refusal(&table, "a\"b,\"c\n".repeat(140_000)).contains("more than 10000 events"));
    assert!(!refusal(&input, "[".repeat(200_000) + &"]".repeat(200_000)).is_empty());
}

#[test]
fn the_events_of_records_rank_in_the_order_of_arrival() {
    let places = [(0, 0), (0, 9_999), (1, 0), (1 << 40, 7)];
    let offsets = places.map(|(offset, index)| Part { index, of: 10_000 }.at(offset));
    assert!(offsets.is_sorted_by(|one, next| one < next));
    assert_eq!(offsets.map(Part::split), places.map(|(offset, index)| (offset, Some(index))));
    assert_eq!(Part::split(41), (41, None));
}

fn senml(fields: &[&str]) -> InputStream {
    stream("senml", &[&["at timestamp", "id string?"], fields].concat(), json!({"sources": {"id": "senml.baseName"}}))
}

#[test]
fn senml_is_resolved_gathered_and_converted() {
    let input =
        senml(&["voltage float? kV", "current float? A", "open boolean?", "energy float? kWh", "lat float? deg"]);
    let pack = json!([
        {"bn": "a:", "bt": 1276020076.001, "bu": "A", "bver": 5, "n": "voltage", "u": "V", "v": 120.5},
        {"n": "current", "t": -5, "v": 1.25}, {"n": "current", "v": 1.5}, {"n": "current", "v": 1.75}, {"n": "other", "t": 1, "v": 0},
        {"bn": "b:", "bt": -10, "bv": 10, "n": "current", "u": "mA", "v": 490}, {"n": "open", "vb": true},
        {"bs": 3_000_000, "n": "energy", "u": "W", "s": 600_000}, {"u": "lat", "v": 50},
    ]);
    let expected = json!([
        {"at": 1276020071.001, "id": "a:", "current": 1.25},
        {"at": 1276020076.001, "id": "a:", "voltage": 0.1205, "current": 1.5},
        {"at": 1276020076.001, "id": "a:", "current": 1.75},
        {"at": ARRIVAL - 10, "id": "b:", "current": 0.5, "open": true, "energy": 1.0, "lat": 60.0},
    ]);
    assert_eq!(open(&input, "", pack.to_string()), (expected, 1));
    // [{-2: "a:", 0: "current", 2: 3}]
    assert_eq!(
        events(&input, b"\x81\xa3\x21\x62a:\x00\x67current\x02\x03"),
        json!([{"at": ARRIVAL, "id": "a:", "current": 3.0}])
    );
}

#[test]
fn senml_that_could_be_misread_is_refused() {
    let mut input = senml(&["t float? Cel", "level float? %", "plain float?"]);
    for (record, why) in [
        (json!({"n": "t", "u": "lx", "v": 1}), "does not convert"),
        (json!({"n": "t", "u": "lx", "vs": "1"}), "does not convert"),
        (json!({"n": "level", "u": "%", "v": 1}), "a ratio from 0 to 1"),
        (json!({"n": "plain", "u": "K", "v": 1}), "add `unit: K`"),
        (json!({"n": "t", "v": 1, "t": 1.7e18}), "counts in seconds"),
        (json!({"n": "t", "v": 1, "scale_": 2}), "must be understood"),
        (json!({"n": "t", "v": 1, "bver": 11}), "version 11"),
    ] {
        assert!(refusal(&input, json!([record]).to_string()).contains(why), "{record}");
    }
    input.unused = vec!["t".into()];
    let pack = json!([{"n": "t", "u": "lx", "v": 1}, {"n": "level", "u": "/", "v": 0.5}]);
    assert_eq!(events(&input, pack.to_string()), json!([{"at": ARRIVAL, "level": 50.0}]));
}

#[test]
fn every_unit_of_senml_is_known() {
    let units = "m kg g s A K cd mol Hz rad sr N Pa J W C V F Ohm S Wb T H Cel lm lx Bq Gy Sv kat m2 m3 l m/s m/s2 m3/s l/s \
                 W/m2 cd/m2 bit bit/s lat lon pH dB dBW Bspl count / %RH %EL EL 1/s 1/min beat/min beats S/m B VA var J/m \
                 kg/m3 deg ms min h MHz kW kVA kvar Ah Wh kWh varh kvarh kVAh Wh/km KiB GB Mbit/s B/s MB/s mV mA dBm \
                 ug/m3 mm/h m/h ppm /100 /1000 hPa mm cm km km/h";
    let is_unknown = |unit: &&str| penstock_model::units::Unit::parse(unit_of_senml(unit)).is_err();
    assert_eq!(units.split_whitespace().filter(is_unknown).collect::<Vec<_>>(), [""; 0]);
}

fn sparkplug() -> InputStream {
    let sources =
        json!({"id": "topic.5", "up": "sparkplug.online", "old": "sparkplug.historical", "n": "payload.Motor/n"});
    let fields = ["at timestamp", "id string", "up boolean", "old boolean", "n integer?", "x float?"];
    stream("sparkplug", &fields, json!({"sources": sources}))
}

fn payload(metrics: &[Metric]) -> Vec<u8> {
    let metrics = metrics.iter().map(Metric::encode_to_vec).collect();
    Payload { timestamp: Some(9000), metrics, ..Payload::default() }.encode_to_vec()
}

#[test]
fn sparkplug_gives_an_event_for_each_time() {
    let input = sparkplug();
    let read = |kind: &str, metrics: &[Metric]| open(&input, &format!("spBv1.0/g/{kind}"), payload(metrics));
    let event = |at: i64, more: Json| {
        let mut event = json!({"at": at, "id": "d", "up": true, "old": false});
        event.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        event
    };
    let n =
        |datatype, bits| Metric { name: Some("Motor/n".into()), datatype, int_value: Some(bits), ..Metric::default() };
    let x = Metric { name: Some("x".into()), float_value: Some(21.1), timestamp: Some(5000), ..Metric::default() };
    for (datatype, bits, value) in [
        (1, 0xff, -1),
        (1, u32::MAX, -1),
        (2, 0x8000, -32768),
        (3, u32::MAX - 1, -2),
        (7, u32::MAX, i64::from(u32::MAX)),
    ] {
        assert_eq!(read("DDATA/e/d", &[n(Some(datatype), bits)]).0[0]["n"], json!(value));
    }
    assert_eq!(read("DBIRTH/e/d", &[n(None, 1), x.clone()]).0, json!([event(9, json!({"n": 1, "x": 21.1}))]));

    let old = Metric { is_historical: true, timestamp: Some(1000), ..n(None, 2) };
    let stale = Properties { keys: vec!["Quality".into()], values: vec![Property { int_value: Some(500) }] };
    let (null, stale) = (Metric { is_null: true, ..n(None, 3) }, Metric { properties: Some(stale), ..n(None, 4) });
    let (found, _) = read(
        "DDATA/e/d",
        &[null, stale, x.clone(), old, Metric { alias: Some(7), ..Metric::default() }, n(None, u32::MAX)],
    );
    let expected = [
        event(1, json!({"n": 2, "old": true})),
        event(5, json!({"x": 21.1})),
        event(9, json!({})),
        event(9, json!({})),
    ];
    assert_eq!(found.as_array().unwrap()[..4], expected);
    assert!(
        found[4][2].to_string().contains("alias 7") && found[5][2].to_string().contains("may be negative"),
        "{found}"
    );

    assert_eq!(read("DDEATH/e/d", &[]).0, json!([event(9, json!({"up": false}))]));
    for other in ["NDATA/e", "DCMD/e/d", "NDEATH/e"] {
        assert_eq!(read(other, std::slice::from_ref(&x)), (json!([]), 1));
    }
}

#[test]
fn no_damaged_message_causes_a_panic() {
    let tree = |format| {
        stream(format, &["a string?", "b float?"], json!({"events": "payload", "condition": equals("a", "x")}))
    };
    let metric = Metric { name: Some("x".into()), long_value: Some(u64::MAX), timestamp: Some(1), ..Metric::default() };
    let mut random = fastrand::Rng::with_seed(1);
    for (input, good) in [
        (tree("json"), br#"[{"a": "x", "b": 1e9}, {"a": "\u00e9"}]"#.to_vec()),
        (tree("csv"), b"x,1\n\"x\",2\r\n".to_vec()),
        (senml(&["t float? K"]), br#"[{"bn":"a","bt":1e9,"bv":1e9,"n":"t","u":"Cel","v":19e19,"t":-1e9}]"#.to_vec()),
        (sparkplug(), payload(&[metric.clone(), metric])),
    ] {
        for _ in 0..1500 {
            let mut bytes = good.clone();
            for _ in 0..random.u8(1..4) {
                let at = random.usize(..bytes.len());
                bytes[at] = if random.bool() { random.u8(..) } else { *random.choice(&good).unwrap() };
            }
            open(&input, "spBv1.0/g/DDATA/e/d", &bytes[..bytes.len() - random.usize(..2)]);
        }
    }
}
