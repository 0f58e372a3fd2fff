"""Reading an engine's results, and holding them against another's. They stay text wherever that is enough."""

import json
import math
import re
from itertools import compress

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaException, TopicPartition

from .jobs import Batch, Job
from .processes import Failure


class Results:
    """The committed results on one topic. Nothing is fetched but in `read`, so the broker serves only the engine."""

    def __init__(self, bootstrap: str, topic: str, job: Job) -> None:
        self._job = job
        self._topic = topic
        self._read_to = [0] * job.tasks
        self._results: list[bytes] = []
        self._times: list[bytes] = []
        self._consumer = Consumer(
            {
                "bootstrap.servers": bootstrap,
                "group.id": "bench",
                "enable.auto.commit": False,
                "enable.partition.eof": True,
                "isolation.level": "read_committed",
                "fetch.queue.backoff.ms": 10,
                "fetch.wait.max.ms": 10,
                "log_level": 0,
            }
        )

    def close(self) -> None:
        self._consumer.close()

    def unread(self) -> int:
        """The results that are yet to be read, plus a few for the transactions' markers."""
        return sum(self._ends()) - sum(self._read_to)

    def read(self) -> int:
        """Reads what is committed, and returns how many results that was."""
        ends, found = self._ends(), []
        behind = {number for number, end in enumerate(ends) if end > self._read_to[number]}
        self._consumer.assign([TopicPartition(self._topic, at, self._read_to[at] or OFFSET_BEGINNING) for at in behind])
        while behind:
            for message in self._consumer.consume(20_000, timeout=0.02):
                if (error := message.error()) is None:
                    found.append(message.value() or b"")
                elif error.code() == error._PARTITION_EOF:
                    behind.discard(message.partition() or 0)
                else:
                    raise KafkaException(error)
        for reached in self._consumer.position(self._consumer.assignment()):
            self._read_to[reached.partition] = max(ends[reached.partition], reached.offset)
        self._consumer.unassign()
        times = re.findall(self._job.time, b"\n".join(found))
        if len(times) != len(found):
            raise Failure(f"not every result on {self._topic} has one time, as {self._job.time!r} finds it")
        self._results += found
        self._times += times
        return len(found)

    def before(self, horizon: bytes) -> int:
        return sum(map(horizon.__gt__, self._times))

    def take(self, batch: Batch) -> list[bytes]:
        """Removes the results before the batch's horizon, and returns them in a fixed order."""
        due = list(map(batch.horizon.__gt__, self._times))
        taken = sorted(compress(self._results, due))
        later = [not each for each in due]
        self._results, self._times = list(compress(self._results, later)), list(compress(self._times, later))
        return taken

    def _ends(self) -> list[int]:
        partitions = (TopicPartition(self._topic, number) for number in range(self._job.tasks))
        return [self._consumer.get_watermark_offsets(each, timeout=60)[1] for each in partitions]


def check_agreement(results: dict[str, list[bytes]], due: int) -> None:
    """All engines gave the results that are due, and the same ones, but for the rounding of floats."""
    for name, found in results.items():
        if len(found) != due:
            raise Failure(f"{name} gave {len(found):,} results where {due:,} are due")
    names = list(results)
    for one, other in zip(names, names[1:], strict=False):
        pairs = [pair for pair in zip(results[one], results[other], strict=True) if pair[0] != pair[1]]
        parsed = (json.loads(b"[%s]" % b",".join(side)) for side in zip(*pairs, strict=True))
        for ours, theirs in zip(*parsed, strict=True):
            if not _alike(ours, theirs):
                raise Failure(f"the results differ:\n  {one}: {ours}\n  {other}: {theirs}")


def _alike(ours: dict[str, object], theirs: dict[str, object]) -> bool:
    for name, value in ours.items():
        if value != (other := theirs.get(name)):
            floats = isinstance(value, float) and isinstance(other, float) and math.isclose(value, other, rel_tol=1e-9)
            if not floats:
                return False
    return ours.keys() == theirs.keys()
