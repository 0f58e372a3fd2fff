"""What viewers cost a pipeline, and how smooth a chart is at 10,000 events a second.

Only commands under e2e/cluster/exec reach the cluster, so `measure` runs this module there.
"""

import json
import os
import random
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, redirect_stdout
from pathlib import Path
from statistics import median

from confluent_kafka import OFFSET_BEGINNING, Consumer, Producer, TopicPartition
from playwright.sync_api import Page, expect, sync_playwright

from suites.console.browsing import launch
from suites.console.consoles import DIRECT, Console, serving
from support.kafka import Kafka
from support.namespace import Namespace
from support.waiting import PATIENCE

from .applying import CLUSTER
from .processes import output_of
from .report import Target, print_table, spread

MANIFESTS = Path(__file__).parent / "manifests/dashboards.yaml"
MEMBERS = 199
EVENTS = 500_000
VIEWERS = 8
HISTORY = 20
SECONDS = 5
# Gives the frames in a second, and the longest time between two, in ms.
FRAMES = """(ms) => new Promise((resolve) => requestAnimationFrame((start) => {
    let [count, last, longest] = [0, start, 0];
    requestAnimationFrame(function frame(now) {
        [count, last, longest] = [count + 1, now, Math.max(longest, now - last)];
        now - start < ms ? requestAnimationFrame(frame) : resolve([1000 * count / (now - start), longest]);
    });
}))"""

Figures = dict[str, list[float]]


def measure(runs: int) -> list[Target]:
    """Needs a running cluster."""
    found: Figures = json.loads(output_of([CLUSTER / "exec", sys.executable, "-m", __name__, str(runs)]))
    viewers = {"alone": "none", "filling": f"{VIEWERS} that have just come", "stalled": f"{VIEWERS} that are stalled"}
    rates = [[words, spread(found[name])] for name, words in viewers.items()]
    print_table(["a dashboard's viewers", "events per second, from a backlog"], rates)
    rows = [
        [name, spread(found[f"{name} events"]), spread(found[f"{name} frames"], 1), spread(found[f"{name} longest"])]
        for name in ("at rest", "live")
    ]
    print_table(["eight lines, gauges and a table", "events per second", "frames per second", "longest, ms"], rows)
    rate = median(stalled / alone for stalled, alone in zip(found["stalled"], found["alone"], strict=True))
    frames = median(found["live frames"]) / median(found["at rest frames"])
    return [
        Target("a pipeline's rate with stalled viewers, against none", rate, min=0.9),
        Target("a dashboard's frames at 10,000 events/s, against at rest", frames, min=0.8),
    ]


@contextmanager
def stalled(console: Console) -> Iterator[None]:
    """Viewers that read until the pod has begun to tell them its history, and then never again."""
    with ExitStack() as viewers:
        for _ in range(VIEWERS):
            url = f"{console.origin}/api/namespaces/{console.namespace}/dashboards/backlog/board"
            answer = viewers.enter_context(DIRECT.open(url, timeout=PATIENCE))
            assert any(b'"heading"' in line for line in answer)
        yield


def rates(runs: int, namespace: Namespace, kafka: Kafka, console: Console) -> Figures:
    producer = Producer(kafka.settings() | {"transactional.id": namespace.name, "compression.type": "lz4"})
    producer.init_transactions(PATIENCE)
    settings = {"group.id": "bench", "enable.auto.commit": False, "isolation.level": "read_committed"}
    numbers, chance = iter(range(sys.maxsize)), random.Random(1)

    def run(marks: Consumer) -> float:
        # In one transaction, so that the pipeline meets it as a backlog, while nothing is being produced.
        producer.begin_transaction()
        for left in reversed(range(EVENTS)):
            second, member = divmod(next(numbers), MEMBERS)
            pump, temperature = member if left else "last", chance.uniform(60, 100)
            producer.produce(
                namespace.topic("backlog"), f'{{"pump":"{pump}","time":{second},"temperature":{temperature}}}'
            )
            if len(producer) >= 50_000:
                producer.flush(PATIENCE)
        producer.commit_transaction(PATIENCE)
        started = time.monotonic()
        mark = marks.poll(PATIENCE)
        assert mark is not None and mark.error() is None, f"the events did not pass:\n{namespace.report()}"
        return EVENTS / (time.monotonic() - started)

    found: Figures = {"alone": [], "filling": [], "stalled": []}
    with closing(Consumer(kafka.settings() | settings)) as marks:
        marks.assign([TopicPartition(namespace.topic("marks"), 0, OFFSET_BEGINNING)])
        run(marks)
        for _ in range(runs):
            found["alone"].append(run(marks))
            with stalled(console):
                # The buffers on the way take megabytes, and until they are full the pod sees viewers that read.
                found["filling"].append(run(marks))
                found["stalled"].append(run(marks))
    return found


def frames(runs: int, namespace: Namespace, page: Page, name: str) -> Figures:
    [pod] = namespace.pods("penstock.dev/pipeline=fast")
    found: Figures = {f"{name} {figure}": [] for figure in ("events", "frames", "longest")}
    for _ in range(runs):
        before, started = pod.metrics().total("penstock_step_events_in_total", step="board"), time.monotonic()
        each_second, longest = page.evaluate(FRAMES, 1000 * SECONDS)
        events = pod.metrics().total("penstock_step_events_in_total", step="board") - before
        for figures, figure in zip(
            found.values(), [events / (time.monotonic() - started), each_second, longest], strict=True
        ):
            figures.append(figure)
    return found


def main(runs: int, kafka: Kafka) -> Figures:
    with ExitStack() as cleanup:
        namespace = Namespace.create()
        cleanup.callback(lambda: kafka.delete_topics(kafka.topics(namespace.topic(""))))
        cleanup.callback(namespace.delete, wait=True)
        *backlog, stream, pipeline = namespace.manifests(MANIFESTS.read_text())
        for topic in ("backlog", "marks"):
            kafka.create_topic(namespace.topic(topic))
        namespace.apply(*backlog)
        namespace.wait_ready("backlog")
        console = Console(cleanup.enter_context(serving()), namespace.name)
        found = rates(runs, namespace, kafka, console)

        namespace.kubectl("delete", "pipeline", "backlog")
        namespace.apply(stream, pipeline)
        namespace.wait_ready("fast")
        page = launch(cleanup.enter_context(sync_playwright())).new_page(viewport={"width": 1440, "height": 900})
        page.goto(console.url("dashboards/fast"))
        expect(page.locator("canvas").first).to_be_visible(timeout=1000 * PATIENCE)
        page.wait_for_timeout(1000 * HISTORY)
        found |= frames(runs, namespace, page, "live")

        stream["spec"]["quality"]["frequency"] = "1 /d"
        stream["spec"]["adapter"]["with"]["members"] = 1
        namespace.apply(stream)
        expect(page.get_by_text("Last event").first).to_be_visible(timeout=1000 * PATIENCE)
        return found | frames(runs, namespace, page, "at rest")


if __name__ == "__main__":
    with redirect_stdout(sys.stderr):
        figures = main(int(sys.argv[1]), Kafka(os.environ["KAFKA_BOOTSTRAP"]))
    print(json.dumps(figures))
