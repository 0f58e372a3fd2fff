"""A server as a process beside the cluster, where both tests and pods reach it."""

import os
import signal
import socket
import subprocess
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Self

from support.waiting import wait_for

TOOLS = Path(os.environ["PENSTOCK_TOOLS"])
# The node's address beside the cluster, and loopback without one.
HOST = os.environ.get("KAFKA_BOOTSTRAP", "127.0.0.1:0").rpartition(":")[0]
# PostgreSQL and OpenSearch refuse to run as root. In a user namespace, root's files are those of another user.
NOT_AS_ROOT = ["unshare", "--user", "--map-user=1000", "--map-group=1000"] if os.geteuid() == 0 else []


def free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return int(listener.getsockname()[1])


def listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


class Server:
    """It starts only when told to, keeps its folder and port across restarts, and is killed at the end of a `with`."""

    def __init__(
        self,
        command: Sequence[str | Path],
        folder: Path,
        port: int,
        env: Mapping[str, str] | None = None,
        is_ready: Callable[[], bool] | None = None,
    ) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.command, self.folder, self.port = command, folder, port
        self.address = f"{HOST}:{port}"
        self.log = folder / "server.log"
        self._env = {**os.environ, **(env or {})}
        self._is_ready = is_ready or (lambda: listens(port))
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> Self:
        with self.log.open("ab") as log:
            process = self._process = subprocess.Popen(
                self.command,
                cwd=self.folder,
                env=self._env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

        def probe() -> bool:
            if process.poll() is not None:
                raise RuntimeError(f"{self.command[0]} has ended: {self.log.read_text(errors='replace')[-2000:]}")
            return self._is_ready()

        wait_for(f"{self.command[0]} to listen", probe, every=0.1)
        return self

    def stop(self, how: signal.Signals = signal.SIGTERM) -> None:
        """With SIGKILL it vanishes, and keeps only what it had written."""
        if (process := self._process) and process.poll() is None:
            os.killpg(process.pid, how)
            process.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop(signal.SIGKILL)
