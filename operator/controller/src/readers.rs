//! The pipelines that read a stream whose adapter collects only what is needed.

use std::collections::BTreeSet;

use penstock_model::resources::{Adapter, Collect};
use penstock_planner::{Resource, ResourceId, may_read};

use crate::{
    context::Context,
    object::{Kind, Object},
    status::Status,
    wakeups::Dependency,
};

#[derive(Default)]
pub struct Readers {
    pub pipelines: Vec<Resource>,
    /// One runs in a version that its spec no longer tells.
    pub has_former: bool,
}

/// None for any other resource, whose plan does not depend on its readers.
pub fn of(context: &Context, resource: &Resource, depend: &(dyn Fn(Dependency) + Sync)) -> Readers {
    let mut readers = Readers::default();
    let narrows = |adapter: &Adapter| adapter.collect == Collect::Needed;
    let Some(stream) = resource.stream().filter(|it| it.adapter.as_ref().is_some_and(narrows)) else { return readers };
    for namespace in stream.readers.iter().chain([&resource.id.namespace]).collect::<BTreeSet<_>>() {
        depend(Dependency::Pipelines(namespace.clone()));
        for object in context.caches.in_namespace(Kind::Pipeline, namespace) {
            let Some(pipeline) = object.parse(Kind::Pipeline) else { continue };
            let is_suspended = pipeline.pipeline().is_some_and(|spec| spec.suspend);
            readers.has_former |= !is_suspended && formerly_reads(&object, namespace, &resource.id);
            readers.pipelines.extend(may_read(&pipeline, &resource.id, stream).then_some(pipeline));
        }
    }
    readers
}

fn formerly_reads(pipeline: &Object, namespace: &str, stream: &ResourceId) -> bool {
    let former = pipeline.status::<Status>().applied.filter(|it| it.generation != pipeline.generation());
    let mut inputs = former.iter().flat_map(|it| &it.stages).flat_map(|stage| &stage.inputs);
    inputs.any(|input| input.stream.as_ref().is_some_and(|name| ResourceId::of_stream(namespace, name) == *stream))
}
