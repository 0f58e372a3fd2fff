//! The fields that an element reads, and the types that it reads them as.

use std::{any::type_name, collections::BTreeMap, marker::PhantomData};

use jiff::Timestamp;
use penstock_model::schema;
use penstock_sdk::{Event, SetupError, Slot};
use serde_json::json;

use crate::{Choice, Error, Json, Parameter, Result, Value, description::stated, step::Place};

/// A field that a step binds, read as a `T`: `event.get(&self.field)?`.
#[derive(Clone, Debug)]
pub struct Field<T> {
    input: usize,
    slot: Slot,
    /// With its full name.
    declared: schema::Field,
    read_as: PhantomData<T>,
}

impl<T> Field<T> {
    /// What the stream declares of it, such as its name and unit.
    pub fn declared(&self) -> &schema::Field {
        &self.declared
    }
}

impl<T: Read> Parameter for Field<T> {
    fn describe() -> Json {
        // A parameter cannot ask for any number, and an integer serves as a float.
        let gives = T::requirement()["type"].as_str().map(|kind| if kind == "number" { "float" } else { kind }.into());
        json!({"type": "field", "gives": gives.unwrap_or(Json::Null)})
    }

    fn resolve(value: &Json, place: &Place<'_>) -> Result<Self, SetupError> {
        let (name, Place { setup, input, .. }) = (String::resolve(value, place)?, *place);
        let (slot, declared) = (setup.slot(input, &name)?, setup.field(input, &name)?.clone());
        Ok(Self { input, slot, declared: schema::Field { name, ..declared }, read_as: PhantomData })
    }
}

/// The type of a `#[field]` member.
#[diagnostic::on_unimplemented(
    message = "a `#[field]` member cannot be a `{Self}`",
    label = "write `Field<{Self}>`, and read it with `event.get(&self.NAME)?`",
    note = "`Option<Field<T>>` may be left unbound, and `Vec<Field<T>>` takes several fields"
)]
pub trait Requirement: Parameter {
    #[doc(hidden)]
    fn requirement() -> Json;
}

impl<T: Read> Requirement for Field<T> {
    fn requirement() -> Json {
        T::requirement()
    }
}

impl<T: Read> Requirement for Option<Field<T>> {
    fn requirement() -> Json {
        stated(T::requirement(), json!({"optional": true}))
    }
}

impl<T: Read> Requirement for Vec<Field<T>> {
    fn requirement() -> Json {
        stated(T::requirement(), json!({"many": true}))
    }
}

/// What has a value for each event.
#[diagnostic::on_unimplemented(
    message = "a `{Self}` is the same for every event",
    label = "use it as it is; `get` takes a `Field`, an `Amount`, a `Relative` or an `Expression`"
)]
pub trait Reading {
    type Value;

    fn of(&self, event: Event<'_>) -> Result<Self::Value>;
}

impl<T: Read> Reading for Field<T> {
    type Value = T;

    #[inline]
    fn of(&self, event: Event<'_>) -> Result<T> {
        let name = || format!("field `{}`", self.declared.name);
        read(event_of(self.input, event, name)?.get(&self.slot), &self.declared, name)
    }
}

impl<R: Reading> Reading for Option<R> {
    type Value = Option<R::Value>;

    fn of(&self, event: Event<'_>) -> Result<Self::Value> {
        self.as_ref().map(|it| it.of(event)).transpose()
    }
}

impl<R: Reading> Reading for Vec<R> {
    type Value = Vec<R::Value>;

    fn of(&self, event: Event<'_>) -> Result<Self::Value> {
        self.iter().map(|it| it.of(event)).collect()
    }
}

#[inline]
pub(crate) fn event_of(input: usize, event: Event<'_>, name: impl Fn() -> String) -> Result<Event<'_>> {
    let elsewhere = || Error::new(format_args!("{} belongs to another input; ask `event.is_from` first", name()));
    (event.input == input).then_some(event).ok_or_else(elsewhere)
}

#[inline]
pub(crate) fn read<T: Read>(value: &Value, declared: &schema::Field, name: impl Fn() -> String) -> Result<T> {
    T::read(value, declared).ok_or_else(|| match value {
        Value::Null => Error::new(format_args!("{} has no value, and the element needs one", name())),
        _ => Error::new(format_args!("{} cannot be read as `{}`", name(), type_name::<T>())),
    })
}

/// A type that a field is read as.
#[diagnostic::on_unimplemented(
    message = "a field cannot be read as `{Self}`",
    label = "use `f64`, `i64`, `bool`, `String`, `Timestamp`, `Value` for any, or an enum that derives `Choice`",
    note = "`Option<T>` takes nulls, `Vec<T>` a list, and `BTreeMap<String, T>` an object"
)]
pub trait Read: Sized {
    #[doc(hidden)]
    fn requirement() -> Json;
    #[doc(hidden)]
    fn read(value: &Value, declared: &schema::Field) -> Option<Self>;
}

macro_rules! read {
    ($($rust:ty: $required:expr, $read:expr;)*) => {$(
        impl Read for $rust {
            fn requirement() -> Json {
                json!({"type": $required})
            }

            #[inline]
            fn read(value: &Value, _: &schema::Field) -> Option<Self> {
                let read: fn(&Value) -> Option<Self> = $read;
                read(value)
            }
        }
    )*};
}

read! {
    bool: "boolean", |value| if let Value::Boolean(value) = value { Some(*value) } else { None };
    i64: "integer", |value| if let Value::Integer(value) = value { Some(*value) } else { None };
    f64: "number", Value::as_f64;
    String: "string", |value| value.as_str().map(str::to_owned);
    Timestamp: "timestamp", Value::as_timestamp;
    Value: Json::Null, |value| Some(value.clone());
}

#[diagnostic::do_not_recommend]
impl<C: Choice> Read for C {
    fn requirement() -> Json {
        json!({"type": "string", "oneOf": C::NAMES})
    }

    fn read(value: &Value, _: &schema::Field) -> Option<Self> {
        C::named(value.as_str()?)
    }
}

impl<T: Read> Read for Option<T> {
    fn requirement() -> Json {
        T::requirement()
    }

    #[inline]
    fn read(value: &Value, declared: &schema::Field) -> Option<Self> {
        if value.is_null() { Some(None) } else { T::read(value, declared).map(Some) }
    }
}

impl<T: Read> Read for Vec<T> {
    fn requirement() -> Json {
        json!({"type": "list", "items": Some(T::requirement()).filter(|items| !items["type"].is_null())})
    }

    fn read(value: &Value, declared: &schema::Field) -> Option<Self> {
        let Value::List(items) = value else { return None };
        items.iter().map(|item| T::read(item, declared.items.as_deref().unwrap_or(declared))).collect()
    }
}

impl<T: Read> Read for BTreeMap<String, T> {
    fn requirement() -> Json {
        json!({"type": "object"})
    }

    fn read(value: &Value, declared: &schema::Field) -> Option<Self> {
        let Value::Object(values) = value else { return None };
        declared.fields.iter().zip(&**values).map(|(it, value)| Some((it.name.clone(), T::read(value, it)?))).collect()
    }
}
