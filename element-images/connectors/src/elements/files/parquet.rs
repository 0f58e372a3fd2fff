//! Parquet files. Nested values are split into columns, with levels that say where they belong.

use std::sync::Arc;

use parquet::{
    basic::{Compression, LogicalType, Repetition, TimeUnit, Type as Physical},
    column::writer::ColumnWriter,
    data_type::ByteArray,
    errors::Result,
    file::{metadata::KeyValue, properties::WriterProperties, writer::SerializedFileWriter},
    schema::types::{Type, TypePtr},
};
use penstock_model::schema::{Field, FieldType};
use penstock_runtime::connect::Numbered;
use penstock_sdk::Value;

/// A row group is built in memory beside the events.
const ROWS_IN_A_GROUP: usize = 65_536;

pub struct Parquet {
    schema: TypePtr,
    /// The way from a row to each column's values.
    columns: Vec<Vec<Turn>>,
    /// The fields as JSON, with their units and meanings.
    fields: String,
}

#[derive(Clone, Copy)]
enum Turn {
    Field(usize),
    Items,
}

/// One column of a row group.
#[derive(Default)]
struct Column<'a> {
    values: Vec<&'a Value>,
    /// For each value or gap: how many of the optional and repeated things around it are there.
    defined: Vec<i16>,
    /// And in which of the lists around it, it follows another.
    repeated: Vec<i16>,
}

impl Parquet {
    pub fn new(fields: &[Field]) -> Result<Self> {
        let mut columns = Vec::new();
        let schema = Type::group_type_builder("event").with_fields(members(fields, &[], &mut columns)?).build()?;
        Ok(Self { schema: Arc::new(schema), columns, fields: serde_json::to_string(fields).unwrap_or_default() })
    }

    pub fn write(&self, events: &[Numbered<'_>], row: impl Fn(&Numbered<'_>) -> Vec<Value>) -> Result<Vec<u8>> {
        let metadata = vec![
            KeyValue::new("penstock.fields".to_owned(), self.fields.clone()),
            KeyValue::new("penstock.last".to_owned(), events.last().map(Numbered::id)),
        ];
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY);
        let properties = Arc::new(properties.set_key_value_metadata(Some(metadata)).build());
        let mut file = SerializedFileWriter::new(Vec::new(), self.schema.clone(), properties)?;
        for events in events.chunks(ROWS_IN_A_GROUP) {
            let rows: Vec<Value> = events.iter().map(|event| Value::Object(row(event).into())).collect();
            let mut group = file.next_row_group()?;
            for way in &self.columns {
                let mut column = Column::default();
                // The row itself is not optional, and so does not count.
                rows.iter().for_each(|row| column.add(row, way, -1, 0, 0));
                if let Some(mut writer) = group.next_column()? {
                    column.write(writer.untyped())?;
                    writer.close()?;
                }
            }
            group.close()?;
        }
        file.into_inner()
    }
}

fn members(fields: &[Field], way: &[Turn], columns: &mut Vec<Vec<Turn>>) -> Result<Vec<TypePtr>> {
    let member =
        |(place, field): (usize, &Field)| node(&field.name, field, &[way, &[Turn::Field(place)]].concat(), columns);
    fields.iter().enumerate().map(member).collect()
}

/// Everything is optional, so that files stay alike when a field becomes so.
fn node(name: &str, field: &Field, way: &[Turn], columns: &mut Vec<Vec<Turn>>) -> Result<TypePtr> {
    let group = Type::group_type_builder(name).with_repetition(Repetition::OPTIONAL);
    let node = if let Some(items) = &field.items {
        let element = node("element", items, &[way, &[Turn::Items]].concat(), columns)?;
        let list = Type::group_type_builder("list").with_repetition(Repetition::REPEATED).with_fields(vec![element]);
        group.with_logical_type(Some(LogicalType::List)).with_fields(vec![Arc::new(list.build()?)]).build()
    } else if !field.fields.is_empty() {
        group.with_fields(members(&field.fields, way, columns)?).build()
    } else {
        columns.push(way.to_vec());
        let (physical, logical) = match field.r#type {
            FieldType::Boolean => (Physical::BOOLEAN, None),
            FieldType::Integer => (Physical::INT64, None),
            FieldType::Float => (Physical::DOUBLE, None),
            // Spark does not read nanoseconds.
            FieldType::Timestamp => (Physical::INT64, Some(LogicalType::timestamp(true, TimeUnit::MICROS))),
            FieldType::String | FieldType::Object | FieldType::List => {
                (Physical::BYTE_ARRAY, Some(LogicalType::String))
            }
        };
        let column = Type::primitive_type_builder(name, physical).with_repetition(Repetition::OPTIONAL);
        column.with_logical_type(logical).build()
    };
    node.map(Arc::new)
}

impl<'a> Column<'a> {
    /// `depth` counts the lists around the value.
    fn add(&mut self, value: &'a Value, way: &[Turn], defined: i16, repeated: i16, depth: i16) {
        let defined = defined + i16::from(!value.is_null());
        match (way.split_first(), value) {
            (Some((Turn::Field(place), way)), Value::Object(values)) => {
                self.add(values.get(*place).unwrap_or(&Value::Null), way, defined, repeated, depth);
            }
            (Some((Turn::Items, way)), Value::List(items)) if !items.is_empty() => {
                for (place, item) in items.iter().enumerate() {
                    self.add(item, way, defined + 1, if place == 0 { repeated } else { depth + 1 }, depth + 1);
                }
            }
            (turn, _) => {
                self.values.extend((turn.is_none() && !value.is_null()).then_some(value));
                self.defined.push(defined);
                self.repeated.push(repeated);
            }
        }
    }

    fn write(&self, writer: &mut ColumnWriter<'_>) -> Result<usize> {
        let (defined, repeated, values) = (Some(&self.defined[..]), Some(&self.repeated[..]), self.values.iter());
        match writer {
            ColumnWriter::BoolColumnWriter(writer) => {
                let values = values.map(|value| matches!(value, Value::Boolean(true)));
                writer.write_batch(&Vec::from_iter(values), defined, repeated)
            }
            ColumnWriter::Int64ColumnWriter(writer) => {
                let values = values.map(|value| match value {
                    Value::Integer(number) => *number,
                    other => other.as_timestamp().unwrap_or_default().as_microsecond(),
                });
                writer.write_batch(&Vec::from_iter(values), defined, repeated)
            }
            ColumnWriter::DoubleColumnWriter(writer) => {
                let values = values.map(|value| value.as_f64().unwrap_or_default());
                writer.write_batch(&Vec::from_iter(values), defined, repeated)
            }
            ColumnWriter::ByteArrayColumnWriter(writer) => {
                let values = values.map(|value| ByteArray::from(value.as_str().unwrap_or_default()));
                writer.write_batch(&Vec::from_iter(values), defined, repeated)
            }
            _ => Ok(0),
        }
    }
}
