//! Lets a run exchange records with an element in another process, as stages do through topics.

use penstock_model::invocation::{NATIVE_FORMAT, OutputStream};
use penstock_sdk::{Batch, SetupError, Time};

use super::Local;
use crate::{
    DeadLetter, Error, Provenance, Reason,
    engine::{Engine, Flow, Place, Thinning},
    formats::{self, json, native},
    time::{self, Mark, Progress},
    wire,
};

/// A record in Penstock's own format is closed once it has this size.
const FULL_RECORD: usize = 256 * 1024;

/// Turns a flow into records.
pub(super) struct Relay {
    output: OutputStream,
    flow: Flow,
    form: Form,
    records: Vec<Vec<u8>>,
}

enum Form {
    Native { header: Vec<u8>, thinning: Thinning },
    Bare(formats::Writer),
}

impl Relay {
    pub fn connect(&mut self, engine: &mut Engine) -> Result<(), Error> {
        self.flow = engine.subscribe(&self.output.from, matches!(self.form, Form::Native { .. }))?;
        Ok(())
    }

    pub fn write(&mut self, engine: &mut Engine) -> Result<(), Error> {
        let (batch, progress) = engine.read(self.flow);
        let writer = match &mut self.form {
            Form::Native { header, thinning } => {
                return write_native(header, thinning, batch, progress, &mut self.records).map_err(unwritten);
            }
            Form::Bare(writer) => writer,
        };
        let mut refused = Vec::new();
        for (_, values) in batch.iter() {
            let mut record = Vec::new();
            let Err(why) = writer.write(values, &mut record) else {
                self.records.push(record);
                continue;
            };
            json::Encoder::new(&self.output.fields).encode(values, &mut record);
            let step = self.output.from.split('.').next().unwrap_or_default();
            refused.push(DeadLetter::of_record(Reason::Refused, step, why.to_string(), &record, Provenance::default()));
        }
        engine.dead_letters.extend(refused);
        Ok(())
    }
}

fn write_native(
    header: &[u8],
    thinning: &Thinning,
    batch: &Batch,
    progress: &[Progress],
    records: &mut Vec<Vec<u8>>,
) -> wire::Result<()> {
    let mut append = |put: &dyn Fn(&mut Vec<u8>) -> wire::Result<()>| {
        let mut record = records.pop_if(|last| last.len() < FULL_RECORD).unwrap_or_else(|| header.to_vec());
        put(&mut record).map(|()| records.push(record))
    };
    let mut kept = batch.iter().filter(|event| !thinning.sieve.drops(*event));
    kept.try_for_each(|event| append(&|record| thinning.put(record, event)))?;
    progress.iter().try_for_each(|progress| append(&|record| native::put_progress(record, progress)))
}

fn unwritten(why: wire::Error) -> Error {
    Error::Io(std::io::Error::other(why))
}

impl Local {
    /// From now on the output's flow is kept as records of its format, for [`Self::take_records`] with this number.
    pub fn relay(&mut self, output: &OutputStream) -> Result<usize, Error> {
        let form = if output.grounding.format == NATIVE_FORMAT {
            let (mut header, layout) = (Vec::new(), native::layout(&output.fields));
            native::Header { run: self.invocation.run, sender: 0, layout: &layout }
                .put(&mut header)
                .map_err(unwritten)?;
            Form::Native { header, thinning: Thinning::new(output)? }
        } else {
            let invalid = |why: SetupError| Error::Invocation(why.to_string());
            Form::Bare(formats::Writer::new(&output.grounding, &output.fields).map_err(invalid)?)
        };
        let mut relay = Relay { output: output.clone(), flow: Flow::default(), form, records: Vec::new() };
        relay.connect(&mut self.engine)?;
        self.relays.push(relay);
        Ok(self.relays.len() - 1)
    }

    pub fn take_records(&mut self, relay: usize) -> Vec<Vec<u8>> {
        self.relays.get_mut(relay).map(|relay| std::mem::take(&mut relay.records)).unwrap_or_default()
    }

    /// Takes a record in Penstock's own format.
    pub fn push_native(&mut self, index: usize, record: &[u8]) {
        let Some((input, outlet, dead_letters)) = self.engine.entry(index) else { return };
        if !self.is_clock_held {
            self.now = time::now();
        }
        let at = Place { partition: 0, offset: input.counts.records as i64, arrival: self.now };
        input.take_native(record, at, outlet, dead_letters);
    }

    /// Says on behalf of the sender of such records that its time has run out.
    pub(super) fn end_native(&mut self, index: usize) {
        let Some((_, outlet, _)) = self.engine.entry(index).filter(|(input, ..)| input.is_native()) else { return };
        let (mark, listened, reported) = (Mark::ENDED, Time::MAX, self.now);
        outlet.progress.push(Progress { origin: 0, total: 1, peers: 1, mark, listened, reported, members: Vec::new() });
    }

    /// Those that [`Self::drain`] has yet to write.
    pub fn dead_letters(&mut self) -> &mut Vec<DeadLetter> {
        &mut self.engine.dead_letters
    }
}
