//! The pipelines that a change to a stream or an export would break.

use crate::{Diagnostic, Options, Resource, ResourceId, Resources, resources::streams_read};

/// Whether a pipeline names this stream.
pub fn readers_of(stream: &ResourceId, reader: &Resource) -> bool {
    streams_read(reader).any(|read| read == *stream)
}

/// The errors that a pipeline gains; none if it was broken before.
pub fn broken_reader(reader: &Resource, before: &Resources, after: &Resources, options: &Options) -> Vec<Diagnostic> {
    let mut errors = after.plan(reader, options).diagnostics;
    errors.retain(Diagnostic::is_error);
    if !errors.is_empty() && before.plan(reader, options).has_errors() {
        errors.clear();
    }
    errors
}
