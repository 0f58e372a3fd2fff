//! An EventStream's `message`: how its events are packed into what devices send.

use std::{collections::BTreeMap, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::EventStreamSpec;
use crate::{
    is_default,
    schema::{Field, FieldType},
};

pub const SENML: &str = "senml";
pub const SPARKPLUG: &str = "sparkplug";

/// Whether a format's messages are lists of named measurements, which Penstock reads and does not write.
pub fn lists_measurements(format: &str) -> bool {
    [SENML, SPARKPLUG].contains(&format)
}

/// How events are found in messages that are not simply one event each.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MessageSpec {
    /// The list that holds a message's events: `payload.PATH`, or `payload` for an array, JSON lines or rows of CSV.
    #[serde(default, skip_serializing_if = "is_default")]
    pub events: Option<String>,
    /// For each field that is not in the event under its own name, where it is: `topic`, `topic.LEVEL`, `key`,
    /// `key.LEVEL`, `header.NAME`, `payload`, `payload.PATH`, `senml.baseName`, `sparkplug.online` or
    /// `sparkplug.historical`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fields: BTreeMap<String, String>,
    /// A CEL condition over the stream's fields. What does not meet it is of another kind, and is passed over.
    #[serde(default, skip_serializing_if = "is_default")]
    pub r#where: Option<String>,
}

/// Where in a message a field's value is.
#[derive(Clone, Debug, PartialEq)]
pub enum FieldSource {
    /// All of it, or one level: from 1, or from -1 for the last.
    Topic(Option<i16>),
    Key(Option<i16>),
    Header(String),
    Payload(Vec<String>),
    BaseName,
    Online,
    Historical,
}

impl FromStr for FieldSource {
    type Err = &'static str;

    /// The error says what to write instead.
    fn from_str(text: &str) -> Result<Self, &'static str> {
        let (part, rest) = text.split_once('.').map_or((text, None), |(part, rest)| (part, Some(rest)));
        let level = |text: &str| {
            text.parse().ok().filter(|level| *level != 0).ok_or("levels count from 1, and -1 is the last: `topic.2`")
        };
        match (part, rest) {
            ("topic", _) => rest.map(level).transpose().map(Self::Topic),
            ("key", _) => rest.map(level).transpose().map(Self::Key),
            ("header", Some(name)) if !name.is_empty() => Ok(Self::Header(name.to_owned())),
            ("payload", _) => {
                let path: Vec<_> = rest.into_iter().flat_map(|rest| rest.split('.')).map(str::to_owned).collect();
                match path.iter().any(|name| name.is_empty() || name == "*" || is_indexed(name)) {
                    true => Err("write only names with dots between them; lists on the way are entered by themselves"),
                    false => Ok(Self::Payload(path)),
                }
            }
            (SENML, Some("baseName")) => Ok(Self::BaseName),
            (SPARKPLUG, Some("online")) => Ok(Self::Online),
            (SPARKPLUG, Some("historical")) => Ok(Self::Historical),
            _ => Err("write `topic`, `topic.LEVEL`, `key`, `key.LEVEL`, `header.NAME`, `payload`, `payload.PATH`, \
                      `senml.baseName`, `sparkplug.online` or `sparkplug.historical`"),
        }
    }
}

/// As in `rows[]`, `rows[*]` or `rows[0]`. A name such as `flow[l/s]` is only a name.
fn is_indexed(name: &str) -> bool {
    let index = name.strip_suffix(']').and_then(|rest| rest.rsplit_once('['));
    index.is_some_and(|(_, index)| index == "*" || index.bytes().all(|byte| byte.is_ascii_digit()))
}

impl FieldSource {
    pub fn path(self) -> Option<Vec<String>> {
        match self {
            Self::Payload(path) => Some(path),
            _ => None,
        }
    }
}

impl EventStreamSpec {
    /// Whether it takes more than decoding to get an event from a message.
    pub fn is_unpacked(&self) -> bool {
        self.message.is_some() || lists_measurements(self.format())
    }

    /// The fields of a message's payload, from which a format derives its schema.
    pub fn payload_fields(&self) -> Vec<Field> {
        match &self.message {
            Some(message) => payload_fields(&self.fields, message.events.as_deref(), &message.fields),
            None => self.fields.clone(),
        }
    }
}

/// [`EventStreamSpec::payload_fields`]. Of the objects on the way to the events, only the last is taken for a list.
pub fn payload_fields(fields: &[Field], events: Option<&str>, sources: &BTreeMap<String, String>) -> Vec<Field> {
    let path_of = |text: &str| text.parse().ok().and_then(FieldSource::path);
    let events = events.and_then(path_of).unwrap_or_default();
    let mut payload = Vec::new();
    for field in fields {
        match sources.get(&field.name).map(|source| path_of(source)) {
            None => insert(&mut payload, &[&events[..], std::slice::from_ref(&field.name)].concat(), field),
            Some(Some(path)) => insert(&mut payload, &path, &Field { since: None, was: None, ..field.clone() }),
            Some(None) => {}
        }
    }
    make_list(&mut payload, &events);
    payload
}

fn insert(fields: &mut Vec<Field>, path: &[String], field: &Field) {
    let Some((name, rest)) = path.split_first() else { return };
    let at = fields.iter().position(|other| other.name == *name).unwrap_or_else(|| {
        let new = if rest.is_empty() { field.clone() } else { Field::new("", FieldType::Object) };
        fields.push(Field { name: name.clone(), ..new });
        fields.len() - 1
    });
    insert(&mut fields[at].fields, rest, field);
}

fn make_list(fields: &mut [Field], path: &[String]) {
    let Some((name, rest)) = path.split_first() else { return };
    let Some(field) = fields.iter_mut().find(|field| field.name == *name) else { return };
    if rest.is_empty() {
        let item = std::mem::replace(field, Field::new(name, FieldType::List));
        field.items = Some(Box::new(Field { name: String::new(), ..item }));
    }
    make_list(&mut field.fields, rest);
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_path_picks_no_item_of_a_list() {
        let is_path = |text: &str| text.parse::<FieldSource>().is_ok();
        let paths = ["payload.rows[0].v", "payload.rows[*]", "payload.rows[]", "payload.flow[l/s]"];
        assert_eq!(paths.map(is_path), [false, false, false, true]);
    }

    #[test]
    fn a_payload_has_its_events_in_a_list_and_nothing_of_the_topic() {
        let field = |name: &str| json!({"name": name, "type": "string"});
        let sources = json!({"site": "topic.1", "device": "payload.id", "value": "payload.data.rows.v"});
        let message = json!({"events": "payload.data.rows", "fields": sources});
        let stream = json!({"fields": (["site", "device", "at", "value"].map(field)), "message": message});
        let items = json!({"type": "object", "fields": [field("at"), field("v")]});
        let data =
            json!({"name": "data", "type": "object", "fields": [{"name": "rows", "type": "list", "items": items}]});
        let stream: EventStreamSpec = serde_json::from_value(stream).unwrap();
        assert_eq!(json!(stream.payload_fields()), json!([field("id"), data]));
    }
}
