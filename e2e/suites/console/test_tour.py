"""A plant engineer's first hour, on the chart's console and the real cluster."""

import re
from collections.abc import Callable

import pytest
from playwright.sync_api import Locator, Page, expect

from suites.console.browsing import check_axe, screenshot
from suites.console.consoles import Console, token
from suites.operations.sensors import sensors
from support.kafka import Kafka
from support.namespace import Namespace
from support.waiting import PATIENCE

PUMP = """
apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: pump}
spec:
  fields:
    - {name: device, type: string}
    - {name: time, type: timestamp, encoding: epochSeconds}
    - {name: value, type: float, unit: bar}
    - {name: oil, type: float, unit: Cel}
  quality: {frequency: 1 Hz}
  grounding: {protocol: kafka, format: json, topic: pump}
"""
# For what waits on pods, in milliseconds.
LONG = PATIENCE * 1000


def button(page: Page, name: str) -> Locator:
    return page.get_by_role("button", name=name, exact=True)


def card(page: Page, step: str) -> Locator:
    return page.locator(f'[data-step="{step}"]')


def select(page: Page, step: str) -> None:
    card(page, step).locator("[data-face]").press("Enter")


def setting(page: Page, name: str) -> Locator:
    return page.locator(f'[data-setting="{name}"]')


def choose(page: Page, name: str, option: str) -> None:
    setting(page, name).locator("button[aria-haspopup=listbox]").click()
    page.get_by_role("option", name=option).first.click()


def add(page: Page, title: str, name: str) -> None:
    """Adds a step from the palette after the selected one, and names it."""
    palette = page.get_by_role("region", name="Palette")
    palette.get_by_role("searchbox").fill(title)
    palette.get_by_role("option", name=title, exact=True).first.click()
    expect(page.get_by_role("heading", name=title, exact=True)).to_be_visible()
    page.get_by_label("Step name").fill(name)
    page.keyboard.press("Enter")
    expect(card(page, name)).to_be_visible()


def go(page: Page, section: str) -> None:
    page.get_by_role("navigation", name="Sections").get_by_role("link", name=section).click()


def apply(page: Page) -> None:
    expect(page.get_by_role("tab", name="Problems", exact=True)).to_be_visible()
    button(page, "Apply…").click()
    button(page, "Apply").click()
    expect(page.get_by_role("dialog")).to_be_hidden()


def draw(page: Page) -> None:
    page.get_by_role("link", name="New pipeline").first.click()
    page.get_by_label("Pipeline name").fill("overheating")
    page.keyboard.press("Enter")
    page.get_by_role("option", name="pump", exact=True).drag_to(page.get_by_role("region", name="Canvas"))
    expect(card(page, "pump")).to_be_visible()

    add(page, "Moving aggregate", "smooth")
    setting(page, "fields").get_by_role("checkbox", name="oil").press("Space")
    setting(page, "functions").get_by_role("checkbox", name="average", exact=True).press("Space")
    setting(page, "window").get_by_role("textbox").fill("3")

    add(page, "Numeric filter", "hot")
    choose(page, "field", "oil_avg")
    choose(page, "operator", "greater than")


def be_refused_a_pressure_as_the_limit(page: Page) -> None:
    setting(page, "value").get_by_role("textbox").fill("5 bar")
    expect(setting(page, "value")).to_contain_text(re.compile("must be a temperature.*is a pressure", re.IGNORECASE))
    expect(card(page, "hot")).to_have_attribute("data-tone", "bad")
    screenshot(page, "tour-wrong-unit")
    button(page, "Apply…").click()
    expect(page.get_by_role("tabpanel", name="Problems")).to_contain_text("must be a temperature")
    expect(page.get_by_role("dialog")).to_have_count(0)


def only_look(page: Page, console: Console) -> None:
    expect(page.get_by_text("Read only")).to_be_visible()
    expect(card(page, "hot")).to_contain_text("150 °F")
    expect(button(page, "Apply…")).to_have_count(0)
    screenshot(page, "tour-viewer")

    # With no button for it, the server must still refuse.
    route = f"{console.origin}/api/namespaces/{console.namespace}/resources/Pipeline/overheating"
    stored = page.request.get(route).json()
    edit = {"yaml": stored["yaml"].replace("150", "999"), "version": stored["version"]}
    assert page.request.put(route, data=edit, headers={"X-Penstock": "1"}).status == 403
    assert page.request.delete(route, headers={"X-Penstock": "1"}).status == 403


def test_from_an_empty_canvas_to_a_silent_sensor(
    chart_console: Console, new_page: Callable[..., Page], namespace: Namespace, kafka: Kafka
) -> None:
    topic = kafka.create_topic(namespace.topic("pump"))
    namespace.apply(*namespace.manifests(PUMP))
    page = new_page()
    chart_console.log_in(page, token(namespace, "author", "watcher"))

    with sensors(kafka, topic, "one") as pump:
        pump.extra = {"oil": 70}
        draw(page)
        be_refused_a_pressure_as_the_limit(page)
        assert not namespace.get("pipeline", "overheating")

        setting(page, "value").get_by_role("textbox").fill("176 °F")
        add(page, "Notification", "alarm")
        select(page, "smooth")
        add(page, "Dashboard", "chart")
        screenshot(page, "tour-drawn")
        apply(page)

        # The chart moves.
        page.goto(chart_console.url("dashboards/overheating"))
        chart = page.locator("[data-widget=line]").get_by_role("img", name=re.compile("°C")).first
        expect(chart).to_have_accessible_name(re.compile(r"\b70(\.0+)?\s°C"), timeout=LONG)
        before = chart.screenshot()
        pump.extra = {"oil": 75}
        expect(chart).to_have_accessible_name(re.compile(r"\b75(\.0+)?\s°C"))
        assert chart.screenshot() != before
        screenshot(page, "tour-chart")

        # 75 °C is under 176 °F and over 150 °F.
        go(page, "Inbox")
        expect(page.locator("[data-empty-state]")).to_be_visible()
        pods = namespace.pods("penstock.dev/pipeline=overheating")
        page.goto(chart_console.url("pipelines/overheating/edit"))
        select(page, "hot")
        setting(page, "value").get_by_role("textbox").fill("150")
        apply(page)
        go(page, "Inbox")
        expect(page.get_by_role("list", name="Messages")).to_contain_text(re.compile(r"75\s°C"), timeout=LONG)
        assert namespace.pods("penstock.dev/pipeline=overheating") == pods

        page.goto(chart_console.url("pipelines/overheating"))
        expect(page.get_by_text("Healthy", exact=True)).to_be_visible(timeout=LONG)
        expect(card(page, "pump")).not_to_have_attribute("data-tone", "bad")

    expect(card(page, "pump")).to_have_attribute("data-tone", "bad", timeout=LONG)
    expect(card(page, "pump")).to_contain_text("Silent")
    check_axe(page, "tour-silent")

    viewer = new_page()
    chart_console.log_in(viewer, token(namespace, "viewer"), then="pipelines/overheating/edit")
    only_look(viewer, chart_console)
    steps = {step["name"]: step for step in namespace.get("pipeline", "overheating")["spec"]["steps"]}
    assert steps["hot"]["with"] == {"field": "oil_avg", "operator": ">", "value": "150 °F"}


@pytest.mark.full
def test_a_wrong_token_is_refused_and_a_login_that_ends_loses_no_drawing(
    chart_console: Console, page: Page, namespace: Namespace
) -> None:
    page.goto(chart_console.url("new"))
    page.get_by_label("Access token").fill("not-a-token")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("token")
    check_axe(page, "login-refused")

    author = token(namespace, "author")
    chart_console.log_in(page, author, then="new")
    page.get_by_label("Pipeline name").fill("half-done")
    page.keyboard.press("Enter")
    page.context.clear_cookies()
    dialog = page.get_by_role("dialog", name="Your login has run out")
    expect(dialog).to_be_visible()
    check_axe(page, "login-again")
    dialog.get_by_label("Access token").fill(author)
    page.keyboard.press("Enter")
    expect(dialog).to_be_hidden()
    expect(page.get_by_label("Pipeline name")).to_have_value("half-done")

    button(page, "Log out").click()
    expect(page.get_by_role("heading", name="Log in")).to_be_visible()
