//! The latest value of each mapped field, written as one event of the stream.

use std::collections::HashMap;

use jiff::Timestamp;
use penstock_model::schema::{self, Field};
use penstock_runtime::formats::json::Encoder;
use penstock_sdk::{Setup, SetupError, Value};

use super::fed_stream;

pub struct Snapshot {
    /// Those that are mapped, in the order of the mapping, under their full names.
    pub fields: Vec<Field>,
    /// One for each of `fields`.
    pub values: Vec<Value>,
    parts: Vec<Part>,
    encoder: Encoder,
}

/// Where a field of the stream gets its value.
#[derive(Clone, PartialEq)]
enum Part {
    Null,
    Time,
    Mapped(usize),
    Object(Vec<Part>),
}

impl Snapshot {
    pub fn new<'a>(setup: &Setup<'_>, mapped: impl Iterator<Item = &'a str>) -> Result<Self, SetupError> {
        let (all, stream) = fed_stream(setup)?;
        let find = |name: &str| schema::find(all, name).ok_or_else(|| SetupError::UnknownField(name.to_owned()));
        let (mut fields, mut leaves) = (Vec::new(), HashMap::new());
        if let Some(time) = &stream.time_field {
            leaves.insert(find(time)?.0, Part::Time);
        }
        for (index, name) in mapped.enumerate() {
            let (place, field) = find(name)?;
            leaves.insert(place, Part::Mapped(index));
            fields.push(Field { name: name.to_owned(), ..field.clone() });
        }
        let values = vec![Value::Null; fields.len()];
        Ok(Self { fields, values, parts: parts(all, &[], &leaves), encoder: Encoder::new(all) })
    }

    /// As JSON. `time` goes into the stream's time field, unless that is mapped.
    pub fn event(&self, time: Timestamp) -> Vec<u8> {
        let mut json = Vec::new();
        self.encoder.encode(&self.values_of(&self.parts, time), &mut json);
        json
    }

    fn values_of(&self, parts: &[Part], time: Timestamp) -> Vec<Value> {
        let value = |part: &Part| match part {
            Part::Null => Value::Null,
            Part::Time => time.into(),
            Part::Mapped(index) => self.values[*index].clone(),
            Part::Object(inner) => Value::Object(self.values_of(inner, time).into()),
        };
        parts.iter().map(value).collect()
    }
}

fn parts(fields: &[Field], above: &[usize], leaves: &HashMap<Vec<usize>, Part>) -> Vec<Part> {
    let part = |(index, field): (usize, &Field)| {
        let place = [above, &[index]].concat();
        let inner = parts(&field.fields, &place, leaves);
        let is_null = inner.is_empty() || (field.optional && inner.iter().all(|part| *part == Part::Null));
        leaves.get(&place).cloned().unwrap_or(if is_null { Part::Null } else { Part::Object(inner) })
    };
    fields.iter().enumerate().map(part).collect()
}
