//! The formats that Penstock reads and writes, and what some of them must be told.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    invocation::NATIVE_FORMAT,
    is_default,
    resources::{KeyRef, Tls, lists_measurements},
    schema::{Field, FieldType, TimeEncoding},
};

/// Those that Penstock both reads and writes.
pub const FORMATS: [&str; 11] =
    ["json", "xml", "csv", "avro", "protobuf", "thrift", "thrift-compact", "cbor", "msgpack", "jsonld", "turtle"];

/// Whether Penstock's own images read a format.
pub fn is_readable(format: &str) -> bool {
    FORMATS.contains(&format) || format == NATIVE_FORMAT || lists_measurements(format)
}

/// A schema registry with Confluent's API.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Registry {
    /// Where its API is, such as `https://registry.example:8081`.
    pub url: String,
    /// The user's name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub username: Option<String>,
    /// The password, in a Secret of the same namespace.
    #[serde(default, skip_serializing_if = "is_default")]
    pub password: Option<KeyRef>,
    /// A bearer token, in a Secret of the same namespace.
    #[serde(default, skip_serializing_if = "is_default")]
    pub token: Option<KeyRef>,
    /// The certificates for an `https` URL.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tls: Option<Tls>,
}

impl Registry {
    /// All that a client of it reads from Secrets.
    pub fn secrets(&self) -> impl Iterator<Item = &KeyRef> {
        let tls = self.tls.iter().flat_map(|tls| [&tls.ca, &tls.certificate, &tls.key]);
        tls.chain([&self.password, &self.token]).flatten()
    }
}

/// A field's type in a producer's schema, by protobuf's names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum WireType {
    Int32,
    Int64,
    Uint32,
    Uint64,
    Sint32,
    Sint64,
    Fixed32,
    Fixed64,
    Sfixed32,
    Sfixed64,
    Float,
    Double,
    String,
    Bytes,
    Enum,
}

impl WireType {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// Whether a field's values can be sent as this.
    pub fn fits(self, field: &Field) -> bool {
        let is_time = field.r#type == FieldType::Timestamp;
        match self {
            Self::String => field.r#type == FieldType::String || is_time && field.encoding == TimeEncoding::Text,
            Self::Bytes => field.r#type == FieldType::String,
            Self::Enum => field.r#type == FieldType::String && !field.one_of.is_empty(),
            _ => field.r#type.is_number() || field.encoding != TimeEncoding::Text,
        }
    }
}

/// Each field's number: the one that it states, or else the one after that of the field before it.
pub fn numbers(fields: &[Field]) -> impl Iterator<Item = u32> {
    fields.iter().scan(0_u32, |last, field| {
        *last = field.number.unwrap_or(last.saturating_add(1));
        Some(*last)
    })
}
