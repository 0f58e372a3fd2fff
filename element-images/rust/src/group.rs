//! What a stateful element remembers of each group, and when it is woken.

use std::time::Duration;

use jiff::Timestamp;
use penstock_sdk::{self as sdk, Failure, Time, time_of, timestamp_of};
use serde::{Serialize, de::DeserializeOwned};

use crate::{Queue, Result, Stateful, Value, element::AsStateful};

/// One group's memory. A group starts with the default state, an empty queue and no timer.
pub struct Group<'a, E: Stateful<Item>, Item: Serialize + DeserializeOwned = ()> {
    /// The values of the fields that the step groups by.
    pub key: &'a [Value],
    /// Written whole at each commit that touched the group, so keep it small.
    pub state: &'a mut E::State,
    /// For what grows, such as a window's values. Each item is written once.
    pub queue: &'a mut Queue<Item>,
    now: Time,
    last_timer: Time,
    /// What this call has asked for, if anything.
    timer: Option<Option<Time>>,
    expiry: Option<Time>,
}

impl<E: Stateful<Item>, Item: Serialize + DeserializeOwned + 'static> Group<'_, E, Item> {
    #[inline]
    pub(crate) fn lend(
        stored: &mut sdk::Group<'_, AsStateful<E, Item>>,
        now: Time,
        call: impl FnOnce(&mut Group<'_, E, Item>) -> Result,
    ) -> Result<(), Failure> {
        let (key, last_timer) = (stored.key, stored.last_alarm());
        let (state, queue) = (&mut *stored.state, &mut *stored.queue);
        let mut group = Group { key, state, queue, now, last_timer, timer: None, expiry: None };
        let outcome = call(&mut group);
        let Group { timer, expiry, .. } = group;
        timer.into_iter().for_each(|time| stored.wake_at(time));
        expiry.into_iter().for_each(|time| stored.forget_after(time));
        outcome.map_err(|error| error.0)
    }

    /// Sets the group's one timer, counted from the time of this event or timer. It runs out also in a silence.
    pub fn wake_after(&mut self, wait: Duration) {
        self.timer = Some(Some(self.after(wait)));
    }

    pub fn wake_at(&mut self, time: Timestamp) {
        self.timer = Some(Some(time_of(time)));
    }

    pub fn cancel_timer(&mut self) {
        self.timer = Some(None);
    }

    /// Drops the group once events show that so much time has passed, unless its timer is set then. It replaces the
    /// time given before. Without one, a group is kept for good.
    pub fn forget_after(&mut self, wait: Duration) {
        self.expiry = Some(self.after(wait));
    }

    /// Drops the group, and its timer, when this call returns.
    pub fn forget(&mut self) {
        (self.timer, self.expiry) = (Some(None), Some(Time::MIN));
    }

    /// When a timer last ran out on this group's clock. Only an event that follows a silence can be at or before it.
    pub fn last_timer(&self) -> Timestamp {
        timestamp_of(self.last_timer)
    }

    fn after(&self, wait: Duration) -> Time {
        // The last of all times means "never".
        self.now.saturating_add(wait.as_nanos().try_into().unwrap_or(Time::MAX)).min(Time::MAX - 1)
    }
}
