//! One pipeline, or a stream that has a pod: its conditions, and a row for each step.

use std::time::Duration;

use indicatif::HumanBytes;
use kube::{ResourceExt, api::DynamicObject};
use penstock_model::resources::{Kind, Step};
use penstock_planner::change::AppliedStage;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    Condition, Fault,
    metrics::{self, Figures},
};
use crate::{
    cluster::Cluster,
    words::{aligned, shortened},
};

#[derive(Serialize)]
pub struct Graph {
    #[serde(skip)]
    kind: Kind,
    namespace: String,
    name: String,
    conditions: Vec<Condition>,
    faults: Vec<Fault>,
    steps: Vec<Row>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    services: Vec<Service>,
    notes: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Service {
    step: String,
    name: String,
    port: u32,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Row {
    name: String,
    element: Option<String>,
    stream: Option<String>,
    /// For a step with standbys, the streams whose events it passes on now.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    in_use: Vec<String>,
    inserted: bool,
    from: Vec<String>,
    stage: Option<String>,
    #[serde(flatten)]
    figures: Figures,
}

impl Graph {
    pub async fn read(cluster: &Cluster, kind: Kind, object: &DynamicObject, over: Duration) -> Self {
        let (name, status) = (object.name_any(), &object.data["status"]);
        let stages = Vec::<AppliedStage>::deserialize(&status["applied"]["stages"]).unwrap_or_default();
        let mut measured = metrics::measure(cluster, (kind, &name), &stages, over).await;
        let mut steps = declared(&object.data["spec"]);
        steps.extend(undeclared(&steps, &stages, status));
        for row in &mut steps {
            row.stage = stages.iter().find(|stage| stage.steps.contains(&row.name)).map(|stage| stage.name.clone());
            row.figures = measured.steps.remove(&row.name).unwrap_or_default();
            let standby = items(&status["standbys"]).find(|standby| standby["step"] == row.name);
            row.in_use = standby.and_then(|standby| Vec::deserialize(&standby["inUse"]).ok()).unwrap_or_default();
        }
        Self {
            namespace: cluster.namespace.clone(),
            conditions: Condition::all_of(object),
            services: Vec::deserialize(&status["services"]).unwrap_or_default(),
            kind,
            faults: Vec::deserialize(&status["faults"]).unwrap_or_default(),
            notes: measured.notes,
            name,
            steps,
        }
    }

    pub fn describe(&self) -> String {
        let conditions = self.conditions.iter().map(|Condition { r#type, status, reason, message }| {
            vec![r#type.clone(), status.clone(), reason.clone(), shortened(message)]
        });
        let conditions = aligned(&conditions.collect::<Vec<_>>(), "  ");
        let service = |Service { step, name, port }: &Service| {
            shortened(&format!("`{step}` listens at {name}.{}.svc:{port}", self.namespace)) + "\n"
        };
        let titles = ["STEP", "IS", "FROM", "STAGE", "IN/S", "OUT/S", "LAG", "DEAD", "STATE", "FAULTS"];
        let rows = std::iter::once(titles.map(String::from).to_vec()).chain(self.steps.iter().map(|it| self.cells(it)));
        let faults = self.faults.iter().map(|fault| vec![fault.reason.clone(), shortened(&fault.message)]);
        let sections = [
            format!("{} {}/{}\n{conditions}", self.kind, self.namespace, self.name),
            aligned(&rows.collect::<Vec<_>>(), ""),
            self.services.iter().map(service).collect(),
            aligned(&faults.collect::<Vec<_>>(), ""),
            self.notes.iter().map(|note| format!("note: {}\n", shortened(note))).collect(),
        ];
        sections.into_iter().filter(|section| !section.is_empty()).collect::<Vec<_>>().join("\n")
    }

    fn cells(&self, row: &Row) -> Vec<String> {
        let mut what = row.element.clone().or(row.stream.as_ref().map(|it| format!("stream {it}"))).unwrap_or_default();
        if row.inserted {
            what += " (inserted)";
        } else if row.in_use.iter().any(|stream| Some(stream) != row.stream.as_ref()) {
            what += &format!(" (now {})", row.in_use.join(", "));
        }
        let Figures { rate_in, rate_out, lag, dead_letters, state_bytes } = &row.figures;
        let port = |(port, value): (&String, &f64)| {
            if port == "out" { rate(*value) } else { format!("{port} {}", rate(*value)) }
        };
        let is_about = |fault: &&Fault| match &fault.step {
            Some(step) => *step == row.name,
            None => fault.stage.is_some() && fault.stage == row.stage,
        };
        let faults: Vec<_> = self.faults.iter().filter(is_about).map(|fault| fault.reason.as_str()).collect();
        let cells = [
            Some(row.name.clone()),
            Some(what),
            Some(row.from.join(", ")),
            row.stage.clone(),
            rate_in.map(rate),
            Some(rate_out.iter().map(port).collect::<Vec<_>>().join(", ")),
            lag.map(|lag| lag.to_string()),
            dead_letters.map(|count| count.to_string()),
            state_bytes.map(|bytes| HumanBytes(bytes).to_string()),
            Some(faults.join(", ")),
        ];
        cells.into_iter().map(|cell| cell.filter(|cell| !cell.is_empty()).unwrap_or_else(|| "-".into())).collect()
    }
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

/// The steps that the planner inserted, and those that only the running version has.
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

fn rate(value: f64) -> String {
    if value > 0.0 && value < 10.0 { format!("{value:.1}") } else { format!("{value:.0}") }
}
