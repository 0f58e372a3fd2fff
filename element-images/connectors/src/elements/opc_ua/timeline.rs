//! Puts the changes of many nodes, which a server sends node by node, into the order in which they happened.

use std::collections::{HashMap, VecDeque};

use jiff::Timestamp;
use penstock_sdk::Value;

pub struct Change {
    pub node: usize,
    pub time: Timestamp,
    pub value: Value,
    /// It is the value that the node had when it was subscribed to, and its time may be long past.
    pub is_initial: bool,
}

/// A time, and which of one node's changes at that time.
type Moment = (Timestamp, usize);

#[derive(Default)]
pub struct Timeline {
    queue: VecDeque<(Moment, usize, Value)>,
    last: Option<Timestamp>,
}

impl Timeline {
    pub fn extend(&mut self, changes: Vec<Change>) {
        let times = |is_initial| changes.iter().filter(move |it| it.is_initial == is_initial).map(|it| it.time);
        // Initial values make one event, which comes before the changes and not before what was landed.
        let start = times(true).chain(self.last).max().into_iter().chain(times(false)).min();
        let mut latest: HashMap<usize, Moment> = HashMap::new();
        let mut placed = Vec::new();
        for Change { node, time, value, is_initial } in changes {
            let time = start.filter(|_| is_initial).unwrap_or(time);
            // One node's changes keep their order even if its clock is set back, or an old value would stay.
            let moment = match latest.get(&node) {
                Some(&(before, nth)) if time <= before => (before, nth + 1),
                _ => (time, 0),
            };
            latest.insert(node, moment);
            placed.push((moment, node, value));
        }
        placed.sort_by_key(|(moment, ..)| *moment);
        self.queue.extend(placed);
    }

    /// Applies the changes of the next moment, and gives its time.
    pub fn advance(&mut self, values: &mut [Value]) -> Option<Timestamp> {
        let moment = self.queue.front()?.0;
        while let Some((_, node, value)) = self.queue.pop_front_if(|(other, ..)| *other == moment) {
            values[node] = value;
        }
        self.last = Some(moment.0);
        self.last
    }

    pub fn is_empty(&self) -> bool {
        self.queue.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_moment_is_one_event_of_the_latest_values() {
        let (mut timeline, mut values) = (Timeline::default(), [Value::Null, Value::Null]);
        let mut events = |changes: &[(usize, i64, i64, bool)]| {
            let change = |&(node, second, value, is_initial): &(usize, i64, i64, bool)| Change {
                time: Timestamp::from_second(second).unwrap(),
                value: value.into(),
                node,
                is_initial,
            };
            timeline.extend(changes.iter().map(change).collect());
            let next = || {
                Some((timeline.advance(&mut values)?.as_second(), values.clone().map(|it| it.as_f64().unwrap() as i64)))
            };
            std::iter::from_fn(next).collect::<Vec<_>>()
        };
        let first = [(0, 1, 10, true), (0, 7, 11, false), (0, 9, 12, false), (1, 5, 20, true), (1, 7, 21, false)];
        assert_eq!(events(&first), [(5, [10, 20]), (7, [11, 21]), (9, [12, 21])]);
        let set_back = [(0, 20, 13, false), (0, 20, 14, false), (0, 15, 15, false), (1, 12, 22, false)];
        assert_eq!(events(&set_back), [(12, [12, 22]), (20, [13, 22]), (20, [14, 22]), (20, [15, 22])]);
        assert_eq!(events(&[(0, 15, 15, true), (1, 12, 22, true)]), [(20, [15, 22])]);
    }
}
