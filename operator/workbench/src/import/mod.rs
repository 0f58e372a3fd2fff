//! Manifests for what lives elsewhere, from its description.

mod adoption;

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use penstock_model::resources::KeyRef;
use penstock_planner::rdf::{self, RdfError};
use penstock_runtime::connect::http::{Client, Login, Request, header};
use serde_json::Value;
use url::Url;

pub use self::adoption::Adoption;
use crate::manifests::to_yaml;

const PATIENCE: Duration = Duration::from_secs(20);
pub const LARGEST_DESCRIPTION: usize = 1 << 20;

pub struct Imported {
    pub manifests: Vec<Value>,
    pub warnings: Vec<String>,
}

impl Imported {
    /// `source` is where the text was fetched, unless it came as a file.
    pub fn read(text: &str, source: Option<&Url>, adoption: &Adoption, took_token: bool) -> Result<Self> {
        // The name picks the syntax, so no other parser gets to see a stranger's text.
        let is_json = text.trim_start_matches(|c: char| c.is_whitespace() || "[\u{feff}".contains(c)).starts_with('{');
        let name = if is_json { "description.jsonld" } else { "description.ttl" };
        adoption.adopt(rdf::import_without_prefixes(name, text.as_bytes()).map_err(with_help)?, source, took_token)
    }

    pub fn to_yaml(&self) -> String {
        self.manifests.iter().map(to_yaml).collect::<Vec<_>>().join("---\n")
    }
}

/// Follows no redirect.
pub fn fetch(url: &Url, token: Option<&str>) -> Result<String> {
    let mut request = Request::get(url.as_str()).header(header::ACCEPT, "application/ld+json, text/turtle;q=0.9");
    if let Some(token) = token {
        request = request.header(header::AUTHORIZATION, format!("Bearer {token}"));
    }
    let reply = Client::new(Login::default(), PATIENCE).send(request, &[])?;
    let help = match reply.status {
        200 => None,
        300..=399 => Some("no redirect is followed; give the URL that it leads to"),
        401 | 403 => Some("ask the host's owner for a token, and pass it with --token-file"),
        _ => Some("give the URL of an element, such as https://HOST/NAME"),
    };
    if let Some(help) = help {
        bail!("{}\nhelp: {help}", reply.complaint());
    }
    ensure!(reply.body.len() <= LARGEST_DESCRIPTION, "the description at {url} is larger than 1 MiB");
    String::from_utf8(reply.body).map_err(|_| anyhow!("the description at {url} is not text in UTF-8"))
}

/// No message repeats it, since it may hold a password.
pub fn address(text: &str) -> Result<Url> {
    let url = Url::parse(text).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
    let mut url = url.context("a URL must start with https:// or http://; for a file, use `penstock import`")?;
    ensure!(url.username().is_empty() && url.password().is_none(), "a URL may hold no login; use --token-file");
    url.set_fragment(None);
    Ok(url)
}

pub fn entry(text: &str) -> Result<KeyRef> {
    let (name, key) = text.split_once('/').context("write it as SECRET/KEY")?;
    Ok(KeyRef { name: name.to_owned(), key: key.to_owned() })
}

pub fn with_help(RdfError { message, help, .. }: RdfError) -> anyhow::Error {
    anyhow!("{message}{}", help.map(|help| format!("\nhelp: {help}")).unwrap_or_default())
}
