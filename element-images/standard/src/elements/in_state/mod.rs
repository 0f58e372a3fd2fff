//! Tells whether a state is open at an event's time.
//!
//! It keeps the latest changes, and not only the last: time runs on during a silence, so the events of a device that was
//! cut off can come after changes that are newer than they are.

use std::collections::BTreeMap;

use penstock_sdk::{
    Evaluator, Event, Failure, Group, Key, Output, Setup, SetupError, Slot, Stateful, Time, Value,
    model::{duration::Duration, expression::Expression},
};
use serde::{Deserialize, Serialize};

use crate::membership;

const CONTROL: usize = 0;
const EVENTS: usize = 1;
const FOLLOWED: usize = 3;
const MOST_CHANGES: usize = 1000;
/// A key that has been closed for this long is as good as one that was never opened.
const REMEMBERED: Duration = Duration::from_secs(30 * 86_400);

pub struct InState {
    opens: Evaluator,
    closes: Option<Evaluator>,
    expires: Option<Time>,
    is_initially_open: bool,
    /// What tells members apart, if they get notices.
    members: Option<Vec<Slot>>,
}

#[derive(Deserialize)]
struct Parameters {
    opens: Expression,
    closes: Option<Expression>,
    expires: Option<Duration>,
    initially: String,
    notices: bool,
    #[serde(default)]
    members: Vec<String>,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Memory {
    /// Changes were dropped from the queue.
    is_cut: bool,
    /// Each member's latest event, if they get notices.
    latest: BTreeMap<Key, Vec<Value>>,
}

/// Stored. A later form is another variant.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Change {
    Opened(Time),
    Closed(Time),
}

impl Change {
    fn time(self) -> Time {
        let (Self::Opened(time) | Self::Closed(time)) = self;
        time
    }
}

impl Stateful for InState {
    type State = Memory;
    type Item = Change;

    fn new(setup: &Setup<'_>) -> Result<Self, SetupError> {
        let Parameters { opens, closes, expires, initially, notices, members } = setup.parameters()?;
        Ok(Self {
            opens: setup.evaluator(CONTROL, &opens)?,
            closes: closes.map(|closes| setup.evaluator(CONTROL, &closes)).transpose()?,
            expires: expires.map(Duration::nanos),
            is_initially_open: initially == "open",
            members: notices.then(|| setup.slots(EVENTS, &members)).transpose()?,
        })
    }

    fn on_event(&self, event: Event<'_>, group: &mut Group<'_, Self>, out: &mut Output<'_>) -> Result<(), Failure> {
        let outcome = match event.input {
            CONTROL => self.follow(event, group, out),
            _ => self.judge(event, group, out),
        };
        if !group.state.latest.is_empty() {
            group.forget_after(None);
        } else if group.queue.is_empty() {
            group.forget();
        }
        outcome
    }

    fn on_alarm(&self, now: Time, group: &mut Group<'_, Self>, out: &mut Output<'_>) -> Result<(), Failure> {
        self.notify(now, group, out)
    }
}

impl InState {
    fn judge(&self, event: Event<'_>, group: &mut Group<'_, Self>, out: &mut Output<'_>) -> Result<(), Failure> {
        let is_open = self.is_open(event.time, group)?;
        if let Some(members) = &self.members {
            let member = members.iter().map(|slot| event.get(slot).clone()).collect();
            event.values.clone_into(group.state.latest.entry(member).or_default());
            out.emit_joined(FOLLOWED, &[&[], event.values], &[is_open.into(), false.into()])?;
        }
        membership::emit(is_open, event, out)
    }

    /// Tells every member how the state is now, and waits for its expiry.
    fn notify(&self, now: Time, group: &mut Group<'_, Self>, out: &mut Output<'_>) -> Result<(), Failure> {
        let answer = [self.is_open(now, group)?.into(), true.into()];
        self.await_expiry(now, group);
        group.state.latest.values().try_for_each(|event| out.emit_joined(FOLLOWED, &[&[], event], &answer))
    }

    fn await_expiry(&self, now: Time, group: &mut Group<'_, Self>) {
        let expiry = match (group.queue.back(), self.expires, &self.members) {
            (Some(Change::Opened(since)), Some(lasting), Some(_)) => Some(since.saturating_add(lasting)),
            _ => None,
        };
        group.wake_at(expiry.filter(|expiry| *expiry > now));
    }

    fn follow(&self, event: Event<'_>, group: &mut Group<'_, Self>, out: &mut Output<'_>) -> Result<(), Failure> {
        let change = match &self.closes {
            Some(closes) if closes.holds(event.values)? => Change::Closed(event.time),
            _ if self.opens.holds(event.values)? => Change::Opened(event.time),
            _ => return Ok(()),
        };
        let closed_from = match (group.queue.back(), change) {
            (Some(last), _) if last.time() > event.time => {
                return Err(Failure::Late("a newer event has already opened or closed its state".to_owned()));
            }
            (Some(Change::Closed(_)), Change::Closed(_)) => return Ok(()),
            (Some(Change::Opened(_)), Change::Opened(_)) if self.expires.is_none() => return Ok(()),
            (_, Change::Closed(time)) => Some(time),
            // An edit may yet lengthen `expires`, but hardly by a month.
            (_, Change::Opened(time)) => self.expires.map(|lasting| time.saturating_add(lasting)),
        };
        let stays_open = matches!(change, Change::Opened(_)) && self.is_open(event.time, group)?;
        group.queue.push_back(change);
        if group.queue.len() > MOST_CHANGES {
            group.queue.pop_front();
            group.state.is_cut = true;
        }
        let closed_from = closed_from.filter(|_| !self.is_initially_open);
        group.forget_after(closed_from.map(|time| time.saturating_add(REMEMBERED.nanos())));
        if stays_open {
            self.await_expiry(event.time, group);
            return Ok(());
        }
        self.notify(event.time, group, out)
    }

    fn is_open(&self, time: Time, group: &Group<'_, Self>) -> Result<bool, Failure> {
        let before = group.queue.partition_point(|change| change.time() <= time);
        match before.checked_sub(1).and_then(|last| group.queue.get(last)) {
            Some(Change::Opened(since)) => Ok(self.expires.is_none_or(|lasting| time.saturating_sub(*since) < lasting)),
            Some(Change::Closed(_)) => Ok(false),
            None if group.state.is_cut => {
                Err(Failure::Late(format!("its state has been opened or closed {MOST_CHANGES} times since")))
            }
            None => Ok(self.is_initially_open),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stored_changes_stay_readable() {
        let bytes = [1, 1, 1, 2, 14, 1, 0, 0, 0xd8, 0x04, 1, 1];
        let stored: (Memory, Change, Change) = postcard::from_bytes(&bytes).unwrap();
        let latest = [([Value::Integer(7)].into(), vec![Value::Null])].into();
        assert_eq!(stored, (Memory { is_cut: true, latest }, Change::Opened(300), Change::Closed(-1)));
    }
}
