//! Finds the streams that can stand in for a stream step's own.
//!
//! The graph is first built without them, which tells what the pipeline uses. Each candidate's fields are paired with
//! those ([`pairing`]), and the graph is built on trial with the candidate's qualities. Last, it is built with the
//! steps that bring the chosen ones in ([`chain`]).

mod chain;
mod merit;
mod pairing;

use std::collections::{HashMap, HashSet};

use pairing::{Pair, Wanted};
use penstock_model::resources::{EventStreamSpec, Kind, PipelineSpec, Standby};

use super::{
    brokers::Brokers,
    graph::step_path,
    liveness::Liveness,
    node::{PortId, Reading},
    offer::Offer,
    steps::Builder,
};
use crate::{Code, Diagnostic, Path, ResourceId, context::Context, knowledge::Term, limits, wording::list};

/// A standby that meets the pipeline's needs.
pub struct Fit<'a> {
    reading: Reading<'a>,
    offer: Offer,
    pairs: Vec<Pair>,
    /// What it offers once it is mended.
    form: Offer,
}

/// What takes the place of plain stream steps in one building of the graph, by their names.
#[derive(Default)]
pub struct StandIns<'a> {
    pub chosen: HashMap<String, Vec<Fit<'a>>>,
    pub on_trial: Option<(String, Offer)>,
}

struct Search<'s, 'a, 'c> {
    builder: &'s mut Builder<'a, 'c>,
    spec: &'a PipelineSpec,
    /// What is left of [`limits::STANDBY_EFFORT`].
    effort: usize,
}

impl<'a> Builder<'a, '_> {
    /// Builds the graph again with its standbys, if it has any. Returns whether it is whole.
    pub fn add_standbys(&mut self, spec: &'a PipelineSpec, is_whole: bool) -> bool {
        let asking = spec.steps.iter().enumerate().filter(|(_, step)| step.stream.is_some());
        let asking: Vec<_> = asking.filter_map(|(index, step)| Some((index, step, step.standby.as_ref()?))).collect();
        let is_sound = is_whole && self.cx.errors == 0;
        let liveness = (is_sound && !asking.is_empty()).then(|| Liveness::of(&self.graph, &[], &Default::default()));
        let mut chosen = HashMap::new();
        let mut search = Search { builder: self, spec, effort: limits::STANDBY_EFFORT };
        for (index, step, standby) in asking {
            let path = step_path(index).join("standby");
            search.builder.cx.step = Some(step.name.clone());
            let wanted = liveness.as_ref().and_then(|liveness| search.wanted(&step.name, liveness, &path));
            let fits = match standby {
                Standby::Listed(streams) => search.listed(streams, wanted.as_ref(), &path),
                Standby::Any => search.any(wanted.as_ref(), &path),
            };
            chosen.extend(fits.map(|fits| (step.name.clone(), fits)));
        }
        self.cx.step = None;
        chosen.retain(|_, fits: &mut Vec<_>| !fits.is_empty());
        if self.cx.errors > 0 || chosen.is_empty() {
            return is_whole;
        }
        self.start_over(StandIns { chosen, on_trial: None });
        let known = self.cx.diagnostics.len();
        let is_whole = self.pipeline(spec);
        // Its warnings were given the first time.
        let again = self.cx.diagnostics.split_off(known);
        self.cx.diagnostics.extend(again.into_iter().filter(Diagnostic::is_error));
        is_whole
    }
}

impl<'a> Search<'_, 'a, '_> {
    fn wanted(&mut self, step: &str, liveness: &Liveness, path: &Path) -> Option<Wanted<'a>> {
        let Builder { graph, cx, .. } = &mut *self.builder;
        let port = PortId { node: graph.nodes.iter().position(|node| node.name == step)?, port: 0 };
        let (reading, offer) = (graph.nodes[port.node].reading()?.clone(), graph.offer(port).clone());
        cx.has_read_terms = true;
        if offer.time.idle_after.is_none() {
            let message = format!(
                "stream `{}` has `idleAfter: never`, so its silence would hold up its standbys",
                reading.reference
            );
            cx.error(Code::StandbyMismatch, path, message).advise("give its `time.idleAfter` a duration");
            return None;
        }
        Some(Wanted::new(step, reading, offer, liveness.at(port)))
    }

    /// Without `wanted`, the pipeline is broken, and the streams are only looked up.
    fn listed(&mut self, streams: &[String], wanted: Option<&Wanted<'a>>, path: &Path) -> Option<Vec<Fit<'a>>> {
        let mut fits = Vec::new();
        for (index, reference) in streams.iter().enumerate().take(limits::STANDBYS) {
            let path = path.join(index);
            let found = self.builder.resolver.stream(reference, &path, &mut self.builder.cx);
            let Some(((reading, offer), wanted)) = found.zip(wanted) else { continue };
            self.spend(wanted.effort(&offer), &path)?;
            let (own, knowledge) = (&wanted.reading.reference, self.builder.cx.knowledge);
            let fit = |knowledge| wanted.fit(reading.clone(), offer.clone(), knowledge, self.builder.may_mediate);
            let stated = knowledge.as_stated();
            let misfits = match fit(&stated).or_else(|_| fit(knowledge)) {
                Ok(fit) => {
                    let misfits = self.trial(wanted, &fit, &path)?;
                    fits.push(fit);
                    misfits
                }
                Err(misfits) => misfits,
            };
            for Misfit { why, help, waiting } in misfits {
                let message = format!("`{reference}` cannot stand in for `{own}`: {why}");
                self.builder.cx.error(Code::StandbyMismatch, &path, message).with_help(help).waiting = waiting;
            }
        }
        Some(fits)
    }

    /// Only streams of its own namespace, or else another could feed it by naming it as a reader.
    fn any(&mut self, wanted: Option<&Wanted<'a>>, path: &Path) -> Option<Vec<Fit<'a>>> {
        self.builder.resolver.dependencies.all_streams = true;
        let wanted = wanted?;
        let (id, knowledge) = (self.builder.cx.resource, &self.builder.cx.knowledge.as_stated());
        let own = &wanted.reading.reference;
        let own_id = ResourceId::of_stream(&id.namespace, own);
        let Some(thing) = self.observed(&own_id.namespace, wanted.reading.spec) else {
            let message =
                format!("`standby: any` looks for streams that observe the same thing, but `{own}` has no `observes`");
            self.builder.cx.error(Code::StandbyMismatch, path, message).advise("declare it, or list the standbys");
            return None;
        };
        let published = self.builder.graph.nodes.iter().filter_map(|node| node.running()?.publishes.as_ref());
        let published: HashSet<_> = published.map(|it| it.transport.topic.clone()).collect();

        let (mut candidates, mut passed_over) = (Vec::new(), Vec::new());
        for stream in self.builder.resolver.resources.of_kind(Kind::EventStream, &id.namespace) {
            let observed = stream.stream().and_then(|spec| self.observed(&id.namespace, spec));
            if stream.id == own_id || observed.as_ref() != Some(&thing) {
                continue;
            }
            // What is wrong with a stream that nobody named is no error of this pipeline.
            let (name, mut unheard) = (&stream.id.name, Context::new(id, knowledge));
            let found = self.builder.resolver.fresh().stream(name, path, &mut unheard);
            self.spend(found.as_ref().map_or(1, |(_, offer)| wanted.effort(offer)), path)?;
            let fit = match found {
                None => Err(Misfit::all("it has errors")),
                Some((reading, _)) if !self.is_runnable(&reading) => Err(Misfit::all("a cluster cannot read it")),
                Some((reading, _)) if published.contains(&reading.transport.topic) => {
                    Err(Misfit::all("this pipeline writes it"))
                }
                Some((reading, offer)) => wanted.fit(reading, offer, knowledge, self.builder.may_mediate),
            };
            match fit {
                Ok(fit) => candidates.push(fit),
                Err(misfits) => passed_over.push((name.clone(), misfits)),
            }
        }
        merit::sort(&mut candidates);

        let mut fits = Vec::new();
        for fit in candidates {
            let (name, misfits) = (fit.reading.reference.clone(), self.trial(wanted, &fit, path)?);
            if !misfits.is_empty() {
                passed_over.push((name, misfits));
                continue;
            }
            // This makes it a dependency.
            self.builder.resolver.stream(&name, path, &mut self.builder.cx);
            fits.push(fit);
            if fits.len() == limits::STANDBYS {
                break;
            }
        }
        if fits.is_empty() {
            let help = match passed_over.first().and_then(|(name, misfits)| Some((name, &misfits.first()?.why))) {
                None => "no other stream of this namespace has the same `observes`".to_owned(),
                Some((name, why)) if passed_over.len() == 1 => format!("`{name}` does not fit: {why}"),
                Some((name, why)) => {
                    let others = list(passed_over.iter().skip(1).map(|(name, _)| name), "and");
                    format!("`{name}` does not fit: {why}. List {others} under `standby` to see why not")
                }
            };
            self.builder.cx.warning(Code::StandbyMismatch, path, format!("`{own}` has no standby")).with_help(help);
        }
        Some(fits)
    }

    /// A pipeline would wait for ever for the topic of a stream that nothing lands.
    fn is_runnable(&mut self, reading: &Reading<'_>) -> bool {
        let Builder { resolver, cx, .. } = &mut *self.builder;
        let mut brokers = Brokers::new(resolver.resources, &cx.resource.namespace, Default::default());
        let is_reached =
            reading.ingest_topic.is_none() || brokers.for_stream(&reading.transport, reading.broker).broker.is_some();
        resolver.dependencies.all_brokers |= brokers.was_searched;
        is_reached && reading.is_readable()
    }

    fn observed(&self, namespace: &str, stream: &EventStreamSpec) -> Option<Term> {
        self.builder.resolver.resources.knowledge(namespace).term(stream.observes.as_deref()?).ok()
    }

    /// What later steps would have against this standby.
    fn trial(&mut self, wanted: &Wanted<'a>, fit: &Fit<'a>, path: &Path) -> Option<Vec<Misfit>> {
        self.spend(self.builder.effort(), path)?;
        let mut trial = self.builder.sibling();
        trial.stand_ins.on_trial = Some((wanted.step.clone(), fit.form.clone()));
        trial.pipeline(self.spec);
        let errors = trial.cx.diagnostics.into_iter().filter(Diagnostic::is_error);
        Some(
            errors
                .map(|it| Misfit { why: format!("with it, {}", it.message), help: None, waiting: it.waiting })
                .collect(),
        )
    }

    /// `None` once there is none left, which is then reported.
    fn spend(&mut self, effort: usize, path: &Path) -> Option<()> {
        let had_some = self.effort > 0;
        self.effort = self.effort.saturating_sub(effort);
        if had_some && self.effort == 0 {
            let error =
                self.builder.cx.invalid(path, "there are too many standbys to check for a pipeline of this size");
            error.advise("list fewer, or choose among them in a small pipeline that exports the result");
        }
        (self.effort > 0).then_some(())
    }
}

/// Why a stream cannot stand in.
struct Misfit {
    /// A clause about "it", the standby.
    why: String,
    help: Option<String>,
    /// More knowledge may end it.
    waiting: bool,
}

impl Misfit {
    fn new(why: impl Into<String>) -> Self {
        Self { why: why.into(), help: None, waiting: false }
    }

    fn all(why: &str) -> Vec<Self> {
        vec![Self::new(why)]
    }

    fn advise(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}
