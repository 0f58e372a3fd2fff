"""A pipeline that is a query: its steps are drawn, and its text is edited."""

from collections.abc import Callable

import pytest
import yaml
from playwright.sync_api import Page, expect

from suites.console.browsing import check_axe
from suites.console.consoles import Console
from suites.console.test_editor import PLANT, button, card, offered, save, stored

HOT_OIL = """\
apiVersion: penstock.dev/v1alpha1
kind: Pipeline
metadata: {name: hot-oil}
spec:
  query: |  # agreed with maintenance
    SELECT oil
    FROM pump
"""


@pytest.fixture
def console(folder_console: Callable[..., Console]) -> Console:
    sample = "time,oil\n2026-03-05 10:00:00,76\n2026-03-05 10:00:10,85\n"
    return folder_console({"plant.yaml": PLANT, "hot-oil.yaml": HOT_OIL, "pump.csv": sample})


def test_a_query_is_edited_as_text_and_drawn_as_steps(console: Console, page: Page) -> None:
    page.goto(console.url("pipelines/hot-oil/edit"))
    card(page, "query").click()
    expect(page.get_by_text("This comes from the query")).to_be_visible()
    expect(button(page, "Delete query")).to_have_count(0)

    page.get_by_role("textbox", name="Query").click()
    page.keyboard.press("Control+End")
    page.keyboard.insert_text("WHERE oil > 3 bar")
    expect(page.get_by_role("group", name="Settings").locator(".cm-lintRange-error")).to_be_visible()
    for _ in "3 bar":
        page.keyboard.press("Backspace")
    page.keyboard.insert_text("176 °F")
    expect(card(page, "query-where")).to_contain_text("176 °F")
    check_axe(page, "editor-query")

    card(page, "query").click()
    page.get_by_role("searchbox").fill("dashboard")
    offered(page, "Dashboard").click()
    expect(card(page, "dashboard")).to_be_visible()
    expect(card(page, "log")).to_have_count(0)
    save(page)
    expect(page.get_by_role("dialog")).to_have_count(0)
    text = stored(console, "hot-oil")
    assert "# agreed with maintenance" in text
    steps = [{"name": "dashboard", "element": "dashboard"}]
    assert yaml.safe_load(text)["spec"] == {"query": "SELECT oil\nFROM pump\nWHERE oil > 176 °F", "steps": steps}
