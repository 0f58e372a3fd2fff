//! One run of the element, on topics of its own. The trial plays the stages before it and behind it.

use std::{
    collections::BTreeSet,
    ops::Range,
    os::unix::process::ExitStatusExt,
    path::PathBuf,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use jiff::Timestamp;
use penstock_model::{
    invocation::{Delivery, Invocation, NATIVE_FORMAT},
    resources::Contract,
    schema::FieldType,
};
use penstock_runtime::formats::{
    Writer,
    native::{self, Header, Mark, Progress},
};
use penstock_sdk::{Stamp, Time, time_of};

use super::{
    Verify,
    emitted::Emitted,
    samples::{SECOND, Sample, samples},
    subject::Subject,
};
use crate::guest::{self, Kafka, Pod, Program, Topics};

const TICK: Duration = Duration::from_millis(50);
/// How often progress is sent again.
const BEAT: Duration = Duration::from_millis(500);
/// How long output that should not come is waited for.
const AFTERWARDS: Duration = Duration::from_secs(1);
const EVENTS_AT_ONCE: usize = 20;
const HOUR: Time = 3600 * SECOND;
const SIGTERM: i32 = 15;

/// What all trials share.
pub struct Bench {
    pub subject: Subject,
    pub kafka: Kafka,
    pub samples: Vec<Sample>,
    /// Results count up to this time. The inputs' progress goes a minute further.
    pub horizon: Time,
    program: Program,
    secrets: Option<PathBuf>,
    log: Option<PathBuf>,
    timeout: Duration,
}

impl Bench {
    pub fn new(verify: &Verify, subject: Subject, program: Program, kafka: Kafka) -> Result<Self> {
        if !subject.is_native() {
            guest::bare_format(&subject.spec).context("the element cannot be verified")?;
        }
        let start = (time_of(Timestamp::now()) / HOUR - 24) * HOUR;
        let samples = samples(&subject.step.inputs, subject.tasks(), start, verify.seed);
        let horizon = samples.last().map_or(start, |last| last.time) + HOUR;
        let (secrets, log, timeout) = (verify.secrets.clone(), verify.log.clone(), verify.timeout.into());
        Ok(Self { subject, kafka, samples, horizon, program, secrets, log, timeout })
    }
}

/// What a trial's topics hold.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// What the element's contract is about: bare events or native records.
    Usual,
    /// The same, but native outputs are repartitioned.
    Keyed,
    Bare,
}

pub struct Trial<'a> {
    pub bench: &'a Bench,
    pub stage: Invocation,
    /// It is dropped before its topics.
    pub pod: Pod,
    topics: Topics,
    pub emitted: Vec<Emitted>,
    pub dead_letters: Vec<Vec<u8>>,
    /// A check has failed because the element ended.
    pub has_told_its_end: bool,
    /// The progress that was last sent, and when.
    progress: Option<(Time, Instant)>,
}

impl<'a> Trial<'a> {
    pub fn new(bench: &'a Bench, form: Form) -> Result<Self> {
        let Subject { spec, stage, step, .. } = &bench.subject;
        let is_native = bench.subject.is_native() && form != Form::Bare;
        let format = if is_native { NATIVE_FORMAT } else { guest::bare_format(spec)? };
        let mut stage = guest::alone(stage, step, spec.contract, format);
        (stage.tasks, stage.run) = (bench.subject.tasks(), 7);
        if spec.contract == Contract::Native && !step.inputs.is_empty() {
            stage.delivery = Delivery::ExactlyOnce;
        }
        for output in &mut stage.outputs {
            output.transactional &= bench.subject.is_native();
            if is_native && step.sink {
                (output.grounding.format, output.partitions) = (guest::bare_format(spec)?.to_owned(), 0);
            } else if is_native {
                let key = output.fields.iter().find(|it| matches!(it.r#type, FieldType::String | FieldType::Integer));
                output.key.extend(key.filter(|_| form == Form::Keyed).map(|field| field.name.clone()));
                output.partitions = stage.tasks;
            }
        }
        let topics = Topics::new(&bench.kafka, &mut stage)?;
        let mut pod = Pod::new(&bench.program, &spec.pod, bench.secrets.as_deref())?;
        bench.log.iter().for_each(|log| pod.log.clone_from(log));
        pod.mount(&stage)?;
        let emitted = stage.outputs.iter().map(|output| Emitted::new(&stage, output)).collect::<Result<_>>()?;
        Ok(Self {
            bench,
            stage,
            pod,
            topics,
            emitted,
            dead_letters: Vec::new(),
            has_told_its_end: false,
            progress: None,
        })
    }

    pub fn start(&mut self) -> Result<()> {
        self.pod.start()?;
        self.wait(|trial| trial.pod.get("/healthz").and_then(|_| trial.pod.get("/readyz")).map(drop))
    }

    pub fn stop(&mut self) -> Result<()> {
        let (grace, since) = (self.pod.terminate()?, Instant::now());
        while self.pod.ended().is_none() && since.elapsed() < grace {
            self.listen(TICK)?;
        }
        let status = self.pod.ended().with_context(|| format!("it still runs {} s after SIGTERM", grace.as_secs()))?;
        let is_orderly = status.success() || status.signal() == Some(SIGTERM) || status.code() == Some(128 + SIGTERM);
        ensure!(is_orderly, "after SIGTERM it ended with {status}{}", self.pod.last_words());
        Ok(())
    }

    /// Waits until `holds` finds no fault. It fails with the last fault, or as soon as the element has ended.
    pub fn wait(&mut self, mut holds: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        let since = Instant::now();
        loop {
            self.listen(TICK)?;
            if let Some((time, _)) = self.progress.filter(|(_, sent)| sent.elapsed() > BEAT) {
                self.advance_to(time)?;
            }
            let Err(fault) = holds(self) else { return Ok(()) };
            if let Some(status) = self.pod.ended() {
                self.has_told_its_end = true;
                bail!("it ended with {status}{}", self.pod.last_words());
            }
            let waited = self.bench.timeout.as_secs();
            ensure!(since.elapsed() < self.bench.timeout, "after {waited} s, {fault:#}{}", self.pod.last_words());
        }
    }

    fn listen(&mut self, wait: Duration) -> Result<()> {
        for record in self.topics.receive(wait)? {
            match record.output.and_then(|output| self.emitted.get_mut(output)) {
                Some(emitted) => emitted.take(record.partition, &record.payload),
                None => self.dead_letters.push(record.payload),
            }
        }
        Ok(())
    }

    /// Sends some of the samples. Time then goes on to the next one, or past the horizon.
    pub fn send(&mut self, range: Range<usize>) -> Result<()> {
        let (all, mut records) = (&self.bench.samples, Vec::new());
        for first in range.clone().step_by(EVENTS_AT_ONCE) {
            let end = range.end.min(first + EVENTS_AT_ONCE);
            let time = all.get(end).map_or(self.bench.horizon + 60 * SECOND, |next| next.time);
            records.extend(self.records(first..end, time)?);
        }
        self.topics.send(records)
    }

    pub fn advance_to(&mut self, time: Time) -> Result<()> {
        let records = self.records(0..0, time)?;
        self.topics.send(records)
    }

    pub fn send_raw(&mut self, input: usize, record: &[u8]) -> Result<()> {
        self.topics.send(vec![(input, 0, record.to_vec())])
    }

    fn records(&mut self, range: Range<usize>, time: Time) -> Result<Vec<(usize, u32, Vec<u8>)>> {
        let (all, now, mut records) = (&self.bench.samples, time_of(Timestamp::now()), Vec::new());
        let places = self.stage.inputs.iter().enumerate().flat_map(|it| (0..self.stage.tasks).map(move |at| (it, at)));
        for ((input, stream), partition) in places {
            let is_here = |sample: &&Sample| (sample.input, sample.partition) == (input, partition);
            let samples = all.iter().zip(0..).take(range.end).skip(range.start).filter(|(it, _)| is_here(it));
            if stream.grounding.format != NATIVE_FORMAT {
                let mut writer = Writer::new(&stream.grounding, &stream.fields)?;
                for (sample, _) in samples {
                    let mut record = Vec::new();
                    writer.write(&sample.values, &mut record).map_err(|why| anyhow!("{why}"))?;
                    records.push((input, partition, record));
                }
                continue;
            }
            let mut record = Vec::new();
            Header { run: self.stage.run, sender: partition, layout: &native::layout(&stream.fields) }
                .put(&mut record)?;
            for (sample, offset) in samples {
                let stamp = Stamp { time: sample.time, rank: offset as u64, marks: 0, partition, offset };
                native::put_event(&mut record, stamp, &sample.values)?;
            }
            let members: BTreeSet<_> = all.iter().filter(is_here).map(|it| &it.member).collect();
            let mark = Mark::Active(time);
            let members: Vec<_> = members.into_iter().filter(|it| !it.is_empty()).map(|it| (it, mark)).collect();
            let (total, listened) = (self.stage.tasks, if time == Time::MAX { time } else { now });
            let progress = Progress { origin: partition, total, peers: 1, mark, listened, reported: now, members };
            native::put_progress(&mut record, &progress)?;
            records.push((input, partition, record));
            self.progress = Some((time, Instant::now()));
        }
        Ok(records)
    }

    /// Waits until it has committed all that was sent so far.
    pub fn catch_up(&mut self) -> Result<()> {
        let ends = self.topics.ends();
        let may_be_blind = self.bench.subject.is_native() && matches!(self.bench.kafka, Kafka::BuiltIn(_));
        let advice = if may_be_blind { "; offsets that are sent in a transaction show only with --kafka" } else { "" };
        self.wait(|trial| match trial.topics.lag(&ends)? {
            0 => Ok(()),
            lag => {
                bail!("{lag} records are committed neither in the consumer group `GROUP.lag` nor in `GROUP`{advice}")
            }
        })
    }

    /// Waits until each output's progress is at the horizon.
    pub fn reach_horizon(&mut self) -> Result<()> {
        self.wait(|trial| {
            let Some(behind) = trial.emitted.iter().find(|it| it.reached() < trial.bench.horizon) else {
                return Ok(());
            };
            match behind.reached() {
                Time::MIN => bail!("a partition of `{}` has not had progress from all its origins", behind.port()),
                time => {
                    let lag = (trial.bench.horizon.saturating_sub(time) / SECOND) + 60;
                    bail!("the progress on `{}` is {lag} s behind that of the inputs", behind.port())
                }
            }
        })
    }

    /// Reads the outputs to their ends, after a pause for stragglers.
    pub fn collect(&mut self) -> Result<()> {
        let since = Instant::now();
        while since.elapsed() < AFTERWARDS || !self.topics.has_received_all()? && since.elapsed() < self.bench.timeout {
            self.listen(TICK)?;
        }
        Ok(())
    }

    /// Sends samples, and returns at the first sign of work on them. The element has then either written results or
    /// committed offsets, and is least likely to have done both.
    pub fn send_and_catch(&mut self, range: Range<usize>) -> Result<()> {
        self.collect()?;
        let (before, written) = (self.topics.ends().iter().sum::<i64>(), self.topics.written()?);
        self.send(range)?;
        let (ends, since) = (self.topics.ends(), Instant::now());
        let sent = ends.iter().sum::<i64>() - before;
        while self.topics.written()? == written && self.topics.lag(&ends)? >= sent {
            if self.pod.ended().is_some() || since.elapsed() > self.bench.timeout {
                break;
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        Ok(())
    }
}
