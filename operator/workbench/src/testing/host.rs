//! What a test needs of the command line, which alone can run somebody's element as a program.

use anyhow::Result;
use penstock_model::invocation::Invocation;
use penstock_planner::PipelinePlan;
use penstock_runtime::local::Local;
use penstock_sdk::Time;

use crate::project::{Project, Sources};

pub trait Host {
    /// Adds the descriptions that only the programs have.
    fn describe(&self, project: Project, sources: &Sources) -> Result<Project>;

    /// Starts the programs that the pipeline uses. In `whole`, their steps give way to further inputs.
    fn start(&self, project: &Project, pipeline: &PipelinePlan, whole: &mut Invocation) -> Result<Box<dyn Guests>>;
}

/// The programs of one test. They end when this is dropped.
pub trait Guests {
    fn connect(&mut self, local: &mut Local) -> Result<()>;

    /// Takes all that waits for them through them, when the streams have come to `time`. `clock` is the test's.
    fn come_to(&mut self, local: &mut Local, time: Time, clock: Time) -> Result<()>;
}
