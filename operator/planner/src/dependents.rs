//! Which pipelines a change to a stream or to the knowledge would reach.

use std::collections::{BTreeMap, BTreeSet};

use penstock_model::schema;
use serde::Serialize;

use crate::{
    Options, Outcome, Resource, ResourceId, Resources, Spec, Workspace,
    knowledge::{Knowledge, Term},
    resources::exports,
};

/// A question that planning put to the knowledge, whatever the answer was.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lookup {
    Instance(Term),
    Fact {
        instance: Term,
        property: Term,
    },
    AllOf(Term),
    /// A property of every instance that has `by`.
    Column {
        by: Term,
        property: Term,
    },
}

/// What may be depended on.
pub enum Subject {
    Stream(ResourceId),
    /// An instance, a class or a property. With `property`, only that fact of an instance.
    Term {
        term: Term,
        property: Option<Term>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Dependent {
    pub pipeline: ResourceId,
    pub step: Option<String>,
    #[serde(flatten)]
    pub reliance: Reliance,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(tag = "how", rename_all = "camelCase")]
pub enum Reliance {
    Reads,
    Standby,
    /// It takes this property's value from the knowledge.
    Fact {
        property: String,
    },
    /// It names the instance, or asks for all of the class.
    Names,
    /// It reads a stream whose description has the term.
    Described {
        stream: String,
    },
    /// It reads a stream that is written by something that depends on the subject.
    Through {
        stream: String,
    },
}

impl Workspace {
    /// Also those that have errors, as far as planning gets with them.
    pub fn dependents(&self, subject: &Subject, options: &Options) -> Vec<Dependent> {
        let (outcomes, resources) = self.plan_pipelines(options);
        let mut found = BTreeSet::new();
        let mut readers = BTreeMap::<ResourceId, Vec<Dependent>>::new();
        for (id, outcome) in &outcomes {
            let dependent = |step, reliance| Dependent { pipeline: (*id).clone(), step, reliance };
            let asked = subject.among(outcome, resources.knowledge(&id.namespace));
            found.extend(asked.into_iter().map(|(step, reliance)| dependent(step, reliance)));
            for (stream, step, reliance) in resources.get(id).map(|it| readings(it, outcome)).unwrap_or_default() {
                readers.entry(stream).or_default().push(dependent(Some(step), reliance));
            }
        }

        let mut reached = Vec::new();
        for (stream, its) in &readers {
            if matches!(subject, Subject::Stream(id) if id == stream) {
                found.extend(its.iter().cloned());
            } else if subject.describes(stream, &resources) {
                let reliance = Reliance::Described { stream: stream.name.clone() };
                found.extend(its.iter().map(|it| Dependent { reliance: reliance.clone(), ..it.clone() }));
            } else if subject.feeds(stream, &resources, options) {
                reached.push(stream.clone());
            }
        }
        let written = |dependent: &Dependent| resources.get(&dependent.pipeline).into_iter().flat_map(exports);
        reached.extend(found.iter().flat_map(written));
        while let Some(stream) = reached.pop() {
            for reader in readers.remove(&stream).unwrap_or_default() {
                reached.extend(written(&reader));
                found.insert(Dependent { reliance: Reliance::Through { stream: stream.name.clone() }, ..reader });
            }
        }
        found.into_iter().collect()
    }
}

/// Each stream that a pipeline reads, with its step. Only a plan knows what `standby: any` stands for.
fn readings(pipeline: &Resource, outcome: &Outcome) -> BTreeSet<(ResourceId, String, Reliance)> {
    let reading = |stream: &str, step: &str, reliance| {
        (ResourceId::of_stream(&pipeline.id.namespace, stream), step.to_owned(), reliance)
    };
    let mut all = BTreeSet::new();
    for step in pipeline.pipeline().or(pipeline.draft.as_ref()).into_iter().flat_map(|spec| &spec.steps) {
        all.extend(step.stream.iter().map(|stream| reading(stream, &step.name, Reliance::Reads)));
        let listed = step.standby.iter().flat_map(|standby| standby.listed());
        all.extend(listed.map(|stream| reading(stream, &step.name, Reliance::Standby)));
    }
    for context in pipeline.pipeline().or(pipeline.draft.as_ref()).into_iter().flat_map(|spec| &spec.contexts) {
        all.extend(context.stream().map(|stream| reading(stream, &context.name, Reliance::Reads)));
    }
    let planned = outcome.plan.iter().flat_map(|plan| &plan.steps).filter(|step| !step.inserted);
    for stream in &pipeline.queried {
        let step = planned.clone().rfind(|step| step.stream.as_ref() == Some(stream));
        all.insert(reading(stream, step.map_or("query", |step| &step.name), Reliance::Reads));
    }
    for standbys in outcome.plan.iter().flat_map(|plan| &plan.standbys) {
        all.extend(standbys.streams.iter().skip(1).map(|it| reading(&it.stream, &standbys.step, Reliance::Standby)));
    }
    all
}

impl Subject {
    /// The look-ups whose answers it is part of, each with its step.
    fn among(&self, outcome: &Outcome, knowledge: &Knowledge) -> Vec<(Option<String>, Reliance)> {
        let Self::Term { term, property: only } = self else { return Vec::new() };
        let is_meant = |asked: &Term| only.is_none() && knowledge.is_a(term, asked);
        let fact = |is_of_term: bool, property: &Term| {
            let is_wanted = is_of_term && only.as_ref().is_none_or(|only| knowledge.is_a(only, property));
            (is_wanted || is_meant(property)).then(|| Reliance::Fact { property: knowledge.compact(property) })
        };
        let reliance = |lookup: &Lookup| match lookup {
            Lookup::Instance(asked) | Lookup::AllOf(asked) => is_meant(asked).then_some(Reliance::Names),
            Lookup::Fact { instance, property } => fact(instance == term, property),
            Lookup::Column { by, property } => fact(!knowledge.facts(term, by).is_empty(), property),
        };
        let lookups = outcome.dependencies.lookups.iter();
        lookups.filter_map(|(step, lookup)| Some((step.clone(), reliance(lookup)?))).collect()
    }

    fn describes(&self, stream: &ResourceId, resources: &Resources) -> bool {
        let Self::Term { term, property: None } = self else { return false };
        let Some(Spec::Stream(spec)) = resources.get(stream).and_then(|it| it.spec.as_ref()) else { return false };
        let meanings = schema::walk(&spec.fields).into_iter().filter_map(|(_, field)| field.means.as_ref());
        let knowledge = resources.knowledge(&stream.namespace);
        let mut terms = meanings.chain(&spec.observes).chain(&spec.event_type);
        terms.any(|text| knowledge.term(text).is_ok_and(|it| knowledge.is_a(&it, term)))
    }

    /// Whether the parameters of a stream's adapter come from it.
    fn feeds(&self, stream: &ResourceId, resources: &Resources, options: &Options) -> bool {
        let has_adapter = |it: &&Resource| matches!(&it.spec, Some(Spec::Stream(spec)) if spec.adapter.is_some());
        let fed = resources.get(stream).filter(has_adapter);
        fed.is_some_and(|it| {
            !self.among(&resources.plan(it, options), resources.knowledge(&stream.namespace)).is_empty()
        })
    }
}
