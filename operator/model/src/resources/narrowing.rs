//! What an adapter can leave uncollected, and which steps would not miss it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::is_default;

/// How much of what an adapter is set up to read it collects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Collect {
    #[default]
    Everything,
    Needed,
}

/// The parameters by which an adapter collects less. Each entry but `onChange` is a reference.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Applies {
    /// `LIST.MEMBER`: the field that each record of a list reads. A field without a record is null.
    #[serde(default, skip_serializing_if = "is_default")]
    pub projection: Option<String>,
    /// Another member of those records: how far the field must move from the value that was last reported.
    #[serde(default, skip_serializing_if = "is_default")]
    pub deadband: Option<String>,
    /// The duration from one look at the values to the next.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sampling: Option<String>,
    /// A change of any field makes an event, so that fewer fields mean fewer events.
    #[serde(default, skip_serializing_if = "is_default")]
    pub on_change: bool,
}

/// How a processor thins out the events on its first port. Each entry is a reference.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct AmountsTo {
    /// It passes only the events in which this field differs from the last one passed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub changes_of: Option<String>,
    /// With `changesOf`: the field must differ by more than this, in its own unit.
    #[serde(default, skip_serializing_if = "is_default")]
    pub deadband: Option<String>,
    /// It passes one event in each interval of this duration.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sampling: Option<String>,
    /// None of this holds for a step that gives one of these parameters.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unless: Vec<String>,
}
