//! What starts an element.

use std::{
    ffi::OsString,
    io::{Read, Seek},
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};

use crate::manifests::Source;

const DESCRIBES_WITHIN: Duration = Duration::from_secs(120);
const LARGEST_DESCRIPTION: u64 = 32 << 20;

#[derive(Clone, Debug)]
pub enum Program {
    Command(OsString, Vec<OsString>),
    /// `runner` is docker, or takes the same arguments.
    Image {
        runner: OsString,
        image: String,
    },
}

impl Program {
    /// A command as one would type it in a shell.
    pub fn typed(line: &str) -> Self {
        Self::Command("sh".into(), ["-c", &format!("exec env {line} \"$@\""), "sh"].map(OsString::from).into())
    }

    /// `options` are for an image's runner.
    pub fn command(&self, options: &[OsString]) -> Command {
        let (Self::Command(name, _) | Self::Image { runner: name, .. }) = self;
        let mut command = Command::new(name);
        match self {
            Self::Command(_, arguments) => command.args(arguments),
            Self::Image { image, .. } => command.args(["run", "--rm"]).args(options).args(["--", image]),
        };
        command
    }

    /// What it prints for the argument `describe`.
    pub fn description(&self) -> Result<Source> {
        let (mut file, mut command) = (tempfile::tempfile()?, self.command(&["--network=none".into()]));
        command.arg("describe").stdin(Stdio::null()).stdout(file.try_clone()?);
        let mut child = command.spawn().with_context(|| format!("cannot run {}", command.get_program().display()))?;
        let started = Instant::now();
        while child.try_wait()?.is_none() {
            if started.elapsed() > DESCRIBES_WITHIN {
                child.kill()?;
                bail!("its `describe` did not end within {} s", DESCRIBES_WITHIN.as_secs());
            }
            thread::sleep(Duration::from_millis(10));
        }
        let status = child.wait()?;
        ensure!(status.success(), "its `describe` failed ({status})");
        let mut text = String::new();
        file.rewind()?;
        file.take(LARGEST_DESCRIPTION).read_to_string(&mut text).context("its `describe` printed no text")?;
        Ok(Source::new("the program's description".into(), &text))
    }
}
