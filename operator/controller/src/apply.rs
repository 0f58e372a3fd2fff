//! Writing to Kubernetes, and telling when there is no need to.

use std::fmt::Debug;

use kube::{
    Api, Resource, ResourceExt,
    api::{DeleteParams, Patch, PatchParams, Preconditions},
};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

pub const MANAGER: &str = "penstock";

/// Server-side apply, which takes back the fields that somebody else has changed.
pub async fn force<K>(api: &Api<K>, name: &str, wanted: &(impl Serialize + Debug)) -> kube::Result<K>
where
    K: Clone + DeserializeOwned + Debug,
{
    api.patch(name, &PatchParams::apply(MANAGER).force(), &Patch::Apply(wanted)).await
}

/// Fails if [`force`] would, and changes nothing.
pub async fn rehearse<K>(api: &Api<K>, name: &str, wanted: &(impl Serialize + Debug)) -> kube::Result<()>
where
    K: Clone + DeserializeOwned + Debug,
{
    api.patch(name, &PatchParams::apply(MANAGER).force().dry_run(), &Patch::Apply(wanted)).await.map(drop)
}

pub async fn merge<K: Clone + DeserializeOwned + Debug>(api: &Api<K>, name: &str, patch: Value) -> kube::Result<K> {
    let parameters = PatchParams { field_manager: Some(MANAGER.into()), ..PatchParams::default() };
    api.patch(name, &parameters, &Patch::Merge(patch)).await
}

/// Deletes this very object, and never a later one of its name.
pub async fn delete<K: Resource + Clone + DeserializeOwned + Debug>(api: &Api<K>, object: &K) -> kube::Result<()> {
    let preconditions = Preconditions { uid: object.uid(), resource_version: None };
    match api.delete(&object.name_any(), &DeleteParams::background().preconditions(preconditions)).await {
        Err(kube::Error::Api(status)) if status.is_not_found() || status.is_conflict() => Ok(()),
        result => result.map(drop),
    }
}

/// Whether `live` says all that `wanted` says. It may say more, as the server fills in defaults. The server
/// also drops empty texts, and rewrites the amounts under `requests` and `limits`.
pub fn covers(live: &Value, wanted: &Value) -> bool {
    match (live, wanted) {
        (Value::Object(_), Value::Object(wanted)) => wanted.iter().all(|(key, value)| match (key.as_str(), value) {
            ("requests" | "limits", Value::Object(amounts)) => {
                amounts.iter().all(|(name, amount)| is_same_amount(&live[key][name], amount))
            }
            _ => covers(&live[key], value),
        }),
        (Value::Null, Value::String(wanted)) => wanted.is_empty(),
        (Value::Array(live), Value::Array(wanted)) => wanted.iter().all(|item| live.iter().any(|it| covers(it, item))),
        _ => live == wanted,
    }
}

/// The server rounds up to thousandths.
fn is_same_amount(live: &Value, wanted: &Value) -> bool {
    let amount = |text: &Value| penstock_planner::amount(text.as_str()?);
    amount(live).zip(amount(wanted)).is_some_and(|(live, wanted)| (live - wanted).abs() < 0.001_f64.max(wanted * 1e-9))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn defaults_and_injected_items_are_no_drift_but_changes_are() {
        let wanted = json!({"replicas": 1, "containers": [{"name": "stage", "image": "a"}]});
        let live = |image| json!({"replicas": 1, "paused": false, "containers": [{"name": "proxy"}, {"name": "stage", "image": image}]});
        assert!(covers(&live("a"), &wanted));
        assert!(!covers(&live("b"), &wanted));
        assert!(!covers(&json!({"replicas": 1}), &wanted));
    }

    #[test]
    fn what_the_server_rewrites_is_no_drift() {
        let wanted = json!({"resources": {"limits": {"cpu": "0.5"}}, "tolerations": [{"key": "a", "value": ""}]});
        let live = |cpu| json!({"resources": {"limits": {"cpu": cpu}}, "tolerations": [{"key": "a"}]});
        assert!(covers(&live("500m"), &wanted) && !covers(&live("5"), &wanted));
    }
}
