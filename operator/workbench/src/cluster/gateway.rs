//! Has the operator start a resource's gateway, keeps that alive, and calls it.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use hyper::Method;
use jiff::Timestamp;
use k8s_openapi::api::core::v1::Pod;
use kube::{
    ResourceExt,
    api::{Patch, PatchParams},
};
use penstock_model::{
    gateway::{ANSWER, Answer, IDLE_SECONDS, LABEL, OWNER, PORT, REQUEST, Verdict},
    resources::{API_VERSION, Kind},
};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::json;
use tokio::{task::JoinHandle, time::sleep};

use super::{Cluster, pods::Tunnel};
use crate::output::say;

const LOOK_EVERY: Duration = Duration::from_millis(300);
const OPERATOR_PATIENCE: Duration = Duration::from_secs(60);
/// The image may have to be pulled.
const POD_PATIENCE: Duration = Duration::from_secs(180);
/// The first listing reads a whole topic.
const CALL_PATIENCE: Duration = Duration::from_secs(300);
const WORTH_A_WORD: Duration = Duration::from_secs(2);

pub struct Gateway {
    cluster: Cluster,
    pod: String,
    tunnel: Tunnel,
    _keeper: Keeper,
}

/// Repeats the request. The gateway outlives it for a while, so the next command need not wait.
struct Keeper(JoinHandle<()>);

impl Gateway {
    pub async fn open(cluster: &Cluster, kind: Kind, name: &str) -> Result<Self> {
        Self::open_by(cluster, cluster, kind, name).await
    }

    /// `cluster` asks for it, and `forwarder` reaches its pod.
    pub async fn open_by(cluster: &Cluster, forwarder: &Cluster, kind: Kind, name: &str) -> Result<Self> {
        request(cluster, kind, name).await?;
        let keeper = Keeper(tokio::spawn(keep(cluster.clone(), kind, name.to_owned())));
        let (started, mut has_spoken) = (Instant::now(), false);
        let (mut revision, mut trouble) = (None, None);
        while started.elapsed() < if revision.is_some() { POD_PATIENCE } else { OPERATOR_PATIENCE } {
            sleep(LOOK_EVERY).await;
            revision = answer(cluster, kind, name).await?.or(revision);
            let Some(revision) = &revision else { continue };
            let mut pods = forwarder.pods(&format!("{LABEL}={revision}")).await?;
            // Whoever may ask can also write an answer, and so name the gateway of a resource that they may not read.
            pods.retain(|pod| pod.annotations().get(OWNER) == Some(&format!("{kind}/{name}")));
            if let Some(pod) = pods.iter().find(|pod| is_ready(pod)).map(ResourceExt::name_any) {
                let tunnel = forwarder.tunnel(&pod, PORT).await?;
                return Ok(Self { cluster: forwarder.clone(), pod, tunnel, _keeper: keeper });
            }
            trouble = pods.first().and_then(trouble_of);
            if started.elapsed() > WORTH_A_WORD && !std::mem::replace(&mut has_spoken, true) {
                say("Waiting for the gateway's pod to start...");
            }
        }
        let namespace = &cluster.namespace;
        match (revision, trouble) {
            (None, _) => bail!("the operator does not answer; does it run, and serve the namespace `{namespace}`?"),
            (_, Some(trouble)) => bail!("the gateway's pod does not start: {trouble}"),
            (_, None) => bail!("the gateway's pod does not start; `kubectl events -n {namespace}` may say why"),
        }
    }

    /// Never tries twice, since a request that got no answer may have been carried out.
    pub async fn call<T: DeserializeOwned>(&mut self, path: &str, request: &impl Serialize) -> Result<T> {
        if self.tunnel.is_closed() {
            self.tunnel = self.cluster.tunnel(&self.pod, PORT).await.context("the gateway's pod is gone")?;
        }
        let answer = self.tunnel.call(Method::POST, path, serde_json::to_vec(request)?, CALL_PATIENCE).await?;
        serde_json::from_str(&answer).context("the gateway is of another version than this program")
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        self.0.abort();
    }
}

async fn request(cluster: &Cluster, kind: Kind, name: &str) -> Result<()> {
    let patch = Patch::Merge(json!({"metadata": {"annotations": {REQUEST: Timestamp::now()}}}));
    let parameters = PatchParams { field_manager: Some("penstock-cli".into()), ..PatchParams::default() };
    let api = cluster.api(API_VERSION, kind.name(), Some(&cluster.namespace));
    cluster.ask(api.patch(name, &parameters, &patch)).await.map(drop)
}

async fn keep(cluster: Cluster, kind: Kind, name: String) {
    loop {
        sleep(Duration::from_secs(IDLE_SECONDS / 4)).await;
        // There are more tries before the gateway ends, and then the next call says so.
        let _ = request(&cluster, kind, &name).await;
    }
}

/// The revision, once the latest request has its answer. That may be a later one of somebody else, which is as good.
async fn answer(cluster: &Cluster, kind: Kind, name: &str) -> Result<Option<String>> {
    let object = cluster.named(kind, name).await?;
    let annotations = object.annotations();
    let answer = annotations.get(ANSWER).and_then(|json| serde_json::from_str::<Answer>(json).ok());
    match answer.filter(|answer| annotations.get(REQUEST) == Some(&answer.request)).map(|answer| answer.verdict) {
        Some(Verdict::Refused(why)) => bail!("{kind} `{name}`: {why}"),
        Some(Verdict::Revision(revision)) => Ok(Some(revision)),
        None => Ok(None),
    }
}

fn is_ready(pod: &Pod) -> bool {
    let mut conditions = pod.status.iter().flat_map(|status| status.conditions.iter().flatten());
    conditions.any(|condition| condition.type_ == "Ready" && condition.status == "True")
}

fn trouble_of(pod: &Pod) -> Option<String> {
    let status = pod.status.as_ref()?;
    let waiting = status.container_statuses.iter().flatten().filter_map(|it| it.state.as_ref()?.waiting.as_ref());
    let conditions = status.conditions.iter().flatten().filter_map(|condition| condition.message.clone());
    waiting.filter_map(|waiting| waiting.message.clone()).chain(conditions).next()
}
