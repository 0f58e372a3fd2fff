//! Pipelines for a goal, from which the editor can start.

use axum::Json;
use penstock_workbench::goal;
use serde::Deserialize;

use crate::{
    Visit, blocking,
    error::{Answer, Problem},
};

const SHOWN: usize = 5;
const LONGEST: usize = 16 << 10;

#[derive(Deserialize)]
pub struct Question {
    goal: String,
}

pub async fn reach(visit: Visit, Json(Question { goal }): Json<Question>) -> Answer<Json<goal::Answer>> {
    if goal.len() > LONGEST {
        return Err(Problem::invalid(format!("the goal is longer than {LONGEST} bytes")));
    }
    let project = visit.project().await?;
    blocking(move || {
        let answer = goal::typed(&goal).and_then(|goal| goal::answer(&project, &goal, SHOWN));
        answer.map(Json).map_err(|reason| Problem::invalid(reason.to_string()))
    })
    .await
}
