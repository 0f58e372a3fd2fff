//! Serves the page's files.

use std::{fs, io::Read, path::PathBuf};

use anyhow::{Context, Result, ensure};
use axum::{
    extract::State,
    http::{HeaderMap, Uri, header},
    response::{IntoResponse, Response},
};
use flate2::read::GzDecoder;

use crate::{
    Console, blocking,
    error::{Answer, Problem},
    guard,
};

/// Each file's path, and its bytes in gzip.
static FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/page.rs"));
const INDEX: &str = "index.html";

pub enum Page {
    BuiltIn,
    Folder(PathBuf),
}

impl Page {
    pub fn new(folder: Option<PathBuf>) -> Result<Self> {
        let Some(folder) = folder else {
            let advice = "install Node.js 20.19 or later with npm, and build or install it again";
            ensure!(!FILES.is_empty(), "this program was built without the console's page; {advice}");
            return Ok(Self::BuiltIn);
        };
        ensure!(folder.join(INDEX).is_file(), "there is no {INDEX} in {}", folder.display());
        Ok(Self::Folder(folder))
    }

    /// The bytes, and whether they are in gzip.
    fn read(&self, path: &str, takes_gzip: bool) -> Result<Option<(Vec<u8>, bool)>> {
        if let Self::Folder(folder) = self {
            let is_inside = path.split('/').all(|part| !part.is_empty() && !part.starts_with('.'));
            return Ok(is_inside.then(|| fs::read(folder.join(path)).ok()).flatten().map(|bytes| (bytes, false)));
        }
        let Some((_, packed)) = FILES.iter().find(|(name, _)| *name == path) else { return Ok(None) };
        if takes_gzip {
            return Ok(Some((packed.to_vec(), true)));
        }
        let mut bytes = Vec::new();
        GzDecoder::new(*packed).read_to_end(&mut bytes).context("the page is damaged")?;
        Ok(Some((bytes, false)))
    }
}

pub async fn serve(State(console): State<Console>, uri: Uri, headers: HeaderMap) -> Answer<Response> {
    let takes_gzip = guard::text(&headers, "accept-encoding").is_some_and(|encodings| encodings.contains("gzip"));
    blocking(move || {
        let mut path = uri.path().strip_prefix('/').unwrap_or_default();
        let mut found = console.page.read(path, takes_gzip)?;
        // The page finds its own way from any other address. `assets` and `api` may be namespaces, too.
        let is_navigation = guard::text(&headers, "accept").is_some_and(|types| types.contains("text/html"));
        if found.is_none() && (is_navigation || !["api/", "assets/"].iter().any(|it| path.starts_with(it))) {
            path = INDEX;
            found = console.page.read(path, takes_gzip)?;
        }
        let (bytes, is_packed) = found.ok_or_else(|| Problem::missing("there is nothing at this address"))?;
        // An asset's name changes with its content.
        let caching = if path.starts_with("assets/") { "max-age=31536000, immutable" } else { "no-store" };
        let headers = [
            (header::CONTENT_TYPE, media_type(path)),
            (header::CACHE_CONTROL, caching),
            (header::VARY, "accept-encoding"),
        ];
        Ok((headers, is_packed.then_some([(header::CONTENT_ENCODING, "gzip")]), bytes).into_response())
    })
    .await
}

fn media_type(path: &str) -> &'static str {
    match path.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("js" | "mjs") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("json") => "application/json",
        Some("svg") => "image/svg+xml",
        Some("png") => "image/png",
        Some("woff2") => "font/woff2",
        Some("txt" | "md") => "text/plain; charset=utf-8",
        _ => "application/octet-stream",
    }
}
