//! A window that is emitted whole.
//!
//! Events join an open *pane*, which is one summary for each field. Where windows overlap, a pane that is complete
//! moves to the queue and stays there until the last window that covers it is emitted, so neither an event nor a
//! result costs more when many windows overlap.

use penstock_sdk::{Event, Failure, Output, Queue, Time, Value, timestamp_of};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{
    Aggregation, Computed,
    bags::Bags,
    functions::Contents,
    summary::{Part, Sample, Sliding, Summary},
};

/// What a tally keeps in its group's queue. `since` is the time of the pane's first event.
#[derive(Debug, Serialize, Deserialize)]
pub enum Held {
    /// A value, for the functions that need each one.
    Value { since: Time, column: u32, value: Value },
    /// A complete pane.
    Pane { since: Time, summaries: Box<[Summary]> },
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    /// The number of events in the open pane.
    pub events: u64,
    /// The time of the open pane's first event.
    pub since: Time,
    /// The time of the newest event.
    pub newest: Time,
    open: SmallVec<[Summary; 1]>,
    /// The number of the first item that the open pane put in the queue.
    first_item: u64,
    /// The last value of each field that is no longer in the window, if a function needs it.
    earlier: Box<[Option<Sample>]>,
    /// The complete panes, as one summary for each field.
    #[serde(skip)]
    panes: Box<[Sliding]>,
    #[serde(skip)]
    bags: Bags,
}

impl Held {
    fn since(&self) -> Time {
        let (Self::Value { since, .. } | Self::Pane { since, .. }) = self;
        *since
    }

    fn part(&self, column: usize) -> Option<Part<'_>> {
        match self {
            Self::Value { .. } => None,
            Self::Pane { summaries, .. } => summaries.get(column).map(Part::Many),
        }
    }
}

impl Tally {
    /// Adds an event to the open pane. If time has stepped back, it counts as of the newest event's time.
    #[inline]
    pub fn push(&mut self, aggregation: &Aggregation, queue: &mut Queue<Held>, event: Event<'_>) {
        if self.events == 0 {
            let since = if self.remembers() { self.newest.max(event.time) } else { event.time };
            (self.since, self.newest, self.first_item) = (since, since, queue.end());
            self.open.resize_with(aggregation.columns.len(), Summary::default);
        }
        self.events += 1;
        self.newest = self.newest.max(event.time);
        for (index, (column, summary)) in aggregation.columns.iter().zip(&mut self.open).enumerate() {
            let needs = column.needs;
            let sample = Sample { time: self.newest, value: event.get(&column.slot).clone() };
            summary.append(Part::One(&sample), needs);

            let value = sample.value;
            let last_seen = || self.bags.get(index)?.distinct.get(&value).copied();
            if !value.is_null() && (needs.ranks || needs.distinct && last_seen() < Some(self.first_item)) {
                self.bags.enter(aggregation, index, queue.end(), &value);
                queue.push_back(Held::Value { since: self.since, column: index as u32, value });
            }
        }
    }

    /// Makes the open pane a complete one, which stays in the window until it is expired.
    pub fn seal(&mut self, aggregation: &Aggregation, queue: &mut Queue<Held>) {
        if std::mem::take(&mut self.events) > 0 {
            let summaries: Box<[Summary]> = self.open.drain(..).collect();
            self.enter_pane(aggregation, &summaries);
            queue.push_back(Held::Pane { since: self.since, summaries });
        }
    }

    /// Lets go of the complete panes before `start`.
    pub fn expire(&mut self, aggregation: &Aggregation, queue: &mut Queue<Held>, start: Time) {
        while let Some(held) = queue.pop_front_if(|held| held.since() < start) {
            match held {
                Held::Value { column, value, .. } => self.bags.leave(column as usize, queue.first() - 1, &value),
                Held::Pane { summaries, .. } => {
                    for (index, (sliding, summary)) in self.panes.iter_mut().zip(&summaries).enumerate() {
                        let staying = queue.iter().filter_map(|held| held.part(index));
                        sliding.leave(Part::Many(summary), staying, aggregation.needs(index));
                    }
                    self.remember(aggregation, summaries);
                }
            }
        }
    }

    /// Empties a tally that has no complete panes.
    pub fn clear(&mut self, aggregation: &Aggregation, queue: &mut Queue<Held>) {
        queue.clear();
        self.bags = Bags::default();
        self.events = 0;
        let open = std::mem::take(&mut self.open);
        self.remember(aggregation, open);
    }

    /// Whether it holds a value from an earlier window that bears on the next.
    pub fn remembers(&self) -> bool {
        !self.earlier.is_empty()
    }

    /// Appends each function of each field, over the open pane if it has events, and else over the complete ones.
    /// A value from an earlier window holds from `start`, or without one from its own time; the last, until `end`.
    pub fn finish(
        &self,
        aggregation: &Aggregation,
        (start, end): (Option<Time>, Time),
        into: &mut Computed,
    ) -> Result<(), Failure> {
        let nothing = Summary::default();
        aggregation.columns.iter().enumerate().try_for_each(|(index, column)| {
            let summary =
                self.open.get(index).or(self.panes.get(index).map(|panes| &panes.summary)).unwrap_or(&nothing);
            let earlier = self.earlier.get(index).and_then(Option::as_ref);
            let earlier = earlier.map(|sample| (sample, start.unwrap_or(sample.time)));
            column.finish(&Contents { summary, bag: self.bags.get(index), earlier, end }, into)
        })
    }

    /// Emits the open pane, which begins and ends with its events, and empties the tally.
    pub fn emit_events(
        &mut self,
        aggregation: &Aggregation,
        queue: &mut Queue<Held>,
        out: &mut Output<'_>,
    ) -> Result<(), Failure> {
        let mut computed: Computed =
            [self.since, self.newest].map(|time| timestamp_of(time).into()).into_iter().collect();
        let finished = self.finish(aggregation, (None, self.newest), &mut computed);
        self.clear(aggregation, queue);
        finished.and_then(|()| out.emit(0, &[], &computed))
    }

    pub fn restore(&mut self, aggregation: &Aggregation, queue: &Queue<Held>) {
        for (number, held) in (queue.first()..).zip(queue.iter()) {
            match held {
                Held::Value { column, value, .. } => self.bags.enter(aggregation, *column as usize, number, value),
                Held::Pane { summaries, .. } => self.enter_pane(aggregation, summaries),
            }
        }
    }

    fn enter_pane(&mut self, aggregation: &Aggregation, summaries: &[Summary]) {
        if self.panes.is_empty() {
            self.panes = summaries.iter().map(|_| Sliding::default()).collect();
        }
        for ((sliding, summary), column) in self.panes.iter_mut().zip(summaries).zip(&aggregation.columns) {
            sliding.enter(Part::Many(summary), column.needs);
        }
    }

    /// Keeps the last values of a pane that leaves.
    fn remember(&mut self, aggregation: &Aggregation, summaries: impl IntoIterator<Item = Summary>) {
        if !aggregation.columns.iter().any(|column| column.needs.earlier_value()) {
            return;
        }
        if self.earlier.is_empty() {
            self.earlier = vec![None; aggregation.columns.len()].into();
        }
        for (earlier, summary) in self.earlier.iter_mut().zip(summaries) {
            *earlier = summary.course.map(|course| course.last).or(earlier.take());
        }
    }
}
