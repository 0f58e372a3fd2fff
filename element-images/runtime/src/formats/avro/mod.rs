//! Avro: bare by the stream's own schema, behind a schema registry's id, or in a container file.

pub mod container;
mod datum;
mod registry;

use penstock_model::{formats::WireType, invocation::Transport, schema::FieldType};
use penstock_sdk::Value;
use prost::encoding::encode_varint;
use serde_json::json;

use self::{datum::WriterSchema, registry::Registry};
use super::{
    shape::Shape,
    transcript::{self, Done, Transcript},
    typed::{Typed, zigzag},
};
use crate::connect::{Setback, Unavailable};

/// With a registry, this and the schema's id come before each event.
const MAGIC: u8 = 0;

/// Where the schema of a message comes from.
pub enum Schemas {
    Own(WriterSchema),
    Registry(Box<Registry>),
}

impl Schemas {
    pub fn new(transport: &Transport, event: &Shape) -> Result<Self, String> {
        Ok(match &transport.registry {
            Some(registry) => Self::Registry(Box::new(Registry::new(registry, &transport.topic))),
            None => Self::Own(WriterSchema::parse(&schema(event).to_string(), &[])?),
        })
    }

    /// The schema that a message was written by, and its content.
    pub fn of<'a>(&mut self, message: &'a [u8]) -> Result<(&WriterSchema, &'a [u8]), Setback> {
        match (self, message) {
            (Self::Own(schema), _) => Ok((schema, message)),
            (Self::Registry(registry), [MAGIC, a, b, c, d, content @ ..]) => {
                Ok((registry.schema(u32::from_be_bytes([*a, *b, *c, *d]))?, content))
            }
            (Self::Registry(_), _) => Err(super::reader::undecodable("it does not start with the id of a schema")),
        }
    }
}

pub fn read(schema: &WriterSchema, mut content: &[u8], event: &Shape, json: &mut Transcript<'_>) -> Done {
    let read = schema.read(&mut content, event, json).and_then(|()| transcript::at_end(content));
    read.map_err(|why| format!("{why}, so it was written by another schema than it is read by"))
}

/// What goes before each event.
pub struct Framing(Option<Registry>);

impl Framing {
    pub fn new(transport: &Transport) -> Self {
        Self(transport.registry.as_ref().map(|registry| Registry::new(registry, &transport.topic)))
    }

    pub fn id(&mut self, event: &Shape) -> Result<Option<u32>, Unavailable> {
        self.0.as_mut().map(|registry| registry.own_id(|| schema(event).to_string())).transpose()
    }

    pub fn write(&mut self, event: &Shape, out: &mut Vec<u8>) -> Result<(), Unavailable> {
        if let Some(id) = self.id(event)? {
            out.extend([MAGIC].into_iter().chain(id.to_be_bytes()));
        }
        Ok(())
    }
}

pub fn schema(event: &Shape) -> serde_json::Value {
    let mut schema = type_of(event);
    schema["namespace"] = "penstock".into();
    schema
}

/// It has no descriptions, since a registry would take an edit of one for a new version.
fn type_of(shape: &Shape) -> serde_json::Value {
    let member = |member: &Shape| match member.field.optional {
        true => json!({"name": member.identifier, "type": type_of(member), "default": null}),
        false => json!({"name": member.identifier, "type": type_of(member)}),
    };
    let time = |unit: &str| json!({"type": "long", "logicalType": format!("timestamp-{unit}")});
    let plain = match (shape.wire_type(), shape.field.r#type) {
        (None, FieldType::Object) => {
            json!({"type": "record", "name": shape.type_name, "fields": Vec::from_iter(shape.members.iter().map(member))})
        }
        (None, FieldType::List) => json!({"type": "array", "items": shape.items.as_deref().map(type_of)}),
        (None, FieldType::Timestamp) => time("micros"),
        (None, _) => json!("boolean"),
        (Some(WireType::Enum), _) => {
            json!({"type": "enum", "name": shape.type_name, "symbols": super::schemas::symbols(shape, "")})
        }
        (Some(WireType::Int32 | WireType::Sint32 | WireType::Sfixed32), _) => json!("int"),
        (Some(same @ (WireType::Float | WireType::Double | WireType::String | WireType::Bytes)), _) => {
            json!(same.name())
        }
        (Some(_), _) => match shape.field.encoding.nanos_per_unit() {
            Some(1_000_000) => time("millis"),
            Some(1_000) => time("micros"),
            Some(1) => time("nanos"),
            _ => json!("long"),
        },
    };
    if shape.field.optional { json!(["null", plain]) } else { plain }
}

pub fn write(values: &[Value], object: &Shape, out: &mut Vec<u8>) -> Done {
    object.members.iter().zip(values).try_for_each(|(member, value)| write_value(value, member, out))
}

fn write_value(value: &Value, shape: &Shape, out: &mut Vec<u8>) -> Done {
    let long = |number: i64, out: &mut Vec<u8>| encode_varint(zigzag(number), out);
    if shape.field.optional {
        long((!value.is_null()).into(), out);
        if value.is_null() {
            return Ok(());
        }
    }
    match Typed::of(value, shape)? {
        Typed::Boolean(truth) => out.push(truth.into()),
        Typed::Integer(number) => long(number, out),
        Typed::Float(number) => out.extend(number.to_le_bytes()),
        Typed::Double(number) => out.extend(number.to_le_bytes()),
        Typed::Bytes(bytes) => {
            long(bytes.len() as i64, out);
            out.extend_from_slice(&bytes);
        }
        Typed::Time(time) => long(time.as_nanosecond().div_euclid(1_000) as i64, out),
        Typed::Object(values) => write(values, shape, out)?,
        Typed::List(items, values) => {
            if !values.is_empty() {
                long(values.len() as i64, out);
                values.iter().try_for_each(|value| write_value(value, items, out))?;
            }
            long(0, out);
        }
    }
    Ok(())
}
