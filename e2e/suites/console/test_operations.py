"""Looking after pipelines and streams: health, the live graph, events, dead letters, start, stop and delete."""

import re
import socket
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import yaml
from playwright.sync_api import Locator, Page, expect

from suites.console.browsing import check_axe
from suites.console.consoles import Console, token
from suites.operations.cli import Cli
from suites.operations.sensors import sensors
from support.commands import Document
from support.deployed import Deployed
from support.kafka import Kafka
from support.manifests import START, pipeline, publish, read, reading, resource, step, stream
from support.namespace import Namespace
from support.waiting import wait_for

KNOWLEDGE = resource(
    "KnowledgeGraph",
    "plant",
    prefixes={"plant": "https://example.org/plant#"},
    turtle="""plant:oil rdfs:label "Oil temperature". plant:pump7 rdfs:label "Feed pump 7"; plant:limit "0 Cel".""",
)
LIMIT = {"knowledge": {"instance": "plant:pump7", "property": "plant:limit"}}
HOT = step("hot", "numeric-filter", field="value", operator=">", value=LIMIT)


def pump(name: str = "readings", unit: str = "Cel", **spec: object) -> Document:
    value = {"unit": unit, "means": "plant:oil", "range": {"min": -40, "max": 150}, "quality": {"accuracy": 0.5}}
    fields = [
        {"name": "device", "type": "string"},
        {"name": "time", "type": "timestamp", "encoding": "epochSeconds"},
        {"name": "value", "type": "float"} | value,
    ]
    return stream(name, "2s", fields=fields, observes="plant:pump7", quality={"frequency": "1 Hz"}, **spec)


def rows(page: Page, table: str) -> Locator:
    return page.get_by_role("table", name=table).locator("tbody tr")


def card(page: Page, name: str) -> Locator:
    return page.locator(f'[data-step="{name}"]')


def button(within: Page | Locator, name: str) -> Locator:
    return within.get_by_role("button", name=name, exact=True)


def act(page: Page, menu: str, action: str) -> Locator:
    button(page, menu).click()
    page.get_by_role("menuitem", name=action).click()
    return page.get_by_role("dialog").filter(has=page.get_by_role("heading"))


@pytest.fixture
def plant(folder_console: Callable[..., Console]) -> Console:
    documents = {
        "plant": [KNOWLEDGE, pump(title="Pump 7"), pump("spare", "[degF]")],
        "alarm": [pipeline(read() | {"standby": "any"}, HOT, name="alarm", exports=[{"step": "hot", "as": "hot"}])],
        "archive": [pipeline(read("hot"), publish(), name="archive", description="<b>Keeps</b> what is hot")],
        "wrong": [pipeline(read(), HOT | {"with": HOT["with"] | {"value": "3 bar"}}, publish(), name="wrong")],
    }
    return folder_console({f"{name}.yaml": yaml.safe_dump_all(it, sort_keys=False) for name, it in documents.items()})


def test_a_folder_shows_what_the_check_finds_trouble_first(page: Page, plant: Console) -> None:
    assert plant.folder
    page.goto(plant.url("pipelines"))
    listed = rows(page, "All pipelines")
    expect(listed).to_contain_text([re.compile("wrong.*Has errors.*bar"), "alarm", "<b>Keeps</b> what is hot"])
    expect(page.get_by_text("Nothing runs in a folder")).to_be_visible()
    (plant.folder / "broken.yaml").write_text("kind: [")
    expect(page.get_by_text("Error in broken.yaml")).to_be_visible()
    check_axe(page, "pipelines-folder")
    page.get_by_role("searchbox").fill("errors readings")
    expect(listed).to_have_count(1)

    page.get_by_role("link", name="wrong", exact=True).click()
    expect(card(page, "hot")).to_have_attribute("data-tone", "bad")
    expect(button(page, "Stop")).to_have_count(0)
    button(act(page, "More actions", "Delete"), "Delete").click()
    expect(listed).to_have_count(2)
    assert not (plant.folder / "wrong.yaml").exists()


def test_a_stream_shows_its_meaning_and_all_that_depends_on_it(page: Page, plant: Console) -> None:
    page.goto(plant.url("streams"))
    expect(rows(page, "All streams")).to_contain_text(["Pipeline alarm", "Pump 7", "spare"])
    page.get_by_role("link", name="spare").click()
    expect(rows(page, "Fields").last).to_contain_text(re.compile("Oil temperature°F-40 to 150 °Faccuracy 0.5 °F"))
    expect(page.get_by_text("Feed pump 7")).to_be_visible()
    expect(page.get_by_text("Step readings has it as a standby")).to_be_visible()
    expect(page.get_by_text("Step hot reads hot, which depends on it")).to_be_visible()
    check_axe(page, "stream-folder")
    page.get_by_role("link", name="alarm").click()
    expect(card(page, "readings:standby:spare:convert:value")).to_contain_text("Added for you")

    found = plant.ask("GET", "dependents?term=plant:pump7&property=plant:limit")[1]
    assert [(it["pipeline"]["name"], it["how"]) for it in found] == [("alarm", "fact"), ("archive", "through")]
    assert plant.ask("GET", "dependents?term=plnt:pump7")[0] == 400
    assert plant.ask("GET", "running/Pipeline/alarm/events?step=hot")[0] == 400


def test_rates_and_events_show_and_a_silent_sensor_turns_red(
    page: Page, cluster_console: Console, namespace: Namespace, kafka: Kafka
) -> None:
    Deployed(namespace, kafka, [KNOWLEDGE, pump(), pipeline(read(), HOT, publish())]).apply()
    with sensors(kafka, namespace.topic("readings"), "<i>one</i>"):
        page.goto(cluster_console.url("pipelines/main"))
        page.get_by_role("button", name=re.compile(r"From readings to hot, (0\.\d|[1-9])")).click()
        expect(page.get_by_role("columnheader", name="value (°C)")).to_be_visible()
        button(page, "Pause").click()
        expect(page.get_by_text("Paused", exact=True)).to_be_visible()
    expect(card(page, "readings")).to_have_attribute("data-tone", "bad")
    expect(card(page, "readings")).to_contain_text("Silent")
    expect(page.get_by_text("look at the sensor")).to_be_visible()
    check_axe(page, "pipeline-silent")


@pytest.mark.full
def test_the_lists_keep_themselves_current_and_a_standby_shows(
    page: Page, cluster_console: Console, namespace: Namespace, kafka: Kafka
) -> None:
    page.goto(cluster_console.url("pipelines"))
    expect(page.get_by_text("No pipelines yet")).to_be_visible()
    check_axe(page, "pipelines-empty")
    guarded = pipeline(read() | {"standby": "any"}, HOT, publish(), name="guarded", title="Overheating")
    waiting = pipeline(read("missing"), publish(), name="early")
    idle = pipeline(read(), publish(), name="idle", suspend=True)
    Deployed(namespace, kafka, [KNOWLEDGE, pump(), pump("spare", "[degF]"), waiting, idle, guarded]).apply()
    with sensors(kafka, namespace.topic("spare"), "one") as spare:
        spare.extra = {"value": 122}
        with sensors(kafka, namespace.topic("readings"), "one"):
            expect(rows(page, "All pipelines")).to_contain_text(["Waiting", "Healthy", "Stopped"])
            check_axe(page, "pipelines")
            page.get_by_role("link", name="Overheating").click()
        expect(page.get_by_role("listitem").filter(has_text="In use")).to_have_text("spare In use")
        expect(card(page, "readings")).to_have_attribute("data-tone", "bad")
        check_axe(page, "pipeline-standby")
        card(page, "readings:failover").click()
        expect(rows(page, "Events that leave it").first).to_contain_text(re.compile("50$"))

        page.goto(cluster_console.url("streams"))
        expect(rows(page, "All streams")).to_contain_text([re.compile("readings.*Silent"), "spare"])
        check_axe(page, "streams")


@pytest.mark.full
def test_a_stream_with_an_adapter_shows_its_own_events(
    page: Page, cluster_console: Console, namespace: Namespace
) -> None:
    simulated = pump(adapter={"element": "simulator"})
    del simulated["spec"]["grounding"]
    namespace.apply(KNOWLEDGE, simulated)
    page.goto(cluster_console.url("streams/readings"))
    expect(page.get_by_role("columnheader", name="value (°C)")).to_be_visible()
    button(page, "Show the messages that never reached it").click()
    expect(page.get_by_text("No open dead letters")).to_be_visible()
    check_axe(page, "stream")
    page.goto(cluster_console.url("streams/readngs"))
    expect(page.get_by_role("alert")).to_contain_text("did you mean readings?")
    check_axe(page, "stream-missing")


@pytest.mark.full
def test_a_stream_shows_the_fields_of_its_class(page: Page, cluster_console: Console, namespace: Namespace) -> None:
    turtle = "<urn:ex:depth> rdfs:domain <urn:ex:Sounding> ; rdfs:range xsd:double ."
    soundings = resource("EventStream", "readings", eventType="urn:ex:Sounding", grounding={"topic": "soundings"})
    namespace.apply(resource("KnowledgeGraph", "model", turtle=turtle), soundings)
    page.goto(cluster_console.url("streams/readings"))
    expect(page.get_by_role("row").filter(has_text="depth")).to_be_visible()


@pytest.mark.full
def test_dead_letters_are_filtered_mended_and_resent_once(
    page: Page, cluster_console: Console, namespace: Namespace, kafka: Kafka
) -> None:
    deployed = Deployed(namespace, kafka, [stream(outOfRange="reject"), pipeline(read(), publish())])
    value = deployed.documents[0]["spec"]["fields"][2]
    value["range"] = {"max": 100}
    deployed.send([*(reading(second, 500) for second in range(60)), reading(60) | {"value": "seven"}])
    deployed.start()
    page.goto(cluster_console.url("pipelines/main?step=readings"))
    page.get_by_role("link", name="See what it set aside").click()
    expect(page.get_by_role("heading", name="61 dead letters")).to_be_visible()
    check_axe(page, "letters")
    button(page, "Show older ones").click()
    expect(rows(page, "Dead letters")).to_have_count(11)

    page.get_by_role("button", name="Any reason").click()
    page.get_by_role("option", name="Unreadable (1)").click()
    expect(rows(page, "Dead letters")).to_have_count(1)
    page.get_by_role("button", name="Open letter").click()
    dialog = page.get_by_role("dialog", name="Dead letter")
    button(dialog, "Resend").click()
    expect(dialog).to_contain_text("It cannot be resent")
    check_axe(page, "letter")
    event = dialog.get_by_role("textbox", name="Event")
    event.fill(event.input_value().replace('"seven"', "7"))
    button(dialog, "Resend").click()
    expect(page.get_by_text("No dead letters match")).to_be_visible()
    assert deployed.results(1) == [reading(60, 7)]

    value["range"] = {"max": 1000}
    deployed.start()
    page.get_by_role("button", name="Unreadable").click()
    page.get_by_role("option", name="Any reason").click()
    expect(page.get_by_role("heading", name="60 dead letters")).to_be_visible()
    button(page, "Resend these…").click()
    expect(dialog).to_contain_text("60 events can be resent")
    assert len(deployed.results()) == 1
    button(dialog, "Resend 60 events").click()
    assert [it["time"] - START for it in deployed.results(61)] == [60, *range(60)]

    again = cluster_console.ask("POST", "running/Pipeline/main/resend", {"choice": {"all": True}})[1]
    assert (again["resent"], again["alreadyResent"]) == (0, 61)
    assert cluster_console.ask("POST", "running/Pipeline/main/resend", {"choice": {}, "mended": "{}"})[0] == 400


@pytest.mark.full
def test_start_stop_and_delete_and_the_patch_for_what_git_manages(
    page: Page, cluster_console: Console, namespace: Namespace, kafka: Kafka
) -> None:
    kept = pipeline(read("copy"), publish(), name="kept", suspend=True)
    kept["metadata"]["labels"] = {"kustomize.toolkit.fluxcd.io/name": "plant"}
    Deployed(namespace, kafka, [stream(), kept, pipeline(read(), exports=[{"step": "readings", "as": "copy"}])]).start()
    page.goto(cluster_console.url("pipelines"))
    dialog = act(page, "Actions for kept", "Start")
    expect(dialog).to_contain_text("-  suspend: true")
    expect(button(dialog, "Download patch")).to_be_visible()
    assert namespace.get("pipeline", "kept")["spec"]["suspend"]
    button(dialog, "Cancel").click()

    button(act(page, "Actions for main", "Stop"), "Stop").click()
    namespace.wait_condition("pipeline", "main", status="False", reason="Suspended")
    page.get_by_role("link", name="main", exact=True).click()
    button(page, "Start").click()
    button(dialog, "Start").click()
    expect(button(page, "Stop")).to_be_visible()
    namespace.wait_ready("main")

    act(page, "More actions", "Delete")
    expect(dialog.get_by_role("link", name="kept")).to_be_visible()
    check_axe(page, "pipeline-delete")
    button(dialog, "Delete").click()
    expect(rows(page, "All pipelines")).to_have_count(1)
    assert not namespace.get("pipeline", "main")


@pytest.mark.full
def test_whatever_is_not_allowed_names_the_missing_role(
    new_page: Callable[..., Page], chart_console: Console, namespace: Namespace, kafka: Kafka
) -> None:
    Deployed(namespace, kafka, [KNOWLEDGE, pump(), pipeline(read(), HOT, publish())]).start()
    nobody, viewer, watcher = new_page(), new_page(), new_page()
    chart_console.log_in(nobody, token(namespace), "pipelines")
    expect(nobody.get_by_role("main")).to_contain_text("penstock-viewer")

    with sensors(kafka, namespace.topic("readings"), "one"):
        chart_console.log_in(viewer, token(namespace, "viewer"), "pipelines/main")
        for role in ["watcher", "author"]:
            expect(viewer.get_by_role("main")).to_contain_text(f"penstock-{role}")
        expect(button(viewer, "Stop")).to_be_disabled()
        check_axe(viewer, "pipeline-viewer")

        chart_console.log_in(watcher, token(namespace, "watcher"), "pipelines/main?step=hot")
        expect(rows(watcher, "Events that leave it").first).to_be_visible()
        # That somebody listens already opens nothing to one who may not.
        card(viewer, "hot").click()
        expect(viewer.get_by_role("heading", name="hot")).to_be_visible()
        expect(viewer.get_by_role("main")).to_contain_text("penstock-watcher")
        expect(rows(viewer, "Events that leave it")).to_have_count(0)
    watcher.get_by_role("tab", name="Dead letters").click()
    expect(watcher.get_by_role("main")).to_contain_text("penstock-troubleshooter and penstock-author")


def listen(console: Console, route: str) -> socket.socket:
    """A browser that takes only as much as the test reads."""
    address = urlsplit(console.origin)
    browser = socket.create_connection((address.hostname, address.port or 80), timeout=60)
    browser.sendall(
        f"GET /api/namespaces/{console.namespace}/{route} HTTP/1.1\r\nHost: {address.netloc}\r\n\r\n".encode()
    )
    return browser


def hear(browser: socket.socket, words: bytes) -> None:
    with browser.makefile("rb") as lines:
        assert any(words in line for line in lines)


@pytest.mark.full
def test_many_browsers_take_one_listener_and_those_that_stall_hold_nothing_up(
    cluster_console: Console, namespace: Namespace, kafka: Kafka, tmp_path: Path
) -> None:
    deployed = Deployed(namespace, kafka, [stream(), pipeline(read(), publish())])
    deployed.start()
    with ExitStack() as stack:
        route = "running/Pipeline/main/events?step=readings"
        first, *stalled, last = (stack.enter_context(listen(cluster_console, route)) for _ in range(20))
        for browser in [first, *stalled, last]:
            hear(browser, b'"listening":"yes"')
        for number in range(7):
            (tmp_path / str(number)).mkdir()
            tail = stack.enter_context(Cli(namespace).start(tmp_path / str(number), "tail", "main", "results"))
            wait_for("a place for `penstock tail`", partial(tail.said, "Following"))

    with ExitStack() as stack:
        first, *stalled, last = (stack.enter_context(listen(cluster_console, route)) for _ in range(20))
        hear(last, b'"listening":"yes"')
        deployed.send(reading(second, device="x" * 20_000) for second in range(2000))
        assert len(deployed.results(2000)) == 2000
        for browser in [first, *stalled]:
            browser.close()
        with sensors(kafka, namespace.topic("readings"), "later"):
            hear(last, b'"device":"later"')
