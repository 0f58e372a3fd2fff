//! Python's names and literals. A description's text only ever becomes a literal, or the letters of a name.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use crate::scaffold::capitalised;

pub type Keys = Map<String, Value>;

/// Keywords, and the names that a project's code uses for something else.
const TAKEN: &str = "False None True and as assert async await break class continue def del elif else except finally \
    for from global if import in is lambda nonlocal not or pass raise return try while with yield \
    bool dict float frozenset int list str datetime time timedelta dataclass copied element run self \
    on_alarm on_batch on_event poll \
    Annotated Any Field Group Input Iterator Literal Memory Output Parameter Path Secret State ZoneInfo UTC";

/// The names of one scope.
#[derive(Default)]
pub struct Names(BTreeSet<String>);

impl Names {
    pub fn of_attribute(&mut self, name: &str) -> String {
        self.unique(snake_case(name), "value_")
    }

    pub fn of_class(&mut self, name: &str) -> String {
        self.unique(snake_case(name).split('_').map(capitalised).collect(), "Type")
    }

    fn unique(&mut self, mut name: String, prefix: &str) -> String {
        if !name.starts_with(|c: char| c.is_ascii_alphabetic()) {
            name.insert_str(0, prefix);
        }
        while TAKEN.split_whitespace().any(|taken| taken == name) || !self.0.insert(name.clone()) {
            name.push('_');
        }
        name
    }
}

fn snake_case(name: &str) -> String {
    let mut spaced = String::new();
    for letter in name.chars() {
        if letter.is_ascii_uppercase() && spaced.ends_with(|c: char| c.is_ascii_lowercase()) {
            spaced.push(' ');
        }
        spaced.push(if letter.is_ascii_alphanumeric() { letter } else { ' ' });
    }
    spaced.to_ascii_lowercase().split_whitespace().collect::<Vec<_>>().join("_")
}

pub fn literal(value: &Value) -> String {
    match value {
        Value::Null => "None".into(),
        Value::Bool(value) => if *value { "True" } else { "False" }.into(),
        Value::Number(number) => number.to_string(),
        // JSON's escapes are Python's too. What cannot be seen gets one as well, since it could disguise code.
        Value::String(_) => {
            let is_seen = |c: char| c.is_ascii() || c.escape_debug().len() == 1;
            let escaped = |c| if is_seen(c) { c.to_string() } else { format!("\\U{:08x}", u32::from(c)) };
            value.to_string().chars().map(escaped).collect()
        }
        Value::Array(items) => format!("[{}]", items.iter().map(literal).collect::<Vec<_>>().join(", ")),
        Value::Object(keys) => {
            let entries =
                keys.iter().map(|(key, value)| format!("{}: {}", literal(&key.as_str().into()), literal(value)));
            format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
        }
    }
}

/// The keys of a description as keyword arguments.
pub fn keywords(keys: &Keys) -> Vec<String> {
    keys.iter().map(|(key, value)| format!("{}={}", snake_case(key), literal(value))).collect()
}

/// Items in brackets, each on its own line if they do not fit on one. `start` includes the indentation.
pub fn bracketed(start: &str, items: &[String], end: &str) -> String {
    let line = format!("{start}{}{end}", items.join(", "));
    if line.len() <= 112 && !line.contains('\n') {
        return line;
    }
    let margin = &start[..start.len() - start.trim_start().len()];
    let lines = items.iter().map(|item| format!("{margin}    {},\n", item.trim_start()));
    format!("{start}\n{}{margin}{end}", lines.collect::<String>())
}

/// `description` becomes its docstring.
pub fn class(head: String, description: Option<Value>, body: &str) -> String {
    let docstring = description.map(|text| format!("    \"\"{}\"\"\n", literal(&text)));
    let parts: Vec<_> = docstring.as_deref().into_iter().chain([body]).filter(|part| !part.is_empty()).collect();
    format!("\n\n{head}\n{}", if parts.is_empty() { "    pass\n".into() } else { parts.join("\n") })
}
