//! What a stage's pods say, taken together, and how much of it there is.

use std::{collections::HashMap, time::Duration};

use super::{
    alarms::Signal,
    judge::Hearing,
    sample::{InputFindings, Metric, Point, Sample},
    source::Samples,
    subject::Stage,
};

/// A pod's last sample stands in for this long.
const STALE_AFTER: Duration = Duration::from_secs(10);
/// A ready pod without a sample is missed after this long.
const MISSED_AFTER: Duration = Duration::from_secs(30);

/// How many of Penstock's metrics an image gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Detail {
    #[default]
    Full,
    /// As one that was built with an earlier SDK.
    Partial,
    /// As most `plain` elements.
    Nothing,
}

pub struct Reading<'a> {
    pub samples: Vec<&'a Sample>,
    pub hearing: Hearing,
    /// Every task is at work, and heard. Only then does the absence of something mean anything.
    pub is_whole: bool,
    /// A pod runs and is not ready, and no task that is restoring or rebuilding its state accounts for that.
    pub has_idler: bool,
    /// How a pod that keeps crashing has ended, if it is down or has just been.
    pub crash: Option<String>,
}

impl<'a> Reading<'a> {
    pub fn points(&self, metric: Metric, step: &str) -> impl Iterator<Item = &'a Point> {
        self.samples.iter().flat_map(move |&sample| sample.get(metric, step))
    }

    pub fn total(&self, metric: Metric, step: &str) -> f64 {
        self.points(metric, step).map(|point| point.value).sum()
    }

    pub fn rise(&self, metric: Metric, step: &str) -> f64 {
        self.points(metric, step).map(|point| point.rise).sum()
    }

    pub fn findings(&self, step: &str) -> impl Iterator<Item = &'a InputFindings> {
        self.samples.iter().filter_map(move |&sample| sample.findings.as_ref()?.inputs.get(step))
    }

    /// For a fault that shows at once, or not at all.
    pub fn signal(&self, fault: Option<String>, raise_after: Duration, clear_after: Duration) -> Signal {
        match fault {
            Some(message) => Signal::Bad(raise_after, message),
            None if self.is_whole => Signal::Good(clear_after),
            None => Signal::Unsure,
        }
    }

    /// For a fault that Kubernetes can show, and which must therefore end without metrics too.
    pub fn signal_of_pods(&self, fault: Option<String>, clear_after: Duration) -> Signal {
        match self.signal(fault, Duration::ZERO, clear_after) {
            Signal::Unsure if self.hearing == Hearing::Missing => Signal::Good(clear_after),
            signal => signal,
        }
    }

    pub fn is_down(&self, metric: Metric, step: &str) -> bool {
        self.points(metric, step).any(|point| point.value == 0.0)
    }

    /// What a pod in which this is down says about it, as the end of a message.
    pub fn cause(&self, metric: Metric, step: &str) -> String {
        let problem = self.problem(metric, step);
        problem.map_or_else(|| "; a pod's /readyz says why".to_owned(), |problem| format!(": {problem}"))
    }

    /// In that pod's own words.
    pub fn problem(&self, metric: Metric, step: &str) -> Option<&'a str> {
        let mut down = self.samples.iter().filter(|it| it.get(metric, step).iter().any(|point| point.value == 0.0));
        down.find_map(|&sample| sample.findings.as_ref()?.problems.first()).map(String::as_str)
    }

    pub fn detail(&self) -> Detail {
        match () {
            () if !self.is_whole || self.points(Metric::BrokerUp, "").next().is_some() => Detail::Full,
            () if self.samples.iter().all(|sample| sample.is_empty()) => Detail::Nothing,
            () => Detail::Partial,
        }
    }
}

#[derive(Default)]
struct Known {
    last: Option<Sample>,
    /// Of that sample.
    age: Duration,
    restarts: Option<i32>,
    /// Since the round before. A pod may be down for so short a time that no round finds it so.
    has_restarted: bool,
}

/// By their names.
#[derive(Default)]
pub struct Pods(HashMap<String, Known>);

impl Pods {
    pub fn hear(&mut self, stage: &Stage, samples: &mut Samples, elapsed: Duration) {
        self.0.retain(|name, _| stage.pods.iter().any(|pod| pod.name == *name));
        for pod in &stage.pods {
            let Known { last, age, restarts, has_restarted } = self.0.entry(pod.name.clone()).or_default();
            *has_restarted = restarts.replace(pod.restarts).is_some_and(|before| before < pod.restarts);
            match samples.remove(&pod.name) {
                Some(mut sample) => {
                    if let Some(before) = last.take().or_else(|| pod.is_new.then(Sample::default)) {
                        sample.follow(before);
                    }
                    (*last, *age) = (Some(sample), Duration::ZERO);
                }
                None => {
                    last.iter_mut().for_each(Sample::repeat);
                    *age = if pod.is_running || last.is_some() { *age + elapsed } else { Duration::ZERO };
                }
            }
        }
    }

    pub fn reading(&self, stage: &Stage) -> Reading<'_> {
        let has_restarted = |name| self.0.get(name).is_some_and(|known: &Known| known.has_restarted);
        let mut ended = stage.pods.iter().filter(|pod| !pod.is_running || has_restarted(&pod.name));
        let crash = ended.find_map(|pod| pod.crash.clone());
        let mut reading =
            Reading { samples: Vec::new(), hearing: Hearing::All, is_whole: false, has_idler: false, crash };
        for pod in stage.pods.iter().filter(|pod| pod.is_running) {
            let (last, age) = self.0.get(&pod.name).map_or((None, Duration::ZERO), |it| (it.last.as_ref(), it.age));
            let fresh = last.filter(|_| age <= STALE_AFTER);
            reading.samples.extend(fresh);
            reading.has_idler |= !pod.is_ready && fresh.is_none_or(|it| it.get(Metric::TaskStalled, "").is_empty());
            if pod.is_ready && fresh.is_none() {
                let hearing = if age >= MISSED_AFTER { Hearing::Missing } else { Hearing::NotYet };
                reading.hearing = reading.hearing.max(hearing);
            }
        }
        // Not every image counts its tasks.
        let has_all_tasks = reading.points(Metric::TasksRunning, "").next().is_none()
            || reading.total(Metric::TasksRunning, "") >= f64::from(stage.tasks);
        let is_any_ready = stage.pods.iter().any(|pod| pod.is_running && pod.is_ready);
        reading.is_whole = reading.hearing == Hearing::All && is_any_ready && has_all_tasks;
        if !reading.is_whole {
            reading.hearing = reading.hearing.max(Hearing::NotYet);
        }
        reading
    }
}
