//! Samples of a topic whose records are not each a JSON object or a row.

use penstock_model::{
    invocation::Transport,
    resources::{MessageSpec, SENML},
    schema::{Field, FieldType},
};
use penstock_runtime::formats::{Reader, message::unit_of_senml};
use serde_json::{Map, Value};

use super::sample::Sample;

/// The formats that can be read without a schema.
const FORMATS: [&str; 3] = ["json", "cbor", "msgpack"];
const SENML_VALUES: [&str; 4] = ["v", "vs", "vb", "vd"];

/// What a stream must say beside the fields of its events.
#[derive(Clone)]
pub struct Packing {
    pub format: &'static str,
    pub message: Option<MessageSpec>,
    /// Those that no event has under a name.
    pub fields: Vec<Field>,
}

/// `None` unless most records are lists of events, or objects in a binary format.
pub fn sample(records: &[Vec<u8>], limit: usize) -> Option<Sample> {
    let (format, values) = FORMATS.into_iter().find_map(|format| {
        let mut reader = Reader::new(&Transport { format: format.into(), ..Transport::default() }, &[]).ok()?;
        let values = records.iter().filter_map(|record| {
            let mut json = Vec::new();
            reader.to_json(record, &mut json).ok()?;
            serde_json::from_slice(&json).ok().filter(|value: &Value| value.is_object() || value[0].is_object())
        });
        Some((format, values.collect::<Vec<_>>())).filter(|(_, values)| values.len() * 2 > records.len())
    })?;
    let has_lists = values.iter().any(Value::is_array);
    if format == "json" && values.iter().filter(|value| value.is_array()).count() * 2 <= values.len() {
        return None;
    }
    let mut sample = Sample { unreadable: records.len() - values.len(), ..Sample::default() };
    let items = |value: &Value| value.as_array().cloned().unwrap_or_else(|| vec![value.clone()]);
    if values.iter().all(is_pack) {
        sample.events = values.iter().map(|pack| measurements(&items(pack), &mut sample)).collect();
        let fields = vec![Field::new("time", FieldType::Timestamp)];
        return Some(Sample { packing: Some(Packing { format: SENML, message: None, fields }), ..sample });
    }
    sample.events = values.iter().flat_map(items).filter_map(|item| item.as_object().cloned()).take(limit).collect();
    let message = has_lists.then(|| MessageSpec { events: Some("payload".into()), ..MessageSpec::default() });
    Some(Sample { packing: Some(Packing { format, message, fields: Vec::new() }), ..sample })
}

fn is_pack(value: &Value) -> bool {
    let any_has = |labels: &[&str]| {
        value.as_array().into_iter().flatten().any(|record| labels.iter().any(|label| !record[label].is_null()))
    };
    any_has(&SENML_VALUES) && any_has(&["n", "bn"])
}

/// A value for each name in a SenML pack. Their units are noted in the sample.
fn measurements(pack: &[Value], sample: &mut Sample) -> Map<String, Value> {
    let (mut event, mut base_unit) = (Map::new(), None);
    for record in pack {
        base_unit = record["bu"].as_str().or(base_unit);
        let unit = record["u"].as_str().or(base_unit);
        let value = SENML_VALUES.iter().find_map(|label| record.get(label));
        let Some((name, value)) = record["n"].as_str().or(unit).zip(value) else { continue };
        event.insert(name.into(), value.as_f64().map_or_else(|| value.clone(), Value::from));
        sample.units.extend(unit.filter(|unit| *unit != "%").map(|unit| (name.into(), unit_of_senml(unit).into())));
    }
    event
}
