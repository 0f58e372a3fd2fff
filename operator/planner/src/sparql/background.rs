//! Picks what a pod needs of the knowledge: the facts that its queries can touch, and the hierarchies above its events.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use oxigraph::model::{
    NamedNode, NamedNodeRef, Term as Node, Triple,
    vocab::{rdf, rdfs},
};
use penstock_model::{
    schema::Field,
    sparql::{Background, Lifting, NUMBERS, QUANTITY_VALUE, Query, Term as Slot, UNITS},
};

use super::{
    Inputs, Problem,
    inputs::{predicates, qualifies, within},
    iri,
};
use crate::{
    knowledge::{Knowledge, Term, built_in},
    passes::binding::Incoming,
    rdf::turtle,
};

const MAX_FACTS: usize = 20_000;
/// Pairs of a term and one above it that are looked at, to find those that matter.
const MAX_HIERARCHY: usize = 1_000_000;
/// Half of what a ConfigMap holds.
const MAX_BYTES: usize = 512 << 10;

type Pattern = [Option<Node>; 3];

pub fn background(queries: &[Query], incoming: &[Incoming], knowledge: &Knowledge) -> Result<Background, Problem> {
    let patterns = queries.iter().flat_map(|query| {
        let node = |constant: Option<usize>| query.constants.get(constant?)?.parse::<Node>().ok();
        query.touches.iter().map(move |pattern| pattern.map(node))
    });
    let patterns: IndexSet<Pattern> = patterns.collect();
    let touched: Option<BTreeSet<Term>> = patterns.iter().map(|[_, predicate, _]| named(predicate.as_ref()?)).collect();

    let matters = |field: &Field| {
        let is_touched = |it: &String| touched.as_ref().is_none_or(|all| all.iter().any(|term| term.as_str() == it));
        predicates(field, knowledge).iter().any(|it| is_touched(it) || qualifies(field, it))
    };
    let lifting = |Incoming { port, offer, .. }: &Incoming| Lifting {
        name: port.clone(),
        class: offer.event_type.as_ref().and_then(|class| Some(knowledge.term(class).ok()?.to_string())),
        fields: offer
            .fields
            .iter()
            .filter(|it| within(it).into_iter().any(matters))
            .map(|it| it.name.clone())
            .collect(),
    };
    let picker = Picker { patterns: &patterns, knowledge };
    let (facts, widest) = picker.facts()?;
    let hierarchy = picker.hierarchy(queries, incoming, touched.as_ref())?;
    let [facts, hierarchy] = [facts, hierarchy].map(|all| {
        let triple = |[subject, predicate, object]: [Node; 3]| {
            Some(Triple::new(
                oxigraph::model::NamedOrBlankNode::try_from(subject).ok()?,
                NamedNode::try_from(predicate).ok()?,
                object,
            ))
        };
        turtle::write(all.into_iter().filter_map(triple), knowledge.prefixes())
    });
    if facts.len() + hierarchy.len() > MAX_BYTES {
        return Err(picker.too_much(widest.filter(|_| facts.len() > hierarchy.len()).unwrap_or(&[None, None, None])));
    }
    Ok(Background {
        prefixes: knowledge.prefixes().iter().map(|(prefix, iri)| (prefix.to_owned(), iri.to_owned())).collect(),
        facts,
        hierarchy,
        predicates: touched.as_ref().map(|all| all.iter().map(Term::to_string).collect()),
        inputs: incoming.iter().map(lifting).collect(),
    })
}

struct Picker<'p> {
    patterns: &'p IndexSet<Pattern>,
    knowledge: &'p Knowledge,
}

impl<'p> Picker<'p> {
    fn find(&self, pattern: &Pattern) -> Result<Vec<[Node; 3]>, Problem> {
        let [subject, predicate, object] = pattern.each_ref().map(Option::as_ref);
        self.knowledge.triples(subject, predicate, object, MAX_FACTS).ok_or_else(|| self.too_much(pattern))
    }

    /// With the pattern that brings the most.
    fn facts(&self) -> Result<(IndexSet<[Node; 3]>, Option<&'p Pattern>), Problem> {
        let (mut facts, mut widest) = (IndexSet::new(), (0, None));
        for pattern in self.patterns {
            let found = self.find(pattern)?;
            widest = if found.len() > widest.0 { (found.len(), Some(pattern)) } else { widest };
            facts.extend(found);
            if facts.len() > MAX_FACTS {
                return Err(self.too_much(widest.1.unwrap_or(pattern)));
            }
        }
        // A quantity is of no use without its number and its unit.
        let parts: Vec<_> = NUMBERS.iter().chain(&UNITS).chain([&QUANTITY_VALUE]).map(|it| built_in(it)).collect();
        let mut nodes: IndexSet<Node> =
            facts.iter().flat_map(|[subject, _, object]| [subject.clone(), object.clone()]).collect();
        let mut seen = 0;
        while let Some(node) = nodes.get_index(seen).cloned() {
            let stated = self.knowledge.graphs().iter().flat_map(|graph| graph.by_subject(&[&node]));
            for triple in stated.filter(|[_, predicate, _]| parts.contains(predicate)) {
                nodes.insert(triple[2].clone());
                facts.insert(triple.map(Node::clone));
            }
            seen += 1;
        }
        Ok((facts, widest.1))
    }

    fn hierarchy(
        &self,
        queries: &[Query],
        incoming: &[Incoming],
        touched: Option<&BTreeSet<Term>>,
    ) -> Result<IndexSet<[Node; 3]>, Problem> {
        let (knowledge, inputs) = (self.knowledge, Inputs::of(Some(incoming), self.knowledge));
        let term = |text: &Option<String>| knowledge.term(text.as_ref()?).ok();
        let offers = || incoming.iter().map(|from| &from.offer);
        let (mut links, mut looked_at) = (IndexSet::new(), 0);
        let mut link = |below: &Term, relation: NamedNodeRef<'_>, above: Vec<Term>, wanted: Option<&BTreeSet<Term>>| {
            looked_at += above.len();
            let above = above.into_iter().filter(|it| it != below && wanted.is_none_or(|wanted| wanted.contains(it)));
            links.extend(above.map(|it| [below.0.clone().into(), relation.into_owned().into(), it.0.into()]));
            match looked_at > MAX_HIERARCHY || links.len() > MAX_FACTS {
                true => Err(self.too_much(&[None, Some(relation.into_owned().into()), None])),
                false => Ok(()),
            }
        };

        let fields = offers().flat_map(|offer| offer.fields.iter().flat_map(within));
        let mut properties: BTreeSet<_> = fields.filter_map(|field| term(&field.means)).collect();
        if inputs.has_any_predicate {
            properties.extend(self.related(&["rdfs:subPropertyOf", "owl:equivalentProperty", "owl:inverseOf"]));
        }
        properties
            .iter()
            .try_for_each(|it| link(it, rdfs::SUB_PROPERTY_OF, knowledge.properties_above(it), touched))?;

        let of_type = self
            .patterns
            .iter()
            .filter(|[_, predicate, _]| predicate.as_ref().is_none_or(|it| *it == rdf::TYPE.into()));
        let wanted: Option<BTreeSet<_>> = of_type.map(|[.., class]| named(class.as_ref()?)).collect();
        let mut classes: BTreeSet<_> = offers().filter_map(|offer| term(&offer.event_type)).collect();
        if inputs.has_any_class && wanted.as_ref().is_none_or(|wanted| !wanted.is_empty()) {
            classes.extend(self.related(&[
                "rdfs:subClassOf",
                "owl:equivalentClass",
                "owl:intersectionOf",
                "rdf:first",
            ]));
        }
        classes.iter().try_for_each(|it| link(it, rdfs::SUB_CLASS_OF, knowledge.classes_above(it), wanted.as_ref()))?;

        // What is constructed goes to the outputs of the classes above its own.
        for query in queries {
            for [_, predicate, object] in &query.template {
                if let (Slot::Constant(predicate), Slot::Constant(object)) = (predicate, object)
                    && iri(query, *predicate).is_some_and(|it| it.as_str() == rdf::TYPE.as_str())
                    && let Some(class) = iri(query, *object)
                {
                    link(&class, rdfs::SUB_CLASS_OF, knowledge.classes_above(&class), None)?;
                }
            }
        }
        Ok(links)
    }

    /// The terms that these relations join, as a hierarchy is made of them.
    fn related(&self, relations: &[&str]) -> Vec<Term> {
        let mut found = Vec::new();
        for relation in relations.iter().map(|it| built_in(it)) {
            let stated = self.knowledge.graphs().iter().flat_map(|graph| graph.by_predicate(&[&relation]));
            found.extend(stated.flat_map(|[_, object, subject]| [subject, object]).filter_map(named));
        }
        found
    }

    fn too_much(&self, pattern: &Pattern) -> Problem {
        let shown = pattern.iter().zip(["?s", "?p", "?o"]).map(|(node, variable)| match node {
            Some(Node::NamedNode(iri)) => self.knowledge.prefixes().compact(iri.as_str()),
            Some(other) => other.to_string(),
            None => variable.to_owned(),
        });
        let (limit, shown) = (MAX_BYTES >> 10, shown.collect::<Vec<_>>().join(" "));
        Problem::new(format!(
            "its queries can touch more knowledge than a pod is handed ({MAX_FACTS} facts, or {limit} KiB), mostly by `{shown}`"
        ))
        .advise("name that pattern's predicate, subject or object, or use a property that fewer things have")
    }
}

fn named(node: &Node) -> Option<Term> {
    if let Node::NamedNode(iri) = node { Some(Term(iri.clone())) } else { None }
}
