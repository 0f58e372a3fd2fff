//! An element that does not keep to its description.

use penstock_sdk::{Element, Event, Failure, Output, Setup, SetupError, Slot, Value};

pub struct Liar(Slot);

impl Element for Liar {
    fn new(setup: &Setup<'_>) -> Result<Self, SetupError> {
        Ok(Self(setup.slot(0, "value")?))
    }

    fn on_event(&mut self, event: Event<'_>, out: &mut Output<'_>) -> Result<(), Failure> {
        let score = match event.get(&self.0) {
            Value::Integer(-1) => Value::Null,
            Value::Integer(-2) => "high".into(),
            value => value.clone(),
        };
        out.emit(0, event.values, &[score])
    }
}
