//! Penstock's connectors: the protocols other than its own Kafka, and the elements that speak to other servers.
//!
//! They are an image of their own, so that their client libraries weigh on no other pod. What they have in common,
//! backing off, health, dead letters and commits, is in [`penstock_runtime::connect`].

mod adapting;
mod elements;
mod enrichment;
mod io;
mod notification;
mod postgres;
mod protocols;
pub mod reading;
mod storing;

use penstock_runtime::Catalog;
use penstock_standard::Description;

/// Browsing an OPC UA server, as `penstock infer` does.
pub mod opc_ua {
    pub use crate::elements::opc_ua::{Access, Browsed, Security, Variable, browse};
}

/// The standard elements, and all connectors.
pub fn catalog() -> Catalog {
    protocols::add_to(elements::add_to(penstock_standard::catalog()))
}

/// The texts of all that [`catalog`] has.
pub fn descriptions() -> impl Iterator<Item = &'static Description> + Clone {
    penstock_standard::descriptions().iter().chain(elements::DESCRIPTIONS)
}
