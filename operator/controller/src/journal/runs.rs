//! Runs of a stage's container: when one starts, and how it ends.

use std::collections::BTreeSet;

use k8s_openapi::{api::core::v1::Pod, apimachinery::pkg::apis::meta::v1::Time};
use kube::ResourceExt;
use penstock_model::lifecycle::{Happening, OperatorEvent};

use crate::{report::Report, rollout::Workloads, wakeups::lock};

/// A start or an end, as a pod's status shows it for a while.
struct Sign {
    /// The same however often, and wherever in the status, it is shown.
    id: String,
    second: i64,
    event: OperatorEvent,
}

/// Records what the pods show for the first time.
pub fn note_runs(report: &Report<'_>, live: &Workloads) {
    let context = report.context;
    let stages = report.status.applied.iter().flat_map(|applied| &applied.stages);
    let mut shown: Vec<_> = stages.flat_map(|it| live.pods_of(it).flat_map(|pod| signs(pod, &it.name))).collect();
    let ids: BTreeSet<_> = shown.iter().map(|sign| sign.id.clone()).collect();
    let known = lock(&context.journal.runs).insert(report.key.clone(), ids).unwrap_or_default();
    // What is older was for an earlier operator to tell.
    let since = context.health.since().as_second();
    shown.retain(|sign| !known.contains(&sign.id) && sign.second >= since);
    super::record(context, &report.key, shown.into_iter().map(|sign| sign.event).collect());
}

/// Oldest first.
fn signs(pod: &Pod, stage: &str) -> Vec<Sign> {
    let (name, mut signs) = (pod.name_any(), Vec::new());
    for container in pod.status.iter().flat_map(|status| status.container_statuses.iter().flatten()) {
        let mut add = |id: String, time: &Option<Time>, event| {
            let (stage, pod, restarts) = (Some(stage.to_owned()), Some(name.clone()), Some(container.restart_count));
            let second = time.as_ref().map_or(i64::MAX, |time| time.0.as_second());
            signs.push(Sign { id, second, event: OperatorEvent { stage, pod, restarts, ..event } });
        };
        for state in container.last_state.iter().chain(&container.state) {
            if let Some(end) = &state.terminated {
                let was_told_to = pod.metadata.deletion_timestamp.is_some() && container.state.as_ref() == Some(state);
                let is_abort = end.exit_code != 0 && !was_told_to;
                let event = OperatorEvent {
                    r#type: if is_abort { Happening::RunAborted } else { Happening::RunEnded },
                    reason: end.reason.clone().unwrap_or_else(|| "Error".to_owned()),
                    message: format!("stage `{stage}`: the pod `{name}` ended with exit code {}", end.exit_code),
                    warning: is_abort,
                    exit_code: Some(end.exit_code),
                    ..OperatorEvent::default()
                };
                add(format!("end {name} {:?} {:?}", end.container_id, end.started_at), &end.finished_at, event);
            } else if let Some(running) = &state.running {
                let event = OperatorEvent {
                    r#type: Happening::RunStarted,
                    reason: if container.restart_count == 0 { "Started" } else { "Restarted" }.to_owned(),
                    message: format!("stage `{stage}`: the pod `{name}` runs"),
                    ..OperatorEvent::default()
                };
                add(format!("start {name} {}", container.restart_count), &running.started_at, event);
            }
        }
    }
    signs
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn shown(metadata: Value, state: Value, last: Value) -> Vec<Sign> {
        let container = json!({"name": "stage", "image": "", "imageID": "", "ready": false, "restartCount": 1, "state": state, "lastState": last});
        signs(
            &serde_json::from_value(json!({"metadata": metadata, "status": {"containerStatuses": [container]}}))
                .unwrap(),
            "hot",
        )
    }

    #[test]
    fn an_abort_is_the_same_before_and_after_the_restart() {
        let end = json!({"terminated": {"exitCode": 137, "reason": "OOMKilled", "containerID": "a"}});
        let before = shown(json!({"name": "p"}), end.clone(), json!({}));
        let after = shown(json!({"name": "p"}), json!({"running": {}}), end);
        assert_eq!(before[0].id, after[0].id);
        let told: Vec<_> = after.iter().map(|sign| (sign.event.r#type, sign.event.reason.as_str())).collect();
        assert_eq!(told, [(Happening::RunAborted, "OOMKilled"), (Happening::RunStarted, "Restarted")]);
    }

    #[test]
    fn a_pod_that_is_deleted_does_not_abort() {
        let deleted = json!({"name": "p", "deletionTimestamp": "2024-01-01T00:00:00Z"});
        let signs = shown(deleted, json!({"terminated": {"exitCode": 143}}), json!({}));
        assert_eq!(signs[0].event.r#type, Happening::RunEnded);
    }
}
