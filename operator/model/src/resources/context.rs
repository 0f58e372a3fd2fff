//! Contexts: the times, places and states in which a pipeline or a step is active.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de::Error};
use serde_json::Value;

use super::{With, any_object};
use crate::{is_default, schema::any_value};

/// A named schedule, place or state. With several of these, it holds where they all do.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NamedContext {
    /// Its name, unique among the pipeline's contexts: letters, digits, `-` and `_`.
    pub name: String,
    /// What it is for, for people.
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: Option<String>,
    /// Days, hours and dates in a `timezone`: the parameters of the element `in-schedule`.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(schema_with = "any_object")]
    pub schedule: Option<With>,
    /// Areas or circles: the parameters of the element `in-place`.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(schema_with = "any_object")]
    pub place: Option<With>,
    /// The `stream` whose events open and close it, and the parameters of the element `in-state`.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(schema_with = "any_object")]
    pub state: Option<With>,
}

impl NamedContext {
    /// The key of `state` that names its stream.
    pub const STREAM: &str = "stream";

    /// The stream whose events open and close it.
    pub fn stream(&self) -> Option<&str> {
        self.state.as_ref()?.get(Self::STREAM)?.as_str()
    }
}

/// The parameters that a step has in a context.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Variant {
    /// The context, or a list of which any will do.
    #[serde(deserialize_with = "one_or_more")]
    #[schemars(schema_with = "any_value")]
    pub context: Vec<String>,
    /// What takes the place of the same keys in the step's `with`.
    #[schemars(schema_with = "any_object")]
    pub with: With,
}

/// A name stands for a list of one.
pub(super) fn one_or_more<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    match Value::deserialize(deserializer)? {
        Value::String(name) => Ok(vec![name]),
        list => Vec::deserialize(list).map_err(|_| D::Error::custom("expected a context's name, or a list of them")),
    }
}

impl super::Step {
    /// Stands between the names of a step and of the context for which it is copied.
    pub const COPY: &str = ":with:";

    /// For each entry of `byContext`, the name of its copy, if it is copied. A sink always is.
    pub fn copy_names(&self) -> impl Iterator<Item = String> {
        self.by_context.iter().filter_map(|it| Some(format!("{}{}{}", self.name, Self::COPY, it.context.first()?)))
    }
}
