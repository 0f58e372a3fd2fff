//! Shares a stage's tasks out among its replicas, and runs this replica's, each on a thread of its own.
//!
//! The consumer group subscribes to a topic that has one partition for each task, and never reads it: a partition
//! stands for the task of its number. The group only decides who should work. What keeps two owners of one task
//! from both committing is its transactional id.

use std::{
    collections::BTreeMap,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use rdkafka::{
    ClientContext, TopicPartitionList,
    consumer::{BaseConsumer, Consumer, ConsumerContext, Rebalance},
};

use super::{clients, task};
use crate::{
    Error,
    pod::{Live, Stage},
};

const SURVEY_EVERY: Duration = Duration::from_secs(1);
const LONGEST_OUTSIDE: Duration = Duration::from_secs(60);
const LOOK_EVERY: Duration = Duration::from_millis(250);
const TICK: Duration = Duration::from_millis(100);

struct Running {
    stop: Arc<AtomicBool>,
    thread: JoinHandle<()>,
}

struct Tasks {
    live: Arc<Live>,
    running: Mutex<BTreeMap<u32, Running>>,
}

impl Tasks {
    fn start(&self, numbers: impl Iterator<Item = u32>) {
        let (stage, mut running) = (self.live.current(), self.running());
        for number in numbers.filter(|number| *number < stage.invocation.tasks) {
            running.entry(number).or_insert_with(|| {
                stage.health.report(number, Some("starting".to_owned()));
                let (stage, stop) = (stage.clone(), Arc::new(AtomicBool::new(false)));
                let stopped = stop.clone();
                Running { stop, thread: thread::spawn(move || task::run(&stage, number, &stopped)) }
            });
        }
    }

    fn join(&self, numbers: impl Iterator<Item = u32>) {
        self.start(numbers);
        self.live.current().health.set_joined(true);
    }

    /// Each commits, and goes on from there in the current version. The group sees nothing of it.
    fn start_over(&self) {
        let numbers: Vec<u32> = self.running().keys().copied().collect();
        self.stop(numbers.iter().copied());
        self.start(numbers.into_iter());
    }

    fn running(&self) -> MutexGuard<'_, BTreeMap<u32, Running>> {
        self.running.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns once they have committed what they had.
    fn stop(&self, numbers: impl Iterator<Item = u32>) {
        let mut running = self.running();
        let stopping: Vec<_> = numbers.filter_map(|number| running.remove(&number)).collect();
        for task in &stopping {
            task.stop.store(true, Ordering::Relaxed);
            task.thread.thread().unpark();
        }
        for task in stopping {
            // A panic has ended the process before this could see it.
            let _ = task.thread.join();
        }
    }
}

fn numbers(partitions: &TopicPartitionList) -> impl Iterator<Item = u32> {
    partitions.elements().into_iter().map(|partition| partition.partition() as u32)
}

impl ClientContext for Tasks {}

impl ConsumerContext for Tasks {
    fn pre_rebalance(&self, consumer: &BaseConsumer<Self>, rebalance: &Rebalance<'_>) {
        if let Rebalance::Revoke(partitions) = rebalance {
            self.live.current().health.set_joined(!consumer.assignment_lost());
            self.stop(numbers(partitions));
        }
    }

    fn post_rebalance(&self, consumer: &BaseConsumer<Self>, rebalance: &Rebalance<'_>) {
        if let Rebalance::Assign(partitions) = rebalance {
            if let Err(why) = consumer.pause(partitions) {
                tracing::warn!("the topic that stands for the tasks is read in vain: {why}");
            }
            self.join(numbers(partitions));
        }
    }
}

/// Runs until `stop` is set, then commits and leaves the group.
pub fn run_stage(live: &Arc<Live>, stop: &AtomicBool) -> Result<(), Error> {
    let surveyed = live.clone();
    // It may be waiting for a dead broker, so nothing waits for it.
    thread::spawn(move || {
        loop {
            let (started, stage) = (Instant::now(), surveyed.current());
            stage.publish_ends(stage.survey());
            thread::sleep(SURVEY_EVERY.saturating_sub(started.elapsed()));
        }
    });
    while !stop.load(Ordering::Relaxed) {
        take_part(live, stop)?;
    }
    Ok(())
}

/// Returns when told to stop, or when a new client should try: with new credentials, or after long outside the group.
fn take_part(live: &Arc<Live>, stop: &AtomicBool) -> Result<(), Error> {
    let stage = live.current();
    let Stage { invocation, access, health, metrics, .. } = &*stage;
    let mut config = clients::consumer(access, &invocation.group);
    config.set("partition.assignment.strategy", "cooperative-sticky").set("auto.offset.reset", "latest");
    config.set("topic.metadata.refresh.interval.ms", "5000");
    let tasks = Tasks { live: live.clone(), running: Mutex::default() };
    let member: BaseConsumer<Tasks> = config.create_with_context(tasks)?;
    match invocation.inputs.first() {
        Some(input) => member.subscribe(&[&input.position_topic])?,
        None => member.context().join(0..1),
    }
    let (mut last_joined, mut last_look) = (Instant::now(), Instant::now());
    let mut pending = Some(stage.revision());
    while !stop.load(Ordering::Relaxed) && last_joined.elapsed() < LONGEST_OUTSIDE {
        match member.poll(TICK) {
            Some(Err(why @ rdkafka::error::KafkaError::MessageConsumptionFatal(_))) => return Err(why.into()),
            Some(Err(why)) => tracing::debug!("in the consumer group: {why}"),
            _ => {}
        }
        if health.is_joined() {
            last_joined = Instant::now();
        }
        if last_look.elapsed() >= LOOK_EVERY {
            last_look = Instant::now();
            match live.look() {
                Some(next) if next.access != *access => break,
                Some(next) => {
                    member.context().start_over();
                    pending = Some(next.revision());
                }
                None => {}
            }
        }
        let all_run = |_: &mut String| metrics.tasks_running.get() == member.context().running().len() as i64;
        pending.take_if(all_run).into_iter().for_each(|revision| metrics.set_revision(&revision));
    }
    member.context().stop(0..invocation.tasks);
    drop(member);
    // Leaving counts as an orderly rebalance, which would leave the pod looking ready.
    health.set_joined(false);
    Ok(())
}
