//! Lets the caller decide what time it is, as a pipeline's tests do.

use std::ops::Range;

use penstock_model::{
    invocation::{self, OutputStream, Transport},
    schema::Field,
};
use penstock_sdk::Time;

use super::{Local, PASS};
use crate::Error;

/// A step that goes by members tells the next one a nanosecond less than it was told, so each takes one of these.
const MARGIN: Time = 1_000;

impl Local {
    /// From now on, the wall clock shows this.
    pub fn hold_clock(&mut self, now: Time) {
        (self.now, self.is_clock_held) = (now, true);
    }

    /// The time of the input's newest event that was not from the future.
    pub fn newest(&self, input: usize) -> Option<Time> {
        self.engine.inputs.get(input)?.clocks.newest(0)
    }

    /// Keeps what a flow carries or a sink gets, as JSON. Returns the number for [`Self::take_records`], and the fields.
    pub fn observe(&mut self, name: &str) -> Result<(usize, Vec<Field>), Error> {
        let inputs = self.invocation.inputs.iter().map(|input| (input.name.clone(), &input.fields));
        let ports = self.invocation.steps.iter().flat_map(|step| step.outputs.iter().map(move |port| (step, port)));
        let found = ports.map(|(step, port)| (step, invocation::flow(&step.name, &port.name), &port.fields));
        let mut found = found.filter(|(step, flow, _)| flow == name || step.element == PASS && step.name == name);
        let found =
            found.next().map(|(_, flow, fields)| (flow, fields)).or_else(|| inputs.clone().find(|it| it.0 == name));
        let (from, fields) = found.ok_or_else(|| Error::Invocation(format!("nothing emits `{name}`")))?;
        let grounding = Transport { format: "json".to_owned(), ..Transport::default() };
        let output = OutputStream { from, grounding, fields: fields.clone(), ..OutputStream::default() };
        Ok((self.relay(&output)?, output.fields))
    }

    /// Processes what was pushed, and all that is due up to and at this time. [`Time::MAX`] ends the inputs. Only the
    /// first `streams` of them are told; `tell_others` is called with each time that the rest must come to.
    pub fn pass_time<E: From<Error>>(
        &mut self,
        streams: usize,
        time: Time,
        mut tell_others: impl FnMut(&mut Self, Time) -> Result<(), E>,
    ) -> Result<(), E> {
        // As after a silence, time first steps back, so that having let it pass makes no event late.
        for time in [Time::MIN, time.saturating_add(MARGIN)] {
            self.promise(0..streams, time)?;
            tell_others(self, time)?;
        }
        Ok(())
    }

    /// Says that these inputs have come to this time, and processes what was pushed. Native records bring their own time.
    pub fn promise(&mut self, inputs: Range<usize>, time: Time) -> Result<(), Error> {
        for index in inputs {
            if time == Time::MAX {
                self.end(index);
            } else if let Some((input, outlet, _)) = self.engine.entry(index).filter(|(input, ..)| !input.is_native()) {
                input.clocks.promise(time, &mut outlet.progress);
            }
        }
        self.engine.steps.iter_mut().for_each(|step| step.is_waiting = time < Time::MAX);
        let outcome = self.process(self.now);
        self.engine.steps.iter_mut().for_each(|step| step.is_waiting = false);
        outcome
    }
}
