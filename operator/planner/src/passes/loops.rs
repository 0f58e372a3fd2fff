//! Finds a pipeline that would read what it publishes.

use std::collections::HashMap;

use penstock_model::resources::PipelineSpec;

use super::node::{Graph, Node, Publication, Reading};
use crate::{
    Code, Path,
    checks::{transport::KAFKA, wildcards},
    context::Context,
};

/// Only a warning, since a filter may keep such events from going round again.
pub fn warn(graph: &Graph<'_>, spec: &PipelineSpec, cx: &mut Context<'_>) {
    let read: Vec<_> = graph.nodes.iter().filter_map(Node::reading).collect();
    let places: HashMap<_, _> = spec.steps.iter().enumerate().map(|(index, step)| (&step.name, index)).collect();
    for node in &graph.nodes {
        let Some(target) = node.running().and_then(|running| running.publishes.as_ref()) else { continue };
        let topic = &target.transport.topic;
        let is_read = read.iter().any(|stream| gets(stream, target));
        if let Some(index) = places.get(&node.name).filter(|_| is_read) {
            cx.step = Some(node.name.clone());
            let message = format!("it publishes to `{topic}`, which this pipeline also reads");
            cx.warning(Code::Cycle, &Path::spec().join("steps").join(*index).join("with"), message)
                .advise("its events may go round for ever; publish to another topic");
            cx.step = None;
        }
    }
}

fn gets(stream: &Reading<'_>, target: &Publication) -> bool {
    let (protocol, brokers) = (&target.transport.protocol, [stream.broker, target.broker.as_deref()]);
    // Outside Kafka, a Broker that is not named is as a rule the only one.
    let is_same_broker = brokers[0] == brokers[1] || protocol != KAFKA && brokers.contains(&None);
    stream.transport.protocol == *protocol
        && is_same_broker
        && !(stream.is_foreign && stream.ingest_topic.is_some())
        && wildcards::covers(&stream.transport.topic, &target.transport.topic, protocol)
}
