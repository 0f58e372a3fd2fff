//! Values as the formats with a schema hold them: avro, protobuf and thrift.

use std::borrow::Cow;

use base64::{Engine, prelude::BASE64_STANDARD};
use jiff::Timestamp;
use penstock_model::{formats::WireType, schema::FieldType};
use penstock_sdk::Value;

use super::{shape::Shape, timestamp};

/// A value in the type that its field travels as.
pub enum Typed<'a> {
    Boolean(bool),
    /// Within the range of its wire type. Also the number of an enum's value.
    Integer(i64),
    Float(f32),
    Double(f64),
    Bytes(Cow<'a, [u8]>),
    Time(Timestamp),
    Object(&'a [Value]),
    List(&'a Shape, &'a [Value]),
}

impl<'a> Typed<'a> {
    #[inline]
    pub fn of(value: &'a Value, shape: &'a Shape) -> Result<Self, String> {
        use WireType as Wire;

        Ok(match (value, shape.wire_type()) {
            (Value::Null, _) => return Err(shape.cannot("it has no place for a null there")),
            (Value::Boolean(truth), None) if shape.is(FieldType::Boolean) => Self::Boolean(*truth),
            (Value::Timestamp(time), None) if shape.is(FieldType::Timestamp) => Self::Time(*time),
            (Value::Object(values), None) if shape.is(FieldType::Object) => Self::Object(values),
            (Value::List(values), None) => Self::List(shape.items.as_deref().ok_or_else(|| misfit(shape))?, values),
            (Value::Text(text), Some(Wire::String)) => Self::Bytes(text.as_bytes().into()),
            (Value::Text(text), Some(Wire::Bytes)) => {
                Self::Bytes(BASE64_STANDARD.decode(text.as_str()).map_err(|_| shape.cannot("it is not Base64"))?.into())
            }
            (Value::Text(text), Some(Wire::Enum)) => {
                let number = shape.symbols().position(|symbol| symbol == text.as_str());
                Self::Integer(number.ok_or_else(|| shape.cannot("its `oneOf` does not list its value"))? as i64)
            }
            (Value::Timestamp(time), Some(Wire::String)) => Self::Bytes(time.to_string().into_bytes().into()),
            (_, None | Some(Wire::String | Wire::Bytes | Wire::Enum)) => return Err(misfit(shape)),
            (_, Some(Wire::Double)) => Self::Double(real(value, shape).ok_or_else(|| misfit(shape))?),
            (_, Some(Wire::Float)) => {
                let narrow = real(value, shape).map(|number| number as f32).filter(|number| number.is_finite());
                Self::Float(narrow.ok_or_else(|| misfit(shape))?)
            }
            (_, Some(wire)) => Self::Integer(whole(value, shape, wire)?),
        })
    }
}

fn misfit(shape: &Shape) -> String {
    shape.cannot("its value does not fit its type there")
}

#[inline]
pub fn real(value: &Value, shape: &Shape) -> Option<f64> {
    let Value::Timestamp(time) = value else { return value.as_f64() };
    // By way of text, which rounds once.
    let mut count = Vec::new();
    timestamp::write(*time, shape.field.encoding, &mut count);
    fast_float2::parse(count).ok()
}

#[inline]
fn whole(value: &Value, shape: &Shape, wire: WireType) -> Result<i64, String> {
    let number = match *value {
        Value::Integer(number) => number,
        Value::Float(number) if number.fract() == 0.0 && number.abs() < i64::MAX as f64 => number as i64,
        Value::Timestamp(time) => shape.count(time)?,
        _ => return Err(misfit(shape)),
    };
    let fits = match wire {
        WireType::Int32 | WireType::Sint32 | WireType::Sfixed32 => i32::try_from(number).is_ok(),
        WireType::Uint32 | WireType::Fixed32 => u32::try_from(number).is_ok(),
        WireType::Uint64 | WireType::Fixed64 => number >= 0,
        _ => true,
    };
    if fits { Ok(number) } else { Err(misfit(shape)) }
}

/// Seconds since 1970, and nanoseconds that are never negative.
pub fn seconds_and_nanos(time: Timestamp) -> (i64, u32) {
    let nanos = time.subsec_nanosecond();
    (time.as_second() - i64::from(nanos < 0), nanos.rem_euclid(1_000_000_000).unsigned_abs())
}

pub fn zigzag(number: i64) -> u64 {
    ((number << 1) ^ (number >> 63)).cast_unsigned()
}

pub fn unzigzag(number: u64) -> i64 {
    (number >> 1).cast_signed() ^ -(number & 1).cast_signed()
}

/// Avro's numbers are protobuf's varints too.
#[inline]
pub fn varint(rest: &mut &[u8]) -> Result<u64, String> {
    prost::encoding::decode_varint(rest).map_err(|_| "a number in it is cut short or too long".to_owned())
}
