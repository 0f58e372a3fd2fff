//! Finds the files that the paths on a command line stand for, and reads their text.

use std::{
    collections::HashSet,
    fs::{self, File},
    io::{self, Read},
    ops::Range,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
pub use penstock_connectors::reading::is_stdin;

use penstock_connectors::reading::encoding;

const MAX_FILE_BYTES: u64 = 32 << 20;
const ENDINGS: [&str; 3] = ["yaml", "yml", "json"];

/// A file to read.
pub struct Found {
    pub path: PathBuf,
    /// It was named itself, not come across in a folder, so all in it is meant to be a manifest.
    pub is_named: bool,
}

/// A file's text, with every line ended by a line feed.
#[derive(Debug)]
pub struct Source {
    pub name: String,
    pub text: String,
    line_starts: Vec<usize>,
    /// The places of the bytes that do not start a character.
    inner_bytes: Vec<usize>,
}

/// Each file once, in the order given. Folders are searched in the order of their names, hidden entries aside.
pub fn find(paths: &[PathBuf]) -> Vec<Found> {
    find_by(paths, has_manifest_ending)
}

/// The same, for the files in folders that have such a name.
pub fn find_by(paths: &[PathBuf], has_name: impl Fn(&Path) -> bool) -> Vec<Found> {
    let is_wanted = |path: &Path| !is_hidden(path) && (has_name(path) || path.is_dir());
    let mut found = Vec::new();
    let mut seen = HashSet::new();
    let mut waiting: Vec<_> = paths.iter().rev().map(|path| Found { path: path.clone(), is_named: true }).collect();
    while let Some(next) = waiting.pop() {
        if !seen.insert(fs::canonicalize(&next.path).unwrap_or_else(|_| next.path.clone())) {
            continue;
        }
        // A folder that cannot be listed fails again as a file, and is reported then.
        let Ok(entries) = fs::read_dir(&next.path) else {
            found.push(next);
            continue;
        };
        let mut inside: Vec<_> = entries.flatten().map(|entry| entry.path()).filter(|path| is_wanted(path)).collect();
        inside.sort();
        waiting.extend(inside.into_iter().rev().map(|path| Found { path, is_named: false }));
    }
    found
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

pub fn has_manifest_ending(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ENDINGS.iter().any(|e| ending.eq_ignore_ascii_case(e)))
}

/// What messages call a path.
pub fn name(path: &Path) -> String {
    if is_stdin(path) { "<stdin>".into() } else { path.display().to_string() }
}

/// The bytes of a file or of standard input, if they are no more than `limit`.
pub fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = if is_stdin(path) {
        io::stdin().take(limit + 1).read_to_end(&mut bytes)
    } else {
        File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
    };
    if read.with_context(|| format!("cannot read {}", name(path)))? as u64 > limit {
        bail!("{} is larger than the limit of {} MiB; split it", name(path), limit >> 20);
    }
    Ok(bytes)
}

impl Source {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = read_bytes(path, MAX_FILE_BYTES)?;
        let text = encoding::decode_unicode(&bytes).with_context(|| format!("cannot read {}", name(path)))?;
        Ok(Self::new(name(path), &text))
    }

    pub fn new(name: String, text: &str) -> Self {
        // Files that were joined end to end can have a byte-order mark at the start of any line.
        let text = text.replace("\r\n", "\n").replace('\r', "\n").replace("\n\u{feff}", "\n");
        let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        let inner_bytes = (0..text.len()).filter(|&at| !text.is_char_boundary(at)).collect();
        Self { name, text, line_starts, inner_bytes }
    }

    /// Whether it is for `penstock test`. This goes by the text, so that one with broken YAML disturbs nothing else.
    pub fn holds_tests(&self) -> bool {
        let has_key = |key| self.text.lines().any(|line| line.trim_start_matches(['{', '"']).starts_with(key));
        has_key("tests") && !has_key("apiVersion") && ["given", "expect"].iter().any(|key| self.text.contains(key))
    }

    /// The line and the column of a byte, both from 1.
    pub fn position(&self, at: usize) -> (usize, usize) {
        let line = self.line_starts.partition_point(|&start| start <= at);
        let letters_before = |at: usize| at - self.inner_bytes.partition_point(|&inner| inner < at);
        (line, letters_before(at) - letters_before(self.line(line).start) + 1)
    }

    /// The bytes of a line, without its end.
    pub fn line(&self, number: usize) -> Range<usize> {
        let end = self.line_starts.get(number).map_or(self.text.len(), |next| next - 1);
        self.line_starts.get(number.saturating_sub(1)).copied().unwrap_or(end)..end
    }
}
