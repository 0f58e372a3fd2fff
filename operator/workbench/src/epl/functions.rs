//! The functions of expressions, as far as Esper can give the same results.

use FieldType::{Boolean, Float, Integer, String as Text, Timestamp};
use penstock_model::{
    expression::{CalendarPart, Comparison, Function},
    schema::FieldType,
};

use super::{
    Exact, syntax,
    term::{Fails, Term, common},
};

pub const COMPOUND: &str = "it works on a list, a map or a whole object";

pub fn call(function: Function, operands: &[Term]) -> Exact<Term> {
    use Function::*;
    if let (In, [value, list]) = (function, operands) {
        return among(value, &list.items);
    } else if operands.iter().any(Term::is_compound) {
        return Err(COMPOUND.into());
    }
    let Some(kinds) = operands.iter().map(|operand| operand.kind).collect::<Option<Vec<_>>>() else {
        return Ok(Term::null_after(operands));
    };
    let texts: Vec<_> = operands.iter().map(|operand| operand.text.as_str()).collect();
    let (all, name) = (texts.join(", "), serde_json::json!(function).as_str().unwrap_or_default().to_owned());
    let method = format!("Penstock.{name}({all})");
    let (text, kind, fails) = match (function, &kinds[..]) {
        (Not, _) => (format!("(not {all})"), Boolean, Fails::Never),
        (Concatenate, _) => (format!("({})", texts.join(" || ")), Text, Fails::Never),
        (Contains | StartsWith | EndsWith, _) => (method, Boolean, Fails::Never),
        (Lower | Upper | Trim, _) => (method, Text, Fails::Never),
        (Size, _) => (method, Integer, Fails::Never),

        (Negate, [Integer]) => (format!("Penstock.whole(0L, '-', {all})"), Integer, Fails::ByOverflow),
        (Negate, _) => (format!("({all} * (-1.0))"), Float, Fails::Never),
        (Abs, [Integer]) => (format!("Penstock.absolute({all})"), Integer, Fails::ByOverflow),
        (Sign, [Integer]) => (format!("max(-1L, min(1L, {all}))"), Integer, Fails::Never),
        (Floor | Ceil | Trunc | Round | ToInteger, [Integer]) => (all, Integer, Fails::Never),
        (Round, [_]) => (format!("Penstock.round({all}, 0L)"), Float, Fails::Never),
        (Round, _) => (method, Float, Fails::ByOverflow),
        (Abs | Sign | Floor | Ceil | Trunc | Sin | Cos | Tan | Atan, _) => {
            (format!("Penstock.math('{name}', {all})"), Float, Fails::Never)
        }
        (Sqrt | Exp | Ln | Log10 | Asin | Acos, _) => {
            (format!("Penstock.math('{name}', {all})"), Float, Fails::Otherwise)
        }
        (Pow, _) => (method, Float, Fails::Otherwise),
        (Atan2, _) => (method, Float, Fails::Never),
        (Min | Max, [first @ (Integer | Float | Timestamp), _, ..]) => {
            let kind = if kinds.contains(&Float) { Float } else { *first };
            let all: Vec<_> = operands.iter().map(|operand| operand.typed(kind)).collect();
            (format!("{name}({})", all.join(", ")), kind, Fails::Never)
        }

        (ToFloat, [Integer | Float]) => (format!("cast({all}, double)"), Float, Fails::Never),
        (ToFloat, [Boolean]) => {
            (format!("(case {all} when true then 1.0 when false then 0.0 end)"), Float, Fails::Never)
        }
        (ToInteger, [Boolean]) => {
            (format!("(case {all} when true then 1L when false then 0L end)"), Integer, Fails::Never)
        }
        (ToInteger, [Float]) => (method, Integer, Fails::ByOverflow),
        (ToBoolean, [Integer | Float]) => (format!("(Penstock.compare({all}, 0L) != 0)"), Boolean, Fails::Never),
        (ToText, [Text | Integer | Boolean]) => (format!("cast({all}, string)"), Text, Fails::Never),
        _ => {
            let kinds: Vec<_> = kinds.iter().map(FieldType::to_string).collect();
            return Err(format!("Esper has nothing that does just what `{name}` does with {}", kinds.join(" and ")));
        }
    };
    Ok(Term::over(text, kind, operands, fails))
}

pub fn among(value: &Term, items: &[Term]) -> Exact<Term> {
    if items.is_empty() || value.is_compound() || items.iter().any(|item| item.constant.is_none()) {
        return Err("it searches a list that is not written out in constants".into());
    }
    let operands = std::slice::from_ref(value);
    let text = match value.kind {
        None => return Ok(Term::null_after(operands)),
        Some(_) if items.iter().any(|item| common(value, item) == Float) => {
            items.iter().map(|item| value.compared(Comparison::Equal, item).text).collect::<Vec<_>>().join(" or ")
        }
        Some(_) => {
            format!("{} in ({})", value.text, items.iter().map(|it| it.text.as_str()).collect::<Vec<_>>().join(", "))
        }
    };
    Ok(Term::over(format!("({text})"), Boolean, operands, Fails::Never))
}

pub fn calendar(time: &Term, part: CalendarPart, zone: &str) -> Term {
    let (field, offset) = match part {
        CalendarPart::Year => ("YEAR", 0),
        CalendarPart::Month => ("MONTH_OF_YEAR", -1),
        CalendarPart::Date => ("DAY_OF_MONTH", 0),
        CalendarPart::DayOfMonth => ("DAY_OF_MONTH", -1),
        CalendarPart::DayOfWeek => ("DAY_OF_WEEK", 0),
        CalendarPart::DayOfYear => ("DAY_OF_YEAR", -1),
        CalendarPart::Hours => ("HOUR_OF_DAY", 0),
        CalendarPart::Minutes => ("MINUTE_OF_HOUR", 0),
        CalendarPart::Seconds => ("SECOND_OF_MINUTE", 0),
        CalendarPart::Milliseconds => ("MILLI_OF_SECOND", 0),
    };
    // Java minds the case of a zone's name.
    let known = penstock_model::expression::time_zone(zone).ok();
    let zone = syntax::text(known.as_ref().and_then(|zone| zone.iana_name()).unwrap_or(zone));
    let text = format!("Penstock.calendar({}, {zone}, '{field}', {})", time.text, syntax::integer(offset));
    Term::over(text, Integer, std::slice::from_ref(time), Fails::Never)
}
