"""What the tests of sinks and of lookups share."""

import json
import os
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from support.commands import Document, attempt
from support.deployed import Deployed
from support.manifests import pipeline, read, stream

TOKEN = "t0ken/only+for-this-test"
FIELDS = [
    {"name": "device", "type": "string"},
    {"name": "time", "type": "timestamp", "encoding": "epochMillis"},
    {"name": "value", "type": "float", "unit": "Cel"},
]
PUMPS = stream(key=["device"], fields=FIELDS)


def hot(device: str, value: float = 81.3, age: float = 0) -> Document:
    return {"device": device, "time": int((time.time() - age) * 1000), "value": value}


def secret(key: str) -> Document:
    return {"name": "access", "key": key}


def secrets(**entries: str) -> Document:
    return {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "access"}, "stringData": entries}


@dataclass(frozen=True)
class Outcome:
    succeeded: bool
    events: list[Any]
    letters: list[Any]
    errors: str

    def reasons(self) -> list[tuple[str, str]]:
        assert self.succeeded, self.errors
        return [(letter["original"]["device"], letter["reason"]) for letter in self.letters]


def run_live(
    folder: Path, steps: list[Document], events: list[Document], source: Document = PUMPS, **entries: str
) -> Outcome:
    """Runs the steps in `penstock run --live`, with these entries in the Secret. A claim is `claims/NAME`."""
    (folder / "secrets/access").mkdir(parents=True, exist_ok=True)
    for key, value in entries.items():
        (folder / "secrets/access" / key).write_text(f"{value}\n")
    manifests, readings, letters = folder / "main.yaml", folder / "readings.jsonl", folder / "letters.jsonl"
    manifests.write_text(yaml.safe_dump_all([source, pipeline(read(), *steps)], sort_keys=False))
    readings.write_text("".join(f"{json.dumps(event)}\n" for event in events))
    letters.write_text("")
    flags = ["--live", f"--secrets={folder / 'secrets'}", f"--input=readings={readings}", f"--dead-letters={letters}"]
    done = attempt(Path(os.environ["PENSTOCK_BIN"], "penstock"), "run", manifests, *flags, f"--volumes={folder}")
    printed, dead = ([json.loads(line) for line in text.splitlines()] for text in (done.stdout, letters.read_text()))
    return Outcome(done.returncode == 0, printed, dead, done.stderr)


def wait_outage(main: Deployed) -> str:
    """What `Healthy` says of it."""
    found = main.namespace.wait_condition("pipeline", main.name, "Healthy", "False", "ServerUnavailable")
    return str(next(entry["message"] for entry in found["status"]["conditions"] if entry["type"] == "Healthy"))


def all_that_shows(main: Deployed) -> str:
    """Wherever a secret must not be."""
    logs = [pod.logs() for pod in main.namespace.pods()]
    resources = main.namespace.kubectl("get", "pipelines,configmaps,events", "--output=json")
    return "\n".join([*logs, resources, json.dumps(main.dead_letters())])
