//! The graphs and prefixes of a namespace, and what a file would add to them.

use std::collections::BTreeMap;

use penstock_model::resources::{KeyRef, Kind};
use penstock_planner::{
    Spec,
    knowledge::{BUILT_IN_PREFIXES, Graph, Prefixes},
};
use penstock_workbench::{project::Project, report::Finding};
use serde::Serialize;

use super::{
    glossary::{Entry, Glossary, TermKind},
    words,
};
use crate::error::{Answer, Problem};

const MAX_PROPOSED_PREFIXES: usize = 3;

#[derive(Serialize)]
pub struct Overview {
    pub graphs: Vec<GraphSummary>,
    pub prefixes: Vec<Prefix>,
    /// Of the terms that the namespace's own manifests have.
    pub ours: Counts,
    /// For a new term.
    pub prefix: Option<String>,
}

#[derive(Serialize)]
pub struct GraphSummary {
    pub name: String,
    pub description: Option<String>,
    /// Absent if it cannot be read.
    pub facts: Option<usize>,
    pub documents: Vec<KeyRef>,
    pub diagnostics: Vec<Finding>,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Prefix {
    pub prefix: String,
    pub iri: String,
    /// Those that declare it; none for one that is built in.
    pub graphs: Vec<String>,
}

#[derive(Debug, Default, PartialEq, Serialize)]
pub struct Counts {
    pub class: usize,
    pub property: usize,
    pub instance: usize,
}

#[derive(Debug, Serialize)]
pub struct Vocabulary {
    pub facts: usize,
    pub terms: Counts,
    /// For the vocabularies with most terms that have no prefix yet.
    pub prefixes: Vec<Prefix>,
}

pub fn overview(project: &Project, glossary: &Glossary) -> Overview {
    let resources: Vec<_> = project.workspace.resources.of_kind(Kind::KnowledgeGraph, &project.namespace).collect();
    let is_whole = resources.len() == project.workspace.resources.knowledge(&project.namespace).graphs().len();
    let findings = if is_whole { Vec::new() } else { project.plan(&project.options()).1 };
    let (mut graphs, mut declarers) = (Vec::new(), BTreeMap::<&str, Vec<String>>::new());
    for resource in resources {
        let name = resource.id.name.clone();
        let spec = if let Some(Spec::Knowledge(spec)) = &resource.spec { Some(spec) } else { None };
        for prefix in spec.iter().flat_map(|spec| spec.prefixes.keys()) {
            declarers.entry(prefix).or_default().push(name.clone());
        }
        let documents: Vec<_> = spec.iter().flat_map(|spec| &spec.documents).map(|it| it.config_map.clone()).collect();
        // To the planner, a file that this user may not read is missing.
        let is_refusal = |it: &&Finding| {
            it.resource.is_none() && it.file.is_none() && documents.iter().any(|file| it.message.contains(&file.name))
        };
        let mut diagnostics: Vec<_> = findings.iter().filter(is_refusal).cloned().collect();
        if diagnostics.is_empty() {
            diagnostics.extend(findings.iter().filter(|it| it.resource.as_ref() == Some(&resource.id)).cloned());
        }
        graphs.push(GraphSummary {
            description: spec.and_then(|spec| spec.description.clone()),
            facts: glossary.knowledge.graphs().iter().find(|graph| graph.name() == name).map(Graph::triples),
            documents,
            diagnostics,
            name,
        });
    }
    let prefixes = glossary.knowledge.prefixes().iter().map(|(prefix, iri)| {
        let is_built_in = BUILT_IN_PREFIXES.iter().any(|(name, _)| *name == prefix);
        let graphs = declarers.remove(prefix).filter(|_| !is_built_in).unwrap_or_default();
        Prefix { prefix: prefix.into(), iri: iri.into(), graphs }
    });
    let ours = counts(glossary.entries.values().filter(|it| it.is_ours));
    Overview { graphs, prefixes: prefixes.collect(), ours, prefix: glossary.prefix.clone() }
}

/// Reads a file as a graph would, and stores nothing.
pub fn vocabulary(name: &str, bytes: &[u8], known: &Prefixes) -> Answer<Vocabulary> {
    let graph = Graph::from_document(name, bytes).map_err(|problem| {
        let help = problem.help.unwrap_or_else(|| "choose a file in Turtle, N-Triples, JSON-LD or RDF/XML".into());
        Problem::invalid(problem.message).with_help(help)
    })?;
    let facts = graph.triples();
    if facts == 0 {
        return Err(Problem::invalid(format!("`{name}` states no facts")).with_help("choose a vocabulary in RDF"));
    }
    let glossary = Glossary::of_document(graph);
    let described = || glossary.entries.iter().filter(|(_, entry)| entry.is_described);
    let mut sizes = BTreeMap::<&str, usize>::new();
    for iri in described().filter_map(|(node, _)| words::iri(node)) {
        *sizes.entry(words::split(iri).0).or_default() += 1;
    }
    let mut sizes = Vec::from_iter(sizes);
    sizes.sort_by_key(|(_, size)| std::cmp::Reverse(*size));
    let largest = sizes.first().map_or(0, |(_, size)| *size);
    let mut prefixes: Vec<Prefix> = Vec::new();
    for (iri, _) in sizes.into_iter().take(MAX_PROPOSED_PREFIXES).filter(|(_, size)| size * 10 >= largest) {
        let word = words::split(iri).1.chars().filter(char::is_ascii_alphabetic).collect::<String>().to_lowercase();
        let is_taken = known.iter().any(|known| known.0 == word || known.1 == iri);
        if !word.is_empty() && !is_taken && prefixes.iter().all(|other| other.prefix != word) {
            prefixes.push(Prefix { prefix: word, iri: iri.into(), graphs: Vec::new() });
        }
    }
    Ok(Vocabulary { facts, terms: counts(described().map(|(_, entry)| entry)), prefixes })
}

fn counts<'a>(entries: impl Iterator<Item = &'a Entry> + Clone) -> Counts {
    let of = |kind| entries.clone().filter(|entry| entry.kind == kind).count();
    Counts { class: of(TermKind::Class), property: of(TermKind::Property), instance: of(TermKind::Instance) }
}
