//! Streams with `lifecycle`, whose events the operator writes.

use penstock_model::{
    lifecycle::VERSION,
    resources::{EventStreamSpec, TopicSettings},
};

use crate::{Path, PipelinePlan, ResourceId, Topic, TopicRole, context::Context};

/// Gives such a stream the schema of its version.
pub fn describe(spec: &mut EventStreamSpec, cx: &mut Context<'_>) {
    let Some(version) = &spec.lifecycle else { return };
    if version != VERSION {
        let message = format!("the operator's events have no version `{version}`");
        cx.invalid(&Path::spec().join("lifecycle"), message).with_help(format!("write `lifecycle: {VERSION}`"));
    }
    let stated = [
        ("fields", !spec.fields.is_empty()),
        ("key", !spec.key.is_empty()),
        ("eventType", spec.event_type.is_some()),
        ("grounding", spec.grounding.is_some()),
        ("adapter", spec.adapter.is_some()),
        ("message", spec.message.is_some()),
        ("site", spec.site.is_some()),
    ];
    for (key, _) in stated.into_iter().filter(|(_, is_stated)| *is_stated) {
        cx.invalid(&Path::spec().join(key), format!("it has `lifecycle`, so its `{key}` is the operator's to say"))
            .advise("leave it out")
            .at_key = true;
    }
    *spec = std::mem::take(spec).with_lifecycle_schema();
}

/// It has a topic, and no pod.
pub fn plan(id: &ResourceId, name: String, TopicSettings { retention, replication }: TopicSettings) -> PipelinePlan {
    let topic =
        Topic { name, role: TopicRole::Ingest, partitions: 1, compacted: false, owned: true, retention, replication };
    PipelinePlan {
        name: id.name.clone(),
        namespace: id.namespace.clone(),
        run: 1,
        tasks: 1,
        topics: vec![topic],
        ..PipelinePlan::default()
    }
}
