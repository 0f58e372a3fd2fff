//! Compiles `spec.query`, which is SQL, to standard steps.

use std::ops::Range;

use crate::{
    Diagnostic, Path,
    passes::{lowering::Lowered, steps::Builder},
};

/// The streams that a query names, which are known without any other resource.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Streams {
    /// Each `NAME` or `NAMESPACE/NAME`.
    pub read: Vec<String>,
    pub exported: Vec<String>,
}

pub fn streams(_text: &str) -> Streams {
    Streams::default()
}

pub(crate) fn lower(_text: &str, _lowered: &mut Lowered<'_>, builder: &mut Builder<'_, '_>) -> Option<()> {
    builder.cx.invalid(&Path::spec().join("query"), "it cannot be compiled");
    None
}

pub(crate) fn point(diagnostic: &mut Diagnostic, _text: &str, span: &Range<usize>) {
    (diagnostic.path, diagnostic.inner_span) = (Path::spec().join("query"), Some(span.clone()));
}
