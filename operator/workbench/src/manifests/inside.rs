//! Finds where a part of a text was written, whichever way YAML quotes or folds it.
//!
//! Folding and indenting change only white space. So the n-th visible character of the text is the n-th that is written.

use std::ops::Range;

/// The bytes of `written`, a scalar with its quotes, that give the bytes `part` of its `value`.
pub fn locate(written: &str, value: &str, part: &Range<usize>) -> Option<Range<usize>> {
    let visible = |text: &str| text.chars().filter(|c| !c.is_whitespace()).count();
    let (before, length) = (visible(value.get(..part.start)?), visible(value.get(part.clone())?));
    // The parser's span of a block starts behind its header, so a quote there is part of the text.
    let is_quoted = visible(written) != visible(value);
    let places = places(written, written.chars().next().filter(|first| is_quoted && "'\"".contains(*first)));
    let Some(first) = places.get(before) else { return places.last().map(|last| last.end..last.end) };
    Some(
        first.start
            ..places.get((before + length).checked_sub(1)?).map_or(first.start, |last| last.end.max(first.start)),
    )
}

/// The bytes that stand for each visible character.
fn places(written: &str, quote: Option<char>) -> Vec<Range<usize>> {
    let edge = usize::from(quote.is_some());
    let (mut places, mut at) = (Vec::new(), edge);
    while let Some(rest) = written.get(at..written.len() - edge).filter(|rest| !rest.is_empty()) {
        let first = rest.chars().next().unwrap_or_default();
        let (meant, length) = match (quote, first) {
            (Some('\''), '\'') => (first, 2),
            (Some('"'), '\\') => escaped(&rest[1..]),
            _ => (first, first.len_utf8()),
        };
        places.extend((!meant.is_whitespace()).then_some(at..at + length));
        at += length;
    }
    places
}

/// What follows a backslash stands for a character like this one, and takes so many bytes with it.
fn escaped(rest: &str) -> (char, usize) {
    let digits = match rest.chars().next().unwrap_or_default() {
        'x' => 2,
        'u' => 4,
        'U' => 8,
        'n' | 't' | 'r' | 'v' | 'f' | 'N' | '_' | 'L' | 'P' => return (' ', 2),
        other => return (other, 1 + other.len_utf8()),
    };
    let code = rest.get(1..=digits).and_then(|code| u32::from_str_radix(code, 16).ok());
    (code.and_then(char::from_u32).unwrap_or('?'), 2 + digits)
}
