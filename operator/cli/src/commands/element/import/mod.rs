//! `penstock element import`: manifests for what lives elsewhere, from its description.

mod adoption;

use std::{fs, path::PathBuf, time::Duration};

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::ValueHint;
use penstock_model::resources::KeyRef;
use penstock_planner::rdf;
use penstock_runtime::connect::{
    http::{Client, Login, Request, header},
    secrets,
};
use serde_json::json;
use url::Url;

use self::adoption::Adoption;
use crate::{commands::rdf::with_help, manifests::to_yaml, output::Output};

const PATIENCE: Duration = Duration::from_secs(20);
const LARGEST_DESCRIPTION: usize = 1 << 20;

/// Write the manifests of a remote element or producer, from the description at its URL
#[derive(Debug, clap::Args)]
pub struct Import {
    /// The element's address, or a host's for all that it has. It must answer with JSON-LD or Turtle
    #[arg(value_hint = ValueHint::Url)]
    url: String,
    /// A file with the token that the host asks for
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
    #[command(flatten)]
    adoption: Adoption,
    #[command(flatten)]
    output: Output,
}

impl Import {
    pub fn run(self) -> Result<()> {
        let url = address(&self.url)?;
        let text = self.fetch(&url)?;
        // The name picks the syntax, so no other parser gets to see a stranger's text.
        let is_json = text.trim_start_matches(|c: char| c.is_whitespace() || "[\u{feff}".contains(c)).starts_with('{');
        let name = if is_json { "description.jsonld" } else { "description.ttl" };
        let described = rdf::import_without_prefixes(name, text.as_bytes()).map_err(with_help);
        let items = described.and_then(|described| self.adoption.adopt(described, &url, self.token_file.is_some()));
        let items = items.with_context(|| format!("cannot import {url}"))?;
        let list = json!({"apiVersion": "v1", "kind": "List", "items": items});
        self.output.print(&list, || items.iter().map(to_yaml).collect::<Vec<_>>().join("---\n"))
    }

    fn fetch(&self, url: &Url) -> Result<String> {
        let mut request = Request::get(url.as_str()).header(header::ACCEPT, "application/ld+json, text/turtle;q=0.9");
        if let Some(path) = &self.token_file {
            let text = fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
            let token = text.split_whitespace().next().with_context(|| format!("{} is empty", path.display()))?;
            secrets::conceal(token);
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
}

/// No message repeats it, since it may hold a password.
fn address(text: &str) -> Result<Url> {
    let url = Url::parse(text).ok().filter(|url| ["http", "https"].contains(&url.scheme()));
    let mut url = url.context("a URL must start with https:// or http://; for a file, use `penstock import`")?;
    ensure!(url.username().is_empty() && url.password().is_none(), "a URL may hold no login; use --token-file");
    url.set_fragment(None);
    Ok(url)
}

fn entry(text: &str) -> Result<KeyRef> {
    let (name, key) = text.split_once('/').context("write it as SECRET/KEY")?;
    Ok(KeyRef { name: name.to_owned(), key: key.to_owned() })
}
