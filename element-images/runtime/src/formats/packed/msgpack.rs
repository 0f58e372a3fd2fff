//! MessagePack.

use jiff::Timestamp;
use rmp::{Marker, encode};

use super::{Item, Packing, Part};
use crate::formats::{
    scalar::widened,
    transcript::{nanos, take, take_array},
    typed::seconds_and_nanos,
};

/// The type of the timestamp extension.
const TIME: i8 = -1;
/// Of a timestamp in eight bytes. The rest are its nanoseconds.
const BITS_OF_SECONDS: u32 = 34;

pub struct MessagePack;

impl Packing for MessagePack {
    #[inline]
    fn next<'a>(rest: &mut &'a [u8]) -> Result<Item<'a>, String> {
        let [first] = take_array(rest)?;
        let marker = Marker::from_u8(first);
        let length = length(marker, rest)?;
        Ok(match marker {
            Marker::Null => Item::Null,
            Marker::False | Marker::True => Item::Boolean(marker == Marker::True),
            Marker::FixPos(number) => Item::Integer(number.into()),
            Marker::FixNeg(number) => Item::Integer(number.into()),
            Marker::U8 => Item::Integer(u8::from_be_bytes(take_array(rest)?).into()),
            Marker::U16 => Item::Integer(u16::from_be_bytes(take_array(rest)?).into()),
            Marker::U32 => Item::Integer(u32::from_be_bytes(take_array(rest)?).into()),
            Marker::U64 => Item::Integer(u64::from_be_bytes(take_array(rest)?).into()),
            Marker::I8 => Item::Integer(i8::from_be_bytes(take_array(rest)?).into()),
            Marker::I16 => Item::Integer(i16::from_be_bytes(take_array(rest)?).into()),
            Marker::I32 => Item::Integer(i32::from_be_bytes(take_array(rest)?).into()),
            Marker::I64 => Item::Integer(i64::from_be_bytes(take_array(rest)?).into()),
            Marker::F32 => Item::Float(widened(f32::from_be_bytes(take_array(rest)?))),
            Marker::F64 => Item::Float(f64::from_be_bytes(take_array(rest)?)),
            Marker::FixStr(_) | Marker::Str8 | Marker::Str16 | Marker::Str32 => Item::Text(take(rest, length)?.into()),
            Marker::Bin8 | Marker::Bin16 | Marker::Bin32 => Item::Bytes(take(rest, length)?.into()),
            Marker::FixArray(_) | Marker::Array16 | Marker::Array32 => Item::List(Some(length)),
            Marker::FixMap(_) | Marker::Map16 | Marker::Map32 => Item::Map(Some(length)),
            Marker::Reserved => return Err("no value starts like one in it".to_owned()),
            _ => extension(i8::from_be_bytes(take_array(rest)?), take(rest, length)?)?,
        })
    }

    #[inline]
    fn put(part: Part<'_>, out: &mut Vec<u8>) {
        // Writing to a Vec cannot fail.
        match part {
            Part::Null => drop(encode::write_nil(out)),
            Part::Boolean(truth) => drop(encode::write_bool(out, truth)),
            Part::Integer(number) => drop(encode::write_sint(out, number)),
            Part::Float(number) => drop(encode::write_f64(out, number)),
            Part::Text(text) => drop(encode::write_str(out, text)),
            Part::List(length) => drop(encode::write_array_len(out, length as u32)),
            Part::Map(length) => drop(encode::write_map_len(out, length as u32)),
            Part::Time(time) => put_time(time, out),
        }
    }
}

/// The length that a marker has, or that follows it.
#[inline]
fn length(marker: Marker, rest: &mut &[u8]) -> Result<usize, String> {
    let width = match marker {
        Marker::FixStr(length) | Marker::FixArray(length) | Marker::FixMap(length) => return Ok(length.into()),
        Marker::FixExt1 | Marker::FixExt2 | Marker::FixExt4 | Marker::FixExt8 | Marker::FixExt16 => {
            return Ok(1 << (marker.to_u8() - Marker::FixExt1.to_u8()));
        }
        Marker::Str8 | Marker::Bin8 | Marker::Ext8 => 1,
        Marker::Str16 | Marker::Bin16 | Marker::Ext16 | Marker::Array16 | Marker::Map16 => 2,
        Marker::Str32 | Marker::Bin32 | Marker::Ext32 | Marker::Array32 | Marker::Map32 => 4,
        _ => 0,
    };
    Ok(take(rest, width)?.iter().fold(0, |sum, byte| sum << 8 | usize::from(*byte)))
}

fn extension(r#type: i8, mut content: &[u8]) -> Result<Item<'static>, String> {
    let rest = &mut content;
    Ok(match (r#type, rest.len()) {
        (TIME, 4) => Item::Nanos(nanos(u32::from_be_bytes(take_array(rest)?).into(), 0)),
        (TIME, 8) => {
            let both = u64::from_be_bytes(take_array(rest)?);
            Item::Nanos(nanos((both % (1 << BITS_OF_SECONDS)).cast_signed(), (both >> BITS_OF_SECONDS).cast_signed()))
        }
        (TIME, 12) => {
            let fraction = u32::from_be_bytes(take_array(rest)?);
            Item::Nanos(nanos(i64::from_be_bytes(take_array(rest)?), fraction.into()))
        }
        _ => Item::Unreadable("an extension other than the timestamp"),
    })
}

fn put_time(time: Timestamp, out: &mut Vec<u8>) {
    let (seconds, nanos) = seconds_and_nanos(time);
    if seconds >> BITS_OF_SECONDS == 0 {
        drop(encode::write_ext_meta(out, 8, TIME));
        out.extend((u64::from(nanos) << BITS_OF_SECONDS | seconds.cast_unsigned()).to_be_bytes());
    } else {
        drop(encode::write_ext_meta(out, 12, TIME));
        out.extend(nanos.to_be_bytes().into_iter().chain(seconds.to_be_bytes()));
    }
}
