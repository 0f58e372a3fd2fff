//! Polls the registers of a Modbus TCP device.

mod device;
mod registers;

use std::time::{Duration, Instant};

use jiff::Timestamp;
use penstock_model::duration::Duration as Stated;
use penstock_runtime::connect::{Inbox, Intake, Message, Unavailable, Writing};
use penstock_sdk::{Setup, SetupError};
use serde::Deserialize;
use tokio_modbus::ExceptionCode;

use self::{
    device::Device,
    registers::{Block, Register, WordOrder, blocks},
};
use crate::adapting::{Snapshot, Ticker, coarse, flaw_of};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Parameters {
    host: String,
    port: u16,
    unit_id: u8,
    interval: Stated,
    timeout: Stated,
    word_order: WordOrder,
    registers: Vec<Register>,
}

pub struct Modbus {
    device: Device,
    ticker: Ticker,
    word_order: WordOrder,
    registers: Vec<Register>,
    blocks: Vec<Block>,
    snapshot: Snapshot,
    /// For each register, why it has no value.
    problems: Vec<Option<String>>,
    /// When the poll that is under way began, and the block that it reads next.
    poll: Option<(Timestamp, usize)>,
}

impl Intake for Modbus {
    fn new(setup: &Setup<'_>, _: &Writing) -> Result<Self, SetupError> {
        let Parameters { host, port, unit_id, interval, timeout, word_order, registers } = setup.parameters()?;
        if let Some(last) = registers.iter().find(|register| register.span().end > 1 << 16) {
            return Err(SetupError::Invalid(format!("`{}` reaches past the last address, 65535", last.field)));
        }
        Ok(Self {
            device: Device::new(&host, port, unit_id, timeout.into()),
            ticker: Ticker::new(interval),
            blocks: blocks(&registers, 0..registers.len()),
            snapshot: Snapshot::new(setup, registers.iter().map(|register| register.field.as_str()))?,
            problems: vec![None; registers.len()],
            poll: None,
            word_order,
            registers,
        })
    }

    fn receive(&mut self, inbox: &mut Inbox, wait: Duration) -> Result<(), Unavailable> {
        let begun = self.poll.take().or_else(|| self.ticker.ticks(wait).then(|| (coarse(Timestamp::now()), 0)));
        let Some((time, mut next)) = begun else { return Ok(()) };
        let called = Instant::now();
        while next < self.blocks.len() {
            // A slow device with many blocks takes longer than one call may.
            if called.elapsed() > Duration::from_secs(5) {
                self.poll = Some((time, next));
                return Ok(());
            }
            next = self.read(next).inspect_err(|_| self.ticker.next_in(Duration::ZERO))?;
        }
        if self.problems.iter().any(Option::is_none) {
            inbox.push(Message { payload: &self.snapshot.event(time), ..Message::default() });
        }
        inbox.flaw = flaw_of(&self.device.name, self.problems.iter().flatten().map(String::as_str));
        Ok(())
    }
}

impl Modbus {
    /// Reads a block into the snapshot, and gives the one to read next.
    fn read(&mut self, index: usize) -> Result<usize, Unavailable> {
        let block = &self.blocks[index];
        let reply = self.device.read(block)?;
        // One wrong address, or a device with a lower limit, must not cost the neighbours their values.
        let is_refused = matches!(reply, Err(ExceptionCode::IllegalDataAddress | ExceptionCode::IllegalDataValue));
        if is_refused && block.members.len() > 1 {
            let halves = block.members.chunks(block.members.len().div_ceil(2));
            let halves: Vec<_> = halves.flat_map(|half| blocks(&self.registers, half.iter().copied())).collect();
            self.blocks.splice(index..=index, halves);
            return Ok(index);
        }
        let start = usize::from(block.start.number());
        for &member in &block.members {
            let (register, wanted) = (&self.registers[member], self.snapshot.fields[member].r#type);
            let (span, address) = (register.span(), register.address);
            let value = match &reply {
                Ok(words) => register.value(&words[span.start - start..span.end - start], self.word_order, wanted),
                Err(code) if is_refused && span.start > 10_000 => {
                    Err(format!("gives {} (a manual's 40001 is `holdingRegister: 0`)", device::named(*code)))
                }
                Err(code) => Err(format!("gives {}", device::named(*code))),
            };
            self.problems[member] = value.as_ref().err().map(|why| format!("{address} for `{}` {why}", register.field));
            self.snapshot.values[member] = value.unwrap_or_default();
        }
        Ok(index + 1)
    }
}
