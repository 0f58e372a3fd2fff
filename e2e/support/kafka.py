"""Topics, and the events on them."""

import json
import time
from collections.abc import Callable, Iterable
from typing import Any

from confluent_kafka import Consumer, KafkaError, KafkaException, Message, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, OffsetSpec
from confluent_kafka.cimpl import OFFSET_BEGINNING, NewTopic

from support.waiting import PATIENCE, wait_for


class Kafka:
    def __init__(self, bootstrap: str) -> None:
        self.bootstrap = bootstrap
        self.admin = AdminClient(self.settings())

    def settings(self) -> dict[str, Any]:
        """What every client starts from. Tests restart the broker on purpose, so losing it is not worth a log line."""
        return {"bootstrap.servers": self.bootstrap, "log_level": 2, "reconnect.backoff.max.ms": 500}

    def topics(self, prefix: str = "") -> dict[str, int]:
        """The number of partitions of each topic whose name starts so."""
        found = self.admin.list_topics(timeout=PATIENCE).topics
        return {name: len(topic.partitions) for name, topic in found.items() if name.startswith(prefix)}

    def create_topic(self, name: str, partitions: int = 1, config: dict[str, str] | None = None) -> str:
        self.admin.create_topics([NewTopic(name, partitions, config=config or {})])[name].result(PATIENCE)
        wait_for(f"the topic {name}", lambda: self.topics().get(name) == partitions, every=0.1)
        return name

    def delete_topics(self, names: Iterable[str]) -> None:
        if listed := list(names):
            for deletion in self.admin.delete_topics(listed).values():
                deletion.result(PATIENCE)

    def produce(
        self,
        topic: str,
        events: Iterable[Any],
        partition: int = -1,
        key: Callable[[Any], str] | None = None,
    ) -> None:
        """Sends bytes as they are and anything else as JSON, in order, and waits until the broker has it all."""
        producer = Producer(self.settings() | {"enable.idempotence": True, "partitioner": "murmur2_random"})
        errors: list[KafkaError] = []

        def delivered(error: KafkaError | None, _: Message) -> None:
            if error:
                errors.append(error)

        for event in events:
            if len(producer) >= 50_000:
                producer.flush(PATIENCE)
            value = event if isinstance(event, bytes) else json.dumps(event).encode()
            producer.produce(topic, value, key(event) if key else None, partition, on_delivery=delivered)
        assert producer.flush(PATIENCE) == 0 and not errors, f"{topic} did not take every event: {errors[:1]}"

    def wait_for_more(self, topic: str) -> None:
        """Returns the moment that the topic gets another record, committed or not."""
        newest = OffsetSpec.latest()  # type: ignore[no-untyped-call]
        latest = {TopicPartition(topic, number): newest for number in range(self.topics()[topic])}

        def written() -> int:
            return sum(end.result(PATIENCE).offset for end in self.admin.list_offsets(latest).values())

        before = written()
        wait_for(f"another record on {topic}", lambda: written() > before, every=0.01)

    def records(self, topic: str, at_least: int = 0, committed: bool = True) -> list[Message]:
        """Reads the topic from its start until it has `at_least` records and is at the end of every partition."""
        partitions = wait_for(f"the topic {topic}", lambda: self.topics().get(topic))
        consumer = Consumer(
            self.settings()
            | {
                "group.id": "tests",
                "enable.auto.commit": False,
                "enable.partition.eof": True,
                # Only an empty fetch shows the end, so it must not wait the 100 ms for a live topic's next commit.
                "fetch.wait.max.ms": 40,
                "isolation.level": "read_committed" if committed else "read_uncommitted",
            }
        )
        records: list[Message] = []
        unfinished: set[int | None] = set(range(partitions))
        deadline = time.monotonic() + PATIENCE
        try:
            consumer.assign([TopicPartition(topic, partition, OFFSET_BEGINNING) for partition in range(partitions)])
            while unfinished or len(records) < at_least:
                assert time.monotonic() < deadline, f"{topic} has {len(records)} records, not {at_least}"
                for message in consumer.consume(10_000, 0.04):
                    error = message.error()
                    if error is None:
                        records.append(message)
                        unfinished.add(message.partition())
                    elif error.code() == KafkaError._PARTITION_EOF:
                        unfinished.discard(message.partition())
                    elif error.fatal():
                        raise KafkaException(error)
        finally:
            consumer.close()
        return records

    def events(self, topic: str, at_least: int = 0, committed: bool = True) -> list[Any]:
        """As `records`, parsed as JSON."""
        return [json.loads(record.value() or b"null") for record in self.records(topic, at_least, committed)]
