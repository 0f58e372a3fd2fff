//! The Secrets that a step refers to. Read them for each connection or request, so that a rotation takes effect.

use std::{
    collections::VecDeque,
    fs,
    path::PathBuf,
    sync::{Mutex, PoisonError},
};

use penstock_model::resources::KeyRef;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::Unavailable;

/// A shorter secret would be found in ordinary words.
const SHORTEST_SCRUBBED: usize = 4;
const MOST_KNOWN: usize = 256;
const ESCAPED_IN_URLS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// Those that were read, and that a server or a client library may quote in an error.
static KNOWN: Mutex<VecDeque<String>> = Mutex::new(VecDeque::new());

/// A password, a token or a key.
pub fn read(entry: &KeyRef) -> Result<String, Unavailable> {
    read_public(entry).inspect(|secret| conceal(secret))
}

/// What is kept in a Secret but may be shown, such as a user's name or a certificate.
pub fn read_public(entry @ KeyRef { name, key }: &KeyRef) -> Result<String, Unavailable> {
    if [name, key].iter().any(|part| part.contains('/') || part.starts_with("..")) {
        return Err(Unavailable::new(format!("no Secret can have the name `{name}` and the key `{key}`")));
    }
    let text = fs::read_to_string(path(entry)).map_err(|why| {
        let fix = match super::mounts::is_in_pod() {
            true => "create it in this namespace".to_owned(),
            false => format!("put it in the file DIR/{name}/{key}, and add --secrets DIR"),
        };
        Unavailable::new(format!("the key `{key}` of Secret `{name}` cannot be read ({why}); {fix}"))
    })?;
    // `echo` and editors end a file with a newline, which is no part of a password.
    Ok(text.trim_end_matches(['\r', '\n']).to_owned())
}

/// Where it is mounted, for a library that wants a file.
pub fn path(KeyRef { name, key }: &KeyRef) -> PathBuf {
    super::mounts::secret(name).join(key)
}

/// Keeps a text that was derived from a secret, such as its Base64, out of messages as well.
pub fn conceal(secret: &str) {
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    if secret.len() < SHORTEST_SCRUBBED || known.iter().any(|other| other == secret) {
        return;
    }
    // A server may quote it in JSON, or in a URL.
    let json = serde_json::Value::from(secret).to_string();
    let json = &json[1..json.len() - 1];
    let in_url = utf8_percent_encode(secret, ESCAPED_IN_URLS).to_string();
    for form in [secret.to_owned(), json.to_owned(), json.replace('/', "\\/"), in_url] {
        if !known.contains(&form) {
            known.push_front(form);
        }
    }
    known.truncate(MOST_KNOWN);
}

/// The message without the secrets that it quotes.
pub fn scrub(message: String) -> String {
    let known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    let mut quoted: Vec<&String> = known.iter().filter(|secret| message.contains(*secret)).collect();
    // One may be a part of another.
    quoted.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
    quoted.into_iter().fold(message, |message, secret| message.replace(secret, "(secret)"))
}
