//! Finds the events in a stream's messages, whatever their format and however they are packed.
//!
//! An unpacked event is put together as a JSON object, so the one decoder reads it, and a dead letter can hold it.

mod condition;
mod events;
mod measurements;
mod senml;
pub mod sparkplug;
mod target;
#[cfg(test)]
mod tests;
mod tree;
mod unpacker;

use penstock_model::invocation::InputStream;
use penstock_sdk::{SetupError, Time};

pub(crate) use self::condition::Condition;
pub use self::senml::unit_of_senml;
use self::unpacker::Unpacker;
use super::{
    Reader,
    csv::{Cells, Splitter},
    decoder::{Column, Raw},
};
use crate::connect::{Message, Setback, Unavailable};

const INDEX_BITS: u32 = 14;
const IS_PART: i64 = 1 << 62;

/// One event of a message, or what should have been one.
pub(crate) struct Found<'a> {
    pub event: Result<Raw<'a>, String>,
    /// What a dead letter is to hold: the payload, or the event if it is a `part`.
    pub original: &'a [u8],
    pub part: Option<Part>,
}

/// Which of a message's events it is, from 0, and how many there are with those that are passed over.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Part {
    pub index: u32,
    pub of: u32,
}

impl Part {
    /// What stands for the offset and the rank in its stamp, which has no room for more. It rises with arrival.
    pub fn at(self, offset: i64) -> i64 {
        IS_PART | offset << INDEX_BITS | i64::from(self.index)
    }

    /// The record's offset and the event's index, from a stamp's offset.
    pub fn split(offset: i64) -> (i64, Option<u32>) {
        match offset >= IS_PART {
            true => ((offset ^ IS_PART) >> INDEX_BITS, Some((offset % (1 << INDEX_BITS)) as u32)),
            false => (offset, None),
        }
    }
}

pub(crate) struct Opener(Form);

enum Form {
    Json,
    /// With the column of each former name, and that of its present one.
    Csv(Box<Splitter>, Vec<(usize, usize)>),
    Converted(Box<Reader>, Vec<u8>),
    Unpacked(Box<Unpacker>),
}

impl Opener {
    /// `columns` are those of the input's decoder.
    pub fn new(input: &InputStream, columns: &[Column]) -> Result<Self, SetupError> {
        Ok(Self(match (&input.message, input.grounding.format.as_str()) {
            (Some(rules), _) => Form::Unpacked(Box::new(Unpacker::new(input, rules)?)),
            (None, "json") => Form::Json,
            (None, "csv") => {
                let formers = columns.iter().enumerate().filter_map(|(at, column)| Some((at, column.former_of?)));
                let formers: Vec<_> = formers.collect();
                Form::Csv(Box::new(Splitter::new(columns.len() - formers.len())), formers)
            }
            (None, _) => Form::Converted(Box::new(Reader::new(&input.grounding, &input.fields)?), Vec::new()),
        }))
    }

    pub fn needs_headers(&self) -> bool {
        matches!(&self.0, Form::Unpacked(unpacker) if unpacker.needs_headers())
    }

    /// Whether a message may hold several events.
    pub fn finds_many(&self) -> bool {
        matches!(&self.0, Form::Unpacked(unpacker) if unpacker.finds_many)
    }

    /// Gives `take` each event, and returns how many were passed over. If it fails, it has given none.
    #[inline]
    pub fn open(
        &mut self,
        message: Message<'_>,
        arrival: Time,
        mut take: impl FnMut(Found<'_>),
    ) -> Result<u64, Unavailable> {
        let (original, mut cells) = (message.payload, Cells::new());
        let event = match &mut self.0 {
            Form::Json => Ok(Raw::Json(original)),
            Form::Csv(splitter, formers) => match splitter.split(original, &mut cells) {
                Ok(()) => {
                    // A field keeps its place in the row under any name.
                    formers.iter().for_each(|(at, present)| cells.insert(*at, cells[*present]));
                    Ok(Raw::Cells(&cells))
                }
                Err(why) => Err(why),
            },
            Form::Converted(reader, json) => convert(reader, original, json)?.map(Raw::Json),
            Form::Unpacked(unpacker) => return unpacker.open(message, arrival, &mut take),
        };
        take(Found { event, original, part: None });
        Ok(0)
    }
}

/// The payload as JSON, or why it never will be.
fn convert<'a>(
    reader: &mut Reader,
    payload: &[u8],
    json: &'a mut Vec<u8>,
) -> Result<Result<&'a [u8], String>, Unavailable> {
    json.clear();
    match reader.to_json(payload, json) {
        Ok(()) => Ok(Ok(json)),
        Err(Setback::Final(why)) => Ok(Err(why.to_string())),
        Err(Setback::Unavailable(outage)) => Err(outage),
    }
}
