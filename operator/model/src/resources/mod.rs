//! The specs of Penstock's resources, as users write them.
//!
//! They are flat and have no defaults that an API server would fill in or drop, so that a CRD can be derived from each.

mod agent;
mod broker;
mod context;
mod element;
mod knowledge;
mod message;
mod narrowing;
mod optimiser;
mod output;
mod parameter;
mod pipeline;
mod placement;
mod remote;
mod runtime;
mod stream;

use std::fmt;

pub use agent::*;
pub use broker::*;
pub use context::*;
pub use element::*;
pub use knowledge::*;
pub use message::*;
pub use narrowing::*;
pub use optimiser::*;
pub use output::*;
pub use parameter::*;
pub use pipeline::*;
pub use placement::*;
pub use remote::*;
pub use runtime::*;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
pub use stream::*;

pub const GROUP: &str = "penstock.dev";
pub const API_VERSION: &str = "penstock.dev/v1alpha1";

/// A step's parameters and bindings.
pub type With = serde_json::Map<String, serde_json::Value>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Kind {
    KnowledgeGraph,
    Broker,
    ClusterPipelineElement,
    PipelineElement,
    EventStream,
    Pipeline,
}

impl Kind {
    pub const ALL: [Self; 6] = [
        Self::KnowledgeGraph,
        Self::Broker,
        Self::ClusterPipelineElement,
        Self::PipelineElement,
        Self::EventStream,
        Self::Pipeline,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::KnowledgeGraph => "KnowledgeGraph",
            Self::Broker => "Broker",
            Self::ClusterPipelineElement => "ClusterPipelineElement",
            Self::PipelineElement => "PipelineElement",
            Self::EventStream => "EventStream",
            Self::Pipeline => "Pipeline",
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// One entry of a Secret or ConfigMap in the same namespace.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct KeyRef {
    /// The object's name.
    pub name: String,
    /// The entry's key.
    pub key: String,
}

/// An object whose content the API server leaves alone, and the planner checks.
fn any_object(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"type": "object", "x-kubernetes-preserve-unknown-fields": true})
}
