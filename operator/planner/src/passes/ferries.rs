//! The stages that carry events between a Broker and the installation's Kafka, which is all that the engine speaks.
//! They run no step of the graph, so what a pipeline computes does not depend on them.

use penstock_model::{
    invocation::{FedStream, Origin, OutputStream, StepInput, StepInvocation, StepOutput, StepState, Transport},
    schema::Field,
};
use serde_json::{Value, json};

use super::{
    mediators::BRIDGE,
    node::{Link, OUT, PortId, Reading},
    promises,
    topics::{Streams, Wiring, transport},
};
use crate::{TopicRole, checks::transport::KAFKA, names};

/// The name of the step that subscribes to a stream, and the element of any that subscribes.
const INGEST: &str = "ingest";

pub struct Ferry {
    pub step: StepInvocation,
    pub streams: Streams,
    pub tasks: u32,
}

impl<'l> Wiring<'l, '_> {
    /// Lands a stream, for all its readers.
    pub fn land_stream(&mut self, reading: &Reading<'_>, feeds: FedStream) {
        // It decodes nothing, so it is not handed the registry's Secrets.
        let source = Transport { registry: None, ..self.brokers.for_stream(&reading.transport, reading.broker) };
        let landed = Transport { registry: None, ..reading.landed() };
        self.own(&landed.topic, TopicRole::Ingest, 1);
        self.land(INGEST.to_owned(), source, landed, self.layout.in_full(&reading.fields), feeds);
    }

    /// Lands what an element has put on a Broker, and returns where.
    pub(super) fn land_port(&mut self, port: PortId, source: &Transport) -> Transport {
        let (graph, Transport { protocol, format, .. }) = (self.layout.graph, source);
        let (step, port_name) = (&graph.nodes[port.node].name, &graph.port(port).name);
        let topic = self.layout.names.kafka(&["landed", step, port_name, protocol, format]);
        let landed = transport(&Link::Topic { protocol: KAFKA.to_owned(), format: format.clone() }, topic);
        self.own(&landed.topic, TopicRole::Channel, 1);
        let feeds = FedStream { format: format.clone(), ..FedStream::default() };
        let fields = self.layout.in_full(&graph.offer(port).fields);
        self.land(
            format!("{step}:{port_name}:from-{protocol}:{format}"),
            source.clone(),
            landed.clone(),
            fields,
            feeds,
        );
        landed
    }

    fn land(&mut self, name: String, source: Transport, landed: Transport, fields: Vec<Field>, feeds: FedStream) {
        let origins = (0..fields.len()).map(Origin::Computed).collect();
        let step = StepInvocation {
            name: name.clone(),
            element: INGEST.to_owned(),
            outputs: vec![StepOutput { name: OUT.to_owned(), fields: fields.clone(), origins }],
            // It outlasts an edit of topic or address, after which the former subscription is yet to be ended.
            state: Some(self.memory(&name, &json!([source.protocol]))),
            feeds: Some(feeds),
            grounding: Some(source),
            ..StepInvocation::default()
        };
        let from = penstock_model::invocation::flow(&name, OUT);
        let mut streams = Streams { name: name.clone(), ..Streams::default() };
        let output = OutputStream { from: from.clone(), grounding: landed, fields, ..OutputStream::default() };
        streams.outputs.insert((from, output.grounding.topic.clone()), output);
        self.ferries.entry(name).or_insert(Ferry { step, streams, tasks: 1 });
    }

    /// What an intake remembers. It starts empty when `basis` changes, so that may never be written another way.
    pub(super) fn memory(&mut self, step: &str, basis: &Value) -> StepState {
        let topic = self.layout.names.kafka(&["memory", step]);
        self.own(&topic, TopicRole::State, 1);
        StepState { topic, shape: names::digest_of(&[&basis.to_string()], 32), limit_bytes: 0 }
    }

    /// Publishes the events that `writer` puts on a topic in what `via` speaks.
    pub(super) fn publish(&mut self, writer: usize, port: PortId, via: &Link, target: Transport, key: &[String]) {
        let (graph, names, tasks) = (self.layout.graph, self.layout.names, self.layout.cut.places[writer].tasks);
        let (step, port_name) = (&graph.nodes[port.node].name, &graph.port(port).name);
        let (protocol, format) = (&target.protocol, &target.format);
        let name = format!("{step}:{port_name}:to-{protocol}:{format}");

        let grounding = self.write_port(writer, port, via);
        let mut input = self.input(graph.flow(port), port, grounding);
        input.unused.clear();
        input.position_topic = names.kafka(&["published", step, port_name, protocol, format]);
        self.own(&input.position_topic, TopicRole::Position, tasks);
        let step = StepInvocation {
            name: name.clone(),
            element: BRIDGE.to_owned(),
            with: (!key.is_empty()).then(|| ("key".to_owned(), json!(key))).into_iter().collect(),
            inputs: vec![StepInput {
                name: "in".to_owned(),
                from: input.name.clone(),
                fields: input.fields.clone(),
                streams: graph.offer(port).streams.to_vec(),
                ..StepInput::default()
            }],
            sink: true,
            grounding: Some(target),
            ..StepInvocation::default()
        };
        let mut streams = Streams { name: name.clone(), ..Streams::default() };
        promises::hold_to(&mut input, graph, port);
        streams.inputs.insert(input.name.clone(), input);
        self.ferries.entry(name).or_insert(Ferry { step, streams, tasks });
    }
}
