//! Why a valid plan cannot run on a cluster.

use std::collections::BTreeSet;

use penstock_model::{formats::is_readable, invocation::Transport};

use super::{Layout, node::Node, parameters::objection_to};
use crate::{
    Stage,
    checks::transport::{KAFKA, is_spoken},
    wording::list,
};

pub fn find(layout: &Layout<'_, '_>, stages: &[Stage]) -> BTreeSet<String> {
    let mut reasons = BTreeSet::new();
    let Layout { graph, options, .. } = layout;
    for stage @ Stage { invocation, image, attachments, .. } in stages {
        if [&options.standard_image, &options.connectors_image].contains(&image) && invocation.remote.is_none() {
            reasons.extend(invocation.sources().chain(invocation.targets()).filter_map(beyond_penstock));
        }
        if stage.is_ingest && invocation.until.is_some() {
            let name = &stage.name;
            reasons.insert(format!("stage `{name}` cannot end a run at `until`, since it does not look into events"));
        }
        reasons.extend(attachments.secrets.iter().filter_map(objection_to));
    }
    let inputs = stages.iter().flat_map(|stage| &stage.invocation.inputs);
    let landed: BTreeSet<_> = inputs.filter(|input| input.grounding.protocol == KAFKA).map(|it| &it.step).collect();
    for node in &graph.nodes {
        let to_land = node.reading().filter(|it| it.ingest_topic.is_some() && landed.contains(&node.name));
        reasons.extend(to_land.and_then(|reading| beyond_penstock(&reading.transport)));
        reasons.extend(beyond_its_contract(layout, node));
        reasons.extend(unknown_cluster(layout, node));
        if layout.settings.rebuild && node.is_stateful() && node.running().is_some_and(|it| it.spec.is_native_only()) {
            let name = &node.name;
            reasons.insert(format!("step `{name}` keeps its state in another engine, which cannot `rebuild` it"));
        }
    }
    reasons
}

fn unknown_cluster(layout: &Layout<'_, '_>, node: &Node<'_>) -> Option<String> {
    let known = layout.options.flink_clusters.as_ref()?;
    let name = node.running()?.venue.cluster.as_ref().filter(|name| !known.contains_key(*name))?;
    let others = if known.is_empty() { "none".to_owned() } else { list(known.keys(), "and") };
    Some(format!(
        "step `{}` names the Flink cluster `{name}`, but the chart's `flink.clusters` gives this namespace {others}",
        node.name
    ))
}

fn beyond_penstock(Transport { protocol, format, .. }: &Transport) -> Option<String> {
    let unknown = match () {
        () if !is_spoken(protocol) => format!("protocol `{protocol}`"),
        () if !is_readable(format) => format!("format `{format}`"),
        () => return None,
    };
    Some(format!("Penstock does not speak the {unknown}, so only an element that does can be at either end"))
}

/// An image passes over the keys of its invocation that it does not know, so it must not be given such work.
fn beyond_its_contract(layout: &Layout<'_, '_>, node: &Node<'_>) -> Option<String> {
    let running = node.running().filter(|running| running.has_first_contract())?;
    let is_native = !running.is_plain();
    let needs = [
        (layout.settings.until.is_some(), "end a run at `until`"),
        (layout.settings.rebuild && is_native && node.is_stateful(), "rebuild its state"),
        (is_native && !layout.options.kafka_security.is_open(), "reach a Kafka that asks for TLS or a password"),
    ];
    let (_, need) = needs.into_iter().find(|(is_needed, _)| *is_needed)?;
    Some(format!("step `{}` cannot {need}; that takes an element with `contractVersion: 2`", node.name))
}
