//! Steps that keep nothing: plain elements and sources.

use penstock_sdk::{Batch, Element, Event, Output, Setup, SetupError, Source, Stamp};

use super::{Operator, step::Work};
use crate::{dead_letter, formats::json::Encoder, time::Progress};

pub struct StatelessStep<E>(E);

impl<E: Element> StatelessStep<E> {
    pub fn new(setup: &Setup<'_>) -> Result<Self, SetupError> {
        check(setup)?;
        E::new(setup).map(Self)
    }
}

pub(super) fn check(setup: &Setup<'_>) -> Result<(), SetupError> {
    if setup.step.state.is_some() || setup.step.inputs.len() != 1 {
        let why = "its description has `state` or several inputs, so it must be written as `Stateful`";
        return Err(SetupError::Invalid(why.to_owned()));
    }
    Ok(())
}

impl<E: Element> Operator for StatelessStep<E> {
    fn take(&mut self, input: usize, batch: &Batch, _: &[Progress], work: &mut Work<'_>) {
        for (stamp, values) in batch.iter() {
            if !work.admits(input, (stamp, values)) {
                continue;
            }
            let event = Event { input, time: stamp.time, values };
            let outcome = work.guarded((stamp, values), |outlet| {
                self.0.on_event(event, &mut Output::new(&mut outlet.ports, &[], stamp))
            });
            if let Err(cause) = outcome {
                work.set_aside(input, (stamp, values), cause);
            }
        }
    }
}

pub struct SourceStep<E>(pub E);

impl<E: Source> Operator for SourceStep<E> {
    fn take(&mut self, _: usize, _: &Batch, _: &[Progress], _: &mut Work<'_>) {}

    fn advance(&mut self, work: &mut Work<'_>) {
        let stamp = Stamp { time: work.now, marks: Stamp::FROM_ALARM, ..Stamp::default() };
        if let Err(failure) = self.0.poll(work.now, &mut Output::new(&mut work.outlet.ports, &[], stamp)) {
            work.set_aside_as(&Encoder::new(&[]), 0, (stamp, &[]), dead_letter::cause(failure));
        }
    }
}
