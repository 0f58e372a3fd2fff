//! What a Pipeline says besides its graph.

use jiff::Timestamp;
use penstock_model::{
    duration::Duration,
    invocation::StartFrom,
    resources::{Failover, OnStateChange, PipelineSpec, Standby, Step, TopicSettings},
};

use super::{placement, stream};
use crate::{
    Options, Path, ResourceId,
    context::{Context, timestamp},
    limits, names,
};

const DEFAULT_STATE_LIMIT: u64 = 256 << 20;
const LONGEST_COMMIT_INTERVAL: Duration = Duration::from_secs(60);
/// Any shorter, and a stage that restarts could find its unread input gone.
const SHORTEST_RETENTION: Duration = Duration::from_secs(600);

/// A pipeline's settings, with the defaults filled in.
pub struct Settings {
    pub start_from: StartFrom,
    pub run: u64,
    pub commit_interval: Duration,
    pub until: Option<Timestamp>,
    pub rebuild: bool,
    pub topics: TopicSettings,
}

pub fn pipeline(spec: &PipelineSpec, options: &Options, cx: &mut Context<'_>) -> Settings {
    let path = Path::spec();
    let mut time = |key: &str, text: &str, others: &str| {
        let time = timestamp(text);
        if time.is_none() {
            cx.invalid(&path.join(key), format!("`{key}` must be {others}a time, not `{text}`"))
                .advise("write a time like 2024-04-01T00:00:00Z");
        }
        time.unwrap_or_default()
    };
    let start_from = match spec.start_from.as_deref() {
        None | Some("earliest") => StartFrom::Earliest,
        Some("latest") => StartFrom::Time(options.run_started),
        Some(text) => StartFrom::Time(time("startFrom", text, "`earliest`, `latest` or ")),
    };
    let until = spec.until.as_ref().map(|until| time("until", until, ""));
    topics(spec.topics, &path.join("topics"), cx);
    count(spec.tasks, "tasks", &path, cx);
    let commit_interval = spec.commit_interval.unwrap_or(Duration::from_millis(100));
    if !(Duration::from_millis(1)..=LONGEST_COMMIT_INTERVAL).contains(&commit_interval) {
        let message = format!("`commitInterval` must be from 1ms to {LONGEST_COMMIT_INTERVAL}, not {commit_interval}");
        cx.invalid(&path.join("commitInterval"), message);
    }
    exports(spec, &path.join("exports"), cx);
    for (index, each) in spec.steps.iter().enumerate() {
        cx.step = Some(each.name.clone());
        step(each, &path.join("steps").join(index), cx);
    }
    cx.step = None;
    let (run, rebuild) = (spec.run.unwrap_or(1).into(), spec.on_state_change == OnStateChange::Rebuild);
    Settings { start_from, run, commit_interval, until, rebuild, topics: spec.topics }
}

fn topics(topics: TopicSettings, path: &Path, cx: &mut Context<'_>) {
    if let Some(retention) = topics.retention.filter(|retention| *retention < SHORTEST_RETENTION) {
        let message = format!("`retention` must be at least {SHORTEST_RETENTION}, not {retention}");
        cx.invalid(&path.join("retention"), message).advise("events between stages must outlast a restart");
    }
    if let Some(copies) = topics.replication.filter(|copies| !(1..=limits::REPLICATION).contains(copies)) {
        let message = format!("`replication` must be from 1 to {}, not {copies}", limits::REPLICATION);
        cx.invalid(&path.join("replication"), message);
    }
}

fn count(count: Option<u32>, key: &str, path: &Path, cx: &mut Context<'_>) {
    if let Some(count) = count.filter(|count| !(1..=limits::TASKS).contains(count)) {
        cx.invalid(&path.join(key), format!("`{key}` must be from 1 to {}, not {count}", limits::TASKS));
    }
}

fn exports(spec: &PipelineSpec, path: &Path, cx: &mut Context<'_>) {
    cx.distinct("exports", spec.exports.iter().enumerate().map(|(at, it)| (&*it.r#as, path.join(at).join("as"))));
    for (index, export) in spec.exports.iter().enumerate() {
        if !names::is_resource_name(&export.r#as) {
            cx.invalid(&path.join(index).join("as"), format!("`{}` is not a valid name for a stream", export.r#as))
                .advise(names::RESOURCE_NAME_RULE);
        }
        stream::readers(&export.readers, &path.join(index).join("readers"), cx);
    }
}

fn step(step: &Step, path: &Path, cx: &mut Context<'_>) {
    if !names::is_step_name(&step.name) && step.sketched().is_none() {
        cx.invalid(&path.join("name"), "its name is not valid").advise(names::STEP_NAME_RULE);
    }
    count(step.replicas, "replicas", path, cx);
    count(step.max_replicas, "maxReplicas", path, cx);
    if let Some((least, most)) = step.replicas.zip(step.max_replicas).filter(|(least, most)| least > most) {
        cx.invalid(&path.join("maxReplicas"), format!("`maxReplicas` is {most}, but `replicas` is {least}"))
            .advise("`replicas` is the fewest pods, and `maxReplicas` the most");
    }
    placement::placement(step, path, cx);
    if state_limit(step).is_none() {
        cx.invalid(&path.join("stateLimit"), "its `stateLimit` is not an amount of memory")
            .advise("write it like 64Mi, 1.5Gi or 500M");
    }
    match (&step.stream, &step.element) {
        (None, None) if step.kind.is_some() => {}
        (None, None) => {
            cx.invalid(path, "it needs a `stream` or an `element`");
        }
        (Some(_), Some(_)) => {
            cx.invalid(&path.join("element"), "it has both a `stream` and an `element`")
                .advise("read the stream in one step, and run the element in the next");
        }
        (Some(stream), None) => {
            standby(step, stream, path, cx);
            let stated = [
                ("from", !step.from.is_empty()),
                ("with", !step.with.is_empty()),
                ("where", step.r#where.is_some()),
                ("runtime", step.runtime.is_some()),
                ("cluster", step.cluster.is_some()),
                ("stateLimit", step.state_limit.is_some() && step.standby.is_none()),
            ];
            for (key, _) in stated.into_iter().filter(|(_, stated)| *stated) {
                cx.invalid(&path.join(key), format!("it reads a stream, so it cannot have `{key}`"))
                    .advise("put it on a step that runs an element")
                    .at_key = true;
            }
        }
        (None, Some(_)) => {
            let stated = [("standby", step.standby.is_some()), ("failover", step.failover != Failover::default())];
            for (key, _) in stated.into_iter().filter(|(_, stated)| *stated) {
                cx.invalid(&path.join(key), format!("it runs an element, so it cannot have `{key}`"))
                    .advise("put it on a step that reads a stream")
                    .at_key = true;
            }
        }
    }
}

fn standby(step: &Step, stream: &str, path: &Path, cx: &mut Context<'_>) {
    if step.standby.is_none() && step.failover != Failover::default() {
        cx.invalid(&path.join("failover"), "it has `failover`, but no `standby`").at_key = true;
    } else if step.failover.after == Some(Duration::ZERO) {
        cx.invalid(&path.join("failover").join("after"), "`after` must be more than 0s");
    }
    let (path, listed) = (path.join("standby"), step.standby.as_ref().map_or(&[][..], Standby::listed));
    if listed.len() > limits::STANDBYS {
        cx.invalid(&path, format!("it has {} standbys, and the most is {}", listed.len(), limits::STANDBYS));
        return;
    }
    let namespace = &cx.resource.namespace;
    let mut seen = vec![ResourceId::of_stream(namespace, stream)];
    for (index, reference) in listed.iter().enumerate() {
        let id = ResourceId::of_stream(namespace, reference);
        if seen.contains(&id) {
            cx.invalid(&path.join(index), format!("it names the stream `{reference}` twice"));
        }
        seen.push(id);
    }
}

/// In bytes, from Kubernetes' notation.
pub fn state_limit(step: &Step) -> Option<u64> {
    let Some(text) = &step.state_limit else { return Some(DEFAULT_STATE_LIMIT) };
    let bytes = placement::amount(&text.replace(' ', "")).filter(|bytes| *bytes >= 1.0 && !text.ends_with('m'))?;
    Some(bytes as u64)
}
