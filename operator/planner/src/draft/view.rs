//! A draft's steps with their fields, and what is wrong with them.

use std::{collections::HashSet, sync::Arc};

use penstock_model::{resources::Step, schema::Field};
use serde::Serialize;

use super::{Draft, UNCONNECTED, words};
use crate::{
    Code, Diagnostic, PlannedStep,
    passes::{lowering::is_settings, summary},
};

#[derive(Clone, Debug, Serialize)]
pub struct DraftStep {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub element: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stream: Option<String>,
    /// Why the planner put it in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inserted: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compiled: Option<Compiled>,
    /// Each `STEP.PORT` that it reads. Like `outputs`, it is empty while an input is not known.
    pub from: Vec<String>,
    pub outputs: Vec<DraftPort>,
}

/// A step that the query comes to.
#[derive(Clone, Debug, Serialize)]
pub struct Compiled {
    /// As a manifest would have it.
    pub step: Step,
    /// The stream that an INSERT INTO makes of it.
    pub exported: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct DraftPort {
    pub name: String,
    pub fields: Arc<[Field]>,
    /// Nothing that decides its fields is missing or wrong.
    pub complete: bool,
}

/// A diagnostic, in the words of an editor that shows it at its step.
#[derive(Clone, Debug)]
pub struct Remark {
    pub diagnostic: Diagnostic,
    /// The way to the value from its step.
    pub at: Vec<String>,
    /// Something is only not filled in or connected yet.
    pub is_unfinished: bool,
}

impl Draft<'_> {
    /// The steps, with those that the planner inserts, and the remarks. A draft without errors has a plan.
    pub fn view(&self) -> (Vec<DraftStep>, Vec<Remark>) {
        let graph = &self.builder.graph;
        let outcome = self.library.resources.plan(self.resource, &self.library.options);
        let planned = outcome.plan.map_or_else(|| summary::steps(graph), |plan| plan.steps);
        let ports = graph.nodes.iter().flat_map(|node| node.ports.iter().map(move |port| (node, port)));
        let partial: HashSet<_> =
            ports.filter(|(_, port)| port.offer.is_partial).map(|(node, port)| (&node.name, &port.name)).collect();
        let known = |step: &PlannedStep| DraftStep {
            name: step.name.clone(),
            element: step.element.clone(),
            stream: step.stream.clone(),
            inserted: step.inserted.then(|| words::why_inserted(step)),
            compiled: self.compiled(&step.name),
            from: step.from.clone(),
            outputs: (step.outputs.iter())
                .map(|(name, output)| DraftPort {
                    name: name.clone(),
                    fields: output.fields.clone(),
                    complete: !partial.contains(&(&step.name, name)),
                })
                .collect(),
        };
        let dark = self.spec.steps.iter().zip(&self.places).filter(|(_, place)| place.node.is_none());
        let dark = dark.map(|(step, _)| DraftStep {
            name: step.name.clone(),
            element: step.element.clone(),
            stream: step.stream.clone(),
            inserted: None,
            compiled: self.compiled(&step.name),
            from: Vec::new(),
            outputs: Vec::new(),
        });
        (planned.iter().map(known).chain(dark).collect(), self.remarks(outcome.diagnostics))
    }

    fn compiled(&self, name: &str) -> Option<Compiled> {
        let index = self.numbers.get(name).filter(|_| self.spec.steps.len() > self.written.0)?;
        let written = self.resource.pipeline().or(self.resource.draft.as_ref()).and_then(|it| it.steps.get(*index));
        let step =
            (*index >= self.written.0 || written.is_some_and(is_settings)).then(|| self.spec.steps[*index].clone())?;
        let exported = self.spec.exports[self.written.1..].iter().find(|export| export.step == name);
        Some(Compiled { step, exported: exported.map(|export| export.r#as.clone()) })
    }

    /// A plan says nothing about the input of a step behind a broken one, so the lenient graph adds that.
    fn remarks(&self, of_plan: Vec<Diagnostic>) -> Vec<Remark> {
        let further = self.builder.cx.diagnostics.iter().filter(|it| !self.may_follow_from_gap(it)).cloned();
        // Of a query's steps, and of all behind a broken one, the plan has said what there is to say.
        let is_broken = self.spec.query.is_some() && self.spec.steps.len() == self.written.0;
        let further = further.filter(|it| !is_broken && self.place_of(it).is_none_or(|(at, _)| at < self.written.0));
        let mut seen = HashSet::new();
        let all = of_plan.into_iter().chain(further).filter(|it| seen.insert((it.path.clone(), it.message.clone())));
        all.map(|diagnostic| self.remark(diagnostic)).collect()
    }

    fn place_of<'d>(&self, diagnostic: &'d Diagnostic) -> Option<(usize, &'d [String])> {
        let [_, steps, index, at @ ..] = diagnostic.path.0.as_slice() else { return None };
        let is_own = steps == "steps" && diagnostic.resource == self.resource.id;
        Some((index.parse().ok().filter(|index| is_own && *index < self.places.len())?, at))
    }

    fn may_follow_from_gap(&self, diagnostic: &Diagnostic) -> bool {
        use Code::*;
        let Some((step, _)) = self.place_of(diagnostic) else { return false };
        let mut ports = self.places[step].sources.iter().flatten().filter_map(|source| self.port(*source));
        matches!(diagnostic.code, UnknownField | MissingField | TypeMismatch | KeyMismatch | BoundByType)
            && ports.any(|port| self.builder.graph.offer(port).is_partial)
    }

    fn remark(&self, mut diagnostic: Diagnostic) -> Remark {
        let (index, at) = self.place_of(&diagnostic).map(|(index, at)| (index, at.to_vec())).unzip();
        let (step, at) = (index.map(|index| &self.spec.steps[index]), at.unwrap_or_default());
        let input = at.get(1).and_then(|input| input.parse::<usize>().ok()).filter(|_| at[0] == "from");
        let is_loose =
            step.zip(input).and_then(|(step, input)| step.from.get(input)).is_some_and(|it| it == UNCONNECTED);
        let reworded = match diagnostic.code {
            Code::UnknownStep if is_loose => {
                let inputs = index.and_then(|index| self.places[index].element).map_or(&[][..], |it| &it.spec.inputs);
                let named = input.and_then(|input| inputs.get(input)).filter(|_| inputs.len() > 1);
                Some(format!(
                    "its input{} is not connected",
                    named.map(|it| format!(" `{}`", it.name)).unwrap_or_default()
                ))
            }
            Code::Sketch => Some("it is only a sketch, so the pipeline cannot run yet".to_owned()),
            Code::NoSink => Some("nothing comes out of it yet: add a sink, or save a step as a stream".to_owned()),
            Code::AmbiguousField => at.last().map(|name| format!("choose a field for `{name}`")),
            _ => None,
        };
        let is_unfinished = reworded.is_some() || diagnostic.code == Code::MissingParameter;
        if let Some(message) = reworded {
            (diagnostic.message, diagnostic.help) = (message, None);
        }
        diagnostic.step = step.map(|step| step.name.clone()).or(diagnostic.step);
        let own = [diagnostic.step.as_ref().map(|step| format!("step `{step}`: ")), Some(format!("{}: ", self.id()))];
        let bare = own.iter().flatten().find_map(|start| diagnostic.message.strip_prefix(start));
        diagnostic.message = words::sentence(bare.unwrap_or(&diagnostic.message), self.builder.cx.knowledge);
        diagnostic.help = diagnostic.help.map(|help| words::sentence(&help, self.builder.cx.knowledge));
        Remark { diagnostic, at, is_unfinished }
    }
}
