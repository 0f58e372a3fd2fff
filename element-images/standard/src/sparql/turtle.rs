//! Reads triples, and gives the numbers among them the units that stand beside them.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashMapExt};
use indexmap::IndexSet;
use oxrdf::Term;
use oxttl::TurtleParser;
use penstock_sdk::model::sparql::{NUMBERS, UNITS};

use super::{Node, Triple, node::Kind, quantities::unit_named};

/// Blank nodes are numbered in order, behind `label`. `room` is how many bytes the terms may take.
pub(super) fn parse(
    text: &str,
    prefixes: &BTreeMap<String, String>,
    label: &str,
    mut room: usize,
) -> Result<Vec<Triple>, String> {
    let mut used = prefixes.iter().filter(|(prefix, _)| text.contains(&format!("{prefix}:")));
    let parser = used.try_fold(TurtleParser::new(), |parser, (prefix, iri)| parser.with_prefix(prefix, iri));
    let mut blanks = IndexSet::new();
    let mut node = |term: Term| {
        let node = match term {
            Term::BlankNode(node) => Node::blank(format!("{label}b{}", blanks.insert_full(node).0)),
            other => Node::of_term(other),
        };
        room = room.checked_sub(node.size() + 32).ok_or("it has too many triples")?;
        Ok::<_, String>(node)
    };
    let triples = parser.map_err(|error| error.to_string())?.for_slice(text).map(|triple| {
        let triple = triple.map_err(|error| format!("{:.200}", error.to_string()))?;
        Ok([node(triple.subject.into())?, node(triple.predicate.into())?, node(triple.object)?])
    });
    triples.collect()
}

/// A number that has a unit of its own keeps it only if the one beside it is the same.
pub(super) fn join_units(triples: &mut [Triple]) {
    let is_among = |predicate: &Node, these: &[&str]| predicate.as_iri().is_some_and(|iri| these.contains(&iri));
    let mut units = HashMap::new();
    for [subject, _, name] in triples.iter().filter(|[_, predicate, _]| is_among(predicate, &UNITS)) {
        let known = units.entry(subject.clone()).or_insert((name.clone(), None));
        known.1 = known.1.take().or_else(|| name.as_iri().or(name.as_text()).and_then(unit_named));
    }
    for [subject, _, number] in triples.iter_mut().filter(|[_, predicate, _]| is_among(predicate, &NUMBERS)) {
        let Some((name, unit)) = units.get(subject) else { continue };
        let value = match number.kind() {
            Kind::Quantity(own) if unit.as_ref().is_some_and(|unit| *unit != own.unit) => {
                *number = Node::new(Kind::Misread(format!("{own} is stated to be in {name}").into()));
                continue;
            }
            _ => number.as_number().or_else(|| number.as_text()?.trim().parse().ok()),
        };
        if let Some(value) = value {
            *number = Node::of_quantity(unit.clone().map(|unit| (value, unit)), || format!("{value} in {name}"));
        }
    }
}
