//! Python elements that keep nothing and see no arrays.

use penstock_sdk::{Batched, Event, Failure, Output, Setup, SetupError, Source, Time, timestamp_of};
use pyo3::intern;

use crate::{
    interpreter::{attach, failure},
    step::{Emitted, Step},
    values::to_datetime,
};

/// Python sees one event at a time. They come in batches only so that its lock is taken once for many.
pub struct EachEvent(Step);

impl Batched for EachEvent {
    type Results = Vec<Result<Emitted, Failure>>;

    fn new(setup: &Setup<'_>) -> Result<Self, SetupError> {
        Step::new(setup).map(Self)
    }

    fn on_batch(&mut self, events: &[Event<'_>]) -> Result<Self::Results, Failure> {
        let step = &self.0;
        attach(|py| {
            let result = |event| step.checked(step.call(intern!(py, "on_event"), (step.read(py, event)?,))?);
            Ok(events.iter().copied().map(result).collect())
        })
    }

    fn emit(&self, all: &Self::Results, index: usize, event: Event<'_>, out: &mut Output<'_>) -> Result<(), Failure> {
        let emitted = all[index].as_ref().map_err(Failure::clone)?;
        emitted.iter().try_for_each(|(port, computed)| out.emit(*port, event.values, computed))
    }
}

pub struct Polled(Step);

impl Source for Polled {
    fn new(setup: &Setup<'_>) -> Result<Self, SetupError> {
        Step::new(setup).map(Self)
    }

    fn poll(&mut self, now: Time, out: &mut Output<'_>) -> Result<(), Failure> {
        // A local run asks at the first of all times when it only wants to flush.
        if now == Time::MIN {
            return Ok(());
        }
        let emitted = attach(|py| {
            let now = to_datetime(py, timestamp_of(now)).map_err(|error| failure(py, error))?;
            self.0.checked(self.0.call(intern!(py, "poll"), (now,))?)
        });
        emitted?.iter().try_for_each(|(port, computed)| out.emit(*port, &[], computed))
    }
}
