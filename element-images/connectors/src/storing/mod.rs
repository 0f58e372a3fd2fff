//! What the sinks that store events share.

mod naming;
mod portion;

use penstock_model::{
    schema::{Field, TimeEncoding},
    units::Unit,
};
use penstock_runtime::formats::json::ValueEncoder;
use penstock_sdk::Value;

pub use self::{naming::Naming, portion::Portion};

/// The names under which an event's id and time are stored.
pub const ID: &str = "penstock_id";
pub const TIME: &str = "penstock_time";

/// A field that has no fields inside it, and so makes one column.
pub struct Leaf {
    /// Under its full name, and with its timestamps as text.
    pub field: Field,
    /// By places, since a name with a dot can hide a nested field of the same full name.
    path: Vec<usize>,
    pub encoder: ValueEncoder,
}

impl Leaf {
    pub fn all(fields: &[Field]) -> Vec<Self> {
        let mut leaves = Vec::new();
        for (place, field) in fields.iter().enumerate() {
            if field.fields.is_empty() {
                let field = with_text_times(field);
                leaves.push(Self { encoder: ValueEncoder::new(&field), field, path: vec![place] });
            }
            for mut leaf in Self::all(&field.fields) {
                leaf.field.name = format!("{}.{}", field.name, leaf.field.name);
                leaf.path.insert(0, place);
                leaves.push(leaf);
            }
        }
        leaves
    }

    /// Takes the leaves of these full names out of a list.
    pub fn take(leaves: &mut Vec<Self>, names: &[String]) -> Vec<Self> {
        let take = |name: &String| {
            let named = leaves.iter().enumerate().filter(|(_, leaf)| leaf.field.name == *name);
            let (place, _) = named.min_by_key(|(_, leaf)| leaf.path.len())?;
            Some(leaves.remove(place))
        };
        names.iter().filter_map(take).collect()
    }

    /// Null if an object around it is.
    pub fn of<'a>(&self, mut values: &'a [Value]) -> &'a Value {
        let mut value = &Value::Null;
        for place in &self.path {
            value = values.get(*place).unwrap_or(&Value::Null);
            values = if let Value::Object(inner) = value { inner } else { &[] };
        }
        value
    }
}

/// The field as a store wants it, whichever way the stream writes its timestamps.
pub fn with_text_times(field: &Field) -> Field {
    Field {
        encoding: TimeEncoding::Text,
        fields: field.fields.iter().map(with_text_times).collect(),
        items: field.items.as_deref().map(|items| Box::new(with_text_times(items))),
        ..field.clone()
    }
}

/// What a list holds at its bottom, or else the field itself.
pub fn innermost(field: &Field) -> &Field {
    field.items.as_deref().map_or(field, innermost)
}

/// A value as text without quotes; nothing for a null.
pub fn text_of(encoder: &ValueEncoder, value: &Value) -> String {
    let mut text = Vec::new();
    encoder.encode_bare(value, &mut text);
    String::from_utf8(text).unwrap_or_default()
}

/// What a field is, in a line for each of its description, unit and meaning.
pub fn caption(field: &Field) -> String {
    let unit = innermost(field).unit.as_ref().map(|unit| format!("{UNIT_LINE}{unit}"));
    let means = field.means.as_ref().map(|means| format!("Means: {means}"));
    [field.description.clone(), unit, means].into_iter().flatten().collect::<Vec<_>>().join("\n")
}

pub const UNIT_LINE: &str = "Unit: ";

/// Whether both are units, and not two spellings of one.
pub fn units_differ(one: &str, other: &str) -> bool {
    matches!((Unit::parse(one), Unit::parse(other)), (Ok(one), Ok(other)) if one != other)
}

#[cfg(test)]
pub mod testing {
    use penstock_runtime::connect::{Numbered, Position};
    use penstock_sdk::Event;

    use super::*;

    pub const ORIGIN: &str = "0123456789abcdef";

    pub fn fields(json: serde_json::Value) -> Vec<Field> {
        serde_json::from_value(json).unwrap()
    }

    pub fn numbered(offset: i64, time: i64, values: &[Value]) -> Numbered<'_> {
        let position = Position { offset, ..Position::default() };
        Numbered { event: Event { input: 0, time, values }, position, origin: ORIGIN }
    }
}
