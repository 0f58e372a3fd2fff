//! Manifests from their RDF form.

use std::collections::{BTreeMap, HashMap};

use indexmap::IndexSet;
use oxigraph::model::Term as Node;
use penstock_model::resources::{API_VERSION, Kind};
use serde_json::{Map, Value, json};

use super::{
    METADATA, RdfError, export,
    mapping::{DATATYPES, Form, QUALITIES, Test},
    shapes::{KINDS, Key, SHAPES, Shape},
    vocabulary,
};
use crate::knowledge::{BUILT_IN_PREFIXES, Graph, Prefixes, built_in, values};

const MAX_DEPTH: usize = 64;
/// Nodes can be shared, so a small graph could stand for a huge manifest.
const MAX_BYTES: usize = 16 << 20;
/// What a value is taken to cost beside its text.
const VALUE_BYTES: usize = 16;

type Object = Map<String, Value>;

/// The manifests of the streams, elements and pipelines that an RDF file describes. If they use prefixes that are not
/// built in, a KnowledgeGraph that declares those comes last.
pub fn import(file_name: &str, bytes: &[u8]) -> Result<Vec<Value>, RdfError> {
    read(file_name, bytes, Some(BTreeMap::new()))
}

/// The same with those terms as full IRIs, since a prefix that a stranger declares would hold for a whole namespace.
pub fn import_without_prefixes(file_name: &str, bytes: &[u8]) -> Result<Vec<Value>, RdfError> {
    read(file_name, bytes, None)
}

fn read(file_name: &str, bytes: &[u8], prefixes: Option<BTreeMap<&str, &str>>) -> Result<Vec<Value>, RdfError> {
    let graph = Graph::from_document(file_name, bytes)?;
    let mut importer = Importer { graph: &graph, spellings: HashMap::new(), prefixes, depth: 0, bytes: 0 };
    let mut manifests = Vec::new();
    for (node, kind, shape) in importer.resources() {
        let manifest = importer.resource(node, kind, shape);
        manifests.push(manifest.map_err(|cause| RdfError::new(format!("cannot import {node}: {cause}")))?);
    }
    let Some(first) = manifests.first() else {
        let message = format!("`{file_name}` describes no stream, element or pipeline");
        return Err(RdfError::new(message).with_help("each needs its `epa:` class and an `epa:name`"));
    };
    if let Some(prefixes) = importer.prefixes.filter(|prefixes| !prefixes.is_empty()) {
        let mut metadata =
            json!({"name": format!("{}-prefixes", first["metadata"]["name"].as_str().unwrap_or("imported"))});
        if let Some(namespace) = first["metadata"].get("namespace") {
            metadata["namespace"] = namespace.clone();
        }
        manifests.push(manifest(Kind::KnowledgeGraph, metadata, json!({"prefixes": prefixes})));
    }
    Ok(manifests)
}

fn manifest(kind: Kind, metadata: Value, spec: Value) -> Value {
    json!({"apiVersion": API_VERSION, "kind": kind.name(), "metadata": metadata, "spec": spec})
}

struct Importer<'a> {
    graph: &'a Graph,
    /// How the resource at hand writes its terms.
    spellings: HashMap<&'a Node, &'a str>,
    /// Those that the manifests need, if they may have any.
    prefixes: Option<BTreeMap<&'a str, &'a str>>,
    depth: usize,
    bytes: usize,
}

impl<'a> Importer<'a> {
    /// By kind, and then by IRI.
    fn resources(&self) -> Vec<(&'a Node, Kind, &'static Shape)> {
        let mut found = Vec::new();
        for (kind, shape) in KINDS.iter().filter_map(|(kind, shape, _)| Some((*kind, SHAPES.get(*shape)?))) {
            let instances = |class: &str| self.graph.by_predicate(&[&built_in("rdf:type"), &built_in(class)]);
            let typed = shape.classes.iter().flat_map(|(_, class)| instances(class)).map(|[.., node]| node);
            let mut nodes: IndexSet<_> = typed.filter(|node| self.text(node, "epa:name").is_some()).collect();
            let cluster = Kind::ClusterPipelineElement;
            nodes.retain(|node| (self.text(node, "epa:kind") == Some(cluster.name())) == (kind == cluster));
            nodes.sort_by_cached_key(|node| node.to_string());
            found.extend(nodes.into_iter().map(|node| (node, kind, shape)));
        }
        found
    }

    fn resource(&mut self, node: &'a Node, kind: Kind, shape: &Shape) -> Result<Value, String> {
        let spelling = |node| Some((*self.all(node, "epa:term").first()?, self.text(node, "epa:writtenAs")?));
        self.spellings = self.all(node, "epa:spelling").into_iter().filter_map(spelling).collect();
        let mut metadata = Object::new();
        for key in METADATA {
            if let Some(stated) = self.one(node, &format!("epa:{key}"))? {
                metadata.insert(key.into(), self.value(stated)?);
            }
        }
        Ok(manifest(kind, metadata.into(), self.part(node, Some(shape))?))
    }

    fn part(&mut self, node: &'a Node, shape: Option<&Shape>) -> Result<Value, String> {
        let shape = shape.ok_or("it has no shape")?;
        if matches!(node, Node::Literal(_)) {
            return Err(format!("{node} is a literal, where a node is needed"));
        }
        if let Some([_, unknown, _]) = self.graph.by_subject(&[node]).find(|[_, used, _]| vocabulary::lacks(used)) {
            return Err(format!("{unknown} is not in this version's vocabulary"));
        }
        self.inside(0, |this| {
            let mut object = Object::new();
            for (name, key) in &shape.keys {
                object.extend(this.key(node, key)?.map(|value| (name.clone(), value)));
            }
            // The class alone may tell a role, a type or a strategy.
            for (test, class) in &shape.classes {
                if let Test::Is(key, value) = *test
                    && this.is_a(node, class)
                    && shape.class_of(&object) != Some(class)
                {
                    object.entry(key).or_insert(value.into());
                }
            }
            Ok(object.into())
        })
    }

    fn key(&mut self, node: &'a Node, key: &Key) -> Result<Option<Value>, String> {
        let predicate = &key.predicate;
        let stated = |object: Object| (!object.is_empty()).then(|| object.into());
        match key.form {
            Form::Value | Form::Term => self.one(node, predicate)?.map(|object| self.value(object)).transpose(),
            Form::Datatype => self.one(node, predicate)?.map(|object| self.datatype(object)).transpose(),
            Form::Part => self.one(node, predicate)?.map(|part| self.part(part, key.part())).transpose(),
            Form::Parts => self.parts(node, predicate, key),
            Form::Schema => match self.one(node, predicate)? {
                Some(schema) => Ok(Some(self.parts(schema, "epa:hasEventProperty", key)?.unwrap_or(json!([])))),
                None => Ok(None),
            },
            Form::Entries => self.entries(node, predicate).map(stated),
            Form::Qualities => self.qualities(node, predicate).map(stated),
            Form::Bounds(upper) => {
                let mut bounds = Object::new();
                for (side, predicate) in [("min", predicate.as_str()), ("max", upper)] {
                    for (quality, quantity) in self.qualities(node, predicate)? {
                        bounds.entry(quality).or_insert(Value::Null)[side] = quantity;
                    }
                }
                Ok(stated(bounds))
            }
        }
    }

    fn parts(&mut self, node: &'a Node, predicate: &str, key: &Key) -> Result<Option<Value>, String> {
        let mut parts = in_order(self.graph, node, predicate);
        self.bytes += parts.len();
        parts.retain(|part| self.all(part, "epa:mapsFrom").is_empty());
        (!parts.is_empty()).then(|| parts.into_iter().map(|part| self.part(part, key.part())).collect()).transpose()
    }

    fn entries(&mut self, node: &'a Node, predicate: &str) -> Result<Object, String> {
        let entries = in_order(self.graph, node, predicate);
        let entry = |entry| {
            let name = self.text(entry, "epa:name").ok_or("an entry has no `epa:name`")?;
            let value = self.one(entry, "rdf:value")?.ok_or_else(|| format!("`{name}` has no `rdf:value`"))?;
            self.bytes += name.len();
            Ok((name.into(), self.value(value)?))
        };
        entries.into_iter().map(entry).collect()
    }

    fn qualities(&mut self, node: &'a Node, predicate: &str) -> Result<Object, String> {
        let mut qualities = Object::new();
        for quality in self.all(node, predicate) {
            let known = QUALITIES.iter().find(|(_, class)| self.is_a(quality, class));
            let (name, _) = known.ok_or_else(|| format!("an object of `{predicate}` has no class of quality"))?;
            let mut read = |predicate| self.one(quality, predicate)?.map(|object| self.value(object)).transpose();
            let (written, number, unit) = (read("epa:writtenAs")?, read("epa:quantityValue")?, read("epa:unit")?);
            let stated = number.map(|number| match unit {
                Some(Value::String(unit)) => format!("{number} {unit}").into(),
                _ => number,
            });
            // The text only restores the spelling, in case someone has edited the number.
            let agrees = |written: &Value| {
                stated.as_ref().is_none_or(|stated| export::quantity(stated) == export::quantity(written))
            };
            let quantity = written.filter(agrees).or(stated).ok_or("a quality has no `epa:quantityValue`")?;
            qualities.insert((*name).into(), quantity);
        }
        Ok(qualities)
    }

    fn datatype(&mut self, node: &'a Node) -> Result<Value, String> {
        let known = DATATYPES.iter().find(|(_, datatype)| built_in(datatype) == *node);
        known.map_or_else(|| self.value(node), |(name, _)| Ok((*name).into()))
    }

    fn value(&mut self, node: &'a Node) -> Result<Value, String> {
        match node {
            Node::Literal(literal) => self.inside(literal.value().len(), |_| Ok(values::of_literal(literal))),
            _ if self.is_a(node, "epa:Record") => self.inside(0, |this| Ok(this.entries(node, "epa:hasEntry")?.into())),
            _ if *node == built_in("epa:null") => self.inside(0, |_| Ok(Value::Null)),
            Node::NamedNode(iri) if *node != built_in("rdf:nil") => {
                let text = self.spelling(node, iri.as_str());
                self.inside(text.len(), |_| Ok(text.into()))
            }
            _ => self.inside(0, |this| this.list(node)),
        }
    }

    fn list(&mut self, mut node: &'a Node) -> Result<Value, String> {
        let (mut items, mut seen, end) = (Vec::new(), IndexSet::new(), built_in("rdf:nil"));
        while *node != end {
            let (Some(first), Some(rest), true) =
                (self.one(node, "rdf:first")?, self.one(node, "rdf:rest")?, seen.insert(node))
            else {
                return Err("a value is no literal, term, record or list that ends".into());
            };
            items.push(self.value(first)?);
            node = rest;
        }
        Ok(items.into())
    }

    /// How to write a term, noting the prefix that it then needs. A spelling that does not fit it is passed over.
    fn spelling(&mut self, node: &Node, iri: &'a str) -> &'a str {
        let Some(&text) = self.spellings.get(node) else { return iri };
        let Some((prefix, name)) = text.split_once(':') else { return iri };
        if name.starts_with("//")
            || text.starts_with('<')
            || BUILT_IN_PREFIXES.iter().any(|(known, _)| *known == prefix)
        {
            let fits = Prefixes::default().term(text).is_ok_and(|term| term.as_str() == iri);
            return if fits { text } else { iri };
        }
        let Some((prefixes, namespace)) = self.prefixes.as_mut().zip(iri.strip_suffix(name)) else { return iri };
        let fits = *prefixes.entry(prefix).or_insert(namespace) == namespace;
        if fits { text } else { iri }
    }

    /// Reads one level further in, within the limits.
    fn inside(&mut self, bytes: usize, read: impl FnOnce(&mut Self) -> Result<Value, String>) -> Result<Value, String> {
        self.bytes += bytes + VALUE_BYTES;
        if self.bytes > MAX_BYTES {
            return Err(format!("the manifests would take more than {} MiB", MAX_BYTES >> 20));
        }
        if self.depth == MAX_DEPTH {
            return Err(format!("it contains itself, or nests deeper than {MAX_DEPTH} levels"));
        }
        self.depth += 1;
        let value = read(self);
        self.depth -= 1;
        value
    }

    fn all(&self, node: &Node, predicate: &str) -> Vec<&'a Node> {
        objects(self.graph, node, predicate)
    }

    fn one(&self, node: &Node, predicate: &str) -> Result<Option<&'a Node>, String> {
        match self.all(node, predicate)[..] {
            [first, second, ..] => Err(format!("`{predicate}` has several values, such as {first} and {second}")),
            ref at_most_one => Ok(at_most_one.first().copied()),
        }
    }

    fn text(&self, node: &Node, predicate: &str) -> Option<&'a str> {
        first_text(self.graph, node, predicate)
    }

    fn is_a(&self, node: &Node, class: &str) -> bool {
        self.all(node, "rdf:type").contains(&&built_in(class))
    }
}

fn objects<'a>(graph: &'a Graph, node: &Node, predicate: &str) -> Vec<&'a Node> {
    graph.by_subject(&[node, &built_in(predicate)]).map(|[.., object]| object).collect()
}

fn first_text<'a>(graph: &'a Graph, node: &Node, predicate: &str) -> Option<&'a str> {
    if let Node::Literal(literal) = objects(graph, node, predicate).first()? { Some(literal.value()) } else { None }
}

/// By `epa:position`; those without one come last, as they were stated.
fn in_order<'a>(graph: &'a Graph, node: &Node, predicate: &str) -> Vec<&'a Node> {
    let mut parts = objects(graph, node, predicate);
    parts.sort_by_cached_key(|part| {
        first_text(graph, part, "epa:position").and_then(|text| text.parse().ok()).unwrap_or(u64::MAX)
    });
    parts
}
