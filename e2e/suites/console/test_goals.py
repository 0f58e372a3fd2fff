"""Starting a pipeline from a goal, and from a sketch."""

from collections.abc import Callable
from pathlib import Path

import yaml
from playwright.sync_api import Page, expect

from suites.console.browsing import Complaints, check_axe
from suites.console.consoles import Console
from suites.console.test_editor import PLANT, button, card, press, save, stored

VANS = Path(__file__).parents[3] / "deploy/examples/speeding-vans/speeding-vans.yaml"
SKETCH = """\
apiVersion: penstock.dev/v1alpha1
kind: Pipeline
metadata: {name: idea}
spec:
  steps:
    - {kind: input, label: Pump 1.2}  # to be settled
    - {name: hot, kind: filter, label: Too hot, with: {condition: oil > quantity("80 Cel")}}
    - {name: alerts, element: log}
    - {name: all, element: log, from: [Pump 1.2]}
"""


def test_a_goal_becomes_a_saved_pipeline_by_keyboard(page: Page, folder_console: Callable[..., Console]) -> None:
    console = folder_console({"vans.yaml": VANS})
    page.goto(console.url("pipelines"))
    page.get_by_role("link", name="Start from a goal").press("Enter")
    goal = page.get_by_role("textbox", name="What do you want?")
    goal.press_sequentially("speed in mph")
    page.get_by_role("button", name="Add where it goes").press("Enter")
    page.get_by_role("option", name="Kafka").press("Enter")
    expect(goal).to_have_value("speed in mph, sink kafka-publisher")
    goal.press("Enter")

    expect(page.get_by_text("One pipeline gives this.")).to_be_visible()
    expect(page.get_by_text("topic of kafka-publisher")).to_be_visible()
    check_axe(page, "goal")
    button(page, "Find pipelines").focus()
    press(page, "Tab", "Enter")

    expect(card(page, "motion")).to_be_visible()
    save(page)
    expect(page).not_to_have_url(console.url("new"))
    text = stored(console, "van-positions-motion-kafka-publisher")
    assert "# CHOOSE `topic`" in text
    steps = yaml.safe_load(text)["spec"]["steps"]
    assert [step.get("element") for step in steps] == [None, "motion", "convert-unit", "kafka-publisher"]


def test_a_goal_out_of_reach_says_why(
    page: Page, folder_console: Callable[..., Console], complaints: Complaints
) -> None:
    page.goto(folder_console({"vans.yaml": VANS}).url("new/goal?goal=speed, frequency 1 Hz"))
    expect(page.get_by_text("No pipeline gives this.")).to_be_visible()
    expect(page.get_by_text("has no known frequency")).to_be_visible()
    check_axe(page, "goal-out-of-reach")

    complaints.allow("422")
    page.get_by_role("textbox", name="What do you want?").fill("speed in knots per fortnight")
    press(page, "Enter")
    expect(page.get_by_role("alert")).to_contain_text("unit")


def test_a_sketch_is_drawn_and_filled_in(page: Page, folder_console: Callable[..., Console]) -> None:
    console = folder_console({"plant.yaml": PLANT, "idea.yaml": SKETCH})
    page.goto(console.url("pipelines/idea/edit"))
    expect(card(page, "hot")).to_contain_text("It is only a sketch")
    expect(card(page, "hot").locator("[data-kind=filter]")).to_be_visible()
    expect(page.locator("g[data-link]")).to_have_count(3)

    card(page, "Pump 1.2").click()
    check_axe(page, "sketch")
    page.get_by_role("button", name="Reads the stream").click()
    page.get_by_role("listbox", name="Reads the stream").get_by_role("option", name="pump", exact=True).click()
    card(page, "hot").click()
    page.get_by_role("button", name="Runs the element").click()
    page.get_by_role("listbox", name="Runs the element").get_by_role("option", name="Filter", exact=True).click()
    expect(page.locator("[data-sketch]")).to_have_count(0)
    save(page)

    expect(page.get_by_text("Not saved")).to_have_count(0)
    text = stored(console, "idea")
    first, hot, _, rest = yaml.safe_load(text)["spec"]["steps"]
    assert first == {"kind": "input", "label": "Pump 1.2", "name": "pump", "stream": "pump"}
    assert (hot["element"], rest["from"]) == ("filter", ["pump"])
    assert "# to be settled" in text
