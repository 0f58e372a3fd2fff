//! Packs projects of the Rust SDK.

use std::{path::Path, process::Command};

use anyhow::{Result, bail};
use serde_json::Value;

use super::{
    Runtime,
    image::Image,
    pack::{Build, output_of},
};

pub const RUNTIME: Runtime = Runtime { marker: "Cargo.toml", lay_out };

fn lay_out(build: &Build<'_>, image: &mut Image) -> Result<Command> {
    let mut cargo = Command::new("cargo");
    cargo.current_dir(build.project).args(["build", "--bins", "--message-format=json-render-diagnostics"]);
    let messages = output_of(cargo.args((!build.debug).then_some("--release")))?;
    let messages: Vec<Value> = messages.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    match messages.iter().filter_map(|message| message["executable"].as_str()).collect::<Vec<_>>()[..] {
        [program] => image.run_program(Path::new(program)),
        [] => bail!("the project builds no program; it needs a src/main.rs"),
        [first, ..] => bail!("the project builds several programs; name one, as in `penstock element pack {first}`"),
    }
}
