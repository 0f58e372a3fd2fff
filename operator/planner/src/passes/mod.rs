//! The planner's passes.
//!
//! [`build`] puts the steps in order ([`graph`]) and takes each through [`resolve`], [`matching`], [`binding`],
//! [`mediators`], [`parameters`] and [`outputs`]. A graph without errors gains its [`standbys`], and is then laid out
//! by [`liveness`], [`stages`], [`topics`] with its [`ferries`], [`invocations`] and [`placement`].

pub mod binding;
mod brokers;
mod build;
pub mod contexts;
mod ferries;
pub mod graph;
pub mod groundings;
mod invocations;
pub mod liveness;
mod loops;
pub mod lowering;
pub mod matching;
pub mod mediators;
mod merging;
pub mod narrowing;
pub mod node;
mod obstacles;
pub mod offer;
mod outputs;
pub mod parameters;
mod placement;
mod promises;
pub mod resolve;
mod runtimes;
pub mod stages;
mod standbys;
pub mod steps;
pub mod summary;
mod topics;

use std::collections::BTreeMap;

use brokers::Brokers;
use liveness::Liveness;
use node::{Graph, Reading};
pub use parameters::{check_defaults, objection_to};
use penstock_model::{
    invocation::Delivery,
    resources::{Automatic, EventStreamSpec, Kind, PipelineSpec, TopicSettings},
    schema::Field,
};
use stages::{Cut, Fusion};
use steps::Builder;
use topics::Wiring;

use crate::{
    Diagnostic, Options, Outcome, Path, PipelinePlan, Resources, TopicRole,
    checks::{self, Settings},
    context::Context,
    knowledge::Knowledge,
    limits,
    lineage::{Lineage, StandbyStart},
    names::Names,
    optimiser::Optimiser,
};

pub fn plan_pipeline(spec: &PipelineSpec, cx: Context<'_>, resources: &Resources, options: &Options) -> Outcome {
    let id = cx.resource;
    let lowered;
    let mut builder = Builder::new(cx, resources, options);
    lowered = lowering::lower(spec, &mut builder);
    let Some(lowered) = &lowered else { return outcome(builder, None) };
    let mut outcome = plan_steps(&lowered.spec, builder);
    lowered.lead_back(&mut outcome.diagnostics, id);
    outcome
}

fn plan_steps<'a>(spec: &'a PipelineSpec, mut builder: Builder<'a, '_>) -> Outcome {
    let options = builder.resolver.options;
    if spec.steps.len() > limits::STEPS {
        let message =
            format!("it has {} steps, and the most that a pipeline can have is {}", spec.steps.len(), limits::STEPS);
        builder.cx.invalid(&Path::spec().join("steps"), message).advise("split it up, and join the parts by `exports`");
        return outcome(builder, None);
    }
    let settings = checks::pipeline(spec, options, &mut builder.cx);
    let preferred = brokers::preferred(&spec.brokers, &mut builder.resolver, &mut builder.cx);
    let is_whole = builder.pipeline(spec);
    let is_whole = builder.add_standbys(spec, is_whole);
    loops::warn(&builder.graph, spec, &mut builder.cx);
    let is_whole = is_whole && builder.cx.errors == 0;
    let mut plan = is_whole.then(|| lay_out(&mut builder, spec, &settings, preferred, None));
    if let Some(plan) = plan.as_mut().filter(|_| options.single_process.is_none()) {
        placement::place(&mut plan.stages, spec, &mut builder.cx);
    }
    outcome(builder, plan)
}

/// Checks a stream, and plans the stage that feeds it, if one does.
pub fn plan_stream(spec: &EventStreamSpec, cx: Context<'_>, resources: &Resources, options: &Options) -> Outcome {
    let mut builder = Builder::new(cx, resources, options);
    let is_sound = builder.resolver.check_stream(spec, &mut builder.cx).is_some();
    let is_whole = spec.adapter.as_ref().is_some_and(|adapter| builder.adapter(spec, adapter).is_some());
    // A source has no position to commit together with its events.
    let (delivery, topics) = (Delivery::AtLeastOnce, spec.topics);
    let pipeline = PipelineSpec { delivery, tasks: Some(1), topics, ..PipelineSpec::default() };
    let settings = checks::pipeline(&pipeline, options, &mut builder.cx);
    let id = builder.cx.resource;
    let reading = builder.resolver.fresh().reading(id, &id.name, spec);
    if spec.lifecycle.is_some() {
        let plan = is_sound.then(|| crate::lifecycle::plan(id, reading.transport.topic, settings.topics));
        return outcome(builder, plan);
    }
    if spec.topics != TopicSettings::default() && spec.adapter.is_none() && reading.ingest_topic.is_none() {
        builder.cx.invalid(&Path::spec().join("topics"), "it has `topics`, but its topic is not Penstock's").at_key =
            true;
    }
    // What Penstock cannot read is left to the elements that can.
    let landing = Some(&reading).filter(|reading| reading.ingest_topic.is_some() && reading.is_readable());
    let is_fed = is_sound && (is_whole || landing.is_some());
    let moves = if is_sound && is_whole { narrowing::narrow(&mut builder, spec) } else { Vec::new() };
    let mut plan = is_fed.then(|| lay_out(&mut builder, &pipeline, &settings, BTreeMap::new(), landing));
    if let Some(plan) = &mut plan {
        spec.site.iter().for_each(|site| plan.feed_at(site));
        plan.moves.extend(moves);
    }
    outcome(builder, plan)
}

fn outcome(builder: Builder<'_, '_>, plan: Option<PipelinePlan>) -> Outcome {
    let Builder { resolver, cx, .. } = builder;
    let mut dependencies = resolver.dependencies;
    dependencies.knowledge.extend(cx.has_read_terms.then(|| cx.resource.namespace.clone()));
    dependencies.lookups = cx.lookups;
    let step_of = |it: &Diagnostic| match it.path.0.as_slice() {
        [_, steps, index, ..] if steps == "steps" => index.parse::<usize>().ok(),
        _ => None,
    };
    let mut diagnostics = cx.diagnostics;
    diagnostics.sort_by_cached_key(step_of);
    Outcome { diagnostics, plan, dependencies }
}

/// A graph without errors, and all that decides how it runs.
pub struct Layout<'l, 'a> {
    graph: &'l Graph<'a>,
    cut: Cut<'a>,
    liveness: &'l Liveness,
    names: Names<'l>,
    knowledge: &'l Knowledge,
    options: &'l Options,
    settings: &'l Settings,
    delivery: Delivery,
}

impl Layout<'_, '_> {
    fn in_one_process(&self) -> bool {
        self.options.single_process.is_some()
    }

    /// Fields as an invocation graph has them, which knows no namespace's prefixes.
    fn in_full(&self, fields: &[Field]) -> Vec<Field> {
        offer::in_full(fields, self.knowledge)
    }
}

/// `preferred` are the pipeline's Brokers by protocol, and `landing` is a stream to subscribe to.
fn lay_out(
    builder: &mut Builder<'_, '_>,
    spec: &PipelineSpec,
    settings: &Settings,
    preferred: BTreeMap<&str, &str>,
    landing: Option<&Reading<'_>>,
) -> PipelinePlan {
    let (graph, id, options) = (&builder.graph, builder.cx.resource, builder.resolver.options);
    let partitions = || graph.nodes.iter().filter_map(|node| Some(node.reading()?.partitions)).max();
    let tasks = spec.tasks.or(options.pinned_tasks).or_else(partitions).unwrap_or(1).clamp(1, limits::TASKS);
    let (tasks, fusion) = match spec.fusion {
        _ if options.single_process.is_some() => (1, Fusion::Everything),
        Automatic::Auto => (tasks, Fusion::WherePossible),
        Automatic::None => (tasks, Fusion::Never),
    };
    let optimiser = Optimiser::new(graph, (id, spec), (tasks, fusion), options);
    let layout = Layout {
        graph,
        cut: Cut::new(graph, tasks, fusion, &optimiser.arrangement),
        liveness: &optimiser.liveness,
        names: Names { namespace: &id.namespace, owner: &id.name, is_stream: id.kind == Kind::EventStream },
        knowledge: builder.cx.knowledge,
        options,
        settings,
        delivery: spec.delivery,
    };
    let dead_letter_topic = layout.names.kafka(&["dead-letters"]);
    let mut wiring = Wiring::new(&layout, Brokers::new(builder.resolver.resources, &id.namespace, preferred));
    if let Some(reading) = landing {
        wiring.land_stream(reading, build::fed_stream(reading.spec, &reading.transport.format));
    }
    wiring.own(&dead_letter_topic, TopicRole::DeadLetters, 1);
    let (stages, states) = invocations::stages(&layout, &mut wiring, &dead_letter_topic);
    let standbys = graph.standbys.iter().flat_map(|it| it.streams.iter().skip(1));
    let standbys = standbys.map(|it| StandbyStart { step: it.step.clone(), since: None }).collect();
    let Brokers { was_searched, missing, unclear, .. } = wiring.brokers;
    builder.resolver.dependencies.all_brokers |= was_searched;
    let mut obstacles = obstacles::find(&layout, &stages);
    obstacles.extend(unclear);
    let waits_for_broker = obstacles.is_empty() && !missing.is_empty();
    obstacles.extend(missing);
    let mut plan = PipelinePlan {
        name: id.name.clone(),
        namespace: id.namespace.clone(),
        run: settings.run,
        tasks,
        suspend: spec.suspend,
        has_query: spec.query.is_some(),
        steps: summary::steps(graph),
        cannot_run: obstacles.into_iter().collect(),
        waits_for_broker,
        stages,
        channels: wiring.channels,
        topics: wiring.topics.into_values().collect(),
        dead_letter_topic,
        exports: summary::exports(&layout),
        sinks: summary::guarantees(graph, spec.delivery),
        standbys: graph.standbys.clone(),
        moves: Vec::new(),
        lineage: Lineage { standbys, states, optimised: None },
    };
    if id.kind == Kind::Pipeline {
        optimiser.finish(&mut plan);
    }
    plan
}
