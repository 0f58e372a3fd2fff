//! The checks of what a pod says over HTTP.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use penstock_model::{duration::Duration, invocation::revision, resources::ElementSpec};
use penstock_sdk::{Time, timestamp_of};
use serde_json::Value;

use super::{subject::Subject, trial::Trial};
use crate::{
    guest::Pod,
    manifests::Manifests,
    words::{listed, shortened},
};

pub fn description(trial: &mut Trial<'_>) -> Result<()> {
    let Subject { name, manifest, spec, .. } = &trial.bench.subject;
    let served = Manifests::built_in(&trial.pod.get("/description")?).find(|it| it["metadata"]["name"] == **name);
    let served = served.with_context(|| format!("/description has no manifest of `{name}`, in YAML or JSON"))?;
    let served = serde_json::from_value(served["spec"].clone()).context("/description is not a valid one")?;
    let differences = differences(&served, manifest)?;
    let keys = listed(&differences);
    ensure!(differences.is_empty() || self::differences(&served, spec)?.is_empty(), "/description differs in {keys}");
    Ok(())
}

/// The keys in which two descriptions differ. Where an image is kept is not the program's business.
fn differences(one: &ElementSpec, other: &ElementSpec) -> Result<BTreeSet<String>> {
    let essence = |spec: &ElementSpec| {
        let mut spec = ElementSpec { image: String::new(), remote: None, ..spec.clone() };
        spec.runtimes.iter_mut().for_each(|runtime| runtime.image.clear());
        serde_json::to_value(spec)
    };
    let (one, other) = (essence(one)?, essence(other)?);
    let keys = [&one, &other].into_iter().filter_map(Value::as_object).flat_map(|it| it.keys());
    Ok(keys.filter(|key| one[key] != other[key]).cloned().collect())
}

pub fn invocation(trial: &mut Trial<'_>) -> Result<()> {
    let served: Value = serde_json::from_str(&trial.pod.get("/invocation")?).context("/invocation is not JSON")?;
    let given: Value = serde_json::from_str(&trial.pod.invocation)?;
    ensure!(served == given, "/invocation is not the graph that it was given");
    Ok(())
}

pub fn metrics(trial: &mut Trial<'_>) -> Result<()> {
    series(&trial.pod, "")?;
    // The operator takes a stage that counts too few tasks for stuck.
    trial.wait(|trial| {
        let running =
            series(&trial.pod, "penstock_tasks_running")?.into_iter().map(|(_, value)| value).reduce(f64::max);
        let tasks = f64::from(trial.stage.tasks);
        ensure!(
            running.is_none_or(|running| running >= tasks),
            "penstock_tasks_running is less than its {tasks} tasks"
        );
        Ok(())
    })
}

/// It says which file it runs, and takes in a changed one.
pub fn reload(trial: &mut Trial<'_>) -> Result<()> {
    runs_its_file(trial)?;
    let interval = trial.stage.commit_interval.nanos() / 2;
    trial.stage.commit_interval = Duration::from_nanos(interval).unwrap_or_default();
    trial.pod.mount(&trial.stage)?;
    runs_its_file(trial)
}

pub fn until(trial: &mut Trial<'_>) -> Result<()> {
    trial.stage.until = Some(timestamp_of(trial.bench.horizon));
    trial.pod.mount(&trial.stage)?;
    runs_its_file(trial)?;
    trial.advance_to(Time::MAX)?;
    trial.wait(|trial| {
        let completed = series(&trial.pod, "penstock_task_completed")?.iter().filter(|(_, it)| *it == 1.0).count();
        let tasks = trial.stage.tasks as usize;
        ensure!(completed == tasks, "penstock_task_completed is 1 for {completed} of its {tasks} tasks");
        Ok(())
    })
}

fn runs_its_file(trial: &mut Trial<'_>) -> Result<()> {
    let label = format!("revision=\"{}\"", revision(&trial.pod.invocation));
    trial.wait(|trial| {
        let series = series(&trial.pod, "penstock_invocation_info")?;
        let is_shown = series.iter().any(|(labels, value)| labels.contains(&label) && *value > 0.0);
        ensure!(is_shown, "/metrics has no penstock_invocation_info{{{label}}}");
        Ok(())
    })
}

/// The labels and value of each series of one metric. It fails on any line that is not in Prometheus' text format.
fn series(pod: &Pod, wanted: &str) -> Result<Vec<(String, f64)>> {
    let parse = |line: &str| {
        let (name, rest) = line.split_at(line.find(|c: char| !c.is_ascii_alphanumeric() && !"_:".contains(c))?);
        let (labels, rest) = rest.strip_prefix('{').map_or(Some(("", rest)), |rest| rest.rsplit_once('}'))?;
        let value = rest.split_whitespace().next()?.parse().ok().filter(|_| !name.is_empty())?;
        Some((name == wanted).then(|| (labels.to_owned(), value)))
    };
    let text = pod.get("/metrics")?;
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    let malformed = |line| format!("/metrics is not in Prometheus' text format: {}", shortened(line));
    lines.filter_map(|line| parse(line).with_context(|| malformed(line)).transpose()).collect()
}
