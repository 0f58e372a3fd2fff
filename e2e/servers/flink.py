"""A standalone Flink session cluster, which keeps its jobs' state in RocksDB."""

import json
import socket
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from urllib.request import urlopen

from servers.process import HOST, TOOLS, Server, free_port
from support.namespace import SYSTEM

# What Flink's scripts would work out from a process's total memory.
MEMORY = {
    "taskmanager.cpu.cores": 1,
    "taskmanager.memory.task.heap.size": "256m",
    "taskmanager.memory.task.off-heap.size": "0b",
    "taskmanager.memory.framework.heap.size": "128m",
    "taskmanager.memory.framework.off-heap.size": "128m",
    "taskmanager.memory.network.min": "32m",
    "taskmanager.memory.network.max": "32m",
    "taskmanager.memory.managed.size": "128m",
    "taskmanager.memory.jvm-metaspace.size": "256m",
    "taskmanager.memory.jvm-overhead.min": "192m",
    "taskmanager.memory.jvm-overhead.max": "192m",
}


class Flink(ExitStack):
    """All its processes are killed at the end of a `with`."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        folder.mkdir()
        self.folder, self._port = folder, free_port()
        self.url = f"http://{HOST}:{self._port}"
        settings = {
            "jobmanager.rpc.address": HOST,
            "jobmanager.rpc.port": free_port(),
            "jobmanager.bind-host": HOST,
            "taskmanager.host": HOST,
            "taskmanager.bind-host": HOST,
            "taskmanager.numberOfTaskSlots": 2,
            "rest.address": HOST,
            "rest.bind-address": HOST,
            "rest.port": self._port,
            "heartbeat.interval": "2s",
            "pekko.ask.timeout": "1min",
            "io.tmp.dirs": folder,
            "web.tmpdir": folder,
            "state.backend.type": "rocksdb",
            "execution.checkpointing.incremental": "true",
            "execution.checkpointing.dir": (folder / "checkpoints").as_uri(),
            "execution.checkpointing.savepoint-dir": (folder / "savepoints").as_uri(),
        }
        (folder / "config.yaml").write_text("".join(f"{key}: {value}\n" for key, value in (settings | MEMORY).items()))
        # Jobs reach Kafka by its name in the cluster, which only pods can look up.
        kafka = SYSTEM.get("service", "penstock-kafka")["spec"]["clusterIP"]
        own = f"127.0.0.1 localhost\n{HOST} {socket.gethostname()}\n"
        (folder / "hosts").write_text(f"{own}{kafka} penstock-kafka.{SYSTEM.name}.svc\n")

    def start_job_manager(self) -> Server:
        return self._start("entrypoint.StandaloneSessionClusterEntrypoint", self._port)

    def start_task_manager(self) -> Server:
        port = free_port()
        return self._start("taskexecutor.TaskManagerRunner", port, f"-Dtaskmanager.rpc.port={port}")

    def _start(self, main: str, port: int, *options: str) -> Server:
        java = ["java", "-Xmx512m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", str(TOOLS / "flink/libs/*")]
        java += [f"-Djdk.net.hosts.file={self.folder / 'hosts'}", "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"]
        java += [f"--add-opens=java.base/java.{package}=ALL-UNNAMED" for package in ("lang", "util")]
        command = [*java, f"org.apache.flink.runtime.{main}", "--configDir", str(self.folder), *options]
        return self.enter_context(Server(command, self.folder / str(port), port)).start()

    def get(self, path: str) -> Any:
        with urlopen(self.url + path, timeout=60) as answer:
            return json.load(answer)

    def jobs(self) -> list[Any]:
        """Oldest first."""
        return sorted(self.get("/jobs/overview")["jobs"], key=lambda job: job["start-time"])
