"""A pod: what it serves, and how to hurt it."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from signal import Signals

from support.commands import Document, kubectl, kubectl_json, on_node
from support.waiting import wait_for

SAMPLE = re.compile(r"^(\w+)(?:\{(.*)\})? (\S+)$", re.MULTILINE)
LABEL = re.compile(r'(\w+)="((?:[^"\\]|\\.)*)"')


@dataclass(frozen=True)
class Metrics:
    """One scrape, in Prometheus' text format."""

    text: str

    def total(self, name: str, /, **labels: str) -> float:
        """The sum of the metric's samples that have these labels."""
        return sum(
            float(value)
            for metric, found, value in SAMPLE.findall(self.text)
            if metric == name and labels.items() <= dict(LABEL.findall(found)).items()
        )


@dataclass(frozen=True)
class Pod:
    namespace: str
    name: str

    def status(self) -> Document:
        return dict(kubectl_json("--namespace", self.namespace, "get", "pod", self.name)["status"])

    def container(self) -> Document:
        """The status of the pod's first container."""
        statuses = self.status().get("containerStatuses")
        assert statuses, f"{self.name} has no container yet"
        return dict(statuses[0])

    def running_container(self) -> Document:
        """The same, once it says that it runs. A container can be at work before that."""

        def running() -> list[Document]:
            return [it for it in self.status().get("containerStatuses", [])[:1] if "running" in it["state"]]

        return wait_for(f"{self.name} to run", running)[0]

    def restarts(self) -> int:
        return int(self.container()["restartCount"])

    def logs(self) -> str:
        return kubectl("--namespace", self.namespace, "logs", self.name)

    def fetch(self, path: str, port: int = 8080) -> str:
        """GETs a path by way of the API server. Any answer but a success fails an assertion."""
        return kubectl("get", "--raw", f"/api/v1/namespaces/{self.namespace}/pods/{self.name}:{port}/proxy{path}")

    def metrics(self, port: int = 8080) -> Metrics:
        return Metrics(self.fetch("/metrics", port))

    def signal(self, signal: Signals, cue: Callable[[], object] = lambda: None) -> None:
        """Signals the container's process as soon as `cue` returns, through containerd, so it gets no warning."""
        identifier = self.running_container()["containerID"].removeprefix("containerd://")
        cue()
        on_node("ctr", "--namespace=k8s.io", "tasks", "kill", f"--signal={signal.name}", identifier)

    def hurry(self) -> None:
        """Makes the kubelet look at the pod now. Left alone, it takes 10 s or more to restart a container again."""
        kubectl("--namespace", self.namespace, "annotate", "--overwrite", "pod", self.name, f"hurry={time.time()}")

    def crash(self, cue: Callable[[], object] = lambda: None) -> None:
        """SIGKILLs the container, and returns once it has been started again."""
        before = int(self.running_container()["restartCount"])
        self.signal(Signals.SIGKILL, cue)

        def restarted() -> bool:
            self.hurry()
            return self.restarts() > before

        wait_for(f"{self.name} to restart", restarted)
