//! An element that kills its process on one value. The end-to-end tests use it to see such an event set aside.

mod liar;
mod slow;

use std::process::{self, ExitCode};

use penstock_runtime::Catalog;
use penstock_sdk::{Element, Event, Failure, Output, Setup, SetupError, Slot, Value};
use serde::Deserialize;

#[derive(Deserialize)]
struct Parameters {
    field: String,
    deadly: i64,
}

struct Poison {
    field: Slot,
    deadly: Value,
}

impl Element for Poison {
    fn new(setup: &Setup<'_>) -> Result<Self, SetupError> {
        let Parameters { field, deadly } = setup.parameters()?;
        Ok(Self { field: setup.slot(0, &field)?, deadly: deadly.into() })
    }

    fn on_event(&mut self, event: Event<'_>, out: &mut Output<'_>) -> Result<(), Failure> {
        if *event.get(&self.field) == self.deadly {
            process::abort();
        }
        out.emit(0, event.values, &[])
    }
}

fn main() -> ExitCode {
    let catalog = Catalog::default().element::<Poison>("poison", include_str!("element.yaml"));
    let catalog = catalog.element::<liar::Liar>("liar", include_str!("liar.yaml"));
    penstock_runtime::serve(catalog.element::<slow::Slow>("slow", include_str!("slow.yaml")))
}
