//! Judges one stage by its pods' samples.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    time::Duration,
};

use super::{
    alarms::{Alarms, Signal},
    judge::Hearing,
    promises,
    reading::{Detail, Reading},
    sample::{Metric, Sample},
    scaler::Scaler,
    stream::{Quiet, StreamJudge},
    subject::Stage,
    trends::{Lag, Level},
};
use crate::{report::quoted, status::Reason};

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
    pub detail: Detail,
    /// Those of the invocation graphs that its pods run.
    pub revisions: BTreeSet<String>,
    /// Why a pod does not run the latest, if it says so.
    pub objection: Option<String>,
    /// A step cannot use its server just now.
    pub lacks_server: bool,
    /// Its pods are at work, but do not say how far they have come.
    pub is_opaque: bool,
    /// Every task has reached `until`.
    pub is_completed: bool,
    /// How many pods it should have, if not as many as now.
    pub replicas: Option<u32>,
    /// The steps whose state is near or at its limit in some task; `None` until the stage has been heard.
    pub pressures: Option<BTreeMap<String, Pressure>>,
}

#[derive(Default)]
pub struct StageJudge {
    /// By step.
    inputs: HashMap<String, (Lag, StreamJudge)>,
    scaler: Scaler,
    /// What is left of the time that its tasks get to start over, after a broker or a sink has held them up.
    respite: Duration,
    pressures: Option<BTreeMap<String, Pressure>>,
}

impl StageJudge {
    /// `was_pressed` says of a step what an earlier operator thought.
    pub fn judge(
        &mut self,
        stage: &Stage,
        reading: &Reading<'_>,
        topics: &HashMap<String, Quiet>,
        alarms: &mut Alarms,
        was_pressed: impl Fn(&str) -> bool,
        elapsed: Duration,
    ) -> StageVerdict {
        self.weigh_state(stage, reading, was_pressed);
        let done: BTreeSet<_> =
            reading.points(Metric::TaskCompleted, "").filter(|it| it.value > 0.0).map(|it| &it.label).collect();
        let mut signal = |reason, step: Option<&str>, signal| alarms.signal(reason, Some(&stage.name), step, signal);

        let is_cut_off = reading.is_down(Metric::BrokerUp, "");
        let fault = is_cut_off.then(|| format!("its pods cannot reach Kafka{}", reading.cause(Metric::BrokerUp, "")));
        signal(Reason::BrokerUnreachable, None, reading.signal(fault, seconds(4), seconds(10)));
        signal(Reason::StageCrashing, None, reading.signal_of_pods(reading.crash.clone(), seconds(30)));
        let obstacle = stage.pods.iter().find_map(|pod| pod.obstacle.clone());
        signal(
            Reason::CannotStart,
            None,
            obstacle.map_or(Signal::Good(seconds(4)), |why| Signal::Bad(seconds(4), why)),
        );
        let mut is_held_up = is_cut_off;
        for step in stage.all_steps() {
            // After a single failure, an output counts as down for some seconds, until its task is steady again.
            let is_refused = !is_cut_off && reading.is_down(Metric::OutputUp, step);
            let fault =
                is_refused.then(|| format!("its output cannot be written{}", reading.cause(Metric::OutputUp, step)));
            signal(Reason::SinkUnreachable, Some(step), reading.signal(fault, seconds(10), seconds(10)));
            is_held_up |= is_refused;
        }
        let mut lacks_server = false;
        // A stream's step has a server too, if it asks a schema registry.
        let has_server = |step: &&str| {
            stage.steps.iter().any(|own| own == step) || reading.points(Metric::ServerUp, step).next().is_some()
        };
        for step in stage.all_steps().filter(has_server) {
            let is_down = !is_cut_off && reading.is_down(Metric::ServerUp, step);
            let fault = is_down.then(|| {
                let words = reading.problem(Metric::ServerUp, step).unwrap_or("its server is unavailable; see its log");
                words.strip_prefix(&format!("step `{step}`: ")).unwrap_or(words).to_owned()
            });
            signal(Reason::ServerUnavailable, Some(step), reading.signal(fault, seconds(4), seconds(4)));
            lacks_server |= is_down;
        }
        is_held_up |= lacks_server;
        self.respite = if is_held_up { seconds(20) } else { self.respite.saturating_sub(elapsed) };
        let stuck = if self.respite.is_zero() { self.stuck(stage, reading) } else { Signal::Good(seconds(10)) };
        signal(Reason::StageStuck, None, stuck);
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
            if input.is_foreign {
                let breach = promises::breach(reading, step);
                signal(Reason::BrokenPromise, Some(step), reading.signal(breach, Duration::ZERO, seconds(60)));
            }
            if let Some(stream) = &input.stream {
                if let Some(outage) = &stream.outage {
                    let message = format!("the stream `{}` is cut off: {outage}", stream.name);
                    signal(Reason::ServerUnavailable, Some(step), Signal::Bad(Duration::ZERO, message));
                }
                let topic = topics.get(&input.topic);
                for (reason, found) in judge.judge(reading, step, stream, topic, is_reading, elapsed) {
                    signal(reason, Some(step), found);
                }
            }
        }

        let behind = self.inputs.values().filter_map(|(lag, _)| lag.behind()).reduce(f64::max);
        let is_outdated = |sample: &&&Sample| sample.revision().is_some_and(|it| it != stage.revision);
        let mut outdated = reading.samples.iter().filter(is_outdated);
        let lags = stage.inputs.iter().flat_map(|input| reading.points(Metric::Lag, &input.step));
        StageVerdict {
            hearing: reading.hearing,
            detail: reading.detail(),
            revisions: reading.samples.iter().filter_map(|it| it.revision()).map(str::to_owned).collect(),
            objection: outdated.find_map(|sample| sample.findings.as_ref()?.problems.first().cloned()),
            lacks_server,
            is_opaque: reading.is_whole && !reading.points(Metric::TaskStalled, "").chain(lags).any(|_| true),
            is_completed: !done.is_empty() && done.len() == stage.tasks as usize,
            replicas: self.scaler.follow(stage, behind, elapsed),
            pressures: self.pressures.clone(),
        }
    }

    fn stuck(&self, stage: &Stage, reading: &Reading<'_>) -> Signal {
        let full = self.pressures.iter().flatten().filter(|(_, pressure)| **pressure == Pressure::AtLimit);
        let full = quoted(full.map(|(step, _)| step));
        let are_all_ready = !stage.pods.is_empty() && stage.pods.iter().all(|pod| pod.is_ready);
        let (patience, message) = if !full.is_empty() {
            (Duration::ZERO, format!("the state of {full} is at its limit, so events wait"))
        } else if reading.points(Metric::TaskStalled, "").any(|point| point.value > STALLED_SECONDS) {
            (Duration::ZERO, "a task makes no progress; the pod's log and /readyz say why".to_owned())
        } else if stage.is_standing {
            (Duration::ZERO, "events wait for it, and its consumer group has committed nothing for a minute".to_owned())
        } else if reading.has_idler {
            (seconds(60), "a pod runs but is not ready; its /readyz says why".to_owned())
        } else if reading.hearing == Hearing::NotYet && are_all_ready && reading.samples.len() == stage.pods.len() {
            (seconds(20), "its pods are ready, but not every task is at work".to_owned())
        } else {
            return reading.signal_of_pods(None, seconds(10));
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
