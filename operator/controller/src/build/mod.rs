//! From a plan to the objects that it needs. Nothing here talks to Kubernetes or Kafka.

pub mod attachments;
pub mod config_map;
mod deployment;
pub mod labels;
pub mod pod;
mod policies;
pub mod summary;

use jiff::Timestamp;
use k8s_openapi::api::core::v1::ConfigMap;
use penstock_planner::{PipelinePlan, Topic, change::Applied};
use serde_json::{Value, json};

use self::labels::{Owner, digest};
use crate::{settings::Settings, status::ServiceStatus};

/// All that one version needs on the cluster.
#[derive(Default)]
pub struct Blueprint {
    /// What the status will say once it is there.
    pub applied: Applied,
    pub workloads: Vec<Workload>,
    pub topics: Vec<Topic>,
    pub exports: Vec<Export>,
    pub services: Vec<ServiceStatus>,
}

pub struct Workload {
    pub name: String,
    pub config_map: ConfigMap,
    pub deployment: Value,
    pub disruption_budget: Option<Value>,
    pub network_policy: Option<Value>,
    pub service: Option<Value>,
    pub claim: Option<Value>,
}

pub struct Export {
    pub name: String,
    pub manifest: Value,
}

/// What a blueprint takes from the resource, besides its plan.
pub struct Origin {
    pub owner: Owner,
    pub generation: i64,
    pub started_at: Timestamp,
}

/// Fails, in words for the status, where Kubernetes could not hold the result.
pub fn blueprint(plan: &PipelinePlan, origin: &Origin, settings: &Settings) -> Result<Blueprint, String> {
    let owner = &origin.owner;
    let applied = Applied {
        generation: origin.generation,
        started_at: origin.started_at,
        installation: installation(settings),
        ..Applied::of(plan)
    };
    let mut workloads = Vec::new();
    for (stage, applied) in plan.stages.iter().zip(&applied.stages) {
        let invocation = stage.invocation_file();
        if invocation.len() > config_map::MAX_BYTES {
            return Err(format!(
                "the invocation graph of stage `{}` takes {} KiB, and a ConfigMap holds 1 MiB; \
                 split the pipeline with an export, or use fewer facts in it",
                stage.name,
                invocation.len() >> 10
            ));
        }
        let mut secrets = stage.attachments.secrets.iter().filter(|_| plan.namespace == settings.namespace);
        let is_own = |name| settings.own_secrets.iter().chain(&settings.webhook).any(|own| own == name);
        if let Some(secret) = secrets.find(|secret| is_own(&secret.name)) {
            return Err(format!("the Secret `{}` is the operator's own; create another", secret.name));
        }
        workloads.push(Workload {
            name: stage.workload.clone(),
            config_map: config_map::build(owner, applied, invocation),
            deployment: deployment::build(owner, stage, applied, settings),
            disruption_budget: policies::disruption_budget(owner, stage),
            network_policy: policies::network_policy(owner, stage, settings),
            service: attachments::service(owner, stage),
            claim: attachments::claim(owner, stage, settings),
        });
    }
    let services = plan.stages.iter().filter_map(|stage| stage.attachments.service.clone());
    Ok(Blueprint {
        services: services.map(|it| ServiceStatus { step: it.step, name: it.name, port: it.listens.port }).collect(),
        applied,
        workloads,
        topics: plan.topics.clone(),
        exports: plan.exports.iter().map(|manifest| export(owner, manifest)).collect(),
    })
}

fn export(owner: &Owner, planned: &Value) -> Export {
    let name = planned["metadata"]["name"].as_str().unwrap_or_default().to_owned();
    let mut manifest = planned.clone();
    manifest["metadata"] = json!(owner.child(&name, None));
    Export { name, manifest }
}

/// A digest of what an upgrade can change in every pipeline at once.
fn installation(settings: &Settings) -> String {
    let pod = pod::spec("", &settings.standard_image, pod::Kafka::Used, settings);
    let parts =
        json!([env!("CARGO_PKG_VERSION"), pod, settings.connectors_image(), settings.kafka, settings.kafka_security()]);
    digest(&[&parts.to_string()])
}
