//! The planner through its public interface, with the standard catalog's descriptions.

mod connectors;
mod contexts;
mod dependents;
mod drafts;
mod errors;
mod exports;
mod first_release;
mod independence;
mod invocations;
mod limits;
mod narrowing;
mod ontologies;
mod optimiser;
mod parameters;
mod patterns;
mod placement;
mod properties;
mod qualities;
mod queries;
mod runtimes;
mod schemas;
mod slips;
mod stages;
mod standbys;
mod suggest;
mod support;
