//! A file's content. In every format, the id of the last event is the last id in it.

use parquet::errors::ParquetError;
use penstock_model::schema::{Field, FieldType};
use penstock_runtime::{
    connect::Numbered,
    formats::{csv, json},
};
use penstock_sdk::{SetupError, Value, timestamp_of};
use serde::Deserialize;

use super::parquet::Parquet;
use crate::storing::{ID, Leaf, Naming, TIME};

/// Query engines ignore case, and make a column of the folders' name.
const NAMING: Naming =
    Naming { clean: str::to_owned, reserved: &[ID, TIME, "penstock_date"], longest: 255, ignores_case: true };

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Parquet,
    Csv,
    Jsonl,
}

pub enum Format {
    Parquet(Parquet),
    Csv { header: Vec<u8>, leaves: Vec<Leaf>, encoder: csv::Encoder },
    Jsonl(json::Encoder),
}

impl Format {
    pub fn new(kind: Kind, fields: &[Field]) -> Result<Self, SetupError> {
        let own = [Field::new(TIME, FieldType::Timestamp), Field::new(ID, FieldType::String)];
        let columns = |fields: &[Field]| [&NAMING.rename(fields)[..], &own].concat();
        Ok(match kind {
            Kind::Parquet => {
                let parquet = Parquet::new(&columns(fields));
                Self::Parquet(parquet.map_err(|why| SetupError::Invalid(format!("it has no Parquet schema: {why}")))?)
            }
            Kind::Csv => {
                let leaves = Leaf::all(fields);
                // The encoder would pass over an object without fields.
                let cell = |leaf: &Leaf| Field { r#type: FieldType::String, ..leaf.field.clone() };
                let columns = columns(&leaves.iter().map(cell).collect::<Vec<_>>());
                let (encoder, mut header) = (csv::Encoder::new(&columns), Vec::new());
                encoder.encode(&Vec::from_iter(columns.iter().map(|it| inert(&it.name.as_str().into()))), &mut header);
                Self::Csv { header, leaves, encoder }
            }
            Kind::Jsonl => Self::Jsonl(json::Encoder::new(&columns(fields))),
        })
    }

    pub fn ending(&self) -> &'static str {
        match self {
            Self::Parquet(_) => "parquet",
            Self::Csv { .. } => "csv",
            Self::Jsonl(_) => "jsonl",
        }
    }

    pub fn write(&self, events: &[Numbered<'_>]) -> Result<Vec<u8>, ParquetError> {
        let own = |it: &Numbered<'_>| [Value::from(timestamp_of(it.event.time)), it.id().as_str().into()];
        let row = |it: &Numbered<'_>| [it.event.values, &own(it)].concat();
        let mut out = Vec::new();
        match self {
            Self::Parquet(parquet) => return parquet.write(events, row),
            Self::Csv { header, leaves, encoder } => {
                out.extend(header.iter().chain(b"\r\n"));
                for numbered in events {
                    let cells = leaves.iter().map(|leaf| inert(leaf.of(numbered.event.values)));
                    encoder.encode(&Vec::from_iter(cells.chain(own(numbered))), &mut out);
                    out.extend(b"\r\n");
                }
            }
            Self::Jsonl(encoder) => {
                for numbered in events {
                    encoder.encode(&row(numbered), &mut out);
                    out.push(b'\n');
                }
            }
        }
        Ok(out)
    }
}

/// Puts an apostrophe before a text that a spreadsheet would take for a formula.
fn inert(value: &Value) -> Value {
    match value.as_str() {
        Some(text) if text.trim_start().starts_with(['=', '+', '-', '@']) => format!("'{text}").as_str().into(),
        _ => value.clone(),
    }
}
