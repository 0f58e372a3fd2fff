//! Works back from the sinks to find what is needed of each port.

use std::collections::{BTreeMap, BTreeSet};

use penstock_model::{
    invocation::{Origin, flow},
    schema::Field,
};

use super::node::{Graph, OUT, PortId, stands_alone};

/// What the steps behind a port need of it.
#[derive(Clone, Default)]
pub struct Needs {
    /// Full names, each of which stands for all that is inside it too.
    fields: BTreeSet<String>,
    /// A step goes by its members' clocks.
    pub member_clocks: bool,
    /// A step with state may read what derives from it, and must not count an event twice.
    pub feeds_state: bool,
    /// Somebody looks at the events of this very port.
    pub is_observed: bool,
}

pub struct Liveness {
    /// For each node and port.
    ports: Vec<Vec<Needs>>,
    /// For each node and input.
    edges: Vec<Vec<Needs>>,
}

impl Liveness {
    /// All fields of the `observed` steps and ports count as used. What is needed of one of `twins` is needed of the
    /// step that computes for it.
    pub fn of(graph: &Graph<'_>, observed: &[String], twins: &BTreeMap<usize, usize>) -> Self {
        let mut edges = vec![Vec::new(); graph.nodes.len()];
        let mut needs: Vec<_> = graph.nodes.iter().map(|node| vec![Needs::default(); node.ports.len()]).collect();
        for export in &graph.exports {
            let it = &mut needs[export.from.node][export.from.port];
            it.add_all(&graph.offer(export.from).fields);
            (it.member_clocks, it.feeds_state) = (true, true);
        }
        let emitters = graph.emitters();
        let emitter = |name: &str| emitters.get(name.strip_suffix(".out").unwrap_or(name)).copied();
        let relays = graph.relayed_flows();
        let relay = |name: &str| relays.get(name).or_else(|| relays.get(&flow(name, OUT))).map(String::as_str);
        let observed = observed.iter().map(|name| emitter(name).unwrap_or(name));
        let observed: BTreeSet<&str> = observed.map(|name| relay(name).unwrap_or(name)).collect();

        for (index, node) in graph.nodes.iter().enumerate().rev() {
            let (before, own) = needs.split_at_mut(index);
            let own = &mut own[0];
            let is_foreign = node.running().is_some_and(|it| !it.is_standard() || stands_alone(it.spec));
            for (port, (it, needs)) in node.ports.iter().zip(own.iter_mut()).enumerate() {
                let is_observed = !observed.is_empty()
                    && (observed.contains(&*graph.flow(PortId { node: index, port }))
                        || it.name == OUT && observed.contains(&*node.name));
                if is_observed {
                    needs.is_observed = true;
                    needs.add_all(&it.offer.fields);
                }
                let time = &it.offer.time;
                needs.member_clocks &= !time.member.is_empty();
                if node.running().is_none_or(|running| stands_alone(running.spec)) {
                    let member = time.member.iter().filter(|_| needs.member_clocks);
                    needs.fields.extend(time.field.iter().chain(member).cloned());
                }
            }
            if let Some(first) = twins.get(&index) {
                before[*first].iter_mut().zip(own).for_each(|(first, own)| first.join(own));
                continue;
            }
            let is_merging = node.is_merging();
            for (input, edge) in node.inputs.iter().enumerate() {
                let (needs, fields) = (&mut Needs::default(), &graph.offer(edge.from).fields);
                needs.fields.extend(edge.uses.iter().cloned());
                if node.is_sink() || is_foreign {
                    needs.add_all(fields);
                }
                for (port, after) in node.ports.iter().zip(own.iter()) {
                    let mut trace = Trace { input: if is_merging { 0 } else { input }, fields, after, before: needs };
                    trace.back(&port.offer.fields, &port.origins, "", false);
                }
                needs.member_clocks |= !edge.member.is_empty() || own.iter().any(|after| after.member_clocks);
                needs.feeds_state |= node.is_stateful() || own.iter().any(|after| after.feeds_state);
                before[edge.from.node][edge.from.port].join(needs);
                edges[index].push(std::mem::take(needs));
            }
        }
        Self { ports: needs, edges }
    }

    pub fn at(&self, id: PortId) -> &Needs {
        &self.ports[id.node][id.port]
    }

    /// What one step needs of an input. It must not be a twin.
    pub fn on(&self, node: usize, input: usize) -> &Needs {
        &self.edges[node][input]
    }
}

impl Needs {
    pub fn add<'n>(&mut self, names: impl IntoIterator<Item = &'n String>) {
        self.fields.extend(names.into_iter().cloned());
    }

    /// Whether the field of this full name is needed, by itself or as part of an object.
    pub fn includes(&self, name: &str) -> bool {
        self.fields.contains(name) || name.match_indices('.').any(|(end, _)| self.fields.contains(&name[..end]))
    }

    /// Whether nothing is needed of an outermost field.
    pub fn ignores(&self, field: &Field) -> bool {
        !self.fields.contains(&field.name) && self.inside(&format!("{}.", field.name)).next().is_none()
    }

    fn join(&mut self, other: &Self) {
        self.add(&other.fields);
        self.member_clocks |= other.member_clocks;
        self.feeds_state |= other.feeds_state;
    }

    fn add_all(&mut self, fields: &[Field]) {
        self.fields.extend(fields.iter().map(|field| field.name.clone()));
    }

    /// The needed names that start with `prefix`, without it.
    fn inside<'n>(&'n self, prefix: &'n str) -> impl Iterator<Item = &'n str> {
        self.fields.range(prefix.to_owned()..).map_while(move |name| name.strip_prefix(prefix))
    }

    /// The outermost fields of which nothing is needed.
    pub fn unused(&self, fields: &[Field], prefix: &str) -> Vec<String> {
        let mut unused = Vec::new();
        for field in fields {
            let name = format!("{prefix}{}", field.name);
            let prefix = format!("{name}.");
            if self.fields.contains(&name) {
                continue;
            }
            match field.fields.is_empty() || self.inside(&prefix).next().is_none() {
                true => unused.push(name),
                false => unused.extend(self.unused(&field.fields, &prefix)),
            }
        }
        unused
    }
}

/// Carries what is needed of a port back to one input.
struct Trace<'t> {
    input: usize,
    /// The input's.
    fields: &'t [Field],
    after: &'t Needs,
    before: &'t mut Needs,
}

impl Trace<'_> {
    /// `whole` says that an object around these fields is needed.
    fn back(&mut self, fields: &[Field], origins: &[Origin], prefix: &str, whole: bool) {
        for (field, origin) in fields.iter().zip(origins) {
            let name = format!("{prefix}{}", field.name);
            let whole = whole || self.after.fields.contains(&name);
            let prefix = name + ".";
            let inside = || self.after.inside(&prefix);
            match origin {
                Origin::Field { input, .. } | Origin::Event { input } if *input != self.input => {}
                Origin::Field { name, .. } if whole => self.before.fields.extend([name.clone()]),
                Origin::Field { .. } if field.fields.is_empty() => {}
                Origin::Field { name, .. } => self.before.fields.extend(inside().map(|rest| format!("{name}.{rest}"))),
                Origin::Event { .. } if whole => self.before.add_all(self.fields),
                Origin::Event { .. } => self.before.fields.extend(inside().map(str::to_owned)),
                Origin::Object(inner) | Origin::Within { fields: inner, .. } => {
                    self.back(&field.fields, inner, &prefix, whole)
                }
                Origin::Group(_) | Origin::Computed(_) => {}
            }
        }
    }
}
