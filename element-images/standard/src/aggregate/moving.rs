//! A window whose events leave one by one.

use penstock_sdk::{Event, Failure, Queue, Time};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{
    Aggregation, Computed,
    bags::Bags,
    functions::Contents,
    summary::{Part, Sample, Sliding},
};
use crate::extent::Extent;

/// An index over a queue that holds one sample of each field for each event. None of it is stored.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Moving {
    #[serde(skip)]
    columns: SmallVec<[Sliding; 1]>,
    #[serde(skip)]
    bags: Bags,
}

impl Moving {
    /// Adds an event, and returns its time in the window. That is the newest event's if time has stepped back.
    #[inline]
    pub fn push(&mut self, aggregation: &Aggregation, queue: &mut Queue<Sample>, event: Event<'_>) -> Time {
        let time = queue.back().map_or(event.time, |newest| newest.time.max(event.time));
        for (index, column) in aggregation.columns.iter().enumerate() {
            let sample = Sample { time, value: event.get(&column.slot).clone() };
            self.enter(aggregation, index, queue.end(), &sample);
            queue.push_back(sample);
        }
        time
    }

    /// Lets go of the events that are no longer in the window at `now`.
    #[inline]
    pub fn expire(&mut self, aggregation: &Aggregation, queue: &mut Queue<Sample>, extent: Extent, now: Time) {
        let width = aggregation.columns.len();
        while queue.front().is_some_and(|oldest| extent.excludes(oldest.time, queue.len() / width, now)) {
            for (index, sliding) in self.columns.iter_mut().enumerate() {
                let number = queue.first();
                let Some(sample) = queue.pop_front() else { return };
                let staying = (width - 1..).step_by(width).map_while(|at| queue.get(at)).map(Part::One);
                sliding.leave(Part::One(&sample), staying, aggregation.needs(index));
                self.bags.leave(index, number, &sample.value);
            }
        }
    }

    /// Appends each function of each field, for the window that ends at `now`.
    #[inline]
    pub fn finish(&self, aggregation: &Aggregation, now: Time, into: &mut Computed) -> Result<(), Failure> {
        aggregation.columns.iter().zip(&self.columns).enumerate().try_for_each(|(index, (column, sliding))| {
            let contents = Contents { summary: &sliding.summary, bag: self.bags.get(index), earlier: None, end: now };
            column.finish(&contents, into)
        })
    }

    pub fn restore(&mut self, aggregation: &Aggregation, queue: &Queue<Sample>) {
        let indexes = (0..aggregation.columns.len()).cycle();
        for ((number, index), sample) in (queue.first()..).zip(indexes).zip(queue.iter()) {
            self.enter(aggregation, index, number, sample);
        }
    }

    #[inline]
    fn enter(&mut self, aggregation: &Aggregation, index: usize, number: u64, sample: &Sample) {
        if self.columns.is_empty() {
            self.columns = aggregation.columns.iter().map(|_| Sliding::default()).collect();
        }
        self.columns[index].enter(Part::One(sample), aggregation.needs(index));
        self.bags.enter(aggregation, index, number, &sample.value);
    }
}
