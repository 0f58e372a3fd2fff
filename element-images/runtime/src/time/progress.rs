//! What travels beside events to say how far time has come.

use penstock_sdk::{Key, Time};
use serde::{Deserialize, Serialize};

/// How far a partition, or one member in it, has come.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Mark {
    /// Every event that is still to come, and not late, is at or after this time.
    Active(Time),
    /// It holds no time back. Its newest event had the time `newest`, and came when the wall clock showed `since`.
    Silent { newest: Time, since: Time },
}

impl Mark {
    pub const NOT_BEGUN: Self = Self::Active(Time::MIN);
    /// The end of a file.
    pub const ENDED: Self = Self::Active(Time::MAX);

    pub fn active(self) -> Option<Time> {
        match self {
            Self::Active(time) => Some(time),
            Self::Silent { .. } => None,
        }
    }
}

/// The progress of one *origin*: a partition of a stream, or a task of a step that keeps state.
/// It holds for the events that came before it on the same flow.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Progress<Members = Vec<(Key, Mark)>> {
    pub origin: u32,
    /// How many origins this flow has in all its tasks.
    pub total: u32,
    /// How many of them reach the task that gets this, which must hear from each before time can move.
    pub peers: u32,
    pub mark: Mark,
    /// When, by the wall clock, the origin had last read all that there was. Silence lasts only until then,
    /// which is why a backlog or a dead broker lets no time run on.
    pub listened: Time,
    /// When, by the wall clock, the origin made this report.
    pub reported: Time,
    /// The members whose marks changed.
    pub members: Members,
}

impl Progress {
    /// The same report about other members, which it need not own.
    pub fn with<Members>(&self, members: Members) -> Progress<Members> {
        let Self { origin, total, peers, mark, listened, reported, .. } = *self;
        Progress { origin, total, peers, mark, listened, reported, members }
    }
}
