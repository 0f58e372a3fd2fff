mod feed;
mod summary;
mod wiring;

use std::{
    io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use clap::ValueHint;
use penstock_model::duration::Duration;
use penstock_planner::{PipelinePlan, Plan, SingleProcess};
use penstock_runtime::{
    connect::mounts::Folders,
    local::{self, Local},
};

use self::{
    feed::Feeds,
    wiring::{Input, parse_input, parse_messages},
};
use crate::{
    events::Dialect,
    guest::{Guests, Hosting, LocalElement, parse_element},
    manifests::is_stdin,
    output::{Reported, WrongUsage, say},
    project::{Project, Sources},
    report,
};

/// Run a pipeline on files of events, in this process, and print what comes out
#[derive(Debug, clap::Args)]
pub struct Run {
    #[command(flatten)]
    sources: Sources,
    /// The events of a stream: a .csv, .tsv, .jsonl, .ndjson, .json, .xml, .avro, .ttl or .jsonld file, or `-` for JSON lines on standard input
    #[arg(long = "input", value_name = "STREAM=FILE", value_parser = parse_input)]
    inputs: Vec<Input>,
    /// In place of --input, a stream's messages as they were sent: JSON lines of `topic` or `key`, `headers`, and
    /// `payload` or `payloadBase64`
    #[arg(long, value_name = "STREAM=FILE", value_parser = parse_messages)]
    messages: Vec<Input>,
    /// For each stream that has a simulator and no --input, make up the events of this much time, such as `10m`
    #[arg(long, value_name = "DURATION")]
    simulate: Option<Duration>,
    /// Run an element of your own by this command, in place of its image; may be repeated
    #[arg(long = "element", value_name = "NAME=COMMAND", value_parser = parse_element)]
    elements: Vec<LocalElement>,
    /// Print what this step emits, or what this sink gets; may be repeated [default: all sinks, or else the exports]
    #[arg(long, value_name = "STEP[.PORT]")]
    print: Vec<String>,
    /// Write the dead letters here, as JSON lines; `-` is standard error
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    dead_letters: Option<PathBuf>,
    /// The pipeline to run, if there are several
    #[arg(long, value_name = "NAME")]
    pipeline: Option<String>,
    /// Let sinks do their work, and steps ask their servers; without this nothing is contacted
    #[arg(long)]
    live: bool,
    /// The bootstrap servers to which live sinks publish
    #[arg(long, value_name = "HOST:PORT", env = "KAFKA_BOOTSTRAP", hide_env_values = true)]
    kafka: Option<String>,
    /// With --live: the Secrets, each key as the file DIR/NAME/KEY
    #[arg(long, value_name = "DIR", requires = "live", value_hint = ValueHint::DirPath)]
    secrets: Option<PathBuf>,
    /// With --live: the volumes, each PersistentVolumeClaim as the folder DIR/claims/NAME
    #[arg(long, value_name = "DIR", requires = "live", value_hint = ValueHint::DirPath)]
    volumes: Option<PathBuf>,
    /// Make errors of warnings
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    dialect: Dialect,
}

impl Run {
    pub fn run(mut self) -> Result<()> {
        self.inputs.append(&mut self.messages);
        let paths = self.inputs.iter().map(|input| &input.path).chain(&self.sources.paths);
        if paths.filter(|path| is_stdin(path)).count() > 1 {
            bail!(WrongUsage("standard input can give only the manifests, or the events of one stream".into()));
        }
        let folders = Folders { secrets: self.secrets.clone(), volumes: self.volumes.clone() };
        let hosting = Hosting::new(&self.elements, self.live, folders)?;
        let project = hosting.with_descriptions(self.sources.load_some()?, &self.sources)?;
        let (pipeline, plan) = self.plan(&project)?;
        wiring::refuse_steps(&project, &pipeline, &self.elements, self.live)?;
        Folders { secrets: self.secrets.clone(), volumes: self.volumes.clone() }.install();
        let invocation = &pipeline.stages.first().context("the pipeline has no step to run")?.invocation;
        let taps = wiring::taps(&project, &pipeline, &self.print, self.live)?;
        let supplies = wiring::supplies(&project, &self.inputs, self.simulate, invocation, &plan)?;
        if self.live && self.kafka.is_none() && !invocation.outputs.is_empty() {
            bail!(WrongUsage("with --live, the sinks publish to Kafka; name it with --kafka HOST:PORT".into()));
        }
        let options = local::Options { taps, live: self.live, kafka: self.kafka.clone(), unsorted: false };
        let mut own_part = invocation.clone();
        let mut guests = Guests::start(&hosting, &project, &pipeline, &mut own_part)?;
        let mut local = Local::new(&own_part, &penstock_connectors::catalog(), options)?;
        guests.connect(&mut local)?;
        let mut feeds = Feeds::open(supplies, invocation, &local, &self.dialect)?;
        let manifests = project.manifests.origins.iter().map(|origin| Path::new(origin.file()));
        let others = self.inputs.iter().map(|input| &input.path).chain(&self.sources.knowledge).map(PathBuf::as_path);
        let mut dead_letters = wiring::dead_letter_file(self.dead_letters.as_deref(), manifests.chain(others))?;
        summary::untimed_streams(invocation).into_iter().for_each(say);
        match feeds.pump(&mut local, &mut guests, &mut io::stdout(), &mut dead_letters) {
            // Whoever read the events has seen enough.
            Err(error) if is_closed_pipe(&error) => Ok(()),
            Err(error) => Err(error),
            Ok(()) => {
                say(summary::describe(&local.summary(), &feeds, self.dead_letters.is_some()));
                Ok(())
            }
        }
    }

    /// The chosen pipeline as one stage, and the plan of the others. Errors in those do not stop it.
    fn plan(&self, project: &Project) -> Result<(PipelinePlan, Plan)> {
        let chosen = project.pipeline(self.pipeline.as_deref());
        let process = SingleProcess { observed: self.print.clone(), is_live: self.live };
        let (pipeline, plan, findings) = project.plan_alone(chosen.as_ref().ok(), process, self.strict);
        report::show(&findings);
        if report::has_errors(&findings) {
            bail!(Reported);
        }
        chosen?;
        Ok((pipeline.ok_or(Reported)?, plan))
    }
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let cause = match error.downcast_ref() {
        Some(penstock_runtime::Error::Io(cause)) => Some(cause),
        _ => error.downcast_ref::<io::Error>(),
    };
    cause.is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
