//! The pod's Prometheus metrics. Tasks count in plain numbers, and hand them over with each commit.

use std::mem::take;

use penstock_model::invocation::{Invocation, NATIVE_FORMAT};
use prometheus::{
    CounterVec, GaugeVec, HistogramOpts, HistogramVec, IntCounter, IntCounterVec, IntGauge, IntGaugeVec, Opts,
    Registry, Result, TextEncoder, core::Collector,
};

use super::health::Vitals;
use crate::{DeadLetter, engine::Engine};

/// In seconds.
const LATENCIES: [f64; 16] =
    [0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 60.0, 600.0, 3600.0];

pub struct Metrics {
    registry: Registry,
    events_in: IntCounterVec,
    pub events_out: IntCounterVec,
    dead_letters: IntCounterVec,
    state_bytes: IntGaugeVec,
    state_limit: IntGaugeVec,
    records: IntCounterVec,
    lag: IntGaugeVec,
    passed_over: IntCounterVec,
    drift: IntCounterVec,
    out_of_range: IntCounterVec,
    revision: IntGaugeVec,
    stalled: GaugeVec,
    broker_up: IntGauge,
    output_up: IntGaugeVec,
    server_up: IntGaugeVec,
    pub input_events: IntCounterVec,
    pub event_seconds: CounterVec,
    pub silent_seconds: GaugeVec,
    pub members: GaugeVec,
    pub silent_members: GaugeVec,
    pub watermark_delay: GaugeVec,
    pub input_latency: HistogramVec,
    pub step_latency: HistogramVec,
    pub completed: IntGaugeVec,
    pub commits: IntCounter,
    pub task_restarts: IntCounter,
    pub transactions_open: IntGauge,
    pub tasks_running: IntGauge,
}

/// Counts a task as at work for as long as it is kept.
pub struct TaskRunning(IntGauge);

impl Drop for TaskRunning {
    fn drop(&mut self) {
        self.0.dec();
    }
}

fn registered<M: Collector + Clone + 'static>(registry: &Registry, metric: Result<M>) -> Result<M> {
    let metric = metric?;
    registry.register(Box::new(metric.clone()))?;
    Ok(metric)
}

fn steps(invocation: &Invocation) -> impl Iterator<Item = &String> {
    invocation.inputs.iter().map(|input| &input.step).chain(invocation.steps.iter().map(|step| &step.name))
}

impl Metrics {
    pub fn new() -> Result<Self> {
        let registry = Registry::new_custom(Some("penstock".to_owned()), None)?;
        let counters = |name, help, labels| registered(&registry, IntCounterVec::new(Opts::new(name, help), labels));
        let gauges = |name, help| registered(&registry, IntGaugeVec::new(Opts::new(name, help), &["step", "task"]));
        let counter = |name, help| registered(&registry, IntCounter::new(name, help));
        let gauge = |name, help| registered(&registry, IntGauge::new(name, help));
        let flags = |name, help, label| registered(&registry, IntGaugeVec::new(Opts::new(name, help), &[label]));
        let levels = |name, help, labels| registered(&registry, GaugeVec::new(Opts::new(name, help), labels));
        let sums = |name, help, labels| registered(&registry, CounterVec::new(Opts::new(name, help), labels));
        let latencies = |name, help| {
            registered(
                &registry,
                HistogramVec::new(HistogramOpts::new(name, help).buckets(LATENCIES.into()), &["step"]),
            )
        };
        let of_task = &["step", "task"][..];
        Ok(Self {
            events_in: counters("step_events_in_total", "Events that a step got.", &["step"][..])?,
            events_out: counters("step_events_out_total", "Events that a step emitted.", &["step", "port"])?,
            dead_letters: counters("dead_letters_total", "Events that were set aside.", &["step", "reason"])?,
            state_bytes: gauges("step_state_bytes", "An estimate of the memory that a step's state takes.")?,
            state_limit: gauges("step_state_limit_bytes", "The memory at which a step's task waits.")?,
            records: counters("input_records_total", "Records read from a step's topic.", &["step"])?,
            lag: gauges("input_lag_records", "Records of a step's topic that are yet to be read.")?,
            passed_over: counters("input_passed_over_total", "Messages and events of other kinds.", &["step"])?,
            drift: counters("input_drift_total", "Fields in events that the stream does not declare.", &["step"])?,
            out_of_range: counters("input_out_of_range_total", "Events outside a range or oneOf.", &["step"])?,
            revision: flags("invocation_info", "The invocation graph that all the pod's tasks run.", "revision")?,
            stalled: levels("task_stalled_seconds", "Since a task last got work done, or had none.", &["task"][..])?,
            broker_up: gauge("broker_up", "Whether Kafka answers.")?,
            output_up: flags("output_up", "Whether a sink's topic takes records.", "step")?,
            server_up: flags("server_up", "Whether the server that a step speaks to is available.", "step")?,
            input_events: counters("input_events_total", "Events that entered from a step's topic.", &["step"])?,
            event_seconds: sums("input_event_seconds_total", "Event time that has gone by in a stream.", of_task)?,
            silent_seconds: levels("input_silent_seconds", "For how long a stream has had no record.", of_task)?,
            members: levels("input_members", "Members of a fleet that a task knows.", of_task)?,
            silent_members: levels("input_silent_members", "Members of a fleet that are silent.", of_task)?,
            watermark_delay: levels("step_watermark_delay_seconds", "How far a step's time is behind.", of_task)?,
            input_latency: latencies("input_latency_seconds", "From an event's time to its record's, sampled.")?,
            step_latency: latencies("step_latency_seconds", "From a record's timestamp to its commit, sampled.")?,
            completed: flags("task_completed", "Whether a task has emitted all that comes before `until`.", "task")?,
            commits: counter("commits_total", "Transactions committed.")?,
            task_restarts: counter("task_restarts_total", "Times that a task went back to its last commit.")?,
            transactions_open: gauge("transactions_open", "Transactions that hold records and are not committed.")?,
            tasks_running: gauge("tasks_running", "Tasks that are restored and at work.")?,
            registry,
        })
    }

    pub fn task_running(&self) -> TaskRunning {
        self.tasks_running.inc();
        TaskRunning(self.tasks_running.clone())
    }

    pub fn dead_letter(&self, letter: &DeadLetter) {
        self.dead_letters.with_label_values(&[&letter.step, letter.reason.as_str()]).inc();
    }

    /// Takes over what a task has counted since the last call.
    pub fn collect(&self, invocation: &Invocation, task: u32, engine: &mut Engine, lags: &[i64]) {
        let task = task.to_string();
        for (input, lag) in engine.inputs.iter_mut().zip(lags) {
            let (step, counts) = (&input.stream.step, &mut input.counts);
            self.records.with_label_values(&[step]).inc_by(take(&mut counts.records));
            self.passed_over.with_label_values(&[step]).inc_by(take(&mut counts.passed_over));
            self.drift.with_label_values(&[step]).inc_by(take(&mut counts.drift.count));
            self.out_of_range.with_label_values(&[step]).inc_by(take(&mut counts.out_of_range));
            self.lag.with_label_values(&[step, &task]).set(*lag);
            if counts.drift.names.len() > std::mem::replace(&mut counts.drift_logged, counts.drift.names.len()) {
                tracing::warn!(step, fields = ?counts.drift.names, "events have fields that their stream does not declare");
            }
        }
        for ((step, ports), invoked) in engine.steps_with_ports().zip(&invocation.steps) {
            self.events_in.with_label_values(&[&step.name]).inc_by(take(&mut step.events_in));
            for (port, output) in ports.iter_mut().zip(&invoked.outputs) {
                self.events_out.with_label_values(&[&step.name, &output.name]).inc_by(take(&mut port.emitted));
            }
            if let Some(limit) = step.limit_bytes {
                self.state_bytes.with_label_values(&[&step.name, &task]).set(step.usage().bytes as i64);
                self.state_limit.with_label_values(&[&step.name, &task]).set(limit.try_into().unwrap_or(i64::MAX));
            }
        }
    }

    /// Removes the gauges of a task that has gone to another pod.
    pub fn forget(&self, invocation: &Invocation, task: u32) {
        for step in steps(invocation) {
            for gauges in [&self.lag, &self.state_bytes, &self.state_limit] {
                // Not every step has each.
                let _ = gauges.remove_label_values(&[step, &task.to_string()]);
            }
        }
    }

    /// Removes what holds only while a task runs.
    pub fn forget_observations(&self, invocation: &Invocation, task: u32) {
        let task = task.to_string();
        let _ = self.completed.remove_label_values(&[&task]);
        for step in steps(invocation) {
            for gauges in [&self.silent_seconds, &self.members, &self.silent_members, &self.watermark_delay] {
                let _ = gauges.remove_label_values(&[step, &task]);
            }
        }
    }

    pub fn set_revision(&self, revision: &str) {
        self.revision.reset();
        self.revision.with_label_values(&[revision]).set(1);
    }

    /// What a task that is stuck could not report is set here.
    pub fn render(&self, invocation: &Invocation, vitals: &Vitals) -> String {
        self.broker_up.set(vitals.broker_up.into());
        self.stalled.reset();
        for (task, stalled) in &vitals.stalled {
            self.stalled.with_label_values(&[task.to_string()]).set(stalled.as_secs_f64());
        }
        for output in invocation.outputs.iter().filter(|output| output.grounding.format != NATIVE_FORMAT) {
            let step = output.from.split('.').next().unwrap_or_default();
            let is_up = !vitals.failing_topics.contains(&output.grounding.topic);
            self.output_up.with_label_values(&[step]).set(is_up.into());
        }
        self.server_up.reset();
        for (step, is_up) in &vitals.servers {
            self.server_up.with_label_values(&[step]).set((*is_up).into());
        }
        TextEncoder::new().encode_to_string(&self.registry.gather()).unwrap_or_default()
    }
}
