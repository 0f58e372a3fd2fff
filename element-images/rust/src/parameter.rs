//! The types that a parameter can have. The planner has checked and converted a value before it gets here.

use std::{marker::PhantomData, time::Duration};

use jiff::{Timestamp, civil, tz::TimeZone};
use penstock_model::{duration, resolved, resources::KeyRef, schema};
use penstock_runtime::connect::secrets;
use penstock_sdk::{Evaluator, Event, Operand, SetupError};
use serde::Deserialize;
use serde_json::json;

use crate::{
    Area, Error, Json, Measure, Read, Result, Window,
    description::stated,
    field::{Reading, event_of, read},
    step::Place,
};

/// The type of a `#[parameter]` member.
#[diagnostic::on_unimplemented(
    message = "a parameter cannot be a `{Self}`",
    label = "use `f64`, `i64`, `usize`, `bool`, `String`, `Duration`, `Timestamp`, `Amount` or `Expression<T>`",
    note = "for a type of your own, put `#[derive(Choice)]` on an enum or `#[derive(Record)]` on a struct"
)]
pub trait Parameter: Sized {
    #[doc(hidden)]
    fn describe() -> Json;
    /// What was left out is null.
    #[doc(hidden)]
    fn resolve(value: &Json, place: &Place<'_>) -> Result<Self, SetupError>;
}

macro_rules! deserialised {
    ($($rust:ty: $keys:tt;)*) => {$(
        impl Parameter for $rust {
            fn describe() -> Json {
                json!($keys)
            }

            fn resolve(value: &Json, _: &Place<'_>) -> Result<Self, SetupError> {
                Ok(Self::deserialize(value)?)
            }
        }
    )*};
}

deserialised! {
    bool: {"type": "boolean"};
    i64: {"type": "integer"};
    usize: {"type": "integer", "min": 0};
    f64: {"type": "float"};
    String: {"type": "string"};
    Timestamp: {"type": "timestamp"};
    civil::Time: {"type": "timeOfDay"};
    Window: {"type": "window"};
    Measure: {"type": "quantity"};
    Area: {"type": "area"};
    Secret: {"type": "secret"};
    Json: {};
}

impl Parameter for Duration {
    fn describe() -> Json {
        json!({"type": "duration"})
    }

    fn resolve(value: &Json, _: &Place<'_>) -> Result<Self, SetupError> {
        Ok(duration::Duration::deserialize(value)?.into())
    }
}

impl Parameter for TimeZone {
    fn describe() -> Json {
        json!({"type": "timeZone"})
    }

    fn resolve(value: &Json, _: &Place<'_>) -> Result<Self, SetupError> {
        Self::get(<&str>::deserialize(value)?).map_err(|why| SetupError::Invalid(why.to_string()))
    }
}

impl<T: Parameter> Parameter for Option<T> {
    fn describe() -> Json {
        stated(T::describe(), json!({"optional": true}))
    }

    fn resolve(value: &Json, place: &Place<'_>) -> Result<Self, SetupError> {
        (!value.is_null()).then(|| T::resolve(value, place)).transpose()
    }
}

impl<T: Parameter> Parameter for Vec<T> {
    fn describe() -> Json {
        let item = T::describe();
        item.get("oneOf").map_or_else(|| stated(item.clone(), json!({"many": true})), |all| json!({"anyOf": all}))
    }

    fn resolve(value: &Json, place: &Place<'_>) -> Result<Self, SetupError> {
        Option::<Vec<Json>>::deserialize(value)?.iter().flatten().map(|item| T::resolve(item, place)).collect()
    }
}

/// One of a few words, as a parameter or a field. Derive it for an enum.
pub trait Choice: Sized {
    const NAMES: &'static [&'static str];

    fn named(name: &str) -> Option<Self>;
    fn name(&self) -> &'static str;
}

#[diagnostic::do_not_recommend]
impl<C: Choice> Parameter for C {
    fn describe() -> Json {
        json!({"oneOf": C::NAMES})
    }

    fn resolve(value: &Json, _: &Place<'_>) -> Result<Self, SetupError> {
        let unknown = || SetupError::Invalid(format!("{value} is none of {}", C::NAMES.join(", ")));
        value.as_str().and_then(C::named).ok_or_else(unknown)
    }
}

/// A number in the unit of the field that `unit_of` names. A step gives a quantity, or another field of the event:
/// `event.get(&self.limit)?`.
#[derive(Clone, Debug)]
pub struct Amount {
    input: usize,
    operand: Operand,
    name: String,
}

impl Parameter for Amount {
    fn describe() -> Json {
        json!({"type": "float"})
    }

    fn resolve(value: &Json, place: &Place<'_>) -> Result<Self, SetupError> {
        let operand = Operand::new(place.setup, place.input, &resolved::Amount::deserialize(value)?)?;
        let name = format!("field `{}`", value["field"].as_str().unwrap_or_default());
        Ok(Self { input: place.input, operand, name })
    }
}

impl Reading for Amount {
    type Value = f64;

    #[inline]
    fn of(&self, event: Event<'_>) -> Result<f64> {
        let name = || self.name.clone();
        let event = if matches!(self.operand, Operand::Fixed(_)) { event } else { event_of(self.input, event, name)? };
        let value = self.operand.of(event);
        value.as_f64().map_or_else(|| read(&value, &schema::Field::default(), name), Ok)
    }
}

/// Like an [`Amount`], but a step may also give a share, such as `20 %`: `event.get(&self.margin)?.of(whole)`.
#[derive(Clone, Debug)]
pub enum Relative<A = Amount> {
    Amount(A),
    Percent(f64),
}

impl Relative<f64> {
    pub fn of(&self, whole: f64) -> f64 {
        match self {
            Self::Amount(amount) => *amount,
            Self::Percent(percent) => whole * percent / 100.0,
        }
    }
}

impl Parameter for Relative {
    fn describe() -> Json {
        json!({"type": "float", "relative": true})
    }

    fn resolve(value: &Json, place: &Place<'_>) -> Result<Self, SetupError> {
        let share = value["percent"].as_f64().map(Self::Percent);
        share.map_or_else(|| Amount::resolve(value, place).map(Self::Amount), Ok)
    }
}

impl Reading for Relative {
    type Value = Relative<f64>;

    fn of(&self, event: Event<'_>) -> Result<Relative<f64>> {
        match self {
            Self::Amount(amount) => amount.of(event).map(Relative::Amount),
            Self::Percent(percent) => Ok(Relative::Percent(*percent)),
        }
    }
}

/// CEL that gives a `T` for each event: `event.get(&self.condition)?`.
pub struct Expression<T> {
    input: usize,
    evaluator: Evaluator,
    gives: PhantomData<T>,
}

impl<T: Read> Parameter for Expression<T> {
    fn describe() -> Json {
        stated(crate::Field::<T>::describe(), json!({"type": "expression"}))
    }

    fn resolve(value: &Json, place: &Place<'_>) -> Result<Self, SetupError> {
        let evaluator = place.setup.evaluator(place.input, &Deserialize::deserialize(value)?)?;
        Ok(Self { input: place.input, evaluator, gives: PhantomData })
    }
}

impl<T: Read> Reading for Expression<T> {
    type Value = T;

    fn of(&self, event: Event<'_>) -> Result<T> {
        let name = || "the expression".to_owned();
        let value = self.evaluator.evaluate(event_of(self.input, event, name)?.values)?;
        read(&value, &schema::Field::default(), name)
    }
}

/// An entry of a Secret.
#[derive(Clone, Debug, Deserialize)]
#[serde(transparent)]
pub struct Secret(KeyRef);

impl Secret {
    /// Its value now, which changes with the Secret.
    pub fn read(&self) -> Result<String> {
        secrets::read(&self.0).map_err(Error::new)
    }
}
