//! Finds a stream's fields among the names in a table's header.

use std::collections::HashMap;

use anyhow::{Result, bail};
use penstock_model::units::Unit;

use super::{Column, layout::is_words, row::Row};
use crate::reading::words::{listed, nearest};

type Spelling = fn(&str) -> String;

/// Ways to spell a cell and a field's name before comparing them, the strictest first.
const SPELLINGS: [(Spelling, Spelling); 4] = [
    (str::to_owned, str::to_owned),
    (str::to_lowercase, str::to_lowercase),
    (squashed, squashed),
    (|cell| squashed(split_unit(cell).0), squashed),
];

/// For each column, the cells of the row that bear its name.
pub fn matches(row: &Row, columns: &[Column]) -> Vec<Vec<usize>> {
    let mut found = vec![Vec::new(); columns.len()];
    let mut is_taken = vec![false; row.width()];
    for (spell_cell, spell_name) in SPELLINGS {
        let mut free: HashMap<String, Vec<usize>> = HashMap::new();
        for (place, cell) in row.cells().enumerate().filter(|&(place, cell)| !is_taken[place] && !cell.is_empty()) {
            free.entry(spell_cell(cell)).or_default().push(place);
        }
        for (column, places) in columns.iter().zip(&mut found).filter(|(_, places)| places.is_empty()) {
            *places = free.remove(&spell_name(&column.name)).unwrap_or_default();
            places.iter().for_each(|&place| is_taken[place] = true);
        }
    }
    found
}

/// The needed columns that the header has neither under their name nor under a former one.
pub fn missing<'a>(columns: &'a [Column], found: &[Vec<usize>]) -> Vec<&'a str> {
    let mut is_there: Vec<bool> = found.iter().map(|places| !places.is_empty()).collect();
    for (column, places) in columns.iter().zip(found) {
        if let Some(current) = column.former_of.and_then(|current| is_there.get_mut(current)) {
            *current |= !places.is_empty();
        }
    }
    let lacking = columns.iter().zip(is_there).filter(|(column, is_there)| column.needed && !is_there);
    lacking.map(|(column, _)| column.name.as_str()).collect()
}

/// Where each column is. Fails if the header lacks one, or leaves a doubt.
pub fn places(header: &Row, columns: &[Column]) -> Result<Vec<Option<usize>>> {
    let found = matches(header, columns);
    let missing = missing(columns, &found);
    if let Some(first) = missing.first() {
        let hint = nearest(first, header.cells()).map(|near| format!(" (is `{near}` meant to be `{first}`?)"));
        bail!(
            "the header on line {} lacks {}; it has {}{}\n\
             Name the columns as the stream names its fields. If that line is data, add --no-header.",
            header.line,
            listed(&missing),
            listed(header.cells().filter(|cell| !cell.is_empty())),
            hint.unwrap_or_default(),
        );
    }
    for (column, places) in columns.iter().zip(&found).filter(|(column, _)| column.used) {
        if let [one, other, ..] = places[..] {
            let (line, name, one, other) = (header.line, &column.name, one + 1, other + 1);
            bail!("in the header on line {line}, columns {one} and {other} both stand for `{name}`; rename one");
        }
        let cell = places.first().and_then(|&place| header.cell(place)).unwrap_or_default();
        if let (name, Some(unit)) = split_unit(cell)
            && squashed(name) == squashed(&column.name)
        {
            check_unit(column, unit, header.line)?;
        }
    }
    Ok(found.iter().map(|places| places.first().copied()).collect())
}

/// Fails if the file states another unit for a column than the stream does.
pub fn check_unit(column: &Column, stated: &str, line: u64) -> Result<()> {
    let Some(declared) = column.unit.as_deref().and_then(|unit| Unit::parse(unit).ok()) else { return Ok(()) };
    let readings = unit_readings(stated);
    if !readings.is_empty() && !readings.contains(&declared) {
        bail!(
            "line {line} says that `{}` is in {stated}, but the stream declares {declared}; \
             correct the one that is wrong",
            column.name
        );
    }
    Ok(())
}

/// Whether this is what programs write where a measurement is missing.
pub fn is_gap(cell: &str) -> bool {
    const WORDS: [&str; 9] = ["-", "n/a", "na", "nan", "inf", "-inf", "null", "err", "error"];
    WORDS.iter().any(|word| cell.eq_ignore_ascii_case(word))
        || cell == "#N/A"
        || (cell.starts_with('#') && cell.ends_with('!'))
}

pub fn is_unit(cell: &str) -> bool {
    !is_gap(cell) && !unit_readings(cell).is_empty()
}

/// Whether a row below the header states units: for one of these numbers, or only that there are none.
pub fn is_row_of_units<'a>(row: &Row, mut numbers: impl Iterator<Item = &'a str>) -> bool {
    let says_none = row.length() > 1 && row.cells().all(|cell| matches!(cell, "" | "-" | "[-]" | "(-)"));
    says_none || (is_words(row) && numbers.any(is_unit))
}

/// The units that people may mean by this text, the likeliest first: in a table, `F` is seldom the farad.
pub fn unit_readings(text: &str) -> Vec<Unit> {
    let text = text.trim_matches(['(', ')', ' ']);
    let bare = text.trim_matches(['[', ']']);
    if bare.is_empty() {
        return Vec::new();
    }
    let degrees = format!("°{}", bare.trim_start_matches("deg").trim_start_matches([' ', 'º']));
    [&degrees, bare, text, &bare.to_lowercase()].into_iter().filter_map(|text| Unit::parse(text).ok()).collect()
}

/// `Temperature [°C]` as a name and what its brackets hold.
pub fn split_unit(cell: &str) -> (&str, Option<&str>) {
    let bracketed = [('(', ')'), ('[', ']'), ('（', '）')]
        .into_iter()
        .find_map(|(open, close)| cell.strip_suffix(close)?.split_once(open).filter(|(name, _)| !name.is_empty()));
    bracketed.map_or((cell, None), |(name, unit)| (name.trim_end(), Some(unit.trim())))
}

/// `Flow rate`, `flow_rate` and `flowRate` are one name. So is `# flow rate`, as some programs write a header.
fn squashed(name: &str) -> String {
    let letters = name.trim_start_matches('#').chars().filter(|&c| !c.is_whitespace() && !"_-.".contains(c));
    letters.flat_map(char::to_lowercase).collect()
}
