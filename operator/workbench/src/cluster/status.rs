//! What a resource's status tells of it, and of each of its steps.

use std::collections::BTreeMap;

use kube::api::DynamicObject;
use penstock_model::resources::Step;
use penstock_planner::change::AppliedStage;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::figures::Figures;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Condition {
    pub r#type: String,
    pub status: String,
    pub reason: String,
    pub message: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Fault {
    pub reason: String,
    pub stage: Option<String>,
    pub step: Option<String>,
    pub message: String,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    pub name: String,
    pub element: Option<String>,
    pub stream: Option<String>,
    /// For a step with standbys, the streams whose events it passes on now.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub in_use: Vec<String>,
    pub inserted: bool,
    pub from: Vec<String>,
    pub stage: Option<String>,
    #[serde(flatten)]
    pub figures: Figures,
}

impl Condition {
    /// Those that tell a person something: `Ready`, `Healthy`, and a `StatePressure` that is on.
    pub fn all_of(object: &DynamicObject) -> Vec<Self> {
        let status = &object.data["status"];
        let mut all = Vec::<Self>::deserialize(&status["conditions"]).unwrap_or_default();
        all.retain(|it| {
            ["Ready", "Healthy"].contains(&&*it.r#type) || (it.r#type == "StatePressure" && it.status == "True")
        });
        if status["observedGeneration"].as_i64() != object.metadata.generation {
            let message = "the operator has not seen the latest spec yet".into();
            all.retain(|condition| condition.r#type != "Ready");
            all.push(Self { r#type: "Ready".into(), status: "Unknown".into(), reason: "Pending".into(), message });
        }
        all.sort_by_key(|condition| condition.r#type != "Ready");
        all
    }
}

impl Fault {
    pub fn all_of(object: &DynamicObject) -> Vec<Self> {
        Vec::deserialize(&object.data["status"]["faults"]).unwrap_or_default()
    }

    /// One that names no step is about every step of its stage.
    pub fn is_about(&self, row: &Row) -> bool {
        match &self.step {
            Some(step) => *step == row.name,
            None => self.stage.is_some() && self.stage == row.stage,
        }
    }
}

impl Row {
    pub fn all_of(object: &DynamicObject, mut figures: BTreeMap<String, Figures>) -> Vec<Self> {
        let (stages, status) = (stages(object), &object.data["status"]);
        let mut steps = declared(&object.data["spec"]);
        // A query's steps come before those that take its results.
        let place = if object.data["spec"]["query"].is_string() { 0 } else { steps.len() };
        steps.splice(place..place, undeclared(&steps, &stages, status));
        for row in &mut steps {
            if let Some(step) = items(&status["plan"]["querySteps"]).find(|step| step["name"] == row.name) {
                row.element = step["element"].as_str().map(str::to_owned);
                row.from = Vec::deserialize(&step["from"]).unwrap_or_default();
            }
            row.stage = stages.iter().find(|stage| stage.steps.contains(&row.name)).map(|stage| stage.name.clone());
            row.figures = figures.remove(&row.name).unwrap_or_default();
            let standby = items(&status["standbys"]).find(|standby| standby["step"] == row.name);
            row.in_use = standby.and_then(|standby| Vec::deserialize(&standby["inUse"]).ok()).unwrap_or_default();
        }
        steps
    }
}

/// Those of the version that was last put on the cluster.
pub fn stages(object: &DynamicObject) -> Vec<AppliedStage> {
    Vec::deserialize(&object.data["status"]["applied"]["stages"]).unwrap_or_default()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn declared(spec: &Value) -> Vec<Row> {
    let adapter = spec["adapter"]["element"].as_str().map(str::to_owned);
    let adapter = adapter.map(|element| Row { name: "adapter".into(), element: Some(element), ..Row::default() });
    let mut rows: Vec<Row> = adapter.into_iter().collect();
    for step in items(&spec["steps"]) {
        let name = step["name"].as_str().unwrap_or_default().to_owned();
        let Step { element, stream, mut from, .. } = Step::deserialize(step).unwrap_or_default();
        if from.is_empty() && element.is_some() {
            from.extend(rows.last().map(|above| above.name.clone()));
        }
        rows.push(Row { name, element, stream, from, ..Row::default() });
    }
    rows
}

/// The steps that the planner inserted or made of a query, and those that only the running version has.
fn undeclared(declared: &[Row], stages: &[AppliedStage], status: &Value) -> Vec<Row> {
    let inputs = stages.iter().flat_map(|stage| &stage.inputs).filter(|input| input.stream.is_some());
    let streams = inputs.map(|input| (&input.step, input.stream.clone()));
    let steps = stages.iter().flat_map(|stage| &stage.steps).map(|step| (step, None));
    let mut rows: Vec<Row> = Vec::new();
    for (name, stream) in streams.chain(steps) {
        if !declared.iter().chain(&rows).any(|row| row.name == *name) {
            let inserted = items(&status["plan"]["insertedSteps"]).find(|step| step["name"] == *name);
            let element = inserted.and_then(|step| step["element"].as_str()).filter(|_| stream.is_none());
            let ferry = stages.iter().find(|stage| stage.name == *name && is_ferry(stage, status));
            let element = element.or(ferry.map(|stage| if stage.ingest { "ingest" } else { "bridge" }));
            let (name, inserted) = (name.clone(), inserted.is_some() || ferry.is_some());
            rows.push(Row { name, element: element.map(str::to_owned), stream, inserted, ..Row::default() });
        }
    }
    rows
}

/// It carries events to or from a Broker, by a step that is not among the plan's.
fn is_ferry(stage: &AppliedStage, status: &Value) -> bool {
    let mut planned = items(&status["plan"]["stages"]).filter(|it| it["name"] == stage.name);
    !stage.steps.is_empty() && planned.any(|it| items(&it["steps"]).next().is_none())
}
