//! Writes into the stages where events and fields are dropped, and notes what state and topics lack for that.

use std::collections::{BTreeSet, HashMap, HashSet};

use penstock_model::{
    invocation::{NATIVE_FORMAT, OutputStream},
    schema::Field,
};

use super::{
    Optimised, Optimiser, cooperates,
    memory::{of_condition, of_field},
    sieves::{Sieve, meet},
};
use crate::{
    Move, MoveKind, PipelinePlan, Stage, TopicRole,
    passes::node::PortId,
    wording::{counted, list},
};

/// A node, and one of its inputs.
type EdgeId = (usize, usize);

struct Thinning<'o, 'g, 'a> {
    optimiser: &'o Optimiser<'g, 'a>,
    /// By name.
    nodes: HashMap<&'g str, usize>,
    /// The sieves that an edge's topic has taken over.
    written: HashMap<EdgeId, Vec<Sieve>>,
    memory: Optimised,
    moves: Vec<Move>,
}

pub fn apply(optimiser: &Optimiser<'_, '_>, plan: &mut PipelinePlan) -> Optimised {
    let nodes = optimiser.graph.nodes.iter().enumerate().map(|(index, node)| (node.name.as_str(), index)).collect();
    let (written, memory, moves) = Default::default();
    let mut thinning = Thinning { optimiser, nodes, written, memory, moves };
    thinning.explain_streams();

    let channels: HashSet<_> =
        plan.topics.iter().filter(|topic| topic.role == TopicRole::Channel).map(|topic| &topic.name).collect();
    let readers = thinning.readers(&plan.stages);
    for stage in &mut plan.stages {
        for output in stage.invocation.outputs.iter_mut().filter(|it| it.grounding.format == NATIVE_FORMAT) {
            let topic = &output.grounding.topic;
            let Some(Some(edges)) = readers.get(topic).filter(|_| channels.contains(topic)) else { continue };
            // What another image writes is held against its fields, so it may leave none out.
            thinning.topic(output, edges, !stage.is_foreign);
        }
    }
    plan.stages.iter_mut().for_each(|stage| thinning.steps(stage));
    plan.moves.append(&mut thinning.moves);
    thinning.memory
}

impl Thinning<'_, '_, '_> {
    /// For each topic, the edges that it carries; `None` if anything else reads it.
    fn readers(&self, stages: &[Stage]) -> HashMap<String, Option<Vec<EdgeId>>> {
        let mut readers = HashMap::<String, Option<Vec<EdgeId>>>::new();
        for invocation in stages.iter().map(|stage| &stage.invocation) {
            let topics: HashMap<_, _> = invocation.inputs.iter().map(|it| (&it.name, &it.grounding.topic)).collect();
            let steps = invocation.steps.iter().filter(|step| step.same_as.is_none()).flat_map(|step| {
                let node = self.nodes.get(step.name.as_str());
                step.inputs.iter().enumerate().map(move |(at, input)| (&input.from, node.map(|node| (*node, at))))
            });
            for (flow, edge) in steps.chain(invocation.outputs.iter().map(|output| (&output.from, None))) {
                let Some(topic) = topics.get(flow) else { continue };
                let edges = readers.entry((*topic).clone()).or_insert(Some(Vec::new()));
                match edges.as_mut().zip(edge) {
                    Some((edges, edge)) => edges.push(edge),
                    None => *edges = None,
                }
            }
        }
        readers
    }

    fn source(&self, (node, input): EdgeId) -> PortId {
        self.optimiser.graph.nodes[node].inputs[input].from
    }

    fn topic(&mut self, output: &mut OutputStream, edges: &[EdgeId], is_own_image: bool) {
        let (Optimiser { sieves, liveness, may_thin, .. }, topic) = (self.optimiser, output.grounding.topic.clone());
        let Some((&(node, input), others)) = edges.split_first() else { return };
        let mut common = sieves.on(node, input).to_vec();
        others.iter().for_each(|(node, input)| meet(&mut common, sieves.on(*node, *input)));
        let is_unused = |field: &&Field| edges.iter().all(|(node, input)| liveness.on(*node, *input).ignores(field));
        let mut unused: Vec<_> = output.fields.iter().filter(is_unused).map(|field| field.name.clone()).collect();

        let spare = common.iter().map(|sieve| of_condition(0, &sieve.condition));
        let spare: BTreeSet<_> = spare.chain(unused.iter().map(|name| of_field(name))).collect();
        self.memory.note(&topic, if *may_thin { spare.clone() } else { BTreeSet::new() }, spare);
        if !may_thin || !is_own_image {
            return;
        }
        let (port, readers) = (self.source((node, input)), self.optimiser.names(edges.iter().map(|(node, _)| node)));
        let (source, way) = (self.flow(port), if output.key.is_empty() { "topic" } else { "repartition" });
        common.retain(|sieve| !sieves.has_passed(port, sieve));
        for sieve in &common {
            self.explain(sieve, &topic, &format!("to `{source}`, ahead of the {way} for {readers}"));
            output.sieve.push(sieve.condition.clone());
        }
        self.written.extend(edges.iter().map(|edge| (*edge, common.clone())));
        if self.optimiser.graph.nodes[port.node].reading().is_some() {
            // What no reader of a stream needs is null already.
            let never_read = output.fields.iter().filter(|field| liveness.at(port).ignores(field));
            let never_read: HashSet<_> = never_read.map(|field| &field.name).collect();
            unused.retain(|name| !never_read.contains(name));
        }
        if !unused.is_empty() {
            let message = format!("{} left out ahead of the {way} for {readers}", subject(&unused));
            let step = self.optimiser.graph.nodes[port.node].name.clone();
            self.moves.push(Move { kind: MoveKind::Projection, step, to: topic, message });
            output.unused = unused;
        }
    }

    fn steps(&mut self, stage: &mut Stage) {
        let Optimiser { graph, sieves, arrangement, may_thin, .. } = self.optimiser;
        for step in &mut stage.invocation.steps {
            let Some(&own) = self.nodes.get(step.name.as_str()) else { continue };
            let index = arrangement.twins.get(&own).copied().unwrap_or(own);
            let all = (0..step.inputs.len()).flat_map(|at| sieves.on(index, at).iter().map(move |sieve| (at, sieve)));
            if let Some(state) = &step.state {
                let digest = |(input, sieve): (usize, &Sieve)| of_condition(input, &sieve.condition);
                let passed = all.clone().filter(|(_, sieve)| *may_thin && sieve.stateful.contains(&index));
                self.memory.note(&state.topic, passed.map(digest).collect(), all.clone().map(digest).collect());
            }
            if !may_thin || index != own || !cooperates(&graph.nodes[index]) {
                continue;
            }
            for (input, sieve) in all.filter(|(_, sieve)| !sieve.owners.contains(&index)) {
                let port = self.source((index, input));
                let is_written = self.written.get(&(index, input)).is_some_and(|all| all.iter().any(|it| it.is(sieve)));
                if !is_written && !sieves.has_passed(port, sieve) {
                    self.explain(sieve, &step.name, &format!("to `{}`, ahead of `{}`", self.flow(port), step.name));
                    step.inputs[input].sieve.push(sieve.condition.clone());
                }
            }
        }
    }

    /// A field that nothing uses is never decoded. That is worth telling where a step would have stored it.
    fn explain_streams(&mut self) {
        let Optimiser { graph, liveness, may_thin, .. } = self.optimiser;
        for (index, node) in graph.nodes.iter().enumerate().filter(|_| *may_thin) {
            let (Some(reading), port) = (node.reading(), PortId { node: index, port: 0 }) else { continue };
            let unused = liveness.at(port).unused(&graph.offer(port).fields, "");
            if liveness.at(port).feeds_state && !unused.is_empty() {
                let message = format!("{} left out as the stream is read, since no step needs more", subject(&unused));
                let (step, to) = (node.name.clone(), reading.reference.clone());
                self.moves.push(Move { kind: MoveKind::Projection, step, to, message });
            }
        }
    }

    fn explain(&mut self, sieve: &Sieve, to: &str, place: &str) {
        let mut message = format!("`{}` is already applied {place}", sieve.condition.source);
        if !sieve.stateful.is_empty() {
            message += &format!(
                "; an edit of it counts as a change to the state of {}",
                self.optimiser.names(&sieve.stateful)
            );
        }
        for owner in &sieve.owners {
            let step = self.optimiser.graph.nodes[*owner].name.clone();
            self.moves.push(Move { kind: MoveKind::Filter, step, to: to.to_owned(), message: message.clone() });
        }
    }

    /// As a `from` names it.
    fn flow(&self, port: PortId) -> String {
        let flow = self.optimiser.graph.flow(port);
        flow.strip_suffix(".out").unwrap_or(&flow).to_owned()
    }
}

fn subject(fields: &[String]) -> String {
    match fields {
        [field] => format!("its field `{field}` is"),
        _ => format!("{} ({}) are", counted(fields.len(), "field"), list(fields, "and")),
    }
}
