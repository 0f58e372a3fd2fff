//! Hands a pod what its steps' parameters name, and nothing else of its namespace.

use std::collections::BTreeMap;

use penstock_model::invocation::{CLAIMS, CONFIG_MAPS, SECRETS_PATH, STATE_VOLUME, VOLUMES_PATH};
use penstock_planner::{Attachments, Service, Stage};
use serde_json::{Value, json};

use super::{
    labels::{self, Owner},
    pod::NONROOT,
};
use crate::settings::Settings;

/// Secrets and ConfigMaps are optional, so that the pod starts, says which it misses, and finds it when it comes.
pub fn attach(pod: &mut Value, Attachments { secrets, config_maps, claims, service, .. }: &Attachments) {
    let mut items = BTreeMap::<_, Vec<_>>::new();
    for entry in secrets {
        let item = json!({"key": entry.key, "path": format!("{}/{}", entry.name, entry.key)});
        items.entry(&entry.name).or_default().push(item);
    }
    let sources = items.iter().map(|(name, items)| json!({"secret": {"name": name, "items": items, "optional": true}}));
    if !secrets.is_empty() {
        mount(pod, "secrets", json!({"projected": {"sources": sources.collect::<Value>()}}), SECRETS_PATH, false);
    }
    for (index, name) in config_maps.iter().enumerate() {
        let volume = json!({"configMap": {"name": name, "optional": true}});
        mount(pod, &format!("config-map-{index}"), volume, &format!("{VOLUMES_PATH}/{CONFIG_MAPS}/{name}"), false);
    }
    for (index, (name, is_written)) in claims.iter().enumerate() {
        let volume = json!({"persistentVolumeClaim": {"claimName": name}});
        mount(pod, &format!("claim-{index}"), volume, &format!("{VOLUMES_PATH}/{CLAIMS}/{name}"), *is_written);
    }
    // This changes the group of the volume's files, which is not for a mere reader to do.
    if claims.values().any(|is_written| *is_written) {
        own_volumes(pod);
    }
    if let Some(service) = service {
        let port = json!({"name": port_name(service), "containerPort": service.listens.port});
        push(&mut pod["containers"][0]["ports"], port);
    }
}

/// Gives a pod what its element's description asks for.
pub fn provide(pod: &mut Value, stage: &Stage) {
    let needs = &stage.attachments.pod;
    if needs.volume.is_some() {
        let volume = json!({"persistentVolumeClaim": {"claimName": claim_name(stage)}});
        mount(pod, "state", volume, &format!("{VOLUMES_PATH}/{STATE_VOLUME}"), true);
        own_volumes(pod);
    }
    if needs.tmp {
        mount(pod, "tmp", json!({"emptyDir": {}}), "/tmp", true);
    }
    if let Some(grace) = needs.grace_period {
        pod["terminationGracePeriodSeconds"] = std::time::Duration::from(grace).as_secs().into();
    }
}

fn own_volumes(pod: &mut Value) {
    pod["securityContext"]["fsGroup"] = NONROOT.into();
    pod["securityContext"]["fsGroupChangePolicy"] = "OnRootMismatch".into();
}

fn claim_name(stage: &Stage) -> String {
    format!("{}-state", stage.workload)
}

pub fn claim(owner: &Owner, stage: &Stage, settings: &Settings) -> Option<Value> {
    let size = stage.attachments.pod.volume.as_ref()?;
    let mut spec = json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": size}}});
    if let Some(class) = &settings.storage_class {
        spec["storageClassName"] = class.as_str().into();
    }
    let metadata = owner.child(&claim_name(stage), Some(&stage.name));
    Some(json!({"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": metadata, "spec": spec}))
}

fn mount(pod: &mut Value, name: &str, mut volume: Value, path: &str, is_written: bool) {
    let mut mount = json!({"name": name, "mountPath": path});
    if !is_written {
        mount["readOnly"] = true.into();
    }
    volume["name"] = name.into();
    push(&mut pod["volumes"], volume);
    push(&mut pod["containers"][0]["volumeMounts"], mount);
}

fn push(list: &mut Value, item: Value) {
    if let Value::Array(items) = list {
        items.push(item);
    }
}

/// The chart's PodMonitor goes by it.
fn port_name(service: &Service) -> &'static str {
    if service.listens.metrics { "exported" } else { "listener" }
}

pub fn service(owner: &Owner, stage: &Stage) -> Option<Value> {
    let service = stage.attachments.service.as_ref()?;
    let port = json!({"name": port_name(service), "port": service.listens.port, "targetPort": port_name(service)});
    let mut manifest = json!({
        "apiVersion": "v1",
        "kind": "Service",
        "metadata": owner.child(&service.name, Some(&stage.name)),
        "spec": {"selector": owner.stage_selector(&stage.name), "ports": [port]},
    });
    labels::seal(&mut manifest);
    Some(manifest)
}
