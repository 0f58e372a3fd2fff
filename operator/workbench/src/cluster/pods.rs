//! Finds pods, and speaks HTTP with them by way of the API server.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use http_body_util::{BodyExt, Full, Limited};
use hyper::{
    Method, Request, Response,
    body::{Bytes, Incoming},
    client::conn::http1::{self, SendRequest},
};
use hyper_util::rt::TokioIo;
use k8s_openapi::api::core::v1::Pod;
use kube::{
    Api, ResourceExt,
    api::{ListParams, Portforwarder},
};
use penstock_model::{invocation::HTTP_PORT, resources::Kind};
use penstock_planner::change::AppliedStage;

use super::Cluster;

const STAGE: &str = "penstock.dev/stage";
const STREAM: &str = "penstock.dev/stream";
const PIPELINE: &str = "penstock.dev/pipeline";
const LARGEST_ANSWER: usize = 32 << 20;
/// How long a pod gets for what it has at hand.
const PROMPT: Duration = Duration::from_secs(10);

/// One HTTP connection to a port of a pod.
pub struct Tunnel {
    sender: SendRequest<Full<Bytes>>,
    forwarder: Portforwarder,
}

impl Cluster {
    fn pod_api(&self) -> Api<Pod> {
        Api::namespaced(self.client.clone(), &self.namespace)
    }

    /// Those that are not being deleted.
    pub(super) async fn pods(&self, selector: &str) -> Result<Vec<Pod>> {
        let mut pods = self.ask(self.pod_api().list(&ListParams::default().labels(selector))).await?.items;
        pods.retain(|pod| pod.metadata.deletion_timestamp.is_none());
        Ok(pods)
    }

    /// The names of a pipeline's or a stream's pods whose process runs, each with its stage.
    pub async fn stage_pods<'a>(
        &self,
        (kind, owner): (Kind, &str),
        stages: &'a [AppliedStage],
    ) -> Result<Vec<(&'a AppliedStage, String)>> {
        // A label holds a longer name only in part.
        let label = if kind == Kind::Pipeline { PIPELINE } else { STREAM };
        let selector = if owner.len() <= 63 { format!("{STAGE},{label}={owner}") } else { STAGE.into() };
        let running = self.pods(&selector).await?.into_iter().filter(|pod| {
            let mut containers = pod.status.iter().flat_map(|status| status.container_statuses.iter().flatten());
            containers.any(|container| container.state.as_ref().is_some_and(|state| state.running.is_some()))
        });
        let with_stage = |name: String| Some((stages.iter().find(|stage| name.starts_with(&stage.deployment))?, name));
        Ok(running.map(|pod| pod.name_any()).filter_map(with_stage).collect())
    }

    pub async fn tunnel(&self, pod: &str, port: u16) -> Result<Tunnel> {
        let mut forwarder = self.ask(self.pod_api().portforward(pod, &[port])).await?;
        let stream = forwarder.take_stream(port).context("the port was not forwarded")?;
        let (sender, connection) = http1::handshake(TokioIo::new(stream)).await?;
        tokio::spawn(connection);
        Ok(Tunnel { sender, forwarder })
    }

    /// One of the pages that every stage serves, by port-forward.
    pub async fn page(&self, pod: &str, path: &str) -> Result<String> {
        self.tunnel(pod, HTTP_PORT).await?.call(Method::GET, path, Vec::new(), PROMPT).await
    }

    /// The same by the API server's proxy, which a user may be allowed who may not see events.
    pub async fn proxied_page(&self, pod: &str, path: &str) -> Result<String> {
        let url = format!("/api/v1/namespaces/{}/pods/{pod}:{HTTP_PORT}/proxy{path}", self.namespace);
        let request = self.ask(self.client.request_text(Request::get(url).body(Vec::new())?));
        // A NetworkPolicy may keep the API server out.
        tokio::time::timeout(PROMPT / 2, request).await.context("the API server does not reach the pod")?
    }
}

impl Tunnel {
    pub fn is_closed(&self) -> bool {
        self.sender.is_closed()
    }

    /// Returns as soon as the answer begins.
    pub async fn request(&mut self, method: Method, path: &str, body: Vec<u8>) -> Result<Response<Incoming>> {
        let request = Request::builder().method(method).uri(path).header("Host", "localhost");
        self.sender.ready().await.context("the connection to the pod is lost")?;
        self.sender.send_request(request.body(Full::from(body))?).await.context("the connection to the pod is lost")
    }

    /// The whole answer. That to a failed request becomes the error.
    pub async fn call(&mut self, method: Method, path: &str, body: Vec<u8>, patience: Duration) -> Result<String> {
        let exchange = async {
            let response = self.request(method, path, body).await?;
            let (is_success, text) = (response.status().is_success(), text(response).await?);
            if is_success { Ok(text) } else { bail!("{}", text.trim()) }
        };
        let answer = tokio::time::timeout(patience, exchange).await;
        answer.unwrap_or_else(|_| Err(anyhow!("the pod has not answered within {} s", patience.as_secs())))
    }
}

impl Drop for Tunnel {
    fn drop(&mut self) {
        self.forwarder.abort();
    }
}

pub async fn text(response: Response<Incoming>) -> Result<String> {
    let body = Limited::new(response.into_body(), LARGEST_ANSWER).collect().await;
    let bytes = body.map_err(|why| anyhow!("the pod's answer cannot be read: {why}"))?.to_bytes();
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
