//! Protocol Buffers, as proto3 has them. A list in a list is a message with the inner one as its field 1.

use penstock_model::{formats::WireType, schema::FieldType};
use penstock_sdk::Value;
use prost::encoding::{self, DecodeContext, WireType as Layout, encode_key, encode_varint};
use smallvec::SmallVec;

use super::{
    scalar::widened,
    shape::{self, Shape},
    transcript::{self, Done, Transcript, take, take_array},
    typed::{self, Typed, unzigzag, varint, zigzag},
};

/// A value as it lies in a message, which says nothing of its sign or its meaning.
#[derive(Clone, Copy)]
enum Raw<'a> {
    Varint(u64),
    Four([u8; 4]),
    Eight([u8; 8]),
    Delimited(&'a [u8]),
    Group,
}

/// The occurrences of fields, each with its field's place or number.
type Found<'a> = SmallVec<[(usize, Raw<'a>); 16]>;

pub fn read(message: &[u8], event: &Shape, json: &mut Transcript<'_>) -> Done {
    // Nothing but zeros would look the same, but a deletion or a cleared retained message is far more likely.
    if message.is_empty() {
        return Err("it is empty".to_owned());
    }
    value(&[(0, Raw::Delimited(unframed(message)?))], event, json)
}

/// No message starts with a zero, but a schema registry's framing does: then come an id, and a list of indexes.
fn unframed(message: &[u8]) -> Result<&[u8], String> {
    let Some(([0, _, _, _, _], mut rest)) = message.split_first_chunk() else { return Ok(message) };
    for _ in 0..unzigzag(varint(&mut rest)?) {
        varint(&mut rest)?;
    }
    Ok(rest)
}

#[inline]
fn raw<'a>(layout: Layout, rest: &mut &'a [u8]) -> Result<Raw<'a>, String> {
    Ok(match layout {
        Layout::Varint => Raw::Varint(varint(rest)?),
        Layout::ThirtyTwoBit => Raw::Four(take_array(rest)?),
        Layout::SixtyFourBit => Raw::Eight(take_array(rest)?),
        Layout::LengthDelimited => Raw::Delimited(varint(rest).and_then(|length| take(rest, length))?),
        Layout::StartGroup | Layout::EndGroup => Raw::Group,
    })
}

/// The fields of a message, by number. One that occurs several times is all of them merged.
fn fields<'a>(parts: &[(usize, Raw<'a>)]) -> Result<Found<'a>, String> {
    let mut found = Found::new();
    for (_, part) in parts {
        let Raw::Delimited(mut rest) = *part else { return Err("a number".to_owned()) };
        while !rest.is_empty() {
            let (number, layout) = encoding::decode_key(&mut rest).map_err(|_| "no field starts like one in it")?;
            if matches!(layout, Layout::StartGroup | Layout::EndGroup) {
                let skipped = encoding::skip_field(layout, number, &mut rest, DecodeContext::default());
                skipped.map_err(|_| "a group in it is damaged, or nested too deeply")?;
            }
            found.push((number as usize, raw(layout, &mut rest)?));
        }
    }
    Ok(found)
}

/// `parts` are the occurrences of one field.
fn value(parts: &[(usize, Raw<'_>)], shape: &Shape, json: &mut Transcript<'_>) -> Done {
    let is_message = shape.wire_type().is_none() && !shape.is(FieldType::Boolean);
    if !is_message {
        return parts.last().map_or(Ok(()), |(_, last)| scalar(*last, shape, json));
    }
    let mut found = match fields(parts) {
        Ok(found) => found,
        // Only the event has no name.
        Err(why) if shape.field.name.is_empty() => return Err(why),
        Err(_) => return json.unreadable("no message; check its `number` and `wireType`", Some(shape)),
    };
    match (shape.field.r#type, &shape.items) {
        (FieldType::Object, _) => json.object(|json| members(found, shape, json)),
        (_, Some(items)) => {
            found.retain(|(number, _)| *number == 1);
            list(&found, items, json)
        }
        _ => {
            let part = |wanted| match found.iter().rfind(|(number, _)| *number == wanted) {
                Some((_, Raw::Varint(part))) => Some(part.cast_signed()),
                other => other.is_none().then_some(0),
            };
            match part(1).zip(part(2)).filter(|_| found.iter().all(|(number, _)| *number <= 2)) {
                Some((seconds, nanos)) => json.time(transcript::nanos(seconds, nanos), Some(shape)),
                None => json.unreadable("no google.protobuf.Timestamp; check its `wireType`", Some(shape)),
            }
        }
    }
}

fn members(mut found: Found<'_>, object: &Shape, json: &mut Transcript<'_>) -> Done {
    let mut unknown = None;
    for (key, _) in &mut found {
        let (number, place) = (*key as u32, object.place_of_number(*key as u32));
        if place.is_none() && unknown.replace(number) != Some(number) {
            json.unknown(number.into())?;
        }
        *key = place.unwrap_or(usize::MAX);
    }
    shape::by_member(&object.members, &mut found).try_for_each(|(member, parts)| {
        json.member(member, |json| match (&member.items, member.field.r#type) {
            (Some(items), _) => list(parts, items, json),
            _ if !parts.is_empty() => value(parts, member, json),
            // proto3 leaves zeros out. But no event is from 1970, and no position at 0, 0.
            (_, FieldType::Object | FieldType::Timestamp) => json.null(),
            _ if member.field.optional => json.null(),
            (_, FieldType::String) if member.wire_type() != Some(WireType::Enum) => json.text(""),
            (_, FieldType::String) => json.symbol(0, member),
            _ => json.integer(0),
        })
    })
}

fn list(parts: &[(usize, Raw<'_>)], items: &Shape, json: &mut Transcript<'_>) -> Done {
    json.list(|json| {
        parts.iter().try_for_each(|part| match (part.1, layout(items)) {
            (Raw::Delimited(mut packed), layout) if layout != Layout::LengthDelimited => {
                while !packed.is_empty() {
                    match raw(layout, &mut packed) {
                        Ok(item) => scalar(item, items, json)?,
                        Err(_) => return json.unreadable("other numbers; check its `wireType`", Some(items)),
                    }
                }
                Ok(())
            }
            _ => value(std::slice::from_ref(part), items, json),
        })
    })
}

#[inline]
fn scalar(raw: Raw<'_>, shape: &Shape, json: &mut Transcript<'_>) -> Done {
    use WireType as Wire;

    // What is not stated is taken from the message, where that leaves one likely reading.
    let is_real = shape.is(FieldType::Float) && shape.field.wire_type.is_none();
    let is_count = shape.is(FieldType::Timestamp) && shape.field.wire_type.is_none();
    match (raw, shape.wire_type()) {
        (Raw::Varint(number), None) => json.boolean(number != 0),
        (Raw::Varint(number), Some(Wire::Int32 | Wire::Int64)) => json.integer(number.cast_signed()),
        (Raw::Varint(number), Some(Wire::Uint32 | Wire::Uint64)) => json.integer(number),
        (Raw::Varint(number), Some(Wire::Sint32 | Wire::Sint64)) => json.integer(unzigzag(number)),
        (Raw::Varint(number), Some(Wire::Enum)) => json.symbol(number.cast_signed(), shape),
        (Raw::Varint(number), _) if is_count => json.integer(number.cast_signed()),
        (Raw::Four(bytes), Some(Wire::Fixed32)) => json.integer(u32::from_le_bytes(bytes)),
        (Raw::Four(bytes), Some(Wire::Sfixed32)) => json.integer(i32::from_le_bytes(bytes)),
        (Raw::Four(bytes), wire) if is_real || wire == Some(Wire::Float) => {
            json.float(widened(f32::from_le_bytes(bytes)))
        }
        (Raw::Eight(bytes), Some(Wire::Fixed64)) => json.integer(u64::from_le_bytes(bytes)),
        (Raw::Eight(bytes), Some(Wire::Sfixed64)) => json.integer(i64::from_le_bytes(bytes)),
        (Raw::Eight(bytes), Some(Wire::Double)) => json.float(f64::from_le_bytes(bytes)),
        (Raw::Delimited(bytes), Some(Wire::String)) => json.utf8(bytes, Some(shape)),
        (Raw::Delimited(bytes), Some(Wire::Bytes)) => json.bytes(bytes),
        (Raw::Varint(_), _) => json.unreadable("a varint; check its `number` and `wireType`", Some(shape)),
        (Raw::Four(_), _) => json.unreadable("32 bits; check its `number` and `wireType`", Some(shape)),
        (Raw::Eight(_), _) => json.unreadable("64 bits; check its `number` and `wireType`", Some(shape)),
        (Raw::Delimited(_) | Raw::Group, _) => json.unreadable("a text or a message; check its `number`", Some(shape)),
    }
}

#[inline]
fn layout(shape: &Shape) -> Layout {
    match shape.wire_type() {
        None if shape.is(FieldType::Boolean) => Layout::Varint,
        None | Some(WireType::String | WireType::Bytes) => Layout::LengthDelimited,
        Some(WireType::Float | WireType::Fixed32 | WireType::Sfixed32) => Layout::ThirtyTwoBit,
        Some(WireType::Double | WireType::Fixed64 | WireType::Sfixed64) => Layout::SixtyFourBit,
        Some(_) => Layout::Varint,
    }
}

/// Zeros are written too, which every reader takes.
pub fn write(values: &[Value], object: &Shape, out: &mut Vec<u8>) -> Done {
    let present =
        object.members.iter().zip(values).filter(|(member, value)| !(member.field.optional && value.is_null()));
    for (member, value) in present {
        match Typed::of(value, member)? {
            Typed::List(items, values) => write_list(member.number, values, items, out)?,
            single => {
                encode_key(member.number, layout(member), out);
                write_value(single, member, out)?;
            }
        }
    }
    Ok(())
}

fn write_list(number: u32, values: &[Value], items: &Shape, out: &mut Vec<u8>) -> Done {
    let item = |value: &Value, out: &mut Vec<u8>| write_value(Typed::of(value, items)?, items, out);
    if layout(items) == Layout::LengthDelimited || values.is_empty() {
        return values.iter().try_for_each(|value| {
            encode_key(number, Layout::LengthDelimited, out);
            item(value, out)
        });
    }
    encode_key(number, Layout::LengthDelimited, out);
    delimited(out, |out| values.iter().try_for_each(|value| item(value, out)))
}

fn write_value(value: Typed<'_>, shape: &Shape, out: &mut Vec<u8>) -> Done {
    match value {
        Typed::Boolean(truth) => out.push(truth.into()),
        Typed::Integer(number) => match (layout(shape), shape.wire_type()) {
            (Layout::ThirtyTwoBit, _) => out.extend_from_slice(&number.to_le_bytes()[..4]),
            (Layout::SixtyFourBit, _) => out.extend(number.to_le_bytes()),
            (_, Some(WireType::Sint32 | WireType::Sint64)) => encode_varint(zigzag(number), out),
            _ => encode_varint(number.cast_unsigned(), out),
        },
        Typed::Float(number) => out.extend(number.to_le_bytes()),
        Typed::Double(number) => out.extend(number.to_le_bytes()),
        Typed::Bytes(bytes) => {
            encode_varint(bytes.len() as u64, out);
            out.extend_from_slice(&bytes);
        }
        Typed::Time(time) => delimited(out, |out| {
            let (seconds, nanos) = typed::seconds_and_nanos(time);
            encoding::int64::encode(1, &seconds, out);
            encoding::uint32::encode(2, &nanos, out);
            Ok(())
        })?,
        Typed::Object(values) => delimited(out, |out| write(values, shape, out))?,
        Typed::List(items, values) => delimited(out, |out| write_list(1, values, items, out))?,
    }
    Ok(())
}

/// Writes something, and then its length before it.
fn delimited(out: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>) -> Done) -> Done {
    let start = out.len();
    write(out)?;
    let end = out.len();
    encode_varint((end - start) as u64, out);
    let width = out.len() - end;
    out[start..].rotate_right(width);
    Ok(())
}
