//! The imported files of a graph that is not stored yet.

use std::{collections::BTreeSet, sync::Arc};

use penstock_workbench::{manifests::Manifests, project::Project};
use serde_json::{Value, json};

use crate::{Visit, blocking, error::Answer};

const MAX_NEW_CONFIG_MAPS: usize = 8;

/// The user's view, with the ConfigMaps that a text's graphs are the first to name. Of a cluster's, the view alone has
/// only those that stored graphs name.
pub async fn project_for(visit: &Visit, yaml: &str) -> Answer<Arc<Project>> {
    let project = visit.project().await?;
    let (Ok(cluster), true) = (visit.cluster(), yaml.contains("configMap")) else { return Ok(project) };
    let (stored, yaml) = (project.clone(), yaml.to_owned());
    let wanted = blocking(move || {
        let draft = Manifests::of_text("", &yaml).documents;
        let known = draft.iter().chain(&stored.manifests.documents).filter(|it| it["kind"] == "ConfigMap");
        let known: BTreeSet<_> = known.filter_map(|it| it["metadata"]["name"].as_str()).collect();
        let files = draft.iter().filter_map(|graph| graph["spec"]["documents"].as_array()).flatten();
        let names = files.filter_map(|file| file["configMap"]["name"].as_str()).filter(|name| !known.contains(name));
        Ok(names.map(str::to_owned).collect::<BTreeSet<_>>())
    });
    let mut found = Vec::new();
    for name in wanted.await?.into_iter().take(MAX_NEW_CONFIG_MAPS) {
        // One that cannot be read counts as missing, which the planner then says.
        if let Ok(Some(map)) = cluster.get("v1", "ConfigMap", &visit.namespace, &name).await {
            let mut document = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}});
            for key in ["data", "binaryData"] {
                document[key] = map.data.get(key).cloned().unwrap_or(Value::Null);
            }
            found.push(document);
        }
    }
    if found.is_empty() {
        return Ok(project);
    }
    blocking(move || {
        let documents = project.manifests.documents.iter().cloned().chain(found).collect();
        let manifests = Manifests { documents, ..Manifests::default() };
        Ok(Arc::new(Project::new(manifests, project.namespace.clone(), Some(&project))))
    })
    .await
}
