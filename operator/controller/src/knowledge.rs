//! Each namespace's KnowledgeGraphs, parsed once. Of a graph that breaks, the last good version goes on serving.

use std::{
    collections::{BTreeMap, HashMap},
    sync::{Arc, Mutex},
};

use k8s_openapi::api::core::v1::ConfigMap;
use kube::{Api, ResourceExt};
use penstock_model::resources::{KeyRef, KnowledgeGraphSpec};
use penstock_planner::{
    Code, Diagnostic, is_resource_name,
    knowledge::{Graph, Knowledge, Prefixes, Problem},
};
use tokio::task::spawn_blocking;

use crate::{
    context::Context,
    object::{Key, Kind, Object},
    reconcile::Error,
    status::Status,
    wakeups::{Dependency, lock},
};

/// By namespace. Each has its own lock, so that a large graph is parsed once and holds up no other namespace.
#[derive(Default)]
pub struct Graphs(Mutex<HashMap<String, Arc<Held>>>);

/// A namespace's graphs, and the knowledge that was last served from them.
type Held = tokio::sync::Mutex<(Shelf, Knowledge)>;

/// By uid: a graph that is deleted and applied again has no past.
type Shelf = HashMap<String, Entry>;

#[derive(Default)]
struct Entry {
    /// What it was last built from.
    sources: Option<Sources>,
    problems: Vec<Problem>,
    good: Option<(Arc<KnowledgeGraphSpec>, Graph)>,
}

#[derive(PartialEq)]
struct Sources {
    generation: i64,
    prefixes: Vec<BTreeMap<String, String>>,
    config_map_versions: Vec<Option<String>>,
}

#[derive(Default)]
pub struct Loaded {
    pub knowledge: Knowledge,
    /// The graphs that were good once and are broken now, and whose good version this process never saw.
    pub lost: Vec<String>,
    /// What is wrong with the graphs' facts and prefixes.
    pub diagnostics: Vec<Diagnostic>,
    /// The size of each graph that serves.
    pub triples: HashMap<String, usize>,
}

impl Graphs {
    pub async fn load(
        &self,
        context: &Context,
        namespace: &str,
        depend: &(dyn Fn(Dependency) + Sync),
    ) -> Result<Loaded, Error> {
        depend(Dependency::Knowledge(namespace.to_owned()));
        let shelf = lock(&self.0).entry(namespace.to_owned()).or_default().clone();
        let (shelf, served) = &mut *shelf.lock().await;
        let graphs = oldest_first(context, namespace);
        shelf.retain(|uid, _| graphs.iter().any(|graph| graph.uid == *uid));

        let last_good = |shelf: &Shelf, graph: &Stored| Some(shelf.get(&graph.uid)?.good.clone()?.0);
        let specs =
            graphs.iter().filter_map(|it| Some((it.name.as_str(), it.spec.clone().or_else(|| last_good(shelf, it))?)));
        let specs: Vec<_> = specs.collect();
        let (prefixes, mut problems) = Prefixes::declared(specs.iter().map(|(name, spec)| (*name, &**spec)));
        let declarations: Vec<_> = specs.iter().map(|(_, spec)| spec.prefixes.clone()).collect();

        let config_maps = Api::<ConfigMap>::namespaced(context.client.clone(), namespace);
        for graph in &graphs {
            let Some(spec) = &graph.spec else { continue };
            let mut config_map_versions = Vec::new();
            for name in spec.documents.iter().map(|document| &document.config_map.name) {
                depend(Dependency::ConfigMap { namespace: namespace.to_owned(), name: name.clone() });
                let map = if is_resource_name(name) { config_maps.get_metadata_opt(name).await? } else { None };
                config_map_versions.push(map.and_then(|map| map.resource_version()));
            }
            let generation = graph.object.generation();
            let sources = Some(Sources { generation, prefixes: declarations.clone(), config_map_versions });
            let entry = shelf.entry(graph.uid.clone()).or_default();
            if entry.sources != sources {
                let has_sound_prefixes = !problems.iter().any(|problem| problem.graph == graph.name);
                entry.problems = match build(&config_maps, &graph.name, spec.clone(), prefixes.clone()).await? {
                    Ok(built) if has_sound_prefixes => {
                        entry.good = Some((spec.clone(), built));
                        Vec::new()
                    }
                    built => built.err().unwrap_or_default(),
                };
                entry.sources = sources;
            }
            problems.extend(entry.problems.iter().cloned());
        }
        let loaded = serve(&graphs, shelf);
        // What was reasoned out stays with the knowledge that was served before.
        if !served.is_same(&loaded.knowledge) {
            *served = loaded.knowledge.clone();
        }
        Ok(Loaded { knowledge: served.clone(), diagnostics: diagnose(namespace, problems), ..loaded })
    }

    /// Frees what is held for a namespace that has no graph any more.
    pub fn tidy(&self, context: &Context, namespace: &str) {
        if context.caches.in_namespace(Kind::KnowledgeGraph, namespace).is_empty() {
            lock(&self.0).remove(namespace);
        }
    }
}

/// What would be wrong with the facts and prefixes of a graph, if it were stored.
pub async fn try_out(context: &Context, key: &Key, object: &Object) -> Result<Vec<Diagnostic>, Error> {
    let Some(spec) = spec_of(object) else { return Ok(Vec::new()) };
    let others = oldest_first(context, &key.namespace);
    let others =
        others.iter().filter(|it| it.name != key.name).filter_map(|it| Some((it.name.as_str(), it.spec.as_deref()?)));
    let (prefixes, mut problems) = Prefixes::declared(others.chain([(key.name.as_str(), &*spec)]));
    problems.retain(|problem| problem.graph == key.name);
    let config_maps = Api::namespaced(context.client.clone(), &key.namespace);
    problems.extend(build(&config_maps, &key.name, spec, prefixes).await?.err().unwrap_or_default());
    Ok(diagnose(&key.namespace, problems))
}

struct Stored {
    name: String,
    uid: String,
    object: Arc<Object>,
    spec: Option<Arc<KnowledgeGraphSpec>>,
}

/// Where two graphs declare one prefix, the older wins.
fn oldest_first(context: &Context, namespace: &str) -> Vec<Stored> {
    let mut objects = context.caches.in_namespace(Kind::KnowledgeGraph, namespace);
    objects.sort_by_key(|object| (object.creation_timestamp(), object.name_any()));
    let stored = |object: Arc<Object>| Stored {
        name: object.name_any(),
        uid: object.uid().unwrap_or_default(),
        spec: spec_of(&object),
        object,
    };
    objects.into_iter().map(stored).collect()
}

fn spec_of(object: &Object) -> Option<Arc<KnowledgeGraphSpec>> {
    object.parse(Kind::KnowledgeGraph)?.knowledge().cloned().map(Arc::new)
}

fn serve(graphs: &[Stored], shelf: &Shelf) -> Loaded {
    let mut loaded = Loaded::default();
    let mut serving = Vec::new();
    for graph in graphs {
        match shelf.get(&graph.uid).and_then(|entry| entry.good.as_ref()) {
            Some((spec, built)) => {
                loaded.triples.insert(graph.name.clone(), built.triples());
                serving.push(((graph.name.as_str(), &**spec), built.clone()));
            }
            None if graph.object.status::<Status>().triples.is_some() => loaded.lost.push(graph.name.clone()),
            None => {}
        }
    }
    let (specs, built): (Vec<_>, Vec<_>) = serving.into_iter().unzip();
    Loaded { knowledge: Knowledge::new(Prefixes::declared(specs).0, built), ..loaded }
}

async fn build(
    config_maps: &Api<ConfigMap>,
    name: &str,
    spec: Arc<KnowledgeGraphSpec>,
    prefixes: Prefixes,
) -> Result<Result<Graph, Vec<Problem>>, Error> {
    // However often a graph lists an entry, it is fetched and held once.
    let mut fetched = HashMap::new();
    for reference in spec.documents.iter().map(|document| &document.config_map) {
        if !fetched.contains_key(reference) {
            fetched.insert(reference.clone(), fetch(config_maps, reference).await?);
        }
    }
    let name = name.to_owned();
    Ok(spawn_blocking(move || {
        let documents: Vec<_> = spec.documents.iter().map(|it| fetched.get(&it.config_map)?.as_deref()).collect();
        Graph::build(&name, &spec, &prefixes, &documents)
    })
    .await?)
}

/// A name is checked before it goes into a request's path, where `../` would lead to another namespace.
async fn fetch(config_maps: &Api<ConfigMap>, KeyRef { name, key }: &KeyRef) -> kube::Result<Option<Vec<u8>>> {
    let map = if is_resource_name(name) { config_maps.get_opt(name).await? } else { None };
    Ok(map.and_then(|map| {
        let text = map.data.and_then(|mut data| data.remove(key)).map(String::into_bytes);
        text.or_else(|| Some(map.binary_data?.remove(key)?.0))
    }))
}

fn diagnose(namespace: &str, problems: Vec<Problem>) -> Vec<Diagnostic> {
    let diagnose = |problem: Problem| {
        // A ConfigMap can be applied or mended later, and so can the graph that declares a prefix.
        let is_in_document = problem.path.get(1).is_some_and(|key| key == "documents");
        let diagnostic = Diagnostic::of_knowledge(namespace, problem);
        Diagnostic { waiting: is_in_document || diagnostic.code == Code::UnknownPrefix, ..diagnostic }
    };
    problems.into_iter().map(diagnose).collect()
}
