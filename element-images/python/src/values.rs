//! Values on their way to Python and back.

use jiff::Timestamp;
use penstock_sdk::{
    Value,
    model::schema::{Field, FieldType},
};
use pyo3::{
    IntoPyObjectExt, intern,
    prelude::*,
    sync::PyOnceLock,
    types::{PyBool, PyDateTime, PyDelta, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple, PyTzInfo},
};

/// Well within the depth to which stored values are read.
const DEEPEST: usize = 64;
const DAY: i64 = 86_400;

fn epoch(py: Python<'_>) -> PyResult<&Bound<'_, PyDateTime>> {
    static EPOCH: PyOnceLock<Py<PyDateTime>> = PyOnceLock::new();
    let new = || PyDateTime::new(py, 1970, 1, 1, 0, 0, 0, 0, Some(&*PyTzInfo::utc(py)?)).map(Bound::unbind);
    Ok(EPOCH.get_or_try_init(py, new)?.bind(py))
}

pub fn to_datetime(py: Python<'_>, time: Timestamp) -> PyResult<Bound<'_, PyAny>> {
    let (seconds, micros) = (time.as_second(), time.subsec_nanosecond().div_euclid(1000));
    epoch(py)?.add(PyDelta::new(py, (seconds / DAY) as i32, (seconds % DAY) as i32, micros, true)?)
}

/// `None` for anything but a `datetime` with a time zone.
pub fn from_datetime(time: &Bound<'_, PyAny>) -> Option<Timestamp> {
    let py = time.py();
    let since = time.cast::<PyDateTime>().ok()?.sub(epoch(py).ok()?).ok()?;
    let part = |name| since.getattr(name).ok()?.extract::<i64>().ok();
    let seconds = part(intern!(py, "days"))? * DAY + part(intern!(py, "seconds"))?;
    Timestamp::new(seconds, part(intern!(py, "microseconds"))? as i32 * 1000).ok()
}

/// An object becomes a `dict` with the names that `field` states.
pub fn to_python<'py>(py: Python<'py>, value: &Value, field: Option<&Field>) -> PyResult<Bound<'py, PyAny>> {
    match (value, field) {
        (Value::Null, _) => Ok(py.None().into_bound(py)),
        (Value::Boolean(value), _) => value.into_bound_py_any(py),
        (Value::Integer(value), _) => value.into_bound_py_any(py),
        (Value::Float(value), _) => value.into_bound_py_any(py),
        (Value::Text(value), _) => value.as_str().into_bound_py_any(py),
        (Value::Timestamp(value), _) => to_datetime(py, *value),
        (Value::Object(values), Some(field)) => {
            let object = PyDict::new(py);
            for (value, field) in values.iter().zip(&field.fields) {
                object.set_item(&field.name, to_python(py, value, Some(field))?)?;
            }
            Ok(object.into_any())
        }
        (Value::Object(items) | Value::List(items), _) => {
            let items = items.iter().map(|item| to_python(py, item, field.and_then(|field| field.items.as_deref())));
            items.collect::<PyResult<Vec<_>>>()?.into_bound_py_any(py)
        }
    }
}

/// What an element computed for a field, if that is what the field promises.
pub fn promised(object: &Bound<'_, PyAny>, field: &Field) -> Result<Value, String> {
    let is_number = !object.is_instance_of::<PyBool>();
    let value = match field.r#type {
        _ if object.is_none() => Some(Value::Null).filter(|_| field.optional),
        FieldType::Boolean => object.extract().ok().map(Value::Boolean),
        FieldType::Integer => object.extract().ok().filter(|_| is_number).map(Value::Integer),
        FieldType::Float => object.extract().ok().filter(|it: &f64| is_number && it.is_finite()).map(Value::Float),
        FieldType::String => text(object),
        FieldType::Timestamp => from_datetime(object).map(Value::Timestamp),
        FieldType::Object => object.cast::<PyDict>().ok().map(|object| members(object, field)).transpose()?,
        FieldType::List => items(object, field)?,
    };
    value.ok_or_else(|| broken(field, &shown(object)))
}

pub fn broken(field: &Field, got: &str) -> String {
    let wanted = match field.r#type {
        FieldType::Boolean => "a bool",
        FieldType::Integer => "an int of 64 bits",
        FieldType::Float => "a finite float",
        FieldType::String => "a str",
        FieldType::Timestamp => "a datetime with a time zone",
        FieldType::Object => "a dict",
        FieldType::List => "a list",
    };
    let name = if field.name.is_empty() { "an item of a list".to_owned() } else { format!("`{}`", field.name) };
    format!("it gave {got} for {name}, which must be {wanted}")
}

fn members(object: &Bound<'_, PyDict>, field: &Field) -> Result<Value, String> {
    let member = |field: &Field| {
        let value = object.get_item(&field.name).ok().flatten();
        promised(&value.unwrap_or_else(|| object.py().None().into_bound(object.py())), field)
    };
    field.fields.iter().map(member).collect::<Result<_, _>>().map(Value::Object)
}

fn items(object: &Bound<'_, PyAny>, field: &Field) -> Result<Option<Value>, String> {
    let (Ok(items), Some(field)) = (object.extract::<Vec<Bound<'_, PyAny>>>(), &field.items) else { return Ok(None) };
    items.iter().map(|item| promised(item, field)).collect::<Result<_, _>>().map(|items| Some(Value::List(items)))
}

fn text(object: &Bound<'_, PyAny>) -> Option<Value> {
    object.cast::<PyString>().ok()?.to_str().ok().map(Value::from)
}

/// A group's state, which Python has taken apart into lists. Unlike an event, it may hold infinities.
pub fn storable(object: &Bound<'_, PyAny>, depth: usize) -> Result<Value, String> {
    if object.is_instance_of::<PyList>() || object.is_instance_of::<PyTuple>() {
        if depth == DEEPEST {
            return Err(format!("its state is nested more than {DEEPEST} levels deep"));
        }
        let items = object.extract::<Vec<Bound<'_, PyAny>>>().map_err(|error| error.to_string())?;
        return items.iter().map(|item| storable(item, depth + 1)).collect::<Result<_, _>>().map(Value::List);
    }
    let value = if object.is_none() {
        Some(Value::Null)
    } else if let Ok(number) = object.cast::<PyFloat>() {
        Some(Value::Float(number.value()))
    } else if object.is_exact_instance_of::<PyInt>() {
        object.extract().ok().map(Value::Integer)
    } else {
        // NumPy's scalars are of none of Python's own types.
        (text(object).or_else(|| from_datetime(object).map(Value::Timestamp)))
            .or_else(|| object.extract().ok().map(Value::Boolean))
            .or_else(|| object.extract().ok().map(Value::Integer))
            .or_else(|| object.extract().ok().map(Value::Float))
    };
    let rule = "an int must fit 64 bits, a datetime must have a time zone, and all must be of the annotated type";
    value.ok_or_else(|| format!("its state cannot hold {}: {rule}", shown(object)))
}

fn shown(object: &Bound<'_, PyAny>) -> String {
    let text = object.repr().map_or_else(|_| "a value".to_owned(), |text| text.to_string());
    penstock_runtime::connect::secrets::scrub(text).chars().take(100).collect()
}
