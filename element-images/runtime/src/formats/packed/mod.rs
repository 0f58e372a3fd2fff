//! CBOR and MessagePack, which are both JSON in bytes, with times and a few more kinds of value.

mod cbor;
mod msgpack;

use std::borrow::Cow;

use jiff::Timestamp;
use penstock_model::schema::{FieldType, TimeEncoding};
use penstock_sdk::Value;

pub use self::{cbor::Cbor, msgpack::MessagePack};
use super::{
    shape::Shape,
    transcript::{self, Done, Transcript},
    typed,
};

/// A value that was read, or the start of one. A container without a length goes on until [`Item::End`].
pub enum Item<'a> {
    Null,
    Boolean(bool),
    Integer(i128),
    Float(f64),
    Decimal { digits: i128, power: i128 },
    Text(Cow<'a, [u8]>),
    Bytes(Cow<'a, [u8]>),
    Nanos(i128),
    List(Option<usize>),
    Map(Option<usize>),
    End,
    Unreadable(&'static str),
}

/// A value to write, or the start of one.
pub enum Part<'a> {
    Null,
    Boolean(bool),
    Integer(i64),
    Float(f64),
    Text(&'a str),
    Time(Timestamp),
    List(usize),
    Map(usize),
}

pub trait Packing {
    fn next<'a>(rest: &mut &'a [u8]) -> Result<Item<'a>, String>;
    fn put(part: Part<'_>, out: &mut Vec<u8>);
}

pub fn read<P: Packing>(mut message: &[u8], event: &Shape, json: &mut Transcript<'_>) -> Done {
    value::<P>(P::next(&mut message)?, &mut message, Some(event), json)?;
    transcript::at_end(message)
}

fn value<P: Packing>(item: Item<'_>, rest: &mut &[u8], shape: Option<&Shape>, json: &mut Transcript<'_>) -> Done {
    match item {
        Item::Null => json.null(),
        Item::Boolean(truth) => json.boolean(truth),
        Item::Integer(number) => json.integer(number),
        Item::Float(number) => json.float(number),
        Item::Decimal { digits, power } => json.decimal(digits, power),
        Item::Text(text) => json.utf8(&text, shape),
        Item::Bytes(bytes) => json.bytes(&bytes),
        Item::Nanos(nanos) => json.time(nanos, shape),
        Item::Unreadable(what) => json.unreadable(what, shape),
        Item::End => Err("something ends in it that has not begun".to_owned()),
        Item::List(mut left) => json.list(|json| {
            // A list in the place of an event holds several.
            let items = shape.map(|shape| shape.items.as_deref().unwrap_or(shape));
            while let Some(item) = next_of::<P>(&mut left, rest)? {
                value::<P>(item, rest, items, json)?;
            }
            Ok(())
        }),
        Item::Map(mut left) => json.object(|json| {
            while let Some(key) = next_of::<P>(&mut left, rest)? {
                let name = name_of(&key, shape)?;
                let member = shape.and_then(|shape| shape.named(&name));
                value::<P>(P::next(rest)?, rest, member, json.key(&name))?;
            }
            Ok(())
        }),
    }
}

#[inline]
fn next_of<'a, P: Packing>(left: &mut Option<usize>, rest: &mut &'a [u8]) -> Result<Option<Item<'a>>, String> {
    match left {
        Some(0) => Ok(None),
        Some(left) => {
            *left -= 1;
            P::next(rest).map(Some)
        }
        None => P::next(rest).map(|item| Some(item).filter(|item| !matches!(item, Item::End))),
    }
}

#[inline]
fn name_of<'a>(key: &'a Item<'_>, object: Option<&'a Shape>) -> Result<Cow<'a, str>, String> {
    let stating = |number: i128| {
        let member = object?.members.get(object?.place_of_number(number.try_into().ok()?)?)?;
        member.field.number.map(|_| member.field.name.as_str().into())
    };
    match key {
        Item::Text(name) | Item::Bytes(name) => Ok(String::from_utf8_lossy(name)),
        Item::Integer(number) => Ok(stating(*number).unwrap_or_else(|| number.to_string().into())),
        _ => Err("a key in it is neither a text nor an integer".to_owned()),
    }
}

pub fn write<P: Packing>(values: &[Value], object: &Shape, out: &mut Vec<u8>) -> Done {
    P::put(Part::Map(values.len().min(object.members.len())), out);
    object.members.iter().zip(values).try_for_each(|(member, value)| {
        P::put(Part::Text(&member.field.name), out);
        write_value::<P>(value, member, out)
    })
}

fn write_value<P: Packing>(value: &Value, shape: &Shape, out: &mut Vec<u8>) -> Done {
    let part = match value {
        Value::Null => Part::Null,
        Value::Boolean(truth) => Part::Boolean(*truth),
        Value::Integer(number) if shape.is(FieldType::Float) => Part::Float(*number as f64),
        Value::Integer(number) => Part::Integer(*number),
        Value::Float(number) => Part::Float(*number),
        Value::Text(text) => Part::Text(text),
        Value::Timestamp(time) => match shape.field.encoding {
            TimeEncoding::Text => Part::Time(*time),
            TimeEncoding::EpochSeconds if time.subsec_nanosecond() != 0 => {
                typed::real(value, shape).map_or(Part::Null, Part::Float)
            }
            _ => Part::Integer(shape.count(*time)?),
        },
        Value::Object(values) => return write::<P>(values, shape, out),
        Value::List(values) => {
            P::put(Part::List(values.len()), out);
            let items = shape.items.as_deref().unwrap_or(shape);
            return values.iter().try_for_each(|value| write_value::<P>(value, items, out));
        }
    };
    P::put(part, out);
    Ok(())
}
