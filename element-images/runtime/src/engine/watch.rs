//! Looks at what enters through one input, a batch at a time: for silence, and for the end of the run.

use std::collections::BTreeMap;

use penstock_model::invocation::{InputStream, Invocation, NATIVE_FORMAT};
use penstock_sdk::{SetupError, Stamp, Time};
use serde::{Deserialize, Serialize};

use super::{Outlet, roster::Roster, until::Until};
use crate::{
    state::{Stored, Table, Whole},
    time::{Mark, SECOND},
};

/// A longer pause between two looks at the end of a partition means a backlog, or a broker that was away.
const LISTENING_GAP: Time = 5 * SECOND;

/// A stretch of the wall clock during which an input was read to its end, again and again.
#[derive(Clone, Copy)]
pub struct Listening {
    pub since: Time,
    pub until: Time,
}

impl Listening {
    /// For how long nothing is known to have come, if the last thing came at `heard`.
    pub fn quiet(self, heard: Time) -> Time {
        self.until.saturating_sub(self.since.max(heard)).max(0)
    }
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Notes {
    /// How far silence had let time run on, by the wall clock, when the task last stopped.
    listened: Time,
    /// The `until` at which the input has ended.
    ended: Option<Time>,
}

impl Whole for Notes {}

pub struct Watch {
    /// The timestamp of the last record that was taken since the last look.
    pub arrival: Option<Time>,
    /// The arrival and the stamp of one event of the last batch.
    pub sample: Option<(Time, Stamp)>,
    /// Counted here, and taken by the metrics.
    pub events: u64,
    pub roster: Roster,
    /// The next commit is the task's last.
    pub stopping: bool,
    /// The input is read again to rebuild state, so its quiet means nothing.
    pub replaying: bool,
    is_native: bool,
    is_export: bool,
    /// `None` until it is known which partitions the task reads.
    partitions: Option<BTreeMap<u32, Option<Listening>>>,
    heard: Time,
    until: Option<Until>,
    notes: Table<(), Notes>,
}

impl Watch {
    pub fn new(stage: &Invocation, stream: &InputStream) -> Result<Self, SetupError> {
        let is_native = stream.grounding.format == NATIVE_FORMAT;
        Ok(Self {
            arrival: None,
            sample: None,
            events: 0,
            roster: Roster::new(stream, stage.tasks)?,
            stopping: false,
            replaying: false,
            is_native,
            is_export: is_native && stream.stream.is_some(),
            partitions: None,
            heard: Time::MIN,
            until: stage.until.map(|until| Until::new(until, stream)),
            notes: Table::default(),
        })
    }

    pub fn tables(&mut self) -> [&mut dyn Stored; 2] {
        [&mut self.notes, self.roster.table()]
    }

    /// Adds to the partitions that the task reads.
    pub fn own(&mut self, numbers: impl Iterator<Item = u32>) {
        let partitions = self.partitions.get_or_insert_default();
        for number in numbers {
            partitions.entry(number).or_default();
        }
    }

    pub fn partitions(&self) -> impl Iterator<Item = u32> {
        self.partitions.iter().flat_map(BTreeMap::keys).copied()
    }

    /// Says for some partitions that all which they held at a time, by the wall clock, has been read.
    pub fn caught_up(&mut self, times: &BTreeMap<u32, Time>) {
        for (number, at) in times {
            let Some(stretch) = self.partitions.as_mut().and_then(|all| all.get_mut(number)) else { continue };
            let unbroken = stretch.filter(|stretch| at.saturating_sub(stretch.until) <= LISTENING_GAP);
            *stretch = Some(Listening { since: unbroken.map_or(*at, |stretch| stretch.since), until: *at });
        }
        if let Some(listening) = self.listening().filter(|_| !times.is_empty()) {
            self.roster.call_roll(listening);
        }
    }

    /// What holds for all its partitions. A task without any has been listening for ever.
    fn listening(&self) -> Option<Listening> {
        let always = Listening { since: Time::MIN, until: Time::MAX };
        self.partitions.as_ref()?.values().try_fold(always, |all, one| {
            one.map(|one| Listening { since: all.since.max(one.since), until: all.until.min(one.until) })
        })
    }

    fn listening_at(&self, now: Time) -> Option<Listening> {
        self.listening().filter(|listening| now.saturating_sub(listening.until) <= LISTENING_GAP)
    }

    /// For how long the task has been read to its end and heard nothing; `None` if it reads no partition.
    pub fn silence(&self, now: Time) -> Option<Time> {
        self.partitions().next()?;
        Some(self.listening_at(now).filter(|_| !self.has_ended()).map_or(0, |listening| listening.quiet(self.heard)))
    }

    /// To be called once for each batch, before any step gets it.
    pub fn look(&mut self, outlet: &mut Outlet, now: Time) {
        let (batch, arrival) = (&outlet.ports[0].batch, self.arrival.take());
        // A record in Penstock's own format may hold nothing but the progress of time.
        if !batch.is_empty() || arrival.is_some() && !self.is_native {
            self.heard = now;
        }
        self.events += batch.len() as u64;
        self.sample = arrival.and_then(|arrival| Some((arrival, batch.last_stamp()?)));
        if !batch.is_empty() && !self.replaying {
            let in_backlog = self.listening_at(now).is_none();
            self.roster.hear(batch, now, in_backlog);
        }
        if self.until.is_some() {
            self.cut(outlet, now);
        }
        if self.is_export && !self.has_ended() {
            // The end of the exporter's run is not the end of the reader's time.
            outlet.progress.retain(|progress| progress.mark != Mark::ENDED);
            outlet.progress.iter_mut().for_each(|progress| progress.members.retain(|(_, mark)| *mark != Mark::ENDED));
        }
        if let Some(listening) = self.listening().filter(|_| self.stopping) {
            self.note(Notes { listened: listening.until, ..self.notes() });
        }
    }

    fn cut(&mut self, outlet: &mut Outlet, now: Time) {
        let (had_ended, listening) = (self.has_ended(), self.listening());
        let Some(until) = &mut self.until else { return };
        until.sift(outlet, now, had_ended);
        if had_ended || !self.replaying && until.is_reached(listening, now) {
            until.end(outlet, now);
            let ended = Some(until.time);
            self.note(Notes { ended, ..self.notes() });
        }
    }

    /// All events before `until` have entered.
    pub fn has_ended(&self) -> bool {
        self.until.as_ref().is_some_and(|until| self.notes().ended.is_some_and(|ended| ended >= until.time))
    }

    /// Until when, by the wall clock, the task had listened when it last stopped.
    pub fn listened(&self) -> Time {
        self.notes().listened
    }

    /// Ends a replay if the original has ended.
    pub fn follow(&mut self, original: &Self) {
        self.note(original.notes());
    }

    fn notes(&self) -> Notes {
        self.notes.iter().next().map_or_else(Notes::default, |(_, notes)| *notes)
    }

    fn note(&mut self, notes: Notes) {
        if notes != self.notes() {
            let id = self.notes.find_or_insert(&(), Notes::default);
            self.notes.change(id).into_iter().for_each(|(_, stored)| *stored = notes);
        }
    }
}
