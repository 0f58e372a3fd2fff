//! Whether the version that runs may still use what it uses. This goes by the status, whatever the spec says.

use serde::Deserialize;

use crate::{
    object::{Key, Kind},
    report::Report,
    status::{Applied, Finding, Reason},
    wakeups::Dependency,
};

pub fn withdrawn(report: &Report<'_>) -> Option<Finding> {
    let applied = report.status.applied.as_ref()?;
    let why = closed_stream(report, applied)
        .or_else(|| closed_topic(report, applied))
        .or_else(|| closed_cluster(report, applied))?;
    Some(Reason::AccessWithdrawn.because(format!("{why}, so the pods are stopped")))
}

fn closed_stream(report: &Report<'_>, applied: &Applied) -> Option<String> {
    #[derive(Deserialize)]
    struct Access {
        readers: Vec<String>,
    }
    let namespace = &report.key.namespace;
    let closed = applied.foreign_streams.iter().find(|stream| {
        let (home, name) = stream.split_once('/').unwrap_or_default();
        let key = Key::new(Kind::EventStream, home, name);
        report.depend_on(Dependency::Object(key.clone()));
        let access = report.context.caches.get(&key).and_then(|stream| stream.spec::<Access>());
        !access.is_some_and(|access| access.readers.contains(namespace))
    })?;
    Some(format!("the stream `{closed}` no longer lists `{namespace}` under `readers`"))
}

fn closed_cluster(report: &Report<'_>, applied: &Applied) -> Option<String> {
    let namespace = &report.key.namespace;
    let open = report.context.settings.flink_clusters_of(namespace);
    let closed = applied.stages.iter().filter_map(|it| it.flink_cluster.as_ref()).find(|it| !open.contains_key(*it))?;
    Some(format!("the Flink cluster `{closed}` is no longer open to `{namespace}`"))
}

/// A stream's topic must be granted to the namespace of that stream.
fn closed_topic(report: &Report<'_>, applied: &Applied) -> Option<String> {
    let (grants, own) = (&report.context.settings.topic_grants, report.key.namespace.as_str());
    let inputs = applied.stages.iter().flat_map(|stage| &stage.inputs).map(|input| {
        let home = input.stream.as_deref().and_then(|stream| stream.split_once('/')).map_or(own, |(home, _)| home);
        (home, &input.topic)
    });
    let outputs =
        applied.stages.iter().flat_map(|it| it.outputs.iter().chain(&it.remote_topics)).map(|topic| (own, topic));
    let (namespace, topic) = inputs.chain(outputs).find(|(namespace, topic)| {
        let is_granted = grants.iter().any(|(to, prefix)| to == namespace && topic.starts_with(prefix));
        !grants.is_empty() && !topic.starts_with("penstock.") && !is_granted
    })?;
    Some(format!("the topic `{topic}` is no longer granted to `{namespace}`"))
}
