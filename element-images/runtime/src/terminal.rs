//! Keeps the text of an event from steering the terminal that shows it.

use std::borrow::Cow;

/// A control character, or one that turns the direction of the text behind it.
pub fn is_acted_on(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The same JSON, with those escaped. A serializer escapes only the first 32, and the others can only be in a string.
pub fn escaped(json: &[u8]) -> Cow<'_, [u8]> {
    let (mut text, mut copied) = (Vec::new(), 0);
    // In UTF-8, each of the others begins with one of these.
    for at in memchr::memchr3_iter(0x7f, 0xc2, 0xe2, json) {
        let start = json[at..json.len().min(at + 3)].utf8_chunks().next();
        if let Some(letter) = start.and_then(|it| it.valid().chars().next()).filter(|it| is_acted_on(*it)) {
            text.extend_from_slice(&json[copied..at]);
            text.extend_from_slice(format!("\\u{:04x}", u32::from(letter)).as_bytes());
            copied = at + letter.len_utf8();
        }
    }
    if copied == 0 {
        return json.into();
    }
    text.extend_from_slice(&json[copied..]);
    text.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_stays_the_same_json_and_keeps_nothing_that_is_acted_on() {
        let text: String = ('\0'..='\u{3000}').collect();
        let json = serde_json::to_vec(&text).unwrap();
        let shown = String::from_utf8(escaped(&json).into_owned()).unwrap();
        assert!(!shown.chars().any(is_acted_on) && shown.contains('°') && shown.contains('€'));
        assert_eq!(serde_json::from_str::<String>(&shown).unwrap(), text);
    }
}
