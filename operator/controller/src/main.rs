//! The operator that runs Penstock's pipelines on Kubernetes.
//!
//! `operator` starts the tasks. `reconcile` has a module for each kind, and each goes the same way: read (`library`),
//! plan, build the objects (`build`), and apply them (`rollout`). Every exit writes status (`report`).

mod apply;
mod build;
mod catalog;
mod context;
mod crds;
mod gateway;
mod health;
mod journal;
mod kafka;
mod knowledge;
mod library;
mod object;
mod operator;
mod readers;
mod reconcile;
mod report;
mod rollout;
mod settings;
mod status;
mod telemetry;
mod wakeups;
mod watch;
mod webhook;

use std::{path::PathBuf, process::ExitCode};

use clap::Parser;

/// The Kubernetes operator that runs Penstock pipelines
#[derive(Parser)]
#[command(version)]
enum Command {
    /// Run the operator
    Run(Box<settings::Settings>),
    /// Print the CustomResourceDefinitions
    Crds {
        /// Write one file for each into this folder instead
        #[arg(long)]
        out: Option<PathBuf>,
    },
}

fn main() -> anyhow::Result<ExitCode> {
    match Command::parse() {
        Command::Crds { out } => crds::write(out.as_deref())?,
        Command::Run(settings) => {
            telemetry::log_as_json();
            let runtime = tokio::runtime::Runtime::new()?;
            let result = runtime.block_on(operator::run(*settings));
            // A call to Kafka may still block, and nobody needs its answer.
            runtime.shutdown_background();
            if let Err(error) = result {
                tracing::error!(error = format!("{error:#}"), "the operator stops");
                return Ok(ExitCode::FAILURE);
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}
