//! Turns what a task sees into the figures by which failures are found. It works by the batch, never by the event.

use std::{
    collections::BTreeMap,
    mem::take,
    time::{Duration, Instant},
};

use penstock_model::schema;
use penstock_sdk::{Key, Stamp, Time};
use prometheus::Histogram;

use super::{Stage, health::InputFindings, tail::Feeds};
use crate::{
    Error,
    engine::{Engine, Flow, Input},
    formats::json::ValueEncoder,
    time::{self, Mark, SECOND},
    view::Showing,
};

const REPORT_EVERY: Duration = Duration::from_millis(500);
/// A task that fails again does so at its first records, so one that still commits after this long has recovered.
const STEADY_AFTER: Duration = Duration::from_secs(3);

struct ObservedInput {
    /// Only for a stream whose events bring their own time.
    latency: Option<Histogram>,
    /// The newest event time of each partition, as of the last report.
    newest: BTreeMap<u32, Time>,
    /// Stands in for the clocks, which an input in Penstock's own format lacks.
    newest_sample: Option<Time>,
}

struct ObservedStep {
    latency: Histogram,
    flows: Vec<Flow>,
    /// By input and origin.
    marks: BTreeMap<(usize, u32), Mark>,
}

pub(crate) struct Observer<'a> {
    stage: &'a Stage,
    task: u32,
    label: String,
    inputs: Vec<ObservedInput>,
    steps: Vec<ObservedStep>,
    feeds: Feeds,
    showing: Showing,
    /// The earliest arrival among the samples since the last commit.
    oldest: Option<Time>,
    /// The run is complete for this task, once the commit that is under way is through.
    is_complete: bool,
    started: Instant,
    report_at: Instant,
}

impl<'a> Observer<'a> {
    /// To be made once the task's outputs have subscribed to their flows.
    pub fn new(stage: &'a Stage, task: u32, engine: &Engine) -> Result<Self, Error> {
        let metrics = &stage.metrics;
        let inputs = engine.inputs.iter().map(|input| {
            let is_timed = input.stream.stream.is_some() && (input.is_native() || input.stream.time.field.is_some());
            let latency = is_timed.then(|| metrics.input_latency.with_label_values(&[&input.stream.step]));
            ObservedInput { latency, newest: BTreeMap::new(), newest_sample: None }
        });
        let steps = stage.invocation.steps.iter().map(|step| {
            let flows = step.inputs.iter().map(|input| engine.flow(&input.from)).collect::<Result<_, _>>()?;
            let latency = metrics.step_latency.with_label_values(&[&step.name]);
            Ok(ObservedStep { latency, flows, marks: BTreeMap::new() })
        });
        Ok(Self {
            inputs: inputs.collect(),
            steps: steps.collect::<Result<_, Error>>()?,
            label: task.to_string(),
            feeds: Feeds::default(),
            showing: Showing::default(),
            oldest: None,
            is_complete: false,
            started: Instant::now(),
            report_at: Instant::now(),
            stage,
            task,
        })
    }

    /// To be called after each round, while the engine still holds its results.
    pub fn round(&mut self, engine: &mut Engine) {
        self.feeds.serve(self.stage, engine);
        for (observed, input) in self.inputs.iter_mut().zip(&mut engine.inputs) {
            let Some((arrival, stamp)) = input.watch.sample.take() else { continue };
            self.oldest = Some(self.oldest.map_or(arrival, |oldest| oldest.min(arrival)));
            observed.latency.iter().for_each(|latency| latency.observe(seconds(arrival.saturating_sub(stamp.time))));
            if stamp.marks & Stamp::FUTURE == 0 {
                observed.newest_sample = observed.newest_sample.max(Some(stamp.time));
            }
        }
        for step in &mut self.steps {
            for (input, flow) in step.flows.iter().enumerate() {
                for progress in engine.read(*flow).1 {
                    step.marks.insert((input, progress.origin), progress.mark);
                }
            }
        }
        if Instant::now() >= self.report_at {
            self.report(engine, time::now());
            self.report_at = Instant::now() + REPORT_EVERY;
        }
    }

    /// To be called as each commit begins, before the steps' counts are collected.
    pub fn committing(&mut self, engine: &Engine, is_behind: bool) {
        if let Some(arrival) = self.oldest.take() {
            let latency = seconds(time::now().saturating_sub(arrival));
            let busy = self.steps.iter().zip(&engine.steps).filter(|(_, step)| step.events_in > 0);
            busy.for_each(|(observed, _)| observed.latency.observe(latency));
        }
        self.is_complete = engine.inputs.iter().all(|input| input.watch.has_ended());
        if self.showing.is_due(Instant::now(), is_behind) {
            self.showing.prepare(&self.stage.viewers, engine);
        }
    }

    pub fn committed(&mut self) {
        self.showing.publish();
        if self.started.elapsed() >= STEADY_AFTER {
            self.stage.health.recovered(self.task);
        }
        if self.stage.invocation.until.is_some() {
            self.stage.metrics.completed.with_label_values(&[&self.label]).set(self.is_complete.into());
        }
    }

    fn report(&mut self, engine: &mut Engine, now: Time) {
        let metrics = &self.stage.metrics;
        let mut findings = BTreeMap::new();
        for (observed, input) in self.inputs.iter_mut().zip(&mut engine.inputs) {
            metrics.input_events.with_label_values(&[&input.stream.step]).inc_by(take(&mut input.watch.events));
            let found = InputFindings {
                undeclared: input.counts.drift.names.clone(),
                out_of_range: input.counts.last_out_of_range.clone(),
                ..InputFindings::default()
            };
            if input.stream.stream.is_none() {
                let is_amiss = !found.undeclared.is_empty() || found.out_of_range.is_some();
                findings.extend(is_amiss.then(|| (input.stream.step.clone(), found)));
                continue;
            }
            let labels = [input.stream.step.as_str(), &self.label];
            metrics.event_seconds.with_label_values(&labels).inc_by(observed.time_gone_by(input));
            if let Some(silence) = input.watch.silence(now) {
                metrics.silent_seconds.with_label_values(&labels).set(seconds(silence));
            }
            let roster = &input.watch.roster;
            let (silent, first) = if input.watch.has_ended() { Default::default() } else { roster.silent() };
            if roster.is_kept() {
                metrics.members.with_label_values(&labels).set(roster.len() as f64);
                metrics.silent_members.with_label_values(&labels).set(silent as f64);
            }
            let silent_members = first.into_iter().map(|key| name_of(input, key)).collect();
            findings.insert(input.stream.step.clone(), InputFindings { silent_members, ..found });
        }
        for (observed, step) in self.steps.iter().zip(&engine.steps) {
            // A silent origin holds nothing back, and one that has not begun has no time yet.
            let times = observed.marks.values().filter_map(|mark| mark.active()).filter(|time| *time != Time::MIN);
            let delay = times.min().map_or(0, |time| now.saturating_sub(time));
            metrics.watermark_delay.with_label_values(&[&step.name, &self.label]).set(seconds(delay));
        }
        self.stage.health.found(self.task, findings);
    }
}

impl Drop for Observer<'_> {
    fn drop(&mut self) {
        self.stage.metrics.forget_observations(&self.stage.invocation, self.task);
    }
}

impl ObservedInput {
    /// The event time that has gone by since the last call: the mean of the partitions that are not silent.
    fn time_gone_by(&mut self, input: &Input) -> f64 {
        let is_active = |number: &u32| input.clocks.mark(*number).is_some_and(|mark| mark.active().is_some());
        let newest: BTreeMap<u32, Time> = if input.is_native() {
            self.newest_sample.map(|time| (0, time)).into_iter().collect()
        } else {
            let active = input.watch.partitions().filter(is_active);
            active.filter_map(|number| Some((number, input.clocks.newest(number)?))).collect()
        };
        let gone_by = |(number, time): (&u32, &Time)| Some(seconds(time.saturating_sub(*self.newest.get(number)?)));
        let mean = newest.iter().filter_map(gone_by).sum::<f64>() / newest.len().max(1) as f64;
        self.newest.extend(newest);
        mean
    }
}

fn seconds(nanos: Time) -> f64 {
    nanos.max(0) as f64 / SECOND as f64
}

/// The parts of a member's key, with slashes between them.
fn name_of(input: &Input, key: &Key) -> String {
    let names = input.stream.watch.iter().flat_map(|watch| &watch.member);
    let parts = names.zip(key).filter_map(|(name, value)| {
        let mut text = Vec::new();
        ValueEncoder::new(schema::find(&input.stream.fields, name)?.1).encode_bare(value, &mut text);
        String::from_utf8(text).ok()
    });
    parts.collect::<Vec<_>>().join("/")
}
