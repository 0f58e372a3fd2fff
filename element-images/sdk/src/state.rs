//! What a stateful element remembers of each group.

use std::{collections::VecDeque, ops::Deref};

use serde::{Deserialize, Serialize};

use crate::{Event, Failure, Stateful, Time, Value};

/// One group's memory. A group starts with the default state and an empty queue.
pub struct Group<'a, E: Stateful> {
    /// The values of the fields that the step groups by.
    pub key: &'a [Value],
    pub state: &'a mut E::State,
    pub queue: &'a mut Queue<E::Item>,
    timers: &'a mut Timers,
    last_alarm: Time,
    /// The step's memory is near its `stateLimit`, at which its task would stop reading.
    pub is_crowded: bool,
    given_up: Vec<GivenUp>,
}

/// For the runtime: an event that an element held, and that is to be a dead letter.
pub struct GivenUp {
    pub input: usize,
    pub time: Time,
    pub values: Box<[Value]>,
    pub why: Failure,
}

impl<'a, E: Stateful> Group<'a, E> {
    /// For the runtime.
    pub fn new(
        key: &'a [Value],
        state: &'a mut E::State,
        queue: &'a mut Queue<E::Item>,
        timers: &'a mut Timers,
        last_alarm: Time,
    ) -> Self {
        Self { key, state, queue, timers, last_alarm, is_crowded: false, given_up: Vec::new() }
    }

    /// During [`Stateful::on_event`], makes a dead letter of an earlier event that can be held no longer.
    pub fn give_up(&mut self, event: Event<'_>, why: Failure) {
        self.given_up.push(GivenUp { input: event.input, time: event.time, values: event.values.into(), why });
    }

    /// For the runtime.
    pub fn into_given_up(self) -> Vec<GivenUp> {
        self.given_up
    }

    /// Sets the group's one alarm, or with `None` clears it. It goes off once, even if the stream falls silent.
    pub fn wake_at(&mut self, time: impl Into<Option<Time>>) {
        self.timers.alarm = time.into();
    }

    /// When the alarm will go off, if it is set.
    pub fn alarm(&self) -> Option<Time> {
        self.timers.alarm
    }

    /// Drops the group once events show that this time has passed, unless an alarm is set then. Silence forgets
    /// nothing. It replaces the time given before; a group for which none was given is kept for good.
    pub fn forget_after(&mut self, time: impl Into<Option<Time>>) {
        self.timers.expiry = time.into();
    }

    /// Drops the group, and its alarm, when this call of the element returns.
    pub fn forget(&mut self) {
        *self.timers = Timers { alarm: None, expiry: Some(Time::MIN) };
    }

    /// The time of the latest alarm that went off, for any group on this group's clock. Only an event that follows
    /// a silence can be at or before it.
    pub fn last_alarm(&self) -> Time {
        self.last_alarm
    }
}

/// For the runtime: when a group is to be woken and dropped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Timers {
    pub alarm: Option<Time>,
    pub expiry: Option<Time>,
}

/// A first-in, first-out queue. Items never change, and each has a number that never changes, so a commit writes
/// only those that were added since the last one.
#[derive(Clone, Debug)]
pub struct Queue<T> {
    first: u64,
    items: VecDeque<T>,
}

impl<T> Queue<T> {
    /// From this length on, it grows by an eighth. Doubling could take a step from below 80 % of its limit to past it.
    pub const LONG: usize = 1024;

    /// For the runtime: a queue whose first item has the number `first`. It gets no more room than it would have
    /// grown to, or a step could come back over its limit.
    pub fn restored(first: u64, items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>) -> Self {
        let items = items.into_iter();
        let has_doubled = (1..Self::LONG).contains(&items.len());
        let mut kept = VecDeque::with_capacity(if has_doubled { items.len().next_power_of_two() } else { items.len() });
        kept.extend(items);
        Self { first, items: kept }
    }

    /// Adds an item, and returns its number.
    pub fn push_back(&mut self, item: T) -> u64 {
        if self.items.len() == self.items.capacity() && self.items.len() >= Self::LONG {
            self.items.reserve_exact(self.items.len() / 8);
        }
        self.items.push_back(item);
        self.end() - 1
    }

    pub fn pop_front(&mut self) -> Option<T> {
        let item = self.items.pop_front()?;
        self.first += 1;
        Some(item)
    }

    pub fn pop_front_if(&mut self, leaves: impl FnOnce(&T) -> bool) -> Option<T> {
        if leaves(self.items.front()?) { self.pop_front() } else { None }
    }

    pub fn clear(&mut self) {
        self.first = self.end();
        self.items.clear();
    }

    /// The number of the first item.
    pub fn first(&self) -> u64 {
        self.first
    }

    /// The number that the next item will get.
    pub fn end(&self) -> u64 {
        self.first + self.items.len() as u64
    }

    pub fn numbered(&self, number: u64) -> Option<&T> {
        self.items.get(usize::try_from(number.checked_sub(self.first)?).ok()?)
    }
}

impl<T> Default for Queue<T> {
    fn default() -> Self {
        Self { first: 0, items: VecDeque::new() }
    }
}

impl<T> Deref for Queue<T> {
    type Target = VecDeque<T>;

    fn deref(&self) -> &VecDeque<T> {
        &self.items
    }
}
