//! Turtle for people to read: blank nodes and lists are written where they are used, which oxigraph does not do.

use std::collections::{BTreeSet, HashMap};

use indexmap::{IndexMap, IndexSet};
use oxigraph::model::{
    Literal, NamedNodeRef, Term as Node, Triple,
    vocab::{rdf, xsd},
};

use crate::knowledge::Prefixes;

/// Deeper blank nodes get a label, and a statement of their own.
const MAX_DEPTH: usize = 48;

type Properties = IndexMap<Node, IndexSet<Node>>;

/// The same triples in the same order give the same text, whatever their blank nodes' labels.
pub(crate) fn write(triples: impl IntoIterator<Item = Triple>, prefixes: &Prefixes) -> String {
    let mut writer = Writer {
        prefixes,
        used: BTreeSet::new(),
        unwritten: HashMap::new(),
        uses: HashMap::new(),
        labels: IndexSet::new(),
    };
    let mut subjects = IndexSet::new();
    for triple in triples {
        let subject = Node::from(triple.subject);
        subjects.insert(subject.clone());
        let objects = writer.unwritten.entry(subject).or_default().entry(triple.predicate.into()).or_default();
        if objects.insert(triple.object.clone()) {
            *writer.uses.entry(triple.object).or_default() += 1;
        }
    }
    // What is left of those that belong inside another is in a cycle, or too deep.
    let (nested, mut subjects): (Vec<_>, Vec<_>) = subjects.into_iter().partition(|subject| writer.nests(subject));
    subjects
        .sort_by_cached_key(|subject| (subject.is_blank_node(), subject.is_named_node().then(|| subject.to_string())));
    let mut body = String::new();
    for subject in subjects.iter().chain(&nested) {
        if let Some(properties) = writer.unwritten.remove(subject) {
            body += &format!("\n{}\n{} .\n", writer.name(subject), writer.properties(properties, 1));
        }
    }
    let used = prefixes.iter().filter(|(prefix, _)| writer.used.contains(prefix));
    used.map(|(prefix, iri)| format!("@prefix {prefix}: <{iri}> .\n")).chain([body]).collect()
}

struct Writer<'a> {
    prefixes: &'a Prefixes,
    used: BTreeSet<&'a str>,
    unwritten: HashMap<Node, Properties>,
    /// How often each node is an object.
    uses: HashMap<Node, usize>,
    labels: IndexSet<Node>,
}

impl Writer<'_> {
    fn nests(&self, node: &Node) -> bool {
        node.is_blank_node() && self.uses.get(node) == Some(&1) && !self.labels.contains(node)
    }

    fn properties(&mut self, properties: Properties, depth: usize) -> String {
        let statement = |(predicate, objects): (Node, IndexSet<Node>)| {
            let verb = if predicate == rdf::TYPE.into() { "a".into() } else { self.name(&predicate) };
            let objects: Vec<_> = objects.iter().map(|object| self.object(object, depth)).collect();
            format!("{}{verb} {}", "  ".repeat(depth), objects.join(", "))
        };
        properties.into_iter().map(statement).collect::<Vec<_>>().join(" ;\n")
    }

    fn object(&mut self, node: &Node, depth: usize) -> String {
        if !self.nests(node) || depth >= MAX_DEPTH {
            return self.name(node);
        }
        if let Some(items) = self.take_list(node) {
            let items: Vec<_> = items.iter().map(|item| self.object(item, depth + 1)).collect();
            return format!("( {} )", items.join(" "));
        }
        match self.unwritten.remove(node) {
            Some(properties) => format!("[\n{}\n{}]", self.properties(properties, depth + 1), "  ".repeat(depth)),
            None => "[]".into(),
        }
    }

    /// The items of a list that nothing else refers to or says more about.
    fn take_list(&mut self, start: &Node) -> Option<Vec<Node>> {
        let (mut cells, mut items, mut cell) = (IndexSet::new(), Vec::new(), start);
        while *cell != rdf::NIL.into() {
            let properties = self.unwritten.get(cell).filter(|properties| properties.len() == 2 && self.nests(cell))?;
            let only =
                |predicate: NamedNodeRef| properties.get(&Node::from(predicate)).filter(|all| all.len() == 1)?.first();
            cells.insert(cell.clone()).then_some(())?;
            items.push(only(rdf::FIRST)?.clone());
            cell = only(rdf::REST)?;
        }
        for cell in cells {
            self.unwritten.remove(&cell);
        }
        Some(items)
    }

    fn name(&mut self, node: &Node) -> String {
        match node {
            Node::NamedNode(iri) => self.iri(iri.as_ref()),
            Node::Literal(literal) => self.literal(literal),
            _ => format!("_:b{}", self.labels.insert_full(node.clone()).0),
        }
    }

    fn iri(&mut self, iri: NamedNodeRef) -> String {
        let is_plain = |name: &str| {
            !name.starts_with('-') && name.chars().all(|next| next.is_ascii_alphanumeric() || "_-".contains(next))
        };
        let Some((prefix, name)) = self.prefixes.split(iri.as_str()).filter(|(_, name)| is_plain(name)) else {
            return iri.to_string();
        };
        self.used.insert(prefix);
        format!("{prefix}:{name}")
    }

    fn literal(&mut self, literal: &Literal) -> String {
        let text = literal.value();
        let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
        let unsigned = text.strip_prefix('-').unwrap_or(text);
        match literal.datatype() {
            xsd::STRING | rdf::LANG_STRING => literal.to_string(),
            xsd::BOOLEAN if ["true", "false"].contains(&text) => text.into(),
            xsd::INTEGER if is_digits(unsigned) => text.into(),
            xsd::DECIMAL
                if unsigned.split_once('.').is_some_and(|(whole, rest)| is_digits(whole) && is_digits(rest)) =>
            {
                text.into()
            }
            datatype => format!("{}^^{}", Literal::from(text), self.iri(datatype)),
        }
    }
}
