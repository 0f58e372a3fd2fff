//! The two sides of a comparison.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use anyhow::{Result, ensure};
use penstock_model::resources::Kind;
use penstock_planner::{ResourceId, change::Applied};
use penstock_workbench::comparison::Versions;
use serde::Deserialize;
use serde_json::Value;

use crate::{
    cluster::{Denied, stored::Stored},
    manifests::{Manifests, is_stdin},
    project::Sources,
};

pub fn in_files(sources: &Sources, against: &[PathBuf]) -> Result<Versions> {
    for path in against {
        ensure!(is_stdin(path) || path.exists(), "--against names {}, which does not exist", path.display());
    }
    let (old, new) = (sources.project(Manifests::read(against), sources.namespace.clone()), sources.load()?);
    Ok(Versions { old, new, partitions: BTreeMap::new(), running: BTreeMap::new(), notes: Vec::new() })
}

pub fn on_cluster(sources: &Sources, prune: bool) -> Result<Versions> {
    let mut new = Manifests::read(&sources.paths);
    let mut notes = Vec::new();
    let (stored, edited) = sources.access.visit(sources.namespace.clone(), async |cluster| {
        let mut stored = Stored::new(cluster);
        let mut edited: BTreeSet<_> = new.documents.iter().map(|document| stored.identity(document).1).collect();
        edited.remove("");
        edited.extend(edited.is_empty().then(|| cluster.namespace.clone()));
        for namespace in &edited {
            stored.read(cluster, namespace, &new.documents).await?;
        }
        for namespace in stored.readers() {
            match stored.read(cluster, &namespace, &[]).await {
                Err(error) if error.is::<Denied>() => {
                    notes.push(format!("the readers in the namespace `{namespace}` are not checked: {error}"));
                }
                read => read?,
            }
        }
        Ok((stored, edited))
    })?;

    let mut old = Manifests { documents: stored.documents_beside(&[]), ..Manifests::default() };
    let is_pruned = |it: &Value| prune && it["kind"] != "ConfigMap" && edited.contains(&stored.identity(it).1);
    let others = stored.documents_beside(&new.documents);
    new.documents.extend(others.into_iter().filter(|document| !is_pruned(document)));

    let mut running = BTreeMap::<ResourceId, (Applied, bool)>::new();
    for ((_, namespace, name), (applied, is_current)) in &stored.applied {
        let id = ResourceId::new(Kind::Pipeline, namespace, name);
        running.extend(Applied::deserialize(applied).ok().map(|applied| (id, (applied, *is_current))));
    }
    for pipeline in old.documents.iter_mut().chain(&mut new.documents) {
        if let Some((applied, _)) = stored.applied.get(&stored.identity(pipeline)) {
            pin_tasks(&mut pipeline["spec"], applied);
        }
    }
    // Only Kafka knows the partitions, but unless it says otherwise a run has as many tasks.
    let inputs = running.values().flat_map(|(applied, _)| {
        let inputs = applied.stages.iter().flat_map(|stage| &stage.inputs);
        inputs.map(|input| (input.topic.clone(), applied.tasks))
    });
    let (partitions, namespace) = (inputs.collect(), Some(stored.namespace));
    let (old, new) = (sources.project(old, namespace.clone()), sources.project(new, namespace));
    Ok(Versions { old, new, partitions, running, notes })
}

/// A run keeps the task count with which it began.
fn pin_tasks(spec: &mut Value, applied: &Value) {
    if spec.is_object() && spec["tasks"].is_null() && applied["run"] == spec["run"].as_u64().unwrap_or(1) {
        spec["tasks"] = applied["tasks"].clone();
    }
}
