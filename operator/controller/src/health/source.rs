//! Fetches a namespace's samples: from each pod, or from a Prometheus server. Every answer is bounded in time and size.

use std::{collections::HashMap, sync::Arc, time::Duration};

use anyhow::{Context as _, ensure};
use axum::{
    body::{Body, Bytes},
    http::{StatusCode, Uri},
};
use futures::{FutureExt, StreamExt};
use hyper_util::{
    client::legacy::{Client, connect::HttpConnector},
    rt::TokioExecutor,
};
use serde::{Deserialize, de::IgnoredAny};
use tokio::sync::Semaphore;

use super::{
    sample::{Findings, METRICS, Sample, Sampler},
    subject::{Pod, Stage, Subject},
};

const POD_TIMEOUT: Duration = Duration::from_secs(2);
const QUERY_TIMEOUT: Duration = Duration::from_secs(8);
const MAX_METRICS: usize = 2 << 20;
const MAX_FINDINGS: usize = 256 << 10;
const MAX_QUERY_RESULT: usize = 16 << 20;
/// So many that the pods of a lost node, which never answer, do not hold up the rest of their namespace.
const ASKED_AT_ONCE: usize = 128;
/// Only answers take memory.
const READ_AT_ONCE: usize = 16;

/// By the pod's name.
pub type Samples = HashMap<String, Sample>;

#[derive(Clone)]
pub struct Source {
    client: Client<HttpConnector, Body>,
    prometheus: Option<String>,
}

/// One round of one namespace.
struct Round<'a> {
    client: &'a Client<HttpConnector, Body>,
    reading: Semaphore,
}

impl Source {
    pub fn new(prometheus: Option<&str>) -> anyhow::Result<Self> {
        if let Some(url) = prometheus {
            let is_plain = |uri: Uri| uri.scheme_str() == Some("http") && uri.query().is_none();
            ensure!(url.parse().is_ok_and(is_plain), "--prometheus is `{url}`; write it as http://HOST:PORT[/PATH]");
        }
        Ok(Self {
            client: Client::builder(TokioExecutor::new()).pool_max_idle_per_host(0).build_http(),
            prometheus: prometheus.map(|url| url.trim_end_matches('/').to_owned()),
        })
    }

    /// Pods that do not answer are left out.
    pub async fn read(&self, namespace: &str, subjects: &[Arc<Subject>]) -> Samples {
        let stages = subjects.iter().flat_map(|subject| &subject.stages);
        let pods: Vec<_> =
            stages.flat_map(|it| it.pods.iter().filter(|pod| pod.is_running).map(move |pod| (it, pod))).collect();
        let round = Round { client: &self.client, reading: Semaphore::new(READ_AT_ONCE) };
        let mut reads = Vec::new();
        match &self.prometheus {
            None => reads.extend(pods.iter().map(|&(stage, pod)| round.scrape(stage, pod).boxed())),
            Some(_) if pods.is_empty() => {}
            Some(server) => {
                let mut samples = round.query(server, namespace, &pods).await.unwrap_or_else(|error| {
                    tracing::warn!(namespace, error = format!("{error:#}"), "Prometheus gives no metrics");
                    Samples::new()
                });
                for &(stage, pod) in &pods {
                    reads.extend(samples.remove(&pod.name).map(|sample| round.annotate(stage, pod, sample).boxed()));
                }
            }
        }
        let answers: Vec<_> = futures::stream::iter(reads).buffer_unordered(ASKED_AT_ONCE).collect().boxed().await;
        answers.into_iter().flatten().collect()
    }
}

impl Round<'_> {
    async fn scrape(&self, stage: &Stage, pod: &Pod) -> Option<(String, Sample)> {
        let text = self.ask(pod, "metrics", MAX_METRICS).await?;
        let sample = Sample::parse(str::from_utf8(&text).ok()?, stage);
        self.annotate(stage, pod, sample).await
    }

    /// Names are in no metric, so they come from the pod in any case. A message can do without them.
    async fn annotate(&self, stage: &Stage, pod: &Pod, mut sample: Sample) -> Option<(String, Sample)> {
        if sample.has_findings() || sample.revision().is_some_and(|revision| revision != stage.revision) {
            let json = self.ask(pod, "findings", MAX_FINDINGS).await;
            sample.findings = json.and_then(|json| Findings::parse(&json, stage));
        } else {
            sample.findings = Some(Findings::default());
        }
        Some((pod.name.clone(), sample))
    }

    async fn ask(&self, pod: &Pod, path: &str, limit: usize) -> Option<Bytes> {
        // A pod that has no such page has still answered.
        let answer = self.get(format!("http://{}/{path}", pod.address?), limit, POD_TIMEOUT).await;
        answer.ok().map(Option::unwrap_or_default)
    }

    async fn query(&self, server: &str, namespace: &str, pods: &[(&Stage, &Pod)]) -> anyhow::Result<Samples> {
        let names = METRICS.map(|(_, name, _)| name).join("|");
        let labels = "__name__,pod,step,task,port,reason,le,revision";
        // `up` tells of the pods that answer and have none of these.
        let ours = format!(r#"{{__name__=~"penstock_({names})",namespace="{namespace}"}}"#);
        let query = format!(r#"max by ({labels}) ({ours}) or max by (pod) (up{{namespace="{namespace}"}} == 1)"#);
        let escape = |c: char| if c.is_ascii_alphanumeric() { c.to_string() } else { format!("%{:02X}", c as u32) };
        let url = format!("{server}/api/v1/query?query={}", query.chars().map(escape).collect::<String>());
        samples_in(&self.get(url, MAX_QUERY_RESULT, QUERY_TIMEOUT).await?.context("it has no such path")?, pods)
    }

    /// `None` for a 404.
    async fn get(&self, url: String, limit: usize, timeout: Duration) -> anyhow::Result<Option<Bytes>> {
        let request = async {
            let response = self.client.get(url.parse()?).await?;
            if response.status() == StatusCode::NOT_FOUND {
                return Ok(None);
            }
            ensure!(response.status().is_success(), "the answer is {}", response.status());
            let _turn = self.reading.acquire().await?;
            Ok(Some(axum::body::to_bytes(Body::new(response.into_body()), limit).await?))
        };
        tokio::time::timeout(timeout, request).await.context("there is no answer in time")?
    }
}

/// Reads the answer to an instant query. Series of other pods than these are passed over.
pub fn samples_in(json: &[u8], pods: &[(&Stage, &Pod)]) -> anyhow::Result<Samples> {
    #[derive(Deserialize)]
    struct Answer {
        data: Vector,
    }
    #[derive(Deserialize)]
    struct Vector {
        result: Vec<Box<serde_json::value::RawValue>>,
    }
    #[derive(Deserialize)]
    struct Series<'a> {
        #[serde(borrow)]
        metric: HashMap<&'a str, &'a str>,
        value: (IgnoredAny, &'a str),
    }
    let answer: Answer = serde_json::from_slice(json).context("the answer is not that of a query")?;
    let stages: HashMap<_, _> = pods.iter().map(|&(stage, pod)| (pod.name.as_str(), stage)).collect();
    let mut samplers = HashMap::new();
    // One at a time, so that the labels of all are never in memory. A label that needs escapes is none of ours.
    for series in answer.data.result.iter().filter_map(|it| serde_json::from_str::<Series<'_>>(it.get()).ok()) {
        let label_of = |key: &str| series.metric.get(key).copied();
        if let Some((&pod, &stage)) = label_of("pod").and_then(|pod| stages.get_key_value(pod)) {
            let sampler = samplers.entry(pod).or_insert_with(|| Sampler::new(stage));
            sampler.add(label_of("__name__").unwrap_or_default(), label_of, series.value.1);
        }
    }
    Ok(samplers.into_iter().map(|(pod, sampler)| (pod.to_owned(), sampler.finish())).collect())
}

#[cfg(test)]
mod tests {
    use axum::{Router, routing::get};
    use tokio::net::TcpListener;

    use super::{super::sample::Metric, *};

    #[tokio::test]
    async fn pods_that_hang_cost_a_round_one_timeout_and_one_without_metrics_is_heard() {
        let listen = async || TcpListener::bind("127.0.0.1:0").await.unwrap();
        let pod = |name: String, listener: &TcpListener| Pod {
            name,
            address: listener.local_addr().ok(),
            is_running: true,
            ..Pod::default()
        };
        let (deaf, good, bare) = (listen().await, listen().await, listen().await);
        let mut pods: Vec<_> = (0..100).map(|number| pod(number.to_string(), &deaf)).collect();
        pods.extend([pod("good".into(), &good), pod("bare".into(), &bare)]);
        let metrics = Router::new().route("/metrics", get(async || "penstock_broker_up 1\n"));
        tokio::spawn(axum::serve(good, metrics).into_future());
        tokio::spawn(axum::serve(bare, Router::new()).into_future());

        let subjects = [Arc::new(Subject { stages: vec![Stage { pods, ..Stage::default() }], ..Subject::default() })];
        let source = Source::new(None).unwrap();
        let samples = tokio::time::timeout(POD_TIMEOUT * 3, source.read("plant", &subjects)).await.unwrap();
        assert_eq!(samples.len(), 2);
        assert!(samples["bare"].is_empty() && samples["good"].get(Metric::BrokerUp, "").len() == 1);
    }
}
