"""The bytes that a pipeline's own topics take on the broker's disk, with the optimiser and without."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

import yaml

from support.commands import Document
from support.manifests import pipeline, read, step, stream

from .broker import Broker
from .feeds import START
from .processes import Failure, Processes, output_of
from .report import Target, print_table
from .rig import PROMPT, Topics
from .stages import binary, plan

DEVICES, PARTITIONS = 100, 2
FIELDS = [
    {"name": "device", "type": "string"},
    {"name": "time", "type": "timestamp", "encoding": "epochSeconds"},
    {"name": "value", "type": "float"},
    {"name": "trace", "type": "string"},
]


def _peaks(name: str, source: str) -> Document:
    return step(name, "window-aggregate", source, fields=["value"], functions=["max"], window="10s")


# The steps between the stream `input` and the publisher. A tenth of the values are above 90.
CASES: dict[str, list[Document]] = {
    "a window's `where`": [_peaks("peaks", "input") | {"where": "value > 90.0"}],
    "a filter behind a join": [
        {"name": "again", "stream": "input"},
        step("pairs", "join", "input", "again", within="500ms"),
        step("high", "filter", condition="left.value > 90.0 && right.value > 50.0"),
    ],
    "a field that only a filter reads": [
        step("traced", "text-filter", field="trace", operator="startsWith", value="t"),
        _peaks("peaks", "traced"),
    ],
    "two equal windows": [_peaks("one", "input"), _peaks("other", "input"), step("both", "union", "one", "other")],
}


@dataclass(frozen=True)
class Written:
    between_stages: int
    state: int


def _events(seconds: Sequence[int]) -> list[Document]:
    random = Random(1)
    return [
        {
            "device": f"device-{device}",
            "time": START + second,
            "value": round(random.uniform(0, 100), 2),
            "trace": f"t{random.getrandbits(128):032x}",
        }
        for second in seconds
        for device in range(DEVICES)
    ]


def _on_disk(broker: Broker, topics: set[str]) -> int:
    partitions = (
        each for each in (broker.processes.folder / "data").iterdir() if each.name.rpartition("-")[0] in topics
    )
    return sum(segment.stat().st_size for each in partitions for segment in each.glob("*.log"))


def _run(name: str, steps: list[Document], optimisation: str, seconds: int, broker: Broker, folder: Path) -> Written:
    """Raises `Failure` unless the stages give what `penstock run` does without the optimiser."""
    with Topics(broker, name, PARTITIONS) as topics, Processes("Penstock", folder / name) as engine:

        def manifest(optimisation: str) -> str:
            source = stream("input", key=["device"], fields=FIELDS, time=PROMPT, grounding={"topic": topics.input})
            publisher = step("results", "kafka-publisher", topic=topics.output)
            main = pipeline(read("input"), *steps, publisher, name=name, optimisation=optimisation)
            return yaml.safe_dump_all([source, main])

        events, plain, file = _events(range(seconds)), engine.folder / "plain.yaml", engine.folder / "input.jsonl"
        plain.write_text(manifest("none"))
        file.write_text("".join(f"{json.dumps(event)}\n" for event in events))
        due = output_of([binary("penstock"), "run", plain, f"--input=input={file}"]).encode().splitlines()

        # A last round, which meets no condition, closes the windows.
        events += [event | {"value": 0} for event in _events([seconds + 60])]
        topics.send([(event["device"].encode(), json.dumps(event).encode()) for event in events])
        stages = plan(manifest(optimisation), {topics.input: PARTITIONS}, broker)
        for stage in stages:
            stage.start(engine)
        if sorted(topics.take(len(due), engine)) != sorted(due):
            raise Failure(f"{name} does not give the results of `penstock run`")
    outputs = {each["grounding"]["topic"] for stage in stages for each in stage.invocation["outputs"]}
    states = {each["state"]["topic"] for stage in stages for each in stage.invocation["steps"] if "state" in each}
    return Written(_on_disk(broker, outputs - {topics.output}), _on_disk(broker, states))


def _both(case: str, seconds: int, broker: Broker, folder: Path) -> list[Written]:
    number = list(CASES).index(case)
    return [_run(f"{way}-{number}", CASES[case], way, seconds, broker, folder) for way in ("none", "auto")]


def check(broker: Broker, folder: Path) -> None:
    plain, optimised = _both("a filter behind a join", 30, broker, folder)
    if optimised.between_stages >= plain.between_stages:
        raise Failure(f"the optimiser saved nothing: {optimised} against {plain}")


def measure(broker: Broker, folder: Path, seconds: int = 1000) -> list[Target]:
    """One run is enough, since the sizes hardly vary."""
    rows, targets = [], []
    for case in CASES:
        plain, optimised = _both(case, seconds, broker, folder)
        share = optimised.between_stages / plain.between_stages
        sizes = [f"{size / 1000:,.0f}" for size in (plain.between_stages, optimised.between_stages)]
        states = [f"{size / 1000:,.0f}" for size in (plain.state, optimised.state)]
        rows.append([case, *sizes, f"{1 - share:.0%}", *states])
        targets.append(Target(f"optimiser: bytes between stages with {case}, against none", share, max=0.6))
    header = ["kB between stages, `none`", "`auto`", "saved", "kB of state, `none`", "`auto`"]
    print_table([f"{seconds * DEVICES:,} events", *header], rows)
    return targets
