//! Gives each event the classes whose tests it meets.

use penstock_sdk::{Element, Evaluator, Event, Failure, Output, Setup, SetupError, Value, model::resolved::ClassTest};
use serde::Deserialize;

use crate::ports::OUT;

#[derive(Deserialize)]
struct Parameters {
    classes: Vec<ClassTest>,
}

pub struct Classify {
    tests: Vec<(Value, Evaluator)>,
    found: Vec<Value>,
}

impl Element for Classify {
    fn new(setup: &Setup<'_>) -> Result<Self, SetupError> {
        let Parameters { classes } = setup.parameters()?;
        let tests = classes.iter().map(|it| Ok((it.class.as_str().into(), setup.evaluator(0, &it.when)?)));
        Ok(Self { tests: tests.collect::<Result<_, SetupError>>()?, found: Vec::new() })
    }

    fn on_event(&mut self, event: Event<'_>, out: &mut Output<'_>) -> Result<(), Failure> {
        self.found.clear();
        for (class, test) in &self.tests {
            if test.holds(event.values)? {
                self.found.push(class.clone());
            }
        }
        out.emit(OUT, event.values, &[Value::List(self.found.drain(..).collect())])
    }
}
