//! What is written on users' topics is a promise. None of these bytes may change.

use serde_json::json;

use super::{Codec, hex};
use crate::formats::schema;

fn fields() -> serde_json::Value {
    json!([
        {"name": "pump", "type": "string"},
        {"name": "at", "type": "timestamp"},
        {"name": "ms", "type": "timestamp", "encoding": "epochMillis"},
        {"name": "s", "type": "timestamp", "encoding": "epochSeconds"},
        {"name": "2 °C", "type": "float", "means": "urn:heat"},
        {"name": "n", "type": "integer", "optional": true},
        {"name": "gone", "type": "integer", "optional": true},
        {"name": "o", "type": "object", "fields": [{"name": "n", "type": "boolean", "means": "urn:on"}]},
        {"name": "l", "type": "list", "items": {"type": "list", "items": {"type": "integer"}}},
    ])
}

#[test]
fn each_format_writes_what_it_always_wrote() {
    let event = json!({"pump": "a<\"", "at": "2024-03-05T10:00:00.25Z", "ms": 1000, "s": 1.5, "2 °C": 21.0, "n": -2,
        "gone": null, "o": {"n": true}, "l": [[1, 2], []]});
    for (format, golden) in GOLDEN {
        let mut codec = Codec::new(format, &fields());
        let golden = if codec.writer.is_text() { golden.as_bytes().to_vec() } else { hex(golden) };
        let written = codec.write(&event).unwrap();
        assert_eq!(written.escape_ascii().to_string(), golden.escape_ascii().to_string(), "{format}");
        assert_eq!(codec.read(&golden).as_ref(), Ok(&event), "{format}");
    }
}

/// A registry would take another for a new version.
#[test]
fn the_avro_schema_stays_as_it_is() {
    let text = schema("avro", &Codec::new("avro", &fields()).fields).unwrap();
    let time = |unit: &str| json!({"type": "long", "logicalType": format!("timestamp-{unit}")});
    let fields = json!([
        {"name": "pump", "type": "string"},
        {"name": "at", "type": time("micros")},
        {"name": "ms", "type": time("millis")},
        {"name": "s", "type": "double"},
        {"name": "_2__xB0C", "type": "double"},
        {"name": "n", "type": ["null", "long"], "default": null},
        {"name": "gone", "type": ["null", "long"], "default": null},
        {"name": "o", "type": {"type": "record", "name": "OType", "fields": [{"name": "n", "type": "boolean"}]}},
        {"name": "l", "type": {"type": "array", "items": {"type": "array", "items": "long"}}},
    ]);
    let golden = json!({"type": "record", "name": "Event", "fields": fields, "namespace": "penstock"});
    assert_eq!(text, format!("{golden:#}\n"));
}

const GOLDEN: [(&str, &str); 9] = [
    (
        "xml",
        "<event><pump>a&lt;\"</pump><at>2024-03-05T10:00:00.25Z</at><ms>1000</ms><s>1.5</s><_2__xB0C>21.0</_2__xB0C>\
         <n>-2</n><o><n>true</n></o><l><item><item>1</item><item>2</item></item><item></item></l></event>",
    ),
    ("avro", "06613c22 a0e28afcdcb98906 d00f 000000000000f83f 0000000000003540 0203 00 01 04 04020400 00 00"),
    (
        "protobuf",
        "0a03613c22 120b08a0da9baf061080e59a77 18e807 21000000000000f83f 290000000000003540 30feffffffffffffffff01 \
         42020801 4a040a020102 4a00",
    ),
    (
        "thrift",
        "0b0001 00000003613c22 0b0002 00000017323032342d30332d30355431303a30303a30302e32355a 0a0003 00000000000003e8 \
         040004 3ff8000000000000 040005 4035000000000000 0a0006 fffffffffffffffe 0c0008 02000101 00 \
         0f0009 0f00000002 0a00000002 0000000000000001 0000000000000002 0a00000000 00",
    ),
    (
        "thrift-compact",
        "1803613c22 1817323032342d30332d30355431303a30303a30302e32355a 16d00f 17000000000000f83f 170000000000003540 \
         1603 2c1100 1929 260204 06 00",
    ),
    (
        "cbor",
        "a9 6470756d70 63613c22 626174 c077323032342d30332d30355431303a30303a30302e32355a 626d73 1903e8 \
         6173 fb3ff8000000000000 653220c2b043 fb4035000000000000 616e 21 64676f6e65 f6 616f a1616ef5 616c 82 820102 80",
    ),
    (
        "msgpack",
        "89 a470756d70 a3613c22 a26174 d7ff3b9aca0065e6ed20 a26d73 cd03e8 a173 cb3ff8000000000000 \
         a53220c2b043 cb4035000000000000 a16e fe a4676f6e65 c0 a16f 81a16ec3 a16c 92 920102 90",
    ),
    (
        "jsonld",
        concat!(
            r#"{"@context":{"@version":1.1,"pump":{"@id":"https://penstock.dev/ns/field#pump"},"#,
            r#""at":{"@id":"https://penstock.dev/ns/field#at","@type":"http://www.w3.org/2001/XMLSchema#dateTime"},"#,
            r#""ms":{"@id":"https://penstock.dev/ns/field#ms","@type":"http://www.w3.org/2001/XMLSchema#dateTime"},"#,
            r#""s":{"@id":"https://penstock.dev/ns/field#s","@type":"http://www.w3.org/2001/XMLSchema#dateTime"},"#,
            r#""2 °C":{"@id":"urn:heat","@type":"http://www.w3.org/2001/XMLSchema#double"},"#,
            r#""n":{"@id":"https://penstock.dev/ns/field#n"},"gone":{"@id":"https://penstock.dev/ns/field#gone"},"#,
            r#""o":{"@id":"https://penstock.dev/ns/field#o"},"n_2":{"@id":"urn:on"},"#,
            r#""l":{"@id":"https://penstock.dev/ns/field#l","@container":"@list"}},"#,
            r#""@type":"https://penstock.dev/ns/epa#Event","pump":"a<\"","at":"2024-03-05T10:00:00.25Z","#,
            r#""ms":"1970-01-01T00:00:01Z","s":"1970-01-01T00:00:01.5Z","2 °C":21.0,"n":-2,"o":{"n_2":true},"#,
            r#""l":[[1,2],[]]}"#,
        ),
    ),
    (
        "turtle",
        "[] a <https://penstock.dev/ns/epa#Event> ; <https://penstock.dev/ns/field#pump> \"a<\\\"\" ; \
         <https://penstock.dev/ns/field#at> \"2024-03-05T10:00:00.25Z\"^^<http://www.w3.org/2001/XMLSchema#dateTime> ; \
         <https://penstock.dev/ns/field#ms> \"1970-01-01T00:00:01Z\"^^<http://www.w3.org/2001/XMLSchema#dateTime> ; \
         <https://penstock.dev/ns/field#s> \"1970-01-01T00:00:01.5Z\"^^<http://www.w3.org/2001/XMLSchema#dateTime> ; \
         <urn:heat> 2.1e1 ; <https://penstock.dev/ns/field#n> -2 ; <https://penstock.dev/ns/field#o> [ <urn:on> true ] ; \
         <https://penstock.dev/ns/field#l> ( ( 1 2 ) ( ) ) .\n",
    ),
];
