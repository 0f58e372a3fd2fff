//! CBOR (RFC 8949).

use std::borrow::Cow;

use ciborium_ll::{Decoder, Encoder, Header, simple};
use jiff::Timestamp;

use super::{Item, Packing, Part};
use crate::formats::{
    scalar,
    transcript::{CUT_SHORT, take},
};

const TIME_IN_TEXT: u64 = 0;
const TIME_IN_SECONDS: u64 = 1;
const BIG_POSITIVE: u64 = 2;
const BIG_NEGATIVE: u64 = 3;
const DECIMAL: u64 = 4;
const SINGLE: u8 = 0xfa;
const DOUBLE: u8 = 0xfb;
/// A larger float is a whole number. Encoders shorten doubles to that, such as a time in seconds, so it stays exact.
const LARGEST_DECIMAL: f64 = (1 << 24) as f64;

pub struct Cbor;

impl Packing for Cbor {
    #[inline]
    fn next<'a>(rest: &mut &'a [u8]) -> Result<Item<'a>, String> {
        match tagged(rest)? {
            (Some(DECIMAL), Item::List(Some(2))) => match (tagged(rest)?.1, tagged(rest)?.1) {
                (Item::Integer(power), Item::Integer(digits)) => Ok(Item::Decimal { digits, power }),
                (Item::Integer(_), unreadable @ Item::Unreadable(_)) => Ok(unreadable),
                _ => Err("a decimal fraction in it is not two integers".to_owned()),
            },
            (_, item) => Ok(item),
        }
    }

    #[inline]
    fn put(part: Part<'_>, out: &mut Vec<u8>) {
        let header = match part {
            Part::Null => Header::Simple(simple::NULL),
            Part::Boolean(truth) => Header::Simple(if truth { simple::TRUE } else { simple::FALSE }),
            Part::Integer(number @ 0..) => Header::Positive(number.cast_unsigned()),
            Part::Integer(number) => Header::Negative(!number.cast_unsigned()),
            // The library would shorten it to half precision where it can, which small decoders lack.
            Part::Float(number) => return out.extend([DOUBLE].into_iter().chain(number.to_be_bytes())),
            Part::Text(text) => Header::Text(Some(text.len())),
            Part::Time(_) => Header::Tag(TIME_IN_TEXT),
            Part::List(length) => Header::Array(Some(length)),
            Part::Map(length) => Header::Map(Some(length)),
        };
        // Writing to a Vec cannot fail.
        let _ = Encoder::from(&mut *out).push(header);
        match part {
            Part::Text(text) => out.extend_from_slice(text.as_bytes()),
            Part::Time(time) => Self::put(Part::Text(&time.to_string()), out),
            _ => {}
        }
    }
}

#[inline]
fn header(rest: &mut &[u8]) -> Result<Header, String> {
    Decoder::from(rest).pull().map_err(|why| match why {
        ciborium_ll::Error::Io(_) => CUT_SHORT.to_owned(),
        ciborium_ll::Error::Syntax(_) => "no value starts like one in it".to_owned(),
    })
}

/// The next item with its innermost tag, which is applied if it is known.
#[inline]
fn tagged<'a>(rest: &mut &'a [u8]) -> Result<(Option<u64>, Item<'a>), String> {
    let mut tag = None;
    let item = loop {
        let is_single = rest.first() == Some(&SINGLE);
        break match header(rest)? {
            Header::Tag(number) => {
                tag = Some(number);
                continue;
            }
            Header::Positive(number) => Item::Integer(number.into()),
            Header::Negative(number) => Item::Integer(!i128::from(number)),
            Header::Float(number) if is_single && number.abs() < LARGEST_DECIMAL => {
                Item::Float(scalar::widened(number as f32))
            }
            Header::Float(number) => Item::Float(number),
            Header::Simple(simple::FALSE) => Item::Boolean(false),
            Header::Simple(simple::TRUE) => Item::Boolean(true),
            Header::Simple(simple::NULL | simple::UNDEFINED) => Item::Null,
            Header::Simple(_) => Item::Unreadable("an unassigned simple value"),
            Header::Break => Item::End,
            Header::Bytes(length) => Item::Bytes(content(length, rest)?),
            Header::Text(length) => Item::Text(content(length, rest)?),
            Header::Array(length) => Item::List(length),
            Header::Map(length) => Item::Map(length),
        };
    };
    Ok((tag, tag.and_then(|tag| meaning(tag, &item)).unwrap_or(item)))
}

fn meaning(tag: u64, item: &Item<'_>) -> Option<Item<'static>> {
    Some(match (tag, item) {
        (TIME_IN_TEXT, Item::Text(text)) => {
            Item::Nanos(str::from_utf8(text).ok()?.parse::<Timestamp>().ok()?.as_nanosecond())
        }
        (TIME_IN_SECONDS, Item::Integer(seconds)) => Item::Nanos(seconds * 1_000_000_000),
        (TIME_IN_SECONDS, Item::Float(seconds)) => {
            Item::Nanos(scalar::scaled(zmij::Buffer::new().format(*seconds), 9)?.0)
        }
        (BIG_POSITIVE | BIG_NEGATIVE, Item::Bytes(bytes)) => {
            match bytes.iter().try_fold(0_i128, |sum, byte| sum.checked_mul(256)?.checked_add((*byte).into())) {
                Some(number) => Item::Integer(if tag == BIG_POSITIVE { number } else { !number }),
                None => Item::Unreadable("a number of more than 38 digits"),
            }
        }
        _ => return None,
    })
}

/// A text or bytes without a length come in pieces.
#[inline]
fn content<'a>(length: Option<usize>, rest: &mut &'a [u8]) -> Result<Cow<'a, [u8]>, String> {
    if let Some(length) = length {
        return take(rest, length).map(Cow::from);
    }
    let mut whole = Vec::new();
    loop {
        match header(rest)? {
            Header::Break => return Ok(whole.into()),
            Header::Bytes(Some(length)) | Header::Text(Some(length)) => whole.extend_from_slice(take(rest, length)?),
            _ => return Err("a piece of a text in it is no text".to_owned()),
        }
    }
}
