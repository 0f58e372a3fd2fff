//! The forms in which an element receives its parameters, once the planner has resolved them.
//!
//! | described as | resolved to |
//! |---|---|
//! | a field requirement, `field` | the field's full name |
//! | `string`, `boolean`, `integer`, `float`, `oneOf` | that value; a number is in the parameter's unit |
//! | a number with `unitOf` or `relative` | an [`Amount`] |
//! | `quantity` | a [`Measure`] |
//! | `value` | a JSON value of its field's type; a timestamp as RFC 3339 |
//! | `duration`, `window` | text that reads as a [`Duration`] or a [`Window`] |
//! | `timestamp`, `timeOfDay`, `timeZone` | RFC 3339 in UTC, `HH:MM:SS`, the zone's name |
//! | `dates` | text that reads as [`Dates`](crate::dates::Dates) |
//! | `unit`, `term` | the unit as it was typed, the full IRI |
//! | `area` | an [`Area`](crate::area::Area), from a polygon in WKT or GeoJSON |
//! | `secret` | a [`KeyRef`](crate::resources::KeyRef) |
//! | `volumeClaim`, `configMap` | its name, under which it is mounted at [`VOLUMES_PATH`](crate::invocation::VOLUMES_PATH) |
//! | `expression`, `template` | an [`Expression`](crate::expression::Expression) |
//! | `key` | [`KeyParts`](crate::invocation::KeyParts) |
//! | `classes` | a list of [`ClassTest`] |
//! | `constraints` | a list of expressions, each of which gives a violation in words, or null |
//! | `pattern` | a [`Pattern`](crate::pattern::Pattern) |
//! | `graphPattern`, `construct` | a [`Query`](crate::sparql::Query) |
//! | `background` | a [`Background`](crate::sparql::Background) |
//! | `newField` | a [`Field`](crate::schema::Field) |
//! | `record` | an object of its resolved members |
//! | `instanceOf` | an object of `id` (the full IRI), each of `properties` under its term, and its resolved `members` |
//! | `table` | a list of rows, each a list of the `by` value and then one value for each column |
//! | `anyOf`, or anything with `many` | a list |
//!
//! What is optional and left out is absent; but fields that default to the stream's key are always listed.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize, de::Error};
use serde_json::Number;

use crate::duration::{Duration, DurationError};

/// A number that is held against a field.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Amount {
    /// In that field's unit. A whole number that needed no conversion is exact.
    Fixed(Number),
    /// Another field of the same event.
    Field {
        field: String,
        /// Absent if both fields have the same unit, or none.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        convert: Option<Convert>,
    },
    /// Only for a parameter that is `relative`.
    Relative { percent: f64 },
}

/// A conversion that the planner has found possible.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Convert {
    pub from: String,
    pub to: String,
    pub difference: bool,
}

/// A number in one of its parameter's `units`, which is spelt as it is there.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Measure {
    pub value: f64,
    pub unit: String,
}

/// A class, and how to tell that an event is of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClassTest {
    /// Its full IRI.
    pub class: String,
    pub when: crate::expression::Expression,
}

/// How far a window reaches back: `30s`, or `10 events`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Window {
    Time(Duration),
    Events(u32),
}

impl FromStr for Window {
    type Err = DurationError;

    fn from_str(text: &str) -> Result<Self, DurationError> {
        match text.trim().strip_suffix("events").or_else(|| text.trim().strip_suffix("event")) {
            Some(count) => count.trim().parse().map(Self::Events).map_err(|_| DurationError::Malformed(text.into())),
            None => text.parse().map(Self::Time),
        }
    }
}

impl fmt::Display for Window {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Time(duration) => duration.fmt(f),
            Self::Events(count) => write!(f, "{count} events"),
        }
    }
}

impl<'de> Deserialize<'de> for Window {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(D::Error::custom)
    }
}
