//! The fields that sample events have, and their types.

use anyhow::{Result, ensure};
use indexmap::IndexMap;
use penstock_connectors::reading::table::header::is_gap;
use penstock_model::schema::{Field, FieldType, TimeEncoding};
use penstock_runtime::formats::timestamp::Reader;
use serde_json::{Map, Value};

use super::{names, sample::Sample};
use crate::words::counted;

const MAX_FIELDS: usize = 10_000;
const MAX_DEPTH: usize = 16;
/// Dates that need a pattern, because their day and month can be mistaken for each other.
const DATES: [&str; 6] = ["%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y", "%d %b %Y", "%b %d, %Y"];
const TIMES: [&str; 5] = [" %H:%M:%S%.f", " %H:%M", " %I:%M:%S %p", " %I:%M %p", ""];
const EPOCHS: [(TimeEncoding, f64); 4] = [
    (TimeEncoding::EpochSeconds, 1.0),
    (TimeEncoding::EpochMillis, 1e3),
    (TimeEncoding::EpochMicros, 1e6),
    (TimeEncoding::EpochNanos, 1e9),
];
/// The seconds of the years 1990 to 2100.
const PLAUSIBLE_SECONDS: std::ops::Range<f64> = 6.3e8..4.1e9;

pub fn of_events(sample: &Sample) -> Result<Vec<Field>> {
    let mut fields = of_objects(&sample.events.iter().collect::<Vec<_>>(), 0)?;
    for field in fields.iter_mut().filter(|field| field.r#type.is_number()) {
        field.unit = sample.units.get(&field.name).cloned();
    }
    guess_from_names(&mut fields);
    Ok(fields)
}

fn of_objects(objects: &[&Map<String, Value>], depth: usize) -> Result<Vec<Field>> {
    let mut columns: IndexMap<&str, Vec<&Value>> = IndexMap::new();
    for (name, value) in objects.iter().copied().flatten().filter(|(name, _)| !name.is_empty()) {
        columns.entry(name).or_default().push(value);
    }
    ensure!(columns.len() <= MAX_FIELDS, "the events have more than {MAX_FIELDS} fields; are their keys data?");
    let fields = columns.into_iter().map(|(name, values)| of_values(name, values, objects.len(), depth));
    // An object that never has a member cannot be declared.
    fields.filter(|field| !field.as_ref().is_ok_and(is_hollow)).collect()
}

fn is_hollow(field: &Field) -> bool {
    (field.r#type == FieldType::Object && field.fields.is_empty()) || field.items.as_deref().is_some_and(is_hollow)
}

/// `chances` is how often the field could have had a value.
fn of_values(name: &str, mut values: Vec<&Value>, chances: usize, depth: usize) -> Result<Field> {
    ensure!(depth < MAX_DEPTH, "`{name}` is nested deeper than the limit of {MAX_DEPTH} levels");
    values.retain(|value| !value.is_null() && value.as_str() != Some(""));
    let mut field = Field { optional: values.len() < chances, ..Field::new(name, FieldType::String) };
    // A few broken values, such as "n/a" among numbers, should become dead letters and not make text of the rest.
    let gaps = values.iter().filter(|value| value.as_str().is_some_and(is_gap)).count();
    let mostly = |is_so: &dyn Fn(&Value) -> bool| {
        let count = values.iter().filter(|value| is_so(value)).count();
        (count > 0 && count * 10 >= (values.len() - gaps) * 9).then_some(values.len() - count)
    };
    let is_time = |field: &Field| {
        let reader = Reader::new(field).ok()?;
        let read = |value: &Value| value.as_str().is_some_and(|text| reader.read(text, None).is_ok());
        values.iter().take(10).any(|value| read(value)).then(|| mostly(&read))?
    };
    let mut misfits = 0;
    if values.is_empty() {
        remark(&mut field, "Guessed: the type, since it never had a value.");
    } else if let Some(others) = mostly(&Value::is_object) {
        field.fields = of_objects(&values.iter().filter_map(|value| value.as_object()).collect::<Vec<_>>(), depth + 1)?;
        (field.r#type, misfits) = (FieldType::Object, others);
    } else if let Some(others) = mostly(&Value::is_array) {
        let items: Vec<_> = values.iter().filter_map(|value| value.as_array()).flatten().collect();
        let count = items.len();
        field.items = Some(of_values("", items, count, depth + 1)?.into());
        (field.r#type, misfits) = (FieldType::List, others);
    } else if let Some(others) = mostly(&Value::is_boolean) {
        (field.r#type, misfits) = (FieldType::Boolean, others);
    } else if let Some(others) = mostly(&Value::is_number) {
        let is_whole = values.iter().all(|value| value.is_i64() || !value.is_number());
        (field.r#type, misfits) = (if is_whole { FieldType::Integer } else { FieldType::Float }, others);
        guess_epoch(&mut field, &values);
    } else if let Some(others) = is_time(&field) {
        (field.r#type, misfits) = (FieldType::Timestamp, others);
    } else {
        let patterns = DATES.iter().flat_map(|date| TIMES.map(|time| Some(format!("{date}{time}"))));
        let mut fitting: Vec<_> = patterns
            .filter_map(|pattern| Some((is_time(&Field { pattern: pattern.clone(), ..field.clone() })?, pattern)))
            .collect();
        fitting.sort_by_key(|&(others, _)| others);
        if let Some((others, pattern)) = fitting.first().cloned() {
            (field.r#type, field.pattern, misfits) = (FieldType::Timestamp, pattern, others);
            if fitting.get(1).is_some_and(|&(rival, _)| rival == others) {
                remark(&mut field, "Guessed: the day comes first. The month could as well.");
            }
        }
    }
    if field.r#type == FieldType::Timestamp && values.iter().filter_map(|value| value.as_str()).any(lacks_offset) {
        remark(&mut field, "Times without an offset are taken as UTC; add a `timezone` if they are local.");
    }
    if misfits > 0 {
        remark(&mut field, &format!("The sample has {} of another type.", counted(misfits, "value")));
    }
    Ok(field)
}

/// It has a time of day, and no zone after that.
fn lacks_offset(time: &str) -> bool {
    time.split_once(':')
        .is_some_and(|(_, rest)| !["Z", "z", "+", "-", "UTC", "GMT"].iter().any(|zone| rest.contains(zone)))
}

fn guess_epoch(field: &mut Field, values: &[&Value]) {
    let fits = |(_, per_second): &(TimeEncoding, f64)| {
        values.iter().filter_map(|value| value.as_f64()).all(|count| PLAUSIBLE_SECONDS.contains(&(count / per_second)))
    };
    if let Some((encoding, _)) = EPOCHS.into_iter().find(fits).filter(|_| names::is_time(&field.name)) {
        (field.r#type, field.encoding) = (FieldType::Timestamp, encoding);
        remark(field, "Guessed from its name and size: that it is a time.");
    }
}

fn guess_from_names(fields: &mut [Field]) {
    for field in fields {
        guess_from_names(&mut field.fields);
        if !field.r#type.is_number() {
            continue;
        }
        let (means, unit) = names::meaning_and_unit(&field.name);
        let unit = names::written_unit(&field.name).or(unit.map(Into::into)).filter(|_| field.unit.is_none());
        let guessed: Vec<_> = means.map(|_| "means").into_iter().chain(unit.as_ref().map(|_| "unit")).collect();
        if !guessed.is_empty() {
            remark(field, &format!("Guessed from its name: {}.", guessed.join(" and ")));
        }
        field.means = means.map(Into::into);
        field.unit = field.unit.take().or(unit);
        // A measurement that happened to be whole in the sample need not stay so.
        if field.unit.is_some() || field.means.is_some() {
            field.r#type = FieldType::Float;
        }
    }
}

fn remark(field: &mut Field, sentence: &str) {
    field.description = Some(field.description.take().map_or(sentence.into(), |said| format!("{said} {sentence}")));
}
