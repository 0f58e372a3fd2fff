//! Cuts the graph into stages, and decides which edges are repartitioned.
//!
//! Besides the steps, each topic of bare events has an *intake*: the place that reads it on behalf of the steps that
//! fuse with it, and of those that need its events repartitioned or exported.
//!
//! Each place has a depth, which grows along every edge that cannot stay in memory. Only places of one depth fuse,
//! so the stages form no cycle.

use std::collections::{BTreeMap, HashMap};

use penstock_model::resources::PodNeeds;
use serde::Serialize;

use super::{
    node::{Edge, Graph, Link, Node, PortId, Work, stands_alone},
    outputs::follow,
};
use crate::{CONNECTORS_IMAGE, STANDARD_IMAGE};

/// How a flow's events are spread over tasks: those that agree in `by` are in one task.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Partitioning {
    pub by: Vec<String>,
    pub scheme: Scheme,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum Scheme {
    Penstock,
    /// As the producer of a topic with so many partitions saw fit.
    Producer {
        topic: String,
        partitions: u32,
    },
}

/// What the optimiser asks of a cut, by node.
#[derive(Clone, Default)]
pub struct Arrangement<'a> {
    /// The steps that take the results of an equal, earlier one.
    pub twins: BTreeMap<usize, usize>,
    /// The steps that run at a site, and the streams that are read there.
    pub sites: BTreeMap<usize, &'a str>,
}

/// A step, or an intake.
#[derive(Clone)]
pub struct Place<'a> {
    pub node: usize,
    /// For an intake: the port whose topic it reads, and what that topic speaks.
    pub intake: Option<(PortId, Link)>,
    pub image: &'a str,
    pub tasks: u32,
    pub site: Option<&'a str>,
    /// The place whose results it takes, and whose inputs it shares.
    pub twin_of: Option<usize>,
    /// For each input of a step.
    pub arrivals: Vec<Arrival>,
    /// For each of a step's ports, or an intake's one.
    partitioning: Vec<Option<Partitioning>>,
    depth: usize,
}

#[derive(Clone)]
pub struct Arrival {
    pub from: usize,
    pub repartitioned: bool,
    /// An intake at a site hands it over on a topic of its own, without repartitioning it.
    pub relayed: bool,
    /// As the step gets it.
    pub partitioning: Option<Partitioning>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Fusion {
    Never,
    WherePossible,
    Everything,
}

pub struct Cut<'a> {
    /// Each after those that it reads.
    pub places: Vec<Place<'a>>,
    /// For each export, the place that writes it.
    pub exporters: Vec<usize>,
    /// For each place, an earlier one of its stage, or itself if it is the first.
    earlier: Vec<usize>,
    /// For each node that runs an element, its place.
    steps: HashMap<usize, usize>,
    intakes: HashMap<(PortId, Link), usize>,
    tasks: u32,
    fusion: Fusion,
    sites: BTreeMap<usize, &'a str>,
}

impl Arrival {
    /// Whether the edge has a topic to itself.
    pub fn has_own_topic(&self) -> bool {
        self.repartitioned || self.relayed
    }
}

impl<'a> Cut<'a> {
    pub fn new(graph: &Graph<'a>, tasks: u32, fusion: Fusion, arrangement: &Arrangement<'a>) -> Self {
        let (places, exporters, earlier, steps, intakes) = Default::default();
        let mut cut =
            Self { places, exporters, earlier, steps, intakes, tasks, fusion, sites: arrangement.sites.clone() };
        for (index, node) in graph.nodes.iter().enumerate() {
            if let Some(&first) = arrangement.twins.get(&index).and_then(|first| cut.steps.get(first)) {
                let place = cut.push(Place { node: index, twin_of: Some(first), ..cut.places[first].clone() });
                cut.steps.insert(index, place);
                cut.earlier[place] = first;
            } else if node.reading().is_none() {
                cut.add_step(graph, index);
            } else if fusion == Fusion::Everything {
                cut.source(graph, PortId { node: index, port: 0 }, &Link::Native);
            }
        }
        cut.exporters = graph.exports.iter().map(|export| cut.source(graph, export.from, &export.link)).collect();
        for place in 0..cut.places.len() {
            cut.earlier[place] = if fusion == Fusion::Everything { 0 } else { cut.earlier[cut.earlier[place]] };
        }
        cut
    }

    /// The first place of a place's stage.
    pub fn stage_of(&self, place: usize) -> usize {
        self.earlier[place]
    }

    /// Of the events of `port`, where they leave `place`.
    pub fn partitioning(&self, place: usize, port: PortId) -> Option<&Partitioning> {
        let place = &self.places[place];
        place.partitioning.get(if place.intake.is_some() { 0 } else { port.port })?.as_ref()
    }

    /// The place of the step that emits a port's events.
    pub fn step_place(&self, port: PortId) -> Option<usize> {
        self.steps.get(&port.node).copied()
    }

    fn push(&mut self, place: Place<'a>) -> usize {
        self.earlier.push(self.places.len());
        self.places.push(place);
        self.places.len() - 1
    }

    /// The place that has a port's events in memory.
    fn source(&mut self, graph: &Graph<'a>, port: PortId, link: &Link) -> usize {
        let node = &graph.nodes[port.node];
        let writer = self.step_place(port);
        if let Some(writer) =
            writer.filter(|_| *link == Link::Native || !node.running().is_some_and(|it| stands_alone(it.spec)))
        {
            return writer;
        }
        let key = (port, if writer.is_some() { link.clone() } else { Link::Native });
        if let Some(intake) = self.intakes.get(&key) {
            return *intake;
        }
        let (tasks, partitioning) = match writer {
            None => self.spread_of_stream(node),
            Some(_) if link.outside_kafka().is_some() => (1, None),
            Some(writer) => (self.places[writer].tasks, None),
        };
        let depth = writer.map_or(0, |writer| self.places[writer].depth + 1);
        let (intake, partitioning) = (Some(key.clone()), vec![partitioning]);
        let place = self.push(Place {
            node: port.node,
            intake,
            image: STANDARD_IMAGE,
            tasks,
            site: self.sites.get(&port.node).copied(),
            twin_of: None,
            arrivals: Vec::new(),
            partitioning,
            depth,
        });
        *self.intakes.entry(key).or_insert(place)
    }

    fn spread_of_stream(&self, node: &Node<'_>) -> (u32, Option<Partitioning>) {
        let Work::Stream(reading) = &node.work else { return (1, None) };
        let (spec, partitions) = (reading.spec, reading.partitions);
        if self.tasks == 1 || reading.ingest_topic.is_some() {
            return (1, None);
        }
        let (tasks, by, scheme) = match (&spec.export, &spec.grounding) {
            (Some(export), _) => (partitions, export.partitioned_by.clone(), Scheme::Penstock),
            (_, Some(it)) if it.partitioned_by_key => {
                (self.tasks, spec.key.clone(), Scheme::Producer { topic: it.topic.clone(), partitions })
            }
            _ => return (self.tasks, None),
        };
        (tasks, Some(Partitioning { by, scheme }).filter(|it| !it.by.is_empty()))
    }

    fn add_step(&mut self, graph: &Graph<'a>, index: usize) {
        let node = &graph.nodes[index];
        let Some(running) = node.running() else { return };
        let (spec, image) = (running.spec, running.image());
        // A Broker has no partitions to share out: each subscriber would get every event.
        let subscribes =
            node.inputs.iter().filter_map(|edge| edge.link.outside_kafka()).any(|it| running.connects_by(it));
        let sources: Vec<_> = node.inputs.iter().map(|edge| self.source(graph, edge.from, &edge.link)).collect();
        let is_grouped = node.inputs.iter().any(|edge| !edge.group_by.is_empty());
        let tasks = match sources.first() {
            _ if subscribes => 1,
            _ if is_grouped => self.tasks,
            Some(source) if !node.is_stateful() => self.places[*source].tasks,
            _ => 1,
        };
        let (mut arrivals, site) = (self.arrivals(node, &sources, tasks, is_grouped), self.sites.get(&index).copied());
        for arrival in arrivals.iter_mut().filter(|it| !it.repartitioned && !stands_alone(spec) && !subscribes) {
            let source = &self.places[arrival.from];
            arrival.relayed = source.intake.is_some() && source.site.is_some() && source.site != site;
        }
        let can_fuse = |(edge, arrival): (&Edge, &Arrival)| {
            let source = &self.places[arrival.from];
            self.fusion != Fusion::Never
                && !arrival.repartitioned
                && !stands_alone(spec)
                && !is_aloof(node)
                && (source.intake.is_some() || !is_aloof(&graph.nodes[source.node]))
                && (edge.link == Link::Native || source.intake.is_some())
                && (source.image, source.tasks, source.site) == (image, tasks, site)
        };
        let fuses: Vec<_> = node.inputs.iter().zip(&arrivals).map(can_fuse).collect();
        let depths = arrivals.iter().zip(&fuses).map(|(arrival, fuses)| {
            let source = &self.places[arrival.from];
            // A step can read an intake's topic by itself.
            source.depth + usize::from(!fuses && (source.intake.is_none() || arrival.has_own_topic()))
        });
        let depth = depths.max().unwrap_or(0);
        let fused = arrivals.iter().zip(&fuses).filter(|(it, fuses)| **fuses && self.places[it.from].depth == depth);
        let fused: Vec<_> = fused.map(|(arrival, _)| arrival.from).collect();

        // Another engine may shuffle events as it likes.
        let keeps_tasks = !stands_alone(spec) && !spec.is_native_only();
        let partitioning =
            (0..node.ports.len()).map(|port| leaving(node, port, &arrivals).filter(|_| keeps_tasks)).collect();
        let (intake, twin_of) = (None, None);
        let place =
            self.push(Place { node: index, intake, image, tasks, site, twin_of, arrivals, partitioning, depth });
        self.steps.insert(index, place);
        for other in fused {
            let (ours, theirs) = (self.first_of(place), self.first_of(other));
            self.earlier[ours.max(theirs)] = ours.min(theirs);
        }
    }

    fn first_of(&mut self, mut place: usize) -> usize {
        while self.earlier[place] != place {
            self.earlier[place] = self.earlier[self.earlier[place]];
            place = self.earlier[place];
        }
        place
    }

    fn arrivals(&self, node: &Node<'_>, sources: &[usize], tasks: u32, is_grouped: bool) -> Vec<Arrival> {
        let offered = |(edge, source): (&Edge, &usize)| {
            self.partitioning(*source, edge.from).filter(|_| tasks > 1 && self.places[*source].tasks == tasks)
        };
        let offered: Vec<_> = node.inputs.iter().zip(sources).map(offered).collect();
        let alignments: Vec<_> =
            node.inputs.iter().zip(&offered).map(|(edge, it)| it.and_then(|it| alignment(it, edge))).collect();
        // The keys of bare records are hashed in another way than Penstock's own.
        let is_bare_join = sources.len() > 1 && node.running().is_some_and(|running| stands_alone(running.spec));
        let is_aligned = !is_bare_join && alignments.iter().all(|it| it.is_some() && *it == alignments[0]);
        let arrival = |((edge, from), offered): ((&Edge, &usize), Option<&Partitioning>)| {
            let by = if edge.member.is_empty() { &edge.group_by } else { &edge.member };
            let wanted = Partitioning { by: by.clone(), scheme: Scheme::Penstock };
            let repartitioned = is_grouped && tasks > 1 && !is_aligned && (is_bare_join || offered != Some(&wanted));
            Arrival {
                from: *from,
                repartitioned,
                relayed: false,
                partitioning: if repartitioned { Some(wanted) } else { offered.cloned() },
            }
        };
        node.inputs.iter().zip(sources).zip(offered).map(arrival).collect()
    }
}

/// Whether a native step has a stage to itself. One that waits for a server must hold up no other, and a sink's
/// position in its topic is the id of its events. An engine of its own, or a pod that is made for it, serves one step.
pub fn is_aloof(node: &Node<'_>) -> bool {
    node.running().is_some_and(|running| {
        let spec = running.spec;
        running.image() == CONNECTORS_IMAGE
            || spec.listens.is_some()
            || spec.remote.is_some()
            || spec.is_native_only()
            || spec.pod != PodNeeds::default()
            || running.venue.cluster.is_some()
    })
}

/// If a partitioning keeps each of an edge's groups together: its scheme, and its fields' places in the group.
pub fn alignment<'p>(partitioning: &'p Partitioning, edge: &Edge) -> Option<(&'p Scheme, Vec<usize>)> {
    let places = partitioning.by.iter().map(|name| edge.group_by.iter().position(|field| field == name));
    let keeps_members = edge.member.is_empty() || partitioning.by.iter().all(|name| edge.member.contains(name));
    Some((&partitioning.scheme, places.collect::<Option<_>>().filter(|_| keeps_members)?))
}

fn leaving(node: &Node<'_>, port: usize, arrivals: &[Arrival]) -> Option<Partitioning> {
    let port = node.ports.get(port)?;
    node.inputs.iter().zip(arrivals).enumerate().find_map(|(input, (edge, arrival))| {
        let Partitioning { by, scheme } = arrival.partitioning.as_ref()?;
        let by = by.iter().map(|name| follow(&port.offer.fields, &port.origins, input, &edge.group_by, name));
        Some(Partitioning { by: by.collect::<Option<_>>()?, scheme: scheme.clone() })
    })
}
