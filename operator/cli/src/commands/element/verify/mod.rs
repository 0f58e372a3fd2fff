//! Holds a program against the contract, and against its own description.

mod checks;
mod emitted;
mod endpoints;
mod example;
mod promises;
mod samples;
mod subject;
mod trial;
mod verdicts;

use std::{ffi::OsString, path::PathBuf, process::Command};

use anyhow::{Context, Result, ensure};
use clap::ValueHint;
use penstock_model::duration::Duration;
use serde_json::Value;

use self::{subject::Subject, trial::Bench, verdicts::Verdicts};
use crate::{
    guest::{Kafka, Program},
    manifests::Manifests,
    output::{Output, Reported},
};

/// Test an image or a command against the contract, and against its own description
#[derive(Debug, clap::Args)]
pub struct Verify {
    /// The element's manifest, its knowledge, and perhaps a pipeline that uses it [default: what `describe` prints]
    #[arg(value_name = "PATH", value_hint = ValueHint::AnyPath)]
    paths: Vec<PathBuf>,
    /// The command that runs the element on this machine, in place of an image
    #[arg(last = true, value_name = "COMMAND", conflicts_with_all = ["image", "runner"])]
    command: Vec<OsString>,
    /// The image to test [default: the manifest's]
    #[arg(long, value_name = "NAME")]
    image: Option<String>,
    /// What runs the image [default: docker, or else podman]
    #[arg(long, value_name = "PROGRAM", value_hint = ValueHint::CommandName)]
    runner: Option<OsString>,
    /// The element to test, if there are several
    #[arg(long, value_name = "NAME")]
    element: Option<String>,
    /// Test it on this one of its `runtimes`
    #[arg(long, value_name = "NAME")]
    runtime: Option<String>,
    /// A parameter, written as in a step's `with`; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_parameter)]
    with: Vec<(String, Value)>,
    /// Add an RDF file to the knowledge; may be repeated
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    knowledge: Vec<PathBuf>,
    /// The Secrets that its parameters name, each key as the file DIR/NAME/KEY
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    secrets: Option<PathBuf>,
    /// A Kafka on which to create and delete topics [default: a built-in broker, which cannot show exactly-once]
    #[arg(long, value_name = "HOST:PORT")]
    kafka: Option<String>,
    /// Add all that the element prints to this file; otherwise a failure shows its last lines
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    log: Option<PathBuf>,
    /// Picks the events
    #[arg(long, value_name = "NUMBER", default_value_t = 1)]
    seed: u64,
    /// How long to wait for each thing that the element has to do
    #[arg(long, value_name = "DURATION", default_value = "60s")]
    timeout: Duration,
    #[command(flatten)]
    output: Output,
}

impl Verify {
    pub fn run(self) -> Result<()> {
        let subject = Subject::find(&self)?;
        let program = self.program(Some(&subject.spec.image))?;
        let bench = Bench::new(&self, subject, program, Kafka::new(self.kafka.clone())?)?;
        let mut verdicts = Verdicts::new(&bench.subject, self.output.form)?;
        checks::run(&bench, &mut verdicts)?;
        ensure!(verdicts.conclude()?, Reported);
        Ok(())
    }

    fn program(&self, described_image: Option<&str>) -> Result<Program> {
        if let [name, arguments @ ..] = self.command.as_slice() {
            return Ok(Program::Command(name.clone(), arguments.to_vec()));
        }
        let image = self.image.as_deref().or(described_image).filter(|image| !image.is_empty());
        let image =
            image.context("there is nothing to test; name a manifest with an image, --image, or `-- COMMAND`")?;
        let works = |name: &&str| Command::new(name).arg("info").output().is_ok_and(|it| it.status.success());
        let runner = self.runner.clone().or_else(|| ["docker", "podman"].into_iter().find(works).map(Into::into));
        let runner = runner.context("neither docker nor podman works here to run an image; name a `-- COMMAND`")?;
        Ok(Program::Image { runner, image: image.to_owned() })
    }
}

fn parse_parameter(text: &str) -> Result<(String, Value), &'static str> {
    let (name, value) = text.split_once('=').ok_or("give a parameter and its value, as in limit=80")?;
    let parsed = Manifests::built_in(value).next().filter(|parsed| !parsed.is_null());
    // `>` is a fine operator, and odd YAML.
    Ok((name.to_owned(), parsed.filter(|parsed| parsed != "").unwrap_or_else(|| value.into())))
}
