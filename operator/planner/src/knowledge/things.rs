//! The classes of each known thing: the stated ones, and those that its facts give it.

use std::collections::{BTreeSet, HashMap};

use indexmap::{IndexMap, IndexSet};

use super::{
    Knowledge, Node, TYPE,
    forms::{ANYTHING, Form, Restriction},
    limits::{EFFORT, ROUNDS},
    logic::{Effort, Id},
    ontology::Ontology,
    ranges::Ranges,
};

#[derive(Debug, Default)]
pub struct Things {
    /// What is directly known of each thing.
    pub known: IndexMap<Node, BTreeSet<Id>>,
    /// What follows from that, for all things alike. `None` if it is a contradiction.
    implied: HashMap<BTreeSet<Id>, Option<IndexSet<Id>>>,
    /// The places of the things of each class.
    members: HashMap<Id, Vec<usize>>,
    /// A limit was reached, so they may have further classes.
    pub is_cut_short: bool,
}

impl Things {
    pub fn new(knowledge: &Knowledge) -> Self {
        let (ontology, effort, mut things) = (knowledge.ontology(), Effort::new(EFFORT), Self::default());
        let stated = knowledge.stated(&TYPE).filter_map(|(thing, class)| Some((thing, ontology.id(class)?)));
        stated.for_each(|(thing, class)| _ = things.learn(thing, class));
        for (id, form) in ontology.forms.iter().enumerate() {
            if let Form::Things(listed) = form {
                listed.iter().for_each(|thing| _ = things.learn(thing, id));
            }
        }
        let telling = telling(ontology);
        things.is_cut_short = true;
        for round in 0..ROUNDS {
            things.infer(ontology, &effort);
            let mut news = false;
            for &id in &telling {
                let (class, found) = things.follow(id, round == 0, knowledge, &effort);
                found.into_iter().for_each(|thing| news |= things.learn(thing, class));
            }
            if !news {
                things.is_cut_short = effort.is_spent();
                return things;
            }
        }
        things.infer(ontology, &effort);
        things
    }

    fn learn(&mut self, thing: &Node, class: Id) -> bool {
        let is_new = !thing.is_literal() && !self.classes(thing).is_some_and(|classes| classes.contains(&class));
        is_new && self.known.entry(thing.clone()).or_default().insert(class)
    }

    fn infer(&mut self, ontology: &Ontology, effort: &Effort) {
        self.members.clear();
        for (place, known) in self.known.values().enumerate() {
            let implied = || ontology.logic.implied(&Vec::from_iter(known.iter().copied()), effort);
            let implied = self.implied.entry(known.clone()).or_insert_with(implied);
            let classes: Vec<_> = match implied.as_ref().filter(|it| effort.spend(it.len()).is_some()) {
                Some(implied) => implied.iter().collect(),
                None => known.iter().collect(),
            };
            classes.into_iter().for_each(|class| self.members.entry(*class).or_default().push(place));
        }
    }

    /// A class, and the things that a restriction shows to be of it.
    fn follow<'k>(&self, id: Id, is_first: bool, knowledge: &'k Knowledge, effort: &Effort) -> (Id, Vec<&'k Node>) {
        let ontology = knowledge.ontology();
        let (class, found) = match &ontology.forms[id] {
            _ if effort.is_spent() => (id, Vec::new()),
            Form::Only(Restriction { role, of }) => {
                (*of, knowledge.relation(role).all(self.members(id)).into_iter().collect())
            }
            Form::AtLeast(Restriction { role, of }, least) if *of == ANYTHING || ontology.is_data(*of) => {
                let ranges = Ranges::new(ontology, knowledge, role, effort);
                let admits = |value| knowledge.value(value).and_then(|it| ranges.admits(*of, &it));
                let relation = knowledge.relation(role);
                let pairs = relation.pairs().take_while(|_| is_first && effort.spend(1).is_some());
                (id, having(pairs.filter(|(_, value)| *of == ANYTHING || admits(value) == Some(true)), *least))
            }
            Form::AtLeast(Restriction { role, of }, 1) => {
                (id, knowledge.relation(&role.inverse()).all(self.members(*of)).into_iter().collect())
            }
            Form::AtLeast(Restriction { role, of }, least) => {
                let relation = knowledge.relation(role);
                let pairs = relation.pairs().take_while(|_| effort.spend(1).is_some());
                (id, having(pairs.filter(|(_, value)| self.classes(value).is_some_and(|it| it.contains(of))), *least))
            }
            _ => (id, Vec::new()),
        };
        effort.spend(found.len());
        (class, found)
    }

    /// `None` if nothing is known of it, or what is known contradicts itself.
    pub fn classes(&self, thing: &Node) -> Option<&IndexSet<Id>> {
        self.implied.get(self.known.get(thing)?)?.as_ref()
    }

    pub fn members(&self, class: Id) -> impl Iterator<Item = &Node> + Clone {
        self.members.get(&class).into_iter().flatten().filter_map(|place| Some(self.known.get_index(*place)?.0))
    }
}

/// The restrictions from which a thing's class can follow. One that is only asked of a class's members tells nothing.
fn telling(ontology: &Ontology) -> BTreeSet<Id> {
    let below = ontology.inclusions.iter().filter(|(_, above, _)| !ontology.is_data(*above)).map(|it| it.0);
    let mut used: BTreeSet<Id> = below.chain(ontology.disjoint.iter().flat_map(|it| it.0.clone())).collect();
    for (id, form) in ontology.forms.iter().enumerate() {
        match form {
            Form::AllOf(parts) | Form::AnyOf(parts) => used.extend(parts),
            Form::Not(of) | Form::AtLeast(Restriction { of, .. }, _) | Form::AtMost(Restriction { of, .. }, _) => {
                used.insert(*of);
            }
            Form::Only(Restriction { of, .. }) if !ontology.is_data(*of) => used.extend([id, *of]),
            _ => {}
        }
    }
    used.retain(|id| ontology.forms[*id].restriction().is_some());
    used
}

/// The things that have at least so many different values.
fn having<'k>(pairs: impl Iterator<Item = (&'k Node, &'k Node)>, least: u64) -> Vec<&'k Node> {
    let mut counts = IndexMap::<_, u64>::new();
    pairs.collect::<IndexSet<_>>().into_iter().for_each(|(thing, _)| *counts.entry(thing).or_default() += 1);
    counts.into_iter().filter(|(_, count)| *count >= least).map(|(thing, _)| thing).collect()
}
