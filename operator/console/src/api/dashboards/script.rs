//! What a trial run in a folder is made of: the steps that lead to a pipeline's dashboards and notifications.

use std::{collections::HashSet, fs, path::PathBuf, time::SystemTime};

use anyhow::{Context, Result, anyhow, bail};
use penstock_model::invocation::{self, Invocation, StepInvocation};
use penstock_planner::{Options, SingleProcess};
use penstock_workbench::{
    project::Project,
    run::{self, Obstacle},
};

use super::{DASHBOARD, NOTIFICATION};

#[derive(PartialEq)]
pub struct Script {
    pub invocation: Invocation,
    /// Each stream, with the inputs that read it.
    pub streams: Vec<(String, Vec<usize>, Events)>,
}

#[derive(PartialEq)]
pub enum Events {
    /// With the time of its last change.
    Sample(PathBuf, Option<SystemTime>),
    Simulator(Box<Invocation>),
}

impl Script {
    pub fn new(project: &Project, pipeline: &str, sample: impl Fn(&str) -> Option<PathBuf>) -> Result<Self> {
        let single_process = Some(SingleProcess::default());
        let (plan, findings) = project.plan(&Options { single_process, ..project.options() });
        let planned = plan.pipelines.iter().find(|it| it.name == pipeline && it.namespace == project.namespace);
        let Some(stage) = planned.and_then(|planned| planned.stages.first()) else {
            let errors = findings.iter().filter(|finding| finding.is_error());
            let first = errors.min_by_key(|it| it.resource.as_ref().is_none_or(|id| id.name != pipeline));
            bail!("the pipeline has an error{}", first.map(|it| format!(": {}", it.message)).unwrap_or_default());
        };
        let invocation = shown_part(&stage.invocation);
        let (elements, catalog) = (project.elements(&project.namespace), penstock_connectors::catalog());
        for StepInvocation { name, element, .. } in &invocation.steps {
            match elements.get(element.as_str()).and_then(|spec| run::obstacle(element, spec, &catalog)) {
                Some(Obstacle::Foreign) => bail!("the step `{name}` runs only on a cluster, in an image of its own"),
                Some(Obstacle::AsksServer) => bail!("the step `{name}` asks a server, which a trial run does not do"),
                None => {}
            }
        }
        let events = |stream: &str| {
            if let Some((path, changed)) = sample(stream).map(dated) {
                return Some(Events::Sample(path, changed));
            }
            let adapter = plan.adapters.iter().find(|it| it.name == stream && it.namespace == project.namespace);
            Some(Events::Simulator(Box::new(run::simulator(adapter?)?.clone())))
        };
        let streams = run::readers(&invocation).into_iter().map(|(stream, inputs)| {
            let events = events(stream).with_context(|| {
                anyhow!(
                    "the stream `{stream}` has no events to try it on; put a file `{stream}.csv` or `{stream}.jsonl` \
                     in the folder, or give the stream the `simulator` adapter"
                )
            })?;
            Ok((stream.to_owned(), inputs, events))
        });
        Ok(Self { streams: streams.collect::<Result<_>>()?, invocation })
    }

    /// The names of its sample files.
    pub fn samples(&self) -> Vec<String> {
        let name = |(_, _, events): &(_, _, Events)| match events {
            Events::Sample(path, _) => Some(path.file_name()?.to_string_lossy().into_owned()),
            Events::Simulator(_) => None,
        };
        self.streams.iter().filter_map(name).collect()
    }

    pub fn is_simulated(&self) -> bool {
        self.streams.iter().any(|(_, _, events)| matches!(events, Events::Simulator(_)))
    }
}

pub fn dated(path: PathBuf) -> (PathBuf, Option<SystemTime>) {
    let changed = fs::metadata(&path).and_then(|file| file.modified()).ok();
    (path, changed)
}

/// Without every other sink, so that nothing is contacted, and without what only those need.
fn shown_part(whole: &Invocation) -> Invocation {
    let (mut part, mut needed) =
        (Invocation { steps: Vec::new(), outputs: Vec::new(), ..whole.clone() }, HashSet::new());
    for step in whole.steps.iter().rev() {
        let is_read = step.outputs.iter().any(|port| needed.contains(&invocation::flow(&step.name, &port.name)));
        if is_read || [DASHBOARD, NOTIFICATION].contains(&step.element.as_str()) {
            needed.extend(step.inputs.iter().map(|input| input.from.clone()));
            part.steps.insert(0, step.clone());
        }
    }
    part.inputs.retain(|input| needed.contains(&input.name));
    part
}
