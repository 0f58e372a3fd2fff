//! Reads manifests as kubectl does, and remembers where each value was written.

pub(crate) mod files;
mod inside;
pub(crate) mod node;
mod origin;
mod scalar;
mod write;
pub(crate) mod yaml;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use penstock_model::resources::{API_VERSION, GROUP, Kind};
use serde_json::Value;

pub use self::{
    files::{Source, has_manifest_ending, is_stdin, name, read_bytes},
    origin::Origin,
    write::{to_editable_yaml, to_flow, to_yaml},
};
use self::{
    node::{Content, Node},
    yaml::{Flaw, Parsed},
};
use crate::report::Finding;

#[derive(Default)]
pub struct Manifests {
    /// Penstock's resources, and ConfigMaps, which may hold the documents of a KnowledgeGraph.
    pub documents: Vec<Value>,
    /// Where each of `documents` was written.
    pub origins: Vec<Origin>,
    pub findings: Vec<Finding>,
    /// How many objects of other kinds were passed over.
    pub others: usize,
    /// Something could not be read, so a resource that seems to be missing may not be.
    pub has_gaps: bool,
}

impl Manifests {
    pub fn read(paths: &[PathBuf]) -> Self {
        let mut manifests = Self::default();
        files::find(paths).iter().for_each(|found| manifests.add_file(&found.path, found.is_named));
        manifests
    }

    /// All in a file that `is_named`, and not just come across in a folder, is meant to be a manifest.
    pub fn add_file(&mut self, path: &Path, is_named: bool) {
        let is_json = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"));
        match Source::read(path) {
            // Sample events are often kept beside the manifests.
            Ok(source) if !is_named && is_json && !source.text.contains("apiVersion") => {}
            Ok(source) if source.holds_tests() => {}
            Ok(source) => self.add(&Arc::new(source), is_named),
            Err(error) => self.add_gap(Finding::of_file(path, format!("{error:#}"), None)),
        }
    }

    /// The manifests of one text.
    pub fn of_text(name: &str, text: &str) -> Self {
        let mut manifests = Self::default();
        manifests.add(&Arc::new(Source::new(name.into(), text.trim_start_matches('\u{feff}'))), true);
        manifests
    }

    /// The documents of a text that is part of the program.
    pub fn built_in(text: &str) -> impl Iterator<Item = Value> {
        yaml::parse(text).into_iter().flatten().map(|parsed| parsed.root.to_json())
    }

    pub fn add(&mut self, source: &Arc<Source>, is_named: bool) {
        for parsed in yaml::parse(&source.text) {
            match parsed {
                Ok(Parsed { root, flaws }) => {
                    let before = self.documents.len();
                    self.add_object(source, &root, is_named);
                    if self.documents.len() > before {
                        self.findings.extend(flaws.into_iter().map(|flaw| flaw.in_source(source)));
                    }
                }
                Err(flaw) => self.add_gap(flaw.in_source(source)),
            }
        }
    }

    fn add_object(&mut self, source: &Arc<Source>, root: &Arc<Node>, is_named: bool) {
        let (version, kind) = (root.text("apiVersion"), root.text("kind"));
        let has_our_kind = Kind::ALL.iter().any(|ours| kind == Some(ours.name()));
        let group = version.and_then(|version| version.split('/').next()).unwrap_or_default().to_lowercase();
        let has_our_group = group.starts_with("penstock") || is_slip_for_our_group(&group);
        let items = root.entry("items").filter(|_| kind.is_some_and(|kind| kind.ends_with("List")));
        let refuse = |key: &str, message: String, help: String| {
            let span = root.entry(key).map_or(root.span.clone(), |entry| entry.value.span.clone());
            Flaw::error(span, message, help).in_source(source)
        };
        if let Some(items) = items {
            items.value.items().iter().for_each(|item| self.add_object(source, item, is_named));
        } else if (has_our_kind && version == Some(API_VERSION)) || (version, kind) == (Some("v1"), Some("ConfigMap")) {
            self.documents.push(root.to_json());
            self.origins.push(Origin { source: source.clone(), root: root.clone() });
        } else if has_our_group && !has_our_kind {
            let kinds = Kind::ALL.map(Kind::name);
            let message = kind.map_or("this has no `kind`".into(), |kind| format!("Penstock has no kind `{kind}`"));
            self.add_gap(refuse("kind", message, crate::words::advice(kind.unwrap_or_default(), kinds)));
        } else if has_our_group || (has_our_kind && version.is_none_or(|version| !version.contains('/'))) {
            let message = match version {
                Some(version) => format!("Penstock has no apiVersion `{version}`"),
                None => "this has no `apiVersion`".into(),
            };
            self.add_gap(refuse("apiVersion", message, format!("write `apiVersion: {API_VERSION}`")));
        } else if version.is_some() && kind.is_some() {
            self.others += 1;
        } else if is_named && !matches!(root.content, Content::Scalar(Value::Null)) {
            let help =
                "a manifest is a map with `apiVersion`, `kind`, `metadata` and `spec`; a line of `---` parts two";
            self.add_gap(refuse("kind", "this is not a manifest".into(), help.into()));
        }
    }

    pub fn add_gap(&mut self, finding: Finding) {
        self.findings.push(finding);
        self.has_gaps = true;
    }
}

impl Flaw {
    pub(crate) fn in_source(self, source: &Source) -> Finding {
        Finding { severity: self.severity, ..Finding::error(self.message, self.help) }.at(source, self.span)
    }
}

/// Passing such a document over would look like its deletion.
fn is_slip_for_our_group(group: &str) -> bool {
    group.len().abs_diff(GROUP.len()) <= 2 && strsim::osa_distance(group, GROUP) <= 2
}
