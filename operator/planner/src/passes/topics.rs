//! Gives each edge between stages a topic, and each stage its input and output streams.

use std::collections::{BTreeMap, HashSet};

use indexmap::IndexMap;
use penstock_model::{
    invocation::{Delivery, InputStream, NATIVE_FORMAT, OutputStream, StartFrom, TimeRules, Transport, Watch},
    resources::{OutOfRange, TopicSettings},
};

use super::{
    Layout,
    brokers::Brokers,
    ferries::Ferry,
    node::{Edge, Link, PortId, Running, stands_alone},
    promises,
    stages::Arrival,
};
use crate::{Channel, Topic, TopicRole, checks::transport::KAFKA, names};

/// The streams of one stage.
#[derive(Default)]
pub struct Streams {
    pub name: String,
    /// By the flow that each starts.
    pub inputs: IndexMap<String, InputStream>,
    /// By flow and topic.
    pub outputs: IndexMap<(String, String), OutputStream>,
}

pub struct Wiring<'l, 'a> {
    pub(super) layout: &'l Layout<'l, 'a>,
    pub brokers: Brokers<'l>,
    /// By name.
    pub ferries: IndexMap<String, Ferry>,
    /// By the stage's first place.
    pub stages: BTreeMap<usize, Streams>,
    /// For each place that is a step, the flow that each input reads.
    pub flows: Vec<Vec<String>>,
    pub channels: Vec<Channel>,
    pub topics: BTreeMap<String, Topic>,
    positions: HashSet<String>,
}

impl<'l, 'a> Wiring<'l, 'a> {
    pub fn new(layout: &'l Layout<'l, 'a>, brokers: Brokers<'l>) -> Self {
        let Layout { graph, cut, .. } = layout;
        let (ferries, flows, channels, topics, positions) = Default::default();
        let stages = stage_names(layout);
        let mut wiring = Self { layout, brokers, ferries, stages, flows, channels, topics, positions };
        for (index, place) in cut.places.iter().enumerate() {
            let node = &graph.nodes[place.node];
            let flows = match (&place.intake, place.twin_of) {
                (None, Some(first)) => wiring.share_inputs(first, &node.name),
                (None, None) => {
                    node.inputs.iter().zip(&place.arrivals).map(|(edge, it)| wiring.edge(index, edge, it)).collect()
                }
                (Some((port, link)), _) => {
                    wiring.intake(index, *port, link);
                    Vec::new()
                }
            };
            wiring.flows.push(flows);
            if place.intake.is_none() {
                wiring.publication(index);
            }
        }
        for (export, place) in graph.exports.iter().zip(&cut.exporters).filter(|_| !layout.in_one_process()) {
            let topic = names::export_topic(layout.names.namespace, export.name);
            wiring.own(&topic, TopicRole::Export, cut.places[*place].tasks);
            let flow = wiring.flow_in(*place, export.from);
            wiring.write(
                *place,
                flow,
                export.from,
                transport(&Link::Native, topic),
                Vec::new(),
                cut.places[*place].tasks,
            );
        }
        wiring
    }

    /// Lists a topic that is created for this plan.
    pub fn own(&mut self, name: &str, role: TopicRole, partitions: u32) {
        let compacted = matches!(role, TopicRole::State | TopicRole::Position);
        let TopicSettings { retention, replication } = self.layout.settings.topics;
        let (name, retention) = (name.to_owned(), retention.filter(|_| !compacted));
        self.topics
            .insert(name.clone(), Topic { name, role, partitions, compacted, owned: true, retention, replication });
    }

    fn borrow(&mut self, name: &str, role: TopicRole, partitions: u32) {
        let (name, retention, replication) = (name.to_owned(), None, None);
        let topic =
            Topic { name: name.clone(), role, partitions, compacted: false, owned: false, retention, replication };
        self.topics.entry(name).or_insert(topic);
    }

    /// The topic of a port, in what a link speaks, as the parts of its name.
    fn parts<'p>(&self, port: PortId, link: &'p Link) -> Vec<&'p str>
    where
        'l: 'p,
    {
        let graph = self.layout.graph;
        let mut parts = vec![graph.nodes[port.node].name.as_str(), &graph.port(port).name];
        if let Link::Topic { protocol, format } = link
            && graph.nodes[port.node].reading().is_none()
        {
            parts.extend([protocol.as_str(), format]);
        }
        parts
    }

    /// The flow that a stage starts for the topic of a port.
    fn flow_from(&self, port: PortId, link: &'l Link) -> String {
        let flow = self.layout.graph.flow(port);
        self.parts(port, link).into_iter().skip(2).fold(flow, |flow, part| format!("{flow}:{part}"))
    }

    /// The flow on which a place has a port's events.
    fn flow_in(&self, place: usize, port: PortId) -> String {
        let intake = &self.layout.cut.places[place].intake;
        self.flow_from(port, intake.as_ref().map_or(&Link::Native, |(_, link)| link))
    }

    fn intake(&mut self, place: usize, port: PortId, link: &'l Link) {
        if self.stages.contains_key(&self.layout.cut.stage_of(place)) {
            self.read_port(place, port, link);
        }
    }

    /// Returns the flows that a place reads, for a twin of its step.
    fn share_inputs(&mut self, place: usize, twin: &str) -> Vec<String> {
        let first = &self.layout.graph.nodes[self.layout.cut.places[place].node].name;
        let shared = self.channels.iter().filter(|channel| channel.to == *first);
        let shared: Vec<_> = shared.map(|channel| Channel { to: twin.to_owned(), ..channel.clone() }).collect();
        self.channels.extend(shared);
        self.flows[place].clone()
    }

    /// Returns the flow that the step reads.
    fn edge(&mut self, place: usize, edge: &'l Edge, arrival: &Arrival) -> String {
        let Layout { graph, cut, names, .. } = self.layout;
        let (source, node) = (&cut.places[arrival.from], &graph.nodes[cut.places[place].node]);
        let is_fused = cut.stage_of(arrival.from) == cut.stage_of(place);
        let mut crossings = Vec::new();
        if source.intake.is_some() || !is_fused && !arrival.repartitioned {
            crossings.push(self.read_port(
                if arrival.has_own_topic() { arrival.from } else { place },
                edge.from,
                &edge.link,
            ));
        }
        let mut flow =
            if is_fused { self.flow_in(arrival.from, edge.from) } else { self.flow_from(edge.from, &edge.link) };
        if arrival.has_own_topic() {
            let key = arrival.partitioning.as_ref().filter(|_| arrival.repartitioned).map(|it| it.by.clone());
            let is_bare = node.running().is_some_and(|running| stands_alone(running.spec));
            let grounding = transport(
                if is_bare { &edge.link } else { &Link::Native },
                names.kafka(&["in", &node.name, &edge.name]),
            );
            let (tasks, written) = (cut.places[place].tasks, self.flow_in(arrival.from, edge.from));
            self.channel_topic(&grounding, tasks);
            self.write(arrival.from, written, edge.from, grounding.clone(), key.unwrap_or_default(), tasks);
            flow = format!("{}:{}", node.name, edge.name);
            let mut input = self.input(flow.clone(), edge.from, grounding.clone());
            if arrival.repartitioned {
                input.time.member.clone_from(&edge.member);
            }
            self.read(place, edge.from, input, vec!["in-position", &node.name, &edge.name]);
            crossings.push(grounding);
        }
        let (from, to) = (&graph.nodes[edge.from.node].name, &node.name);
        let channel = |Transport { protocol, format, topic, .. }| Channel {
            from: from.clone(),
            to: to.clone(),
            protocol,
            format,
            topic,
        };
        self.channels.extend(crossings.into_iter().map(channel));
        flow
    }

    /// Lets a place's stage read the topic of a port: a stream's, or one that the port's stage then writes. Returns
    /// that topic, though the stage may read where it lands.
    fn read_port(&mut self, place: usize, port: PortId, link: &'l Link) -> Transport {
        let Layout { graph, cut, settings, .. } = self.layout;
        let flow = self.flow_from(port, link);
        let reading = graph.nodes[port.node].reading();
        let channel = reading.map_or_else(|| self.channel_of(port, link), |reading| reading.transport.clone());
        if self.stages.get(&cut.stage_of(place)).is_some_and(|stage| stage.inputs.contains_key(&flow)) {
            return channel;
        }
        let connects = self.running_at(place).is_some_and(|reader| reader.connects_by(&channel.protocol));
        let parts = self.parts(port, link);
        let named = |role| [vec![role], parts.clone()].concat();
        let mut input = self.input(flow, port, channel.clone());
        if let Some(reading) = reading {
            input.grounding =
                if connects { self.brokers.for_stream(&channel, reading.broker) } else { reading.landed() };
            input.stream = Some(reading.reference.clone());
            input.fields = self.layout.in_full(&reading.fields);
            input.reject_out_of_range = reading.spec.out_of_range == OutOfRange::Reject;
            input.start_from = if reading.is_read_from_start { StartFrom::Earliest } else { settings.start_from };
            input.message = crate::checks::message_rules(reading.spec);
            let watch = |silent_after| Watch { member: reading.spec.key.clone(), silent_after };
            input.watch = reading.spec.silent_after().map(watch);
            if !connects {
                self.borrow(&input.grounding.topic, TopicRole::Input, reading.partitions);
            }
        } else if let Some(writer) = cut.step_place(port) {
            if channel.protocol == KAFKA {
                self.write_port(writer, port, link);
            } else {
                let remote = self.brokers.for_step(&channel, None);
                self.write_outside(writer, port, remote.clone(), &[]);
                input.grounding = if connects { remote } else { self.land_port(port, &remote) };
            }
        }
        self.read(place, port, input, named("position"));
        channel
    }

    fn running_at(&self, place: usize) -> Option<&'l Running<'a>> {
        let layout = self.layout;
        let place = &layout.cut.places[place];
        layout.graph.nodes[place.node].running().filter(|_| place.intake.is_none())
    }

    fn channel_of(&self, port: PortId, link: &Link) -> Transport {
        let topic = self.layout.names.kafka(&[vec!["out"], self.parts(port, link)].concat());
        transport(link, if link.outside_kafka().is_some() { names::outside_kafka(&topic) } else { topic })
    }

    /// Lets a step write its port to a topic of the installation's Kafka.
    pub(super) fn write_port(&mut self, writer: usize, port: PortId, link: &Link) -> Transport {
        let (channel, tasks) = (self.channel_of(port, link), self.layout.cut.places[writer].tasks);
        self.channel_topic(&channel, tasks);
        self.write(writer, self.layout.graph.flow(port), port, channel.clone(), Vec::new(), tasks);
        channel
    }

    /// Gets the events of a step's port to a Broker: from its own pod, or else through a ferry.
    fn write_outside(&mut self, writer: usize, port: PortId, target: Transport, key: &[String]) {
        let Some(running) = self.running_at(writer) else { return };
        if running.writes_by(&target.protocol) {
            return self.write(writer, self.layout.graph.flow(port), port, target, key.to_vec(), 0);
        }
        let bare = Link::Topic { protocol: KAFKA.to_owned(), format: target.format.clone() };
        self.publish(writer, port, if stands_alone(running.spec) { &bare } else { &Link::Native }, target, key);
    }

    fn channel_topic(&mut self, grounding: &Transport, partitions: u32) {
        if grounding.protocol == KAFKA {
            self.own(&grounding.topic, TopicRole::Channel, partitions);
        }
    }

    pub(super) fn input(&self, name: String, port: PortId, grounding: Transport) -> InputStream {
        let Layout { graph, liveness, .. } = self.layout;
        let (offer, needs) = (graph.offer(port), liveness.at(port));
        let member = if needs.member_clocks { offer.time.member.clone() } else { Vec::new() };
        InputStream {
            name,
            step: graph.nodes[port.node].name.clone(),
            grounding,
            fields: self.layout.in_full(&offer.fields),
            unused: needs.unused(&offer.fields, ""),
            time: TimeRules { member, ..offer.time.clone() },
            start_from: StartFrom::Earliest,
            ..InputStream::default()
        }
    }

    /// Only a second or later reader of a topic is named in its position topic, so that the first keeps its position
    /// whatever becomes of its stage.
    fn read(&mut self, place: usize, port: PortId, mut input: InputStream, parts: Vec<&str>) {
        let Layout { graph, cut, names, .. } = self.layout;
        // An image of the first contract would check nothing, and restart for being asked.
        if !self.running_at(place).is_some_and(Running::has_first_contract) {
            promises::hold_to(&mut input, graph, port);
        }
        let Some(stage) = self.stages.get_mut(&cut.stage_of(place)) else { return };
        let mut topic = names.kafka(&parts);
        if !self.positions.insert(topic.clone()) {
            topic = names.kafka(&[parts, vec![&stage.name]].concat());
        }
        input.position_topic.clone_from(&topic);
        stage.inputs.insert(input.name.clone(), input);
        self.own(&topic, TopicRole::Position, cut.places[place].tasks);
    }

    fn write(
        &mut self,
        place: usize,
        from: String,
        port: PortId,
        grounding: Transport,
        key: Vec<String>,
        partitions: u32,
    ) {
        let Layout { graph, cut, liveness, delivery, .. } = self.layout;
        let is_plain =
            cut.places[place].intake.is_none() && graph.nodes[port.node].running().is_some_and(|it| it.is_plain());
        let transactional = !is_plain
            && grounding.protocol == KAFKA
            && (*delivery == Delivery::ExactlyOnce || liveness.at(port).feeds_state);
        let partitions = if grounding.format == NATIVE_FORMAT { partitions } else { 0 };
        let Some(stage) = self.stages.get_mut(&cut.stage_of(place)) else { return };
        stage.outputs.entry((from.clone(), grounding.topic.clone())).or_insert_with(|| {
            let fields = self.layout.in_full(&graph.offer(port).fields);
            OutputStream { from, grounding, fields, key, partitions, transactional, ..OutputStream::default() }
        });
    }

    fn publication(&mut self, place: usize) {
        let Layout { graph, cut, options, .. } = self.layout;
        let port = PortId { node: cut.places[place].node, port: 0 };
        let node = &graph.nodes[port.node];
        let Some(running) = node.running().filter(|running| running.grounding().is_none()) else { return };
        let Some(it) = &running.publishes else { return };
        let topic = &it.transport.topic;
        if !node.is_sink() {
            self.own(topic, TopicRole::Ingest, 1);
        } else if !it.is_on_own_kafka() {
            let target = self.brokers.for_step(&it.transport, it.broker.as_deref());
            return self.write_outside(place, port, target, &it.key);
        } else {
            self.borrow(
                topic,
                TopicRole::Output,
                options.partitions.get(topic).copied().unwrap_or(cut.places[place].tasks),
            );
        }
        self.write(place, graph.flow(port), port, it.transport.clone(), it.key.clone(), 0);
    }
}

pub fn transport(link: &Link, topic: String) -> Transport {
    match link {
        Link::Native => {
            Transport { protocol: KAFKA.to_owned(), format: NATIVE_FORMAT.to_owned(), topic, ..Transport::default() }
        }
        Link::Topic { protocol, format } => {
            Transport { protocol: protocol.clone(), format: format.clone(), topic, ..Transport::default() }
        }
    }
}

/// The stages that have something to do, each named after its first step that the user wrote.
fn stage_names(layout: &Layout<'_, '_>) -> BTreeMap<usize, Streams> {
    let Layout { graph, cut, .. } = layout;
    let handed_over = cut.places.iter().flat_map(|place| &place.arrivals).filter(|arrival| arrival.has_own_topic());
    let relays: HashSet<usize> = handed_over.map(|arrival| arrival.from).chain(cut.exporters.iter().copied()).collect();
    let mut names = BTreeMap::<usize, (u8, String)>::new();
    for (index, place) in cut.places.iter().enumerate() {
        let node = &graph.nodes[place.node];
        let candidate = match &place.intake {
            None => (u8::from(node.inserted), node.name.clone()),
            Some(_) if !relays.contains(&index) => continue,
            Some((_, Link::Native)) => (2, node.name.clone()),
            Some((port, Link::Topic { protocol, format })) => (2, format!("{}:{protocol}:{format}", graph.flow(*port))),
        };
        let best = names.entry(cut.stage_of(index)).or_insert_with(|| candidate.clone());
        if candidate.0 < best.0 {
            *best = candidate;
        }
    }
    names.into_iter().map(|(stage, (_, name))| (stage, Streams { name, ..Streams::default() })).collect()
}
