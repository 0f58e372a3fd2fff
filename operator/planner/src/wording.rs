//! Pieces of messages.

use std::fmt::Display;

use penstock_model::units::Unit;
use serde_json::Value;

const LISTED: usize = 12;
const QUOTED: usize = 80;

/// The candidate that is most likely meant, if any is close.
pub fn nearest<S: AsRef<str>>(name: &str, candidates: impl IntoIterator<Item = S>) -> Option<S> {
    let name = name.to_lowercase();
    let length = name.chars().count();
    if length > QUOTED {
        return None;
    }
    let allowed = (length / 3).max(usize::from(length > 1));
    let distance = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        if candidate.strip_suffix(&name).is_some_and(|object| object.ends_with('.')) {
            return Some(allowed);
        }
        (candidate.chars().count().abs_diff(length) <= allowed).then(|| strsim::osa_distance(&name, &candidate))
    };
    let scored = candidates.into_iter().filter_map(|candidate| Some((distance(candidate.as_ref())?, candidate)));
    scored.filter(|(distance, _)| *distance <= allowed).min_by_key(|(distance, _)| *distance).map(|(_, found)| found)
}

/// "`a`, `b` and `c`", cut short if there are many.
pub fn list<T: Display>(items: impl IntoIterator<Item = T>, conjunction: &str) -> String {
    let mut items: Vec<_> = items.into_iter().take(LISTED + 1).map(|item| format!("`{item}`")).collect();
    let cut = items.len() > LISTED;
    match items.pop() {
        None => "none".to_owned(),
        Some(last) if items.is_empty() => last,
        Some(_) if cut => format!("{} {conjunction} others", items.join(", ")),
        Some(last) => format!("{} {conjunction} {last}", items.join(", ")),
    }
}

/// A value as its author would write it, cut short if it is long.
pub fn shown(value: &Value) -> String {
    let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    match text.char_indices().nth(QUOTED) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text,
    }
}

/// "an integer", "a float".
pub fn a(noun: impl Display) -> String {
    let noun = noun.to_string();
    format!("{} {noun}", if noun.starts_with(['a', 'e', 'i', 'o']) { "an" } else { "a" })
}

/// "1 input", "2 inputs".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// What a unit measures, for a message that goes on with "in" and the unit: "a level", not "a level in decibels".
pub fn kind_of(unit: &Unit) -> String {
    let words = unit.measures();
    words.split_once(" in ").map_or(&*words, |(kind, _)| kind).to_owned()
}

/// Help for two units that do not convert, if one is a common slip for a unit that would.
pub fn slip(one: &Unit, other: &Unit) -> Option<String> {
    [(one, other), (other, one)].into_iter().find_map(|(written, other)| {
        let text = written.to_string();
        let (is, meant) = match text.as_str() {
            "C" => ("the coulomb".to_owned(), "°C".to_owned()),
            "F" => ("the farad".to_owned(), "°F".to_owned()),
            _ => (written.measures(), format!("k{}", text.strip_prefix('K')?)),
        };
        Unit::parse(&meant)
            .ok()?
            .converts_to(other)
            .then(|| format!("`{text}` is {is}, which does not convert to `{other}`; did you mean `{meant}`?"))
    })
}
