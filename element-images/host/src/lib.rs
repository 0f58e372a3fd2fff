//! Runs a program's elements for pipelines that are elsewhere. `docs/remote.md` has the protocol.
//!
//! Each invocation is a process of that same program, which works as it would in a stage's pod. So one that crashes or
//! hangs harms no other, and all its state is in Kafka.

mod admission;
mod host;
mod hosted;
mod http;
mod offer;
mod process;
mod settings;

use std::{
    ffi::OsString,
    fmt::Display,
    io::{self, Write},
    net::TcpListener,
    process::ExitCode,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::Duration,
};

use anyhow::{Context, Result};
use clap::Parser;
use signal_hook::consts::{SIGINT, SIGTERM};

use self::{host::Host, offer::Offer, settings::Settings};

/// The whole of `PROGRAM host ARGUMENTS`. `descriptions` are the elements' manifests in YAML, and `program` is the
/// command that starts this program as a stage. Runs until SIGTERM, then stops every invocation.
pub fn serve(descriptions: &str, program: Vec<OsString>, arguments: Vec<OsString>) -> ExitCode {
    let settings = Settings::parse_from([OsString::from("host")].into_iter().chain(arguments));
    match run(descriptions, program, settings) {
        Ok(()) => ExitCode::SUCCESS,
        Err(why) => {
            say(format_args!("error: {why:#}"));
            ExitCode::FAILURE
        }
    }
}

fn run(descriptions: &str, program: Vec<OsString>, settings: Settings) -> Result<()> {
    let stop = Arc::new(AtomicBool::new(false));
    for signal in [SIGTERM, SIGINT] {
        signal_hook::flag::register(signal, stop.clone())?;
    }
    settings.check()?;
    let offer = Offer::new(descriptions, settings.manifests.as_deref())?;
    let listener =
        TcpListener::bind(&settings.listen).with_context(|| format!("cannot listen on {}", settings.listen))?;
    say(format_args!("listening on {}, with {}", listener.local_addr()?, offer.names()));
    let host = Arc::new(Host::new(offer, program, settings));
    let server = host.clone();
    thread::spawn(move || http::serve(&listener, &server));
    while !stop.load(Ordering::Relaxed) {
        thread::sleep(Duration::from_millis(100));
    }
    host.close();
    Ok(())
}

/// Logs a line. It may quote a client, who is not to write to the terminal.
fn say(message: impl Display) {
    let line = message.to_string().replace(char::is_control, " ");
    let _ = writeln!(io::stderr(), "{line}");
}
