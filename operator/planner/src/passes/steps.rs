//! Takes one step through the passes that look at a step: match, bind, mend, resolve, derive.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use penstock_model::{
    formats::Registry,
    invocation::Transport,
    resources::{ElementSpec, Kind, Step, With},
};

use super::{
    binding::{self, Incoming, WantedUnit},
    groundings::Speech,
    matching,
    mediators::Pending,
    merging,
    node::{Edge, Graph, Node, OUT, PortId, Publication, Running, Work, grouped_by, stands_alone},
    offer::Offer,
    outputs::Resolved,
    parameters::{self, Arg, Args, Given, Scope},
    resolve::{Element, Resolver},
    standbys::StandIns,
};
use crate::{
    Code, Options, Path, ResourceId, Resources,
    checks::{
        self,
        transport::{self, JSON, KAFKA},
    },
    context::Context,
    expression::{self, Wanted},
    limits,
};

/// A step to add.
pub struct Request<'r, 'a> {
    pub name: String,
    pub element: Element<'a>,
    pub with: &'r With,
    pub condition: Option<&'r str>,
    /// The step's `from`, by which separate inputs are named.
    pub from: &'r [String],
    /// Of the step; of the one that it serves, if it is inserted.
    pub path: &'r Path,
    pub replicas: u32,
    pub state_limit: u64,
    pub author: Author,
}

impl<'r, 'a> Request<'r, 'a> {
    /// With no condition, no names for its inputs, one replica and no limit of its own on state.
    pub fn new(name: String, element: Element<'a>, with: &'r With, path: &'r Path, author: Author) -> Self {
        Self { name, element, with, condition: None, from: &[], path, replicas: 1, state_limit: 0, author }
    }

    /// With this step's replicas and its limit on state.
    pub fn sized_as(self, step: &Step) -> Self {
        Self {
            replicas: step.replicas.unwrap_or(1),
            state_limit: checks::state_limit(step).unwrap_or_default(),
            ..self
        }
    }
}

/// Who asks for a step. Each may have only those after it insert more, so that mending ends.
#[derive(Clone, Copy, PartialEq)]
pub enum Author {
    User,
    Converting,
    Bridging,
}

pub struct Builder<'a, 'c> {
    pub graph: Graph<'a>,
    pub resolver: Resolver<'a>,
    pub cx: Context<'c>,
    pub may_mediate: bool,
    pub(super) in_one_process: bool,
    /// The bridge behind each port that has one.
    pub(super) bridges: HashMap<PortId, PortId>,
    pub(super) stand_ins: StandIns<'a>,
    /// The stream that an adapter feeds, whose fields its parameters see.
    pub(super) fed: Option<Incoming>,
    /// How many more fields the plan may list; `None` once it is too large.
    pub(super) room: Option<usize>,
}

impl<'a, 'c> Builder<'a, 'c> {
    pub fn new(cx: Context<'c>, resources: &'a Resources, options: &'a Options) -> Self {
        Self {
            graph: Graph::default(),
            resolver: Resolver::new(resources, options),
            cx,
            may_mediate: true,
            in_one_process: options.single_process.is_some(),
            bridges: HashMap::new(),
            stand_ins: StandIns::default(),
            fed: None,
            room: Some(limits::FIELDS_IN_PLAN),
        }
    }

    /// Another for the same pipeline, whose findings are its own.
    pub(super) fn sibling(&self) -> Self {
        Self::new(Context::new(self.cx.resource, self.cx.knowledge), self.resolver.resources, self.resolver.options)
    }

    /// Forgets the graph, but nothing that was found on the way.
    pub(super) fn start_over(&mut self, stand_ins: StandIns<'a>) {
        (self.graph, self.bridges) = Default::default();
        (self.stand_ins, self.room) = (stand_ins, Some(limits::FIELDS_IN_PLAN));
    }

    /// What the graph took to build, in the unit of [`limits::STANDBY_EFFORT`].
    pub(super) fn effort(&self) -> usize {
        self.graph.nodes.len() + (limits::FIELDS_IN_PLAN - self.room.unwrap_or(0)) / 100
    }

    /// A port as a `from` would name it.
    pub fn source_name(&self, id: PortId) -> String {
        if self.graph.port(id).name == OUT { self.graph.nodes[id.node].name.clone() } else { self.graph.flow(id) }
    }

    /// Adds a step that serves `step`, and shares its replicas and its limit. Its errors are at `path`.
    pub(super) fn insert_serving(
        &mut self,
        step: &Step,
        name: String,
        element: Element<'a>,
        with: &With,
        from: Option<&[PortId]>,
        path: &Path,
    ) -> Option<usize> {
        let request = Request::new(name, element, with, path, Author::Converting).sized_as(step);
        let edges = from.map(|from| from.iter().map(|&from| Pending { from, condition: None }).collect());
        self.expecting_standard(element.name, |builder| builder.add(&request, edges))
    }

    /// Adds a step that was written for a standard element. If the namespace has its own of that name, errors say so.
    pub(super) fn expecting_standard<T>(&mut self, element: &str, add: impl FnOnce(&mut Self) -> T) -> T {
        let reported = self.cx.diagnostics.len();
        let added = add(self);
        let own = ResourceId::new(Kind::PipelineElement, &self.cx.resource.namespace, element);
        if self.resolver.resources.get(&own).is_some() {
            for error in self.cx.diagnostics.iter_mut().skip(reported).filter(|it| it.is_error()) {
                let hint = format!("the namespace's own `{element}` hides the standard one; rename it");
                error.help = Some(error.help.take().map_or(hint.clone(), |help| format!("{help}; otherwise: {hint}")));
            }
        }
        added
    }

    /// Adds a step that has no errors. Without `edges` it is behind a broken one, and is only checked.
    pub fn add(&mut self, step: &Request<'_, 'a>, edges: Option<Vec<Pending>>) -> Option<usize> {
        let errors = self.cx.errors;
        let spec = step.element.spec;
        let given = Given::read(step.with, step.element, step.path.join("with"), &mut self.cx);
        let edges = edges.filter(|edges| {
            edges.iter().all(|edge| self.take_room(size(self.graph.offer(edge.from)), step.path).is_some())
        });
        if let Some(source) = step.condition.filter(|_| edges.is_none()) {
            self.cx.compiled(Err(expression::syntax_errors(source)), &step.path.join("where"));
        }
        let mut incoming = edges.as_ref().map(|edges| self.incoming(step, edges));
        let bindings = binding::bind(spec, &given, incoming.as_deref(), &mut self.cx);
        let edges = edges
            .zip(incoming.as_mut())
            .and_then(|(edges, incoming)| self.mend(step, edges, incoming, &bindings.units));
        let seen = self.fed.as_ref().map(std::slice::from_ref).or(incoming.as_deref());
        let args = parameters::resolve(spec, &given, &bindings, seen, &mut self.cx);
        let scope = Scope::new(&args);
        let publishes = self.publication(spec, &scope, &given.path);

        let (mut edges, incoming) = edges.zip(incoming)?;
        let is_faulty = self.cx.errors > errors || publishes.is_some() != spec.publishes.is_some();
        if is_faulty && !self.cx.is_lenient {
            return None;
        }
        group(spec, &args, &mut edges, &incoming);
        let resolved =
            Resolved { name: &step.name, spec, incoming: &incoming, edges: &edges, scope: &scope, path: step.path };
        let mut ports =
            if self.cx.is_lenient { resolved.sketch(&mut self.cx) } else { resolved.ports(&mut self.cx)? };
        if let Some(protocol) = edges.iter().find_map(|edge| edge.link.outside_kafka()) {
            let why = format!("step `{}` reads over `{protocol}`, where no transaction reaches", step.name);
            for port in &mut ports {
                port.offer.repeats.get_or_insert_with(|| why.as_str().into());
            }
        }
        let Request { element, replicas, state_limit, .. } = *step;
        let with = parameters::json(spec, &args);
        let running = Running {
            element: element.name,
            spec,
            with,
            state_limit,
            venue: Default::default(),
            publishes,
            feeds: None,
            declared: &[],
        };
        let inserted = step.author != Author::User;
        self.push(
            Node { name: step.name.clone(), inserted, replicas, work: Work::Element(running), inputs: edges, ports },
            step.path,
        )
    }

    pub fn push(&mut self, node: Node<'a>, path: &Path) -> Option<usize> {
        self.take_room(node.ports.iter().map(|port| size(&port.offer)).sum(), path)?;
        Some(self.graph.push(node))
    }

    pub fn has_room(&self) -> bool {
        self.room.is_some()
    }

    fn take_room(&mut self, fields: usize, path: &Path) -> Option<usize> {
        self.room = self.room?.checked_sub(fields);
        if self.room.is_none() {
            let message =
                format!("the steps up to here read and emit more than {} fields in all", limits::FIELDS_IN_PLAN);
            self.cx.invalid(path, message).advise("`project` away what later steps do not need");
        }
        self.room
    }

    fn incoming(&mut self, step: &Request<'_, '_>, edges: &[Pending]) -> Vec<Incoming> {
        let spec = step.element.spec;
        let incoming = |(index, edge): (usize, &Pending)| {
            let (source, offer) = (self.written_name(edge.from), self.graph.offer(edge.from).clone());
            if spec.has_separate_inputs() {
                return Incoming { port: separate_name(step.from.get(index), &source).to_owned(), source, offer };
            }
            let further =
                || spec.inputs.first().map(|input| format!("{}-{}", input.name, index + 1)).unwrap_or_default();
            let port = spec.inputs.get(index).map_or_else(further, |input| input.name.clone());
            Incoming { port, source, offer }
        };
        let incoming: Vec<_> = edges.iter().enumerate().map(incoming).collect();
        let mut seen = HashSet::new();
        for (index, it) in incoming.iter().enumerate().filter(|(_, it)| !seen.insert(&it.port)) {
            self.cx
                .error(
                    Code::DuplicateName,
                    &step.path.join("from").join(index),
                    format!("it reads `{}` twice", it.port),
                )
                .advise("list it once; its parameters can name an input as often as they need");
        }
        incoming
    }

    /// Matches each edge as a whole, and inserts what it needs. `incoming` then says what the step gets.
    fn mend(
        &mut self,
        step: &Request<'_, 'a>,
        pending: Vec<Pending>,
        incoming: &mut [Incoming],
        units: &[IndexMap<String, WantedUnit>],
    ) -> Option<Vec<Edge>> {
        let (spec, count) = (step.element.spec, pending.len());
        let mut edges = Vec::new();
        for (index, mut edge) in pending.into_iter().enumerate() {
            let (from, input) = (&incoming[index], spec.inputs.get(index).or(spec.inputs.first())?);
            let path = if count > 1 { step.path.join("from").join(index) } else { step.path.join("element") };
            for mismatch in matching::stream(input, &from.offer, step.condition, &from.source, self.cx.knowledge) {
                mismatch.report(format_args!("`{}`", step.element.name), &path, &mut self.cx);
            }
            if let Some(source) = step.condition {
                let compiled = from.offer.compile(source, Wanted::CONDITION, &self.cx);
                edge.condition =
                    self.cx.compiled(compiled, &step.path.join("where")).map(|it| (it.expression, it.uses));
            }
            let aligned;
            let units = match units.get(index) {
                Some(units) => units,
                None if input.separate => &IndexMap::new(),
                None => {
                    aligned = merging::align(&incoming[0], from, &path, &mut self.cx);
                    &aligned
                }
            };
            let label = if count > 1 { format!("{}:{}", step.name, from.port) } else { step.name.clone() };
            let edge = self.lead_in(edge, units, &label, step, &path);
            if let Some(edge) = edge {
                incoming[index].offer = self.graph.offer(edge.from).clone();
                edges.push(Edge { name: incoming[index].port.clone(), ..edge });
            }
        }
        (edges.len() == count).then_some(edges)
    }

    fn lead_in(
        &mut self,
        mut edge: Pending,
        units: &IndexMap<String, WantedUnit>,
        label: &str,
        step: &Request<'_, 'a>,
        path: &Path,
    ) -> Option<Edge> {
        if step.author == Author::User {
            edge = self.convert(edge, units, label, step)?;
            let cannot_filter = stands_alone(step.element.spec) || step.element.spec.is_native_only();
            if edge.condition.is_some() && cannot_filter && !self.in_one_process {
                edge = self.filter(edge, label, step)?;
            }
        }
        let (from, link) =
            self.connect(edge.from, &Speech::of_element(step.element.spec), step.author != Author::Bridging, path)?;
        let (condition, uses) = edge.condition.unzip();
        let uses = uses.unwrap_or_default();
        Some(Edge { name: String::new(), from, link, condition, uses, group_by: Vec::new(), member: Vec::new() })
    }

    fn publication(&mut self, spec: &ElementSpec, scope: &Scope<'_>, with: &Path) -> Option<Publication> {
        let publishes = spec.publishes.as_ref()?;
        let text = |reference: Option<&String>| reference.and_then(|it| Some((scope.text(it)?, with.join(it))));
        let (topic, format, broker) =
            (text(Some(&publishes.topic)), text(publishes.format.as_ref()), text(publishes.broker.as_ref()));
        let protocol = publishes.protocol.clone();
        if let Some((topic, path)) = &topic {
            transport::topic(topic, &protocol, path, Code::InvalidParameter, &mut self.cx);
            checks::published_topic(topic, &protocol, path, &mut self.cx);
            if protocol == KAFKA {
                transport::granted(topic, self.resolver.options, path, &mut self.cx);
            }
        } else if scope.first(&publishes.topic).is_none() {
            self.cx.error(Code::MissingParameter, with, format!("it needs `{}` in `with`", publishes.topic));
        }
        format.iter().for_each(|(format, path)| transport::format(format, path, Code::InvalidParameter, &mut self.cx));
        if let Some((broker, path)) = &broker {
            self.resolver.broker(broker, &protocol, path, &mut self.cx)?;
        }
        let format = format.map_or_else(|| JSON.to_owned(), |(format, _)| format);
        let registry = publishes.registry.as_ref().and_then(|reference| {
            let registry: Box<Registry> = serde_json::from_value(scope.first(reference)?.json()).ok()?;
            checks::formats::registry(&registry, &format, &with.join(reference), Code::InvalidParameter, &mut self.cx);
            Some(registry)
        });
        Some(Publication {
            transport: Transport { protocol, format, topic: topic?.0, registry, ..Transport::default() },
            broker: broker.map(|(broker, _)| broker),
            key: publishes.key.iter().flat_map(|key| scope.field_names(key)).collect(),
        })
    }
}

/// As `from` has it; or else the name of the step above, without that of any step which was inserted behind it.
fn separate_name<'n>(written: Option<&'n String>, source: &'n str) -> &'n str {
    match written {
        Some(name) => name.strip_suffix(".out").unwrap_or(name),
        None => source.split(':').next().unwrap_or(source),
    }
}

fn size(offer: &Offer) -> usize {
    checks::size(&offer.fields).unwrap_or(limits::FIELDS)
}

/// Notes on each edge what the step reads of it, how it groups its events, and whether it goes by members' clocks.
fn group(spec: &ElementSpec, args: &Args, edges: &mut [Edge], incoming: &[Incoming]) {
    let scope = Scope::new(args);
    for (index, edge) in edges.iter_mut().enumerate() {
        // All sources of an input that takes many are bound alike.
        let input = if index < spec.inputs.len() || spec.has_separate_inputs() { index } else { 0 };
        edge.uses.extend(args.values().flat_map(|arg| arg.uses(input)));
        let group = grouped_by(spec).into_iter().flat_map(|reference| scope.all(reference));
        edge.group_by = group.flat_map(|arg: &Arg| arg.uses(input)).collect();
    }
    let places = |(edge, from): (&Edge, &Incoming)| {
        let place = |name| edge.group_by.iter().position(|field| field == name);
        from.offer.time.member.iter().map(place).collect::<Option<Vec<_>>>()
    };
    let places: Vec<_> = edges.iter().zip(incoming).map(places).collect();
    if places.iter().all(|each| each.is_some() && *each == places[0]) {
        edges.iter_mut().zip(incoming).for_each(|(edge, from)| edge.member = from.offer.time.member.clone());
    }
}
