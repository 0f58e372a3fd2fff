//! Finds and changes facts in a graph's `turtle`.

use std::collections::BTreeMap;

use oxigraph::model::{Literal, NamedNode, Term as Node};
use penstock_model::resources::KnowledgeGraphSpec;
use penstock_planner::knowledge::{Graph, Knowledge, Prefixes};

use super::{
    outline::{self, Item, Span, Statement},
    splice::{self, Splices},
    unreadable,
};
use crate::{
    api::knowledge::{
        value::{Form, Value},
        words::{self, TYPE},
    },
    error::Answer,
};

/// The subject and the predicate by which the parser is asked what a part means.
const PART: &str = "urn:penstock:part:";

pub struct Turtle<'a> {
    text: &'a str,
    items: Vec<Item>,
    /// The text's facts, and for each part one that has it as its object.
    meanings: Knowledge,
}

impl<'a> Turtle<'a> {
    /// The text must be good Turtle.
    pub fn read(text: &'a str, prefixes: &Prefixes) -> Answer<Self> {
        let items = outline::outline(text);
        let mut asked = String::new();
        for item in &items {
            let statement = match item {
                Item::Directive(span) => {
                    asked += &format!("{}\n", &text[span.clone()]);
                    continue;
                }
                Item::Statement(statement) => statement,
            };
            asked += &format!("{}\n", &text[statement.subject.start..statement.end.end]);
            let parts = statement.pairs.iter().flat_map(|pair| [&pair.verb].into_iter().chain(&pair.objects));
            for part in parts.chain([&statement.subject]).filter(|part| &text[(*part).clone()] != "a") {
                asked += &format!("<{PART}{}> <{PART}> {} .\n", part.start, &text[part.clone()]);
            }
        }
        let spec = KnowledgeGraphSpec { turtle: Some(asked), ..KnowledgeGraphSpec::default() };
        let graph = Graph::build("", &spec, prefixes, &[]).map_err(unreadable)?;
        Ok(Self { text, items, meanings: Knowledge::new(prefixes.clone(), vec![graph]) })
    }

    pub fn describes(&self, subject: &Node) -> bool {
        self.about(subject).next().is_some()
    }

    /// Replaces or removes the first statement of a fact. `None` if there is none.
    pub fn change(&self, subject: &Node, property: &Node, from: &Value, to: Option<&Value>) -> Answer<Option<String>> {
        for statement in self.about(subject) {
            for (pair_place, pair) in statement.pairs.iter().enumerate() {
                let is_it =
                    |object: &Span| self.node(object).is_some_and(|it| Value::of(it, &self.meanings).is_like(from));
                let objects = if self.node(&pair.verb) == Some(property) { &pair.objects[..] } else { &[] };
                let Some(place) = objects.iter().position(is_it) else { continue };
                let splices = match to {
                    Some(to) => self.replace(&objects[place], to)?,
                    None => splice::remove_object(statement, pair_place, place),
                };
                return Ok(Some(splice::apply(self.text, splices)));
            }
        }
        Ok(None)
    }

    /// Beside what is said about the subject already, or else at the end.
    pub fn add(&self, subject: &Node, property: &Node, value: &Value) -> Answer<String> {
        let mut pairs = self.about(subject).flat_map(|statement| &statement.pairs);
        let sibling = pairs.find(|pair| self.node(&pair.verb) == Some(property)).and_then(|pair| pair.objects.last());
        let pair = |at| -> Answer<String> {
            let verb = if *property == *TYPE { "a".into() } else { self.name(property, at) };
            Ok(format!("{verb} {}", self.write(value, at)?))
        };
        let splices = match (sibling, self.about(subject).next()) {
            (Some(&Span { end, .. }), _) => vec![(end..end, format!(", {}", self.write(value, end)?))],
            (None, Some(statement)) => splice::add_pair(self.text, statement, &pair(statement.end.start)?),
            (None, None) => {
                let end = self.text.len();
                splice::add_statement(self.text, &format!("{} {}", self.name(subject, end), pair(end)?))
            }
        };
        Ok(splice::apply(self.text, splices))
    }

    pub fn forget(&self, subject: &Node) -> String {
        splice::apply(self.text, self.about(subject).flat_map(splice::remove_statement).collect())
    }

    fn about(&self, subject: &Node) -> impl Iterator<Item = &Statement> {
        self.items.iter().filter_map(move |item| match item {
            Item::Statement(statement) if self.node(&statement.subject) == Some(subject) => Some(statement),
            _ => None,
        })
    }

    fn node(&self, part: &Span) -> Option<&Node> {
        if &self.text[part.clone()] == "a" {
            return Some(&TYPE);
        }
        let question = NamedNode::new_unchecked(format!("{PART}{}", part.start)).into();
        Some(self.meanings.graphs().first()?.statements(&[&question]).next()?.object)
    }

    /// A quantity keeps the way in which it is stated, and whatever else its brackets hold.
    fn replace(&self, object: &Span, to: &Value) -> Answer<Splices> {
        let whole = || Ok(vec![(object.clone(), self.write(to, object.start)?)]);
        let Some((number, unit)) = to.quantity().and_then(|it| Some((it.value, it.unit?))) else { return whole() };
        let term = unit.qudt_name().and_then(|name| words::node(&format!("unit:{name}"), &Prefixes::default()).ok());
        let term = term.map(|term| self.name(&term, object.start));
        let (mut numbers, mut units) = (Splices::new(), Splices::new());
        let mut pairs = outline::inside(self.text, object);
        while let Some(pair) = pairs.pop() {
            let Some(part) = pair.objects.first() else { continue };
            let code = || Literal::from(unit.to_string()).to_string();
            match words::split(self.text[pair.verb.clone()].trim_end_matches('>')).1 {
                "numericValue" | "value" => numbers.push((part.clone(), number.to_string())),
                "hasUnit" | "unit" => units.push((part.clone(), term.clone().unwrap_or_else(code))),
                "unitCode" | "unitText" => units.push((part.clone(), code())),
                "quantityValue" => pairs.extend(outline::inside(self.text, part)),
                _ => {}
            }
        }
        match term {
            _ if !numbers.is_empty() && !units.is_empty() => Ok([numbers, units].concat()),
            Some(term) if self.text[object.clone()].contains("\"^^") && !self.text[object.clone()].starts_with('[') => {
                Ok(vec![(object.clone(), format!("\"{number}\"^^{term}"))])
            }
            _ => whole(),
        }
    }

    fn write(&self, value: &Value, at: usize) -> Answer<String> {
        Ok(match value.form {
            Form::Number | Form::Boolean => value.text.clone(),
            Form::Link => self.name(&words::node(&value.text, self.meanings.prefixes())?, at),
            _ => match value.literal()? {
                literal if value.datatype.is_none() => literal.to_string(),
                literal => {
                    let datatype = self.name(&literal.datatype().into_owned().into(), at);
                    format!("{}^^{datatype}", Literal::from(literal.value()))
                }
            },
        })
    }

    /// A term, with the prefixes that hold at a place in the text.
    fn name(&self, node: &Node, at: usize) -> String {
        let mut prefixes: BTreeMap<_, _> = self.meanings.prefixes().iter().collect();
        for item in &self.items {
            if let Item::Directive(span) = item
                && span.end <= at
                && let Some((head, iri)) = self.text[span.clone()].split_once('<')
                && let Some(prefix) = head.split_whitespace().nth(1).and_then(|word| word.strip_suffix(':'))
            {
                prefixes.insert(prefix, iri.split('>').next().unwrap_or_default());
            }
        }
        let iri = words::iri(node).unwrap_or_default();
        let is_plain = |name: &&str| {
            !name.starts_with('-') && name.chars().all(|next| next.is_ascii_alphanumeric() || "_-".contains(next))
        };
        let short = prefixes.into_iter().filter(|(_, namespace)| namespace.contains(':'));
        let short =
            short.filter_map(|(prefix, namespace)| Some((prefix, iri.strip_prefix(namespace).filter(is_plain)?)));
        short
            .min_by_key(|(_, name)| name.len())
            .map_or_else(|| node.to_string(), |(prefix, name)| format!("{prefix}:{name}"))
    }
}
