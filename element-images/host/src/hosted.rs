//! One invocation: a thread that keeps its process running for as long as its proxy wants it.

use std::{
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use penstock_model::{
    invocation::Invocation,
    resources::{HostReport, HostedState},
};

use crate::{process::Recipe, say};

const TICK: Duration = Duration::from_millis(100);
const ASK_EVERY: Duration = Duration::from_secs(1);
/// How long a process may be without an answer until that is reported, and until it is replaced.
const SILENT_AFTER: Duration = Duration::from_secs(30);
const HUNG_AFTER: Duration = Duration::from_secs(120);
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

pub struct Hosted {
    pub invocation: Invocation,
    lease: Duration,
    state: Mutex<State>,
    ended: OnceLock<()>,
}

struct State {
    renewed: Instant,
    is_stopped: bool,
    report: HostReport,
}

impl Hosted {
    pub fn start(invocation: Invocation, recipe: Recipe, lease: Duration) -> Result<Arc<Self>> {
        let report = HostReport { reason: "it is starting".to_owned(), ..HostReport::default() };
        let state = Mutex::new(State { renewed: Instant::now(), is_stopped: false, report });
        let hosted = Arc::new(Self { invocation, lease, state, ended: OnceLock::new() });
        let kept = hosted.clone();
        thread::Builder::new().spawn(move || {
            kept.keep(recipe);
            kept.ended.get_or_init(|| ());
        })?;
        Ok(hosted)
    }

    pub fn report(&self) -> HostReport {
        HostReport { version: HostReport::VERSION, ..self.state().report.clone() }
    }

    pub fn renew(&self) {
        self.state().renewed = Instant::now();
    }

    pub fn stop(&self) {
        self.state().is_stopped = true;
    }

    pub fn wait(&self) {
        self.ended.wait();
    }

    pub fn has_ended(&self) -> bool {
        self.ended.get().is_some()
    }

    fn keep(&self, recipe: Recipe) {
        let Invocation { namespace, pipeline, stage, .. } = &self.invocation;
        say(format_args!("{}: attached, as `{stage}` of {namespace}/{pipeline}", recipe.name));
        let mut pause = FIRST_PAUSE;
        loop {
            let started = Instant::now();
            let Err(why) = self.run(&recipe) else { break };
            say(format_args!("{}: {why:#}", recipe.name));
            self.fail(format!("{why:#}"));
            pause = if started.elapsed() > LONGEST_PAUSE { FIRST_PAUSE } else { LONGEST_PAUSE.min(pause * 2) };
            if !self.is_wanted_after(pause) {
                break;
            }
        }
        let cause = if self.state().renewed.elapsed() > self.lease { ", as its lease has ended" } else { "" };
        say(format_args!("{}: detached{cause}", recipe.name));
    }

    /// Succeeds once it is no longer wanted.
    fn run(&self, recipe: &Recipe) -> Result<()> {
        let mut process = recipe.start()?;
        let mut heard = Instant::now();
        while self.is_wanted_after(ASK_EVERY) {
            process.check()?;
            match process.ask() {
                Ok(report) => {
                    heard = Instant::now();
                    let known = &mut self.state().report;
                    // One that crashes as soon as it gets to work is not to look better in between.
                    if known.state != HostedState::Failed || report.state == HostedState::Running {
                        *known = report;
                    }
                }
                Err(_) if heard.elapsed() > SILENT_AFTER => self.fail("its process does not answer".to_owned()),
                Err(_) => {}
            }
            ensure!(heard.elapsed() < HUNG_AFTER, "its process hung, and is started again");
        }
        Ok(())
    }

    fn fail(&self, reason: String) {
        self.state().report = HostReport { state: HostedState::Failed, reason, ..HostReport::default() };
    }

    fn is_wanted_after(&self, pause: Duration) -> bool {
        let start = Instant::now();
        loop {
            let mut state = self.state();
            state.is_stopped |= state.renewed.elapsed() > self.lease;
            if state.is_stopped || start.elapsed() >= pause {
                return !state.is_stopped;
            }
            drop(state);
            thread::sleep(TICK);
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
