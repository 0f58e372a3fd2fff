//! Finds the events in a message's triples.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use oxrdf::{
    Term, Triple,
    vocab::{rdf, xsd},
};
use penstock_model::{
    schema::{FieldType, TimeEncoding},
    sparql::{EVENT_GRAPH, EVENT_ID},
};

use super::{EVENT, NULL, Predicates, whole::Neighbours};
use crate::formats::{
    files::Lines,
    shape::{self, Shape},
    transcript::{Done, TOO_LARGE, Transcript},
};

/// The objects of one subject and one field.
type Same<'a> = [(usize, &'a Term)];

pub struct Graph {
    /// In the order of the message.
    pub(super) subjects: Vec<Term>,
    statements: HashMap<Term, Vec<(String, Term)>>,
    /// Bytes that may still be added.
    room: usize,
}

impl Graph {
    pub(super) fn new(room: usize) -> Self {
        Self { subjects: Vec::new(), statements: HashMap::new(), room }
    }

    pub(super) fn add(&mut self, Triple { subject, predicate, object }: Triple) -> Done {
        let (subject, predicate) = (Term::from(subject), predicate.into_string());
        let size = size_of::<Triple>() + size(&subject) + predicate.len() + size(&object);
        self.room = self.room.checked_sub(size).ok_or(TOO_LARGE)?;
        let statements = self.statements.entry(subject).or_insert_with_key(|subject| {
            self.subjects.push(subject.clone());
            Vec::new()
        });
        statements.push((predicate, object));
        Ok(())
    }

    /// Several events make a list.
    pub fn read(&self, event: &Shape, predicates: &Predicates, json: &mut Transcript<'_>) -> Done {
        let events = self.events(predicates)?;
        let around = self.neighbours(&events, predicates);
        let read = |one, json: &mut Transcript<'_>| self.object(one, around.as_ref(), event, predicates, json);
        match events.as_slice() {
            [one] => read(one, json),
            all => json.list(|json| all.iter().try_for_each(|one| read(one, json))),
        }
    }

    pub fn read_file(&self, size: usize, event: &Shape, predicates: &Predicates, lines: &mut Lines) -> Done {
        let events = if self.subjects.is_empty() { Vec::new() } else { self.events(predicates)? };
        let around = self.neighbours(&events, predicates);
        events
            .iter()
            .try_for_each(|one| lines.add(size, |json| self.object(one, around.as_ref(), event, predicates, json)))
    }

    /// Present if a field takes each event's own triples.
    fn neighbours<'g>(&'g self, events: &[&'g Term], predicates: &Predicates) -> Option<Neighbours<'g>> {
        predicates.places.contains_key(EVENT_GRAPH).then(|| Neighbours::new(self, events))
    }

    pub(super) fn about(&self, subject: &Term) -> &[(String, Term)] {
        self.statements.get(subject).map_or(&[], Vec::as_slice)
    }

    /// The nodes that have a field, but for those that are a part of another.
    fn events(&self, predicates: &Predicates) -> Result<Vec<&Term>, String> {
        let is_sign =
            |(predicate, object): &(String, Term)| predicates.places.contains_key(predicate) || is(object, EVENT);
        let mut events = Vec::from_iter(self.subjects.iter().filter(|subject| self.about(subject).iter().any(is_sign)));
        if events.len() > 1 {
            let (mut open, mut parts) = (events.clone(), HashSet::new());
            while let Some(node) = open.pop() {
                // An event may well name the one before it, by a predicate that is no field.
                let own = self
                    .about(node)
                    .iter()
                    .filter(|(predicate, object)| object.is_blank_node() || predicates.places.contains_key(predicate));
                open.extend(
                    own.map(|(_, object)| object).filter(|object| !object.is_literal() && parts.insert(*object)),
                );
            }
            events.retain(|event| !parts.contains(event));
        }
        if events.is_empty() {
            let example = predicates.members.first().map_or("", |(iri, _)| iri);
            return Err(format!("no node in it has the predicate of a field, such as <{example}>"));
        }
        Ok(events)
    }

    fn object<'g>(
        &'g self,
        node: &'g Term,
        around: Option<&Neighbours<'g>>,
        shape: &Shape,
        predicates: &Predicates,
        json: &mut Transcript<'_>,
    ) -> Done {
        let statements = self.about(node);
        json.spend(statements.len() + size(node))?;
        json.object(|json| {
            let mut found = Vec::new();
            for (predicate, object) in statements {
                json.spend(predicate.len() + size(object))?;
                match predicates.places.get(predicate) {
                    _ if is(object, EVENT) => {}
                    Some(place) => found.push((*place, object)),
                    None if predicate == rdf::TYPE.as_str() || around.is_some() => {}
                    None => json.key(predicate).null()?,
                }
            }
            let mut members = shape::by_member(&shape.members, &mut found).zip(&predicates.members);
            members.try_for_each(|((member, same), (means, inner))| {
                json.member(member, |json| match same {
                    [] if let Some(around) = around.filter(|_| means == EVENT_GRAPH) => around.write(self, node, json),
                    [] if let (Term::NamedNode(id), EVENT_ID) = (node, means.as_str()) => json.text(id.as_str()),
                    [] if member.items.is_none() || member.field.optional => json.null(),
                    _ => self.value(same, member, inner, json),
                })
            })
        })
    }

    fn value(&self, same: &Same<'_>, shape: &Shape, predicates: &Predicates, json: &mut Transcript<'_>) -> Done {
        let one = same.first().map(|(_, first)| *first).filter(|first| same.iter().all(|(_, other)| other == first));
        match (one, shape.items.as_deref()) {
            (Some(term), _) if is(term, NULL) => json.null(),
            (Some(cell), Some(items))
                if is(cell, rdf::NIL.as_str()) || self.link(cell, rdf::FIRST.as_str()).is_some() =>
            {
                json.list(|json| self.collection(cell, items, predicates, json))
            }
            (_, Some(items)) => {
                json.list(|json| same.chunks(1).try_for_each(|it| self.value(it, items, predicates, json)))
            }
            (None, None) => json.unreadable("several values; declare a list", Some(shape)),
            (Some(Term::Literal(literal)), None) => {
                let is_time = [xsd::DATE_TIME, xsd::DATE_TIME_STAMP].contains(&literal.datatype());
                let time = (is_time && shape.field.encoding != TimeEncoding::Text)
                    .then(|| literal.value().parse::<Timestamp>().or_else(|_| format!("{}Z", literal.value()).parse()));
                match time {
                    Some(Ok(time)) => json.time(time.as_nanosecond(), Some(shape)),
                    _ => json.text(literal.value()),
                }
            }
            (Some(node), None) if shape.is(FieldType::Object) => self.object(node, None, shape, predicates, json),
            (Some(Term::NamedNode(iri)), None) => json.text(iri.as_str()),
            (Some(_), None) => json.unreadable("a node; declare an object", Some(shape)),
        }
    }

    /// One that runs in a circle ends with the transcript's allowance.
    fn collection(&self, first: &Term, items: &Shape, predicates: &Predicates, json: &mut Transcript<'_>) -> Done {
        let mut cell = first;
        while !is(cell, rdf::NIL.as_str()) {
            let links = self.link(cell, rdf::FIRST.as_str()).zip(self.link(cell, rdf::REST.as_str()));
            let Some((item, rest)) = links else { return json.unreadable("a list that breaks off", Some(items)) };
            json.spend(size(cell) + size(item))?;
            self.value(&[(0, item)], items, predicates, json)?;
            cell = rest;
        }
        Ok(())
    }

    /// A cell of a list has its two links, and perhaps a type; any other node is not searched through.
    fn link(&self, cell: &Term, wanted: &str) -> Option<&Term> {
        self.about(cell).iter().take(8).find(|(predicate, _)| predicate == wanted).map(|(_, object)| object)
    }
}

fn is(term: &Term, iri: &str) -> bool {
    matches!(term, Term::NamedNode(node) if node.as_str() == iri)
}

fn size(term: &Term) -> usize {
    match term {
        Term::NamedNode(node) => node.as_str().len(),
        Term::Literal(literal) => literal.value().len() + literal.datatype().as_str().len(),
        Term::BlankNode(node) => node.as_str().len(),
        #[allow(unreachable_patterns, reason = "another crate's features may add triples as terms")]
        _ => size_of::<Triple>(),
    }
}
