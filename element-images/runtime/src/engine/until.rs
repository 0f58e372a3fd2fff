//! Ends an input at the run's `until`.
//!
//! A later event does not show that no earlier one follows: a member's clock may be slow, or the topic sorted by
//! member. So a stream ends only once it is read to its end and has had no earlier event for a while. The end then
//! travels like that of a file, and steps hold back what would be due at `until` or later.

use std::collections::BTreeMap;

use jiff::Timestamp;
use penstock_model::invocation::{InputStream, NATIVE_FORMAT};
use penstock_sdk::{Time, time_of};

use super::{Outlet, watch::Listening};
use crate::time::{Mark, Progress, SECOND};

/// Stands in for an `idleAfter` of `never`.
const QUIET: Time = 10 * SECOND;

struct Origin {
    total: u32,
    peers: u32,
    /// By its events, or by listening in vain.
    has_passed: bool,
    has_ended: bool,
}

pub struct Until {
    pub time: Time,
    /// By then every event before `time` that is not late has been sent.
    deadline: Time,
    idle_after: Option<Time>,
    /// The stage before it says when it ends.
    is_between_stages: bool,
    /// When the last event before `time` came, by the wall clock.
    heard: Time,
    origins: BTreeMap<u32, Origin>,
    announced: Time,
}

impl Until {
    pub fn new(until: Timestamp, stream: &InputStream) -> Self {
        let (time, rules) = (time_of(until), &stream.time);
        Self {
            time,
            deadline: time.saturating_add(rules.max_delay.nanos()).saturating_add(rules.max_skew.nanos()),
            idle_after: rules.idle_after.map(|idle_after| idle_after.nanos()),
            is_between_stages: stream.stream.is_none() && stream.grounding.format == NATIVE_FORMAT,
            heard: Time::MIN,
            origins: BTreeMap::new(),
            announced: Time::MIN,
        }
    }

    /// Takes out the events that come too late for the run, and notes how far the origins are.
    pub fn sift(&mut self, outlet: &mut Outlet, now: Time, has_ended: bool) {
        let batch = &mut outlet.ports[0].batch;
        batch.retain(|stamp| stamp.time < self.time && !has_ended);
        if !batch.is_empty() {
            self.heard = now;
        }
        for &Progress { origin, total, peers, mark, listened, .. } in &outlet.progress {
            // A partition that the topic does not have has listened for ever, whatever `idleAfter` says.
            let in_vain = listened >= self.deadline && self.idle_after.is_some() || listened == Time::MAX;
            let has_passed = in_vain || mark.active().is_some_and(|time| time >= self.time);
            self.origins.retain(|other, _| *other < total);
            self.origins.insert(origin, Origin { total, peers, has_passed, has_ended: mark == Mark::ENDED });
        }
    }

    pub fn is_reached(&self, listening: Option<Listening>, now: Time) -> bool {
        let origins = || self.origins.values();
        let reads_nothing = listening.is_some_and(|listening| listening.until == Time::MAX);
        let expected = origins().map(|origin| origin.peers as usize).max();
        if !expected.map_or(reads_nothing, |expected| self.origins.len() >= expected) {
            return false;
        }
        if self.is_between_stages {
            return origins().all(|origin| origin.has_ended);
        }
        let is_quiet = |listening: Listening| {
            listening.until.min(now) >= self.deadline && listening.quiet(self.heard) >= self.idle_after.unwrap_or(QUIET)
        };
        listening.is_some_and(is_quiet) && origins().all(|origin| origin.has_passed)
    }

    /// Puts the end in the place of all other progress. It is repeated for stages that an edit adds later.
    pub fn end(&mut self, outlet: &mut Outlet, now: Time) {
        outlet.progress.clear();
        if now.saturating_sub(self.announced) >= SECOND {
            self.announced = now;
            outlet.progress.extend(self.origins.iter().map(|(origin, &Origin { total, peers, .. })| Progress {
                origin: *origin,
                total,
                peers,
                mark: Mark::ENDED,
                listened: Time::MAX,
                reported: now,
                members: Vec::new(),
            }));
        }
    }
}
