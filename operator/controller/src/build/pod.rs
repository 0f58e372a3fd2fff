//! A pod that runs Penstock's runtime. It meets the restricted Pod Security Standard, and gets no token for the API.

use penstock_model::{
    invocation::{HTTP_PORT, SCRATCH_PATH},
    kafka::{CREDENTIALS_PATH, CREDENTIALS_SECRET},
    resources::PodResources,
};
use penstock_planner::Placement;
use serde_json::{Value, json};

use super::config_map;
use crate::settings::Settings;

pub const NONROOT: u32 = 65532;
const DEFAULT_REQUESTS: [(&str, &str); 2] = [("cpu", "10m"), ("memory", "32Mi")];

/// Whether a pod logs in to the installation's Kafka. One that speaks only to a stranger's host does not.
#[derive(Clone, Copy, PartialEq)]
pub enum Kafka {
    Used,
    Withheld,
}

/// With `config_map` mounted where the runtime looks for its invocation graph.
pub fn spec(config_map: &str, image: &str, kafka: Kafka, settings: &Settings) -> Value {
    let mut volumes = vec![
        json!({"name": "invocation", "configMap": {"name": config_map}}),
        json!({"name": "scratch", "emptyDir": {}}),
    ];
    let mut mounts = vec![
        json!({"name": "invocation", "mountPath": config_map::mount().0, "readOnly": true}),
        json!({"name": "scratch", "mountPath": SCRATCH_PATH}),
    ];
    if kafka == Kafka::Used && !settings.kafka_security().is_open() {
        // Optional, so that the pod starts and can say which key it misses.
        volumes.push(json!({"name": "kafka", "secret": {"secretName": CREDENTIALS_SECRET, "optional": true}}));
        mounts.push(json!({"name": "kafka", "mountPath": CREDENTIALS_PATH, "readOnly": true}));
    }
    let mut pod = json!({
        "automountServiceAccountToken": false,
        "enableServiceLinks": false,
        "terminationGracePeriodSeconds": 20,
        "securityContext": {
            "runAsNonRoot": true,
            "runAsUser": NONROOT,
            "runAsGroup": NONROOT,
            "seccompProfile": {"type": "RuntimeDefault"},
        },
        "containers": [container(image, &settings.image_pull_policy, &mounts)],
        "volumes": volumes,
    });
    if !settings.image_pull_secrets.is_empty() {
        pod["imagePullSecrets"] = settings.image_pull_secrets.iter().map(|name| json!({"name": name})).collect();
    }
    pod
}

/// Gives a pod what the steps of its stage ask for.
pub fn place(pod: &mut Value, Placement { resources, node_selector, tolerations }: &Placement) {
    pod["containers"][0]["resources"] = json!(with_defaults(resources));
    if !node_selector.is_empty() {
        pod["nodeSelector"] = json!(node_selector);
    }
    if !tolerations.is_empty() {
        pod["tolerations"] = json!(tolerations);
    }
}

/// A limit without a request is left alone: Kubernetes then requests as much as the limit.
fn with_defaults(stated: &PodResources) -> PodResources {
    let mut resources = stated.clone();
    for (name, amount) in DEFAULT_REQUESTS.into_iter().filter(|(name, _)| !stated.limits.contains_key(*name)) {
        resources.requests.entry(name.to_owned()).or_insert_with(|| amount.to_owned());
    }
    resources
}

fn container(image: &str, pull_policy: &str, mounts: &[Value]) -> Value {
    let probe = |path, period: u32, failures: u32| {
        let request = json!({"path": path, "port": "http"});
        json!({"httpGet": request, "periodSeconds": period, "timeoutSeconds": 3, "failureThreshold": failures})
    };
    json!({
        "name": "stage",
        "image": image,
        "imagePullPolicy": pull_policy,
        "ports": [{"name": "http", "containerPort": HTTP_PORT}],
        "readinessProbe": probe("/readyz", 1, 3),
        "livenessProbe": probe("/healthz", 20, 6),
        "resources": with_defaults(&PodResources::default()),
        "terminationMessagePolicy": "FallbackToLogsOnError",
        "securityContext": {
            "allowPrivilegeEscalation": false,
            "readOnlyRootFilesystem": true,
            "capabilities": {"drop": ["ALL"]},
        },
        "volumeMounts": mounts,
    })
}

#[cfg(test)]
mod tests {
    use clap::{Args, Command, FromArgMatches};

    use super::*;

    #[test]
    fn a_pod_can_go_without_kafkas_credentials() {
        let flags = "operator --kafka k:1 --kafka-tls --standard-image i --namespace n --instance i";
        let matches = Settings::augment_args(Command::new("operator")).get_matches_from(flags.split(' '));
        let settings = Settings::from_arg_matches(&matches).unwrap();
        let pod = |kafka| spec("stage", "image", kafka, &settings).to_string();
        let mentions = |kafka| [CREDENTIALS_SECRET, CREDENTIALS_PATH].map(|it| pod(kafka).contains(it));
        assert_eq!(mentions(Kafka::Used), [true, true]);
        assert_eq!(mentions(Kafka::Withheld), [false, false]);
    }
}
