"""What the measures beside throughput share: a pair of topics, and a keyed pipeline to run between them."""

from collections.abc import Iterable, Sequence
from typing import Self

import yaml
from confluent_kafka import OFFSET_BEGINNING, Consumer, TopicPartition

from support.commands import Document
from support.manifests import pipeline, read, step, stream

from .broker import Broker
from .feeds import START, Record
from .processes import Processes
from .stages import Stage, plan


class Topics:
    """An input and an output topic. Their name is also that of the pipeline between them."""

    def __init__(self, broker: Broker, name: str, partitions: int = 1) -> None:
        self.broker, self.partitions = broker, partitions
        self.name = name.lower().replace(" ", "-")
        self.input, self.output = f"{self.name}.in", f"{self.name}.out"
        broker.create_topic(self.input, partitions)
        broker.create_topic(self.output, partitions)
        self._outputs = [TopicPartition(self.output, number, OFFSET_BEGINNING) for number in range(partitions)]
        settings = {"group.id": "bench", "enable.auto.commit": False, "isolation.level": "read_committed"}
        self._consumer = Consumer({"bootstrap.servers": broker.address, "fetch.queue.backoff.ms": 10, **settings})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._consumer.close()

    def send(self, records: Sequence[Record]) -> None:
        self.broker.stage(self.input, records)
        self.broker.release()

    def written(self) -> int:
        """The committed results so far, plus a few for the transactions' markers. It reads none of them."""
        return sum(self._consumer.get_watermark_offsets(each, timeout=60)[1] for each in self._outputs)

    def take(self, count: int, engine: Processes) -> list[bytes]:
        """Returns as soon as this many more results are committed."""
        results: list[bytes] = []

        def complete() -> bool:
            while len(results) < count and (messages := self._consumer.consume(min(count - len(results), 10_000), 2)):
                results.extend(filter(None, (each.value() for each in messages)))
            return len(results) == count

        if not self._consumer.assignment():
            self._consumer.assign(self._outputs)
        engine.wait_until(f"giving {count} results", complete)
        return results

    def stop_reading(self) -> None:
        """After `take`, the client would go on fetching results."""
        self._consumer.unassign()

    def plan(self, events: Document, steps: Sequence[Document], **spec: object) -> list[Stage]:
        """Plans these steps and a publisher, over a stream with the spec `events`."""
        grounding = {"protocol": "kafka", "format": "json", "topic": self.input, "partitionedByKey": "key" in events}
        publisher = step("results", "kafka-publisher", topic=self.output)
        documents = [
            stream("input", **events | {"grounding": grounding}),
            pipeline(read("input"), *steps, publisher, name=self.name, **spec),
        ]
        return plan(yaml.safe_dump_all(documents), {self.input: self.partitions}, self.broker)


# A result need not wait for its member's next event, just as in the peers.
PROMPT = {"maxDelay": "0s", "idleAfter": "never"}
# The stream of `feeds.readings`.
FLEET: Document = {
    "key": ["device"],
    "fields": [
        {"name": "device", "type": "string"},
        {"name": "time", "type": "timestamp", "encoding": "epochMillis"},
        {"name": "value", "type": "float"},
    ],
}


def plan_sliding(topics: Topics, time: Document) -> Stage:
    """The `sliding` job, with a task for each partition, and these settings for its stream's time."""
    smooth = step("smooth", "moving-aggregate", fields=["value"], functions=["avg", "max"], window="30s")
    [stage] = topics.plan(FLEET | {"time": time}, [smooth | {"stateLimit": "4Gi"}])
    return stage


def readings(members: Iterable[int], millisecond: int, scale: float = 1) -> list[Record]:
    """For `sliding`: an event of each of these members, whose value is the member's number times the scale."""
    time = START * 1000 + millisecond
    return [
        (device, b'{"device":"%s","time":%d,"value":%.3f}' % (device, time, member * scale))
        for member in members
        for device in [b"device-%07d" % member]
    ]
