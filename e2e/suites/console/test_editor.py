"""The pipeline editor: by mouse, by keyboard alone, and in its YAML."""

from collections.abc import Callable
from pathlib import Path

import pytest
import yaml
from playwright.sync_api import Locator, Page, expect

from suites.console.browsing import check_axe
from suites.console.consoles import Console, token
from support.namespace import Namespace

PLANT = """\
apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: pump}
spec:
  fields: [{name: time, type: timestamp}, {name: oil, type: float, unit: Cel}]
  grounding: {protocol: kafka, format: json, topic: pump}
---
apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: doors}
spec:
  fields: [{name: time, type: timestamp}, {name: door, type: string}]
  grounding: {protocol: kafka, format: json, topic: doors}
"""
ELEMENTS = """\
apiVersion: penstock.dev/v1alpha1
kind: PipelineElement
metadata: {name: gauge}
spec:
  title: Kelvin gauge
  role: sink
  image: registry.example/gauge:1
  inputs: [{name: in, fields: [{name: level, type: float, unit: K}]}]
---
apiVersion: penstock.dev/v1alpha1
kind: PipelineElement
metadata: {name: verdict}
spec:
  role: processor
  image: registry.example/verdict:1
  inputs: [{name: in}]
  outputs: [{name: out, strategy: fixed, fields: [{name: word, type: string}]}]
"""
HEAD = "apiVersion: penstock.dev/v1alpha1\nkind: Pipeline\nmetadata: {name: hot-oil}\nspec:\n  steps:\n"
HOT_OIL = f"""\
# Agreed with maintenance.
{HEAD}    - {{name: readings, stream: pump}}
    - name: hot   # the data sheet's limit
      element: numeric-filter
      with: {{field: oil, operator: '>', value: 176.0 °F}}

    - {{name: alerts, element: log}}
    - {{name: rest, element: log, from: [hot.rejected]}}
"""


@pytest.fixture
def console(folder_console: Callable[..., Console]) -> Console:
    sample = "time,oil\n2026-03-05 10:00:00,76\n2026-03-05 10:00:10,85\n"
    return folder_console({"plant.yaml": PLANT, "own.yaml": ELEMENTS, "hot-oil.yaml": HOT_OIL, "pump.csv": sample})


def card(page: Page, step: str) -> Locator:
    return page.locator(f'[data-step="{step}"] > [data-face]')


def button(page: Page, name: str) -> Locator:
    return page.get_by_role("button", name=name, exact=True)


def offered(page: Page, title: str) -> Locator:
    return page.get_by_role("region", name="Palette").get_by_role("option", name=title, exact=True).first


def notice(page: Page) -> Locator:
    return page.get_by_role("region", name="Canvas").get_by_role("status")


def carry(page: Page, what: Locator, to: Locator) -> None:
    """Drags, and does not let go."""
    what.hover()
    page.mouse.down()
    box = to.bounding_box()
    assert box
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=3)
    page.mouse.move(box["x"] + box["width"] / 2 + 1, box["y"] + box["height"] / 2)


def drag(page: Page, what: Locator, to: Locator) -> None:
    carry(page, what, to)
    page.mouse.up()


def press(page: Page, *keys: str) -> None:
    for key in keys:
        page.keyboard.press(key)


def save(page: Page, verb: str = "Save") -> None:
    expect(page.get_by_role("tab", name="Problems", exact=True)).to_be_visible()
    page.keyboard.press("Control+s")
    expect(button(page, verb)).not_to_have_attribute("data-pending", "true")
    button(page, verb).press("Enter")


def stored(console: Console, name: str) -> str:
    return str(console.ask("GET", f"resources/Pipeline/{name}")[1]["yaml"])


def test_a_pipeline_is_drawn_with_the_mouse(console: Console, page: Page) -> None:
    page.goto(console.url("new"))
    expect(page.get_by_text("Begin with a stream")).to_be_visible()
    drag(page, offered(page, "doors"), page.get_by_role("region", name="Canvas"))
    expect(card(page, "doors")).to_be_visible()
    page.get_by_role("searchbox").fill("kelvin")
    expect(offered(page, "Kelvin gauge")).to_contain_text("Does not fit")
    drag(page, offered(page, "Kelvin gauge"), card(page, "doors"))
    button(page, "Add unconnected").click()
    expect(card(page, "gauge")).to_be_visible()
    offered(page, "pump").click()
    expect(card(page, "pump")).to_be_visible()
    expect(page.get_by_role("group", name="Recommended")).to_be_visible()
    button(page, "Tidy up").click()
    expect(page.get_by_label("Drawing of the pipeline")).to_have_attribute("aria-busy", "false")

    carry(page, button(page, "Input of gauge"), card(page, "doors"))
    expect(card(page, "pump")).to_contain_text("Fits here")
    expect(notice(page)).to_contain_text("needs a number in K")
    check_axe(page, "editor-connecting")
    page.mouse.up()
    expect(page.locator("button[data-link]")).to_have_count(0)

    drag(page, button(page, "Output of pump"), card(page, "gauge"))
    expect(page.locator("[data-inserted]")).to_contain_text("Convert unit")
    card(page, "doors").click()
    button(page, "Delete doors").click()
    card(page, "pump").click()
    button(page, "Save as a stream").click()
    page.get_by_label("Stream name").fill("raw")
    page.get_by_label("Stream name").press("Enter")
    button(page, "Save…").click()
    page.get_by_role("dialog").get_by_label("Pipeline name").fill("kelvin")
    button(page, "Save").click()
    expect(page).to_have_url(console.url("pipelines/kelvin/edit"))
    assert stored(console, "kelvin") == HEAD.replace("hot-oil", "kelvin") + (
        "    - {name: pump, stream: pump}\n    - {name: gauge, element: gauge}\n"
        "  exports:\n    - {step: pump, as: raw}\n"
    )


def test_a_pipeline_is_drawn_by_keyboard_alone(console: Console, page: Page) -> None:
    def add(name: str) -> None:
        press(page, "/")
        page.keyboard.type(name)
        press(page, "Enter")
        expect(card(page, name)).to_be_focused()

    page.goto(console.url("new"))
    expect(page.get_by_text("Begin with a stream")).to_be_visible()
    add("log")
    add("pump")
    press(page, "Tab", "Enter", "ArrowLeft")
    expect(notice(page)).to_contain_text("That fits")
    press(page, "Enter")
    expect(page.get_by_role("status").filter(has_text="Connected pump to log.")).to_be_attached()

    expect(button(page, "From pump to log")).to_be_attached()
    press(page, "ArrowUp")
    expect(button(page, "From pump to log")).to_be_focused()
    add("deduplicate")
    expect(button(page, "From deduplicate to log")).to_be_attached()
    press(page, "Delete")
    expect(card(page, "pump")).to_be_focused()
    press(page, "Control+z")
    expect(card(page, "deduplicate")).to_be_visible()
    press(page, "Control+Shift+z")
    expect(card(page, "deduplicate")).to_have_count(0)

    press(page, "F2")
    expect(page.get_by_label("Step name")).to_be_focused()
    page.keyboard.type("on")
    press(page, "Enter", "Escape")
    expect(card(page, "on")).to_be_focused()
    save(page)
    expect(page).to_have_url(console.url("pipelines/new-pipeline/edit"))
    assert stored(console, "new-pipeline").endswith('- {name: "on", stream: pump}\n    - {name: log, element: log}\n')


def test_text_and_drawing_stay_in_step_and_lose_nothing(console: Console, page: Page) -> None:
    page.goto(console.url("pipelines/hot-oil/edit"))
    card(page, "hot").click()
    page.get_by_label("Step name").fill("warm")
    page.get_by_role("tab", name="YAML").click()
    text = page.get_by_role("textbox", name="YAML")
    expect(text).to_contain_text("from: [warm.rejected]")

    text.press("Control+End")
    page.keyboard.insert_text("    - {name: more, element: lgo, from: [readings]")
    expect(notice(page)).to_contain_text("The drawing waits")
    expect(card(page, "warm")).to_be_visible()
    page.keyboard.insert_text("}\n")
    expect(card(page, "more")).to_contain_text("lgo")
    expect(page.locator(".cm-line:has(.cm-lintRange-error)")).to_contain_text("lgo")
    page.get_by_role("tab", name="Problems").click()
    check_axe(page, "editor-yaml")

    page.reload()
    expect(page.get_by_text("This is the draft that you left here.")).to_be_visible()
    card(page, "more").press("Delete")
    save(page)
    expect(page.get_by_text("Saved hot-oil.")).to_be_visible()
    assert console.folder
    renamed = HOT_OIL.replace("name: hot ", "name: warm ").replace("hot.rejected", "warm.rejected")
    assert (console.folder / "hot-oil.yaml").read_text() == renamed


@pytest.mark.full
def test_what_somebody_else_saved_is_replaced_only_on_request(console: Console, page: Page) -> None:
    page.goto(console.url("pipelines/hot-oil/edit"))
    page.get_by_label("Title").fill("Mine")
    assert console.folder
    (console.folder / "hot-oil.yaml").write_text(HOT_OIL + "  title: Theirs\n")
    button(page, "Save…").click()
    expect(page.get_by_label("The stored manifest")).to_contain_text("Theirs")
    check_axe(page, "editor-conflict")

    # Undoing a discard does not make mine an edit of theirs.
    with page.expect_response("**/resources/Pipeline/hot-oil"):
        button(page, "Cancel").click()
    button(page, "More").click()
    page.get_by_role("menuitem", name="Discard changes").click()
    expect(page.get_by_label("Title")).to_have_value("Theirs")
    button(page, "Undo").click()
    button(page, "Save…").click()
    button(page, "Replace it with mine").click()
    expect(page.get_by_text("Saved hot-oil.")).to_be_visible()
    assert stored(console, "hot-oil") == HOT_OIL + "  title: Mine\n"


@pytest.mark.full
def test_saving_names_the_readers_that_lose_their_stream(folder_console: Callable[..., Console], page: Page) -> None:
    exporter = HOT_OIL + "  exports: [{step: hot, as: too-hot}]\n"
    reader = HEAD.replace("hot-oil", "alarm") + "    - {name: in, stream: too-hot}\n    - {name: log, element: log}\n"
    console = folder_console({"plant.yaml": PLANT, "hot-oil.yaml": exporter, "alarm.yaml": reader})
    page.goto(console.url("pipelines/hot-oil/edit"))
    card(page, "export:too-hot").press("Delete")
    button(page, "Save…").click()
    expect(page.get_by_role("dialog")).to_contain_text("The pipeline alarm would break")


@pytest.mark.full
def test_a_file_is_opened_downloaded_as_it_was_and_saved_with_its_streams(
    folder_console: Callable[..., Console], page: Page, tmp_path: Path
) -> None:
    console = folder_console({})
    file = tmp_path / "all.yaml"
    page.goto(console.url("new"))
    expect(page.get_by_text("There are no streams yet")).to_be_visible()
    check_axe(page, "editor-empty")
    file.write_text(PLANT)
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_text("There is no pipeline in all.yaml.")).to_be_visible()
    button(page, "Dismiss").click()
    file.write_text(f"{PLANT}---\n{HOT_OIL}")
    page.locator("input[type=file]").set_input_files(file)
    expect(card(page, "hot")).to_be_visible()
    button(page, "Save…").click()
    expect(page.get_by_role("dialog")).to_contain_text("pump, doors, which will be created too")
    check_axe(page, "editor-save")
    with page.expect_download() as downloaded:
        button(page, "Download").click()
    assert downloaded.value.path().read_bytes() == file.read_bytes()
    button(page, "Save").click()
    expect(page).to_have_url(console.url("pipelines/hot-oil/edit"))
    assert stored(console, "hot-oil") == HOT_OIL


@pytest.mark.full
def test_two_inputs_and_a_second_output(console: Console, page: Page) -> None:
    page.goto(console.url("pipelines/hot-oil/edit"))
    card(page, "hot").click()
    page.get_by_role("searchbox").fill("compose")
    offered(page, "Compose").click()
    expect(button(page, "From hot to compose")).to_be_attached()
    button(page, "Output rejected of hot").click()
    button(page, "Input right of compose").click()
    expect(button(page, "From hot.rejected to compose")).to_be_attached()
    button(page, "Output of compose").click()
    expect(page.locator('[data-step="hot"]')).to_have_attribute("data-fits", "false")
    press(page, "Escape")
    page.get_by_role("button", name="Reads as left").click()
    page.get_by_role("option", name="readings", exact=True).click()
    expect(button(page, "From readings to compose")).to_be_attached()
    check_axe(page, "editor")
    page.get_by_role("tab", name="YAML").click()
    expect(page.get_by_role("textbox", name="YAML")).to_contain_text("compose, from: [readings, hot.rejected]}")


@pytest.mark.full
def test_a_step_goes_onto_a_link_only_if_both_ends_fit(console: Console, page: Page) -> None:
    page.goto(console.url("pipelines/hot-oil/edit"))
    page.get_by_role("searchbox").fill("verdict")
    drag(page, offered(page, "verdict"), button(page, "From readings to hot"))
    expect(notice(page)).to_contain_text("needs a number, but verdict has none")
    expect(page.get_by_role("searchbox")).to_be_empty()
    expect(button(page, "Undo")).to_be_disabled()
    page.get_by_role("searchbox").fill("moving")
    drag(page, offered(page, "Moving aggregate"), button(page, "From readings to hot"))
    expect(button(page, "From moving-aggregate to hot")).to_be_attached()
    expect(page.locator('[data-step="moving-aggregate"]')).to_have_attribute("data-tone", "info")
    button(page, "Save…").click()
    expect(page.get_by_role("tab", name="Problems")).to_have_attribute("aria-selected", "true")

    carry(page, button(page, "Output rejected of hot"), page.get_by_role("region", name="Canvas"))
    page.mouse.move(350, 200)
    page.mouse.up()
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.get_by_role("searchbox").fill("log")
    press(page, "ArrowDown", "Enter")
    expect(button(page, "From hot.rejected to log")).to_be_attached()


@pytest.mark.full
def test_two_hundred_steps_can_be_edited(folder_console: Callable[..., Console], page: Page) -> None:
    steps = "".join(f"    - {{name: s{n}, element: bridge, from: [s{(n - 1) // 2}]}}\n" for n in range(1, 200))
    pipeline = f"{HEAD}    - {{name: s0, stream: pump}}\n{steps}"
    page.goto(folder_console({"plant.yaml": PLANT, "large.yaml": pipeline}).url("pipelines/hot-oil/edit"))
    expect(page.locator("[data-step]")).to_have_count(200)
    expect(card(page, "s0")).to_be_in_viewport()
    card(page, "s199").press("/")
    page.keyboard.type("log\n")
    expect(card(page, "log")).to_be_focused()
    expect(card(page, "log")).to_be_in_viewport()
    expect(button(page, "From s199 to log")).to_be_attached()


@pytest.mark.full
def test_in_a_cluster_git_gets_a_patch_and_a_viewer_only_looks(
    namespace: Namespace, chart_console: Console, new_page: Callable[..., Page]
) -> None:
    stopped = HOT_OIL + "  suspend: true\n"
    managed = yaml.safe_load(stopped)
    managed["metadata"] = {"name": "from-git", "labels": {"kustomize.toolkit.fluxcd.io/name": "plant"}}
    namespace.apply(PLANT, stopped, managed)

    page = new_page()
    chart_console.log_in(page, token(namespace, "author"), then="pipelines/hot-oil/edit")
    page.get_by_label("Title").fill("Hot oil")
    save(page, "Apply")
    expect(page).to_have_url(chart_console.url("pipelines/hot-oil"))
    assert namespace.get("pipeline", "hot-oil")["spec"] == yaml.safe_load(stopped)["spec"] | {"title": "Hot oil"}

    page.goto(chart_console.url("pipelines/from-git/edit"))
    page.get_by_label("Title").fill("Hot oil")
    button(page, "Make a patch…").click()
    with page.expect_download() as downloaded:
        button(page, "Download patch").click()
    check_axe(page, "editor-patch")
    added = [line for line in downloaded.value.path().read_text().splitlines() if line.startswith(("+ ", "- "))]
    assert added == ["+  title: Hot oil"]
    assert "title" not in namespace.get("pipeline", "from-git")["spec"]

    page = new_page()
    chart_console.log_in(page, token(namespace, "viewer"), then="pipelines/hot-oil/edit")
    card(page, "hot").click()
    press(page, "Delete")
    expect(page.get_by_label("Step name")).to_be_disabled()
    expect(card(page, "hot")).to_be_visible()
    expect(page.get_by_role("region", name="Palette")).to_have_count(0)
    expect(button(page, "Apply…")).to_have_count(0)
    check_axe(page, "editor-viewer")
