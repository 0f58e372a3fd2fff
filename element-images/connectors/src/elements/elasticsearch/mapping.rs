//! The mapping for a step's fields, and documents that fit it.

use penstock_model::schema::{Field, FieldType};
use penstock_runtime::{connect::Numbered, formats::json::Encoder};
use penstock_sdk::timestamp_of;
use serde_json::{Map, Value, json};

use crate::storing::{Naming, innermost, units_differ, with_text_times};

/// Where dashboards and data streams look for it.
const TIME: &str = "@timestamp";
/// A dot would make an object, and the server's own fields start with an underscore.
const NAMING: Naming = Naming {
    clean: |name| name.replace('.', "_").trim_start_matches(['_', ' ']).to_owned(),
    reserved: &[TIME],
    longest: 255,
    ignores_case: false,
};
/// A term may have 32,766 bytes. Longer text is stored, but cannot be searched.
const LONGEST_KEYWORD: usize = 8191;
const LONGEST_META: usize = 50;

pub struct Mapping {
    pub properties: Map<String, Value>,
    encoder: Encoder,
}

impl Mapping {
    pub fn new(fields: &[Field]) -> Self {
        let mut fields: Vec<Field> = NAMING.rename(fields).iter().map(with_text_times).collect();
        fields.insert(0, Field::new(TIME, FieldType::Timestamp));
        Self { properties: properties(&fields), encoder: Encoder::new(&fields) }
    }

    /// Refuses an index that has a field in another unit. `reply` holds the mapping of each index behind a name.
    pub fn compare(&self, reply: &[u8]) -> Result<(), String> {
        let indexes: Map<String, Value> = serde_json::from_slice(reply).unwrap_or_default();
        indexes.values().try_for_each(|index| compare(&self.properties, &index["mappings"]))
    }

    /// Writes the event as one line.
    pub fn write(&self, Numbered { event, .. }: &Numbered<'_>, out: &mut Vec<u8>) {
        self.encoder.encode(&[&[timestamp_of(event.time).into()], event.values].concat(), out);
        out.push(b'\n');
    }
}

fn compare(ours: &Map<String, Value>, theirs: &Value) -> Result<(), String> {
    for (name, ours) in ours {
        let theirs = &theirs["properties"][name];
        let units = theirs["meta"]["unit"].as_str().zip(ours["meta"]["unit"].as_str());
        if let Some((theirs, ours)) = units.filter(|(theirs, ours)| units_differ(theirs, ours)) {
            return Err(format!(
                "the index holds `{name}` in {theirs}, but the field is in {ours}; convert it, or name another index"
            ));
        }
        ours["properties"].as_object().into_iter().try_for_each(|inner| compare(inner, theirs))?;
    }
    Ok(())
}

fn properties(fields: &[Field]) -> Map<String, Value> {
    fields.iter().map(|field| (field.name.clone(), property(innermost(field)))).collect()
}

fn property(field: &Field) -> Value {
    let mut property = match field.r#type {
        FieldType::Boolean => json!({"type": "boolean"}),
        FieldType::Integer => json!({"type": "long"}),
        FieldType::Float => json!({"type": "double"}),
        FieldType::String => json!({"type": "keyword", "ignore_above": LONGEST_KEYWORD}),
        FieldType::Timestamp => json!({"type": "date"}),
        FieldType::Object | FieldType::List => return json!({"properties": properties(&field.fields)}),
    };
    if let Some(unit) = field.unit.as_ref().filter(|unit| unit.len() <= LONGEST_META) {
        property["meta"] = json!({"unit": unit});
    }
    property
}
