//! What each function does with operands that are not null.

use penstock_model::expression::Function;

use super::{Outcome, compare, numbers, readable, run::Budget, text, time, wrong_type};
use crate::Value::{self, Boolean, Float, Integer, List, Text, Timestamp};

pub(super) fn call(function: Function, operands: &[Value], budget: &mut Budget) -> Outcome {
    use Function::*;
    Ok(match (function, operands) {
        (Not, [Boolean(value)]) => Boolean(!value),
        (Size, [Text(text)]) => Integer(text.chars().count() as i64),
        (Size, [List(items)]) => Integer(items.len() as i64),
        (Index, [List(items), Integer(place)]) => index(items, *place)?,
        (Entry, [List(map), key]) => entry(map, key)?,
        (In, [value, List(items)]) => Boolean(position(items, value).is_some()),
        (Concatenate, [Text(left), Text(right)]) => Text(smol_str::format_smolstr!("{left}{right}")),
        (Concatenate, [List(left), List(right)]) => List(left.iter().chain(right.iter()).cloned().collect()),

        (Contains, [Text(text), Text(part)]) => Boolean(text.contains(part.as_str())),
        (StartsWith, [Text(text), Text(part)]) => Boolean(text.starts_with(part.as_str())),
        (EndsWith, [Text(text), Text(part)]) => Boolean(text.ends_with(part.as_str())),
        (IndexOf, [Text(text), Text(part)]) => text::place(text, text.find(part.as_str())),
        (LastIndexOf, [Text(text), Text(part)]) => text::place(text, text.rfind(part.as_str())),
        (Substring, [Text(text), Integer(start)]) => text::substring(text, *start, None)?.into(),
        (Substring, [Text(text), Integer(start), Integer(end)]) => text::substring(text, *start, Some(*end))?.into(),
        (CharAt, [Text(text), Integer(place)]) => Text(text::substring(text, *place, None)?.chars().take(1).collect()),
        (Lower, [Text(text)]) => Text(text.to_lowercase().into()),
        (Upper, [Text(text)]) => Text(text.to_uppercase().into()),
        (LowerAscii, [Text(text)]) => Text(text.to_ascii_lowercase().into()),
        (UpperAscii, [Text(text)]) => Text(text.to_ascii_uppercase().into()),
        (Trim, [Text(text)]) => text.trim().into(),
        (Replace, [Text(text), Text(old), Text(new)]) => text::replace(text, old, new, budget)?,
        (Split, [Text(text), Text(separator)]) => text::split(text, separator, budget)?,
        (Join, [List(items)]) => text::join(items, "", budget)?,
        (Join, [List(items), Text(separator)]) => text::join(items, separator, budget)?,
        (ToFixed, [number, Integer(decimals)]) => text::to_fixed(numbers::float(number)?, *decimals)?,
        (ToReadable, [value, Text(symbol)]) => readable(value, symbol).as_str().into(),
        (PercentEncode, [Text(text)]) => text::percent_encode(text),

        (ToBoolean, [value]) => to_boolean(value)?,
        (ToInteger, [Boolean(value)]) => Integer((*value).into()),
        (ToInteger, [Float(number)]) => numbers::to_integer(*number)?,
        (ToInteger, [Text(text)]) => numbers::parse_integer(text.trim())?,
        (ToInteger, [Timestamp(at)]) => Integer(at.as_second() - i64::from(at.subsec_nanosecond() < 0)),
        (ToFloat, [Boolean(value)]) => Float((*value).into()),
        (ToFloat, [Text(text)]) => numbers::parse_float(text.trim())?,
        (ToFloat, [Timestamp(at)]) => Float(at.as_duration().as_secs_f64()),
        (ToFloat, [number]) => Float(numbers::float(number)?),
        (ToText, [_]) => text::join(operands, "", budget)?,
        (ToTimestamp, [value]) => time::to_timestamp(value)?,
        (ToDuration, [value]) => time::to_duration(value)?,

        (Min | Max | Sum | Avg, [List(items)]) => numbers::aggregate(function, items)?,
        (Min | Max | Sum | Avg, _) => numbers::aggregate(function, operands)?,
        (Round, [number, Integer(decimals)]) => numbers::round(numbers::float(number)?, *decimals)?,
        (Pow, [base, exponent]) => numbers::finite(numbers::float(base)?.powf(numbers::float(exponent)?))?,
        (Atan2, [y, x]) => Float(numbers::float(y)?.atan2(numbers::float(x)?)),
        (_, [number]) => numbers::unary(function, number)?,
        _ => return wrong_type(),
    })
}

fn position(items: &[Value], value: &Value) -> Option<usize> {
    items.iter().position(|item| compare(item, value).is_some_and(|order| order.is_eq()))
}

fn index(items: &[Value], place: i64) -> Outcome {
    let item = usize::try_from(place).ok().and_then(|place| items.get(place));
    item.cloned().ok_or_else(|| format!("a list of {} has no item number {place}", items.len()).into())
}

fn entry(map: &[Value], key: &Value) -> Outcome {
    let [List(keys), List(values)] = map else { return wrong_type() };
    if let Some(value) = position(keys, key).and_then(|place| values.get(place)) {
        return Ok(value.clone());
    }
    let mut written = String::new();
    text::write(key, &mut written)?;
    Err(format!("the map has no key {}", text::excerpt(&written)).into())
}

fn to_boolean(value: &Value) -> Outcome {
    let Text(text) = value else { return Ok(Boolean(numbers::float(value)? != 0.0)) };
    let among = |words: [&str; 5]| words.iter().any(|word| word.eq_ignore_ascii_case(text.trim()));
    match (among(["true", "t", "1", "yes", "on"]), among(["false", "f", "0", "no", "off"])) {
        (false, false) => Err(format!("{} is neither true nor false", text::excerpt(text)).into()),
        (truth, _) => Ok(Boolean(truth)),
    }
}
