//! All that is known about one term.

use oxigraph::model::Term as Node;
use serde::Serialize;

use super::{
    glossary::{Glossary, Name, Source, TermKind},
    mentions::Mention,
    proposals::{self, Shape},
    value::{Form, Value},
    words::{self, ABOVE, ANYTHING, TYPE},
};
use crate::error::{Answer, Problem};

const MAX_FACTS: usize = 500;
const MAX_REFERENCES: usize = 50;
const MAX_PATH: usize = 32;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Details {
    #[serde(flatten)]
    pub name: Name,
    pub iri: String,
    pub comment: String,
    pub source: Source,
    pub is_described: bool,
    /// One way down to it from the top of the hierarchy.
    pub path: Vec<Name>,
    /// The namespace's own come first.
    pub facts: Vec<Fact>,
    pub fact_count: usize,
    /// The facts of others that link to it or, if it is a property, that use it.
    pub references: Vec<Reference>,
    pub reference_count: usize,
    pub mentions: Vec<Mention>,
    /// Of a property's values.
    pub shape: Option<Shape>,
}

#[derive(Serialize)]
pub struct Fact {
    pub property: Name,
    pub value: Value,
    /// The value for people: a link's label, or a quantity with its unit's symbol.
    pub shown: String,
    /// A link leads to an entry of this kind.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<TermKind>,
    pub source: Source,
}

#[derive(Serialize)]
pub struct Reference {
    pub subject: Name,
    pub property: Name,
    pub shown: String,
}

pub fn details(glossary: &Glossary, id: &str) -> Answer<Details> {
    let node = words::node(id, glossary.knowledge.prefixes())?;
    let (place, _, entry) = glossary.entries.get_full(&node).ok_or_else(|| {
        Problem::missing(format!("nothing is known about `{id}`")).with_help("it may have been removed")
    })?;

    let start = [&node];
    let mut statements: Vec<_> = glossary.statements(&start).collect();
    statements.retain(|(it, _)| (it.predicate, it.object) != (&*TYPE, &*ANYTHING));
    statements.sort_by_key(|(it, source)| (!matches!(source, Source::Own { .. }), it.object.is_blank_node()));
    let facts = statements.iter().take(MAX_FACTS).map(|(statement, source)| Fact {
        property: glossary.name(statement.predicate),
        value: Value::of(statement.object, &glossary.knowledge),
        shown: shown(statement.object, glossary),
        target: glossary.entries.get(statement.object).map(|entry| entry.kind),
        source: (*source).clone(),
    });

    let graphs = glossary.knowledge.graphs();
    let links = glossary.predicates.iter().filter(|it| **it != *TYPE && !ABOVE.contains(it));
    let links = links.flat_map(|link| graphs.iter().flat_map(|graph| graph.by_predicate(&[link, &node])));
    let uses = graphs.iter().flat_map(|graph| graph.by_predicate(&start));
    let references: Vec<_> = uses.chain(links).filter(|[.., subject]| subject.is_named_node()).collect();
    let reference = |[property, object, subject]: &[&Node; 3]| Reference {
        subject: glossary.name(subject),
        property: glossary.name(property),
        shown: words::shortened(&shown(object, glossary), 200),
    };

    let (mut path, mut last) = (Vec::new(), entry);
    while let Some(&next) = last.above.iter().find(|it| **it != place && !path.contains(*it) && path.len() < MAX_PATH) {
        path.push(next);
        last = &glossary.entries[next];
    }
    Ok(Details {
        name: entry.name(),
        iri: words::iri(&node).unwrap_or_default().to_owned(),
        comment: entry.comment.clone(),
        source: entry.source.clone(),
        is_described: entry.is_described,
        path: path.iter().rev().map(|place| glossary.entries[*place].name()).collect(),
        facts: facts.collect(),
        fact_count: statements.len(),
        references: references.iter().take(MAX_REFERENCES).map(reference).collect(),
        reference_count: references.len(),
        mentions: entry.mentions.clone(),
        shape: (entry.kind == TermKind::Property).then(|| proposals::shape(glossary, &node)),
    })
}

fn shown(object: &Node, glossary: &Glossary) -> String {
    let value = Value::of(object, &glossary.knowledge);
    match (value.form, value.quantity().and_then(|it| Some((it.value, it.unit?)))) {
        (Form::Link, _) => glossary.name(object).label,
        (Form::Boolean, _) => if value.text == "true" { "Yes" } else { "No" }.to_owned(),
        (_, Some((number, unit))) => format!("{number} {}", unit.symbol()),
        _ => value.text,
    }
}
