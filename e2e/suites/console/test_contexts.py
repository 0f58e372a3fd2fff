"""A pipeline with contexts can be shown, previewed and edited, and keeps them."""

from collections.abc import Callable
from pathlib import Path

import yaml
from playwright.sync_api import Page, expect

from suites.console.consoles import Console
from suites.console.test_editor import card, offered, save, stored

EXAMPLE = Path(__file__).parents[3] / "deploy/examples/quiet-presses"
SAMPLES = {
    "press-readings.csv": "time,press,oil\n2024-01-15T11:00:00Z,a,95.5\n2024-01-15T21:00:00Z,a,76.5\n",
    "press-service.csv": "time,press,status\n2024-01-15T10:00:00Z,a,started\n2024-01-15T14:00:00Z,a,done\n",
}


def test_an_edit_keeps_the_contexts(folder_console: Callable[..., Console], page: Page) -> None:
    *streams, pipeline = next(EXAMPLE.glob("*.yaml")).read_text().split("---\n")
    console = folder_console({"plant.yaml": "---\n".join(streams), "quiet-presses.yaml": pipeline, **SAMPLES})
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
    assert saved == yaml.safe_load(pipeline)["spec"]
