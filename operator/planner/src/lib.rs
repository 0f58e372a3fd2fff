//! Manifests and knowledge in, a plan or diagnostics out.
//!
//! The planner is a pure function. [`Workspace`] plans a set of files as a whole; a controller keeps [`Resources`]
//! up to date instead, and plans one [`Resource`] at a time.

pub mod change;
mod checks;
mod code;
mod context;
mod dependents;
mod diagnostic;
pub mod draft;
pub mod expression;
pub mod goal;
pub mod knowledge;
mod lifecycle;
pub mod limits;
mod lineage;
mod names;
pub mod network;
pub mod optimiser;
mod options;
mod passes;
mod plan;
pub mod query;
pub mod rdf;
pub mod remote;
mod resource;
mod resources;
mod sketch;
mod sparql;
mod suggest;
mod template;
mod wording;
mod workspace;

pub use checks::{amount, wildcards::covers};
pub use code::{Code, UnknownCode};
pub use dependents::{Dependent, Lookup, Reliance, Subject};
pub use diagnostic::{Diagnostic, Path, Severity};
pub use lineage::Lineage;
pub use names::{digest_of, ingest_topic, is_resource_name};
pub use options::{CONNECTORS_IMAGE, Options, STANDARD_IMAGE, SingleProcess, is_built_in, is_shipped};
pub use passes::{narrowing::may_read, offer::in_full};
pub use plan::*;
pub use resource::{Resource, ResourceId, Spec};
pub use resources::{Resources, streams_read};
pub use suggest::Suggestion;
pub use workspace::Workspace;
