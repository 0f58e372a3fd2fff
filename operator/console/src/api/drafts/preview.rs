//! A step's events before anything is deployed.
//!
//! The page fetches a stream's recent events once, and sends them back with each preview. So the server keeps no
//! events, and cannot show them to another user.

use std::{collections::HashMap, time::Duration};

use anyhow::Result;
use axum::{
    Json,
    extract::Path,
    http::header::CONTENT_TYPE,
    response::{IntoResponse, Response},
};
use penstock_model::resources::Kind;
use penstock_workbench::{
    cluster,
    run::{
        Sample,
        preview::{Preview, Samples, Trial},
    },
};
use serde::Deserialize;
use tokio::sync::Semaphore;

use super::question::{Question, ask};
use crate::{Visit, apart::Apart, error::Answer};

/// The engine releases all events of one instant at once, and two joins can make billions of them.
static PREVIEWS: Apart = Apart {
    command: "answer-preview",
    noun: "preview",
    help: "a step makes very many events of this sample; give a smaller one, or narrow the step's window or key",
    max_time: Duration::from_secs(15),
    max_memory_mib: 192,
    processes: Semaphore::const_new(2),
};

#[derive(Deserialize)]
pub struct Wanted {
    step: String,
    #[serde(default)]
    samples: HashMap<String, Sample>,
}

pub async fn preview(visit: Visit, Json(question): Json<Question<Wanted>>) -> Answer<Response> {
    let folder = visit.folder().cloned();
    let planned = ask(&visit, question, move |asked, Wanted { step, samples }| {
        let file = |stream: &str| folder.as_ref()?.sample(stream);
        Ok(Trial::plan(asked.library, &asked.draft, &step, &Samples { given: &samples, file: &file }))
    });
    Ok(match planned.await?.0 {
        Ok(trial) => ([(CONTENT_TYPE, "application/json")], PREVIEWS.ask(|| trial).await?).into_response(),
        Err(why) => Json(Preview::of_nothing(why)).into_response(),
    })
}

pub fn answer_preview() -> Result<()> {
    PREVIEWS.serve(|trial: Trial| {
        let preview = trial.run().unwrap_or_else(|error| Preview::of_nothing(format!("{error:#}")));
        Ok(serde_json::to_string(&preview)?)
    })
}

pub async fn recent(visit: Visit, Path((_, name)): Path<(String, String)>) -> Answer<Json<Sample>> {
    let pods = visit.watching(Kind::EventStream, &name).await?;
    Ok(Json(cluster::recent::recent(visit.cluster()?, &pods, &name).await?))
}
