//! The Secrets that a step refers to. Read them for each connection or request, so that a rotation takes effect.

use std::{
    collections::VecDeque,
    env, fs,
    path::PathBuf,
    sync::{Mutex, PoisonError},
};

use penstock_model::{invocation::SECRETS_PATH, resources::KeyRef};

use super::Unavailable;

/// A shorter secret would be found in ordinary words.
const SHORTEST_SCRUBBED: usize = 4;
const MOST_KNOWN: usize = 256;

/// Those that were read, and that a server or a client library may quote in an error.
static KNOWN: Mutex<VecDeque<String>> = Mutex::new(VecDeque::new());

/// A password, a token or a key.
pub fn read(entry: &KeyRef) -> Result<String, Unavailable> {
    read_public(entry).inspect(|secret| conceal(secret))
}

/// What is kept in a Secret but may be shown, such as a user's name or a certificate.
pub fn read_public(KeyRef { name, key }: &KeyRef) -> Result<String, Unavailable> {
    let folder = env::var_os("PENSTOCK_SECRETS").map_or_else(|| SECRETS_PATH.into(), PathBuf::from);
    let text = fs::read_to_string(folder.join(name).join(key)).map_err(|why| {
        Unavailable::new(format!(
            "the key `{key}` of Secret `{name}` cannot be read ({why}); create it in this namespace"
        ))
    })?;
    // `echo` and editors end a file with a newline, which is no part of a password.
    Ok(text.trim_end_matches(['\r', '\n']).to_owned())
}

/// Keeps a text that was derived from a secret, such as its Base64, out of messages as well.
pub fn conceal(secret: &str) {
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    if secret.len() >= SHORTEST_SCRUBBED && !known.iter().any(|other| other == secret) {
        known.truncate(MOST_KNOWN);
        known.push_front(secret.to_owned());
    }
}

/// The message without the secrets that it quotes.
pub fn scrub(message: String) -> String {
    let known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    let mut quoted: Vec<&String> = known.iter().filter(|secret| message.contains(*secret)).collect();
    // One may be a part of another.
    quoted.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
    quoted.into_iter().fold(message, |message, secret| message.replace(secret, "(secret)"))
}
