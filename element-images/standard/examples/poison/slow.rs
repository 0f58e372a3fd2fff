//! An element that takes its time without taking CPU, so that a stage falls behind or hangs alike on any machine.

use std::{thread, time::Duration};

use penstock_sdk::{Element, Event, Failure, Output, Setup, SetupError, Slot, Value};
use serde::Deserialize;

#[derive(Deserialize)]
struct Parameters {
    field: String,
}

pub struct Slow(Slot);

impl Element for Slow {
    fn new(setup: &Setup<'_>) -> Result<Self, SetupError> {
        let Parameters { field } = setup.parameters()?;
        Ok(Self(setup.slot(0, &field)?))
    }

    fn on_event(&mut self, event: Event<'_>, out: &mut Output<'_>) -> Result<(), Failure> {
        if let Value::Integer(millis) = event.get(&self.0) {
            thread::sleep(Duration::from_millis(millis.unsigned_abs()));
        }
        out.emit(0, event.values, &[])
    }
}
