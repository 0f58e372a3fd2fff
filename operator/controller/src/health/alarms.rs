//! Turns momentary signals into faults that do not flap.

use std::{collections::BTreeMap, mem::take, time::Duration};

use crate::status::{Fault, Reason};

const MAX_FAULTS: usize = 20;
/// A fault that returns within this takes twice as long to clear, up to `2 ^ MAX_RELAPSES` times.
const PROBATION: Duration = Duration::from_secs(900);
const MAX_RELAPSES: u32 = 5;
/// The least time between two messages of one fault.
const REWORDING: Duration = Duration::from_secs(15);

/// What one round says of one possible fault.
pub enum Signal {
    /// It is there. It is reported once it has been for this long.
    Bad(Duration, String),
    /// It is not. It is cleared once it has not been for this long.
    Good(Duration),
    /// There is no reading, or one between the two thresholds. Nothing changes.
    Unsure,
}

/// The reason, stage and step. Their order is that of the faults' weight.
type Place = (usize, Option<String>, Option<String>);

#[derive(Default)]
struct Alarm {
    /// Present while it is raised.
    message: Option<String>,
    /// How long the signal has contradicted it.
    doubt: Duration,
    /// Since it was last raised, reworded or cleared.
    age: Duration,
    /// `None` if it has not been raised lately.
    relapses: Option<u32>,
}

#[derive(Default)]
pub struct Alarms {
    /// Those that this round has yet to speak of. What it leaves here is about something that is gone.
    before: BTreeMap<Place, Alarm>,
    now: BTreeMap<Place, Alarm>,
    elapsed: Duration,
}

fn weight(reason: &str) -> Option<usize> {
    Reason::FAULTS.iter().position(|known| known.name() == reason)
}

impl Alarms {
    pub fn resume(faults: &[Fault]) -> Self {
        let raised = faults.iter().filter_map(|fault| {
            let alarm = Alarm { message: Some(fault.message.clone()), relapses: Some(0), ..Alarm::default() };
            Some(((weight(&fault.reason)?, fault.stage.clone(), fault.step.clone()), alarm))
        });
        Self { now: raised.collect(), ..Self::default() }
    }

    pub fn begin_round(&mut self, elapsed: Duration) {
        (self.before, self.elapsed) = (take(&mut self.now), elapsed);
    }

    pub fn signal(&mut self, reason: Reason, stage: Option<&str>, step: Option<&str>, signal: Signal) {
        let weight = Reason::FAULTS.iter().position(|known| *known == reason).unwrap_or_default();
        let place = (weight, stage.map(str::to_owned), step.map(str::to_owned));
        let mut alarm = self.before.remove(&place).unwrap_or_default();
        // These quote an example, and another example is no news.
        let quotes = [Reason::OutOfRange, Reason::DeadLetters, Reason::BrokerUnreachable, Reason::SinkUnreachable];
        alarm.follow(signal, self.elapsed, !quotes.contains(&reason) && reason != Reason::BrokenPromise);
        if alarm.relapses.is_some() || !alarm.doubt.is_zero() {
            self.now.entry(place).or_insert(alarm);
        }
    }

    /// The weightiest first.
    pub fn faults(&self) -> Vec<Fault> {
        let raised = self.now.iter().filter_map(|((weight, stage, step), alarm)| {
            let (reason, message) = (Reason::FAULTS.get(*weight)?.name(), alarm.message.clone()?);
            Some(Fault { reason, stage: stage.clone(), step: step.clone(), message })
        });
        raised.take(MAX_FAULTS).collect()
    }
}

impl Alarm {
    fn follow(&mut self, signal: Signal, elapsed: Duration, may_reword: bool) {
        self.age += elapsed;
        match (signal, &self.message) {
            (Signal::Bad(patience, message), None) => {
                self.doubt += elapsed;
                if self.doubt >= patience {
                    self.relapses = Some(self.relapses.map_or(0, |count| MAX_RELAPSES.min(count + 1)));
                    self.say(Some(message));
                }
            }
            (Signal::Good(patience), Some(_)) => {
                self.doubt += elapsed;
                if self.doubt >= patience.saturating_mul(1 << self.relapses.unwrap_or_default()) {
                    self.say(None);
                }
            }
            // A pod may count a fault before it has the example, which then completes the message.
            (Signal::Bad(_, message), Some(said))
                if (may_reword || message.starts_with(said)) && message != *said && self.age >= REWORDING =>
            {
                self.say(Some(message));
            }
            (Signal::Unsure, _) => {}
            _ => self.doubt = Duration::ZERO,
        }
        if self.message.is_none() && self.age >= PROBATION {
            self.relapses = None;
        }
    }

    fn say(&mut self, message: Option<String>) {
        *self = Self { message, relapses: self.relapses, ..Self::default() };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_gains_its_first_example_and_keeps_it() {
        let mut alarms = Alarms::default();
        let said = ["odd values", "odd values, such as: 101", "odd values, such as: 202"].map(|message| {
            alarms.begin_round(REWORDING);
            alarms.signal(Reason::OutOfRange, None, None, Signal::Bad(Duration::ZERO, message.to_owned()));
            alarms.faults().remove(0).message
        });
        assert_eq!(said, ["odd values", "odd values, such as: 101", "odd values, such as: 101"]);
    }
}
