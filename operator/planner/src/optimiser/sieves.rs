//! Works back from the sinks to find, for each edge, the conditions without which an event has no effect.
//!
//! None passes a step that sums events up, not even one on its groups: an edit that admits another group would find
//! half a window, and give wrong values. Behind a join, it only finds some pairs missing.

use std::collections::{BTreeMap, BTreeSet};

use penstock_model::{
    expression::{Expression, Operation},
    invocation::Origin,
    resources::Independent,
    schema::{self, FieldType},
};

use super::{conditions, cooperates};
use crate::passes::{
    liveness::Liveness,
    node::{Graph, Node, Port, PortId},
};

/// The most that one edge carries, which bounds the work here and for each event.
const CONDITIONS: usize = 16;

/// A condition on its way toward the source.
#[derive(Clone)]
pub struct Sieve {
    pub condition: Expression,
    /// The steps that state it.
    pub owners: BTreeSet<usize>,
    /// The steps with state that it has passed.
    pub stateful: BTreeSet<usize>,
}

pub struct Sieves {
    /// For each node and input. A twin has none, since it reads nothing itself.
    edges: Vec<Vec<Vec<Sieve>>>,
    /// Those that have gone on through a port's step, as they read behind it.
    passed: BTreeMap<PortId, Vec<Sieve>>,
}

impl Sieves {
    pub fn of(graph: &Graph<'_>, twins: &BTreeMap<usize, usize>, liveness: &Liveness) -> Self {
        // What all readers of a port have in common. One that nobody reads has no entry.
        let mut wanted = BTreeMap::<PortId, Vec<Sieve>>::new();
        let read = |wanted: &mut BTreeMap<_, _>, port: PortId, sieves: &[Sieve]| {
            let port = PortId { node: twins.get(&port.node).copied().unwrap_or(port.node), ..port };
            wanted.entry(port).and_modify(|all| meet(all, sieves)).or_insert_with(|| sieves.to_vec());
        };
        graph.exports.iter().for_each(|export| read(&mut wanted, export.from, &[]));
        let mut found = Self { edges: vec![Vec::new(); graph.nodes.len()], passed: BTreeMap::new() };
        for (index, node) in graph.nodes.iter().enumerate().rev() {
            let ports = (0..node.ports.len()).map(|port| PortId { node: index, port });
            for port in ports.clone().filter(|port| liveness.at(*port).is_observed) {
                read(&mut wanted, port, &[]);
            }
            if twins.contains_key(&index) {
                continue;
            }
            let behind: Vec<_> = ports.filter_map(|port| Some((port, wanted.remove(&port)?))).collect();
            found.cross(Crossing::new(graph, index), &behind);
            for (edge, sieves) in node.inputs.iter().zip(&found.edges[index]) {
                read(&mut wanted, edge.from, sieves);
            }
        }
        for (twin, first) in twins {
            for port in 0..graph.nodes[*twin].ports.len() {
                let passed = found.passed.get(&PortId { node: *first, port }).cloned();
                found.passed.extend(passed.map(|passed| (PortId { node: *twin, port }, passed)));
            }
        }
        found
    }

    pub fn on(&self, node: usize, input: usize) -> &[Sieve] {
        self.edges[node].get(input).map_or(&[], Vec::as_slice)
    }

    /// Whether the events of a port have been through this sieve already.
    pub fn has_passed(&self, port: PortId, sieve: &Sieve) -> bool {
        self.passed.get(&port).is_some_and(|passed| passed.iter().any(|it| it.is(sieve)))
    }

    /// Finds those of a step's inputs, from those of the ports that are read.
    fn cross(&mut self, step: Crossing<'_, '_>, behind: &[(PortId, Vec<Sieve>)]) {
        for (input, edge) in step.node.inputs.iter().enumerate() {
            let for_port = |(port, sieves): &(PortId, Vec<Sieve>)| {
                let own = step.selection().filter(|_| port.port == 0 && step.where_is_safe(input));
                let traced = sieves.iter().filter_map(|sieve| step.trace(port.port, input, sieve));
                step.stated(own.as_ref()).chain(traced).collect::<Vec<_>>()
            };
            let common = behind.iter().map(for_port).reduce(|mut all, other| {
                meet(&mut all, &other);
                all
            });
            let mut sieves = Vec::<Sieve>::new();
            for sieve in step.stated(edge.condition.as_ref()).chain(common.into_iter().flatten()) {
                match sieves.iter().position(|it| it.is(&sieve)) {
                    Some(known) => sieves[known].owners.extend(sieve.owners),
                    None if sieves.len() < CONDITIONS => sieves.push(sieve),
                    None => {}
                }
            }
            self.edges[step.index].push(sieves);
        }
        for (port, sieves) in behind {
            let is_taken = |sieve: &&Sieve| {
                let mut inputs = self.edges[step.index].iter().enumerate();
                inputs.any(|(input, taken)| {
                    step.trace(port.port, input, sieve).is_some_and(|traced| taken.iter().any(|it| it.is(&traced)))
                })
            };
            let passed = sieves.iter().filter(is_taken).cloned().collect();
            self.passed.insert(*port, passed);
        }
    }
}

impl Sieve {
    pub fn is(&self, other: &Self) -> bool {
        self.condition.program == other.condition.program
    }
}

/// Keeps those that the other reader has too.
pub fn meet(all: &mut Vec<Sieve>, other: &[Sieve]) {
    all.retain_mut(|sieve| {
        let Some(same) = other.iter().find(|it| it.is(sieve)) else { return false };
        sieve.owners.extend(&same.owners);
        sieve.stateful.extend(&same.stateful);
        true
    });
}

/// One step, and what may go ahead of it.
struct Crossing<'g, 'a> {
    graph: &'g Graph<'a>,
    index: usize,
    node: &'g Node<'a>,
    /// Any of its events can be left out, and its other results and its dead letters stay.
    is_passable: bool,
}

/// Where a field's value comes from.
enum Root {
    Field { input: usize, name: String },
    Group(usize),
}

impl<'g, 'a> Crossing<'g, 'a> {
    fn new(graph: &'g Graph<'a>, index: usize) -> Self {
        let node = &graph.nodes[index];
        let is_passable = node.running().filter(|_| cooperates(node)).is_some_and(|it| {
            it.spec.optimiser.independent == Some(Independent::Events) && !conditions::any_may_fail(&it.with)
        });
        Self { graph, index, node, is_passable }
    }

    fn selection(&self) -> Option<Expression> {
        let running = self.node.running().filter(|_| cooperates(self.node) && !self.node.is_stateful())?;
        conditions::selection(running.spec.optimiser.selects.as_ref()?, &running.with)
    }

    /// An event that the step's `where` fails on must get there, to become a dead letter.
    fn where_is_safe(&self, input: usize) -> bool {
        !self.node.inputs[input].condition.as_ref().is_some_and(conditions::may_fail)
    }

    fn stated(&self, condition: Option<&Expression>) -> impl Iterator<Item = Sieve> + use<> {
        let (parts, index) = (condition.map(conditions::conjuncts).unwrap_or_default(), self.index);
        let has_field = |part: &Expression| part.program.iter().any(|it| matches!(it, Operation::Field(_)));
        let sieve = move |condition| Sieve { condition, owners: [index].into(), stateful: BTreeSet::new() };
        parts.into_iter().filter(has_field).take(CONDITIONS).map(sieve)
    }

    /// Whether its results may become dead letters in a step that the sieve has passed: it goes by its members'
    /// clocks, and that one mixes them.
    fn may_be_late_for(&self, sieve: &Sieve) -> bool {
        let goes_by_members = |node: &Node<'_>| node.inputs.iter().any(|edge| !edge.member.is_empty());
        goes_by_members(self.node) && sieve.stateful.iter().any(|later| !goes_by_members(&self.graph.nodes[*later]))
    }

    /// A port's sieve as it reads on an input, if it holds there too.
    fn trace(&self, port: usize, input: usize, sieve: &Sieve) -> Option<Sieve> {
        if !self.is_passable || !self.where_is_safe(input) || self.may_be_late_for(sieve) {
            return None;
        }
        let port = &self.node.ports[port];
        let by_group = conditions::renamed(&sieve.condition, |name| self.key_part(port, input, name));
        let by_event = || conditions::renamed(&sieve.condition, |name| self.own_field(port, input, name));
        let mut traced = Sieve { condition: by_group.or_else(by_event)?, ..sieve.clone() };
        // One that only brings events into order keeps none for longer than a topic does.
        traced.stateful.extend((self.node.is_stateful() && !self.node.is_merging()).then_some(self.index));
        Some(traced)
    }

    /// The field of an input whose value a port's field has.
    fn own_field(&self, port: &Port, input: usize, name: &str) -> Option<String> {
        let Root::Field { input: from, name } = root(port, name)? else { return None };
        (from == input || self.node.is_merging()).then_some(name)
    }

    /// Likewise for a part of the group's key, which all inputs have.
    fn key_part(&self, port: &Port, input: usize, name: &str) -> Option<String> {
        // Zero and minus zero are one group, yet a condition can tell them apart.
        let (_, field) = schema::find(&port.offer.fields, name)?;
        let is_exact = !matches!(field.r#type, FieldType::Float | FieldType::Object | FieldType::List);
        let place = match root(port, name).filter(|_| is_exact)? {
            Root::Group(place) => place,
            Root::Field { input, name } => self.node.inputs.get(input)?.group_by.iter().position(|it| *it == name)?,
        };
        self.node.inputs[input].group_by.get(place).cloned()
    }
}

fn root(port: &Port, name: &str) -> Option<Root> {
    let (path, _) = schema::find(&port.offer.fields, name)?;
    let (mut fields, mut origins) = (&*port.offer.fields, port.origins.as_slice());
    let mut path = path.into_iter();
    loop {
        let at = path.next()?;
        let field = fields.get(at)?;
        let (input, outer) = match origins.get(at)? {
            Origin::Object(inner) | Origin::Within { fields: inner, .. } => {
                (fields, origins) = (&field.fields, inner);
                continue;
            }
            Origin::Group(place) if path.len() == 0 => return Some(Root::Group(*place)),
            Origin::Field { input, name } => (*input, Some(name.as_str())),
            // One that may be missing stands for no event at all.
            Origin::Event { input } if !field.optional && path.len() > 0 => (*input, None),
            _ => return None,
        };
        let (mut names, mut inside) = (Vec::from_iter(outer), field);
        for at in path {
            inside = inside.fields.get(at)?;
            names.push(&inside.name);
        }
        return Some(Root::Field { input, name: names.join(".") });
    }
}
