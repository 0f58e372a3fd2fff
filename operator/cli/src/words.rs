//! Small helps for wording messages.

use std::fmt::Display;

use penstock_runtime::terminal::{escaped, is_acted_on};

/// `1 row`, `2 rows`.
pub fn counted<N: Display + PartialEq + From<u8>>(count: N, noun: &str) -> String {
    format!("{count} {noun}{}", if count == N::from(1) { "" } else { "s" })
}

/// The first few names, each in backticks.
pub fn listed(names: impl IntoIterator<Item = impl Display>) -> String {
    const SHOWN: usize = 20;
    let mut names = names.into_iter();
    let shown: Vec<_> = names.by_ref().take(SHOWN).map(|name| format!("`{}`", shortened(&name.to_string()))).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// A user's text, cut to fit a line and with nothing in it that a terminal would act on.
pub fn shortened(text: &str) -> String {
    const LETTERS: usize = 300;
    let mut short: String = text.chars().take(LETTERS).map(printable).collect();
    short.extend(text.chars().nth(LETTERS).map(|_| '…'));
    short
}

pub fn printable(letter: char) -> char {
    if is_acted_on(letter) { char::REPLACEMENT_CHARACTER } else { letter }
}

/// One line of JSON, with nothing in it that a terminal would act on.
pub fn json_line(value: &impl serde::Serialize) -> anyhow::Result<Vec<u8>> {
    Ok([&escaped(&serde_json::to_vec(value)?)[..], b"\n"].concat())
}

/// The name that `given` is most likely a slip for.
pub fn nearest<'a>(given: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let slips = given.chars().count().min(12) / 3;
    let given = given.to_lowercase();
    let close = names.into_iter().filter(|name| name.len().abs_diff(given.len()) <= 2 * slips && name.len() < 256);
    let distances = close.map(|name| (strsim::osa_distance(&given, &name.to_lowercase()), name));
    distances.filter(|&(distance, _)| distance <= slips).min().map(|(_, name)| name)
}

/// Rows of cells as lines, each column as wide as its widest cell.
pub fn aligned(rows: &[Vec<String>], margin: &str) -> String {
    let mut widths: Vec<usize> = Vec::new();
    for row in rows {
        widths.resize(widths.len().max(row.len()), 0);
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = cell.chars().count().clamp(*width, (*width).max(80));
        }
    }
    let line = |row: &Vec<String>| {
        let cells: Vec<_> = row.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}")).collect();
        (margin.to_owned() + &cells.join("  ")).trim_end().chars().map(printable).chain(['\n']).collect::<String>()
    };
    rows.iter().map(line).collect()
}

/// What to write in place of a name that is not among these.
pub fn advice<'a>(given: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let names: Vec<_> = names.into_iter().collect();
    match nearest(given, names.iter().copied()) {
        Some(near) => format!("did you mean `{near}`?"),
        None if names.is_empty() => "there are none".into(),
        None => format!("choose from {}", listed(names)),
    }
}

pub fn first_sentence(text: &str) -> &str {
    text.find(". ").map_or(text, |end| &text[..=end]).trim()
}

/// A paragraph, broken into lines.
pub fn wrapped(text: &str) -> String {
    const WIDTH: usize = 100;
    let (mut lines, mut column) = (String::new(), 0);
    for word in text.split_whitespace() {
        let length = word.chars().count();
        if column > 0 {
            let is_full = column + 1 + length > WIDTH;
            lines.push(if is_full { '\n' } else { ' ' });
            column = if is_full { 0 } else { column + 1 };
        }
        lines.extend(word.chars().map(printable));
        column += length;
    }
    lines + "\n"
}
