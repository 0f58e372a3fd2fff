//! SQL's values and operators, as terms.

use penstock_model::schema::FieldType;
use sqlparser::ast::{BinaryOperator, DataType, ExactNumberInfo, Value};

use super::{
    measures::Measure,
    mistake::{Checked, Span, all, invalid, unsupported},
    term::{Form, Term},
};

const QUANTITY: &str = "quantity($0)";

/// In SQL, a condition that is null takes the other branch.
pub fn choose(condition: Term, yes: Term, no: Term, span: &Span) -> Term {
    let template = if condition.may_be_null { "coalesce($0, false) ? #1 : $2" } else { "#0 ? #1 : $2" };
    let (may_be_null, is_timestamp) = (yes.may_be_null || no.may_be_null, yes.is_timestamp || no.is_timestamp);
    Term::made(span, template, [condition, yes, no]).nullable(may_be_null).timestamp(is_timestamp)
}

pub fn literal(value: &Value, span: &Span) -> Checked<Term> {
    Ok(match value {
        Value::Null => Term::null(span),
        Value::Boolean(value) => Term::literal(span, value),
        Value::SingleQuotedString(text) => Term::text(span, text),
        Value::Number(digits, _) => match (digits.parse::<i64>(), digits.parse::<f64>()) {
            (Ok(integer), _) => Term::literal(span, integer),
            (_, Ok(float)) if float.is_finite() => Term::literal(span, format!("{float:?}")),
            _ => return invalid(span, "this number is too large").fail(),
        },
        // As in INTERVAL '-5' MINUTE.
        Value::Placeholder(text) if let Some(length) = text.strip_prefix('-') => {
            minus(Term::duration(span, Measure::duration(length, span)?), span)
        }
        Value::Placeholder(text) => match Measure::read(text, span)? {
            Measure::Duration(duration) => Term::duration(span, duration),
            Measure::Quantity(_) => Term::made(span, QUANTITY, [Term::text(span, text)]),
            Measure::Events(_) => return invalid(span, format!("`{text}` can only be the size of a window")).fail(),
        },
        other => return unsupported(span, format!("a value written as {other}")).help("write a text as 'text'").fail(),
    })
}

/// `-40 °F` is a temperature, and not the opposite of one.
pub fn minus(term: Term, span: &Span) -> Term {
    match (&term.form, term.parts.first().map(|it| &it.form)) {
        (Form::Made { template: QUANTITY, .. }, Some(Form::Text(text))) if !text.starts_with('-') => {
            Term::made(span, QUANTITY, [Term::text(span, &format!("-{text}"))])
        }
        _ => Term::made(span, "-#0", [term]),
    }
}

pub fn binary(left: Term, operator: &BinaryOperator, right: Term, span: &Span) -> Checked<Term> {
    let operator = match operator {
        BinaryOperator::Eq => return compare(left, "==", right, span),
        BinaryOperator::NotEq => return compare(left, "!=", right, span),
        BinaryOperator::Lt => return compare(left, "<", right, span),
        BinaryOperator::LtEq => return compare(left, "<=", right, span),
        BinaryOperator::Gt => return compare(left, ">", right, span),
        BinaryOperator::GtEq => return compare(left, ">=", right, span),
        BinaryOperator::StringConcat => return Ok(concatenate(vec![left, right], span)),
        BinaryOperator::Plus => "+",
        BinaryOperator::Minus => "-",
        BinaryOperator::Multiply => "*",
        BinaryOperator::Divide => "/",
        BinaryOperator::Modulo => "%",
        other => {
            let help = if other.to_string() == "^" { "write POWER(x, 2)" } else { "" };
            let help = if *other == BinaryOperator::Arrow { "write a nested field as object.name" } else { help };
            return unsupported(span, format!("the operator `{other}`")).help(help).fail();
        }
    };
    let is_timestamp = left.is_timestamp != right.is_timestamp;
    Ok(Term::infix(span, operator, [left, right]).timestamp(is_timestamp))
}

pub fn concatenate(terms: Vec<Term>, span: &Span) -> Term {
    let text = |term: Term| match term.form {
        Form::Text(_) | Form::Null => term,
        _ => Term::made(&term.span.clone(), "string($0)", [term]),
    };
    let terms: Vec<_> = terms.into_iter().map(text).collect();
    match terms.iter().any(|it| matches!(it.form, Form::Null)) {
        true => null_of(FieldType::String, None, span),
        false => Term::infix(span, "+", terms),
    }
}

pub fn compare(left: Term, operator: &'static str, right: Term, span: &Span) -> Checked<Term> {
    if [&left, &right].iter().any(|it| matches!(it.form, Form::Null)) {
        return invalid(span, "a comparison with NULL is never true").help("write IS NULL or IS NOT NULL").fail();
    }
    Ok(Term::infix(span, operator, comparable(vec![left, right])))
}

/// A text that meets a timestamp is one.
pub fn comparable(terms: Vec<Term>) -> Vec<Term> {
    let has_timestamp = terms.iter().any(|it| it.is_timestamp);
    let read = |it: Term| if has_timestamp && matches!(it.form, Form::Text(_)) { as_timestamp(it) } else { it };
    terms.into_iter().map(read).collect()
}

pub fn as_timestamp(term: Term) -> Term {
    Term::made(&term.span.clone(), "timestamp($0)", [term]).timestamp(true)
}

/// Where an item is null, SQL's IN is null unless another item is equal; CEL's `in` would be false.
pub fn among(value: Term, items: Vec<Term>, span: &Span) -> Checked<Term> {
    if items.iter().any(|item| item.may_be_null) {
        let equal = |item: Term| match item.form {
            Form::Null => Ok(null_of(FieldType::Boolean, None, span)),
            _ => compare(value.clone(), "==", item, span),
        };
        return Ok(Term::infix(span, "||", all(items.into_iter().map(equal))?));
    }
    let mut items = comparable([value].into_iter().chain(items).collect());
    let value = items.remove(0);
    Ok(Term::infix(span, "in", [value, Term::made(span, "[$*]", items)]))
}

/// The regular expression for a pattern of LIKE.
pub fn like(pattern: &Term, escape: Option<&Term>, ignores_case: bool) -> Checked<Term> {
    let Form::Text(text) = &pattern.form else {
        return unsupported(&pattern.span, "LIKE with a pattern that is not written out")
            .help("use STARTS_WITH, ENDS_WITH or POSITION")
            .fail();
    };
    let escape = match escape.map(|it| (&it.form, &it.span)) {
        None => None,
        Some((Form::Text(text), _)) if text.chars().count() == 1 => text.chars().next(),
        Some((_, span)) => return invalid(span, "ESCAPE takes one character").fail(),
    };
    let (mut regex, mut characters) = (String::from(if ignores_case { "(?is)^" } else { "(?s)^" }), text.chars());
    while let Some(next) = characters.next() {
        let plain = |c: char| regex::escape(&c.to_string());
        regex.push_str(&match next {
            _ if Some(next) == escape => {
                plain(characters.next().ok_or_else(|| invalid(&pattern.span, "the pattern ends with its ESCAPE"))?)
            }
            '%' => ".*".to_owned(),
            '_' => ".".to_owned(),
            other => plain(other),
        });
    }
    Ok(Term::text(&pattern.span, &(regex + "$")))
}

pub fn cast(value: Term, to: &DataType, span: &Span) -> Checked<Term> {
    use DataType::*;
    let (template, r#type) = match to {
        Int(_) | Integer(_) | BigInt(_) | SmallInt(_) | TinyInt(_) | Int64 => ("int($0)", FieldType::Integer),
        Decimal(digits) | Numeric(digits) if *digits != ExactNumberInfo::None && !matches!(value.form, Form::Null) => {
            let scale = if let ExactNumberInfo::PrecisionAndScale(_, scale) = digits { *scale } else { 0 };
            return Ok(Term::made(span, "round(double($0), $1)", [value, Term::literal(span, scale)]));
        }
        Double(_) | DoublePrecision | Float(_) | Real | Float64 | Decimal(_) | Numeric(_) => {
            ("double($0)", FieldType::Float)
        }
        Varchar(None) | CharacterVarying(None) | Text | String(None) => ("string($0)", FieldType::String),
        Boolean | Bool => ("bool($0)", FieldType::Boolean),
        Timestamp(..) | Datetime(_) => ("timestamp($0)", FieldType::Timestamp),
        other => {
            let types = "the types are BOOLEAN, BIGINT, DOUBLE, DECIMAL(p, s), VARCHAR and TIMESTAMP";
            return unsupported(span, format!("the type {other}"))
                .help(format!("{types}; CONVERT(x, 'K') changes a unit"))
                .fail();
        }
    };
    let term = match value.form {
        Form::Null => null_of(r#type, None, span),
        _ => Term::new(span, Form::Made { template, usage: Some("CAST(x AS type)") }, [value].into()),
    };
    Ok(term.timestamp(r#type == FieldType::Timestamp))
}

/// CEL's null has a type only as one of two branches.
pub fn null_of(r#type: FieldType, unit: Option<&str>, span: &Span) -> Term {
    let example = match r#type {
        FieldType::Boolean => "false",
        FieldType::Integer => "0",
        FieldType::Float => "0.0",
        FieldType::String => "\"\"",
        FieldType::Timestamp => "timestamp(0)",
        FieldType::Object | FieldType::List => return Term::null(span),
    };
    let example = Term::literal(span, example);
    let example =
        unit.map_or(example.clone(), |unit| Term::made(span, "level($0, $1)", [example, Term::text(span, unit)]));
    Term::made(span, "true ? null : $0", [example]).nullable(true)
}
