//! The fields that a dashboard remembers.

use penstock_sdk::{
    Event, Setup, SetupError, Slot, Value,
    model::{
        schema::{self, Field, FieldType},
        units::Unit,
    },
    wording::{Shape, shortened},
};
use serde_json::{Value as Json, json};

/// Besides those that widgets name.
const MOST_COLUMNS: usize = 48;
const LONGEST_TEXT: usize = 200;
/// The largest integer below which a browser can hold them all.
const SAFE_INTEGER: u64 = 1 << 53;

/// Stands for a field's name, type and unit in what is stored: a value in another unit is never shown as this one.
pub type ColumnId = u32;

pub struct Column {
    pub id: ColumnId,
    /// With its full name.
    pub field: Field,
    slot: Slot,
    shape: Shape,
}

/// The first fields that are no objects and no part of the key, and those that are `named`.
pub fn of(setup: &Setup<'_>, key: &[String], named: &[&str]) -> Result<Vec<Column>, SetupError> {
    let leaves = schema::walk(setup.fields(0)).into_iter().filter(|(_, field)| field.r#type != FieldType::Object);
    let wanted = leaves
        .enumerate()
        .filter(|(place, (name, _))| *place < MOST_COLUMNS && !key.contains(name) || named.contains(&name.as_str()));
    let column = |(_, (name, field)): (usize, (String, &Field))| {
        let (slot, shape, field) = (setup.slot(0, &name)?, Shape::of(field), Field { name, ..field.clone() });
        Ok(Column { id: id_of(&field), field, slot, shape })
    };
    wanted.map(column).collect()
}

/// FNV-1a. It is stored, so it must never change.
fn id_of(field: &Field) -> ColumnId {
    let text = format!("{}\n{}\n{}", field.name, field.r#type, field.unit.as_deref().unwrap_or_default());
    text.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

impl Column {
    pub fn is_drawable(&self) -> bool {
        self.field.r#type.is_number() || self.field.r#type == FieldType::Boolean
    }

    pub fn number(&self, event: Event<'_>) -> Option<f64> {
        match event.get(&self.slot) {
            Value::Boolean(truth) => Some(f64::from(*truth)),
            other => other.as_f64(),
        }
    }

    /// Its value, of a bounded size.
    pub fn value(&self, event: Event<'_>) -> Value {
        match event.get(&self.slot) {
            Value::Text(text) if text.len() <= LONGEST_TEXT => Value::Text(text.clone()),
            long @ (Value::Text(_) | Value::List(_)) => shortened(self.shape.show(long), LONGEST_TEXT).as_str().into(),
            other => other.clone(),
        }
    }

    pub fn unit(&self) -> Option<Unit> {
        Unit::parse(self.field.unit.as_ref()?).ok()
    }

    pub fn heading(&self) -> Json {
        let Field { name, r#type, description, range, .. } = &self.field;
        let unit = self.unit().map(|unit| unit.symbol());
        json!({"name": name, "type": r#type, "description": description, "unit": unit, "range": range})
    }
}

pub fn show(value: &Value) -> Json {
    match value {
        Value::Boolean(truth) => json!(truth),
        Value::Integer(number) if number.unsigned_abs() > SAFE_INTEGER => json!(number.to_string()),
        Value::Integer(number) => json!(number),
        Value::Float(number) => json!(number),
        Value::Text(text) => json!(text.as_str()),
        Value::Timestamp(time) => json!(time.as_millisecond()),
        Value::Null | Value::Object(_) | Value::List(_) => Json::Null,
    }
}
