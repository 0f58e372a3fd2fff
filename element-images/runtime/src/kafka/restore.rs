//! Reads a task's committed state back from its compacted topics.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::{Duration, Instant},
};

use rdkafka::{
    Message, Offset, TopicPartitionList,
    consumer::{BaseConsumer, Consumer},
    error::KafkaError,
};

use super::{
    clients::{self, PATIENCE},
    ends::unusable,
};
use crate::{Error, engine::Engine, pod::Stage, state::Log};

/// To be called once the task's earlier owner is fenced.
pub fn restore(stage: &Stage, task: u32, engine: &mut Engine, stop: &AtomicBool) -> Result<(), Error> {
    restore_logs(stage, task, engine.logs(), stop)?;
    engine.restore()
}

/// Gives each log its topic's records.
pub fn restore_logs<'a>(
    stage: &Stage,
    task: u32,
    logs: impl Iterator<Item = &'a mut Log>,
    stop: &AtomicBool,
) -> Result<(), Error> {
    let go_on = || {
        stage.health.beat(task);
        if stop.load(Ordering::Relaxed) { Err(Error::Stopped) } else { Ok(()) }
    };
    let mut consumer = None;
    for log in logs {
        let (first, end) = stage.surveyor.bounds(log.topic(), task)?;
        if first < end {
            let consumer = match &consumer {
                Some(consumer) => consumer,
                None => consumer.insert(connect(stage)?),
            };
            read(consumer, log, task as i32, end, go_on)?;
        }
    }
    Ok(())
}

fn connect(stage: &Stage) -> Result<BaseConsumer, Error> {
    let mut config = clients::consumer(&stage.access, &stage.lag_group());
    config.set("max.partition.fetch.bytes", "4194304").set("queued.max.messages.kbytes", "8192");
    Ok(config.set("enable.partition.eof", "true").set("fetch.wait.max.ms", "10").create()?)
}

fn read(
    consumer: &BaseConsumer,
    log: &mut Log,
    partition: i32,
    end: i64,
    go_on: impl Fn() -> Result<(), Error>,
) -> Result<(), Error> {
    let mut heard = Instant::now();
    // A stage of another name, from before an edit, may have left a transaction open here, which hides what follows.
    while consumer.fetch_watermarks(log.topic(), partition, PATIENCE)?.1 < end {
        go_on()?;
        if heard.elapsed() > PATIENCE {
            return Err(unusable(log.topic(), "a transaction is still open on it"));
        }
        thread::sleep(Duration::from_millis(50));
    }
    let mut assignment = TopicPartitionList::new();
    assignment.add_partition_offset(log.topic(), partition, Offset::Beginning)?;
    consumer.assign(&assignment)?;
    while heard.elapsed() < 3 * PATIENCE {
        go_on()?;
        match consumer.poll(Duration::from_millis(100)) {
            Some(Ok(record)) => {
                log.read(&String::from_utf8_lossy(record.key().unwrap_or_default()), record.payload())?;
                heard = Instant::now();
            }
            Some(Err(KafkaError::PartitionEOF(_))) => return Ok(()),
            Some(Err(why)) => return Err(unusable(log.topic(), why)),
            None => {}
        }
    }
    Err(unusable(log.topic(), "the broker stopped sending its records"))
}
