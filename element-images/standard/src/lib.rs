//! Penstock's standard catalog of elements.

mod aggregate;
mod areas;
mod band;
mod circles;
mod elements;
mod example;
mod extent;
mod latest;
mod membership;
mod pausing;
mod ports;
mod relay;
mod schedule;
mod sparql;
mod sphere;

pub use elements::{catalog, descriptions};
pub use example::Example;
pub use relay::Relay;

/// The texts that come with an element.
#[derive(Clone, Copy, Debug)]
pub struct Description {
    pub name: &'static str,
    /// Its ClusterPipelineElement, as YAML.
    pub manifest: &'static str,
    /// Its [`Example`], as YAML.
    pub example: &'static str,
}
