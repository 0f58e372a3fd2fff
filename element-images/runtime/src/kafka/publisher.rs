//! Lets the sinks of a local run publish to Kafka, at least once.

use penstock_model::invocation::Invocation;

use super::{Access, Refusals, outputs::Outgoing, writer::Writer};
use crate::{Error, engine::Engine};

pub struct Publisher {
    writer: Writer,
    outputs: Vec<Outgoing>,
}

impl Publisher {
    pub fn new(access: &Access) -> Result<Self, Error> {
        Ok(Self { writer: Writer::plain(access, &Refusals::default().lessons())?, outputs: Vec::new() })
    }

    pub fn connect(&mut self, stage: &Invocation, engine: &mut Engine) -> Result<(), Error> {
        let outputs = stage.outputs.iter().map(|output| Outgoing::new(stage, output, 0, engine, &self.writer));
        self.outputs = outputs.collect::<Result<_, _>>()?;
        Ok(())
    }

    pub fn publish(&mut self, engine: &mut Engine) -> Result<(), Error> {
        self.outputs.iter_mut().try_for_each(|output| output.write(engine, &mut self.writer))?;
        self.writer.commit()
    }
}
