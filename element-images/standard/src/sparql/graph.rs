//! Triples that come and go in order, and are found in that order.

use std::collections::VecDeque;

use foldhash::{HashMap, HashMapExt};

use super::{Node, Scene, Solved, row::FOREVER};

pub type Triple = [Node; 3];
pub(super) type Pattern<'n> = [Option<&'n Node>; 3];

/// The places of a triple by which it is indexed, the most telling first.
const INDEXES: [&[usize]; 5] = [&[0, 1], &[1, 2], &[0], &[2], &[1]];

#[derive(Default)]
pub struct Graph {
    triples: VecDeque<Entry>,
    /// The number of the first. Numbers wrap around.
    first: u32,
    chains: HashMap<u64, Chain>,
}

struct Entry {
    triple: Triple,
    /// The number of the event that states it.
    event: u64,
    /// The number of the triple before it in each index's chain.
    before: [u32; INDEXES.len()],
}

#[derive(Clone, Copy, Default)]
struct Chain {
    newest: u32,
    length: u32,
}

/// Triples that share a key by chance are told apart when they are found.
fn key(index: usize, pattern: Pattern<'_>) -> Option<u64> {
    let mix = |key: u64, place: &usize| {
        Some((key.rotate_left(23) ^ pattern[*place]?.fingerprint()).wrapping_mul(0x9e37_79b9_7f4a_7c15))
    };
    Some(INDEXES[index].iter().try_fold(0, mix)? & !7 | index as u64)
}

fn keys(triple: &Triple) -> [u64; INDEXES.len()] {
    std::array::from_fn(|index| key(index, triple.each_ref().map(Some)).unwrap_or_default())
}

impl Graph {
    pub fn size(&self) -> usize {
        self.triples.len()
    }

    /// Events are added in the order of their numbers.
    pub fn add(&mut self, event: u64, triples: impl IntoIterator<Item = Triple>) {
        for triple in triples {
            let number = self.first.wrapping_add(self.triples.len() as u32);
            let before = keys(&triple).map(|key| {
                let chain = self.chains.entry(key).or_default();
                chain.length += 1;
                std::mem::replace(&mut chain.newest, number)
            });
            self.triples.push_back(Entry { triple, event, before });
        }
    }

    pub fn remove_oldest(&mut self, event: u64) {
        while let Some(oldest) = self.triples.pop_front_if(|it| it.event == event) {
            self.first = self.first.wrapping_add(1);
            keys(&oldest.triple).into_iter().for_each(|key| self.shorten(key, None));
        }
    }

    pub fn remove_newest(&mut self, event: u64) {
        while let Some(Entry { triple, before, .. }) = self.triples.pop_back_if(|it| it.event == event) {
            keys(&triple).into_iter().zip(before).for_each(|(key, before)| self.shorten(key, Some(before)));
        }
    }

    fn shorten(&mut self, key: u64, newest: Option<u32>) {
        match self.chains.get_mut(&key) {
            Some(chain) if chain.length > 1 => {
                *chain = Chain { newest: newest.unwrap_or(chain.newest), length: chain.length - 1 }
            }
            _ => drop(self.chains.remove(&key)),
        }
    }

    /// With its index, unless all triples have to be looked at.
    fn chain(&self, pattern: Pattern<'_>) -> (Option<usize>, Chain) {
        let chain = |index| Some((Some(index), self.chains.get(&key(index, pattern)?).copied().unwrap_or_default()));
        let length = self.triples.len() as u32;
        let all = (None, Chain { newest: self.first.wrapping_add(length).wrapping_sub(1), length });
        // A type has many instances, and a station many observations; neither must be searched for a given pair.
        let both = chain(0).into_iter().chain(chain(1)).min_by_key(|(_, chain)| chain.length);
        both.or_else(|| (2..INDEXES.len()).find_map(chain)).unwrap_or(all)
    }

    /// At least as many as fit the pattern.
    pub(super) fn count(&self, pattern: Pattern<'_>) -> usize {
        self.chain(pattern).1.length as usize
    }

    /// Oldest first.
    pub(super) fn find<'g>(&'g self, pattern: Pattern<'_>) -> Vec<&'g Triple> {
        self.find_with_events(pattern).into_iter().map(|(triple, _)| triple).collect()
    }

    fn find_with_events<'g>(&'g self, pattern: Pattern<'_>) -> Vec<(&'g Triple, u64)> {
        let (index, Chain { newest: mut number, length }) = self.chain(pattern);
        let mut found = Vec::new();
        for _ in 0..length {
            let Some(Entry { triple, event, before }) = self.triples.get(number.wrapping_sub(self.first) as usize)
            else {
                break;
            };
            if pattern.iter().zip(triple).all(|(wanted, node)| wanted.is_none_or(|wanted| wanted == node)) {
                found.push((triple, *event));
            }
            number = index.map_or(number.wrapping_sub(1), |index| before[index]);
        }
        found.reverse();
        found
    }
}

impl FromIterator<Triple> for Graph {
    fn from_iter<T: IntoIterator<Item = Triple>>(triples: T) -> Self {
        let mut graph = Self::default();
        graph.add(FOREVER, triples);
        graph
    }
}

impl<'s> Scene<'s> {
    pub(super) fn count(&self, pattern: Pattern<'_>) -> usize {
        self.facts.count(pattern) + self.events.count(pattern)
    }

    pub(super) fn find(&self, pattern: Pattern<'_>) -> Solved<Vec<&'s Triple>> {
        Ok(self.find_with_events(pattern)?.into_iter().map(|(triple, _)| triple).collect())
    }

    /// A triple that several events state, or an event and the knowledge, is found once, with the last to leave.
    pub(super) fn find_with_events(&self, pattern: Pattern<'_>) -> Solved<Vec<(&'s Triple, u64)>> {
        self.budget.spend(1 + self.count(pattern))?;
        let mut found = self.facts.find_with_events(pattern);
        found.extend(self.events.find_with_events(pattern));
        let may_repeat = |[subject, _, object]: &Triple| !subject.is_blank() && !object.is_blank();
        if found.len() > 1 && found.iter().any(|(triple, _)| may_repeat(triple)) {
            let mut places = HashMap::new();
            for (triple, event) in std::mem::take(&mut found) {
                let place = *places.entry(triple).or_insert(found.len());
                match found.get_mut(place) {
                    Some((_, last)) => *last = event.max(*last),
                    None => found.push((triple, event)),
                }
            }
        }
        Ok(found)
    }
}
