//! What an edit would do to the pipelines and streams that it does not edit.

use std::collections::BTreeMap;

use penstock_workbench::{
    comparison::{Action, Entry, Versions, compare},
    project::Project,
};
use serde::Serialize;

#[derive(Serialize)]
pub struct Impact {
    /// Those that would break come first.
    pub affected: Vec<Entry>,
    /// The pipelines that have errors now, and would have none.
    pub mended: Vec<String>,
}

pub fn impact(old: &Project, new: &Project) -> Impact {
    let planned = |project: &Project| -> Vec<String> {
        let pipelines = project.workspace.plan(&project.options()).pipelines.into_iter();
        pipelines.filter(|plan| plan.namespace == project.namespace).map(|plan| plan.name).collect()
    };
    let (before, mut mended) = (planned(old), planned(new));
    let versions = Versions { old, new, partitions: BTreeMap::new(), running: BTreeMap::new(), notes: Vec::new() };
    let comparison = compare(versions);
    let (mut affected, edited): (Vec<_>, Vec<_>) =
        comparison.entries.into_iter().partition(|entry| matches!(entry.action, Action::Affected | Action::Broken));
    mended.retain(|name| !before.contains(name) && !edited.iter().any(|entry| entry.resource.name == *name));
    affected.retain(|entry| !mended.contains(&entry.resource.name));
    affected.sort_by_key(|entry| (entry.action != Action::Broken, entry.safe));
    Impact { affected, mended }
}
