//! Bringing messages in. They land on a Kafka topic as they came, and each pipeline decodes what it uses.

use std::{fmt, ops::Range, time::Duration};

use penstock_sdk::{Setup, SetupError};

use super::{Unavailable, Writing, secrets};
use crate::{
    DeadLetter, Provenance, Reason,
    kafka::{LARGEST_RECORD, Span},
    state::{Table, Whole},
};

/// An inbox is full at either of these.
const MOST_MESSAGES: usize = 4096;
const MOST_BYTES: usize = 1024 * 1024;

pub trait Intake: Sized + 'static {
    fn new(setup: &Setup<'_>, writing: &Writing) -> Result<Self, SetupError>;

    /// Connects if need be, waits at most `wait` for a message, and puts all that have come into the inbox, until that
    /// is full. `Ok` says that the server is there. What it has put in is stored even if it fails.
    fn receive(&mut self, inbox: &mut Inbox, wait: Duration) -> Result<(), Unavailable>;

    /// Kafka has all that the last [`Self::receive`] put in, which may be nothing, so the sender may be told.
    fn acknowledge(&mut self) -> Result<(), Unavailable> {
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Message<'a> {
    /// Its topic, subject or destination; from another Kafka, its key. It becomes the record's key.
    pub key: Option<&'a [u8]>,
    pub headers: &'a [(String, Vec<u8>)],
    pub payload: &'a [u8],
}

/// Messages on their way to Kafka.
#[derive(Default)]
pub struct Inbox {
    pub memory: Memory,
    /// Something that is wrong while the intake goes on, such as one missing value among many. It is shown as an
    /// outage is, but with no back-off, until the intake clears it.
    pub flaw: Option<Unavailable>,
    step: String,
    /// What the topic is known to take, if that is less than any topic does.
    pub(crate) largest: Option<usize>,
    pub(crate) bytes: Vec<u8>,
    pub(crate) records: Vec<Span>,
    /// For each record, once any has some.
    pub(crate) headers: Vec<Vec<(String, Vec<u8>)>>,
    pub(crate) dead_letters: Vec<DeadLetter>,
    header_bytes: usize,
}

impl Inbox {
    pub(crate) fn for_step(step: &str) -> Self {
        Self { step: step.to_owned(), ..Self::default() }
    }

    /// One that is too large for Kafka becomes a dead letter, and so does one that would pass for the gateway's.
    pub fn push(&mut self, Message { key, headers, payload }: Message<'_>) {
        if key.is_some_and(crate::gateway::is_ours) {
            let why =
                "its topic or key starts with `penstock-resent:` or `penstock-sent:`, which are kept for Penstock";
            return self.set_aside(Reason::Refused, why, payload);
        }
        let header_bytes: usize = headers.iter().map(|(name, value)| name.len() + value.len() + 8).sum();
        let size = key.map_or(0, <[u8]>::len) + header_bytes + payload.len();
        let largest = self.largest.unwrap_or(LARGEST_RECORD);
        if size > largest {
            let why = format!("it has {size} bytes, and Kafka takes no more than {largest}; send smaller ones");
            return self.set_aside(Reason::Refused, why, payload);
        }
        if !headers.is_empty() {
            self.headers.resize_with(self.records.len(), Vec::new);
            self.headers.push(headers.to_vec());
            self.header_bytes += header_bytes;
        }
        let key = key.map(|key| self.append(key));
        let payload = self.append(payload);
        self.records.push(Span { partition: 0, key, payload });
    }

    /// Makes a dead letter of something that cannot become a message.
    pub fn set_aside(&mut self, reason: Reason, why: impl fmt::Display, original: &[u8]) {
        let why = secrets::scrub(why.to_string());
        self.dead_letters.push(DeadLetter::of_record(reason, &self.step, why, original, Provenance::default()));
    }

    pub fn is_full(&self) -> bool {
        self.records.len() + 64 * self.dead_letters.len() >= MOST_MESSAGES
            || self.bytes.len() + self.header_bytes >= MOST_BYTES
    }

    pub fn is_empty(&self) -> bool {
        self.records.is_empty() && self.dead_letters.is_empty()
    }

    pub fn messages(&self) -> impl Iterator<Item = Message<'_>> {
        self.records.iter().enumerate().map(|(index, record)| Message {
            key: record.key.clone().map(|key| &self.bytes[key]),
            headers: self.headers.get(index).map_or(&[], Vec::as_slice),
            payload: &self.bytes[record.payload.clone()],
        })
    }

    pub fn dead_letters(&self) -> &[DeadLetter] {
        &self.dead_letters
    }

    /// Keeps the memory.
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.records.clear();
        self.headers.clear();
        self.dead_letters.clear();
        self.header_bytes = 0;
    }

    fn append(&mut self, bytes: &[u8]) -> Range<usize> {
        self.bytes.extend_from_slice(bytes);
        self.bytes.len() - bytes.len()..self.bytes.len()
    }
}

/// What an intake needs to know after a restart, if its description has `state`. A change is stored in one transaction
/// with the messages of its inbox, which takes a few milliseconds longer. Later releases must read these texts.
#[derive(Default)]
pub struct Memory {
    pub(crate) table: Table<String, String>,
    pub(crate) has_changed: bool,
}

impl Whole for String {}

impl Memory {
    pub fn get(&self, key: &str) -> Option<&str> {
        let id = self.table.find_by(key, |other| other == key)?;
        self.table.get(id).map(|(_, value)| value.as_str())
    }

    pub fn set(&mut self, key: &str, value: &str) {
        if self.get(key) != Some(value) {
            let id = self.table.find_or_insert(&key.to_owned(), String::new);
            self.table.change(id).into_iter().for_each(|(_, stored)| value.clone_into(stored));
            self.has_changed = true;
        }
    }

    pub fn remove(&mut self, key: &str) {
        if let Some(id) = self.table.find_by(key, |other| other == key) {
            self.table.remove(id);
            self.has_changed = true;
        }
    }

    /// How many keys it has. The intake is to keep that bounded.
    pub fn size(&self) -> usize {
        self.table.len()
    }
}
