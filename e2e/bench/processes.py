"""The processes that a benchmark starts, and what they cost."""

import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

PATIENCE = 300
REST = 0.2


class Failure(Exception):
    """The benchmark cannot go on, so nothing that it measured counts."""


class Processes:
    """One system's processes, with their logs in one file. They end with the `with` block."""

    def __init__(self, name: str, folder: Path) -> None:
        self.name = name
        self.folder = folder
        self._log = folder / "log"
        self._running: list[subprocess.Popen[bytes]] = []
        folder.mkdir(parents=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for process in self._running:
            process.kill()
            process.wait()

    def start(self, command: Sequence[str | Path], environment: Mapping[str, str] | None = None) -> None:
        with self._log.open("ab") as log:
            variables = {**os.environ, **(environment or {})}
            self._running.append(subprocess.Popen(command, env=variables, stdout=log, stderr=log))

    def ids(self) -> list[int]:
        if any(process.poll() is not None for process in self._running):
            raise self._failure("ended while it was being measured")
        return [process.pid for process in self._running]

    def freeze(self) -> None:
        for each in self.ids():
            os.kill(each, signal.SIGSTOP)

    def thaw(self) -> None:
        for each in self.ids():
            os.kill(each, signal.SIGCONT)

    def cpu_seconds(self) -> float:
        """User and system time so far, of all threads."""
        # The id of a process's CPU clock, as clock_getcpuclockid(3) gives it. Python lacks that function.
        return sum(time.clock_gettime(~each << 3 | 2) for each in self.ids())

    def compiling_seconds(self) -> float:
        """The part of `cpu_seconds` that went to a JVM's compiler threads, which a long-running one no longer needs."""
        ticks = 0
        for file in (file for each in self.ids() for file in Path(f"/proc/{each}/task").iterdir()):
            with suppress(FileNotFoundError, ProcessLookupError):  # The thread has ended.
                name, _, fields = (file / "stat").read_text().rpartition(")")
                if "CompilerThre" in name:
                    ticks += sum(map(int, fields.split()[11:13]))
        return ticks / os.sysconf("SC_CLK_TCK")

    def peak_bytes(self) -> int:
        """The sum of each process's highest resident size."""
        statuses = (Path(f"/proc/{each}/status").read_text() for each in self.ids())
        return sum(int(status.partition("VmHWM:")[2].split()[0]) * 1024 for status in statuses)

    def wait_until(self, what: str, holds: Callable[[], bool]) -> None:
        deadline = time.monotonic() + PATIENCE
        while not holds():
            if any(process.poll() is not None for process in self._running):
                raise self._failure(f"ended before {what}")
            if time.monotonic() > deadline:
                raise self._failure(f"ran for {PATIENCE} s without {what}")
            time.sleep(0.03)

    def wait_until_idle(self) -> float:
        """Returns since when they have been, by `time.monotonic`."""

        def idle() -> bool:
            before = self.cpu_seconds()
            time.sleep(REST)
            return self.cpu_seconds() - before < REST / 20

        self.wait_until("coming to rest", idle)
        return time.monotonic() - REST

    def _failure(self, what: str) -> Failure:
        ended = "".join(f" (status {each.returncode})" for each in self._running if each.returncode is not None)
        return Failure(
            f"{self.name} {what}{ended}. The end of its log:\n{self._log.read_text(errors='replace')[-4000:]}"
        )


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


def output_of(command: Sequence[str | Path]) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise Failure(f"`{' '.join(map(str, command))}` failed:\n{(done.stdout + done.stderr)[-4000:]}")
    return done.stdout
