//! Commands for the authors of elements.

mod flink;
mod image;
mod import;
mod new;
mod pack;
mod python;
mod rust;
mod verify;

use anyhow::{Result, ensure};
use penstock_planner::Options;

use crate::{manifests::Manifests, output::Reported, project::Sources, report};

/// Start, pack and verify an element of your own, or add one that lives elsewhere
#[derive(Debug, clap::Args)]
pub struct Element {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    New(new::New),
    Pack(pack::Pack),
    Verify(verify::Verify),
    Import(import::Import),
}

impl Element {
    pub fn run(self) -> Result<()> {
        match self.command {
            Command::New(command) => command.run(),
            Command::Pack(command) => command.run(),
            Command::Verify(command) => command.run(),
            Command::Import(command) => command.run(),
        }
    }
}

/// How the projects of one SDK are packed.
#[derive(Debug)]
struct Runtime {
    /// The file by which its projects are known.
    marker: &'static str,
    /// Builds a project and fills its image. Returns the command that runs it on this machine.
    lay_out: fn(&pack::Build<'_>, &mut image::Image) -> Result<std::process::Command>,
}

const RUNTIMES: &[&Runtime] = &[&rust::RUNTIME, &python::RUNTIME, &flink::RUNTIME];

/// The manifests of elements among these, if the planner finds no fault with them. The knowledge that they name may
/// be anywhere, so it is not missed.
fn checked_elements(manifests: Manifests) -> Result<Vec<serde_json::Value>> {
    let mut project = Sources::default().project(manifests, None);
    // With a gap, nothing that may yet be applied is reported.
    project.manifests.has_gaps = true;
    let (_, findings) = project.plan(&Options::default());
    report::show(&findings);
    ensure!(!report::has_errors(&findings), Reported);
    let is_element = |it: &serde_json::Value| it["kind"].as_str().is_some_and(|kind| kind.ends_with("PipelineElement"));
    Ok(project.manifests.documents.into_iter().filter(is_element).collect())
}
