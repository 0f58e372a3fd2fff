//! Splits lines into cells.
//!
//! The `csv` crate lets one unclosed quote swallow the rest of a file, and takes no quote that follows a space.
//! Here an unclosed quote costs one line.

use std::ops::Range;

use anyhow::Result;

use super::lines::Lines;
use crate::reading::buffer::MAX_RECORD_BYTES;

/// The lines that the quoted cells of one row may add to it.
pub const MAX_QUOTED_LINES: usize = 1_000;

#[derive(Clone, Debug, Default)]
pub struct Row {
    /// As the file has it.
    pub original: String,
    pub line: u64,
    /// Why it cannot be used.
    pub damage: Option<String>,
    /// All cells, end to end.
    text: String,
    cells: Vec<Range<usize>>,
}

/// What is left open at the end of a line.
#[derive(PartialEq)]
enum Ending {
    Complete,
    InQuotes,
    /// Text follows a closing quote, so the quotes did not enclose a cell.
    StrayQuote,
}

impl Row {
    /// Becomes the next row that has anything in it; false at the end of the file.
    pub fn read(&mut self, lines: &mut Lines, separator: char) -> Result<bool> {
        while let Some(line) = lines.next()? {
            self.text.clear();
            self.cells.clear();
            let mut ending = self.split(&line.text, separator, false);
            (self.original, self.line, self.damage) = (line.text, line.number, line.damage);
            if ending == Ending::InQuotes {
                ending = self.continue_quotes(lines, separator)?;
            }
            if ending != Ending::Complete {
                self.damage.get_or_insert_with(|| {
                    "a quote in it is not closed at the end of its cell; inside quotes, write a quote twice".into()
                });
            }
            if self.width() > 0 || self.damage.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn cell(&self, index: usize) -> Option<&str> {
        self.cells.get(index).map(|range| &self.text[range.clone()])
    }

    /// Its cells up to the last that is not empty.
    pub fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.width()).filter_map(|index| self.cell(index))
    }

    /// The number of cells up to the last that is not empty.
    pub fn width(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    /// The number of cells, empty ones included.
    pub fn length(&self) -> usize {
        self.cells.len()
    }

    /// Whether it has this many cells, trailing separators aside.
    pub fn fits(&self, width: usize) -> bool {
        self.damage.is_none() && (self.width()..=self.length()).contains(&width)
    }

    /// Takes the following lines into the row, but only if they close its quotes properly.
    fn continue_quotes(&mut self, lines: &mut Lines, separator: char) -> Result<Ending> {
        let (mut count, mut ending) = (0, Ending::InQuotes);
        while ending == Ending::InQuotes && count < MAX_QUOTED_LINES && self.text.len() <= MAX_RECORD_BYTES {
            let Some(line) = lines.peek(count)?.filter(|line| line.damage.is_none()) else { break };
            self.text.push('\n');
            ending = self.split(&line.text, separator, true);
            count += 1;
        }
        if ending == Ending::Complete {
            for _ in 0..count {
                self.original.push('\n');
                self.original.extend(lines.next()?.map(|line| line.text));
            }
        }
        Ok(ending)
    }

    fn split(&mut self, mut rest: &str, separator: char, mut in_quotes: bool) -> Ending {
        let is_padding = |c: char| c != separator && c.is_whitespace();
        loop {
            if !in_quotes && let Some(inside) = rest.trim_start_matches(is_padding).strip_prefix('"') {
                (rest, in_quotes) = (inside, true);
            }
            let was_quoted = in_quotes;
            while in_quotes {
                let Some((part, after)) = rest.split_once('"') else {
                    self.text.push_str(rest);
                    return Ending::InQuotes;
                };
                self.text.push_str(part);
                in_quotes = after.starts_with('"');
                self.text.extend(in_quotes.then_some('"'));
                rest = after.strip_prefix('"').unwrap_or(after);
            }
            let (bare, next) = rest.split_once(separator).map_or((rest, None), |(bare, next)| (bare, Some(next)));
            if was_quoted && !bare.trim().is_empty() {
                return Ending::StrayQuote;
            }
            self.text.push_str(bare.trim());
            self.cells.push(self.cells.last().map_or(0, |last| last.end)..self.text.len());
            match next {
                Some(next) => rest = next,
                None => return Ending::Complete,
            }
        }
    }
}

/// The first rows to come, as this separator cuts them.
pub fn sample(lines: &mut Lines, separator: char) -> Result<Vec<Row>> {
    let mut lines = lines.sample()?;
    let (mut rows, mut row) = (Vec::new(), Row::default());
    while row.read(&mut lines, separator)? {
        rows.push(row.clone());
    }
    Ok(rows)
}
