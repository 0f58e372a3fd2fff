//! Which properties a form proposes for an instance of a class, and what their values look like.

use std::sync::LazyLock;

use indexmap::IndexSet;
use oxigraph::model::Term as Node;
use penstock_planner::knowledge::built_in;
use serde::Serialize;

use super::{
    glossary::{Glossary, Name, Source, TermKind},
    value::{Form, Value},
    words::{self, CLASSES, DOMAINS, PROPERTIES, RANGES, TYPE, UNIT},
};
use crate::error::Answer;

const MAX_PROPOSALS: usize = 60;
/// So many instances of a class are looked at, to learn what its instances have.
const EXAMPLES: usize = 200;

static SHACL: LazyLock<[[Node; 1]; 2]> =
    LazyLock::new(|| ["property", "path"].map(|name| [built_in(&format!("http://www.w3.org/ns/shacl#{name}"))]));

#[derive(Serialize)]
pub struct Proposal {
    pub property: Name,
    pub comment: String,
    pub shape: Shape,
    /// The namespace's own manifests have this property, or the class is too small to hide any.
    pub usual: bool,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Shape {
    pub form: Form,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
    /// What a link leads to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<TermKind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub class: Option<String>,
}

/// First what its instances have, then what the vocabularies give it and the classes above it.
pub fn proposals(glossary: &Glossary, class: &str) -> Answer<Vec<Proposal>> {
    const FEW: usize = 6;
    let (knowledge, entries) = (&glossary.knowledge, &glossary.entries);
    let Some(place) = entries.get_index_of(&words::node(class, knowledge.prefixes())?) else { return Ok(Vec::new()) };
    let (mut had, mut declared) = (IndexSet::new(), IndexSet::new());
    for (class, _) in glossary.lineage(place).into_iter().filter_map(|place| entries.get_index(place)) {
        for instance in words::subjects(knowledge, std::slice::from_ref(&TYPE), class).into_iter().take(EXAMPLES) {
            let start = [instance];
            let own = glossary.statements(&start).filter(|(_, source)| matches!(source, Source::Own { .. }));
            had.extend(own.map(|(statement, _)| statement.predicate));
        }
        declared.extend(words::subjects(knowledge, &*DOMAINS, class));
        let [property, path] = &*SHACL;
        let constraints = words::objects(knowledge, class, property);
        declared.extend(constraints.into_iter().flat_map(|constraint| words::objects(knowledge, constraint, path)));
    }
    had.extend(declared);
    had.retain(|property| property.is_named_node() && !words::is_grammar(property));
    let is_ours = |property: &Node| entries.get(property).is_some_and(|entry| entry.is_ours);
    had.sort_by_key(|property| !is_ours(property));
    let proposal = |property: &&Node| Proposal {
        property: glossary.name(property),
        comment: entries.get(*property).map(|entry| words::shortened(&entry.comment, 160)).unwrap_or_default(),
        shape: shape(glossary, property),
        usual: is_ours(property) || had.len() <= FEW,
    };
    Ok(had.iter().take(MAX_PROPOSALS).map(proposal).collect())
}

/// By its range; or else by a value that it has, or by the unit of a field that means it.
pub fn shape(glossary: &Glossary, property: &Node) -> Shape {
    let (knowledge, entry) = (&glossary.knowledge, glossary.entries.get(property));
    let example = knowledge.graphs().iter().find_map(|graph| graph.by_predicate(&[property]).next());
    let example = example.map(|[_, object, _]| (object, Value::of(object, knowledge)));
    let stated = words::objects(knowledge, property, std::slice::from_ref(&UNIT));
    let unit = (stated.first().map(|unit| Value::of(unit, knowledge).text))
        .or_else(|| Some(example.as_ref()?.1.quantity()?.unit?.to_string()))
        .or_else(|| entry?.mentions.iter().find_map(|mention| mention.unit.clone()));
    let plain = |form| Shape { form, unit: unit.clone().filter(|_| form == Form::Quantity), kind: None, class: None };
    let link = |kind, class| Shape { kind: Some(kind), class, ..plain(Form::Link) };

    let range = words::objects(knowledge, property, &*RANGES).into_iter().find(|range| range.is_named_node());
    let types = words::objects(knowledge, property, std::slice::from_ref(&TYPE));
    match (range.map(|range| (range, glossary.name(range).id)), example) {
        (Some((range, _)), _) if CLASSES.contains(range) => link(TermKind::Class, None),
        (Some((range, _)), _) if PROPERTIES.contains(range) => link(TermKind::Property, None),
        (Some((_, id)), _) => match literal_form(&id) {
            Some(Form::Number) if !stated.is_empty() => plain(Form::Quantity),
            Some(form) => plain(form),
            None => link(TermKind::Instance, Some(id)),
        },
        (None, Some((object, value))) if value.form == Form::Link => {
            link(glossary.entries.get(object).map(|entry| entry.kind).unwrap_or_default(), None)
        }
        _ if unit.is_some() => plain(Form::Quantity),
        (None, Some((_, value))) if value.form != Form::Structure => plain(value.form),
        _ if types.contains(&&built_in("owl:ObjectProperty")) => link(TermKind::Instance, None),
        _ => plain(Form::Text),
    }
}

fn literal_form(range: &str) -> Option<Form> {
    const NUMBERS: [&str; 8] = ["decimal", "double", "float", "integer", "int", "long", "short", "byte"];
    let is_number = |name: &str| NUMBERS.iter().any(|number| name.to_lowercase().ends_with(number));
    match range.split_once(':')? {
        ("qudt", "QuantityValue" | "Quantity") | ("so", "QuantitativeValue") => Some(Form::Quantity),
        ("xsd", "boolean") | ("so", "Boolean") => Some(Form::Boolean),
        ("xsd", name) if is_number(name) => Some(Form::Number),
        ("so", "Number" | "Integer" | "Float") => Some(Form::Number),
        ("xsd" | "rdf", _) | ("rdfs", "Literal") | ("so", "Text" | "Date" | "DateTime" | "URL") => Some(Form::Text),
        _ => None,
    }
}
