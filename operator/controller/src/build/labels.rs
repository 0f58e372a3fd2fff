//! The names, labels and annotations that tie an object to its owner.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ObjectMeta, OwnerReference};
use penstock_model::{gateway::OWNER, resources::API_VERSION};
use serde_json::Value;

use crate::object::{Key, Kind, kind_named};

pub const STAGE: &str = "penstock.dev/stage";
/// A label with the name of a Deployment that must never have two pods.
pub const ONLY: &str = "penstock.dev/only";
pub const CATALOG: &str = "penstock.dev/catalog";
/// An annotation with the digest of all that a running pod cannot take in. Pods restart when it changes.
pub const DIGEST: &str = "penstock.dev/digest";
/// An annotation on pods whose invocation graph was changed while they ran.
pub const REFRESHED: &str = "penstock.dev/refreshed";
const MAX_LABEL: usize = 63;

/// The Pipeline or EventStream for which objects are built.
#[derive(Clone, Debug)]
pub struct Owner {
    pub key: Key,
    pub uid: String,
}

impl Owner {
    fn label(&self) -> (&'static str, String) {
        let name = if self.key.kind == Kind::Pipeline { "penstock.dev/pipeline" } else { "penstock.dev/stream" };
        (name, label_value(&self.key.name))
    }

    pub fn selector(&self) -> String {
        let (name, value) = self.label();
        format!("{name}={value}")
    }

    /// Selects what its stages are made of.
    pub fn stages_selector(&self) -> String {
        format!("{},{STAGE}", self.selector())
    }

    pub fn controls(&self, metadata: &ObjectMeta) -> bool {
        crate::object::controller(metadata).is_some_and(|owner| owner.uid == self.uid)
    }

    pub fn stage_selector(&self, stage: &str) -> BTreeMap<String, String> {
        [self.label(), (STAGE, label_value(stage))].map(|(name, value)| (name.to_owned(), value)).into()
    }

    /// Whether an object was made for this owner, or for an earlier one of its name.
    pub fn has_marked(&self, metadata: &ObjectMeta) -> bool {
        let (name, value) = self.label();
        metadata.labels.as_ref().and_then(|labels| labels.get(name)) == Some(&value)
    }

    /// For a pod's template.
    pub fn marks(&self, stage: Option<&str>) -> ObjectMeta {
        let labels = [self.label(), ("app.kubernetes.io/managed-by", "penstock".to_owned())];
        let labels = labels.into_iter().chain(stage.map(|stage| (STAGE, label_value(stage))));
        ObjectMeta {
            labels: Some(labels.map(|(name, value)| (name.to_owned(), value)).collect()),
            annotations: Some([(OWNER.to_owned(), format!("{}/{}", self.key.kind, self.key.name))].into()),
            ..ObjectMeta::default()
        }
    }

    /// For an object that goes when its owner does.
    pub fn child(&self, name: &str, stage: Option<&str>) -> ObjectMeta {
        let reference = OwnerReference {
            api_version: API_VERSION.into(),
            kind: self.key.kind.name().into(),
            name: self.key.name.clone(),
            uid: self.uid.clone(),
            controller: Some(true),
            block_owner_deletion: None,
        };
        ObjectMeta {
            name: Some(name.to_owned()),
            namespace: Some(self.key.namespace.clone()),
            owner_references: Some(vec![reference]),
            ..self.marks(stage)
        }
    }
}

pub fn owner_of(pod: &ObjectMeta) -> Option<Key> {
    let (kind, name) = pod.annotations.as_ref()?.get(OWNER)?.split_once('/')?;
    Some(Key::new(kind_named(kind)?, pod.namespace.as_deref()?, name))
}

pub fn digest(parts: &[&str]) -> String {
    penstock_planner::digest_of(parts, 16)
}

/// Comparing a manifest with the live object shows what was added or changed, and this digest what was removed.
pub fn seal(manifest: &mut Value) {
    manifest["metadata"]["annotations"]["penstock.dev/manifest"] = digest(&[&manifest.to_string()]).into();
}

/// The name itself, wherever a label can hold it.
pub fn label_value(name: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric();
    let fits = name.len() <= MAX_LABEL && name.chars().all(|c| is_plain(c) || "-_.".contains(c));
    if fits && name.starts_with(is_plain) && name.ends_with(is_plain) {
        return name.to_owned();
    }
    let start: String = name.chars().take(46).map(|c| if is_plain(c) { c } else { '-' }).collect();
    format!("{start}_{}", digest(&[name])).trim_start_matches(['-', '_']).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_is_the_name_where_it_can_be() {
        assert_eq!(label_value("Pump_1.hot"), "Pump_1.hot");
        for name in ["_x", "x-", "_", &"n".repeat(64)] {
            let value = label_value(name);
            assert!(value.len() <= MAX_LABEL && value.trim_matches(['_', '-', '.']) == value, "{value}");
        }
    }

    #[test]
    fn a_pod_leads_back_to_an_owner_with_the_longest_name() {
        let owner = Owner { key: Key::new(Kind::Pipeline, "plant", &"p".repeat(253)), uid: "1".into() };
        assert_eq!(owner_of(&owner.child("pod", Some("stage"))), Some(owner.key));
    }
}
