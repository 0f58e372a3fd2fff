//! Runs a pipeline in this process: for `penstock run`, and for the console's previews.

mod documents;
mod feed;
mod messages;
pub mod preview;
mod simulation;

use indexmap::IndexMap;
use penstock_model::{
    invocation::Invocation,
    resources::{ElementSpec, Role},
};
use penstock_planner::{CONNECTORS_IMAGE, PipelinePlan, STANDARD_IMAGE, is_built_in};
use penstock_runtime::Catalog;

pub use self::{
    feed::{Feed, Origin, Sample, Supply, push},
    messages::{Subscription, payloads},
};

/// Why a step cannot simply run here.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Obstacle {
    /// Its element is not part of this program.
    Foreign,
    /// It asks a server about each event.
    AsksServer,
}

pub fn obstacle(name: &str, element: &ElementSpec, built_in: &Catalog) -> Option<Obstacle> {
    if !is_built_in(&element.image) || !built_in.has(name) {
        return Some(Obstacle::Foreign);
    }
    (element.image == CONNECTORS_IMAGE && element.role == Role::Processor).then_some(Obstacle::AsksServer)
}

/// The elements that reach no server and no file. The engine picks code by an element's name, whatever a user's
/// description of that name says, so only this keeps a run from contacting anything.
pub fn offline_catalog() -> Catalog {
    penstock_standard::catalog()
}

/// Each stream, without the pipeline's own namespace in its name, and the inputs that read it.
pub fn readers(invocation: &Invocation) -> IndexMap<&str, Vec<usize>> {
    let own = format!("{}/", invocation.namespace);
    let mut readers: IndexMap<&str, Vec<usize>> = IndexMap::new();
    for (index, input) in invocation.inputs.iter().enumerate() {
        readers.entry(input.stream.as_deref().unwrap_or_default().trim_start_matches(&own)).or_default().push(index);
    }
    readers
}

/// What feeds a stream, if it makes its events up.
pub fn simulator(adapter: &PipelinePlan) -> Option<&Invocation> {
    adapter.stages.first().filter(|stage| stage.image == STANDARD_IMAGE).map(|stage| &stage.invocation)
}
