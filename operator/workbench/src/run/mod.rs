//! Runs a pipeline in this process: for `penstock run`, and for the console's previews.

mod documents;
mod feed;
mod messages;
pub mod preview;
mod simulation;

use indexmap::IndexMap;
use penstock_model::{
    invocation::Invocation,
    resources::{ElementSpec, Kind, Role},
};
use penstock_planner::{CONNECTORS_IMAGE, PipelinePlan, ResourceId, STANDARD_IMAGE, Spec, is_built_in};
use penstock_runtime::Catalog;

pub use self::{
    feed::{Feed, Origin, Sample, Supply, push},
    messages::{Subscription, payloads, push as push_message},
};
use crate::{
    project::Project,
    words::{advice, listed},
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

pub fn exported_steps(project: &Project, pipeline: &PipelinePlan) -> Vec<String> {
    let id = ResourceId { kind: Kind::Pipeline, namespace: pipeline.namespace.clone(), name: pipeline.name.clone() };
    match project.workspace.resources.get(&id).and_then(|resource| resource.spec.as_ref()) {
        Some(Spec::Pipeline(spec)) => {
            let spec = project.workspace.resources.lowered(&id, spec, &project.options());
            spec.exports.iter().map(|export| export.step.clone()).collect()
        }
        _ => Vec::new(),
    }
}

/// The sink or the flow that `STEP` or `STEP.PORT` stands for. An error says what is wrong, and the fix.
pub fn source_of<'a>(pipeline: &'a PipelinePlan, wanted: &'a str) -> Result<&'a str, [String; 2]> {
    let find = |name: &str| pipeline.steps.iter().find(|step| step.name == name);
    let (name, port) = wanted.split_once('.').filter(|_| find(wanted).is_none()).unwrap_or((wanted, "out"));
    let Some(step) = find(name) else {
        let help = advice(name, pipeline.steps.iter().map(|step| step.name.as_str()));
        return Err([format!("the pipeline `{}` has no step `{name}`", pipeline.name), help]);
    };
    if pipeline.sinks.iter().any(|sink| sink.step == wanted) {
        return Ok(wanted);
    }
    step.flows.get(port).map(String::as_str).ok_or_else(|| {
        let help = format!("write {name}.PORT, with one of {}", listed(step.flows.keys()));
        [format!("the step `{name}` has no port `{port}`"), help]
    })
}
