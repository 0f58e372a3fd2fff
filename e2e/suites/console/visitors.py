"""A user of a console who keeps cookies as a browser does, and makes the page's requests without the page."""

import json
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from http.cookiejar import CookieJar
from typing import Any

from suites.console.consoles import Console
from support.waiting import PATIENCE

PUMPS = """
apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: pumps}
spec:
  fields:
    - {name: time, type: timestamp}
    - {name: oil, type: float, unit: Cel}
  quality: {frequency: 5 Hz}
  adapter: {element: simulator}
"""
EVENTS = "running/EventStream/pumps/events?step=adapter"


class Visitor:
    def __init__(self, console: Console, token: str | None = None) -> None:
        self.console, self.cookies = console, CookieJar()
        self._opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor(self.cookies)
        )
        if token:
            assert self.ask("POST", "/api/login", {"token": token}) == (204, None)

    def open(self, method: str, route: str, body: Any = None, **headers: str) -> Any:
        """A route without a leading slash is one of the namespace's."""
        path = route if route.startswith("/") else f"/api/namespaces/{self.console.namespace}/{route}"
        request = urllib.request.Request(
            self.console.origin + path,
            data=None if body is None else json.dumps(body).encode(),
            headers={"X-Penstock": "1", "Content-Type": "application/json", "Origin": self.console.origin} | headers,
            method=method,
        )
        try:
            return self._opener.open(request, timeout=PATIENCE)
        except urllib.error.HTTPError as refusal:
            return refusal

    def ask(self, method: str, route: str, body: Any = None, **headers: str) -> tuple[int, Any]:
        with self.open(method, route, body, **headers) as response:
            return response.status, json.loads(response.read() or "null")

    def get(self, route: str) -> Any:
        status, answer = self.ask("GET", route)
        assert status == 200, answer
        return answer

    @contextmanager
    def following(self, route: str, **headers: str) -> Iterator[Iterator[Any]]:
        """The data of a live stream's messages, until the server ends it."""
        with self.open("GET", route, None, **headers) as response:
            assert response.status == 200, response.read()
            yield _messages(response)


def _messages(lines: Iterator[bytes]) -> Iterator[Any]:
    deadline = time.monotonic() + PATIENCE
    for line in lines:
        assert time.monotonic() < deadline, "the stream goes on"
        if line.startswith(b"data:"):
            yield json.loads(line[5:])


def read_until_events(messages: Iterator[Any]) -> None:
    assert any(message.get("events") for message in messages)
