//! Small helps for wording messages.

pub use penstock_connectors::reading::words::{counted, listed, nearest, printable, shortened};
use penstock_runtime::terminal::escaped;

/// One line of JSON, with nothing in it that a terminal would act on.
pub fn json_line(value: &impl serde::Serialize) -> anyhow::Result<Vec<u8>> {
    Ok([&escaped(&serde_json::to_vec(value)?)[..], b"\n"].concat())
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
