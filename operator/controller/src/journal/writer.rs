//! Takes the queued events to Kafka, and keeps each until it is acknowledged.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use futures::future::join_all;
use penstock_model::lifecycle::OperatorEvent;
use rdkafka::{
    client::DefaultClientContext,
    producer::{FutureProducer, FutureRecord},
    util::AsyncRuntime,
};
use tokio::{task::spawn_blocking, time::timeout};

use super::{is_reader, topic, trim};
use crate::{context::Context, kafka::Error, object::Key, wakeups::lock};

const RETRY: Duration = Duration::from_secs(1);
/// A client that has nothing to do is closed. So is one that fails, and the next has the credentials of its time.
const IDLE: Duration = Duration::from_secs(60);

type Producer = FutureProducer<DefaultClientContext, Tokio>;

/// The library's own comes with a feature that the pods do not need.
struct Tokio;

impl AsyncRuntime for Tokio {
    type Delay = tokio::time::Sleep;

    fn spawn<T: Future<Output = ()> + Send + 'static>(task: T) {
        tokio::spawn(task);
    }

    fn delay_for(duration: Duration) -> Self::Delay {
        tokio::time::sleep(duration)
    }
}

pub async fn write(context: Arc<Context>) -> anyhow::Result<()> {
    let (journal, mut producer) = (&context.journal, None);
    loop {
        let mut queues = std::mem::take(&mut *lock(&journal.waiting));
        queues.retain(|stream, _| context.caches.get(stream).is_some_and(|it| is_reader(&it)));
        if queues.is_empty() {
            if timeout(IDLE, journal.has_news.notified()).await.is_err() {
                close(&mut producer);
            }
            continue;
        }
        // A stream's topic comes when it is reconciled.
        let listed = context.kafka.listed().unwrap_or_default();
        let ready: Vec<_> = queues.iter_mut().filter(|(stream, _)| listed.contains_key(&topic(stream))).collect();
        if let Err(error) = send_all(&context, &mut producer, ready).await {
            tracing::warn!(%error, "cannot write lifecycle events yet");
            close(&mut producer);
        }
        queues.retain(|_, left| !left.is_empty());
        if !queues.is_empty() {
            for (stream, mut left) in queues {
                let mut waiting = lock(&journal.waiting);
                left.extend(waiting.remove(&stream).unwrap_or_default());
                trim(&mut left, &stream.namespace);
                waiting.insert(stream, left);
            }
            tokio::time::sleep(RETRY).await;
        }
    }
}

async fn send_all(
    context: &Context,
    producer: &mut Option<Producer>,
    queues: Vec<(&Key, &mut VecDeque<OperatorEvent>)>,
) -> Result<(), Error> {
    if producer.is_none() && !queues.is_empty() {
        let mut config = context.kafka.client_config()?;
        // One request at a time keeps the order through retries.
        config.set("max.in.flight", "1").set("message.timeout.ms", "10000");
        *producer = Some(config.create()?);
    }
    let Some(producer) = producer else { return Ok(()) };
    join_all(queues.into_iter().map(|(stream, queue)| send(producer, topic(stream), queue))).await.into_iter().collect()
}

/// Leaves in the queue what has not arrived for certain.
async fn send(producer: &Producer, topic: String, queue: &mut VecDeque<OperatorEvent>) -> Result<(), Error> {
    let hand_over = |event: &OperatorEvent| {
        let (key, payload) = (format!("{}/{}", event.kind, event.name), serde_json::json!(event).to_string());
        producer.send_result(FutureRecord::to(&topic).key(&key).payload(&payload)).ok()
    };
    for delivery in queue.iter().map_while(hand_over).collect::<Vec<_>>() {
        delivery.await.map_err(|_| Error::Failed("its client was closed".to_owned()))?.map_err(|(error, _)| error)?;
        queue.pop_front();
    }
    Ok(())
}

/// Closing waits for the client's threads.
fn close(producer: &mut Option<Producer>) {
    if let Some(stale) = producer.take() {
        spawn_blocking(move || drop(stale));
    }
}
