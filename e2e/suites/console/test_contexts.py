"""A pipeline with contexts can be shown, previewed and edited, and hides no event."""

import re
from collections.abc import Callable
from pathlib import Path

import yaml
from playwright.sync_api import Page, expect

from suites.console.consoles import Console
from suites.console.test_dashboards import messages
from suites.console.test_editor import card, offered, save, stored
from support.commands import Document
from support.manifests import pipeline, read, step, stream

EXAMPLE = Path(__file__).parents[3] / "deploy/examples/quiet-presses"
NOON = 1_705_320_000
SAMPLES = {
    "press-readings.csv": "time,press,oil\n2024-01-15T11:00:00Z,a,95.5\n2024-01-15T21:00:00Z,a,76.5\n",
    "press-service.csv": "time,press,status\n2024-01-15T10:00:00Z,a,started\n2024-01-15T14:00:00Z,a,done\n",
}


def test_an_edit_keeps_the_contexts(folder_console: Callable[..., Console], page: Page) -> None:
    *streams, written = next(EXAMPLE.glob("*.yaml")).read_text().split("---\n")
    console = folder_console({"plant.yaml": "---\n".join(streams), "quiet-presses.yaml": written, **SAMPLES})
    page.goto(console.url("pipelines/quiet-presses/edit"))
    card(page, "hot").click()
    expect(page.get_by_role("cell", name="76.5")).to_be_visible()
    expect(page.get_by_role("cell", name="95.5")).to_have_count(0)

    page.get_by_role("searchbox").fill("dashboard")
    offered(page, "Dashboard").click()
    expect(card(page, "dashboard")).to_be_visible()
    save(page)
    expect(page.get_by_role("dialog")).to_have_count(0)
    text = stored(console, "quiet-presses")
    assert "# in case nobody reports the end" in text
    saved = yaml.safe_load(text)["spec"]
    saved["steps"] = [step for step in saved["steps"] if step["name"] != "dashboard"]
    saved["steps"][-1].pop("from", None)
    assert saved == yaml.safe_load(written)["spec"]


def test_the_inbox_and_a_dashboard_show_the_events_of_every_context(
    folder_console: Callable[..., Console], page: Page
) -> None:
    def varied(name: str, element: str) -> Document:
        at_night = {"context": "night", "with": {"title": "At night"}}
        return step(name, element, "readings", title="By day") | {"byContext": [at_night]}

    night = {"name": "night", "schedule": {"from": "22:00", "to": "06:00", "timezone": "UTC"}}
    main = pipeline(read(), varied("tell", "notification"), varied("board", "dashboard"), contexts=[night])
    sample = f"device,time,value\none,{NOON},17\none,{NOON + 11 * 3600},23\n"
    console = folder_console({"plant.yaml": yaml.safe_dump_all([stream(), main]), "readings.csv": sample})
    page.goto(console.url("inbox"))
    expect(messages(page)).to_contain_text(["At night", "By day"])

    page.goto(console.url("dashboards"))
    page.get_by_role("link", name="At night").click()
    expect(page.locator("[data-widget]").filter(has_text="23").first).to_be_visible()
    page.get_by_role("link", name="Pipeline", exact=True).click()
    expect(page).to_have_url(re.compile(r"\?step=board$"))
