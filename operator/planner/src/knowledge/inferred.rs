//! The questions whose answers go beyond what is stated.

use std::sync::OnceLock;

use indexmap::IndexSet;
use serde_json::Value;

use super::{
    Direction, Graph, Knowledge, Node, Problem, Role, TYPE, Term,
    limits::{MAX_TRIPLES, QUESTION_EFFORT},
    logic::{Claim, Effort},
    node,
    ontology::Ontology,
    term,
    things::Things,
};

/// Each part is worked out when it is first needed.
#[derive(Debug, Default)]
pub(super) struct Inferred {
    ontology: OnceLock<Ontology>,
    things: OnceLock<Things>,
    /// All that have facts.
    properties: OnceLock<Vec<Node>>,
}

/// Whether what is of one class is of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Membership {
    Always,
    Never,
    /// Or the model does not tell.
    Sometimes,
}

impl Knowledge {
    pub(crate) fn ontology(&self) -> &Ontology {
        self.inferred.ontology.get_or_init(|| Ontology::new(self))
    }

    pub(crate) fn things(&self) -> &Things {
        self.inferred.things.get_or_init(|| Things::new(self))
    }

    /// The same knowledge, answering only from stated facts and chains of narrower and equivalent terms. Such an
    /// answer goes before an inferred one, so that an axiom cannot take a pipeline's binding or fact away.
    pub fn as_stated(&self) -> Self {
        Self { is_literal: true, ..self.clone() }
    }

    pub fn membership(&self, offered: &Term, wanted: &Term) -> Membership {
        let (offered, wanted) = (node(offered), node(wanted));
        if offered == wanted || self.reach(&offered, Direction::Up).contains(&wanted) {
            return Membership::Always;
        }
        let Some(wanted) = (!self.is_literal).then(|| self.ontology().id(&wanted)).flatten() else {
            return Membership::Sometimes;
        };
        let given: Vec<Claim> = self.ontology().id(&offered).map(|id| (id, true)).into_iter().collect();
        self.ontology().membership(&given, wanted, &Effort::new(QUESTION_EFFORT))
    }

    /// A class and all that its members must be of.
    pub fn classes_above(&self, class: &Term) -> Vec<Term> {
        let (class, ontology) = (node(class), self.ontology());
        let mut found = self.reach(&class, Direction::Up);
        let implied = ontology.id(&class).and_then(|id| ontology.logic.implied(&[id], &Effort::new(QUESTION_EFFORT)));
        found.extend(implied.into_iter().flatten().filter_map(|id| ontology.name(id)));
        found.into_iter().filter_map(term).collect()
    }

    /// A property and all that its facts are also facts of.
    pub fn properties_above(&self, property: &Term) -> Vec<Term> {
        let roles = self.roles_above(Role::of(&node(property)));
        roles.iter().filter(|role| !role.is_inverse).filter_map(|role| term(&role.property)).collect()
    }

    /// All of a thing's classes, the stated ones first.
    pub(super) fn classes_of<'a>(&'a self, thing: &Node) -> IndexSet<&'a Node> {
        let mut found = self.reach_from(self.objects(thing, &TYPE), Direction::Up);
        if !self.is_literal {
            let implied = self.things().classes(thing).into_iter().flatten();
            found.extend(implied.filter_map(|id| self.ontology().name(*id)));
        }
        found
    }

    pub(crate) fn members_of<'a>(&'a self, class: &'a Node) -> IndexSet<&'a Node> {
        let stated = self.reach(class, Direction::Down).into_iter().flat_map(|class| self.subjects(&TYPE, class));
        let inferred = (!self.is_literal).then(|| self.ontology().id(class)).flatten();
        let inferred = inferred.filter(|id| self.ontology().name(*id).is_some());
        stated.chain(inferred.into_iter().flat_map(|id| self.things().members(id))).collect()
    }

    /// An instance's [`Self::facts`], and all others that follow, nearest first.
    pub fn all_facts(&self, instance: &Term, property: &Term) -> Vec<Value> {
        let (subject, predicate) = (node(instance), node(property));
        let inferred = match predicate == *TYPE {
            true => self.classes_of(&subject),
            false => self.relation(&Role::of(&predicate)).all([&subject]),
        };
        let all = self.facts(instance, property).into_iter().chain(self.distinct_values(inferred.into_iter()));
        all.collect::<IndexSet<_>>().into_iter().collect()
    }

    /// The inverse and symmetric properties that have a fact about an instance.
    pub(super) fn inferred_properties(&self, instance: &Node) -> Vec<&Node> {
        let reversed = self.stated(&super::roles::INVERSE).flat_map(|(one, other)| [one, other]);
        let symmetric = super::built_in("owl:SymmetricProperty");
        let candidates = reversed.chain(self.subjects(&TYPE, &symmetric));
        candidates.filter(|it| !self.relation(&Role::of(it)).near(instance).is_empty()).collect()
    }

    /// The triples, stated or inferred, that have the given parts. `None` if there are more than `limit`.
    pub fn triples(
        &self,
        subject: Option<&Node>,
        predicate: Option<&Node>,
        object: Option<&Node>,
        limit: usize,
    ) -> Option<Vec<[Node; 3]>> {
        let mut found = Vec::new();
        for predicate in predicate.map_or_else(|| self.properties(), std::slice::from_ref) {
            let (role, is_type) = (Role::of(predicate), *predicate == *TYPE);
            let relation = self.relation(&role);
            let values = |thing| if is_type { self.classes_of(thing) } else { relation.all([thing]) };
            let subjects = match (subject, object) {
                (Some(subject), _) => IndexSet::from([subject]),
                (None, Some(object)) if is_type => self.members_of(object),
                (None, Some(object)) => self.relation(&role.inverse()).all([object]),
                (None, None) if is_type => relation.pairs().map(|it| it.0).chain(self.things().known.keys()).collect(),
                (None, None) => relation.pairs().map(|it| it.0).collect(),
            };
            for thing in subjects.into_iter().filter(|thing| !thing.is_literal()) {
                let objects = match object {
                    Some(object) if subject.is_none() || values(thing).contains(object) => IndexSet::from([object]),
                    Some(_) => continue,
                    None => values(thing),
                };
                found.extend(objects.into_iter().map(|object| [thing, predicate, object].map(Node::clone)));
                if found.len() > limit {
                    return None;
                }
            }
        }
        Some(found)
    }

    /// The same knowledge with all that follows written out, for those who read only what is stated.
    pub fn written_out(&self) -> Result<Self, Problem> {
        let too_many = || Problem::new(format!("more than {MAX_TRIPLES} triples follow from the knowledge"));
        let triples = self.triples(None, None, None, MAX_TRIPLES).ok_or_else(too_many)?;
        Ok(Self::new((*self.prefixes).clone(), vec![Graph::of_triples("inferred", triples)?]))
    }

    fn properties(&self) -> &[Node] {
        self.inferred.properties.get_or_init(|| {
            let mut stated: Vec<_> = self.graphs.iter().flat_map(|it| it.by_predicate(&[])).map(|it| it[0]).collect();
            stated.dedup();
            let roles = self.roles(stated.into_iter().chain([&*TYPE]).map(Role::of), Direction::Up);
            let named = roles.into_iter().map(|role| role.property).filter(Node::is_named_node);
            named.collect::<IndexSet<_>>().into_iter().collect()
        })
    }
}

impl Ontology {
    /// Of a thing that cannot be, anything would follow; it is given no class.
    pub fn membership(&self, given: &[Claim], wanted: super::Id, effort: &Effort) -> Membership {
        let cannot = |holds| self.logic.refute(&[given, &[(wanted, holds)]].concat(), effort).is_some();
        match (cannot(true), cannot(false)) {
            (true, _) => Membership::Never,
            (false, true) => Membership::Always,
            (false, false) => Membership::Sometimes,
        }
    }
}
