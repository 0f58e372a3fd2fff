//! All that exists, as the planner looks it up.

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet, HashSet},
    sync::Arc,
};

use penstock_model::resources::{EventStreamSpec, Kind, NamedContext, PipelineSpec, Standby};

use crate::{
    Code, Dependencies, Diagnostic, Options, Outcome, Resource, ResourceId, Severity, Spec, checks,
    context::Context,
    knowledge::Knowledge,
    passes::{self, steps::Builder},
};

/// Parsed resources, and each namespace's knowledge. Planning one resource touches only what it uses.
#[derive(Clone, Default)]
pub struct Resources {
    all: BTreeMap<ResourceId, Arc<Resource>>,
    /// For each stream that is exported, the pipelines that say so.
    exporters: BTreeMap<ResourceId, BTreeSet<ResourceId>>,
    knowledge: BTreeMap<String, Knowledge>,
    built_in: Knowledge,
    /// The streams that take their fields from their class, as they are written.
    derived: BTreeMap<ResourceId, Arc<Resource>>,
}

impl Resources {
    /// Adds a resource, in place of any with its id.
    pub fn insert(&mut self, resource: impl Into<Arc<Resource>>) {
        let resource = resource.into();
        self.remove(&resource.id);
        for export in exports(&resource) {
            self.exporters.entry(export).or_default().insert(resource.id.clone());
        }
        let derived = self.with_derived_fields(&resource).map(Arc::new);
        self.derived.extend(derived.as_ref().map(|_| (resource.id.clone(), resource.clone())));
        self.all.insert(resource.id.clone(), derived.unwrap_or(resource));
    }

    /// A stream that leaves its fields to its class, with those that the knowledge has.
    fn with_derived_fields(&self, resource: &Resource) -> Option<Resource> {
        let (stream, knowledge) = (resource.stream()?, self.knowledge(&resource.id.namespace));
        let class = stream.defining_class()?;
        let fields = knowledge.term(class).map(|class| knowledge.fields_of(&class)).unwrap_or_default();
        let spec = Spec::Stream(EventStreamSpec { fields, ..stream.clone() }.into());
        Some(Resource { spec: Some(spec), ..resource.clone() })
    }

    pub fn remove(&mut self, id: &ResourceId) {
        self.derived.remove(id);
        for export in self.all.remove(id).iter().flat_map(|removed| exports(removed)) {
            if self.exporters.get_mut(&export).is_some_and(|pipelines| pipelines.remove(id) && pipelines.is_empty()) {
                self.exporters.remove(&export);
            }
        }
    }

    pub fn get(&self, id: &ResourceId) -> Option<&Resource> {
        self.all.get(id).map(Arc::as_ref)
    }

    /// By kind, namespace and name.
    pub fn iter(&self) -> impl Iterator<Item = &Resource> + Clone {
        self.all.values().map(Arc::as_ref)
    }

    /// Those of one kind in one namespace, by name.
    pub fn of_kind(&self, kind: Kind, namespace: &str) -> impl Iterator<Item = &Resource> + Clone + use<'_> {
        let first = ResourceId::new(kind, namespace, "");
        let following = self.all.range(first.clone()..).map(|(_, resource)| resource.as_ref());
        following.take_while(move |resource| resource.id.kind == kind && resource.id.namespace == first.namespace)
    }

    /// The element that a step in this namespace means.
    pub fn element(&self, namespace: &str, name: &str) -> Option<&Resource> {
        let of = |kind| self.get(&ResourceId::new(kind, namespace, name));
        of(Kind::PipelineElement).or_else(|| of(Kind::ClusterPipelineElement))
    }

    /// The elements that steps in this namespace can use.
    pub fn elements<'a>(&'a self, namespace: &'a str) -> impl Iterator<Item = &'a Resource> + Clone {
        let shadowed = move |name| self.get(&ResourceId::new(Kind::PipelineElement, namespace, name)).is_some();
        let shared = self.of_kind(Kind::ClusterPipelineElement, "").filter(move |element| !shadowed(&element.id.name));
        self.of_kind(Kind::PipelineElement, namespace).chain(shared)
    }

    pub fn set_knowledge(&mut self, namespace: &str, knowledge: Knowledge) {
        self.knowledge.insert(namespace.to_owned(), knowledge);
        let streams: Vec<_> = self.derived.values().filter(|it| it.id.namespace == namespace).cloned().collect();
        streams.into_iter().for_each(|stream| self.insert(stream));
    }

    pub(crate) fn all_knowledge(&self) -> impl Iterator<Item = (&String, &Knowledge)> {
        self.knowledge.iter()
    }

    /// Where none was set, only the built-in prefixes.
    pub fn knowledge(&self, namespace: &str) -> &Knowledge {
        self.knowledge.get(namespace).unwrap_or(&self.built_in)
    }

    /// The pipelines that export this stream.
    pub(crate) fn exporters(&self, stream: &ResourceId) -> impl Iterator<Item = &ResourceId> + use<'_> {
        self.exporters.get(stream).into_iter().flatten()
    }

    /// A pipeline with all the steps that it comes to: the user's own in their places, then those of its query.
    /// If that has errors, it is as it was written.
    pub fn lowered<'r>(&self, id: &ResourceId, spec: &'r PipelineSpec, options: &Options) -> Cow<'r, PipelineSpec> {
        let mut builder = Builder::new(Context::new(id, self.knowledge(&id.namespace)), self, options);
        passes::lowering::lower(spec, &mut builder).map_or(Cow::Borrowed(spec), |lowered| lowered.spec)
    }

    /// Checks a resource, which need not be one of these, and plans what it would run. Of a KnowledgeGraph only the
    /// form is checked here; building its [`Graph`](crate::knowledge::Graph) checks the content.
    pub fn plan(&self, resource: &Resource, options: &Options) -> Outcome {
        let derived = self.with_derived_fields(resource);
        let resource = derived.as_ref().unwrap_or(resource);
        let mut cx = Context::new(&resource.id, self.knowledge(&resource.id.namespace));
        let mut outcome = match &resource.spec {
            Some(Spec::Pipeline(spec)) => passes::plan_pipeline(spec, cx, self, options),
            Some(Spec::Stream(spec)) => passes::plan_stream(spec, cx, self, options),
            Some(Spec::Element(spec)) => {
                checks::element(spec, &mut cx);
                // A cluster element's terms are read with the prefixes of each namespace that uses it.
                let shared = resource.id.kind == Kind::ClusterPipelineElement;
                cx.diagnostics.retain(|diagnostic| !shared || diagnostic.code != Code::UnknownPrefix);
                let knowledge = (cx.has_read_terms && !shared).then(|| resource.id.namespace.clone());
                let dependencies =
                    Dependencies { knowledge: knowledge.into_iter().collect(), ..Dependencies::default() };
                Outcome { dependencies, ..outcome_of(cx.diagnostics) }
            }
            Some(Spec::Broker(spec)) => {
                checks::broker(spec, &mut cx);
                outcome_of(cx.diagnostics)
            }
            Some(Spec::Knowledge(_)) | None => {
                (cx.errors, cx.diagnostics) = (resource.diagnostics.len(), resource.diagnostics.clone());
                match &resource.draft {
                    Some(draft) => passes::plan_pipeline(draft, cx, self, options),
                    None => outcome_of(cx.diagnostics),
                }
            }
        };
        let mut seen = HashSet::new();
        outcome.diagnostics.retain(|diagnostic| seen.insert(diagnostic.clone()));
        if options.strict {
            outcome.diagnostics.iter_mut().for_each(|diagnostic| diagnostic.severity = Severity::Error);
        }
        if outcome.has_errors() {
            outcome.plan = None;
        }
        outcome
    }
}

fn outcome_of(diagnostics: Vec<Diagnostic>) -> Outcome {
    Outcome { diagnostics, ..Outcome::default() }
}

/// The streams that a pipeline exports.
pub(crate) fn exports(resource: &Resource) -> impl Iterator<Item = ResourceId> {
    resource.exports.iter().map(|name| ResourceId::new(Kind::EventStream, &resource.id.namespace, name))
}

/// The streams that a pipeline names: in its steps or its query, as standbys, or for its contexts.
pub fn streams_read(resource: &Resource) -> impl Iterator<Item = ResourceId> {
    let pipeline = resource.pipeline().or(resource.draft.as_ref());
    let steps = pipeline.into_iter().flat_map(|pipeline| &pipeline.steps);
    let states = pipeline.into_iter().flat_map(|pipeline| &pipeline.contexts).filter_map(NamedContext::stream);
    let named = steps.flat_map(|step| step.stream.iter().chain(step.standby.iter().flat_map(Standby::listed)));
    named
        .chain(&resource.queried)
        .map(String::as_str)
        .chain(states)
        .map(|stream| ResourceId::of_stream(&resource.id.namespace, stream))
}
