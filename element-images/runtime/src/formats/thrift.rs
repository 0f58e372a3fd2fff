//! Thrift: one struct to a message, in the binary or the compact protocol.

use penstock_model::{formats::WireType, schema::FieldType};
use penstock_sdk::Value;
use thrift::{
    TConfiguration,
    protocol::{
        TBinaryInputProtocol, TBinaryOutputProtocol, TCompactInputProtocol, TCompactOutputProtocol, TFieldIdentifier,
        TInputProtocol, TListIdentifier, TOutputProtocol, TStructIdentifier, TType,
    },
};

use super::{
    shape::Shape,
    transcript::{self, CUT_SHORT, Done, Transcript},
    typed::Typed,
};

#[derive(Clone, Copy)]
pub enum Protocol {
    Binary,
    Compact,
}

fn said(error: thrift::Error) -> String {
    match error {
        thrift::Error::Protocol(error) => error.message,
        _ => CUT_SHORT.to_owned(),
    }
}

pub fn read(protocol: Protocol, mut message: &[u8], event: &Shape, json: &mut Transcript<'_>) -> Done {
    // The library allocates what a length says, before it looks whether so much follows.
    let limits = TConfiguration::builder().max_string_size(Some(message.len())).max_container_size(Some(message.len()));
    let (limits, rest) = (limits.build().map_err(said)?, &mut message);
    let read = match protocol {
        Protocol::Binary => object(&mut TBinaryInputProtocol::with_config(rest, false, limits), event, json),
        Protocol::Compact => object(&mut TCompactInputProtocol::with_config(rest, limits), event, json),
    };
    let advice = |why| format!("{why}; `thrift` is the binary protocol, and `thrift-compact` the compact one");
    read.and_then(|()| transcript::at_end(message)).map_err(advice)
}

fn object(input: &mut impl TInputProtocol, shape: &Shape, json: &mut Transcript<'_>) -> Done {
    input.read_struct_begin().map_err(said)?;
    json.object(|json| {
        loop {
            let field = input.read_field_begin().map_err(said)?;
            let Some(number) = field.id.filter(|_| field.field_type != TType::Stop) else { return Ok(()) };
            match u32::try_from(number).ok().and_then(|number| shape.members.get(shape.place_of_number(number)?)) {
                Some(member) => json.member(member, |json| value(input, field.field_type, member, json))?,
                None => input.skip(field.field_type).map_err(said).and_then(|()| json.unknown(number.into()))?,
            }
        }
    })?;
    input.read_struct_end().map_err(said)
}

fn value(input: &mut impl TInputProtocol, sent: TType, shape: &Shape, json: &mut Transcript<'_>) -> Done {
    let wire = shape.field.wire_type;
    let integer = |number: thrift::Result<i64>, json: &mut Transcript<'_>| match wire {
        Some(WireType::Enum) => json.symbol(number.map_err(said)?, shape),
        _ => json.integer(number.map_err(said)?),
    };
    match (sent, shape.items.as_deref()) {
        (TType::Bool, _) => json.boolean(input.read_bool().map_err(said)?),
        (TType::I08, _) => integer(input.read_i8().map(i64::from), json),
        (TType::I16, _) => integer(input.read_i16().map(i64::from), json),
        (TType::I32, _) => integer(input.read_i32().map(i64::from), json),
        (TType::I64, _) => integer(input.read_i64(), json),
        (TType::Double, _) => json.float(input.read_double().map_err(said)?),
        (TType::String, _) if wire == Some(WireType::Bytes) => json.bytes(&input.read_bytes().map_err(said)?),
        (TType::String, _) => json.utf8(&input.read_bytes().map_err(said)?, Some(shape)),
        (TType::Uuid, _) => json.text(&input.read_uuid().map_err(said)?.to_string()),
        (TType::Struct, _) if shape.is(FieldType::Object) => object(input, shape, json),
        // A set is laid out as a list is.
        (TType::List | TType::Set, Some(items)) => {
            let list = input.read_list_begin().map_err(said)?;
            json.list(|json| (0..list.size).try_for_each(|_| value(input, list.element_type, items, json)))
        }
        (TType::Map, None) if shape.is(FieldType::Object) => map(input, shape, json),
        _ => {
            input.skip(sent).map_err(said)?;
            json.unreadable(&format!("a {}; check its `number`", sent.to_string().to_lowercase()), Some(shape))
        }
    }
}

/// A map whose keys are the names of an object's fields.
fn map(input: &mut impl TInputProtocol, shape: &Shape, json: &mut Transcript<'_>) -> Done {
    let map = input.read_map_begin().map_err(said)?;
    let (keys, values) = map.key_type.zip(map.value_type).unwrap_or((TType::Stop, TType::Stop));
    json.object(|json| {
        (0..map.size).try_for_each(|_| {
            let name = match keys {
                TType::String => input.read_bytes().map(|name| String::from_utf8_lossy(&name).into_owned()),
                TType::I16 => input.read_i16().map(|key| key.to_string()),
                TType::I32 => input.read_i32().map(|key| key.to_string()),
                TType::I64 => input.read_i64().map(|key| key.to_string()),
                other => input.skip(other).map(|()| format!("({other})")),
            };
            json.named(&name.map_err(said)?, Some(shape), |json, member| match member {
                Some(member) => value(input, values, member, json),
                None => input.skip(values).map_err(said).and_then(|()| json.null()),
            })
        })
    })
}

pub fn type_of(shape: &Shape) -> TType {
    match (shape.wire_type(), shape.field.r#type) {
        (None, FieldType::Boolean) => TType::Bool,
        (None, FieldType::Object) => TType::Struct,
        (None, FieldType::List) => TType::List,
        (None | Some(WireType::String | WireType::Bytes), _) => TType::String,
        (Some(WireType::Float | WireType::Double), _) => TType::Double,
        (Some(WireType::Int32 | WireType::Sint32 | WireType::Sfixed32 | WireType::Enum), _) => TType::I32,
        (Some(_), _) => TType::I64,
    }
}

pub fn write(protocol: Protocol, values: &[Value], event: &Shape, out: &mut Vec<u8>) -> Done {
    match protocol {
        Protocol::Binary => write_object(values, event, &mut TBinaryOutputProtocol::new(out, false)),
        Protocol::Compact => write_object(values, event, &mut TCompactOutputProtocol::new(out)),
    }
}

fn write_object(values: &[Value], shape: &Shape, output: &mut impl TOutputProtocol) -> Done {
    output.write_struct_begin(&TStructIdentifier::new("")).map_err(said)?;
    let present =
        shape.members.iter().zip(values).filter(|(member, value)| !(member.field.optional && value.is_null()));
    for (member, value) in present {
        let id = Some(member.number.try_into().map_err(|_| member.cannot("its `number` is too high"))?);
        output.write_field_begin(&TFieldIdentifier { name: None, field_type: type_of(member), id }).map_err(said)?;
        write_value(value, member, output)?;
    }
    output.write_field_stop().and_then(|()| output.write_struct_end()).map_err(said)
}

fn write_value(value: &Value, shape: &Shape, output: &mut impl TOutputProtocol) -> Done {
    let written = match Typed::of(value, shape)? {
        Typed::Boolean(truth) => output.write_bool(truth),
        Typed::Integer(number) if type_of(shape) == TType::I32 => output.write_i32(number as i32),
        Typed::Integer(number) => output.write_i64(number),
        Typed::Float(number) => output.write_double(number.into()),
        Typed::Double(number) => output.write_double(number),
        Typed::Bytes(bytes) => output.write_bytes(&bytes),
        Typed::Time(time) => output.write_string(&time.to_string()),
        Typed::Object(values) => return write_object(values, shape, output),
        Typed::List(items, values) => {
            output.write_list_begin(&TListIdentifier::new(type_of(items), values.len() as i32)).map_err(said)?;
            return values.iter().try_for_each(|value| write_value(value, items, output));
        }
    };
    written.map_err(said)
}
