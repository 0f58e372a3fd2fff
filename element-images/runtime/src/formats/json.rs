//! JSON: finding the declared members of an object, and writing events.

use std::fmt;

use penstock_model::schema::{Field, TimeEncoding};
use penstock_sdk::Value;
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;
use smallvec::SmallVec;

use super::{
    decoder::Drift,
    scan::{self, Scanner},
    timestamp,
};

/// The JSON text of each wanted member, where the object has it.
pub(super) type Members<'a> = SmallVec<[Option<&'a str>; 24]>;

/// The names that an object's members can have.
#[derive(Debug, Default)]
pub(super) struct Names {
    /// Each as JSON writes it, with its colon.
    in_order: Vec<Vec<u8>>,
    places: foldhash::HashMap<String, usize>,
}

impl Names {
    /// Adds a name if it is new, and returns its place in [`Members`].
    pub fn place(&mut self, name: &str) -> usize {
        *self.places.entry(name.to_owned()).or_insert_with(|| {
            self.in_order.push(label(name));
            self.in_order.len() - 1
        })
    }

    /// Splits an object without decoding any value, so what is not used costs little and cannot be wrong.
    #[inline]
    pub fn split<'a>(&self, text: &'a str, drift: &mut Drift, members: &mut Members<'a>) -> serde_json::Result<()> {
        self.split_quickly(text, drift, members).map_or_else(|| self.split_plainly(text, drift, members), Ok)
    }

    fn split_quickly<'a>(&self, text: &'a str, drift: &mut Drift, members: &mut Members<'a>) -> Option<()> {
        members.resize(self.in_order.len(), None);
        let (members, mut scanner) = (members.as_mut_slice(), Scanner::new(text));
        let mut undeclared = SmallVec::<[&str; 8]>::new();
        // Producers mostly write the members in the declared order, which saves hashing their names.
        let (mut expected, mut before) = (0, b'{');
        while scanner.takes(std::mem::replace(&mut before, b',')) {
            if !self.in_order.get(expected).is_some_and(|label| scanner.takes_all(label)) {
                let name = scanner.name()?;
                let Some(place) = self.places.get(name) else {
                    undeclared.push(scanner.value().and(Some(name))?);
                    continue;
                };
                expected = *place;
            }
            members[expected] = Some(scanner.value()?);
            expected += 1;
        }
        let is_whole = (expected > 0 || !undeclared.is_empty()) && scanner.takes(b'}') && scanner.is_at_end();
        is_whole.then(|| undeclared.iter().for_each(|name| drift.note(name)))
    }

    #[cold]
    fn split_plainly<'a>(&self, text: &'a str, drift: &mut Drift, members: &mut Members<'a>) -> serde_json::Result<()> {
        *members = Members::from_elem(None, self.in_order.len());
        let mut reader = serde_json::Deserializer::from_str(text);
        reader.deserialize_map(Splitter { names: self, members, drift })?;
        reader.end()
    }
}

struct Splitter<'a, 'de> {
    names: &'a Names,
    members: &'a mut Members<'de>,
    drift: &'a mut Drift,
}

impl<'de> Visitor<'de> for Splitter<'_, 'de> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<(), A::Error> {
        while let Some(place) = map.next_key_seed(&mut self)? {
            match place {
                Some(place) => self.members[place] = Some(map.next_value::<&RawValue>()?.get()),
                None => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for &mut Splitter<'_, 'de> {
    type Value = Option<usize>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Option<usize>, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl<'de> Visitor<'de> for &mut Splitter<'_, 'de> {
    type Value = Option<usize>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a name")
    }

    fn visit_str<E>(self, name: &str) -> Result<Option<usize>, E> {
        let place = self.names.places.get(name).copied();
        if place.is_none() {
            self.drift.note(name);
        }
        Ok(place)
    }
}

/// Writes events of one schema as JSON objects.
#[derive(Clone, Debug)]
pub struct Encoder {
    /// Each member's quoted name with its colon, and how its value is written.
    members: Vec<(Vec<u8>, ValueEncoder)>,
}

impl Encoder {
    pub fn new(fields: &[Field]) -> Self {
        Self { members: fields.iter().map(|field| (label(&field.name), ValueEncoder::new(field))).collect() }
    }

    pub fn encode(&self, values: &[Value], out: &mut Vec<u8>) {
        self.encode_where(|_| true, values, out);
    }

    /// Leaves out the fields whose values are not `wanted`.
    pub(crate) fn encode_where(&self, wanted: impl Fn(&Value) -> bool, values: &[Value], out: &mut Vec<u8>) {
        let members = self.members.iter().zip(values).filter(|(_, value)| wanted(value));
        write_between(b"{}", members, out, |((name, encoder), value), out| {
            out.extend_from_slice(name);
            encoder.encode(value, out);
        });
    }
}

/// Writes the values of one field.
#[derive(Clone, Debug)]
pub struct ValueEncoder {
    encoding: TimeEncoding,
    object: Encoder,
    items: Option<Box<ValueEncoder>>,
}

impl ValueEncoder {
    pub fn new(field: &Field) -> Self {
        let items = field.items.as_deref().map(|items| Box::new(Self::new(items)));
        Self { encoding: field.encoding, object: Encoder::new(&field.fields), items }
    }

    pub fn encode(&self, value: &Value, out: &mut Vec<u8>) {
        match value {
            Value::Null => out.extend_from_slice(b"null"),
            Value::Boolean(truth) => out.extend_from_slice(if *truth { b"true" } else { b"false" }),
            Value::Integer(number) => out.extend_from_slice(itoa::Buffer::new().format(*number).as_bytes()),
            Value::Float(number) => out.extend_from_slice(zmij::Buffer::new().format(*number).as_bytes()),
            Value::Text(text) => write_text(text, out),
            Value::Timestamp(time) if self.encoding == TimeEncoding::Text => {
                out.push(b'"');
                timestamp::write(*time, self.encoding, out);
                out.push(b'"');
            }
            Value::Timestamp(time) => timestamp::write(*time, self.encoding, out),
            Value::Object(values) => self.object.encode(values, out),
            Value::List(values) => {
                let items = self.items.as_deref().unwrap_or(self);
                write_between(b"[]", values.iter(), out, |value, out| items.encode(value, out));
            }
        }
    }

    /// As a cell or a record's key has it: like JSON, but text and times without quotes, and null as nothing.
    pub fn encode_bare(&self, value: &Value, out: &mut Vec<u8>) {
        match value {
            Value::Null => {}
            Value::Text(text) => out.extend_from_slice(text.as_bytes()),
            Value::Timestamp(time) => timestamp::write(*time, self.encoding, out),
            _ => self.encode(value, out),
        }
    }
}

pub(crate) fn write_between<T>(
    brackets: &[u8; 2],
    items: impl Iterator<Item = T>,
    out: &mut Vec<u8>,
    mut write: impl FnMut(T, &mut Vec<u8>),
) {
    out.push(brackets[0]);
    for (index, item) in items.enumerate() {
        if index > 0 {
            out.push(b',');
        }
        write(item, out);
    }
    out.push(brackets[1]);
}

/// A member's quoted name with its colon.
pub(super) fn label(name: &str) -> Vec<u8> {
    let mut label = Vec::new();
    write_text(name, &mut label);
    label.push(b':');
    label
}

#[inline]
pub(crate) fn write_text(text: &str, out: &mut Vec<u8>) {
    if scan::plain_text(text.as_bytes()) == text.len() {
        out.push(b'"');
        out.extend_from_slice(text.as_bytes());
        out.push(b'"');
    } else {
        // Writing a string to a Vec cannot fail.
        let _ = serde_json::to_writer(out, text);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_split_quickly_is_split_as_serde_json_would() {
        let mut names = Names::default();
        ["a", "time", "é\"", "list"].into_iter().for_each(|name| _ = names.place(name));
        let good = [
            r#"{"a":-10.250,"time":"2024-03-05T14:00:00Z","é\"":true,"list":1234567890123}"#,
            r#" { "list" : [1, {"a": 2}] , "other": "x\ny", "a": 0, "a": 1e-3, "time": null, "b": false } "#,
        ];
        let pieces: Vec<char> = "0019-+.eE\"\\[]{}:, \t\u{1}/a\u{7f}é\u{ba}".chars().collect();
        let (mut random, mut quick) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..30_000 {
            let mut text: Vec<char> = good[random.usize(..2)].chars().collect();
            for _ in 0..random.u8(..3) {
                let at = random.usize(..text.len());
                text.splice(at..at + random.usize(..2), random.choice(pieces.clone()).filter(|_| random.bool()));
            }
            let text = String::from_iter(text);
            let [(mut ours, mut our_drift), (mut theirs, mut their_drift)]: [(Members<'_>, Drift); 2] =
                Default::default();
            if names.split_quickly(&text, &mut our_drift, &mut ours).is_some() {
                names.split_plainly(&text, &mut their_drift, &mut theirs).expect(&text);
                assert_eq!((ours, our_drift.count, our_drift.names), (theirs, their_drift.count, their_drift.names));
                quick += 1;
            }
            let mut written = Vec::new();
            let part: String = text.chars().skip(random.usize(..60)).take(random.usize(..20)).collect();
            write_text(&part, &mut written);
            assert_eq!(written, serde_json::to_vec(&part).unwrap());
        }
        assert!(quick > 15_000, "only {quick} took the quick way");
    }
}
