//! What the pipelines that read a stream need of it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use penstock_model::{
    duration::Duration,
    resources::{Automatic, Emits, EventStreamSpec, Kind, PipelineSpec, Standby},
};

use crate::{
    Dependencies, Options, Resource, ResourceId, Resources,
    change::is_read_by,
    context::Context,
    passes::{
        liveness::{Liveness, Needs},
        lowering,
        node::{Edge, Graph, Node, PortId, Running},
        outputs::follow,
        steps::Builder,
    },
};

/// A step that reads the stream, and the first steps behind it that do more than reshape each event.
pub struct Reader {
    pub pipeline: ResourceId,
    pub needs: Needs,
    pub uses: Vec<Use>,
}

pub struct Use {
    pub step: String,
    pub wants: Wants,
    /// An event that only repeats the values which the pipeline reads can change what some step remembers.
    pub counts_repeats: bool,
}

#[derive(PartialEq)]
pub enum Wants {
    EveryEvent,
    /// Of a field of the stream, by more than this in its unit.
    Changes(String, Option<f64>),
    OneIn(Duration),
}

/// Whether a pipeline may read a stream, as far as its text tells.
pub fn may_read(pipeline: &Resource, id: &ResourceId, stream: &EventStreamSpec) -> bool {
    let mut steps = pipeline.pipeline().or(pipeline.draft.as_ref()).into_iter().flat_map(|spec| &spec.steps);
    let can_be_found = pipeline.id.namespace == id.namespace && stream.observes.is_some();
    is_read_by(id, pipeline) || can_be_found && steps.any(|step| step.standby == Some(Standby::Any))
}

pub struct Search<'s> {
    pub id: &'s ResourceId,
    pub stream: &'s EventStreamSpec,
    /// The fields that the adapter reads one by one.
    pub fields: &'s [String],
    pub resources: &'s Resources,
    pub options: Options,
    /// How many more steps may be looked at.
    pub effort: usize,
    /// All that the readers' needs depend on.
    pub dependencies: Dependencies,
}

impl Search<'_> {
    /// The error says why everything is needed.
    pub fn readers(&mut self) -> Result<Vec<Reader>, String> {
        let (id, stream, resources) = (self.id, self.stream, self.resources);
        let namespaces: BTreeSet<_> = stream.readers.iter().chain([&id.namespace]).collect();
        let pipelines = namespaces.into_iter().flat_map(|namespace| resources.of_kind(Kind::Pipeline, namespace));
        let mut readers = Vec::new();
        for pipeline in pipelines.filter(|pipeline| may_read(pipeline, id, stream)) {
            let found = pipeline.pipeline().ok_or("has errors").and_then(|spec| self.in_pipeline(&pipeline.id, spec));
            readers.extend(found.map_err(|why| format!("{} {why}", named(&pipeline.id, id)))?);
        }
        if readers.is_empty() { Err("no pipeline reads it yet".to_owned()) } else { Ok(readers) }
    }

    fn in_pipeline(&mut self, pipeline: &ResourceId, spec: &PipelineSpec) -> Result<Vec<Reader>, &'static str> {
        let lowered;
        let cx = Context::new(pipeline, self.resources.knowledge(&pipeline.namespace));
        let mut builder = Builder::new(cx, self.resources, &self.options);
        self.effort = self.effort.checked_sub(spec.steps.len() + 1).ok_or("and the other readers are too large")?;
        lowered = lowering::lower(spec, &mut builder);
        let is_whole = lowered.as_ref().is_some_and(|lowered| {
            let is_whole = builder.pipeline(&lowered.spec);
            builder.add_standbys(&lowered.spec, is_whole)
        });
        let Builder { graph, resolver, cx, .. } = builder;
        self.dependencies.resources.extend(resolver.dependencies.resources);
        self.dependencies.knowledge.extend(resolver.dependencies.knowledge);
        self.dependencies.knowledge.extend(cx.has_read_terms.then(|| pipeline.namespace.clone()));
        self.dependencies.all_streams |= resolver.dependencies.all_streams;
        if !is_whole || cx.errors > 0 {
            return Err("has errors");
        }
        let is_ours = |node: &Node<'_>| {
            node.reading().is_some_and(|it| ResourceId::of_stream(&pipeline.namespace, &it.reference) == *self.id)
        };
        let ours: Vec<_> = graph.nodes.iter().enumerate().filter(|(_, node)| is_ours(node)).collect();
        if spec.optimisation == Automatic::None && !ours.is_empty() {
            return Err("has `optimisation: none`");
        }
        let walk = Walk::new(&graph);
        let reader = |(node, _)| {
            let port = PortId { node, port: 0 };
            Reader {
                pipeline: pipeline.clone(),
                needs: walk.liveness.at(port).clone(),
                uses: walk.uses(port, self.fields),
            }
        };
        Ok(ours.into_iter().map(reader).collect())
    }
}

/// A pipeline, as the owner of a stream would call it.
pub fn named(pipeline: &ResourceId, stream: &ResourceId) -> String {
    let home = if pipeline.namespace == stream.namespace { String::new() } else { format!("{}/", pipeline.namespace) };
    format!("pipeline `{home}{}`", pipeline.name)
}

struct Walk<'g, 'a> {
    graph: &'g Graph<'a>,
    liveness: Liveness,
    /// For each port, the nodes that read it, and by which edge.
    edges: HashMap<PortId, Vec<(usize, &'g Edge)>>,
}

/// The name that each field of the stream has by now, and its own.
type Names = Vec<(String, String)>;

impl<'g, 'a> Walk<'g, 'a> {
    fn new(graph: &'g Graph<'a>) -> Self {
        let mut edges = HashMap::<_, Vec<_>>::new();
        for (index, node) in graph.nodes.iter().enumerate() {
            node.inputs.iter().for_each(|edge| edges.entry(edge.from).or_default().push((index, edge)));
        }
        Self { graph, liveness: Liveness::of(graph, &[], &BTreeMap::new()), edges }
    }

    fn is_exported(&self, port: PortId) -> bool {
        self.graph.exports.iter().any(|export| export.from == port)
    }

    fn uses(&self, start: PortId, fields: &[String]) -> Vec<Use> {
        let mut uses = Vec::new();
        let mut open: Vec<(PortId, Names)> = vec![(start, fields.iter().map(|it| (it.clone(), it.clone())).collect())];
        while let Some((port, names)) = open.pop() {
            if self.is_exported(port) {
                let step = self.graph.nodes[port.node].name.clone();
                uses.push(Use { step, wants: Wants::EveryEvent, counts_repeats: true });
            }
            for &(index, edge) in self.edges.get(&port).into_iter().flatten() {
                let node = &self.graph.nodes[index];
                if let ([only], true) = (node.ports.as_slice(), only_reshapes(node)) {
                    let renamed = |(now, own): &(String, String)| {
                        Some((follow(&only.offer.fields, &only.origins, 0, &[], now)?, own.clone()))
                    };
                    open.push((PortId { node: index, port: 0 }, names.iter().filter_map(renamed).collect()));
                    continue;
                }
                let wants = self.wants(index, edge, &names).unwrap_or(Wants::EveryEvent);
                let feeds_state =
                    (0..node.ports.len()).any(|port| self.liveness.at(PortId { node: index, port }).feeds_state);
                let counts_repeats = match wants {
                    Wants::Changes(..) => false,
                    Wants::OneIn(_) => feeds_state,
                    Wants::EveryEvent => {
                        feeds_state || node.is_stateful() || !node.running().is_some_and(|it| it.is_standard())
                    }
                };
                uses.push(Use { step: node.name.clone(), wants, counts_repeats });
            }
        }
        uses
    }

    /// What a step's description says that it amounts to, if this step is such a one.
    fn wants(&self, index: usize, edge: &Edge, names: &Names) -> Option<Wants> {
        let node = &self.graph.nodes[index];
        let running = node.running()?;
        let (amounts_to, with) = (&running.spec.amounts_to, &running.with);
        let mut others = (1..node.ports.len()).map(|port| PortId { node: index, port });
        if edge.condition.is_some()
            || !edge.group_by.is_empty()
            || node.inputs.len() != 1
            || others.any(|port| self.edges.contains_key(&port) || self.is_exported(port))
            || amounts_to.unless.iter().any(|name| with.contains_key(name))
        {
            return None;
        }
        let value = |reference: &Option<String>| with.get(reference.as_ref()?);
        if let Some(interval) = value(&amounts_to.sampling) {
            return Some(Wants::OneIn(interval.as_str()?.parse().ok()?));
        }
        let watched = value(&amounts_to.changes_of)?.as_str()?;
        let (_, field) = names.iter().find(|(now, _)| now == watched)?;
        // A band that is read from another field can narrow while the watched one stands still.
        let width = value(&amounts_to.deadband).map(|width| width.get("field").is_none().then(|| width.as_f64()));
        Some(Wants::Changes(field.clone(), width.unwrap_or(Some(None))?.filter(|width| *width > 0.0)))
    }
}

/// It makes one event of each, and remembers nothing.
fn only_reshapes(node: &Node<'_>) -> bool {
    let is_one_to_one = |it: &Running<'_>| it.spec.outputs.iter().all(|output| output.emits == Emits::One);
    node.running().is_some_and(|it| it.is_standard() && is_one_to_one(it))
        && !node.is_sink()
        && !node.is_stateful()
        && node.inputs.iter().all(|edge| edge.condition.is_none())
}
