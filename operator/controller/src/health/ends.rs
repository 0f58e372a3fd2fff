//! Follows the end offsets of the streams that declare a frequency, which tell silence without any pod.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
    time::{Duration, Instant},
};

use rdkafka::{
    Offset, TopicPartitionList,
    consumer::{BaseConsumer, Consumer},
};
use tokio::task::spawn_blocking;

use super::{INTERVAL, stream::Quiet};
use crate::{context::Context, wakeups::lock};

const TIMEOUT: Duration = Duration::from_secs(5);

pub async fn poll_topics(context: Arc<Context>) -> anyhow::Result<()> {
    let (mut client, mut answered) = (None, Instant::now());
    loop {
        let shared = context.clone();
        let answer;
        (answer, client) = spawn_blocking(move || ask(&shared, client)).await?.unwrap_or_else(|error| {
            tracing::debug!(%error, "cannot read the topics' end offsets");
            Default::default()
        });
        // A broker that is away or slow is not silence. Without an answer, a topic's clock starts anew.
        let elapsed = std::mem::replace(&mut answered, Instant::now()).elapsed().min(INTERVAL * 2);
        let before = lock(&context.health.topics).clone();
        let follow = |(name, end): (String, i64)| {
            let quiet = Quiet::after(before.get(&name), end, elapsed);
            (name, quiet)
        };
        *lock(&context.health.topics) = Arc::new(answer.into_iter().map(follow).collect());
        tokio::time::sleep(INTERVAL).await;
    }
}

/// The sum of each topic's end offsets, by one request to each broker. It hands the client back unless that failed:
/// after a timeout it may never connect again, and the credentials may have been rotated.
fn ask(
    context: &Context,
    client: Option<BaseConsumer>,
) -> anyhow::Result<(HashMap<String, i64>, Option<BaseConsumer>)> {
    anyhow::ensure!(context.telemetry.kafka_up.get() == 1, "Kafka does not answer");
    let subjects = context.health.all().into_iter().flat_map(|(_, namespace)| lock(&namespace).subjects());
    let names: BTreeSet<_> = subjects.filter_map(|subject| subject.stream.as_ref()?.topic.clone()).collect();
    let (existing, mut asked) = (context.kafka.last_known_topics(), TopicPartitionList::new());
    for (name, &partitions) in names.iter().filter_map(|name| existing.get_key_value(name)) {
        for partition in (0..).take(partitions as usize) {
            asked.add_partition_offset(name, partition, Offset::End)?;
        }
    }
    // A topic that does not exist has had no event.
    let mut ends: HashMap<_, _> = names.into_iter().map(|name| (name, 0)).collect();
    if asked.count() == 0 {
        return Ok((ends, None));
    }
    let client: BaseConsumer = match client {
        Some(client) => client,
        None => context.kafka.client_config()?.set("isolation.level", "read_uncommitted").create()?,
    };
    // Its errors would pile up unread.
    while client.poll(Duration::ZERO).is_some() {}
    for partition in client.offsets_for_times(asked, TIMEOUT)?.elements() {
        if let (Ok(()), Offset::Offset(end)) = (partition.error(), partition.offset()) {
            ends.get_mut(partition.topic()).into_iter().for_each(|sum| *sum += end);
        } else {
            ends.remove(partition.topic());
        }
    }
    Ok((ends, Some(client)))
}
