//! A document's bytes as text.

use std::{borrow::Cow, str, sync::LazyLock};

use encoding_rs::{Encoding, UTF_8};
use regex::bytes::Regex;

use super::Problem;

static DECLARATION: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#"(?-u)^(?:\xef\xbb\xbf)?<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)["']"#).ok());

/// Of UTF-8, or else of the encoding that a byte-order mark or an XML declaration names.
pub(super) fn text(bytes: &[u8]) -> Result<Cow<'_, str>, Problem> {
    let mut text = match str::from_utf8(bytes) {
        Ok(text) => Cow::from(text),
        Err(error) => decoded(bytes).ok_or_else(|| {
            Problem::new("it is not UTF-8").with_help("save it as UTF-8").at_offset(bytes, error.valid_up_to())
        })?,
    };
    // The XML parser refuses any other name, even over plain ASCII.
    let other = declared(text.as_bytes()).filter(|name| !name.as_bytes().eq_ignore_ascii_case(b"UTF-8"));
    if let Some(name) = other.map(|name| name.range()) {
        text.to_mut().replace_range(name, "UTF-8");
    }
    Ok(text)
}

fn declared(bytes: &[u8]) -> Option<regex::bytes::Match<'_>> {
    DECLARATION.as_ref()?.captures(bytes)?.get(1)
}

fn decoded(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let named = declared(bytes).and_then(|name| Encoding::for_label(name.as_bytes()));
    let (text, _, has_errors) = named.unwrap_or(UTF_8).decode(bytes);
    (!has_errors).then_some(text)
}
