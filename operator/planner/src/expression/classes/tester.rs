//! Whether an event is of a class: by its declared type, by the classes that it names, and by its data.

use std::{collections::HashMap, rc::Rc};

use indexmap::IndexSet;
use penstock_model::expression::Loop;

use super::{
    places::{Place, Subject},
    truth::{Truth, among},
};
use crate::{
    expression::{Checked, Problem, check::Checker, types::Typed},
    knowledge::{
        ANYTHING, Effort, Form, Id, Knowledge, Membership, Ontology, Role,
        limits::{CLASS_DEPTH, EFFORT},
        node,
    },
};

/// Building the test for one form takes about as long as so many steps of reasoning.
pub(super) const STEPS_OF_A_TEST: usize = 100;

/// For each class, the forms whose members are all of it.
type Below = Rc<HashMap<Id, Vec<Id>>>;

pub struct Tester<'t, 'a> {
    pub checker: &'t mut Checker<'a>,
    pub knowledge: &'a Knowledge,
    pub ontology: &'a Ontology,
    /// The only fields whose data count, if there are any.
    pub over: &'t [String],
    /// Events may contradict the model, so what it rules out is tested all the same.
    pub is_wary: bool,
    /// What is tested is asked of the event, so a value that is missing is not just unknown.
    pub is_demand: bool,
    pub meanings: HashMap<String, IndexSet<Role>>,
    pub effort: Effort,
    /// By declared class, and by whether the forms are named.
    below: HashMap<(Option<Id>, bool), Below>,
    /// The classes whose tests are being built.
    open: Vec<Id>,
    depth: usize,
}

impl<'t, 'a> Tester<'t, 'a> {
    pub fn new(checker: &'t mut Checker<'a>, knowledge: &'a Knowledge, over: &'t [String]) -> Self {
        Self {
            checker,
            knowledge,
            ontology: knowledge.ontology(),
            over,
            is_wary: false,
            is_demand: false,
            meanings: HashMap::new(),
            effort: Effort::new(EFFORT),
            below: HashMap::new(),
            open: Vec::new(),
            depth: 0,
        }
    }

    pub fn spend(&self, steps: usize) -> Checked<()> {
        self.effort.spend(steps + 1).ok_or_else(|| too_large(&format!("takes more than {EFFORT} steps to work out")))
    }

    pub fn deeper(&mut self, test: impl FnOnce(&mut Self) -> Checked<Truth>) -> Checked<Truth> {
        if self.depth == CLASS_DEPTH {
            return Err(too_large(&format!("rests on definitions that go more than {CLASS_DEPTH} levels deep")));
        }
        self.depth += 1;
        let truth = test(self);
        self.depth -= 1;
        self.spend(STEPS_OF_A_TEST + truth.as_ref().map_or(0, |truth| truth.value.program.len())).and(truth)
    }

    pub fn membership(&self, class: Option<Id>, form: Id) -> Membership {
        self.ontology.membership(&Vec::from_iter(class.map(|class| (class, true))), form, &self.effort)
    }

    pub fn form(&mut self, subject: &Subject<'_>, id: Id) -> Checked<Truth> {
        let form = &self.ontology.forms[id];
        if !self.is_demand || matches!(form, Form::Named(_) | Form::Anything) {
            match self.membership(subject.class, id) {
                Membership::Always => return Ok(Truth::constant(true)),
                Membership::Never if !self.is_wary => return Ok(Truth::constant(false)),
                _ => {}
            }
        }
        self.deeper(|this| match form {
            Form::Named(_) if this.open.contains(&id) => Ok(Truth::unknown()),
            Form::Named(_) => {
                this.open.push(id);
                let was_demand = std::mem::take(&mut this.is_demand);
                let truth = this.named(subject, id);
                this.is_demand = was_demand;
                this.open.pop();
                truth
            }
            Form::Not(inner) => Ok(this.form(subject, *inner)?.negated()),
            Form::AllOf(parts) => Ok(Truth::all(this.forms(subject, parts)?)),
            Form::AnyOf(parts) => Ok(Truth::any(this.forms(subject, parts)?)),
            _ => this.restriction(subject, form),
        })
    }

    fn forms(&mut self, subject: &Subject<'_>, ids: &[Id]) -> Checked<Vec<Truth>> {
        ids.iter().map(|id| self.form(subject, *id)).collect()
    }

    /// An event is of a class if anything says so, and is not if all that could say so deny it.
    fn named(&mut self, subject: &Subject<'_>, id: Id) -> Checked<Truth> {
        let ontology = self.ontology;
        let mut parts = Vec::new();
        for place in self.type_places(subject)? {
            let listed = self.listed(&place, subject.class, id)?;
            // A step that lists this class among those it gives has looked at the data already.
            if !self.is_wary && ontology.name(id).is_some_and(|class| self.decides(&place, class)) {
                return Ok(listed);
            }
            parts.extend(Some(listed).filter(|listed| listed.may_hold || place.field.items.is_none()));
        }
        let (own, below) = (ontology.definitions(id), self.below(subject.class, false)?);
        for form in below.get(&id).into_iter().flatten() {
            let is_own = own.contains(form);
            if is_own || !self.is_covered(subject.class, *form, id) {
                // A property's domain is the class of the object that has it, not of the event around that.
                let subject = Subject { is_strict: ontology.domains.contains(form), ..subject.clone() };
                let truth = self.form(&subject, *form)?;
                parts.extend(Some(truth).filter(|truth| is_own || truth.may_hold));
            }
        }
        if parts.is_empty() { self.what_is_left(subject, id) } else { Ok(Truth::any(parts)) }
    }

    /// Whether a definition only narrows a class that is tested anyway.
    fn is_covered(&self, declared: Option<Id>, form: Id, class: Id) -> bool {
        let Form::AllOf(parts) = &self.ontology.forms[form] else { return false };
        parts.iter().filter(|part| self.ontology.name(**part).is_some()).any(|part| {
            let given: Vec<_> = declared.into_iter().chain([*part]).map(|class| (class, true)).collect();
            self.ontology.membership(&given, class, &self.effort) == Membership::Always
        })
    }

    /// An event that must be of one of some classes, and is of none of the others, is of this one.
    fn what_is_left(&mut self, subject: &Subject<'_>, id: Id) -> Checked<Truth> {
        let ontology = self.ontology;
        let mut parts = Vec::new();
        for &union in ontology.unions(id) {
            let Form::AnyOf(members) = &ontology.forms[union] else { continue };
            if self.membership(subject.class, union) == Membership::Always {
                let mut others = Vec::new();
                for other in members.iter().filter(|other| **other != id) {
                    let truth = self.form(subject, *other)?;
                    let is_hopeless = !others.push_mut(truth).may_fail;
                    if is_hopeless {
                        break;
                    }
                }
                parts.extend(Some(Truth::any(others).negated()).filter(|truth| truth.may_hold));
            }
        }
        Ok(if parts.is_empty() { Truth::unknown() } else { Truth::any(parts) })
    }

    fn decides(&self, place: &Place<'_>, class: &crate::knowledge::Node) -> bool {
        let listed = place.field.items.iter().flat_map(|items| &items.one_of);
        listed.filter_map(|value| self.knowledge.term(value.as_str()?).ok()).any(|it| node(&it) == *class)
    }

    /// Whether a field names the class, or one below it.
    pub fn listed(&mut self, place: &Place<'_>, declared: Option<Id>, id: Id) -> Checked<Truth> {
        let below = self.below(declared, true)?;
        let classes = below.get(&id).into_iter().flatten().filter_map(|class| self.ontology.name(*class));
        self.lists_one_of(place, classes.collect())
    }

    pub fn lists_one_of(&mut self, place: &Place<'_>, classes: Vec<&crate::knowledge::Node>) -> Checked<Truth> {
        let mut names = self.knowledge.names_of(classes);
        let possible = &place.field.items.as_deref().unwrap_or(place.field).one_of;
        self.spend(names.len() * (1 + possible.len() / 16))?;
        if !possible.is_empty() && !self.is_wary {
            names.retain(|name| possible.iter().any(|value| value == name));
        }
        if names.is_empty() {
            return Ok(Truth::constant(false));
        }
        let names = names.iter().map(|name| Typed::text(name)).collect();
        place.each(Loop::Exists, None, |item| Ok(among(&item.value, names)))
    }

    fn below(&mut self, declared: Option<Id>, is_named: bool) -> Checked<Below> {
        if let Some(known) = self.below.get(&(declared, is_named)) {
            return Ok(known.clone());
        }
        let ontology = self.ontology;
        let forms: IndexSet<Id> = match is_named {
            true => (0..ontology.forms.len()).collect(),
            false => ontology.inclusions.iter().map(|(below, ..)| *below).collect(),
        };
        let mut found = HashMap::<_, Vec<_>>::new();
        for form in forms {
            if form != ANYTHING && !ontology.is_data(form) && ontology.name(form).is_some() == is_named {
                let implied = |classes: &[Id]| ontology.logic.implied(classes, &self.effort);
                let above = implied(&Vec::from_iter(declared.into_iter().chain([form])));
                let above = above.or_else(|| self.is_wary.then(|| implied(&[form]))?).unwrap_or_default();
                self.spend(above.len())?;
                above.into_iter().for_each(|class| found.entry(class).or_default().push(form));
            }
        }
        Ok(self.below.entry((declared, is_named)).or_insert(Rc::new(found)).clone())
    }
}

pub fn too_large(how: &str) -> Problem {
    Problem::invalid(format!("the test for it {how}")).help(
        "ask for fewer classes, and define each by data rather than by many other defined ones; for many known \
               things, `lookup` a fact about them, and define the class by that",
    )
}
