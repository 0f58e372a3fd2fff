//! Makes messages of a file's records. Values stay as they were written, for each pipeline to decode those it uses.

use std::borrow::Cow;

use indexmap::IndexMap;
use jiff::Timestamp;
use penstock_model::schema::{self, Field, FieldType};
use penstock_runtime::formats::{
    decoder::{Column, Decoder, Drift, Raw, Reading},
    json::ValueEncoder,
};
use penstock_sdk::{SetupError, Slot, Value};
use serde_json::value::{RawValue, to_raw_value};

type Members = IndexMap<String, Box<RawValue>>;

pub struct Rows {
    fields: Vec<Field>,
    pub columns: Vec<Column>,
    /// Reads only the fields of `rewritten`.
    decoder: Decoder,
    /// The time field; and if times are shifted, those that changed their form, which goes by the time.
    rewritten: Vec<Rewritten>,
    values: Vec<Value>,
    newest: Option<Timestamp>,
}

struct Rewritten {
    /// The names of the objects around it, and its own.
    path: Vec<String>,
    slot: Slot,
    encoder: ValueEncoder,
}

impl Rows {
    pub fn new(fields: &[Field], time: Option<&str>, shifts: bool) -> Result<Self, SetupError> {
        let all = schema::walk(fields);
        let changed = all.iter().filter(|(name, field)| shifts && field.since.is_some() && Some(name.as_str()) != time);
        let names: Vec<&str> =
            time.into_iter().chain(changed.map(|(name, _)| name.as_str()).filter(|_| time.is_some())).collect();
        let is_within =
            |inner: &str, outer: &str| inner.strip_prefix(outer).is_some_and(|it| it.is_empty() || it.starts_with('.'));
        let is_used = |name: &str| names.iter().any(|used| is_within(used, name) || is_within(name, used));
        let unused: Vec<_> = all.iter().map(|(name, _)| name.clone()).filter(|name| !is_used(name)).collect();
        let rewritten = |name: &&str| {
            let found = schema::find(fields, name).zip(Slot::find(fields, name));
            let ((places, field), slot) = found.ok_or_else(|| SetupError::UnknownField((*name).to_owned()))?;
            let (mut level, mut path) = (fields, Vec::new());
            for place in places {
                path.push(level[place].name.clone());
                level = &level[place].fields;
            }
            Ok(Rewritten { path, slot, encoder: ValueEncoder::new(field) })
        };
        Ok(Self {
            fields: fields.to_vec(),
            columns: Decoder::new(fields, &[], time)?.columns().to_vec(),
            decoder: Decoder::new(fields, &unused, time)?,
            rewritten: names.iter().map(rewritten).collect::<Result<_, SetupError>>()?,
            values: Vec::new(),
            newest: None,
        })
    }

    /// A table's row as a JSON object that decodes as its cells would.
    pub fn json(&self, cells: &[Option<Cow<'_, str>>]) -> serde_json::Result<Vec<u8>> {
        serde_json::to_vec(&self.object(&self.fields, "", cells, &mut 0)?.0)
    }

    /// Its members, and whether any cell of it has something. `next` is the first of its columns.
    fn object(
        &self,
        fields: &[Field],
        prefix: &str,
        cells: &[Option<Cow<'_, str>>],
        next: &mut usize,
    ) -> serde_json::Result<(Members, bool)> {
        let (mut members, mut has_any) = (Members::new(), false);
        for field in fields {
            if field.r#type == FieldType::Object {
                let (inner, is_there) = self.object(&field.fields, &format!("{prefix}{}.", field.name), cells, next)?;
                has_any |= is_there;
                if is_there || !field.optional {
                    members.insert(field.name.clone(), to_raw_value(&inner)?);
                }
                continue;
            }
            let has_former = self.columns.get(*next + 1).is_some_and(|column| column.former_of == Some(*next));
            for (column, cell) in self.columns.iter().zip(cells).skip(*next).take(1 + usize::from(has_former)) {
                let is_text = field.r#type == FieldType::String;
                let Some(cell) = cell.as_deref().filter(|it| !it.is_empty() || is_text) else {
                    continue;
                };
                has_any |= !cell.is_empty();
                let is_bare = !is_text && (cell.parse::<bool>().is_ok() || cell.parse::<serde_json::Number>().is_ok());
                let value = if is_bare { RawValue::from_string(cell.to_owned()) } else { to_raw_value(cell) };
                members.insert(column.name.strip_prefix(prefix).unwrap_or_default().to_owned(), value?);
            }
            *next += 1 + usize::from(has_former);
        }
        Ok((members, has_any))
    }

    /// `None` for a stream without a time field. Fails with what a dead letter would say.
    pub fn time_of(&mut self, json: &[u8]) -> Result<Option<Timestamp>, String> {
        let Some(field) = self.rewritten.first() else { return Ok(None) };
        let mut reading = Reading { newest: self.newest, drift: &mut Drift::default(), out_of_range: None, time: None };
        self.decoder.decode(Raw::Json(json), &mut reading, &mut self.values)?;
        let time =
            field.slot.of(&self.values).as_timestamp().ok_or("it has no value in the field that holds its time")?;
        self.newest = self.newest.max(Some(time));
        Ok(Some(time))
    }

    /// The message that [`Self::time_of`] read last, as one of `time`, and so in today's form.
    pub fn shifted(&self, json: &[u8], time: Timestamp) -> serde_json::Result<Vec<u8>> {
        let (mut members, time) = (serde_json::from_slice::<Members>(json)?, Value::from(time));
        for (index, Rewritten { path, slot, encoder }) in self.rewritten.iter().enumerate() {
            let mut value = Vec::new();
            encoder.encode(if index == 0 { &time } else { slot.of(&self.values) }, &mut value);
            set(&mut members, path, serde_json::from_slice(&value)?)?;
        }
        serde_json::to_vec(&members)
    }

    pub fn rewind(&mut self) {
        self.newest = None;
    }
}

/// Does nothing inside an object that is not there.
fn set(members: &mut Members, path: &[String], value: Box<RawValue>) -> serde_json::Result<()> {
    match path {
        [name] => drop(members.insert(name.clone(), value)),
        [name, rest @ ..] => {
            if let Some(object) = members.get_mut(name).filter(|object| object.get().starts_with('{')) {
                let mut inner: Members = serde_json::from_str(object.get())?;
                set(&mut inner, rest, value)?;
                *object = to_raw_value(&inner)?;
            }
        }
        [] => {}
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_row_decodes_from_its_message_as_it_does_from_its_cells() {
        let texts =
            ["", "1", "007", "-0", "1e3", "1.50", " 2", "true", "TRUE", "null", "[1]", "\"", "\\n", "2024-03-05 10:00"];
        let (mut random, mut decoded) = (fastrand::Rng::with_seed(1), 0);
        for kind in ["boolean", "integer", "float", "string", "timestamp", "list"].repeat(40) {
            let mut field = |name: &str| {
                let mut field = json!({"name": name, "type": kind, "optional": random.bool()});
                field["items"] = (kind == "list").then(|| json!({"type": "integer"})).into();
                field
            };
            let (mut renamed, inner, last) = (field("a"), field("c.d"), field("e"));
            (renamed["since"], renamed["was"]) = (json!("2024-01-01T00:00:00Z"), json!({"name": "old"}));
            let object = json!({"name": "b", "type": "object", "optional": random.bool(), "fields": [inner]});
            let fields: Vec<Field> = serde_json::from_value(json!([renamed, object, last])).unwrap();
            let (rows, decoder) = (Rows::new(&fields, None, false).unwrap(), Decoder::new(&fields, &[], None).unwrap());
            for _ in 0..100 {
                let cells = [(); 4].map(|()| random.choice(texts).filter(|_| random.u8(..5) > 0));
                let time = random.choice([Timestamp::MIN, Timestamp::MAX]).filter(|_| random.bool());
                let decode = |raw: Raw<'_>| {
                    let mut reading = Reading { newest: None, drift: &mut Drift::default(), out_of_range: None, time };
                    let mut values = Vec::new();
                    decoder.decode(raw, &mut reading, &mut values).ok().map(|()| values)
                };
                let (json, expected) =
                    (rows.json(&cells.map(|it| it.map(Cow::from))).unwrap(), decode(Raw::Cells(&cells)));
                decoded += usize::from(expected.is_some());
                // JSON cannot say of an empty text that it counts as absent.
                let is_doubtful = kind == "string" && cells[0] == Some("") && time.is_none();
                assert!(is_doubtful || decode(Raw::Json(&json)) == expected, "{kind} {cells:?} {time:?}");
            }
        }
        assert!(decoded > 2000, "{decoded}");
    }
}
