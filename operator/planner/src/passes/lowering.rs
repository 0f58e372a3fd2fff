//! Turns a pipeline's query into ordinary steps.
//!
//! The user's steps keep their places, and those that are made come after them. A diagnostic about something that was
//! made is led back to the text that it was made from.

use std::{borrow::Cow, collections::HashMap, ops::Range};

use penstock_model::resources::{Export, PipelineSpec, Step};

use super::{graph::step_path, node::PortId, standbys::StandIns, steps::Builder};
use crate::{Code, Diagnostic, Path, ResourceId, query};

/// A pipeline that consists of steps alone.
pub struct Lowered<'s> {
    pub spec: Cow<'s, PipelineSpec>,
    /// For the path of each step or export that was made, the bytes of the query that it was made from.
    spans: HashMap<Vec<String>, Range<usize>>,
}

/// `None` if there are no steps to look at; the errors say why.
pub fn lower<'s>(spec: &'s PipelineSpec, builder: &mut Builder<'_, '_>) -> Option<Lowered<'s>> {
    let mut lowered = Lowered { spec: Cow::Borrowed(spec), spans: HashMap::new() };
    if let Some(text) = &spec.query {
        query::lower(text, &mut lowered, builder)?;
        let made = || lowered.spec.steps.iter().filter(|step| !is_settings(step)).map(|step| &step.name);
        let astray: Vec<_> = lowered.spec.steps.iter().enumerate().filter(|(_, step)| is_settings(step)).collect();
        for (index, Step { name, .. }) in &astray {
            let help = builder.cx.suggest(name, made(), "give it an `element`, or name one of");
            let message = format!("the query has no step `{name}` to which these settings could apply");
            builder.cx.error(Code::UnknownStep, &step_path(*index).join("name"), message).with_help(help);
        }
        astray.is_empty().then_some(())?;
    }
    Some(lowered)
}

/// Whether a step only says how the query's step of its name runs, as with `replicas` or `standby`.
pub fn is_settings(step: &Step) -> bool {
    let Step { stream, element, kind, r#where, from, with, .. } = step;
    stream.is_none() && element.is_none() && kind.is_none() && r#where.is_none() && from.is_empty() && with.is_empty()
}

impl Lowered<'_> {
    /// Adds a step, which must state its `from`, and returns its path. It takes the place of settings for it.
    pub fn push(&mut self, step: Step, span: &Range<usize>) -> Path {
        let written = self.spec.steps.iter().position(|it| it.name == step.name && is_settings(it));
        if let Some(index) = written {
            let it = &mut self.spec.to_mut().steps[index];
            (it.stream, it.element, it.from, it.with) = (step.stream, step.element, step.from, step.with);
            return step_path(index);
        }
        let path = step_path(self.spec.steps.len());
        self.spec.to_mut().steps.push(step);
        self.spans.insert(path.0.clone(), span.clone());
        path
    }

    pub fn export(&mut self, export: Export, span: &Range<usize>) {
        self.spans.insert(Path::spec().join("exports").join(self.spec.exports.len()).0, span.clone());
        self.spec.to_mut().exports.push(export);
    }

    /// Points the diagnostics about this pipeline at what the user wrote.
    pub fn lead_back(&self, diagnostics: &mut Vec<Diagnostic>, pipeline: &ResourceId) {
        diagnostics.retain_mut(|diagnostic| {
            let span = diagnostic.path.0.get(..3).and_then(|part| self.spans.get(part));
            let Some(span) = span.filter(|_| diagnostic.resource == *pipeline) else { return true };
            query::point(diagnostic, self.spec.query.as_deref().unwrap_or_default(), span);
            // The query has warned of these itself, and more exactly.
            !matches!(diagnostic.code, Code::BareNumber | Code::UnlistedValue)
        });
    }
}

impl Builder<'_, '_> {
    /// Adds a step ahead of its time, to learn what it emits.
    pub fn trial(&mut self, step: &Step, from: Vec<PortId>, path: &Path) -> Option<usize> {
        match (&step.stream, &step.element) {
            (Some(stream), _) => self.stream_step(step, stream, path),
            (None, name) => {
                let element = self.resolver.element(name.as_ref()?, path, &mut self.cx)?;
                self.expecting_standard(element.name, |builder| builder.element_step(step, element, Some(from), path))
            }
        }
    }

    pub fn forget_trials(&mut self) {
        self.start_over(StandIns::default());
    }
}
