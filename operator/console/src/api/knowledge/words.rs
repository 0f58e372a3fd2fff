//! The terms that the editor itself understands, and how any term is written and called.

use std::sync::LazyLock;

use oxigraph::model::{NamedNode, Term as Node};
use penstock_planner::knowledge::{Knowledge, Prefixes, built_in};

use crate::error::{Answer, Problem};

type Nodes<const N: usize> = LazyLock<[Node; N]>;

pub static TYPE: LazyLock<Node> = LazyLock::new(|| built_in("rdf:type"));
pub static LABEL: LazyLock<Node> = LazyLock::new(|| built_in("rdfs:label"));
/// What the planner gives an instance of which nothing else is said.
pub static ANYTHING: LazyLock<Node> = LazyLock::new(|| built_in("rdfs:Resource"));
pub static UNIT: LazyLock<Node> = LazyLock::new(|| built_in("epa:unit"));
pub static CLASSES: Nodes<2> = LazyLock::new(|| ["owl:Class", "rdfs:Class"].map(built_in));
pub static PROPERTIES: Nodes<4> = LazyLock::new(|| {
    ["rdf:Property", "owl:ObjectProperty", "owl:DatatypeProperty", "owl:AnnotationProperty"].map(built_in)
});
pub static ABOVE: Nodes<2> = LazyLock::new(|| ["rdfs:subClassOf", "rdfs:subPropertyOf"].map(built_in));
pub static SAME: Nodes<2> = LazyLock::new(|| ["owl:equivalentClass", "owl:equivalentProperty"].map(built_in));
pub static DOMAINS: Nodes<2> = LazyLock::new(|| ["rdfs:domain", "so:domainIncludes"].map(built_in));
pub static RANGES: Nodes<2> = LazyLock::new(|| ["rdfs:range", "so:rangeIncludes"].map(built_in));
/// The best first.
pub static LABELS: Nodes<4> = LazyLock::new(|| {
    ["rdfs:label", "http://www.w3.org/2004/02/skos/core#prefLabel", "so:name", "dc:title"].map(built_in)
});
pub static COMMENTS: Nodes<4> = LazyLock::new(|| {
    let definition = "http://www.w3.org/2004/02/skos/core#definition";
    ["rdfs:comment", definition, "qudt:plainTextDescription", "dc:description"].map(built_in)
});

pub fn iri(node: &Node) -> Option<&str> {
    if let Node::NamedNode(named) = node { Some(named.as_str()) } else { None }
}

/// Whether it belongs to RDF, OWL or the like, and so says something about vocabularies and not about the plant.
pub fn is_grammar(node: &Node) -> bool {
    const STARTS: [&str; 5] = ["1999/02/22-rdf", "2000/01/rdf-schema", "2002/07/owl", "2001/XMLSchema", "ns/shacl"];
    let path = iri(node).and_then(|iri| iri.strip_prefix("http://www.w3.org/"));
    path.is_some_and(|path| STARTS.iter().any(|start| path.starts_with(start)))
}

/// The node that a user's text stands for.
pub fn node(text: &str, prefixes: &Prefixes) -> Answer<Node> {
    match prefixes.term(text) {
        Ok(term) => Ok(NamedNode::new_unchecked(term.as_str()).into()),
        Err(error) => Err(Problem::invalid(error.to_string()).with_help(error.help().unwrap_or_default())),
    }
}

/// The shortest text that a manifest reads as this IRI.
pub fn id(iri: &str, prefixes: &Prefixes) -> String {
    let short = prefixes.compact(iri);
    if short != iri || prefixes.term(iri).is_ok_and(|term| term.as_str() == iri) { short } else { format!("<{iri}>") }
}

pub fn objects<'a>(knowledge: &'a Knowledge, subject: &Node, predicates: &[Node]) -> Vec<&'a Node> {
    let stated = |predicate| knowledge.graphs().iter().flat_map(move |graph| graph.statements(&[subject, predicate]));
    predicates.iter().flat_map(stated).map(|statement| statement.object).collect()
}

pub fn subjects<'a>(knowledge: &'a Knowledge, predicates: &[Node], object: &Node) -> Vec<&'a Node> {
    let stated = |predicate| knowledge.graphs().iter().flat_map(move |graph| graph.by_predicate(&[predicate, object]));
    predicates.iter().flat_map(stated).map(|[.., subject]| subject).collect()
}

/// The vocabulary of an IRI, and the name within it.
pub fn split(iri: &str) -> (&str, &str) {
    iri.split_at(iri.trim_end_matches(['#', '/']).rfind(['#', '/', ':']).map_or(0, |at| at + 1))
}

/// A label for a term that has none: `oilTemperature` is "Oil temperature".
pub fn spelt_out(iri: &str) -> String {
    let name: Vec<char> = split(iri).1.trim_end_matches(['#', '/']).chars().collect();
    let mut label = String::new();
    for (place, &letter) in name.iter().enumerate() {
        let follows_word = place > 0 && name[place - 1].is_lowercase();
        if follows_word && (letter.is_uppercase() || letter.is_ascii_digit()) {
            label.push(' ');
        }
        match letter {
            '_' => label.push(' '),
            _ if place == 0 => label.extend(letter.to_uppercase()),
            _ if follows_word && name.get(place + 1).is_some_and(|next| next.is_lowercase()) => {
                label.extend(letter.to_lowercase());
            }
            _ => label.push(letter),
        }
    }
    if label.trim().is_empty() { iri.to_owned() } else { label }
}

/// At most so many characters of a text.
pub fn shortened(text: &str, most: usize) -> String {
    text.char_indices().nth(most).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}
