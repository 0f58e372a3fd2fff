//! `penstock`: checks, plans and runs pipelines without a cluster, helps to write them, and looks after those on one.

mod commands;
mod guest;
#[cfg(test)]
mod properties;

use std::process::ExitCode;

use clap::Parser;
use penstock_connectors::reading as events;
use penstock_workbench::{cluster, manifests, output, project, report, sheet, shipped, words};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    output::exit_code(commands::Command::parse().run())
}
