//! The predicates and classes that a step's events have, once they are lifted to RDF.

use std::collections::{BTreeMap, BTreeSet};

use oxigraph::model::{
    NamedNode, Term as Node,
    vocab::{rdf, xsd},
};
use penstock_model::{
    schema::{Field, FieldType},
    sparql::{EVENT, EVENT_GRAPH, EVENT_TIME, FIELDS, FROM_INPUT, Query, UNITS, field_predicate},
    units::Unit,
};

use super::{Problem, Source, iri};
use crate::{
    Code,
    context::unit_of,
    knowledge::{Knowledge, Term},
    passes::binding::Incoming,
    wording::nearest,
};

#[derive(Default)]
pub struct Inputs {
    /// Each with its unit, if all its values are sure to have one, and of one kind.
    predicates: BTreeMap<String, Option<Unit>>,
    classes: BTreeSet<String>,
    /// An input brings its own triples, or its fields are not known.
    pub(super) has_any_predicate: bool,
    pub(super) has_any_class: bool,
}

impl Inputs {
    pub fn of(incoming: Option<&[Incoming]>, knowledge: &Knowledge) -> Self {
        let mut inputs = Self::default();
        for offer in incoming.into_iter().flatten().map(|from| &from.offer) {
            for field in offer.fields.iter().flat_map(within) {
                let unit = unit_of(field).or_else(|| unit_of(field.items.as_ref()?));
                for predicate in predicates(field, knowledge) {
                    let known = inputs.predicates.entry(predicate).or_insert_with(|| unit.clone());
                    known.take_if(|known| !unit.as_ref().is_some_and(|unit| unit.converts_to(known)));
                }
            }
            let class = offer.event_type.as_ref().and_then(|class| knowledge.term(class).ok());
            inputs.classes.extend(class.iter().flat_map(|it| knowledge.classes_above(it)).map(|it| it.to_string()));
        }
        let is_partial = incoming.is_none_or(|all| all.iter().any(|from| from.offer.is_partial));
        inputs.has_any_predicate = is_partial || inputs.predicates.contains_key(EVENT_GRAPH);
        inputs.has_any_class = inputs.has_any_predicate || inputs.predicates.contains_key(rdf::TYPE.as_str());
        inputs.predicates.extend([EVENT_TIME, FROM_INPUT, rdf::TYPE.as_str()].map(|it| (it.to_owned(), None)));
        inputs.classes.insert(EVENT.to_owned());
        for (predicate, unit) in inputs.predicates.iter_mut().filter(|(_, unit)| unit.is_some()) {
            unit.take_if(|_| is_stated([None, Some(predicate), None], knowledge));
        }
        inputs
    }

    pub(super) fn unit_of(&self, predicate: &str) -> Option<Unit> {
        self.predicates.get(predicate)?.clone().filter(|_| !self.has_any_predicate || predicate.starts_with(FIELDS))
    }

    /// The predicates and classes of a query that no event and no fact can have, which are mostly slips.
    pub(super) fn misses(&self, query: &Query, source: &Source<'_>, knowledge: &Knowledge) -> Vec<Problem> {
        let mut missed = BTreeMap::new();
        for [_, predicate, object] in &query.touches {
            let Some(predicate) = predicate.and_then(|it| iri(query, it)) else { continue };
            let name = predicate.as_str();
            if let Some(class) = object.and_then(|it| iri(query, it)).filter(|_| name == rdf::TYPE.as_str()) {
                let is_known = self.has_any_class || self.classes.contains(class.as_str());
                if !is_known && !is_stated([None, Some(name), Some(class.as_str())], knowledge) {
                    missed.insert(class, ("class", self.classes.iter().collect::<Vec<_>>()));
                }
            } else if !self.has_any_predicate
                && !self.predicates.contains_key(name)
                && !is_stated([None, Some(name), None], knowledge)
            {
                missed.insert(predicate, ("property", self.predicates.keys().collect()));
            }
        }
        let short = |iri: &str| {
            iri.strip_prefix(FIELDS).map_or_else(|| knowledge.prefixes().compact(iri), |name| format!("field:{name}"))
        };
        let problem = |(term, (what, known)): (Term, (&str, Vec<&String>))| {
            let name = short(term.as_str());
            let stated = || knowledge.similar_class(&term).filter(|_| what == "class" && !knowledge.knows(&term));
            let near = nearest(&name, known.iter().map(|it| short(it))).or_else(stated);
            let near = near.map(|near| format!("did you mean `{near}`?"));
            let declare = if what == "class" { "a stream's `eventType`" } else { "a field's `means`, or `field:NAME`" };
            Problem::new(format!("asks for the {what} `{name}`, which no input and no fact has"))
                .advise(near.unwrap_or_else(|| format!("an event's {what} is {declare}")))
                .coded(if term.as_str().starts_with(FIELDS) { Code::UnknownField } else { Code::UnmatchedTerm })
                .at(source.iri(term.as_str()))
        };
        missed.into_iter().map(problem).collect()
    }
}

/// An event's text that is a term becomes an IRI, so the same text in quotes never fits it in a triple pattern.
pub(super) fn quoted_term(compared: &[Node], source: &Source<'_>, knowledge: &Knowledge) -> Option<Problem> {
    let (constant, text, term) = compared.iter().find_map(|constant| {
        let Node::Literal(literal) = constant else { return None };
        let is_text = literal.datatype() == xsd::STRING && !literal.value().starts_with('<');
        Some((constant, literal.value(), knowledge.term(literal.value()).ok().filter(|_| is_text)?))
    })?;
    // A fact may have it as text.
    knowledge.triples(None, None, Some(constant), 0).filter(Vec::is_empty)?;
    let bare = if text == term.as_str() { format!("<{text}>") } else { text.to_owned() };
    let problem = Problem::new(format!("asks for the text \"{text}\", but in an event that is an IRI"));
    Some(problem.advise(format!("write `{bare}`, without quotes")).coded(Code::UnmatchedTerm).at(source.find(text)))
}

fn is_stated(pattern: [Option<&str>; 3], knowledge: &Knowledge) -> bool {
    let [subject, predicate, object] = pattern.map(|iri| Some(Node::from(NamedNode::new_unchecked(iri?))));
    knowledge.triples(subject.as_ref(), predicate.as_ref(), object.as_ref(), 0).is_none_or(|all| !all.is_empty())
}

/// A field, and all that are inside it.
pub(super) fn within(field: &Field) -> Vec<&Field> {
    let items = std::iter::successors(Some(field), |it| it.items.as_deref()).last().unwrap_or(field);
    [field].into_iter().chain(items.fields.iter().flat_map(within)).collect()
}

/// All by which a query can reach a field.
pub(super) fn predicates(field: &Field, knowledge: &Knowledge) -> Vec<String> {
    let meaning = field.means.as_ref().and_then(|means| knowledge.term(means).ok());
    let above = meaning.iter().flat_map(|it| knowledge.properties_above(it)).map(|it| it.to_string());
    above.chain([field_predicate(&field.name)]).collect()
}

/// Whether a field says how to read others, so that it matters though no query names it.
pub(super) fn qualifies(field: &Field, predicate: &str) -> bool {
    field.r#type == FieldType::String
        && (UNITS.contains(&predicate) || [EVENT_GRAPH, penstock_model::sparql::EVENT_ID].contains(&predicate))
}
