//! One group of a stateful step, and how it is stored: its state whole, and its queue piece by piece.

use penstock_sdk::{Queue, Stateful, Timers};

use crate::{state::Row, time::Scheduled, wire};

/// A sweep writes a long queue in pieces of this many items, so that no commit writes a whole window.
const PIECE: u64 = 1024;

pub struct GroupRow<E: Stateful> {
    pub state: E::State,
    pub queue: Queue<E::Item>,
    pub timers: Timers,
    pub scheduled: Scheduled,
    /// The items before this number are stored.
    saved_until: u64,
    /// The stored size of the state and of one item, from which memory is estimated.
    sizes: (u32, u32),
    /// While restoring: items with their numbers, in any order, some of them twice.
    loaded: Vec<(u64, E::Item)>,
}

impl<E: Stateful> GroupRow<E> {
    pub fn new() -> Self {
        let (state, queue, timers, scheduled, saved_until, sizes, loaded) = Default::default();
        Self { state, queue, timers, scheduled, saved_until, sizes, loaded }
    }

    /// Makes it as good as new. The queue's numbers go on, so that stored items are not taken for new ones.
    pub fn forget(&mut self) {
        (self.state, self.timers) = Default::default();
        self.queue.clear();
    }

    pub fn restored(&mut self, element: &E) {
        let (first, mut items) = (self.queue.first(), std::mem::take(&mut self.loaded));
        items.retain(|(number, _)| *number >= first);
        items.sort_by_key(|(number, _)| *number);
        items.dedup_by_key(|(number, _)| *number);
        self.queue = Queue::restored(first, items.into_iter().map(|(_, item)| item));
        self.saved_until = self.queue.end();
        element.on_restore(&mut self.state, &self.queue);
    }

    /// Writes the timers, the state, and the items with the numbers from `from` up to `until`.
    fn write(&mut self, from: u64, until: u64, out: &mut Vec<u8>) -> wire::Result<()> {
        let start = out.len();
        wire::put(out, &(self.timers, &self.state, self.queue.first(), from, until - from))?;
        let items_start = out.len();
        (from..until).filter_map(|number| self.queue.numbered(number)).try_for_each(|item| wire::put(out, item))?;
        self.measure(items_start - start, out.len() - items_start, until - from);
        Ok(())
    }

    fn measure(&mut self, state_bytes: usize, item_bytes: usize, items: u64) {
        let each = (item_bytes as u64).checked_div(items).map_or(self.sizes.1, |each| each as u32);
        self.sizes = (state_bytes as u32, each);
    }
}

impl<E: Stateful> Row for GroupRow<E> {
    fn save(&mut self, out: &mut Vec<u8>) -> wire::Result<bool> {
        let from = std::mem::replace(&mut self.saved_until, self.queue.end()).max(self.queue.first());
        self.write(from, self.queue.end(), out).map(|()| from == self.queue.first())
    }

    fn rewrite(&mut self, from: u64, out: &mut Vec<u8>) -> wire::Result<Option<u64>> {
        let from = from.clamp(self.queue.first(), self.queue.end());
        let until = from.saturating_add(PIECE).min(self.queue.end());
        self.write(from, until, out)?;
        Ok((until < self.queue.end()).then_some(until))
    }

    fn load(bytes: &mut &[u8]) -> wire::Result<Self> {
        let mut row = Self::new();
        row.load_more(bytes).map(|()| row)
    }

    fn load_more(&mut self, bytes: &mut &[u8]) -> wire::Result<()> {
        let start = bytes.len();
        let (timers, state, first, from, count): (_, _, u64, u64, u32) = wire::take(bytes)?;
        let items_start = bytes.len();
        if self.loaded.is_empty() {
            self.loaded.reserve_exact(u64::from(count).min(PIECE) as usize);
        }
        for number in from..from.saturating_add(count.into()) {
            self.loaded.push((number, wire::take(bytes)?));
        }
        (self.timers, self.state, self.queue) = (timers, state, Queue::restored(first, []));
        self.measure(start - items_start, items_start - bytes.len(), count.into());
        Ok(())
    }

    /// Twice the stored size stands for what values point to, and for what the element derives from them.
    fn heap_bytes(&self) -> usize {
        let items = self.queue.len().max(self.loaded.len());
        self.queue.capacity().max(items) * size_of::<E::Item>()
            + 2 * (self.sizes.0 as usize + items * self.sizes.1 as usize)
    }
}

#[cfg(test)]
mod tests {
    use penstock_sdk::{Event, Failure, Group, Output, Setup, SetupError};

    use super::*;

    struct Keeps;

    impl Stateful for Keeps {
        type State = ();
        type Item = u8;

        fn new(_: &Setup<'_>) -> Result<Self, SetupError> {
            Ok(Self)
        }

        fn on_event(&self, _: Event<'_>, _: &mut Group<'_, Self>, _: &mut Output<'_>) -> Result<(), Failure> {
            Ok(())
        }
    }

    #[test]
    fn a_window_with_a_long_history_comes_back_no_larger() {
        let (mut row, mut restored, mut log) = (GroupRow::<Keeps>::new(), GroupRow::new(), Vec::new());
        for item in 0..100 {
            row.queue.push_back(item);
            row.queue.pop_front_if(|oldest| item - oldest >= 30);
            row.save(&mut log).unwrap();
        }
        let mut bytes = log.as_slice();
        while !bytes.is_empty() {
            restored.load_more(&mut bytes).unwrap();
        }
        restored.restored(&Keeps);
        assert_eq!((&*restored.queue, restored.heap_bytes()), (&*row.queue, row.heap_bytes()));
    }
}
