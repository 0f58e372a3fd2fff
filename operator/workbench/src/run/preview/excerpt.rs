//! The part of a draft that leads to one step, planned as a pipeline of its own.

use penstock_model::resources::{API_VERSION, Kind, PipelineSpec, Role, Step};
use penstock_planner::{
    Options, PipelinePlan, Resource, SingleProcess,
    draft::{Draft, Library, UNCONNECTED, sentence},
};
use penstock_runtime::Catalog;
use serde_json::json;

use super::{Flow, Side};
use crate::run::{Obstacle, obstacle};

pub struct Excerpt {
    pub plan: PipelinePlan,
    /// Each with its `STEP.PORT`.
    pub shown: Vec<(String, Flow)>,
}

/// An error is a sentence that says what stands in the way.
impl Excerpt {
    /// The step is the last of `steps`.
    pub fn with_step(library: &Library, draft: &Draft<'_>, steps: &[Step], catalog: &Catalog) -> Result<Self, String> {
        let (step, before) = steps.split_last().ok_or("There is no such step.")?;
        let element = step.element.as_deref().and_then(|name| library.resources.element(&draft.id().namespace, name));
        let is_sink = element.and_then(Resource::element).is_some_and(|it| it.role == Role::Sink);
        let (own, ports) = match &step.r#where {
            _ if !is_sink => (step.clone(), draft.ports(&step.name)),
            // Only its condition tells what a sink gets, so its settings may be unfinished.
            Some(condition) if step.from.len() == 1 => {
                let (name, from, element) = (step.name.clone(), step.from.clone(), Some("bridge".to_owned()));
                (Step { name, from, element, r#where: Some(condition.clone()), ..Step::default() }, vec!["out".into()])
            }
            _ => return Self::before_step(library, draft, steps, catalog),
        };
        let outputs = ports.into_iter().map(|port| (Side::Output, format!("{}.{port}", step.name)));
        let shown = inputs(step).chain(outputs).collect();
        Self::plan(library, draft, before.iter().cloned().chain([own]).collect(), shown, catalog)
    }

    pub fn before_step(
        library: &Library,
        draft: &Draft<'_>,
        steps: &[Step],
        catalog: &Catalog,
    ) -> Result<Self, String> {
        let (step, before) = steps.split_last().ok_or("There is no such step.")?;
        match inputs(step).collect::<Vec<_>>() {
            none if none.is_empty() && step.stream.is_some() => Err("Its stream cannot be read.".to_owned()),
            none if none.is_empty() => Err("Connect it to see its events.".to_owned()),
            shown => Self::plan(library, draft, before.to_vec(), shown, catalog),
        }
    }

    fn plan(
        library: &Library,
        draft: &Draft<'_>,
        mut steps: Vec<Step>,
        shown: Vec<(Side, String)>,
        catalog: &Catalog,
    ) -> Result<Self, String> {
        let (namespace, resources) = (&draft.id().namespace, &library.resources);
        for step in &mut steps {
            if step.from.iter().any(|from| from == UNCONNECTED) {
                return Err(format!("`{}` has an input that is not connected.", step.name));
            }
            (step.standby, step.failover, step.state_limit) = Default::default();
        }
        // A sink on each flow keeps all of its fields alive.
        let sinks = shown.iter().enumerate().map(|(index, (_, flow))| {
            let name = format!("penstock-preview-{index}");
            Step { name, element: Some("log".to_owned()), from: vec![flow.clone()], ..Step::default() }
        });
        let spec = PipelineSpec { steps: steps.into_iter().chain(sinks).collect(), ..PipelineSpec::default() };
        let PipelineSpec { mediation, contexts, only_in, only_outside, .. } = draft.spec().clone();
        let spec = PipelineSpec { mediation, contexts, only_in, only_outside, ..spec };
        let metadata = json!({"name": "penstock-preview"});
        let manifest = json!({"apiVersion": API_VERSION, "kind": Kind::Pipeline, "metadata": metadata, "spec": spec});
        let resource = Resource::parse(&manifest, namespace).ok_or("It cannot be read.")?;
        let options = Options { single_process: Some(SingleProcess::default()), ..library.options.clone() };
        let outcome = resources.plan(&resource, &options);
        let plan = outcome.plan.ok_or_else(|| {
            let error = outcome.diagnostics.iter().find(|it| it.is_error());
            match error.and_then(|it| it.step.as_ref()) {
                Some(step) => format!("`{step}` cannot run until its settings are complete and right."),
                None => sentence(error.map_or("it has errors", |it| &it.message), resources.knowledge(namespace)),
            }
        })?;

        for step in plan.steps.iter().filter(|step| !step.outputs.is_empty()) {
            let element = step.element.as_deref().and_then(|name| resources.element(namespace, name));
            let why = match element.and_then(|it| obstacle(&it.id.name, it.element()?, catalog)) {
                Some(Obstacle::Foreign) => "runs a program of its own, which a preview does not start",
                Some(Obstacle::AsksServer) => "asks a server about each event, and a preview contacts nothing",
                None => continue,
            };
            return Err(format!("`{}` {why}.", step.name));
        }
        let flow = |(side, flow): (Side, String)| {
            let (step, port) = flow.split_once('.')?;
            let step = plan.steps.iter().find(|it| it.name == step)?;
            let fields = step.outputs.get(port)?.fields.clone();
            let name = if side == Side::Output { port } else { flow.strip_suffix(".out").unwrap_or(&flow) }.to_owned();
            Some((step.flows.get(port)?.clone(), Flow { side, name, fields, events: Vec::new(), count: 0 }))
        };
        let shown = shown.into_iter().filter_map(flow).collect();
        Ok(Self { plan, shown })
    }
}

fn inputs(step: &Step) -> impl Iterator<Item = (Side, String)> {
    step.from.iter().filter(|from| *from != UNCONNECTED).map(|from| (Side::Input, from.clone()))
}
