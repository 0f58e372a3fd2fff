//! The operator's own events, for the namespaces that have a stream with `lifecycle`.
//!
//! Reconcilers only put them in a queue, so no broker can hold one up. [`write`] takes them to Kafka.

mod runs;
mod writer;

use std::{
    collections::{BTreeSet, HashMap, VecDeque},
    sync::{
        Mutex,
        atomic::{AtomicU64, Ordering},
    },
};

use jiff::Timestamp;
use penstock_model::lifecycle::{Happening, OperatorEvent, VERSION};
use penstock_planner::ingest_topic;
pub use runs::note_runs;
use serde::Deserialize;
use tokio::sync::Notify;
pub use writer::write;

use crate::{
    context::Context,
    object::{Key, Kind, Object},
    report::shorten,
    status::{Finding, Reason, Status},
    wakeups::lock,
};

/// For each stream. Past it, the oldest is dropped.
const MOST_WAITING: usize = 2_000;

#[derive(Default)]
pub struct Journal {
    /// By stream.
    waiting: Mutex<HashMap<Key, VecDeque<OperatorEvent>>>,
    has_news: Notify,
    count: AtomicU64,
    /// For each resource, the starts and ends of containers that its pods showed last.
    runs: Mutex<HashMap<Key, BTreeSet<String>>>,
}

impl Journal {
    pub fn forget(&self, key: &Key) {
        lock(&self.runs).remove(key);
    }
}

fn is_reader(stream: &Object) -> bool {
    #[derive(Deserialize)]
    struct Spec {
        lifecycle: Option<String>,
    }
    !stream.is_deleted() && stream.spec::<Spec>().and_then(|spec| spec.lifecycle).is_some_and(|it| it == VERSION)
}

fn topic(stream: &Key) -> String {
    ingest_topic(&stream.namespace, &stream.name)
}

/// Completes events about a resource, and queues them for the streams of its own namespace.
pub fn record(context: &Context, about: &Key, events: Vec<OperatorEvent>) {
    if events.is_empty() {
        return;
    }
    let mut streams = context.caches.in_namespace(Kind::EventStream, &about.namespace);
    streams.retain(|stream| is_reader(stream));
    if streams.is_empty() {
        return;
    }
    let journal = &context.journal;
    // Timed under the lock, so that a topic has them in the order of their times.
    let mut waiting = lock(&journal.waiting);
    for event in events {
        let (time, number) = (Timestamp::now(), journal.count.fetch_add(1, Ordering::Relaxed));
        let event = OperatorEvent {
            id: format!("urn:penstock:event:{}:{}", time.as_nanosecond(), number % 1000),
            time,
            kind: about.kind.name().to_owned(),
            name: about.name.clone(),
            message: shorten(&event.message),
            ..event
        };
        for stream in &streams {
            let queue = waiting.entry(Key::of(Kind::EventStream, stream)).or_default();
            queue.push_back(event.clone());
            trim(queue, &about.namespace);
        }
    }
    journal.has_news.notify_one();
}

fn trim(queue: &mut VecDeque<OperatorEvent>, namespace: &str) {
    let dropped = queue.drain(..queue.len().saturating_sub(MOST_WAITING)).count();
    if dropped > 0 {
        tracing::warn!(namespace, dropped, "Kafka takes no lifecycle events, so the oldest are dropped");
    }
}

/// What a Kubernetes Event says.
pub fn of_finding(Finding { reason, message }: &Finding) -> OperatorEvent {
    use Reason::{AtLimit, Healthy, NearLimit, OffStandby, OnStandby};
    let is_health =
        Reason::FAULTS.contains(reason) || matches!(reason, Healthy | OnStandby | OffStandby | NearLimit | AtLimit);
    OperatorEvent {
        r#type: if is_health { Happening::Health } else { Happening::Lifecycle },
        reason: reason.name(),
        message: message.clone(),
        warning: reason.needs_attention(),
        ..OperatorEvent::default()
    }
}

/// The conditions that are new, or have another status or reason.
pub fn of_conditions(before: &Status, now: &Status) -> Vec<OperatorEvent> {
    let changed = now.conditions.iter().filter(|now| {
        before.condition(&now.type_).is_none_or(|before| (&before.status, &before.reason) != (&now.status, &now.reason))
    });
    let event = |condition: &k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition| OperatorEvent {
        r#type: Happening::ConditionChanged,
        reason: condition.reason.clone(),
        message: condition.message.clone(),
        condition: Some(condition.type_.clone()),
        status: Some(condition.status.clone()),
        ..OperatorEvent::default()
    };
    changed.map(event).collect()
}
