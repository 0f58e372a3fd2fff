//! Makes a glossary's entries, in one pass over the statements.

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};
use oxigraph::model::Term as Node;
use penstock_planner::knowledge::{Prefixes, Statement};

use super::{
    glossary::{Entry, Source, TermKind},
    mentions::Mention,
    words::{self, ABOVE, CLASSES, COMMENTS, DOMAINS, LABELS, PROPERTIES, SAME, TYPE},
};

#[derive(Default)]
pub struct Notes<'a>(HashMap<&'a Node, Note<'a>>);

#[derive(Default)]
struct Note<'a> {
    entry: Entry,
    /// The best label and comment so far, each with its rank.
    texts: [Option<((bool, usize), &'a str)>; 2],
    parents: Vec<&'a Node>,
    classes: Vec<&'a Node>,
}

impl<'a> Notes<'a> {
    pub fn mention(&mut self, node: &'a Node, kind: TermKind, mention: &Mention) {
        if let Some(note) = self.on(node, kind, &Source::Mentioned) {
            note.entry.mentions.push(mention.clone());
        }
    }

    fn on(&mut self, node: &'a Node, kind: TermKind, source: &Source) -> Option<&mut Note<'a>> {
        let note = self.0.entry(node.is_named_node().then_some(node)?).or_default();
        let entry = &mut note.entry;
        entry.kind = entry.kind.max(kind);
        entry.is_ours |= matches!(source, Source::Own { .. } | Source::Mentioned);
        if !entry.is_described && *source < entry.source {
            entry.source = source.clone();
        }
        Some(note)
    }

    pub fn read(&mut self, Statement { subject, predicate, object, .. }: Statement<'a>, source: &Source) {
        let is = |candidates: &[Node]| candidates.contains(predicate);
        let is_typed = *predicate == *TYPE;
        let (subject_kind, object_kind) = match () {
            () if is_typed && CLASSES.contains(object) => (TermKind::Class, None),
            () if is_typed && PROPERTIES.contains(object) => (TermKind::Property, None),
            () if is_typed => (TermKind::Instance, Some(TermKind::Class)),
            () if is(&ABOVE[..1]) || is(&SAME[..1]) => (TermKind::Class, Some(TermKind::Class)),
            () if is(&ABOVE[1..]) || is(&SAME[1..]) => (TermKind::Property, Some(TermKind::Property)),
            () if is(&*DOMAINS) => (TermKind::Property, Some(TermKind::Class)),
            () => (TermKind::Instance, None),
        };
        // The built-in graph describes only its own terms.
        if let Some(kind) = object_kind.filter(|_| !words::is_grammar(object) && *source != Source::BuiltIn) {
            self.on(object, kind, source);
        }
        if matches!(source, Source::Own { .. }) && subject.is_named_node() && !words::is_grammar(predicate) {
            self.on(predicate, TermKind::Property, source);
        }
        let Some(note) = self.on(subject, subject_kind, source) else { return };
        if !note.entry.is_described || *source < note.entry.source {
            (note.entry.is_described, note.entry.source) = (true, source.clone());
        }
        if let Node::Literal(literal) = object {
            let is_foreign = literal.language().is_some_and(|language| !language.starts_with("en"));
            for (best, candidates) in note.texts.iter_mut().zip([&*LABELS, &*COMMENTS]) {
                let Some(place) = candidates.iter().position(|it| it == predicate) else { continue };
                if best.is_none_or(|(rank, _)| (is_foreign, place) < rank) && !literal.value().trim().is_empty() {
                    *best = Some(((is_foreign, place), literal.value()));
                }
            }
        } else if is_typed {
            note.classes.push(object);
        } else if is(&*ABOVE) {
            note.parents.push(object);
        }
    }

    pub fn into_entries(self, prefixes: &Prefixes) -> IndexMap<Node, Entry> {
        let mut notes: Vec<_> = self.0.into_iter().collect();
        for (node, Note { entry, texts: [label, comment], .. }) in &mut notes {
            let iri = words::iri(node).unwrap_or_default();
            entry.id = words::id(iri, prefixes);
            entry.label = label.map_or_else(|| words::spelt_out(iri), |(_, text)| words::shortened(text, 200));
            entry.comment = comment.map(|(_, text)| words::shortened(text.trim(), 2000)).unwrap_or_default();
            entry.lowered = [&entry.label, &entry.id, &entry.comment].map(|text| text.to_lowercase());
        }
        notes.sort_by(|(_, a), (_, b)| (&a.entry.lowered[0], &a.entry.id).cmp(&(&b.entry.lowered[0], &b.entry.id)));

        let (mut entries, mut links) = (IndexMap::new(), Vec::new());
        for (node, note) in notes {
            links.push(if note.entry.kind == TermKind::Instance { note.classes } else { note.parents });
            entries.insert(node.clone(), note.entry);
        }
        for (place, above) in links.into_iter().enumerate() {
            let above: IndexSet<_> = above.into_iter().filter_map(|node| entries.get_index_of(node)).collect();
            for parent in above.into_iter().filter(|parent| *parent != place) {
                entries[place].above.push(parent);
                if entries[parent].kind == entries[place].kind {
                    entries[parent].below.push(place);
                }
            }
        }
        entries
    }
}
