//! Reads, checks and writes manifests, whichever store holds them.

use axum::{
    Json, Router,
    extract::{Path, Query},
    http::StatusCode,
    routing::{get, post},
};
use penstock_workbench::report::Finding;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::knowledge::project_for;
use crate::{
    Console, Visit, blocking,
    error::Answer,
    store::{Address, Change, Opened, Resource, Sort, cluster, review},
};

pub fn routes() -> Router<Console> {
    Router::new()
        .route("/resources/{kind}", get(list))
        .route("/resources/{kind}/{name}", get(open).put(save).delete(remove))
        .route("/check", post(check))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Save {
    yaml: String,
    /// That which was opened. Without one, the resource must be new.
    version: Option<String>,
    #[serde(default)]
    dry_run: bool,
}

#[derive(Serialize)]
struct Saved {
    #[serde(flatten)]
    resource: Opened,
    warnings: Vec<Finding>,
}

#[derive(Deserialize)]
struct Remove {
    version: Option<String>,
}

#[derive(Deserialize)]
struct Check {
    yaml: String,
}

async fn list(visit: Visit, Path((namespace, kind)): Path<(String, String)>) -> Answer<Json<Vec<Resource>>> {
    let sort = Sort::named(&kind)?;
    Ok(Json(match visit.folder().cloned() {
        Some(folder) => blocking(move || folder.list(sort, &namespace)).await?,
        None => cluster::list(visit.cluster()?, sort).await?,
    }))
}

async fn open(visit: Visit, Path(path): Path<(String, String, String)>) -> Answer<Json<Opened>> {
    let address = Address::new(path)?;
    Ok(Json(match visit.folder().cloned() {
        Some(folder) => blocking(move || folder.get(&address)).await?,
        None => cluster::get(visit.cluster()?, &address).await?,
    }))
}

async fn save(visit: Visit, Path(path): Path<(String, String, String)>, Json(save): Json<Save>) -> Answer<Json<Saved>> {
    let (address, project) = (Address::new(path)?, project_for(&visit, &save.yaml).await?);
    let (change, mut warnings) = blocking(move || {
        let (manifest, warnings) = review::admit(&project, &address, &save.yaml)?;
        Ok((Change { address, manifest, yaml: save.yaml, version: save.version, is_dry_run: save.dry_run }, warnings))
    })
    .await?;
    let resource = match visit.folder().cloned() {
        Some(folder) => blocking(move || folder.put(&change)).await?,
        None => {
            let (resource, said) = cluster::put(visit.cluster()?, change).await?;
            visit.changed().await;
            review::add_new(&mut warnings, said);
            resource
        }
    };
    Ok(Json(Saved { resource, warnings }))
}

async fn remove(
    visit: Visit,
    Path(path): Path<(String, String, String)>,
    Query(Remove { version }): Query<Remove>,
) -> Answer<StatusCode> {
    let address = Address::new(path)?;
    match visit.folder().cloned() {
        Some(folder) => blocking(move || folder.delete(&address, version.as_deref())).await?,
        None => cluster::delete(visit.cluster()?, &address, version.as_deref()).await?,
    }
    visit.changed().await;
    Ok(StatusCode::NO_CONTENT)
}

/// Without a text, all that is wrong with what is stored.
async fn check(visit: Visit, Json(Check { yaml }): Json<Check>) -> Answer<Json<Value>> {
    let project = visit.project().await?;
    let diagnostics = blocking(move || match yaml.trim() {
        "" => Ok(project.plan(&project.options()).1),
        _ => Ok(review::check(&project, &yaml)),
    });
    Ok(Json(json!({"diagnostics": diagnostics.await?})))
}
