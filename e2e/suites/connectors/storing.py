"""What the tests of the stores share: awkward events, and ways to run a step on the cluster and without it."""

from pathlib import Path

from servers.broker import PASSWORD
from suites.connectors.calling import Outcome, all_that_shows, run_live, secrets, wait_outage
from support.commands import Document
from support.deployed import Deployed
from support.kafka import Kafka
from support.manifests import READING_FIELDS, START, pipeline, read, step, stream
from support.namespace import Namespace
from support.waiting import wait_for

ODD_NAME = "a\"b'; drop --, =x"
ODD_TEXT = "=1+1,\"'); DROP TABLE x; --\\\nm v=1 1\\"
ODD_FIELDS: list[Document] = [
    *READING_FIELDS,
    {"name": "heat", "type": "float", "unit": "Cel", "means": "so:value", "description": "It's \\ hot."},
    {"name": "on", "type": "boolean"},
    {"name": ODD_NAME, "type": "string"},
    {"name": "at", "type": "object", "fields": [{"name": "lat", "type": "float"}]},
    {"name": "tags", "type": "list", "items": {"type": "string", "optional": True}},
    {
        "name": "parts",
        "type": "list",
        "items": {"type": "object", "fields": [{"name": "sizes", "type": "list", "items": {"type": "integer"}}]},
    },
]
ODD_FIELDS[3:] = [field | {"optional": True} for field in ODD_FIELDS[3:]]
ODD_EVENT: Document = {
    "device": "one",
    "time": START,
    "value": 2**63 - 1,
    "heat": 0.1,
    "on": True,
    ODD_NAME: ODD_TEXT,
    "at": {"lat": -1e-7},
    "tags": ["{a,b}", None, ""],
    "parts": [{"sizes": [1, 2]}, {"sizes": []}, {"sizes": [3]}],
}


def run_step(
    folder: Path, element: str, parameters: Document, events: list[Document], fields: list[Document] = ODD_FIELDS
) -> Outcome:
    steps = [step("it", element, **parameters), *([step("shown", "log")] if element == "sql-enrich" else [])]
    outcome = run_live(folder, steps, events, stream(fields=fields, key=["device"]), password=PASSWORD)
    assert PASSWORD not in f"{outcome.errors}{outcome.letters}"
    return outcome


class Storing(Deployed):
    """Readings on two partitions, and steps behind them."""

    def __init__(self, namespace: Namespace, kafka: Kafka, *steps: Document, **entries: str) -> None:
        namespace.apply(secrets(password=PASSWORD, **entries))
        documents = [stream(fields=ODD_FIELDS, key=["device"]), pipeline(read(), *steps, tasks=2)]
        super().__init__(namespace, kafka, documents, partitions=2)

    def feed(self, values: range) -> None:
        self.send({"device": f"d{value % 7}", "time": START + value, "value": value} for value in values)

    def wait_outage(self, saying: str) -> None:
        wait_for(f"an outage that says {saying}", lambda: saying in wait_outage(self))

    def assert_no_secret_shows(self) -> None:
        assert PASSWORD not in all_that_shows(self)
