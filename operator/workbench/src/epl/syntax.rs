//! Names, texts and numbers as EPL writes them.

use penstock_model::schema::FieldType;

use super::Exact;

/// Methods in Java for what EPL would work out otherwise than Penstock, each after those that it calls. They give null
/// for a null, and where Penstock makes a dead letter.
const METHODS: &str = include_str!("Penstock.java");

/// An inlined class with the methods that these statements call, if they call any.
pub fn class_for(statements: &str) -> Option<String> {
    let mut kept = String::new();
    for method in METHODS.trim_end().rsplit("\n\n") {
        let name = method.split('(').next().and_then(|head| head.rsplit(' ').next()).unwrap_or_default();
        let is_called = |before: &str| kept.contains(&format!("{before}{name}("));
        if statements.contains(&format!("Penstock.{name}(")) || is_called(" ") || is_called("(") {
            kept = format!("{method}\n{kept}");
        }
    }
    let imports = "import java.math.*; import java.time.*; import java.time.temporal.*; import java.util.*;";
    (!kept.is_empty())
        .then(|| format!("create inlined_class \"\"\"\n{imports}\npublic class Penstock {{\n{kept}}}\n\"\"\";\n"))
}

/// Only letters, digits and `_`.
pub fn plain(name: &str) -> String {
    name.chars().map(|letter| if letter.is_ascii_alphanumeric() { letter } else { '_' }).collect()
}

/// A user's name for a field, where it is declared. In backticks, it is never taken for a keyword.
pub fn declared(name: &str) -> Exact<String> {
    match name.contains(|letter: char| letter.is_control() || "`\\".contains(letter)) {
        true => {
            Err(format!("EPL cannot write the name {name:?}, which has a backtick, backslash or control character"))
        }
        false => Ok(format!("`{name}`")),
    }
}

/// The same, where it is read.
pub fn property(name: &str) -> Exact<String> {
    Ok(declared(name)?.replace('.', "\\."))
}

pub fn text(text: &str) -> String {
    let escaped = |letter: char| match letter {
        '\'' | '\\' => format!("\\{letter}"),
        ' '..='~' => letter.to_string(),
        _ => letter.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect(),
    };
    format!("'{}'", text.chars().map(escaped).collect::<String>())
}

pub fn integer(value: i64) -> String {
    match value {
        i64::MIN => format!("({}L - 1L)", value + 1),
        _ if value < 0 => format!("({value}L)"),
        _ => format!("{value}L"),
    }
}

pub fn float(value: f64) -> String {
    if value.is_sign_negative() { format!("({value:?})") } else { format!("{value:?}") }
}

/// A list is passed on as whatever it came as.
pub fn type_name(kind: FieldType) -> &'static str {
    match kind {
        FieldType::Boolean => "boolean",
        FieldType::Integer | FieldType::Timestamp => "long",
        FieldType::Float => "double",
        FieldType::String => "string",
        FieldType::Object | FieldType::List => "java.lang.Object",
    }
}

/// All of these conditions.
pub fn all(conditions: impl IntoIterator<Item = String>) -> Option<String> {
    Some(conditions.into_iter().collect::<Vec<_>>().join(" and ")).filter(|joined| !joined.is_empty())
}

/// A regular expression in Java's dialect, if it has only what means the same there.
pub fn regex(pattern: &str) -> Exact<String> {
    let (mut java, mut in_class, mut letters) = (String::new(), false, pattern.chars().peekable());
    while let Some(letter) = letters.next() {
        let next = letters.peek().copied().unwrap_or_default();
        let is_alike = match letter {
            '\\' => "dDwWsSntr".contains(next) || next.is_ascii_punctuation() && !"<>".contains(next),
            '[' => !std::mem::replace(&mut in_class, true) && next != ']',
            '&' | '-' | '~' if in_class => next != letter,
            '^' if in_class => next != ']',
            ']' => {
                in_class = false;
                true
            }
            '(' if !in_class && next == '?' => {
                let rest: String = letters.clone().take(3).collect();
                rest.starts_with("?:") || rest == "?s)"
            }
            '*' | '+' | '?' | '}' if !in_class => !"+*{".contains(next),
            _ => true,
        };
        if !is_alike {
            return Err(format!("Java reads the `{letter}{next}` of the regular expression `{pattern}` differently"));
        }
        match letter {
            '\\' => java.extend([letter].into_iter().chain(letters.next())),
            '$' if !in_class => java.push_str("\\z"),
            _ => java.push(letter),
        }
    }
    Ok(text(&java))
}
