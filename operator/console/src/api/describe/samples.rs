//! The folder's files of sample events.

use std::{collections::HashSet, fs::File, io::Read, path::PathBuf};

use anyhow::Context;
use axum::{
    Json,
    body::{Body, to_bytes},
    extract::{Path, Query},
    http::StatusCode,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::upload::LARGEST;
use crate::{
    Visit, blocking,
    error::{Answer, Problem},
    store::Folder,
};

const LARGEST_KEPT: usize = 32 << 20;

#[derive(Deserialize)]
pub struct Named {
    /// From the folder's root.
    path: PathBuf,
}

#[derive(Deserialize)]
pub struct Keeping {
    ending: String,
    #[serde(default)]
    replace: bool,
}

pub async fn list(visit: Visit) -> Answer<Json<Vec<Value>>> {
    let folder = folder(&visit)?;
    blocking(move || {
        let mut seen = HashSet::new();
        let entry = |path: &PathBuf| {
            let stream = path.file_stem()?.to_str().filter(|stem| seen.insert(stem.to_string()));
            Some(json!({"path": path.strip_prefix(folder.path()).ok()?.to_str()?, "stream": stream}))
        };
        Ok(Json(folder.samples()?.iter().filter_map(entry).collect()))
    })
    .await
}

/// As much of one as the page would send of a file.
pub async fn start(visit: Visit, Query(Named { path }): Query<Named>) -> Answer<Vec<u8>> {
    let folder = folder(&visit)?;
    blocking(move || {
        let listed = folder.samples()?.into_iter().find(|sample| *sample == folder.path().join(&path));
        let listed = listed.ok_or_else(|| Problem::missing("the folder has no such file of events"))?;
        let mut start = Vec::new();
        let read = File::open(listed).and_then(|file| file.take(LARGEST as u64).read_to_end(&mut start));
        read.with_context(|| format!("cannot read {}", path.display()))?;
        Ok(start)
    })
    .await
}

pub async fn keep(
    visit: Visit,
    Path((_, stream)): Path<(String, String)>,
    Query(Keeping { ending, replace }): Query<Keeping>,
    body: Body,
) -> Answer<StatusCode> {
    // Only a folder's console takes in this much.
    let folder = folder(&visit)?;
    let too_large = |_| Problem::new(StatusCode::PAYLOAD_TOO_LARGE, "a sample of more than 32 MiB is not kept");
    let content = to_bytes(body, LARGEST_KEPT).await.map_err(too_large)?;
    blocking(move || Ok(folder.keep_sample(&stream, &ending, &content, replace)?)).await?;
    Ok(StatusCode::NO_CONTENT)
}

fn folder(visit: &Visit) -> Answer<Folder> {
    visit.folder().cloned().ok_or_else(|| Problem::bad("only a folder has sample files"))
}
