//! A set of manifests that is planned as a whole, as if it were all that a cluster holds.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use base64::{Engine, engine::general_purpose::STANDARD};
use penstock_model::resources::{KeyRef, Kind, KnowledgeGraphSpec};
use serde_json::Value;

use crate::{
    Code, Diagnostic, Options, Outcome, Path, Plan, Resource, ResourceId, Resources,
    knowledge::{Graph, Knowledge, Prefixes},
    passes,
    resources::{exports, streams_read},
};

#[derive(Default)]
pub struct Workspace {
    pub resources: Resources,
    /// Where each resource is among the documents. The catalog's elements are not here.
    documents: BTreeMap<ResourceId, usize>,
    /// What loading found: duplicates, and problems of the knowledge.
    diagnostics: Vec<Diagnostic>,
    built: Vec<(Arc<Ingredients>, Graph)>,
}

/// All that a graph is built from.
#[derive(PartialEq)]
struct Ingredients {
    name: String,
    spec: KnowledgeGraphSpec,
    prefixes: Prefixes,
    files: Vec<Option<Vec<u8>>>,
}

impl Workspace {
    /// Reads `documents`, on top of the elements of `catalog`. `graphs` are known in every namespace.
    pub fn load(documents: &[Value], catalog: &[Value], graphs: &[Graph], namespace: &str) -> Self {
        Self::default().reload(documents, catalog, graphs, namespace)
    }

    /// The same as [`Self::load`], but a KnowledgeGraph that is as it was here is not parsed again.
    pub fn reload(&self, documents: &[Value], catalog: &[Value], graphs: &[Graph], namespace: &str) -> Self {
        let mut workspace = Self::default();
        for element in catalog.iter().filter_map(|document| Resource::parse(document, namespace)) {
            workspace.resources.insert(element);
        }
        for (index, document) in documents.iter().enumerate() {
            if let Some(resource) = Resource::parse(document, namespace) {
                workspace.add(resource, index);
            }
        }
        let config_maps = ConfigMaps::among(documents, namespace);
        let namespaces = workspace.documents.keys().map(|id| id.namespace.as_str()).filter(|name| !name.is_empty());
        let namespaces: BTreeSet<String> = namespaces.chain([namespace]).map(str::to_owned).collect();
        for namespace in namespaces {
            workspace.learn(&namespace, &config_maps, graphs, self);
        }
        workspace
    }

    fn add(&mut self, resource: Resource, index: usize) {
        if !self.documents.contains_key(&resource.id) {
            self.documents.insert(resource.id.clone(), index);
            return self.resources.insert(resource);
        }
        let mut found = resource.diagnostics;
        if found.is_empty() {
            let message = format!("{} is defined twice in one namespace", resource.id);
            let path = Path::default().join("metadata").join("name");
            found.push_mut(Diagnostic::error(Code::DuplicateName, resource.id, path, message)).advise("rename one");
        }
        self.diagnostics.extend(found.into_iter().map(|found| Diagnostic { document: Some(index), ..found }));
    }

    fn learn(&mut self, namespace: &str, config_maps: &ConfigMaps<'_>, shared: &[Graph], earlier: &Self) {
        let specs = self.resources.of_kind(Kind::KnowledgeGraph, namespace);
        let specs: Vec<(&str, &KnowledgeGraphSpec)> =
            specs.filter_map(|graph| Some((graph.id.name.as_str(), graph.knowledge()?))).collect();
        let (prefixes, mut problems) = Prefixes::declared(specs.iter().copied());
        let mut graphs = shared.to_vec();
        for (name, spec) in specs {
            let files: Vec<_> =
                spec.documents.iter().map(|file| config_maps.get(namespace, &file.config_map)).collect();
            let given = Ingredients { name: name.into(), spec: spec.clone(), prefixes: prefixes.clone(), files };
            let built =
                earlier.built.iter().find(|(known, _)| **known == given).cloned().map(Ok).unwrap_or_else(|| {
                    let files: Vec<_> = given.files.iter().map(Option::as_deref).collect();
                    Graph::build(name, spec, &prefixes, &files).map(|graph| (Arc::new(given), graph))
                });
            match built {
                Ok(built) => graphs.push(self.built.push_mut(built).1.clone()),
                Err(found) => problems.extend(found),
            }
        }
        self.diagnostics.extend(problems.into_iter().map(|problem| Diagnostic::of_knowledge(namespace, problem)));
        let (knowledge, known) = (Knowledge::new(prefixes, graphs), earlier.resources.knowledge(namespace));
        self.resources.set_knowledge(namespace, if known.is_same(&knowledge) { known.clone() } else { knowledge });
    }

    pub fn plan(&self, options: &Options) -> Plan {
        let (mut outcomes, resources) = self.plan_pipelines(options);
        let others = self.documents.keys().filter(|id| id.kind != Kind::Pipeline);
        outcomes.extend(others.filter_map(|id| Some((id, resources.plan(self.resources.get(id)?, options)))));

        let mut plan = Plan { diagnostics: self.diagnostics.clone(), ..Plan::default() };
        let mut inherited = BTreeMap::new();
        let faulty: BTreeSet<_> = outcomes.iter().filter(|(_, it)| it.has_errors()).map(|(id, _)| *id).collect();
        for (id, outcome) in outcomes {
            for diagnostic in outcome.diagnostics {
                if diagnostic.resource == *id {
                    plan.diagnostics.push(diagnostic);
                } else if !faulty.contains(&diagnostic.resource) {
                    // It shows only where the resource is used, as a cluster element's prefixes do.
                    inherited.insert((diagnostic.resource.clone(), diagnostic.path.to_string()), diagnostic);
                }
            }
            let plans = if id.kind == Kind::Pipeline { &mut plan.pipelines } else { &mut plan.adapters };
            plans.extend(outcome.plan);
        }
        plan.diagnostics.extend(inherited.into_values());
        drop_what_follows_from_broken_knowledge(&mut plan.diagnostics);
        plan.diagnostics.sort_by(|a, b| a.resource.cmp(&b.resource));
        for diagnostic in &mut plan.diagnostics {
            diagnostic.document = diagnostic.document.or_else(|| self.documents.get(&diagnostic.resource).copied());
        }
        plan
    }

    /// What each namespace's knowledge contradicts or leaves unused. No plan depends on it.
    pub fn review(&self) -> Vec<Diagnostic> {
        let mut found: Vec<Diagnostic> = Vec::new();
        for (namespace, knowledge) in self.resources.all_knowledge() {
            let spec =
                |name: &str| self.resources.get(&ResourceId::new(Kind::KnowledgeGraph, namespace, name))?.knowledge();
            for diagnostic in knowledge.review(namespace, spec) {
                let document = self.documents.get(&diagnostic.resource).copied();
                // A file that is known in every namespace is spoken of once.
                if !found.iter().any(|it| it.document == document && it.message == diagnostic.message) {
                    found.push(Diagnostic { document, ..diagnostic });
                }
            }
        }
        found
    }

    /// Plans each pipeline after those whose exports it reads. The resources that it returns include the exports.
    pub(crate) fn plan_pipelines(&self, options: &Options) -> (BTreeMap<&ResourceId, Outcome>, Resources) {
        let pipelines: Vec<_> = self.resources.iter().filter(|resource| resource.id.kind == Kind::Pipeline).collect();
        let numbers: HashMap<_, _> = pipelines.iter().enumerate().map(|(number, it)| (&it.id, number)).collect();
        let upstream = |pipeline: &&Resource| {
            let exporters =
                |stream| self.resources.exporters(&stream).filter_map(|id| numbers.get(id).copied()).collect();
            streams_read(pipeline).flat_map::<Vec<_>, _>(exporters).collect()
        };
        let order = passes::graph::sort(&pipelines.iter().map(upstream).collect::<Vec<_>>());

        let mut resources = self.resources.clone();
        // An export is unreadable until its pipeline is planned, so that its readers don't call it unknown.
        for id in pipelines.iter().flat_map(|pipeline| exports(pipeline)) {
            if resources.get(&id).is_none() {
                resources.insert(Resource::unreadable(id));
            }
        }
        let mut outcomes = BTreeMap::new();
        for pipeline in order.sorted.iter().chain(&order.stuck).map(|number| pipelines[*number]) {
            let outcome = resources.plan(pipeline, options);
            let written = outcome.plan.iter().flat_map(|plan| &plan.exports);
            written.filter_map(|export| Resource::parse(export, "")).for_each(|export| resources.insert(export));
            outcomes.insert(&pipeline.id, outcome);
        }
        (outcomes, resources)
    }
}

/// A broken graph is left out of its namespace's knowledge, so what is then unknown is no error of its own.
fn drop_what_follows_from_broken_knowledge(diagnostics: &mut Vec<Diagnostic>) {
    let is_graph = |diagnostic: &Diagnostic| diagnostic.resource.kind == Kind::KnowledgeGraph;
    let broken: BTreeSet<_> =
        diagnostics.iter().filter(|it| is_graph(it)).map(|it| it.resource.namespace.clone()).collect();
    diagnostics.retain(|diagnostic| {
        let on_knowledge = !matches!(diagnostic.code, Code::UnknownStream | Code::UnknownElement | Code::UnknownBroker);
        is_graph(diagnostic) || !(diagnostic.waiting && on_knowledge && broken.contains(&diagnostic.resource.namespace))
    });
}

/// The ConfigMaps among the documents, by namespace and name.
struct ConfigMaps<'a>(HashMap<(&'a str, &'a str), &'a Value>);

impl<'a> ConfigMaps<'a> {
    fn among(documents: &'a [Value], default_namespace: &'a str) -> Self {
        let entry = |document: &'a Value| {
            let namespace = document["metadata"]["namespace"].as_str().unwrap_or(default_namespace);
            Some(((namespace, document["metadata"]["name"].as_str()?), document))
        };
        Self(documents.iter().filter(|document| document["kind"] == "ConfigMap").filter_map(entry).collect())
    }

    fn get(&self, namespace: &str, entry: &KeyRef) -> Option<Vec<u8>> {
        let map = self.0.get(&(namespace, entry.name.as_str()))?;
        let text = map["data"][&entry.key].as_str().map(|text| text.as_bytes().to_vec());
        text.or_else(|| STANDARD.decode(map["binaryData"][&entry.key].as_str()?.replace(['\r', '\n'], "")).ok())
    }
}
