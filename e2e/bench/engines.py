"""The systems that are compared. Each starts its processes for a job, between topics that exist."""

import fcntl
import hashlib
import os
import shutil
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from string import Template

from .broker import Broker
from .jobs import FILTER, JOBS, PUMP, Job
from .processes import Processes, output_of
from .stages import binary, plan

HERE = Path(__file__).parent


@dataclass(frozen=True)
class Engine(ABC):
    name: str

    @property
    def slug(self) -> str:
        return self.name.lower().replace(" ", "-")

    @abstractmethod
    def runs(self, job: Job) -> bool: ...

    @abstractmethod
    def launch(self, job: Job, broker: Broker, processes: Processes, source: str, sink: str) -> None: ...


class Penstock(Engine):
    def runs(self, job: Job) -> bool:
        return True

    def launch(self, job: Job, broker: Broker, processes: Processes, source: str, sink: str) -> None:
        manifest = Template(job.manifest).substitute(INPUT=source, OUTPUT=sink)
        for stage in plan(manifest, {source + suffix: job.partitions for suffix in job.suffixes}, broker):
            stage.start(processes)


class Relay(Engine):
    def runs(self, job: Job) -> bool:
        return job is FILTER

    def launch(self, job: Job, broker: Broker, processes: Processes, source: str, sink: str) -> None:
        processes.start([binary("examples/relay"), broker.address, source, sink, "exactlyOnce"])


@dataclass(frozen=True)
class Peer(Engine):
    """An engine on the JVM, which is the module of its name in peers/."""

    jobs: tuple[Job, ...]
    options: tuple[str, ...] = ("-Xmx256m", "-Xmn128m")

    def runs(self, job: Job) -> bool:
        return job in self.jobs

    def launch(self, job: Job, broker: Broker, processes: Processes, source: str, sink: str) -> None:
        built = built_peers() / self.slug / "target"
        java = [
            "java",
            # On two cores, this collector takes the least CPU and memory.
            "-XX:+UseSerialGC",
            # Compiler threads stay, so that their time can be told from the job's.
            "-XX:-UseDynamicNumberOfCompilerThreads",
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
            # Flink would warn about a metric's name at every checkpoint.
            "-Dorg.slf4j.simpleLogger.log.org.apache.flink.metrics=error",
            f"-Djava.io.tmpdir={processes.folder}",
            *self.options,
            f"--class-path={built / 'classes'}:{(built / 'classpath').read_text()}",
        ]
        arguments = [job.name, broker.address, source, sink, str(job.tasks), str(processes.folder)]
        processes.start([*java, "dev.penstock.bench.Main", *arguments])


@cache
def built_peers() -> Path:
    """Compiles a copy of peers/ among the tools, unless these sources have been compiled there."""
    sources = HERE / "peers"
    files = sorted([*sources.rglob("pom.xml"), *sources.rglob("*.java")])
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]
    copy = Path(os.environ["PENSTOCK_TOOLS"], "peers", digest)
    copy.mkdir(parents=True, exist_ok=True)
    with (copy / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (copy / "done").exists():
            shutil.copytree(sources, copy, dirs_exist_ok=True)
            output_of(["mvn", "--batch-mode", "--quiet", "--file", copy, "compile", "dependency:build-classpath"])
            (copy / "done").touch()
    return copy


PENSTOCK = Penstock("Penstock")
KAFKA_STREAMS = Peer("Kafka Streams", (*JOBS, PUMP))
FLINK = Peer("Flink", tuple(JOBS))
RELAY = Relay("relay")
PEERS = [KAFKA_STREAMS, FLINK]
ENGINES: list[Engine] = [PENSTOCK, *PEERS, RELAY]
