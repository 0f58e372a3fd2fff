"""The operator's part, by hand: a plan's topics, and processes for its stages."""

import json
import os
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from tempfile import NamedTemporaryFile

from support.commands import Document
from support.pods import Metrics

from .broker import Broker
from .processes import Processes, free_port, output_of


def binary(name: str) -> Path:
    return Path(os.environ["PENSTOCK_BIN"], name)


@dataclass(frozen=True)
class Replica:
    """One process of a stage."""

    port: int

    def get(self, path: str) -> str:
        """Empty until the process listens."""
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            try:
                connection.request("GET", path)
            except ConnectionRefusedError:
                return ""
            return connection.getresponse().read().decode()

    def tasks_running(self) -> float:
        return Metrics(self.get("/metrics")).total("penstock_tasks_running")


@dataclass(frozen=True)
class Stage:
    invocation: Document
    program: str = "penstock-standard"
    command: Sequence[str | Path] = ()
    """Runs it in the place of that program."""

    def start(self, processes: Processes, core: int | None = None) -> Replica:
        """Starts one more replica, with nothing on its disk; if a core is given, confined to it."""
        port = free_port()
        scratch = processes.folder / f"stage-{port}"
        scratch.mkdir()
        invocation = scratch.with_suffix(".json")
        invocation.write_text(json.dumps(self.invocation))
        settings = {"INVOCATION": invocation, "SCRATCH": scratch, "LISTEN": f"127.0.0.1:{port}"}
        confinement: list[str | Path] = [] if core is None else ["taskset", "--cpu-list", str(core)]
        environment = {f"PENSTOCK_{name}": str(value) for name, value in settings.items()}
        processes.start([*confinement, *(self.command or [binary(self.program)])], environment)
        return Replica(port)


def plan(manifest: str, partitions: Mapping[str, int], broker: Broker, among: str = "pipelines") -> list[Stage]:
    """Plans a manifest's one pipeline (or ingest, among `adapters`) over these partitions, and creates its topics."""
    options = ["--output=json", f"--kafka={broker.address}"]
    options += [f"--partitions={topic}={number}" for topic, number in partitions.items()]
    with NamedTemporaryFile("w", suffix=".yaml") as file:
        print(manifest, file=file, flush=True)
        [planned] = json.loads(output_of([binary("penstock"), "plan", file.name, *options]))[among]
    for topic in planned["topics"]:
        if topic["owned"]:
            broker.create_topic(topic["name"], topic["partitions"], compacted=topic["compacted"])
    return [Stage(stage["invocation"], stage["image"]) for stage in planned["stages"]]
