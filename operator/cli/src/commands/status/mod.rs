mod graph;

use anyhow::Result;
use kube::{ResourceExt, api::DynamicObject};
use penstock_model::{duration::Duration, resources::Kind};
use serde::Serialize;
use serde_json::json;

use self::graph::Graph;
use crate::{
    cluster::{
        Cluster, Target,
        status::{Condition, Fault},
    },
    output::{Output, WrongUsage},
    words::{aligned, shortened},
};

const NEEDS: &str = "get and list on pipelines and eventstreams; for figures, list on pods and get on pods/proxy";

/// Show a pipeline's steps with their rates, lag and health; or how all pipelines and streams are
#[derive(Debug, clap::Args)]
pub struct Status {
    /// A pipeline, or else a stream [default: a line for each pipeline and stream]
    name: Option<String>,
    /// How long to count events for the rates
    #[arg(long, value_name = "DURATION", default_value = "3s")]
    over: Duration,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    target: Target,
}

#[derive(Serialize)]
struct Line {
    kind: Kind,
    name: String,
    conditions: Vec<Condition>,
    faults: Vec<Fault>,
}

impl Status {
    pub fn run(self) -> Result<()> {
        self.target.visit(NEEDS, async |cluster| {
            let Some(name) = &self.name else { return self.overview(cluster, lines(cluster).await?) };
            match cluster.named(Kind::Pipeline, name).await {
                Ok(pipeline) => {
                    let graph = Graph::read(cluster, Kind::Pipeline, &pipeline, self.over.into()).await;
                    self.output.print(&graph, || graph.describe())
                }
                Err(error) if error.is::<WrongUsage>() => {
                    let stream = cluster.named(Kind::EventStream, name).await.or(Err(error))?;
                    let lines = vec![Line::of(Kind::EventStream, &stream)];
                    if stream.data["status"]["applied"].is_null() {
                        return self.overview(cluster, lines);
                    }
                    let graph = Graph::read(cluster, Kind::EventStream, &stream, self.over.into()).await;
                    let json = json!({"namespace": cluster.namespace, "resources": lines, "feeder": graph});
                    self.output.print(&json, || graph.describe())
                }
                Err(error) => Err(error),
            }
        })
    }

    fn overview(&self, cluster: &Cluster, lines: Vec<Line>) -> Result<()> {
        self.output.print(&json!({"namespace": cluster.namespace, "resources": lines}), || {
            if lines.is_empty() {
                return format!("The namespace `{}` has no pipeline and no stream.\n", cluster.namespace);
            }
            let titles = ["KIND", "NAME", "READY", "HEALTHY", "WHY"].map(String::from).to_vec();
            aligned(&std::iter::once(titles).chain(lines.iter().flat_map(Line::rows)).collect::<Vec<_>>(), "")
        })
    }
}

async fn lines(cluster: &Cluster) -> Result<Vec<Line>> {
    let mut lines = Vec::new();
    for kind in [Kind::Pipeline, Kind::EventStream] {
        lines.extend(cluster.list(kind, &cluster.namespace).await?.iter().map(|object| Line::of(kind, object)));
    }
    Ok(lines)
}

impl Line {
    fn of(kind: Kind, object: &DynamicObject) -> Self {
        Self { kind, name: object.name_any(), conditions: Condition::all_of(object), faults: Fault::all_of(object) }
    }

    /// Each cause after the first has a row of its own.
    fn rows(&self) -> Vec<Vec<String>> {
        let both = ["Ready", "Healthy"].map(|name| self.conditions.iter().find(|condition| condition.r#type == name));
        let [ready, healthy] = both.map(|it| it.map_or("-".into(), |it| format!("{} ({})", it.status, it.reason)));
        let telling = both.into_iter().flatten().filter(|it| it.status == "False" || it.reason == "OnStandby");
        let mut causes: Vec<&str> = telling.map(|condition| condition.message.as_str()).collect();
        for fault in &self.faults {
            if !causes.iter().any(|cause| cause.contains(&fault.message)) {
                causes.push(&fault.message);
            }
        }
        let mut heading = [self.kind.to_string(), self.name.clone(), ready, healthy];
        let row = |at: usize| {
            let cause = shortened(causes.get(at).unwrap_or(&""));
            std::mem::take(&mut heading).into_iter().chain([cause]).collect()
        };
        (0..causes.len().max(1)).map(row).collect()
    }
}
