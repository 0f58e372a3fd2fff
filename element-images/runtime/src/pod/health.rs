//! Whether data can move through this pod, and if not, why; and what its tasks have found in the data.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use serde::Serialize;

use crate::Error;

/// Every call that a task makes gives up well within this.
const STUCK_AFTER: Duration = Duration::from_secs(90);
/// A task that has failed so often in a row is not ready between its attempts either, or its pod would flap.
const STUBBORN_FROM: u32 = 3;
/// No list in the findings is longer.
const MOST_NAMED: usize = 20;

/// The words that go with the metrics, which have no label for a member or a field.
#[derive(Default, Serialize)]
pub struct Findings {
    pub inputs: BTreeMap<String, InputFindings>,
    pub problems: Vec<String>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct InputFindings {
    pub silent_members: BTreeSet<String>,
    pub undeclared: BTreeSet<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub out_of_range: Option<String>,
}

/// How a pod is doing at one moment.
pub struct Vitals {
    pub broker_up: bool,
    pub stalled: Vec<(u32, Duration)>,
    pub failing_topics: BTreeSet<String>,
    /// For each step that speaks to a server, whether all its tasks find that available.
    pub servers: BTreeMap<String, bool>,
}

#[derive(Default)]
pub struct Health(Mutex<Problems>);

#[derive(Default)]
struct Problems {
    joined: bool,
    broker: Option<String>,
    change: Option<String>,
    tasks: BTreeMap<u32, Task>,
}

struct Task {
    problem: Option<String>,
    beat: Instant,
    advanced: Instant,
    /// How often it has failed since it last recovered, and why it last did.
    failures: u32,
    failure: Option<String>,
    failing_topic: Option<String>,
    /// The step that speaks to a server, and why that is unavailable.
    server: Option<(String, Option<String>)>,
    found: BTreeMap<String, InputFindings>,
}

impl Problems {
    /// A pod whose server is unavailable stays ready, since nothing is wrong with it and no other would do better.
    fn outages(&self) -> BTreeSet<String> {
        let outages = self.tasks.values().filter_map(|task| {
            let (step, why) = task.server.as_ref()?;
            Some(format!("step `{step}`: {}", why.as_ref()?))
        });
        outages.collect()
    }

    fn all(&self, outages: BTreeSet<String>) -> impl Iterator<Item = String> {
        let of_task = |(number, task): (_, &Task)| {
            let problem = task.failure.as_ref().filter(|_| task.failures >= STUBBORN_FROM).or(task.problem.as_ref())?;
            Some(format!("task {number}: {problem}"))
        };
        let outside = (!self.joined).then(|| "joining its consumer group".to_owned());
        self.broker.clone().into_iter().chain(outages).chain(self.tasks.iter().filter_map(of_task)).chain(outside)
    }
}

impl Health {
    fn lock(&self) -> MutexGuard<'_, Problems> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn update(&self, task: u32, change: impl FnOnce(&mut Task)) {
        change(self.lock().tasks.entry(task).or_insert_with(|| Task {
            problem: None,
            beat: Instant::now(),
            advanced: Instant::now(),
            failures: 0,
            failure: None,
            failing_topic: None,
            server: None,
            found: BTreeMap::new(),
        }));
    }

    pub fn set_joined(&self, joined: bool) {
        self.lock().joined = joined;
    }

    pub fn is_joined(&self) -> bool {
        self.lock().joined
    }

    pub fn set_broker_problem(&self, problem: Option<String>) {
        let mut problems = self.lock();
        if let Some(problem) = problem.as_ref().filter(|_| problems.broker.is_none()) {
            tracing::warn!("{problem}");
        }
        problems.broker = problem;
    }

    /// Why a change to the mounts is not in effect. The pod stays ready, since it runs the former version.
    pub fn set_change_problem(&self, problem: Option<String>) {
        self.lock().change = problem;
    }

    pub fn report(&self, task: u32, problem: Option<String>) {
        self.update(task, |task| task.problem = problem);
    }

    pub fn failed(&self, task: u32, why: &Error) {
        self.update(task, |task| {
            (task.problem, task.failure) = (Some(why.to_string()), Some(why.to_string()));
            task.failures = task.failures.saturating_add(1);
            if let Error::Topic { topic, .. } = why {
                task.failing_topic = Some(topic.clone());
            }
        });
    }

    pub fn recovered(&self, task: u32) {
        self.update(task, |task| (task.failures, task.failing_topic) = (0, None));
    }

    /// The task's thread is not stuck. That is progress too, unless it only leads to the same failure again.
    pub fn beat(&self, task: u32) {
        self.update(task, |task| {
            task.beat = Instant::now();
            task.advanced = if task.failures > 1 { task.advanced } else { task.beat };
        });
    }

    /// Takes the outcome of a step's call to its server. That the call returned is a beat too.
    pub fn reached(&self, task: u32, step: &str, outage: Option<String>) {
        self.update(task, |task| {
            // It may wait for its server from its first round on, and has then started all the same.
            task.problem.take_if(|_| outage.is_some() && task.failures == 0);
            task.server = Some((step.to_owned(), outage));
        });
        self.beat(task);
    }

    /// Takes what a task has found in each of its streams.
    pub fn found(&self, task: u32, found: BTreeMap<String, InputFindings>) {
        self.update(task, |task| task.found = found);
    }

    pub fn forget(&self, task: u32) {
        self.lock().tasks.remove(&task);
    }

    /// A task that hangs, in its element or in a client, which only a restart of the process can mend.
    pub fn stuck_task(&self) -> Option<u32> {
        self.lock().tasks.iter().find(|(_, task)| task.beat.elapsed() > STUCK_AFTER).map(|(number, _)| *number)
    }

    /// The first reason why the pod is not ready.
    pub fn problem(&self) -> Option<String> {
        self.lock().all(BTreeSet::new()).next()
    }

    pub fn vitals(&self) -> Vitals {
        let problems = self.lock();
        let mut servers = BTreeMap::new();
        for (step, outage) in problems.tasks.values().filter_map(|task| task.server.as_ref()) {
            *servers.entry(step.clone()).or_insert(true) &= outage.is_none();
        }
        Vitals {
            servers,
            broker_up: problems.broker.is_none(),
            stalled: problems.tasks.iter().map(|(number, task)| (*number, task.advanced.elapsed())).collect(),
            failing_topics: problems.tasks.values().filter_map(|task| task.failing_topic.clone()).collect(),
        }
    }

    pub fn findings(&self) -> Findings {
        let problems = self.lock();
        let mut inputs = BTreeMap::<String, InputFindings>::new();
        for (step, found) in problems.tasks.values().flat_map(|task| &task.found) {
            let all = inputs.entry(step.clone()).or_default();
            all.silent_members = all.silent_members.union(&found.silent_members).take(MOST_NAMED).cloned().collect();
            all.undeclared = all.undeclared.union(&found.undeclared).take(MOST_NAMED).cloned().collect();
            all.out_of_range = all.out_of_range.take().or_else(|| found.out_of_range.clone());
        }
        let named = problems.all(problems.outages()).take(MOST_NAMED);
        Findings { inputs, problems: named.chain(problems.change.clone()).collect() }
    }
}
