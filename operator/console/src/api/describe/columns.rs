//! What the page shows of a sample beside each field.

use std::collections::BTreeMap;

use penstock_model::schema::{self, Field};
use penstock_workbench::{infer::value_of, words::shortened};
use serde::Serialize;
use serde_json::{Map, Value};

const EXAMPLES: usize = 4;
const POINTS: usize = 60;
const MOST_COLUMNS: usize = 1_000;

#[derive(Debug, PartialEq, Serialize)]
pub struct Column {
    /// The first few that differ.
    examples: Vec<String>,
    /// How many events have no value.
    missing: usize,
    min: Option<f64>,
    max: Option<f64>,
    /// Numbers from all along the sample.
    curve: Vec<f64>,
}

/// By the fields' full names.
pub fn of(fields: &[Field], events: &[Map<String, Value>]) -> BTreeMap<String, Column> {
    let leaves = schema::walk(fields).into_iter().filter(|(_, field)| field.fields.is_empty()).take(MOST_COLUMNS);
    leaves.map(|(name, _)| (name.clone(), column(&name, events))).collect()
}

fn column(name: &str, events: &[Map<String, Value>]) -> Column {
    let values: Vec<_> = events.iter().filter_map(|event| value_of(event, name)).filter(|it| !it.is_null()).collect();
    let mut different = Vec::new();
    for value in &values {
        if different.len() < EXAMPLES && !different.contains(value) {
            different.push(*value);
        }
    }
    let text = |value: &Value| shortened(&value.as_str().map_or_else(|| value.to_string(), Into::into)).to_string();
    let numbers: Vec<_> = values.iter().filter_map(|value| value.as_f64()).collect();
    Column {
        examples: different.into_iter().map(text).collect(),
        missing: events.len() - values.len(),
        min: numbers.iter().copied().reduce(f64::min),
        max: numbers.iter().copied().reduce(f64::max),
        curve: numbers.iter().copied().step_by(numbers.len().div_ceil(POINTS).max(1)).collect(),
    }
}
