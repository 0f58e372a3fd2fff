"""Dashboards and the inbox: in a folder for the page, and on the cluster for what must outlast a pod."""

import json
import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest
import yaml
from playwright.sync_api import Locator, Page, expect

from suites.console.browsing import check_axe
from suites.console.consoles import Console, token
from support.kafka import Kafka
from support.namespace import Namespace
from support.waiting import wait_for

Start = Callable[..., Console]

VANS = Path(__file__).parent / "manifests/vans.yaml"
PUMPS = Path(__file__).parent / "manifests/watched-pumps.yaml"
MARKUP = "<img src=x onerror=alert(1)>"
PIXELS = "(it) => [...it.querySelectorAll('canvas')].map((layer) => layer.toDataURL()).join()"
HIDE = """(value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
}"""


def trips() -> str:
    """Ten minutes of three vans on a site. The last falls silent halfway, and the first has one hot second."""
    rows = ["van,time,lat,lon,speed,oil_temperature,loaded"]
    for second in range(600):
        for number, van in enumerate(["van 1", MARKUP, "van 3"][: 3 if second < 300 else 2]):
            turn = second / 130 + 2 * number
            lat, lon = 52.43 + 0.001 * (number + 1) * math.sin(turn), 10.78 + 0.006 * math.cos(turn) + number / 500
            oil = 131.5 if (second, number) == (200, 0) else round(80 + 6 * number + 9 * math.sin(3 * turn), 1)
            speed = round(18 + 12 * math.sin(5 * turn), 1)
            rows.append(f"{van},{1_719_835_200 + second},{lat:.6f},{lon:.6f},{speed},{oil},{int(number != 1)}")
    return "\n".join(rows)


def widget(page: Page, kind: str) -> Locator:
    return page.locator(f"[data-widget={kind}]").first


def messages(page: Page) -> Locator:
    return page.get_by_role("list", name="Messages").get_by_role("listitem")


def test_all_seven_widgets_show_a_sample_file(folder_console: Start, page: Page) -> None:
    console = folder_console({"vans.yaml": VANS, "vans.csv": trips()})
    page.goto(console.url("dashboards"))
    expect(page.get_by_text("Widgets proposed from the fields")).to_be_visible()
    check_axe(page, "dashboards-list")
    page.set_viewport_size({"width": 1440, "height": 1900})
    page.get_by_role("link", name="Yard traffic").click()

    line = widget(page, "line")
    expect(line.get_by_role("img")).to_have_accessible_name(re.compile("van 1 is 88.6 °C, between 71 °C and 131.5 °C"))
    expect(widget(page, "gauge").get_by_role("img", name="on a scale from 0 to 36 km/h")).to_have_count(3)
    expect(widget(page, "value").get_by_role("listitem").filter(has_text=MARKUP)).to_contain_text("No")
    expect(widget(page, "value").get_by_role("listitem").filter(has_text="van 3")).to_contain_text("5 minutes ago")
    expect(widget(page, "bar").get_by_role("listitem").filter(has_text="van 1")).to_contain_text("88.6 °C")
    expect(widget(page, "table").get_by_role("columnheader", name="Speed (km/h)")).to_be_visible()
    expect(widget(page, "heatmap").locator("canvas").first).to_be_visible()
    expect(widget(page, "map").get_by_role("img")).to_have_accessible_name(re.compile("van 3 was last at latitude 52"))
    expect(widget(page, "map").get_by_text("200 m")).to_be_visible()
    check_axe(page, "dashboard")

    # From the site out to its country, by keyboard.
    widget(page, "map").get_by_role("img").focus()
    with page.expect_response(re.compile("outlines")):
        for _ in range(10):
            page.keyboard.press("-")
    expect(page.get_by_text("Made with Natural Earth")).to_be_visible()

    line.get_by_role("button", name="Show as table").press("Enter")
    page.get_by_role("button", name="van 1").press("Space")
    expect(line.get_by_role("row")).to_have_count(2)
    expect(line.get_by_role("cell").last).to_have_text("131.5 °C")
    page.get_by_role("radio", name="1 min").click()
    expect(line.get_by_role("cell").last).not_to_have_text("131.5 °C")
    expect(page.locator("main img")).to_have_count(0)


def test_proposals_are_chosen_and_saved_in_the_manifest(folder_console: Start, page: Page) -> None:
    console = folder_console({"vans.yaml": VANS, "vans.csv": trips()})
    page.goto(console.url("dashboards/yard?step=plain"))
    kinds = page.locator("[data-widget]")
    expect(kinds).to_have_count(7)
    page.get_by_role("button", name="Choose widgets").click()
    speed = page.get_by_role("dialog").get_by_role("group", name="Speed")
    speed.get_by_role("button", name="Line chart").click()
    speed.get_by_role("button", name="Heat map").click()
    check_axe(page, "dashboard-choosing")
    page.get_by_role("button", name="Save…").click()
    page.get_by_role("button", name="Save", exact=True).click()

    expect(kinds.last).to_have_attribute("data-widget", "heatmap")
    assert console.folder
    saved = (console.folder / "vans.yaml").read_text()
    widgets = list(yaml.safe_load_all(saved))[1]["spec"]["steps"][2]["with"]["widgets"]
    assert [it["type"] for it in widgets] == ["map", "bar", "line", "gauge", "value", "table", "heatmap"]
    assert widgets[-1] == {"type": "heatmap", "field": "speed"}
    assert "# Without parameters" in saved


def test_a_simulator_moves_the_chart(folder_console: Start, page: Page) -> None:
    stream, pipeline = yaml.safe_load_all(PUMPS.read_text())
    del stream["spec"]["grounding"]
    stream["spec"] |= {"adapter": {"element": "simulator"}, "quality": {"frequency": "4 Hz"}}
    page.goto(folder_console({"pumps.yaml": yaml.safe_dump_all([stream, pipeline])}).url("dashboards/pumps"))
    chart = widget(page, "line")
    # Ten minutes are there at once.
    expect(page.get_by_role("radio", name="5 min")).to_be_visible()
    drawn = wait_for("the chart", lambda: chart.evaluate(PIXELS), every=0.1)
    wait_for("the chart to move", lambda: chart.evaluate(PIXELS) != drawn, every=0.1)
    expect(page.get_by_role("img", name="silent")).to_have_count(0)

    # A hidden tab gives its connection back, and has the history again when it is shown.
    with page.expect_event("requestfailed", lambda request: "/dashboards/pumps/" in request.url):
        page.evaluate(HIDE, True)
    expect(page.get_by_text("Connecting")).to_be_visible()
    page.evaluate(HIDE, False)
    expect(page.get_by_text("Trial run", exact=True)).to_be_visible()
    expect(page.get_by_role("radio", name="5 min")).to_be_visible()


def test_the_inbox_counts_and_remembers_what_is_unread(folder_console: Start, page: Page) -> None:
    console = folder_console({"vans.yaml": VANS, "vans.csv": trips()})
    page.goto(console.url("dashboards"))
    inbox = page.get_by_role("navigation", name="Sections").get_by_role("link", name="Inbox")
    expect(inbox).to_contain_text("4")
    inbox.click()
    expect(messages(page)).to_have_count(4)
    expect(messages(page).first).to_contain_text(re.compile("Critical.*Unread: van 1 has oil at 131.5 °C"))
    expect(messages(page).filter(has_text=f"{MARKUP} has set off")).to_contain_text("Info")
    messages(page).first.get_by_role("button", name="Mark as read").press("Enter")
    expect(inbox).to_contain_text("3")
    check_axe(page, "inbox")

    page.reload()
    page.get_by_role("switch", name="Only unread").press("Space")
    expect(messages(page)).to_have_count(3)
    page.get_by_role("button", name="Mark these as read").click()
    expect(page.get_by_text("No message matches")).to_be_visible()
    expect(inbox).to_have_text("Inbox")


@pytest.mark.full
def test_what_cannot_be_shown_says_why_until_it_is_mended(folder_console: Start, page: Page) -> None:
    console = folder_console({"vans.yaml": VANS})
    page.goto(console.url("dashboards/yard"))
    expect(page.get_by_role("alert")).to_contain_text("put a file vans.csv")
    check_axe(page, "dashboard-error")
    assert console.folder
    (console.folder / "vans.csv").write_text(trips().splitlines()[0])
    expect(page.get_by_text("No event has come this far yet")).to_be_visible()
    (console.folder / "vans.csv").write_text(trips())
    expect(widget(page, "line")).to_be_visible()
    (console.folder / "vans.yaml").write_text(VANS.read_text().replace("max: 10 m/s", "max: 10 bar"))
    expect(page.get_by_role("alert")).to_contain_text("The pipeline has an error")

    status, problem = console.ask("GET", "dashboards/yard/hot")
    assert (status, problem["message"]) == (404, "the pipeline `yard` has no dashboard `hot`")


@pytest.mark.full
def test_empty_pages_say_what_to_do(folder_console: Start, page: Page) -> None:
    console = folder_console({})
    for route, words in [("dashboards", "No dashboards yet"), ("inbox", "No pipeline sends notifications yet")]:
        page.goto(console.url(route))
        expect(page.get_by_text(words)).to_be_visible()
        check_axe(page, f"{route}-empty")


def deploy(namespace: Namespace, kafka: Kafka, replicas: int = 1, **spec: Any) -> Callable[[range], None]:
    """Gives a way to send a reading of each of six pumps for some seconds. Each tenth second they are all too hot."""
    topic = kafka.create_topic(namespace.topic("pumps"), partitions=replicas)
    stream, pipeline = namespace.manifests(PUMPS.read_text())
    pipeline["spec"] |= spec
    pipeline["spec"]["steps"][1]["replicas"] = replicas
    namespace.apply(stream, pipeline)
    namespace.wait_ready("pumps")

    def send(seconds: range) -> None:
        heat = {second: 60 + second / 100 + (0 if second % 10 else 30) for second in seconds}
        events = [
            {"pump": f"p{n}", "time": 1000 * second, "temperature": heat[second]}
            for second in seconds
            for n in range(6)
        ]
        kafka.produce(topic, events, key=lambda event: event["pump"])

    return send


def test_history_and_messages_outlast_a_pod(
    namespace: Namespace, kafka: Kafka, cluster_console: Console, page: Page
) -> None:
    send = deploy(namespace, kafka)
    send(range(10))
    page.goto(cluster_console.url("dashboards/pumps"))
    chart = widget(page, "line").get_by_role("img").first
    expect(chart).to_have_accessible_name(re.compile("p5 was last 60.09 °C, between 60.01 °C and 90 °C"))
    [pod] = namespace.pods()
    pod.crash()
    send(range(10, 12))
    expect(chart).to_have_accessible_name(re.compile("p5 (is|was last) 60.11 °C, between 60.01 °C and 90.1 °C"))
    expect(page.get_by_text("Live", exact=True)).to_be_visible()
    page.get_by_role("link", name="Inbox").click()
    expect(messages(page)).to_have_count(12)


@pytest.mark.full
@pytest.mark.parametrize("delivery", ["exactlyOnce", "atLeastOnce"])
def test_replicas_that_crash_lose_and_double_nothing(
    namespace: Namespace, kafka: Kafka, cluster_console: Console, page: Page, delivery: str
) -> None:
    send = deploy(namespace, kafka, replicas=2, tasks=2, delivery=delivery)
    page.goto(cluster_console.url("dashboards/pumps"))
    expect(page.get_by_text("No event has come this far yet")).to_be_visible()
    pods = namespace.pods()
    assert len(pods) > 2
    for turn, pod in enumerate(pods):
        send(range(20 * turn, 20 * turn + 20))
        pod.crash()
    last = 20 * len(pods) - 1

    # The page that stayed open shows the same as one that is opened now.
    for _ in range(2):
        widget(page, "line").get_by_role("button", name="Show as table").click()
        figures = f"{60 + last / 100:g} °C\t60.01 °C\t{90 + (last - 9) / 100:g} °C"
        rows = widget(page, "line").locator("tbody tr")
        expect(rows).to_have_text(
            [re.compile(rf"p{n}\s+Temperature\s+{figures}") for n in range(6)], use_inner_text=True
        )
        page.reload()

    def told() -> list[str]:
        lines = [line for news in cluster_console.ask("GET", "inbox")[1] for line in news["update"].get("lines", [])]
        return sorted(json.dumps([it["time"], it["title"][:2]]) for line in lines for it in line.get("items", []))

    expected = sorted(json.dumps([1000 * second, f"p{n}"]) for second in range(0, last, 10) for n in range(6))
    wait_for("each message once", lambda: told() == expected)


@pytest.mark.full
def test_an_edit_of_the_fields_keeps_the_messages_and_a_stop_is_shown(
    namespace: Namespace, kafka: Kafka, cluster_console: Console, page: Page
) -> None:
    send = deploy(namespace, kafka)
    send(range(1))
    page.goto(cluster_console.url("inbox"))
    expect(messages(page)).to_have_count(6)
    stream, _ = namespace.manifests(PUMPS.read_text().replace("type: float, unit: Cel", "type: float, unit: K"))
    [before] = namespace.pods()
    namespace.apply(stream)
    wait_for("a new pod", lambda: before not in namespace.pods())
    namespace.wait_ready("pumps")
    kafka.produce(namespace.topic("pumps"), [{"pump": "p0", "time": 1000, "temperature": 400}])
    expect(messages(page)).to_have_count(7)
    expect(messages(page).first).to_contain_text("p0 is at 400 K")

    namespace.kubectl("patch", "pipeline", "pumps", "--type=merge", '--patch={"spec": {"suspend": true}}')
    expect(page.get_by_text("Not running now.")).to_be_visible()
    page.goto(cluster_console.url("dashboards/pumps"))
    expect(page.get_by_text("The pipeline is not running")).to_be_visible()
    check_axe(page, "dashboard-stopped")


@pytest.mark.full
def test_only_a_watcher_sees_events(
    namespace: Namespace, kafka: Kafka, chart_console: Console, new_page: Callable[..., Page]
) -> None:
    deploy(namespace, kafka)(range(1))
    viewer, watcher = new_page(), new_page()
    chart_console.log_in(viewer, token(namespace, "viewer"), then="dashboards/pumps")
    expect(viewer.get_by_role("alert")).to_contain_text("penstock-watcher")
    viewer.get_by_role("link", name="Inbox").click()
    expect(viewer.get_by_text("You may not see the events of")).to_be_visible()
    expect(messages(viewer)).to_have_count(0)

    chart_console.log_in(watcher, token(namespace, "watcher"), then="dashboards/pumps")
    expect(widget(watcher, "table").get_by_role("row")).to_have_count(7)
    expect(watcher.get_by_role("button", name="Choose widgets")).to_have_count(0)
    watcher.get_by_role("link", name="Inbox").click()
    expect(messages(watcher)).to_have_count(6)
