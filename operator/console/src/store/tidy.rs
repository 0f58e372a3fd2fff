//! Between a cluster's object and the manifest that a user would have written.

use std::collections::BTreeMap;

use kube::{ResourceExt, api::DynamicObject};
use penstock_model::gateway::{ANSWER, REQUEST};
use serde_json::{Map, Value, json};

use super::{Sort, managed};

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
/// All annotations together may have 256 KiB.
const LARGEST_APPLIED: usize = 200 << 10;
const MARKS: [&str; 2] = ["labels", "annotations"];

pub fn manifest(sort: Sort, object: &DynamicObject) -> Value {
    let mut metadata = json!({"name": object.name_any()});
    if let Some(namespace) = object.namespace() {
        metadata["namespace"] = namespace.into();
    }
    for (key, all) in MARKS.into_iter().zip([object.labels(), object.annotations()]) {
        let shown: BTreeMap<_, _> = all.iter().filter(|(key, value)| !is_hidden(key, value)).collect();
        if !shown.is_empty() {
            metadata[key] = json!(shown);
        }
    }
    let mut manifest = json!({"apiVersion": sort.api_version(), "kind": sort.name(), "metadata": metadata});
    for (key, value) in content(&object.data) {
        manifest[key] = names_first(value);
    }
    manifest
}

/// What to send so that `stored` becomes `wanted`, and keeps all that [`manifest`] does not show.
pub fn object(sort: Sort, wanted: &Value, namespace: &str, stored: Option<&DynamicObject>) -> Value {
    let mut metadata = json!({"name": wanted["metadata"]["name"]});
    if sort.is_namespaced() {
        metadata["namespace"] = namespace.into();
    }
    let mut object = json!({"apiVersion": sort.api_version(), "kind": sort.name(), "metadata": metadata});
    content(wanted).for_each(|(key, value)| object[key] = value.clone());

    // kubectl removes what its last manifest had and its next lacks. Marks that others have set were never in one.
    let mut applied = object.clone();
    let before = stored.map_or(json!({}), |stored| json!(stored.metadata));
    let last = before["annotations"][LAST_APPLIED].as_str().and_then(|text| serde_json::from_str(text).ok());
    let last: Value = last.unwrap_or_default();
    for (key, value) in entries(&before) {
        if !["managedFields", "name", "namespace"].contains(&key.as_str()) {
            object["metadata"][key] = value.clone();
        }
    }
    for marks in MARKS {
        let is_shown = |(key, value): &(&String, &Value)| !is_hidden(key, value.as_str().unwrap_or_default());
        let written = || entries(&wanted["metadata"][marks]).filter(is_shown);
        let is_own =
            |(key, value): &(&String, &Value)| before[marks][key] != **value || !last["metadata"][marks][key].is_null();
        applied["metadata"][marks] = map(written().filter(is_own));
        object["metadata"][marks] = map(entries(&before[marks]).filter(|mark| !is_shown(mark)).chain(written()));
    }
    let applied = applied.to_string() + "\n";
    if applied.len() <= LARGEST_APPLIED {
        object["metadata"]["annotations"][LAST_APPLIED] = applied.into();
    } else if let Some(annotations) = object["metadata"]["annotations"].as_object_mut() {
        annotations.remove(LAST_APPLIED);
    }
    object
}

fn is_hidden(key: &str, value: &str) -> bool {
    [LAST_APPLIED, REQUEST, ANSWER].contains(&key) || managed::is_claim(key, value)
}

fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

fn content(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    entries(object).filter(|(key, _)| !["apiVersion", "kind", "metadata", "status"].contains(&key.as_str()))
}

fn map<'a>(entries: impl Iterator<Item = (&'a String, &'a Value)>) -> Value {
    entries.map(|(key, value)| (key.clone(), value.clone())).collect::<Map<_, _>>().into()
}

/// The API server sorts keys, but people look for a step's or a field's name at its start.
fn names_first(value: &Value) -> Value {
    let item = |item: &Value| {
        let mut item = names_first(item);
        if let Some(entries) = item.as_object_mut()
            && let Some(name) = entries.shift_remove("name")
        {
            entries.shift_insert(0, "name".into(), name);
        }
        item
    };
    match value {
        Value::Array(items) => items.iter().map(item).collect(),
        Value::Object(entries) => entries.iter().map(|(key, value)| (key.clone(), names_first(value))).collect(),
        other => other.clone(),
    }
}
