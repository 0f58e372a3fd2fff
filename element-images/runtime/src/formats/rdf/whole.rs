//! An event's own triples, for the field that means `epa:eventGraph`.

use std::{
    collections::{HashMap, HashSet},
    fmt::Write,
};

use oxrdf::Term;

use super::{EVENT, Graph};
use crate::formats::transcript::{Done, Transcript};

/// What tells the events of one message apart.
pub(super) struct Neighbours<'g> {
    events: HashSet<&'g Term>,
    /// For each event, the nodes that lead to it.
    incoming: HashMap<&'g Term, Vec<&'g Term>>,
}

impl<'g> Neighbours<'g> {
    pub fn new(graph: &'g Graph, events: &[&'g Term]) -> Self {
        let (events, mut incoming) = (HashSet::from_iter(events.iter().copied()), HashMap::<_, Vec<_>>::new());
        for subject in graph.subjects.iter().filter(|subject| !events.contains(subject)) {
            for (_, event) in graph.about(subject).iter().filter(|(_, object)| events.contains(object)) {
                incoming.entry(event).or_default().push(subject);
            }
        }
        Self { events, incoming }
    }

    /// Writes, as one text, all that the event leads to or is led to from, up to the other events. The only event of a
    /// message has all of it. Blank nodes are numbered, since the parsers name them at random.
    pub fn write(&self, graph: &'g Graph, event: &'g Term, json: &mut Transcript<'_>) -> Done {
        let incoming = self.incoming.get(event).into_iter().flatten();
        let mut nodes: Vec<_> = [event].into_iter().chain(incoming.copied()).collect();
        nodes.extend(graph.subjects.iter().take_while(|_| self.events.len() == 1));
        let mut blanks = HashMap::new();
        let mut name = |term: &'g Term| {
            let next = blanks.len();
            if term.is_blank_node() { format!("_:b{}", blanks.entry(term).or_insert(next)) } else { term.to_string() }
        };
        let (mut text, mut seen, mut done) = (format!("{} a <{EVENT}> .\n", name(event)), HashSet::new(), 0);
        while let Some(&subject) = nodes.get(done) {
            done += 1;
            let statements = if seen.insert(subject) { graph.about(subject) } else { &[] };
            for (predicate, object) in statements {
                json.spend(1)?;
                let is_other_event = object != event && self.events.contains(object);
                if !is_other_event || subject == event {
                    let start = text.len();
                    let _ = writeln!(text, "{} <{predicate}> {} .", name(subject), name(object));
                    json.spend(text.len() - start)?;
                }
                nodes.extend((!is_other_event && !object.is_literal()).then_some(object));
            }
        }
        json.text(&text)
    }
}
