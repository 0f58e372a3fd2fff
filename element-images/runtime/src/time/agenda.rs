//! The times at which a lane's groups are to be looked at.

use std::{cmp::Reverse, collections::BinaryHeap};

use penstock_sdk::{Key, Time};

/// By time, and at equal times by key, so that the order is the same after a restore.
type Entries = BinaryHeap<Reverse<(Time, Key)>>;

#[derive(Default)]
pub enum Agenda {
    #[default]
    Empty,
    /// For the one group that a lane has when a step groups by its members. It takes no memory of its own.
    Own(Time),
    /// Behind a pointer, so that the lanes of a fleet stay small.
    Many(Box<Entries>),
}

impl Agenda {
    #[inline]
    pub fn first(&self) -> Option<Time> {
        match self {
            Self::Empty => None,
            Self::Own(time) => Some(*time),
            Self::Many(entries) => entries.peek().map(|Reverse((time, _))| *time),
        }
    }

    /// Returns when the group will be looked at, which may be before `time`.
    pub fn enter(&mut self, member: &Key, group: &Key, time: Time) -> Time {
        if let Self::Many(entries) = self {
            entries.push(Reverse((time, group.clone())));
        } else if group == member {
            let earliest = self.first().map_or(time, |entered| entered.min(time));
            *self = Self::Own(earliest);
            return earliest;
        } else {
            let entries = self.pop(member).into_iter().chain([(time, group.clone())]);
            *self = Self::Many(Box::new(entries.map(Reverse).collect()));
        }
        time
    }

    pub fn pop(&mut self, member: &Key) -> Option<(Time, Key)> {
        match self {
            Self::Many(entries) => entries.pop().map(|Reverse(entry)| entry),
            _ => std::mem::take(self).first().map(|time| (time, member.clone())),
        }
    }

    pub fn heap_bytes(&self) -> usize {
        match self {
            Self::Many(entries) => size_of_val(&**entries) + entries.capacity() * size_of::<(Time, Key)>(),
            _ => 0,
        }
    }
}
