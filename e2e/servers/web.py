"""An HTTP server in the test's own process, which keeps the requests and answers as the test says."""

import json
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

from servers.certificates import Certificates
from servers.process import HOST, free_port


@dataclass
class Request:
    method: str
    path: str
    # Their names are in lower case.
    headers: dict[str, str]
    body: bytes
    # What it was answered.
    status: int = 0

    def json(self) -> Any:
        return json.loads(self.body)


@dataclass(frozen=True)
class Reply:
    status: int = 200
    # Anything but bytes is sent as JSON.
    body: Any = b""
    headers: dict[str, str] = field(default_factory=dict)


class Web:
    """It starts only when told to, and keeps its port and its requests across restarts."""

    def __init__(self, answer: Callable[[Request], Reply] = lambda _: Reply(), tls: Certificates | None = None) -> None:
        self.answer, self._tls = answer, tls
        self.port = free_port()
        self.url = f"{'https' if tls else 'http'}://{HOST}:{self.port}"
        self.requests: list[Request] = []
        self._connections: list[socket.socket] = []
        self._server: ThreadingHTTPServer | None = None

    def accepted(self) -> list[Request]:
        return [request for request in self.requests if 200 <= request.status < 300]

    def start(self) -> Self:
        web = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def handle(self) -> None:
                web._connections.append(self.connection)
                with suppress(OSError):
                    super().handle()

            def do_GET(self) -> None:
                headers = {name.lower(): value for name, value in self.headers.items()}
                body = self.rfile.read(int(headers.get("content-length", 0)))
                request = Request(self.command, self.path, headers, body)
                web.requests.append(request)
                reply = web.answer(request)
                body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
                self.send_response(reply.status)
                for name, value in {"Content-Length": str(len(body)), **reply.headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)
                request.status = reply.status

            do_POST = do_PUT = do_GET

            def log_message(self, format: str, *args: Any) -> None:
                pass

        server = self._server = ThreadingHTTPServer((HOST, self.port), Handler)
        if self._tls:
            context = self._tls.server_context()
            server.socket = context.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def stop(self) -> None:
        if self._server:
            self._server.shutdown()
            self._server.server_close()
            self._server = None
        while self._connections:
            with suppress(OSError):
                self._connections.pop().shutdown(socket.SHUT_RDWR)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
