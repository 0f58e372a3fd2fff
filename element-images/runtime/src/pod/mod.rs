//! The process in a stage's pod: it reads its invocation graph, serves its endpoints and runs its tasks.

mod health;
mod http;
mod live;
mod metrics;
mod observer;
mod proxy;
mod stage;
mod tail;

use std::{
    env, fs, io,
    process::ExitCode,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::Duration,
};

use penstock_model::invocation;
use signal_hook::consts::{SIGINT, SIGTERM};
use tracing_subscriber::EnvFilter;

pub(crate) use self::{health::Health, live::Live, metrics::TaskRunning, observer::Observer, stage::Stage};
use crate::{Catalog, Error, kafka};

/// Kafka's clients log each failed attempt of an outage. What matters reaches us as an error, and is logged once.
const LOG: &str = "info,rdkafka=off,librdkafka=off,opcua=off,async_nats=off";

/// The whole of an element image's `main`. Runs until SIGTERM, then commits and stops.
pub fn serve(catalog: Catalog) -> ExitCode {
    let filter = EnvFilter::try_from_env("PENSTOCK_LOG").unwrap_or_else(|_| EnvFilter::new(LOG));
    tracing_subscriber::fmt().json().flatten_event(true).with_env_filter(filter).with_writer(std::io::stderr).init();
    // An element that panicked may have left its state half changed. A restart restores it, and finds the event.
    std::panic::set_hook(Box::new(|panic| {
        if !crate::formats::guard::is_guarded() {
            tracing::error!("{panic}");
            std::process::abort();
        }
    }));
    match run(catalog) {
        Ok(()) => ExitCode::SUCCESS,
        Err(why) => {
            tracing::error!("{why}");
            ExitCode::FAILURE
        }
    }
}

fn run(catalog: Catalog) -> Result<(), Error> {
    let setting = |name: &str, default: &str| env::var(name).unwrap_or_else(|_| default.to_owned());
    let stop = Arc::new(AtomicBool::new(false));
    for signal in [SIGTERM, SIGINT] {
        signal_hook::flag::register(signal, stop.clone())?;
    }
    if let Some(file) = env::var_os("PENSTOCK_GATEWAY") {
        return crate::gateway::serve(file.as_ref(), &stop);
    }
    let path = setting("PENSTOCK_INVOCATION", invocation::MOUNT_PATH);
    let scratch = setting("PENSTOCK_SCRATCH", invocation::SCRATCH_PATH);
    let address = setting("PENSTOCK_LISTEN", &format!("0.0.0.0:{}", invocation::HTTP_PORT));
    if let Some(proxy) = fs::read_to_string(&path).ok().and_then(|text| proxy::Proxy::new(text, &catalog)) {
        return proxy.serve(&address, &stop);
    }
    let live = Arc::new(Live::new(path.into(), catalog, scratch.into())?);
    http::spawn(&address, live.clone())?;
    if env::var_os(invocation::HOSTED).is_some() {
        end_with_host(stop.clone());
    } else {
        tail::spawn(live.clone());
    }
    let Stage { invocation, health, .. } = &*live.current();
    tracing::info!(pipeline = invocation.pipeline, stage = invocation.stage, "starting");
    let health = health.clone();
    thread::spawn(move || watch(&health));
    kafka::run_stage(&live, &stop)?;
    tracing::info!("stopped");
    Ok(())
}

/// The pipe closes however the host ends, so no stage outlives it.
fn end_with_host(stop: Arc<AtomicBool>) {
    thread::spawn(move || {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        stop.store(true, Ordering::Relaxed);
        thread::sleep(Duration::from_secs(10));
        tracing::error!("it could not stop in time");
        std::process::exit(1);
    });
}

fn watch(health: &Health) {
    loop {
        thread::sleep(Duration::from_secs(5));
        if let Some(task) = health.stuck_task() {
            tracing::error!(task, "the task is stuck, so the process ends to be restarted");
            std::process::exit(1);
        }
    }
}
