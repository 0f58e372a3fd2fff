//! Text of a description in which `{REFERENCE}` stands for something that a step gave.

use penstock_model::duration::Duration;
use serde_json::Value;

/// The literal text before each reference, with that reference; the last piece has none.
fn pieces(template: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    let mut rest = Some(template);
    std::iter::from_fn(move || {
        let text = rest.take()?;
        let split = text.split_once('{').and_then(|(before, tail)| Some((before, tail.split_once('}')?)));
        let Some((before, (reference, after))) = split else { return Some((text, None)) };
        rest = Some(after);
        Some((before, Some(reference)))
    })
}

pub fn references(template: &str) -> impl Iterator<Item = &str> {
    pieces(template).filter_map(|(_, reference)| reference)
}

pub fn is_literal(template: &str) -> bool {
    references(template).next().is_none()
}

/// `None` if a reference has no value.
pub fn fill(template: &str, value_of: impl Fn(&str) -> Option<String>) -> Option<String> {
    let mut filled = String::new();
    for (text, reference) in pieces(template) {
        filled.push_str(text);
        if let Some(reference) = reference {
            filled.push_str(&value_of(reference)?);
        }
    }
    Some(filled)
}

/// A number, or a duration in nanoseconds, for bounds and rules to compare.
pub fn magnitude(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| Some(value.as_str()?.parse::<Duration>().ok()?.nanos() as f64))
}

/// What a rule's `hasForm` holds a whole text to.
pub fn form(pattern: &str) -> Option<regex::Regex> {
    let limit = penstock_model::expression::REGEX_SIZE_LIMIT;
    regex::RegexBuilder::new(&format!("^(?:{pattern})$")).size_limit(limit).build().ok()
}
