//! Writes YAML as compactly as people do, in a form that kubectl reads back unchanged.

use serde_json::Value;

use super::scalar;

const WIDTH: usize = 110;

/// A document in block style, but for the small lists and maps in it.
pub fn to_yaml(value: &Value) -> String {
    let mut text = String::new();
    write_block(value, 0, &mut text);
    text
}

/// Continues a line that has reached the column `indent`.
fn write_block(value: &Value, indent: usize, text: &mut String) {
    let margin = |index| " ".repeat(if index == 0 { 0 } else { indent });
    match value {
        Value::Array(items) if !items.is_empty() => {
            for (index, item) in items.iter().enumerate() {
                *text += &format!("{}- ", margin(index));
                match one_line(item, indent + 2) {
                    Some(line) => *text += &format!("{line}\n"),
                    None => write_block(item, indent + 2, text),
                }
            }
        }
        Value::Object(entries) if !entries.is_empty() => {
            for (index, (key, item)) in entries.iter().enumerate() {
                let key = word(key);
                *text += &format!("{}{key}:", margin(index));
                let is_list_of_maps = item.as_array().is_some_and(|items| items.iter().any(Value::is_object));
                match one_line(item, indent + key.len() + 2).filter(|_| !is_list_of_maps) {
                    Some(line) => *text += &format!(" {line}\n"),
                    None => {
                        *text += &format!("\n{}", " ".repeat(indent + 2));
                        write_block(item, indent + 2, text);
                    }
                }
            }
        }
        _ => *text += &format!("{}\n", to_flow(value)),
    }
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
    // JSON leaves some characters as they are that YAML allows only escaped.
    let needs_escape =
        |c: char| c.is_control() || ['\u{2028}', '\u{2029}', '\u{feff}', '\u{fffe}', '\u{ffff}'].contains(&c);
    let escaped = |c: char| if needs_escape(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
    Value::from(text).to_string().chars().map(escaped).collect()
}
