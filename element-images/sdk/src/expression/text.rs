//! Text, which is counted in characters, and other values as text.

use std::fmt::Write;

use penstock_model::expression::REGEX_SIZE_LIMIT;
use regex::{Regex, RegexBuilder};

use super::{Outcome, run::Budget, wrong_type};
use crate::{SetupError, Value};

/// The most decimals that `toFixed` writes.
const MAX_DECIMALS: i64 = 20;

/// Compiles a regular expression, within the limit that the planner checked it against.
pub fn regex(pattern: &str) -> Result<Regex, SetupError> {
    let regex = RegexBuilder::new(pattern).size_limit(REGEX_SIZE_LIMIT).build();
    regex.map_err(|error| SetupError::Invalid(format!("`{pattern}` is not a usable regular expression: {error}")))
}

pub(super) fn extract<'a>(regex: &Regex, text: &'a str) -> Option<&'a str> {
    let group = usize::from(regex.captures_len() > 1);
    Some(regex.captures(text)?.get(group)?.as_str())
}

/// The start of a text, quoted for a message.
pub(super) fn excerpt(text: &str) -> String {
    let start = &text[..text.floor_char_boundary(60)];
    format!("{start:?}{}", if start.len() < text.len() { "…" } else { "" })
}

pub(super) fn write(value: &Value, out: &mut String) -> Outcome<()> {
    let written = match value {
        Value::Null => out.write_str("null"),
        Value::Boolean(value) => write!(out, "{value}"),
        Value::Integer(value) => write!(out, "{value}"),
        Value::Float(value) if *value == 0.0 || (1e-7..1e21).contains(&value.abs()) => write!(out, "{}", value + 0.0),
        Value::Float(value) => write!(out, "{value:e}"),
        Value::Text(value) => out.write_str(value),
        Value::Timestamp(value) => write!(out, "{value}"),
        Value::Object(_) | Value::List(_) => return wrong_type(),
    };
    written.or_else(|_| wrong_type())
}

pub(super) fn join(items: &[Value], separator: &str, budget: &mut Budget) -> Outcome {
    budget.spend_bytes(items.len().saturating_mul(separator.len()))?;
    let mut text = String::new();
    for (place, item) in items.iter().enumerate() {
        if place > 0 {
            text.push_str(separator);
        }
        write(item, &mut text)?;
    }
    Ok(text.as_str().into())
}

pub(super) fn to_fixed(number: f64, decimals: i64) -> Outcome {
    if !(0..=MAX_DECIMALS).contains(&decimals) {
        return Err(format!("`toFixed` writes 0 to {MAX_DECIMALS} decimals, not {decimals}").into());
    }
    // Rounded first, so that halves go the way that `round` takes them.
    let rounded = super::numbers::float(&super::numbers::round(number, decimals)?)? + 0.0;
    Ok(format!("{rounded:.*}", decimals as usize).as_str().into())
}

pub(super) fn percent_encode(text: &str) -> Value {
    let encoded = |byte: u8| match byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    if text.is_empty() { Value::Null } else { text.bytes().map(encoded).collect::<String>().as_str().into() }
}

pub(super) fn replace(text: &str, old: &str, new: &str, budget: &mut Budget) -> Outcome {
    budget.spend_bytes(text.matches(old).count().saturating_mul(new.len()))?;
    Ok(text.replace(old, new).as_str().into())
}

pub(super) fn split(text: &str, separator: &str, budget: &mut Budget) -> Outcome {
    budget.spend(text.matches(separator).count())?;
    // The empty separator also matches at both ends, where there is no character.
    let parts = text.split(separator).filter(|part| !separator.is_empty() || !part.is_empty());
    Ok(Value::List(parts.map(Value::from).collect()))
}

/// The place of the character at a byte offset, or -1 for none.
pub(super) fn place(text: &str, offset: Option<usize>) -> Value {
    Value::Integer(offset.map_or(-1, |offset| text[..offset].chars().count() as i64))
}

/// The characters from `start` up to `end`, or to the last.
pub(super) fn substring(text: &str, start: i64, end: Option<i64>) -> Outcome<&str> {
    let offset = |place: i64| {
        let mut offsets = text.char_indices().map(|(offset, _)| offset).chain([text.len()]);
        let offset = usize::try_from(place).ok().and_then(|place| offsets.nth(place));
        offset.ok_or_else(|| Box::<str>::from(format!("{} has no character number {place}", excerpt(text))))
    };
    let range = offset(start)?..end.map_or(Ok(text.len()), offset)?;
    text.get(range).ok_or_else(|| "a substring ends before it starts".into())
}
