//! Where a model contradicts itself, and by which axioms.

use std::collections::{BTreeSet, HashSet};

use indexmap::{IndexMap, IndexSet};

use super::{
    ANYTHING, Effort, Form, Id, Knowledge, Node, Restriction, Role, TYPE, built_in, logic::Answer, ontology::Axiom,
    ranges::Ranges,
};

/// So many of each sort are looked into.
const REPORTED: usize = 20;

pub(super) struct Contradiction {
    pub what: String,
    /// The one that is most likely at fault comes first.
    pub axioms: Vec<Axiom>,
    /// How many other classes or things have it too.
    pub others: usize,
}

impl Knowledge {
    pub(super) fn contradictions(&self, effort: &Effort) -> Vec<Contradiction> {
        if let Some(axioms) = &self.ontology().absurdity {
            let what = "nothing at all can exist, so only chains of narrower and equivalent classes are followed";
            return Vec::from_iter((!axioms.is_empty()).then(|| self.contradiction(what.to_owned(), None, axioms)));
        }
        let (empty, mut found) = self.empty_classes(effort);
        found.extend(self.impossible_things(&empty, effort));
        found.extend(self.impossible_values(effort));
        found.extend(self.impossible_links());
        // Several axioms may forbid the same thing.
        let mut said = HashSet::new();
        found.retain(|it| said.insert(it.what.clone()));
        found
    }

    fn contradiction(&self, what: String, first: Option<Axiom>, axioms: &BTreeSet<usize>) -> Contradiction {
        let axioms = axioms.iter().map(|axiom| self.ontology().axioms[*axiom].clone());
        Contradiction {
            what,
            axioms: first.into_iter().chain(axioms).collect::<IndexSet<_>>().into_iter().collect(),
            others: 0,
        }
    }

    /// A class that is empty only because another is counts with that one.
    fn empty_classes(&self, effort: &Effort) -> (HashSet<Id>, Vec<Contradiction>) {
        let ontology = self.ontology();
        let parents: HashSet<_> = ontology.inclusions.iter().map(|(_, above, _)| *above).collect();
        let mut classes: Vec<_> = (0..ontology.forms.len()).filter_map(|id| Some((id, ontology.name(id)?))).collect();
        // A member of a narrow class shows that those above it can have one.
        classes.sort_by_key(|(id, _)| parents.contains(id));
        let (mut possible, mut empty) = (HashSet::new(), Vec::new());
        for (id, name) in classes {
            match (!possible.contains(&id)).then(|| ontology.logic.solve(&[(id, true)], effort)) {
                Some(Answer::Possible(way, _)) => possible.extend(way.into_iter().filter(|it| it.1).map(|it| it.0)),
                Some(Answer::Impossible(axioms)) => empty.push((id, name, axioms)),
                Some(Answer::OutOfEffort) | None => {}
            }
        }
        empty.sort_by_key(|(.., axioms)| axioms.len());
        let mut found: Vec<(&BTreeSet<usize>, Contradiction)> = Vec::new();
        for (_, name, axioms) in &empty {
            let is_full = found.len() == REPORTED;
            if let Some((_, cause)) = found.iter_mut().rev().find(|(known, _)| is_full || known.is_subset(axioms)) {
                cause.others += 1;
            } else {
                let own = axioms.iter().map(|axiom| &ontology.axioms[*axiom]).find(|axiom| axiom[0] == **name);
                let what = format!("nothing can be a `{}`", self.name(name));
                found.push((axioms, self.contradiction(what, own.cloned(), axioms)));
            }
        }
        (empty.iter().map(|(id, ..)| *id).collect(), found.into_iter().map(|(_, it)| it).collect())
    }

    fn impossible_things(&self, empty: &HashSet<Id>, effort: &Effort) -> Vec<Contradiction> {
        let (ontology, things) = (self.ontology(), self.things());
        let mut alike = IndexMap::<_, Vec<_>>::new();
        for (thing, known) in &things.known {
            if things.classes(thing).is_none() && !known.iter().any(|class| empty.contains(class)) {
                alike.entry(known).or_default().push(thing);
            }
        }
        let refute =
            |classes: &[Id]| ontology.logic.refute(&Vec::from_iter(classes.iter().map(|it| (*it, true))), effort);
        let explain = |(known, things): (&BTreeSet<Id>, Vec<&Node>)| {
            let mut needed = Vec::from_iter(known.iter().copied());
            // That a thing is itself explains less than its classes do, so that is left out first.
            let (itself, others): (Vec<&Id>, Vec<&Id>) =
                known.iter().partition(|class| matches!(ontology.forms[**class], Form::Things(_)));
            for class in itself.into_iter().chain(others).take_while(|_| effort.spend(known.len()).is_some()) {
                let rest: Vec<_> = needed.iter().copied().filter(|other| other != class).collect();
                needed = if refute(&rest).is_some() { rest } else { needed };
            }
            let thing = *things.first()?;
            let classes: Vec<_> = needed.iter().map(|class| self.said_of(thing, *class)).collect();
            let what = format!("`{}` {}, which cannot be", self.name(thing), classes.join(" and "));
            let stated =
                self.objects(thing, &TYPE).find(|class| ontology.id(class).is_some_and(|id| needed.contains(&id)));
            let stated = stated.map(|class| [thing, &TYPE, class].map(Node::clone));
            Some(Contradiction { others: things.len() - 1, ..self.contradiction(what, stated, &refute(&needed)?) })
        };
        alike.into_iter().take(REPORTED).filter_map(explain).collect()
    }

    fn said_of(&self, thing: &Node, class: Id) -> String {
        match &self.ontology().forms[class] {
            Form::AtLeast(Restriction { role, of: ANYTHING }, 1) if role.is_inverse => {
                let holder = self.relation(role).near(thing).first().map(|it| self.name(it)).unwrap_or_default();
                format!("is the `{}` of `{holder}`", self.name(&role.property))
            }
            Form::AtLeast(Restriction { role, of: ANYTHING }, 1) => format!("has a `{}`", self.role_name(role)),
            Form::Named(name) => format!("is a `{}`", self.name(name)),
            _ => format!("is `{}`", self.words(class)),
        }
    }

    /// Literals outside a range, and too many of them. Two IRIs may name one thing, so they are never too many.
    fn impossible_values(&self, effort: &Effort) -> Vec<Contradiction> {
        let (ontology, things, mut found) = (self.ontology(), self.things(), Vec::new());
        for (id, form) in ontology.forms.iter().enumerate() {
            let (Form::Only(restriction) | Form::AtMost(restriction, _)) = form else { continue };
            let Restriction { role, of } = restriction;
            let is_count = matches!(form, Form::AtMost(..));
            if found.len() == REPORTED || !(ontology.is_data(*of) || is_count && *of == ANYTHING) {
                continue;
            }
            let (relation, ranges) = (self.relation(role), Ranges::new(ontology, self, role, effort));
            let holders: IndexSet<_> = match ontology.logic.universal.contains(&id) {
                true => relation.pairs().map(|(thing, _)| thing).collect(),
                false => things.members(id).collect(),
            };
            let mut faults = holders.into_iter().take_while(|_| effort.spend(1).is_some()).filter_map(|thing| {
                let wrong = self.wrong_values(form, relation.near(thing), &ranges);
                Some((thing, *wrong.first()?, wrong))
            });
            let Some((thing, value, wrong)) = faults.next() else { continue };
            let known = things.known.get(thing).into_iter().flatten().map(|class| (*class, true));
            let axioms = ontology.logic.refute(&Vec::from_iter(known.chain([(id, false)])), effort).unwrap_or_default();
            let wrong = crate::wording::list(wrong.into_iter().map(|it| self.name(it)), "and");
            let rule = match form {
                Form::AtMost(_, most) => format!("may have at most {most}"),
                _ => format!("that must be {}", self.value_words(restriction)),
            };
            let what = format!("`{}` has {wrong} as its `{}`, but {rule}", self.name(thing), self.role_name(role));
            let fact = [thing, &role.property, value].map(Node::clone);
            found.push(Contradiction { others: faults.count(), ..self.contradiction(what, Some(fact), &axioms) });
        }
        found
    }

    fn wrong_values<'v>(&self, form: &Form, values: IndexSet<&'v Node>, ranges: &Ranges<'_>) -> Vec<&'v Node> {
        let values = values.into_iter().filter(|it| !it.is_named_node()).filter_map(|it| Some((it, self.value(it)?)));
        let admits = |value| ranges.admits(form.restriction()?.of, value);
        let values: Vec<_> = values.collect();
        let Form::AtMost(_, most) = form else {
            return values.iter().filter(|(_, value)| admits(value) == Some(false)).map(|it| it.0).collect();
        };
        let mut different: Vec<&(&Node, _)> = Vec::new();
        for next in values.iter().filter(|(_, value)| admits(value) == Some(true)) {
            if ranges.effort.spend(different.len()).is_some()
                && different.iter().all(|it| ranges.equal(&it.1, &next.1) == Some(false))
            {
                different.push(next);
            }
        }
        different.iter().filter(|_| different.len() as u64 > *most).map(|it| it.0).collect()
    }

    fn impossible_links(&self) -> Vec<Contradiction> {
        let mut found = Vec::new();
        for (kind, is_asymmetric) in [("owl:IrreflexiveProperty", false), ("owl:AsymmetricProperty", true)] {
            let kind = built_in(kind);
            for property in self.subjects(&TYPE, &kind) {
                let pairs: IndexSet<_> = self.relation(&Role::of(property)).pairs().collect();
                let mut faults = pairs.iter().filter(|(a, b)| a == b || is_asymmetric && pairs.contains(&(*b, *a)));
                let Some((one, other)) = faults.next().filter(|_| found.len() < REPORTED) else { continue };
                let [a, link, b] = [*one, property, other].map(|node| self.name(node));
                let what = match a == b {
                    true => format!("`{a}` is its own `{link}`"),
                    false => format!("`{a}` and `{b}` are each other's `{link}`"),
                };
                let axioms = [[*one, property, other], [property, &TYPE, &kind]].map(|it| it.map(Node::clone)).into();
                found.push(Contradiction { what, axioms, others: faults.count() / if is_asymmetric { 2 } else { 1 } });
            }
        }
        found
    }
}
