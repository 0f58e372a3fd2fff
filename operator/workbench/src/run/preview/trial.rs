//! Runs an excerpt on samples, within limits.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use jiff::Timestamp;
use penstock_connectors::reading::Dialect;
use penstock_model::invocation::{Invocation, OutputStream, Transport};
use penstock_planner::{PipelinePlan, Resource, ResourceId, draft::Library};
use penstock_runtime::{
    Catalog,
    local::{Local, Options},
};
use penstock_sdk::time_of;

use super::{Excerpt, Preview, Samples, Source};
use crate::run::{Feed, Origin, Subscription, Supply, readers, simulator};

/// Of each stream.
const EVENTS_READ: usize = 2_000;
/// Of each flow.
const EVENTS_SHOWN: usize = 100;
const LETTERS_SHOWN: usize = 50;
/// Of all flows together.
const BYTES_SHOWN: usize = 2 << 20;
const STATE_BYTES: usize = 32 << 20;
const PATIENCE: Duration = Duration::from_secs(3);
/// For each member of a fleet.
const SIMULATED_EVENTS: f64 = 600.0;

pub fn run(library: &Library, excerpt: &Excerpt, samples: &Samples<'_>, catalog: &Catalog) -> Result<Preview> {
    let deadline = Instant::now() + PATIENCE;
    let invocation = &excerpt.plan.stages.first().context("there is no step to run")?.invocation;
    // Unsorted results come in rounds, between which the limits are checked.
    let mut local = Local::new(invocation, catalog, Options { unsorted: true, ..Options::default() })?;
    let mut preview = Preview::default();
    for (from, flow) in &excerpt.shown {
        let grounding = Transport { format: "json".to_owned(), ..Transport::default() };
        let output = OutputStream { from: from.clone(), grounding, fields: flow.fields.to_vec(), ..Default::default() };
        local.relay(&output)?;
        preview.flows.push(flow.clone());
    }
    let mut feeds = Vec::new();
    for (stream, inputs) in readers(invocation) {
        let (feed, problem) = match open(library, stream, &inputs, samples, invocation, &local) {
            Ok(feed) => (feed, None),
            Err(error) => (None, Some(format!("{error:#}"))),
        };
        let origin = feed.as_ref().map(|feed| feed.name.rsplit('/').next().unwrap_or_default().to_owned());
        preview.sources.push(Source { stream: stream.to_owned(), origin, events: 0, problem });
        feeds.push((inputs, feed));
    }

    let mut room = BYTES_SHOWN;
    while let Some(slowest) = local.slowest_input() {
        let mut all = feeds.iter_mut().zip(&mut preview.sources);
        let ((inputs, feed), source) = all.find(|((inputs, _), _)| inputs.contains(&slowest)).context("no stream")?;
        // One at a time, since a few steps can make very many of one event.
        match feed.as_mut().filter(|_| source.events < EVENTS_READ).map(|feed| feed.push(&mut local, 1)) {
            Some(Ok(events)) => source.events += events,
            ended => {
                source.problem =
                    ended.and_then(Result::err).map(|error| format!("{error:#}")).or(source.problem.take());
                inputs.iter().for_each(|input| local.end(*input));
            }
        }
        let is_done = local.process_while(time_of(Timestamp::now()), |local| {
            collect(local, &mut preview, &mut room);
            Instant::now() < deadline && local.state_bytes() < STATE_BYTES
        })?;
        if !is_done {
            preview.note = Some("The preview stopped early, at its limit of time or memory.".to_owned());
            break;
        }
    }
    Ok(preview)
}

fn collect(local: &mut Local, preview: &mut Preview, room: &mut usize) {
    let mut fits = |size: usize| room.checked_sub(size).map(|left| *room = left).is_some();
    for (relay, flow) in preview.flows.iter_mut().enumerate() {
        for record in local.take_records(relay) {
            flow.count += 1;
            if flow.events.len() < EVENTS_SHOWN && fits(record.len()) {
                flow.events.push(String::from_utf8_lossy(&record).into_owned());
            }
        }
    }
    for letter in local.dead_letters().drain(..) {
        preview.dead_letter_count += 1;
        if preview.dead_letters.len() < LETTERS_SHOWN && fits(letter.original.as_ref().map_or(0, |it| it.get().len())) {
            preview.dead_letters.push(letter);
        }
    }
}

/// `None` if the stream has no events to be had.
fn open(
    library: &Library,
    stream: &str,
    inputs: &[usize],
    samples: &Samples<'_>,
    invocation: &Invocation,
    local: &Local,
) -> Result<Option<Feed>> {
    let resource = library.resources.get(&ResourceId::of_stream(&invocation.namespace, stream));
    let spec = resource.and_then(Resource::stream);
    let has_registry = spec.and_then(|it| it.grounding.as_ref()).is_some_and(|it| it.registry.is_some());
    let adapter = resource.and_then(|stream| library.resources.plan(stream, &library.options).plan);
    let file = (samples.file)(stream);
    let origin = match (samples.given.get(stream), &file, adapter.as_ref().and_then(simulated)) {
        (Some(sample), ..) if sample.messages && has_registry => {
            bail!("its messages can be read only with its schema registry, and a preview contacts nothing")
        }
        (Some(sample), ..) => Origin::Text(sample),
        (_, Some(file), _) => Origin::File(file),
        (.., Some(simulator)) => simulator,
        _ => return Ok(None),
    };
    let subscription = spec.and_then(Subscription::of);
    let supply = Supply { stream: stream.to_owned(), inputs: inputs.to_vec(), origin, subscription };
    Feed::open(supply, invocation, local, &Dialect::default(), |bytes| bytes).map(Some)
}

fn simulated(adapter: &PipelinePlan) -> Option<Origin<'_>> {
    let adapter = simulator(adapter)?;
    let hertz = adapter.steps.first().and_then(|step| step.feeds.as_ref()?.frequency).unwrap_or(1.0);
    let seconds = (SIMULATED_EVENTS / hertz).clamp(1.0, 86_400.0);
    Some(Origin::Simulator(adapter, penstock_model::duration::Duration::from_nanos((seconds * 1e9) as i64)?))
}
