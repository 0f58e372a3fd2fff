//! Finds the steps that would compute what an earlier one does.

use std::collections::{BTreeMap, HashMap};

use penstock_model::resources::{OnStateChange, PipelineSpec, PodResources};
use serde_json::json;

use super::{Optimised, cooperates};
use crate::passes::{
    node::{Graph, PortId},
    stages::{Cut, is_aloof},
};

/// For each such step, the earlier one. `apart` is how the graph would be cut without twins.
///
/// A run that is under way keeps those of `running` and gains none, since two steps that have become equal have seen
/// different events.
pub fn find(
    graph: &Graph<'_>,
    apart: &Cut<'_>,
    spec: &PipelineSpec,
    running: Option<&Optimised>,
) -> BTreeMap<usize, usize> {
    let asks_for_pods =
        spec.steps.iter().any(|step| !step.node_selector.is_empty() || step.resources != PodResources::default());
    // A step that parts from its twin gets a new topic, from which no state can be rebuilt.
    let needs_history = spec.on_state_change == OnStateChange::Rebuild && running.is_none();
    let (mut twins, mut firsts) = (BTreeMap::new(), HashMap::new());
    for (index, node) in graph.nodes.iter().enumerate() {
        let is_fit = cooperates(node) && !is_aloof(node) && !node.is_sink();
        let Some(it) = node.running().filter(|it| is_fit && it.spec.optimiser.deterministic) else { continue };
        let Some(place) = apart.step_place(PortId { node: index, port: 0 }) else { continue };
        // Two stages become one only if an edit can part them again, which one position in a stream would not allow,
        // and if nothing that their steps ask of their pods can clash.
        let reads_stream = apart.places[place]
            .arrivals
            .iter()
            .any(|arrival| !arrival.repartitioned && apart.places[arrival.from].intake.is_some());
        let stage = (reads_stream || asks_for_pods || needs_history).then(|| apart.stage_of(place));
        let inputs = node.inputs.iter().map(|edge| {
            let source = twins.get(&edge.from.node).unwrap_or(&edge.from.node);
            json!([edge.name, source, edge.from.port, edge.condition, edge.group_by, edge.member])
        });
        let inputs: Vec<_> = inputs.collect();
        let history = running.map(|running| running.twins.get(&node.name).unwrap_or(&node.name));
        let key = json!([it.element, it.with, it.venue.runtime, it.state_limit, node.replicas, inputs, stage, history]);
        let first = *firsts.entry(key.to_string()).or_insert(index);
        twins.extend((first != index).then_some((index, first)));
    }
    twins
}
