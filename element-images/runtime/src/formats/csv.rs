//! CSV records on a topic: one row each, with the declared fields in their order and no header.

use penstock_model::schema::{self, Field, FieldType};
use penstock_sdk::{Slot, Value};

use smallvec::SmallVec;

use super::{
    json::{self, ValueEncoder},
    scan,
};

pub type Cells<'a> = SmallVec<[Option<&'a str>; 24]>;

/// Splits records into cells.
pub struct Splitter {
    reader: csv_core::Reader,
    text: Vec<u8>,
    ends: Vec<usize>,
}

impl Splitter {
    pub fn new(width: usize) -> Self {
        Self { reader: csv_core::Reader::new(), text: Vec::new(), ends: vec![0; width] }
    }

    /// Fails unless the record is one row with a cell for each field, since a shifted cell would be misread.
    pub fn split<'a>(&'a mut self, record: &'a [u8], cells: &mut Cells<'a>) -> Result<(), String> {
        if split_quickly(record, cells).is_none() || cells.len() != self.ends.len() {
            *cells = self.split_plainly(record)?.into_iter().map(Some).collect();
        }
        Ok(())
    }

    fn split_plainly(&mut self, record: &[u8]) -> Result<Vec<&str>, String> {
        use csv_core::ReadRecordResult::{InputEmpty, OutputEndsFull};

        let width = self.ends.len();
        self.reader.reset();
        self.text.resize(record.len() + 1, 0);
        let (mut result, read, written, mut cells) = self.reader.read_record(record, &mut self.text, &mut self.ends);
        if result == InputEmpty {
            let (last, _, _, more) = self.reader.read_record(&[], &mut self.text[written..], &mut self.ends[cells..]);
            (result, cells) = (last, cells + more);
        }
        if result == OutputEndsFull {
            return Err(format!("the row has more cells than the stream's {width} fields"));
        } else if cells != width {
            return Err(format!("the row has {cells} cells, but the stream has {width} fields"));
        } else if !record[read..].trim_ascii().is_empty() {
            return Err("the record holds several rows; send each as a record of its own, or write `message: {events: payload}`".to_owned());
        }
        let starts = [0].into_iter().chain(self.ends.iter().copied());
        let cells = starts.zip(&self.ends).map(|(start, end)| str::from_utf8(&self.text[start..*end]));
        cells.collect::<Result<_, _>>().map_err(|_| "it is not UTF-8 text".to_owned())
    }
}

/// Splits a row that has no quotes and no line break.
fn split_quickly<'a>(record: &'a [u8], cells: &mut Cells<'a>) -> Option<()> {
    let is_simple = |row: &&str| {
        !row.is_empty() && !row.starts_with('\u{feff}') && memchr::memchr3(b'"', b'\r', b'\n', record).is_none()
    };
    let mut rest = str::from_utf8(record).ok().filter(is_simple)?;
    loop {
        let (cell, after) = rest.split_at_checked(scan::before(b',', rest.as_bytes()))?;
        cells.push(Some(cell));
        let Some(after) = after.get(1..) else { return Some(()) };
        rest = after;
    }
}

/// Turns a row into a JSON object of texts.
pub(super) struct Transcoder {
    fields: Vec<Field>,
    splitter: Splitter,
}

impl Transcoder {
    pub fn new(fields: &[Field]) -> Self {
        Self { fields: fields.to_vec(), splitter: Splitter::new(width(fields)) }
    }

    pub fn transcode(&mut self, record: &[u8], out: &mut Vec<u8>) -> Result<(), String> {
        let mut cells = Cells::new();
        self.splitter.split(record, &mut cells)?;
        write_cells(&self.fields, &cells, out);
        Ok(())
    }
}

fn width(fields: &[Field]) -> usize {
    fields.iter().map(|field| if field.r#type == FieldType::Object { width(&field.fields) } else { 1 }).sum()
}

fn write_cells(fields: &[Field], mut cells: &[Option<&str>], out: &mut Vec<u8>) {
    let members = fields.iter().flat_map(|field| {
        let own = cells.split_off(..width(std::slice::from_ref(field))).unwrap_or_default();
        // A field keeps its place in the row under any name.
        let former = field.was.iter().filter_map(|was| was.name.as_ref());
        former.chain([&field.name]).map(move |name| (field, name, own))
    });
    json::write_between(b"{}", members, out, |(field, name, own), out| {
        json::write_text(name, out);
        out.push(b':');
        if field.r#type != FieldType::Object {
            json::write_text(own.first().copied().flatten().unwrap_or_default(), out);
        } else if field.optional && own.iter().flatten().all(|cell| cell.is_empty()) {
            out.extend_from_slice(b"null");
        } else {
            write_cells(&field.fields, own, out);
        }
    });
}

/// Writes events as rows. An object's fields get a cell each, and a list is JSON in one cell.
pub struct Encoder {
    columns: Vec<(Slot, ValueEncoder)>,
}

impl Encoder {
    pub fn new(fields: &[Field]) -> Self {
        let leaves = schema::walk(fields).into_iter().filter(|(_, field)| field.r#type != FieldType::Object);
        let column = |(name, field): (String, &Field)| Some((Slot::find(fields, &name)?, ValueEncoder::new(field)));
        Self { columns: leaves.filter_map(column).collect() }
    }

    pub fn encode(&self, values: &[Value], out: &mut Vec<u8>) {
        for (index, (slot, encoder)) in self.columns.iter().enumerate() {
            if index > 0 {
                out.push(b',');
            }
            let start = out.len();
            encoder.encode_bare(slot.of(values), out);
            if out[start..].iter().any(|byte| b",\"\r\n".contains(byte)) {
                let cell = out.split_off(start);
                out.push(b'"');
                out.extend(cell.into_iter().flat_map(|byte| std::iter::repeat_n(byte, 1 + usize::from(byte == b'"'))));
                out.push(b'"');
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_written_row_splits_into_the_same_cells() {
        let cells = ["plain", "a,\"b\"\nc", ""];
        let fields = ["x", "y", "z"].map(|name| Field::new(name, FieldType::String));
        let mut row = Vec::new();
        Encoder::new(&fields).encode(&cells.map(Value::from), &mut row);
        assert_eq!(Splitter::new(3).split_plainly(&row).unwrap(), cells);
    }

    #[test]
    fn a_record_is_one_row_of_the_right_width() {
        let mut splitter = Splitter::new(2);
        for record in ["", "1", "1,2,3", "1,2,", "1,2\n3,4"] {
            assert!(splitter.split(record.as_bytes(), &mut Cells::new()).is_err(), "{record}");
        }
        assert_eq!(splitter.split_plainly(b"1,2\r\n").unwrap(), ["1", "2"]);
    }

    #[test]
    fn what_is_split_quickly_is_split_as_the_plain_way_would() {
        let (mut random, mut splitter) = (fastrand::Rng::with_seed(1), Splitter::new(3));
        for _ in 0..20_000 {
            let pieces = [",", ",", ",", "1.5", "long enough", "-", "é", " ", "\"", "\n", "\u{feff}"];
            let record: String = (0..random.u8(..8)).filter_map(|_| random.choice(pieces)).collect();
            let plain = splitter.split_plainly(record.as_bytes()).map(|cells| cells.join("|"));
            let mut cells = Cells::new();
            let split = splitter.split(record.as_bytes(), &mut cells);
            assert_eq!(split.map(|()| Vec::from_iter(cells.iter().flatten().copied()).join("|")), plain);
        }
    }
}
