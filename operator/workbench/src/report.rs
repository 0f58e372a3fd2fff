//! Errors and warnings about manifests, for people and as JSON.

use std::{
    io::{self, IsTerminal, Write},
    ops::Range,
    path::Path,
};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use penstock_planner::{Code, Diagnostic, ResourceId, Severity};
use serde::Serialize;

use crate::{
    manifests::{self, Source},
    words::{counted, printable},
};

/// A longer line, such as that of a whole JSON document, is not shown.
const MAX_SHOWN_BYTES: usize = 1_000;

/// A diagnostic with its place in a file.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub severity: Severity,
    pub code: Code,
    pub message: String,
    pub help: Option<String>,
    pub step: Option<String>,
    pub file: Option<String>,
    pub line: Option<usize>,
    pub column: Option<usize>,
    pub resource: Option<ResourceId>,
    /// The way to the value from the resource's root, such as `spec.steps[2].with`.
    pub path: Option<String>,
    #[serde(skip)]
    pub excerpt: Option<Excerpt>,
}

#[derive(Clone, Debug)]
pub struct Excerpt {
    line: String,
    marked: Range<usize>,
}

impl From<Diagnostic> for Finding {
    fn from(Diagnostic { severity, code, message, help, step, resource, path, .. }: Diagnostic) -> Self {
        let (resource, path) = (Some(resource), Some(path.to_string()));
        Self { severity, code, step, resource, path, ..Self::error(message, help) }
    }
}

impl Finding {
    pub fn error(message: String, help: Option<String>) -> Self {
        Self {
            severity: Severity::Error,
            code: Code::InvalidManifest,
            message,
            help,
            step: None,
            file: None,
            line: None,
            column: None,
            resource: None,
            path: None,
            excerpt: None,
        }
    }

    pub fn of_file(path: &Path, message: String, help: Option<String>) -> Self {
        Self { file: Some(manifests::name(path)), ..Self::error(message, help) }
    }

    /// Points it at these bytes, as far as they are on one line.
    pub fn at(self, source: &Source, span: Range<usize>) -> Self {
        let (number, column) = source.position(span.start);
        let bytes = source.line(number);
        let excerpt = source.text.get(bytes.clone()).filter(|line| line.len() <= MAX_SHOWN_BYTES).map(|line| {
            let start = line.floor_char_boundary(span.start - bytes.start);
            let end = line[..line.floor_char_boundary(span.end.saturating_sub(bytes.start))].trim_end().len();
            Excerpt { line: line.into(), marked: start..end.max(start) }
        });
        Self { file: Some(source.name.clone()), line: Some(number), column: Some(column), excerpt, ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub fn render(&self, renderer: &Renderer) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let mut group = Group::with_title(level.primary_title(&self.message).id(self.code.as_str()));
        group = match (&self.file, self.line.zip(self.column), &self.excerpt) {
            (Some(file), Some((number, _)), Some(Excerpt { line, marked })) => {
                let snippet = Snippet::source(line).path(file).line_start(number);
                group.element(snippet.annotation(AnnotationKind::Primary.span(marked.clone())))
            }
            (Some(file), Some((line, column)), None) => {
                group.element(Origin::path(file).line(line).char_column(column))
            }
            (Some(file), None, _) => group.element(Origin::path(file)),
            (None, ..) => group.elements(self.resource.iter().map(|ResourceId { kind, name, .. }| {
                Origin::path(format!("{kind} {name}, at {}", self.path.as_deref().unwrap_or_default()))
            })),
        };
        let help = self.help.iter().map(|help| Level::HELP.message(help.chars().map(printable).collect::<String>()));
        renderer.render(&[group.elements(help)])
    }
}

pub fn has_errors(findings: &[Finding]) -> bool {
    findings.iter().any(Finding::is_error)
}

/// Writes them to standard error, in the manner of rustc.
pub fn show(findings: &[Finding]) {
    let is_coloured = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|set| set.is_empty());
    let renderer = if is_coloured { Renderer::styled() } else { Renderer::plain() };
    let mut stderr = io::BufWriter::new(io::stderr().lock());
    // If nobody reads them, the exit status still tells.
    let _ = findings.iter().try_for_each(|finding| writeln!(stderr, "{}\n", finding.render(&renderer)));
    if let Some(first) = findings.iter().find(|finding| finding.is_error()) {
        let _ = writeln!(stderr, "{}. For more, try `penstock explain {}`.", tally(findings), first.code);
    }
}

/// `2 errors, 1 warning`.
pub fn tally(findings: &[Finding]) -> String {
    let count = |severity| findings.iter().filter(|finding| finding.severity == severity).count();
    format!("{}, {}", counted(count(Severity::Error), "error"), counted(count(Severity::Warning), "warning"))
}

/// Why a valid plan cannot run on a cluster. A Broker that is missing from the files may well be there.
pub fn obstacles(plan: &penstock_planner::PipelinePlan) -> Option<String> {
    (!plan.cannot_run.is_empty() && !plan.waits_for_broker)
        .then(|| format!("`{}` cannot run on a cluster: {}", plan.name, plan.cannot_run.join("; ")))
}
