//! What an element is called with: an event or a timer, through which it also emits.

use jiff::Timestamp;
use penstock_sdk::{self as sdk, Output, Time, timestamp_of};
use serde::{Deserialize, Serialize};

use crate::{
    Fields, Keep, Port, Result, Value,
    field::Reading,
    output::{NeedsNoEvent, Strategy},
};

/// One of an element's inputs. The `#[field]` members behind it are its fields.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Input(pub(crate) usize);

/// The event at hand. What is emitted through it has its time.
pub struct Event<'a, 'o> {
    pub(crate) event: sdk::Event<'a>,
    pub(crate) out: &'a mut Output<'o>,
}

impl Event<'_, '_> {
    pub fn time(&self) -> Timestamp {
        timestamp_of(self.event.time)
    }

    pub fn is_from(&self, input: Input) -> bool {
        self.event.input == input.0
    }

    /// The value of a field, an amount or an expression. A null fails, unless an `Option` takes it.
    #[inline]
    pub fn get<R: Reading>(&self, what: &R) -> Result<R::Value> {
        what.of(self.event)
    }

    /// A copy, for the group to remember.
    pub fn keep(&self) -> Kept {
        Kept { input: self.event.input, time: self.event.time, values: self.event.values.into() }
    }

    /// Emits it as it is.
    #[inline]
    pub fn pass(&mut self, port: &Keep) -> Result {
        self.emit(port, ())
    }

    /// Emits what the port keeps of this event, with the fields that were computed.
    #[inline]
    pub fn emit<S: Strategy, T: Fields>(&mut self, port: &Port<S, T>, computed: T) -> Result {
        port.emit(self.out, &[self.event], computed)
    }

    /// Like [`Self::emit`], with earlier events: each stands for its input, also in place of this one.
    pub fn emit_with<S: Strategy, T: Fields>(&mut self, port: &Port<S, T>, kept: &[&Kept], computed: T) -> Result {
        let events: Vec<_> = kept.iter().map(|kept| kept.event()).chain([self.event]).collect();
        port.emit(self.out, &events, computed)
    }
}

/// A time that has come. What is emitted through it has that time.
pub struct Timer<'a, 'o> {
    pub(crate) time: Time,
    pub(crate) out: &'a mut Output<'o>,
}

impl Timer<'_, '_> {
    pub fn time(&self) -> Timestamp {
        timestamp_of(self.time)
    }

    pub fn emit<S: NeedsNoEvent, T: Fields>(&mut self, port: &Port<S, T>, computed: T) -> Result {
        port.emit(self.out, &[], computed)
    }

    /// Emits what the port keeps of earlier events, one for each input that it needs, with the computed fields.
    pub fn emit_with<S: Strategy, T: Fields>(&mut self, port: &Port<S, T>, kept: &[&Kept], computed: T) -> Result {
        port.emit(self.out, &kept.iter().map(|kept| kept.event()).collect::<Vec<_>>(), computed)
    }
}

/// An earlier event, which can be part of a state or a queue. Its serialised form is stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Kept {
    input: usize,
    time: Time,
    values: Box<[Value]>,
}

impl Kept {
    pub fn time(&self) -> Timestamp {
        timestamp_of(self.time)
    }

    pub fn get<R: Reading>(&self, what: &R) -> Result<R::Value> {
        what.of(self.event())
    }

    fn event(&self) -> sdk::Event<'_> {
        sdk::Event { input: self.input, time: self.time, values: &self.values }
    }
}
