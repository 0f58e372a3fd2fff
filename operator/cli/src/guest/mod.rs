//! Runs somebody's element on this machine as a cluster would, for `penstock run`, `test` and `element verify`.

mod kafka;
mod pod;
mod program;
mod stage;
mod steps;

pub use self::{
    kafka::{Kafka, Received, Topics},
    pod::Pod,
    program::Program,
    stage::{alone, bare_format},
    steps::{Guests, Hosting, LocalElement, parse_element},
};
