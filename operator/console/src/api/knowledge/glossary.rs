//! Every term that a namespace knows, with its label, its place in the hierarchy and where it comes from.

use std::{
    collections::HashSet,
    sync::{Arc, LazyLock},
};

use indexmap::{IndexMap, IndexSet};
use oxigraph::model::{NamedNode, Term as Node};
use penstock_model::resources::{Kind, KnowledgeGraphSpec};
use penstock_planner::{
    ResourceId, Spec,
    knowledge::{BUILT_IN_PREFIXES, Graph, Knowledge, Prefixes, Statement},
    rdf::vocabulary_in_turtle,
};
use penstock_workbench::project::Project;
use serde::{Deserialize, Serialize};

use super::{
    mentions::{self, Mention},
    notes::Notes,
    words,
};

/// No KnowledgeGraph can have this name.
const BUILT_IN_NAME: &str = "(built in)";
static BUILT_IN: LazyLock<Option<Graph>> = LazyLock::new(|| {
    let turtle = Some(format!("{}{}", include_str!("built_in.ttl"), vocabulary_in_turtle()));
    Graph::build(BUILT_IN_NAME, &KnowledgeGraphSpec { turtle, ..Default::default() }, &Prefixes::default(), &[]).ok()
});

/// A term that is used in several ways counts as the last of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum TermKind {
    #[default]
    Instance,
    Property,
    Class,
}

/// Where something is stated. A term that is described in several places comes from the first.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(tag = "origin", rename_all = "camelCase")]
pub enum Source {
    Imported {
        graph: Arc<str>,
        document: Arc<str>,
    },
    BuiltIn,
    Own {
        graph: Arc<str>,
    },
    /// Only a stream or an element names it.
    #[default]
    Mentioned,
}

#[derive(Default)]
pub struct Entry {
    pub id: String,
    pub kind: TermKind,
    pub label: String,
    pub comment: String,
    pub source: Source,
    /// A graph says something about it, and does not only refer to it.
    pub is_described: bool,
    /// The namespace's own manifests describe it or refer to it.
    pub is_ours: bool,
    /// The places of the terms above it; for an instance, of its classes.
    pub above: Vec<usize>,
    /// Of those below it that are of its own kind.
    pub below: Vec<usize>,
    pub mentions: Vec<Mention>,
    /// The label, the id and the comment in lower case, to search in.
    pub lowered: [String; 3],
}

pub struct Glossary {
    /// The namespace's, and the built-in names.
    pub knowledge: Knowledge,
    /// By label.
    pub entries: IndexMap<Node, Entry>,
    pub predicates: Vec<Node>,
    /// The one for new terms: the namespace's most used, of those that stand for no imported vocabulary.
    pub prefix: Option<String>,
    /// For each graph of `knowledge`: the source of its manifest's facts, then those of its documents'.
    sources: Vec<Vec<Source>>,
}

impl Glossary {
    pub fn of(project: &Project) -> Self {
        let resources = &project.workspace.resources;
        let known = resources.knowledge(&project.namespace);
        let graphs = known.graphs().iter().chain(BUILT_IN.as_ref()).cloned().collect();
        let knowledge = Knowledge::new(known.prefixes().clone(), graphs);
        let sources = knowledge.graphs().iter().map(|graph| {
            let resource = resources.get(&ResourceId::new(Kind::KnowledgeGraph, &project.namespace, graph.name()));
            let Some(Spec::Knowledge(spec)) = resource.and_then(|it| it.spec.as_ref()) else { return Vec::new() };
            let graph: Arc<str> = graph.name().into();
            let documents = spec.documents.iter().map(|it| it.config_map.key.as_str().into());
            let imported = documents.map(|document| Source::Imported { graph: graph.clone(), document });
            [Source::Own { graph: graph.clone() }].into_iter().chain(imported).collect()
        });
        let sources = sources.collect();
        Self::new(knowledge, sources, mentions::find(project, known.prefixes()))
    }

    /// Of a file that is yet to be imported.
    pub fn of_document(graph: Graph) -> Self {
        Self::new(Knowledge::new(Prefixes::default(), vec![graph]), Vec::new(), Vec::new())
    }

    fn new(knowledge: Knowledge, sources: Vec<Vec<Source>>, mentions: Vec<(Node, TermKind, Mention)>) -> Self {
        let mut glossary = Self { knowledge, entries: IndexMap::new(), predicates: Vec::new(), prefix: None, sources };
        let (mut notes, mut predicates) = (Notes::default(), IndexSet::new());
        for (statement, source) in glossary.statements(&[]) {
            predicates.insert(statement.predicate);
            notes.read(statement, source);
        }
        for (node, kind, mention) in &mentions {
            notes.mention(node, *kind, mention);
        }
        let entries = notes.into_entries(glossary.knowledge.prefixes());
        (glossary.entries, glossary.predicates) = (entries, predicates.into_iter().cloned().collect());
        glossary.prefix = glossary.own_prefix();
        glossary
    }

    fn own_prefix(&self) -> Option<String> {
        let mut uses: IndexMap<_, _> = self.knowledge.prefixes().iter().map(|(prefix, _)| (prefix, Some(0))).collect();
        uses.retain(|prefix, _| BUILT_IN_PREFIXES.iter().all(|(built_in, _)| built_in != prefix));
        for entry in self.entries.values() {
            if let Some(count) = entry.id.split_once(':').and_then(|(prefix, _)| uses.get_mut(prefix)) {
                *count = count.filter(|_| !matches!(entry.source, Source::Imported { .. })).map(|count| count + 1);
            }
        }
        let most_used = uses.into_iter().rev().filter(|(_, count)| count.is_some()).max_by_key(|(_, count)| *count);
        most_used.map(|(prefix, _)| prefix.to_owned())
    }

    /// The statements that start with these nodes, each with its source.
    pub fn statements<'a>(&'a self, start: &[&Node]) -> impl Iterator<Item = (Statement<'a>, &'a Source)> {
        self.knowledge.graphs().iter().enumerate().flat_map(move |(number, graph)| {
            graph.statements(start).map(move |statement| {
                let place = statement.document.map_or(0, |document| document + 1);
                (statement, self.sources.get(number).and_then(|it| it.get(place)).unwrap_or(&Source::BuiltIn))
            })
        })
    }

    /// The place of a term, then those of all above it, nearest first.
    pub fn lineage(&self, place: usize) -> IndexSet<usize> {
        let (mut found, mut visited) = (IndexSet::from([place]), 0);
        while let Some(&next) = found.get_index(visited) {
            found.extend(&self.entries[next].above);
            visited += 1;
        }
        found
    }

    /// The places of the instances of a class, as the planner counts them.
    pub fn instances(&self, class: &str) -> HashSet<usize> {
        let instances = self.knowledge.term(class).map(|class| self.knowledge.instances_of(&class)).unwrap_or_default();
        let nodes = instances.iter().map(|term| Node::from(NamedNode::new_unchecked(term.as_str())));
        nodes.filter_map(|node| self.entries.get_index_of(&node)).collect()
    }

    /// Any node by name, also one that is no entry.
    pub fn name(&self, node: &Node) -> Name {
        let iri = words::iri(node).unwrap_or_default();
        match self.entries.get(node) {
            Some(entry) => entry.name(),
            None => Name { id: words::id(iri, self.knowledge.prefixes()), label: words::spelt_out(iri), kind: None },
        }
    }
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Name {
    pub id: String,
    pub label: String,
    /// Absent for a term of which there is nothing to show.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<TermKind>,
}

impl Entry {
    pub fn name(&self) -> Name {
        Name { id: self.id.clone(), label: self.label.clone(), kind: Some(self.kind) }
    }
}
