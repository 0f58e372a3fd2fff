//! How events are written in records and files.

mod avro;
pub mod csv;
pub mod decoder;
pub mod files;
pub(crate) mod guard;
pub mod json;
pub mod message;
pub mod native;
mod packed;
pub(crate) mod promise;
mod protobuf;
mod rdf;
mod reader;
mod scalar;
mod scan;
mod schemas;
mod shape;
#[cfg(test)]
mod tests;
mod thrift;
pub mod timestamp;
mod transcript;
mod typed;
mod writer;
mod xml;

pub use self::{reader::Reader, scalar::widened, schemas::schema, writer::Writer};
