//! Standard output, standard error, and the ways in which a command ends.

use std::{
    fmt::Display,
    io::{self, Write},
    process::ExitCode,
};

use anyhow::Result;
use clap::ValueEnum;
use penstock_runtime::terminal::escaped;
use serde::Serialize;

use crate::words::printable;

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Form {
    Text,
    Json,
}

#[derive(Debug, clap::Args)]
pub struct Output {
    /// The form of the output
    #[arg(short = 'o', long = "output", value_enum, default_value = "text", value_name = "FORM")]
    pub form: Form,
}

/// The command line asks for something that cannot be meant.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct WrongUsage(pub String);

/// The manifests have errors, and they have been shown.
#[derive(Debug, thiserror::Error)]
#[error("the manifests have errors")]
pub struct Reported;

/// A change would lose state, wait, or break something, and that has been shown.
#[derive(Debug, thiserror::Error)]
#[error("the change is not safe")]
pub struct NotSafe;

impl Output {
    pub fn print(&self, json: &impl Serialize, text: impl FnOnce() -> String) -> Result<()> {
        match self.form {
            Form::Json => print_json(json),
            Form::Text => print(text()),
        }
    }
}

/// That the reader has seen enough changes nothing about the verdict.
pub fn print(text: impl AsRef<[u8]>) -> Result<()> {
    print_if_read(text).map(drop)
}

/// Returns whether anybody still reads.
pub fn print_if_read(text: impl AsRef<[u8]>) -> Result<bool> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_ref()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        written => Ok(written.map(|()| true)?),
    }
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    print(escaped((serde_json::to_string_pretty(value)? + "\n").as_bytes()))
}

/// Writes a line to standard error, if anybody reads it.
pub fn say(message: impl Display) {
    let text: String = message.to_string().chars().map(|c| if c == '\n' { c } else { printable(c) }).collect();
    let _ = writeln!(io::stderr(), "{text}");
}

/// Says what went wrong, unless that has been said.
pub fn exit_code(result: Result<()>) -> ExitCode {
    let Err(error) = result else { return ExitCode::SUCCESS };
    if error.is::<NotSafe>() {
        return ExitCode::from(3);
    } else if !error.is::<Reported>() {
        say(format_args!("error: {error:#}"));
    }
    ExitCode::from(if error.is::<WrongUsage>() { 2 } else { 1 })
}
