//! The one task of an ingest pod: receive, store in Kafka, and only then acknowledge.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use penstock_model::invocation::StepInvocation;

use super::{refusals::Lessons, restore::restore_logs, writer::Writer};
use crate::{
    Error,
    connect::{Inbox, Waiter},
    pod::Stage,
    state::Log,
};

const TICK: Duration = Duration::from_millis(100);
/// A task that fails again does so at its first messages.
const STEADY_AFTER: Duration = Duration::from_secs(3);

struct Landing<'a> {
    stage: &'a Stage,
    topic: &'a str,
    plain: Writer,
    /// For messages that must be stored together with a change to the intake's memory.
    transaction: Writer,
    log: Option<Log>,
    lessons: Lessons,
}

pub fn run(stage: &Stage, step: &StepInvocation, stop: &Arc<AtomicBool>) -> Result<(), Error> {
    let mut inbox = Inbox::for_step(&step.name);
    let mut landing = Landing::open(stage, step, &mut inbox, stop)?;
    let mut intake = stage.catalog.intake(&stage.invocation, step)?;
    let mut waiter = Waiter::in_pod(stage.health.clone(), 0, stop.clone());
    let port = step.outputs.first().map_or("out", |port| &port.name);
    let (landed, started) = (stage.metrics.events_out.with_label_values(&[&step.name, port]), Instant::now());
    let _running = stage.metrics.task_running();
    while !stop.load(Ordering::Relaxed) && !landing.lessons.have_expired() {
        let received = intake.receive(&mut inbox, TICK);
        landing.store(&mut inbox)?;
        landed.inc_by(inbox.records.len() as u64);
        inbox.clear();
        let acknowledged = intake.acknowledge();
        match received.and(acknowledged) {
            Ok(()) => match &inbox.flaw {
                Some(flaw) => waiter.report(&step.name, flaw),
                None => waiter.succeeded(&step.name),
            },
            // Only a stop ends a wait early, and that ends the loop.
            Err(outage) => drop(waiter.wait(&step.name, &outage)),
        }
        stage.health.report(0, None);
        if started.elapsed() >= STEADY_AFTER {
            stage.health.recovered(0);
        }
    }
    Ok(())
}

impl<'a> Landing<'a> {
    /// Fences the former pod, and gives the inbox the memory that it left.
    fn open(stage: &'a Stage, step: &StepInvocation, inbox: &mut Inbox, stop: &AtomicBool) -> Result<Self, Error> {
        let (invocation, lessons) = (&stage.invocation, stage.refusals.lessons());
        let output =
            invocation.outputs.first().ok_or_else(|| Error::Invocation("it has no topic to fill".to_owned()))?;
        let id = format!("{}.0", invocation.group);
        let transaction = Writer::transactional(&stage.access, &lessons, &id, invocation.commit_interval.into())?;
        let mut log = step.state.as_ref().map(|state| Log::new(&state.topic, invocation.run, &state.shape));
        restore_logs(stage, 0, log.iter_mut(), stop)?;
        log.iter_mut().try_for_each(|log| log.restore(&mut [&mut inbox.memory.table]))?;
        let (topic, plain) = (&output.grounding.topic, Writer::plain(&stage.access, &lessons)?);
        inbox.largest = Some(plain.largest_for(topic));
        Ok(Self { stage, topic, plain, transaction, log, lessons })
    }

    fn store(&mut self, inbox: &mut Inbox) -> Result<(), Error> {
        let log = self.log.as_mut().filter(|_| std::mem::take(&mut inbox.memory.has_changed));
        if inbox.is_empty() && log.is_none() {
            return Ok(());
        }
        let writer = if log.is_some() { &mut self.transaction } else { &mut self.plain };
        if inbox.headers.is_empty() {
            writer.send_all(self.topic, &inbox.bytes, &mut inbox.records)?;
        } else {
            inbox.messages().try_for_each(|message| writer.send_message(self.topic, message))?;
        }
        let letters = &self.stage.invocation.dead_letter_topic;
        for letter in &mut inbox.dead_letters {
            let json = letter.json_within(writer.largest_for(letters)).map_err(std::io::Error::from)?;
            writer.send(letters, None, None, Some(&json))?;
            self.stage.metrics.dead_letter(letter);
        }
        if let Some(log) = log {
            let mut take =
                |topic: &str, key: &str, value: Option<&[u8]>| writer.send(topic, Some(0), Some(key.as_bytes()), value);
            log.save(&mut [&mut inbox.memory.table], &mut take)?;
        }
        writer.commit()?;
        self.stage.metrics.commits.inc();
        Ok(())
    }
}
