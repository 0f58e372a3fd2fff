//! Values as a test writes them: fields by their full names, quantities in any unit, and times after the start.

use jiff::Timestamp;
use penstock_model::{
    duration::Duration,
    schema::{self, Field, FieldType},
    units::{Quantity, Unit, compare},
};
use penstock_runtime::formats::timestamp;
use penstock_sdk::{Time, time_of, timestamp_of};
use serde_json::{Map, Value};

use super::part::{Checked, Part};
use crate::words::advice;

/// The field that a key names, and the keys that lead to it in an event.
pub fn field_of<'a>(key: &Part, fields: &'a [Field], owner: &str) -> Checked<(Vec<String>, &'a Field)> {
    let name = key.word()?;
    route(fields, name).ok_or_else(|| {
        let names = schema::walk(fields);
        key.error(format!("{owner} has no field `{name}`"), advice(name, names.iter().map(|(name, _)| name.as_str())))
    })
}

pub fn route<'a>(mut fields: &'a [Field], name: &str) -> Option<(Vec<String>, &'a Field)> {
    let (indices, field) = schema::find(fields, name)?;
    let mut keys = Vec::new();
    for index in indices {
        keys.push(fields[index].name.clone());
        fields = &fields[index].fields;
    }
    Some((keys, field))
}

/// The place of a nested value, which is made if need be.
pub fn slot<'a>(event: &'a mut Value, keys: &[String]) -> &'a mut Value {
    keys.iter().fold(event, |value, key| {
        if !value.is_object() {
            *value = Map::new().into();
        }
        &mut value[key]
    })
}

pub fn unit_of(field: &Field) -> Option<Unit> {
    Unit::parse(field.unit.as_deref()?).ok()
}

/// The number that a quantity is in the field's unit.
pub fn in_unit(quantity: &Quantity, field: &Field, is_difference: bool, at: &Part) -> Checked<f64> {
    let name = &field.name;
    match (&quantity.unit, unit_of(field)) {
        (None, _) => Ok(quantity.value),
        (Some(_), None) => Err(at.error(format!("the field `{name}` has no unit"), "write a bare number")),
        (Some(given), Some(unit)) => quantity
            .value_in(&unit, is_difference)
            .ok_or_else(|| at.error(format!("`{given}` does not convert to `{unit}`, the unit of `{name}`"), "")),
    }
}

/// `10s` and `-1h` count from the start. Anything else is read as the field's events are, or as RFC 3339.
pub fn time(word: &str, field: &Field, start: Time) -> Option<Time> {
    let (sign, length) = word.strip_prefix('-').map_or((1, word.trim_start_matches('+')), |rest| (-1, rest));
    if let Ok(after) = length.parse::<Duration>() {
        return start.checked_add(sign * after.nanos());
    }
    let stated = timestamp::Reader::new(field).ok()?.read(word, None).ok();
    stated.or_else(|| word.parse::<Timestamp>().ok()).map(time_of)
}

/// A time as the field's producer would send it.
pub fn written(time: Time, field: &Field) -> Value {
    match field.encoding.nanos_per_unit() {
        None => timestamp_of(time).to_string().into(),
        Some(nanos) if time % nanos == 0 => (time / nanos).into(),
        Some(nanos) => {
            let (sign, size, digits) = (if time < 0 { "-" } else { "" }, time.unsigned_abs(), nanos.ilog10() as usize);
            format!("{sign}{}.{:0digits$}", size / nanos as u64, size % nanos as u64).into()
        }
    }
}

/// A given event as its producer would send it. A value that does not fit stays as it is, and makes a dead letter.
pub fn event(part: &Part, fields: &[Field], owner: &str, start: Time) -> Checked<Value> {
    let mut event = Value::from(Map::new());
    for (key, given) in part.entries("fields, each with its value")? {
        let name = key.word()?;
        let is_former = |field: &&Field| field.was.as_ref().is_some_and(|was| was.name.as_deref() == Some(name));
        let (keys, field) = match fields.iter().find(is_former).filter(|_| route(fields, name).is_none()) {
            Some(field) => (vec![name.to_owned()], field),
            None => field_of(&key, fields, owner)?,
        };
        *slot(&mut event, &keys) = value(&given, field, start)?;
    }
    Ok(event)
}

fn value(part: &Part, field: &Field, start: Time) -> Checked<Value> {
    let word = part.word().ok();
    Ok(match (field.r#type, word, &field.items) {
        (FieldType::Object, ..) if part.is_map() => event(part, &field.fields, &format!("`{}`", field.name), start)?,
        (FieldType::List, _, Some(items)) if part.is_list() => {
            part.items().iter().map(|item| value(item, items, start)).collect::<Checked<_>>()?
        }
        (FieldType::String, Some(word), _) => word.into(),
        // The engine reads a full time itself, since it knows which of two equal local times is meant.
        (FieldType::Timestamp, Some(word), _) if !is_readable(word, field) => {
            time(word, field, start).map_or_else(|| part.json(), |time| written(time, field))
        }
        (FieldType::Timestamp, Some(word), _) if field.encoding.nanos_per_unit().is_none() => word.into(),
        (FieldType::Integer | FieldType::Float, Some(word), _) => number(part, word, field)?,
        _ => part.json(),
    })
}

fn is_readable(word: &str, field: &Field) -> bool {
    timestamp::Reader::new(field).is_ok_and(|reader| reader.read(word, None).is_ok())
}

fn number(part: &Part, word: &str, field: &Field) -> Checked<Value> {
    // To YAML, `010` is eight.
    if let Ok(whole) = word.parse::<i64>() {
        return Ok(whole.into());
    }
    let is_text = part.scalar().is_some_and(Value::is_string);
    let Some(quantity) = Quantity::parse(word).ok().filter(|it| is_text && it.unit.is_some()) else {
        return Ok(part.json());
    };
    if field.was.as_ref().is_some_and(|was| was.unit.is_some()) {
        let message = format!("the unit of `{}` depends on the event's time", field.name);
        return Err(part.error(message, "write the bare number that the device sent"));
    }
    let number = in_unit(&quantity, field, field.difference, part)?;
    let is_whole = field.r#type == FieldType::Integer && compare(number, number.round()).is_eq();
    Ok(if is_whole { number.round() } else { number }.into())
}
