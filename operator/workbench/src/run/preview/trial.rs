//! Runs an excerpt on samples, within limits.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use jiff::Timestamp;
use penstock_connectors::{catalog, reading::Dialect};
use penstock_model::{
    invocation::{Invocation, OutputStream, Transport},
    schema::Field,
};
use penstock_planner::draft::{Draft, Library, symbol};
use penstock_runtime::local::{Local, Options};
use penstock_sdk::time_of;
use serde::{Deserialize, Serialize};

use super::{Flow, Preview, Samples, Source, events::Events, excerpt::Excerpt};
use crate::run::{Feed, Origin, Supply, offline_catalog, readers};

/// Of each stream.
const EVENTS_READ: usize = 2_000;
/// Of each flow.
const EVENTS_SHOWN: usize = 100;
const LETTERS_SHOWN: usize = 50;
/// Of all flows together.
const BYTES_SHOWN: usize = 2 << 20;
const STATE_BYTES: usize = 32 << 20;
const PATIENCE: Duration = Duration::from_secs(3);

/// All that a preview needs. Its limits hold between the engine's rounds, so whoever runs the pipelines of others must
/// also bound the process.
#[derive(Serialize, Deserialize)]
pub struct Trial {
    invocation: Invocation,
    /// Each with its `STEP.PORT`.
    shown: Vec<(String, Flow)>,
    /// For each of the invocation's [`readers`].
    events: Vec<Events>,
    note: Option<String>,
}

impl Trial {
    /// Where the step itself cannot run, it still shows what would reach it. An error says why not even that.
    pub fn plan(library: &Library, draft: &Draft<'_>, step: &str, samples: &Samples<'_>) -> Result<Self, String> {
        let (steps, catalog) = (draft.leading_to(step)?, catalog());
        let (Excerpt { plan, shown }, note) = match Excerpt::with_step(library, draft, &steps, &catalog) {
            Ok(excerpt) => (excerpt, None),
            Err(why) => (Excerpt::before_step(library, draft, &steps, &catalog)?, Some(why)),
        };
        let invocation = plan.stages.into_iter().next().ok_or("There is no step to run.")?.invocation;
        let events = readers(&invocation).keys().map(|it| samples.of(library, &invocation.namespace, it)).collect();
        Ok(Self { invocation, shown, events, note })
    }

    pub fn run(&self) -> Result<Preview> {
        let deadline = Instant::now() + PATIENCE;
        let options = Options { unsorted: true, ..Options::default() };
        let mut local = Local::new(&self.invocation, &offline_catalog(), options)?;
        let mut preview = Preview { note: self.note.clone(), ..Preview::default() };
        for (from, flow) in &self.shown {
            let (grounding, fields) =
                (Transport { format: "json".to_owned(), ..Transport::default() }, flow.fields.to_vec());
            local.relay(&OutputStream { from: from.clone(), grounding, fields, ..OutputStream::default() })?;
            let readable = |field: &Field| Field { unit: field.unit.as_deref().map(symbol), ..field.clone() };
            preview.flows.push(Flow { fields: flow.fields.iter().map(readable).collect(), ..flow.clone() });
        }
        let mut feeds = Vec::new();
        for ((stream, inputs), events) in readers(&self.invocation).into_iter().zip(&self.events) {
            let (feed, problem) = match self.open(stream, &inputs, events, &local) {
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
            let ((inputs, feed), source) =
                all.find(|((inputs, _), _)| inputs.contains(&slowest)).context("no stream")?;
            // One at a time, since a few steps can make very many of one event.
            match feed.as_mut().filter(|_| source.events < EVENTS_READ).map(|feed| feed.push(&mut local, 1)) {
                Some(Ok(events)) => source.events += events,
                ended => {
                    source.problem = ended.and_then(Result::err).map(|it| format!("{it:#}")).or(source.problem.take());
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

    /// `None` if the stream has no events to be had.
    fn open(&self, stream: &str, inputs: &[usize], events: &Events, local: &Local) -> Result<Option<Feed>> {
        let (origin, subscription) = match events {
            Events::Given(sample, subscription) => (Origin::Text(sample), subscription.clone()),
            Events::File(path) => (Origin::File(path), None),
            Events::Simulated(adapter, length) => (Origin::Simulator(adapter, *length), None),
            Events::None(Some(why)) => bail!("{why}"),
            Events::None(None) => return Ok(None),
        };
        let supply = Supply { stream: stream.to_owned(), inputs: inputs.to_vec(), origin, subscription };
        Feed::open(supply, &self.invocation, local, &Dialect::default(), |bytes| bytes).map(Some)
    }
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

#[cfg(test)]
mod tests {
    use std::{collections::HashMap, net::TcpListener};

    use super::*;
    use crate::{manifests::Manifests, project::Project, run::Sample};

    #[test]
    fn a_connector_contacts_nothing_even_if_it_is_described_as_a_standard_element() -> Result<()> {
        let server = TcpListener::bind("127.0.0.1:0")?;
        server.set_nonblocking(true)?;
        let connector = penstock_connectors::descriptions().find(|it| it.name == "http-enrich").unwrap().manifest;
        let text = format!(
            "apiVersion: penstock.dev/v1alpha1
kind: Pipeline
metadata: {{name: asking}}
spec:
  steps:
    - {{name: pumps, stream: pumps}}
    - {{name: ask, element: http-enrich, with: {{url: 'http://{}/', add: [{{name: site, type: string}}]}}}}
---
apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {{name: pumps}}
spec: {{fields: [{{name: level, type: float}}], grounding: {{topic: pumps}}}}
---
{}",
            server.local_addr()?,
            connector.replace("penstock-connectors", "penstock-standard")
        );
        let project = Project::new(Manifests::of_text("", &text), "default".into(), None);
        let (library, sample) = (project.library(), r#"{"level": 1}"#.into());
        let pipeline = library.read(&project.manifests.documents[0]).unwrap();
        let given = HashMap::from([("pumps".into(), Sample { name: "a.jsonl".into(), text: sample, messages: false })]);
        let samples = Samples { given: &given, file: &|_| None };
        let trial = Trial::plan(library, &library.draft(&pipeline), "ask", &samples).unwrap();

        assert!(trial.run().is_err_and(|error| error.to_string().contains("http-enrich")));
        assert!(server.accept().is_err());
        Ok(())
    }
}
