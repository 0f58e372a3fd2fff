//! Steps that call a server. While it is unavailable they wait in place, so their input waits in Kafka.

use std::time::{Duration, Instant};

use penstock_sdk::{Batch, Event, Failure, Output, Stamp};

use super::{Operator, step::Work};
use crate::{
    Reason,
    connect::{Flushed, Lookup, Numbered, Outcome, Position, Receipt, Setback, Sink, Unavailable, Waiter, secrets},
    dead_letter,
    time::Progress,
};

const CHECK_EVERY: Duration = Duration::from_secs(5);

/// When to ask after a server that has not been heard from.
struct NextCheck(Instant);

impl NextCheck {
    fn succeeded(&mut self, work: &mut Work<'_>) {
        work.waiter.succeeded(work.step);
        self.0 = Instant::now() + CHECK_EVERY;
    }

    fn run_if_due(&mut self, work: &mut Work<'_>, check: impl FnOnce() -> Result<(), Unavailable>) {
        if Instant::now() < self.0 || work.waiter.has_given_up() || work.waiter.is_stopping() {
            return;
        }
        match check() {
            Ok(()) => self.succeeded(work),
            Err(outage) => {
                work.waiter.report(work.step, &outage);
                self.0 = Instant::now() + CHECK_EVERY.max(outage.asked_wait());
            }
        }
    }
}

pub struct SinkStep<S> {
    sink: S,
    origin: String,
    next_check: NextCheck,
    /// Numbers the events that come from another step of the same process, and not straight from a topic.
    counted: i64,
}

impl<S: Sink> SinkStep<S> {
    pub fn new(sink: S, origin: String) -> Self {
        Self { sink, origin, next_check: NextCheck(Instant::now()), counted: 0 }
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
        // The events before `first` are settled. `at_once` is halved while the server blames one, until that is found.
        let (mut first, mut at_once) = (0, S::AT_ONCE);
        while first < events.len() && work.waiter.goes_on(work.step) {
            let offered = &events[first..][..(events.len() - first).min(at_once)];
            let mut receipt = Receipt::new(offered.len());
            let sent = match S::AT_ONCE {
                1 => work
                    .guarded_call((stamps[first], offered[0].event.values), |_| self.sink.send(offered, &mut receipt))
                    .unwrap_or_else(|deadly| receipt.settle(0, Err(deadly.into()))),
                _ => self.sink.send(offered, &mut receipt),
            };
            let mut outcomes = receipt.0;
            let has_advanced = outcomes.iter().any(|outcome| !matches!(outcome, Outcome::Open));
            // A sink may refuse without asking its server, so a refusal does not show that an outage is over.
            if outcomes.iter().any(|outcome| matches!(outcome, Outcome::Accepted)) {
                self.next_check.succeeded(work);
            }
            if has_advanced {
                work.waiter.moved_on();
                at_once = at_once.saturating_mul(2).min(S::AT_ONCE);
            }
            let idle = || Unavailable::new("the sink has neither taken nor refused an event");
            if let Some(outage) = sent.err().or_else(|| (!has_advanced).then(idle)) {
                let is_narrowing = outage.is_blaming() && offered.len() > 1;
                at_once = if is_narrowing { offered.len() / 2 } else { at_once };
                if !has_advanced && !is_narrowing && work.waiter.is_hopeless(&outage) {
                    outcomes[0] = Outcome::Failed(Failure::Refused(outage.to_string()));
                    work.waiter.moved_on();
                } else if (!is_narrowing || !outage.asked_wait().is_zero())
                    && work.waiter.wait(work.step, &outage).is_err()
                {
                    return;
                }
            }
            for ((outcome, numbered), stamp) in outcomes.iter().zip(offered).zip(&stamps[first..]) {
                if let Outcome::Failed(failure) = outcome {
                    work.set_aside(input, (*stamp, numbered.event.values), cause(failure.clone()));
                }
            }
            open_ones_last(&mut stamps[first..], &outcomes);
            first += open_ones_last(&mut events[first..], &outcomes);
        }
        self.next_check.run_if_due(work, || self.sink.check());
    }

    fn calls_out(&self) -> bool {
        true
    }

    fn flush(&mut self, step: &str, closing: bool, waiter: &mut Waiter) -> Flushed {
        loop {
            match self.sink.flush(closing) {
                Ok(flushed) => return flushed,
                Err(outage) if waiter.wait(step, &outage).is_err() => return Flushed::NotYet,
                Err(_) => self.next_check.0 = Instant::now(),
            }
        }
    }
}

/// Of the items that have an outcome, moves the open ones to the end, in their order. Returns how many are settled.
fn open_ones_last<T>(items: &mut [T], outcomes: &[Outcome]) -> usize {
    let mut settled = outcomes.len();
    for (at, _) in outcomes.iter().enumerate().rev().filter(|(_, outcome)| matches!(outcome, Outcome::Open)) {
        settled -= 1;
        items.swap(at, settled);
    }
    settled
}

fn cause(failure: Failure) -> (Reason, String) {
    let (reason, message) = dead_letter::cause(failure);
    (reason, secrets::scrub(message))
}

pub struct LookupStep<L> {
    lookup: L,
    next_check: NextCheck,
}

impl<L: Lookup> LookupStep<L> {
    pub fn new(lookup: L) -> Self {
        Self { lookup, next_check: NextCheck(Instant::now()) }
    }
}

impl<L: Lookup> Operator for LookupStep<L> {
    fn take(&mut self, input: usize, batch: &Batch, _: &[Progress], work: &mut Work<'_>) {
        for (stamp, values) in batch.iter() {
            let event = Event { input, time: stamp.time, values };
            let mut is_open = work.admits(input, (stamp, values));
            while is_open && work.waiter.goes_on(work.step) {
                let answer = work.guarded_call((stamp, values), |outlet| {
                    self.lookup.on_event(event, &mut Output::new(&mut outlet.ports, &[], stamp))
                });
                let failure = match answer.unwrap_or_else(|deadly| Err(deadly.into())) {
                    Ok(()) => {
                        self.next_check.succeeded(work);
                        break;
                    }
                    Err(Setback::Final(failure)) => failure,
                    Err(Setback::Unavailable(outage)) if work.waiter.is_hopeless(&outage) => {
                        Failure::Failed(outage.to_string())
                    }
                    Err(Setback::Unavailable(outage)) => {
                        is_open = work.waiter.wait(work.step, &outage).is_ok();
                        continue;
                    }
                };
                work.waiter.moved_on();
                work.set_aside(input, (stamp, values), cause(failure));
                is_open = false;
            }
        }
        self.next_check.run_if_due(work, || self.lookup.check());
    }

    fn calls_out(&self) -> bool {
        true
    }
}

#[cfg(test)]
mod tests;
