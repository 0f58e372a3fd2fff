"""The operator's size: its memory with many pipelines, and the time that it then takes for one edit.

This needs the local cluster: `e2e/cluster/exec python -m bench.operator [PIPELINES]`, in e2e/. Every pipeline is
planned and gets its topics, ConfigMap and Deployment; a quota keeps Kubernetes from making the pods.
"""

import argparse
import json
import os
import subprocess
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from statistics import median

from support import operator
from support.commands import Document, on_node
from support.kafka import Kafka
from support.manifests import pipeline, read, step, stream
from support.namespace import Namespace
from support.waiting import PATIENCE, wait_for

from .processes import Failure
from .report import Target, print_table, spread

NAMESPACES = 10
PIPELINES_PER_STREAM = 10
EDITS = 7
NO_PODS = {
    "apiVersion": "v1",
    "kind": "ResourceQuota",
    "metadata": {"name": "no-pods"},
    "spec": {"hard": {"count/replicasets.apps": "0"}},
}


def manifest(number: int, limit: int = 0) -> Document:
    source = read(f"readings-{number // PIPELINES_PER_STREAM}")
    high = step("high", "numeric-filter", field="value", operator=">", value=limit)
    brief = step("brief", "project", fields=["time", "value"])
    return pipeline(source, high, brief, step("out", "log"), name=f"pipeline-{number}")


def populate(namespace: Namespace, count: int) -> None:
    namespace.apply(NO_PODS)
    wait_for("the quota to hold", lambda: namespace.get("resourcequota", "no-pods").get("status"))
    names = (f"readings-{number}" for number in range(-(-count // PIPELINES_PER_STREAM)))
    documents = [*(stream(name, quality={"frequency": "1 /d"}) for name in names), *map(manifest, range(count))]
    localised = namespace.manifests("\n---\n".join(map(json.dumps, documents)))
    namespace.kubectl("create", "--validate=false", "-f-", stdin="\n".join(map(json.dumps, localised)))


def count_applied(namespaces: list[Namespace]) -> float:
    """Without pods, a pipeline gets no further than these two reasons."""
    metrics = operator.leader().metrics()
    return sum(
        metrics.total("penstock_operator_ready", kind="Pipeline", namespace=namespace.name, reason=reason)
        for namespace in namespaces
        for reason in ("Starting", "StageFailing")
    )


def peak_megabytes() -> float:
    container = operator.leader().container()["containerID"].removeprefix("containerd://")
    tasks = (line.split() for line in on_node("ctr", "--namespace=k8s.io", "tasks", "list").splitlines())
    (process,) = (task[1] for task in tasks if task[0] == container)
    return int(on_node("grep", "VmHWM", f"/proc/{process}/status").split()[1]) * 1024 / 1e6


def time_edits(namespace: Namespace) -> list[float]:
    """From the moment that a watch shows each new spec to the moment that it shows it applied and concluded."""
    columns = "jsonpath={.metadata.generation} {.status.observedGeneration} {.status.applied.generation}{'\\n'}"
    command = ["kubectl", "--namespace", namespace.name, "get", "pipeline/pipeline-0", "--watch", "--output", columns]
    seen: dict[str, float] = {}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as watch:

        def listen() -> None:
            for line in watch.stdout or []:
                generation, *done = line.split()
                seen.setdefault(f"edited {generation}", time.perf_counter())
                if done == [generation, generation]:
                    seen.setdefault(f"applied {generation}", time.perf_counter())

        threading.Thread(target=listen, daemon=True).start()
        try:
            generations = range(2, 2 + EDITS)
            wait_for("the watch", lambda: seen.get("applied 1"))
            for generation in generations:
                patch = json.dumps({"spec": manifest(0, generation)["spec"]})
                namespace.kubectl("patch", "pipeline/pipeline-0", "--type=merge", f"--patch={patch}")
                wait_for("the edit", lambda: seen.get(f"applied {generation}"))  # noqa: B023
        finally:
            watch.kill()
    return [(seen[f"applied {it}"] - seen[f"edited {it}"]) * 1000 for it in generations]


@contextmanager
def scratch_namespaces() -> Iterator[list[Namespace]]:
    made: list[Namespace] = []
    try:
        made.extend(Namespace.create() for _ in range(NAMESPACES))
        yield made
    finally:
        kafka = Kafka(os.environ["KAFKA_BOOTSTRAP"])
        for namespace in made:
            namespace.delete()
            kafka.delete_topics(kafka.topics(namespace.topic("")))


def measure(pipelines: int = 1000) -> list[Target]:
    if "KAFKA_BOOTSTRAP" not in os.environ:
        raise Failure("the operator is measured on the local cluster: run this under e2e/cluster/exec")
    each = -(-pipelines // NAMESPACES)
    total = each * NAMESPACES
    with scratch_namespaces() as namespaces:
        started = time.monotonic()
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda namespace: populate(namespace, each), namespaces))
        wait_for("every pipeline to be applied", lambda: count_applied(namespaces) == total, PATIENCE + total, every=3)
        filling = time.monotonic() - started
        edits, megabytes = time_edits(namespaces[0]), peak_megabytes()
    row = [f"{total:,}", f"{filling:.0f}", f"{megabytes:.0f}", spread(edits)]
    print_table(["pipelines", "s to apply all", "the operator's peak, in MB", "ms for one edit"], [row])
    return [
        Target(f"operator: {total:,} pipelines, in MB", megabytes, max=150),
        Target(f"operator: one edit among {total:,} pipelines, in ms", median(edits), max=1000),
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser("bench.operator", description=__doc__)
    parser.add_argument("pipelines", type=int, nargs="?", default=1000)
    measure(parser.parse_args().pipelines)
