//! Turns what a pipeline says in other ways, such as a query, into ordinary steps.
//!
//! The user's steps keep their places, and those that are made come after them. A diagnostic about something that was
//! made is led back to the text that it was made from.

use std::{borrow::Cow, collections::HashMap, ops::Range};

use penstock_model::resources::{PipelineSpec, Step};

use super::{graph::step_path, steps::Builder};
use crate::{Diagnostic, Path, query};

/// A pipeline that consists of steps alone.
pub struct Lowered<'s> {
    pub spec: Cow<'s, PipelineSpec>,
    written: HashMap<Vec<String>, Written>,
}

/// What a part of a lowered pipeline was made from.
pub enum Written {
    /// All that is said about the part is about this value.
    At(Path),
    /// The part is a copy of this value, so a path that goes further in holds there too.
    CopyOf(Path),
    /// These bytes of `spec.query`.
    InQuery(Range<usize>),
}

/// `None` if there are no steps to look at; the errors say why.
pub fn lower<'s>(spec: &'s PipelineSpec, builder: &mut Builder<'_, '_>) -> Option<Lowered<'s>> {
    let mut lowered = Lowered { spec: Cow::Borrowed(spec), written: HashMap::new() };
    if let Some(text) = &spec.query {
        query::lower(text, &mut lowered, builder)?;
    }
    Some(lowered)
}

impl Lowered<'_> {
    /// Adds a step, which must state its `from`, and returns its path.
    pub fn push(&mut self, step: Step, written: Written) -> Path {
        let path = step_path(self.spec.steps.len());
        self.spec.to_mut().steps.push(step);
        self.trace(path.clone(), written);
        path
    }

    /// Says where the part at `path` comes from. Of several that hold for a diagnostic, the innermost counts.
    pub fn trace(&mut self, path: Path, written: Written) {
        self.written.insert(path.0, written);
    }

    /// Points a diagnostic about this pipeline at what the user wrote.
    pub fn lead_back(&self, diagnostic: &mut Diagnostic) {
        if self.follow(diagnostic) {
            // What was made may have been made from a step of the query.
            self.follow(diagnostic);
        }
    }

    fn follow(&self, diagnostic: &mut Diagnostic) -> bool {
        let path = &diagnostic.path.0;
        let found = (1..=path.len()).rev().find_map(|length| Some((self.written.get(&path[..length])?, length)));
        let Some((written, length)) = found else { return false };
        match written {
            Written::At(origin) => (diagnostic.path, diagnostic.at_key) = (origin.clone(), false),
            Written::CopyOf(origin) => diagnostic.path = Path([&origin.0, &path[length..]].concat()),
            Written::InQuery(span) => query::point(diagnostic, self.spec.query.as_deref().unwrap_or_default(), span),
        }
        true
    }
}
