//! A plain element as a child process, at the other end of the built-in broker.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use penstock_model::{invocation::Invocation, resources::ElementSpec};
use penstock_runtime::pipe::Frame;

use super::Link;
use crate::guest::{Kafka, Pod, Program, Received, Topics};

/// The broker keeps only so much, so the element has to catch up after this many bytes.
const AHEAD_BYTES: usize = 512 * 1024;
const PATIENCE: Duration = Duration::from_secs(60);
const TICK: Duration = Duration::from_millis(50);

/// Each field is dropped before those that it uses.
pub struct Plain {
    pod: Pod,
    topics: Topics,
    _kafka: Kafka,
    ahead_bytes: usize,
    answer: Vec<Frame>,
}

impl Plain {
    pub fn start(
        program: &Program,
        spec: &ElementSpec,
        stage: &mut Invocation,
        secrets: Option<&Path>,
    ) -> Result<Self> {
        let (kafka, mut pod) = (Kafka::new(None)?, Pod::new(program, &spec.pod, secrets)?);
        let topics = Topics::new(&kafka, stage)?;
        pod.mount(stage)?;
        pod.start()?;
        Ok(Self { pod, topics, _kafka: kafka, ahead_bytes: 0, answer: Vec::new() })
    }

    fn receive(&mut self, wait: Duration) -> Result<()> {
        for Received { output, payload, .. } in self.topics.receive(wait)? {
            self.answer.push(match output {
                Some(output) => Frame::Record(output as u32, payload),
                None => {
                    Frame::DeadLetter(serde_json::from_slice(&payload).context("it wrote a malformed dead letter")?)
                }
            });
        }
        Ok(())
    }

    fn catch_up(&mut self) -> Result<()> {
        let (ends, mut least, mut moved) = (self.topics.ends(), i64::MAX, Instant::now());
        while least > 0 {
            self.receive(TICK)?;
            let lag = self.topics.lag(&ends)?;
            if lag < least {
                (least, moved) = (lag, Instant::now());
            }
            if let Some(status) = self.pod.ended() {
                bail!("it ended with {status}{}", self.pod.last_words());
            }
            ensure!(
                moved.elapsed() < PATIENCE,
                "it has committed no offset for {} s, with {lag} records to go; try `penstock element verify`{}",
                PATIENCE.as_secs(),
                self.pod.last_words()
            );
        }
        self.ahead_bytes = 0;
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.catch_up()?;
        let (grace, since) = (self.pod.terminate()?, Instant::now());
        while self.pod.ended().is_none() && since.elapsed() < grace {
            self.receive(TICK)?;
        }
        self.pod.kill();
        self.receive_all()
    }

    fn receive_all(&mut self) -> Result<()> {
        while !self.topics.has_received_all()? {
            self.receive(TICK)?;
        }
        Ok(())
    }
}

impl Link for Plain {
    fn exchange(&mut self, records: Vec<(usize, Vec<u8>)>, are_last: bool) -> Result<Vec<Frame>> {
        let mut unsent = Vec::new();
        for (input, record) in records {
            self.ahead_bytes += record.len() + 16;
            unsent.push((input, 0, record));
            if self.ahead_bytes > AHEAD_BYTES {
                self.topics.send(std::mem::take(&mut unsent))?;
                self.catch_up()?;
            }
        }
        self.topics.send(unsent)?;
        if are_last { self.finish() } else { self.receive(Duration::ZERO) }?;
        Ok(std::mem::take(&mut self.answer))
    }

    fn outstanding(&mut self) -> Result<Vec<Frame>> {
        if self.ahead_bytes > 0 {
            self.catch_up()?;
        }
        self.receive_all()?;
        Ok(std::mem::take(&mut self.answer))
    }
}
