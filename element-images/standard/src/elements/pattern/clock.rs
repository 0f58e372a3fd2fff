//! How far one key has come: in its events, its windows and its searches.

use penstock_sdk::{Event, Failure, Time, timestamp_of};
use serde::{Deserialize, Serialize};

use super::{
    layout::Layout,
    parts::{Parts, each, only},
    search::MAX_STEPS,
    store::Place,
};

/// After a search that used up its steps, so many get this fraction of them. Else a key whose every search fails
/// would all but stop its task.
const SHORT_SEARCHES: u8 = 100;

/// Stored, with the description's `state.version`.
#[derive(Default, Serialize, Deserialize)]
pub struct Clock {
    /// The place of the next event, and how many each input has had.
    next: Place,
    serials: Vec<u64>,
    /// The latest event's time. One that is older, as it may be after a silence, counts as having this time.
    latest: Option<Time>,
    /// The windows of the events before this place have ended.
    pub undecided: Place,
    /// When a window last ended, and when one last did so with a match.
    pub closed: Option<Time>,
    pub reported: Option<Time>,
    /// The time of the latest event that a `not` would look back on, but that could not be held.
    pub lost: Option<Time>,
    short_searches: u8,
}

impl Clock {
    /// Gives an event its place, its number on its input, and its time.
    pub fn count(&mut self, event: Event<'_>) -> (Place, u64, Time) {
        self.serials.resize(self.serials.len().max(event.input + 1), 0);
        self.serials[event.input] += 1;
        self.next += 1;
        self.latest = self.latest.max(Some(event.time));
        (self.next - 1, self.serials[event.input], self.latest.unwrap_or(event.time))
    }

    /// The steps that the next search may take.
    pub fn allowance(&self) -> usize {
        if self.short_searches > 0 { MAX_STEPS / usize::from(SHORT_SEARCHES) } else { MAX_STEPS }
    }

    pub fn searched(&mut self, is_exhausted: bool) {
        self.short_searches = match self.short_searches {
            0 if is_exhausted => SHORT_SEARCHES,
            left => left.saturating_sub(1),
        };
    }

    /// After a silence, an event may belong in a window that has ended. It still counts for the open ones.
    pub fn lateness(&self, layout: &Layout, time: Time, parts: Parts) -> Option<Failure> {
        let only_begins =
            |part: usize| layout.parts[part].max() == 1 && layout.after[part] | only(part) == layout.matched;
        let closed = self.closed.filter(|_| !each(parts & layout.matched).all(only_begins));
        let reported = self.reported.filter(|_| parts & !layout.matched != 0);
        let ended = timestamp_of(closed.max(reported).filter(|ended| time <= *ended)?);
        Some(Failure::Late(format!("a window that it belongs in ended during a silence, at {ended}")))
    }
}
