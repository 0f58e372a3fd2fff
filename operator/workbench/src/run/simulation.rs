//! The events that a stream's adapter makes up, as a file of JSON lines that ends now.

use std::{
    collections::VecDeque,
    io::{self, Read},
};

use anyhow::Result;
use jiff::Timestamp;
use penstock_model::{duration::Duration, invocation::Invocation};
use penstock_runtime::local::{Local, Options};
use penstock_sdk::{Time, time_of};

pub struct Simulation {
    adapter: Local,
    end: Time,
    lines: VecDeque<u8>,
}

impl Simulation {
    pub fn new(adapter: &Invocation, length: Duration) -> Result<Self> {
        let taps = adapter.outputs.iter().map(|output| output.from.clone()).collect();
        let mut adapter = Local::new(adapter, &penstock_standard::catalog(), Options { taps, ..Options::default() })?;
        let now = time_of(Timestamp::from_second(Timestamp::now().as_second())?);
        // A source starts at the first time that it is asked about.
        adapter.process(now - length.nanos())?;
        Ok(Self { adapter, end: now - 1, lines: VecDeque::new() })
    }
}

impl Read for Simulation {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        if self.lines.is_empty() {
            self.adapter.process(self.end).map_err(io::Error::other)?;
            self.adapter.drain(&mut self.lines, &mut io::sink()).map_err(io::Error::other)?;
        }
        self.lines.read(bytes)
    }
}
