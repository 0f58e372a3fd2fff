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
/// Whatever a server asks for.
const LONGEST_ASKED_WAIT: Duration = Duration::from_secs(600);
const TICK: Duration = Duration::from_millis(100);
/// About half a minute's worth.
const ATTEMPTS_FOR_AN_EVENT: u32 = 10;
/// Somebody is watching a run on the command line, and would rather be told.
const ATTEMPTS_OUTSIDE_A_POD: u32 = 4;

#[derive(Default)]
pub(crate) struct Waiter {
    pod: Option<Pod>,
    failures: u32,
    blames: u32,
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
        if std::mem::take(&mut self.failures) > 0 {
            tracing::info!(step, "its server is available again");
        }
        self.blames = 0;
        self.pod.iter().for_each(|pod| pod.health.reached(pod.task, step, None));
    }

    /// Whether the server has blamed the event at hand so often that it is to be set aside.
    pub fn is_hopeless(&mut self, outage: &Unavailable) -> bool {
        self.blames = if outage.blames_event { self.blames + 1 } else { 0 };
        let is_hopeless = self.blames >= ATTEMPTS_FOR_AN_EVENT;
        self.blames %= ATTEMPTS_FOR_AN_EVENT;
        is_hopeless
    }

    /// Says what is wrong, without waiting.
    pub fn report(&mut self, step: &str, outage: &Unavailable) {
        if self.failures == 0 {
            tracing::warn!(step, "{outage}");
        }
        self.failures = self.failures.saturating_add(1);
        self.pod.iter().for_each(|pod| pod.health.reached(pod.task, step, Some(outage.to_string())));
    }

    /// Says what is wrong, and returns when it is time for the next attempt.
    pub fn wait(&mut self, step: &str, outage: &Unavailable) -> Result<(), GaveUp> {
        self.report(step, outage);
        let backoff = LONGEST_WAIT.min(FIRST_WAIT * 2u32.pow((self.failures - 1).min(8)));
        let until = Instant::now() + backoff.max(outage.retry_after.min(LONGEST_ASKED_WAIT));
        while Instant::now() < until {
            let is_over = self.pod.as_ref().map_or(self.failures >= ATTEMPTS_OUTSIDE_A_POD, |pod| {
                pod.health.beat(pod.task);
                pod.stop.load(Ordering::Relaxed)
            });
            if is_over {
                self.gave_up = Some(Error::Unavailable { step: step.to_owned(), why: outage.to_string() });
                return Err(GaveUp);
            }
            thread::sleep(TICK);
        }
        Ok(())
    }

    pub fn has_given_up(&self) -> bool {
        self.gave_up.is_some()
    }

    /// Fails if a wait was given up.
    pub fn check(&mut self) -> Result<(), Error> {
        self.gave_up.take().map_or(Ok(()), Err)
    }
}
