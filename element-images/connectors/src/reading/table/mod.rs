//! Reads CSV and its kin as people save them.

pub mod header;
pub mod layout;
pub mod lines;
pub mod numbers;
pub mod row;

use std::{
    borrow::Cow,
    collections::HashSet,
    path::{Path, PathBuf},
};

use anyhow::{Result, bail};
use indexmap::IndexSet;
pub use penstock_runtime::local::Column;

use self::{
    layout::{Cut, Layout},
    lines::Lines,
    numbers::Decimal,
    row::Row,
};
use super::{Dialect, Record, buffer::Buffer, ending};
use crate::reading::words::{counted, listed};

/// Whether a table's last row is one of totals, and no event.
pub fn starts_with_total(row: &Row) -> bool {
    const WORDS: [&str; 8] = ["total", "totals", "grand total", "sum", "summe", "gesamt", "totaal", "totale"];
    let first = row.cell(0).unwrap_or_default().trim_end_matches(':');
    WORDS.iter().any(|word| first.eq_ignore_ascii_case(word))
}

pub struct Table {
    path: PathBuf,
    dialect: Dialect,
    columns: Vec<Column>,
    lines: Lines,
    row: Row,
    separator: char,
    width: usize,
    /// For each column, its place in a row.
    places: Vec<Option<usize>>,
    /// For each column, its decimal sign, once that is known.
    decimals: Vec<Option<Decimal>>,
    header_names: HashSet<String>,
    is_below_header: bool,
    notes: IndexSet<String>,
    /// The names in the header that are no field's.
    pub undeclared: Vec<String>,
}

impl Table {
    pub fn new(buffer: Buffer, path: &Path, columns: Vec<Column>, dialect: &Dialect) -> Result<Self> {
        let mut lines = Lines::new(buffer);
        let mut cuts = layout::cuts(&mut lines, dialect)?;
        let has_tabs = |cut: &Cut| cut.separator == '\t' && cut.rows.iter().any(|row| row.length() > 1);
        if ending(path).eq_ignore_ascii_case("tsv") && cuts.iter().any(has_tabs) {
            cuts.retain(has_tabs);
        }
        let layout = layout::of_columns(cuts, &columns, dialect)?;
        let mut table = Self {
            path: path.into(),
            dialect: dialect.clone(),
            lines: if layout.is_some() { lines } else { Lines::default() },
            row: Row::default(),
            separator: ',',
            width: 0,
            places: Vec::new(),
            decimals: Vec::new(),
            header_names: HashSet::new(),
            is_below_header: false,
            undeclared: Vec::new(),
            notes: IndexSet::new(),
            columns,
        };
        if let Some(layout) = layout {
            table.adopt(&layout)?;
        }
        Ok(table)
    }

    fn adopt(&mut self, layout: &Layout) -> Result<()> {
        self.separator = layout.cut.separator;
        for _ in 0..layout.titles + usize::from(layout.has_header) {
            self.row.read(&mut self.lines, self.separator)?;
        }
        if layout.titles > 0 {
            self.notes.insert(format!("passed over {} above the table", counted(layout.titles, "row")));
        }
        if layout.has_header {
            self.adopt_header()?;
            let taken: HashSet<_> = self.places.iter().flatten().collect();
            let others =
                self.row.cells().enumerate().filter(|(place, name)| !taken.contains(place) && !name.is_empty());
            self.undeclared = others.map(|(_, name)| name.into()).collect();
            if !self.undeclared.is_empty() {
                self.notes.insert(format!("drift: the stream does not declare {}", listed(&self.undeclared)));
            }
        } else {
            let mut next = 0..;
            self.places = self.columns.iter().map(|c| c.former_of.is_none().then(|| next.next()).flatten()).collect();
            self.width = next.start;
            // An old event has the field in the same place, whatever it was called then.
            for (index, column) in self.columns.iter().enumerate() {
                if let Some(current) = column.former_of {
                    self.places[index] = self.places.get(current).copied().flatten();
                }
            }
            self.notes.insert("no header; columns go by the order of the stream's fields".into());
        }
        let width = self.width;
        let cells = |place: usize| {
            layout.body().iter().filter(move |row| row.fits(width)).filter_map(move |row| row.cell(place))
        };
        let of_file = numbers::majority(self.number_places().flat_map(cells));
        let of_column = |place: &Option<usize>| numbers::majority(place.iter().copied().flat_map(cells));
        self.decimals =
            self.places.iter().map(|place| self.dialect.decimal.or_else(|| of_column(place)).or(of_file)).collect();
        Ok(())
    }

    fn adopt_header(&mut self) -> Result<()> {
        self.places = header::places(&self.row, &self.columns)?;
        self.width = self.row.width();
        self.header_names = self.row.cells().map(Into::into).collect();
        self.is_below_header = true;
        Ok(())
    }

    /// What a user should know of how the file was read.
    pub fn notes(&self) -> Vec<String> {
        let encoding = self.lines.first_windows_line.map(|line| format!("read as Windows-1252, for line {line}"));
        let has_comma = |(column, decimal): (&Column, _)| column.r#type.is_number() && decimal == &Some(Decimal::Comma);
        let decimal =
            self.columns.iter().zip(&self.decimals).any(has_comma).then(|| "read with a decimal comma".into());
        encoding.into_iter().chain(decimal).chain(self.notes.clone()).collect()
    }

    pub fn next(&mut self) -> Result<Option<Record<'_>>> {
        loop {
            if !self.row.read(&mut self.lines, self.separator)? {
                return Ok(None);
            }
            if self.is_repeated_header() {
                self.adopt_header()?;
                self.notes.insert("passed over a repeated header".into());
            } else if !(std::mem::take(&mut self.is_below_header) && self.take_units()?) {
                break;
            }
        }
        let flaw = self.flaw()?;
        if flaw.is_none() && self.decimals.contains(&None) {
            self.settle_decimals()?;
        }
        let (original, line) = (self.row.original.as_bytes(), self.row.line);
        let cells = flaw.map_or_else(|| (0..self.columns.len()).map(|index| self.cell(index)).collect(), Err);
        Ok(Some(match cells {
            Ok(cells) => Record::Cells { cells, original, line },
            Err(message) => Record::Undecodable { message, original, line },
        }))
    }

    /// Exports that were joined end to end repeat the header, perhaps in another order.
    fn is_repeated_header(&self) -> bool {
        self.row.cells().all(|cell| self.header_names.contains(cell))
            && self.row.cells().collect::<HashSet<_>>().len() == self.header_names.len()
            && self.row.width() > 0
    }

    /// Whether the row states units. Fails if they are not the stream's.
    fn take_units(&mut self) -> Result<bool> {
        let numbers = self.columns.iter().zip(&self.places).filter(|(column, _)| column.r#type.is_number());
        let stated: Vec<_> = numbers.filter_map(|(column, place)| Some((column, self.row.cell((*place)?)?))).collect();
        if !header::is_row_of_units(&self.row, stated.iter().map(|&(_, cell)| cell)) {
            return Ok(false);
        }
        for (column, unit) in stated.iter().filter(|(column, _)| column.used) {
            header::check_unit(column, unit, self.row.line)?;
        }
        self.notes.insert("passed over a row of units".into());
        Ok(true)
    }

    /// Why the row as a whole is no event.
    fn flaw(&mut self) -> Result<Option<String>> {
        let (cells, width, separator) = (self.row.length(), self.width, self.separator);
        let last_used = self.columns.iter().zip(&self.places).filter(|(c, _)| c.needed).filter_map(|(_, p)| *p).max();
        Ok(if self.row.damage.is_some() {
            self.row.damage.clone()
        } else if self.row.width() > width {
            Some(format!("it has {cells} cells and the table {width}; quote a cell that holds {separator:?}"))
        } else if last_used.is_some_and(|last| last >= cells) {
            Some(format!("it has only {} of the table's {width}", counted(cells, "cell")))
        } else if width > 1 && starts_with_total(&self.row) && self.is_last_row()? {
            Some("it is the last row and looks like a row of totals".into())
        } else {
            None
        })
    }

    fn is_last_row(&mut self) -> Result<bool> {
        const MAX_EMPTY_LINES: usize = 1_000;
        for index in 0..MAX_EMPTY_LINES {
            match self.lines.peek(index)? {
                Some(line) if line.text.chars().all(|c| c == self.separator || c.is_whitespace()) => {}
                next => return Ok(next.is_none()),
            }
        }
        Ok(true)
    }

    /// A cell in the form that the runtime reads.
    fn cell(&self, index: usize) -> Result<Option<Cow<'_, str>>, String> {
        let (column, decimal) = (&self.columns[index], self.decimals[index].unwrap_or(Decimal::Point));
        let Some(cell) = self.places[index].and_then(|place| self.row.cell(place)) else { return Ok(None) };
        if !column.used || !column.r#type.is_number() {
            return Ok(Some(cell.into()));
        }
        match decimal.read(cell) {
            None if decimal.other().read(cell).is_some() => {
                Err(format!("`{}` is `{cell}`, but the numbers of that column have a decimal {decimal}", column.name))
            }
            plain => Ok(plain.or(Some(cell.into()))),
        }
    }

    /// Finds the decimal sign of each column for which this row is the first where it matters.
    fn settle_decimals(&mut self) -> Result<()> {
        for (index, column) in self.columns.iter().enumerate() {
            let cell = self.places[index].and_then(|place| self.row.cell(place)).unwrap_or_default();
            let matters = column.used && column.r#type.is_number() && cell.contains(['.', ',']);
            if self.decimals[index].is_none() && matters && numbers::is_number(cell) {
                let decimal = numbers::evidence(cell).map_or_else(|| self.resolve(column, cell), Ok)?;
                self.decimals.iter_mut().for_each(|each| _ = each.get_or_insert(decimal));
            }
        }
        Ok(())
    }

    /// The sign of a number such as 1.234, which is a number with either.
    fn resolve(&self, column: &Column, cell: &str) -> Result<Decimal> {
        // Where the comma is the decimal sign, spreadsheets separate cells by semicolons.
        let usual = (!cell.contains(',') && self.separator != ';').then_some(Decimal::Point);
        let shown = if usual.is_some() && self.separator == ',' { None } else { self.search_decimal()? };
        let Some(decimal) = shown.or(usual) else {
            let [point, comma] = [Decimal::Point, Decimal::Comma].map(|sign| sign.read(cell).unwrap_or_default());
            bail!(
                "on line {}, `{}` is `{cell}`, and no other number shows what the sign in it means\n\
                 Add --decimal point to read it as {point}, or --decimal comma to read it as {comma}.",
                self.row.line,
                column.name,
            );
        };
        Ok(decimal)
    }

    /// Reads the file once more, up to the first number that shows the decimal sign.
    fn search_decimal(&self) -> Result<Option<Decimal>> {
        if !self.path.is_file() {
            return Ok(None);
        }
        let mut lines = Lines::new(Buffer::open(&self.path, self.dialect.encoding)?);
        let mut row = Row::default();
        while row.read(&mut lines, self.separator)? {
            let found = self.number_places().filter_map(|place| row.cell(place)).find_map(numbers::evidence);
            if found.is_some() && row.line >= self.row.line {
                return Ok(found);
            }
        }
        Ok(None)
    }

    fn number_places(&self) -> impl Iterator<Item = usize> {
        self.columns.iter().zip(&self.places).filter(|(column, _)| column.r#type.is_number()).filter_map(|(_, p)| *p)
    }
}
