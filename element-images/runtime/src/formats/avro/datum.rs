//! Reads a value by its writer's schema. The library parses that, but its own reader would build whatever a count asks
//! for, even of items that take no bytes.

use std::collections::HashMap;

use apache_avro::{
    Schema,
    schema::{InnerDecimalSchema, Name, ResolvedSchema, UuidSchema},
};
use jiff::{Timestamp, tz::Offset};
use penstock_model::{formats::WireType, schema::FieldType};
use serde_json::Value;

use crate::formats::{
    guard::on_deep_stack,
    scalar::widened,
    shape::Shape,
    transcript::{Done, Transcript, take, take_array},
    typed::{unzigzag, varint},
};

const LARGEST_SCHEMA: usize = 1 << 20;
const NANOS_A_DAY: i64 = 86_400_000_000_000;

pub struct WriterSchema {
    root: Schema,
    named: HashMap<Name, Schema>,
}

impl WriterSchema {
    /// `references` define the types that it only names, each after those that it needs.
    pub fn parse(text: &str, references: &[String]) -> Result<Self, String> {
        if text.len() + references.iter().map(String::len).sum::<usize>() > LARGEST_SCHEMA {
            return Err(format!("its schema has more than {LARGEST_SCHEMA} bytes"));
        }
        let parse = || -> Result<Self, Box<dyn std::error::Error>> {
            let references = references.iter().map(|text| without_defaults(text)).collect::<Result<Vec<_>, _>>()?;
            let (root, others) = Schema::parse_str_with_list(&without_defaults(text)?, references)?;
            let resolved = ResolvedSchema::new_with_schemata(others.iter().chain([&root]).collect())?;
            let named = resolved.get_names().iter().map(|(name, schema)| (name.clone(), (*schema).clone())).collect();
            Ok(Self { root, named })
        };
        let parsed = on_deep_stack(|| parse().map_err(|why| why.to_string()));
        parsed.map_err(|why| format!("its schema is not valid: {why:.200}"))
    }

    pub fn read(&self, rest: &mut &[u8], event: &Shape, json: &mut Transcript<'_>) -> Done {
        self.value(&self.root, rest, Some(event), json)
    }

    fn value(&self, schema: &Schema, rest: &mut &[u8], shape: Option<&Shape>, json: &mut Transcript<'_>) -> Done {
        match schema {
            Schema::Ref { name } => {
                self.value(self.named.get(name).ok_or("its schema names a type that it lacks")?, rest, shape, json)
            }
            Schema::Union(union) => self.value(chosen(union.variants(), rest)?.1, rest, shape, json),
            Schema::Record(record) => json.object(|json| {
                record.fields.iter().try_for_each(|field| {
                    json.named(&field.name, shape, |json, member| self.value(&field.schema, rest, member, json))
                })
            }),
            Schema::Array(array) => json.list(|json| {
                let items = shape.map(|shape| shape.items.as_deref().unwrap_or(shape));
                blocks(rest, |rest| self.value(&array.items, rest, items, json))
            }),
            Schema::Map(map) => json.object(|json| {
                blocks(rest, |rest| {
                    let name = String::from_utf8_lossy(bytes(rest)?);
                    json.named(&name, shape, |json, member| self.value(&map.types, rest, member, json))
                })
            }),
            _ => scalar(schema, rest, shape, json),
        }
    }
}

/// A writer's defaults play no part in reading, and many are such as only Java accepts.
fn without_defaults(text: &str) -> serde_json::Result<String> {
    let mut schema: Value = serde_json::from_str(text)?;
    let mut open = vec![&mut schema];
    while let Some(value) = open.pop() {
        match value {
            Value::Array(items) => open.extend(items),
            Value::Object(members) => {
                members.retain(|key, _| key != "default");
                open.extend(members.values_mut());
            }
            _ => {}
        }
    }
    Ok(schema.to_string())
}

#[inline]
pub fn long(rest: &mut &[u8]) -> Result<i64, String> {
    varint(rest).map(unzigzag)
}

#[inline]
pub fn bytes<'a>(rest: &mut &'a [u8]) -> Result<&'a [u8], String> {
    long(rest).and_then(|length| take(rest, length))
}

fn chosen<'a, T>(choices: &'a [T], rest: &mut &[u8]) -> Result<(i64, &'a T), String> {
    let number = long(rest)?;
    let choice = usize::try_from(number).ok().and_then(|at| choices.get(at));
    Ok((number, choice.ok_or("a union or an enum in it has no such choice")?))
}

/// The items of an array or a map.
pub fn blocks<'a>(rest: &mut &'a [u8], mut item: impl FnMut(&mut &'a [u8]) -> Done) -> Done {
    loop {
        let count = long(rest)?;
        match count {
            0 => return Ok(()),
            // The block's size, for readers that skip it.
            ..0 => drop(long(rest)?),
            _ => {}
        }
        (0..count.unsigned_abs()).try_for_each(|_| item(rest))?;
    }
}

#[inline(never)]
fn scalar(schema: &Schema, rest: &mut &[u8], shape: Option<&Shape>, json: &mut Transcript<'_>) -> Done {
    match schema {
        Schema::Boolean => match take_array(rest)? {
            [byte @ (0 | 1)] => json.boolean(byte == 1),
            _ => Err("a boolean in it is neither true nor false".to_owned()),
        },
        Schema::Int | Schema::Long | Schema::TimeMillis | Schema::TimeMicros => json.integer(long(rest)?),
        Schema::Float => json.float(widened(f32::from_le_bytes(take_array(rest)?))),
        Schema::Double => json.float(f64::from_le_bytes(take_array(rest)?)),
        Schema::String | Schema::Uuid(UuidSchema::String) => json.utf8(bytes(rest)?, shape),
        Schema::Bytes => json.bytes(bytes(rest)?),
        Schema::Fixed(fixed) | Schema::Duration(fixed) => json.bytes(take(rest, fixed.size)?),
        Schema::Uuid(UuidSchema::Bytes) => json.text(&uuid(bytes(rest)?)),
        Schema::Uuid(UuidSchema::Fixed(fixed)) => json.text(&uuid(take(rest, fixed.size)?)),
        Schema::Enum(r#enum) => match (chosen(&r#enum.symbols, rest)?, shape) {
            // A value of `oneOf` that is no identifier is under another name in the stream's own schema.
            ((number, symbol), Some(shape))
                if shape.field.wire_type == Some(WireType::Enum)
                    && r#enum.name.namespace() == Some("penstock")
                    && !shape.symbols().any(|own| own == symbol) =>
            {
                json.symbol(number, shape)
            }
            ((_, symbol), _) => json.text(symbol),
        },
        Schema::Decimal(it) => match &it.inner {
            InnerDecimalSchema::Bytes => decimal(bytes(rest)?, it.scale as i128, shape, json),
            InnerDecimalSchema::Fixed(fixed) => decimal(take(rest, fixed.size)?, it.scale as i128, shape, json),
        },
        Schema::BigDecimal => {
            let inner = &mut bytes(rest)?;
            decimal(bytes(inner)?, long(inner)?.into(), shape, json)
        }
        Schema::TimestampMillis => time(long(rest)?, 1_000_000, false, shape, json),
        Schema::TimestampMicros => time(long(rest)?, 1_000, false, shape, json),
        Schema::TimestampNanos => time(long(rest)?, 1, false, shape, json),
        Schema::LocalTimestampMillis => time(long(rest)?, 1_000_000, true, shape, json),
        Schema::LocalTimestampMicros => time(long(rest)?, 1_000, true, shape, json),
        Schema::LocalTimestampNanos => time(long(rest)?, 1, true, shape, json),
        Schema::Date => time(long(rest)?, NANOS_A_DAY, true, shape, json),
        _ => json.null(),
    }
}

fn uuid(bytes: &[u8]) -> String {
    let dash = |at| if [4, 6, 8, 10].contains(&at) { "-" } else { "" };
    bytes.iter().enumerate().map(|(at, byte)| format!("{}{byte:02x}", dash(at))).collect()
}

/// `digits` are in two's complement.
fn decimal(digits: &[u8], scale: i128, shape: Option<&Shape>, json: &mut Transcript<'_>) -> Done {
    let sign = -i128::from(digits.first().is_some_and(|first| *first >= 0x80));
    match digits.iter().try_fold(sign, |sum, byte| sum.checked_mul(256)?.checked_add((*byte).into())) {
        Some(digits) => json.decimal(digits, -scale),
        None => json.unreadable("a number of more than 38 digits", shape),
    }
}

/// A local time is given without an offset, so that it is read in its field's `timezone`.
fn time(count: i64, unit: i64, is_local: bool, shape: Option<&Shape>, json: &mut Transcript<'_>) -> Done {
    let nanos = i128::from(count) * i128::from(unit);
    let is_zoned = |shape: &Shape| shape.field.timezone.is_some() || shape.is(FieldType::String);
    if shape.is_some_and(|shape| shape.field.r#type.is_number()) {
        return json.integer(count);
    }
    match Timestamp::from_nanosecond(nanos).map(|time| Offset::UTC.to_datetime(time)) {
        Ok(local) if is_local && shape.is_some_and(is_zoned) && unit == NANOS_A_DAY => {
            json.text(&local.date().to_string())
        }
        Ok(local) if is_local && shape.is_some_and(is_zoned) => json.text(&local.to_string()),
        _ => json.time(nanos, shape),
    }
}
