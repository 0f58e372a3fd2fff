//! What a run must remember of the optimiser's moves, so that an edit knows which events were never kept.

use std::collections::{BTreeMap, BTreeSet};

use penstock_model::expression::Expression;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{Lineage, digest_of};

const DIGITS: usize = 12;

/// What the optimiser has done in a run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Optimised {
    /// For each step that takes the results of an equal one, that one.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub twins: BTreeMap<String, String>,
    /// For each topic between stages: digests of the conditions by which events were kept from it, and of the fields
    /// that were.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub withheld: BTreeMap<String, BTreeSet<String>>,
    /// The topics between stages whose earlier records lack something that is needed by now.
    // Written even if empty: server-side apply turns an object that loses its last key into null, which is refused.
    #[serde(default)]
    pub gaps: BTreeSet<String>,
    #[serde(skip)]
    spare: Spare,
}

/// For each topic, all that this version can do without. It is not stored, so it takes no part in comparisons.
#[derive(Clone, Debug, Default)]
struct Spare(BTreeMap<String, BTreeSet<String>>);

impl PartialEq for Spare {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// What holds for a pipeline until it gets a new `run`.
#[derive(Clone, Debug, PartialEq)]
pub struct Pin {
    pub run: u64,
    /// `None` for a run that began before there was an optimiser, and so goes on without.
    pub optimised: Option<Optimised>,
}

impl Lineage {
    pub fn pin(&self, run: u64) -> Pin {
        Pin { run, optimised: self.optimised.clone() }
    }

    /// Whether a topic's earlier records lack something that this version needs.
    pub(crate) fn has_gap(&self, topic: &str) -> bool {
        self.optimised.as_ref().is_some_and(|it| it.gaps.contains(topic))
    }
}

impl Optimised {
    pub(super) fn note(&mut self, topic: &str, withheld: BTreeSet<String>, spare: BTreeSet<String>) {
        self.withheld.extend((!withheld.is_empty()).then(|| (topic.to_owned(), withheld)));
        self.spare.0.insert(topic.to_owned(), spare);
    }

    /// Takes over what was withheld before, as far as it can still be spared. `channels` are this version's topics
    /// between stages.
    pub(crate) fn succeed<'t>(&mut self, before: &Self, channels: impl Iterator<Item = &'t String>) {
        let is_spare = |topic, withheld: &BTreeSet<_>| self.spare.0.get(topic).is_some_and(|it| withheld.is_subset(it));
        let (kept, missed): (BTreeMap<_, _>, BTreeMap<_, _>) =
            before.withheld.iter().partition(|(topic, withheld)| is_spare(*topic, withheld));
        self.gaps = channels.filter(|it| missed.contains_key(it) || before.gaps.contains(*it)).cloned().collect();
        for (topic, withheld) in kept {
            self.withheld.entry(topic.clone()).or_default().extend(withheld.iter().cloned());
        }
    }
}

/// These digests are stored, so what goes into them may never change.
pub(super) fn of_condition(condition: &Expression) -> String {
    digest_of(&[&json!([0, condition.program]).to_string()], DIGITS)
}

pub(super) fn of_field(name: &str) -> String {
    digest_of(&[name], DIGITS)
}
