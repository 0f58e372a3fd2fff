//! What a plan tells its readers: steps, exports and guarantees.

use penstock_model::{
    invocation::{Delivery, NATIVE_FORMAT, flow},
    resources::{API_VERSION, EventStreamSpec, ExportFacts, Grounding, Kind, StreamQuality, TimeSpec},
};
use serde_json::{Value, json};

use super::{
    Layout,
    node::{Graph, Node, Running},
    offer::Key,
    stages::Scheme,
};
use crate::{Guarantee, PlannedOutput, PlannedStep, checks::transport::KAFKA, names};

pub fn steps(graph: &Graph<'_>) -> Vec<PlannedStep> {
    let (emitters, relays) = (graph.emitters(), graph.relayed_flows());
    let relayed = |flow: String| relays.get(&flow).cloned().unwrap_or(flow);
    let step = |node: &Node<'_>| {
        let ports = node.ports.iter().filter(|_| !node.is_sink());
        let outputs = ports.clone().map(|port| {
            (
                port.name.clone(),
                PlannedOutput {
                    fields: port.offer.fields.clone(),
                    key: port.offer.key.fields().to_vec(),
                    time: port.offer.time.clone(),
                },
            )
        });
        let emitter = emitters.get(node.name.as_str()).copied().unwrap_or(&node.name);
        let emitted = ports.map(|port| (port.name.clone(), relayed(flow(emitter, &port.name))));
        let received =
            node.inputs.iter().filter(|_| node.is_sink()).map(|edge| (edge.name.clone(), graph.flow(edge.from)));
        PlannedStep {
            name: node.name.clone(),
            element: node.running().map(|running| running.element.to_owned()),
            stream: node.reading().map(|reading| reading.reference.clone()),
            inserted: node.inserted,
            from: node.inputs.iter().map(|edge| graph.flow(edge.from)).collect(),
            with: node.running().map(|running| running.with.clone()).unwrap_or_default(),
            outputs: outputs.collect(),
            flows: emitted.chain(received).collect(),
        }
    };
    graph.nodes.iter().map(step).collect()
}

pub fn exports(layout: &Layout<'_, '_>) -> Vec<Value> {
    let Layout { graph, cut, names, .. } = layout;
    let manifests = graph.exports.iter().zip(&cut.exporters).map(|(export, place)| {
        let offer = graph.offer(export.from);
        let partitioning = cut.partitioning(*place, export.from).filter(|it| it.scheme == Scheme::Penstock);
        let spec = EventStreamSpec {
            event_type: offer.event_type.clone(),
            key: offer.key.fields().to_vec(),
            readers: export.readers.to_vec(),
            fields: offer.fields.to_vec(),
            quality: StreamQuality {
                frequency: offer.frequency.clone().filter(|_| !offer.is_faster_at_times),
                latency: offer.latency.clone(),
            },
            time: TimeSpec {
                field: offer.time.field.clone(),
                max_delay: Some(offer.time.max_delay),
                max_skew: Some(offer.time.max_skew),
                max_ahead: Some(offer.time.max_ahead),
                idle_after: Some(offer.time.idle_after.map_or("never".to_owned(), |duration| duration.to_string())),
                ..TimeSpec::default()
            },
            grounding: Some(Grounding {
                protocol: Some(KAFKA.to_owned()),
                format: Some(NATIVE_FORMAT.to_owned()),
                topic: names::export_topic(names.namespace, export.name),
                ..Grounding::default()
            }),
            export: Some(ExportFacts {
                pipeline: names.owner.to_owned(),
                partitions: cut.places[*place].tasks,
                partitioned_by: partitioning.map(|it| it.by.clone()).unwrap_or_default(),
                member: offer.time.member.clone(),
                lost_key: if let Key::Lost(fields) = &offer.key { fields.clone() } else { Vec::new() },
                filtered: offer.filtered,
                encoding: Some(offer.encoding),
                repeats: offer.repeats.as_deref().map(str::to_owned),
                verify: graph.nodes[export.from.node].is_unverified(),
            }),
            ..EventStreamSpec::default()
        };
        let metadata = json!({"name": export.name, "namespace": names.namespace});
        json!({"apiVersion": API_VERSION, "kind": Kind::EventStream, "metadata": metadata, "spec": spec})
    });
    manifests.collect()
}

pub fn guarantees(graph: &Graph<'_>, delivery: Delivery) -> Vec<Guarantee> {
    let guarantee = |node: &Node<'_>| {
        let upstream =
            || node.inputs.iter().find_map(|edge| graph.offer(edge.from).repeats.as_deref().map(str::to_owned));
        let reason = weakness(node.running()?).or_else(upstream).filter(|_| delivery == Delivery::ExactlyOnce);
        Some(Guarantee {
            step: node.name.clone(),
            delivery: if reason.is_some() { Delivery::AtLeastOnce } else { delivery },
            reason,
        })
    };
    graph.nodes.iter().filter(|node| node.is_sink()).filter_map(guarantee).collect()
}

/// Why a sink may hand its target an event twice.
fn weakness(sink: &Running<'_>) -> Option<String> {
    let element = sink.element;
    match &sink.publishes {
        _ if sink.is_plain() => Some(format!("`{element}` is a `plain` element, which takes no part in transactions")),
        Some(it) if it.is_on_own_kafka() => None,
        Some(_) => Some("it publishes outside the installation's Kafka, where no transaction reaches".to_owned()),
        None if sink.spec.delivery == Some(Delivery::ExactlyOnce) => None,
        None => Some(format!("what `{element}` has written cannot be taken back when a transaction fails")),
    }
}
