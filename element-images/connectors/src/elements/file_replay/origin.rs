//! Where the file is, and how the user says that it is written.

use std::{
    fs,
    path::PathBuf,
    time::{Duration, SystemTime},
};

use anyhow::{Context, ensure};
use penstock_runtime::{
    connect::{
        Unavailable,
        http::{Address, Client, Login, Request},
        mounts,
    },
    local::Column,
};
use penstock_sdk::SetupError;
use serde::Deserialize;
use tempfile::TempDir;

use crate::{
    adapting::scratch,
    reading::{Dialect, Format, Reader, parse_encoding, parse_separator, table::numbers::Decimal},
};

const LONGEST_DOWNLOAD: Duration = Duration::from_secs(50);
/// The reader's advice names options of the command line.
const OPTIONS: [(&str, &str); 6] = [
    ("--format", "`fileFormat`"),
    ("--separator", "`separator`"),
    ("--decimal point", "`decimal: point`"),
    ("--decimal comma", "`decimal: comma`"),
    ("--encoding windows-1251", "`encoding: windows-1251`"),
    ("--no-header", "`noHeader: true`"),
];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Parameters {
    config_map: Option<String>,
    claim: Option<String>,
    file: String,
    #[serde(flatten)]
    address: Address,
    #[serde(flatten)]
    login: Login,
    file_format: Option<Format>,
    separator: Option<String>,
    decimal: Option<Decimal>,
    encoding: Option<String>,
    no_header: bool,
}

pub struct Origin {
    with: Parameters,
    dialect: Dialect,
    /// The folder that holds the file; for a URL, once that is fetched.
    pub(super) folder: Option<PathBuf>,
    download: Option<TempDir>,
}

/// What tells that a file has changed.
pub type Stamp = Option<(u64, SystemTime)>;

impl Origin {
    pub fn new(with: Parameters) -> Result<Self, SetupError> {
        let invalid = |name: &str, why: &str| SetupError::Invalid(format!("`{name}` cannot be used: {why}"));
        let separator =
            with.separator.as_deref().map(parse_separator).transpose().map_err(|why| invalid("separator", why))?;
        let encoding =
            with.encoding.as_deref().map(parse_encoding).transpose().map_err(|why| invalid("encoding", why))?;
        let dialect =
            Dialect { format: with.file_format, separator, decimal: with.decimal, encoding, no_header: with.no_header };
        let folder = with.config_map.as_deref().map(mounts::config_map).or(with.claim.as_deref().map(mounts::claim));
        Ok(Self { with, dialect, folder, download: None })
    }

    /// Makes a file of a URL, which the reader may have to go through twice.
    pub fn fetch(&mut self) -> Result<(), Unavailable> {
        if self.folder.is_some() {
            return Ok(());
        }
        let url = self.with.address.read()?;
        let reply = Client::new(self.with.login.clone(), LONGEST_DOWNLOAD).send(Request::get(&url), &[])?;
        if reply.status != 200 {
            return Err(reply.outage());
        }
        let name = url.split(['?', '#']).next().and_then(|url| url.splitn(4, '/').nth(3)?.rsplit('/').next());
        self.with.file = format!("download.{}", name.and_then(|name| name.split_once('.')).map_or("", |(_, it)| it));
        let unwritable = |why| Unavailable::new(format!("the file cannot be kept in the pod: {why}"));
        let folder = self.download.insert(tempfile::tempdir_in(scratch()).map_err(unwritable)?).path();
        fs::write(folder.join(&self.with.file), reply.body).map_err(unwritable)?;
        self.folder = Some(folder.to_owned());
        Ok(())
    }

    /// A URL is fetched anew, since its file may have been mended.
    pub fn distrust(&mut self) {
        if self.download.take().is_some() {
            self.folder = None;
        }
    }

    pub fn stamp(&self) -> Stamp {
        let file = fs::metadata(self.folder.as_ref()?.join(&self.with.file)).ok()?;
        Some((file.len(), file.modified().ok()?))
    }

    pub fn open(&self, columns: Vec<Column>) -> anyhow::Result<Reader> {
        let folder = self.folder.as_ref().context("it has not been fetched")?;
        let path = folder.join(&self.with.file);
        ensure!(path.is_file(), "there is no such file");
        ensure!(path.canonicalize()?.starts_with(folder.canonicalize()?), "it is a link that leads out of its volume");
        Reader::open(&path, columns, &self.dialect)
    }

    pub fn complaint(&self, why: &anyhow::Error) -> Unavailable {
        let Parameters { config_map, claim, file, .. } = &self.with;
        let name = match (config_map, claim) {
            (Some(name), _) => format!("`{file}` of ConfigMap `{name}`"),
            (_, Some(name)) => format!("`{file}` on claim `{name}`"),
            _ => "the file at its URL".to_owned(),
        };
        let why = OPTIONS.iter().fold(format!("{why:#}"), |why, (option, parameter)| why.replace(option, parameter));
        Unavailable::new(format!("{name} cannot be read: {}", why.replace('\n', ". ")))
    }
}
