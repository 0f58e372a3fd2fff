//! Penstock's resources as the operator holds them: typed metadata, with spec and status left as text.
//!
//! Reading one cannot fail, whatever its author put in it, so a bad object never breaks the watch of its kind.

use std::{borrow::Cow, collections::BTreeMap};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ObjectMeta, OwnerReference, Time};
use kube::{Api, Client, Resource, ResourceExt, core::DynamicResourceScope};
pub use penstock_model::resources::Kind;
use penstock_model::resources::{API_VERSION, GROUP};
use penstock_planner::ResourceId;
use serde::{Deserialize, Deserializer, Serialize, de::DeserializeOwned};
use serde_json::{Value, json, value::RawValue};

pub const VERSION: &str = "v1alpha1";

pub fn is_namespaced(kind: Kind) -> bool {
    kind != Kind::ClusterPipelineElement
}

pub fn kind_named(name: &str) -> Option<Kind> {
    Kind::ALL.into_iter().find(|kind| kind.name() == name)
}

/// With an empty namespace, the objects of the whole cluster.
pub fn api(client: &Client, kind: Kind, namespace: &str) -> Api<Object> {
    if namespace.is_empty() {
        Api::all_with(client.clone(), &kind)
    } else {
        Api::namespaced_with(client.clone(), namespace, &kind)
    }
}

/// Says which object is meant. A ClusterPipelineElement's namespace is empty.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    pub kind: Kind,
    pub namespace: String,
    pub name: String,
}

impl Key {
    pub fn new(kind: Kind, namespace: &str, name: &str) -> Self {
        let namespace = if is_namespaced(kind) { namespace } else { "" };
        Self { kind, namespace: namespace.to_owned(), name: name.to_owned() }
    }

    pub fn of(kind: Kind, object: &Object) -> Self {
        Self::new(kind, object.metadata.namespace.as_deref().unwrap_or_default(), &object.name_any())
    }

    pub fn id(&self) -> ResourceId {
        ResourceId::new(self.kind, &self.namespace, &self.name)
    }

    pub fn api(&self, client: &Client) -> Api<Object> {
        api(client, self.kind, &self.namespace)
    }

    /// The Penstock resource that controls an object.
    pub fn controlling(metadata: &ObjectMeta) -> Option<Self> {
        let owner = controller(metadata).filter(|owner| owner.api_version.split('/').next() == Some(GROUP))?;
        Some(Self::new(kind_named(&owner.kind)?, metadata.namespace.as_deref()?, &owner.name))
    }
}

impl From<&ResourceId> for Key {
    fn from(id: &ResourceId) -> Self {
        Self::new(id.kind, &id.namespace, &id.name)
    }
}

pub fn controller(metadata: &ObjectMeta) -> Option<&OwnerReference> {
    metadata.owner_references.iter().flatten().find(|owner| owner.controller == Some(true))
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Object {
    #[serde(default, deserialize_with = "slim_metadata")]
    pub metadata: ObjectMeta,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    spec: Option<Box<RawValue>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    status: Option<Box<RawValue>>,
}

impl Object {
    pub fn generation(&self) -> i64 {
        self.metadata.generation.unwrap_or_default()
    }

    pub fn is_deleted(&self) -> bool {
        self.metadata.deletion_timestamp.is_some()
    }

    /// The spec, or just the part of it that `T` names; `None` if that is malformed.
    pub fn spec<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_str(self.spec.as_deref().map_or("null", RawValue::get)).ok()
    }

    /// A status that is missing or unreadable counts as empty, which authorises no deletion.
    pub fn status<T: DeserializeOwned + Default>(&self) -> T {
        self.status.as_deref().and_then(|status| serde_json::from_str(status.get()).ok()).unwrap_or_default()
    }

    pub fn is_too_deep(&self) -> bool {
        self.spec::<Value>().is_none()
    }

    /// As the planner reads it. One that [is too deep](Self::is_too_deep) has no spec there.
    pub fn parse(&self, kind: Kind) -> Option<penstock_planner::Resource> {
        let Key { namespace, name, .. } = Key::of(kind, self);
        let metadata = json!({"name": name});
        let document =
            json!({"apiVersion": API_VERSION, "kind": kind, "metadata": metadata, "spec": self.spec::<Value>()});
        penstock_planner::Resource::parse(&document, &namespace)
    }

    /// Changes exactly when the spec does, or the object is replaced.
    pub fn edition(&self) -> (Option<String>, i64) {
        (self.uid(), self.generation())
    }
}

/// Passes over `managedFields`, which nests as deeply as the spec, and others' annotations, which may hold a copy of it.
fn slim_metadata<'de, D: Deserializer<'de>>(deserializer: D) -> Result<ObjectMeta, D::Error> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Slim {
        name: Option<String>,
        namespace: Option<String>,
        uid: Option<String>,
        resource_version: Option<String>,
        generation: Option<i64>,
        creation_timestamp: Option<Time>,
        deletion_timestamp: Option<Time>,
        labels: Option<BTreeMap<String, String>>,
        annotations: Option<BTreeMap<String, String>>,
        finalizers: Option<Vec<String>>,
        owner_references: Option<Vec<OwnerReference>>,
    }
    let slim = Slim::deserialize(deserializer)?;
    let ours = slim.annotations.into_iter().flatten().filter(|(key, _)| key.starts_with("penstock.dev/"));
    Ok(ObjectMeta {
        name: slim.name,
        namespace: slim.namespace,
        uid: slim.uid,
        resource_version: slim.resource_version,
        generation: slim.generation,
        creation_timestamp: slim.creation_timestamp,
        deletion_timestamp: slim.deletion_timestamp,
        labels: slim.labels,
        annotations: Some(ours.collect()).filter(|ours: &BTreeMap<_, _>| !ours.is_empty()),
        finalizers: slim.finalizers,
        owner_references: slim.owner_references,
        ..ObjectMeta::default()
    })
}

impl Resource for Object {
    type DynamicType = Kind;
    type Scope = DynamicResourceScope;

    fn kind(kind: &Kind) -> Cow<'_, str> {
        kind.name().into()
    }

    fn group(_: &Kind) -> Cow<'_, str> {
        GROUP.into()
    }

    fn version(_: &Kind) -> Cow<'_, str> {
        VERSION.into()
    }

    fn plural(kind: &Kind) -> Cow<'_, str> {
        format!("{}s", kind.name().to_lowercase()).into()
    }

    fn meta(&self) -> &ObjectMeta {
        &self.metadata
    }

    fn meta_mut(&mut self) -> &mut ObjectMeta {
        &mut self.metadata
    }
}

#[cfg(test)]
mod tests {
    use kube::core::WatchEvent;

    use super::*;

    #[test]
    fn a_watch_survives_an_object_that_is_nested_too_deeply_to_parse() {
        let deep = format!("{}1{}", r#"{"a":"#.repeat(2000), "}".repeat(2000));
        let metadata = format!(r#"{{"name":"deep","managedFields":[{{"fieldsV1":{deep}}}]}}"#);
        let line = format!(r#"{{"type":"ADDED","object":{{"metadata":{metadata},"spec":{deep}}}}}"#);
        let WatchEvent::Added(object) = serde_json::from_str::<WatchEvent<Object>>(&line).unwrap() else { panic!() };
        assert_eq!(object.name_any(), "deep");
        assert!(object.is_too_deep());
    }
}
