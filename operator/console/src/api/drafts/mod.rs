//! What the editor asks the planner about a pipeline that is not saved.

mod catalog;
mod goals;
mod preview;
mod question;

use axum::{
    Json, Router,
    routing::{get, post},
};
use serde::Deserialize;
use serde_json::{Value, json};

pub use self::preview::answer_preview;
use self::question::{Question, ask};
use crate::{
    Console, Visit,
    error::{Answer, Problem},
};

/// What is proposed where neither other pipelines nor the fields' meanings say more.
const COMMON: [(&str, &str); 6] = [
    ("numeric-filter", "Keep the events above or below a limit."),
    ("moving-aggregate", "Smooth a noisy value."),
    ("dashboard", "See the events on a chart."),
    ("notification", "Tell somebody about each event."),
    ("observe", "Notice a value that stays out of bounds."),
    ("window-aggregate", "Sum up each minute or hour."),
];

pub fn routes() -> Router<Console> {
    Router::new()
        .route("/catalog", get(catalog::catalog))
        .route("/units", get(catalog::units))
        .route("/facts", get(catalog::facts))
        .route("/drafts/view", post(view))
        .route("/drafts/connections", post(connections))
        .route("/drafts/next", post(next))
        .route("/drafts/form", post(form))
        .route("/drafts/goal", post(goals::reach))
        .route("/preview", post(preview::preview))
        .route("/streams/{name}/recent", post(preview::recent))
}

#[derive(Deserialize)]
struct Nothing {}

#[derive(Deserialize)]
struct Source {
    from: String,
}

#[derive(Deserialize)]
struct AtStep {
    step: String,
}

#[derive(Deserialize)]
struct End {
    from: Option<String>,
    to: Option<Input>,
}

#[derive(Deserialize)]
struct Input {
    step: String,
    input: usize,
}

async fn view(visit: Visit, Json(question): Json<Question<Nothing>>) -> Answer<Json<Value>> {
    ask(&visit, question, |asked, _| {
        let (steps, remarks) = asked.draft.view();
        Ok(json!({"steps": steps, "diagnostics": asked.notes(remarks)}))
    })
    .await
}

async fn connections(visit: Visit, Json(question): Json<Question<End>>) -> Answer<Json<Value>> {
    ask(&visit, question, |mut asked, end| {
        let found = match end {
            End { from: Some(from), to: None } => asked.draft.connections_from(&from),
            End { from: None, to: Some(to) } => asked.draft.connections_to(&to.step, to.input),
            _ => return Err(Problem::bad("give either `from` or `to`")),
        };
        Ok(json!(found.map_err(Problem::invalid)?))
    })
    .await
}

async fn next(visit: Visit, Json(question): Json<Question<Source>>) -> Answer<Json<Value>> {
    ask(&visit, question, |mut asked, Source { from }| {
        Ok(json!(asked.draft.next_steps(&from, &COMMON).map_err(Problem::invalid)?))
    })
    .await
}

async fn form(visit: Visit, Json(question): Json<Question<AtStep>>) -> Answer<Json<Value>> {
    ask(&visit, question, |asked, AtStep { step }| {
        let mut form = json!(asked.draft.form(&step).map_err(Problem::invalid)?);
        let mut notes = asked.notes(asked.draft.view().1);
        notes.retain(|note| note.step.as_ref() == Some(&step));
        form["diagnostics"] = json!(notes);
        Ok(form)
    })
    .await
}
