//! `penstock`: checks, plans and runs pipelines without a cluster, helps to write them, and looks after those on one.

mod cluster;
mod commands;
mod guest;
mod manifests;
mod output;
mod project;
#[cfg(test)]
mod properties;
mod report;
mod sheet;
mod shipped;
mod words;

use std::process::ExitCode;

use clap::Parser;
use penstock_connectors::reading::{self as events, encoding};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    output::exit_code(commands::Command::parse().run())
}
