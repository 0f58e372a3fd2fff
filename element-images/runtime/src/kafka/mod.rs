//! Runs a stage on Kafka: a consumer group shares out the tasks, and each task commits in its own transactions.

mod bulk;
mod clients;
mod ends;
mod group;
mod outputs;
mod pacing;
mod publisher;
mod reader;
mod restore;
mod shuffle;
mod task;
mod writer;

pub(crate) use ends::{Ends, Surveyor};
pub(crate) use group::run_stage;
pub(crate) use publisher::Publisher;
