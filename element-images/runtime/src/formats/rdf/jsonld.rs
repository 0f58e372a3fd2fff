//! JSON-LD.

use std::collections::HashSet;

use oxjsonld::JsonLdParser;
use oxrdf::vocab::xsd;
use penstock_model::schema::{Field, FieldType};
use serde_json::{Map, Value, json};

use super::{BASE, EVENT, Graph, LONGEST_IRI, NULL, Predicates};
use crate::formats::{
    guard,
    json::{self, ValueEncoder},
    shape::{Names, Shape},
    transcript::{DEEPEST, Done, TOO_DEEP, TOO_LARGE},
};

/// Terms of one context that are defined by another and define a third. The parser recurses along them.
const LONGEST_CHAIN: usize = 16;
/// The levels for which any thread's stack is enough.
const SHALLOW: usize = 8;
/// What the parser spends on a term beside its text, in bytes.
const TERM: usize = 128;

/// `room` is how many bytes its triples may take.
pub fn parse(message: &[u8], room: usize) -> Result<Graph, String> {
    let document: Value = serde_json::from_slice(message).map_err(|why| why.to_string())?;
    let mut budget = Budget { left: 4 * room, deepest: 0 };
    budget.node(&document, Scope::default(), 0)?;
    drop(document);
    let parse = || {
        let mut graph = Graph::new(room);
        for quad in JsonLdParser::new().with_base_iri(BASE).map_err(|why| why.to_string())?.for_slice(message) {
            graph.add(quad.map_err(|why| format!("{:.200}", why.to_string()))?.into())?;
        }
        Ok(graph)
    };
    // The parser takes some orders of keywords for impossible.
    if budget.deepest > SHALLOW { guard::on_deep_stack(parse) } else { guard::guarded(parse) }
}

/// The work that the parser may do. It has no limits of its own, so a document is weighed before it gets it.
struct Budget {
    left: usize,
    /// How far it will recurse.
    deepest: usize,
}

/// What the contexts around a value make it cost.
#[derive(Clone, Copy, Default)]
struct Scope {
    /// Of all their terms, which are copied for each further context.
    size: usize,
    longest_iri: usize,
    /// A term has a context of its own, which is applied again at each use.
    is_scoped: bool,
}

impl Budget {
    fn spend(&mut self, work: usize) -> Done {
        self.left = self.left.checked_sub(work).ok_or(TOO_LARGE)?;
        Ok(())
    }

    fn node(&mut self, value: &Value, mut scope: Scope, depth: usize) -> Done {
        if depth > DEEPEST {
            return Err(TOO_DEEP.to_owned());
        }
        self.deepest = self.deepest.max(depth);
        if let Some(context) = value.get("@context") {
            self.context(context, &mut scope, depth)?;
        }
        self.spend(scope.longest_iri + if scope.is_scoped { scope.size } else { 0 })?;
        let members = value.as_object().into_iter().flatten().filter(|(key, _)| *key != "@context");
        let mut parts = members.map(|(_, member)| member).chain(value.as_array().into_iter().flatten());
        parts.try_for_each(|part| self.node(part, scope, depth + 1))
    }

    fn context(&mut self, context: &Value, scope: &mut Scope, depth: usize) -> Done {
        let terms = match context {
            _ if depth > DEEPEST => return Err(TOO_DEEP.to_owned()),
            Value::Array(all) => return all.iter().try_for_each(|each| self.context(each, scope, depth + 1)),
            Value::Object(terms) if !terms.contains_key("@import") => terms,
            Value::Object(_) | Value::String(_) => {
                return Err("it names a remote context, and none is fetched; put the context in it".to_owned());
            }
            _ => return self.spend(scope.size),
        };
        let longest = terms.iter().flat_map(texts).map(str::len).max().unwrap_or_default();
        let chain = chained(terms);
        if longest > LONGEST_IRI || chain > LONGEST_CHAIN {
            return Err("a term of its context is too long, or rests on too many others".to_owned());
        }
        self.deepest = self.deepest.max(depth + chain);
        scope.longest_iri += longest * (chain + 2);
        scope.size += terms.len() * (TERM + scope.longest_iri);
        self.spend(scope.size)?;
        terms.values().filter_map(|term| term.get("@context")).try_for_each(|own| {
            scope.is_scoped = true;
            // The parser's frames for a context are large.
            self.context(own, scope, depth + 16)
        })
    }
}

/// A term, and the texts of its definition.
fn texts<'a>((term, definition): (&'a String, &'a Value)) -> impl Iterator<Item = &'a str> {
    let parts = definition.as_object().into_iter().flat_map(Map::values).chain([definition]);
    parts.filter_map(Value::as_str).chain([term.as_str()])
}

/// How many terms both need another and are needed.
fn chained(terms: &Map<String, Value>) -> usize {
    let (mut needing, mut needed) = (HashSet::new(), HashSet::new());
    for entry @ (term, _) in terms {
        let named = texts(entry).flat_map(|text| [text, text.split(':').next().unwrap_or(text)]);
        for other in named.filter(|other| other != term && terms.contains_key(*other)) {
            needing.insert(term.as_str());
            needed.insert(other);
        }
    }
    needing.intersection(&needed).count()
}

/// Writes events in compacted form, each with the context.
pub struct JsonLd {
    pub context: Map<String, Value>,
    /// All that comes before the fields.
    head: Vec<u8>,
    members: Vec<Member>,
    scalar: ValueEncoder,
}

struct Member {
    label: Vec<u8>,
    members: Vec<Member>,
}

impl JsonLd {
    pub fn new(event: &Shape) -> Self {
        let mut context = Map::from_iter([("@version".to_owned(), json!(1.1))]);
        let members = define(event, &Predicates::of(event), &mut context, &mut Names::default());
        let mut head = json!({"@context": context, "@type": EVENT}).to_string().into_bytes();
        head.pop();
        Self { context, head, members, scalar: ValueEncoder::new(&Field::default()) }
    }

    pub fn write(&self, values: &[penstock_sdk::Value], out: &mut Vec<u8>) {
        out.extend_from_slice(&self.head);
        for (member, value) in self.members.iter().zip(values).filter(|(_, value)| !value.is_null()) {
            out.push(b',');
            out.extend_from_slice(&member.label);
            self.write_value(value, member, out);
        }
        out.push(b'}');
    }

    fn write_value(&self, value: &penstock_sdk::Value, of: &Member, out: &mut Vec<u8>) {
        use penstock_sdk::Value::{List, Null, Object};

        match value {
            Null => out.extend_from_slice(json!({"@id": NULL}).to_string().as_bytes()),
            List(items) => json::write_between(b"[]", items.iter(), out, |item, out| self.write_value(item, of, out)),
            Object(values) => {
                let present = of.members.iter().zip(values.iter()).filter(|(_, value)| !value.is_null());
                json::write_between(b"{}", present, out, |(member, value), out| {
                    out.extend_from_slice(&member.label);
                    self.write_value(value, member, out);
                });
            }
            _ => self.scalar.encode(value, out),
        }
    }
}

/// One context serves all levels, so a name that has two definitions gets a number the second time.
fn define(object: &Shape, predicates: &Predicates, context: &mut Map<String, Value>, names: &mut Names) -> Vec<Member> {
    let mut members = Vec::new();
    for (member, (iri, inner)) in object.members.iter().zip(&predicates.members) {
        let innermost = std::iter::successors(Some(member), |outer| outer.items.as_deref()).last().unwrap_or(member);
        let mut definition = json!({"@id": iri});
        match innermost.field.r#type {
            FieldType::Float => definition["@type"] = xsd::DOUBLE.as_str().into(),
            FieldType::Timestamp => definition["@type"] = xsd::DATE_TIME.as_str().into(),
            _ => {}
        }
        if member.items.is_some() {
            definition["@container"] = "@list".into();
        }
        let name = if member.field.name.contains([':', '/', '@']) { &member.identifier } else { &member.field.name };
        let term = if context.get(name) == Some(&definition) { name.clone() } else { names.claim(name.clone()) };
        context.insert(term.clone(), definition);
        members.push(Member { label: json::label(&term), members: define(innermost, inner, context, names) });
    }
    members
}
