//! Installs the standard catalog. The chart cannot: it would need its own CRDs to exist before it is installed.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use anyhow::Context as _;
use kube::{
    ResourceExt,
    api::{DeleteParams, DynamicObject, ListParams},
};

use crate::{
    apply,
    build::labels,
    context::Context,
    object::{self, Key, Kind, Object},
};

const KIND: Kind = Kind::ClusterPipelineElement;
const CHECK_INTERVAL: Duration = Duration::from_secs(5);

pub struct Catalog(Vec<DynamicObject>);

impl Catalog {
    pub fn read(file: &Path) -> anyhow::Result<Self> {
        let read = || anyhow::Ok(serde_saphyr::from_multiple(&std::fs::read_to_string(file)?)?);
        let mut elements: Vec<DynamicObject> =
            read().with_context(|| format!("cannot read the catalog {}", file.display()))?;
        for element in &mut elements {
            element.labels_mut().insert(labels::CATALOG.into(), "standard".into());
        }
        Ok(Self(elements))
    }

    /// Adds the elements that are missing. The others are the leader's to change: in an upgrade it is still of the old
    /// release, and would restart pipelines with new descriptions on old images.
    pub async fn complete(&self, context: &Context) -> kube::Result<()> {
        let api = object::api(&context.client, KIND, "");
        let installed = api.list(&ListParams::default()).await?;
        for element in &self.0 {
            let name = element.name_any();
            if !installed.iter().any(|it| it.name_any() == name) {
                apply::force(&api, &name, element).await?;
            }
        }
        Ok(())
    }

    /// Applies every element, and removes those that an earlier version of the catalog had. Returns once the cache
    /// shows them, so that nothing is planned with half a catalog.
    pub async fn install(&self, context: &Context) -> kube::Result<()> {
        let api = object::api(&context.client, KIND, "");
        let mut written = Vec::new();
        for element in &self.0 {
            written.push(apply::force(&api, &element.name_any(), element).await?);
        }
        let selector = format!("{}=standard", labels::CATALOG);
        for installed in api.list(&ListParams::default().labels(&selector)).await? {
            let name = installed.name_any();
            if !self.0.iter().any(|element| element.name_any() == name) {
                api.delete(&name, &DeleteParams::default()).await?;
                tracing::info!(element = name, "removed an element that the catalog no longer has");
            }
        }
        let is_cached =
            |it: &Object| context.caches.get(&Key::of(KIND, it)).is_some_and(|c| c.edition() == it.edition());
        // Somebody else may have changed one since, so this is not waited for without end.
        let deadline = Instant::now() + CHECK_INTERVAL;
        while !written.iter().all(is_cached) && Instant::now() < deadline {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        Ok(())
    }

    /// Puts back elements that somebody deletes.
    pub async fn maintain(&self, context: &Context) -> anyhow::Result<()> {
        let api = object::api(&context.client, KIND, "");
        loop {
            for element in &self.0 {
                let name = element.name_any();
                if context.caches.get(&Key::new(KIND, "", &name)).is_none()
                    && let Err(error) = apply::force(&api, &name, element).await
                {
                    tracing::warn!(element = name, %error, "cannot restore a standard element");
                }
            }
            tokio::time::sleep(CHECK_INTERVAL).await;
        }
    }
}
