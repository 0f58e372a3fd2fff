//! The stages' disruption budgets, NetworkPolicies, Services and volumes.

use std::fmt::Debug;

use k8s_openapi::api::{
    core::v1::{PersistentVolumeClaim, Service},
    networking::v1::NetworkPolicy,
    policy::v1::PodDisruptionBudget,
};
use kube::{Api, Client, Resource, ResourceExt, api::ListParams, core::NamespaceResourceScope};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::{
    apply,
    build::{Blueprint, Workload, labels::Owner},
};

/// Writes those that differ from the blueprint, and deletes those that it does not have.
pub async fn apply(client: &Client, owner: &Owner, blueprint: &Blueprint) -> kube::Result<()> {
    futures::try_join!(
        apply_kind::<PodDisruptionBudget>(client, owner, blueprint, |it| it.disruption_budget.as_ref()),
        apply_kind::<NetworkPolicy>(client, owner, blueprint, |it| it.network_policy.as_ref()),
        apply_kind::<Service>(client, owner, blueprint, |it| it.service.as_ref()),
        apply_kind::<PersistentVolumeClaim>(client, owner, blueprint, |it| it.claim.as_ref()),
    )
    .map(drop)
}

async fn apply_kind<K>(
    client: &Client,
    owner: &Owner,
    blueprint: &Blueprint,
    manifest: fn(&Workload) -> Option<&Value>,
) -> kube::Result<()>
where
    K: Resource<Scope = NamespaceResourceScope, DynamicType = ()> + Clone + Debug + Serialize + DeserializeOwned,
{
    let api = Api::<K>::namespaced(client.clone(), &owner.key.namespace);
    let mut surplus = api.list(&ListParams::default().labels(&owner.stages_selector())).await?.items;
    for workload in &blueprint.workloads {
        let Some(wanted) = manifest(workload) else { continue };
        let name = wanted["metadata"]["name"].as_str().unwrap_or_default();
        let live = surplus.iter().position(|live| live.name_any() == name).map(|at| surplus.remove(at));
        // A volume stays as it was made, or as somebody has enlarged it.
        let is_fixed =
            K::kind(&()) == "PersistentVolumeClaim" && live.as_ref().is_some_and(|it| owner.controls(it.meta()));
        if !is_fixed && !apply::covers(&json!(live), wanted) {
            apply::force(&api, name, wanted).await?;
        }
    }
    surplus.retain(|live| owner.controls(live.meta()));
    for live in &surplus {
        apply::delete(&api, live).await?;
    }
    Ok(())
}
