//! Reads events from files, one at a time, for the command line and for `file-replay` alike.

#![allow(clippy::should_implement_trait, reason = "an iterator can neither fail nor lend its items")]

pub mod buffer;
pub mod encoding;
pub mod json;
pub mod table;
pub mod words;

use std::{borrow::Cow, path::Path};

use anyhow::{Result, bail};
use encoding_rs::Encoding;

use self::{
    buffer::Buffer,
    json::Json,
    table::{Column, Table, numbers::Decimal},
};

/// What a user may say about files that do not show it themselves.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Reading events")]
pub struct Dialect {
    /// The files' format, where their names do not tell it
    #[arg(long, value_enum)]
    pub format: Option<Format>,
    /// What stands between the cells of a table: one character, or `tab`
    #[arg(long, value_name = "CHAR", value_parser = parse_separator)]
    pub separator: Option<char>,
    /// The decimal sign of a table's numbers
    #[arg(long, value_enum, value_name = "SIGN")]
    pub decimal: Option<Decimal>,
    /// The encoding of files without a byte-order mark, such as `windows-1251` or `shift_jis`
    #[arg(long, value_name = "NAME", value_parser = parse_encoding)]
    pub encoding: Option<&'static Encoding>,
    /// Take no row of a table for its header
    #[arg(long)]
    pub no_header: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[value(alias = "tsv")]
    Csv,
    #[value(alias = "ndjson")]
    Jsonl,
    Json,
}

/// One event as a file has it, and the line on which it starts.
pub enum Record<'a> {
    Json { bytes: &'a [u8], line: u64 },
    Cells { cells: Vec<Option<Cow<'a, str>>>, original: &'a [u8], line: u64 },
    Undecodable { message: String, original: &'a [u8], line: u64 },
}

pub enum Reader {
    Json(Json),
    Table(Box<Table>),
}

impl Dialect {
    pub fn format_of(&self, path: &Path) -> Result<Format> {
        match self.format.or_else(|| clap::ValueEnum::from_str(ending(path), true).ok()) {
            Some(format) => Ok(format),
            None if is_stdin(path) => Ok(Format::Jsonl),
            None => bail!("its name does not end in .csv, .tsv, .jsonl, .ndjson or .json; rename it, or add --format"),
        }
    }
}

impl Reader {
    /// `columns` are what a table is searched for.
    pub fn open(path: &Path, columns: Vec<Column>, dialect: &Dialect) -> Result<Self> {
        Self::new(Buffer::open(path, dialect.encoding)?, path, columns, dialect)
    }

    pub fn new(buffer: Buffer, path: &Path, columns: Vec<Column>, dialect: &Dialect) -> Result<Self> {
        Ok(match dialect.format_of(path)? {
            Format::Csv => Self::Table(Table::new(buffer, path, columns, dialect)?.into()),
            Format::Jsonl => Self::Json(Json::lines(buffer)),
            Format::Json => Self::Json(Json::any_shape(buffer)?),
        })
    }

    pub fn next(&mut self) -> Result<Option<Record<'_>>> {
        match self {
            Self::Json(json) => json.next(),
            Self::Table(table) => table.next(),
        }
    }

    /// Whether [`Self::next`] is sure not to wait for whoever writes the file.
    pub fn has_next(&self) -> bool {
        matches!(self, Self::Json(json) if json.has_next())
    }

    pub fn notes(&self) -> Vec<String> {
        match self {
            Self::Json(_) => Vec::new(),
            Self::Table(table) => table.notes(),
        }
    }
}

pub fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// What tells a file's format: `csv` of `a.csv`, and of `a.csv.gz` too.
fn ending(path: &Path) -> &str {
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    name.rsplit('.').take(name.matches('.').count()).find(|part| !part.eq_ignore_ascii_case("gz")).unwrap_or_default()
}

pub(crate) fn parse_separator(text: &str) -> Result<char, &'static str> {
    match text {
        "tab" | "\\t" => Ok('\t'),
        _ => text.parse().ok().filter(|sign| !"\"\r\n".contains(*sign)).ok_or("give one character, or `tab`"),
    }
}

pub(crate) fn parse_encoding(name: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(name.as_bytes()).ok_or("give a name such as utf-8, windows-1250 or gbk")
}
