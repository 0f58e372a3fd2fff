//! What the planner has to say about a manifest.

use std::{fmt, ops::Range};

use penstock_model::resources::Kind;
use serde::Serialize;

use crate::{Code, ResourceId, knowledge::Problem};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Severity {
    Error,
    Warning,
    /// Worth knowing, and no fault: `--strict` leaves it alone.
    Note,
}

/// One error or warning, with the place in a manifest that causes it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Diagnostic {
    pub severity: Severity,
    pub code: Code,
    /// A whole sentence, which names the step if there is one.
    pub message: String,
    /// How to put it right.
    pub help: Option<String>,
    pub step: Option<String>,
    pub resource: ResourceId,
    /// The resource's place among the documents of a [`Workspace`](crate::Workspace).
    #[serde(skip)]
    pub document: Option<usize>,
    /// From the document's root. Where the last keys are missing from the document, the nearest that is there is meant.
    pub path: Path,
    /// It is about the last key of `path`, not about that key's value.
    #[serde(skip)]
    pub at_key: bool,
    /// The line inside the text at `path`, from 1, if that text is a document of its own.
    #[serde(skip)]
    pub inner_line: Option<u32>,
    /// The bytes of the text at `path` that it is about.
    #[serde(skip)]
    pub inner_span: Option<Range<usize>>,
    /// It may go away, with no edit to this resource, when something else is applied.
    pub waiting: bool,
}

impl Diagnostic {
    /// The help for a value that YAML has read as no text. Whoever has the file can say more exactly what to write.
    pub const QUOTE_IT: &str = "put it in quotes";

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// A problem of one of a namespace's KnowledgeGraphs.
    pub fn of_knowledge(namespace: &str, problem: Problem) -> Self {
        let resource = ResourceId::new(Kind::KnowledgeGraph, namespace, &problem.graph);
        let code = problem.code.parse().unwrap_or(Code::InvalidManifest);
        let message = format!("{resource}: {}", problem.message);
        Self {
            help: problem.help,
            inner_line: problem.line,
            waiting: code == Code::UnknownPrefix,
            ..Self::error(code, resource, Path(problem.path), message)
        }
    }

    pub(crate) fn error(code: Code, resource: ResourceId, path: Path, message: String) -> Self {
        Self {
            severity: Severity::Error,
            code,
            message,
            help: None,
            step: None,
            resource,
            document: None,
            path,
            at_key: false,
            inner_line: None,
            inner_span: None,
            waiting: false,
        }
    }

    pub(crate) fn with_help(&mut self, help: impl Into<Option<String>>) -> &mut Self {
        self.help = help.into();
        self
    }

    pub(crate) fn advise(&mut self, help: &str) -> &mut Self {
        self.with_help(help.to_owned())
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let severity = format!("{:?}", self.severity).to_lowercase();
        write!(f, "{severity}[{}]: {}", self.code, self.message)?;
        self.help.iter().try_for_each(|help| write!(f, "; {help}"))
    }
}

/// The way to a value in a document: keys, and positions in lists as decimal text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Path(pub Vec<String>);

impl Path {
    pub(crate) fn spec() -> Self {
        Self::default().join("spec")
    }

    #[must_use]
    pub(crate) fn join(&self, segment: impl ToString) -> Self {
        Self(self.0.iter().cloned().chain([segment.to_string()]).collect())
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, segment) in self.0.iter().enumerate() {
            match segment.parse::<usize>() {
                Ok(position) => write!(f, "[{position}]")?,
                Err(_) if index == 0 => f.write_str(segment)?,
                Err(_) => write!(f, ".{segment}")?,
            }
        }
        Ok(())
    }
}
