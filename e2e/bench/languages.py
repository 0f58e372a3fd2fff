"""Events per CPU-second of patterns, queries and SPARQL agents, by whole runs of `penstock run` on files."""

import resource
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from statistics import median

import yaml

from support.commands import Document
from support.manifests import pipeline, read, step, stream

from .feeds import Second, exchanges, readings
from .processes import Failure, output_of
from .report import Target, print_table, spread
from .results import check_agreement
from .rig import FLEET
from .stages import binary

QUERY = """
SELECT device, AVG(value) AS value_avg, MAX(value) AS value_max FROM readings WHERE value > 10
GROUP BY device, TUMBLE(10s) HAVING AVG(value) > 55
"""
BY_HAND = [
    step("summary", "window-aggregate", fields=["value"], functions=["avg", "max"], window="10s")
    | {"where": "value > 10.0"},
    step("high", "filter", condition="value_avg > 55.0"),
    step("brief", "project", fields=["device", "value_avg", "value_max"]),
]


def _reading(*steps: Document) -> Document:
    return pipeline(read(), *steps, step("results", "log"))


def _pairing(element: str, *sources: str, **parameters: object) -> Document:
    pairs = step("pairs", element, *sources, within="500ms", **parameters)
    brief = step("brief", "project", fields=["first", "second"])
    return pipeline(read("commands"), read("replies"), pairs, brief, step("results", "log"))


def _answers() -> Document:
    """As `sequence` does: a reply serves all commands that wait, but not one of its own time."""
    parts = [{"event": "commands", "as": "first"}, {"event": "replies", "as": "second"}]
    return _pairing("pattern", "replies", "commands", match={"sequence": parts}, select="each")


def _jumps(window: str) -> Document:
    after = {"event": "readings", "as": "after", "where": "abs(value - before.value) > 99.0"}
    match = {"sequence": [{"event": "readings", "as": "before"}, after]}
    return _reading(step("jumps", "pattern", match=match, within=window))


def _means(window: str) -> Document:
    matcher = "SELECT (AVG(?value) AS ?mean) { ?reading field:value ?value } HAVING(AVG(?value) > 52)"
    outputs = [{"fields": [{"name": "mean", "type": "float"}]}]
    return _reading(step("means", "sparql-agent", matcher=matcher, window=window, outputs=outputs))


@dataclass(frozen=True)
class Pair:
    """Two pipelines on the same events."""

    names: tuple[str, str]
    pipelines: tuple[Document, Document]
    events: int
    """Of each stream. The first fifth fills the windows."""
    feed: Callable[[], Iterator[Second]] = partial(readings, 100)
    streams: Sequence[str] = ("readings",)
    must_agree: bool = True
    most_cost: float | None = None
    """The target: the first one's cost per event, over that of the second."""


PAIRS = [
    Pair(
        ("a `pattern` of two parts", "`sequence`"),
        (_answers(), _pairing("sequence", "commands", "replies")),
        100_000,
        exchanges,
        ("commands", "replies"),
    ),
    Pair(
        ("a query", "its steps, by hand"),
        (pipeline(step("results", "log"), query=QUERY), _reading(*BY_HAND)),
        500_000,
    ),
    Pair(
        ("a `sparql-agent` that filters", "`filter`"),
        (
            _reading(step("high", "sparql-agent", filter="?reading field:value ?value FILTER(?value > 90)")),
            _reading(step("high", "filter", condition="value > 90.0")),
        ),
        300_000,
    ),
    # The target of `sliding`. To try each held event, and not look it up, would cost nearly ten times as much.
    Pair(
        ("a `pattern` over 300 s", "over 30 s"),
        (_jumps("300s"), _jumps("30s")),
        200_000,
        must_agree=False,
        most_cost=1.5,
    ),
    # An aggregate takes one pass over the window.
    Pair(
        ("a SPARQL average over 300 s", "over 30 s"),
        (_means("300s"), _means("30s")),
        20_000,
        partial(readings, 10),
        must_agree=False,
        most_cost=12,
    ),
]


def _inputs(pair: Pair, events: int, folder: Path) -> list[str]:
    """Writes the first events of each stream, and returns the options that name their files."""
    options = []
    for number, name in enumerate(pair.streams):
        records = islice(chain.from_iterable(second.inputs[number] for second in pair.feed()), events)
        file = folder / f"{name}-{events}.jsonl"
        file.write_bytes(b"".join(value + b"\n" for _, value in records))
        options.append(f"--input={name}={file}")
    return options


def _children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _run(pair: Pair, inputs: Sequence[str], folder: Path) -> list[float]:
    """The CPU-seconds of each. Raises `Failure` unless both give results, no dead letter, and agree if they must."""
    manifest, letters = folder / "language.yaml", folder / "dead-letters.jsonl"
    seconds, results = [], {}
    for name, main in zip(pair.names, pair.pipelines, strict=True):
        manifest.write_text(yaml.safe_dump_all([*(stream(each, **FLEET) for each in pair.streams), main]))
        before = _children_cpu_seconds()
        printed = output_of([binary("penstock"), "run", manifest, f"--dead-letters={letters}", *inputs])
        seconds.append(_children_cpu_seconds() - before)
        results[name] = sorted(printed.encode().splitlines())
        if refused := letters.read_text():
            raise Failure(f"{name} made dead letters:\n{refused[:1000]}")
        if not printed:
            raise Failure(f"{name} gave no results")
    if pair.must_agree:
        check_agreement(results, len(results[pair.names[1]]))
    return seconds


def check(folder: Path) -> None:
    for pair in PAIRS:
        _run(pair, _inputs(pair, pair.events // 50, folder), folder)


def _rates(pair: Pair, runs: int, folder: Path) -> tuple[list[float], list[float]]:
    """A run on the first fifth is taken off each, and with it the cost of starting and of windows that still fill."""
    first = pair.events // 5
    part, whole = (_inputs(pair, events, folder) for events in (first, pair.events))
    events = (pair.events - first) * len(pair.streams)
    rates = list[float](), list[float]()
    for _ in range(runs):
        for each, short, long in zip(rates, _run(pair, part, folder), _run(pair, whole, folder), strict=True):
            each.append(events / (long - short))
    return rates


def measure(runs: int, folder: Path) -> list[Target]:
    rows, targets = [], []
    for pair in PAIRS:
        (name, other), (ours, theirs) = pair.names, _rates(pair, runs, folder)
        cost = median(theirs) / median(ours)
        rows.append([name, spread(ours), other, spread(theirs), f"{cost:.2f}"])
        if pair.most_cost:
            targets.append(Target(f"languages: cost per event of {name}, against {other}", cost, max=pair.most_cost))
    print_table(["penstock run", "events per CPU-second", "against", "events per CPU-second", "cost ratio"], rows)
    return targets
