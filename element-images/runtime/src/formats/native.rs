//! The format of Penstock's own topics. A record holds many events with their stamps, and the progress of time.
//!
//! After a [`Header`] come entries, each a tag and its content. The header names the fields, so that records that
//! were written before a pipeline was edited are still read rightly after it.

use penstock_model::schema::{Field, FieldType};
use penstock_sdk::{Stamp, Value};
use serde::{Deserialize, Serialize};

use super::decoder::conversion;
pub use crate::time::{Mark, Progress};
use crate::wire;

const VERSION: u8 = 1;
const EVENT: u8 = 0;
const PROGRESS: u8 = 1;

#[derive(Serialize, Deserialize)]
pub struct Header<'a> {
    pub run: u64,
    /// The task that wrote the record.
    pub sender: u32,
    /// See [`layout`].
    pub layout: &'a str,
}

pub enum Entry {
    Event(Stamp),
    Progress(Progress),
}

/// The names, types and units of fields, as JSON.
pub fn layout(fields: &[Field]) -> String {
    fn essence(field: &Field) -> Field {
        Field {
            unit: field.unit.clone(),
            fields: field.fields.iter().map(essence).collect(),
            items: field.items.as_deref().map(|items| Box::new(essence(items))),
            ..Field::new(&field.name, field.r#type)
        }
    }
    serde_json::to_string(&fields.iter().map(essence).collect::<Vec<_>>()).unwrap_or_default()
}

impl<'a> Header<'a> {
    pub fn put(&self, out: &mut Vec<u8>) -> wire::Result<()> {
        wire::put(out, &(VERSION, self))
    }

    pub fn take(bytes: &mut &'a [u8]) -> Result<Self, String> {
        match wire::take(bytes) {
            Ok(VERSION) => wire::take(bytes).map_err(damaged),
            _ => Err(format!("it is not a record of Penstock's own format, version {VERSION}")),
        }
    }
}

/// The partition to which the events with this key go. Their key must hold no minus zero.
pub fn partition_of(key: &[Value], partitions: u32) -> u32 {
    (wire::stable_hash(key) % u64::from(partitions.max(1))) as u32
}

pub fn put_event(out: &mut Vec<u8>, stamp: Stamp, values: &[Value]) -> wire::Result<()> {
    wire::put(out, &(EVENT, stamp, values))
}

/// The same, with null for each value that is `unused`.
pub fn put_event_without(out: &mut Vec<u8>, stamp: Stamp, values: &[Value], unused: &[bool]) -> wire::Result<()> {
    wire::put(out, &(EVENT, stamp, values.len()))?;
    values.iter().zip(unused).try_for_each(|(value, unused)| wire::put(out, if *unused { &Value::Null } else { value }))
}

pub fn put_progress(out: &mut Vec<u8>, progress: &Progress<impl Serialize>) -> wire::Result<()> {
    wire::put(out, &(PROGRESS, progress))
}

impl Entry {
    /// An event's values take the place of those in `values`.
    #[inline]
    pub fn take(bytes: &mut &[u8], values: &mut Vec<Value>) -> Result<Self, String> {
        let entry = match wire::take(bytes) {
            Ok(EVENT) => wire::take(bytes).and_then(|stamp| wire::take_all(bytes, values).map(|()| Self::Event(stamp))),
            Ok(PROGRESS) => wire::take(bytes).map(Self::Progress),
            _ => Err(wire::Error::DeserializeBadEnum),
        };
        entry.map_err(damaged)
    }
}

fn damaged(why: wire::Error) -> String {
    format!("the record is damaged: {why}")
}

/// Brings values that were written as `written` to the form of `wanted`. Fields go by name, and units are converted.
pub fn adapt(values: &[Value], written: &[Field], wanted: &[Field]) -> Result<Vec<Value>, String> {
    let adapted = |wanted: &Field| match written.iter().zip(values).find(|(field, _)| field.name == wanted.name) {
        Some((written, value)) => adapt_value(value, written, wanted),
        None if wanted.optional => Ok(Value::Null),
        None => Err(format!("it was written before its producer had the field `{}`", wanted.name)),
    };
    wanted.iter().map(adapted).collect()
}

fn adapt_value(value: &Value, written: &Field, wanted: &Field) -> Result<Value, String> {
    let changed = || format!("it was written when `{}` had another type or unit", wanted.name);
    match (value, wanted.r#type, written.items.as_deref().zip(wanted.items.as_deref())) {
        (Value::Null, ..) => Ok(Value::Null),
        (Value::Object(values), FieldType::Object, _) => {
            Ok(Value::Object(adapt(values, &written.fields, &wanted.fields)?.into()))
        }
        (Value::List(values), _, Some((written, wanted))) => {
            values.iter().map(|value| adapt_value(value, written, wanted)).collect::<Result<_, _>>().map(Value::List)
        }
        _ if written.r#type == wanted.r#type && written.unit == wanted.unit => Ok(value.clone()),
        (_, FieldType::Float, _) => {
            let number = value.as_f64().ok_or_else(changed)?;
            match written.unit.as_deref().filter(|_| written.unit != wanted.unit) {
                Some(unit) => Ok(conversion(unit, wanted).map_err(|_| changed())?.apply(number).into()),
                None => Ok(number.into()),
            }
        }
        _ => Err(changed()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A header, an event and a progress, as version 1 has them. Never change these bytes.
    const FORMAT_1: &[u8] =
        b"\x01\x07\x02\x02[]\x00\x14\x05\x01\x03\x0a\x02\x04\x01a\x02\x03\x01\x03\x04\x01\x00\x12\x02\x04\x01\x01\x04\x01a\x01\x06\x08";

    #[test]
    fn a_record_of_format_1_is_read_whole() {
        let bytes = &mut &*FORMAT_1;
        let header = Header::take(bytes).unwrap();
        assert_eq!((header.run, header.sender, header.layout), (7, 2, "[]"));
        let mut values = Vec::new();
        let Ok(Entry::Event(stamp)) = Entry::take(bytes, &mut values) else { panic!("no event") };
        assert_eq!(stamp, Stamp { time: 10, rank: 5, marks: Stamp::LATE_FOR_MEMBER, partition: 3, offset: 5 });
        assert_eq!(values, ["a".into(), Value::Integer(-2)]);
        let Ok(Entry::Progress(progress)) = Entry::take(bytes, &mut values) else { panic!("no progress") };
        let members = vec![([Value::from("a")].into(), Mark::Silent { newest: 3, since: 4 })];
        let mark = Mark::Active(9);
        assert_eq!(progress, Progress { origin: 3, total: 4, peers: 1, mark, listened: 1, reported: 2, members });
        assert!(bytes.is_empty());
    }

    #[test]
    fn an_unused_value_is_written_as_a_null_is() {
        let (mut pruned, mut plain) = (Vec::new(), Vec::new());
        put_event_without(&mut pruned, Stamp::default(), &["a".into(), 2.5.into()], &[true, false]).unwrap();
        put_event(&mut plain, Stamp::default(), &[Value::Null, 2.5.into()]).unwrap();
        assert_eq!(pruned, plain);
    }

    #[test]
    fn a_record_that_nests_without_end_is_damaged() {
        let record = [b"\x00\x00\x00\x00\x00\x00\x01".as_slice(), &b"\x07\x01".repeat(500_000)].concat();
        assert!(Entry::take(&mut record.as_slice(), &mut Vec::new()).is_err());
    }

    #[test]
    fn an_event_from_before_an_edit_goes_by_names_and_units() {
        let heat = |unit: &str| Field { unit: Some(unit.to_owned()), ..Field::new("heat", FieldType::Float) };
        let (id, note) = (Field::new("id", FieldType::String), Field::new("note", FieldType::String));
        let adapted = |wanted: &[Field]| adapt(&["a".into(), 212.0.into()], &[id.clone(), heat("°F")], wanted);
        let optional = Field { optional: true, ..note.clone() };
        assert_eq!(adapted(&[heat("Cel"), optional]), Ok(vec![100.0.into(), Value::Null]));
        assert!(adapted(&[heat("bar")]).is_err() && adapted(&[note]).is_err());
    }
}
