"""The description editor: streams from samples, new elements and their projects, and imports."""

import base64
import io
import json
import os
import re
import subprocess
import tarfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import yaml
from playwright.sync_api import expect

from servers.process import HOST, Server, free_port
from suites.console.browsing import check_axe
from suites.console.consoles import Console, forwarding, token
from suites.console.visitors import Visitor
from support.commands import run
from support.installation import CHART
from support.waiting import PATIENCE

CHECKOUT = Path(__file__).parents[3].resolve()

# As a German Excel saves it: Windows-1252, semicolons, decimal commas, a title and a row of totals.
EXPORT = "\r\n".join(
    ["Prüfstand 2;;;", "Zeit;pump_id;Öl [°C];druck"]
    + [f"05.03.2024 10:00:{second:02};p{second % 2};{60 + second},5;{2 + second % 3},25" for second in range(12)]
    + ["Summe;;792,0;39,0", ""]
).encode("cp1252")

PUMP = """\
# Hall 2 keeps this up to date.
apiVersion: penstock.dev/v1alpha1
kind: EventStream
metadata:
  name: pump
  labels: {hall: "2"}
spec:
  fields:
    - {name: at, type: timestamp}
    - name: heat   # at the bearing
      type: float
      unit: °C
      since: 2024-01-01T00:00:00Z
      was: {name: temp, unit: °F}
  topics: {retention: 3d}
  adapter: {element: simulator, with: {seed: 7}}
"""
HOT = """\
apiVersion: penstock.dev/v1alpha1
kind: Pipeline
metadata: {name: hot}
spec:
  steps:
    - {name: readings, stream: pump}
    - {name: above, element: numeric-filter, with: {field: heat, operator: ">", value: 80 °C}}
    - {name: out, element: log}
"""
AUDIT = """@prefix epa: <https://penstock.dev/ns/epa#> .
[] a epa:SemanticEventConsumer ; epa:name 'audit' ; epa:requiresStream [epa:name 'in'] .
"""


def choose(page, label, option, within=None):
    (within or page).get_by_role("button", name=re.compile(f"{label}$")).click()
    page.get_by_role("option", name=option).first.click()


def pick(page, within, label, typed, option):
    within.get_by_role("combobox", name=label, exact=True).fill(typed)
    page.get_by_role("option", name=option).first.click()


def field(page, name):
    return page.get_by_role("group", name=f"Field {name}", exact=True)


def upload(page, button, name, content):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name=button).click()
    chooser.value.set_files({"name": name, "mimeType": "application/octet-stream", "buffer": content})


def save(page, verb="Save"):
    page.get_by_role("button", name=f"{verb}…").click()
    page.get_by_role("dialog").get_by_role("button", name=verb, exact=True).click()


def as_file(name, content):
    return {"kind": "file", "name": name, "base64": base64.b64encode(content).decode()}


@contextmanager
def describing():
    """A web server with a description. Gives its origin, and the paths that it is asked for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            body = (AUDIT + ("#" * (1 << 20) if self.path.endswith("large") else "")).encode()
            self.send_response(302 if self.path.endswith("moved") else 200)
            self.send_header("Location", "/private/audit")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    with ThreadingHTTPServer((HOST, 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://{HOST}:{server.server_port}", asked
        finally:
            server.shutdown()


def test_a_spreadsheet_becomes_a_stream_and_stays_as_its_sample(page, folder_console):
    console = folder_console({})
    page.goto(console.url("describe/stream"))
    check_axe(page, "describe-start")
    upload(page, "Choose a file", "Pumpen Halle 2.csv", EXPORT)
    expect(field(page, "Öl")).to_contain_text("from 60.5 to 71.5")
    expect(page.get_by_role("checkbox", name="pump_id")).to_be_checked()

    pressure = field(page, "druck")
    pick(page, pressure, "Meaning", "pressure", re.compile("^Pressure"))
    pressure.get_by_role("combobox", name="Unit", exact=True).fill("barr")
    expect(pressure).to_contain_text(re.compile("did you mean"))
    pick(page, pressure, "Unit", "bar", re.compile("^bar"))
    pressure.get_by_role("button", name="Range and quality").click()
    pressure.get_by_label("Highest value").press_sequentially("3.5")
    pressure.get_by_role("textbox", name="Accuracy").fill("0.1")
    expect(page.get_by_text("Out of range: 4 events.")).to_be_visible()
    field(page, "pump_id").get_by_label("Name").fill("Pump ID")
    expect(page.get_by_role("table", name="Events that were read")).to_contain_text("Pump ID")
    page.get_by_label("Topic", exact=True).fill("hall2.pumps")
    page.get_by_role("heading", level=1).scroll_into_view_if_needed()
    check_axe(page, "describe-stream")
    with page.expect_response(re.compile("describe/samples/pumpen-halle-2")):
        save(page)

    spec = yaml.safe_load((console.folder / "pumpen-halle-2.yaml").read_text())["spec"]
    assert (spec["key"], spec["time"], spec["quality"]) == (["Pump ID"], {"field": "Zeit"}, {"frequency": "30 /min"})
    assert spec["grounding"] == {"topic": "hall2.pumps"}
    assert spec["fields"][2:] == [
        {"name": "Öl", "type": "float", "unit": "°C"},
        {"name": "druck", "type": "float", "means": "quantitykind:Pressure", "unit": "bar"}
        | {"range": {"max": 3.5}, "quality": {"accuracy": "0.1 bar"}},
    ]
    assert (console.folder / "pumpen-halle-2.csv").read_bytes() == EXPORT


def test_an_edit_loses_nothing_and_names_the_pipelines_that_it_would_break(page, folder_console):
    sample = "at,heat,flow\n2024-03-05T10:00:00Z,70,1.5\n2024-03-05T10:00:01Z,broken,2.5\n"
    console = folder_console({"pump.yaml": PUMP, "hot.yaml": HOT, "samples/pump.csv": sample})
    page.goto(console.url("describe/stream/pump"))
    expect(page.get_by_role("table", name="Refused events")).to_contain_text("broken")
    expect(page.get_by_text("The sample has 1 more field")).to_be_visible()
    pick(page, field(page, "heat"), "Unit", "bar", re.compile("^bar"))
    expect(field(page, "heat").get_by_role("combobox", name="Unit", exact=True)).to_have_value("bar")
    expect(page.get_by_text("The description is valid")).to_be_hidden()
    field(page, "heat").get_by_role("combobox", name="Unit", exact=True).fill("K")
    field(page, "heat").get_by_label("Name").fill("warmth")
    expect(page.get_by_text("The pipeline hot would break")).to_be_visible()
    check_axe(page, "describe-edit")

    field(page, "warmth").get_by_label("Name").fill("heat")
    page.get_by_role("navigation", name="Sections").get_by_role("link", name="Elements").click()
    page.get_by_role("dialog", name="Leave without saving?").get_by_role("button", name="Cancel").click()
    assert not page.evaluate("dispatchEvent(new Event('beforeunload', {cancelable: true}))"), "a reload must ask too"
    save(page)
    expect(page).to_have_url(console.url("streams/pump"))
    assert (console.folder / "pump.yaml").read_text() == PUMP.replace("unit: °C", "unit: K")


@pytest.mark.full
def test_a_sample_that_can_be_read_in_two_ways_asks_which(page, folder_console):
    console = folder_console({})
    page.goto(console.url("describe/stream"))
    page.get_by_role("tab", name="Paste").click()
    page.get_by_role("textbox", name="Events").fill("tank;level\na;1,234\nb;2,345\n")
    page.get_by_role("button", name="Use these events").click()
    expect(page.get_by_role("alert")).to_contain_text("“Decimal sign”")
    check_axe(page, "describe-ambiguous")
    choose(page, "Decimal sign", "Comma")
    expect(page.get_by_role("table", name="Events that were read")).to_contain_text("2.345")

    page.get_by_role("radio", name="A device, server or file").click()
    choose(page, "Adapter", "Simulator")
    page.get_by_role("textbox", name="Seed").fill("3")
    page.get_by_label("Stream's name").fill("tanks")
    save(page)
    expect(page).to_have_url(console.url("streams/tanks"))
    spec = yaml.safe_load((console.folder / "tanks.yaml").read_text())["spec"]
    assert (spec["adapter"], "grounding" in spec) == ({"element": "simulator", "with": {"seed": 3}}, False)


def test_only_samples_are_read_and_replaced(folder_console, tmp_path):
    manifest = json.dumps(yaml.safe_load(PUMP), default=str)
    console = folder_console({"pump.json": manifest, "old/tank.csv": "level\n1\n", "notes.txt": "private"})
    (tmp_path / "outside.csv").write_text("private")
    (console.folder / "link.csv").symlink_to(tmp_path / "outside.csv")
    assert console.ask("GET", "describe/samples") == (200, [{"path": "old/tank.csv", "stream": "tank"}])
    for path in ["notes.txt", "pump.json", "link.csv", tmp_path / "outside.csv", "old/../link.csv"]:
        assert console.ask("GET", f"describe/sample?path={path}")[0] == 404
    for target in ["pump?ending=json&replace=true", "tank?ending=json", "tank?ending=yaml", "..%2Ftank?ending=csv"]:
        assert console.ask("PUT", f"describe/samples/{target}", {"level": 2})[0] == 422
    assert console.ask("PUT", "describe/samples/tank?ending=json&replace=true", {"level": 2})[0] == 204
    assert [file.name for file in (console.folder / "old").iterdir()] == ["tank.json"]
    assert (console.folder / "pump.json").read_text() == manifest
    for name, content, words in [("a.xlsx", b"PK\3\4\0\0", "CSV"), ("a.csv", b"", "no"), ("a.txt", b"1", "“Format”")]:
        status, answer = console.ask("POST", "describe/infer", as_file(name, content))
        assert (status, words in answer["message"]) == (422, True), answer


def test_reading_a_sample_contacts_no_registry(folder_console):
    console = folder_console({})
    with describing() as (origin, asked):
        grounding = {"topic": "tank", "format": "avro", "registry": {"url": origin}}
        spec = {"fields": [{"name": "level", "type": "integer"}], "grounding": grounding}
        stream = json.dumps(yaml.safe_load(PUMP) | {"spec": spec})
        message = json.dumps({"payloadBase64": base64.b64encode(bytes([0, 0, 0, 0, 1, 2])).decode()})
        recent = {"kind": "recent", "name": "recent.jsonl", "text": message, "messages": True}
        status, answer = console.ask("POST", "describe/decode", {"yaml": stream, "sample": recent})
        assert (status, "schema registry" in answer["message"]) == (422, True)
        _, answer = console.ask("POST", "describe/decode", {"yaml": stream, "sample": as_file("a.csv", b"level\n1")})
        assert (answer["events"], asked) == ([{"level": 1}], [])


def test_a_new_element_is_described_by_forms_and_its_projects_are_those_of_the_command(page, folder_console, tmp_path):
    console = folder_console({})
    page.goto(console.url("describe/element"))
    page.get_by_label("Element's name").fill("headroom")
    page.get_by_label("Title").fill("Headroom")
    needed = page.get_by_role("group", name="needed field value")
    pick(page, needed, "Meaning", "temperature", re.compile("^Temperature"))
    page.get_by_role("button", name="Add a setting").click()
    choose(page, "In the unit of", "value")
    choose(page, "Gives", "The event, with more fields")
    expect(page.get_by_role("status").filter(has_text="needs fields")).to_be_visible()
    page.get_by_role("button", name="Add a field", exact=True).click()
    page.get_by_text("It remembers something").click()
    expect(page.get_by_text("The description is valid")).to_be_visible()
    page.get_by_role("heading", level=1).scroll_into_view_if_needed()
    check_axe(page, "describe-element")

    page.get_by_role("button", name="Download a project…").click()
    page.get_by_label("Folder with Penstock's sources").fill(str(CHECKOUT))
    archives = {}
    for sdk in ["rust", "python", "flink"]:
        page.get_by_role("radio", name=sdk).click()
        with page.expect_download() as download:
            page.get_by_role("button", name="Download headroom.tar.gz").click()
        archives[sdk] = download.value.path().read_bytes()
    page.keyboard.press("Escape")
    save(page)
    expect(page.get_by_text("A field: number, meaning temperature")).to_be_visible()
    check_axe(page, "elements")

    for sdk, content in archives.items():
        (folder := tmp_path / sdk).mkdir()
        flags = [f"--runtime={sdk}", f"--sdk={CHECKOUT}", f"--from={console.folder}/headroom.yaml"]
        subprocess.run([os.environ["PENSTOCK"], "element", "new", "headroom", *flags], cwd=folder, check=True)
        made = {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}
        with tarfile.open(fileobj=io.BytesIO(content)) as archive:
            assert {it.name: archive.extractfile(it).read() for it in archive} == made


def test_an_element_is_imported_from_a_host_and_shown_before_it_is_saved(page, folder_console, running, tmp_path):
    console, port = folder_console({}), free_port()
    (secret := tmp_path / "token").write_text(os.urandom(16).hex())
    command = [Path(os.environ["PENSTOCK_BIN"], "examples/spike"), "host", f"--listen={HOST}:{port}"]
    command += [f"--token-file={secret}", f"--kafka={HOST}:{free_port()}"]
    running.enter_context(Server(command, tmp_path, port, {})).start()
    url = f"http://{HOST}:{port}/spike"

    page.goto(console.url("elements"))
    page.get_by_role("button", name="Import…").click()
    page.get_by_label("URL").fill(url)
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("enter it as “Token”")
    check_axe(page, "import-refused")
    page.get_by_label("Token", exact=True).fill(secret.read_text())
    page.get_by_label("Secret with the token").fill("partner/token")
    page.get_by_role("button", name="Show it").click()
    expect(page.get_by_text(f"Runs at {url}")).to_be_visible()
    check_axe(page, "import-shown")
    assert not list(console.folder.iterdir())
    page.get_by_role("button", name="Save spike…").click()
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("Imported", exact=True)).to_be_visible()

    flags = [f"--token-file={secret}", "--token-secret=partner/token"]
    by_command = run(os.environ["PENSTOCK"], "element", "import", url, *flags)
    assert yaml.safe_load((console.folder / "spike.yaml").read_text()) == yaml.safe_load(by_command)


def test_the_charts_console_fetches_nothing_but_takes_a_file(page, chart_console, namespace):
    with describing() as (origin, asked):
        chart_console.log_in(page, token(namespace, "viewer"), then="elements")
        page.get_by_role("button", name="Import…").click()
        page.get_by_label("URL").fill(f"{origin}/audit")
        page.get_by_role("button", name="Show it").click()
        expect(page.get_by_role("alert")).to_contain_text("may not fetch from that address")
        upload(page, "Choose the description as a file", "audit.ttl", AUDIT.encode())
        page.get_by_role("button", name="Show it").click()
        expect(page.get_by_text(f"Runs at {origin}/audit")).to_be_visible()
        assert asked == []


@pytest.mark.full
def test_a_shared_console_fetches_only_below_the_charts_prefixes(namespace, running):
    origin, asked = running.enter_context(describing())
    values = {"console": {"enabled": True, "watchers": False, "importFrom": [f"{origin}/public"]}}
    parts = [f"--show-only=templates/{name}.yaml" for name in ("console-rbac", "console")]
    flags = [f"--namespace={namespace.name}", "--values=-", *parts]
    namespace.apply(run("helm", "template", "penstock", CHART, *flags, stdin=yaml.safe_dump(values)))
    namespace.kubectl("rollout", "status", "deployment/penstock-console", f"--timeout={PATIENCE}s")
    console = Console(running.enter_context(forwarding(namespace)), namespace.name)
    viewer, nobody = Visitor(console, token(namespace, "viewer")), Visitor(console, token(namespace))

    def importing(path, visitor=viewer):
        status, answer = visitor.ask("POST", "describe/import", {"url": origin + path})
        return status, json.dumps(answer)

    assert importing("/public/audit", nobody)[0] == 403
    assert [importing(path)[0] for path in ["/private/audit", "/public/../private/audit", "/publicity"]] == [403] * 3
    assert importing("/public/audit")[0] == 200
    assert "no redirect is followed" in importing("/public/moved")[1]
    assert "larger than 1 MiB" in importing("/public/large")[1]
    assert asked == ["/public/audit", "/public/moved", "/public/large"]

    # Its own machine's files are none of a user's business.
    element = json.loads(importing("/public/audit")[1])["items"][0]["yaml"]
    scaffold = viewer.open("POST", "describe/scaffold", {"yaml": element, "sdk": "rust", "checkout": "/home/ada/p"})
    with scaffold, tarfile.open(fileobj=io.BytesIO(scaffold.read())) as archive:
        assert b"/home/ada/p/element-images/rust" in archive.extractfile("audit/Cargo.toml").read()


@pytest.mark.full
def test_a_stream_is_described_from_the_recent_events_of_its_topic(page, cluster_console, namespace, kafka):
    topic = kafka.create_topic(namespace.topic("tanks"))
    batches = [[{"ts": 1709632800000 + 1000 * (2 * n + at), "level_cm": 40.5 + n} for at in (0, 1)] for n in range(10)]
    kafka.produce(topic, batches)
    page.goto(cluster_console.url("describe/stream"))
    page.get_by_role("tab", name="Recent events").click()
    page.get_by_label("Stream's name").fill("tanks")
    page.get_by_label("Topic", exact=True).fill(topic)
    check_axe(page, "describe-connect")
    page.get_by_role("button", name="Create it and look…").click()
    page.get_by_role("dialog").get_by_role("button", name="Apply", exact=True).click()
    expect(page.get_by_text("It reads the sample's 20 events.")).to_be_visible(timeout=1000 * PATIENCE)
    save(page, "Apply")
    expect(page).to_have_url(cluster_console.url("streams/tanks"))

    spec = namespace.get("eventstream", "tanks")["spec"]
    assert spec["fields"] == [
        {"name": "ts", "type": "timestamp", "encoding": "epochMillis"},
        {"name": "level_cm", "type": "float", "unit": "cm"},
    ]
    assert (spec["message"], spec["grounding"]) == ({"events": "payload"}, {"topic": topic})
