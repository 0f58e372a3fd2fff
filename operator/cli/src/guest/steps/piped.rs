//! A native element as a child process, at the other end of a pipe.

use std::{
    io::{self, BufReader, BufWriter, Write},
    process::{Child, Stdio},
    sync::mpsc::{self, Receiver, RecvTimeoutError, Sender},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use penstock_model::invocation::Invocation;
use penstock_runtime::{connect::mounts::Folders, pipe::Frame};

use super::Link;
use crate::guest::Program;

const PATIENCE: Duration = Duration::from_secs(120);

/// A thread serves each direction, so that a child which neither reads nor writes is noticed.
pub struct Piped {
    child: Child,
    to_child: Option<Sender<Frame>>,
    from_child: Receiver<io::Result<Frame>>,
}

impl Piped {
    pub fn start(program: &Program, stage: &Invocation, folders: &Folders) -> Result<Self> {
        let mut command = program.command(&[]);
        command.envs(folders.secrets.iter().map(|folder| ("PENSTOCK_SECRETS", folder)));
        command.envs(folders.volumes.iter().map(|folder| ("PENSTOCK_VOLUMES", folder)));
        let mut child = command.arg("pipe").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (stdin, stdout) = child.stdin.take().zip(child.stdout.take()).context("it has no pipe")?;
        let ((to_child, unsent), (received, from_child)) = (mpsc::channel::<Frame>(), mpsc::channel());
        thread::spawn(move || {
            let mut stdin = BufWriter::new(stdin);
            unsent.iter().try_for_each(|frame| frame.write(&mut stdin).and_then(|()| stdin.flush()))
        });
        thread::spawn(move || {
            let mut stdout = BufReader::new(stdout);
            while let Some(frame) = Frame::read(&mut stdout).transpose() {
                let is_broken = frame.is_err();
                if received.send(frame).is_err() || is_broken {
                    break;
                }
            }
        });
        let _ = to_child.send(Frame::Invocation(stage.clone().into()));
        Ok(Self { child, to_child: Some(to_child), from_child })
    }

    /// For a child that has closed its output.
    fn check_end(&mut self, is_expected: bool) -> Result<()> {
        let started = Instant::now();
        while self.child.try_wait()?.is_none() {
            ensure!(started.elapsed() < PATIENCE, "it has closed its standard output, but does not end");
            thread::sleep(Duration::from_millis(5));
        }
        let status = self.child.wait()?;
        ensure!(status.success(), "it ended with {status}");
        ensure!(is_expected, "it ended before its input did; a native element must serve the argument `pipe`");
        Ok(())
    }
}

impl Link for Piped {
    fn exchange(&mut self, records: Vec<(usize, Vec<u8>)>, are_last: bool) -> Result<Vec<Frame>> {
        if records.is_empty() && !are_last {
            return Ok(Vec::new());
        }
        let frames = records.into_iter().map(|(input, record)| Frame::Record(input as u32, record));
        for frame in frames.chain((!are_last).then_some(Frame::Sync)) {
            // If it has ended, its output says so.
            let _ = self.to_child.as_ref().map(|to_child| to_child.send(frame));
        }
        self.to_child.take_if(|_| are_last);
        let mut answer = Vec::new();
        loop {
            match self.from_child.recv_timeout(PATIENCE) {
                Ok(Ok(Frame::Sync)) if !are_last => return Ok(answer),
                Ok(frame) => answer.push(frame.context("its standard output must hold nothing but frames")?),
                Err(RecvTimeoutError::Timeout) => bail!("it has not answered for {} s", PATIENCE.as_secs()),
                Err(RecvTimeoutError::Disconnected) => return self.check_end(are_last).map(|()| answer),
            }
        }
    }
}

impl Drop for Piped {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}
