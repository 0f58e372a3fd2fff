//! Writes YAML as compactly as people do, in a form that kubectl reads back unchanged.

use serde_json::Value;

use super::scalar;

const WIDTH: usize = 110;

/// A document in block style, but for the small lists and maps in it.
pub fn to_yaml(value: &Value) -> String {
    let mut text = String::new();
    write_block(value, 0, false, &mut text);
    text
}

/// The same, but a text of several lines stays on several lines.
pub fn to_editable_yaml(value: &Value) -> String {
    let mut text = String::new();
    write_block(value, 0, true, &mut text);
    text
}

/// Continues a line that has reached the column `indent`.
fn write_block(value: &Value, indent: usize, keeps_lines: bool, text: &mut String) {
    let margin = |index| " ".repeat(if index == 0 { 0 } else { indent });
    match value {
        Value::Array(items) if !items.is_empty() => {
            for (index, item) in items.iter().enumerate() {
                *text += &format!("{}- ", margin(index));
                match one_line(item, indent + 2).filter(|_| !(keeps_lines && holds_lines(item))) {
                    Some(line) => *text += &format!("{line}\n"),
                    None => write_block(item, indent + 2, keeps_lines, text),
                }
            }
        }
        Value::Object(entries) if !entries.is_empty() => {
            for (index, (key, item)) in entries.iter().enumerate() {
                let key = word(key);
                *text += &format!("{}{key}:", margin(index));
                let is_list_of_maps = item.as_array().is_some_and(|items| items.iter().any(Value::is_object));
                let is_split = is_list_of_maps || (keeps_lines && holds_lines(item));
                let block = item.as_str().filter(|_| keeps_lines).and_then(|lines| literal(lines, indent + 2));
                match block.or_else(|| one_line(item, indent + key.len() + 2).filter(|_| !is_split)) {
                    Some(line) => *text += &format!(" {line}\n"),
                    None => {
                        *text += &format!("\n{}", " ".repeat(indent + 2));
                        write_block(item, indent + 2, keeps_lines, text);
                    }
                }
            }
        }
        _ => *text += &format!("{}\n", to_flow(value)),
    }
}

fn holds_lines(value: &Value) -> bool {
    let has_lines = |item: &Value| item.as_str().is_some_and(|text| text.contains('\n')) || holds_lines(item);
    value.as_object().is_some_and(|entries| entries.values().any(has_lines))
}

/// A `|` block, if that can hold the text exactly.
fn literal(text: &str, indent: usize) -> Option<String> {
    let (sign, body) = text.strip_suffix('\n').map_or(("|-", text), |body| ("|", body));
    let is_exact = text.contains('\n')
        && !text.starts_with(char::is_whitespace)
        && !body.ends_with(char::is_whitespace)
        && !body.contains(|c| needs_escape(c) && !"\n\t".contains(c));
    let line = |line: &str| format!("\n{}{line}", " ".repeat(if line.is_empty() { 0 } else { indent }));
    is_exact.then(|| sign.to_owned() + &body.split('\n').map(line).collect::<String>())
}

/// JSON leaves some characters as they are that YAML allows only escaped.
fn needs_escape(c: char) -> bool {
    c.is_control() || ['\u{2028}', '\u{2029}', '\u{feff}', '\u{fffe}', '\u{ffff}'].contains(&c)
}

fn one_line(value: &Value, column: usize) -> Option<String> {
    let line = to_flow(value);
    let can_be_split = line.len() > 2 && (value.is_array() || value.is_object());
    (!can_be_split || column + line.len() <= WIDTH).then_some(line)
}

/// A value on one line.
pub fn to_flow(value: &Value) -> String {
    match value {
        Value::String(text) => word(text),
        Value::Array(items) => format!("[{}]", items.iter().map(to_flow).collect::<Vec<_>>().join(", ")),
        Value::Object(entries) => {
            let entries: Vec<_> =
                entries.iter().map(|(key, item)| format!("{}: {}", word(key), to_flow(item))).collect();
            format!("{{{}}}", entries.join(", "))
        }
        _ => value.to_string(),
    }
}

fn word(text: &str) -> String {
    let is_plain = text.starts_with(|c: char| c.is_alphanumeric() || c == '°')
        && text.chars().all(|c| c.is_alphanumeric() || " _-./:°%".contains(c))
        && !text.ends_with([' ', ':'])
        && !text.contains(": ")
        // Other readers of YAML 1.1 take 06:00 for a number, and 2024-03-05 for a date.
        && !(text.starts_with(|c: char| c.is_ascii_digit()) && text.contains([':', '-']))
        && scalar::resolve(text).is_some_and(|read| read.is_string());
    if is_plain {
        return text.into();
    }
    let escaped = |c: char| if needs_escape(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
    Value::from(text).to_string().chars().map(escaped).collect()
}
