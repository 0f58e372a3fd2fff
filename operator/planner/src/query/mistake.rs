//! What is wrong with a query, and where.

use std::{fmt::Display, ops::Range};

use crate::{Code, Diagnostic, ResourceId, Severity};

/// Bytes of the query.
pub type Span = Range<usize>;

/// An error without mistakes has been reported to the planner's context.
pub type Checked<T> = Result<T, Vec<Mistake>>;

#[derive(Clone, Debug)]
pub struct Mistake {
    pub severity: Severity,
    pub code: Code,
    pub span: Span,
    pub message: String,
    pub help: Option<String>,
}

pub fn mistake(code: Code, span: &Span, message: impl Display) -> Mistake {
    Mistake { severity: Severity::Error, code, span: span.clone(), message: message.to_string(), help: None }
}

pub fn invalid(span: &Span, message: impl Display) -> Mistake {
    mistake(Code::InvalidQuery, span, message)
}

pub fn unsupported(span: &Span, what: impl Display) -> Mistake {
    mistake(Code::UnsupportedSql, span, format!("{what} is not supported"))
}

/// All the values, or all the mistakes.
pub fn all<T>(results: impl IntoIterator<Item = Checked<T>>) -> Checked<Vec<T>> {
    let (mut values, mut mistakes) = (Vec::new(), None::<Vec<Mistake>>);
    for result in results {
        match result {
            Ok(value) => values.push(value),
            Err(found) => mistakes.get_or_insert_default().extend(found),
        }
    }
    mistakes.map_or(Ok(values), Err)
}

pub fn both<A, B>(first: Checked<A>, second: Checked<B>) -> Checked<(A, B)> {
    match (first, second) {
        (Ok(first), Ok(second)) => Ok((first, second)),
        (first, second) => Err(first.err().into_iter().chain(second.err()).flatten().collect()),
    }
}

impl Mistake {
    pub fn help(self, help: impl Display) -> Self {
        Self { help: Some(help.to_string()).filter(|help| !help.is_empty()), ..self }
    }

    pub fn warning(self) -> Self {
        Self { severity: Severity::Warning, ..self }
    }

    pub fn fail<T>(self) -> Checked<T> {
        Err(self.into())
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub fn report(self, text: &str, pipeline: &ResourceId) -> Diagnostic {
        let Self { severity, code, span, message, help } = self;
        let mut diagnostic =
            Diagnostic { severity, help, ..Diagnostic::error(code, pipeline.clone(), super::path(), message) };
        point(&mut diagnostic, text, &span);
        diagnostic
    }
}

impl From<Mistake> for Vec<Mistake> {
    fn from(mistake: Mistake) -> Self {
        vec![mistake]
    }
}

/// Makes a diagnostic one about these bytes of the query. Its message says where, for those who have no file.
pub fn point(diagnostic: &mut Diagnostic, text: &str, span: &Span) {
    let before = text.get(..span.start).unwrap_or_default();
    let line = before.matches('\n').count() + 1;
    let column = before.chars().rev().take_while(|c| *c != '\n').count() + 1;
    let Diagnostic { message, step, resource, .. } = &diagnostic;
    let subject = step.as_ref().map_or_else(|| format!("{resource}: "), |step| format!("step `{step}`: "));
    let bare = message.strip_prefix(&subject).unwrap_or(message);
    diagnostic.message = format!("{resource}: query line {line}, column {column}: {bare}");
    (diagnostic.path, diagnostic.at_key) = (super::path(), false);
    diagnostic.inner_span = Some(span.start..closed(text, span));
}

/// The parser's spans leave out closing brackets. This is the end with them.
fn closed(text: &str, span: &Span) -> usize {
    let inside = text.get(span.clone()).unwrap_or_default();
    let mut open = inside.matches('(').count().saturating_sub(inside.matches(')').count());
    let mut end = span.end;
    while let Some(rest) = text.get(end..).and_then(|rest| rest.trim_start().strip_prefix(')')).filter(|_| open > 0) {
        (end, open) = (text.len() - rest.len(), open - 1);
    }
    end
}
