//! The EventStreams that a pipeline exports.

use kube::{ResourceExt, api::ListParams};
use penstock_model::resources::EventStreamSpec;
use serde::Deserialize;
use tokio::sync::Mutex;

use crate::{
    apply,
    build::Blueprint,
    object::{self, Key, Kind},
    reconcile::Error,
    report::Report,
    status::{Finding, Reason},
    wakeups::Dependency,
};

/// Of two pipelines that want one name at the same moment, the second must see that it is taken.
static CLAIMING: Mutex<()> = Mutex::const_new(());

/// Somebody else's stream that has an export's name.
pub fn obstacle(report: &Report<'_>, blueprint: &Blueprint) -> Option<Finding> {
    blueprint.exports.iter().find_map(|export| {
        let key = Key::new(Kind::EventStream, &report.key.namespace, &export.name);
        report.depend_on(Dependency::Object(key.clone()));
        let is_taken = !report.owner().has_marked(&report.context.caches.get(&key)?.metadata);
        is_taken.then(|| {
            let message = format!("the EventStream `{}` is not this pipeline's; export under another name", key.name);
            Reason::Conflict.because(message)
        })
    })
}

/// Writes those that differ from the blueprint, and deletes those that it does not have.
pub async fn apply(report: &Report<'_>, blueprint: &Blueprint) -> Result<(), Error> {
    let owner = report.owner();
    // One that the cache does not have yet will wake its owner when it comes.
    let cached = report.context.caches.in_namespace(Kind::EventStream, &owner.key.namespace);
    if blueprint.exports.is_empty() && !cached.iter().any(|stream| owner.controls(&stream.metadata)) {
        return Ok(());
    }
    let api = object::api(&report.context.client, Kind::EventStream, &owner.key.namespace);
    let mut streams = api.list(&ListParams::default().labels(&owner.selector())).await?.items;
    streams.retain(|stream| owner.controls(&stream.metadata));
    for export in &blueprint.exports {
        // Compared as types, because the API server hands 150.0 back as 150.
        let wanted = EventStreamSpec::deserialize(&export.manifest["spec"]).ok();
        if !streams.iter().any(|stream| stream.name_any() == export.name && stream.spec() == wanted) {
            let _turn = CLAIMING.lock().await;
            if api.get_opt(&export.name).await?.is_some_and(|stream| !owner.has_marked(&stream.metadata)) {
                return Err(Error::Behind);
            }
            apply::force(&api, &export.name, &export.manifest).await?;
        }
    }
    for stream in &streams {
        if !blueprint.exports.iter().any(|export| export.name == stream.name_any()) {
            apply::delete(&api, stream).await?;
        }
    }
    Ok(())
}
