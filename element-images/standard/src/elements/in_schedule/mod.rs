//! Tells whether an event's local time is in a schedule.

use penstock_sdk::{Element, Event, Failure, Output, Setup, SetupError};

use crate::{membership, schedule::Schedule};

pub struct InSchedule(Schedule);

impl Element for InSchedule {
    fn new(setup: &Setup<'_>) -> Result<Self, SetupError> {
        Schedule::new(setup).map(Self)
    }

    fn on_event(&mut self, event: Event<'_>, out: &mut Output<'_>) -> Result<(), Failure> {
        membership::emit(self.0.holds(event.time), event, out)
    }
}
