//! Any text of a description as a Rust name, comment or literal, so that it can never become code.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use super::capitalised;
use crate::words::wrapped;

pub type Keys = Map<String, Value>;

const KEYWORDS: &str = "abstract as async await become box break const continue crate do dyn else enum event extern \
    false final fn for gen group if impl in let loop macro match mod move mut override priv pub ref return self static \
    struct super trait true try type typeof unsafe unsized use virtual where while yield Self";
/// What the preludes bring in, and generated code may need.
const TYPES: &str = "Amount Append Area Choice Clone Copied Copy Custom Debug Default Duration Each Element Err Error \
    Event ExitCode Expression Field Fields Fixed Group Input Json Keep Kept Measure None Ok Option PartialEq Record \
    Relative Result Secret Some Source Stateful Stateless String Summary Timer Timestamp Transform Trial Value Vec Window";

/// Hands out names that differ from each other.
#[derive(Default)]
pub struct Names(BTreeSet<String>);

impl Names {
    pub fn of_member(&mut self, name: &str) -> String {
        self.unique(words(name).join("_"), "field_", "_", "")
    }

    pub fn of_variant(&mut self, name: &str) -> String {
        self.unique(words(name).iter().map(|word| capitalised(word)).collect(), "Is", "Value", "")
    }

    pub fn of_type(&mut self, name: &str) -> String {
        self.unique(words(name).iter().map(|word| capitalised(word)).collect(), "My", "Type", TYPES)
    }

    fn unique(&mut self, mut name: String, before: &str, behind: &str, reserved: &str) -> String {
        if !name.starts_with(|c: char| c.is_ascii_alphabetic()) {
            name.insert_str(0, before);
        }
        if KEYWORDS.split(' ').chain(reserved.split(' ')).any(|word| word == name) {
            name += behind;
        }
        let numbered = (2..).map(|number| format!("{name}{number}"));
        let free = [name.clone()].into_iter().chain(numbered).find(|it| !self.0.contains(it)).unwrap_or_default();
        self.0.insert(free.clone());
        free
    }
}

/// In small letters, and only of ASCII.
fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut previous) = (String::new(), ' ');
    for letter in name.chars() {
        spaced.extend((letter.is_ascii_uppercase() && previous.is_ascii_lowercase()).then_some(' '));
        spaced.push(if letter.is_ascii_alphanumeric() { letter.to_ascii_lowercase() } else { ' ' });
        previous = letter;
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// Removes a key if it has this value.
pub fn take(keys: &mut Keys, key: &str, value: Value) -> bool {
    keys.get(key) == Some(&value) && keys.shift_remove(key).is_some()
}

/// The doc comment and the attribute that state these keys. Either may be empty.
pub fn annotations(attribute: &str, mut keys: Keys, margin: &str) -> (String, String) {
    let about = keys.get("description").and_then(Value::as_str).map(wrapped).unwrap_or_default();
    let lines: Vec<_> = about.lines().filter(|line| !line.is_empty()).collect();
    // Wrapping changes odd spaces and letters, and then the text stays a key.
    let is_comment = take(&mut keys, "description", lines.join(" ").into());
    let comment = lines.iter().filter(|_| is_comment).map(|line| format!("{margin}/// {line}\n")).collect();
    (comment, if keys.is_empty() { String::new() } else { format!("{margin}#[{attribute}({})]\n", stated(&keys)) })
}

fn stated(keys: &Keys) -> String {
    let each = keys.iter().map(|(key, value)| match (words(key).join("_"), value) {
        (key, Value::Bool(true)) if key != "default" => key,
        (key, Value::Object(inner)) if ["state", "range", "table", "listens"].contains(&&*key) => {
            format!("{key}({})", stated(inner))
        }
        (key, _) => format!("{key} = {}", literal(value)),
    });
    each.collect::<Vec<_>>().join(", ")
}

fn literal(value: &Value) -> String {
    match value {
        Value::String(text) => format!("{text:?}"),
        Value::Array(items) => format!("[{}]", items.iter().map(literal).collect::<Vec<_>>().join(", ")),
        Value::Object(entries) => {
            let entries: Vec<_> = entries.iter().map(|(key, value)| format!("{key:?}: {}", literal(value))).collect();
            format!("{{{}}}", entries.join(", "))
        }
        // Without a suffix, a whole number is an `i32`.
        Value::Number(number) if !number.is_f64() && number.as_i64().is_none_or(|it| i32::try_from(it).is_err()) => {
            format!("{number}_{}", if number.is_i64() { "i64" } else { "u64" })
        }
        _ => value.to_string(),
    }
}
