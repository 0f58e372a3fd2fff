//! What one event, or one value in it, must be like.

use std::fmt;

use penstock_model::{duration::Duration, schema::Field};
use penstock_sdk::Time;
use serde_json::{Number, Value};

use super::values;

/// A float has no more.
const MOST_DECIMALS: usize = 17;

pub struct Shape {
    /// As the test has it. Objects and lists are shown by their parts.
    pub written: String,
    pub rule: Rule,
}

pub enum Rule {
    Equal(Value),
    Near { value: f64, within: f64, unit: Option<String> },
    Time { time: Time, within: Time, field: Box<Field>, start: Time },
    Contains(String),
    Object(Vec<Member>),
    List(Vec<Shape>),
    Never,
}

pub struct Member {
    pub keys: Vec<String>,
    pub shape: Shape,
}

impl Member {
    fn of<'a>(&self, object: &'a Value) -> &'a Value {
        self.keys.iter().fold(object, |value, key| &value[key])
    }
}

impl Shape {
    pub fn equal(value: Value) -> Self {
        Self { written: value.to_string(), rule: Rule::Equal(value) }
    }

    /// For a value whose fields are not known.
    pub fn like(value: Value) -> Self {
        let rule = match (value.as_f64(), &value) {
            (Some(value), _) => Rule::Near { value, within: 0.0, unit: None },
            (_, Value::Object(members)) => {
                let member =
                    |(key, it): (&String, &Value)| Member { keys: vec![key.clone()], shape: Self::like(it.clone()) };
                Rule::Object(members.iter().map(member).collect())
            }
            (_, Value::Array(items)) => Rule::List(items.iter().cloned().map(Self::like).collect()),
            _ => Rule::Equal(value.clone()),
        };
        Self { written: value.to_string(), rule }
    }

    pub fn fits(&self, got: &Value) -> bool {
        match &self.rule {
            Rule::Equal(value) => value == got,
            Rule::Near { value, within, .. } => got.as_f64().is_some_and(|got| (got - value).abs() <= *within),
            Rule::Time { time, within, field, .. } => {
                time_in(got, field).is_some_and(|got| got.abs_diff(*time) <= within.unsigned_abs())
            }
            Rule::Contains(text) => got.as_str().is_some_and(|got| got.contains(text)),
            Rule::Object(members) => got.is_object() && members.iter().all(|it| it.shape.fits(it.of(got))),
            Rule::List(items) => got
                .as_array()
                .is_some_and(|got| got.len() == items.len() && items.iter().zip(got).all(|(item, got)| item.fits(got))),
            Rule::Never => false,
        }
    }

    /// Adds a line for each value that does not fit. `name` is that of this one.
    pub fn differences(&self, name: &str, got: &Value, lines: &mut Vec<String>) {
        match (&self.rule, got) {
            _ if self.fits(got) => {}
            (Rule::Object(members), Value::Object(_)) => {
                for member in members {
                    let inner = format!("{name}{}{}", if name.is_empty() { "" } else { "." }, member.keys.join("."));
                    member.shape.differences(&inner, member.of(got), lines);
                }
            }
            (Rule::List(items), Value::Array(got)) if items.len() == got.len() => {
                for (index, (item, got)) in items.iter().zip(got).enumerate() {
                    item.differences(&format!("{name}[{index}]"), got, lines);
                }
            }
            (Rule::Near { value, unit: Some(unit), .. }, Value::Number(got)) => {
                let is_converted =
                    self.written.split_whitespace().next().and_then(|it| it.parse().ok()) != Some(*value);
                let converted = if is_converted { format!(" ({value} {unit})") } else { String::new() };
                lines.push(format!("{name}: expected {self}{converted}, got {got} {unit}{}", self.rounding(got)));
            }
            (Rule::Near { .. }, Value::Number(got)) => {
                lines.push(format!("{name}: expected {self}, got {got}{}", self.rounding(got)));
            }
            (Rule::Time { field, start, .. }, _) => {
                let after = time_in(got, field).and_then(|time| Duration::from_nanos(time.checked_sub(*start)?));
                let after = after.map(|after| format!(" ({after} after the start)")).unwrap_or_default();
                lines.push(format!("{name}: expected {self}, got {got}{after}"));
            }
            _ => lines.push(format!("{name}: expected {self}, got {got}")),
        }
    }

    /// Advice, if what is written is only `got` with fewer decimals.
    fn rounding(&self, got: &Number) -> String {
        let decimals = self.written.split_once('.').map_or(0, |(_, decimals)| decimals.len()).min(MOST_DECIMALS);
        match got.as_f64().is_some_and(|got| format!("{got:.decimals$}") == self.written) {
            true => format!("; to allow for rounding, write {self} ± 0.{}5", "0".repeat(decimals)),
            false => String::new(),
        }
    }
}

fn time_in(value: &Value, field: &Field) -> Option<Time> {
    values::time(&value.as_str().map_or_else(|| value.to_string(), str::to_owned), field, 0)
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.rule {
            Rule::Object(members) => {
                let listed = members.iter().filter(|member| !matches!(member.shape.rule, Rule::Never));
                let members: Vec<_> = listed.map(|it| format!("{}: {}", it.keys.join("."), it.shape)).collect();
                write!(f, "{{{}}}", members.join(", "))
            }
            Rule::List(items) => write!(f, "[{}]", items.iter().map(Self::to_string).collect::<Vec<_>>().join(", ")),
            _ => f.write_str(&self.written),
        }
    }
}
