//! Runs somebody's element on this machine as a cluster would, for `penstock run` and `penstock element verify`.

mod kafka;
mod pod;
mod program;
mod stage;

pub use self::{
    kafka::{Kafka, Received, Topics},
    pod::Pod,
    program::Program,
    stage::{alone, bare_format},
};
