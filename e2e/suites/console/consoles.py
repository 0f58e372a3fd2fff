"""Consoles to test, and users to log in to them."""

import json
import os
import re
import subprocess
import sys
import tempfile
import urllib.error
import urllib.request
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from playwright.sync_api import Page, expect

from support.namespace import SYSTEM, Namespace
from support.waiting import PATIENCE, wait_for

# Whatever proxy the environment names, a console is reached directly.
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@dataclass(frozen=True)
class Console:
    origin: str
    namespace: str = "default"
    folder: Path | None = None

    def url(self, page: str = "") -> str:
        """The address of a page, such as `pipelines/pump/edit`."""
        return f"{self.origin}/{self.namespace}/{page}"

    def ask(self, method: str, route: str, body: Any = None) -> tuple[int, Any]:
        """Calls one of the namespace's routes as the page does. Returns the status, and the answer as JSON or text."""
        request = urllib.request.Request(
            f"{self.origin}/api/namespaces/{self.namespace}/{route}",
            data=None if body is None else json.dumps(body).encode(),
            headers={"X-Penstock": "1", "Content-Type": "application/json", "Origin": self.origin},
            method=method,
        )
        try:
            response = DIRECT.open(request, timeout=PATIENCE)
        except urllib.error.HTTPError as refusal:
            response = refusal
        with response:
            text = response.read().decode()
            return response.status, json.loads(text) if "json" in response.headers.get_content_type() else text

    def log_in(self, page: Page, token: str, then: str = "") -> None:
        page.goto(self.url(then))
        page.get_by_label("Access token").fill(token)
        page.get_by_role("button", name="Log in", exact=True).click()
        expect(page.get_by_role("navigation", name="Sections")).to_be_visible()


@contextmanager
def listening(*command: str | Path) -> Iterator[str]:
    """Runs a command that says which port of loopback it has taken, and gives that as an origin."""
    with tempfile.NamedTemporaryFile() as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
        log = Path(output.name)

        def address() -> re.Match[str] | None:
            if process.poll() is not None:
                raise RuntimeError(f"{command[0]} has ended")
            return re.search(r"(127\.0\.0\.1:\d+)[/ ]", log.read_text())

        try:
            yield f"http://{wait_for(f'{command[0]} to listen', address, every=0.05)[1]}"
        finally:
            process.kill()
            print(log.read_text(), file=sys.stderr)


def serving(*arguments: str | Path) -> AbstractContextManager[str]:
    """Runs `penstock console`."""
    page = ["--page", folder] if (folder := os.environ.get("PENSTOCK_TEST_PAGE")) else []
    return listening(os.environ["PENSTOCK"], "console", "--port=0", *page, *arguments)


def forwarding(release: Namespace = SYSTEM, name: str = "penstock-console") -> AbstractContextManager[str]:
    """Brings a chart's console to loopback."""
    port = release.get("service", name)["spec"]["ports"][0]["port"]
    return listening("kubectl", "port-forward", f"--namespace={release.name}", f"service/{name}", f":{port}")


def token(namespace: Namespace, *roles: str) -> str:
    """The token of a new user with these of the chart's roles in the namespace, such as `viewer`."""
    user = f"{'-'.join(roles) or 'nobody'}-{os.urandom(2).hex()}"
    namespace.kubectl("create", "serviceaccount", user)
    for role in roles:
        binding = [f"--clusterrole=penstock-{role}", f"--serviceaccount={namespace.name}:{user}"]
        namespace.kubectl("create", "rolebinding", f"{user}-{role}", *binding)
    return namespace.kubectl("create", "token", user).strip()
