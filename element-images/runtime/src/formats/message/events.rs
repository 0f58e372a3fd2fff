//! The events of one message. All are put together before any is taken, so one that is too large gives none.

use std::ops::Range;

const MOST_EVENTS: usize = 10_000;
/// Each event repeats what the message says of them all, so a small message could make a great deal.
const MOST_BYTES: usize = 8 << 20;
const KEPT_BYTES: usize = 256 << 10;

#[derive(Default)]
pub struct Events {
    /// The members that come from the topic, key and headers. They are written last, so that a payload cannot
    /// overrule them.
    pub envelope: Vec<u8>,
    pub text: Vec<u8>,
    /// `None` for one that has nothing of ours.
    pub entries: Vec<Option<Entry>>,
}

pub struct Entry {
    pub event: Range<usize>,
    pub original: Range<usize>,
    pub flaw: Option<Flaw>,
}

/// Why an event is a dead letter, unless it is of another kind.
pub enum Flaw {
    /// It lacks what ours have, as another kind would.
    Lacking(String),
    /// What cannot be read may be just what would show that it is ours.
    Unreadable(String),
}

/// Fails unless there is room for one more.
pub fn check_room(count: usize) -> Result<(), String> {
    match count < MOST_EVENTS {
        true => Ok(()),
        false => Err(format!("it holds more than {MOST_EVENTS} events; send them in smaller messages")),
    }
}

impl Events {
    pub fn clear(&mut self) {
        self.envelope.clear();
        self.text.clear();
        self.text.shrink_to(KEPT_BYTES);
        self.entries.clear();
    }

    /// Adds an event with the members that `write` gives it.
    pub fn push(&mut self, flaw: Option<String>, write: impl FnOnce(&mut Vec<u8>)) -> Result<(), String> {
        let event = self.compose(write);
        self.add(Some(Entry { original: event.clone(), event, flaw: flaw.map(Flaw::Unreadable) }))
    }

    /// Adds what should have been an event, with the members that are known of it.
    pub fn push_broken(&mut self, flaw: Flaw, members: &[u8], original: &[u8]) -> Result<(), String> {
        let event = self.compose(|out| out.extend_from_slice(members));
        self.text.extend_from_slice(original);
        self.add(Some(Entry { original: event.end..self.text.len(), event, flaw: Some(flaw) }))
    }

    pub fn pass_over(&mut self) -> Result<(), String> {
        self.add(None)
    }

    pub fn compose(&mut self, write: impl FnOnce(&mut Vec<u8>)) -> Range<usize> {
        let start = self.text.len();
        self.text.push(b'{');
        write(&mut self.text);
        self.text.extend_from_slice(&self.envelope);
        self.text.pop_if(|last| *last == b',');
        self.text.push(b'}');
        start..self.text.len()
    }

    fn add(&mut self, entry: Option<Entry>) -> Result<(), String> {
        check_room(self.entries.len())?;
        self.entries.push(entry);
        match self.text.len() <= MOST_BYTES {
            true => Ok(()),
            false => Err(format!(
                "its events, each with the fields that they share, take more than {} MiB; send smaller messages",
                MOST_BYTES >> 20
            )),
        }
    }
}
