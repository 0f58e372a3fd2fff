//! Moves one stream's events into a pipeline.

use std::{
    fs,
    io::{Cursor, Read},
    path::Path,
};

use anyhow::{Context, Result};
use penstock_connectors::reading::{
    Dialect, Reader, Record,
    buffer::{Buffer, bytes_of},
    json::Json,
};
use penstock_model::{duration::Duration, invocation::Invocation};
use penstock_runtime::local::{Column, Local};
use serde::{Deserialize, Serialize};

use super::{
    documents,
    messages::{self, Subscription},
    simulation::Simulation,
};
use crate::manifests;

/// A batch ends at this size, however few its events.
const BATCH_BYTES: usize = 1 << 20;

/// The events of one stream.
pub struct Supply<'a> {
    pub stream: String,
    /// The inputs of the invocation that get them: several steps may read one stream.
    pub inputs: Vec<usize>,
    pub origin: Origin<'a>,
    pub subscription: Option<Subscription>,
}

#[derive(Clone, Copy)]
pub enum Origin<'a> {
    File(&'a Path),
    Messages(&'a Path),
    Text(&'a Sample),
    /// A file's name and content, in whatever encoding.
    Bytes(&'a Path, &'a [u8]),
    /// The stream's adapter, and the time that its events are to cover.
    Simulator(&'a Invocation, Duration),
}

/// A file of events that is held in memory.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sample {
    /// Its ending tells the format.
    pub name: String,
    pub text: String,
    /// It holds messages as they were sent, and not plain events.
    #[serde(default)]
    pub messages: bool,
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

impl Origin<'_> {
    /// The bytes to be read from disk; `None` for a pipe or a terminal.
    pub fn size(&self) -> Option<u64> {
        match *self {
            Self::File(path) | Self::Messages(path) if manifests::is_stdin(path) => None,
            Self::File(path) | Self::Messages(path) => {
                fs::metadata(path).ok().filter(fs::Metadata::is_file).map(|file| file.len())
            }
            Self::Text(_) | Self::Bytes(..) | Self::Simulator(..) => Some(0),
        }
    }
}

impl Feed {
    /// The bytes of a file pass through `watched`.
    pub fn open(
        Supply { stream, inputs, origin, subscription }: Supply<'_>,
        invocation: &Invocation,
        local: &Local,
        dialect: &Dialect,
        watched: impl FnOnce(Box<dyn Read>) -> Box<dyn Read>,
    ) -> Result<Self> {
        let holds_messages = matches!(origin, Origin::Messages(_) | Origin::Text(Sample { messages: true, .. }));
        let read = |bytes: Box<dyn Read>, path: &Path| {
            let is_document = !holds_messages && dialect.format.is_none();
            if let Some(format) = documents::format_of(path).filter(|_| is_document) {
                let input = inputs.first().and_then(|input| invocation.inputs.get(*input));
                return documents::open(bytes, format, input.map_or(&[], |input| &input.fields));
            }
            let buffer = Buffer::new(watched(bytes), dialect.encoding)?;
            match holds_messages {
                true => Json::any_shape(buffer).map(Reader::Json),
                false => Reader::new(buffer, path, columns(local, &inputs), dialect),
            }
        };
        // A table may open its path again, so that must be no file, whatever the sample is called.
        let nowhere = |name: &Path| Path::new("/dev/null").join(name.file_name().unwrap_or_default());
        let (name, reader) = match origin {
            Origin::File(path) | Origin::Messages(path) => {
                (manifests::name(path), bytes_of(path).map_err(Into::into).and_then(|bytes| read(bytes, path)))
            }
            Origin::Text(Sample { name, text, .. }) => {
                (name.clone(), read(Box::new(Cursor::new(text.clone())), &nowhere(name.as_ref())))
            }
            Origin::Bytes(name, bytes) => {
                (manifests::name(name), read(Box::new(Cursor::new(bytes.to_vec())), &nowhere(name)))
            }
            Origin::Simulator(adapter, length) => {
                let buffer = Simulation::new(adapter, length).and_then(|events| Buffer::new(events, None));
                ("the simulator".into(), buffer.map(|buffer| Reader::Json(Json::lines(buffer))))
            }
        };
        let reader = reader.with_context(|| format!("cannot read {name}"))?;
        let can_wait = origin.size().is_none();
        Ok(Self { stream, name, inputs, reader, holds_messages, subscription, strays: 0, can_wait })
    }

    /// Pushes about `most` events, and ends the inputs after the last. Returns how many it pushed.
    pub fn push(&mut self, local: &mut Local, most: usize) -> Result<usize> {
        self.push_batch(local, most).with_context(|| format!("cannot read {}", self.name))
    }

    fn push_batch(&mut self, local: &mut Local, most: usize) -> Result<usize> {
        let (mut count, mut size) = (0, 0);
        while count < most && size < BATCH_BYTES && (count == 0 || !self.can_wait || self.reader.has_next()) {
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
        Ok(count)
    }
}

/// Gives the record's size.
pub fn push(local: &mut Local, input: usize, record: &Record<'_>) -> usize {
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
