//! A trial run in this process. All pages share it, so that they show the same, and it ends a while after the last.

use std::{
    io,
    sync::{Arc, Mutex, OnceLock, Weak},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use jiff::Timestamp;
use penstock_connectors::reading::Dialect;
use penstock_model::invocation::Invocation;
use penstock_runtime::{
    local::{Local, Options},
    view::{PERIOD, Viewers},
};
use penstock_sdk::{Time, time_of};
use penstock_workbench::run::{Feed, Origin, Supply, offline_catalog};

use super::script::{Events, Script};
use crate::lock;

const MOST_AT_A_TIME: usize = 64;
/// Longer than a page in the background takes to ask for the inbox again.
const LINGER: Duration = Duration::from_secs(90);
/// Of each sample file.
const MOST_EVENTS: usize = 1_000_000;
const BATCH: usize = 1000;
/// How much a simulator makes up of the time before the run: so many seconds, but no more than so many events.
const PAST: (f64, f64) = (600.0, 20_000.0);

static RUNNING: Mutex<Vec<Weak<Rehearsal>>> = Mutex::new(Vec::new());

pub struct Rehearsal {
    script: Script,
    pub viewers: Viewers,
    pub failure: OnceLock<String>,
}

impl Rehearsal {
    /// The run of this script, which is started if need be.
    pub fn of(script: Script) -> Result<Arc<Self>> {
        let mut running = lock(&RUNNING);
        running.retain(|other| other.strong_count() > 0);
        if let Some(same) = running.iter().filter_map(Weak::upgrade).find(|other| other.script == script) {
            return Ok(same);
        }
        ensure!(running.len() < MOST_AT_A_TIME, "{MOST_AT_A_TIME} trial runs are under way; try again in two minutes");
        let new = Arc::new(Self { script, viewers: Viewers::default(), failure: OnceLock::new() });
        running.push(Arc::downgrade(&new));
        let own = new.clone();
        thread::Builder::new().spawn(move || {
            if let Err(error) = own.run() {
                own.failure.get_or_init(|| format!("{error:#}"));
            }
        })?;
        Ok(new)
    }

    fn run(self: &Arc<Self>) -> Result<()> {
        let invocation = &self.script.invocation;
        let mut local = Local::new(invocation, &offline_catalog(), Options { live: true, ..Options::default() })?;
        let (mut files, mut simulators) = (Vec::new(), Vec::new());
        for (stream, inputs, events) in &self.script.streams {
            match events {
                Events::Sample(path, _) => {
                    let (stream, inputs) = (stream.clone(), inputs.clone());
                    let supply = Supply { stream, inputs, origin: Origin::File(path), subscription: None };
                    files.push(Feed::open(supply, invocation, &local, &Dialect::default(), |bytes| bytes)?);
                }
                Events::Simulator(adapter) => simulators.push((inputs, simulator(adapter)?)),
            }
        }
        for _ in 0..MOST_EVENTS / BATCH {
            let pushed = files.iter_mut().map(|file| file.push(&mut local, BATCH)).sum::<Result<usize>>()?;
            local.drain(&mut io::sink(), &mut io::sink())?;
            if pushed == 0 {
                break;
            }
        }
        files.iter().flat_map(|file| &file.inputs).for_each(|input| local.end(*input));

        let (mut looked_at, mut lines) = (Instant::now(), Vec::new());
        loop {
            let (now, mut is_behind) = (time_of(Timestamp::now()), false);
            for (inputs, adapter) in &mut simulators {
                adapter.process(now)?;
                adapter.drain(&mut lines, &mut io::sink())?;
                let mut count = 0;
                for line in lines.split(|byte| *byte == b'\n').filter(|line| !line.is_empty()) {
                    inputs.iter().for_each(|input| local.push_json(*input, line, 0));
                    count += 1;
                }
                is_behind |= count >= 10 * BATCH;
                lines.clear();
            }
            local.drain(&mut io::sink(), &mut io::sink())?;
            local.show(&self.viewers);
            // Under the lock, so that nobody joins a run that is ending.
            let mut running = lock(&RUNNING);
            if Arc::strong_count(self) > 1 {
                looked_at = Instant::now();
            } else if looked_at.elapsed() > LINGER {
                running.retain(|other| other.as_ptr() != Arc::as_ptr(self));
                return Ok(());
            }
            drop(running);
            thread::sleep(if is_behind { PERIOD / 20 } else { PERIOD });
        }
    }
}

/// One that began a while ago, so that the charts have a history.
fn simulator(adapter: &Invocation) -> Result<Local> {
    let taps = adapter.outputs.iter().map(|output| output.from.clone()).collect();
    let mut local = Local::new(adapter, &offline_catalog(), Options { taps, ..Options::default() })?;
    let rate = adapter.steps.first().and_then(|step| {
        let members = step.with.get("members").and_then(|members| members.as_f64()).unwrap_or(1.0);
        step.feeds.as_ref().map(|stream| stream.frequency.unwrap_or(1.0) * members)
    });
    let seconds = PAST.0.min(PAST.1 / rate.unwrap_or(1.0));
    // A source starts at the first time that it is asked about.
    local.process(time_of(Timestamp::now()) - (seconds * 1e9) as Time)?;
    Ok(local)
}
