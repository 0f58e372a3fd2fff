//! Looking after what runs: steps and their figures, events as they pass, dead letters, and what depends on what.

mod dependents;
mod events;
mod letters;
mod resending;
mod steps;
mod streams;

use axum::{
    Router,
    routing::{get, post},
};
use penstock_model::resources::Kind;
use serde::Deserialize;

use crate::Console;

pub fn routes() -> Router<Console> {
    Router::new()
        .route("/dependents", get(dependents::list))
        .route("/symbols", post(streams::symbols))
        .route("/streams/{name}/description", get(streams::describe))
        .route("/running/{kind}/{name}/steps", get(steps::list))
        .route("/running/{kind}/{name}/figures", get(steps::figures))
        .route("/running/{kind}/{name}/events", get(events::follow))
        // Even a listing has the operator start a pod.
        .route("/running/{kind}/{name}/letters", post(letters::list))
        .route("/running/{kind}/{name}/resend", post(resending::resend))
}

/// A pipeline, or a stream that has a pod.
#[derive(Deserialize)]
struct Running {
    kind: HasPods,
    name: String,
}

#[derive(Clone, Copy, Deserialize)]
enum HasPods {
    Pipeline,
    EventStream,
}

impl Running {
    fn kind(&self) -> Kind {
        match self.kind {
            HasPods::Pipeline => Kind::Pipeline,
            HasPods::EventStream => Kind::EventStream,
        }
    }
}
