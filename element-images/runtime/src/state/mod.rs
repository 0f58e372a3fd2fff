//! State that outlives a task: tables that know what changed, and the log that stores them in a compacted topic.

mod log;
mod slots;
mod table;

pub use log::{Log, Taker};
pub use table::{Id, Row, Stored, Table, Whole};
