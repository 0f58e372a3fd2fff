//! The planner through its public interface, with the standard catalog's descriptions.

mod connectors;
mod dependents;
mod drafts;
mod errors;
mod exports;
mod first_release;
mod independence;
mod invocations;
mod limits;
mod parameters;
mod placement;
mod properties;
mod qualities;
mod runtimes;
mod schemas;
mod slips;
mod stages;
mod standbys;
mod suggest;
mod support;
