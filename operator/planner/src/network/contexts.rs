//! A node for each context, with an edge to each step that depends on it.

use std::collections::HashMap;

use penstock_model::resources::{AgentKind, NamedContext, PipelineSpec, Step};

use super::{Detail, Edge, Node, Weaver, details};
use crate::{Path, context::Context};

/// A context is drawn as what it means, and not as the steps that the planner inserts to carry it out.
pub fn without(spec: &PipelineSpec) -> PipelineSpec {
    let mut plain = spec.clone();
    (plain.contexts, plain.only_in, plain.only_outside) = Default::default();
    for step in &mut plain.steps {
        (step.only_in, step.only_outside, step.by_context) = Default::default();
    }
    plain
}

impl Weaver<'_, '_> {
    pub(super) fn add_contexts(&mut self, spec: &PipelineSpec) {
        let nodes: HashMap<_, _> = spec.contexts.iter().map(|it| (&it.name, self.add_context(it))).collect();
        for (to, step) in spec.steps.iter().enumerate() {
            let is_input = self.network.nodes[to].kind == Some(AgentKind::Input);
            let of_pipeline = [("all only in", &spec.only_in), ("all only outside", &spec.only_outside)];
            let own = [("only in", &step.only_in), ("only outside", &step.only_outside)];
            let variants = step.by_context.iter().map(|variant| ("differs in", &variant.context));
            for (how, names) in own.into_iter().chain(variants).chain(of_pipeline.into_iter().filter(|_| is_input)) {
                let edge =
                    |from: &usize| Edge { from: *from, to, ports: how.into(), is_control: true, ..Edge::default() };
                self.network.edges.extend(names.iter().filter_map(|name| nodes.get(name)).map(edge));
            }
        }
    }

    fn add_context(&mut self, context: &NamedContext) -> usize {
        let parts = [("schedule", &context.schedule), ("place", &context.place), ("state", &context.state)];
        let parts = parts.into_iter().filter_map(|(sort, with)| Some((sort, with.as_ref()?)));
        let subtitle = parts.clone().map(|(sort, _)| sort).collect::<Vec<_>>().join(" and ");
        let settings = parts.flat_map(|(_, with)| with).filter(|(key, _)| *key != NamedContext::STREAM);
        let details = settings.map(|(key, value)| (Detail::Setting, details::entry(key, value))).collect();
        let to = self.network.push(Node { title: context.name.clone(), subtitle, details, ..Node::default() });
        if let Some(stream) = context.stream() {
            let step = Step { name: stream.to_owned(), stream: Some(stream.to_owned()), ..Step::default() };
            let from = self.network.push(details::written(&step, false, self.builder));
            let mut unsaid = Context::new(self.builder.cx.resource, self.builder.cx.knowledge);
            let offer = self.builder.resolver.fresh().stream(stream, &Path::spec(), &mut unsaid);
            let events = offer.and_then(|(_, offer)| self.class(&offer)).unwrap_or_else(|| stream.to_owned());
            self.network.edges.push(Edge { from, to, events, ..Edge::default() });
        }
        to
    }
}
