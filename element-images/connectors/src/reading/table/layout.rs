//! Works out from a table's first rows what separates its cells, where its data starts, and which column is which.

use std::{cmp::Reverse, collections::BTreeMap};

use anyhow::{Result, bail};
use penstock_model::schema::FieldType;

use super::{
    Column, header,
    lines::Lines,
    numbers::is_number,
    row::{self, Row},
};
use crate::reading::{
    Dialect,
    words::{counted, listed, nearest},
};

const SEPARATORS: [char; 4] = [',', '\t', ';', '|'];
/// How far down a header is looked for.
const MAX_TITLE_ROWS: usize = 100;

/// The first rows of a table, as one separator cuts them.
pub struct Cut {
    pub separator: char,
    pub rows: Vec<Row>,
}

pub struct Layout {
    pub cut: Cut,
    /// The number of rows above the header, or above the data if there is none.
    pub titles: usize,
    pub has_header: bool,
}

/// The table as each separator that it may have would cut it.
pub fn cuts(lines: &mut Lines, dialect: &Dialect) -> Result<Vec<Cut>> {
    let declared = lines.peek(0)?.and_then(|line| {
        let (key, rest) = line.text.trim_matches('"').split_at_checked(4)?;
        rest.chars().next().filter(|&sign| key.eq_ignore_ascii_case("sep=") && rest.chars().all(|c| c == sign))
    });
    if declared.is_some() {
        lines.next()?;
    }
    let separators = dialect.separator.or(declared).map_or(SEPARATORS.to_vec(), |only| vec![only]);
    separators.into_iter().map(|separator| Ok(Cut { separator, rows: row::sample(lines, separator)? })).collect()
}

/// The layout in which the table holds these columns; `None` if it holds nothing.
pub fn of_columns(mut cuts: Vec<Cut>, columns: &[Column], dialect: &Dialect) -> Result<Option<Layout>> {
    if cuts.iter().any(|cut| cut.rows.is_empty()) {
        return Ok(None);
    }
    let declared: Vec<_> = columns.iter().filter(|column| column.former_of.is_none()).collect();
    if !dialect.no_header {
        let headers = cuts.iter().enumerate().filter_map(|(index, cut)| {
            let (named, Reverse(titles)) = cut.best_header(columns, &declared)?;
            let width = cut.rows[titles].width();
            Some((named, cut.rows[titles..].iter().filter(|row| row.fits(width)).count(), Reverse(index), titles))
        });
        if let Some((_, _, Reverse(index), titles)) = headers.max() {
            let cut = cuts.swap_remove(index);
            if let Some(event) = cut.rows[..titles].iter().find(|row| is_surely_event(row, &declared)) {
                let (event, header) = (event.line, cut.rows[titles].line);
                bail!("line {event} looks like an event, but the header is on line {header}; move the header up");
            }
            return Ok(Some(Layout { cut, titles, has_header: true }));
        }
    }
    without_header(cuts, &declared, dialect).map(Some)
}

fn without_header(mut cuts: Vec<Cut>, declared: &[&Column], dialect: &Dialect) -> Result<Layout> {
    let score = |cut: &Cut| cut.rows.iter().filter_map(|row| fitting_cells(row, declared)).sum::<usize>();
    cuts.sort_by_cached_key(|cut| Reverse(score(cut)));
    if let [best, second, ..] = &cuts[..]
        && score(best) > 0
        && score(best) == score(second)
        && !best.rows.iter().zip(&second.rows).all(|(one, other)| one.cells().eq(other.cells()))
    {
        let (one, other) = (best.separator, second.separator);
        bail!("its cells may be separated by {one:?} or by {other:?}; say which with --separator");
    }
    let Some(first_event) = cuts[0].rows.iter().position(|row| fitting_cells(row, declared).is_some()) else {
        let layout = of_unknown_columns(cuts, dialect);
        let width = layout.width();
        if !layout.has_header && width != declared.len() {
            bail!(
                "it has no header and {}, but the stream declares {}: {}\nAdd a header that names the columns.",
                counted(width, "column"),
                counted(declared.len(), "field"),
                listed(declared.iter().map(|column| &column.name)),
            );
        }
        return Ok(layout);
    };
    let cut = cuts.swap_remove(0);
    // A full row of words above the data, or a near miss among words, is a header that names other fields.
    let is_other_header = |(index, row): (usize, &Row)| {
        let is_near_miss = |column: &&Column| nearest(&column.name, row.cells()).is_some();
        is_words(row) && row.width() >= declared.len() && (index < first_event || declared.iter().any(is_near_miss))
    };
    let header = cut.rows[..=first_event].iter().enumerate().position(is_other_header).filter(|_| !dialect.no_header);
    let is_title = |row: &&Row| row.width() < declared.len() && (is_words(row) || row.original.starts_with('#'));
    let titles = header.unwrap_or_else(|| cut.rows[..first_event].iter().take_while(is_title).count());
    Ok(Layout { cut, titles, has_header: header.is_some() })
}

/// The layout that the table shows by its shape alone.
pub fn of_unknown_columns(mut cuts: Vec<Cut>, dialect: &Dialect) -> Layout {
    // Of equals the comma comes last, since it also stands inside numbers. Where it stands only there, it loses.
    cuts.sort_by_cached_key(|cut| {
        let (rows, width) = cut.usual_width();
        let splits_numbers = cut.rows.iter().skip(1).all(|row| is_number(&row.original)) && cut.rows.len() > rows;
        (Reverse(if width > 1 && !splits_numbers { rows } else { 0 }), cut.separator == ',')
    });
    let cut = cuts.swap_remove(0);
    let (_, width) = cut.usual_width();
    let first_value = cut.rows.iter().position(|row| row.fits(width) && !is_words(row));
    let above = cut.rows.iter().take(first_value.unwrap_or(MAX_TITLE_ROWS)).enumerate();
    let fullest = above.map(|(index, row)| (row.cells().filter(|cell| !cell.is_empty()).count(), Reverse(index))).max();
    let header = fullest.filter(|&(names, _)| names * 2 > width && !dialect.no_header).map(|(_, Reverse(index))| index);
    Layout { cut, titles: header.or(first_value).unwrap_or(0), has_header: header.is_some() }
}

impl Layout {
    pub fn header(&self) -> Option<&Row> {
        self.cut.rows.get(self.titles).filter(|_| self.has_header)
    }

    /// The sampled rows below the header.
    pub fn body(&self) -> &[Row] {
        self.cut.rows.get(self.titles + usize::from(self.has_header)..).unwrap_or_default()
    }

    pub fn width(&self) -> usize {
        self.header().map_or_else(|| self.cut.usual_width().1, Row::width)
    }
}

impl Cut {
    /// How many columns the best candidate for a header names, and its place.
    fn best_header(&self, columns: &[Column], declared: &[&Column]) -> Option<(usize, Reverse<usize>)> {
        let mut is_below_data = false;
        let candidates = self.rows.iter().take(MAX_TITLE_ROWS).enumerate().filter_map(|(index, row)| {
            let found = header::matches(row, columns);
            let named = found.iter().filter(|places| !places.is_empty()).count();
            // In an event, a text may well equal the name of its field.
            let can_name = |column: &Column| column.r#type != FieldType::String || !is_surely_event(row, declared);
            let has_own_name =
                declared.iter().zip(row.cells()).any(|(column, cell)| column.name == cell && can_name(column));
            let is_data = !has_own_name && fitting_cells(row, declared).is_some_and(|_| !is_words(row));
            let is_complete = header::missing(columns, &found).is_empty();
            let is_header = named >= declared.len() || (!is_data && (is_complete || !is_below_data));
            is_below_data |= is_data;
            (named > 0 && is_header).then_some((named, Reverse(index)))
        });
        candidates.max()
    }

    /// The most rows that have one number of cells, and that number.
    fn usual_width(&self) -> (usize, usize) {
        let mut rows_of_width = BTreeMap::new();
        for row in &self.rows {
            *rows_of_width.entry(row.length()).or_insert(0) += 1;
        }
        let (rows, length) = rows_of_width.into_iter().map(|(length, rows)| (rows, length)).max().unwrap_or_default();
        (rows, self.rows.iter().filter(|row| row.length() == length).map(Row::width).max().unwrap_or(0))
    }
}

/// If the row can be an event with its cells in declared order: how many of them look right.
fn fitting_cells(row: &Row, declared: &[&Column]) -> Option<usize> {
    let verdicts = || declared.iter().zip(row.cells()).filter_map(|(column, cell)| looks_like(cell, column.r#type));
    let right = verdicts().filter(|&is_right| is_right).count();
    let has_only_text = declared.iter().all(|column| column.r#type == FieldType::String);
    (row.fits(declared.len()) && (right > 0 || has_only_text)).then_some(right.max(1))
}

/// A label and one value, as in `Rows,120`, are more likely a detail of the export.
fn is_surely_event(row: &Row, declared: &[&Column]) -> bool {
    let typed = declared.iter().filter(|column| column.r#type != FieldType::String).count();
    typed > 1 && fitting_cells(row, declared) == Some(typed)
}

/// `None` for a type that any text may have.
fn looks_like(cell: &str, r#type: FieldType) -> Option<bool> {
    Some(match r#type {
        FieldType::String => return None,
        FieldType::Integer | FieldType::Float => is_number(cell),
        FieldType::Boolean => ["true", "false", "0", "1"].iter().any(|word| cell.eq_ignore_ascii_case(word)),
        FieldType::Timestamp => is_number(cell) || cell.bytes().filter(u8::is_ascii_digit).count() > 4,
        FieldType::Object | FieldType::List => cell.starts_with(['{', '[']),
    })
}

/// Whether no cell holds a number, a time or a truth value.
pub fn is_words(row: &Row) -> bool {
    let is_time = |cell: &str| cell.starts_with(|c: char| c.is_ascii_digit()) && cell.contains([':', '-', '/']);
    !row.cells().any(|cell| is_number(cell) || is_time(cell) || looks_like(cell, FieldType::Boolean) == Some(true))
}
