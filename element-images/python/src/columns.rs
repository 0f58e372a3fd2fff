//! Python elements that take arrays. Numbers, booleans and times cross as buffers, with no object for each event.

use penstock_sdk::{
    Batched, Event, Failure, Output, Picked, Setup, SetupError, Value,
    model::schema::{Field, FieldType},
    timestamp_of,
};
use pyo3::{intern, prelude::*, types::PyBytes};

use crate::{
    interpreter::{attach, failure},
    step::Step,
    values::{broken, promised},
    wanted::NO_TIME,
};

pub struct Columns(Step);

pub struct Results {
    /// A byte for each event, which is zero if it does not go on. Empty if all do.
    kept: Vec<u8>,
    computed: Vec<Vec<Result<Value, String>>>,
}

impl Batched for Columns {
    type Results = Results;

    fn new(setup: &Setup<'_>) -> Result<Self, SetupError> {
        Step::new(setup).map(Self)
    }

    fn on_batch(&mut self, events: &[Event<'_>]) -> Result<Results, Failure> {
        let step = &self.0;
        attach(|py| {
            let columns = step.wanted.iter().flatten().map(|wanted| wanted.column(py, events));
            let columns = columns.collect::<Result<Vec<_>, _>>()?;
            let (kept, given): (Bound<'_, PyBytes>, Vec<Bound<'_, PyAny>>) =
                step.call(intern!(py, "on_batch"), (columns, events.len()))?;
            let pairs = step.ports.first().map(|port| port.pair(&given)).transpose()?.into_iter().flatten();
            let computed = pairs.map(|(column, field)| values(column, field)).collect::<PyResult<_>>();
            Ok(Results { kept: kept.as_bytes().to_vec(), computed: computed.map_err(|error| failure(py, error))? })
        })
    }

    #[inline]
    fn emit(&self, results: &Results, index: usize, event: Event<'_>, out: &mut Output<'_>) -> Result<(), Failure> {
        // A filter has a second port, for what it does not keep.
        let port = usize::from(results.kept.get(index) == Some(&0));
        if port >= self.0.ports.len() {
            return Ok(());
        }
        let computed = results.computed.iter().filter_map(|column| column.get(index).cloned());
        out.emit(port, event.values, &computed.collect::<Result<Picked, _>>().map_err(Failure::Failed)?)
    }
}

/// `column` is a list, or a type's name with eight bytes for each event.
fn values(column: &Bound<'_, PyAny>, field: &Field) -> PyResult<Vec<Result<Value, String>>> {
    let Ok((r#type, bytes)) = column.extract::<(String, Bound<'_, PyBytes>)>() else {
        return column.try_iter()?.map(|object| Ok(promised(&object?, field))).collect();
    };
    let given = r#type.parse().unwrap_or_default();
    let value = |cell: &[u8; 8]| {
        let (float, integer) = (f64::from_ne_bytes(*cell), i64::from_ne_bytes(*cell));
        match (given, field.r#type) {
            (FieldType::Float, _) if float.is_nan() && field.optional => Ok(Value::Null),
            (FieldType::Timestamp, _) if integer == NO_TIME => {
                field.optional.then_some(Value::Null).ok_or_else(|| broken(field, "NaT"))
            }
            (FieldType::Float, FieldType::Float) if float.is_finite() => Ok(Value::Float(float)),
            (FieldType::Float, _) => Err(broken(field, &format!("{float:?}"))),
            (FieldType::Integer, FieldType::Float) => Ok(Value::Float(integer as f64)),
            (FieldType::Integer, FieldType::Integer) => Ok(Value::Integer(integer)),
            (FieldType::Boolean, FieldType::Boolean) => Ok(Value::Boolean(integer != 0)),
            (FieldType::Timestamp, FieldType::Timestamp) => Ok(timestamp_of(integer).into()),
            _ => Err(broken(field, &format!("an array of the type {given}"))),
        }
    };
    Ok(bytes.as_bytes().as_chunks().0.iter().map(value).collect())
}
