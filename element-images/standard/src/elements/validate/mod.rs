//! Parts the events that meet the model's constraints from those that violate one.

use penstock_sdk::{
    Element, Evaluator, Event, Failure, Output, Setup, SetupError, Value, model::expression::Expression,
};
use serde::Deserialize;

use crate::ports::{OUT, REJECTED};

#[derive(Deserialize)]
struct Parameters {
    class: Vec<Expression>,
}

pub struct Validate {
    /// Each gives its violation, or null.
    constraints: Vec<Evaluator>,
    violations: Vec<Value>,
}

impl Element for Validate {
    fn new(setup: &Setup<'_>) -> Result<Self, SetupError> {
        let Parameters { class } = setup.parameters()?;
        let constraints = class.iter().map(|constraint| setup.evaluator(0, constraint));
        Ok(Self { constraints: constraints.collect::<Result<_, _>>()?, violations: Vec::new() })
    }

    fn on_event(&mut self, event: Event<'_>, out: &mut Output<'_>) -> Result<(), Failure> {
        self.violations.clear();
        for constraint in &self.constraints {
            self.violations.extend(Some(constraint.evaluate(event.values)?).filter(|it| !it.is_null()));
        }
        // A rule may hold both of the event and of an object in it.
        self.violations.dedup();
        match self.violations.is_empty() {
            true => out.emit(OUT, event.values, &[]),
            false => out.emit(REJECTED, event.values, &[Value::List(self.violations.drain(..).collect())]),
        }
    }
}
