//! What an edit does to a running pipeline, and to those that read it.
//!
//! The controller acts on this comparison, and the webhook and `penstock diff` tell of it beforehand.

mod applied;
mod comparison;
mod effects;
mod readers;
#[cfg(test)]
mod tests;

pub use applied::{Applied, AppliedEnd, AppliedInput, AppliedStage, AppliedState};
pub use comparison::{Change, Drain};
pub use effects::{Effect, EffectKind};
pub use readers::{broken_reader, readers_of};

fn quoted<T: std::fmt::Display>(names: impl IntoIterator<Item = T>) -> String {
    crate::wording::list(names, "and")
}
