//! The events that one key holds, each with the parts that it can still be.
//!
//! Partial matches are not stored: they are all the ways to combine these events, so memory grows with the events
//! alone. The group's queue is a log of what was held and released, from which the indexes are rebuilt.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
    sync::Arc,
};

use penstock_sdk::{Queue, Time, Value};
use serde::{Deserialize, Serialize};

use super::{
    conditions::Link,
    layout::Layout,
    parts::{Parts, each},
};

/// An event's number among those of its key, which is their order.
pub type Place = u64;

/// A held event at the log's front keeps all behind it there, so a few are moved to its end when it gets sparse.
const MOVED_AT_ONCE: usize = 4;

#[derive(Clone, Serialize, Deserialize)]
pub struct Held {
    pub place: Place,
    pub time: Time,
    pub input: usize,
    /// Its number among its input's events.
    pub serial: u64,
    pub values: Arc<[Value]>,
}

/// Stored: add variants at the end only.
#[derive(Serialize, Deserialize)]
pub enum Entry {
    Held(Held, Parts),
    /// These events can no longer be these parts.
    Released(Vec<(Place, Parts)>),
}

#[derive(Default)]
pub struct Index {
    /// Where each is in the log, and what it can be.
    events: BTreeMap<Place, (u64, Parts)>,
    by_part: BTreeSet<(usize, Place)>,
    /// By a part and the number of one of its links.
    by_link: BTreeSet<(usize, usize, Value, Place)>,
    counts: Vec<usize>,
    /// Not yet in the log; each with the number of its event's entry.
    released: Vec<(u64, (Place, Parts))>,
}

/// Which of a part's events are worth a look.
pub enum Among {
    All,
    /// Those with this key in this link's index.
    Equal(usize, Value),
    Nothing,
}

impl Among {
    pub fn equal(number: usize, link: &Link, value: Value) -> Self {
        match as_key(link, value) {
            Value::List(_) => Self::All,
            key => Self::Equal(number, key),
        }
    }
}

pub struct Store<'a> {
    pub layout: &'a Layout,
    pub index: &'a mut Index,
    pub log: &'a mut Queue<Entry>,
}

impl Index {
    pub fn restored(layout: &Layout, log: &Queue<Entry>) -> Self {
        let mut events = BTreeMap::new();
        for (entry, number) in log.iter().zip(log.first()..) {
            match entry {
                Entry::Held(event, parts) => drop(events.insert(event.place, (event, number, *parts))),
                Entry::Released(released) => released.iter().for_each(|(place, lost)| {
                    events.entry(*place).and_modify(|(_, _, parts)| *parts &= !lost);
                }),
            }
        }
        let (mut index, all) = (Self::default(), layout.those(|_| true));
        for (event, number, parts) in events.into_values().filter(|(_, _, parts)| parts & all != 0) {
            index.insert(layout, event, number, parts & all);
        }
        index
    }

    fn insert(&mut self, layout: &Layout, event: &Held, number: u64, parts: Parts) {
        self.counts.resize(layout.parts.len(), 0);
        self.events.insert(event.place, (number, parts));
        for part in each(parts) {
            self.counts[part] += 1;
            self.by_part.insert((part, event.place));
            self.by_link.extend(keys(layout, part, event));
        }
    }
}

impl Store<'_> {
    pub fn len(&self) -> usize {
        self.index.events.len()
    }

    pub fn count(&self, part: usize) -> usize {
        self.index.counts.get(part).copied().unwrap_or_default()
    }

    /// Each event's place and what it can be, the oldest first.
    pub fn all(&self) -> impl DoubleEndedIterator<Item = (Place, Parts)> {
        self.index.events.iter().map(|(place, (_, parts))| (*place, *parts))
    }

    pub fn get(&self, place: Place) -> Option<(&Held, Parts)> {
        let (number, parts) = self.index.events.get(&place)?;
        if let Entry::Held(event, _) = self.log.numbered(*number)? { Some((event, *parts)) } else { None }
    }

    /// The time of the latest event.
    pub fn newest(&self) -> Option<Time> {
        Some(self.get(self.all().next_back()?.0)?.0.time)
    }

    pub fn places(&self, part: usize, range: Range<Place>) -> impl DoubleEndedIterator<Item = Place> {
        self.index.by_part.range((part, range.start)..(part, range.end.max(range.start))).map(|(_, place)| *place)
    }

    /// The first event in `range`, or else the last.
    pub fn find(&self, part: usize, among: &Among, range: Range<Place>, first: bool) -> Option<&Held> {
        fn end<I: DoubleEndedIterator>(mut items: I, first: bool) -> Option<I::Item> {
            if first { items.next() } else { items.next_back() }
        }
        let place = match among {
            Among::All => end(self.places(part, range), first)?,
            Among::Equal(link, key) if !range.is_empty() => {
                let bound = |place| (part, *link, key.clone(), place);
                end(self.index.by_link.range(bound(range.start)..bound(range.end)), first)?.3
            }
            _ => return None,
        };
        Some(self.get(place)?.0)
    }

    /// The events with the least and the greatest key in a link's index, unless it is out of use.
    pub fn extremes(&self, part: usize, link: usize) -> Option<impl Iterator<Item = &Held>> {
        let start = |link| (part, link, Value::Null, 0);
        let mut keys = self.index.by_link.range(start(link)..start(link + 1));
        let ends = [keys.next(), keys.next_back()].into_iter().flatten();
        let is_usable = ends.clone().all(|(_, _, key, _)| !matches!(key, Value::List(_)));
        is_usable.then(|| ends.filter_map(|(_, _, _, place)| Some(self.get(*place)?.0)))
    }

    pub fn hold(&mut self, event: Held, parts: Parts) {
        self.index.insert(self.layout, &event, self.log.end(), parts);
        self.log.push_back(Entry::Held(event, parts));
    }

    pub fn release(&mut self, place: Place, parts: Parts) {
        let Some((number, own)) = self.index.events.get(&place).copied() else { return };
        let Some(Entry::Held(event, _)) = self.log.numbered(number).filter(|_| own & parts != 0) else { return };
        for part in each(own & parts) {
            self.index.counts[part] -= 1;
            self.index.by_part.remove(&(part, place));
            keys(self.layout, part, event).for_each(|key| _ = self.index.by_link.remove(&key));
        }
        match own & !parts {
            0 => self.index.events.remove(&place),
            left => self.index.events.insert(place, (number, left)),
        };
        self.index.released.push((number, (place, own & parts)));
    }

    /// Logs what was released, and keeps the log in proportion to what is held.
    pub fn tidy(&mut self) {
        let mut moves = if self.log.len() > 3 * self.len() + MOVED_AT_ONCE { MOVED_AT_ONCE } else { 0 };
        while let Some(front) = self.log.front() {
            let place = if let Entry::Held(event, _) = front { Some(event.place) } else { None };
            if let Some((number, parts)) = place.and_then(|place| self.index.events.get_mut(&place)) {
                if moves == 0 {
                    break;
                }
                moves -= 1;
                if let Some(Entry::Held(event, _)) = self.log.pop_front() {
                    *number = self.log.push_back(Entry::Held(event, *parts));
                }
            } else {
                self.log.pop_front();
            }
        }
        // Nothing is said of an entry that has left, so a key that drops an event for each new one does not grow.
        let first = self.log.first();
        let released: Vec<_> = self.index.released.drain(..).filter(|it| it.0 >= first).map(|it| it.1).collect();
        if !released.is_empty() {
            self.log.push_back(Entry::Released(released));
        }
    }
}

/// An event's entries in the indexes of a part's links. A null meets no comparison, and so has none.
fn keys(layout: &Layout, part: usize, event: &Held) -> impl Iterator<Item = (usize, usize, Value, Place)> {
    layout.conditions[part].links.iter().enumerate().filter_map(move |(number, link)| {
        let key = link.key.evaluate(&event.values).map_or_else(|_| unknown(), |key| as_key(link, key));
        (!key.is_null()).then_some((part, number, key, event.place))
    })
}

fn as_key(link: &Link, value: Value) -> Value {
    match value {
        // An integer can equal a float. Rounding only adds candidates, which the condition itself then refuses.
        Value::Integer(number) if link.is_equality => Value::Float(number as f64),
        Value::Object(_) | Value::List(_) => unknown(),
        scalar => scalar,
    }
}

/// A key that sorts last, and puts its index out of use for as long as it is there.
fn unknown() -> Value {
    Value::List(Arc::default())
}
