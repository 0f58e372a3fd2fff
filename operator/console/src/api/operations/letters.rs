//! Lists dead letters: the newest that a filter admits, and how many there are of each kind.

use std::collections::{BTreeMap, VecDeque};

use axum::{Json, extract::Path};
use jiff::Timestamp;
use penstock_runtime::gateway::protocol::{Letter, State};
use penstock_workbench::cluster::{
    Denied,
    letters::{BATCH, Filter, Pages},
};
use serde::{Deserialize, Serialize};

use super::Running;
use crate::{
    Visit,
    error::{Answer, Problem},
};

/// Every letter that is searched travels here, so only those with the last so many ids are.
const SEARCHED: i64 = 50_000;
const SHOWN: usize = 50;
const LONGEST_SHOWN: usize = 64 << 10;

/// Which letters are meant.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Choice {
    step: Option<String>,
    reason: Option<String>,
    since: Option<Timestamp>,
    pub ids: Vec<i64>,
    /// Only those with a lower id.
    before: Option<i64>,
    /// Also those that were resent, and those of earlier runs.
    all: bool,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Listing {
    /// Newest first.
    letters: VecDeque<Shown>,
    /// How many are meant, shown or not.
    total: usize,
    /// Of each step and reason, whichever of those the choice names.
    counts: BTreeMap<String, BTreeMap<String, usize>>,
    /// Older ones were not searched.
    is_partial: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Shown {
    id: i64,
    time: Timestamp,
    state: State,
    reason: String,
    step: String,
    message: String,
    key: Option<String>,
    /// As text, so that no number changes on its way to a browser and back.
    original: String,
    is_binary: bool,
    /// `original` is only its beginning.
    is_cut: bool,
}

/// The newest pages of a resource's letters.
pub struct Search {
    pub pages: Pages,
    /// The highest of the ids that were named. Those are looked for however old they are.
    last_named: Option<i64>,
    is_over: bool,
    is_partial: bool,
}

pub async fn list(visit: Visit, Path(running): Path<Running>, Json(choice): Json<Choice>) -> Answer<Json<Listing>> {
    let mut search = Search::open(&visit, &running, &choice).await?;
    let mut listing = Listing::default();
    while let Some(letters) = search.next().await? {
        listing.add(letters, &choice);
    }
    Ok(Json(Listing { is_partial: search.is_partial, ..listing }))
}

impl Choice {
    fn filter(&self) -> Filter {
        Filter { step: self.step.clone(), reason: self.reason.clone(), since: self.since, ids: self.ids.clone() }
    }

    /// Letters that are done with are meant only on request.
    fn shows(&self, letter: &Letter) -> bool {
        letter.state == State::Open || self.all || !self.ids.is_empty()
    }

    pub fn among(&self, mut letters: Vec<Letter>) -> Vec<Letter> {
        let filter = self.filter();
        letters.retain(|it| filter.matches(it) && self.shows(it) && self.before.is_none_or(|before| it.id < before));
        letters
    }
}

impl Search {
    pub async fn open(visit: &Visit, running: &Running, choice: &Choice) -> Answer<Self> {
        if choice.ids.len() > BATCH {
            return Err(Problem::bad(format!("At most {BATCH} letters can be named at once.")));
        }
        match Pages::open(visit.cluster()?, running.kind(), &running.name, &choice.filter()).await {
            Ok(pages) => {
                Ok(Self { pages, last_named: choice.ids.iter().copied().max(), is_over: false, is_partial: false })
            }
            Err(error) if error.is::<Denied>() => Err(Problem::from(error).with_help(
                "Dead letters take two roles in this namespace: penstock-troubleshooter and penstock-author.",
            )),
            Err(error) => Err(error.into()),
        }
    }

    pub async fn next(&mut self) -> anyhow::Result<Option<Vec<Letter>>> {
        if self.is_over {
            return Ok(None);
        }
        let letters = self.pages.next().await?;
        if let Some(last) = self.last_named {
            self.is_over = letters.iter().flatten().any(|letter| letter.id >= last);
        } else if self.pages.skip_to_last(SEARCHED) {
            self.is_partial = true;
            return self.pages.next().await;
        }
        Ok(letters)
    }
}

impl Listing {
    fn add(&mut self, letters: Vec<Letter>, choice: &Choice) {
        for letter in letters.iter().filter(|letter| choice.shows(letter)) {
            *self.counts.entry(letter.step.clone()).or_default().entry(letter.reason.clone()).or_default() += 1;
        }
        let meant = choice.among(letters);
        self.total += meant.len();
        let older = meant.len().saturating_sub(SHOWN);
        meant.into_iter().skip(older).for_each(|letter| self.letters.push_front(letter.into()));
        self.letters.truncate(SHOWN);
    }
}

impl From<Letter> for Shown {
    fn from(letter: Letter) -> Self {
        let mut original = letter.original.as_str().map_or_else(|| letter.original.to_string(), str::to_owned);
        let is_cut = letter.truncated || original.len() > LONGEST_SHOWN;
        original.truncate(original.floor_char_boundary(LONGEST_SHOWN));
        let Letter { id, time, state, reason, step, message, source, original_base64, .. } = letter;
        let is_binary = original_base64.is_some();
        Self { id, time, state, reason, step, message, key: source.key, original, is_binary, is_cut }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn letter(id: i64, reason: &str, state: &str, original: Value) -> Letter {
        let letter =
            json!({"id": id, "reason": reason, "state": state, "step": "s", "message": "", "original": original});
        serde_json::from_value(letter).unwrap()
    }

    #[test]
    fn the_newest_that_are_meant_are_shown_and_all_open_ones_are_counted() {
        let choice = Choice { reason: Some("late".into()), before: Some(150), ..Choice::default() };
        let mut listing = Listing::default();
        listing.add((0..140).map(|id| letter(id, "late", "open", json!(""))).collect(), &choice);
        let last = [(140, "late", "resent"), (141, "failed", "open"), (142, "late", "open"), (150, "late", "open")];
        listing.add(last.map(|(id, reason, state)| letter(id, reason, state, json!(""))).into(), &choice);
        let ids: Vec<_> = listing.letters.iter().map(|letter| letter.id).collect();
        assert_eq!(ids, [142].into_iter().chain((91..140).rev()).collect::<Vec<_>>());
        assert_eq!((listing.total, json!(listing.counts)), (141, json!({"s": {"late": 142, "failed": 1}})));
    }

    #[test]
    fn an_original_is_exact_or_is_said_to_be_cut() {
        let exact = Shown::from(letter(0, "late", "open", json!({"id": i64::MAX})));
        assert_eq!((exact.original.as_str(), exact.is_cut), (r#"{"id":9223372036854775807}"#, false));
        let long = Shown::from(letter(0, "late", "open", json!("€".repeat(LONGEST_SHOWN))));
        assert_eq!((long.original.len(), long.is_cut), (LONGEST_SHOWN - 1, true));
    }
}
