"""What every page is held to, and pictures of it."""

import os
import re
import shutil
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import Browser, BrowserContext, ConsoleMessage, Page, Playwright, Request, expect

Theme = Literal["light", "dark"]
THEMES: tuple[Theme, ...] = ("light", "dark")

# Chromium logs each refusal, and refusals are part of the console's work.
REFUSAL = r"Failed to load resource: .* status of 4\d\d .* http://[^/]+/api/"
REPORT_VIOLATIONS = """addEventListener("securitypolicyviolation", (event) =>
    console.error(`${event.violatedDirective} forbids ${event.blockedURI}`))"""
# React Aria leaves an announcement of a pending button behind, for some seconds after that button has gone.
RUN_AXE = """async (options) => (await axe.run({ exclude: ["[data-live-announcer]"] }, options)).violations"""


def launch(playwright: Playwright) -> Browser:
    program = shutil.which(os.environ.get("PENSTOCK_CHROMIUM", "chromium"))
    assert program, "Chromium was not found: run `make tools`, or set PENSTOCK_CHROMIUM to it"
    # No name but localhost resolves, so a page that reaches for the outside is caught and gets nowhere.
    offline = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"]
    return playwright.chromium.launch(executable_path=program, args=[*offline, "--disable-gpu"])


class Complaints:
    """Collects errors, violations of the content security policy, and requests that leave the machine."""

    def __init__(self) -> None:
        self._seen: list[str] = []
        self._allowed = [REFUSAL]

    def watch(self, context: BrowserContext) -> None:
        context.add_init_script(REPORT_VIOLATIONS)
        context.on("console", self._logged)
        context.on("weberror", lambda error: self._seen.append(f"uncaught: {error.error.stack or error.error}"))
        context.on("request", self._requested)

    def allow(self, pattern: str) -> None:
        """For a test that causes errors on purpose."""
        self._allowed.append(pattern)

    def unexpected(self) -> list[str]:
        return [text for text in self._seen if not any(re.search(pattern, text) for pattern in self._allowed)]

    def _logged(self, message: ConsoleMessage) -> None:
        if message.type == "error":
            self._seen.append(f"{message.text} {message.location['url']}")

    def _requested(self, request: Request) -> None:
        if urlsplit(request.url).hostname not in (None, "127.0.0.1", "localhost"):
            self._seen.append(f"a request to outside: {request.url}")


def settle(page: Page) -> None:
    """Waits until nothing is loading, and what fades or slides has arrived."""
    expect(page.locator("h1")).to_be_attached()
    expect(page.locator("[data-loading]")).to_have_count(0)
    page.evaluate("""() => Promise.allSettled(document.getAnimations()
        .filter((it) => it.effect.getTiming().iterations !== Infinity).map((it) => it.finished))""")


def set_theme(page: Page, theme: Theme) -> None:
    page.emulate_media(color_scheme=theme)
    expect(page.locator("html")).to_have_attribute("data-theme", theme)
    settle(page)


def screenshot(page: Page, name: str) -> None:
    """Into $PENSTOCK_SCREENSHOTS, if that is set."""
    if folder := os.environ.get("PENSTOCK_SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{name}.png"), caret="initial")


def check_axe(page: Page, name: str | None = None) -> None:
    """The page passes axe in both themes. With a name, there is a screenshot of each."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE_SCRIPT)
    found = []
    for theme in reversed(THEMES):
        set_theme(page, theme)
        if name:
            screenshot(page, f"{name}-{theme}")
        # Only the colours differ between the themes.
        options = {"resultTypes": ["violations"]} | ({"runOnly": ["color-contrast"]} if theme == "dark" else {})
        for rule in page.evaluate(RUN_AXE, options):
            found += [f"{theme}: {rule['id']}: {it['html'][:200]}\n{it['failureSummary']}" for it in rule["nodes"][:3]]
    assert not found, "\n\n".join(found)
