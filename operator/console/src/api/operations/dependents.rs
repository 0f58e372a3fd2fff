//! Which pipelines depend on a stream, or on something in the knowledge.

use axum::{Json, extract::Query};
use penstock_planner::{Dependent, Reliance, ResourceId, Subject, draft::label};
use serde::Deserialize;

use crate::{
    Visit, blocking,
    error::{Answer, Problem},
};

#[derive(Deserialize)]
pub struct Asked {
    stream: Option<String>,
    term: Option<String>,
    property: Option<String>,
}

pub async fn list(visit: Visit, Query(asked): Query<Asked>) -> Answer<Json<Vec<Dependent>>> {
    let project = visit.project().await?;
    blocking(move || {
        let knowledge = project.workspace.resources.knowledge(&project.namespace);
        let read = |text: &str| knowledge.term(text).map_err(|error| Problem::bad(error.to_string()));
        let subject = match (asked.stream, asked.term) {
            (Some(stream), None) => Subject::Stream(ResourceId::of_stream(&project.namespace, &stream)),
            (None, Some(term)) => {
                Subject::Term { term: read(&term)?, property: asked.property.as_deref().map(read).transpose()? }
            }
            _ => return Err(Problem::bad("Name either a `stream` or a `term`.")),
        };
        let mut dependents = project.workspace.dependents(&subject, &project.options());
        for dependent in &mut dependents {
            if let Reliance::Fact { property } = &mut dependent.reliance {
                *property = label(property, knowledge);
            }
        }
        Ok(Json(dependents))
    })
    .await
}
