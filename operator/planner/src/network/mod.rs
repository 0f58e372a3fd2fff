//! A pipeline as an event processing network: all that a diagram shows, but not where.
//!
//! It goes by what is written, so sketches and pipelines with errors have one too. The planner's graph adds the
//! inserted steps and the types of events, as far as it gets.

mod contexts;
mod details;

use std::collections::{HashMap, HashSet};

use penstock_model::resources::{AgentKind, PipelineSpec, Step};

use crate::{
    Resource, ResourceId,
    context::Context,
    draft::Library,
    limits,
    passes::{
        graph::{Steps, sort},
        node::{Graph, OUT, PortId},
        offer::Offer,
        steps::Builder,
    },
};

/// Fields that stand for events without a type.
const NAMED_FIELDS: usize = 3;

#[derive(Clone, Debug, Default)]
pub struct Network {
    pub title: String,
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
}

#[derive(Clone, Debug, Default)]
pub struct Node {
    /// `None` for a context.
    pub kind: Option<AgentKind>,
    pub standing: Standing,
    pub title: String,
    /// Its element or stream.
    pub subtitle: String,
    pub details: Vec<(Detail, String)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    #[default]
    Written,
    Inserted,
    Sketched,
    Faulty,
}

/// What a line of a node's label is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    Pattern,
    Condition,
    Window,
    Setting,
    Context,
}

#[derive(Clone, Debug, Default)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    /// The class of its events; failing that, their stream or their fields. Empty where nothing is known.
    pub events: String,
    /// The ports at its ends, where there is a choice.
    pub ports: String,
    /// It carries no events, but says that a step depends on a context.
    pub is_control: bool,
}

struct Weaver<'w, 'a> {
    builder: &'w Builder<'a, 'a>,
    network: Network,
    /// The nodes of the written steps, by name.
    written: HashMap<&'w str, usize>,
    /// For each node of the graph, the written step that it is or that it follows.
    origins: Vec<&'w str>,
    /// The nodes of the inserted steps, by their places in the graph.
    inserted: HashMap<usize, usize>,
}

impl Library {
    pub fn network(&self, id: &ResourceId) -> Result<Network, String> {
        let resource = self.resources.get(id);
        let spec = resource.and_then(Resource::pipeline).or_else(|| resource?.draft.as_ref());
        let spec = spec.ok_or_else(|| format!("{id} cannot be read"))?;
        let spec = self.resources.lowered(id, spec, &self.options);
        match spec.steps.len() {
            0 => return Err(format!("{id} has no steps to draw")),
            1..=limits::DRAFT_STEPS => {}
            count => return Err(format!("{id} has {count} steps, and a diagram takes {}", limits::DRAFT_STEPS)),
        }
        let plain = contexts::without(&spec);
        let cx = Context::lenient(id, self.resources.knowledge(&id.namespace));
        let mut builder = Builder::new(cx, &self.resources, &self.options);
        let is_whole = builder.pipeline(&plain);
        builder.add_standbys(&plain, is_whole);

        let network = Network { title: spec.title.clone().unwrap_or_else(|| id.name.clone()), ..Network::default() };
        let (written, origins, inserted) = Default::default();
        let mut weaver = Weaver { builder: &builder, network, written, origins, inserted };
        weaver.weave(&spec);
        Ok(weaver.network)
    }
}

impl Network {
    fn push(&mut self, node: Node) -> usize {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    /// How many levels its edges span in all, which is what a layout's work goes by.
    pub fn span(&self) -> usize {
        let mut reads = vec![Vec::new(); self.nodes.len()];
        self.edges.iter().for_each(|edge| reads[edge.to].push(edge.from));
        let (order, mut levels) = (sort(&reads), vec![0_usize; reads.len()]);
        for node in order.sorted.into_iter().chain(order.stuck) {
            levels[node] = reads[node].iter().map(|source| levels[*source] + 1).max().unwrap_or(0);
        }
        self.edges.iter().map(|edge| levels[edge.to].abs_diff(levels[edge.from])).sum()
    }
}

impl<'w, 'a> Weaver<'w, 'a> {
    fn graph(&self) -> &'w Graph<'a> {
        &self.builder.graph
    }

    fn weave(&mut self, spec: &'w PipelineSpec) {
        let errors = self.builder.cx.diagnostics.iter().filter(|it| it.is_error());
        let faulty: HashSet<_> = errors.filter_map(|it| it.step.as_deref()).collect();
        for step in &spec.steps {
            let node = details::written(step, faulty.contains(step.name.as_str()), self.builder);
            let node = self.network.push(node);
            self.written.entry(&step.name).or_insert(node);
        }
        for node in &self.graph().nodes {
            let first = node.inputs.first().filter(|_| node.inserted);
            self.origins.push(first.map_or(&node.name, |first| self.origins[first.from.node]));
        }

        let steps = Steps::new(&spec.steps, &mut Context::new(self.builder.cx.resource, self.builder.cx.knowledge));
        let planned: HashMap<_, _> = self.graph().nodes.iter().enumerate().map(|(at, it)| (&it.name, at)).collect();
        let port_of = |(step, port): (usize, &str)| {
            let node = *planned.get(&spec.steps[step].name)?;
            Some(PortId { node, port: self.builder.graph.nodes[node].ports.iter().position(|it| it.name == port)? })
        };
        let (mut reads, mut emitter) = (Vec::new(), None);
        for (at, step) in spec.steps.iter().enumerate() {
            let kind = self.network.nodes[at].kind;
            // A sketched step looks past outputs, which emit nothing.
            let above = if step.sketched().is_some() { emitter } else { at.checked_sub(1) };
            let above = above.filter(|_| step.from.is_empty() && kind != Some(AgentKind::Input)).map(|it| (it, OUT));
            emitter = if kind == Some(AgentKind::Output) { emitter } else { Some(at) };
            let sources = step.from.iter().map(|reference| steps.find(reference)).chain(above.map(Some));
            let inputs = planned.get(&step.name).map_or(&[][..], |node| &self.graph().nodes[*node].inputs);
            for (slot, source) in sources.enumerate().filter_map(|(slot, source)| Some((slot, source?))) {
                let mediated = inputs.get(slot).map(|edge| edge.from);
                reads.push((source, port_of(source), mediated, at, self.input_name(step, slot)));
            }
        }
        for (export, source) in spec.exports.iter().filter_map(|it| Some((it, steps.find(&it.step)?))) {
            let mediated = self.graph().exports.iter().find(|it| it.name == export.r#as).map(|it| it.from);
            reads.push((source, port_of(source), mediated, self.network.push(details::exported(export)), None));
        }
        for ((from, port), own, mediated, to, input) in reads {
            match mediated.filter(|it| self.origins[it.node] == spec.steps[from].name) {
                Some(mediated) if self.graph().nodes[mediated.node].inserted => self.lead_in(mediated, to, input),
                _ => self.connect((from, port), own, to, input),
            }
        }
        self.add_contexts(spec);
    }

    fn input_name(&self, step: &Step, slot: usize) -> Option<&'a str> {
        let namespace = &self.builder.cx.resource.namespace;
        let inputs = &self.builder.resolver.resources.element(namespace, step.element.as_ref()?)?.element()?.inputs;
        inputs.get(slot).filter(|_| inputs.len() > 1).map(|input| input.name.as_str())
    }

    /// Connects an inserted step to its reader, and draws it with all the inserted steps before it.
    fn lead_in(&mut self, port: PortId, to: usize, input: Option<&str>) {
        let mut open = vec![(port, to, input)];
        while let Some((port, to, input)) = open.pop() {
            let node = &self.graph().nodes[port.node];
            let from = self.written.get(node.name.as_str()).or(self.inserted.get(&port.node)).copied();
            let from = from.unwrap_or_else(|| {
                let drawn = self.network.push(details::inserted(node));
                self.inserted.insert(port.node, drawn);
                open.extend(node.inputs.iter().rev().map(|edge| (edge.from, drawn, None)));
                drawn
            });
            self.connect((from, &self.graph().port(port).name), Some(port), to, input);
        }
    }

    fn connect(&mut self, (from, port): (usize, &str), planned: Option<PortId>, to: usize, input: Option<&str>) {
        let ends = [Some(port.to_owned()).filter(|_| port != OUT), input.map(|input| format!("as {input}"))];
        let ports = ends.into_iter().flatten().collect::<Vec<_>>().join(" ");
        let events = planned.map(|port| self.events(port)).unwrap_or_default();
        if self.network.nodes[from].kind != Some(AgentKind::Output) {
            self.network.edges.push(Edge { from, to, events, ports, is_control: false });
        }
    }

    fn class(&self, offer: &Offer) -> Option<String> {
        let (class, knowledge) = (offer.event_type.as_ref()?, self.builder.cx.knowledge);
        Some(knowledge.term(class).map_or(class.clone(), |class| knowledge.compact(&class)))
    }

    fn events(&self, port: PortId) -> String {
        let offer = self.graph().offer(port);
        if let Some(class) = self.class(offer) {
            return class;
        }
        let names = || offer.fields.iter().map(|field| field.name.as_str());
        let mut readings = self.graph().nodes.iter().filter_map(|node| node.reading());
        let stream = readings.find(|it| *offer.streams == [it.reference.as_str()]);
        match stream.filter(|stream| stream.fields.iter().map(|field| &field.name).eq(names())) {
            Some(stream) => stream.reference.clone(),
            None if offer.is_partial => String::new(),
            // What a step adds comes last, and says most.
            None => {
                let left_out = offer.fields.len().saturating_sub(NAMED_FIELDS);
                let shown: Vec<_> = (left_out > 0).then_some("…").into_iter().chain(names().skip(left_out)).collect();
                format!("{{{}}}", shown.join(", "))
            }
        }
    }
}
