mod graph;
mod metrics;

use anyhow::Result;
use kube::{ResourceExt, api::DynamicObject};
use penstock_model::{duration::Duration, resources::Kind};
use serde::{Deserialize, Serialize};
use serde_json::json;

use self::graph::Graph;
use crate::{
    cluster::{Cluster, Target},
    output::Output,
    words::{aligned, shortened},
};

const NEEDS: &str = "get and list on pipelines and eventstreams; for figures, list on pods and get on pods/proxy";

/// Show a pipeline's steps with their rates, lag and health; or how all pipelines and streams are
#[derive(Debug, clap::Args)]
pub struct Status {
    /// The pipeline [default: a line for each pipeline and stream]
    pipeline: Option<String>,
    /// How long to count events for the rates
    #[arg(long, value_name = "DURATION", default_value = "3s")]
    over: Duration,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    target: Target,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Condition {
    r#type: String,
    status: String,
    reason: String,
    message: String,
}

#[derive(Serialize)]
struct Line {
    kind: Kind,
    name: String,
    conditions: Vec<Condition>,
}

impl Status {
    pub fn run(self) -> Result<()> {
        self.target.visit(NEEDS, async |cluster| {
            let Some(name) = &self.pipeline else { return self.overview(cluster).await };
            let graph = Graph::read(cluster, &cluster.named(Kind::Pipeline, name).await?, self.over.into()).await;
            self.output.print(&graph, || graph.describe())
        })
    }

    async fn overview(&self, cluster: &Cluster) -> Result<()> {
        let mut lines = Vec::new();
        for kind in [Kind::Pipeline, Kind::EventStream] {
            let objects = cluster.list(kind, &cluster.namespace).await?;
            lines.extend(objects.iter().map(|it| Line {
                kind,
                name: it.name_any(),
                conditions: Condition::all_of(it),
            }));
        }
        self.output.print(&json!({"namespace": cluster.namespace, "resources": lines}), || {
            if lines.is_empty() {
                return format!("The namespace `{}` has no pipeline and no stream.\n", cluster.namespace);
            }
            let titles = ["KIND", "NAME", "READY", "HEALTHY", "WHY"].map(String::from).to_vec();
            aligned(&std::iter::once(titles).chain(lines.iter().map(Line::cells)).collect::<Vec<_>>(), "")
        })
    }
}

impl Condition {
    /// Those that tell a person something: `Ready`, `Healthy`, and a `StatePressure` that is on.
    fn all_of(object: &DynamicObject) -> Vec<Self> {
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

impl Line {
    fn cells(&self) -> Vec<String> {
        let both = ["Ready", "Healthy"].map(|name| self.conditions.iter().find(|condition| condition.r#type == name));
        let [ready, healthy] = both.map(|it| it.map_or("-".into(), |it| format!("{} ({})", it.status, it.reason)));
        let why = both.into_iter().flatten().find(|condition| condition.status == "False");
        vec![self.kind.to_string(), self.name.clone(), ready, healthy, shortened(why.map_or("", |it| &it.message))]
    }
}
