//! The files of sample events in a folder. One that has a stream's name belongs to that stream.

use std::{
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use penstock_planner::is_resource_name;
use penstock_workbench::manifests::has_manifest_ending;

use super::{Folder, file};

/// Of several files with one name, the first of these counts.
const ENDINGS: [&str; 5] = ["csv", "tsv", "jsonl", "ndjson", "json"];

impl Folder {
    pub fn samples(&self) -> Result<Vec<PathBuf>> {
        Ok(samples_among(self.files()?).collect())
    }

    pub fn sample(&self, stream: &str) -> Option<PathBuf> {
        let mut named = self.files().ok()?;
        named.retain(|path| path.file_stem().is_some_and(|stem| stem == stream));
        samples_among(named).next()
    }

    /// It takes the place of the stream's former sample, and of no other file.
    pub fn keep_sample(&self, stream: &str, ending: &str, content: &[u8], may_replace: bool) -> Result<()> {
        ensure!(is_resource_name(stream), "`{stream}` cannot be the name of a stream");
        ensure!(ENDINGS.contains(&ending), "a sample's name must end in one of {}", ENDINGS.join(", "));
        let former = self.sample(stream);
        ensure!(may_replace || former.is_none(), "`{stream}` has a sample already");
        let path = former.as_deref().and_then(Path::parent).unwrap_or(self.path()).join(format!("{stream}.{ending}"));
        let unwritable = || format!("cannot write {}", path.display());
        let draft = file::draft(&path, content).with_context(unwritable)?;
        if former.as_ref() == Some(&path) {
            return draft.persist(&path).map(drop).with_context(unwritable);
        }
        draft.persist_noclobber(&path).with_context(unwritable)?;
        former.map_or(Ok(()), fs::remove_file).context("cannot remove the former sample")
    }
}

fn samples_among(files: Vec<PathBuf>) -> impl Iterator<Item = PathBuf> {
    let rank =
        |path: &Path| ENDINGS.iter().position(|it| path.extension().is_some_and(|its| its.eq_ignore_ascii_case(it)));
    let mut ranked: Vec<_> = files.into_iter().filter_map(|path| Some((rank(&path)?, path))).collect();
    ranked.sort();
    ranked.into_iter().map(|(_, path)| path).filter(|path| !is_manifest(path))
}

fn is_manifest(path: &Path) -> bool {
    let mut start = Vec::new();
    has_manifest_ending(path)
        && File::open(path).and_then(|file| file.take(4096).read_to_end(&mut start)).is_ok()
        && String::from_utf8_lossy(&start).contains("\"apiVersion\"")
}
