//! What there is to choose from: streams, elements, units and facts.

use axum::{Json, extract::Query};
use penstock_model::{resources::Role, units::Unit};
use penstock_planner::{
    CONNECTORS_IMAGE,
    draft::{
        self, Choice,
        units::{UnitChoice, everyday},
    },
};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    Visit, blocking,
    error::{Answer, Problem},
};

const MOST_UNITS: usize = 16;

#[derive(Deserialize)]
pub struct Wanted {
    /// Units, with spaces between them.
    #[serde(default)]
    like: String,
    #[serde(default)]
    instance: String,
}

impl Wanted {
    /// What is no unit, such as one that is half typed, narrows nothing.
    fn units(&self) -> Vec<Unit> {
        self.like.split_whitespace().take(MOST_UNITS).filter_map(|unit| Unit::parse(unit).ok()).collect()
    }
}

pub async fn catalog(visit: Visit) -> Answer<Json<Value>> {
    let project = visit.project().await?;
    blocking(move || {
        let library = project.library();
        let (mut elements, mut adapters) = (Vec::new(), Vec::new());
        for resource in library.resources.elements(&project.namespace) {
            let Some(spec) = resource.element() else { continue };
            let mut entry = json!({"name": resource.id.name, "own": !resource.id.namespace.is_empty(), "spec": spec});
            entry["spec"]["kind"] = json!(spec.kind());
            let has_own_fields = spec.outputs.iter().all(|output| !output.fields.is_empty());
            if spec.role != Role::Source || has_own_fields && spec.image != CONNECTORS_IMAGE {
                elements.push(entry.clone());
            }
            adapters.extend((spec.role == Role::Source).then_some(entry));
        }
        Ok(Json(json!({"streams": library.streams(), "elements": elements, "adapters": adapters})))
    })
    .await
}

pub async fn units(Query(wanted): Query<Wanted>) -> Json<Vec<UnitChoice>> {
    Json(everyday(&wanted.units()))
}

pub async fn facts(visit: Visit, Query(wanted): Query<Wanted>) -> Answer<Json<Vec<Choice>>> {
    let project = visit.project().await?;
    blocking(move || {
        let knowledge = project.workspace.resources.knowledge(&project.namespace);
        let instance = knowledge.term(&wanted.instance).map_err(|error| Problem::invalid(error.to_string()))?;
        Ok(Json(draft::facts(knowledge, &instance, &wanted.units())))
    })
    .await
}
