//! Files whose events are found by their stream's fields: XML, Avro, Turtle and JSON-LD.

use std::{
    io::{Cursor, Read},
    path::Path,
};

use anyhow::{Error, Result};
use penstock_connectors::reading::{Reader, buffer::Buffer, json::Json};
use penstock_model::schema::Field;
use penstock_runtime::formats::files::{self, LARGEST_FILE};

pub fn format_of(path: &Path) -> Option<&'static str> {
    Some(match path.extension()?.to_ascii_lowercase().to_str()? {
        "xml" => "xml",
        "avro" => "avro",
        "ttl" | "nt" => "turtle",
        "jsonld" => "jsonld",
        _ => return None,
    })
}

pub fn open(bytes: impl Read, format: &str, fields: &[Field]) -> Result<Reader> {
    let mut file = Vec::new();
    bytes.take(LARGEST_FILE as u64 + 1).read_to_end(&mut file)?;
    let lines = files::to_json_lines(format, fields, &file).map_err(Error::msg)?;
    Ok(Reader::Json(Json::lines(Buffer::new(Cursor::new(lines), None)?)))
}
