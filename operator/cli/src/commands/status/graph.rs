//! One pipeline, or a stream that has a pod: its conditions, and a row for each step.

use std::time::Duration;

use indicatif::HumanBytes;
use kube::{ResourceExt, api::DynamicObject};
use penstock_model::resources::Kind;
use serde::{Deserialize, Serialize};

use crate::{
    cluster::{
        Cluster,
        figures::{self, Figures, Route},
        status::{Condition, Fault, Row, stages},
    },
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

impl Graph {
    pub async fn read(cluster: &Cluster, kind: Kind, object: &DynamicObject, over: Duration) -> Self {
        let (name, status) = (object.name_any(), &object.data["status"]);
        let measured = figures::measure(cluster, (kind, &name), &stages(object), over, Route::Any).await;
        Self {
            namespace: cluster.namespace.clone(),
            conditions: Condition::all_of(object),
            services: Vec::deserialize(&status["services"]).unwrap_or_default(),
            kind,
            faults: Fault::all_of(object),
            notes: measured.notes,
            name,
            steps: Row::all_of(object, measured.steps),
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
        let faults: Vec<_> =
            self.faults.iter().filter(|fault| fault.is_about(row)).map(|fault| fault.reason.as_str()).collect();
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

fn rate(value: f64) -> String {
    if value > 0.0 && value < 10.0 { format!("{value:.1}") } else { format!("{value:.0}") }
}
