//! The fields of an event: their types, meaning, units and quality.

use std::{fmt, str::FromStr};

use jiff::Timestamp;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{
    Deserialize, Deserializer, Serialize,
    de::{self, Error, value::StrDeserializer},
};

use crate::{formats::WireType, is_default};

/// One field of an event.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Field {
    /// The field's name in the events. The `items` of a list have none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: String,
    /// The kind of value that it holds.
    pub r#type: FieldType,
    /// What it is, for people.
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: Option<String>,
    /// What it means: a term such as `geo:lat`, or a full IRI.
    #[serde(default, skip_serializing_if = "is_default")]
    pub means: Option<String>,
    /// Its unit: a UCUM or UN/CEFACT code, a QUDT term, or an everyday symbol such as `°C`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unit: Option<String>,
    /// The value is a difference, not a level, so it converts without an offset (9 °F = 5 K).
    #[serde(default, skip_serializing_if = "is_default")]
    pub difference: bool,
    /// The value may be missing or null.
    #[serde(default, skip_serializing_if = "is_default")]
    pub optional: bool,
    /// The values that a number can have, in its unit.
    #[serde(default, skip_serializing_if = "is_default")]
    pub range: Option<Range>,
    /// The only values that it can have.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(schema_with = "any_list")]
    pub one_of: Vec<serde_json::Value>,
    /// How well it is measured.
    #[serde(default, skip_serializing_if = "is_default")]
    pub quality: FieldQuality,
    /// How a timestamp is written; `text` unless stated.
    #[serde(default, skip_serializing_if = "is_default")]
    pub encoding: TimeEncoding,
    /// The zone of a timestamp whose text names no offset, such as `Europe/Berlin`; UTC unless stated.
    #[serde(default, skip_serializing_if = "is_default")]
    pub timezone: Option<String>,
    /// The strftime pattern of a timestamp that is not written like RFC 3339, such as `%d.%m.%Y %H:%M`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pattern: Option<String>,
    /// Its number in protobuf and thrift, and its integer key in cbor and msgpack; unless stated, the next after the
    /// field before it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub number: Option<u32>,
    /// Its type in the producer's schema for protobuf, thrift or avro, such as `sint32` or `float`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub wire_type: Option<WireType>,
    /// The fields of an `object`, each written like this one.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(schema_with = "any_list")]
    pub fields: Vec<Field>,
    /// The items of a `list`, written like a field without a name.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(schema_with = "any_value")]
    pub items: Option<Box<Field>>,
    /// Events older than this time are read as `was` says.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(with = "Option<String>")]
    pub since: Option<Timestamp>,
    /// How the field was sent before `since`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub was: Option<FormerField>,
}

/// The kind of value that a field holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum FieldType {
    Boolean,
    Integer,
    Float,
    #[default]
    String,
    Timestamp,
    Object,
    List,
}

/// How a timestamp is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum TimeEncoding {
    #[default]
    Text,
    EpochSeconds,
    EpochMillis,
    EpochMicros,
    EpochNanos,
}

/// Inclusive bounds; either may be left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Range {
    /// The lowest value.
    #[serde(default, skip_serializing_if = "is_default")]
    pub min: Option<f64>,
    /// The highest value.
    #[serde(default, skip_serializing_if = "is_default")]
    pub max: Option<f64>,
}

/// How well a field is measured. Each is a difference: a quantity, or a number in the field's unit.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FieldQuality {
    /// How far a value may be from the truth, such as `0.5 Cel`.
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "number_or_text")]
    #[schemars(schema_with = "any_value")]
    pub accuracy: Option<String>,
    /// How far repeated measurements of the same thing may be apart.
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "number_or_text")]
    #[schemars(schema_with = "any_value")]
    pub precision: Option<String>,
    /// The smallest change that shows.
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "number_or_text")]
    #[schemars(schema_with = "any_value")]
    pub resolution: Option<String>,
}

/// What was different about a field in older events.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FormerField {
    /// The name that it had.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: Option<String>,
    /// The unit that it had.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unit: Option<String>,
}

impl Field {
    pub fn new(name: impl Into<String>, r#type: FieldType) -> Self {
        Self { name: name.into(), r#type, ..Self::default() }
    }
}

impl FieldType {
    pub fn is_number(self) -> bool {
        matches!(self, Self::Integer | Self::Float)
    }
}

impl FromStr for FieldType {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::deserialize(StrDeserializer::<de::value::Error>::new(name)).map_err(|_| {
            format!("`{name}` is none of the types boolean, integer, float, string, timestamp, object and list")
        })
    }
}

impl fmt::Display for FieldType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Boolean => "boolean",
            Self::Integer => "integer",
            Self::Float => "float",
            Self::String => "string",
            Self::Timestamp => "timestamp",
            Self::Object => "object",
            Self::List => "list",
        })
    }
}

impl TimeEncoding {
    /// The nanoseconds in one unit of an epoch encoding.
    pub fn nanos_per_unit(self) -> Option<i64> {
        match self {
            Self::Text => None,
            Self::EpochSeconds => Some(1_000_000_000),
            Self::EpochMillis => Some(1_000_000),
            Self::EpochMicros => Some(1_000),
            Self::EpochNanos => Some(1),
        }
    }
}

/// Finds a field by its full name, such as `position.lat`, with its index at each level.
/// A declared name that itself holds a dot wins over a nested field.
pub fn find<'a>(fields: &'a [Field], name: &str) -> Option<(Vec<usize>, &'a Field)> {
    let exact = fields.iter().enumerate().find(|(_, field)| field.name == name);
    exact.map(|(index, field)| (vec![index], field)).or_else(|| {
        fields.iter().enumerate().find_map(|(index, parent)| {
            let (mut path, field) = find(&parent.fields, name.strip_prefix(&parent.name)?.strip_prefix('.')?)?;
            path.insert(0, index);
            Some((path, field))
        })
    })
}

/// Every field with its full name, each object before the fields inside it. Lists are not entered.
pub fn walk(fields: &[Field]) -> Vec<(String, &Field)> {
    let mut found = Vec::new();
    for field in fields {
        found.push((field.name.clone(), field));
        found.extend(walk(&field.fields).into_iter().map(|(name, inner)| (format!("{}.{name}", field.name), inner)));
    }
    found
}

/// The same fields, of which any may be missing.
pub fn all_optional(fields: &[Field]) -> Vec<Field> {
    fields.iter().map(|field| Field { optional: true, fields: all_optional(&field.fields), ..field.clone() }).collect()
}

/// A CRD's schema cannot be recursive, so the API server takes anything here and the planner checks it.
pub fn any_value(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"x-kubernetes-preserve-unknown-fields": true})
}

/// A list of [`any_value`].
pub fn any_list(generator: &mut SchemaGenerator) -> Schema {
    json_schema!({"type": "array", "items": any_value(generator)})
}

/// Reads a quantity, which YAML makes a number if it has no unit.
pub(crate) fn number_or_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    match serde_json::Value::deserialize(deserializer)? {
        serde_json::Value::Null => Ok(None),
        serde_json::Value::String(text) => Ok(Some(text)),
        serde_json::Value::Number(number) => Ok(Some(number.to_string())),
        _ => Err(D::Error::custom("expected a number with its unit")),
    }
}
