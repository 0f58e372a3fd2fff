"""What the servers of all protocols have in common, so that one test can serve for each."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, Self

from servers.certificates import Certificates
from support.commands import Document
from support.manifests import resource
from support.waiting import wait_for

USERNAME, PASSWORD = "plant", "only-for-this-test"


@dataclass(frozen=True)
class Message:
    topic: str
    payload: bytes
    headers: dict[str, str] = field(default_factory=dict)


class Heard(list[Message]):
    """What a subscription has received so far."""

    def wait(self, at_least: int) -> list[Message]:
        def probe() -> list[Message]:
            assert len(self) >= at_least, f"{len(self)} messages, the last of them {self[-1:]}"
            return list(self)

        return wait_for(f"{at_least} messages", probe, every=0.1)

    def events(self, at_least: int = 0) -> list[Any]:
        return [json.loads(message.payload) for message in (self.wait(at_least) if at_least else list(self))]


class Broker(Protocol):
    """A secure one demands TLS and a login of pods. The test's own clients have a door without either."""

    def start(self) -> Self: ...

    def stop(self) -> None: ...

    def manifests(self, name: str) -> list[Document]:
        """The Broker resource, and the Secret that it needs."""

    def publish(self, topic: str, events: Iterable[Any]) -> None:
        """Sends bytes as they are and anything else as JSON, and waits until the server has it all."""

    def subscribe(self, topic: str) -> Heard:
        """It misses nothing across a restart of the server."""


def encoded(event: Any) -> bytes:
    return event if isinstance(event, bytes) else json.dumps(event).encode()


def broker_manifests(
    name: str, protocol: str, address: str, tls: Certificates | None = None, **spec: object
) -> list[Document]:
    """With `tls`, the Broker also logs in, and has a certificate to show."""
    if not tls:
        return [resource("Broker", name, protocol=protocol, address=address, **spec)]
    files: dict[str, Path] = {"ca": tls.ca, "certificate": tls.client_certificate, "key": tls.client_key}
    login = {"username": USERNAME, "password": PASSWORD}
    data = {key: path.read_text() for key, path in files.items()} | login
    for part, keys in (("tls", files), ("credentials", login)):
        spec[part] = {key: {"name": name, "key": key} for key in keys}
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "stringData": data}
    return [secret, resource("Broker", name, protocol=protocol, address=address, **spec)]
