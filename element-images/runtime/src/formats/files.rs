//! Files of many events, in the formats in which those are usual.

use penstock_model::schema::Field;

use super::{
    avro,
    rdf::{self, Predicates},
    shape::Shape,
    transcript::{Done, Transcript},
    xml,
};

/// A file is read whole.
pub const LARGEST_FILE: usize = 64 << 20;
const MOST_JSON: usize = 1 << 30;

/// The events so far.
pub(super) struct Lines {
    json: Vec<u8>,
    limit: usize,
}

impl Lines {
    /// Adds the event that `read` finds in so many bytes.
    pub fn add(&mut self, size: usize, read: impl FnOnce(&mut Transcript<'_>) -> Done) -> Done {
        Transcript::of(size, &mut self.json, |json| read(json))?;
        self.json.push(b'\n');
        if self.json.len() > self.limit { Err("it expands to too much; split it".to_owned()) } else { Ok(()) }
    }
}

/// The events of a file in `avro`, `xml`, `jsonld` or `turtle`, as JSON lines.
pub fn to_json_lines(format: &str, fields: &[Field], file: &[u8]) -> Result<Vec<u8>, String> {
    if file.len() > LARGEST_FILE {
        return Err(format!(
            "it has more than the {} MiB that a file in {format} may have; split it",
            LARGEST_FILE >> 20
        ));
    }
    let event = &Shape::of_event(fields);
    // A compressed block of like events can honestly grow many thousandfold.
    let mut lines = Lines { json: Vec::new(), limit: MOST_JSON.min((16 << 20) + (file.len() << 12)) };
    let (size, text) = (file.len(), || encoding_rs::UTF_8.decode(file));
    match format {
        "avro" => avro::container::read(file, event, &mut lines)?,
        "xml" => xml::read_file(file, event, &mut lines)?,
        _ => {
            let (text, _, false) = text() else { return Err("it is not UTF-8 text".to_owned()) };
            let parse = if format == "turtle" { rdf::parse_turtle } else { rdf::parse_jsonld };
            parse(text.as_bytes(), lines.limit)?.read_file(size, event, &Predicates::of(event), &mut lines)?;
        }
    }
    Ok(lines.json)
}
