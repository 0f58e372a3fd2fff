//! Runs Penstock's elements.
//!
//! The `engine` is one task of a stage, and knows nothing of brokers or files. [`serve`] runs engines on
//! Kafka, in a pod; [`local`] runs one in the caller's process. Both put events in order by `time`, keep
//! `state` in the same form, and read and write the same [formats].

mod catalog;
pub mod connect;
mod dead_letter;
mod engine;
mod error;
pub mod formats;
pub mod gateway;
mod kafka;
pub mod local;
pub mod pipe;
mod pod;
mod state;
pub mod terminal;
mod time;
pub mod view;
mod wire;

pub use catalog::Catalog;
pub use dead_letter::{DeadLetter, Provenance, Reason};
pub use error::Error;
pub use pod::serve;
pub use wire::stable_hash;
