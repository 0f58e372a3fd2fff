//! The functions. `f(x, y)` and `x.f(y)` are the same call.

use penstock_model::expression::{Function, Operation, REGEX_SIZE_LIMIT};

use super::{
    Checked, Problem,
    align::{Integers, widen},
    check::Checker,
    measures,
    times::{self, ACCESSORS, as_number},
    types::{Number, Reading, Type, Typed},
};
use crate::wording::nearest;

/// How each function is called. What is in brackets may be left out.
const USAGES: &str = "has(field) field(name) coalesce(x, fallback, …) orValue(x, fallback) size(x) \
    list.all(x, condition) list.exists(x, condition) list.exists_one(x, condition) list.filter(x, condition) \
    list.map(x, [condition,] value) list.join([separator]) min(x, …) max(x, …) sum(list) avg(list) \
    text.contains(part) text.startsWith(part) text.endsWith(part) text.matches(regex) text.extract(regex) \
    text.indexOf(part) text.lastIndexOf(part) text.substring(start[, end]) text.charAt(place) text.lower() \
    text.upper() text.lowerAscii() text.upperAscii() text.trim() text.replace(old, new) text.split(separator) \
    bool(x) int(x) double(x) string(x) toFixed(x, decimals) duration(x) timestamp(x[, pattern[, zone]]) \
    time.format(pattern[, zone]) quantity(text | x, unit) level(text | x, unit) difference(text | x, unit) \
    convert(x, unit) magnitude(x, unit) abs(x) sign(x) floor(x) ceil(x) trunc(x) round(x[, decimals]) sqrt(x) \
    pow(x, exponent) exp(x) ln(x) log10(x) sin(x) cos(x) tan(x) asin(x) acos(x) atan(x) atan2(y, x) pi() \
    isA([x,] class)";

/// What other languages call some of them.
const FOREIGN_NAMES: [(&str, &str); 12] = [
    ("len", "size"),
    ("length", "size"),
    ("str", "string"),
    ("log", "ln"),
    ("mean", "avg"),
    ("average", "avg"),
    ("toLowerCase", "lower"),
    ("toUpperCase", "upper"),
    ("includes", "contains"),
    ("any", "exists"),
    ("isNull", "has"),
    ("to", "convert"),
];

impl Checker<'_> {
    pub fn function(&mut self, name: &str, arguments: Vec<Typed>) -> Checked {
        use Function::*;
        let accessor = ACCESSORS.iter().find(|(known, ..)| *known == name);
        let reading = match name {
            "level" => Reading::Level,
            "difference" => Reading::Difference,
            _ => Reading::Either,
        };
        match (name, arguments.as_slice(), accessor) {
            (_, [x, zone @ ..], Some((_, part, nanos))) if zone.len() < 2 => {
                self.accessor(*part, *nanos, x.clone(), zone.first())
            }
            ("field", [name], _) => self.field(name.quoted("a field's name")?),
            ("isA", [x @ .., class], _) if x.len() < 2 => self.is_a(x.first().cloned(), class.quoted("a class")?),
            ("has", [x], _) => Ok(present(x.clone())),
            ("coalesce" | "orValue", [_, _, ..], _) => self.coalesce(arguments),
            ("min" | "least", [_, ..], _) => self.aggregate(Min, arguments),
            ("max" | "greatest", [_, ..], _) => self.aggregate(Max, arguments),
            ("sum", [_], _) => self.aggregate(Sum, arguments),
            ("avg", [_], _) => self.aggregate(Avg, arguments),
            ("matches", [text, pattern], _) => search(text, Operation::Matches(regex(pattern)?), Type::Boolean),
            ("extract", [text, pattern], _) => {
                Ok(search(text, Operation::Extract(regex(pattern)?), Type::Text)?.optional_if(true))
            }

            ("string", [x], _) => to_text(x.clone()),
            ("int" | "integer", [x], _) => to_number(as_number(x.clone()), true),
            ("double" | "float", [x], _) => to_number(as_number(x.clone()), false),
            ("bool", [x], _) if x.r#type == Type::Boolean => Ok(x.clone()),
            ("duration", [x], _) => self.read_duration(x.clone()),
            ("timestamp", [x], _) => self.timestamp(x.clone()),
            ("timestamp", [x, pattern, zone @ ..], _) if zone.len() < 2 => {
                times::parse(x.clone(), pattern, zone.first())
            }
            ("format", [x, pattern, zone @ ..], _) if zone.len() < 2 => times::format(x.clone(), pattern, zone.first()),

            ("quantity" | "level" | "difference", [text], _) => measures::literal(text, reading),
            ("quantity" | "level" | "difference", [x, unit], _) => self.with_unit(x.clone(), unit, reading),
            ("convert", [x, unit], _) => self.converted(x.clone(), unit),
            ("magnitude", [x, unit], _) => self.magnitude(x.clone(), unit),

            ("pi", [], _) => Ok(Typed::float(std::f64::consts::PI)),
            ("abs", [x], _) if x.r#type == Type::Duration => Ok(Typed::call(Abs, arguments, Type::Duration)),
            ("sqrt", [x], _) => self.square_root(x.clone()),
            ("pow", [x, exponent], _) => self.power(x.clone(), exponent.clone()),
            ("exp", [_], _) => self.of_pure(Exp, arguments, None),
            ("ln", [_], _) => self.of_pure(Ln, arguments, None),
            ("log10", [_], _) => self.of_pure(Log10, arguments, None),
            ("sin", [x], _) => self.of_angle(Sin, x.clone()),
            ("cos", [x], _) => self.of_angle(Cos, x.clone()),
            ("tan", [x], _) => self.of_angle(Tan, x.clone()),
            ("asin", [_], _) => self.of_pure(Asin, arguments, Some("rad")),
            ("acos", [_], _) => self.of_pure(Acos, arguments, Some("rad")),
            ("atan", [_], _) => self.of_pure(Atan, arguments, Some("rad")),
            ("atan2", [_, _], _) => self.atan2(arguments),
            _ => {
                let arguments: Vec<_> = arguments.into_iter().map(as_number).collect();
                let types: Vec<_> = arguments.iter().map(|argument| &argument.r#type).collect();
                let (function, result) = overload(name, &types).ok_or_else(|| no_such_call(name, &types))?;
                Ok(Typed::call(function, arguments, result))
            }
        }
    }

    fn coalesce(&mut self, values: Vec<Typed>) -> Checked {
        let (values, r#type) = self.align(values, Integers::Widen)?;
        let optional = values.iter().all(|value| value.optional);
        let mut values = values;
        // Paired up level by level, so that many values make no deep tree.
        while values.len() > 1 {
            let pair = |pair: &[Typed]| match pair {
                [last] => last.clone(),
                _ => Typed::apply(Operation::Coalesce, pair.to_vec(), r#type.clone()),
            };
            values = values.chunks(2).map(pair).collect();
        }
        let value = values.pop().ok_or_else(|| no_such_call("coalesce", &[]))?;
        Ok(Typed { optional, ..value })
    }

    /// Of several values, or of the items of one list, which may be empty.
    fn aggregate(&mut self, function: Function, values: Vec<Typed>) -> Checked {
        let (values, r#type) = self.align(values, Integers::Widen)?;
        let (item, of_list) = match r#type {
            Type::List { item, .. } if values.len() == 1 => (*item, true),
            other => (other, false),
        };
        let result = match (function, item) {
            (Function::Avg, Type::Number(number)) => Type::Number(Number { integer: false, ..number }),
            (Function::Min | Function::Max | Function::Sum, item @ (Type::Number(_) | Type::Duration)) => item,
            (Function::Min | Function::Max, item @ (Type::Text | Type::Timestamp)) => item,
            (_, item) => return Err(Problem::types(format!("numbers are needed, not {item}"))),
        };
        Ok(Typed::call(function, values, result).optional_if(of_list))
    }
}

/// The functions that take their arguments as they are.
fn overload(name: &str, arguments: &[&Type]) -> Option<(Function, Type)> {
    use Function::*;
    use Type::{Boolean, List, Text};
    macro_rules! integer {
        () => {
            Type::Number(Number { integer: true, .. })
        };
    }
    Some(match (name, arguments) {
        ("size", [Text | List { .. }]) => (Size, Type::INTEGER),
        ("contains", [Text, Text]) => (Contains, Boolean),
        ("startsWith", [Text, Text]) => (StartsWith, Boolean),
        ("endsWith", [Text, Text]) => (EndsWith, Boolean),
        ("indexOf", [Text, Text]) => (IndexOf, Type::INTEGER),
        ("lastIndexOf", [Text, Text]) => (LastIndexOf, Type::INTEGER),
        ("substring", [Text, integer!()] | [Text, integer!(), integer!()]) => (Substring, Text),
        ("charAt", [Text, integer!()]) => (CharAt, Text),
        ("lower", [Text]) => (Lower, Text),
        ("upper", [Text]) => (Upper, Text),
        ("lowerAscii", [Text]) => (LowerAscii, Text),
        ("upperAscii", [Text]) => (UpperAscii, Text),
        ("trim", [Text]) => (Trim, Text),
        ("replace", [Text, Text, Text]) => (Replace, Text),
        ("split", [Text, Text]) => (Split, Type::list(Text, false)),
        ("join", [List { item, .. }] | [List { item, .. }, Text]) if item.is_scalar() && **item != Type::Duration => {
            (Join, Text)
        }
        ("bool", [Text | Type::Number(_)]) => (ToBoolean, Boolean),
        ("toFixed", [Type::Number(_), integer!()]) => (ToFixed, Text),
        ("abs", [x @ Type::Number(_)]) => (Abs, (*x).clone()),
        ("floor", [x @ Type::Number(_)]) => (Floor, (*x).clone()),
        ("ceil", [x @ Type::Number(_)]) => (Ceil, (*x).clone()),
        ("trunc", [x @ Type::Number(_)]) => (Trunc, (*x).clone()),
        ("round", [x @ Type::Number(_)]) => (Round, (*x).clone()),
        ("round", [Type::Number(x), integer!()]) => (Round, Type::Number(Number { integer: false, ..x.clone() })),
        ("sign", [Type::Number(x)]) => (Sign, Type::Number(Number::plain(x.integer))),
        _ => return None,
    })
}

fn no_such_call(name: &str, arguments: &[&Type]) -> Problem {
    let accessors = ACCESSORS.iter().map(|(name, ..)| (*name, format!("time.{name}([zone])")));
    let usages = USAGES.split_inclusive(')').map(str::trim).filter_map(|usage| {
        let (callee, _) = usage.split_once('(')?;
        Some((callee.rsplit('.').next()?, usage.to_owned()))
    });
    let usages: Vec<_> = usages.chain(accessors).collect();
    let usage = |name: &str| usages.iter().find(|(known, _)| *known == name).map(|(_, usage)| usage);
    if let Some(usage) = usage(name) {
        let given: Vec<_> = arguments.iter().map(ToString::to_string).collect();
        let given = if given.is_empty() { "nothing".to_owned() } else { given.join(" and ") };
        return Problem::types(format!("`{name}` cannot be called with {given}")).help(format!("write `{usage}`"));
    }
    let foreign = FOREIGN_NAMES.iter().find(|(foreign, _)| *foreign == name).map(|(_, ours)| *ours);
    let help = match foreign.or_else(|| nearest(name, usages.iter().map(|(name, _)| *name))).and_then(usage) {
        _ if name == "now" => "a result must not depend on the clock: use a timestamp of the event".to_owned(),
        Some(usage) => format!("did you mean `{usage}`?"),
        None => "docs/expressions.md lists the functions".to_owned(),
    };
    Problem::invalid(format!("there is no function `{name}`")).help(help)
}

pub fn present(value: Typed) -> Typed {
    Typed::apply(Operation::Present, [value], Type::Boolean).required()
}

pub fn to_text(value: Typed) -> Checked {
    match &value.r#type {
        Type::Text => Ok(value),
        Type::Duration => {
            Ok(Typed::call(Function::Concatenate, [to_text(as_number(value))?, Typed::text("s")], Type::Text))
        }
        scalar if scalar.is_scalar() => Ok(Typed::call(Function::ToText, [value], Type::Text)),
        other => Err(Problem::types(format!("{other} cannot be written as text"))
            .help("name a field inside an object, or write a list with `.join(\", \")`")),
    }
}

/// A number keeps its unit.
fn to_number(value: Typed, integer: bool) -> Checked {
    let number = match &value.r#type {
        Type::Number(number) if number.integer || !integer => return Ok(if integer { value } else { widen(value) }),
        Type::Number(number) => Number { integer, ..number.clone() },
        Type::Text | Type::Boolean | Type::Timestamp => Number::plain(integer),
        other => return Err(Problem::types(format!("{other} cannot be made a number"))),
    };
    Ok(Typed::call(if integer { Function::ToInteger } else { Function::ToFloat }, [value], Type::Number(number)))
}

fn search(text: &Typed, operation: Operation, result: Type) -> Checked {
    Ok(Typed::apply(operation, [text.clone().of_type(&Type::Text)?], result))
}

fn regex(pattern: &Typed) -> Checked<String> {
    let pattern = pattern.quoted("a regular expression")?;
    let error = match regex::RegexBuilder::new(pattern).size_limit(REGEX_SIZE_LIMIT).build() {
        Ok(_) => return Ok(pattern.to_owned()),
        Err(error) => error.to_string(),
    };
    // The lines before the last draw the pattern.
    let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
    Err(Problem::invalid(format!("`{pattern}` is not a usable regular expression: {cause}")))
}
