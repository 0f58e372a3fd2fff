"""An SDK's program as a remote host, outside the cluster."""

import json
import os
import secrets
import ssl
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.request import HTTPSHandler, ProxyHandler, Request, build_opener

import yaml

from servers.certificates import Certificates
from servers.process import HOST, Server, free_port
from support.commands import Document, run

PROGRAMS = Path(os.environ["PENSTOCK_BIN"])


class Host(Server):
    def __init__(self, program: Sequence[str | Path], folder: Path, *flags: str | Path, tls: bool = False) -> None:
        folder.mkdir(parents=True)
        port, self.name, self.token = free_port(), folder.name, secrets.token_hex(16)
        self.token_file = folder / "token"
        self.token_file.write_text(self.token + "\n")
        self.url = f"{'https' if tls else 'http'}://{HOST}:{port}"
        self.certificates = Certificates(folder) if tls else None
        command = [*program, "host", f"--listen={HOST}:{port}", "--token-file", self.token_file, *flags]
        if self.certificates:
            command += ["--tls-certificate", self.certificates.certificate, "--tls-key", self.certificates.key]
        super().__init__([*command, "--kafka", os.environ["KAFKA_BOOTSTRAP"]], folder, port, {"TMPDIR": str(folder)})

    def imported(self, path: str, *flags: str) -> list[Document]:
        """The manifests of what it describes there, and the Secret that they refer to."""
        command: list[str | Path] = [PROGRAMS / "penstock", "element", "import", f"{self.url}/{path}", *flags]
        command += ["--token-file", self.token_file, f"--token-secret={self.name}/token"]
        if self.certificates:
            command = ["env", f"SSL_CERT_FILE={self.certificates.ca}", *command, f"--ca-secret={self.name}/ca.crt"]
        return [self.secret(self.token), *yaml.safe_load_all(run(*command))]

    def secret(self, token: str) -> Document:
        entries = {"token": token} | ({"ca.crt": self.certificates.ca.read_text()} if self.certificates else {})
        return {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": self.name}, "stringData": entries}

    def ask(self, method: str, path: str, body: bytes | None = None, **headers: str) -> tuple[int, str]:
        context = ssl.create_default_context(cafile=self.certificates.ca if self.certificates else None)
        request = Request(
            f"{self.url}/{path}", body, {"authorization": f"Bearer {self.token}"} | headers, method=method
        )
        try:
            with build_opener(ProxyHandler({}), HTTPSHandler(context=context)).open(request, timeout=60) as reply:
                return reply.status, reply.read().decode()
        except HTTPError as refusal:
            return refusal.code, refusal.read().decode()

    def invocations(self, element: str) -> list[dict[str, Any]]:
        return list(json.loads(self.ask("GET", f"{element}/invocations")[1]))

    def children(self) -> list[int]:
        """The processes of its invocations."""
        assert self._process
        threads = Path(f"/proc/{self._process.pid}/task")
        return [int(pid) for file in threads.glob("*/children") for pid in file.read_text().split()]

    def crash(self) -> None:
        """Kills the host alone, so that its invocations must end by themselves."""
        assert self._process
        self._process.kill()
        self._process.wait()
