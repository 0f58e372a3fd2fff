//! Where the parts of a Turtle text stand. The parser tells what they mean, but not where they are.
//!
//! It is given only texts that the parser has accepted, so it need not find fault, but only end.

use std::ops::Range;

pub type Span = Range<usize>;

pub enum Item {
    /// `@prefix`, `@base` or their forms from SPARQL.
    Directive(Span),
    Statement(Statement),
}

pub struct Statement {
    pub subject: Span,
    pub pairs: Vec<Pair>,
    /// The full stop.
    pub end: Span,
}

pub struct Pair {
    pub verb: Span,
    pub objects: Vec<Span>,
    /// One fewer than the objects.
    pub commas: Vec<Span>,
    /// Those that follow it.
    pub semicolons: Vec<Span>,
}

pub fn outline(text: &str) -> Vec<Item> {
    let parts = parts(text, 0..text.len());
    let (mut items, mut rest) = (Vec::new(), &parts[..]);
    while let [first, ..] = rest {
        let word = &text[first.clone()];
        let length = match word.to_ascii_uppercase().as_str() {
            "PREFIX" => 3,
            "BASE" => 2,
            _ => rest.iter().position(|part| &text[part.clone()] == ".").map_or(rest.len(), |stop| stop + 1),
        };
        let (own, after) = rest.split_at(length.min(rest.len()));
        match own {
            [_, middle @ .., end] if &text[end.clone()] == "." && !word.starts_with('@') => {
                let (subject, end) = (first.clone(), end.clone());
                items.push(Item::Statement(Statement { subject, pairs: pairs(text, middle), end }));
            }
            [.., last] => items.push(Item::Directive(first.start..last.end)),
            [] => {}
        }
        rest = after;
    }
    items
}

/// The pairs between a blank node's square brackets.
pub fn inside(text: &str, object: &Span) -> Vec<Pair> {
    let whole = &text[object.clone()];
    let is_bracketed = whole.starts_with('[') && whole.ends_with(']');
    if is_bracketed { pairs(text, &parts(text, object.start + 1..object.end - 1)) } else { Vec::new() }
}

fn pairs(text: &str, parts: &[Span]) -> Vec<Pair> {
    let mut pairs: Vec<Pair> = Vec::new();
    for part in parts.iter().cloned() {
        match (&text[part.clone()], pairs.last_mut()) {
            (";", Some(pair)) => pair.semicolons.push(part),
            (",", Some(pair)) => pair.commas.push(part),
            (_, Some(pair)) if pair.semicolons.is_empty() => pair.objects.push(part),
            _ => pairs.push(Pair { verb: part, objects: Vec::new(), commas: Vec::new(), semicolons: Vec::new() }),
        }
    }
    pairs
}

/// Terms and punctuation. What stands in brackets is one part, and so is a literal with its language or datatype.
fn parts(text: &str, within: Span) -> Vec<Span> {
    let bytes = &text.as_bytes()[..within.end];
    let (mut parts, mut depth, mut at) = (Vec::<Span>::new(), 0usize, within.start);
    let mut previous: &[u8] = b"";
    while at < bytes.len() {
        let end = (at + token_length(&bytes[at..])).min(bytes.len());
        let token = &bytes[at..end];
        if !token[0].is_ascii_whitespace() && token[0] != b'#' {
            let is_suffix = matches!(previous, [b'"' | b'\'', ..]) && matches!(token, [b'@' | b'^', ..]);
            match parts.last_mut().filter(|_| depth > 0 || is_suffix || previous == b"^^") {
                Some(part) => part.end = end,
                None => parts.push(at..end),
            }
            match token {
                b"[" | b"(" => depth += 1,
                b"]" | b")" => depth = depth.saturating_sub(1),
                _ => {}
            }
            previous = token;
        }
        at = end;
    }
    parts
}

fn token_length(rest: &[u8]) -> usize {
    let through = |ends: &[u8]| rest.iter().position(|byte| ends.contains(byte)).map_or(rest.len(), |at| at + 1);
    match rest {
        [b'#', ..] => through(b"\r\n"),
        [b'<', ..] => through(b">"),
        [b'^', b'^', ..] => 2,
        [quote @ (b'"' | b'\''), ..] => {
            let quotes = &rest[..if rest.starts_with(&[*quote; 3]) { 3 } else { 1 }];
            let mut end = quotes.len();
            while end < rest.len() && !rest[end..].starts_with(quotes) {
                end += if rest[end] == b'\\' { 2 } else { 1 };
            }
            end + quotes.len()
        }
        _ => word_length(rest).max(1),
    }
}

/// A name may hold full stops, but not at its end; a number only before its fraction or exponent.
fn word_length(rest: &[u8]) -> usize {
    let is_name = !matches!(rest, [b'0'..=b'9' | b'+' | b'-' | b'.' | b'@', ..]);
    let (mut at, mut end) = (0, 0);
    while let Some(&byte) = rest.get(at) {
        match byte {
            b'\\' => (at, end) = (at + 2, at + 2),
            b'.' if is_name => at += 1,
            b'.' if !matches!(rest[at + 1..], [b'0'..=b'9', ..] | [b'e' | b'E', b'0'..=b'9' | b'+' | b'-', ..]) => {
                break;
            }
            _ if byte.is_ascii_whitespace() || b";,[]()<\"'#^".contains(&byte) => break,
            _ => (at, end) = (at + 1, at + 1),
        }
    }
    end
}
