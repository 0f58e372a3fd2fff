//! What a step asks of the pods of its stage. Each is written, and serialises, as in a pod's spec.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use super::any_object;
use crate::{is_default, schema::number_or_text};

/// The processor time, memory and devices of each pod.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PodResources {
    /// What is set aside for it, such as `{cpu: 500m, memory: 1Gi}`.
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "amounts")]
    #[schemars(schema_with = "any_object")]
    pub requests: BTreeMap<String, String>,
    /// The most that it may use.
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "amounts")]
    #[schemars(schema_with = "any_object")]
    pub limits: BTreeMap<String, String>,
}

/// A taint of nodes that does not keep the pods away.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Toleration {
    /// The taint's key.
    pub key: String,
    /// `Equal` (unless stated) tolerates the taint with this `value`, and `Exists` with any.
    #[serde(default, skip_serializing_if = "is_default")]
    pub operator: Option<TolerationOperator>,
    /// The taint's value.
    #[serde(default, skip_serializing_if = "is_default")]
    pub value: Option<String>,
    /// `NoSchedule`, `PreferNoSchedule` or `NoExecute`; all, unless stated.
    #[serde(default, skip_serializing_if = "is_default")]
    pub effect: Option<TaintEffect>,
    /// With `NoExecute`: how long a pod stays on a node that gets the taint; for ever, unless stated.
    #[serde(default, skip_serializing_if = "is_default")]
    pub toleration_seconds: Option<u32>,
}

/// How a toleration matches a taint's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub enum TolerationOperator {
    Equal,
    Exists,
}

/// What a taint does to pods that do not tolerate it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub enum TaintEffect {
    NoSchedule,
    PreferNoSchedule,
    NoExecute,
}

/// YAML makes a number of `cpu: 2`.
fn amounts<'de, D: Deserializer<'de>>(deserializer: D) -> Result<BTreeMap<String, String>, D::Error> {
    #[derive(Deserialize)]
    struct Amount(#[serde(deserialize_with = "number_or_text")] Option<String>);

    let amounts = BTreeMap::<String, Amount>::deserialize(deserializer)?;
    Ok(amounts.into_iter().filter_map(|(name, amount)| Some((name, amount.0?))).collect())
}
