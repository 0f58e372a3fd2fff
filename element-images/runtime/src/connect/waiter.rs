//! Backing off while a server is unavailable.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use super::Unavailable;
use crate::{Error, pod::Health};

const FIRST_WAIT: Duration = Duration::from_millis(200);
const LONGEST_WAIT: Duration = Duration::from_secs(5);
const TICK: Duration = Duration::from_millis(100);
/// About half a minute's worth.
const ATTEMPTS_FOR_AN_EVENT: u32 = 10;
/// Somebody is watching a run on the command line, and would rather be told.
const ATTEMPTS_OUTSIDE_A_POD: u32 = 4;
/// How long a task that is to stop goes on with a slow server, so that what it has sent need not be sent again.
const TIME_TO_FINISH: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(crate) struct Waiter {
    pod: Option<Pod>,
    is_down: bool,
    failures: u32,
    blames: u32,
    stopping_since: Option<Instant>,
    /// Why the round was left unfinished, after which nothing may be committed.
    gave_up: Option<Error>,
}

struct Pod {
    health: Arc<Health>,
    task: u32,
    stop: Arc<AtomicBool>,
}

/// The task is to stop, or nobody would wait any longer.
pub(crate) struct GaveUp;

impl Waiter {
    pub fn in_pod(health: Arc<Health>, task: u32, stop: Arc<AtomicBool>) -> Self {
        Self { pod: Some(Pod { health, task, stop }), ..Self::default() }
    }

    /// The step's server has done what was asked.
    pub fn succeeded(&mut self, step: &str) {
        if std::mem::take(&mut self.is_down) {
            tracing::info!(step, "its server is available again");
        }
        self.moved_on();
        self.pod.iter().for_each(|pod| pod.health.reached(pod.task, step, None));
    }

    /// The event at hand was set aside, which says nothing of the server.
    pub fn moved_on(&mut self) {
        (self.failures, self.blames) = (0, 0);
    }

    /// Whether the server has blamed the event at hand so often that it is to be set aside.
    pub fn is_hopeless(&mut self, outage: &Unavailable) -> bool {
        self.blames = if outage.blames_event { self.blames + 1 } else { 0 };
        self.blames >= if self.pod.is_some() { ATTEMPTS_FOR_AN_EVENT } else { ATTEMPTS_OUTSIDE_A_POD }
    }

    /// Says what is wrong, without waiting.
    pub fn report(&mut self, step: &str, outage: &Unavailable) {
        if !std::mem::replace(&mut self.is_down, true) {
            tracing::warn!(step, "{outage}");
        }
        self.pod.iter().for_each(|pod| pod.health.reached(pod.task, step, Some(outage.to_string())));
    }

    /// Says what is wrong, and returns when it is time for the next attempt.
    pub fn wait(&mut self, step: &str, outage: &Unavailable) -> Result<(), GaveUp> {
        self.report(step, outage);
        let backoff = LONGEST_WAIT.min(FIRST_WAIT * 2u32.pow(self.failures.min(8)));
        self.failures = self.failures.saturating_add(1);
        let until = Instant::now() + backoff.max(outage.retry_after);
        while let Some(left) = until.checked_duration_since(Instant::now()) {
            if self.is_stopping() || self.pod.is_none() && self.failures >= ATTEMPTS_OUTSIDE_A_POD {
                self.gave_up = Some(Error::Unavailable { step: step.to_owned(), why: outage.to_string() });
                return Err(GaveUp);
            }
            thread::sleep(left.min(TICK));
        }
        Ok(())
    }

    /// Whether to call the server once more in this round.
    pub fn goes_on(&mut self, step: &str) -> bool {
        if self.is_stopping() && self.stopping_since.get_or_insert_with(Instant::now).elapsed() > TIME_TO_FINISH {
            let why = "its server is too slow to finish before the task stops".to_owned();
            self.gave_up.get_or_insert(Error::Unavailable { step: step.to_owned(), why });
        }
        !self.has_given_up()
    }

    /// To ask shows that the task is not stuck.
    pub fn is_stopping(&self) -> bool {
        self.pod.as_ref().is_some_and(|pod| {
            pod.health.beat(pod.task);
            pod.stop.load(Ordering::Relaxed)
        })
    }

    pub fn has_given_up(&self) -> bool {
        self.gave_up.is_some()
    }

    /// Fails if a wait was given up.
    pub fn check(&mut self) -> Result<(), Error> {
        self.gave_up.take().map_or(Ok(()), Err)
    }
}
