//! Writes into the stages where events and fields are dropped, and notes what topics lack for that.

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
    if optimiser.may_thin {
        plan.stages.iter_mut().for_each(|stage| thinning.steps(stage));
        plan.moves.extend(thinning.explain_streams());
    }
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
        let Optimiser { graph, sieves, liveness, may_thin, keeps_history, .. } = self.optimiser;
        let Some((&(node, input), others)) = edges.split_first() else { return };
        let (topic, port) = (output.grounding.topic.clone(), self.source((node, input)));
        let mut common = sieves.on(node, input).to_vec();
        others.iter().for_each(|(node, input)| meet(&mut common, sieves.on(*node, *input)));
        let needs: Vec<_> = edges.iter().map(|(node, input)| liveness.on(*node, *input)).collect();
        // What no reader of a stream needs is null already.
        let is_never_read = |it: &&Field| graph.nodes[port.node].reading().is_some() && liveness.at(port).ignores(it);
        let unneeded = output.fields.iter().filter(|field| needs.iter().all(|it| it.ignores(field)));
        let (never_read, unused): (Vec<_>, Vec<_>) = unneeded.partition(is_never_read);

        let digests = |fields: &[&Field]| BTreeSet::from_iter(fields.iter().map(|field| of_field(&field.name)));
        let mut spare = &digests(&never_read) | &digests(&unused);
        spare.extend(common.iter().map(|sieve| of_condition(&sieve.condition)));
        let stays_whole = !may_thin || !is_own_image || *keeps_history && needs.iter().any(|it| it.feeds_state);
        if stays_whole {
            // A condition that went further up keeps its events from this topic too.
            let passed = common.iter().filter(|sieve| *may_thin && sieves.has_passed(port, sieve));
            let withheld = passed.map(|sieve| of_condition(&sieve.condition)).chain(digests(&never_read));
            return self.memory.note(&topic, withheld.collect(), spare);
        }
        self.memory.note(&topic, spare.clone(), spare);

        let readers = self.optimiser.names(edges.iter().map(|(node, _)| node));
        let (source, way) = (self.flow(port), if output.key.is_empty() { "topic" } else { "repartition" });
        output.unused = unused.into_iter().map(|field| field.name.clone()).collect();
        common.retain(|sieve| !sieves.has_passed(port, sieve));
        for sieve in &common {
            self.explain(sieve, &topic, &format!("to `{source}`, ahead of the {way} for {readers}"));
            output.sieve.push(sieve.condition.clone());
        }
        self.written.extend(edges.iter().map(|edge| (*edge, common.clone())));
        if !output.unused.is_empty() {
            let message = format!("{} left out ahead of the {way} for {readers}", subject(&output.unused));
            let step = graph.nodes[port.node].name.clone();
            self.moves.push(Move { kind: MoveKind::Projection, step, to: topic, message });
        }
    }

    fn steps(&mut self, stage: &mut Stage) {
        let Optimiser { graph, sieves, .. } = self.optimiser;
        for step in stage.invocation.steps.iter_mut().filter(|step| step.same_as.is_none()) {
            let Some(&index) = self.nodes.get(step.name.as_str()).filter(|it| cooperates(&graph.nodes[**it])) else {
                continue;
            };
            let all = (0..step.inputs.len()).flat_map(|at| sieves.on(index, at).iter().map(move |sieve| (at, sieve)));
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
    fn explain_streams(&self) -> impl Iterator<Item = Move> {
        let Optimiser { graph, liveness, .. } = self.optimiser;
        graph.nodes.iter().enumerate().filter_map(move |(index, node)| {
            let (reading, port) = (node.reading()?, PortId { node: index, port: 0 });
            let unused = liveness.at(port).unused(&graph.offer(port).fields, "");
            (liveness.at(port).feeds_state && !unused.is_empty()).then(|| Move {
                kind: MoveKind::Projection,
                step: node.name.clone(),
                to: reading.reference.clone(),
                message: format!("{} left out as the stream is read, since no step needs more", subject(&unused)),
            })
        })
    }

    fn explain(&mut self, sieve: &Sieve, to: &str, place: &str) {
        let mut message = format!("`{}` is already applied {place}", sieve.condition.source);
        if !sieve.stateful.is_empty() {
            let steps = self.optimiser.names(&sieve.stateful);
            message += &format!("; an edit of it holds only for events that reach {steps} afterwards");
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
