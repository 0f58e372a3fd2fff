//! A match, and the choice among those of one moment.

use std::{cmp::Reverse, collections::BTreeSet};

use penstock_sdk::{Value, model::pattern::Part};
use serde::Deserialize;

use super::{
    layout::Layout,
    store::{Held, Place},
};

pub struct Found {
    /// Each part of its way, with its events.
    pub runs: Vec<(usize, Vec<Held>)>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Select {
    First,
    Last,
    Each,
}

impl Found {
    /// A part's events as its field holds them.
    pub fn value<'e>(part: &Part, run: impl IntoIterator<Item = &'e Held>) -> Value {
        let mut events = run.into_iter().map(|event| Value::Object(event.values.clone()));
        if part.times.is_some() { Value::List(events.collect()) } else { events.next().unwrap_or_default() }
    }

    /// Its events, each with its part.
    pub fn events(&self) -> impl Iterator<Item = (usize, &Held)> {
        self.runs.iter().flat_map(|(part, run)| run.iter().map(|event| (*part, event)))
    }
}

impl Select {
    /// Those to report, in order. Of equals, the one that was found first goes first.
    pub fn among(self, mut found: Vec<Found>, layout: &Layout) -> Vec<Found> {
        if found.len() > 1 {
            found.sort_by_cached_key(|it| self.rank(it, layout.parts.len()));
        }
        if self != Self::Each {
            found.truncate(1);
        } else if layout.ways.len() > 1 && layout.required != layout.matched {
            // Choices that take no event can lead to the same match.
            let mut seen = BTreeSet::new();
            found.retain(|it| seen.insert(it.events().map(|(part, event)| (part, event.place)).collect::<Vec<_>>()));
        }
        found
    }

    fn rank(self, found: &Found, parts: usize) -> Vec<(Place, Reverse<usize>)> {
        let place = |run: &[Held]| match self {
            Self::Last => run.last().map(|event| Place::MAX - event.place),
            _ => run.first().map(|event| event.place),
        };
        let runs = found.runs.iter().map(|(_, run)| run.as_slice()).chain(std::iter::repeat(&[][..]));
        runs.take(parts).map(|run| (place(run).unwrap_or(Place::MAX), Reverse(run.len()))).collect()
    }
}
