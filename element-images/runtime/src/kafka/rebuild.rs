//! `onStateChange: rebuild`: reads a task's inputs again for the steps that have no state.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    time::{Duration, Instant},
};

use super::{reader::Reader, writer::Writer};
use crate::{
    Error,
    engine::{Engine, Replay},
    pod::Stage,
    time,
};

const TICK: Duration = Duration::from_millis(100);
const MEASURE_EVERY: Duration = Duration::from_secs(1);

/// To be called after the restore. The state is stored in one transaction, so a rebuild that is cut short starts over.
pub fn rebuild(
    stage: &Stage,
    task: u32,
    engine: &mut Engine,
    transaction: &mut Writer,
    stop: &AtomicBool,
) -> Result<(), Error> {
    let Some(mut replay) = Replay::new(&stage.invocation, &stage.catalog, task, engine)? else { return Ok(()) };
    let steps = replay.steps.join("`, `");
    stage.health.report(task, Some(format!("rebuilding the state of `{steps}` from its inputs")));
    let lend = |one: &mut Engine, other: &mut Engine| {
        std::mem::swap(&mut one.guard, &mut other.guard);
        std::mem::swap(&mut one.waiter, &mut other.waiter);
    };
    lend(engine, &mut replay.engine);
    read(stage, task, &mut replay, engine, stop)?;
    lend(&mut replay.engine, engine);
    replay.finish(engine, &mut |topic, key, value| transaction.send(topic, Some(task), Some(key.as_bytes()), value))?;
    transaction.commit()?;
    tracing::info!(task, "rebuilt the state of `{steps}`");
    Ok(())
}

fn read(stage: &Stage, task: u32, replay: &mut Replay, engine: &Engine, stop: &AtomicBool) -> Result<(), Error> {
    let mut reader = Reader::new(stage, &replay.engine)?;
    reader.survey(&stage.survey()?, &stage.surveyor, &mut replay.engine)?;
    replay.stop_where(engine);
    let mut measure_at = Instant::now() + MEASURE_EVERY;
    while !stop.load(Ordering::Relaxed) {
        stage.health.beat(task);
        let more = reader.read(&mut replay.engine, TICK)?;
        let measure = Instant::now() >= measure_at;
        let announce = measure || !more || replay.engine.inputs.iter().any(|it| it.clocks.is_worth_announcing());
        if announce {
            reader.note_caught_up(&mut replay.engine)?;
        }
        if replay.round(engine, announce, time::now()) {
            return Ok(());
        }
        reader.pace(&mut replay.engine)?;
        if measure {
            reader.check()?;
            replay.checkpoint()?;
            measure_at = Instant::now() + MEASURE_EVERY;
            if let Some(step) = replay.engine.steps.iter().find(|step| step.is_full()) {
                return Err(Error::TooLargeToRebuild { step: step.name.clone() });
            }
        }
    }
    Err(Error::Stopped)
}
