//! The judge, on the text that pods would serve.

mod samples;
mod stages;
mod standbys;
mod streams;

use std::{collections::HashMap, time::Duration};

use super::{
    conditions::healthy,
    judge::{Evidence, Hearing, Judge, Verdict},
    sample::{Findings, Metric, Sample},
    source::{Samples, samples_in},
    stage::Pressure,
    stream::{Quiet, Testimony},
    subject::{Declared, Input, Pod, Stage, Stream, Subject},
};
use crate::status::{Reason, StandbyStatus, Status};

const ROUND: u64 = 2;

fn pump(name: &str) -> Declared {
    Declared {
        name: name.into(),
        frequency: Some(("1 Hz".into(), 1.0)),
        latency: Some(("800 ms".into(), 0.8)),
        silent_after: Some(Duration::from_secs(5)),
        ..Declared::default()
    }
}

fn stage() -> Stage {
    Stage {
        name: "hot".into(),
        steps: vec!["hot".into(), "choice".into()],
        inputs: vec![Input { step: "in".into(), topic: "pump".into(), stream: Some(pump("pump")), is_foreign: false }],
        tasks: 2,
        replicas: 1,
        min_replicas: 1,
        max_replicas: 1,
        pods: vec![Pod { name: "pod".into(), is_running: true, is_ready: true, ..Pod::default() }],
        ..Stage::default()
    }
}

/// A pipeline of one stage, whose pod's series the test sets. Series go by their text, with `'` for `"`.
#[derive(Default)]
struct Rig {
    subject: Subject,
    judge: Judge,
    series: HashMap<String, f64>,
    findings: String,
    is_mute: bool,
    /// The end offset of the stream's topic.
    end: i64,
    topics: HashMap<String, Quiet>,
    testimony: Testimony,
    verdict: Verdict,
    /// How often the faults have changed, each of which would be a write.
    changes: u32,
}

impl Rig {
    fn new() -> Self {
        let mut rig = Self { subject: Subject { stages: vec![stage()], ..Subject::default() }, ..Self::default() };
        rig.run(10, |rig| rig.flow(1.0));
        assert_eq!((rig.verdict.hearing, rig.changes), (Hearing::All, 0));
        rig
    }

    fn stage(&mut self) -> &mut Stage {
        &mut self.subject.stages[0]
    }

    fn set(&mut self, series: &str, value: f64) {
        self.series.insert(series.into(), value);
    }

    fn add(&mut self, series: &str, rise: f64) {
        *self.series.entry(series.into()).or_default() += rise;
    }

    /// A round's worth of events.
    fn flow(&mut self, hertz: f64) {
        self.add("input_records_total{step='in'}", hertz * ROUND as f64);
        self.add("input_events_total{step='in'}", hertz * ROUND as f64);
        self.add("input_event_seconds_total{step='in',task='0'}", ROUND as f64);
        self.set("input_silent_seconds{step='in',task='0'}", 0.5);
        // A partition that never has an event.
        self.add("input_silent_seconds{step='in',task='1'}", ROUND as f64);
    }

    fn hush(&mut self) {
        self.add("input_silent_seconds{step='in',task='0'}", ROUND as f64);
    }

    fn run(&mut self, seconds: u64, mut each_round: impl FnMut(&mut Self)) -> Vec<String> {
        for _ in 0..seconds / ROUND {
            each_round(self);
            let text: String =
                self.series.iter().map(|(series, value)| format!("penstock_{series} {value}\n")).collect();
            let mut samples = Samples::new();
            if let Some(stage) = self.subject.stages.first().filter(|_| !self.is_mute) {
                let mut sample = Sample::parse(&text.replace('\'', "\""), stage);
                sample.findings = Findings::parse(self.findings.as_bytes(), stage);
                samples.insert("pod".into(), sample);
            }
            let (topics, testimony) = (&self.topics, &self.testimony);
            let evidence = Evidence { samples: &mut samples, topics, testimony, is_kafka_down: false };
            let verdict = self.judge.judge(&self.subject, evidence, Duration::from_secs(ROUND));
            self.changes += u32::from(verdict.faults != self.verdict.faults);
            for standbys in &mut self.subject.standbys {
                standbys.in_use = verdict.in_use.get(&standbys.step).unwrap_or(&standbys.in_use).clone();
            }
            self.verdict = verdict;
        }
        self.verdict.faults.iter().map(|fault| fault.reason.clone()).collect()
    }

    fn status(&self) -> Status {
        Status { faults: self.verdict.faults.clone(), standbys: self.subject.standbys.clone(), ..Status::default() }
    }

    fn restart_operator(&mut self) {
        self.judge = Judge::resume(&self.status());
    }

    fn healthy(&self) -> (Option<bool>, Reason, String) {
        let (holds, finding) = healthy(&self.status(), &self.verdict, Some(&Reason::Running.because(""))).unwrap();
        (holds, finding.reason, finding.message)
    }
}

const NONE: [&str; 0] = [];
