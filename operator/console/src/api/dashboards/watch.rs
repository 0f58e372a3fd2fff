//! Follows one sink, wherever it runs.

use std::{
    collections::HashSet,
    path::PathBuf,
    sync::Arc,
    time::{Duration, SystemTime},
};

use futures::{
    StreamExt,
    stream::{self, BoxStream},
};
use penstock_model::resources::Kind;
use penstock_runtime::view::{PERIOD, Viewer};
use penstock_workbench::{
    cluster::tail::{Heard, Note, Tap},
    project::Project,
};
use serde::Serialize;
use serde_json::Value;
use tokio::time::{Instant, sleep};

use super::{
    Sink,
    rehearsal::Rehearsal,
    script::{Script, dated},
};
use crate::{Visit, blocking, error::Answer};

/// How soon an edit in the folder shows.
const REPLAN_EVERY: Duration = Duration::from_secs(1);

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Update {
    /// Of the sink's `/view`.
    Lines(Vec<Value>),
    /// It has no pod.
    Stopped(bool),
    /// Why a pod cannot be heard for now.
    Interrupted(String),
    /// Why nothing can be shown.
    Failed(String),
    /// A trial run begins, and what came before is void.
    Trial { samples: Vec<String>, simulated: bool },
}

pub type Updates = BoxStream<'static, Update>;

/// `last` says how many of the earlier items are wanted.
pub async fn watch(visit: Visit, sink: Sink, last: u64) -> Answer<Updates> {
    if visit.folder().is_some() {
        let trial = Trial { visit, sink, last, planned: None, seat: None, look_at: Instant::now() };
        return Ok(stream::unfold(trial, async |mut trial| Some((trial.next().await, trial))).boxed());
    }
    let pods = visit.watching(Kind::Pipeline, &sink.pipeline).await?;
    let tap = Tap { kind: Kind::Pipeline, name: sink.pipeline, step: sink.step, port: None };
    let start = (tap.view(visit.cluster()?, &pods, last), HashSet::new());
    let updates = stream::unfold(Some(start), async |state| {
        let (mut listener, mut heard) = state?;
        Some(match listener.next().await {
            Ok(next) => (update_of(next, &mut heard), Some((listener, heard))),
            Err(error) => (Some(Update::Failed(format!("{error:#}"))), None),
        })
    });
    Ok(updates.filter_map(std::future::ready).boxed())
}

/// `heard` are the pods that are followed. While there is one, it takes over the tasks of any that is lost.
fn update_of(next: Heard, heard: &mut HashSet<String>) -> Option<Update> {
    let why = match next {
        Heard::Events(lines) => return Some(Update::Lines(lines.to_vec())),
        Heard::Skipped(_) => return None,
        Heard::Note(Note::NoPod) => return Some(Update::Stopped(true)),
        Heard::Note(Note::Following { pod }) => {
            heard.insert(pod);
            return None;
        }
        Heard::Note(Note::Refused { pod, why } | Note::Lost { pod, why }) => {
            heard.remove(&pod);
            why
        }
        Heard::Note(Note::Retrying(why)) => why,
    };
    heard.is_empty().then_some(Update::Interrupted(why))
}

/// Each with the time of its last change.
type Samples = Vec<(PathBuf, Option<SystemTime>)>;

/// Follows a sink in a folder, from one edit to the next.
struct Trial {
    visit: Visit,
    sink: Sink,
    last: u64,
    /// The manifests and sample files that were last planned.
    planned: Option<(Arc<Project>, Samples)>,
    seat: Option<(Arc<Rehearsal>, Arc<Viewer>)>,
    look_at: Instant,
}

impl Trial {
    async fn next(&mut self) -> Update {
        loop {
            if Instant::now() >= self.look_at {
                self.look_at = Instant::now() + REPLAN_EVERY;
                match self.follow_edits().await {
                    Ok(None) => {}
                    Ok(Some(update)) => return update,
                    Err(problem) => return self.fail(problem.message),
                }
            }
            sleep(PERIOD / 2).await;
            let Some((rehearsal, viewer)) = &self.seat else { continue };
            if let Some(why) = rehearsal.failure.get() {
                return self.fail(why.clone());
            }
            let lines: Vec<_> = serde_json::Deserializer::from_slice(&viewer.take()).into_iter().flatten().collect();
            if !lines.is_empty() {
                return Update::Lines(lines);
            }
        }
    }

    fn fail(&mut self, why: String) -> Update {
        self.seat = None;
        Update::Failed(why)
    }

    async fn follow_edits(&mut self) -> Answer<Option<Update>> {
        let (project, folder) = (self.visit.project().await?, self.visit.folder().cloned());
        let Some(folder) = folder else { return Ok(None) };
        let (listed, pipeline) = (folder.clone(), self.sink.pipeline.clone());
        let samples: Samples = blocking(move || Ok(listed.samples()?.into_iter().map(dated).collect())).await?;
        let before = self.planned.replace((project.clone(), samples.clone()));
        if before.is_some_and(|before| Arc::ptr_eq(&before.0, &project) && before.1 == samples) {
            return Ok(None);
        }
        let script = blocking(move || Ok(Script::new(&project, &pipeline, |stream| folder.sample(stream))?)).await?;
        let update = Update::Trial { samples: script.samples(), simulated: script.is_simulated() };
        let rehearsal = Rehearsal::of(script)?;
        if self.seat.as_ref().is_some_and(|(before, _)| Arc::ptr_eq(before, &rehearsal)) {
            return Ok(None);
        }
        let viewer = rehearsal.viewers.join(&self.sink.step, self.last);
        let viewer = viewer.ok_or_else(|| anyhow::anyhow!("too many pages show this pipeline; close one of them"))?;
        self.seat = Some((rehearsal, viewer));
        Ok(Some(update))
    }
}
