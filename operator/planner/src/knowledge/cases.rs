//! What is known of the classes of events that were picked by class, or that come from streams of several types.

use std::collections::BTreeSet;

use super::{Effort, Knowledge, Term, limits::QUESTION_EFFORT, logic::Claim, node};

/// Past so many cases, less is remembered.
const MAX_CASES: usize = 256;

/// Classes that an event has, and classes that it lacks.
type Case = BTreeSet<(Term, bool)>;

/// Every event fits one of the cases. With none, nothing is known.
#[derive(Clone, Debug, Default)]
pub struct Cases(BTreeSet<Case>);

impl Cases {
    pub fn of(class: Term, holds: bool) -> Self {
        Self([[(class, holds)].into()].into())
    }

    pub fn and(self, other: Self) -> Self {
        if self.0.is_empty() {
            return other;
        } else if other.0.is_empty() || self.0.len() * other.0.len() > MAX_CASES {
            return self;
        }
        Self(self.0.iter().flat_map(|one| other.0.iter().map(move |another| one | another)).collect())
    }

    pub fn or(mut self, mut other: Self) -> Self {
        if self.0.is_empty() || other.0.is_empty() || self.0.len() + other.0.len() > MAX_CASES {
            return Self::default();
        }
        self.0.append(&mut other.0);
        self
    }

    /// Whether every event is of a class. A case that cannot be has no events, but shows nothing by itself.
    pub fn imply(&self, class: &Term, knowledge: &Knowledge) -> bool {
        let effort = Effort::new(QUESTION_EFFORT);
        let verdict = |case: &Case| {
            if held(case).any(|it| knowledge.as_stated().is_a(it, class)) {
                return Some(true);
            }
            let ontology = knowledge.ontology();
            let claim = |(class, holds): &(Term, bool)| Some((ontology.id(&node(class))?, *holds));
            let claims: Vec<Claim> = case.iter().filter_map(claim).collect();
            let is_refuted = |more: &[Claim]| ontology.logic.refute(&[&claims[..], more].concat(), &effort).is_some();
            (!is_refuted(&[])).then(|| ontology.id(&node(class)).is_some_and(|id| is_refuted(&[(id, false)])))
        };
        self.0.iter().filter_map(verdict).reduce(|all, next| all && next) == Some(true)
    }

    /// The narrowest class that lies above every case.
    pub fn common(&self, knowledge: &Knowledge) -> Option<Term> {
        let above = |class: &Term| knowledge.classes_above(class);
        let mut each = self.0.iter().map(|case| held(case).flat_map(above).collect::<Vec<_>>());
        let mut shared = each.next()?;
        for other in each.map(BTreeSet::from_iter) {
            shared.retain(|class| other.contains(class));
        }
        shared.into_iter().take(MAX_CASES).min_by_key(|class| std::cmp::Reverse(above(class).len()))
    }
}

fn held(case: &Case) -> impl Iterator<Item = &Term> {
    case.iter().filter(|(_, holds)| *holds).map(|(class, _)| class)
}
