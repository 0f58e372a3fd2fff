//! Which matches hold in a window, and which of them fire.

use std::cmp::Reverse;

use penstock_sdk::{Failure, Setup, SetupError};
use serde::{Deserialize, Serialize};

use crate::{
    extent::Extent,
    sparql::{Budget, Graph, Lifter, Node, Prepared, Row, Scene, fingerprint},
};

/// That hold at once for one key.
const MOST_MATCHES: usize = 10_000;

pub struct Matcher {
    pub query: Prepared,
    pub extent: Extent,
    fire: Fire,
    /// Of the query and the knowledge, if it is enough to look for the matches that a new event takes part in.
    basis: Option<u64>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Fire {
    Once,
    OnChange,
    Always,
}

/// The matches that held at a window's last event.
#[derive(Default, Serialize, Deserialize)]
pub struct Holding {
    /// The identity of each, sorted, and the number of the event with which it leaves.
    pub matches: Vec<(u64, u64)>,
    /// The matcher's, without which those numbers say nothing.
    pub basis: Option<u64>,
}

impl Matcher {
    /// `knowledge` is its fingerprint.
    pub fn new(
        setup: &Setup<'_>,
        query: Prepared,
        fire: Fire,
        lifter: &Lifter,
        knowledge: u64,
    ) -> Result<Self, SetupError> {
        let is_incremental = fire != Fire::Always && query.is_incremental(lifter, fire == Fire::Once);
        let basis = fingerprint(query.query.text.bytes().chain(knowledge.to_be_bytes()).chain([fire as u8]));
        Ok(Self { query, extent: Extent::new(setup)?, fire, basis: is_incremental.then_some(basis) })
    }

    /// The matches that fire, and all that hold. The window's events are numbered from `oldest`.
    pub fn run(
        &self,
        scene: Scene<'_>,
        newest: &Graph,
        oldest: u64,
        before: &Holding,
    ) -> Result<(Vec<Row>, Holding), Failure> {
        let all = |scene: Scene<'_>| scene.solve(&self.query, &self.query.unbound());
        let (mut rows, mut matches) = match self.basis {
            None => (all(scene)?, Vec::new()),
            basis if basis == before.basis => {
                let lasting = before.matches.iter().filter(|(_, leaves_with)| *leaves_with >= oldest);
                (scene.solve_with(&self.query, newest)?, lasting.copied().collect())
            }
            // A new window, or an edit. Where the whole is too much work, every event would fail until it has emptied.
            _ => {
                let whole = all(Scene { budget: &Budget::new(scene.budget.whole), ..scene });
                (whole.or_else(|_| scene.solve_with(&self.query, newest))?, Vec::new())
            }
        };
        check_count(rows.len())?;
        if self.fire != Fire::Always {
            rows.retain(|row| {
                let identity = self.identity(row);
                matches.push((identity, row.leaves_with));
                before.matches.binary_search_by_key(&identity, |(identity, _)| *identity).is_err()
            });
        }
        matches.sort_by_key(|(identity, leaves_with)| (*identity, Reverse(*leaves_with)));
        matches.dedup_by_key(|(identity, _)| *identity);
        check_count(matches.len())?;
        Ok((rows, Holding { matches, basis: self.basis }))
    }

    fn identity(&self, row: &Row) -> u64 {
        let query = &self.query.query;
        let telling = query.selects.iter().filter(|it| self.fire == Fire::OnChange || !query.totals.contains(it));
        fingerprint(telling.flat_map(|it| row[*it].as_ref().map_or(0, Node::fingerprint).to_be_bytes()))
    }
}

fn check_count(matches: usize) -> Result<(), Failure> {
    if matches > MOST_MATCHES {
        let why = format!("with it, more than {MOST_MATCHES} matches hold at once; select fewer variables");
        return Err(Failure::Refused(why));
    }
    Ok(())
}
