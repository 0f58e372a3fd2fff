//! A stage's Deployment.

use penstock_planner::{Stage, change::AppliedStage};
use serde_json::{Value, json};

use super::{
    attachments,
    labels::{self, Owner},
    pod,
};
use crate::settings::Settings;

pub fn build(owner: &Owner, stage: &Stage, applied: &AppliedStage, settings: &Settings) -> Value {
    let mut marks = owner.marks(Some(&stage.name));
    marks.annotations.get_or_insert_default().insert(labels::DIGEST.into(), applied.digest.clone());
    let kafka = if stage.invocation.remote.is_some() { pod::Kafka::Withheld } else { pod::Kafka::Used };
    let mut pod = pod::spec(&stage.workload, &stage.image, kafka, settings);
    pod::place(&mut pod, &stage.placement);
    attachments::attach(&mut pod, &stage.attachments);
    attachments::provide(&mut pod, stage);
    if stage.is_ingest || stage.attachments.pod.is_single() {
        // A pod that is deleted or evicted is replaced at once, but the scheduler counts it until it has ended.
        marks.labels.get_or_insert_default().insert(labels::ONLY.into(), stage.workload.clone());
        let twin = json!({"matchLabels": {labels::ONLY: stage.workload}});
        let anywhere = json!([{"labelSelector": twin, "topologyKey": "kubernetes.io/os"}]);
        pod["affinity"] = json!({"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": anywhere}});
    }
    let mut deployment = json!({
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": owner.child(&stage.workload, Some(&stage.name)),
        "spec": {
            "replicas": stage.replicas,
            "revisionHistoryLimit": 0,
            // The operator itself stops the old version first. `Recreate` would wait for ever for a pod on a lost node.
            "strategy": {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": 0, "maxUnavailable": "100%"}},
            "selector": {"matchLabels": owner.stage_selector(&stage.name)},
            "template": {"metadata": marks, "spec": pod},
        },
    });
    labels::seal(&mut deployment);
    deployment
}
