//! Moves events from their files into the pipeline, and its results out.

use std::{fs, io::Write};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use penstock_model::invocation::Invocation;
use penstock_runtime::{
    local::{Column, Local},
    terminal::escaped,
};

use super::{
    documents,
    guests::Guests,
    messages::{self, Subscription},
    simulation::Simulation,
    wiring::{Origin, Supply},
};
use crate::{
    events::{
        Dialect, Reader, Record,
        buffer::{Buffer, bytes_of},
        json::Json,
    },
    manifests,
};

/// A batch ends at whichever of these it reaches first.
const BATCH_EVENTS: usize = 1_024;
const BATCH_BYTES: usize = 1 << 20;
/// Files get a progress bar from this size on.
const LONG_BYTES: u64 = 8 << 20;

pub struct Feeds {
    pub all: Vec<Feed>,
    progress: ProgressBar,
}

pub struct Feed {
    pub stream: String,
    /// What messages call its origin.
    pub name: String,
    /// The inputs of the invocation that get its events.
    pub inputs: Vec<usize>,
    pub reader: Reader,
    pub holds_messages: bool,
    pub subscription: Option<Subscription>,
    /// Messages on topics that the subscription does not cover.
    pub strays: u64,
    /// It is a pipe or a terminal, so reading may have to wait.
    can_wait: bool,
}

impl Feeds {
    pub fn open(supplies: Vec<Supply<'_>>, invocation: &Invocation, local: &Local, dialect: &Dialect) -> Result<Self> {
        let size = |supply: &Supply<'_>| match supply.origin {
            Origin::File(path) | Origin::Messages(path) if manifests::is_stdin(path) => None,
            Origin::File(path) | Origin::Messages(path) => {
                fs::metadata(path).ok().filter(fs::Metadata::is_file).map(|file| file.len())
            }
            Origin::Simulator(..) => Some(0),
        };
        let progress = progress_bar(supplies.iter().filter_map(size).sum())?;
        let open = |supply: Supply<'_>| {
            let can_wait = size(&supply).is_none();
            let holds_messages = matches!(supply.origin, Origin::Messages(_));
            let (name, reader) = match supply.origin {
                Origin::File(path)
                    if let Some(format) = documents::format_of(path).filter(|_| dialect.format.is_none()) =>
                {
                    let input = supply.inputs.first().and_then(|input| invocation.inputs.get(*input));
                    (manifests::name(path), documents::open(path, format, input.map_or(&[], |input| &input.fields)))
                }
                Origin::File(path) | Origin::Messages(path) => {
                    let bytes = bytes_of(path).map_err(anyhow::Error::from);
                    let buffer = bytes.and_then(|bytes| Buffer::new(progress.wrap_read(bytes), dialect.encoding));
                    let columns = columns(local, &supply.inputs);
                    let reader = |buffer| match holds_messages {
                        true => Json::any_shape(buffer).map(Reader::Json),
                        false => Reader::new(buffer, path, columns, dialect),
                    };
                    (manifests::name(path), buffer.and_then(reader))
                }
                Origin::Simulator(adapter, length) => {
                    let buffer = Simulation::new(adapter, length).and_then(|events| Buffer::new(events, None));
                    ("the simulator".into(), buffer.map(|buffer| Reader::Json(Json::lines(buffer))))
                }
            };
            let reader = reader.with_context(|| format!("cannot read {name}"))?;
            let Supply { stream, inputs, subscription, .. } = supply;
            Ok(Feed { stream, name, inputs, reader, holds_messages, subscription, strays: 0, can_wait })
        };
        Ok(Self { all: supplies.into_iter().map(open).collect::<Result<_>>()?, progress })
    }

    /// Reads all feeds to their ends. Always taking from the one that is furthest behind keeps few events waiting.
    pub fn pump(
        &mut self,
        local: &mut Local,
        guests: &mut Guests,
        events: &mut impl Write,
        dead_letters: &mut impl Write,
    ) -> Result<()> {
        let mut drain = |local: &mut Local| {
            let (mut results, mut letters) = (Vec::new(), Vec::new());
            let drained = local.drain(&mut results, &mut letters);
            dead_letters.write_all(&escaped(&letters))?;
            drained?;
            dead_letters.flush()?;
            if !results.is_empty() {
                self.progress.suspend(|| events.write_all(&escaped(&results)).and_then(|()| events.flush()))?;
            }
            Ok(())
        };
        while let Some(slowest) = local.slowest_of_first(guests.streams) {
            let feed = self.all.iter_mut().find(|feed| feed.inputs.contains(&slowest));
            let feed = feed.context("one of the pipeline's inputs is not a stream")?;
            let pushed = feed.push_batch(local).with_context(|| format!("cannot read {}", feed.name));
            drain(local)?;
            guests.exchange(local, false, &mut drain)?;
            pushed?;
        }
        guests.exchange(local, true, &mut drain)?;
        self.progress.finish_and_clear();
        Ok(())
    }
}

impl Feed {
    fn push_batch(&mut self, local: &mut Local) -> Result<()> {
        let (mut count, mut size) = (0, 0);
        while count < BATCH_EVENTS && size < BATCH_BYTES && (count == 0 || !self.can_wait || self.reader.has_next()) {
            let Some(record) = self.reader.next()? else {
                self.inputs.iter().for_each(|&input| local.end(input));
                break;
            };
            if self.holds_messages {
                match messages::push(local, &self.inputs, self.subscription.as_ref(), &record)? {
                    Some(events) => count += events,
                    None => self.strays += 1,
                }
                continue;
            }
            for &input in &self.inputs {
                size += push(local, input, &record);
            }
            count += 1;
        }
        Ok(())
    }
}

/// Gives the record's size.
fn push(local: &mut Local, input: usize, record: &Record<'_>) -> usize {
    match record {
        Record::Json { bytes, line } => {
            local.push_json(input, bytes, *line);
            bytes.len()
        }
        Record::Cells { cells, original, line } => {
            local.push_cells(input, &cells.iter().map(Option::as_deref).collect::<Vec<_>>(), original, *line);
            original.len()
        }
        Record::Undecodable { message, original, line } => {
            local.push_undecodable(input, message, original, *line);
            original.len()
        }
    }
}

/// The columns of a stream, as far as any of the steps that read it asks for them.
fn columns(local: &Local, inputs: &[usize]) -> Vec<Column> {
    let mut merged = inputs.first().map(|&first| local.columns(first).to_vec()).unwrap_or_default();
    for &input in inputs {
        for (column, other) in merged.iter_mut().zip(local.columns(input)) {
            column.used |= other.used;
            column.needed |= other.needed;
        }
    }
    merged
}

/// It shows only if standard error is a terminal.
fn progress_bar(bytes: u64) -> Result<ProgressBar> {
    if bytes < LONG_BYTES {
        return Ok(ProgressBar::hidden());
    }
    let style = ProgressStyle::with_template("{wide_bar} {bytes} of {total_bytes}, {eta} left")?;
    Ok(ProgressBar::new(bytes).with_style(style).with_finish(ProgressFinish::AndClear))
}
