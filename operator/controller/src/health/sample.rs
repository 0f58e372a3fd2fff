//! What one pod says of itself. A pod runs somebody's image, so only a bounded amount of what is expected is kept.

use std::collections::{BTreeMap, HashSet};

use serde::Deserialize;

use super::subject::Stage;

const MAX_POINTS: usize = 4096;
const MAX_LABEL: usize = 32;
pub const MAX_NAMES: usize = 20;
const MAX_NAME: usize = 40;
const MAX_TEXT: usize = 200;
/// A server's address comes before the cause.
const MAX_PROBLEM: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Metric {
    BrokerUp,
    DeadLetters,
    Drift,
    EventSeconds,
    Events,
    EventsOut,
    Lag,
    Latency,
    Members,
    OutOfRange,
    OutputUp,
    Records,
    Revision,
    ServerUp,
    SilentMembers,
    SilentSeconds,
    StateBytes,
    StateLimit,
    TaskCompleted,
    TaskStalled,
    TasksRunning,
}

/// Each with its name after `penstock_`, and the label that tells its series apart besides `step`.
pub const METRICS: [(Metric, &str, &str); 21] = [
    (Metric::BrokerUp, "broker_up", ""),
    (Metric::DeadLetters, "dead_letters_total", "reason"),
    (Metric::Drift, "input_drift_total", ""),
    (Metric::EventSeconds, "input_event_seconds_total", "task"),
    (Metric::Events, "input_events_total", ""),
    (Metric::EventsOut, "step_events_out_total", "port"),
    (Metric::Lag, "input_lag_records", "task"),
    (Metric::Latency, "input_latency_seconds_bucket", "le"),
    (Metric::Members, "input_members", "task"),
    (Metric::OutOfRange, "input_out_of_range_total", ""),
    (Metric::OutputUp, "output_up", ""),
    (Metric::Records, "input_records_total", ""),
    (Metric::Revision, "invocation_info", "revision"),
    (Metric::ServerUp, "server_up", ""),
    (Metric::SilentMembers, "input_silent_members", "task"),
    (Metric::SilentSeconds, "input_silent_seconds", "task"),
    (Metric::StateBytes, "step_state_bytes", "task"),
    (Metric::StateLimit, "step_state_limit_bytes", "task"),
    (Metric::TaskCompleted, "task_completed", "task"),
    (Metric::TaskStalled, "task_stalled_seconds", "task"),
    (Metric::TasksRunning, "tasks_running", ""),
];

#[derive(Debug)]
pub struct Point {
    metric: Metric,
    pub step: String,
    pub label: String,
    pub value: f64,
    /// For a counter: how much it has risen since the last round.
    pub rise: f64,
}

impl Point {
    fn series(&self) -> (Metric, &str, &str) {
        (self.metric, &self.step, &self.label)
    }
}

#[derive(Debug, Default)]
pub struct Sample {
    /// In the order of their series.
    points: Vec<Point>,
    pub findings: Option<Findings>,
}

/// Collects a pod's series, from whatever source.
pub struct Sampler<'a> {
    steps: HashSet<&'a str>,
    tasks: u32,
    points: Vec<Point>,
}

impl<'a> Sampler<'a> {
    pub fn new(stage: &'a Stage) -> Self {
        Self { steps: stage.all_steps().chain([""]).collect(), tasks: stage.tasks, points: Vec::new() }
    }

    /// Gives `None` for a series that is passed over.
    pub fn add<'l>(&mut self, name: &str, label_of: impl Fn(&str) -> Option<&'l str>, value: &str) -> Option<()> {
        let name = name.strip_prefix("penstock_")?;
        let &(metric, _, key) = METRICS.iter().find(|(_, known, _)| *known == name)?;
        let (step, label) = (label_of("step").unwrap_or_default(), label_of(key).unwrap_or_default());
        let value = value.parse().ok().filter(|value: &f64| value.is_finite() && *value >= 0.0)?;
        let is_expected = match key {
            "task" => label.parse().is_ok_and(|task: u32| task < self.tasks && task.to_string() == label),
            _ => label.len() <= MAX_LABEL && label.chars().all(|c| c.is_ascii_alphanumeric() || "+-_.".contains(c)),
        };
        (is_expected && self.steps.contains(step) && self.points.len() < MAX_POINTS).then(|| {
            self.points.push(Point { metric, step: step.to_owned(), label: label.to_owned(), value, rise: 0.0 });
        })
    }

    /// A line of Prometheus' text format. No label that matters here holds a comma or a quote.
    fn add_line(&mut self, line: &str) -> Option<()> {
        let (name, rest) = line.split_at_checked(line.find(['{', ' '])?)?;
        let (labels, rest) = rest.strip_prefix('{').map_or(Some(("", rest)), |rest| rest.rsplit_once('}'))?;
        let label_of = |key: &str| {
            labels.split(',').find_map(|label| label.strip_prefix(key)?.strip_prefix("=\"")?.strip_suffix('"'))
        };
        self.add(name, label_of, rest.split_whitespace().next()?)
    }

    pub fn finish(mut self) -> Sample {
        self.points.sort_by(|a, b| a.series().cmp(&b.series()));
        self.points.dedup_by(|a, b| a.series() == b.series());
        self.points.shrink_to_fit();
        Sample { points: self.points, findings: None }
    }
}

impl Sample {
    pub fn parse(text: &str, stage: &Stage) -> Self {
        let mut sampler = Sampler::new(stage);
        for line in text.lines() {
            sampler.add_line(line);
        }
        sampler.finish()
    }

    /// Works out how much each counter has risen. One that has fallen was started anew.
    pub fn follow(&mut self, before: Sample) {
        for point in &mut self.points {
            let found = before.points.binary_search_by(|old| old.series().cmp(&point.series()));
            let old = found.ok().and_then(|index| before.points.get(index)).map_or(0.0, |old| old.value);
            point.rise = if point.value >= old { point.value - old } else { point.value };
        }
        self.findings = self.findings.take().or(before.findings);
    }

    /// Lets it stand in for a round without an answer.
    pub fn repeat(&mut self) {
        self.points.iter_mut().for_each(|point| point.rise = 0.0);
    }

    /// With an empty `step`, the series that have none.
    pub fn get<'s>(&'s self, metric: Metric, step: &str) -> &'s [Point] {
        let start = self.points.partition_point(|it| (it.metric, it.step.as_str()) < (metric, step));
        let end = self.points.partition_point(|it| (it.metric, it.step.as_str()) <= (metric, step));
        self.points.get(start..end).unwrap_or_default()
    }

    pub fn is_empty(&self) -> bool {
        self.points.is_empty()
    }

    pub fn revision(&self) -> Option<&str> {
        self.get(Metric::Revision, "").iter().find(|point| point.value > 0.0).map(|point| point.label.as_str())
    }

    /// Whether `/findings` has anything to add to the numbers.
    pub fn has_findings(&self) -> bool {
        self.points.iter().any(|point| match point.metric {
            Metric::SilentMembers | Metric::Drift | Metric::OutOfRange => point.value > 0.0,
            Metric::BrokerUp | Metric::OutputUp | Metric::ServerUp => point.value == 0.0,
            _ => false,
        })
    }
}

/// The names and words that metrics cannot hold.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Findings {
    pub inputs: BTreeMap<String, InputFindings>,
    pub problems: Vec<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct InputFindings {
    pub silent_members: Vec<String>,
    pub undeclared: Vec<String>,
    pub out_of_range: Option<String>,
}

impl Findings {
    pub fn parse(json: &[u8], stage: &Stage) -> Option<Self> {
        let Self { mut inputs, problems } = serde_json::from_slice(json).ok()?;
        inputs.retain(|step, _| stage.inputs.iter().any(|input| input.step == *step));
        for input in inputs.values_mut() {
            for names in [&mut input.silent_members, &mut input.undeclared] {
                *names = names.iter().take(MAX_NAMES).map(|name| printable(name, MAX_NAME)).collect();
            }
            input.out_of_range = input.out_of_range.as_deref().map(|text| printable(text, MAX_TEXT));
        }
        Some(Self { inputs, problems: problems.iter().take(1).map(|text| printable(text, MAX_PROBLEM)).collect() })
    }
}

/// These end up on people's terminals.
fn printable(text: &str, limit: usize) -> String {
    let kept = text.chars().take(limit).map(|c| if c.is_control() { ' ' } else { c });
    kept.chain(text.chars().nth(limit).map(|_| '…')).collect()
}
