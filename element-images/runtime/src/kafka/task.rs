//! One task: fence its last owner, restore, then read, process and commit until told to stop.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use rdkafka::TopicPartitionList;

use super::{
    ends::Ends, ingest, outputs::Outgoing, reader::Reader, rebuild::rebuild, refusals::Lessons, restore::restore,
    writer::Writer,
};
use crate::{
    Error,
    connect::{Flushed, Waiter},
    engine::{Engine, Guard},
    pod::{Observer, Stage, TaskRunning},
    time,
};

/// The longest that a task is deaf to being stopped, or to the passing of time.
const TICK: Duration = Duration::from_millis(100);
/// How soon after a commit its offsets are mirrored, and how often without one, since a request can fail unseen.
const MIRROR_SOON: Duration = Duration::from_millis(250);
const MIRROR_ANYWAY: Duration = Duration::from_secs(10);
const LONGEST_BACKOFF: Duration = Duration::from_secs(5);
/// A sink cannot put the commit off while more dead letters than this wait for it.
const MOST_LETTERS_HELD: usize = 200;

/// After any failure, memory is thrown away and the task starts over from its last commit.
pub fn run(stage: &Stage, number: u32, stop: &Arc<AtomicBool>) {
    let mut backoff = TICK;
    stage.health.report(number, Some("restoring its state".to_owned()));
    while !stop.load(Ordering::Relaxed) {
        let started = Instant::now();
        stage.health.beat(number);
        let outcome = match stage.catalog.ingest_of(&stage.invocation) {
            Some(step) => ingest::run(stage, step, stop),
            None => Task::start(stage, number, stop).and_then(|mut task| task.run(stop)),
        };
        if let Err(why @ Error::Unavailable { .. }) = &outcome
            && stop.load(Ordering::Relaxed)
        {
            tracing::info!(task = number, "stopped, and will take its last events again: {why}");
        } else if let Err(why) = outcome {
            tracing::warn!(task = number, "{why}");
            stage.health.failed(number, &why);
            stage.metrics.task_restarts.inc();
            backoff = if started.elapsed() > 6 * LONGEST_BACKOFF { TICK } else { LONGEST_BACKOFF.min(backoff * 2) };
            // The wait also lets a task that was fenced learn that it is no longer its own.
            thread::park_timeout(backoff);
        }
    }
    stage.health.forget(number);
    stage.metrics.forget(&stage.invocation, number);
}

struct Task<'a> {
    stage: &'a Stage,
    number: u32,
    engine: Engine,
    reader: Reader,
    transaction: Writer,
    /// For outputs that are visible before the commit.
    plain: Option<Writer>,
    outputs: Vec<Outgoing>,
    observer: Observer<'a>,
    lessons: Lessons,
    surveyed: Option<Arc<Ends>>,
    mirror_at: Instant,
    counted_open: bool,
    /// The last read left records waiting.
    is_behind: bool,
    /// The offsets of a commit that may still be under way, and whether it wrote anything.
    committing: Option<(TopicPartitionList, bool)>,
    _running: TaskRunning,
}

impl<'a> Task<'a> {
    fn start(stage: &'a Stage, number: u32, stop: &Arc<AtomicBool>) -> Result<Self, Error> {
        let invocation = &stage.invocation;
        let mut engine = Engine::new(invocation, &stage.catalog, number)?;
        engine.waiter = Waiter::in_pod(stage.health.clone(), number, stop.clone());
        let reader = Reader::new(stage, &engine)?;
        let id = format!("{}.{number}", invocation.group);
        let lessons = stage.refusals.lessons();
        let mut transaction = Writer::transactional(&stage.access, &lessons, &id, invocation.commit_interval.into())?;
        restore(stage, number, &mut engine, stop)?;
        let idle_after = invocation.inputs.iter().filter_map(|input| input.time.idle_after).max().unwrap_or_default();
        match Guard::open(&stage.scratch.join(format!("task-{number}")), idle_after.into()) {
            Ok(guard) => engine.guard = guard,
            Err(why) => tracing::warn!("an event that kills the process cannot be found: {:?}: {why}", stage.scratch),
        }
        rebuild(stage, number, &mut engine, &mut transaction, stop)?;
        let any_plain = invocation.outputs.iter().any(|output| !output.transactional);
        let plain = any_plain.then(|| Writer::plain(&stage.access, &lessons)).transpose()?;
        let outgoing = |output| Outgoing::new(invocation, output, number, &mut engine, &transaction);
        let outputs = invocation.outputs.iter().map(outgoing).collect::<Result<_, _>>()?;
        let (surveyed, mirror_at, counted_open) = (None, Instant::now(), false);
        let mut task = Self {
            stage,
            number,
            observer: Observer::new(stage, number, &engine)?,
            lessons,
            engine,
            reader,
            transaction,
            plain,
            outputs,
            surveyed,
            mirror_at,
            counted_open,
            is_behind: false,
            committing: None,
            _running: stage.metrics.task_running(),
        };
        task.reader.survey(&stage.survey()?, &stage.surveyor, &mut task.engine)?;
        tracing::info!(task = number, "restored");
        Ok(task)
    }

    fn run(&mut self, stop: &AtomicBool) -> Result<(), Error> {
        let interval = Duration::from(self.stage.invocation.commit_interval);
        let mut commit_at = Instant::now() + interval;
        // Fixes where new partitions start before the pod turns ready.
        self.commit()?;
        self.settle()?;
        while !stop.load(Ordering::Relaxed) && !self.lessons.have_expired() {
            self.stage.health.beat(self.number);
            // Whole milliseconds, since the client spins through a fraction of one.
            let left = commit_at.saturating_duration_since(Instant::now()).min(TICK);
            let wait = Duration::from_millis(left.as_millis() as u64 + 1);
            self.is_behind = if self.engine.inputs.is_empty() || self.full_step().is_some() {
                thread::sleep(wait);
                false
            } else {
                self.reader.read(&mut self.engine, wait)?
            };

            if Instant::now() >= commit_at {
                self.commit()?;
                // A steady beat, unless commits are so slow that it would leave little time for work.
                commit_at = (commit_at + interval).max(Instant::now() + interval * 3 / 4);
            } else {
                // Results that are visible at once should not wait for the commit, nor should any for a distant one.
                let eager = !self.is_behind && (self.plain.is_some() || interval > TICK);
                self.round(eager || self.engine.inputs.iter().any(|input| input.clocks.is_worth_announcing()))?;
                // The next round may wait for a server, which would hold these results back until they time out.
                if self.transaction.open && self.engine.calls_out() {
                    self.commit()?;
                }
            }
        }
        self.engine.inputs.iter_mut().for_each(|input| input.watch.stopping = true);
        self.commit()?;
        self.settle()
    }

    fn round(&mut self, announce: bool) -> Result<(), Error> {
        if announce {
            if let Some(ends) = self.stage.latest_ends(self.surveyed.as_ref()) {
                self.reader.survey(&ends, &self.stage.surveyor, &mut self.engine)?;
                self.surveyed = Some(ends);
            }
            self.reader.note_caught_up(&mut self.engine)?;
            self.engine.announce(time::now());
        }
        let mut more = true;
        while more {
            more = self.engine.process(time::now());
            self.engine.waiter.check()?;
            for output in &mut self.outputs {
                match self.plain.as_mut().filter(|_| !output.transactional) {
                    Some(plain) => output.write(&mut self.engine, plain).and_then(|()| output.flush(plain))?,
                    None => output.write(&mut self.engine, &mut self.transaction)?,
                }
            }
            self.observer.round(&mut self.engine);
            self.engine.clear();
        }
        // They would open a transaction, which a wait for a server could outlast.
        if !self.transaction.is_committing() && !self.engine.calls_out() {
            self.settle()?;
            self.send_dead_letters()?;
        }
        self.count_open(self.transaction.open);
        self.reader.pace(&mut self.engine)
    }

    fn send_dead_letters(&mut self) -> Result<(), Error> {
        let topic = &self.stage.invocation.dead_letter_topic;
        for mut letter in self.engine.dead_letters.drain(..) {
            let json = letter.json_within(self.transaction.largest_for(topic)).map_err(std::io::Error::from)?;
            self.transaction.send(topic, None, None, Some(&json))?;
            self.stage.metrics.dead_letter(&letter);
        }
        Ok(())
    }

    fn commit(&mut self) -> Result<(), Error> {
        self.settle()?;
        self.reader.check()?;
        self.round(true)?;
        if self.engine.calls_out() {
            let is_over = self.engine.inputs.iter().all(|input| input.watch.stopping || input.watch.has_ended());
            let closing = is_over || self.engine.dead_letters.len() > MOST_LETTERS_HELD;
            if self.engine.flush(closing)? == Flushed::NotYet {
                self.report();
                return Ok(());
            }
            self.send_dead_letters()?;
        }
        for output in self.outputs.iter_mut().filter(|output| output.transactional) {
            output.flush(&mut self.transaction)?;
        }
        self.engine.checkpoint(&mut |topic, key, value| {
            self.transaction.send(topic, Some(self.number), Some(key.as_bytes()), value)
        })?;
        self.observer.committing(&self.engine, self.is_behind);
        self.committing = Some((self.reader.offsets(&self.engine)?, self.transaction.open));
        match &mut self.plain {
            // What is outside the transaction must be safe before the positions move past it, and waits for no commit.
            Some(plain) => plain.commit().and_then(|()| self.transaction.commit_meanwhile()),
            None => self.transaction.commit().and_then(|()| self.settle()),
        }
    }

    /// Waits for the last commit to be through, and makes it known.
    fn settle(&mut self) -> Result<(), Error> {
        let Some((offsets, wrote)) = self.committing.take() else { return Ok(()) };
        self.transaction.settle()?;
        self.count_open(self.transaction.open);
        if wrote {
            self.engine.guard.committed();
            self.stage.metrics.commits.inc();
            self.mirror_at = self.mirror_at.min(Instant::now() + MIRROR_SOON);
        }
        if Instant::now() >= self.mirror_at {
            self.reader.mirror(&offsets)?;
            self.mirror_at = Instant::now() + MIRROR_ANYWAY;
        }
        self.observer.committed();
        self.report();
        Ok(())
    }

    fn full_step(&self) -> Option<&str> {
        self.engine.steps.iter().find(|step| step.is_full()).map(|step| step.name.as_str())
    }

    /// Brings the task's health and metrics up to date.
    fn report(&mut self) {
        let full = self.full_step().map(|step| {
            format!("step `{step}` is at its state limit, so its input waits in Kafka; raise the step's `stateLimit`")
        });
        self.stage.health.report(self.number, full);
        let lags = self.reader.lags(&self.engine);
        self.stage.metrics.collect(&self.stage.invocation, self.number, &mut self.engine, &lags);
    }

    fn count_open(&mut self, open: bool) {
        let before = std::mem::replace(&mut self.counted_open, open);
        self.stage.metrics.transactions_open.add(i64::from(open) - i64::from(before));
    }
}

impl Drop for Task<'_> {
    fn drop(&mut self) {
        self.count_open(false);
    }
}
