//! The values that an element reads of each event. Nothing else of an event reaches Python.

use penstock_sdk::{
    Evaluator, Event, Failure, Operand, Setup, SetupError, Value,
    model::{
        expression::Expression,
        resolved::Amount,
        schema::{Field, FieldType},
    },
    time_of,
};
use pyo3::{IntoPyObjectExt, prelude::*, types::PyByteArray};
use serde::Deserialize;

use crate::{interpreter::failure, values::to_python};

/// NumPy's "not a time".
pub const NO_TIME: i64 = i64::MIN;

/// As Python states it.
#[derive(Deserialize)]
pub struct Request {
    source: Source,
    r#type: Option<FieldType>,
    /// Why a null cannot be handed over, if it cannot.
    refusal: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Source {
    Amount(Amount),
    Expression(Expression),
}

pub struct Wanted {
    reader: Reader,
    r#type: Option<FieldType>,
    refusal: Option<String>,
    field: Option<Field>,
}

enum Reader {
    Operand(Operand),
    Evaluator(Evaluator),
}

impl Wanted {
    pub fn new(setup: &Setup<'_>, input: usize, request: Request) -> Result<Self, SetupError> {
        let Request { source, r#type, refusal } = request;
        let field = match &source {
            Source::Amount(Amount::Field { field, .. }) => Some(setup.field(input, field)?.clone()),
            _ => None,
        };
        let reader = match &source {
            Source::Amount(amount) => Reader::Operand(Operand::new(setup, input, amount)?),
            Source::Expression(expression) => Reader::Evaluator(setup.evaluator(input, expression)?),
        };
        Ok(Self { reader, r#type, refusal, field })
    }

    #[inline]
    fn of(&self, event: Event<'_>) -> Result<Value, Failure> {
        let value = match &self.reader {
            Reader::Operand(operand) => operand.of(event),
            Reader::Evaluator(evaluator) => evaluator.evaluate(event.values)?,
        };
        match (value, &self.refusal) {
            (Value::Null, Some(why)) => Err(Failure::Failed(why.clone())),
            (Value::Integer(number), _) if self.r#type == Some(FieldType::Float) => Ok(Value::Float(number as f64)),
            (value, _) => Ok(value),
        }
    }

    pub fn object<'py>(&self, py: Python<'py>, event: Event<'_>) -> Result<Bound<'py, PyAny>, Failure> {
        to_python(py, &self.of(event)?, self.field.as_ref()).map_err(|error| failure(py, error))
    }

    /// Eight bytes for each event, or a list where the type has no such form; and a byte for each that says null.
    pub fn column<'py>(&self, py: Python<'py>, events: &[Event<'_>]) -> Result<Bound<'py, PyAny>, Failure> {
        let null = match self.r#type {
            Some(FieldType::Float) => f64::NAN.to_ne_bytes(),
            Some(FieldType::Integer | FieldType::Boolean | FieldType::Timestamp) => NO_TIME.to_ne_bytes(),
            _ => {
                let objects = events.iter().map(|event| self.object(py, *event)).collect::<Result<Vec<_>, _>>()?;
                return (objects, py.None()).into_bound_py_any(py).map_err(|error| failure(py, error));
            }
        };
        let (mut cells, mut nulls) = (Vec::with_capacity(events.len()), None);
        for (index, event) in events.iter().enumerate() {
            cells.push(match self.of(*event)? {
                Value::Float(number) => number.to_ne_bytes(),
                Value::Integer(number) => number.to_ne_bytes(),
                Value::Boolean(value) => i64::from(value).to_ne_bytes(),
                Value::Timestamp(time) if i128::from(time_of(time)) == time.as_nanosecond() => {
                    time_of(time).to_ne_bytes()
                }
                Value::Timestamp(time) => {
                    return Err(Failure::Failed(format!("an array holds only the years 1678 to 2261, not {time}")));
                }
                _ => {
                    nulls.get_or_insert_with(|| vec![0; events.len()])[index] = 1;
                    null
                }
            });
        }
        let nulls = nulls.map(|nulls| PyByteArray::new(py, &nulls));
        (PyByteArray::new(py, cells.as_flattened()), nulls).into_bound_py_any(py).map_err(|error| failure(py, error))
    }
}
