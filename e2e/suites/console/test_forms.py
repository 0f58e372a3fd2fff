"""The forms that are generated from descriptions, and the preview of a step."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest
import yaml
from playwright.sync_api import Locator, Page, expect

from suites.console.browsing import check_axe
from suites.console.consoles import Console
from support.commands import Document
from support.kafka import Kafka
from support.manifests import pipeline, read, reading, resource, step, stream
from support.namespace import Namespace
from support.waiting import wait_for

PLANT = Path(__file__).with_name("manifests") / "forms.yaml"
ELEMENTS = Path(__file__).parents[3] / "element-images"
SAMPLE = """\
pump,time,oil,water,pressure
one,2026-03-05 10:00:00,76,180,2.5
one,2026-03-05 10:00:10,85,150,2.5
one,2026-03-05 10:00:20,broken,150,2.5
one,2026-03-05 10:00:30,91,150,2.6
"""
HOT = {"field": "oil", "operator": ">", "value": "176 °F"}
END = step("end", "log", "pump")


def text_of(*documents: Document) -> str:
    return yaml.safe_dump_all(documents, default_flow_style=None, allow_unicode=True, sort_keys=False)


class Editor:
    """The editor, on a pipeline that reads the pump."""

    def __init__(self, page: Page, console: Console, name: str) -> None:
        self.page, self.console, self.name = page, console, name
        self.form = page.locator("[data-step-form]")
        self.preview = page.locator("[data-preview]")
        page.goto(console.url(f"pipelines/{name}/edit"))

    def select(self, step: str) -> None:
        # By keyboard, which also reaches the steps that are out of sight.
        card = self.page.locator(f'[data-step="{step}"] > [data-face]')
        expect(card).to_be_visible()
        card.press("Enter")
        expect(self.form).to_have_attribute("data-step-form", step)

    def setting(self, path: str) -> Locator:
        return self.form.locator(f'[data-setting="{path}"]')

    def choose(self, within: Locator, option: str) -> None:
        within.locator("button[aria-haspopup=listbox]").last.click()
        self.page.get_by_role("option", name=option).click()

    def use(self, path: str, way: str) -> None:
        self.setting(path).get_by_role("button", name="Options for").last.click()
        self.page.get_by_role("menuitem", name=way).click()

    def tick(self, path: str, name: str) -> None:
        self.setting(path).get_by_role("checkbox", name=re.compile(rf"^{name}(?! over)")).press("Space")

    def given(self, step: str) -> Any:
        """The step's `with`, as the YAML view shows it."""
        self.page.get_by_role("tab", name="YAML").click()
        lines = self.page.get_by_role("textbox", name="YAML").locator(".cm-line")
        expect(lines.first).to_be_visible()
        steps = yaml.safe_load("\n".join(lines.all_text_contents()))["spec"]["steps"]
        self.page.get_by_role("tab", name="Settings").click()
        return next(it.get("with") for it in steps if it["name"] == step)


Opener = Callable[..., Editor]


@pytest.fixture
def editing(page: Page, folder_console: Callable[..., Console]) -> Opener:
    def open_on(*steps: Document) -> Editor:
        drawn = pipeline(read("pump"), *steps, END)
        console = folder_console({"plant.yaml": PLANT, "drawn.yaml": text_of(drawn), "pump.csv": SAMPLE})
        editor = Editor(page, console, drawn["metadata"]["name"])
        editor.select(steps[0]["name"])
        return editor

    return open_on


def test_a_limit_is_a_quantity_another_field_or_a_fact(page: Page, editing: Opener) -> None:
    editor = editing(step("hot", "numeric-filter"))
    editor.setting("field").locator("button[aria-haspopup=listbox]").click()
    expect(page.get_by_role("listbox").last.locator("[slot=label]")).to_have_text(
        ["oil", "water", "pressure", "lat", "lon"]
    )
    page.get_by_role("option", name="oil").click()
    editor.choose(editor.setting("operator"), "greater than")

    value = editor.setting("value")
    unit = value.get_by_role("combobox", name="Unit of Value")
    expect(unit).to_have_attribute("placeholder", "°C")
    value.get_by_role("textbox", name="Value").press_sequentially("176.0")
    expect(unit).to_have_value("°C")
    unit.fill("bar")
    unit.blur()
    expect(value).to_contain_text("must be a temperature, like field oil, but 176.0 bar is a pressure")
    check_axe(page, "form-wrong-unit")
    editor.choose(value, "°F")
    expect(value).not_to_contain_text("must be")
    assert editor.given("hot") == HOT | {"value": "176.0 °F"}

    editor.use("value", "Use another field")
    expect(value).to_contain_text("5 fields do not fit")
    editor.choose(value, "water")
    assert editor.given("hot")["value"] == {"field": "water"}

    editor.use("value", "Use a fact")
    value.get_by_role("combobox", name="Of").fill("Pump")
    page.get_by_role("option", name="Pump 1").click()
    editor.choose(value, "highest temperature")
    expect(value).to_contain_text("Now 80 Cel")
    assert editor.given("hot")["value"] == {"knowledge": {"instance": "plant:pump1", "property": "plant:limit"}}


@pytest.mark.full
def test_a_pattern_is_yaml_and_its_key_spans_its_sources(editing: Opener) -> None:
    hot = step("hot", "numeric-filter", "pump", **HOT)
    editor = editing(step("found", "pattern", "pump", "hot", within="1m", key=["pump"]), hot)
    match = editor.setting("match")
    match.get_by_role("textbox").fill("sequence: [pump, hit]")
    expect(match).to_contain_text("does not read hit")
    match.get_by_role("textbox").fill("sequence: [pump, {not: hot}]")
    expect(match).not_to_contain_text("does not read")
    expect(editor.setting("key").locator("button[aria-haspopup=listbox]")).to_have_count(2)
    assert editor.given("found")["match"] == {"sequence": ["pump", {"not": "hot"}]}


@pytest.mark.full
def test_lists_durations_instances_keys_and_secrets(page: Page, editing: Opener) -> None:
    editor = editing(
        step("smooth", "moving-aggregate"),
        step("gates", "geofence", "pump", radius="5 m"),
        step("pairs", "compose", "pump", "gates"),
        step("call", "webhook", "pump", url="https://example.org/"),
    )
    editor.tick("fields", "oil")
    editor.tick("functions", "average")
    editor.setting("window").get_by_role("textbox").fill("1.5")
    editor.choose(editor.setting("window"), "minutes")
    editor.form.get_by_text("More settings").click()
    expect(editor.setting("groupBy").get_by_role("checkbox", name="pump")).to_be_checked()
    editor.tick("groupBy", "pump")
    expect(editor.form).not_to_contain_text("needed")
    check_axe(page, "form-aggregate")
    assert editor.given("smooth") == {"fields": ["oil"], "functions": ["avg"], "window": "1.5 min", "groupBy": []}

    editor.select("gates")
    editor.setting("center").get_by_text("1 instance does not fit").click()
    expect(editor.setting("center")).to_contain_text("South gate: It needs an instance with")
    editor.tick("center", "North gate")
    assert editor.given("gates")["center"] == ["plant:north"]

    editor.select("pairs")
    editor.form.get_by_role("button", name="Add fields that must be equal").click()
    editor.choose(editor.setting("key"), "pressure")
    assert editor.given("pairs") == {"key": ["pump", "pressure"]}

    editor.select("call")
    editor.form.get_by_text("More settings").click()
    editor.form.get_by_role("button", name="Add to Headers").click()
    editor.setting("headers.0.name").get_by_role("textbox").fill("X-Key")
    editor.setting("headers.0.valueFrom").get_by_label("Name of the Secret").fill("hooks")
    editor.setting("headers.0.valueFrom").get_by_label("Its key").fill("key")
    assert editor.given("call")["headers"] == [{"name": "X-Key", "valueFrom": {"name": "hooks", "key": "key"}}]


def test_what_a_form_does_not_understand_is_kept(editing: Opener) -> None:
    odd = {"field": ["oil", {"deep": 1}], "operator": "~", "value": 9007199254740993, "colour": {"r": 1}}
    editor = editing(step("hot", "numeric-filter", **odd))
    expect(editor.setting("colour")).to_contain_text("has no parameter colour")
    expect(editor.setting("field").get_by_role("textbox")).to_have_value("[oil, {deep: 1}]")
    editor.choose(editor.setting("operator"), "at most")
    assert editor.given("hot") == odd | {"operator": "<="}


def test_a_preview_shows_each_output_and_the_dead_letters(page: Page, editing: Opener) -> None:
    editor = editing(step("hot", "numeric-filter", **HOT))
    tabs = editor.preview.get_by_role("tab")
    expect(tabs).to_have_text(["From pump 3", "Output 2", "Output rejected 1", "Dead letters 1"])
    expect(editor.preview.get_by_role("cell", name="91", exact=True)).to_be_visible()
    check_axe(page, "preview")
    tabs.last.click()
    expect(editor.preview.get_by_role("tabpanel")).to_contain_text("broken")

    editor.setting("value").get_by_role("textbox").fill("")
    expect(tabs).to_have_text(["From pump 3", "Dead letters 1"])
    expect(editor.preview).to_contain_text("hot cannot run until its settings are complete")

    editor.preview.get_by_role("button", name="Give a sample").click()
    event = {"pump": "<b>two</b>", "time": "2026-03-05T10:00:00Z", "oil": 1, "water": 2, "pressure": 3}
    page.get_by_role("textbox", name="Events").fill(json.dumps(event))
    page.get_by_role("button", name="Use these events").click()
    expect(editor.preview.get_by_role("cell", name="<b>two</b>")).to_be_visible()


def test_a_preview_has_limits_and_runs_nothing_foreign(folder_console: Callable[..., Console]) -> None:
    ports = {"inputs": [{"name": "in"}], "outputs": [{"name": "out", "strategy": "keep"}]}
    own = resource("PipelineElement", "own", role="processor", image="registry.example/own:1", **ports)
    console = folder_console({"plant.yaml": PLANT, "own.yaml": text_of(own), "pump.csv": SAMPLE})

    def ask(*steps: Document, **samples: Any) -> tuple[int, Any]:
        asked = {"yaml": text_of(pipeline(read("pump"), *steps)), "step": steps[-1]["name"], "samples": samples}
        return console.ask("POST", "preview", asked)

    def preview(*steps: Document, **samples: Any) -> Any:
        status, answer = ask(*steps, **samples)
        assert status == 200, answer
        return answer

    foreign = preview(step("mine", "own"))
    assert ([flow["side"] for flow in foreign["flows"]], "program of its own" in foreign["note"]) == (["input"], True)
    asking = step("ask", "http-enrich", url="http://127.0.0.1:9/{pump}", add=[{"name": "site", "type": "string"}])
    assert "contacts nothing" in preview(asking, step("after", "bridge"))["note"]

    header, row = SAMPLE.splitlines(keepends=True)[:2]
    long = {"name": "long.csv", "text": header + row * 5000}
    passed = preview(step("on", "bridge"), pump=long)["flows"][-1]
    assert (passed["count"], len(passed["events"])) == (2000, 100)
    # 2,000 events of one instant, joined with themselves twice over, would be 16,000,000,000,000.
    joins = [step("two", "join", "pump", "pump", within="1h"), step("four", "join", "two", "two", within="1h", key=[])]
    status, refusal = ask(*joins, pump=long)
    assert (status, "smaller" in refusal["help"]) == (422, True)
    assert preview(step("on", "bridge"))["flows"][-1]["count"] == 3


@pytest.mark.full
def test_a_preview_takes_the_recent_events_of_a_stream_and_of_an_export(
    page: Page, cluster_console: Console, namespace: Namespace, kafka: Kafka
) -> None:
    topic = kafka.create_topic(namespace.topic("readings"), partitions=2)
    kafka.produce(topic, [reading(0, value) for value in range(3000)])
    namespace.apply(*namespace.manifests(text_of(stream())))
    namespace.apply(pipeline(read(), step("end", "log"), name="idle", suspend=True))
    editor = Editor(page, cluster_console, "idle")
    editor.select("end")
    expect(editor.preview).to_contain_text("1,000 recent events", timeout=120_000)

    high = step("high", "numeric-filter", field="value", operator=">=", value=2995)
    namespace.apply(pipeline(read(), high, exports=[{"step": "high", "as": "high"}]))
    namespace.wait_ready("main")

    def exported() -> Any:
        status, sample = cluster_console.ask("POST", "streams/high/recent", {})
        return status == 200 and sample["text"].count("\n") == 5 and sample

    samples = {"high": wait_for("the export's events", exported)}
    asked = {"yaml": text_of(pipeline(read("high"), name="next")), "step": "high", "samples": samples}
    events = cluster_console.ask("POST", "preview", asked)[1]["flows"][0]["events"]
    assert sorted(map(json.loads, events), key=str) == [reading(0, value) for value in range(2995, 3000)]


def examples() -> dict[str, Any]:
    """Each element that a step can run, with its example."""
    folders = [file.parent for file in sorted(ELEMENTS.glob("*/src/elements/*/example.yaml"))]
    found = {it.name.replace("_", "-"): yaml.safe_load((it / "example.yaml").read_text()) for it in folders}
    return {name: it for name, it in found.items() if any(each.get("element") == name for each in it["steps"])}


@pytest.mark.full
def test_the_form_of_every_element_opens_empty(folder_console: Callable[..., Console], editing: Opener) -> None:
    elements = folder_console({"plant.yaml": PLANT}).ask("GET", "catalog")[1]["elements"]
    editor = editing(*(step(it["name"], it["name"], *["pump"] * len(it["spec"]["inputs"])) for it in elements))
    for element in elements:
        editor.select(element["name"])
        if (more := editor.form.get_by_text("More settings")).count():
            more.click()
        spec = element["spec"]
        described = [*(field for it in spec["inputs"] for field in it.get("fields", [])), *spec.get("parameters", [])]
        # The planner fills in the others.
        for name in (it["name"] for it in described if "table" not in it and it.get("type") != "background"):
            expect(editor.setting(name)).to_be_visible()


@pytest.mark.full
def test_the_form_of_every_element_shows_its_example(page: Page, folder_console: Callable[..., Console]) -> None:
    files = {}
    for name, example in examples().items():
        documents = [resource("Pipeline", "example", steps=example["steps"])]
        documents += [resource("KnowledgeGraph", "facts", **example["knowledge"])] if "knowledge" in example else []
        documents += [resource("Broker", broker, **spec) for broker, spec in example.get("brokers", {}).items()]
        for topic, spec in example["streams"].items():
            documents.append(resource("EventStream", topic, **{"grounding": {"topic": topic}} | spec))
        files[f"{name}.yaml"] = text_of(*({**it, "metadata": it["metadata"] | {"namespace": name}} for it in documents))
    origin = folder_console(files).origin
    for name, example in examples().items():
        editor = Editor(page, Console(origin, name), "example")
        shown = next(it for it in example["steps"] if it.get("element") == name)
        editor.select(shown["name"])
        for key in shown.get("with", {}):
            expect(editor.setting(key)).to_be_visible()
        expect(editor.form.locator("[data-invalid], [data-way=yaml]"), name).to_have_count(0)
