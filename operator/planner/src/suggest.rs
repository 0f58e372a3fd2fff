//! What would fit at a place in a pipeline, and why the rest would not.

use std::collections::HashMap;

use penstock_model::resources::{Input, Kind, Step};
use serde::Serialize;

use crate::{
    Options, Path, Resource, ResourceId, Resources, Workspace,
    context::Context,
    passes::{
        matching,
        node::{OUT, PortId},
        offer::Offer,
        resolve::Resolver,
        steps::Builder,
    },
    wording::{list, nearest},
};

/// An element or a stream, and whether it would do.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Suggestion {
    pub name: String,
    pub fits: bool,
    /// How often the pipelines at hand put it in such a place.
    pub uses: usize,
    /// If it fits, which fields would serve; if not, why not.
    pub notes: Vec<String>,
}

impl Workspace {
    /// The elements that could read `STEP` or `STEP.PORT` of a pipeline, best first. The pipeline may be unfinished.
    pub fn suggest_elements(
        &self,
        pipeline: &ResourceId,
        after: &str,
        options: &Options,
    ) -> Result<Vec<Suggestion>, String> {
        let (_, resources) = self.plan_pipelines(options);
        let spec = resources.get(pipeline).and_then(Resource::pipeline);
        let spec = spec.ok_or_else(|| format!("{pipeline} is missing, or cannot be read"))?;
        let spec = &*resources.lowered(pipeline, spec, options);
        let (name, port) = after.split_once('.').unwrap_or((after, OUT));
        let step = spec.steps.iter().find(|step| step.name == name);
        let step = step.ok_or_else(|| unknown("step", name, spec.steps.iter().map(|step| &step.name)))?;

        let mut builder =
            Builder::new(Context::new(pipeline, resources.knowledge(&pipeline.namespace)), &resources, options);
        builder.pipeline(spec);
        let Builder { graph, mut resolver, mut cx, .. } = builder;
        let node = graph.nodes.iter().position(|node| node.name == name);
        let node =
            node.ok_or_else(|| format!("step `{name}`, or one before it, has errors; `penstock check` shows them"))?;
        if graph.nodes[node].is_sink() {
            return Err(format!("step `{name}` is a sink, so nothing can follow it"));
        }
        let ports = graph.nodes[node].ports.iter().map(|port| &port.name);
        let port = ports.clone().position(|it| it == port).ok_or_else(|| unknown("port", port, ports))?;
        let offer = graph.offer(PortId { node, port });

        let mut uses = HashMap::<&str, usize>::new();
        for (_, next) in
            neighbours(&resources).filter(|(it, _)| (&it.stream, &it.element) == (&step.stream, &step.element))
        {
            *uses.entry(next.element.as_deref().unwrap_or_default()).or_default() += 1;
        }
        let suggest = |element: &Resource| {
            let element = resolver.element(&element.id.name, &Path::spec(), &mut cx)?;
            let verdicts: Vec<_> = element.spec.inputs.iter().map(|input| judge(input, offer, after, &cx)).collect();
            let (fits, notes) = verdicts.iter().find(|(fits, _)| *fits).or(verdicts.first())?.clone();
            Some(Suggestion {
                name: element.name.to_owned(),
                fits,
                uses: uses.get(element.name).copied().unwrap_or(0),
                notes,
            })
        };
        Ok(ranked(resources.elements(&pipeline.namespace).filter_map(suggest)))
    }

    /// The streams that could serve an input of an element (its first, unless named), best first.
    pub fn suggest_streams(
        &self,
        namespace: &str,
        element: &str,
        input: Option<&str>,
        options: &Options,
    ) -> Result<Vec<Suggestion>, String> {
        let (_, resources) = self.plan_pipelines(options);
        let reader = ResourceId::new(Kind::Pipeline, namespace, "");
        let mut cx = Context::new(&reader, resources.knowledge(namespace));
        let (mut resolver, path) = (Resolver::new(&resources, options), Path::spec());
        if resources.element(namespace, element).is_none() {
            return Err(unknown("element", element, resources.elements(namespace).map(|it| &it.id.name)));
        }
        let found = resolver.element(element, &path, &mut cx);
        let inputs = &found.ok_or_else(|| format!("`{element}` has errors; `penstock check` shows them"))?.spec.inputs;
        let input = match input {
            None => inputs.first().ok_or_else(|| format!("`{element}` is a source, so it reads no stream"))?,
            Some(name) => inputs
                .iter()
                .find(|it| it.name == name)
                .ok_or_else(|| unknown("input", name, inputs.iter().map(|it| &it.name)))?,
        };

        let mut uses = HashMap::<&str, usize>::new();
        for (source, _) in neighbours(&resources).filter(|(_, next)| next.element.as_deref() == Some(element)) {
            *uses.entry(source.stream.as_deref().unwrap_or_default()).or_default() += 1;
        }
        let suggest = |Resource { id, .. }: &Resource| {
            let name =
                if id.namespace == namespace { id.name.clone() } else { format!("{}/{}", id.namespace, id.name) };
            let (_, offer) = resolver.stream(&name, &path, &mut cx)?;
            let (fits, notes) = judge(input, &offer, &name, &cx);
            Some(Suggestion { uses: uses.get(&*name).copied().unwrap_or(0), name, fits, notes })
        };
        Ok(ranked(resources.iter().filter(|resource| resource.id.kind == Kind::EventStream).filter_map(suggest)))
    }
}

pub(crate) fn unknown<'n>(what: &str, name: &str, known: impl Iterator<Item = &'n String> + Clone) -> String {
    match nearest(name, known.clone()) {
        Some(near) => format!("there is no {what} `{name}`; did you mean `{near}`?"),
        None => format!("there is no {what} `{name}`, only {}", list(known, "and")),
    }
}

/// Each step of each pipeline, with each step that reads it.
pub(crate) fn neighbours(resources: &Resources) -> impl Iterator<Item = (&Step, &Step)> {
    resources.iter().filter_map(Resource::pipeline).flat_map(|pipeline| {
        let steps: HashMap<_, _> = pipeline.steps.iter().map(|step| (step.name.as_str(), step)).collect();
        let above = pipeline.steps.iter().zip(pipeline.steps.iter().skip(1));
        let named = pipeline.steps.iter().flat_map(|step| step.from.iter().map(move |from| (from, step)));
        let named = named.filter_map(move |(from, step)| Some((*steps.get(from.split('.').next()?)?, step)));
        above.filter(|(_, step)| step.from.is_empty() && step.element.is_some()).chain(named)
    })
}

/// Whether an offer can serve an input, given the right `with`; with notes.
fn judge(input: &Input, offer: &Offer, source: &str, cx: &Context<'_>) -> (bool, Vec<String>) {
    let as_reason = |it: &matching::Mismatch| format!("it needs {}, but {}", it.needed, it.offered);
    let mut reasons: Vec<_> =
        matching::stream(input, offer, None, source, cx.knowledge).iter().map(as_reason).collect();
    let mut notes = Vec::new();
    for requirement in input.fields.iter().filter(|requirement| !requirement.optional) {
        let found = matching::Candidates::among(&offer.fields, requirement, false, cx.knowledge);
        let name = &requirement.name;
        if !found.meeting.is_empty() {
            notes.push(format!("`{name}` can be {}", list(&found.meeting, "or")));
        } else {
            let none = || format!("`{name}` needs {}, but `{source}` has none", matching::describe(requirement, false));
            reasons.push(found.near_miss.as_ref().map_or_else(none, as_reason));
        }
    }
    if reasons.is_empty() { (true, notes) } else { (false, reasons) }
}

fn ranked(suggestions: impl Iterator<Item = Suggestion>) -> Vec<Suggestion> {
    let mut suggestions: Vec<_> = suggestions.collect();
    suggestions.sort_by(|a, b| (b.fits, b.uses, &a.name).cmp(&(a.fits, a.uses, &b.name)));
    suggestions
}
