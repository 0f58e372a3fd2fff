//! Steps that call a server. While it is unavailable they wait in place, so their input waits in Kafka.

use std::time::{Duration, Instant};

use penstock_sdk::{Batch, Event, Output, Stamp};

use super::{Operator, step::Work};
use crate::{
    Reason,
    connect::{Flushed, Lookup, Numbered, Outcome, Position, Receipt, Setback, Sink, Unavailable, Waiter},
    dead_letter,
    time::Progress,
};

const CHECK_EVERY: Duration = Duration::from_secs(5);

pub struct SinkStep<S> {
    sink: S,
    origin: String,
    check_at: Instant,
    /// Numbers the events that come from another step of the same process, and not straight from a topic.
    counted: i64,
}

impl<S: Sink> SinkStep<S> {
    pub fn new(sink: S, origin: String) -> Self {
        Self { sink, origin, check_at: Instant::now(), counted: 0 }
    }
}

impl<S: Sink> Operator for SinkStep<S> {
    fn take(&mut self, input: usize, batch: &Batch, _: &[Progress], work: &mut Work<'_>) {
        let (mut events, mut stamps) = (Vec::new(), Vec::<Stamp>::new());
        for (stamp, values) in batch.iter().filter(|event| work.admits(input, *event)).collect::<Vec<_>>() {
            self.counted += 1;
            let counted = Position { offset: self.counted, stored_at: work.now, ..Position::default() };
            let position = work.position_of(input, stamp).unwrap_or(counted);
            events.push(Numbered { event: Event { input, time: stamp.time, values }, position, origin: &self.origin });
            stamps.push(stamp);
        }
        // Halved while the server blames an event, until that is found.
        let mut at_once = usize::MAX;
        while !events.is_empty() && !work.waiter.has_given_up() {
            let offered = &events[..events.len().min(at_once)];
            let mut receipt = Receipt::new(offered.len());
            let sent = self.sink.send(offered, &mut receipt);
            self.check_at = Instant::now() + CHECK_EVERY;
            let mut outcomes = receipt.0;
            let has_advanced = outcomes.iter().any(|outcome| !matches!(outcome, Outcome::Open));
            if has_advanced {
                work.waiter.succeeded(work.step);
                at_once = at_once.saturating_mul(2);
            }
            let idle = || Unavailable::new("the sink has neither taken nor refused an event");
            if let Some(outage) = sent.err().or_else(|| (!has_advanced).then(idle)) {
                if outage.is_blaming() && offered.len() > 1 {
                    at_once = offered.len() / 2;
                } else if !has_advanced && work.waiter.is_hopeless(&outage) {
                    outcomes[0] = Outcome::Failed(penstock_sdk::Failure::Refused(outage.to_string()));
                } else if work.waiter.wait(work.step, &outage).is_err() {
                    return;
                }
            }
            for ((outcome, numbered), stamp) in outcomes.iter().zip(&events).zip(&stamps) {
                if let Outcome::Failed(failure) = outcome {
                    work.set_aside(input, (*stamp, numbered.event.values), dead_letter::cause(failure.clone()));
                }
            }
            keep_open(&mut events, &outcomes);
            keep_open(&mut stamps, &outcomes);
        }
    }

    fn calls_out(&self) -> bool {
        true
    }

    fn flush(&mut self, step: &str, closing: bool, waiter: &mut Waiter) -> Flushed {
        if Instant::now() >= self.check_at && !closing {
            match self.sink.check() {
                Ok(()) => waiter.succeeded(step),
                Err(outage) => waiter.report(step, &outage),
            }
            self.check_at = Instant::now() + CHECK_EVERY;
        }
        loop {
            match self.sink.flush(closing) {
                Ok(flushed) => return flushed,
                Err(outage) if waiter.wait(step, &outage).is_err() => return Flushed::NotYet,
                Err(_) => self.check_at = Instant::now(),
            }
        }
    }
}

/// Those behind the outcomes were not offered.
fn keep_open<T>(items: &mut Vec<T>, outcomes: &[Outcome]) {
    let mut outcomes = outcomes.iter();
    items.retain(|_| matches!(outcomes.next(), None | Some(Outcome::Open)));
}

pub struct LookupStep<L>(pub L);

impl<L: Lookup> Operator for LookupStep<L> {
    fn take(&mut self, input: usize, batch: &Batch, _: &[Progress], work: &mut Work<'_>) {
        for (stamp, values) in batch.iter() {
            let event = Event { input, time: stamp.time, values };
            let mut is_open = work.admits(input, (stamp, values));
            while is_open && !work.waiter.has_given_up() {
                let cause = match self.0.on_event(event, &mut Output::new(&mut work.outlet.ports, &[], stamp)) {
                    Ok(()) => None,
                    Err(Setback::Final(failure)) => Some(dead_letter::cause(failure)),
                    Err(Setback::Unavailable(outage)) if work.waiter.is_hopeless(&outage) => {
                        Some((Reason::Failed, outage.to_string()))
                    }
                    Err(Setback::Unavailable(outage)) => {
                        is_open = work.waiter.wait(work.step, &outage).is_ok();
                        continue;
                    }
                };
                work.waiter.succeeded(work.step);
                cause.into_iter().for_each(|cause| work.set_aside(input, (stamp, values), cause));
                is_open = false;
            }
        }
    }

    fn calls_out(&self) -> bool {
        true
    }
}
