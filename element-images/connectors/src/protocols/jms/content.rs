//! What an AMQP message holds, as a payload and headers.

use std::{cell::Cell, fmt};

use base64::{Engine, prelude::BASE64_STANDARD};
use fe2o3_amqp::types::{messaging::Body, primitives::SimpleValue};
use serde::{
    Deserialize, Deserializer,
    de::{DeserializeSeed, Error, MapAccess, SeqAccess, Visitor},
};
use serde_json::{Map, Value};

const DEEPEST: u8 = 32;
/// An array can repeat a value that takes no bytes at all.
const MOST_VALUES: usize = 200_000;

/// The library's own type of value has no limits.
pub enum Content {
    Bytes(Vec<u8>),
    Json(Value),
}

/// Of a TextMessage or a BytesMessage as it is, and of a MapMessage as JSON.
pub fn payload(body: Body<Content>) -> Vec<u8> {
    let whole = match body {
        Body::Value(value) => value.0,
        Body::Data(parts) => {
            Content::Bytes(parts.into_iter().map(|part| part.0.into_vec()).collect::<Vec<_>>().concat())
        }
        Body::Sequence(parts) => Content::Json(parts.into_iter().flat_map(|part| part.0).map(Content::json).collect()),
        Body::Empty => Content::Bytes(Vec::new()),
    };
    match whole {
        Content::Bytes(bytes) => bytes,
        Content::Json(Value::String(text)) => text.into_bytes(),
        Content::Json(value) => value.to_string().into_bytes(),
    }
}

/// `None` for a null, and for the types that JMS does not have.
pub fn header(value: SimpleValue) -> Option<Vec<u8>> {
    let text = match value {
        SimpleValue::String(text) => text,
        SimpleValue::Symbol(symbol) => symbol.0,
        SimpleValue::Binary(bytes) => return Some(bytes.into_vec()),
        SimpleValue::Bool(it) => it.to_string(),
        SimpleValue::Byte(it) => it.to_string(),
        SimpleValue::Short(it) => it.to_string(),
        SimpleValue::Int(it) => it.to_string(),
        SimpleValue::Long(it) => it.to_string(),
        SimpleValue::Ubyte(it) => it.to_string(),
        SimpleValue::Ushort(it) => it.to_string(),
        SimpleValue::Uint(it) => it.to_string(),
        SimpleValue::Ulong(it) => it.to_string(),
        SimpleValue::Float(it) => it.to_string(),
        SimpleValue::Double(it) => it.to_string(),
        SimpleValue::Timestamp(it) => it.milliseconds().to_string(),
        _ => return None,
    };
    Some(text.into_bytes())
}

impl Content {
    fn json(self) -> Value {
        match self {
            Self::Bytes(bytes) => BASE64_STANDARD.encode(bytes).into(),
            Self::Json(value) => value,
        }
    }
}

impl<'de> Deserialize<'de> for Content {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Bounded { depth: 0, values: &Cell::new(0) }.deserialize(deserializer)
    }
}

#[derive(Clone, Copy)]
struct Bounded<'a> {
    depth: u8,
    values: &'a Cell<usize>,
}

impl<'de> DeserializeSeed<'de> for Bounded<'_> {
    type Value = Content;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Content, D::Error> {
        self.values.set(self.values.get() + 1);
        if self.depth > DEEPEST || self.values.get() > MOST_VALUES {
            return Err(D::Error::custom(format!("it has more than {DEEPEST} levels or {MOST_VALUES} values")));
        }
        deserializer.deserialize_any(Self { depth: self.depth + 1, ..self })
    }
}

macro_rules! scalars {
    ($($method:ident $type:ty,)*) => {
        $(fn $method<E>(self, value: $type) -> Result<Content, E> {
            Ok(Content::Json(value.into()))
        })*
    };
}

impl<'de> Visitor<'de> for Bounded<'_> {
    type Value = Content;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("text, bytes or a map")
    }

    scalars! { visit_bool bool, visit_i64 i64, visit_u64 u64, visit_f64 f64, visit_str &str, }

    /// By its digits, or Java's `0.1f` would become 0.10000000149.
    fn visit_f32<E: Error>(self, value: f32) -> Result<Content, E> {
        self.visit_f64(penstock_runtime::formats::widened(value))
    }

    fn visit_unit<E>(self) -> Result<Content, E> {
        Ok(Content::Json(Value::Null))
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Content, E> {
        Ok(Content::Bytes(bytes.to_vec()))
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<Content, D::Error> {
        self.deserialize(inner)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Content, A::Error> {
        let mut list = Vec::new();
        while let Some(item) = items.next_element_seed(self)? {
            list.push(item.json());
        }
        Ok(Content::Json(list.into()))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Content, A::Error> {
        let mut object = Map::new();
        while let Some((name, value)) = entries.next_entry_seed(self, self)? {
            let name = name.json();
            object.insert(name.as_str().map_or_else(|| name.to_string(), str::to_owned), value.json());
        }
        Ok(Content::Json(object.into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nesting_is_bounded() {
        let nested = |depth| (0..depth).fold(Value::Null, |inner, _| vec![inner].into());
        assert_eq!(Content::deserialize(nested(DEEPEST)).unwrap().json(), nested(DEEPEST));
        assert!(Content::deserialize(nested(DEEPEST + 1)).is_err());
        assert!(Content::deserialize(Value::from(vec![Value::Null; MOST_VALUES])).is_err());
    }
}
