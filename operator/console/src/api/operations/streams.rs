//! A stream's description, with labels for its terms and symbols for its units.

use axum::{Json, extract::Path};
use penstock_model::{
    resources::{EventStreamSpec, Kind},
    schema::{self, Field},
};
use penstock_planner::{
    ResourceId, Spec,
    draft::{label, symbol},
};
use penstock_workbench::project::Project;
use serde::{Deserialize, Serialize};

use crate::{
    Visit, blocking,
    error::{Answer, Problem},
};

const MOST_UNITS: usize = 1000;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Description {
    spec: EventStreamSpec,
    observes: Option<Named>,
    event_type: Option<Named>,
    /// Those inside objects too, each with its full name.
    fields: Vec<Described>,
    silent_after: Option<String>,
}

#[derive(Serialize)]
struct Described {
    #[serde(flatten)]
    field: Field,
    meaning: Option<Named>,
    symbol: Option<String>,
}

#[derive(Serialize)]
struct Named {
    term: String,
    label: String,
}

pub async fn describe(visit: Visit, Path((_, name)): Path<(String, String)>) -> Answer<Json<Description>> {
    let project = visit.project().await?;
    // On a cluster, an export is as the version that runs has written it.
    let stored = match visit.cluster() {
        Ok(cluster) => EventStreamSpec::deserialize(&cluster.named(Kind::EventStream, &name).await?.data["spec"]).ok(),
        Err(_) => None,
    };
    let stored = stored.filter(|spec| spec.defining_class().is_none());
    blocking(move || {
        let spec = stored.map_or_else(|| planned(&project, &name), Ok)?.with_lifecycle_schema();
        let knowledge = project.workspace.resources.knowledge(&project.namespace);
        let name = |term: &Option<String>| term.clone().map(|term| Named { label: label(&term, knowledge), term });
        let described = |(path, field): (String, &Field)| {
            let symbol = field.items.as_deref().unwrap_or(field).unit.as_deref().map(symbol);
            let field = Field { name: path, fields: Vec::new(), ..field.clone() };
            Described { meaning: name(&field.means), symbol, field }
        };
        Ok(Json(Description {
            observes: name(&spec.observes),
            event_type: name(&spec.event_type),
            fields: schema::walk(&spec.fields).into_iter().map(described).collect(),
            silent_after: spec.silent_after().map(|duration| duration.to_string()),
            spec,
        }))
    })
    .await
}

fn planned(project: &Project, name: &str) -> Answer<EventStreamSpec> {
    let id = ResourceId::new(Kind::EventStream, &project.namespace, name);
    match project.workspace.resources.get(&id).map(|resource| &resource.spec) {
        Some(Some(Spec::Stream(spec))) => Ok((**spec).clone()),
        Some(_) => Err(Problem::invalid(format!("The description of `{name}` cannot be read."))),
        None => {
            let plans = project.workspace.plan(&project.options()).pipelines;
            let mut exports = plans.iter().filter(|it| it.namespace == id.namespace).flat_map(|plan| &plan.exports);
            let export = exports.find(|export| export["metadata"]["name"] == name);
            export.and_then(|export| EventStreamSpec::deserialize(&export["spec"]).ok()).ok_or_else(|| {
                Problem::missing(format!("There is no stream `{name}`."))
                    .with_help("If a pipeline should write it, see whether that pipeline has errors.")
            })
        }
    }
}

pub async fn symbols(Json(units): Json<Vec<String>>) -> Answer<Json<Vec<String>>> {
    if units.len() > MOST_UNITS {
        return Err(Problem::bad(format!("At most {MOST_UNITS} units can be asked for at once.")));
    }
    blocking(move || Ok(Json(units.iter().map(|unit| symbol(unit)).collect()))).await
}
