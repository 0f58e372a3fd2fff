//! Sample events, from whichever format, as JSON objects.

use std::{
    collections::{HashMap, HashSet},
    io::Cursor,
    path::Path,
};

use anyhow::{Result, bail, ensure};
use penstock_connectors::reading::{
    Dialect, Format, Reader, Record,
    buffer::Buffer,
    table::{
        header,
        layout::{self, is_words},
        lines::Lines,
        numbers::{self, Decimal},
        row::Row,
        starts_with_total,
    },
};
use serde_json::{Map, Value};

use super::messages::{self, Packing};

/// Reading stops at whichever of these it reaches first.
#[derive(Clone, Copy)]
pub struct Limit {
    pub events: usize,
    pub bytes: usize,
}

#[derive(Default)]
pub struct Sample {
    pub events: Vec<Map<String, Value>>,
    pub unreadable: usize,
    pub is_table: bool,
    /// A last row of totals was left out.
    pub had_totals: bool,
    /// The units that a table states for its columns.
    pub units: HashMap<String, String>,
    /// Present if its records are not each a JSON object or a row.
    pub packing: Option<Packing>,
}

impl Sample {
    pub fn of_file(path: &Path, dialect: &Dialect, limit: Limit) -> Result<Self> {
        dialect.format_of(path)?;
        Self::of_content(Buffer::open(path, dialect.encoding)?, path, dialect, limit)
    }

    /// `name` only tells the format.
    pub fn of_content(buffer: Buffer, name: &Path, dialect: &Dialect, limit: Limit) -> Result<Self> {
        if dialect.format_of(name)? == Format::Csv {
            return Self::of_table(buffer, dialect, limit);
        }
        let mut reader = Reader::new(buffer, name, Vec::new(), dialect)?;
        let (mut sample, mut size) = (Self::default(), 0);
        while sample.events.len() + sample.unreadable < limit.events && size < limit.bytes {
            match reader.next()? {
                Some(Record::Json { bytes, .. }) => {
                    sample.add_json(bytes);
                    size += bytes.len();
                }
                Some(_) => sample.unreadable += 1,
                None => break,
            }
        }
        Ok(sample)
    }

    /// Of a topic's records.
    pub fn of_records(records: &[Vec<u8>], dialect: &Dialect, limit: Limit) -> Result<Self> {
        if let Some(sample) = messages::sample(records, limit.events).filter(|_| dialect.format.is_none()) {
            return Ok(sample);
        }
        let objects = records.iter().filter(|record| record.trim_ascii_start().starts_with(b"{")).count();
        if dialect.format.map_or(objects * 2 < records.len(), |format| format == Format::Csv) {
            let is_binary = |record: &&Vec<u8>| record.iter().any(|&byte| byte < b'\t');
            ensure!(
                records.iter().filter(is_binary).count() * 2 < records.len(),
                "it holds neither JSON nor CSV; for Avro, protobuf, Thrift or Sparkplug, declare the fields by the producer's schema"
            );
            let buffer = Buffer::new(Cursor::new(records.join(&b'\n')), dialect.encoding)?;
            return Self::of_table(buffer, &Dialect { no_header: true, ..dialect.clone() }, limit);
        }
        let mut sample = Self::default();
        records.iter().for_each(|record| sample.add_json(record));
        Ok(sample)
    }

    fn add_json(&mut self, bytes: &[u8]) {
        match serde_json::from_slice(bytes) {
            Ok(event) => self.events.push(event),
            Err(_) => self.unreadable += 1,
        }
    }

    fn of_table(buffer: Buffer, dialect: &Dialect, limit: Limit) -> Result<Self> {
        let mut lines = Lines::new(buffer);
        let layout = layout::of_unknown_columns(layout::cuts(&mut lines, dialect)?, dialect);
        let mut sample = Self { is_table: true, ..Self::default() };
        let names = sample.name_columns(layout.header(), layout.width())?;
        let units = layout.body().first().filter(|row| {
            let has_numbers = layout.body().get(1).is_some_and(|next| !is_words(next));
            layout.has_header && has_numbers && header::is_row_of_units(row, row.cells())
        });
        for (name, unit) in names.iter().zip(units.into_iter().flat_map(Row::cells)) {
            sample.note_unit(name, unit);
        }
        let first_line = layout.body().get(usize::from(units.is_some())).map_or(u64::MAX, |row| row.line);
        let decimal = dialect.decimal.or_else(|| numbers::majority(layout.body().iter().flat_map(Row::cells)));
        let (mut row, mut size, mut ends_in_totals) = (Row::default(), 0, false);
        while sample.events.len() + sample.unreadable < limit.events && size < limit.bytes {
            if !row.read(&mut lines, layout.cut.separator)? {
                sample.had_totals = ends_in_totals && sample.events.pop().is_some();
                break;
            }
            size += row.original.len() + names.len();
            if row.line < first_line || layout.header().is_some_and(|header| header.cells().eq(row.cells())) {
                continue;
            }
            ends_in_totals = names.len() > 1 && row.fits(names.len()) && starts_with_total(&row);
            let cells = names.iter().zip(row.cells()).filter(|(name, _)| !name.is_empty());
            match row.fits(names.len()) {
                true => sample.events.push(cells.map(|(name, cell)| (name.clone(), value(cell, decimal))).collect()),
                false => sample.unreadable += 1,
            }
        }
        // A column that is empty in the first row still has its place.
        if let Some(first) = sample.events.first_mut() {
            let named = names.iter().filter(|name| !name.is_empty());
            *first = named.map(|name| (name.clone(), first.get(name).cloned().unwrap_or_default())).collect();
        }
        Ok(sample)
    }

    fn name_columns(&mut self, header: Option<&Row>, width: usize) -> Result<Vec<String>> {
        let Some(header) = header else { return Ok((1..=width).map(|number| format!("column{number}")).collect()) };
        let mut uses = HashMap::new();
        header.cells().for_each(|cell| *uses.entry(header::split_unit(cell).0).or_insert(0) += 1);
        let (mut names, mut seen) = (Vec::new(), HashSet::new());
        for cell in header.cells() {
            let (bare, unit) = header::split_unit(cell);
            let name = if unit.is_some_and(header::is_unit) && uses.get(bare) == Some(&1) { bare } else { cell };
            if !name.is_empty() && !seen.insert(name) {
                bail!("the header on line {} has `{name}` twice; rename one, or add --no-header", header.line);
            }
            self.note_unit(name, unit.unwrap_or_default());
            names.push(name.to_owned());
        }
        Ok(names)
    }

    fn note_unit(&mut self, name: &str, stated: &str) {
        self.units.extend(header::unit_readings(stated).first().map(|unit| (name.into(), unit.to_string())));
    }
}

/// A cell as the JSON value that it looks like. Digits behind a zero, as in 007, are a code and not a number.
fn value(cell: &str, decimal: Option<Decimal>) -> Value {
    let plain = decimal.unwrap_or(Decimal::Point).read(cell).or_else(|| numbers::evidence(cell)?.read(cell));
    let is_code = matches!(cell.as_bytes(), [b'0', b'0'..=b'9', ..]);
    let number = plain.filter(|_| !is_code).and_then(|plain| match plain.parse::<i64>() {
        Ok(whole) => Some(whole.into()),
        Err(_) => plain.parse().ok().filter(|_| plain.contains(['.', 'e', 'E'])).and_then(serde_json::Number::from_f64),
    });
    match (number, cell.to_ascii_lowercase().parse()) {
        _ if cell.is_empty() => Value::Null,
        (Some(number), _) => Value::Number(number),
        (None, Ok(truth)) => Value::Bool(truth),
        (None, Err(_)) => cell.into(),
    }
}
