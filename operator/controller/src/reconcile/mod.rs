//! The loop that every kind shares: read the object, let its reconciler work, write the status, decide when to return.

mod access;
mod description;
mod lanes;
mod runnable;
mod steering;

use std::{
    collections::HashMap,
    hash::{BuildHasher, RandomState},
    sync::{Arc, Mutex},
    time::Duration,
};

use futures::StreamExt;
use kube::runtime::controller::{self, Action, Controller};
use penstock_planner::Diagnostic;

use self::lanes::Lanes;
use crate::{
    context::Context,
    kafka,
    object::{Key, Kind, Object},
    report::Report,
    rollout,
    status::{Finding, Reason},
    wakeups::lock,
    watch::reference,
};

/// The least time after which an object is looked at again, in case a watch has missed something.
const RESYNC: Duration = Duration::from_secs(600);
/// A request that is never answered must not hold its object, and a share of the concurrency, for ever.
const TIMEOUT: Duration = Duration::from_secs(300);
const WHILE_WAITING: Duration = Duration::from_secs(1);
const WHILE_IN_CONFLICT: Duration = Duration::from_secs(20);
const FIRST_RETRY: Duration = Duration::from_millis(250);
const LAST_RETRY: Duration = Duration::from_secs(60);

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}", describe(.0))]
    Kubernetes(#[from] kube::Error),
    #[error(transparent)]
    Kafka(#[from] kafka::Error),
    #[error("the planner failed, which is a bug in Penstock: {0}")]
    Planner(#[from] tokio::task::JoinError),
    #[error("the cache is behind the API server")]
    Behind,
    #[error("Kubernetes or Kafka did not answer in time")]
    TimedOut,
}

fn describe(error: &kube::Error) -> String {
    match error {
        kube::Error::Api(status) => format!("Kubernetes refused a request: {}", status.message),
        other => format!("a request to Kubernetes failed: {other}"),
    }
}

impl Error {
    /// Something was written or deleted meanwhile, which the next attempt will see. That is nobody's fault.
    fn is_race(&self) -> bool {
        let Self::Kubernetes(kube::Error::Api(status)) = self else { return matches!(self, Self::Behind) };
        let mut causes = status.details.iter().flat_map(|details| &details.causes);
        status.is_conflict() || status.is_not_found() || causes.any(|cause| cause.reason == "NamespaceTerminating")
    }
}

struct Loop {
    kind: Kind,
    context: Arc<Context>,
    lanes: Lanes,
    /// How often in a row each object has failed.
    failures: Mutex<HashMap<Key, u32>>,
}

pub async fn run(kind: Kind, context: Arc<Context>) {
    let store = context.caches.of(kind).clone();
    let woken = context.wakeups.subscribe(kind);
    store.state().iter().for_each(|object| context.wakeups.wake(&Key::of(kind, object)));

    let lanes = Lanes::new(context.settings.concurrency);
    let shared = Arc::new(Loop { kind, context, lanes, failures: Mutex::default() });
    let mut results = Controller::for_stream_with(futures::stream::pending(), store, kind)
        .reconcile_on(woken.map(|key| reference(&key)))
        .run(reconcile, back_off, shared.clone())
        .boxed();
    while let Some(result) = results.next().await {
        if let Err(controller::Error::ObjectNotFound(gone)) = result {
            let key = Key::new(kind, gone.namespace.as_deref().unwrap_or_default(), &gone.name);
            lock(&shared.failures).remove(&key);
            shared.context.wakeups.forget(&key);
            shared.context.health.forget(&key);
            shared.context.journal.forget(&key);
            shared.context.graphs.tidy(&shared.context, &key.namespace);
            // It may have come back, and been reconciled, since it was found missing.
            if shared.context.caches.get(&key).is_some() {
                shared.context.wakeups.wake(&key);
            }
        }
    }
}

async fn reconcile(cached: Arc<Object>, shared: Arc<Loop>) -> Result<Action, Error> {
    let (key, telemetry) = (Key::of(shared.kind, &cached), &shared.context.telemetry);
    let _place = shared.lanes.enter(&shared.context.caches, &key).await;
    let _timer = telemetry.reconcile_seconds.with_label_values(&[key.kind.name()]).start_timer();
    // Boxed, so that those who still wait for a place take little memory.
    let attempt = Box::pin(attempt(&shared.context, &key));
    let result = tokio::time::timeout(TIMEOUT, attempt).await.unwrap_or(Err(Error::TimedOut));
    telemetry.reconciles.with_label_values(&[key.kind.name(), if result.is_ok() { "ok" } else { "error" }]).inc();
    if result.is_ok() {
        lock(&shared.failures).remove(&key);
    }
    result.map(Action::requeue)
}

fn back_off(cached: Arc<Object>, error: &Error, shared: Arc<Loop>) -> Action {
    let key = Key::of(shared.kind, &cached);
    if !error.is_race() {
        tracing::warn!(kind = key.kind.name(), namespace = key.namespace, name = key.name, %error, "cannot reconcile");
    }
    let mut failures = lock(&shared.failures);
    let count = failures.entry(key).or_default();
    let delay = FIRST_RETRY.saturating_mul(2_u32.saturating_pow(*count)).min(LAST_RETRY);
    *count = count.saturating_add(1);
    Action::requeue(delay)
}

/// Returns when to look again, if nothing happens before.
async fn attempt(context: &Context, key: &Key) -> Result<Duration, Error> {
    context.wakeups.forget(key);
    // Not from the cache: the status says what may be deleted, and the cache may not have our own last write yet.
    let Some(object) = key.api(&context.client).get_opt(&key.name).await? else { return Ok(RESYNC) };
    let mut report = Report::new(context, key.clone(), object);
    if report.object.is_deleted() {
        context.health.forget(key);
    }
    let result = match key.kind {
        _ if report.object.is_deleted() => match rollout::clean_up(&mut report).await.transpose() {
            Some(unfinished) => unfinished,
            None => return Ok(RESYNC),
        },
        Kind::Pipeline | Kind::EventStream => runnable::reconcile(&mut report).await,
        _ => description::reconcile(&mut report).await,
    };
    match &result {
        Ok(finding) => report.conclude(finding.clone()),
        Err(error) if error.is_race() => {}
        Err(error) => report.conclude(Reason::Failed.because(error.to_string())),
    }
    report.flush().await?;
    Ok(match result?.reason {
        Reason::Draining | Reason::Stopping | Reason::Deleting => WHILE_WAITING,
        Reason::Conflict => WHILE_IN_CONFLICT,
        // Those that were reconciled at one moment must not all come back at one.
        _ => RESYNC + Duration::from_secs(RandomState::new().hash_one(key) % RESYNC.as_secs()),
    })
}

/// Why a resource with these diagnostics is not ready, if any is an error.
fn refusal(diagnostics: &[Diagnostic]) -> Option<Finding> {
    let errors: Vec<_> = diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).collect();
    let first = errors.iter().min_by_key(|error| error.waiting)?;
    let reason = if first.waiting { Reason::Waiting } else { Reason::Invalid };
    Some(reason.because(match errors.len() - 1 {
        0 => first.to_string(),
        more => format!("{first} (and {more} more in status.diagnostics)"),
    }))
}
