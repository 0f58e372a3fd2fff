//! What a namespace knows: its terms, what they imply, and facts about things.
//!
//! Each KnowledgeGraph is parsed by itself into a [`Graph`], so that it can be cached, and a broken one harms no other.
//! [`Knowledge`] answers questions over several without copying them.

mod cases;
mod contradictions;
mod document;
mod encoding;
mod forms;
mod graph;
mod inferred;
pub(crate) mod limits;
mod logic;
mod naming;
mod ontology;
mod problem;
mod ranges;
mod review;
mod roles;
mod schema;
mod term;
#[cfg(test)]
mod tests;
mod things;
pub(crate) mod values;
mod words;

use std::{
    collections::BTreeSet,
    sync::{Arc, LazyLock},
};

use indexmap::IndexSet;
use oxigraph::model::NamedNode;
pub use oxigraph::model::Term as Node;
use serde_json::Value;

pub use self::{
    cases::Cases,
    graph::{Graph, Statement},
    inferred::Membership,
    problem::Problem,
    term::{BUILT_IN_PREFIXES, Prefixes, Term, TermError},
};
pub(crate) use self::{
    forms::{ANYTHING, Form, Restriction},
    logic::{Effort, Id},
    ontology::Ontology,
    roles::Role,
};
use self::{inferred::Inferred, problem::INVALID};
use crate::wording::nearest;

static TYPE: LazyLock<Node> = LazyLock::new(|| built_in("rdf:type"));
static NARROWER: LazyLock<[Node; 2]> = LazyLock::new(|| ["rdfs:subPropertyOf", "rdfs:subClassOf"].map(built_in));
static EQUIVALENT: LazyLock<[Node; 2]> =
    LazyLock::new(|| ["owl:equivalentProperty", "owl:equivalentClass"].map(built_in));

/// The prefixes and graphs of one namespace. Its clones share them.
#[derive(Clone, Debug, Default)]
pub struct Knowledge {
    prefixes: Arc<Prefixes>,
    graphs: Arc<[Graph]>,
    inferred: Arc<Inferred>,
    /// See [`Self::as_stated`].
    is_literal: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Up,
    Down,
}

impl Knowledge {
    pub fn new(prefixes: Prefixes, mut graphs: Vec<Graph>) -> Self {
        graphs.sort_by(|first, second| first.name().cmp(second.name()));
        Self { prefixes: prefixes.into(), graphs: graphs.into(), ..Self::default() }
    }

    pub fn prefixes(&self) -> &Prefixes {
        &self.prefixes
    }

    pub fn graphs(&self) -> &[Graph] {
        &self.graphs
    }

    /// Whether it has the very graphs of another, whose reasoning it could then have too.
    pub fn is_same(&self, other: &Self) -> bool {
        let mut pairs = self.graphs.iter().zip(other.graphs.iter());
        self.prefixes == other.prefixes && self.graphs.len() == other.graphs.len() && pairs.all(|(a, b)| a.is_same(b))
    }

    /// Reads `prefix:name` or a full IRI.
    pub fn term(&self, text: &str) -> Result<Term, TermError> {
        self.prefixes.term(text)
    }

    /// The shortest way to write a term.
    pub fn compact(&self, term: &Term) -> String {
        self.prefixes.compact(term.as_str())
    }

    /// Whether a property or class is the required one, is equivalent to it, or lies below it.
    pub fn is_a(&self, offered: &Term, required: &Term) -> bool {
        self.membership(offered, required) == Membership::Always
    }

    /// Whether anything is stated about a term.
    pub fn knows(&self, term: &Term) -> bool {
        let subject = node(term);
        self.graphs.iter().any(|graph| graph.by_subject(&[&subject]).next().is_some())
    }

    /// Whether anything is stated about a term, or follows from what is stated about others.
    pub fn knows_of(&self, term: &Term) -> bool {
        self.knows(term) || !self.classes_of(&node(term)).is_empty() || !self.properties_of(term).is_empty()
    }

    /// The classes that an instance is stated to have, sorted.
    pub fn types(&self, instance: &Term) -> Vec<Term> {
        sorted_terms(self.objects(&node(instance), &TYPE))
    }

    pub fn is_instance_of(&self, instance: &Term, class: &Term) -> bool {
        let (instance, class) = (node(instance), node(class));
        self.as_stated().classes_of(&instance).contains(&class) || self.classes_of(&instance).contains(&class)
    }

    /// The instances of a class and of those below it, sorted.
    pub fn instances_of(&self, class: &Term) -> Vec<Term> {
        sorted_terms(self.members_of(&node(class)).into_iter())
    }

    /// An instance's distinct values for a property, then for those below it, each as a user would type it.
    /// Where none is stated, those that inverse and symmetric properties give.
    pub fn facts(&self, instance: &Term, property: &Term) -> Vec<Value> {
        let (instance, property) = (node(instance), node(property));
        let properties = self.reach(&property, Direction::Down);
        let stated =
            self.distinct_values(properties.into_iter().flat_map(|property| self.objects(&instance, property)));
        if self.is_literal || !stated.is_empty() {
            return stated;
        } else if property == *TYPE {
            return self.distinct_values(self.classes_of(&instance).into_iter());
        }
        self.distinct_values(self.relation(&Role::of(&property)).near(&instance).into_iter())
    }

    /// The properties that an instance has, but for its class, sorted.
    pub fn properties_of(&self, instance: &Term) -> Vec<Term> {
        let instance = node(instance);
        let stated = self.graphs.iter().flat_map(|graph| graph.by_subject(&[&instance]));
        let stated = stated.map(|[_, property, _]| property).filter(|property| **property != *TYPE);
        sorted_terms(stated.chain(self.inferred_properties(&instance)))
    }

    /// The [`Self::facts`] of every instance that has a property, sorted by instance.
    pub fn values_of(&self, property: &Term) -> Vec<(Term, Value)> {
        let property = node(property);
        let mut stated = Vec::new();
        for property in self.reach(&property, Direction::Down) {
            let triples = self.graphs.iter().flat_map(|graph| graph.by_predicate(&[property]));
            stated.extend(triples.filter_map(|[_, object, subject]| Some((term(subject)?, object))));
        }
        if !self.is_literal {
            let settled: BTreeSet<_> = stated.iter().map(|(instance, _)| instance.clone()).collect();
            let relation = self.relation(&Role::of(&property));
            let inferred = relation.pairs().filter_map(|(subject, object)| Some((term(subject)?, object)));
            stated.extend(inferred.filter(|(instance, _)| !settled.contains(instance)));
        }
        stated.sort_by(|first, second| first.0.cmp(&second.0));
        let mut found = Vec::new();
        for facts in stated.chunk_by(|first, second| first.0 == second.0) {
            let values = self.distinct_values(facts.iter().map(|(_, object)| *object));
            found.extend(values.into_iter().map(|value| (facts[0].0.clone(), value)));
        }
        found
    }

    /// A known instance that this term may be a misspelling of, as a user would write it.
    pub fn similar_instance(&self, term: &Term) -> Option<String> {
        let (namespace, name) = term.as_str().split_at(term.as_str().rfind(['#', '/', ':'])? + 1);
        let typed = self.graphs.iter().flat_map(|graph| graph.by_predicate(&[&TYPE]));
        let names = typed.filter_map(|[.., subject]| match subject {
            Node::NamedNode(iri) => iri.as_str().strip_prefix(namespace).filter(|other| *other != name),
            _ => None,
        });
        Some(self.prefixes.compact(&format!("{namespace}{}", nearest(name, names)?)))
    }

    fn distinct_values<'a>(&self, objects: impl Iterator<Item = &'a Node>) -> Vec<Value> {
        objects.filter_map(|object| self.value(object)).collect::<IndexSet<_>>().into_iter().collect()
    }

    /// A node and all that lie above or below it, nearest first.
    fn reach<'a>(&'a self, start: &'a Node, direction: Direction) -> IndexSet<&'a Node> {
        self.reach_from([start], direction)
    }

    fn reach_from<'a>(&'a self, start: impl IntoIterator<Item = &'a Node>, direction: Direction) -> IndexSet<&'a Node> {
        let mut found = IndexSet::from_iter(start);
        let mut visited = 0;
        while let Some(&node) = found.get_index(visited) {
            for relation in &*NARROWER {
                match direction {
                    Direction::Up => found.extend(self.objects(node, relation)),
                    Direction::Down => found.extend(self.subjects(relation, node)),
                }
            }
            for relation in &*EQUIVALENT {
                found.extend(self.objects(node, relation).chain(self.subjects(relation, node)));
            }
            visited += 1;
        }
        found
    }

    /// The subject and object of each triple with this predicate.
    fn stated<'a>(&'a self, predicate: &Node) -> impl Iterator<Item = (&'a Node, &'a Node)> {
        let triples = self.graphs.iter().flat_map(move |graph| graph.by_predicate(&[predicate]));
        triples.map(|[_, object, subject]| (subject, object))
    }

    fn objects<'a>(&'a self, subject: &Node, predicate: &Node) -> impl Iterator<Item = &'a Node> {
        self.graphs.iter().flat_map(move |graph| graph.by_subject(&[subject, predicate])).map(|[.., object]| object)
    }

    fn subjects<'a>(&'a self, predicate: &Node, object: &Node) -> impl Iterator<Item = &'a Node> {
        self.graphs.iter().flat_map(move |graph| graph.by_predicate(&[predicate, object])).map(|[.., subject]| subject)
    }
}

/// A term that the code names: a full IRI, or one with a built-in prefix.
pub fn built_in(term: &str) -> Node {
    let expanded = BUILT_IN_PREFIXES
        .iter()
        .find_map(|(prefix, namespace)| Some(format!("{namespace}{}", term.strip_prefix(prefix)?.strip_prefix(':')?)));
    NamedNode::new_unchecked(expanded.unwrap_or_else(|| term.into())).into()
}

pub(crate) fn node(term: &Term) -> Node {
    term.0.clone().into()
}

pub(crate) fn term(node: &Node) -> Option<Term> {
    if let Node::NamedNode(iri) = node { Some(Term(iri.clone())) } else { None }
}

fn sorted_terms<'a>(nodes: impl Iterator<Item = &'a Node>) -> Vec<Term> {
    nodes.filter_map(term).collect::<BTreeSet<_>>().into_iter().collect()
}
