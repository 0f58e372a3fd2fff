//! What guards a stage's pods: a disruption budget, and a NetworkPolicy.

use penstock_model::invocation::HTTP_PORT;
use penstock_planner::Stage;
use serde_json::{Value, json};

use super::labels::{self, Owner};
use crate::settings::Settings;

/// A single pod gets none: a budget would either allow all, or keep its node from being drained.
pub fn disruption_budget(owner: &Owner, stage: &Stage) -> Option<Value> {
    let spec = json!({
        "selector": {"matchLabels": owner.stage_selector(&stage.name)},
        "maxUnavailable": 1,
        "unhealthyPodEvictionPolicy": "AlwaysAllow",
    });
    (stage.replicas > 1).then(|| manifest("policy/v1", "PodDisruptionBudget", owner, stage, spec))
}

/// Where a stage may connect to is left open, since Kafka's brokers name their own addresses, and so do connectors.
pub fn network_policy(owner: &Owner, stage: &Stage, settings: &Settings) -> Option<Value> {
    let readers: Vec<_> = [&settings.namespace].into_iter().chain(&settings.metrics_readers).collect();
    let among = json!({"key": "kubernetes.io/metadata.name", "operator": "In", "values": readers});
    let from_readers = json!([{"namespaceSelector": {"matchExpressions": [among]}}]);
    let mut ingress = vec![json!({"from": from_readers, "ports": [{"protocol": "TCP", "port": HTTP_PORT}]})];
    ingress.extend(stage.attachments.service.iter().map(|service| {
        let ports = json!([{"protocol": "TCP", "port": service.listens.port}]);
        // Devices come from anywhere, so an element that takes their messages asks for a token itself.
        if service.listens.metrics { json!({"from": from_readers, "ports": ports}) } else { json!({"ports": ports}) }
    }));
    let spec = json!({
        "podSelector": {"matchLabels": owner.stage_selector(&stage.name)},
        "policyTypes": ["Ingress"],
        "ingress": ingress,
    });
    settings.network_policies.then(|| manifest("networking.k8s.io/v1", "NetworkPolicy", owner, stage, spec))
}

fn manifest(api_version: &str, kind: &str, owner: &Owner, stage: &Stage, spec: Value) -> Value {
    let metadata = owner.child(&stage.workload, Some(&stage.name));
    let mut manifest = json!({"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec});
    labels::seal(&mut manifest);
    manifest
}
