//! Judges one stage by its pods' samples.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    time::Duration,
};

use super::{
    alarms::{Alarms, Signal},
    judge::Hearing,
    sample::{InputFindings, Metric, Point, Sample},
    scaler::Scaler,
    source::Samples,
    stream::StreamJudge,
    subject::Stage,
    trends::{Lag, Level},
};
use crate::{report::quoted, status::Reason};

/// A pod's last sample stands in for this long.
const STALE_AFTER: Duration = Duration::from_secs(10);
/// A ready pod without a sample is missed after this long.
const MISSED_AFTER: Duration = Duration::from_secs(30);
const STALLED_SECONDS: f64 = 20.0;
const PRESSURE_FROM: f64 = 0.8;
const PRESSURE_UNTIL: f64 = 0.75;

const fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pressure {
    NearLimit,
    AtLimit,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct StageVerdict {
    pub hearing: Hearing,
    /// Those of the invocation graphs that its pods run.
    pub revisions: BTreeSet<String>,
    /// Why a pod does not run the latest, if it says so.
    pub objection: Option<String>,
    /// Every task has reached `until`.
    pub is_completed: bool,
    /// How many pods it should have, if not as many as now.
    pub replicas: Option<u32>,
    /// The steps whose state is near or at its limit in some task; `None` until the stage has been heard.
    pub pressures: Option<BTreeMap<String, Pressure>>,
}

/// The samples of a stage's pods, taken together.
pub struct Reading<'a> {
    samples: Vec<&'a Sample>,
    /// Every task is at work, and heard. Only then does the absence of something mean anything.
    pub is_whole: bool,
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

    fn is_down(&self, metric: Metric, step: &str) -> bool {
        self.points(metric, step).any(|point| point.value == 0.0)
    }
}

/// The last sample of each pod, and its age.
#[derive(Default)]
pub struct Pods(HashMap<String, (Option<Sample>, Duration)>);

impl Pods {
    pub fn hear(&mut self, stage: &Stage, samples: &mut Samples, elapsed: Duration) {
        self.0.retain(|name, _| stage.pods.iter().any(|pod| pod.name == *name));
        for pod in &stage.pods {
            let (last, age) = self.0.entry(pod.name.clone()).or_default();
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

    pub fn reading(&self, stage: &Stage) -> (Reading<'_>, Hearing) {
        let (mut samples, mut hearing) = (Vec::new(), Hearing::All);
        for pod in stage.pods.iter().filter(|pod| pod.is_running) {
            match self.0.get(&pod.name) {
                Some((Some(sample), age)) if *age <= STALE_AFTER => samples.push(sample),
                Some((_, age)) if pod.is_ready && *age >= MISSED_AFTER => hearing = Hearing::Missing,
                _ if pod.is_ready => hearing = hearing.max(Hearing::NotYet),
                _ => {}
            }
        }
        let mut reading = Reading { samples, is_whole: false };
        // Not every image counts its tasks.
        let has_all_tasks = reading.points(Metric::TasksRunning, "").next().is_none()
            || reading.total(Metric::TasksRunning, "") >= f64::from(stage.tasks);
        let is_any_ready = stage.pods.iter().any(|pod| pod.is_ready);
        reading.is_whole = hearing == Hearing::All && is_any_ready && has_all_tasks;
        let hearing = if reading.is_whole { Hearing::All } else { hearing.max(Hearing::NotYet) };
        (reading, hearing)
    }
}

#[derive(Default)]
pub struct StageJudge {
    /// By step.
    inputs: HashMap<String, (Lag, StreamJudge)>,
    scaler: Scaler,
    pressures: Option<BTreeMap<String, Pressure>>,
}

impl StageJudge {
    /// `was_pressed` says of a step what an earlier operator thought.
    pub fn judge(
        &mut self,
        stage: &Stage,
        (reading, hearing): &(Reading<'_>, Hearing),
        alarms: &mut Alarms,
        was_pressed: impl Fn(&str) -> bool,
        elapsed: Duration,
    ) -> StageVerdict {
        self.weigh_state(stage, reading, was_pressed);
        let done: BTreeSet<_> =
            reading.points(Metric::TaskCompleted, "").filter(|it| it.value > 0.0).map(|it| &it.label).collect();
        let mut signal = |reason, step: Option<&str>, signal| alarms.signal(reason, Some(&stage.name), step, signal);

        let is_cut_off = reading.is_down(Metric::BrokerUp, "");
        let fault = is_cut_off.then(|| "its pods cannot reach Kafka".to_owned());
        signal(Reason::BrokerUnreachable, None, reading.signal(fault, seconds(4), seconds(10)));
        let crash = stage.pods.iter().find_map(|pod| pod.crash.clone());
        signal(Reason::StageCrashing, None, reading.signal(crash, Duration::ZERO, seconds(30)));
        let mut is_held_up = is_cut_off;
        for step in stage.all_steps() {
            let is_refused = !is_cut_off && reading.is_down(Metric::OutputUp, step);
            let fault = is_refused.then(|| "its output cannot be written; the pod's /readyz says why".to_owned());
            signal(Reason::SinkUnreachable, Some(step), reading.signal(fault, seconds(4), seconds(10)));
            is_held_up |= is_refused;
        }
        signal(
            Reason::StageStuck,
            None,
            if is_held_up { Signal::Unsure } else { self.stuck(stage, reading, *hearing) },
        );
        for step in stage.all_steps() {
            let reasons = reading.points(Metric::DeadLetters, step).filter(|it| it.rise > 0.0).map(|it| &it.label);
            let reasons = quoted(reasons.collect::<BTreeSet<_>>().into_iter().take(6));
            let fault = (!reasons.is_empty())
                .then(|| format!("events are set aside as {reasons}; `penstock dead-letters` lists them"));
            signal(Reason::DeadLetters, Some(step), reading.signal(fault, Duration::ZERO, seconds(60)));
        }

        // A task that has reached `until` reads no more, which is neither silence nor lag.
        let is_reading = reading.is_whole && !is_held_up && done.is_empty();
        self.inputs.retain(|step, _| stage.inputs.iter().any(|input| input.step == *step));
        for input in &stage.inputs {
            let step = input.step.as_str();
            let (lag, judge) = self.inputs.entry(input.step.clone()).or_default();
            if is_reading {
                lag.follow(reading, step, elapsed);
            } else {
                *lag = Lag::default();
            }
            let growth = match lag.level() {
                Level::High => {
                    let message = "its events come faster than they are read; see `maxReplicas` and `resources`";
                    Signal::Bad(Duration::ZERO, message.to_owned())
                }
                Level::Right => Signal::Good(seconds(20)),
                _ => Signal::Unsure,
            };
            signal(Reason::LagGrowing, Some(step), growth);
            if let Some(stream) = &input.stream {
                for (reason, found) in judge.judge(reading, step, stream, is_reading, elapsed) {
                    signal(reason, Some(step), found);
                }
            }
        }

        let behind = self.inputs.values().filter_map(|(lag, _)| lag.behind()).reduce(f64::max);
        let is_outdated = |sample: &&&Sample| sample.revision().is_some_and(|it| it != stage.revision);
        let mut outdated = reading.samples.iter().filter(is_outdated);
        StageVerdict {
            hearing: *hearing,
            revisions: reading.samples.iter().filter_map(|it| it.revision()).map(str::to_owned).collect(),
            objection: outdated.find_map(|sample| sample.findings.as_ref()?.problems.first().cloned()),
            is_completed: !done.is_empty() && done.len() == stage.tasks as usize,
            replicas: self.scaler.follow(stage, behind, elapsed),
            pressures: self.pressures.clone(),
        }
    }

    fn stuck(&self, stage: &Stage, reading: &Reading<'_>, hearing: Hearing) -> Signal {
        let full = self.pressures.iter().flatten().filter(|(_, pressure)| **pressure == Pressure::AtLimit);
        let full = quoted(full.map(|(step, _)| step));
        let (patience, message) = if !full.is_empty() {
            (Duration::ZERO, format!("the state of {full} is at its limit, so events wait"))
        } else if reading.points(Metric::TaskStalled, "").any(|point| point.value > STALLED_SECONDS) {
            (Duration::ZERO, "a task makes no progress; the pod's log and /readyz say why".to_owned())
        } else if stage.pods.iter().any(|pod| pod.is_running && !pod.is_ready) {
            // Restoring state takes a while.
            (seconds(60), "a pod runs but is not ready; its /readyz says why".to_owned())
        } else if hearing == Hearing::NotYet && reading.samples.len() == stage.pods.len() && !stage.pods.is_empty() {
            (seconds(20), "its pods are ready, but not every task is at work".to_owned())
        } else {
            return reading.signal(None, Duration::ZERO, seconds(10));
        };
        Signal::Bad(patience, message)
    }

    /// A pod that does not answer has not thereby got better.
    fn weigh_state(&mut self, stage: &Stage, reading: &Reading<'_>, was_pressed: impl Fn(&str) -> bool) {
        let pressure = |step: &String| {
            let before = self.pressures.as_ref().and_then(|known| known.get(step).copied());
            let is_known = before.is_some() || self.pressures.is_none() && was_pressed(step);
            let threshold = if is_known { PRESSURE_UNTIL } else { PRESSURE_FROM };
            let limits: HashMap<_, _> = reading.points(Metric::StateLimit, step).map(|it| (&it.label, it)).collect();
            let shares = reading.points(Metric::StateBytes, step).filter_map(|bytes| {
                limits.get(&bytes.label).filter(|limit| limit.value > 0.0).map(|limit| bytes.value / limit.value)
            });
            let now = match shares.fold(0.0, f64::max) {
                1.0.. => Some(Pressure::AtLimit),
                share => (share >= threshold).then_some(Pressure::NearLimit),
            };
            let pressure = if reading.is_whole { now } else { now.max(before) };
            Some((step.clone(), pressure?))
        };
        let pressures: BTreeMap<_, _> = stage.steps.iter().filter_map(pressure).collect();
        if reading.is_whole || self.pressures.is_some() || !pressures.is_empty() {
            self.pressures = Some(pressures);
        }
    }
}
