//! One key's window: its events as they are stored, and the index of their triples.

use std::{cell::Cell, rc::Rc};

use penstock_sdk::{Event, Failure, Group, Queue, Time, Value};
use serde::{Deserialize, Serialize};

use super::{Derived, SparqlAgent, matcher::Holding};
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
    holding: Holding,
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
    indexed: Rc<Cell<usize>>,
}

impl Index {
    fn change(&mut self, change: impl FnOnce(&mut Graph)) {
        let before = self.graph.size();
        change(&mut self.graph);
        self.indexed.update(|all| all + self.graph.size() - before);
    }
}

impl Drop for Index {
    fn drop(&mut self) {
        self.indexed.update(|all| all - self.graph.size());
    }
}

impl SparqlAgent {
    /// Moves the window on to an event, which stays in it only if `look` succeeds. That is given the window's triples,
    /// the number of its oldest event and the matches that held before, and returns those that hold now.
    pub(super) fn with_window(
        &self,
        event: Event<'_>,
        triples: Vec<Triple>,
        extent: Extent,
        group: &mut Group<'_, Self>,
        look: impl FnOnce(&Graph, u64, &Holding) -> Result<(Derived, Holding), Failure>,
    ) -> Result<Derived, Failure> {
        let entered = group.queue.back().map_or(event.time, |newest| event.time.max(newest.entered));
        let (mut index, before) = (group.state.index.take(), group.queue.len());
        while let Some(oldest) = group.queue.front()
            && extent.excludes(oldest.entered, group.queue.len() + 1, entered)
        {
            index.iter_mut().for_each(|index| index.change(|graph| graph.remove_oldest(oldest.number)));
            group.queue.pop_front();
        }
        if group.queue.is_empty() && extent.leaves_at(entered).is_some() {
            group.state.holding = Holding::default();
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
        let number = group.state.taken;
        let looked = match obstacle {
            Some(why) => Err(Failure::Refused(why)),
            None => {
                index.change(|graph| graph.add(number, triples));
                let oldest = group.queue.front().map_or(number, |oldest| oldest.number);
                look(&index.graph, oldest, &group.state.holding)
                    .inspect_err(|_| index.change(|graph| graph.remove_newest(number)))
            }
        };
        group.state.index = Some(index).filter(|_| self.indexed.get() <= MOST_INDEXED);
        let (derived, holding) = looked?;
        let Event { time, input, values } = event;
        group.queue.push_back(Held { entered, time, number, input, values: self.lifter.essentials(input, values) });
        (group.state.taken, group.state.holding) = (number + 1, holding);
        group.forget_after(extent.leaves_at(entered));
        Ok(derived)
    }

    fn index(&self, queue: &Queue<Held>) -> Box<Index> {
        let mut index = Index { graph: Graph::default(), indexed: self.indexed.clone() };
        for Held { time, number, input, values, .. } in queue.iter() {
            // Only an edit of the step can make it fail now.
            let triples = self.lifter.lift(*input, *time, *number, values).unwrap_or_default();
            index.change(|graph| graph.add(*number, triples));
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
        let holding = Holding { matches: vec![(Node::iri("urn:a").fingerprint(), 2)], basis: Some(7) };
        let memory = Memory { taken: 3, holding, index: None };
        let held = Held { entered: 2, time: 1, number: 3, input: 1, values: vec![Value::Null, Value::Integer(5)] };
        assert_eq!(
            postcard::to_stdvec(&(memory, held)).unwrap(),
            [3, 1, 151, 213, 185, 145, 206, 209, 248, 203, 23, 2, 1, 7, 4, 2, 3, 1, 2, 0, 2, 10]
        );
    }
}
