//! Marks events by a schedule, and repeats each group's latest as a notice whenever the schedule begins or ends.

use std::cell::Cell;

use penstock_sdk::{Event, Failure, Group, Output, Setup, SetupError, Stateful, Time, Value};
use serde::{Deserialize, Serialize};

use crate::{
    ports::OUT,
    schedule::{DAY, Schedule},
};

/// After a group's last event. Time runs out at the end of a file, and a schedule never does.
const MOST_NOTICES: u32 = 100;

pub struct FollowSchedule {
    schedule: Schedule,
    /// From when, and until before when, which change is known to be the next.
    known: Cell<(Time, Time, Option<Time>)>,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Member {
    latest: Vec<Value>,
    notices: u32,
}

impl Stateful for FollowSchedule {
    type State = Member;
    type Item = ();

    fn new(setup: &Setup<'_>) -> Result<Self, SetupError> {
        Ok(Self { schedule: Schedule::new(setup)?, known: Cell::default() })
    }

    fn on_event(&self, event: Event<'_>, group: &mut Group<'_, Self>, out: &mut Output<'_>) -> Result<(), Failure> {
        event.values.clone_into(&mut group.state.latest);
        group.state.notices = 0;
        group.wake_at(self.next_change(event.time));
        out.emit(OUT, event.values, &[self.schedule.holds(event.time).into(), false.into()])
    }

    fn on_alarm(&self, now: Time, group: &mut Group<'_, Self>, out: &mut Output<'_>) -> Result<(), Failure> {
        group.state.notices += 1;
        if group.state.notices < MOST_NOTICES {
            group.wake_at(self.next_change(now));
        }
        out.emit(OUT, &group.state.latest, &[self.schedule.holds(now).into(), true.into()])
    }
}

impl FollowSchedule {
    fn next_change(&self, time: Time) -> Option<Time> {
        let (from, until, known) = self.known.get();
        if (from..until).contains(&time) {
            return known;
        }
        // How far the search reaches depends on the day.
        let midnight = time.saturating_add(DAY - time.rem_euclid(DAY));
        let change = self.schedule.next_change(time);
        self.known.set((time, change.unwrap_or(midnight).min(midnight), change));
        change
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_member_stays_readable() {
        let stored: Member = postcard::from_bytes(&[1, 2, 14, 3]).unwrap();
        assert_eq!(stored, Member { latest: vec![Value::Integer(7)], notices: 3 });
    }
}
