//! Imports what lives elsewhere. A shared console can reach what its users cannot, so it fetches only where it is told.

use anyhow::{Context, Result, ensure};
use axum::{Json, extract::State, http::StatusCode};
use penstock_workbench::{
    import::{Adoption, Imported, LARGEST_DESCRIPTION, address, entry, fetch},
    manifests::to_yaml,
};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::{sync::Semaphore, task::spawn_blocking};
use url::Url;

use super::{for_the_page, refusal};
use crate::{
    Console, Visit, blocking,
    error::{Answer, Problem},
};

/// A slow host must not hold up the threads that check drafts.
static FETCHES: Semaphore = Semaphore::const_new(4);

#[derive(Clone, Debug, Default, clap::Args)]
pub struct Imports {
    /// Let users import descriptions from below this URL; may be repeated
    #[arg(long = "import-from", value_name = "URL", value_parser = address)]
    prefixes: Vec<Url>,
}

impl Imports {
    fn allow(&self, url: &Url) -> bool {
        // Servers differ in what they take for `..` or `/`, so what follows the prefix must be beyond doubt.
        let is_plain = |rest: &str| rest.chars().all(|c| c.is_ascii_alphanumeric() || "/-_.~".contains(c));
        let is_below = |prefix: &Url| {
            let rest = url.path().strip_prefix(prefix.path().trim_end_matches('/'));
            url.origin() == prefix.origin()
                && url.query() == prefix.query()
                && rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/') && is_plain(rest))
        };
        self.prefixes.iter().any(is_below)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Request {
    url: Option<String>,
    /// The description itself. With it, nothing is fetched.
    text: Option<String>,
    token: Option<String>,
    token_secret: Option<String>,
    ca_secret: Option<String>,
    at: Option<String>,
    prefix: Option<String>,
    broker: Option<String>,
}

/// `prefixes` is null where any URL is fetched.
pub async fn reach(State(console): State<Console>, visit: Visit) -> Answer<Json<Value>> {
    visit.project().await?;
    let prefixes: Vec<_> = console.imports.prefixes.iter().map(Url::as_str).collect();
    Ok(Json(json!({"prefixes": visit.is_shared().then_some(prefixes)})))
}

pub async fn import(State(console): State<Console>, visit: Visit, Json(request): Json<Request>) -> Answer<Json<Value>> {
    // To be logged in is not enough: any account of the cluster can be.
    visit.project().await?;
    let url = request.url.as_deref().map(|url| address(url.trim())).transpose().map_err(refusal)?;
    let (adoption, took_token) = (request.adoption().map_err(refusal)?, request.token.is_some());
    let text = match (request.text, &url) {
        (Some(text), _) => text,
        (None, Some(url)) if !visit.is_shared() || console.imports.allow(url) => {
            fetched(url.clone(), request.token).await?
        }
        (None, Some(_)) => {
            let help = "download the description yourself and choose it as a file, or have its host added to the \
                        chart's `console.importFrom`";
            return Err(Problem::forbidden("this console may not fetch from that address").with_help(help));
        }
        (None, None) => return Err(Problem::bad("give the description's URL, or choose a file")),
    };
    blocking(move || read(&text, url.as_ref(), &adoption, took_token).map(Json).map_err(refusal)).await
}

impl Request {
    fn adoption(&self) -> Result<Adoption> {
        let secret = |text: &Option<String>| text.as_deref().map(entry).transpose().context("a Secret lacks its key");
        Ok(Adoption {
            token_secret: secret(&self.token_secret)?,
            ca_secret: secret(&self.ca_secret)?,
            at: self.at.clone(),
            prefix: self.prefix.clone().unwrap_or_default(),
            broker: self.broker.clone(),
        })
    }
}

async fn fetched(url: Url, token: Option<String>) -> Answer<String> {
    let busy = |_| Problem::new(StatusCode::TOO_MANY_REQUESTS, "too many imports are under way; try again in a moment");
    let permit = FETCHES.try_acquire().map_err(busy)?;
    let fetch = spawn_blocking(move || {
        let _permit = permit;
        fetch(&url, token.as_deref().map(str::trim))
    });
    fetch.await.context("the import broke off")?.map_err(refusal)
}

fn read(text: &str, url: Option<&Url>, adoption: &Adoption, took_token: bool) -> Result<Value> {
    ensure!(text.len() <= LARGEST_DESCRIPTION, "the description is larger than 1 MiB");
    let Imported { manifests, warnings } =
        Imported::read(text, url, adoption, took_token).context("the description cannot be imported")?;
    let items: Vec<_> = manifests.iter().map(|it| json!({"yaml": to_yaml(it), "manifest": it})).collect();
    Ok(json!({"items": items, "warnings": warnings.iter().map(|it| for_the_page(it)).collect::<Vec<_>>()}))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_plainly_below_a_prefix_is_allowed() -> Result<()> {
        let prefixes = vec![address("https://partner.example/elements")?, address("http://hosts.example:7001/")?];
        let imports = Imports { prefixes };
        for (url, is_allowed) in [
            ("https://partner.example/elements", true),
            ("https://PARTNER.example:443/elements/spike.ttl#it", true),
            ("http://hosts.example:7001", true),
            ("http://hosts.example:7001/spike", true),
            ("http://partner.example/elements/spike", false),
            ("https://partner.example:8443/elements/spike", false),
            ("https://partner.example.other.example/elements/spike", false),
            ("https://partner.example/elements-of-others", false),
            ("https://partner.example/elements/../admin", false),
            ("https://partner.example/elements/%2e%2e/admin", false),
            ("https://partner.example/elements/..%2fadmin", false),
            ("https://partner.example/elements/..;/admin", false),
            ("https://partner.example/elements\\..\\admin", false),
            ("https://partner.example/elements/spike?forward=http://other.example", false),
        ] {
            assert_eq!(imports.allow(&address(url)?), is_allowed, "{url}");
        }
        assert!(!Imports::default().allow(&address("https://partner.example/elements")?));
        Ok(())
    }
}
