//! Gathers what the planner needs for one resource, and asks it. The reconcilers and the webhook both do so here.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    sync::Arc,
};

use jiff::Timestamp;
use penstock_planner::{Code, Diagnostic, Options, Outcome, Path, Resource, Resources, Severity};
use serde::Deserialize;
use tokio::task::spawn_blocking;

use crate::{
    context::Context,
    kafka::Topics,
    object::{Key, Object},
    readers,
    reconcile::Error,
    status::{Applied, Status},
    wakeups::{Dependency, lock},
};

pub struct Planned {
    pub outcome: Outcome,
    pub started_at: Timestamp,
    /// Graphs that it may have relied on, which are broken and whose last good version this process never saw.
    pub lost_graphs: Vec<String>,
}

/// `depend` hears of everything that the answer depends on, in time for no change to be missed.
pub async fn plan(
    context: &Context,
    key: &Key,
    object: &Object,
    topics: &Topics,
    depend: &(dyn Fn(Dependency) + Sync),
) -> Result<Planned, Error> {
    let mut options = options(context, key, object);
    let started_at = options.run_started;
    let Some(resource) = object.parse(key.kind).filter(|_| !object.is_too_deep()).map(Arc::new) else {
        let message = "the spec is nested more than 128 levels deep".to_owned();
        let outcome = Outcome { diagnostics: vec![remark(key, Severity::Error, message)], ..Outcome::default() };
        return Ok(Planned { outcome, started_at, lost_graphs: Vec::new() });
    };

    // Only a plan tells what it needs, so this repeats until it has asked for nothing new.
    let readers = readers::of(context, &resource, depend);
    options.has_former_readers = readers.has_former;
    let present = || {
        let mut resources = lock(&context.caches.resources).clone();
        readers.pipelines.iter().for_each(|pipeline| resources.insert(pipeline.clone()));
        resources
    };
    let mut resources = present();
    let (mut looked_up, mut consulted, mut lost_graphs) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
    let mut followed = HashSet::new();
    loop {
        let mut outcome;
        (outcome, resources, options) = ask(resource.clone(), resources, options).await?;
        let whole_kinds = [
            outcome.dependencies.all_streams.then(|| Dependency::Streams(key.namespace.clone())),
            outcome.dependencies.all_brokers.then(|| Dependency::Brokers(key.namespace.clone())),
        ];
        if let Some(kind) = whole_kinds.into_iter().flatten().find(|kind| followed.insert(kind.clone())) {
            depend(kind);
            resources = present();
            consulted.clear();
            lost_graphs.clear();
            continue;
        }
        let mut is_complete = true;
        for id in outcome.dependencies.resources.iter().filter(|id| looked_up.insert((*id).clone())) {
            depend(Dependency::Object(id.into()));
            let latest = lock(&context.caches.resources);
            if latest.get(id) != resources.get(id) {
                resources.remove(id);
                latest.get(id).into_iter().for_each(|latest| resources.insert(latest.clone()));
                is_complete = false;
            }
        }
        for namespace in outcome.dependencies.knowledge.iter().filter(|it| consulted.insert((*it).clone())) {
            let loaded = context.graphs.load(context, namespace, depend).await?;
            resources.set_knowledge(namespace, loaded.knowledge);
            // A reader's broken graph must not keep its stream from collecting more.
            if readers.pipelines.is_empty() || *namespace == key.namespace {
                lost_graphs.extend(loaded.lost);
            }
            is_complete = false;
        }
        for (name, count) in outcome.dependencies.topics.iter().filter_map(|name| topics.get_key_value(name)) {
            is_complete &= options.partitions.insert(name.clone(), *count).is_some();
        }
        if is_complete {
            if let Some((plan, running)) = outcome.plan.as_mut().zip(running(object)) {
                plan.succeed(&running.lineage, now());
                plan.keep_positions(&running);
            }
            return Ok(Planned { outcome, started_at, lost_graphs });
        }
    }
}

/// On a thread of its own, where a long plan holds up no watch, and a panic fails just this resource.
async fn ask(
    resource: Arc<Resource>,
    resources: Resources,
    options: Options,
) -> Result<(Outcome, Resources, Options), Error> {
    Ok(spawn_blocking(move || (resources.plan(&resource, &options), resources, options)).await?)
}

/// The applied version, if it is of the run that the spec asks for.
pub fn running(object: &Object) -> Option<Applied> {
    #[derive(Deserialize)]
    struct Run {
        run: Option<u64>,
    }
    let run = object.spec::<Run>().and_then(|spec| spec.run).unwrap_or(1);
    object.status::<Status>().applied.filter(|applied| applied.run == run)
}

/// In whole milliseconds, as Kafka's timestamps are.
fn now() -> Timestamp {
    Timestamp::from_millisecond(Timestamp::now().as_millisecond()).unwrap_or_default()
}

/// A run keeps the task count and the start time with which it was first applied.
pub fn options(context: &Context, key: &Key, object: &Object) -> Options {
    let running = running(object);
    let mut topic_grants = BTreeMap::<_, Vec<_>>::new();
    for (namespace, prefix) in &context.settings.topic_grants {
        topic_grants.entry(namespace.clone()).or_default().push(prefix.clone());
    }
    Options {
        namespace: key.namespace.clone(),
        kafka: context.settings.kafka.clone(),
        kafka_security: context.settings.kafka_security(),
        topic_grants,
        standard_image: context.settings.standard_image.clone(),
        connectors_image: context.settings.connectors_image(),
        flink_clusters: Some(context.settings.flink_clusters_of(&key.namespace)),
        pinned_tasks: running.as_ref().map(|applied| applied.tasks),
        pinned_moves: running.iter().map(|applied| (key.id(), applied.lineage.pin(applied.run))).collect(),
        run_started: running.map_or_else(now, |applied| applied.started_at),
        ..Options::default()
    }
}

/// A diagnostic about a whole spec, from the operator and not from the planner.
pub fn remark(about: &Key, severity: Severity, message: String) -> Diagnostic {
    Diagnostic {
        severity,
        code: Code::InvalidManifest,
        message,
        help: None,
        step: None,
        resource: about.id(),
        document: None,
        path: Path(vec!["spec".into()]),
        at_key: false,
        inner_line: None,
        inner_span: None,
        waiting: false,
    }
}
