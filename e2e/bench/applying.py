"""From `kubectl apply` to the first result, on the local cluster, whose node has the image.

Only commands under e2e/cluster/exec reach the cluster, so `measure` runs this module there.
"""

import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import datetime
from statistics import median

import yaml
from confluent_kafka import OFFSET_BEGINNING, Consumer, TopicPartition

from support.commands import ROOT, attempt
from support.kafka import Kafka
from support.manifests import pipeline, publish, read, reading, step, stream
from support.namespace import Namespace
from support.waiting import PATIENCE

from .processes import output_of
from .report import Target, print_table, spread

CLUSTER = ROOT / "e2e/cluster"
FIRST_RESULT = "the first result is committed"


def cluster_runs() -> bool:
    return attempt(CLUSTER / "exec", "true").returncode == 0


@contextmanager
def cluster() -> Iterator[None]:
    """A cluster that is running is used as it is, and left running."""
    with ExitStack() as cleanup:
        if cluster_runs():
            print("The running cluster keeps its images; `make cluster-up` renews them.", file=sys.stderr)
        else:
            print("Starting the local cluster", file=sys.stderr)
            cleanup.callback(output_of, [CLUSTER / "down"])
            output_of([CLUSTER / "up"])
        yield


def measure(runs: int) -> list[Target]:
    """Needs a running cluster."""
    timelines = json.loads(output_of([CLUSTER / "exec", sys.executable, "-m", __name__, str(runs)]))
    rows = [[moment, spread([each[moment] for each in timelines], 2)] for moment in timelines[0]]
    print_table(["after `kubectl apply` is started", "seconds"], rows)
    return [Target("kubectl apply to the first result, in s", median(each[FIRST_RESULT] for each in timelines), max=5)]


def timeline(kafka: Kafka) -> dict[str, float]:
    """Applies a stream and a pipeline with state to a new namespace. The events are on their topic already."""
    smooth = step("smooth", "moving-aggregate", fields=["value"], functions=["avg"], window="30s")
    with ExitStack() as cleanup:
        namespace = Namespace.create()
        cleanup.callback(lambda: kafka.delete_topics(kafka.topics(namespace.topic(""))))
        # Waited for, so that clearing up does not slow the next run.
        cleanup.callback(namespace.delete, wait=True)
        manifests = namespace.manifests(yaml.safe_dump_all([stream(), pipeline(read(), smooth, publish())]))
        kafka.produce(kafka.create_topic(namespace.topic("readings")), map(reading, range(10)))
        settings = {"group.id": "bench", "enable.auto.commit": False, "isolation.level": "read_committed"}
        consumer = cleanup.enter_context(closing(Consumer(kafka.settings() | settings)))
        consumer.assign([TopicPartition(kafka.create_topic(namespace.topic("results")), 0, OFFSET_BEGINNING)])

        started = time.time()
        namespace.apply(*manifests)
        applied = time.time()
        result = consumer.poll(PATIENCE)
        finished = time.time()
        assert result is not None and result.error() is None, f"no result came:\n{namespace.report()}"

        # The result can come before the kubelet has noticed that the container runs.
        namespace.wait_ready("main")
        [pod] = namespace.pods()
        lines = [json.loads(line) for line in pod.logs().splitlines()]
        logged = {line["message"]: datetime.fromisoformat(line["timestamp"]).timestamp() for line in reversed(lines)}
    moments = {
        "kubectl returns": applied,
        "the stage's process starts": logged["starting"],
        "its task is running": logged["restored"],
        FIRST_RESULT: finished,
    }
    return {moment: at - started for moment, at in moments.items()}


if __name__ == "__main__":
    cluster_kafka = Kafka(os.environ["KAFKA_BOOTSTRAP"])
    print(json.dumps([timeline(cluster_kafka) for _ in range(int(sys.argv[1]))]))
