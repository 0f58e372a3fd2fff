//! Where a preview gets each stream's events.

use std::{collections::HashMap, path::PathBuf};

use penstock_model::{duration::Duration, invocation::Invocation};
use penstock_planner::{PipelinePlan, Resource, ResourceId, draft::Library};
use serde::{Deserialize, Serialize};

use crate::run::{Sample, Subscription, simulator};

/// For each member of a fleet.
const SIMULATED_EVENTS: f64 = 600.0;

/// Where a stream's events are looked for, in this order; its simulator comes last.
pub struct Samples<'a> {
    pub given: &'a HashMap<String, Sample>,
    pub file: &'a dyn Fn(&str) -> Option<PathBuf>,
}

#[derive(Serialize, Deserialize)]
pub enum Events {
    Given(Sample, Option<Subscription>),
    File(PathBuf),
    Simulated(Box<Invocation>, Duration),
    /// With the reason, if there is more to it than that nobody gave any.
    None(Option<String>),
}

impl Samples<'_> {
    pub(super) fn of(&self, library: &Library, namespace: &str, stream: &str) -> Events {
        let resource = library.resources.get(&ResourceId::of_stream(namespace, stream));
        let spec = resource.and_then(Resource::stream);
        let has_registry = spec.and_then(|it| it.grounding.as_ref()).is_some_and(|it| it.registry.is_some());
        let adapter = || library.resources.plan(resource?, &library.options).plan;
        match self.given.get(stream) {
            Some(sample) if sample.messages && has_registry => {
                Events::None(Some("its messages take a schema registry, and a preview contacts nothing".to_owned()))
            }
            Some(sample) => Events::Given(sample.clone(), spec.and_then(Subscription::of)),
            None => {
                (self.file)(stream).map(Events::File).or_else(|| simulated(&adapter()?)).unwrap_or(Events::None(None))
            }
        }
    }
}

fn simulated(adapter: &PipelinePlan) -> Option<Events> {
    let adapter = simulator(adapter)?;
    let hertz = adapter.steps.first().and_then(|step| step.feeds.as_ref()?.frequency).unwrap_or(1.0);
    let seconds = (SIMULATED_EVENTS / hertz).clamp(1.0, 86_400.0);
    Some(Events::Simulated(adapter.clone().into(), Duration::from_nanos((seconds * 1e9) as i64)?))
}
