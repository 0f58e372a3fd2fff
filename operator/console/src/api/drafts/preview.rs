//! A step's events before anything is deployed.
//!
//! The page fetches a stream's recent events once, and sends them back with each preview. So the server keeps no
//! events, and cannot show them to another user.

use std::collections::HashMap;

use axum::{Json, extract::Path};
use penstock_model::resources::Kind;
use penstock_workbench::{
    cluster,
    run::{
        Sample,
        preview::{self, Samples},
    },
};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::Semaphore;

use super::question::{Question, ask};
use crate::{Visit, error::Answer};

#[derive(Deserialize)]
pub struct Wanted {
    step: String,
    #[serde(default)]
    samples: HashMap<String, Sample>,
}

pub async fn preview(visit: Visit, Json(question): Json<Question<Wanted>>) -> Answer<Json<Value>> {
    // Each may take seconds, and must leave threads for the quick questions.
    static TURNS: Semaphore = Semaphore::const_new(2);
    let (turn, folder) = (TURNS.acquire().await, visit.folder().cloned());
    ask(&visit, question, move |asked, Wanted { step, samples }| {
        let _turn = turn;
        let file = |stream: &str| folder.as_ref()?.sample(stream);
        Ok(json!(preview::preview(asked.library, &asked.draft, &step, &Samples { given: &samples, file: &file })?))
    })
    .await
}

pub async fn recent(visit: Visit, Path((_, name)): Path<(String, String)>) -> Answer<Json<Sample>> {
    let pods = visit.watching(Kind::EventStream, &name).await?;
    Ok(Json(cluster::recent::recent(visit.cluster()?, &pods, &name).await?))
}
