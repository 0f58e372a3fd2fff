//! A folder as the store. Its files are looked at again for every request, so an edit on disk shows at once.

use std::{
    collections::{BTreeSet, HashMap},
    fs,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
    time::SystemTime,
};

use anyhow::{Context, Result, ensure};
use penstock_model::resources::Kind;
use penstock_planner::{digest_of, is_resource_name};
use penstock_workbench::{
    cluster::stored::identity,
    manifests::{Manifests, has_manifest_ending, to_editable_yaml},
    project::Project,
};
use serde_json::Value;

use super::{
    Address, Change, Opened, Resource, Sort,
    file::{self, Slot},
    managed::Manager,
};
use crate::{
    error::{Answer, Problem},
    lock,
};

const MOST_ENTRIES: usize = 20_000;
const KEPT_NAMESPACES: usize = 8;

/// Its methods read files, so they belong in [`blocking`](crate::blocking).
#[derive(Clone)]
pub struct Folder(Arc<Inner>);

struct Inner {
    root: PathBuf,
    /// That of resources that name none.
    namespace: String,
    projects: Mutex<HashMap<String, Reading>>,
    writing: Mutex<()>,
}

/// A project, and the files as they were when it was read.
type Reading = (Vec<Stamp>, Arc<Project>);
type Stamp = (PathBuf, Option<(SystemTime, u64)>);

impl Folder {
    pub fn open(path: &Path, namespace: String) -> Result<Self> {
        let root = fs::canonicalize(path).with_context(|| format!("cannot open {}", path.display()))?;
        ensure!(root.is_dir(), "{} is a file; name the folder that it is in", path.display());
        let folder = Self(Arc::new(Inner { root, namespace, projects: Mutex::default(), writing: Mutex::default() }));
        folder.files()?;
        Ok(folder)
    }

    pub fn path(&self) -> &Path {
        &self.0.root
    }

    pub fn project(&self, namespace: &str) -> Result<Arc<Project>> {
        let stamp = |path: PathBuf| {
            let state = fs::metadata(&path).ok().and_then(|it| Some((it.modified().ok()?, it.len())));
            (path, state)
        };
        let mut projects = lock(&self.0.projects);
        let stamps: Vec<_> = self.files()?.into_iter().filter(|path| has_manifest_ending(path)).map(stamp).collect();
        if let Some((_, project)) = projects.get(namespace).filter(|(known, _)| *known == stamps) {
            return Ok(project.clone());
        }
        let mut manifests = Manifests::default();
        stamps.iter().for_each(|(path, _)| manifests.add_file(path, false));
        if namespace != self.0.namespace {
            let homed = manifests.documents.iter_mut().filter(|it| it["kind"] != Kind::ClusterPipelineElement.name());
            for metadata in homed.filter_map(|document| document.get_mut("metadata")?.as_object_mut()) {
                metadata.entry("namespace").or_insert_with(|| self.0.namespace.clone().into());
            }
        }
        let earlier = projects.get(namespace).or(projects.values().next()).map(|(_, project)| project.as_ref());
        let project = Arc::new(Project::new(manifests, namespace.to_owned(), earlier));
        if projects.len() >= KEPT_NAMESPACES {
            projects.clear();
        }
        projects.insert(namespace.to_owned(), (stamps, project.clone()));
        Ok(project)
    }

    /// Those that have resources, or else the usual one.
    pub fn namespaces(&self) -> Result<Vec<String>> {
        let (usual, project) = (&self.0.namespace, self.project(&self.0.namespace)?);
        let named = project.manifests.documents.iter().map(|document| identity(document, usual).1);
        let named: BTreeSet<_> = named.filter(|name| is_resource_name(name)).collect();
        Ok(if named.is_empty() { vec![usual.clone()] } else { named.into_iter().collect() })
    }

    /// With those that the operator would add: exported streams, and the standard elements.
    pub fn list(&self, sort: Sort, namespace: &str) -> Answer<Vec<Resource>> {
        let project = self.project(namespace)?;
        let is_wanted = |document: &Value| {
            let (kind, home, _) = identity(document, namespace);
            kind == sort.name() && (home == namespace || !sort.is_namespaced())
        };
        let written = project.manifests.documents.iter().zip(&project.manifests.origins);
        let written = written.filter(|(document, _)| is_wanted(document));
        let mut all: Vec<_> =
            written.map(|(document, origin)| self.resource(document, origin.file().as_ref())).collect();
        let mut derive = |document: &Value, manager| {
            if is_wanted(document) {
                all.push(Resource { managed_by: Some(manager), ..Resource::new(document.clone()) });
            }
        };
        project.catalog.iter().for_each(|element| derive(element, Manager::catalog()));
        let exports =
            |document: &Value| document["spec"]["exports"].is_array() || document["spec"]["query"].is_string();
        if sort == Sort::Ours(Kind::EventStream) && project.manifests.documents.iter().any(exports) {
            for plan in project.workspace.plan(&project.options()).pipelines {
                plan.exports.iter().for_each(|it| derive(it, Manager::operator(format!("Pipeline {}", plan.name))));
            }
        }
        all.sort_by(|first, second| first.name.cmp(&second.name));
        all.dedup_by(|later, first| later.name == first.name);
        Ok(all)
    }

    pub fn get(&self, address: &Address) -> Answer<Opened> {
        Ok(self.find(address)?.ok_or_else(|| address.missing())?.0)
    }

    pub fn put(&self, change: &Change) -> Answer<Opened> {
        let (address, _turn) = (&change.address, lock(&self.0.writing));
        let found = self.find(address)?;
        address.expect(change.version.as_deref(), found.as_ref().map(|(opened, _)| opened.version.as_str()))?;
        let (mut manifest, mut yaml) = self.lines(change);
        let Some((opened, slot)) = found else {
            let path = self.free_name(address)?;
            self.write(change.is_dry_run, || file::create(&path, &yaml))?;
            return Ok(opened(self.resource(&manifest, &path), yaml));
        };
        let slot = editable(address, &opened, slot)?;
        if change.yaml == opened.yaml {
            (manifest, yaml) = (slot.manifest.clone(), opened.yaml);
        } else if opened.resource.file.as_ref().is_some_and(|file| file.to_lowercase().ends_with(".json")) {
            yaml = format!("{manifest:#}\n");
        }
        self.write(change.is_dry_run, || slot.replace(&yaml))?;
        Ok(self::opened(Resource { file: opened.resource.file, ..Resource::new(manifest) }, yaml))
    }

    pub fn delete(&self, address: &Address, version: Option<&str>) -> Answer<()> {
        let _turn = lock(&self.0.writing);
        let (opened, slot) = self.find(address)?.ok_or_else(|| address.missing())?;
        address.expect(version.or(Some(&opened.version)), Some(&opened.version))?;
        let slot = editable(address, &opened, slot)?;
        Ok(self.write(false, || slot.remove())?)
    }

    /// No link is followed, so nothing outside the folder is ever read or written.
    pub(super) fn files(&self) -> Result<Vec<PathBuf>> {
        let (mut files, mut waiting, mut seen) = (Vec::new(), vec![self.0.root.clone()], 0);
        while let Some(folder) = waiting.pop() {
            for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
                seen += 1;
                let root = self.0.root.display();
                ensure!(seen <= MOST_ENTRIES, "{root} has more than {MOST_ENTRIES} entries; name a folder inside it");
                match entry.file_type() {
                    _ if entry.file_name().as_encoded_bytes().starts_with(b".") => {}
                    Ok(kind) if kind.is_dir() => waiting.push(entry.path()),
                    Ok(kind) if kind.is_file() => files.push(entry.path()),
                    _ => {}
                }
            }
        }
        files.sort();
        Ok(files)
    }

    fn resource(&self, document: &Value, file: &Path) -> Resource {
        let file = file.strip_prefix(&self.0.root).unwrap_or(file).display().to_string();
        Resource { file: Some(file), ..Resource::new(document.clone()) }
    }

    fn find(&self, address: &Address) -> Answer<Option<(Opened, Option<Slot>)>> {
        let all = self.list(address.sort, &address.namespace)?;
        let Some(resource) = all.into_iter().find(|resource| resource.name == address.name) else { return Ok(None) };
        let is_wanted = |document: &Value| identity(document, &self.0.namespace) == address.identity();
        let slot = resource.file.as_ref().map(|file| Slot::find(&self.0.root.join(file), is_wanted));
        let slot = slot.transpose()?.flatten();
        let yaml = slot.as_ref().map_or_else(|| to_editable_yaml(&resource.manifest), Slot::yaml);
        Ok(Some((opened(resource, yaml), slot)))
    }

    /// The manifest and its text, as a file must have them for it to be in its namespace.
    fn lines(&self, change: &Change) -> (Value, String) {
        let Change { address, manifest, yaml, .. } = change;
        let (mut manifest, mut yaml) = (manifest.clone(), Some(yaml.clone()));
        if identity(&manifest, &self.0.namespace) != address.identity() {
            let origins = Manifests::of_text("", &change.yaml).origins;
            yaml = origins.first().and_then(|origin| origin.text_with_namespace(&address.namespace));
            manifest["metadata"]["namespace"] = address.namespace.clone().into();
        }
        let is_same = |lines: &String| Manifests::of_text("", lines).documents.first() == Some(&manifest);
        let lines = yaml.as_deref().and_then(file::document).filter(is_same);
        let lines = lines.unwrap_or_else(|| to_editable_yaml(&manifest));
        (manifest, lines)
    }

    fn free_name(&self, Address { sort, namespace, name }: &Address) -> Result<PathBuf> {
        let kind = sort.name().to_lowercase();
        let names = [name.clone(), format!("{name}-{kind}"), format!("{name}-{kind}-{namespace}")];
        // Kustomize would take the file for its own.
        let names = names.into_iter().filter(|name| name != "kustomization");
        let mut paths = names.map(|name| self.0.root.join(name + ".yaml"));
        paths.find(|path| path.symlink_metadata().is_err()).with_context(|| format!("{name}.yaml is taken"))
    }

    fn write(&self, is_dry_run: bool, write: impl FnOnce() -> Result<()>) -> Result<()> {
        if !is_dry_run {
            write()?;
            // A coarse clock may not show the change.
            lock(&self.0.projects).values_mut().for_each(|(stamps, _)| *stamps = vec![Stamp::default()]);
        }
        Ok(())
    }
}

fn opened(resource: Resource, yaml: String) -> Opened {
    Opened { version: digest_of(&[&yaml], 20), resource, yaml }
}

fn editable(address: &Address, opened: &Opened, slot: Option<Slot>) -> Answer<Slot> {
    slot.ok_or_else(|| match &opened.resource.managed_by {
        Some(manager) => manager.refuse(address, &opened.yaml, None),
        None => {
            let file = opened.resource.file.as_deref().unwrap_or_default();
            Problem::invalid(format!("the console cannot change {address} without touching the rest of {file}"))
                .with_help("keep it in UTF-8, outside any List, and between lines of `---`; or download it")
        }
    })
}
