"""The knowledge editor: browsing, forms that leave small diffs, imports, and SPARQL within bounds."""

import difflib
from collections.abc import Callable
from pathlib import Path

import pytest
import yaml
from playwright.sync_api import Locator, Page, expect

from suites.console.browsing import check_axe
from suites.console.consoles import Console, token
from support.data import data_file
from support.namespace import Namespace

Start = Callable[..., Console]

GRAPH = """\
# Kept by the maintenance team.
apiVersion: penstock.dev/v1alpha1
kind: KnowledgeGraph
metadata: {name: plant}
spec:
  prefixes: {plant: "https://example.org/plant#"}
  turtle: |
    plant:Pump rdfs:subClassOf plant:Machine ; rdfs:comment "Moves a liquid." .
    plant:FeedPump rdfs:subClassOf plant:Pump .
    plant:feeds rdfs:domain plant:Pump ; rdfs:range plant:Machine .
    plant:pump2 a plant:Pump ;  # bought used
      plant:maxTemperature "70 Cel" ;
      rdfs:label "<b>Spare</b>" .
  instances:
    - id: plant:pump1
      type: plant:FeedPump
      label: Pump 1
      properties:
        plant:maxTemperature: 80 Cel  # from the data sheet
"""
PIPELINE = """\
apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata: {name: pump}
spec:
  observes: plant:pump1
  fields:
    - {name: at, type: timestamp}
    - {name: oil, type: float, unit: °F, means: plant:oilTemperature}
  grounding: {protocol: kafka, format: json, topic: pump}
---
apiVersion: penstock.dev/v1alpha1
kind: Pipeline
metadata: {name: overheating}
spec:
  suspend: true
  steps:
    - {name: readings, stream: pump}
    - name: hot
      element: observe
      with: {max: {knowledge: {instance: plant:pump1, property: plant:maxTemperature}}, for: 1min}
    - {name: alerts, element: kafka-publisher, with: {topic: alerts}}
"""
PLANT = {"graph.yaml": GRAPH, "pipeline.yaml": PIPELINE.replace("  suspend: true\n", "")}


def button(page: Page, name: str) -> Locator:
    return page.get_by_role("button", name=name, exact=True)


def pick(page: Page, label: str, text: str) -> None:
    page.get_by_role("combobox", name=label, exact=True).fill(text)
    page.get_by_role("option", name=text).first.click()


def save(page: Page, verb: str = "Save") -> None:
    expect(button(page, verb)).to_be_enabled()
    button(page, verb).click()
    expect(button(page, verb)).to_have_count(0)


def review_and_save(page: Page, verb: str = "Save") -> None:
    button(page, "Review and save…").click()
    save(page, verb)


def diff(console: Console) -> list[str]:
    assert console.folder
    lines = difflib.ndiff(GRAPH.splitlines(), (console.folder / "graph.yaml").read_text().splitlines())
    return [line for line in lines if line[0] in "+-"]


def test_a_limit_is_changed_in_one_line_after_hearing_what_that_does(folder_console: Start, page: Page) -> None:
    console = folder_console(PLANT)
    page.goto(console.url("knowledge"))
    expect(page.get_by_role("row", name="<b>Spare</b>")).to_be_visible()
    page.get_by_role("row", name="Pump 1").press("Enter")
    expect(page.get_by_role("cell", name="80 °C")).to_be_visible()
    expect(page.get_by_role("link", name="overheating")).to_be_visible()
    check_axe(page, "knowledge-instance")

    button(page, "Edit").click()
    limit = page.get_by_role("textbox", name="Max temperature")
    limit.fill("5 bar")
    button(page, "Review and save…").click()
    expect(page.get_by_text("overheating would break")).to_be_visible()
    check_axe(page, "knowledge-impact")
    button(page, "Cancel").click()
    limit.fill("185 °F")
    limit.press("Escape")
    check_axe(page, "knowledge-form")
    button(page, "Review and save…").click()
    expect(page.get_by_text("overheating would change")).to_be_visible()
    save(page)
    expect(page.get_by_role("cell", name="185 °F")).to_be_visible()
    assert diff(console) == [
        "-         plant:maxTemperature: 80 Cel  # from the data sheet",
        "+         plant:maxTemperature: 185 °F  # from the data sheet",
    ]


def test_facts_in_turtle_are_edited_and_removed_in_place(folder_console: Start, page: Page) -> None:
    console = folder_console(PLANT)
    page.goto(console.url("knowledge?term=plant:pump2"))
    button(page, "Edit").click()
    page.get_by_role("textbox", name="Max temperature").fill("75")
    pick(page, "Feeds", "Pump 1")
    review_and_save(page)
    expect(page.get_by_role("table", name="Facts").get_by_role("link", name="Pump 1")).to_be_visible()
    assert sorted(diff(console)) == [
        "+       plant:feeds plant:pump1 .",
        '+       plant:maxTemperature "75 Cel" ;',
        '+       rdfs:label "<b>Spare</b>" ;',
        '-       plant:maxTemperature "70 Cel" ;',
        '-       rdfs:label "<b>Spare</b>" .',
    ]

    button(page, "Remove").click()
    save(page)
    expect(page.get_by_role("row", name="Spare")).to_have_count(0)
    assert diff(console) == [f"- {line}" for line in GRAPH.splitlines()[10:13]]


@pytest.mark.full
def test_one_form_changes_two_graphs_and_adds_a_new_property(folder_console: Start, page: Page) -> None:
    tags = GRAPH.split("  prefixes")[0].replace("plant", "tags") + "  turtle: plant:pump1 plant:tag 'P-101' .\n"
    console = folder_console(PLANT | {"tags.yaml": tags})
    page.goto(console.url("knowledge?term=plant:pump1"))
    button(page, "Edit").click()
    page.get_by_role("textbox", name="Tag").fill("P-102")
    page.get_by_role("combobox", name="Add a fact").fill("Rated power")
    page.get_by_role("option", name="New property: Rated power").click()
    page.get_by_role("button", name="What kind of value").click()
    page.get_by_role("option", name="A quantity").click()
    expect(page.get_by_role("textbox", name="Rated power")).to_be_focused()
    page.keyboard.type("15 kW")
    button(page, "Review and save…").click()
    for graph in ["tags", "plant"]:
        page.get_by_role("dialog", name=f"Save {graph}").get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_role("cell", name="15 kW")).to_be_visible()
    expect(page.get_by_role("row", name="Tag P-102 tags")).to_be_visible()
    assert diff(console) == ["+         plant:ratedPower: 15 kW"]


def test_an_empty_namespace_gets_a_graph_a_class_a_property_and_an_instance(folder_console: Start, page: Page) -> None:
    console = folder_console({})
    page.goto(console.url("knowledge"))
    expect(page.get_by_text("Nothing is known here yet")).to_be_visible()
    check_axe(page, "knowledge-empty")
    button(page, "New").click()
    page.get_by_role("menuitem", name="New class").click()
    review_and_save(page)
    name = page.get_by_role("textbox", name="Name", exact=True)
    name.fill("Cold room")
    review_and_save(page)

    button(page, "Add a property").click()
    name.fill("Warmest")
    page.get_by_role("button", name="Its value is").click()
    page.get_by_role("option", name="A quantity").click()
    pick(page, "Usual unit", "°C")
    review_and_save(page)

    page.get_by_role("link", name="Cold room").click()
    button(page, "Add an instance").click()
    name.fill("Dairy")
    page.get_by_role("textbox", name="Warmest").fill("6")
    review_and_save(page)
    expect(page.get_by_role("cell", name="6 °C")).to_be_visible()
    spec = yaml.safe_load(console.ask("GET", "resources/KnowledgeGraph/plant")[1]["yaml"])["spec"]
    assert spec["instances"] == [
        {"id": "plant:dairy", "type": "plant:ColdRoom", "label": "Dairy", "properties": {"plant:warmest": "6 °C"}}
    ]
    assert 'plant:ColdRoom a owl:Class ;\n  rdfs:label "Cold room" .\n' in spec["turtle"]


def test_a_query_gives_a_table_to_download_or_an_error_at_its_place(folder_console: Start, page: Page) -> None:
    page.goto(folder_console(PLANT).url("knowledge?tab=query"))
    button(page, "Run").click()
    expect(page.get_by_role("row", name="pump oil plant:oilTemperature °F")).to_be_visible()
    check_axe(page, "knowledge-query")

    editor = page.get_by_role("textbox", name="Query")
    editor.fill("SELECT * {\n  ?thing plnt:feeds ?other }")
    editor.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("unknown prefix before line 2")
    check_axe(page, "knowledge-query-error")

    editor.fill("SELECT ?cell { VALUES ?cell { '=1+1' -2 'a,b' } }")
    button(page, "Run").click()
    with page.expect_download() as download:
        button(page, "Download").click()
    assert download.value.path().read_text().splitlines() == ["cell", "'=1+1", "-2", '"a,b"']


def test_a_bad_query_ends_only_its_own_process(folder_console: Start) -> None:
    console = folder_console(PLANT)
    doubling = " ".join(f"BIND(CONCAT({', '.join([f'?v{n}'] * 8)}) AS ?v{n + 1})" for n in range(14))
    for query, cause in [
        (f"ASK {{ BIND('many bytes' AS ?v0) {doubling} FILTER(STRLEN(?v14) > 0) }}", "MiB of memory"),
        ("ASK " + "{" * 200 + "}" * 200, "nests deeper"),
        (f"SELECT * {{ SERVICE <{console.origin}/> {{ ?s ?p ?o }} }}", "cannot call a SERVICE"),
        (f"LOAD <{console.origin}/>", "cannot read the query"),
    ]:
        assert cause in console.ask("POST", "knowledge/sparql", {"query": query})[1]["message"]
    assert console.ask("POST", "knowledge/sparql", {"query": "ASK { plant:pump1 ?p ?o }"})[1]["holds"]


@pytest.mark.full
def test_an_endless_query_is_ended(folder_console: Start) -> None:
    query = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }"
    _, answer = folder_console(PLANT).ask("POST", "knowledge/sparql", {"query": query})
    assert "took more than" in answer["message"]


@pytest.mark.full
def test_every_example_runs(folder_console: Start, page: Page) -> None:
    page.goto(folder_console(PLANT).url("knowledge?tab=query"))
    for place, rows in enumerate(["2 rows", "1 row", "0 rows", "2 rows", "0 rows"]):
        button(page, "Examples").click()
        page.get_by_role("menuitem").nth(place).click()
        button(page, "Run").click()
        expect(button(page, "Run")).to_be_visible()
        expect(page.get_by_text(rows, exact=True)).to_be_visible()


def choose_file(page: Page, file: Path) -> None:
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose a").click()
    chooser.value.set_files(file)


@pytest.mark.full
def test_brick_is_imported_browsed_and_extended(folder_console: Start, page: Page, tmp_path: Path) -> None:
    brick = data_file("vocab/brick.ttl.gz")
    console = folder_console(PLANT)
    page.goto(console.url("knowledge?tab=class"))
    button(page, "Import a vocabulary").click()
    (tmp_path / "notes.ttl").write_text("\n\nNo Turtle.")
    choose_file(page, tmp_path / "notes.ttl")
    expect(page.get_by_role("alert")).to_contain_text("line 3")
    choose_file(page, brick)
    expect(page.get_by_label("Prefix for https://brickschema.org/schema/Brick#")).to_have_value("brick")
    check_axe(page, "knowledge-import")
    review_and_save(page)

    page.get_by_role("searchbox", name="Search classes").fill("sensor")
    expect(page.get_by_role("treegrid").get_by_role("row")).to_have_count(101)
    page.get_by_role("row", name="Show more").click()
    expect(page.get_by_role("treegrid").get_by_role("row")).to_have_count(201)
    page.get_by_role("searchbox", name="Search classes").fill("chilled water pump")
    page.get_by_role("treegrid").get_by_role("row", name="Chilled Water Pump").first.click()
    expect(page.get_by_text("Imported from brick.ttl")).to_be_visible()
    expect(button(page, "Remove")).to_have_count(0)
    check_axe(page, "knowledge-imported")

    button(page, "Extend").click()
    pick(page, "Kind of", "Feed pump")
    review_and_save(page)
    assert diff(console) == ["+     brick:Chilled_Water_Pump rdfs:subClassOf plant:FeedPump ."]

    page.get_by_role("searchbox", name="Search classes").fill("")
    page.get_by_role("button", name="Our own").click()
    page.get_by_role("option", name="brick").click()
    for name in ["Entity", "Equipment"]:
        page.get_by_role("row", name=name, exact=True).first.press("ArrowRight")
    page.get_by_role("row", name="HVAC Equipment", exact=True).click()
    expect(page.get_by_role("link", name="Air Handling Unit")).to_be_visible()
    check_axe(page, "knowledge-hierarchy")

    page.get_by_role("tab", name="Graphs and prefixes").click()
    check_axe(page, "knowledge-graphs")
    button(page, "Delete brick").click()
    expect(page.get_by_text("The graph plant would break")).to_be_visible()
    button(page, "Delete").click()
    expect(page.get_by_text("Unreadable")).to_be_visible()
    check_axe(page, "knowledge-broken")
    assert console.ask("GET", "resources/ConfigMap") == (200, [])


@pytest.mark.full
def test_on_a_cluster_an_author_edits_and_a_viewer_only_looks(
    chart_console: Console, namespace: Namespace, new_page: Callable[..., Page]
) -> None:
    namespace.apply(*namespace.manifests(f"{GRAPH}---\n{PIPELINE}"))
    author, viewer = new_page(), new_page()
    chart_console.log_in(author, token(namespace, "author"), then="knowledge?term=plant:pump1")
    button(author, "Edit").click()
    author.get_by_role("textbox", name="Max temperature").fill("185 °F")
    review_and_save(author, "Apply")
    before, after = yaml.safe_load(GRAPH)["spec"], namespace.get("knowledgegraph", "plant")["spec"]
    before["instances"][0]["properties"]["plant:maxTemperature"] = "185 °F"
    assert after == before

    chart_console.log_in(viewer, token(namespace, "viewer"), then="knowledge?term=plant:pump1")
    expect(viewer.get_by_role("cell", name="185 °F")).to_be_visible()
    expect(button(viewer, "Edit")).to_have_count(0)
    viewer.get_by_role("tab", name="Query").click()
    button(viewer, "Run").click()
    expect(viewer.get_by_text("2 rows")).to_be_visible()


@pytest.mark.full
def test_on_a_cluster_an_import_reaches_the_operator(
    cluster_console: Console, chart_console: Console, namespace: Namespace, page: Page
) -> None:
    sosa = data_file("vocab/sosa.ttl")
    page.goto(cluster_console.url("knowledge"))
    button(page, "Import a vocabulary").click()
    choose_file(page, sosa)
    review_and_save(page, "Apply")
    namespace.kubectl("wait", "--for=condition=Ready", "knowledgegraph/sosa")
    assert namespace.get("knowledgegraph", "sosa")["status"]["triples"] > 300

    chart_console.log_in(page, token(namespace, "viewer"), then="knowledge")
    expect(page.get_by_text("The graph sosa cannot be read")).to_be_visible()
    expect(page.get_by_text("sosa-vocabulary")).not_to_contain_text("there is no ConfigMap")
