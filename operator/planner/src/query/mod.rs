//! Compiles `spec.query`, which is SQL, to standard steps.
//!
//! [`source`] makes tokens of the text, and takes in what plain SQL lacks: names with hyphens, quantities, and the
//! clauses for windows. `sqlparser` reads the rest. Expressions become [`term`]s, which are CEL, and each SELECT
//! becomes a chain of steps. A step is checked as soon as it is made, which gives the next one its fields.

mod aggregates;
mod calls;
mod check;
mod clauses;
mod compiler;
mod conditions;
mod from;
mod functions;
mod grouping;
mod joins;
mod measures;
mod mistake;
mod names;
mod operators;
mod parse;
mod projection;
mod queries;
mod scalars;
mod scope;
mod select;
mod shape;
mod source;
mod term;
mod windows;

use std::thread;

use serde::Serialize;

pub(crate) use self::mistake::point;
use self::{compiler::Compiler, source::Source};
use crate::{
    Diagnostic, Path,
    passes::{lowering::Lowered, steps::Builder},
};

/// A chain of operators is a tree as deep as it is long, and `sqlparser` walks its trees by recursion.
const STACK_BYTES: usize = 128 << 20;

/// The streams that a query names, which are known without any other resource.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Streams {
    /// Each `NAME` or `NAMESPACE/NAME`.
    pub read: Vec<String>,
    pub exported: Vec<String>,
}

/// Also of a query with errors, as long as it can be split into words.
pub fn streams(text: &str) -> Streams {
    source::tokens(text).map(|tokens| names::join(text, tokens).1).unwrap_or_default()
}

/// Whether a query may compile to steps of this element.
pub(crate) fn may_use(element: &str) -> bool {
    let aggregates = ["window-aggregate", "session-aggregate", "batch-aggregate", "moving-aggregate"];
    ["filter", "compute", "rename", "project", "join", "union", "log"]
        .iter()
        .chain(&aggregates)
        .any(|it| *it == element)
}

fn path() -> Path {
    Path::spec().join("query")
}

pub(crate) fn lower(text: &str, lowered: &mut Lowered<'_>, builder: &mut Builder<'_, '_>) -> Option<()> {
    let (said, errors) = (builder.cx.diagnostics.len(), builder.cx.errors);
    let compile = || {
        let source = match Source::read(text) {
            Ok(source) => source,
            Err(mistakes) => return mistakes,
        };
        let mut compiler = Compiler::new(&source, lowered, builder);
        let result = parse::statements(&source).and_then(|statements| compiler.statements(&statements));
        compiler.warnings.into_iter().chain(result.err().unwrap_or_default()).collect()
    };
    let compiled = thread::scope(|scope| {
        thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, compile).ok()?.join().ok()
    });
    builder.forget_trials();

    let cx = &mut builder.cx;
    let mut found = cx.diagnostics.split_off(said);
    let mistakes = compiled.unwrap_or_else(|| mistake::invalid(&(0..0), "it could not be read").into());
    let has_failed = found.iter().any(Diagnostic::is_error) || mistakes.iter().any(|it| it.is_error());
    // Warnings about the steps come again when they are planned.
    found.retain(Diagnostic::is_error);
    lowered.lead_back(&mut found, cx.resource);
    found.extend(mistakes.into_iter().take(crate::limits::QUERY_ERRORS).map(|it| it.report(text, cx.resource)));
    found.sort_by_key(|it| it.inner_span.as_ref().map(|span| span.start));
    cx.errors = errors + found.iter().filter(|it| it.is_error()).count();
    cx.diagnostics.extend(found);
    (!has_failed).then_some(())
}
