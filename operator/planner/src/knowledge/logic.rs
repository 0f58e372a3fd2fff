//! Which classes one thing can have together: propositional clauses, and a search for a way to meet them all.
//!
//! A search starts from one way that is known to meet them, and mends only the clauses that the question breaks. So it
//! costs as much as the classes around the question, not as the whole model, as it would in a general SAT solver.

use std::{cell::Cell, collections::BTreeSet};

use indexmap::{IndexMap, IndexSet};

/// A class or a part of one, by its place among the model's forms.
pub type Id = usize;
/// That a thing is, or is not, of a class.
pub type Claim = (Id, bool);

/// At least one of these claims holds.
#[derive(Clone, Debug)]
pub struct Clause {
    pub claims: Vec<Claim>,
    /// Those that it comes from. None, if it only says what a form means.
    pub axioms: Vec<usize>,
}

/// The steps that some reasoning may still take.
pub struct Effort(Cell<usize>);

impl Effort {
    pub fn new(steps: usize) -> Self {
        Self(Cell::new(steps))
    }

    /// `None` once it is used up.
    pub fn spend(&self, steps: usize) -> Option<()> {
        self.0.set(self.0.get().saturating_sub(steps));
        (!self.is_spent()).then_some(())
    }

    pub fn is_spent(&self) -> bool {
        self.0.get() == 0
    }
}

pub enum Answer {
    /// One way, as it differs from the usual one. The first so many of its claims hold in every way.
    Possible(IndexMap<Id, bool>, usize),
    /// Because of these axioms.
    Impossible(BTreeSet<usize>),
    OutOfEffort,
}

#[derive(Debug, Default)]
pub struct Logic {
    clauses: Vec<Clause>,
    /// One way to meet all clauses.
    usual: Vec<bool>,
    /// For each class, the clauses that its usual value meets.
    supports: Vec<Vec<usize>>,
    /// The classes that everything has.
    pub universal: Vec<Id>,
    /// The others that the usual way has.
    customary: Vec<Id>,
}

enum Reason {
    Given,
    Guess,
    Clause(usize),
    /// The opposite guess failed, for these earlier claims and these axioms.
    Failure(Vec<Id>, BTreeSet<usize>),
}

type Trail = IndexMap<Id, (bool, Reason)>;

enum State {
    Met,
    Broken,
    Forces(Claim),
    Offers(Claim),
}

impl Logic {
    /// Fails with the axioms that nothing at all can meet, or with none if that takes too long to tell.
    pub fn new(classes: usize, clauses: Vec<Clause>, effort: &Effort) -> Result<Self, BTreeSet<usize>> {
        let mut logic = Self { clauses, usual: vec![false; classes], ..Self::default() };
        logic.index();
        let is_unmet = |clause: &usize| logic.clauses[*clause].claims.iter().all(|(_, holds)| *holds);
        let mut unmet: Vec<_> = (0..logic.clauses.len()).filter(is_unmet).collect();
        unmet.sort_by_key(|clause| logic.clauses[*clause].claims.len());
        let (way, certain) = match logic.search(&[], &unmet, effort) {
            Answer::Possible(way, certain) => (way, certain),
            Answer::Impossible(axioms) => return Err(axioms),
            Answer::OutOfEffort => return Err(BTreeSet::new()),
        };
        for (place, (class, _)) in way.into_iter().enumerate().filter(|(_, (_, holds))| *holds) {
            logic.usual[class] = true;
            if place < certain { &mut logic.universal } else { &mut logic.customary }.push(class);
        }
        logic.index();
        Ok(logic)
    }

    /// One that follows no axiom.
    pub fn empty(classes: usize) -> Self {
        Self { usual: vec![false; classes], supports: vec![Vec::new(); classes], ..Self::default() }
    }

    fn index(&mut self) {
        self.supports = vec![Vec::new(); self.usual.len()];
        for (place, clause) in self.clauses.iter().enumerate() {
            for (class, _) in clause.claims.iter().filter(|(class, holds)| self.usual[*class] == *holds) {
                self.supports[*class].push(place);
            }
        }
    }

    pub fn solve(&self, given: &[Claim], effort: &Effort) -> Answer {
        self.search(given, &[], effort)
    }

    /// The axioms by which these claims cannot all hold, if that can be shown.
    pub fn refute(&self, given: &[Claim], effort: &Effort) -> Option<BTreeSet<usize>> {
        if let Answer::Impossible(axioms) = self.solve(given, effort) { Some(axioms) } else { None }
    }

    /// All that a thing of these classes must be, but for what everything is; `None` if there can be no such thing.
    pub fn implied(&self, classes: &[Id], effort: &Effort) -> Option<IndexSet<Id>> {
        let given: Vec<_> = classes.iter().map(|class| (*class, true)).collect();
        let (way, certain) = match self.solve(&given, effort) {
            Answer::Possible(way, certain) => (way, certain),
            Answer::Impossible(_) => return None,
            Answer::OutOfEffort => return Some(classes.iter().copied().collect()),
        };
        let held = |(class, holds): (&Id, &bool)| holds.then_some(*class);
        let unchanged = self.customary.iter().copied().filter(|class| !way.contains_key(class));
        let open = way.iter().skip(certain).filter_map(held).chain(unchanged).take_while(|_| !effort.is_spent());
        let proven = open.filter(|class| self.refute(&[&given[..], &[(*class, false)]].concat(), effort).is_some());
        Some(way.iter().take(certain).filter_map(held).chain(proven).collect())
    }

    fn search(&self, given: &[Claim], unmet: &[usize], effort: &Effort) -> Answer {
        let mut trail = Trail::new();
        for &(class, holds) in given {
            if trail.insert(class, (holds, Reason::Given)).is_some_and(|(before, _)| before != holds) {
                return Answer::Impossible(BTreeSet::new());
            }
        }
        // The clauses that leave a choice, each with the number of claims that had been followed up when it was found.
        let mut open: Vec<(usize, usize)> = unmet.iter().map(|clause| (0, *clause)).collect();
        let (mut followed, mut chosen) = (0, 0);
        loop {
            let (clauses, may_guess) = if let Some((class, (holds, _))) = trail.get_index(followed) {
                followed += 1;
                (if *holds == self.usual[*class] { &[][..] } else { &self.supports[*class] }, None)
            } else if let Some((_, clause)) = open.get(chosen) {
                chosen += 1;
                (&[][..], Some(*clause))
            } else {
                let certain = trail.values().take_while(|(_, reason)| !matches!(reason, Reason::Guess)).count();
                return Answer::Possible(
                    trail.into_iter().map(|(class, (holds, _))| (class, holds)).collect(),
                    certain,
                );
            };
            for clause in clauses.iter().copied().chain(may_guess) {
                if effort.spend(self.clauses[clause].claims.len()).is_none() {
                    return Answer::OutOfEffort;
                }
                match self.state(clause, &trail) {
                    State::Met => {}
                    State::Forces((class, holds)) => _ = trail.insert(class, (holds, Reason::Clause(clause))),
                    State::Offers(_) if may_guess.is_none() => open.push((followed, clause)),
                    State::Offers((class, holds)) => _ = trail.insert(class, (holds, Reason::Guess)),
                    State::Broken => {
                        let (mut guesses, axioms) = self.blame(clause, &trail, effort);
                        guesses.sort_by_key(|class| trail.get_index_of(class));
                        let Some((place, &class, &(holds, _))) = guesses.pop().and_then(|it| trail.get_full(&it))
                        else {
                            return Answer::Impossible(axioms);
                        };
                        trail.truncate(place);
                        trail.insert(class, (!holds, Reason::Failure(guesses, axioms)));
                        open.retain(|(found, _)| *found <= place);
                        (followed, chosen) = (place, 0);
                        break;
                    }
                }
            }
        }
    }

    fn state(&self, clause: usize, trail: &Trail) -> State {
        let mut state = State::Broken;
        for &(class, holds) in &self.clauses[clause].claims {
            state = match (trail.get(&class), state) {
                (Some((value, _)), _) if *value == holds => return State::Met,
                (Some(_), state) => state,
                (None, _) if self.usual[class] == holds => return State::Met,
                (None, State::Forces(first) | State::Offers(first)) => State::Offers(first),
                (None, _) => State::Forces((class, holds)),
            };
        }
        state
    }

    /// The guesses and the axioms that broke a clause.
    fn blame(&self, broken: usize, trail: &Trail, effort: &Effort) -> (Vec<Id>, BTreeSet<usize>) {
        let classes = |clause: usize| self.clauses[clause].claims.iter().map(|(class, _)| *class);
        let mut involved: IndexSet<Id> = classes(broken).collect();
        let (mut guesses, mut axioms) = (Vec::new(), BTreeSet::from_iter(self.clauses[broken].axioms.iter().copied()));
        let mut visited = 0;
        while let Some(&class) = involved.get_index(visited) {
            match trail.get(&class).map(|(_, reason)| reason) {
                Some(Reason::Guess) => guesses.push(class),
                Some(Reason::Clause(clause)) => {
                    involved.extend(classes(*clause));
                    axioms.extend(&self.clauses[*clause].axioms);
                }
                Some(Reason::Failure(earlier, more)) => {
                    involved.extend(earlier);
                    axioms.extend(more);
                }
                Some(Reason::Given) | None => {}
            }
            visited += 1;
        }
        effort.spend(visited + axioms.len());
        (guesses, axioms)
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    use super::*;

    const CLASSES: usize = 7;

    fn claims(count: std::ops::Range<usize>) -> impl Strategy<Value = Vec<Claim>> {
        vec((0..CLASSES, any::<bool>()), count)
    }

    /// By trying every way.
    fn is_possible<'a>(clauses: impl Iterator<Item = &'a Vec<Claim>> + Clone, given: &[Claim]) -> bool {
        (0..1 << CLASSES).any(|way: usize| {
            let holds = |(class, value): &Claim| (way >> class & 1 == 1) == *value;
            given.iter().all(holds) && clauses.clone().all(|clause| clause.iter().any(holds))
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 1_500, rng_seed: RngSeed::Fixed(7), ..ProptestConfig::default() })]

        #[test]
        fn it_agrees_with_a_truth_table(clauses in vec(claims(2..4), 0..22), given in claims(0..3), class in 0..CLASSES) {
            let effort = Effort::new(usize::MAX);
            let numbered = clauses.iter().enumerate().map(|(at, it)| Clause { claims: it.clone(), axioms: vec![at] });
            let blamed = |axioms: &BTreeSet<usize>, given| !is_possible(axioms.iter().map(|at| &clauses[*at]), given);
            let logic = match Logic::new(CLASSES, numbered.collect(), &effort) {
                Ok(logic) => logic,
                Err(axioms) => {
                    prop_assert!(blamed(&axioms, &[]));
                    return Ok(());
                }
            };
            match logic.refute(&given, &effort) {
                Some(axioms) => prop_assert!(blamed(&axioms, &given)),
                None => prop_assert!(is_possible(clauses.iter(), &given)),
            }
            for implied in logic.implied(&[class], &effort).iter() {
                for other in 0..CLASSES {
                    let is_implied = !is_possible(clauses.iter(), &[(class, true), (other, false)]);
                    prop_assert_eq!(implied.contains(&other) || logic.universal.contains(&other), is_implied);
                }
            }
        }
    }
}
