//! How Kafka's clients are set up.

use std::time::Duration;

use rdkafka::ClientConfig;

use super::Access;

/// How long one request may take before the task gives up and starts over.
pub const PATIENCE: Duration = Duration::from_secs(10);
/// The largest batch that a producer makes, unless a topic has refused one.
pub const BATCH_BYTES: usize = 128 * 1024;

pub fn client(access: &Access, settings: &[(&str, &str)]) -> ClientConfig {
    let mut config = access.config();
    config.set("client.id", "penstock");
    // Soon back after an outage, and soon aware of a topic that was only just created.
    config.set("reconnect.backoff.max.ms", "1000").set("retry.backoff.ms", "20").set("socket.keepalive.enable", "true");
    config.set("socket.connection.setup.timeout.ms", "5000").set("enable.metrics.push", "false");
    for (key, value) in settings {
        config.set(*key, *value);
    }
    config
}

pub fn producer(access: &Access) -> ClientConfig {
    client(
        access,
        &[
            ("enable.idempotence", "true"),
            // The same partition for a key as Java's producers pick.
            ("partitioner", "murmur2_random"),
            ("compression.type", "lz4"),
            ("batch.size", &BATCH_BYTES.to_string()),
            ("queue.buffering.max.kbytes", "2048"),
            ("queue.buffering.max.messages", "8192"),
            ("message.timeout.ms", "25000"),
            ("delivery.report.only.error", "true"),
        ],
    )
}

/// A consumer that is assigned its partitions and told its offsets.
pub fn consumer(access: &Access, group: &str) -> ClientConfig {
    client(
        access,
        &[
            ("group.id", group),
            ("enable.auto.commit", "false"),
            ("enable.auto.offset.store", "false"),
            // An offset that is gone must be reported, not skipped.
            ("auto.offset.reset", "error"),
            ("isolation.level", "read_committed"),
            // A fetched record takes some 300 bytes beside its own, so little is fetched ahead, and often.
            ("max.partition.fetch.bytes", "65536"),
            ("queued.max.messages.kbytes", "512"),
            ("queued.min.messages", "1000"),
            ("fetch.queue.backoff.ms", "2"),
            ("fetch.error.backoff.ms", "100"),
            // Also bounds how long closing waits for a broker that is gone.
            ("session.timeout.ms", "6000"),
            ("heartbeat.interval.ms", "1000"),
        ],
    )
}
