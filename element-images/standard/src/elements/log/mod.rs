//! Writes each event to standard output.

use std::io::{self, Write};

use penstock_runtime::{formats::json::Encoder, terminal};
use penstock_sdk::{Element, Event, Failure, Output, Setup, SetupError};

pub struct Log {
    encoder: Encoder,
    line: Vec<u8>,
}

impl Element for Log {
    fn new(setup: &Setup<'_>) -> Result<Self, SetupError> {
        Ok(Self { encoder: Encoder::new(setup.fields(0)), line: Vec::new() })
    }

    fn on_event(&mut self, event: Event<'_>, _: &mut Output<'_>) -> Result<(), Failure> {
        self.line.clear();
        self.encoder.encode(event.values, &mut self.line);
        self.line.push(b'\n');
        // One write for the whole line, so that it is out before the event counts as done, and mixes with no other.
        io::stdout()
            .write_all(&terminal::escaped(&self.line))
            .map_err(|error| Failure::Refused(format!("the log cannot be written: {error}")))
    }
}
