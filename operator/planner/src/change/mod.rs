//! What an edit does to a running pipeline, and to those that read it.
//!
//! The controller acts on this comparison, and the webhook and `penstock diff` tell of it beforehand.

mod applied;
mod comparison;
mod effects;
mod positions;
mod readers;
#[cfg(test)]
mod tests;

pub use applied::{Applied, AppliedEnd, AppliedInput, AppliedStage, AppliedState};
pub use comparison::{Change, Drain};
pub use effects::{Effect, EffectKind};

use crate::{Resource, ResourceId, passes::contexts, query, resources::streams_read};

/// Whether a pipeline names this stream.
pub fn is_read_by(stream: &ResourceId, reader: &Resource) -> bool {
    streams_read(reader).any(|read| read == *stream)
}

/// Whether a pipeline's step, or a stream's adapter, names an element.
pub fn runs_element(user: &Resource, name: &str) -> bool {
    let steps = user.pipeline().into_iter().flat_map(|pipeline| &pipeline.steps);
    let adapter = user.stream().and_then(|stream| Some(&stream.adapter.as_ref()?.element));
    steps.filter_map(|step| step.element.as_ref()).chain(adapter).any(|element| element == name)
        || user.pipeline().is_some_and(|pipeline| pipeline.query.is_some()) && query::may_use(name)
        || user.pipeline().is_some_and(|pipeline| !pipeline.contexts.is_empty()) && contexts::may_use(name)
}

fn quoted<T: std::fmt::Display>(names: impl IntoIterator<Item = T>) -> String {
    crate::wording::list(names, "and")
}
