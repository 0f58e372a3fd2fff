//! A cluster as the store. Every request carries the user's own credentials.

use anyhow::Context;
use axum::http::{StatusCode, header};
use kube::{
    Api, ResourceExt,
    api::{DeleteParams, DynamicObject, ListParams, PostParams, Preconditions},
    core::{Request, Status},
};
use penstock_planner::digest_of;
use penstock_workbench::{cluster::Cluster, manifests::to_editable_yaml};
use serde_json::Value;

use super::{Address, Change, Opened, Resource, Sort, managed, tidy};
use crate::error::{Answer, Problem};

/// The operator may write a status between our read and our write.
const TRIES: usize = 5;

pub async fn list(cluster: &Cluster, sort: Sort) -> Answer<Vec<Resource>> {
    let objects = match sort {
        Sort::Ours(kind) => cluster.list(kind, &cluster.namespace).await?,
        Sort::ConfigMap => {
            let vocabularies = ListParams::default().labels("penstock.dev/vocabulary=true");
            cluster.ask(api(cluster, sort).list(&vocabularies)).await?.items
        }
    };
    Ok(objects.iter().map(|object| resource(sort, object)).collect())
}

pub async fn get(cluster: &Cluster, address: &Address) -> Answer<Opened> {
    Ok(open(address.sort, &find(cluster, address).await?.ok_or_else(|| address.missing())?))
}

/// With the API server's warnings.
pub async fn put(cluster: &Cluster, change: Change) -> Answer<(Opened, Vec<String>)> {
    let Change { address, manifest, version, is_dry_run, .. } = &change;
    again(async || {
        let stored = find(cluster, address).await?;
        let opened = stored.as_ref().map(|stored| open(address.sort, stored));
        address.expect(version.as_deref(), opened.as_ref().map(|opened| opened.version.as_str()))?;
        let mut object = tidy::object(address.sort, manifest, &address.namespace, stored.as_ref());
        if let Some(Opened { resource: Resource { managed_by: Some(manager), .. }, yaml, .. }) = &opened {
            // In the API server's order, so that the patch shows only what differs.
            object.sort_all_objects();
            let object = serde_json::from_value(object).context("its labels and annotations must be text")?;
            return Err(manager.refuse(address, yaml, Some(&open(address.sort, &object).yaml)));
        }
        let (written, warnings) = write(cluster, address, &object, stored.is_none(), *is_dry_run).await?;
        Ok((open(address.sort, &written), warnings))
    })
    .await
}

pub async fn delete(cluster: &Cluster, address: &Address, version: Option<&str>) -> Answer<()> {
    again(async || {
        let stored = find(cluster, address).await?.ok_or_else(|| address.missing())?;
        let opened = open(address.sort, &stored);
        address.expect(version.or(Some(&opened.version)), Some(&opened.version))?;
        if let Some(manager) = &opened.resource.managed_by {
            return Err(manager.refuse(address, &opened.yaml, None));
        }
        let seen = Preconditions { uid: stored.uid(), resource_version: stored.resource_version() };
        cluster
            .ask(api(cluster, address.sort).delete(&address.name, &DeleteParams::default().preconditions(seen)))
            .await?;
        Ok(())
    })
    .await
}

/// Repeats while it loses a race. Each attempt sees for itself whether the winner changed anything that matters.
async fn again<T, F: Future<Output = Answer<T>>>(attempt: impl Fn() -> F) -> Answer<T> {
    for _ in 1..TRIES {
        match attempt().await {
            Err(Problem { status: StatusCode::CONFLICT, conflict: None, .. }) => {}
            settled => return settled,
        }
    }
    attempt().await
}

/// Without `Api`, which drops the warnings.
async fn write(
    cluster: &Cluster,
    address: &Address,
    object: &Value,
    is_new: bool,
    dry_run: bool,
) -> anyhow::Result<(DynamicObject, Vec<String>)> {
    let parameters = PostParams { dry_run, field_manager: Some("penstock-console".into()) };
    let (request, body) = (Request::new(api(cluster, address.sort).resource_url()), serde_json::to_vec(object)?);
    let request =
        if is_new { request.create(&parameters, body) } else { request.replace(&address.name, &parameters, body) }?;
    let exchange = async {
        let (head, body) = cluster.client().send(request.map(Into::into)).await?.into_parts();
        let body = body.collect_bytes().await?;
        if !head.status.is_success() {
            let status: Status = serde_json::from_slice(&body).map_err(kube::Error::SerdeError)?;
            return Err(kube::Error::Api(status.into()));
        }
        // `299 - "TEXT"`, with escapes that JSON has too.
        let text = |warning: &str| serde_json::from_str(warning.get(warning.find('"')?..)?).ok();
        let warnings = head.headers.get_all(header::WARNING).iter();
        let warnings = warnings.filter_map(|warning| text(&String::from_utf8_lossy(warning.as_bytes()))).collect();
        Ok((serde_json::from_slice(&body).map_err(kube::Error::SerdeError)?, warnings))
    };
    cluster.ask(exchange).await
}

fn api(cluster: &Cluster, sort: Sort) -> Api<DynamicObject> {
    cluster.api(sort.api_version(), sort.name(), sort.is_namespaced().then_some(&cluster.namespace))
}

async fn find(cluster: &Cluster, address: &Address) -> Answer<Option<DynamicObject>> {
    Ok(cluster.ask(api(cluster, address.sort).get_opt(&address.name)).await?)
}

fn resource(sort: Sort, object: &DynamicObject) -> Resource {
    let (status, generation) = (object.data.get("status").cloned(), object.metadata.generation);
    Resource { status, generation, managed_by: managed::by(object), ..Resource::new(tidy::manifest(sort, object)) }
}

fn open(sort: Sort, object: &DynamicObject) -> Opened {
    let resource = resource(sort, object);
    let yaml = to_editable_yaml(&resource.manifest);
    Opened { version: digest_of(&[&object.uid().unwrap_or_default(), &yaml], 20), resource, yaml }
}
