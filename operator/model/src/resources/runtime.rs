//! What an element runs on, and what it needs of its pod.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ElementSpec, Groundings, PodResources, Rule};
use crate::{duration::Duration, invocation::NATIVE_FORMAT, is_default};

/// The runtime whose steps may name a `cluster`.
pub const FLINK: &str = "flink";

/// Another image that gives the same results, which a step chooses with `runtime`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Runtime {
    /// What a step calls it, such as `flink`.
    pub name: String,
    /// The container image that runs the element on it.
    pub image: String,
    /// The version of the contract that this image meets; 1 unless stated.
    #[serde(default, skip_serializing_if = "is_default")]
    pub contract_version: Option<u32>,
    /// Raise it when a new image of this runtime cannot read what the old one stored.
    #[serde(default, skip_serializing_if = "is_default")]
    pub state_version: Option<u32>,
    /// What must hold between the parameters on this runtime, besides the element's own rules.
    #[serde(default, skip_serializing_if = "is_default")]
    pub rules: Vec<Rule>,
    /// The transports and formats that this image speaks.
    #[serde(default, skip_serializing_if = "is_default")]
    pub groundings: Groundings,
    /// What this image needs of its pod.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pod: PodNeeds,
}

/// What an image needs of its pod. One that needs anything has a stage to itself.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct PodNeeds {
    /// One pod does all the tasks, and there are never two at a time.
    #[serde(default, skip_serializing_if = "is_default")]
    pub single: bool,
    /// The size of a volume at `/mnt/penstock/state` that lasts as long as the stage, such as `1Gi`. Implies `single`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub volume: Option<String>,
    /// It writes to `/tmp`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tmp: bool,
    /// How long it may take to end, up to 10m; 20s unless stated.
    #[serde(default, skip_serializing_if = "is_default")]
    pub grace_period: Option<Duration>,
    /// What it requests and may use, where its step says nothing.
    #[serde(default, skip_serializing_if = "is_default")]
    pub resources: PodResources,
}

impl PodNeeds {
    pub fn is_single(&self) -> bool {
        self.single || self.volume.is_some()
    }
}

impl ElementSpec {
    /// The element as it is on one of its other runtimes.
    pub fn on(&self, runtime: &Runtime) -> Self {
        let Runtime { name, image, contract_version, state_version, rules, groundings, pod } = runtime.clone();
        let mut spec = Self { runtime: Some(name), image, contract_version, groundings, pod, ..self.clone() };
        spec.runtimes.clear();
        spec.rules.extend(rules);
        spec.state.iter_mut().for_each(|state| state.version = state_version);
        spec
    }

    /// It reads and writes nothing but Penstock's own format, and leaves all else to the stages around it.
    pub fn is_native_only(&self) -> bool {
        self.groundings.formats == [NATIVE_FORMAT]
    }
}
