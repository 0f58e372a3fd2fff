//! How events are written in records and files.

pub mod csv;
pub mod decoder;
pub mod json;
pub(crate) mod native;
mod reader;
mod scalar;
mod scan;
pub mod timestamp;
mod writer;

pub use self::{reader::Reader, writer::Writer};
