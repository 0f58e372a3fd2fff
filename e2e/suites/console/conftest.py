"""Consoles, and the system's Chromium to look at them with."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pytest
from playwright.sync_api import Browser, Page, expect, sync_playwright

from suites.console.browsing import Complaints, launch, screenshot
from suites.console.consoles import Console, forwarding, serving
from support.namespace import Namespace
from support.waiting import PATIENCE

TIMEOUT_MS = 1000 * float(os.environ.get("PENSTOCK_PATIENCE", PATIENCE / 3))


@pytest.fixture(scope="session")
def browser() -> Iterator[Browser]:
    expect.set_options(timeout=TIMEOUT_MS)
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def complaints() -> Complaints:
    return Complaints()


@pytest.fixture
def new_page(
    browser: Browser, complaints: Complaints, request: pytest.FixtureRequest, running: ExitStack
) -> Iterator[Callable[..., Page]]:
    """Opens pages that share no cookies, and close before the consoles end. Any complaint fails the test."""
    pages: list[Page] = []
    failures = request.session.testsfailed

    def open_page(**options: Any) -> Page:
        usual: dict[str, Any] = {"viewport": {"width": 1440, "height": 900}, "locale": "en-GB", "timezone_id": "UTC"}
        context = browser.new_context(**usual | options)
        context.set_default_timeout(TIMEOUT_MS)
        complaints.watch(context)
        pages.append(context.new_page())
        return pages[-1]

    yield open_page
    unexpected = complaints.unexpected()
    for page in pages:
        if request.session.testsfailed > failures and not page.is_closed():
            screenshot(page, f"failed-{request.node.originalname}")
        page.context.close()
    assert not unexpected, "\n".join(unexpected)


@pytest.fixture
def page(new_page: Callable[..., Page]) -> Page:
    return new_page()


@pytest.fixture
def running() -> Iterator[ExitStack]:
    """The test's consoles. Closing it ends them."""
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def folder_console(running: ExitStack, tmp_path_factory: pytest.TempPathFactory) -> Callable[..., Console]:
    """Starts a console on a new folder with these files, each given as its text or as a file to copy."""

    def start(files: Mapping[str, str | Path], *arguments: str) -> Console:
        folder = tmp_path_factory.mktemp("plant")
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content.read_bytes() if isinstance(content, Path) else content.encode())
        return Console(running.enter_context(serving(folder, *arguments)), folder=folder)

    return start


@pytest.fixture
def cluster_console(running: ExitStack, namespace: Namespace) -> Console:
    """A console on the kubeconfig, in the test's namespace."""
    return Console(running.enter_context(serving()), namespace.name)


@pytest.fixture
def chart_console(running: ExitStack, namespace: Namespace) -> Console:
    """The chart's console, in the test's namespace. It takes a login."""
    return Console(running.enter_context(forwarding()), namespace.name)
