//! The pod of a remote element's stage. It keeps the invocation attached to its host, and answers in its stead.

use std::{
    env,
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::Duration,
};

use penstock_model::{
    invocation::{self, Invocation},
    resources::{HostReport, HostedState},
};
use serde_json::{Value, json};

use super::http::{self, Pages};
use crate::{
    Catalog, Error,
    connect::{
        Unavailable,
        http::{Client, Login, Method, Reply, Request, header},
    },
};

const ASK_EVERY: Duration = Duration::from_secs(1);
/// A question that is under way and the farewell together fit into a pod's grace period.
const PATIENCE: Duration = Duration::from_secs(5);
const FAREWELL_PATIENCE: Duration = Duration::from_secs(12);
const LARGEST_REPORT: usize = 2 << 20;

pub(super) struct Proxy {
    /// The invocation graph as it was mounted.
    text: String,
    /// As the host gets it.
    graph: String,
    step: String,
    url: String,
    login: Login,
    descriptions: String,
    latest: Mutex<HostReport>,
}

impl Proxy {
    /// `None` unless this is the graph of a remote element.
    pub fn new(text: String, catalog: &Catalog) -> Option<Self> {
        let Invocation { remote, steps, .. } = serde_json::from_str(&text).ok()?;
        let remote = remote?;
        let mut graph: Value = serde_json::from_str(&text).ok()?;
        graph.as_object_mut()?.shift_remove("remote");
        // The pod's name outlasts a restart of its container, after which the host still runs the invocation.
        let id = invocation::revision(&format!("{}\n{text}", env::var("HOSTNAME").unwrap_or_default()));
        Some(Self {
            url: format!("{}/invocations/{id}", remote.url.trim_end_matches('/')),
            login: Login { token: remote.token, tls: remote.tls, ..Login::default() },
            step: steps.first()?.name.clone(),
            graph: graph.to_string(),
            latest: Mutex::new(HostReport { reason: "it is being attached".to_owned(), ..HostReport::default() }),
            descriptions: catalog.descriptions(),
            text,
        })
    }

    /// Runs until `stop` is set, and then detaches.
    pub fn serve(self, address: &str, stop: &AtomicBool) -> Result<(), Error> {
        let proxy = Arc::new(self);
        http::spawn(address, proxy.clone())?;
        let mut client = Client::new(proxy.login.clone(), PATIENCE);
        while !stop.load(Ordering::Relaxed) {
            proxy.note(proxy.ask(&mut client));
            thread::sleep(ASK_EVERY);
        }
        match proxy.send(&mut Client::new(proxy.login.clone(), FAREWELL_PATIENCE), Method::DELETE, "") {
            Ok(Reply { status: 200..300 | 404, .. }) => tracing::info!("detached"),
            other => {
                let why = other.map_or_else(|why| why, |reply| reply.outage());
                tracing::warn!("it stays attached until its lease ends: {why}");
            }
        }
        Ok(())
    }

    /// Asking renews the lease. A host that does not know the invocation, as after a restart, is handed it.
    fn ask(&self, client: &mut Client) -> Result<HostReport, Unavailable> {
        let mut reply = self.send(client, Method::GET, "")?;
        if reply.status == 404 {
            reply = self.send(client, Method::PUT, &self.graph)?;
        }
        if !(200..300).contains(&reply.status) {
            return Err(reply.outage());
        }
        let report = Some(&reply.body).filter(|body| body.len() <= LARGEST_REPORT);
        let report = report.and_then(|body| serde_json::from_slice::<HostReport>(body).ok());
        report.filter(|report| report.version == HostReport::VERSION).ok_or_else(|| {
            let version = HostReport::VERSION;
            Unavailable::new(format!("the answer is no host's report of version {version}; check `remote.url`"))
        })
    }

    fn send(&self, client: &mut Client, method: Method, body: &str) -> Result<Reply, Unavailable> {
        let request = Request::builder().method(method).uri(&self.url);
        client.send(request.header(header::CONTENT_TYPE, "application/ld+json"), body.as_bytes())
    }

    fn note(&self, answer: Result<HostReport, Unavailable>) {
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        let mut report = match answer {
            Ok(report) => HostReport { reason: Unavailable::new(&report.reason).to_string(), ..report },
            Err(why) => {
                // Counters that vanished and came back would look as if they had risen. Gauges would be old news.
                let counters = latest.metrics.lines().filter(|line| name_of(line).ends_with("_total"));
                let metrics = counters.flat_map(|line| [line, "\n"]).collect();
                HostReport { state: HostedState::Failed, reason: why.to_string(), metrics, ..HostReport::default() }
            }
        };
        if report.state == HostedState::Failed {
            report.reason = format!("at its remote host: {}", report.reason);
            report.findings.insert("problems".into(), json!([report.reason]));
        }
        if (report.state, &report.reason) != (latest.state, &latest.reason) {
            tracing::info!(state = ?report.state, reason = report.reason, "the invocation has changed its state");
        }
        *latest = report;
    }

    fn latest(&self) -> HostReport {
        self.latest.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl Pages for Proxy {
    fn description(&self) -> String {
        self.descriptions.clone()
    }

    fn invocation(&self) -> String {
        self.text.clone()
    }

    /// Only Penstock's own series are passed on, but for the two that the proxy knows better.
    fn metrics(&self) -> String {
        const REVISION: &str = "penstock_invocation_info";
        const SERVER: &str = "penstock_server_up";
        let HostReport { state, metrics, .. } = self.latest();
        let lacks_server = metrics.lines().any(|line| line.starts_with(SERVER) && line.ends_with(" 0"));
        let is_up = u8::from(state != HostedState::Failed && !lacks_server);
        let is_passed = |name: &str| name.starts_with("penstock_") && ![REVISION, SERVER].contains(&name);
        let passed: String = metrics.lines().filter(|it| is_passed(name_of(it))).flat_map(|it| [it, "\n"]).collect();
        let (revision, step) = (invocation::revision(&self.text), &self.step);
        format!("{passed}{REVISION}{{revision=\"{revision}\"}} 1\n{SERVER}{{step=\"{step}\"}} {is_up}\n")
    }

    fn findings(&self) -> String {
        Value::from(self.latest().findings).to_string()
    }

    fn problem(&self) -> Option<String> {
        Some(self.latest()).filter(|report| report.state != HostedState::Running).map(|report| report.reason)
    }
}

/// The metric that a line of Prometheus' text format is about.
fn name_of(line: &str) -> &str {
    let line = line.strip_prefix("# HELP ").or_else(|| line.strip_prefix("# TYPE ")).unwrap_or(line);
    line.split(['{', ' ']).next().unwrap_or_default()
}
