//! What is remembered of a member. Both types are stored, and name their columns, so they outlast other fields.

use std::collections::VecDeque;

use penstock_sdk::{Queue, Time, Value};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use smallvec::SmallVec;

use super::columns::{Column, ColumnId};

/// Events that come a little out of order still find their stretch open.
const OPEN: usize = 2;

#[derive(Default, Serialize, Deserialize)]
pub struct Member {
    /// The newest events, oldest first.
    pub recent: VecDeque<(Time, Vec<(ColumnId, Value)>)>,
    /// The stretches that had the last events, the very last at the end. The others are in the queue.
    pub open: SmallVec<[Stretch; OPEN]>,
}

/// The events of a stretch of time, thinned out. Late events make a second one with the same start.
#[derive(Serialize, Deserialize)]
pub struct Stretch {
    start: Time,
    /// The times of its earliest and latest event.
    first: Time,
    last: Time,
    extents: Vec<Extent>,
}

#[derive(Serialize, Deserialize)]
struct Extent {
    column: ColumnId,
    low: f64,
    high: f64,
    last: f64,
}

impl Member {
    /// Keeps the event if it is among the `most` newest.
    pub fn note(&mut self, time: Time, most: usize, values: impl Iterator<Item = (ColumnId, Value)>) {
        let mut row = Vec::new();
        if self.recent.len() >= most {
            let Some((_, spare)) = self.recent.pop_front_if(|(oldest, _)| *oldest <= time) else { return };
            row = spare;
            row.clear();
        }
        row.extend(values);
        self.recent.insert(self.recent.partition_point(|(other, _)| *other <= time), (time, row));
    }

    /// The open stretch that starts then. To open one may close another.
    pub fn stretch(&mut self, start: Time, closed: &mut Queue<Stretch>) -> Option<&mut Stretch> {
        match self.open.iter().position(|it| it.start == start) {
            Some(place) => self.open[place..].rotate_left(1),
            None => {
                if self.open.len() >= OPEN {
                    closed.push_back(self.open.remove(0));
                }
                self.open.push(Stretch { start, first: Time::MAX, last: Time::MIN, extents: Vec::new() });
            }
        }
        self.open.last_mut()
    }
}

impl Stretch {
    pub fn add(&mut self, time: Time, numbers: impl Iterator<Item = (ColumnId, f64)>) {
        (self.first, self.last) = (self.first.min(time), self.last.max(time));
        self.extents.reserve_exact(numbers.size_hint().1.unwrap_or(0).saturating_sub(self.extents.len()));
        for (guess, (column, number)) in numbers.enumerate() {
            let is_ours = |it: &Extent| it.column == column;
            let guess = self.extents.get(guess).is_some_and(is_ours).then_some(guess);
            match guess.or_else(|| self.extents.iter().position(is_ours)).map(|place| &mut self.extents[place]) {
                Some(it) => {
                    (it.low, it.high) = (it.low.min(number), it.high.max(number));
                    it.last = if time == self.last { number } else { it.last };
                }
                None => self.extents.push(Extent { column, low: number, high: number, last: number }),
            }
        }
    }

    /// `[start, first, last, …]`, and for each column null, its only value, or `[low, high, last]`.
    pub fn show<'a>(&self, columns: impl Iterator<Item = &'a Column>) -> Json {
        let extent = |column: &Column| match self.extents.iter().find(|it| it.column == column.id) {
            Some(it) if it.low == it.high => json!(it.last),
            Some(it) => json!([it.low, it.high, it.last]),
            None => Json::Null,
        };
        [self.start, self.first, self.last]
            .into_iter()
            .map(|it| millis(it).into())
            .chain(columns.map(extent))
            .collect::<Vec<Json>>()
            .into()
    }
}

pub fn millis(time: Time) -> i64 {
    time.div_euclid(1_000_000)
}
