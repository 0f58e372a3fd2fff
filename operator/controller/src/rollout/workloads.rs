//! The Deployments, ConfigMaps and pods that one resource has right now.
//!
//! They are read from the API server and not from a cache: "the old pods are gone" must not be old news.

use std::time::Duration;

use k8s_openapi::{
    api::{
        apps::v1::Deployment,
        core::v1::{ConfigMap, PersistentVolumeClaim, Pod},
    },
    apimachinery::pkg::apis::meta::v1::ObjectMeta,
};
use kube::{Api, Client, ResourceExt, api::ListParams};
use serde_json::json;

use super::policies;
use crate::{
    apply,
    build::{
        Blueprint,
        labels::{self, Owner},
    },
    status::{AppliedStage, Finding, Reason},
};

/// Counted from the end of a pod's grace period.
const LOST_AFTER_SECONDS: i64 = 30;

pub struct Workloads {
    owner: Owner,
    client: Client,
    deployments: Vec<Deployment>,
    pods: Vec<Pod>,
}

impl Workloads {
    pub async fn read(client: &Client, owner: Owner) -> kube::Result<Self> {
        let (selector, namespace) = (ListParams::default().labels(&owner.stages_selector()), &owner.key.namespace);
        let deployments = Api::<Deployment>::namespaced(client.clone(), namespace);
        let pod_api = Api::<Pod>::namespaced(client.clone(), namespace);
        let (deployments, pods) = futures::try_join!(deployments.list(&selector), pod_api.list(&selector))?;
        let (deployments, mut pods) = (deployments.items, pods.items);
        pods.retain(|pod| {
            !matches!(pod.status.as_ref().and_then(|it| it.phase.as_deref()), Some("Failed" | "Succeeded"))
        });
        // A pod on a lost node never ends. Should it come back, its successor's transactions have fenced it.
        let now = k8s_openapi::jiff::Timestamp::now().as_second();
        let (pods, lost): (Vec<_>, Vec<_>) = pods.into_iter().partition(|pod| {
            pod.metadata.deletion_timestamp.as_ref().is_none_or(|due| now - due.0.as_second() < LOST_AFTER_SECONDS)
        });
        // Nor may it keep its successor from being scheduled.
        for pod in lost.iter().filter(|pod| pod.labels().contains_key(labels::ONLY)) {
            apply::merge(&pod_api, &pod.name_any(), json!({"metadata": {"labels": {labels::ONLY: null}}})).await?;
        }
        Ok(Self { owner, client: client.clone(), deployments, pods })
    }

    fn deployment_api(&self) -> Api<Deployment> {
        Api::namespaced(self.client.clone(), &self.owner.key.namespace)
    }

    fn config_map_api(&self) -> Api<ConfigMap> {
        Api::namespaced(self.client.clone(), &self.owner.key.namespace)
    }

    pub fn deployment(&self, name: &str) -> Option<&Deployment> {
        self.deployments.iter().find(|deployment| deployment.metadata.name.as_deref() == Some(name))
    }

    pub fn pods_of(&self, stage: &AppliedStage) -> impl Iterator<Item = &Pod> {
        let label = labels::label_value(&stage.name);
        self.pods.iter().filter(move |pod| pod.labels().get(labels::STAGE) == Some(&label))
    }

    /// Whether its Deployments were cut loose, as by `kubectl delete --cascade=orphan`.
    pub fn has_orphans(&self) -> bool {
        self.deployments.iter().any(|deployment| crate::object::controller(&deployment.metadata).is_none())
    }

    pub fn has_pods(&self) -> bool {
        !self.pods.is_empty()
    }

    /// Whether Kubernetes is asked to run pods for it.
    pub fn is_up(&self, stage: &AppliedStage) -> bool {
        self.deployment(&stage.deployment).is_some_and(|deployment| replicas(deployment) > 0)
    }

    /// All its pods are ready, and of its Deployment's latest template.
    pub fn has_settled(&self, stage: &AppliedStage) -> bool {
        self.deployment(&stage.deployment).is_some_and(|deployment| {
            let status = deployment.status.clone().unwrap_or_default();
            let counts = [status.replicas, status.updated_replicas, status.ready_replicas];
            status.observed_generation >= deployment.metadata.generation && counts == [Some(replicas(deployment)); 3]
        })
    }

    /// It has no pod, and Kubernetes is not about to make one.
    pub fn is_gone(&self, stage: &AppliedStage) -> bool {
        let is_at_rest = |deployment: &Deployment| {
            let status = deployment.status.clone().unwrap_or_default();
            replicas(deployment) == 0
                && status.replicas.unwrap_or_default() == 0
                && status.observed_generation >= deployment.metadata.generation
        };
        self.pods_of(stage).next().is_none() && self.deployment(&stage.deployment).is_none_or(is_at_rest)
    }

    /// Somebody else's object that has a name which the blueprint needs.
    pub async fn obstacle(&self, blueprint: &Blueprint) -> kube::Result<Option<Finding>> {
        for name in blueprint.workloads.iter().map(|it| &it.name).filter(|name| self.deployment(name).is_none()) {
            let deployment = self.deployment_api().get_metadata_opt(name).await?.map(|it| ("Deployment", it.metadata));
            let config_map = self.config_map_api().get_metadata_opt(name).await?.map(|it| ("ConfigMap", it.metadata));
            if let Some((kind, _)) = deployment.iter().chain(&config_map).find(|(_, it)| !self.owner.has_marked(it)) {
                let message = format!("the {kind} `{name}` belongs to something else; remove it, or rename the step");
                return Ok(Some(Reason::Conflict.because(message)));
            }
        }
        Ok(None)
    }

    /// Fails if the API server would refuse one of the blueprint's Deployments, ConfigMaps or new claims.
    pub async fn rehearse(&self, blueprint: &Blueprint) -> kube::Result<()> {
        for workload in &blueprint.workloads {
            apply::rehearse(&self.config_map_api(), &workload.name, &workload.config_map).await?;
            apply::rehearse(&self.deployment_api(), &workload.name, &workload.deployment).await?;
            if let Some(claim) = &workload.claim {
                let claims = Api::<PersistentVolumeClaim>::namespaced(self.client.clone(), &self.owner.key.namespace);
                let name = claim["metadata"]["name"].as_str().unwrap_or_default();
                if claims.get_metadata_opt(name).await?.is_none() {
                    apply::rehearse(&claims, name, claim).await?;
                }
            }
        }
        Ok(())
    }

    /// Writes what differs from the blueprint, and deletes what it does not have. The `held` stages get no pods.
    pub async fn apply(&mut self, blueprint: &Blueprint, held: &[String]) -> kube::Result<()> {
        let (deployments, config_maps) = (self.deployment_api(), self.config_map_api());
        let selector = ListParams::default().labels(&self.owner.stages_selector());
        // At once, since the API server may hold each listing for a tenth of a second to be sure that it is current.
        let (maps, ()) =
            futures::try_join!(config_maps.list(&selector), policies::apply(&self.client, &self.owner, blueprint))?;
        let maps = maps.items;
        for (workload, stage) in blueprint.workloads.iter().zip(&blueprint.applied.stages) {
            let map = maps.iter().find(|map| map.name_any() == workload.name);
            if map.is_none_or(|map| map.data != workload.config_map.data || !self.owner.controls(&map.metadata)) {
                apply::force(&config_maps, &workload.name, &workload.config_map).await?;
                let pods = Api::namespaced(self.client.clone(), &self.owner.key.namespace);
                tokio::spawn(refresh_mounts(pods, self.pods_of(stage).map(ResourceExt::name_any).collect()));
            }
            let mut wanted = workload.deployment.clone();
            if held.contains(&stage.name) {
                wanted["spec"]["replicas"] = 0.into();
            }
            if self.deployment(&workload.name).is_none_or(|live| !apply::covers(&json!(live), &wanted)) {
                self.note(apply::force(&deployments, &workload.name, &wanted).await?);
            }
        }

        let is_surplus = |metadata: &ObjectMeta| {
            let is_wanted = blueprint.workloads.iter().any(|workload| metadata.name.as_ref() == Some(&workload.name));
            self.owner.controls(metadata) && !is_wanted && metadata.deletion_timestamp.is_none()
        };
        for deployment in self.deployments.iter().filter(|deployment| is_surplus(&deployment.metadata)) {
            apply::delete(&deployments, deployment).await?;
        }
        for map in maps.iter().filter(|map| is_surplus(&map.metadata)) {
            apply::delete(&config_maps, map).await?;
        }
        Ok(())
    }

    pub async fn scale(&mut self, name: &str, wanted: u32) -> kube::Result<()> {
        if self.deployment(name).is_some_and(|deployment| i64::from(replicas(deployment)) != i64::from(wanted)) {
            self.note(apply::merge(&self.deployment_api(), name, json!({"spec": {"replicas": wanted}})).await?);
        }
        Ok(())
    }

    /// Gives a stage its pods, unless its Deployment is of another version.
    pub async fn resume(&mut self, stage: &AppliedStage) -> kube::Result<()> {
        let template = self.deployment(&stage.deployment).and_then(|it| it.spec.as_ref()?.template.metadata.as_ref());
        if template.is_some_and(|template| is_of_version(template, stage)) {
            self.scale(&stage.deployment, stage.replicas).await?;
        }
        Ok(())
    }

    pub async fn stop_all(&mut self) -> kube::Result<()> {
        let own = self.deployments.iter().filter(|deployment| self.owner.controls(&deployment.metadata));
        for name in own.map(ResourceExt::name_any).collect::<Vec<_>>() {
            self.scale(&name, 0).await?;
        }
        Ok(())
    }

    fn note(&mut self, written: Deployment) {
        self.deployments.retain(|deployment| deployment.metadata.name != written.metadata.name);
        self.deployments.push(written);
    }
}

/// The kubelet refreshes a mounted ConfigMap when its pod changes, and otherwise only every minute or so. It may hear
/// of the pod before it has heard of the ConfigMap, so the pod is changed twice.
async fn refresh_mounts(api: Api<Pod>, pods: Vec<String>) {
    for pause in [Duration::ZERO, Duration::from_secs(1)] {
        tokio::time::sleep(pause).await;
        let patch = json!({"metadata": {"annotations": {labels::REFRESHED: jiff::Timestamp::now()}}});
        for pod in &pods {
            if let Err(error) = apply::merge(&api, pod, patch.clone()).await {
                tracing::info!(pod, %error, "the pod gets its invocation graph at the kubelet's own pace");
            }
        }
    }
}

pub fn is_of_version(pod: &ObjectMeta, stage: &AppliedStage) -> bool {
    pod.annotations.as_ref().and_then(|annotations| annotations.get(labels::DIGEST)) == Some(&stage.digest)
}

fn replicas(deployment: &Deployment) -> i32 {
    deployment.spec.as_ref().and_then(|spec| spec.replicas).unwrap_or(1)
}
