//! An invocation graph is a stranger's text. It may not say where this host connects to, or take more than its share.

use anyhow::{Context, Result, bail, ensure};
use penstock_model::invocation::{Invocation, VERSION};
use penstock_planner::limits;
use serde_json::Value;

use crate::settings::Settings;

/// The graph as this host runs it.
pub fn admit(text: &[u8], element: &str, settings: &Settings) -> Result<Invocation> {
    let graph: Value = serde_json::from_slice(text).context("the body is not JSON")?;
    if let Some(version) = graph["version"].as_u64().filter(|version| *version > VERSION.into()) {
        bail!("the invocation graph is of version {version}, and this host reads up to {VERSION}");
    }
    let mut invocation: Invocation = serde_json::from_value(graph).context("the body is no invocation graph")?;
    ensure!(invocation.remote.is_none(), "the graph names a further host; leave `remote` out");
    ensure!(
        invocation.steps.iter().all(|step| step.grounding.is_none())
            && (invocation.sources().chain(invocation.targets()))
                .all(|it| it.protocol == "kafka" && it.broker.is_none() && it.registry.is_none()),
        "the graph names a broker or a registry, and this host connects only to its own Kafka"
    );
    let Settings { max_tasks, max_state, .. } = *settings;
    let tasks = invocation.tasks;
    ensure!((1..=max_tasks).contains(&tasks), "it has {tasks} tasks, and this host takes from 1 to {max_tasks}");
    ensure!(invocation.outputs.iter().all(|it| it.partitions <= limits::TASKS), "an output has too many partitions");
    let [step] = &mut invocation.steps[..] else { bail!("the graph must have exactly one step") };
    ensure!(
        step.state.as_ref().is_none_or(|state| (1..=u64::from(max_state) << 20).contains(&state.limit_bytes)),
        "this host allows a `stateLimit` of up to {max_state}Mi"
    );
    // The pipeline may know it by another name.
    element.clone_into(&mut step.element);
    Ok(Invocation { kafka: settings.kafka.clone(), kafka_security: settings.kafka_security(), ..invocation })
}

#[cfg(test)]
mod tests {
    use clap::Parser;
    use penstock_model::invocation::{OutputStream, StepInvocation, StepState, Transport};

    use super::*;

    fn admitted(edit: impl FnOnce(&mut Invocation)) -> Result<Invocation> {
        let grounding = Transport { protocol: "kafka".into(), ..Transport::default() };
        let mut invocation = Invocation {
            tasks: 1,
            kafka: "theirs:9092".into(),
            steps: vec![StepInvocation { element: "alias".into(), ..StepInvocation::default() }],
            outputs: vec![OutputStream { grounding, ..OutputStream::default() }],
            ..Invocation::default()
        };
        edit(&mut invocation);
        let settings = Settings::parse_from(["host", "--token-file=none", "--kafka=ours:9092", "--kafka-tls"]);
        admit(&serde_json::to_vec(&invocation).unwrap(), "tally", &settings)
    }

    #[test]
    fn the_host_decides_on_kafka_and_on_the_element() {
        let Invocation { kafka, kafka_security, steps, .. } = admitted(|_| ()).unwrap();
        assert_eq!((&*kafka, kafka_security.tls, &*steps[0].element), ("ours:9092", true, "tally"));
    }

    #[test]
    fn a_graph_that_reaches_further_or_asks_for_more_is_refused() {
        let refused = |words: &str, edit: fn(&mut Invocation)| {
            let why = admitted(edit).unwrap_err().to_string();
            assert!(why.contains(words), "{why}");
        };
        refused("further host", |it| it.remote = Some(Default::default()));
        refused("own Kafka", |it| it.outputs[0].grounding.broker = Some(Default::default()));
        refused("own Kafka", |it| it.outputs[0].grounding.registry = Some(Default::default()));
        refused("own Kafka", |it| it.steps[0].grounding = Some(it.outputs[0].grounding.clone()));
        refused("17 tasks", |it| it.tasks = 17);
        refused("partitions", |it| it.outputs[0].partitions = u32::MAX);
        refused("one step", |it| it.steps.clear());
        refused("256Mi", |it| it.steps[0].state = Some(StepState { limit_bytes: 1 << 30, ..StepState::default() }));
        refused("version 2", |it| it.version = 2);
    }
}
