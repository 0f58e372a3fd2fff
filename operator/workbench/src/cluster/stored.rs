//! Reads a cluster's resources as manifests.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::Result;
use kube::api::DynamicObject;
use penstock_model::resources::{API_VERSION, Kind};
use penstock_planner::{Resource, is_resource_name, streams_read};
use serde_json::{Value, json};

use super::{Cluster, Denied};

/// A document's kind, namespace and name.
pub type Identity = (String, String, String);

#[derive(Default)]
pub struct Stored {
    /// The namespace of documents that name none.
    pub namespace: String,
    /// Those of which all resources were read.
    pub whole: BTreeSet<String>,
    documents: BTreeMap<Identity, Value>,
    /// Each pipeline's `status.applied`, and whether that is of its present spec.
    pub applied: BTreeMap<Identity, (Value, bool)>,
    /// If set, what is referred to but may not be read is left out, and the refusal is noted here.
    pub refusals: Option<Vec<String>>,
}

impl Stored {
    pub fn new(cluster: &Cluster) -> Self {
        Self { namespace: cluster.namespace.clone(), ..Self::default() }
    }

    /// Adds the resources of a namespace, and all that they or the `local` ones refer to.
    pub async fn read(&mut self, cluster: &Cluster, namespace: &str, local: &[Value]) -> Result<()> {
        if !is_resource_name(namespace) || self.whole.contains(namespace) {
            return Ok(());
        }
        let mut objects = Vec::new();
        for kind in Kind::ALL.into_iter().filter(|kind| self.whole.is_empty() || *kind != Kind::ClusterPipelineElement)
        {
            objects.extend(cluster.list(kind, namespace).await?.into_iter().map(|object| (kind, object)));
        }
        objects.into_iter().for_each(|(kind, object)| self.add(API_VERSION, kind.name(), object));
        self.whole.insert(namespace.to_owned());

        let foreign = local.iter().chain(self.documents.values()).flat_map(|it| foreign_streams(it, &self.namespace));
        let foreign: BTreeSet<_> = foreign.filter(|(home, _)| !self.whole.contains(home)).collect();
        for (home, name) in &foreign {
            self.fetch(cluster, API_VERSION, (Kind::EventStream.name().into(), home.clone(), name.clone())).await?;
        }
        // A stream's terms are written with the prefixes of its own namespace.
        for home in foreign.iter().map(|(home, _)| home).collect::<BTreeSet<_>>() {
            let graphs = self.excuse(cluster.list(Kind::KnowledgeGraph, home).await)?;
            graphs.into_iter().for_each(|graph| self.add(API_VERSION, Kind::KnowledgeGraph.name(), graph));
        }
        let maps: BTreeSet<_> =
            local.iter().chain(self.documents.values()).flat_map(|it| self.config_maps(it)).collect();
        for map in maps {
            self.fetch(cluster, "v1", map).await?;
        }
        Ok(())
    }

    /// All that was read, but for what `local` replaces. The planner derives a namespace's exports afresh.
    pub fn documents_beside(&self, local: &[Value]) -> Vec<Value> {
        let replaced: HashSet<_> = local.iter().map(|document| self.identity(document)).collect();
        let kept = self.documents.iter().filter(|(identity, document)| {
            let is_derived = !document["spec"]["export"].is_null() && self.whole.contains(&identity.1);
            !is_derived && !replaced.contains(*identity)
        });
        kept.map(|(_, document)| document.clone()).collect()
    }

    /// The namespaces that may read a stream among those that were read in whole.
    pub fn readers(&self) -> BTreeSet<String> {
        let streams = self.documents.iter().filter(|((_, namespace, _), _)| self.whole.contains(namespace));
        let lists = streams.filter_map(|(_, stream)| stream["spec"]["readers"].as_array());
        lists.flatten().filter_map(Value::as_str).map(str::to_owned).collect()
    }

    pub fn identity(&self, document: &Value) -> Identity {
        identity(document, &self.namespace)
    }

    fn excuse<T: Default>(&mut self, read: Result<T>) -> Result<T> {
        match (read, &mut self.refusals) {
            (Err(error), Some(refusals)) if error.is::<Denied>() => {
                refusals.push(error.to_string());
                Ok(T::default())
            }
            (read, _) => read,
        }
    }

    async fn fetch(&mut self, cluster: &Cluster, version: &str, identity: Identity) -> Result<()> {
        let (kind, namespace, name) = &identity;
        if !self.documents.contains_key(&identity)
            && let Some(object) = self.excuse(cluster.get(version, kind, namespace, name).await)?
        {
            self.add(version, kind, object);
        }
        Ok(())
    }

    /// Keeps the object as a user would have written it.
    fn add(&mut self, version: &str, kind: &str, object: DynamicObject) {
        let mut metadata = json!({"name": object.metadata.name});
        if let Some(namespace) = object.metadata.namespace {
            metadata["namespace"] = namespace.into();
        }
        let mut manifest = json!({"apiVersion": version, "kind": kind, "metadata": metadata});
        for (key, value) in object.data.as_object().into_iter().flatten().filter(|(key, _)| *key != "status") {
            manifest[key] = value.clone();
        }
        let (identity, applied) = (self.identity(&manifest), &object.data["status"]["applied"]);
        if kind == Kind::Pipeline.name() && applied.is_object() {
            let is_current = applied["generation"].as_i64() == object.metadata.generation;
            self.applied.insert(identity.clone(), (applied.clone(), is_current));
        }
        self.documents.insert(identity, manifest);
    }

    fn config_maps(&self, graph: &Value) -> Vec<Identity> {
        let documents = graph["spec"]["documents"].as_array().into_iter().flatten();
        let names = documents.filter_map(|document| document["configMap"]["name"].as_str());
        names.map(|name| ("ConfigMap".into(), self.identity(graph).1, name.into())).collect()
    }
}

/// `namespace` is that of a document that names none.
pub fn identity(document: &Value, namespace: &str) -> Identity {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let namespace = match document["metadata"]["namespace"].as_str() {
        _ if document["kind"] == Kind::ClusterPipelineElement.name() => "",
        named => named.unwrap_or(namespace),
    };
    (text(&document["kind"]), namespace.to_owned(), text(&document["metadata"]["name"]))
}

/// The namespace and name of each stream that a pipeline reads in another namespace. `namespace` is its own, unless it
/// names one.
fn foreign_streams(document: &Value, namespace: &str) -> Vec<(String, String)> {
    let pipeline = (document["kind"] == Kind::Pipeline.name()).then(|| Resource::parse(document, namespace)).flatten();
    let Some(pipeline) = pipeline else { return Vec::new() };
    let foreign = streams_read(&pipeline).filter(|stream| stream.namespace != pipeline.id.namespace);
    foreign.filter(|it| is_resource_name(&it.namespace)).map(|it| (it.namespace, it.name)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_to_name_another_namespaces_stream_is_followed() {
        let spec = json!({
            "query": "SELECT * FROM a/queried",
            "steps": [{"name": "s", "stream": "b/read", "standby": ["c/spare", "own"]}],
            "contexts": [{"name": "m", "state": {"stream": "d/service", "opens": "true", "expires": "1h"}}],
        });
        let pipeline = json!({"apiVersion": API_VERSION, "kind": "Pipeline", "metadata": {"name": "p"}, "spec": spec});
        let found = foreign_streams(&pipeline, "home").into_iter().map(|(home, name)| format!("{home}/{name}"));
        assert_eq!(Vec::from_iter(BTreeSet::from_iter(found)), ["a/queried", "b/read", "c/spare", "d/service"]);
    }
}
