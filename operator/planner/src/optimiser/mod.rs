//! Makes a checked graph cheaper to run, and leaves its results as they are.
//!
//! No step is moved or removed, so names, topics and state stay. Conditions are copied toward the source as
//! [`sieves`], equal steps become [`twins`], and steps get [`sites`]. Once the graph is cut into stages, [`thinning`]
//! writes the sieves into them, and leaves out the fields that a topic's readers do not need. What topics lack for
//! that is kept in [`memory`], so that a later edit can warn of it.

pub mod conditions;
mod memory;
mod sieves;
mod sites;
mod thinning;
mod twins;

use std::collections::BTreeMap;

pub use memory::{Optimised, Pin};
use penstock_model::resources::{Automatic, OnStateChange, PipelineSpec};
use sieves::Sieves;
pub use sites::place_at;

use crate::{
    Move, MoveKind, Options, PipelinePlan, ResourceId, is_built_in,
    passes::{
        liveness::Liveness,
        node::{Graph, Node, stands_alone},
        stages::{Arrangement, Cut, Fusion},
    },
    wording::list,
};

/// What the optimiser has found in a graph.
pub struct Optimiser<'g, 'a> {
    graph: &'g Graph<'a>,
    pub arrangement: Arrangement<'a>,
    pub liveness: Liveness,
    sieves: Sieves,
    /// The run was not begun by a release without an optimiser.
    is_remembered: bool,
    /// Events and fields may be dropped early.
    may_thin: bool,
    /// State may be rebuilt from the topics that feed it, so they stay whole.
    keeps_history: bool,
}

impl<'g, 'a> Optimiser<'g, 'a> {
    pub fn new(
        graph: &'g Graph<'a>,
        (id, spec): (&ResourceId, &PipelineSpec),
        (tasks, fusion): (u32, Fusion),
        options: &Options,
    ) -> Self {
        let observed = options.single_process.as_ref().map_or(&[][..], |it| &it.observed);
        let pin = options.pinned_moves.get(id).filter(|pin| pin.run == u64::from(spec.run.unwrap_or(1)));
        let is_remembered = pin.is_none_or(|pin| pin.optimised.is_some());
        let is_on = spec.optimisation == Automatic::Auto;
        let may_thin = is_on && is_remembered;
        let keeps_history = spec.on_state_change == OnStateChange::Rebuild;

        let mut arrangement = Arrangement::default();
        if may_thin && spec.fusion == Automatic::Auto {
            let apart = Cut::new(graph, tasks, fusion, &arrangement);
            arrangement.twins = twins::find(graph, &apart, spec, pin.and_then(|pin| pin.optimised.as_ref()));
        }
        let liveness = Liveness::of(graph, observed, &arrangement.twins);
        let sieves = Sieves::of(graph, &arrangement.twins, &liveness);
        if is_on && options.single_process.is_none() {
            arrangement.sites = sites::find(graph, spec, &arrangement.twins, &sieves);
        }
        Self { graph, arrangement, liveness, sieves, is_remembered, may_thin, keeps_history }
    }

    /// Puts its findings into the plan that was laid out by them, and explains them.
    pub fn finish(&self, plan: &mut PipelinePlan) {
        let name = |node: &usize| self.graph.nodes[*node].name.clone();
        let twins: BTreeMap<_, _> = self.arrangement.twins.iter().map(|(twin, of)| (name(twin), name(of))).collect();
        for step in plan.stages.iter_mut().flat_map(|stage| &mut stage.invocation.steps) {
            step.same_as = twins.get(&step.name).cloned();
        }
        let mut memory = thinning::apply(self, plan);
        plan.moves.extend(twins.iter().map(|(twin, first)| Move {
            kind: MoveKind::Merge,
            step: twin.clone(),
            to: first.clone(),
            message: format!("does the same as `{first}` with the same events, so the two are computed once"),
        }));
        plan.moves.extend(self.arrangement.sites.iter().map(|(node, site)| {
            let does = if self.graph.nodes[*node].reading().is_some() { "is read" } else { "runs" };
            sites::explain(&name(node), does, site)
        }));
        plan.moves.sort_by_key(|it| it.kind);
        memory.twins = twins;
        plan.lineage.optimised = Some(memory).filter(|_| self.is_remembered);
    }

    fn names<'n>(&self, nodes: impl IntoIterator<Item = &'n usize>) -> String {
        list(nodes.into_iter().map(|node| &self.graph.nodes[*node].name), "and")
    }
}

/// Whether a step runs in an engine that knows of sieves and twins.
fn cooperates(node: &Node<'_>) -> bool {
    node.running().is_some_and(|it| {
        let is_current = is_built_in(&it.spec.image) || !it.has_first_contract() && it.spec.remote.is_none();
        is_current && !stands_alone(it.spec) && !it.spec.is_native_only()
    })
}
