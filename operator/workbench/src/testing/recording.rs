//! A file of given events.

use clap::{Args, Command, FromArgMatches};
use penstock_connectors::reading::{Dialect, Record};
use penstock_runtime::local::Column;

use super::part::{Checked, Part};
use crate::words::nearest;

const DIALECT: [&str; 5] = ["format", "separator", "decimal", "encoding", "noHeader"];

pub struct Recording {
    pub file: Part,
    pub holds_messages: bool,
    pub dialect: Dialect,
}

impl Recording {
    /// From a file's name, or a map that also says how to read it, in the words of `run`'s options.
    pub fn read(part: &Part) -> Checked<Self> {
        if !part.is_map() {
            return Ok(Self { file: part.clone(), holds_messages: false, dialect: Dialect::default() });
        }
        let (file, holds_messages) = match (part.get("file"), part.get("messages")) {
            (Some(file), None) => (file, false),
            (None, Some(file)) => (file, true),
            _ => {
                return Err(part.error("this is neither a list of events nor a `file`", "put a dash before each event"));
            }
        };
        part.allow("a file of events", &[&["file", "messages"][..], &DIALECT].concat())?;
        let mut dialect = Dialect::default();
        for (key, value) in DIALECT.into_iter().filter_map(|key| Some((key, part.get(key)?))) {
            let option = match key {
                "noHeader" => (value.one_of(&["false", "true"])? == 1).then(|| "--no-header".to_owned()),
                _ => Some(format!("--{key}={}", value.word()?)),
            };
            let matches = Dialect::augment_args(Command::new("").no_binary_name(true)).try_get_matches_from(option);
            let unusable = |_| value.error(format!("this is no `{key}`"), "`penstock run --help` lists the choices");
            matches.and_then(|matches| dialect.update_from_arg_matches(&matches)).map_err(unusable)?;
        }
        Ok(Self { file, holds_messages, dialect })
    }
}

/// The fields that no record has had so far. An optional one may go unnoticed under a misspelt name.
pub struct Unseen(Vec<(usize, String)>);

impl Unseen {
    pub fn of(columns: &[Column]) -> Self {
        Self(columns.iter().map(|column| column.name.clone()).enumerate().collect())
    }

    pub fn see(&mut self, record: &Record<'_>) {
        self.0.retain(|(index, name)| match record {
            Record::Cells { cells, .. } => cells.get(*index).is_none_or(Option::is_none),
            Record::Json { bytes, .. } => {
                let key = format!("{}\"", name.rsplit('.').next().unwrap_or(name));
                memchr::memmem::find(bytes, key.as_bytes()).is_none()
            }
            Record::Undecodable { .. } => true,
        });
    }

    /// Fails if a name that the stream does not declare is nearly one of them.
    pub fn check<'a>(&self, undeclared: impl IntoIterator<Item = &'a String>, file: &Part) -> Checked<()> {
        let slip = |name: &'a String| Some((name, nearest(name, self.0.iter().map(|(_, name)| name.as_str()))?));
        match undeclared.into_iter().find_map(slip) {
            Some((name, near)) => Err(file.error(
                format!("this file has `{name}`, which the stream does not declare, and no `{near}`"),
                format!("did you mean `{near}`?"),
            )),
            None => Ok(()),
        }
    }
}
