//! Tells whether a state is open at an event's time.
//!
//! It keeps the latest changes, and not only the last: time runs on during a silence, so the events of a device that was
//! cut off can come after changes that are newer than they are.

use penstock_sdk::{
    Evaluator, Event, Failure, Group, Output, Setup, SetupError, Stateful, Time,
    model::{duration::Duration, expression::Expression},
};
use serde::{Deserialize, Serialize};

use crate::membership;

const CONTROL: usize = 0;
const MOST_CHANGES: usize = 1000;
/// A key that has been closed for this long is as good as one that was never opened.
const REMEMBERED: Duration = Duration::from_secs(30 * 86_400);

pub struct InState {
    opens: Evaluator,
    closes: Option<Evaluator>,
    expires: Option<Time>,
    is_initially_open: bool,
}

#[derive(Deserialize)]
struct Parameters {
    opens: Expression,
    closes: Option<Expression>,
    expires: Option<Duration>,
    initially: String,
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
    /// Whether changes were dropped from the queue.
    type State = bool;
    type Item = Change;

    fn new(setup: &Setup<'_>) -> Result<Self, SetupError> {
        let Parameters { opens, closes, expires, initially } = setup.parameters()?;
        Ok(Self {
            opens: setup.evaluator(CONTROL, &opens)?,
            closes: closes.map(|closes| setup.evaluator(CONTROL, &closes)).transpose()?,
            expires: expires.map(Duration::nanos),
            is_initially_open: initially == "open",
        })
    }

    fn on_event(&self, event: Event<'_>, group: &mut Group<'_, Self>, out: &mut Output<'_>) -> Result<(), Failure> {
        let outcome = match event.input {
            CONTROL => self.follow(event, group),
            _ => self.is_open(event.time, group).and_then(|is_open| membership::emit(is_open, event, out)),
        };
        if group.queue.is_empty() {
            group.forget();
        }
        outcome
    }
}

impl InState {
    fn follow(&self, event: Event<'_>, group: &mut Group<'_, Self>) -> Result<(), Failure> {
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
        group.queue.push_back(change);
        if group.queue.len() > MOST_CHANGES {
            group.queue.pop_front();
            *group.state = true;
        }
        let closed_from = closed_from.filter(|_| !self.is_initially_open);
        group.forget_after(closed_from.map(|time| time.saturating_add(REMEMBERED.nanos())));
        Ok(())
    }

    fn is_open(&self, time: Time, group: &Group<'_, Self>) -> Result<bool, Failure> {
        let before = group.queue.partition_point(|change| change.time() <= time);
        match before.checked_sub(1).and_then(|last| group.queue.get(last)) {
            Some(Change::Opened(since)) => Ok(self.expires.is_none_or(|lasting| time.saturating_sub(*since) < lasting)),
            Some(Change::Closed(_)) => Ok(false),
            None if *group.state => {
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
        let stored: (bool, Change, Change) = postcard::from_bytes(&[1, 0, 0xd8, 0x04, 1, 1]).unwrap();
        assert_eq!(stored, (true, Change::Opened(300), Change::Closed(-1)));
    }
}
