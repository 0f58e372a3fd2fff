//! Reads bare events by their schema, from JSON or from cells.

mod compile;

use std::{borrow::Cow, collections::BTreeSet};

use jiff::Timestamp;
use penstock_model::{
    schema::{self, Field, FieldType, Range},
    units::Conversion,
};
use penstock_sdk::{SetupError, Slot, Value};
use serde_json::value::RawValue;

use self::compile::compile;
pub(crate) use self::compile::conversion;
use super::{
    json::{Members, Names},
    scalar, scan, timestamp,
};

/// A column that a table of events can have: one for each field that is not an object, and for each former name.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    /// The field's full name.
    pub name: String,
    pub r#type: FieldType,
    pub unit: Option<String>,
    /// The pipeline uses or emits it.
    pub used: bool,
    /// No event can be read without it, or without its other name.
    pub needed: bool,
    /// If this is a field's former name: the column of its present one.
    pub former_of: Option<usize>,
}

/// Fields that events had, but that the stream does not declare.
#[derive(Clone, Debug, Default)]
pub struct Drift {
    pub count: u64,
    /// The first few names.
    pub names: BTreeSet<String>,
}

impl Drift {
    pub(super) fn note(&mut self, name: &str) {
        self.count += 1;
        if self.names.len() < 10 && !self.names.contains(name) {
            self.names.insert(shortened(name).into_owned());
        }
    }
}

/// One event before it is decoded.
#[derive(Clone, Copy)]
pub enum Raw<'a> {
    Json(&'a [u8]),
    /// One for each of the decoder's columns.
    Cells(&'a [Option<&'a str>]),
}

/// What goes into reading one event, and what comes of it beside its values.
pub struct Reading<'a> {
    /// The time of the newest event so far, which settles a local time that occurs twice.
    pub newest: Option<Timestamp>,
    pub drift: &'a mut Drift,
    /// Set if a value is outside its `range` or `oneOf`.
    pub out_of_range: Option<String>,
    /// When the event happened, where a field's form depends on it. For a stream without a time field, its arrival.
    pub time: Option<Timestamp>,
}

pub struct Decoder {
    root: Object,
    columns: Vec<Column>,
    /// Reads the time alone, for streams whose fields changed form at some time.
    time_first: Option<(Object, Slot)>,
}

struct Object {
    names: Names,
    members: Vec<Member>,
}

struct Member {
    /// The full name, for messages.
    name: String,
    used: bool,
    optional: bool,
    kind: Kind,
    at: Place,
    former: Option<Former>,
    range: Option<Range>,
    one_of: Vec<Value>,
}

/// Where a field's text is: among its object's members, or among the columns.
#[derive(Clone, Copy)]
struct Place {
    member: usize,
    column: usize,
}

struct Former {
    until: Timestamp,
    at: Place,
    conversion: Option<Conversion>,
}

enum Kind {
    Boolean,
    Integer,
    Float,
    Text,
    Timestamp(timestamp::Reader),
    Object(Object),
    List(Box<Member>),
}

#[derive(Clone, Copy)]
enum Texts<'a> {
    Members(&'a [Option<&'a str>]),
    Cells(&'a [Option<&'a str>]),
}

impl Decoder {
    pub fn new(fields: &[Field], unused: &[String], time_field: Option<&str>) -> Result<Self, SetupError> {
        let unused: BTreeSet<&str> = unused.iter().map(String::as_str).collect();
        let (root, columns) = compile(fields, &|name| !unused.contains(name))?;
        let changed_form = schema::walk(fields).iter().any(|(_, field)| field.since.is_some());
        let time_first = match time_field.filter(|_| changed_form) {
            Some(time) => {
                let is_used = |name: &str| name == time || time.starts_with(&format!("{name}."));
                let slot = Slot::find(fields, time).ok_or_else(|| SetupError::UnknownField(time.to_owned()))?;
                Some((compile(fields, &is_used)?.0, slot))
            }
            None => None,
        };
        Ok(Self { root, columns, time_first })
    }

    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// Replaces `values` with the event's, or says why it cannot be read.
    pub fn decode(&self, raw: Raw<'_>, reading: &mut Reading<'_>, values: &mut Vec<Value>) -> Result<(), String> {
        let mut members = Members::new();
        let texts = match raw {
            Raw::Cells(cells) => Texts::Cells(cells),
            Raw::Json(bytes) => {
                let text = str::from_utf8(bytes).map_err(|_| "it is not UTF-8 text")?;
                let split =
                    self.root.names.split(text.strip_prefix('\u{feff}').unwrap_or(text), reading.drift, &mut members);
                split.map_err(|why| format!("it is not a JSON object: {}", shortened(&why.to_string())))?;
                Texts::Members(&members)
            }
        };
        if let Some((object, slot)) = &self.time_first {
            let drift = &mut Drift::default();
            object.read(
                texts,
                &mut Reading { newest: reading.newest, drift, out_of_range: None, time: None },
                values,
            )?;
            reading.time = slot.of(values).as_timestamp();
        }
        self.root.read(texts, reading, values)
    }
}

impl Object {
    fn read(&self, texts: Texts<'_>, reading: &mut Reading<'_>, values: &mut Vec<Value>) -> Result<(), String> {
        values.clear();
        for member in &self.members {
            values.push(match member.used.then(|| member.read_quickly(texts)) {
                None => Value::Null,
                Some(Some(value)) => value,
                Some(None) => member.read(texts, reading)?,
            });
        }
        Ok(())
    }

    fn value(&self, texts: Texts<'_>, reading: &mut Reading<'_>) -> Result<Value, String> {
        let mut values = Vec::with_capacity(self.members.len());
        self.read(texts, reading, &mut values)?;
        Ok(Value::Object(values.into()))
    }

    fn has_a_cell(&self, cells: &[Option<&str>]) -> bool {
        self.members.iter().any(|member| match &member.kind {
            Kind::Object(inner) => inner.has_a_cell(cells),
            _ => Texts::Cells(cells).get(member.at).is_some_and(|cell| !cell.is_empty()),
        })
    }
}

impl<'a> Texts<'a> {
    fn get(self, at: Place) -> Option<&'a str> {
        match self {
            Self::Members(members) => *members.get(at.member)?,
            Self::Cells(cells) => *cells.get(at.column)?,
        }
    }
}

impl Member {
    /// What [`Self::read`] gives for a scalar in its usual form, with nothing to mend or to report.
    #[inline]
    fn read_quickly(&self, texts: Texts<'_>) -> Option<Value> {
        let text = texts.get(self.at).filter(|_| self.former.is_none() && self.one_of.is_empty())?;
        let unquoted = || match texts {
            Texts::Members(_) => text.strip_prefix('"')?.strip_suffix('"'),
            Texts::Cells(_) => Some(text),
        };
        let in_range = |number: f64| {
            self.range.is_none_or(|range| {
                range.min.is_none_or(|min| number >= min) && range.max.is_none_or(|max| number <= max)
            })
        };
        match &self.kind {
            Kind::Float => scalar::float(text).filter(|number| in_range(*number)).map(Value::Float),
            Kind::Integer => text.parse().ok().filter(|number| in_range(*number as f64)).map(Value::Integer),
            Kind::Text => unquoted().filter(|text| scan::plain_text(text.as_bytes()) == text.len()).map(Value::from),
            Kind::Timestamp(reader) => reader.read_quickly(unquoted().unwrap_or(text)).map(Value::Timestamp),
            _ => None,
        }
    }

    #[inline(never)]
    fn read(&self, texts: Texts<'_>, reading: &mut Reading<'_>) -> Result<Value, String> {
        let former = self.former.as_ref().filter(|former| match reading.time {
            Some(time) => time < former.until,
            None => texts.get(self.at).is_none_or(str::is_empty),
        });
        let text = texts.get(former.map_or(self.at, |former| former.at));
        let value = match (texts, &self.kind, text) {
            (Texts::Cells(cells), Kind::Object(object), _) if self.optional && !object.has_a_cell(cells) => Value::Null,
            (Texts::Cells(_), Kind::Object(object), _) => object.value(texts, reading)?,
            (_, _, None) => Value::Null,
            (Texts::Cells(_), _, Some(cell)) => self.read_text(cell, reading)?,
            (Texts::Members(_), _, Some(json)) => self.read_json(json, reading)?,
        };
        match former.and_then(|former| former.conversion.as_ref()).zip(value.as_f64()) {
            Some((conversion, number)) => self.checked(self.converted(conversion.apply(number))?, reading),
            None => self.checked(value, reading),
        }
    }

    fn read_json(&self, json: &str, reading: &mut Reading<'_>) -> Result<Value, String> {
        match (json.as_bytes().first(), &self.kind) {
            (Some(b'n'), _) => Ok(Value::Null),
            (Some(b'"'), _) => match json.get(1..json.len() - 1).filter(|inner| !inner.contains('\\')) {
                Some(inner) => self.read_text(inner, reading),
                None => {
                    let text: String = serde_json::from_str(json).map_err(|_| self.wrong(json, "not valid text"))?;
                    self.read_text(&text, reading)
                }
            },
            (Some(b'{' | b'[' | b't' | b'f'), Kind::Text) => Err(self.wrong(json, "not text")),
            _ => self.read_text(json, reading),
        }
    }

    fn read_text(&self, whole: &str, reading: &mut Reading<'_>) -> Result<Value, String> {
        let text = whole.trim();
        let wrong = |what: &str| self.wrong(text, what);
        Ok(match &self.kind {
            Kind::Text => whole.into(),
            _ if text.is_empty() => Value::Null,
            Kind::Boolean => scalar::boolean(text).ok_or_else(|| wrong("neither true nor false"))?.into(),
            Kind::Integer => scalar::integer(text).ok_or_else(|| wrong("not a whole number of 64 bits"))?.into(),
            Kind::Float => scalar::float(text).ok_or_else(|| wrong("not a finite number"))?.into(),
            Kind::Timestamp(reader) => reader.read(text, reading.newest).map_err(|why| wrong(&why))?.into(),
            Kind::Object(object) => {
                let mut members = Members::new();
                object.names.split(text, reading.drift, &mut members).map_err(|_| wrong("not an object"))?;
                object.value(Texts::Members(&members), reading)?
            }
            Kind::List(item) => {
                let items: Vec<&RawValue> = serde_json::from_str(text).map_err(|_| wrong("not a list"))?;
                let read = |json: &RawValue| item.checked(item.read_json(json.get(), reading)?, reading);
                Value::List(items.into_iter().map(read).collect::<Result<_, _>>()?)
            }
        })
    }

    fn converted(&self, number: f64) -> Result<Value, String> {
        match self.kind {
            Kind::Integer if number.abs() < i64::MAX as f64 => Ok(Value::Integer(number.round() as i64)),
            Kind::Float if number.is_finite() => Ok(Value::Float(number)),
            _ => Err(format!("`{}` is too large to convert from its former unit", self.name)),
        }
    }

    fn checked(&self, value: Value, reading: &mut Reading<'_>) -> Result<Value, String> {
        if value.is_null() {
            let missing = || format!("`{}` has no value; if that can happen, mark it `optional`", self.name);
            return if self.optional { Ok(value) } else { Err(missing()) };
        }
        if let Some((range, number)) = self.range.zip(value.as_f64()) {
            if let Some(min) = range.min.filter(|min| number < *min) {
                reading.out_of_range = Some(format!("`{}` is {number}, below its `range` from {min}", self.name));
            } else if let Some(max) = range.max.filter(|max| number > *max) {
                reading.out_of_range = Some(format!("`{}` is {number}, above its `range` up to {max}", self.name));
            }
        }
        if !self.one_of.is_empty() && !self.one_of.contains(&value) {
            reading.out_of_range = Some(format!("`{}` has a value that its `oneOf` does not list", self.name));
        }
        Ok(value)
    }

    fn wrong(&self, text: &str, what: &str) -> String {
        format!("`{}` is `{}`, which is {what}", self.name, shortened(text))
    }
}

fn shortened(text: &str) -> Cow<'_, str> {
    const LONGEST: usize = 100;
    if text.len() <= LONGEST {
        text.into()
    } else {
        format!("{}…", &text[..text.floor_char_boundary(LONGEST)]).into()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn what_is_read_quickly_is_read_as_the_plain_way_would() {
        let kinds = json!([
            {"type": "float"}, {"type": "float", "range": {"min": 0, "max": 100}}, {"type": "integer", "range": {"max": 99}},
            {"type": "string"}, {"type": "timestamp"}, {"type": "timestamp", "timezone": "Europe/Berlin"},
            {"type": "timestamp", "pattern": "%Y-%d-%m %H:%M:%S"}, {"type": "timestamp", "encoding": "epochSeconds"},
            {"type": "timestamp", "encoding": "epochMillis"}, {"type": "timestamp", "encoding": "epochMicros"},
            {"type": "timestamp", "encoding": "epochNanos"}
        ]);
        let good = ["12.5", "-17", "1709632800123", "2024-02-29T23:59:59.123456789Z", "1969-03-05 14:00:00", "a b"];
        let mut random = fastrand::Rng::with_seed(1);
        for kind in kinds.as_array().unwrap() {
            let mut field = kind.clone();
            field["name"] = json!("v");
            let decoder = Decoder::new(&[serde_json::from_value(field).unwrap()], &[], None).unwrap();
            let (member, mut quick) = (&decoder.root.members[0], 0);
            for _ in 0..4000 {
                let mut text = random.choice(good).unwrap().to_owned();
                let at = random.usize(..text.len());
                let piece =
                    random.choice(["", "0", "3", "6", "9", "-", "+", ".", "e", " ", "Z", "\\n", "99999"]).unwrap();
                text.replace_range(at..at + random.usize(..2), piece);
                let quoted = format!("\"{text}\"");
                let (bare, quoted) = ([Some(text.as_str())], [Some(quoted.as_str())]);
                for texts in [Texts::Cells(&bare), Texts::Members(&bare), Texts::Members(&quoted)] {
                    let Some(value) = member.read_quickly(texts) else { continue };
                    let mut reading =
                        Reading { newest: None, drift: &mut Drift::default(), out_of_range: None, time: None };
                    assert_eq!((member.read(texts, &mut reading), reading.out_of_range), (Ok(value), None), "{text}");
                    quick += 1;
                }
            }
            assert_eq!(quick > 50, kind.get("pattern").is_none(), "{kind}");
        }
    }
}
