//! Runs a gateway for each Pipeline and EventStream for which the command line asks, as long as it keeps asking.
//!
//! What a gateway may reach comes from the resource's plan, so it gains nobody a topic that a manifest could not name.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context as _, Result, bail};
use futures::StreamExt;
use k8s_openapi::api::{apps::v1::Deployment, core::v1::ConfigMap};
use kube::{Api, ResourceExt, api::DeleteParams};
use penstock_model::{
    gateway::{self, ANSWER, Answer, Config, IDLE_SECONDS, LABEL, PipelineScope, REQUEST, Scope, Verdict},
    invocation::{InputStream, MOUNT_PATH, NATIVE_FORMAT},
    resources::EventStreamSpec,
};
use penstock_planner::{Attachments, Outcome, PipelinePlan, ResourceId, Topic, TopicRole, ingest_topic};
use serde_json::json;

use crate::{
    apply,
    build::{
        attachments, config_map,
        labels::{self, Owner},
        pod,
    },
    context::Context,
    library,
    object::{Key, Kind, Object},
    status::Status,
};

const LOOK_EVERY: Duration = Duration::from_millis(250);
const PATIENCE: Duration = Duration::from_secs(30);

enum Job {
    Open(Arc<Object>, String),
    /// With the resource, if that still has the annotations.
    Close(Option<Arc<Object>>),
}

pub async fn run(context: Arc<Context>) -> Result<()> {
    // Each resource's latest request, and when it was first seen.
    let mut requests: HashMap<Key, (String, Instant)> = HashMap::new();
    loop {
        tokio::time::sleep(LOOK_EVERY).await;
        let mut jobs = Vec::new();
        let mut unasked = std::mem::take(&mut requests);
        for kind in [Kind::Pipeline, Kind::EventStream] {
            for object in context.caches.of(kind).state().into_iter().filter(|object| !object.is_deleted()) {
                let Some(request) = object.annotations().get(REQUEST).cloned() else { continue };
                let key = Key::of(kind, &object);
                let known = unasked.remove(&key).filter(|(known, _)| *known == request);
                let mut since = Instant::now();
                match known {
                    None => jobs.push((key.clone(), Job::Open(object, request.clone()))),
                    Some((_, seen)) if seen.elapsed().as_secs() < IDLE_SECONDS => since = seen,
                    Some(_) => jobs.push((key.clone(), Job::Close(Some(object)))),
                }
                requests.insert(key, (request, since));
            }
        }
        jobs.extend(unasked.into_keys().map(|key| (key, Job::Close(None))));
        let at_once = usize::from(context.settings.concurrency);
        futures::stream::iter(jobs).for_each_concurrent(at_once, |(key, job)| work(&context, key, job)).await;
    }
}

/// What fails is tried again with the next request, or after another idle time.
async fn work(context: &Context, key: Key, job: Job) {
    let attempt = async {
        match job {
            Job::Open(object, request) => answer(context, &key, &object, request).await,
            Job::Close(object) => close(context, &key, object.as_deref()).await,
        }
    };
    if let Err(error) = tokio::time::timeout(PATIENCE, attempt).await.unwrap_or_else(|late| Err(late.into())) {
        let error = format!("{error:#}");
        tracing::warn!(kind = key.kind.name(), namespace = key.namespace, name = key.name, error, "a gateway failed");
    }
}

async fn answer(context: &Context, key: &Key, object: &Object, request: String) -> Result<()> {
    let verdict = match open(context, key, object).await {
        Ok(revision) => Verdict::Revision(revision),
        Err(error) => {
            // One that runs may have a topic that is no longer the resource's to reach.
            close(context, key, None).await?;
            Verdict::Refused(error.to_string())
        }
    };
    let annotations = json!({ANSWER: serde_json::to_string(&Answer { request, verdict })?});
    apply::merge(&key.api(&context.client), &key.name, json!({"metadata": {"annotations": annotations}})).await?;
    Ok(())
}

/// Returns the revision.
async fn open(context: &Context, key: &Key, object: &Object) -> Result<String> {
    let topics = context.kafka.last_known_topics();
    let outcome = library::plan(context, key, object, &topics, &|_| {}).await?.outcome;
    let scope = if key.kind == Kind::Pipeline {
        let scope = of_pipeline(key, object, &outcome)?;
        create_receipt_topic(context, &scope, &outcome).await?;
        Scope::Pipeline(scope)
    } else {
        let letters = of_pipeline(key, object, &outcome).ok();
        if let Some(letters) = &letters {
            create_receipt_topic(context, letters, &outcome).await?;
        }
        let topics = topics_of_stream(key, object, &outcome);
        let (readable, topic) = if letters.is_some() { topics.ok() } else { Some(topics?) }.unzip();
        Scope::Stream { topic: topic.flatten(), letters, readable }
    };
    // To check a record before it is resent may take the stream's schema registry.
    let inputs = if let Scope::Pipeline(scope) = &scope { scope.inputs.as_deref() } else { None };
    let secrets = inputs.into_iter().flatten().flat_map(|input| input.grounding.secrets()).cloned().collect();
    let (settings, name) = (&context.settings, name(key));
    let config = serde_json::to_string(&Config {
        kafka: settings.kafka.clone(),
        kafka_security: settings.kafka_security(),
        id: format!("penstock.{}.{name}", key.namespace),
        scope,
    })?;
    let mut pod = pod::spec(&name, &settings.standard_image, pod::Kafka::Used, settings);
    pod["containers"][0]["env"] = json!([{"name": "PENSTOCK_GATEWAY", "value": MOUNT_PATH}]);
    attachments::attach(&mut pod, &Attachments { secrets, ..Attachments::default() });

    let owner = Owner { key: key.clone(), uid: object.uid().unwrap_or_default() };
    let revision = labels::digest(&[&owner.uid, &config, &pod.to_string()]);
    let selector = ("penstock.dev/gateway-of".to_owned(), name.clone());
    let mut marks = owner.marks(None);
    marks.labels.get_or_insert_default().extend([selector.clone(), (LABEL.to_owned(), revision.clone())]);
    let deployment = json!({
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": owner.child(&name, None),
        "spec": {
            "replicas": 1,
            "revisionHistoryLimit": 0,
            "strategy": {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": 0, "maxUnavailable": "100%"}},
            "selector": {"matchLabels": BTreeMap::from([selector])},
            "template": {"metadata": marks, "spec": pod},
        },
    });
    let data = Some([(config_map::mount().1.to_owned(), config)].into());
    let config_map = ConfigMap { metadata: owner.child(&name, None), data, ..ConfigMap::default() };
    let (config_maps, deployments) = apis(context, key);
    apply::force(&config_maps, &name, &config_map).await?;
    apply::force(&deployments, &name, &deployment).await?;
    Ok(revision)
}

async fn close(context: &Context, key: &Key, object: Option<&Object>) -> Result<()> {
    let ((config_maps, deployments), name) = (apis(context, key), name(key));
    let deployment = deployments.delete(&name, &DeleteParams::background()).await.map(drop);
    let config_map = config_maps.delete(&name, &DeleteParams::background()).await.map(drop);
    for deleted in [deployment, config_map] {
        if !matches!(&deleted, Err(kube::Error::Api(status)) if status.is_not_found()) {
            deleted?;
        }
    }
    if let Some(object) = object {
        // The version keeps a request that has just come from being wiped.
        let annotations = json!({REQUEST: null, ANSWER: null});
        let metadata = json!({"resourceVersion": object.resource_version(), "annotations": annotations});
        apply::merge(&key.api(&context.client), &key.name, json!({"metadata": metadata})).await?;
    }
    Ok(())
}

fn name(key: &Key) -> String {
    format!("gateway-{}", labels::digest(&[key.kind.name(), &key.name]))
}

fn apis(context: &Context, key: &Key) -> (Api<ConfigMap>, Api<Deployment>) {
    (Api::namespaced(context.client.clone(), &key.namespace), Api::namespaced(context.client.clone(), &key.namespace))
}

/// The topic that holds its events, and the same if it may be written.
fn topics_of_stream(key: &Key, object: &Object, outcome: &Outcome) -> Result<(String, Option<String>)> {
    if let Some(error) = outcome.diagnostics.iter().find(|diagnostic| diagnostic.is_error()) {
        bail!("the stream has an error: {error}");
    }
    let spec: EventStreamSpec = object.spec().context("the stream's spec cannot be read")?;
    let writable = gateway::writable_topic(&spec);
    let exported = spec.grounding.as_ref().filter(|_| spec.export.is_some()).map(|it| it.topic.as_str());
    let own = exported.or(writable.clone().unwrap_or_default());
    let topic = own.map_or_else(|| ingest_topic(&key.namespace, &key.name), str::to_owned);
    Ok((topic.clone(), writable.is_ok().then_some(topic)))
}

fn of_pipeline(key: &Key, object: &Object, outcome: &Outcome) -> Result<PipelineScope> {
    let status: Status = object.status();
    let own_prefix = format!("penstock.{}.", key.namespace);
    let topic = status.dead_letter_topic.filter(|topic| topic.starts_with(&own_prefix));
    let (applied, dead_letter_topic) = status.applied.zip(topic).context("the pipeline has not started yet")?;
    Ok(PipelineScope {
        dead_letter_topic,
        addressee: gateway::addressee(&key.namespace, &key.name, applied.started_at),
        run_started: applied.started_at,
        is_completed: applied.completed,
        inputs: outcome.plan.as_ref().filter(|plan| plan.cannot_run.is_empty()).map(writable_inputs),
    })
}

async fn create_receipt_topic(context: &Context, scope: &PipelineScope, outcome: &Outcome) -> Result<()> {
    let name = gateway::receipt_topic(&scope.dead_letter_topic);
    if !context.kafka.last_known_topics().contains_key(&name) {
        let replication = outcome.plan.iter().flat_map(|plan| &plan.topics).find_map(|topic| topic.replication);
        let role = TopicRole::DeadLetters;
        let topic = Topic { name, role, partitions: 1, compacted: true, owned: true, retention: None, replication };
        context.kafka.create(&topic).await?;
        context.kafka.await_listing(|topics| topics.contains_key(&topic.name)).await?;
    }
    Ok(())
}

/// To be among a stream's `readers` is no right to write it.
fn writable_inputs(plan: &PipelinePlan) -> Vec<InputStream> {
    let is_own = |stream: &String| ResourceId::of_stream(&plan.namespace, stream).namespace == plan.namespace;
    let inputs = plan.stages.iter().flat_map(|stage| &stage.invocation.inputs);
    let writable =
        inputs.filter(|input| input.stream.as_ref().is_some_and(is_own) && input.grounding.format != NATIVE_FORMAT);
    let writable = writable.filter(|input| input.grounding.protocol == "kafka" && input.grounding.broker.is_none());
    writable.map(|input| (&input.step, input.clone())).collect::<BTreeMap<_, _>>().into_values().collect()
}
