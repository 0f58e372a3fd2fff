"""Events per CPU-second of a filter in Python on NumPy arrays, against `numeric-filter`."""

import json
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from statistics import median

import yaml

from support.commands import Document
from support.manifests import pipeline, read, step, stream
from support.python import install_sdk, program

from .broker import Broker
from .feeds import Record, sensors
from .jobs import FILTER
from .processes import Failure, Processes, output_of
from .report import Target, print_table, spread
from .rig import Topics
from .stages import plan

FIELDS = next(yaml.safe_load_all(FILTER.manifest))["spec"]["fields"]
RUST = step("hot", "numeric-filter", field="temperature", operator=">", value="80 Cel")
PYTHON = step("hot", "above", field="temperature", limit="80 Cel")


class Filter:
    """A stage that reads JSON and filters it. Another publishes its results, since Python's image cannot."""

    def __init__(self, name: str, hot: Document, command: list[str], broker: Broker, folder: Path, cleanup: ExitStack):
        self.name, self.rates, self.rates_in_all = name, list[float](), list[float]()
        self.topics = topics = cleanup.enter_context(Topics(broker, f"filter-in-{name}"))
        self.filter, self.publisher = (
            cleanup.enter_context(Processes(f"the {part} for {name}", folder / f"{topics.name}-{part}"))
            for part in ("filter", "publisher")
        )
        documents = [
            *(yaml.safe_load_all(output_of([*command, "describe"])) if command else []),
            stream("input", fields=FIELDS, grounding={"topic": topics.input}),
            pipeline(
                read("input"),
                hot,
                step("results", "kafka-publisher", topic=topics.output),
                name=topics.name,
                fusion="none",
            ),
        ]
        filtering, publishing = plan(yaml.safe_dump_all(documents), {topics.input: 1}, broker)
        replace(filtering, command=command).start(self.filter)
        publishing.start(self.publisher)

    def run(self, records: Sequence[Record], due: int) -> list[bytes]:
        self.topics.broker.stage(self.topics.input, records)
        filtering, publishing, written = self.filter.cpu_seconds(), self.publisher.cpu_seconds(), self.topics.written()
        self.topics.broker.release()
        self.filter.wait_until("its results", lambda: self.topics.written() >= written + due)
        self.filter.wait_until_idle()
        filtering, publishing = self.filter.cpu_seconds() - filtering, self.publisher.cpu_seconds() - publishing
        self.rates.append(len(records) / filtering)
        self.rates_in_all.append(len(records) / (filtering + publishing))
        return self.topics.take(due, self.publisher)


def _contest(runs: int, events: int, broker: Broker, folder: Path) -> tuple[Filter, Filter]:
    """Raises `Failure` unless both keep the same events in every run."""
    records = list(islice(chain.from_iterable(second.inputs[0] for second in sensors()), events))
    due = sum(json.loads(value)["temperature"] > 176 for _, value in records)
    command = program(install_sdk(folder / "python-sdk"), "above")
    with ExitStack() as cleanup:
        rust = Filter("Rust", RUST, [], broker, folder, cleanup)
        python = Filter("Python", PYTHON, command, broker, folder, cleanup)
        for _ in range(runs):
            if rust.run(records, due) != python.run(records, due):
                raise Failure("the filters in Rust and in Python kept different events")
    return rust, python


def check(broker: Broker, folder: Path) -> None:
    _contest(1, 2000, broker, folder)


def measure(runs: int, broker: Broker, folder: Path, events: int = 300_000) -> list[Target]:
    """The first run, in which the processes start, does not count."""
    rust, python = _contest(1 + runs, events, broker, folder)
    rows = [[each.name, spread(each.rates[1:]), spread(each.rates_in_all[1:])] for each in (rust, python)]
    print_table(["filter in", "events per CPU-second", "with the publisher's stage"], rows)
    share = median(python.rates[1:]) / median(rust.rates[1:])
    return [Target("python: events per CPU-second of a batched filter, against Rust's", share, min=1 / 3)]
