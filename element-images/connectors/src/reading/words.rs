//! Small helps for wording what is wrong with a file.

use std::fmt::Display;

use penstock_runtime::terminal::is_acted_on;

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

/// The name that `given` is most likely a slip for.
pub fn nearest<'a>(given: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let slips = given.chars().count().min(12) / 3;
    let given = given.to_lowercase();
    let close = names.into_iter().filter(|name| name.len().abs_diff(given.len()) <= 2 * slips && name.len() < 256);
    let distances = close.map(|name| (strsim::osa_distance(&given, &name.to_lowercase()), name));
    distances.filter(|&(distance, _)| distance <= slips).min().map(|(_, name)| name)
}
