//! Finds the steps that run where their events arise.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use penstock_model::resources::{PipelineSpec, Role, SITE_LABEL, Step, Toleration};

use super::sieves::Sieves;
use crate::{
    Move, MoveKind, PipelinePlan, Placement,
    passes::{
        node::{Graph, stands_alone},
        stages::is_aloof,
    },
};

/// The site of each step that reads only one site's events and reduces them, and of all that leads there.
pub fn find<'a>(
    graph: &Graph<'a>,
    spec: &PipelineSpec,
    twins: &BTreeMap<usize, usize>,
    sieves: &Sieves,
) -> BTreeMap<usize, &'a str> {
    let placed = spec.steps.iter().filter(|step| !step.node_selector.is_empty());
    let placed: HashSet<_> = placed.map(|step| &*step.name).collect();
    // A step's copy for a context has its selector too.
    let is_placed = |name: &str| placed.contains(name.split_once(Step::COPY).map_or(name, |(step, _)| step));
    let mut sites = BTreeMap::new();
    for (index, node) in graph.nodes.iter().enumerate().filter(|(_, node)| !is_placed(&node.name)) {
        let is_free = node.running().is_some_and(|it| it.spec.role == Role::Processor && !stands_alone(it.spec));
        let sources = node.inputs.iter().map(|edge| sites.get(&edge.from.node).copied());
        let common = sources.reduce(|one, other| one.filter(|_| one == other)).flatten();
        let own = node.reading().and_then(|reading| reading.spec.site.as_deref());
        sites.extend(own.or(common.filter(|_| is_free && !is_aloof(node))).map(|site| (index, site)));
    }

    let first = |node: usize| twins.get(&node).copied().unwrap_or(node);
    let mut useful = BTreeSet::new();
    for (index, node) in graph.nodes.iter().enumerate().rev() {
        let drops = |input: usize| !sieves.on(index, input).is_empty();
        let reduces = node.running().is_some_and(|it| it.spec.optimiser.reduces) || (0..node.inputs.len()).any(drops);
        useful.extend(reduces.then_some(first(index)));
        let stays = sites.contains_key(&index) && useful.contains(&first(index));
        // What a step elsewhere would drop is dropped before it leaves the site.
        let sources = node.inputs.iter().enumerate().filter(|(input, _)| stays || drops(*input));
        useful.extend(sources.map(|(_, edge)| first(edge.from.node)));
    }
    sites.retain(|node, _| useful.contains(&first(*node)));
    sites
}

/// Sends a stage's pods to a site's nodes, which may be tainted to keep others away.
pub fn place_at(site: &str, placement: &mut Placement) {
    placement.node_selector.insert(SITE_LABEL.to_owned(), site.to_owned());
    let (key, value) = (SITE_LABEL.to_owned(), Some(site.to_owned()));
    placement.tolerations.push(Toleration { key, value, ..Toleration::default() });
}

pub fn explain(step: &str, does: &str, site: &str) -> Move {
    let message = format!("{does} at the site `{site}`, on nodes with the label `{SITE_LABEL}={site}`");
    Move { kind: MoveKind::Site, step: step.to_owned(), to: site.to_owned(), message }
}

impl PipelinePlan {
    /// Sends the stage that feeds a stream to that stream's site.
    pub(crate) fn feed_at(&mut self, site: &str) {
        for stage in &mut self.stages {
            place_at(site, &mut stage.placement);
            self.moves.push(explain(&stage.name, "runs", site));
        }
    }
}
