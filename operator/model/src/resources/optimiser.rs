//! What a description tells the optimiser.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::is_default;

/// The label of a node that names its site.
pub const SITE_LABEL: &str = "penstock.dev/site";

/// What the optimiser may assume of a native processor. It assumes nothing that is not stated.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Assumptions {
    /// The same events and parameters give the same results, and it does nothing else. Equal steps are then computed
    /// once.
    #[serde(default, skip_serializing_if = "is_default")]
    pub deterministic: bool,
    /// What can be left out of its input without changing its other results: any `events`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub independent: Option<Independent>,
    /// It emits less than it reads, so it is worth running at a stream's site.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reduces: bool,
    /// For a filter: what an event must meet to come out of its first port.
    #[serde(default, skip_serializing_if = "is_default")]
    pub selects: Option<Selects>,
}

/// The parts of an element's input that have no bearing on one another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Independent {
    Events,
}

/// A filter's condition: either `condition`, or the other three. Each is a reference.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Selects {
    /// The parameter that holds the condition, as an expression.
    #[serde(default, skip_serializing_if = "is_default")]
    pub condition: Option<String>,
    /// The requirement whose field is compared.
    #[serde(default, skip_serializing_if = "is_default")]
    pub field: Option<String>,
    /// The parameter that holds `<`, `<=`, `==`, `!=`, `>=`, `>`, `equals`, `contains`, `startsWith`, `endsWith` or
    /// `matches`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub operator: Option<String>,
    /// The parameter that holds what the field is compared with.
    #[serde(default, skip_serializing_if = "is_default")]
    pub value: Option<String>,
}
