"""Every page passes axe in light and dark: with content, empty, and when the server fails. And their frame."""

import re

import pytest
from playwright.sync_api import expect

from suites.console.browsing import check_axe, settle
from suites.console.consoles import DIRECT
from support.commands import ROOT

EXAMPLES = ROOT / "deploy/examples"
PLANT = {name: EXAMPLES / name for name in ["demo.yaml", "fleet-limits.yaml", "first/pump.yaml", "first/pump.csv"]}

# Each page, and a text that shows once it has its content.
SECTIONS = {
    "pipelines": "demo-overheating",
    "streams": "demo-pumps",
    "dashboards": "Pumps",
    "inbox": "runs hot",
    "knowledge": "Classes",
    "elements": "Moving aggregate",
}
NEW = {"new": "Numeric filter", "describe/stream": "sample", "describe/element": "What it needs"}
NAMED = {
    "pipelines/overheating": "smooth",
    "pipelines/overheating/edit": "smooth",
    "streams/pump": "pressure",
    "dashboards/demo-overheating": "temperature",
    "describe/stream/pump": "pressure",
}


def visit(page, console, path, state, shows):
    page.goto(console.url(path))
    expect(shows.filter(visible=True).first, f"{path}, {state}").to_be_visible()
    check_axe(page, f"page-{path.replace('/', '-')}-{state}")


def text(page, words):
    return page.get_by_role("main").get_by_text(words)


@pytest.mark.parametrize(
    "pages", [SECTIONS, pytest.param(NEW | NAMED, marks=pytest.mark.full)], ids=["lists", "others"]
)
def test_pages_with_content(folder_console, page, pages):
    console = folder_console(PLANT)
    for path, words in pages.items():
        visit(page, console, path, "filled", text(page, words))


@pytest.mark.full
def test_empty_pages_say_what_to_do(folder_console, page):
    console = folder_console({})
    for path in ["pipelines", "streams", "dashboards", "inbox", "knowledge", "new"]:
        visit(page, console, path, "empty", page.locator("[data-empty-state]").or_(text(page, "no streams yet")))


@pytest.mark.full
def test_pages_of_what_is_not_there(folder_console, page):
    console = folder_console({})
    for path in [*NAMED, "describe/element/gone"]:
        visit(page, console, path, "missing", text(page, re.compile("there is no|has no|not found", re.IGNORECASE)))


@pytest.mark.full
def test_pages_give_the_servers_reason_for_a_failure(folder_console, page, complaints):
    console = folder_console(PLANT)
    complaints.allow("status of 503")
    problem = {"message": "the cluster does not answer", "help": "check that `kubectl get pods` works"}
    page.route("**/api/namespaces/**", lambda route: route.fulfill(status=503, json=problem))
    for path in [*SECTIONS, "new", *NAMED]:
        visit(page, console, path, "failing", page.get_by_role("alert").filter(has_text=problem["message"]))


@pytest.mark.full
def test_pages_fit_a_phone(folder_console, new_page):
    console = folder_console(PLANT)
    page = new_page(viewport={"width": 390, "height": 800})
    for path, words in (SECTIONS | NAMED).items():
        page.goto(console.url(path))
        expect(text(page, words).first).to_be_attached()
        settle(page)
        assert page.get_by_role("main").evaluate("(main) => main.scrollWidth") <= 390, path


def test_the_frame_works_by_keyboard_and_remembers_the_theme(folder_console, page):
    console = folder_console(
        PLANT | {"mill.yaml": PLANT["demo.yaml"].read_text().replace("metadata: {", "metadata: {namespace: mill, ")}
    )
    page.goto(console.url("nowhere"))
    expect(page).to_have_title("Page not found · Penstock")

    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to the page")).to_be_in_viewport()
    for key in ["Enter", "Tab", "Enter"]:
        page.keyboard.press(key)
    expect(page).to_have_url(console.url("pipelines"))
    expect(page.get_by_role("main")).to_be_focused()

    page.get_by_role("button", name="Namespace default").press("Enter")
    expect(page.get_by_role("textbox", name="Namespace")).to_be_focused()
    page.keyboard.type("mi")
    check_axe(page, "frame-namespaces")
    page.keyboard.press("Enter")
    expect(page).to_have_url(f"{console.origin}/mill/pipelines")
    expect(text(page, "mill.yaml")).to_be_visible()

    page.get_by_role("button", name="Theme").press("Enter")
    page.get_by_role("menuitem", name="Dark").press("Enter")
    page.reload()
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")


def test_a_lost_connection_is_told_and_mends_itself(folder_console, page, complaints):
    console = folder_console(PLANT)
    complaints.allow("ERR_INTERNET_DISCONNECTED")
    page.goto(console.url("pipelines"))
    expect(text(page, "demo-overheating")).to_be_visible()
    warning = page.get_by_role("alert").filter(has_text="connection to the console is lost")

    page.context.set_offline(True)
    expect(warning).to_be_visible()
    expect(text(page, "demo-overheating")).to_be_visible()
    check_axe(page, "frame-lost")

    (console.folder / "demo.yaml").unlink()
    page.context.set_offline(False)
    expect(warning).to_be_hidden()
    expect(text(page, "demo-overheating")).to_be_hidden()


def test_a_page_that_cannot_be_loaded_leaves_the_others_usable(folder_console, page, complaints):
    console = folder_console(PLANT)
    complaints.allow("KnowledgePage")
    page.route("**/assets/KnowledgePage-*.js", lambda route: route.abort())
    visit(page, console, "knowledge", "crashed", text(page, "This page could not be shown"))

    page.get_by_role("link", name="Streams").click()
    expect(text(page, "demo-pumps")).to_be_visible()


def test_the_licences_are_served_and_are_those_of_the_manual(folder_console):
    with DIRECT.open(f"{folder_console({}).origin}/licenses.txt") as answer:
        licences = dict(re.findall(r"^## (\S+) - \S+ \((.*)\)$", answer.read().decode(), re.MULTILINE))

    permissive = {"0BSD", "Apache-2.0", "BSD-3-Clause", "ISC", "MIT"}
    assert {name: licence.split()[0] for name, licence in licences.items() if licence not in permissive} == {
        "@fontsource-variable/ibm-plex-sans": "OFL-1.1",
        "@fontsource-variable/jetbrains-mono": "OFL-1.1",
        "elkjs": "EPL-2.0",
    }
