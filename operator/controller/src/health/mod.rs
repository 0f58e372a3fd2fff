//! Failure detection: reads the stages' metrics, and holds them against what was declared.
//!
//! A reconciler says what to expect of its resource (`subject`). Every few seconds the pods are read (`source`) and a
//! pure `judge` comes to a verdict. A new verdict wakes the reconciler, which puts it into the status (`conditions`).
//!
//! Each namespace has its own rounds, in which nothing of another namespace is at hand. So its pods can neither
//! decide nor delay what is said elsewhere.

mod alarms;
mod conditions;
mod ends;
mod judge;
mod promises;
mod reading;
mod sample;
mod scaler;
mod source;
mod stage;
mod standby;
mod standing;
mod stream;
mod subject;
#[cfg(test)]
mod tests;
mod trends;

use std::{
    collections::{BTreeMap, HashMap},
    sync::{Arc, Mutex, OnceLock},
    time::{Duration, Instant},
};

pub use conditions::{note, note_standbys};
pub use ends::poll_topics;
use jiff::Timestamp;
pub use judge::{Hearing, Verdict};
pub use source::Source;
pub use stage::{Pressure, StageVerdict};
pub use standing::poll_groups;
pub use subject::{Pod, Subject};
use tokio::task::JoinSet;

use self::{
    judge::{Evidence, Judge},
    stream::{Quiet, Testimony},
};
use crate::{
    context::Context,
    object::{Key, Kind},
    status::Status,
    wakeups::lock,
};

const INTERVAL: Duration = Duration::from_secs(2);
/// A round that is later than this says nothing about the time in between.
const LONGEST_ROUND: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Monitor {
    since: OnceLock<Timestamp>,
    namespaces: Mutex<HashMap<String, Arc<Mutex<Namespace>>>>,
    topics: Mutex<Arc<HashMap<String, Quiet>>>,
    /// The consumer groups that do not move, each with its resource.
    standing: Mutex<HashMap<String, Key>>,
}

#[derive(Default)]
struct Namespace {
    cases: BTreeMap<Key, Case>,
    is_busy: bool,
}

struct Case {
    subject: Arc<Subject>,
    judge: Judge,
    verdict: Verdict,
    judged: Instant,
}

impl Monitor {
    /// When this replica began to watch. What older pods had counted by then is history, and no news.
    pub fn since(&self) -> Timestamp {
        *self.since.get_or_init(Timestamp::now)
    }

    /// Starts or goes on watching a resource. A new judge takes up where `status` left off.
    pub fn watch(&self, key: &Key, subject: Subject, status: &Status) -> Verdict {
        let mut namespaces = lock(&self.namespaces);
        let cases = &mut lock(namespaces.entry(key.namespace.clone()).or_default()).cases;
        let (judge, verdict, judged) = match cases.remove(key).filter(|case| case.subject.uid == subject.uid) {
            Some(case) => (case.judge, case.verdict, case.judged),
            None => {
                let verdict = Verdict { faults: status.faults.clone(), ..Verdict::default() };
                (Judge::resume(status), verdict, Instant::now())
            }
        };
        cases.insert(key.clone(), Case { subject: Arc::new(subject), judge, verdict: verdict.clone(), judged });
        verdict
    }

    pub fn verdict(&self, key: &Key, uid: &str) -> Option<Verdict> {
        let namespace = lock(&self.namespaces).get(&key.namespace)?.clone();
        lock(&namespace).cases.get(key).filter(|case| case.subject.uid == uid).map(|case| case.verdict.clone())
    }

    fn is_standing(&self, group: &str) -> bool {
        lock(&self.standing).contains_key(group)
    }

    pub fn forget(&self, key: &Key) {
        let mut namespaces = lock(&self.namespaces);
        let is_empty = namespaces.get(&key.namespace).is_some_and(|namespace| {
            let cases = &mut lock(namespace).cases;
            cases.remove(key);
            cases.is_empty()
        });
        if is_empty {
            namespaces.remove(&key.namespace);
        }
    }

    fn all(&self) -> Vec<(String, Arc<Mutex<Namespace>>)> {
        lock(&self.namespaces).iter().map(|(name, namespace)| (name.clone(), namespace.clone())).collect()
    }
}

impl Namespace {
    fn subjects(&self) -> Vec<Arc<Subject>> {
        self.cases.values().map(|case| case.subject.clone()).collect()
    }
}

pub async fn poll(context: Arc<Context>, source: Source) -> anyhow::Result<()> {
    let mut rounds = JoinSet::new();
    loop {
        for (name, namespace) in context.health.all() {
            if !std::mem::replace(&mut lock(&namespace).is_busy, true) {
                rounds.spawn(round(context.clone(), source.clone(), name, namespace));
            }
        }
        tokio::time::sleep(INTERVAL).await;
        while let Some(ended) = rounds.try_join_next() {
            ended?;
        }
    }
}

async fn round(context: Arc<Context>, source: Source, name: String, namespace: Arc<Mutex<Namespace>>) {
    let subjects = lock(&namespace).subjects();
    let mut samples = source.read(&name, &subjects).await;
    let topics = lock(&context.health.topics).clone();
    let is_kafka_down = context.telemetry.kafka_up.get() == 0;

    let mut namespace = lock(&namespace);
    let mut testimony = Testimony::default();
    // Streams come last, since they go by what their readers have seen.
    for kind in [Kind::Pipeline, Kind::EventStream] {
        for (key, case) in namespace.cases.iter_mut().filter(|(key, _)| key.kind == kind) {
            let elapsed = std::mem::replace(&mut case.judged, Instant::now()).elapsed().min(LONGEST_ROUND);
            let evidence = Evidence { samples: &mut samples, topics: &topics, testimony: &testimony, is_kafka_down };
            let verdict = case.judge.judge(&case.subject, evidence, elapsed);
            testimony.hear(&name, &case.subject, &verdict);
            if verdict != case.verdict {
                case.verdict = verdict;
                context.wakeups.wake(key);
            }
        }
    }
    namespace.is_busy = false;
}
