//! Changes one document of a file, and leaves every other byte as it is.

use std::{
    fs,
    io::Write,
    ops::Range,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use penstock_workbench::manifests::{Manifests, read_bytes};
use serde_json::Value;

const LARGEST_FILE: u64 = 32 << 20;
const MARK: char = '\u{feff}';

/// A document that has lines of its own in a file.
pub struct Slot {
    path: PathBuf,
    text: String,
    bytes: Range<usize>,
    pub manifest: Value,
}

impl Slot {
    /// `None` if the file is not in UTF-8, or holds the document only as an item of a list.
    pub fn find(path: &Path, is_wanted: impl Fn(&Value) -> bool) -> Result<Option<Self>> {
        let Ok(text) = String::from_utf8(read_bytes(path, LARGEST_FILE)?) else { return Ok(None) };
        let found =
            parts(&text).into_iter().find_map(|bytes| Some((alone(&text[bytes.clone()]).filter(&is_wanted)?, bytes)));
        Ok(found.map(|(manifest, bytes)| Self { path: path.to_owned(), text, bytes, manifest }))
    }

    /// With line feeds, whatever the file has.
    pub fn yaml(&self) -> String {
        self.text[self.bytes.clone()].replace("\r\n", "\n")
    }

    pub fn replace(&self, yaml: &str) -> Result<()> {
        if yaml == self.yaml() {
            return Ok(());
        }
        let has_returns = self.text[self.bytes.clone()].contains("\r\n");
        let yaml = if has_returns { yaml.replace('\n', "\r\n") } else { yaml.to_owned() };
        self.write(&[&self.text[..self.bytes.start], &yaml, &self.text[self.bytes.end..]].concat())
    }

    /// Takes a divider along, and the file if nothing is left in it.
    pub fn remove(&self) -> Result<()> {
        let (mut before, mut after) = (&self.text[..self.bytes.start], &self.text[self.bytes.end..]);
        if after.is_empty() {
            before =
                before.split_inclusive('\n').next_back().and_then(|it| before.strip_suffix(it)).unwrap_or_default();
        } else if let Some((_, rest)) = after.split_once('\n').filter(|(divider, _)| divider.trim_end() == "---") {
            after = rest;
        }
        let rest = [before, after].concat();
        if rest.lines().all(|line| ["", "---"].contains(&line.trim_start_matches(MARK).trim())) {
            return fs::remove_file(&self.path).with_context(|| format!("cannot remove {}", self.path.display()));
        }
        self.write(&rest)
    }

    fn write(&self, text: &str) -> Result<()> {
        let write = || {
            let permissions = fs::metadata(&self.path)?.permissions();
            anyhow::ensure!(!permissions.readonly(), "it is read-only");
            let draft = draft(&self.path, text)?;
            draft.as_file().set_permissions(permissions)?;
            draft.persist(&self.path)?;
            Ok(())
        };
        write().with_context(|| format!("cannot write {}", self.path.display()))
    }
}

/// Fails if the name is taken.
pub fn create(path: &Path, text: &str) -> Result<()> {
    let created = draft(path, text).and_then(|draft| Ok(draft.persist_noclobber(path)?));
    created.map(drop).with_context(|| format!("cannot write {}", path.display()))
}

/// The lines of a text's only document, ready to stand between others.
pub fn document(yaml: &str) -> Option<String> {
    let yaml = yaml.replace("\r\n", "\n");
    let lines: String = parts(&yaml).into_iter().map(|bytes| &yaml[bytes]).collect();
    let lines = if lines.ends_with('\n') { lines } else { lines + "\n" };
    alone(&lines).map(|_| lines)
}

/// A hidden file beside `path`, which takes its place in one step. So no reader, and no crash, meets half a file.
pub fn draft(path: &Path, content: impl AsRef<[u8]>) -> Result<tempfile::NamedTempFile> {
    let create = |path: &Path| fs::File::create_new(path);
    let mut draft = tempfile::Builder::new().prefix(".penstock-").make_in(path.parent().unwrap_or(path), create)?;
    draft.write_all(content.as_ref())?;
    draft.as_file().sync_all()?;
    Ok(draft)
}

/// What lies between the lines of `---`.
fn parts(text: &str) -> Vec<Range<usize>> {
    let mut at = text.len() - text.trim_start_matches(MARK).len();
    let (mut parts, mut start) = (Vec::new(), at);
    for line in text[at..].split_inclusive('\n') {
        let rest = line.trim_start_matches(MARK).strip_prefix("---");
        if rest.is_some_and(|rest| rest.chars().next().is_none_or(char::is_whitespace)) {
            parts.push(start..at);
            start = at + line.len();
        }
        at += line.len();
    }
    parts.push(start..at);
    parts
}

/// The manifest that a text consists of.
fn alone(text: &str) -> Option<Value> {
    let mut roots = Manifests::built_in(text.trim_start_matches(MARK)).filter(|root| !root.is_null());
    roots.next().filter(|root| root["metadata"].is_object() && root["items"].is_null() && roots.next().is_none())
}
