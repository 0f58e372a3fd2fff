"""A WebSocket server of the `websockets` library, in the test's own process."""

import base64
import threading
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path
from typing import Any, Self

from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response
from websockets.sync.server import Server, ServerConnection, serve

from servers.broker import PASSWORD, USERNAME, Heard, Message, broker_manifests, encoded
from servers.certificates import Certificates
from servers.process import HOST, free_port
from support.commands import Document
from support.waiting import wait_for

BASIC = "Basic " + base64.b64encode(f"{USERNAME}:{PASSWORD}".encode()).decode()


class WebSocketServer:
    """Topics are its paths under `/feeds`. It hangs up on a message of more than `LARGEST` bytes."""

    LARGEST = 100_000

    def __init__(self, folder: Path, secure: bool = False) -> None:
        self._tls = Certificates(folder) if secure else None
        self._port = free_port()
        self.address = f"{HOST}:{self._port}"
        self._server: Server | None = None
        self._connections: dict[ServerConnection, str] = {}
        self._heard: defaultdict[str, Heard] = defaultdict(Heard)

    def manifests(self, name: str = "websocket") -> list[Document]:
        return broker_manifests(name, "websocket", f"{'wss' if self._tls else 'ws'}://{self.address}/feeds", self._tls)

    def start(self) -> Self:
        context = self._tls.server_context() if self._tls else None
        self._server = serve(
            self._talk, HOST, self._port, ssl=context, process_request=self._admit, max_size=self.LARGEST
        )
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def stop(self) -> None:
        if server := self._server:
            self._server = None
            server.shutdown()
            for connection in list(self._connections):
                connection.close()

    def publish(self, topic: str, events: Iterable[Any]) -> None:
        """Waits for a client first. Bytes go as binary messages."""
        clients = wait_for(
            f"a client of {topic}", lambda: [it for it, path in self._connections.copy().items() if path == topic]
        )
        for event in events:
            clients[-1].send(encoded(event), text=not isinstance(event, bytes))

    def subscribe(self, topic: str) -> Heard:
        """A message has the header `type`: `text` or `binary`."""
        return self._heard[topic]

    def _admit(self, connection: ServerConnection, request: Request) -> Response | None:
        known = not self._tls or request.headers.get("Authorization") == BASIC
        return None if known else connection.respond(HTTPStatus.UNAUTHORIZED, "who is it?\n")

    def _talk(self, connection: ServerConnection) -> None:
        assert connection.request
        topic = self._connections[connection] = connection.request.path.removeprefix("/feeds/")
        with suppress(ConnectionClosed):
            for data in connection:
                kind, payload = ("text", data.encode()) if isinstance(data, str) else ("binary", data)
                self._heard[topic].append(Message(topic, payload, {"type": kind}))
        del self._connections[connection]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
