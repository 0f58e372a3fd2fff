//! The engine through [`penstock_runtime::local`], with two small elements of its own.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod decoding;
mod rig;
mod state;
mod time;
mod until;
