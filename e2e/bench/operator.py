"""The operator's size: its memory with many pipelines, and the time that it then takes for one edit.

Only commands under e2e/cluster/exec reach the cluster, so `measure` runs this module there.
"""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from statistics import median

from support import operator
from support.commands import Document, on_node
from support.kafka import Kafka
from support.manifests import pipeline, read, step, stream
from support.namespace import Namespace
from support.waiting import PATIENCE, wait_for

from .applying import CLUSTER
from .processes import output_of
from .report import Target, print_table, spread

PIPELINES_PER_NAMESPACE = 100
PIPELINES_PER_STREAM = 10
EDITS = 5


@dataclass(frozen=True)
class Figures:
    seconds_to_apply: float
    megabytes: float
    # In milliseconds: at rest, and while a new operator goes through all the pipelines.
    edits: list[float]
    edits_after_restart: list[float]


def measure(pipelines: int, tidy: bool) -> list[Target]:
    """Needs a running cluster. Without `tidy` the pipelines stay on it, as deleting takes as long as applying."""
    command = [str(CLUSTER / "exec"), sys.executable, "-m", __name__, str(pipelines), *(["--tidy"] if tidy else [])]
    found = Figures(**json.loads(output_of(command)))
    rows = [
        ["the operator's peak, in MB", f"{found.megabytes:.0f}"],
        ["one edit, in ms", spread(found.edits)],
        ["one edit just after a restart of the operator, in ms", spread(found.edits_after_restart)],
        ["applying them all, in s", f"{found.seconds_to_apply:.0f}"],
    ]
    print_table([f"with {pipelines:,} pipelines", ""], rows)
    return [
        Target(f"the operator with {pipelines:,} pipelines, in MB", found.megabytes, max=150),
        Target(f"one edit among {pipelines:,} pipelines, in ms", median(found.edits), max=1000),
    ]


def manifest(number: int, limit: int = 0) -> Document:
    source = read(f"readings-{number // PIPELINES_PER_STREAM}")
    high = step("high", "numeric-filter", field="value", operator=">", value=limit)
    # No node has this label, so the pod is made and never runs.
    out = step("out", "log") | {"nodeSelector": {"bench": "nowhere"}}
    return pipeline(source, high, step("brief", "project", fields=["time", "value"]), out, name=f"pipeline-{number}")


def populate(namespace: Namespace, count: int) -> None:
    names = (f"readings-{number}" for number in range(-(-count // PIPELINES_PER_STREAM)))
    streams = [stream(name, quality={"frequency": "1 /d"}) for name in names]
    documents = [*namespace.manifests("\n---\n".join(map(json.dumps, streams))), *map(manifest, range(count))]
    namespace.kubectl("create", "--validate=false", "-f-", stdin="\n".join(map(json.dumps, documents)))


def wait_applied(pipelines: int) -> None:
    """A pipeline whose pod fits no node ends as `StageFailing`."""
    leader = operator.leader()

    def all_failing() -> bool:
        count = leader.metrics().total("penstock_operator_objects", kind="Pipeline", reason="StageFailing")
        assert count >= pipelines, f"{count:.0f} are"
        return True

    wait_for("every pipeline to be applied", all_failing, PATIENCE + pipelines / 2, every=3)


def peak_megabytes() -> float:
    container = operator.leader().container()["containerID"].removeprefix("containerd://")
    tasks = (line.split() for line in on_node("ctr", "--namespace=k8s.io", "tasks", "list").splitlines())
    (process,) = (task[1] for task in tasks if task[0] == container)
    return int(on_node("grep", "VmHWM", f"/proc/{process}/status").split()[1]) * 1024 / 1e6


def time_edits(namespace: Namespace) -> list[float]:
    """From the moment that a watch shows each new spec to the moment that it shows the last status about it."""
    columns = "{.metadata.generation} {.status.applied.generation} {.status.conditions[?(@.type=='Ready')].reason}"
    command = ["kubectl", "--namespace", namespace.name, "get", "pipeline/pipeline-0", "--watch"]
    edited: dict[int, float] = {}
    reconciled: dict[int, float] = {}
    with subprocess.Popen([*command, f"--output=jsonpath={columns}{{'\\n'}}"], stdout=subprocess.PIPE) as watch:

        def listen() -> None:
            for line in watch.stdout or []:
                generation, *status = line.decode().split()
                edited.setdefault(int(generation), time.perf_counter())
                # Until the new invocation graph is written, the reason is `Updating`.
                if status == [generation, "StageFailing"]:
                    reconciled.setdefault(int(generation), time.perf_counter())

        threading.Thread(target=listen, daemon=True).start()
        try:
            first = wait_for("the watch", lambda: max(reconciled, default=0), every=0.1) + 1
            generations = range(first, first + EDITS)
            for generation in generations:
                patch = json.dumps({"spec": manifest(0, generation)["spec"]})
                namespace.kubectl("patch", "pipeline/pipeline-0", "--type=merge", f"--patch={patch}")
                wait_for("the edit", lambda: reconciled.get(generation), every=0.1)  # noqa: B023
        finally:
            watch.kill()
    return [(reconciled[generation] - edited[generation]) * 1000 for generation in generations]


@contextmanager
def scratch_namespaces(count: int, tidy: bool) -> Iterator[list[Namespace]]:
    made: list[Namespace] = []
    try:
        made.extend(Namespace.create() for _ in range(count))
        yield made
    finally:
        kafka = Kafka(os.environ["KAFKA_BOOTSTRAP"])
        for namespace in made if tidy else []:
            namespace.delete()
            kafka.delete_topics(kafka.topics(namespace.topic("")))


def figures(pipelines: int, tidy: bool = True) -> Figures:
    counts = [min(PIPELINES_PER_NAMESPACE, left) for left in range(pipelines, 0, -PIPELINES_PER_NAMESPACE)]
    with scratch_namespaces(len(counts), tidy) as namespaces:
        # Found all at once, as after a restore, which is the most that the operator ever has to do.
        with operator.scaled(0), ThreadPoolExecutor(4) as pool:
            list(pool.map(populate, namespaces, counts))
        started = time.monotonic()
        wait_applied(pipelines)
        seconds = time.monotonic() - started
        edits, megabytes = time_edits(namespaces[0]), peak_megabytes()
        with operator.scaled(0):
            pass
        edits_after_restart = time_edits(namespaces[0])
        return Figures(seconds, max(megabytes, peak_megabytes()), edits, edits_after_restart)


if __name__ == "__main__":
    print(json.dumps(asdict(figures(int(sys.argv[1]), "--tidy" in sys.argv))))
