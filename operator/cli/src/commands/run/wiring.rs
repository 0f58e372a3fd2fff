//! Connects a planned pipeline with the files and steps that the command line names.

use std::{
    collections::HashMap,
    fs::{self, File},
    io::{self, BufWriter, Write},
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use penstock_model::{
    duration::Duration,
    invocation::Invocation,
    resources::{Kind, Step},
};
use penstock_planner::{PipelinePlan, Plan, Resource, ResourceId};
use penstock_workbench::run::{self, Obstacle, Origin, Subscription, Supply};

use crate::{
    guest::LocalElement,
    manifests::is_stdin,
    output::WrongUsage,
    project::Project,
    words::{advice, listed},
};

/// `--input STREAM=FILE`, or `--messages`.
#[derive(Clone, Debug)]
pub struct Input {
    pub stream: String,
    pub path: PathBuf,
    holds_messages: bool,
}

pub fn parse_input(text: &str) -> Result<Input, &'static str> {
    let parts = text.split_once('=').filter(|(stream, path)| !stream.is_empty() && !path.is_empty());
    let (stream, path) = parts.ok_or("give a stream and its file, as in pump=readings.csv")?;
    Ok(Input { stream: stream.into(), path: path.into(), holds_messages: false })
}

pub fn parse_messages(text: &str) -> Result<Input, &'static str> {
    Ok(Input { holds_messages: true, ..parse_input(text)? })
}

/// Fails if a step's element is neither part of this program nor given as a command, or cannot do without its server.
pub fn refuse_steps(project: &Project, pipeline: &PipelinePlan, local: &[LocalElement], live: bool) -> Result<()> {
    let (elements, built_in) = (project.elements(&pipeline.namespace), penstock_connectors::catalog());
    for step in &pipeline.steps {
        let Some((name, element)) = step.element.as_deref().and_then(|name| elements.get_key_value(name)) else {
            continue;
        };
        if local.iter().any(|it| it.name == *name) {
            continue;
        }
        let obstacle = run::obstacle(name, element, &built_in);
        if obstacle == Some(Obstacle::Foreign) {
            bail!(
                "step `{}` uses the element `{name}`, which exists only {}\n\
                 Name its program with --element {name}=COMMAND, or apply the pipeline to a cluster.",
                step.name,
                element
                    .remote
                    .as_ref()
                    .map_or(format!("as the image {}", element.image), |it| format!("at {}", it.url))
            );
        }
        if !live && obstacle == Some(Obstacle::AsksServer) {
            bail!(
                "step `{}` uses the element `{name}`, which asks a server about each event\n\
                 Add --live to let it, and the sinks too, contact their servers.",
                step.name
            );
        }
    }
    let mut steps = pipeline.stages.iter().flat_map(|stage| &stage.invocation.steps);
    if let Some(LocalElement { name, .. }) = local.iter().find(|it| steps.clone().all(|step| step.element != it.name)) {
        let advice = advice(name, steps.map(|step| step.element.as_str()));
        bail!(WrongUsage(format!("--element names `{name}`, but no step uses that element; {advice}")));
    }
    if let Some(step) = steps.find(|step| live && step.grounding.as_ref().is_some_and(|it| it.broker.is_none())) {
        bail!("step `{}` has nowhere to publish: {}", step.name, pipeline.cannot_run.join("; "));
    }
    Ok(())
}

/// What the runtime is to print: the steps named, or else the sinks, or else what is exported.
pub fn taps(project: &Project, pipeline: &PipelinePlan, named: &[String], live: bool) -> Result<Vec<String>> {
    let sinks: Vec<_> = pipeline.sinks.iter().map(|sink| sink.step.clone()).collect();
    let exports = run::exported_steps(project, pipeline);
    let steps: HashMap<_, _> = pipeline.steps.iter().map(|step| (step.name.as_str(), step)).collect();
    let mut taps = Vec::new();
    for wanted in [named, &sinks, &exports].into_iter().find(|names| !names.is_empty()).unwrap_or_default() {
        let (name, port) = wanted.split_once('.').filter(|_| !steps.contains_key(&**wanted)).unwrap_or((wanted, "out"));
        let Some(step) = steps.get(name) else {
            let advice = advice(name, pipeline.steps.iter().map(|step| step.name.as_str()));
            bail!(WrongUsage(format!("--print names `{name}`, but the pipeline has no such step; {advice}")));
        };
        match step.flows.get(port) {
            // A live log prints its events itself.
            _ if live && step.element.as_deref() == Some("log") => {}
            // Copies for contexts that do their work keep their events to themselves.
            _ if sinks.contains(wanted) && live && !named.is_empty() => {
                let is_shown = |sink: &&String| sink.split_once(Step::COPY).is_some_and(|(step, _)| step == wanted);
                taps.extend([wanted].into_iter().chain(sinks.iter().filter(is_shown)).cloned());
            }
            _ if sinks.contains(wanted) => taps.push(wanted.clone()),
            Some(flow) => taps.push(flow.clone()),
            None => {
                let ports = listed(step.flows.keys());
                bail!(WrongUsage(format!("step `{name}` has no port `{port}`; print {name}.PORT with one of {ports}")));
            }
        }
    }
    Ok(taps)
}

/// Finds the events of each stream that the pipeline reads.
pub fn supplies<'a>(
    project: &Project,
    given: &'a [Input],
    simulate: Option<Duration>,
    invocation: &Invocation,
    plan: &'a Plan,
) -> Result<Vec<Supply<'a>>> {
    let own = format!("{}/", invocation.namespace);
    let readers = run::readers(invocation);
    let mut files = HashMap::new();
    for Input { stream, path, holds_messages } in given {
        let origin = if *holds_messages { Origin::Messages(path) } else { Origin::File(path) };
        let stream = stream.trim_start_matches(&own);
        if !readers.contains_key(stream) {
            let advice = advice(stream, readers.keys().copied());
            bail!(WrongUsage(format!("--input names `{stream}`, but the pipeline reads no such stream; {advice}")));
        } else if files.insert(stream, origin).is_some() {
            bail!(WrongUsage(format!("--input names `{stream}` twice; join its files into one")));
        }
    }
    let supply = |(stream, inputs): (&str, _)| {
        let (namespace, name) = stream.split_once('/').unwrap_or((&invocation.namespace, stream));
        let adapter = plan.adapters.iter().find(|each| each.namespace == namespace && each.name == name);
        let simulator = adapter.and_then(run::simulator);
        let exports = |other: &&PipelinePlan| {
            other.namespace == namespace && other.exports.iter().any(|export| export["metadata"]["name"] == name)
        };
        let origin = match (files.get(stream), simulator.zip(simulate)) {
            (Some(origin), _) => *origin,
            (None, Some((adapter, length))) => Origin::Simulator(adapter, length),
            (None, None) => {
                let advice = match plan.pipelines.iter().find(exports) {
                    Some(exporter) => format!(
                        "The pipeline `{0}` exports it. Pipe the exported step of that one into this one:\n  \
                         penstock run ... --pipeline {0} --print STEP | penstock run ... --pipeline {1} --input {stream}=-",
                        exporter.name, invocation.pipeline
                    ),
                    None if simulator.is_some() => {
                        format!("Add --input {stream}=FILE, or --simulate 10m to make some up.")
                    }
                    None => format!("Add --input {stream}=FILE."),
                };
                bail!(WrongUsage(format!("no --input gives the events of the stream `{stream}`\n{advice}")));
            }
        };
        let described = project.workspace.resources.get(&ResourceId::new(Kind::EventStream, namespace, name));
        let subscription = described.and_then(Resource::stream).and_then(Subscription::of);
        Ok(Supply { stream: stream.into(), inputs, origin, subscription })
    };
    readers.into_iter().map(supply).collect()
}

/// Where dead letters go. `read` are the files that must not be written over.
pub fn dead_letter_file<'a>(path: Option<&Path>, mut read: impl Iterator<Item = &'a Path>) -> Result<Box<dyn Write>> {
    let Some(path) = path else { return Ok(Box::new(io::sink())) };
    if is_stdin(path) {
        return Ok(Box::new(io::stderr()));
    }
    let identity = |path: &Path| {
        let file = fs::metadata(if is_stdin(path) { Path::new("/dev/stdin") } else { path }).ok()?;
        file.is_file().then(|| (file.dev(), file.ino()))
    };
    if identity(path).is_some_and(|target| read.any(|other| identity(other) == Some(target))) {
        bail!(WrongUsage(format!("--dead-letters would write over {}, which this run reads", path.display())));
    }
    let file = File::create(path).with_context(|| format!("cannot write dead letters to {}", path.display()))?;
    Ok(Box::new(BufWriter::new(file)))
}
