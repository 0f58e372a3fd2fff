//! Tests of the standard catalog, through the real planner and runtime.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod every_element;
mod harness;
mod optimiser;
mod plain;
mod shown;
mod simulator;
mod sparql;
mod stateless;
