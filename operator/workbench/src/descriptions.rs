//! The manifests that RDF describes.

use penstock_model::resources::{API_VERSION, Kind};
use penstock_planner::Options;
use serde_json::Value;

use crate::project::Project;

pub fn documents(project: &Project, with_catalog: bool) -> Vec<Value> {
    let own = project.manifests.documents.iter().filter(|document| document["apiVersion"] == API_VERSION);
    let mut documents: Vec<_> = own.chain(project.catalog.iter().filter(|_| with_catalog)).cloned().collect();
    // A resource's IRI holds its namespace, which is taken to be the default one unless the document names it.
    if project.namespace != Options::default().namespace {
        let namespaced =
            documents.iter_mut().filter(|document| document["kind"] != Kind::ClusterPipelineElement.name());
        for metadata in namespaced.filter_map(|document| document.get_mut("metadata")?.as_object_mut()) {
            metadata.entry("namespace").or_insert(project.namespace.as_str().into());
        }
    }
    documents
}
