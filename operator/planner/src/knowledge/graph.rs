//! The triples of one KnowledgeGraph.

use std::{fmt, ops::Range, sync::Arc};

use indexmap::IndexSet;
use oxigraph::model::{
    BlankNode, Literal, NamedOrBlankNode, Term as Node, Triple,
    vocab::{rdf, rdfs},
};
use penstock_model::resources::{Instance, KnowledgeGraphSpec};
use serde_json::Value;

use super::{Prefixes, Problem, document::Loader, values};
use crate::digest_of;

/// One graph, parsed. It never changes, and its clones share it.
#[derive(Clone)]
pub struct Graph(Arc<Index>);

struct Index {
    name: String,
    nodes: IndexSet<Node>,
    /// Subject, predicate and object, sorted by the first two. Objects stay in the order in which they were stated.
    by_subject: Vec<[u32; 3]>,
    /// Predicate, object and subject, sorted.
    by_predicate: Vec<[u32; 3]>,
    /// For each triple of `by_subject`: 0 if the manifest itself states it, else its document's number, from 1.
    origins: Vec<u32>,
}

/// A triple, and where it is stated.
#[derive(Clone, Copy, Debug)]
pub struct Statement<'a> {
    pub subject: &'a Node,
    pub predicate: &'a Node,
    pub object: &'a Node,
    /// The place among the spec's `documents` of the first that states it, unless the manifest itself does.
    pub document: Option<usize>,
}

impl Graph {
    /// `prefixes` are the namespace's. `documents` has the bytes for each entry of the spec's, if they were found.
    pub fn build(
        name: &str,
        spec: &KnowledgeGraphSpec,
        prefixes: &Prefixes,
        documents: &[Option<&[u8]>],
    ) -> Result<Self, Vec<Problem>> {
        let prefixes = prefixes.within(spec);
        let (mut loader, mut problems) = (Loader::default(), Vec::new());
        if let Some(Err(problem)) = spec.turtle.as_ref().map(|turtle| loader.turtle(turtle, &prefixes)) {
            problems.push(inside("`turtle`", problem).at(name, &["turtle"]));
        }
        for (index, instance) in spec.instances.iter().enumerate() {
            let index = index.to_string();
            let mut report = |path: &[&str], problem: Problem| {
                problems.push(problem.at(name, &[&["instances", &index], path].concat()));
            };
            let triples = instance_triples(instance, &prefixes, &mut report);
            if let Err(over_the_limit) = triples.into_iter().try_for_each(|triple| loader.add(triple)) {
                report(&[], over_the_limit);
                break;
            }
        }
        let mut starts = Vec::new();
        for (index, document) in spec.documents.iter().enumerate() {
            starts.push(loader.triples.len());
            let (config_map, key) = (&document.config_map.name, &document.config_map.key);
            let loaded = match documents.get(index).copied().flatten() {
                Some(bytes) => loader.document(key, bytes).map_err(|problem| inside(&format!("`{key}`"), problem)),
                None => Err(Problem::new(format!("there is no ConfigMap `{config_map}` with the key `{key}`"))
                    .with_help(&format!("`kubectl create configmap {config_map} --from-file={key}` makes one"))),
            };
            problems.extend(loaded.err().map(|problem| problem.at(name, &["documents", &index.to_string()])));
        }
        if problems.is_empty() { Ok(Self::index(name, loader, &starts)) } else { Err(problems) }
    }

    /// A graph of one RDF file.
    pub fn from_document(file_name: &str, bytes: &[u8]) -> Result<Self, Problem> {
        let mut loader = Loader::default();
        match loader.document(file_name, bytes) {
            Ok(()) => Ok(Self::index(file_name, loader, &[0])),
            Err(problem) => Err(Problem { graph: file_name.into(), ..inside(&format!("`{file_name}`"), problem) }),
        }
    }

    /// `starts` has the number of triples that were read before each document.
    fn index(name: &str, mut loader: Loader, starts: &[usize]) -> Self {
        // The parser labels blank nodes at random, and a plan that holds one must be the same every time.
        let graph = digest_of(&[name], 12);
        for place in 0..loader.nodes.len() {
            if loader.nodes[place].is_blank_node() {
                let _ = loader.nodes.replace_index(place, BlankNode::new_unchecked(format!("g{graph}n{place}")).into());
            }
        }
        let origins = (0..).map(|place| starts.partition_point(|start| *start <= place) as u32);
        let mut triples: Vec<_> = loader.triples.into_iter().zip(origins).collect();
        triples.sort_by_key(|&([subject, predicate, _], _)| (subject, predicate));
        let (by_subject, origins): (Vec<_>, _) = triples.into_iter().unzip();
        let mut by_predicate: Vec<_> = by_subject.iter().map(|&[s, p, o]| [p, o, s]).collect();
        by_predicate.sort_unstable();
        Self(Arc::new(Index { name: name.into(), nodes: loader.nodes, by_subject, by_predicate, origins }))
    }

    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// A graph of these triples.
    pub(super) fn of_triples(name: &str, triples: Vec<[Node; 3]>) -> Result<Self, Problem> {
        let mut loader = Loader::default();
        for [subject, predicate, object] in triples {
            if let (Ok(subject), Node::NamedNode(predicate)) = (NamedOrBlankNode::try_from(subject), predicate) {
                loader.add(Triple::new(subject, predicate, object))?;
            }
        }
        Ok(Self::index(name, loader, &[]))
    }

    pub(super) fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// How many other nodes it mentions before this one.
    pub(super) fn place(&self, node: &Node) -> Option<usize> {
        self.0.nodes.get_index_of(node)
    }

    /// How many triples it holds.
    pub fn triples(&self) -> usize {
        self.0.by_subject.len()
    }

    /// All its triples, or those with this subject, or those with this subject and predicate.
    pub fn statements<'a>(&'a self, start: &[&Node]) -> impl Iterator<Item = Statement<'a>> + use<'a> {
        let Index { nodes, by_subject, origins, .. } = &*self.0;
        self.range(by_subject, start).map(move |place| {
            let [subject, predicate, object] = by_subject[place].map(|node| &nodes[node as usize]);
            Statement { subject, predicate, object, document: (origins[place] as usize).checked_sub(1) }
        })
    }

    /// The triples that start with these nodes, each as subject, predicate and object.
    pub(crate) fn by_subject<'a>(&'a self, start: &[&Node]) -> impl Iterator<Item = [&'a Node; 3]> + use<'a> {
        self.find(&self.0.by_subject, start)
    }

    /// The triples that start with these nodes, each as predicate, object and subject.
    pub fn by_predicate<'a>(&'a self, start: &[&Node]) -> impl Iterator<Item = [&'a Node; 3]> + use<'a> {
        self.find(&self.0.by_predicate, start)
    }

    fn find<'a>(&'a self, sorted: &'a [[u32; 3]], start: &[&Node]) -> impl Iterator<Item = [&'a Node; 3]> + use<'a> {
        sorted[self.range(sorted, start)].iter().map(|triple| triple.map(|place| &self.0.nodes[place as usize]))
    }

    fn range(&self, sorted: &[[u32; 3]], start: &[&Node]) -> Range<usize> {
        let nodes = &self.0.nodes;
        let start: Option<Vec<u32>> = start.iter().map(|node| Some(nodes.get_index_of(*node)? as u32)).collect();
        start.map_or(0..0, |start| {
            let from = sorted.partition_point(|triple| triple[..start.len()] < start[..]);
            from..from + sorted[from..].partition_point(|triple| triple.starts_with(&start))
        })
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Graph({}, {} triples)", self.name(), self.triples())
    }
}

fn inside(source: &str, problem: Problem) -> Problem {
    let line = problem.line.map(|line| format!("line {line} of ")).unwrap_or_default();
    Problem { message: format!("cannot read {line}{source}: {}", problem.message), ..problem }
}

fn instance_triples(
    instance: &Instance,
    prefixes: &Prefixes,
    report: &mut impl FnMut(&[&str], Problem),
) -> Vec<Triple> {
    let mut term = |path: &[&str], text| prefixes.term(text).map_err(|error| report(path, error.into())).ok();
    let id = term(&["id"], &instance.id);
    let class = instance.r#type.as_ref().and_then(|class| term(&["type"], class));

    let mut facts = Vec::new();
    facts.extend(class.map(|class| (rdf::TYPE.into_owned(), Node::from(class.0))));
    facts.extend(instance.label.as_deref().map(|label| (rdfs::LABEL.into(), Literal::from(label).into())));
    for (key, value) in &instance.properties {
        let Some(property) = term(&["properties", key], key) else { continue };
        let each = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        let named = |value: &Value| Some(prefixes.term(value.as_str()?).ok()?.0.into());
        let objects = each.iter().filter_map(|value| named(value).or_else(|| Some(values::literal(value)?.into())));
        facts.extend(objects.map(|object| (property.0.clone(), object)));
    }
    let Some(id) = id else { return Vec::new() };
    if facts.is_empty() {
        facts.push((rdf::TYPE.into(), rdfs::RESOURCE.into()));
    }
    facts.into_iter().map(|(property, object)| Triple::new(id.0.clone(), property, object)).collect()
}
