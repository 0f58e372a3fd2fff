"""What the tests of adapters share."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from support.commands import Document
from support.kafka import Kafka
from support.manifests import resource
from support.namespace import Namespace
from support.waiting import wait_for

PENSTOCK = Path(os.environ["PENSTOCK_BIN"], "penstock")
TIME: Document = {"name": "time", "type": "timestamp", "encoding": "epochSeconds"}


def fed(element: str, fields: list[Document], parameters: Document, **spec: object) -> Document:
    return resource("EventStream", "readings", fields=fields, adapter={"element": element, "with": parameters}, **spec)


def optional(name: str, kind: str, **more: object) -> Document:
    return {"name": name, "type": kind, "optional": True, **more}


class Fed:
    """The stream `readings` on the cluster."""

    def __init__(self, namespace: Namespace, kafka: Kafka, *manifests: Document) -> None:
        self.namespace, self.kafka = namespace, kafka
        self.topic = f"penstock.{namespace.name}.readings.stream"
        namespace.apply(*manifests)

    def landed(self, at_least: int = 0) -> list[Any]:
        return self.kafka.events(self.topic, at_least)

    def wait_latest(self, what: str, holds: Callable[[Any], bool]) -> Any:
        return wait_for(what, lambda: (events := self.landed(1)) and holds(events[-1]) and events[-1])

    def wait_healthy(self) -> Document:
        return self.namespace.wait_condition("eventstream", "readings", "Healthy")

    def wait_outage(self, *sayings: str) -> None:
        def probe() -> bool:
            found = self.namespace.wait_condition("eventstream", "readings", "Healthy", "False", "ServerUnavailable")
            (message,) = (entry["message"] for entry in found["status"]["conditions"] if entry["type"] == "Healthy")
            assert all(saying in message for saying in sayings), message
            return True

        wait_for(f"Healthy to say {sayings}", probe)

    def all_that_shows(self) -> str:
        """Wherever a secret must not be."""
        logs = [pod.logs() for pod in self.namespace.pods()]
        resources = self.namespace.kubectl("get", "eventstreams,configmaps,events", "--output=json")
        records = [repr((record.key(), record.headers())) for record in self.kafka.records(self.topic)]
        return json.dumps([*logs, resources, *records])
