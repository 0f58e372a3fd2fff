//! What an unquoted word means to kubectl, which reads YAML 1.1 and turns it into JSON.

use serde_json::{Number, Value};

const TRUE: [&str; 11] = ["true", "True", "TRUE", "y", "Y", "yes", "Yes", "YES", "on", "On", "ON"];
const FALSE: [&str; 11] = ["false", "False", "FALSE", "n", "N", "no", "No", "NO", "off", "Off", "OFF"];
const NULL: [&str; 5] = ["", "~", "null", "Null", "NULL"];
const INFINITE: [&str; 3] = [".inf", ".Inf", ".INF"];
const NOT_A_NUMBER: [&str; 3] = [".nan", ".NaN", ".NAN"];

/// `None` for an infinity or NaN, which JSON cannot hold.
pub fn resolve(word: &str) -> Option<Value> {
    if NOT_A_NUMBER.contains(&word) || INFINITE.contains(&word.strip_prefix(['+', '-']).unwrap_or(word)) {
        return None;
    }
    Some(match word {
        _ if NULL.contains(&word) => Value::Null,
        _ if TRUE.contains(&word) => Value::Bool(true),
        _ if FALSE.contains(&word) => Value::Bool(false),
        _ => number(word).map_or_else(|| word.into(), Value::Number),
    })
}

/// Whether the word is read as `value` only by the rules of YAML 1.1, which its author may not have had in mind.
pub fn is_surprising(word: &str, value: &Value) -> bool {
    match value {
        Value::Bool(value) => !word.eq_ignore_ascii_case(&value.to_string()),
        Value::Number(number) => word.parse::<f64>().is_ok_and(|decimal| Some(decimal) != number.as_f64()),
        _ => false,
    }
}

fn number(word: &str) -> Option<Number> {
    if !word.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) {
        return None;
    }
    let word = word.replace('_', "");
    integer(&word).or_else(|| float(&word))
}

fn integer(word: &str) -> Option<Number> {
    let unsigned = word.strip_prefix(['+', '-']).unwrap_or(word);
    let (radix, digits) = match unsigned.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => (16, digits),
        Some(("0o" | "0O", digits)) => (8, digits),
        Some(("0b" | "0B", digits)) => (2, digits),
        _ if unsigned.starts_with('0') => (8, unsigned),
        _ => (10, unsigned),
    };
    let magnitude = i128::from(u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?);
    Number::from_i128(if word.starts_with('-') { -magnitude } else { magnitude })
}

/// A whole float reaches the cluster as an integer.
fn float(word: &str) -> Option<Number> {
    let value: f64 = word.parse().ok()?;
    let is_whole = value.fract() == 0.0 && value.abs() < i64::MAX as f64;
    if is_whole { Some((value as i64).into()) } else { Number::from_f64(value) }
}
