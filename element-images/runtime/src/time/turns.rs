//! One lane's waiting events, in the order of their turns.
//!
//! Events mostly come in order. Those are linked through their tickets, which takes no memory of its own, and only
//! the others go into a heap.

use std::{cmp::Reverse, collections::BinaryHeap};

use super::waiting::{Ticket, Turn, Waiting};
use crate::state::Id;

type Strays = BinaryHeap<Reverse<(Turn, Id)>>;

#[derive(Default)]
pub struct Turns {
    /// The first and the last of the linked events.
    chain: Option<(Id, Id)>,
    /// How many of all its events are late for their partition.
    pub late: u32,
    /// Behind a pointer, since a fleet has many lanes and few of them need it.
    strays: Option<Box<Strays>>,
}

impl Turns {
    #[inline]
    pub fn push(&mut self, id: Id, waiting: &mut Waiting) {
        let ticket = waiting.ticket(id);
        self.late += u32::from(ticket.is_late());
        match &mut self.chain {
            None => self.chain = Some((id, id)),
            Some((_, last)) if waiting.ticket(*last).turn() < ticket.turn() => {
                waiting.link(std::mem::replace(last, id), id);
            }
            Some(_) => self.strays.get_or_insert_default().push(Reverse((ticket.turn(), id))),
        }
    }

    #[inline]
    pub fn first(&self, waiting: &Waiting) -> Option<Id> {
        let linked = self.chain.map(|(first, _)| first);
        match self.strays.as_ref().and_then(|strays| strays.peek()) {
            Some(Reverse((turn, id))) if linked.is_none_or(|linked| *turn < waiting.ticket(linked).turn()) => Some(*id),
            _ => linked,
        }
    }

    /// Takes out what [`Self::first`] gave.
    #[inline]
    pub fn pop(&mut self, id: Id, waiting: &Waiting) {
        let ticket = waiting.ticket(id);
        self.late -= u32::from(ticket.is_late());
        match self.chain {
            Some((first, last)) if first == id => self.chain = (first != last).then_some((ticket.next, last)),
            _ => drop(self.strays.as_mut().and_then(|strays| strays.pop())),
        }
    }

    /// In no order.
    pub fn iter<'a>(&'a self, waiting: &'a Waiting) -> impl Iterator<Item = &'a Ticket> {
        let (first, last) = self.chain.unzip();
        let linked = std::iter::successors(first, move |id| (Some(*id) != last).then(|| waiting.ticket(*id).next));
        linked
            .chain(self.strays.iter().flat_map(|strays| strays.iter()).map(|Reverse((_, id))| *id))
            .map(|id| waiting.ticket(id))
    }

    pub fn heap_bytes(&self) -> usize {
        self.strays.as_ref().map_or(0, |strays| strays.len()) * size_of::<(Turn, Id)>()
    }
}

#[cfg(test)]
mod tests {
    use penstock_sdk::Stamp;

    use super::*;

    #[test]
    fn events_leave_as_from_a_sorted_list() {
        for seed in 0..100 {
            let mut random = fastrand::Rng::with_seed(seed);
            let (mut waiting, mut turns, mut plain) = (Waiting::new(vec![1, 1]), Turns::default(), Vec::new());
            for number in 0..200 {
                let (time, input) = (number / 4 - random.i64(0..=seed as i64 % 9), random.u32(..2));
                turns.push(waiting.add(input, Stamp { time, ..Stamp::default() }, &[number.into()]), &mut waiting);
                plain.push((time, input, number));
                plain.sort_unstable();
                assert_eq!(turns.iter(&waiting).count(), plain.len());
                while random.u8(..5) < 2 && !plain.is_empty() {
                    let id = turns.first(&waiting).unwrap();
                    assert_eq!(waiting.values(id), [plain.remove(0).2.into()], "seed {seed}");
                    turns.pop(id, &waiting);
                    waiting.remove(id);
                }
            }
        }
    }
}
