//! The project that `penstock element new --from` would make, as an archive.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use axum::{Json, http::header::CONTENT_TYPE, response::IntoResponse};
use flate2::{Compression, write::GzEncoder};
use jiff::Timestamp;
use penstock_planner::Resource;
use penstock_workbench::scaffold::{self, Files, SDKS, Scaffold, Sdk};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{draft, refusal};
use crate::{Visit, blocking, error::Answer};

const LONGEST_PATH: usize = 4_096;

#[derive(Deserialize)]
pub struct Request {
    yaml: String,
    sdk: String,
    /// Penstock's sources, on the machine where the project is to be built.
    checkout: String,
}

pub async fn choices(visit: Visit) -> Json<Value> {
    let named = std::env::var_os("PENSTOCK_SDK").map(PathBuf::from);
    let checkout = (!visit.is_shared()).then(|| scaffold::checkout(named.as_deref()).ok());
    let sdks: Vec<_> = SDKS.iter().map(|sdk| json!({"name": sdk.name, "test": sdk.test})).collect();
    Json(json!({"sdks": sdks, "checkout": checkout}))
}

pub async fn archive(visit: Visit, Json(request): Json<Request>) -> Answer<impl IntoResponse> {
    let (project, is_local) = (visit.project().await?, !visit.is_shared());
    let archive = blocking(move || {
        let element = draft(&project, &request.yaml)?;
        Ok(packed(&element.id.name, files(&element, &request, is_local).map_err(refusal)?)?)
    });
    Ok(([(CONTENT_TYPE, "application/gzip")], archive.await?))
}

/// A shared console only writes the checkout's path into the files, and looks for nothing there.
fn files(element: &Resource, Request { sdk, checkout, .. }: &Request, is_local: bool) -> Result<Files> {
    let (name, spec) = (element.id.name.clone(), element.element().context("this is not a PipelineElement")?);
    scaffold::check_name(&name)?;
    let is_path = checkout.starts_with('/') && checkout.len() <= LONGEST_PATH && !checkout.contains(char::is_control);
    ensure!(is_path, "give the whole path of Penstock's sources, such as /home/ada/penstock");
    let path = match is_local {
        true => scaffold::checkout(Some(Path::new(checkout)))?,
        false => checkout.trim_end_matches('/').to_owned(),
    };
    (Sdk::named(sdk)?.scaffold)(&Scaffold { name, sdk: path, sdk_is_here: is_local, from: Some(spec.clone()) })
}

fn packed(folder: &str, files: Files) -> Result<Vec<u8>> {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::default()));
    for (path, text) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(text.len() as u64);
        header.set_mode(0o644);
        header.set_uid(0);
        header.set_gid(0);
        header.set_mtime(Timestamp::now().as_second().unsigned_abs());
        archive.append_data(&mut header, format!("{folder}/{path}"), text.as_bytes())?;
    }
    Ok(archive.into_inner()?.finish()?)
}
