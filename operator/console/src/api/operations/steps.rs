//! How each step is. Figures take time and more rights than faults do, so they are asked for apart.

use std::time::Duration;

use axum::{Json, extract::Path};
use penstock_workbench::cluster::{
    figures::{self, Measured, Route},
    status::{Fault, Row, stages},
};
use serde::Serialize;

use super::Running;
use crate::{Visit, error::Answer};

const COUNTED_OVER: Duration = Duration::from_secs(2);

#[derive(Serialize)]
pub struct Step {
    name: String,
    element: Option<String>,
    stream: Option<String>,
    inserted: bool,
    faults: Vec<Fault>,
}

pub async fn list(visit: Visit, Path(running): Path<Running>) -> Answer<Json<Vec<Step>>> {
    let object = visit.cluster()?.named(running.kind(), &running.name).await?;
    let all = Fault::all_of(&object);
    let step = |row: Row| {
        let faults = all.iter().filter(|fault| fault.is_about(&row)).cloned().collect();
        Step { name: row.name, element: row.element, stream: row.stream, inserted: row.inserted, faults }
    };
    Ok(Json(Row::all_of(&object, Default::default()).into_iter().map(step).collect()))
}

pub async fn figures(visit: Visit, Path(running): Path<Running>) -> Answer<Json<Measured>> {
    let (kind, name) = (running.kind(), running.name.as_str());
    let stages = stages(&visit.cluster()?.named(kind, name).await?);
    let pods = visit.watching(kind, name).await?;
    Ok(Json(figures::measure(&pods, (kind, name), &stages, COUNTED_OVER, Route::PortForward).await))
}
