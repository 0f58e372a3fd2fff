//! The operator's own logs, metrics and probes.

use std::{
    net::SocketAddr,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use anyhow::Context as _;
use axum::{Router, extract::State, http::StatusCode, routing::get};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use prometheus::{
    HistogramVec, IntCounterVec, IntGauge, IntGaugeVec, Opts, Registry, TextEncoder, register_histogram_vec,
    register_int_counter_vec, register_int_gauge,
};
use serde::Deserialize;
use tokio::net::TcpListener;
use tracing_subscriber::EnvFilter;

use crate::{
    context::Context,
    object::{Key, Kind},
    status::{HEALTHY, READY},
};

pub fn log_as_json() {
    let filter = EnvFilter::try_from_env("PENSTOCK_LOG").unwrap_or_else(|_| EnvFilter::new("info"));
    tracing_subscriber::fmt().json().flatten_event(true).with_span_list(false).with_env_filter(filter).init();
}

pub struct Telemetry {
    pub ready: AtomicBool,
    pub leader: IntGauge,
    pub kafka_up: IntGauge,
    pub reconciles: IntCounterVec,
    pub reconcile_seconds: HistogramVec,
    pub admissions: IntCounterVec,
}

impl Telemetry {
    pub fn register() -> prometheus::Result<Self> {
        Ok(Self {
            ready: AtomicBool::new(false),
            leader: register_int_gauge!("penstock_operator_leader", "Whether this replica reconciles")?,
            kafka_up: register_int_gauge!("penstock_operator_kafka_up", "Whether Kafka answered when last asked")?,
            reconciles: register_int_counter_vec!(
                "penstock_operator_reconciles_total",
                "Reconciliations",
                &["kind", "result"]
            )?,
            reconcile_seconds: register_histogram_vec!(
                "penstock_operator_reconcile_seconds",
                "How long reconciliations take",
                &["kind"]
            )?,
            admissions: register_int_counter_vec!(
                "penstock_operator_admissions_total",
                "Answers of the webhook",
                &["kind", "verdict"]
            )?,
        })
    }
}

pub async fn serve(address: SocketAddr, context: Arc<Context>) -> anyhow::Result<()> {
    let routes = Router::new()
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(readiness))
        .route("/metrics", get(metrics))
        .with_state(context);
    let listener = TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}"))?;
    Ok(axum::serve(listener, routes).await?)
}

async fn readiness(State(context): State<Arc<Context>>) -> (StatusCode, &'static str) {
    if context.telemetry.ready.load(Ordering::Relaxed) {
        (StatusCode::OK, "ok\n")
    } else {
        (StatusCode::SERVICE_UNAVAILABLE, "waiting for the catalog, the caches or the certificate\n")
    }
}

async fn metrics(State(context): State<Arc<Context>>) -> Result<String, StatusCode> {
    let text = census(&context)
        .and_then(|census| TextEncoder::new().encode_to_string(&[prometheus::gather(), census.gather()].concat()));
    text.map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)
}

/// The resources' conditions. Each scrape has gauges of its own, so none finds another's half full.
fn census(context: &Context) -> prometheus::Result<Registry> {
    #[derive(Default, Deserialize)]
    struct Status {
        conditions: Vec<Condition>,
    }
    let registry = Registry::new_custom(Some("penstock_operator".to_owned()), None)?;
    let gauges = |name: &str, help: &str, labels: &[&str]| {
        let gauges = IntGaugeVec::new(Opts::new(name, help), labels)?;
        registry.register(Box::new(gauges.clone())).map(|()| gauges)
    };
    let of_one = ["kind", "namespace", "name", "reason"];
    let objects = gauges("objects", "Resources, by the reason of their Ready condition", &["kind", "reason"])?;
    let readiness = gauges("ready", "Whether a pipeline or stream is Ready", &of_one)?;
    let health = gauges("healthy", "Whether a pipeline or stream is Healthy; absent while that is unknown", &of_one)?;
    for kind in Kind::ALL {
        for object in context.caches.of(kind).state() {
            let Status { conditions } = object.status();
            let condition = |name: &str| conditions.iter().find(|it| it.type_ == name && it.status != "Unknown");
            objects.with_label_values(&[kind.name(), condition(READY).map_or("Unknown", |it| &it.reason)]).inc();
            if context.telemetry.leader.get() == 1 && matches!(kind, Kind::Pipeline | Kind::EventStream) {
                let Key { namespace, name, .. } = Key::of(kind, &object);
                for (gauges, condition) in [(&readiness, condition(READY)), (&health, condition(HEALTHY))] {
                    if let Some(Condition { reason, status, .. }) = condition {
                        let gauge = gauges.with_label_values(&[kind.name(), &namespace, &name, reason]);
                        gauge.set((status == "True").into());
                    }
                }
            }
        }
    }
    Ok(registry)
}
