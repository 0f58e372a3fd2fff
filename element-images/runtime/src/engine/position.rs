//! How far one partition of an input has been read.
//!
//! Several tasks write to each partition of a repartition topic. One that runs ahead cannot be paused at the broker,
//! since the others' records lie behind its own. So its records are passed over, and read again later.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use serde::{Deserialize, Serialize};

use crate::state::Whole;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Position {
    /// All records before this were processed, but those of the senders in `behind`.
    pub next: i64,
    /// For each sender whose records were passed over, the first offset that may hold one.
    behind: BTreeMap<u32, i64>,
    #[serde(skip)]
    pub paused: BTreeSet<u32>,
    /// In a replay: nothing is processed that this position has yet to come to.
    #[serde(skip)]
    pub limit: Option<Box<Position>>,
}

impl Whole for Position {}

impl Position {
    /// Whether to process this record. Records must come in order, starting at or before [`Self::resume_at`].
    #[inline]
    pub fn admit(&mut self, offset: i64, sender: u32) -> bool {
        let new = offset >= self.next_of(sender);
        let paused = self.paused.contains(&sender);
        if new && paused {
            self.behind.entry(sender).or_insert(offset);
        }
        self.pass(offset.saturating_add(1));
        new && !paused && self.limit.as_ref().is_none_or(|limit| offset < limit.next_of(sender))
    }

    fn next_of(&self, sender: u32) -> i64 {
        *self.behind.get(&sender).unwrap_or(&self.next)
    }

    /// [`Self::admit`] for a run of bare records, which all have one sender: returns the offsets to process.
    pub fn admit_until(&mut self, last: i64) -> Range<i64> {
        let first = self.next;
        self.pass(last.saturating_add(1));
        first..self.limit.as_ref().map_or(i64::MAX, |limit| limit.next)
    }

    /// Notes that reading has come to `offset`, which it can without a record: transaction markers take offsets too.
    #[inline]
    pub fn pass(&mut self, offset: i64) {
        self.next = self.next.max(offset);
        if !self.behind.is_empty() {
            self.behind.retain(|sender, from| {
                if !self.paused.contains(sender) {
                    *from = offset.max(*from);
                }
                *from < self.next
            });
        }
    }

    /// Where reading goes on, for the senders that are not paused.
    pub fn resume_at(&self) -> i64 {
        let wanted = self.behind.iter().filter(|(sender, _)| !self.paused.contains(sender));
        wanted.map(|(_, from)| *from).min().unwrap_or(self.next)
    }

    /// The first offset that is still needed.
    pub fn first_needed(&self) -> i64 {
        self.behind.values().copied().min().unwrap_or(self.next)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_record_is_processed_once_and_in_its_senders_order_however_senders_are_paused() {
        for seed in 0..200 {
            let mut random = fastrand::Rng::with_seed(seed);
            let senders: Vec<u32> = (0..60).map(|_| random.u32(..3)).collect();
            let (mut position, mut processed) = (Position::default(), Vec::new());
            for round in (0..40).rev() {
                position.paused = (0..3).filter(|_| round > 0 && random.bool()).collect();
                let count = if round > 0 { random.usize(..6) } else { senders.len() };
                for offset in (position.resume_at() as usize..senders.len()).take(count) {
                    processed.extend(position.admit(offset as i64, senders[offset]).then_some(offset));
                }
            }
            processed.sort_by_key(|offset| senders[*offset]);
            let mut expected: Vec<usize> = (0..senders.len()).collect();
            expected.sort_by_key(|offset| senders[*offset]);
            assert_eq!((processed, position.first_needed()), (expected, 60), "seed {seed}");
        }
    }
}
