"""Awkward events of a fleet, and what `penstock run` makes of them, to hold Flink against."""

import json
import os
import random
import shlex
from collections.abc import Iterable, Sequence
from pathlib import Path
from subprocess import CompletedProcess

import yaml

from support.commands import Document, attempt
from support.jvm import jvm_command
from support.manifests import START, TWO_DAYS, resource, step

PENSTOCK = Path(os.environ["PENSTOCK_BIN"], "penstock")
FUNCTIONS = ["count", "min", "max", "sum", "avg", "median", "stddev", "first", "last", "countDistinct", "percentile"]
FUNCTIONS += ["timeAvg", "delta", "rate"]


def fleet_stream(**time: str) -> Document:
    fields = [
        {"name": "at", "type": "timestamp", "encoding": "epochMicros"},
        {"name": "device", "type": "string"},
        {"name": "site", "type": "string"},
        {"name": "value", "type": "integer", "optional": True},
        {"name": "heat", "type": "float", "optional": True},
    ]
    grounding = {"protocol": "kafka", "format": "json", "topic": "readings"}
    time = {"idleAfter": "never"} | time
    return resource("EventStream", "readings", key=["device"], fields=fields, time=time, grounding=grounding)


def aggregate(name: str, kind: str, *sources: str, **parameters: object) -> Document:
    parameters = {"fields": ["value", "heat"], "functions": FUNCTIONS} | parameters
    return step(name, f"{kind}-aggregate", *sources, **parameters) | {"runtime": "flink"}


def awkward(count: int, devices: int = 6, seed: int = 1) -> list[Document]:
    """Out of order, some late, with nulls, gaps, equal times and sums that overflow. `d0` is five minutes slow."""
    dice = random.Random(seed)

    def event(number: int) -> Document:
        device = dice.randrange(devices)
        seconds = number / 10 + number // 700 * 90 - 300 * (device == 0) - dice.choice([0, 0, 0, 0.3, 0.8] * 9 + [40])
        value = dice.choices([dice.randrange(-9, 99), None, 2**63 - 1 - dice.randrange(5)], [200, 20, 1])[0]
        wild = dice.choice([-0.0, 1e-310, 1.7e308, dice.uniform(-1, 1) * 10.0 ** dice.randrange(-30, 30)])
        heat = dice.choices([round(dice.gauss(50, 40), 2), None, wild], [40, 4, 1])[0]
        at = START * 10**6 + round(seconds * 10**6) + dice.choice([0, 7])
        return {"at": at, "device": f"d{device}", "site": f"s{dice.randrange(2)}", "value": value, "heat": heat}

    return [event(number) for number in range(count)]


def last_events(devices: int) -> list[Document]:
    """They close each device's windows, and wait for ever themselves."""
    return [{"at": (START + TWO_DAYS) * 10**6, "device": f"d{number}", "site": "s0"} for number in range(devices)]


def try_locally(
    folder: Path, documents: Sequence[Document], events: Iterable[Document], *flags: str, on_flink: Iterable[str] = ()
) -> CompletedProcess[str]:
    (folder / "manifests.yaml").write_text(yaml.safe_dump_all(documents, sort_keys=False))
    elements = (f"--element={element}={shlex.join(jvm_command('flink'))}" for element in on_flink)
    name = documents[0]["metadata"]["name"]
    flags = (f"--input={name}=-", f"--dead-letters={folder / 'letters'}", *flags, *elements)
    return attempt(PENSTOCK, "run", folder / "manifests.yaml", *flags, stdin="\n".join(map(json.dumps, events)))


def run_locally(
    folder: Path, documents: Sequence[Document], events: Iterable[Document], *flags: str, on_flink: Iterable[str] = ()
) -> list[list[Document]]:
    """The results, and the dead letters."""
    done = try_locally(folder, documents, events, *flags, on_flink=on_flink)
    assert done.returncode == 0, done.stderr
    return [
        [json.loads(line) for line in text.splitlines()] for text in (done.stdout, (folder / "letters").read_text())
    ]


def gist(letters: Iterable[Document]) -> list[list[object]]:
    """Without where each came from, which differs between a file and a topic."""
    return [[letter[key] for key in ("step", "reason", "message", "original")] for letter in letters]
