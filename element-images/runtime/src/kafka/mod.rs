//! Runs a stage on Kafka: a consumer group shares out the tasks, and each task commits in its own transactions.

mod access;
mod bulk;
mod clients;
mod ends;
mod group;
mod ingest;
mod outputs;
mod pacing;
mod publisher;
mod reader;
mod rebuild;
mod records;
mod refusals;
mod restore;
mod shuffle;
mod task;
mod writer;

pub(crate) use access::Access;
pub use bulk::headers_of;
pub(crate) use bulk::{Span, partition_for};
pub(crate) use ends::{Ends, Surveyor, unusable};
pub(crate) use group::run_stage;
pub(crate) use publisher::Publisher;
pub(crate) use reader::unless_transient;
pub(crate) use refusals::Refusals;
pub(crate) use writer::LARGEST_RECORD;
