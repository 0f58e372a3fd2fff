//! What an editor asks about a pipeline that is being drawn.
//!
//! The same passes as for a plan build its graph, but leniently: a step with errors still gets its ports, as far as
//! they can be known. Each question plans only the draft.

mod choices;
mod fitting;
mod form;
mod next;
pub mod units;
mod view;
mod words;

use std::collections::HashMap;

use penstock_model::{
    resources::{Kind, PipelineSpec, Step},
    schema::Field,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(crate) use self::{choices::instances, words::label_of};
pub use self::{
    choices::{Choice, facts},
    fitting::{Connection, Verdict},
    form::{Form, Offered},
    next::NextStep,
    view::{DraftPort, DraftStep, Remark},
    words::{label, sentence, symbol},
};
use crate::{
    Options, Path, Resource, ResourceId, Resources, Workspace,
    context::Context,
    limits,
    passes::{
        graph::Steps,
        node::{OUT, PortId},
        resolve::{Element, Resolver},
        steps::Builder,
    },
};

/// What `from` holds for an input that is not connected yet.
pub const UNCONNECTED: &str = "?";

/// All that drafts of one namespace can use, with the streams that its pipelines export. Make it once, and keep it.
pub struct Library {
    pub resources: Resources,
    pub options: Options,
}

/// A stream that a step can read.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Readable {
    /// As a step names it.
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// `declared`, `exported` or `shared`.
    pub origin: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exported_by: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub event_type: Option<String>,
    pub fields: Vec<Field>,
}

/// A Pipeline's document, read as far as it can be.
pub struct Unfinished {
    resource: Resource,
    spec: PipelineSpec,
    /// How many of the steps and of the exports the user wrote. The others are those of the query.
    written: (usize, usize),
}

/// An unfinished pipeline with its graph.
pub struct Draft<'a> {
    library: &'a Library,
    resource: &'a Resource,
    spec: &'a PipelineSpec,
    written: (usize, usize),
    builder: Builder<'a, 'a>,
    /// For each of the spec's steps.
    places: Vec<Place<'a>>,
    numbers: HashMap<&'a str, usize>,
}

struct Place<'a> {
    element: Option<Element<'a>>,
    /// The step and port of each source; `None` for one that is unknown.
    sources: Vec<Option<(usize, &'a str)>>,
    node: Option<usize>,
}

impl Workspace {
    pub fn library(&self, options: Options) -> Library {
        Library { resources: self.plan_pipelines(&options).1, options }
    }
}

impl Library {
    /// Those without errors, the namespace's own first.
    pub fn streams(&self) -> Vec<Readable> {
        let namespace = &self.options.namespace;
        let reader = ResourceId::new(Kind::Pipeline, namespace, "");
        let mut cx = Context::new(&reader, self.resources.knowledge(namespace));
        let mut resolver = Resolver::new(&self.resources, &self.options);
        let readable = |stream: &Resource| {
            let (id, spec) = (&stream.id, stream.stream()?);
            let (name, origin) = match &spec.export {
                _ if id.namespace != *namespace => (format!("{}/{}", id.namespace, id.name), "shared"),
                Some(_) => (id.name.clone(), "exported"),
                None => (id.name.clone(), "declared"),
            };
            let offer = resolver.stream(&name, &Path::spec(), &mut cx)?.1;
            let (event_type, fields) = (offer.event_type, offer.fields.to_vec());
            let (title, description) = (spec.title.clone(), spec.description.clone());
            let exported_by = spec.export.as_ref().map(|export| export.pipeline.clone());
            Some(Readable { name, title, description, origin, exported_by, event_type, fields })
        };
        let mut streams: Vec<_> = self.resources.iter().filter_map(readable).collect();
        streams.sort_by_key(|stream| stream.origin == "shared");
        streams
    }

    /// Where the document cannot be read, the draft has no steps, and its remarks say why.
    pub fn read(&self, document: &Value) -> Result<Unfinished, String> {
        let resource = Resource::parse(document, &self.options.namespace).filter(|it| it.id.kind == Kind::Pipeline);
        let resource = resource.ok_or("this is not a Pipeline")?;
        let read = resource.pipeline().or(resource.draft.as_ref()).cloned();
        // A name that is not valid yet need not darken the drawing.
        let spec = read.or_else(|| PipelineSpec::deserialize(&document["spec"]).ok()).unwrap_or_default();
        if spec.steps.len() > limits::DRAFT_STEPS {
            return Err(format!("it has {} steps, and the editor takes {}", spec.steps.len(), limits::DRAFT_STEPS));
        }
        let written = (spec.steps.len(), spec.exports.len());
        let spec = self.resources.lowered(&resource.id, &spec, &self.options).into_owned();
        Ok(Unfinished { resource, spec, written })
    }

    pub fn draft<'a>(&'a self, Unfinished { resource, spec, written }: &'a Unfinished) -> Draft<'a> {
        let knowledge = self.resources.knowledge(&resource.id.namespace);
        let mut builder = Builder::new(Context::lenient(&resource.id, knowledge), &self.resources, &self.options);
        builder.pipeline(spec);

        let nodes: HashMap<_, _> = builder.graph.nodes.iter().enumerate().map(|(at, it)| (&it.name, at)).collect();
        let mut said = Context::new(&resource.id, knowledge);
        let steps = Steps::new(&spec.steps, &mut said);
        let place = |(index, step): (usize, &'a Step)| {
            let name = step.element.as_ref().filter(|_| step.stream.is_none());
            let element = name.and_then(|name| builder.resolver.element(name, &Path::spec(), &mut said));
            let sources = steps.sources(index, element.map(|it| it.spec), &mut said).into_iter();
            let sources = sources.map(|source| source.map(|it| (it.step, it.port))).collect();
            Place { element, sources, node: nodes.get(&step.name).copied() }
        };
        let places = spec.steps.iter().enumerate().map(place).collect();
        let numbers = spec.steps.iter().enumerate().rev().map(|(index, step)| (step.name.as_str(), index)).collect();
        Draft { library: self, resource, spec, written: *written, builder, places, numbers }
    }
}

impl<'a> Draft<'a> {
    pub fn spec(&self) -> &'a PipelineSpec {
        self.spec
    }

    pub fn id(&self) -> &'a ResourceId {
        &self.resource.id
    }

    /// A step and all that it reads, however indirectly, each with its `from` spelt out. The step comes last.
    pub fn leading_to(&self, step: &str) -> Result<Vec<Step>, String> {
        let last = self.number(step)?;
        let is_before = self.upstream(last);
        let spelt_out = |index: usize| {
            let named = |(step, port): (usize, &str)| format!("{}.{port}", self.spec.steps[step].name);
            let from = self.places[index].sources.iter().map(|it| it.map_or(UNCONNECTED.to_owned(), named));
            Step { from: from.collect(), ..self.spec.steps[index].clone() }
        };
        let before = (0..self.places.len()).filter(|index| is_before[*index] && *index != last);
        Ok(before.chain([last]).map(spelt_out).collect())
    }

    /// The ports that a step is known to have.
    pub fn ports(&self, step: &str) -> Vec<String> {
        self.number(step).map(|index| self.ports_of(index)).unwrap_or_default()
    }

    fn ports_of(&self, index: usize) -> Vec<String> {
        let Place { element, node, .. } = &self.places[index];
        match (node.map(|node| &self.builder.graph.nodes[node]), element) {
            (Some(node), _) if node.is_sink() => Vec::new(),
            (Some(node), _) => node.ports.iter().map(|port| port.name.clone()).collect(),
            (None, Some(element)) => {
                element.spec.outputs.iter().filter(|it| it.for_each.is_none()).map(|it| it.name.clone()).collect()
            }
            (None, None) => vec![OUT.to_owned()],
        }
    }

    fn number(&self, step: &str) -> Result<usize, String> {
        self.numbers.get(step).copied().ok_or_else(|| format!("there is no step `{step}`"))
    }

    /// Reads `STEP` or `STEP.PORT`.
    fn source<'r>(&self, reference: &'r str) -> Result<(usize, &'r str), String> {
        // The label by which a sketched step goes may have a dot in it.
        let split = reference.split_once('.').filter(|_| !self.numbers.contains_key(reference));
        let (name, port) = split.unwrap_or((reference, OUT));
        let step = self.number(name)?;
        match self.places[step].element.is_some_and(|element| element.spec.outputs.is_empty()) {
            true => Err(format!("step `{name}` is a sink, so nothing can follow it")),
            false => Ok((step, port)),
        }
    }

    /// `None` where nothing is known of it.
    fn port(&self, (step, port): (usize, &str)) -> Option<PortId> {
        let node = self.places[step].node.filter(|node| !self.builder.graph.nodes[*node].is_sink())?;
        Some(PortId { node, port: self.builder.graph.nodes[node].ports.iter().position(|it| it.name == port)? })
    }

    /// For each step, whether it is this one or its events reach this one.
    fn upstream(&self, step: usize) -> Vec<bool> {
        let (mut found, mut open) = (vec![false; self.places.len()], vec![step]);
        while let Some(next) = open.pop() {
            if !std::mem::replace(&mut found[next], true) {
                open.extend(self.places[next].sources.iter().flatten().map(|(step, _)| step));
            }
        }
        found
    }
}
