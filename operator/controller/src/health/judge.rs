//! The judge of one resource. It is pure: evidence and the time gone by come in, and a verdict goes out.

use std::{
    collections::{BTreeMap, HashMap},
    time::Duration,
};

use super::{
    alarms::Alarms,
    reading::Pods,
    source::Samples,
    stage::{StageJudge, StageVerdict},
    standby::Failovers,
    stream::{self, Quiet, Testimony},
    subject::Subject,
};
use crate::status::{Fault, STATE_PRESSURE, Status};

/// How much is known, from the most to the least.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hearing {
    All,
    /// Something has yet to start or to be heard, so what was said before stands.
    #[default]
    NotYet,
    Missing,
}

/// It holds no running number, so it changes only when there is news.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Verdict {
    pub faults: Vec<Fault>,
    pub hearing: Hearing,
    pub stages: BTreeMap<String, StageVerdict>,
    /// The streams in use, for each step with standbys of which that is known.
    pub in_use: BTreeMap<String, Vec<String>>,
}

pub struct Evidence<'a> {
    pub samples: &'a mut Samples,
    pub topics: &'a HashMap<String, Quiet>,
    pub testimony: &'a Testimony,
    pub is_kafka_down: bool,
}

#[derive(Default)]
pub struct Judge {
    clock: Duration,
    alarms: Alarms,
    pods: HashMap<String, Pods>,
    stages: HashMap<String, StageJudge>,
    failovers: Failovers,
    unread: Duration,
    /// The message of `StatePressure` that it found, which names the steps.
    pressure: String,
}

impl Judge {
    /// What an earlier operator found holds until it is seen to be over, so a restart changes no status.
    pub fn resume(status: &Status) -> Self {
        let pressure = status.condition(STATE_PRESSURE).filter(|condition| condition.status == "True");
        let pressure = pressure.map(|condition| condition.message.clone()).unwrap_or_default();
        Self { alarms: Alarms::resume(&status.faults), pressure, ..Self::default() }
    }

    pub fn judge(&mut self, subject: &Subject, evidence: Evidence<'_>, elapsed: Duration) -> Verdict {
        self.clock += elapsed;
        self.alarms.begin_round(elapsed);
        let exists = |name: &String| subject.stages.iter().any(|stage| stage.name == *name);
        self.pods.retain(|name, _| exists(name));
        self.stages.retain(|name, _| exists(name));
        for stage in &subject.stages {
            self.pods.entry(stage.name.clone()).or_default().hear(stage, evidence.samples, elapsed);
        }

        let heard = subject.stages.iter().filter_map(|it| Some((it, self.pods.get(&it.name)?.reading(it))));
        let heard: Vec<_> = heard.collect();
        let mut verdict = Verdict::default();
        for (stage, reading) in &heard {
            let was_pressed = |step: &str| self.pressure.contains(&format!("`{step}`"));
            let judge = self.stages.entry(stage.name.clone()).or_default();
            let found = judge.judge(stage, reading, evidence.topics, &mut self.alarms, was_pressed, elapsed);
            verdict.stages.insert(stage.name.clone(), found);
        }
        let readings: Vec<_> = heard.iter().map(|(_, reading)| reading).collect();
        self.failovers.hear(subject, &readings, self.clock);
        for standbys in &subject.standbys {
            let in_use = self.failovers.in_use(subject, standbys, self.clock);
            verdict.in_use.extend(in_use.map(|streams| (standbys.step.clone(), streams)));
        }

        self.unread += elapsed;
        let stream = subject.stream.as_ref();
        let itself = stream.map(|stream| stream::judge_itself(stream, &evidence, &mut self.unread, &mut self.alarms));
        // An adapter's pod observes its stream well enough.
        verdict.hearing = verdict.stages.values().map(|stage| stage.hearing).max().or(itself).unwrap_or_default();
        verdict.faults = self.alarms.faults();
        verdict
    }
}
