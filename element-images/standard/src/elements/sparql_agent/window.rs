//! One key's window: its events as they are stored, and the index of their triples.

use std::{cell::Cell, collections::VecDeque, rc::Rc};

use penstock_sdk::{Event, Failure, Group, Queue, Time, Value};
use serde::{Deserialize, Serialize};

use super::{Derived, SparqlAgent};
use crate::{
    extent::Extent,
    sparql::{Graph, Triple},
};

const MOST_EVENTS: usize = 10_000;
const MOST_TRIPLES: usize = 100_000;
/// In one task. An index is not part of the state's size, so past this a window is indexed anew for each event.
const MOST_INDEXED: usize = 200_000;

#[derive(Default, Serialize, Deserialize)]
pub struct Memory {
    /// How many events have entered the window.
    pub taken: u64,
    /// The identities of the matches that held at the last of them, sorted.
    holding: Vec<u64>,
    #[serde(skip)]
    index: Option<Box<Index>>,
}

#[derive(Serialize, Deserialize)]
pub struct Held {
    /// Its time, or that of the event before it, if time has stepped back.
    entered: Time,
    time: Time,
    number: u64,
    input: usize,
    values: Vec<Value>,
}

struct Index {
    graph: Graph,
    /// How many triples each event has.
    sizes: VecDeque<usize>,
    indexed: Rc<Cell<usize>>,
}

impl Index {
    fn push(&mut self, triples: Vec<Triple>) {
        self.indexed.update(|all| all + triples.len());
        self.sizes.push_back(triples.len());
        self.graph.extend(triples);
    }

    fn pop(&mut self) {
        let size = self.sizes.pop_front().unwrap_or_default();
        self.indexed.update(|all| all - size);
        self.graph.remove_oldest(size);
    }
}

impl Drop for Index {
    fn drop(&mut self) {
        self.indexed.update(|all| all - self.graph.size());
    }
}

impl SparqlAgent {
    /// Moves the window on to an event, which stays in it only if `look` succeeds. That is given the window's triples
    /// and the matches that held before, and returns those that hold now.
    pub(super) fn with_window(
        &self,
        event: Event<'_>,
        triples: Vec<Triple>,
        extent: Extent,
        group: &mut Group<'_, Self>,
        look: impl FnOnce(&Graph, &[u64]) -> Result<(Derived, Vec<u64>), Failure>,
    ) -> Result<Derived, Failure> {
        let entered = group.queue.back().map_or(event.time, |newest| event.time.max(newest.entered));
        let (mut index, before) = (group.state.index.take(), group.queue.len());
        while let Some(oldest) = group.queue.front()
            && extent.excludes(oldest.entered, group.queue.len() + 1, entered)
        {
            group.queue.pop_front();
            index.iter_mut().for_each(|index| index.pop());
        }
        if group.queue.is_empty() && extent.leaves_at(entered).is_some() {
            group.state.holding.clear();
        }
        let mut index = index.unwrap_or_else(|| self.index(group.queue));
        let is_growing = group.queue.len() == before;
        let obstacle = if group.queue.len() >= MOST_EVENTS || index.graph.size() + triples.len() > MOST_TRIPLES {
            Some(format!(
                "its window is full, with {MOST_EVENTS} events or {MOST_TRIPLES} triples; shorten it, or add a `filter`"
            ))
        } else {
            (is_growing && group.is_crowded)
                .then(|| "the step's state is near its `stateLimit`; raise that, or shorten the window".to_owned())
        };
        let looked = match obstacle {
            Some(why) => Err(Failure::Refused(why)),
            None => {
                index.push(triples);
                // The index has the event, so it is dropped with a failure.
                Ok(look(&index.graph, &group.state.holding)?)
            }
        };
        group.state.index = Some(index).filter(|_| self.indexed.get() <= MOST_INDEXED);
        let (derived, holding) = looked?;
        let (Event { time, input, values }, number) = (event, group.state.taken);
        group.queue.push_back(Held { entered, time, number, input, values: self.lifter.essentials(input, values) });
        (group.state.taken, group.state.holding) = (number + 1, holding);
        group.forget_after(extent.leaves_at(entered));
        Ok(derived)
    }

    fn index(&self, queue: &Queue<Held>) -> Box<Index> {
        let mut index = Index { graph: Graph::default(), sizes: VecDeque::new(), indexed: self.indexed.clone() };
        for Held { time, number, input, values, .. } in queue.iter() {
            // Only an edit of the step can make it fail now.
            index.push(self.lifter.lift(*input, *time, *number, values).unwrap_or_default());
        }
        Box::new(index)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sparql::Node;

    #[test]
    fn what_is_stored_keeps_its_bytes() {
        let memory = Memory { taken: 3, holding: vec![Node::iri("urn:a").fingerprint()], index: None };
        let held = Held { entered: 2, time: 1, number: 3, input: 1, values: vec![Value::Null, Value::Integer(5)] };
        assert_eq!(
            postcard::to_stdvec(&(memory, held)).unwrap(),
            [3, 1, 151, 213, 185, 145, 206, 209, 248, 203, 23, 4, 2, 3, 1, 2, 0, 2, 10]
        );
    }
}
