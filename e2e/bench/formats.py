"""Events per CPU-second of a stage that reads each format, and of one that writes it, against JSON."""

import json
from collections.abc import Sequence
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path
from statistics import median

import yaml

from support.manifests import pipeline, read, step, stream

from .broker import Broker
from .feeds import Record, sensors
from .jobs import FILTER
from .processes import Failure, Processes
from .report import Target, print_table, spread
from .rig import Topics
from .stages import plan

FORMATS = ["json", "csv", "xml", "avro", "protobuf", "thrift", "thrift-compact", "cbor", "msgpack", "jsonld", "turtle"]


class Converter:
    """A stage that only publishes what it reads, in another format."""

    def __init__(self, source: str, formats: tuple[str, str], topics: Topics, folder: Path, cleanup: ExitStack) -> None:
        self.topics, self.rates = topics, list[float]()
        self.engine = cleanup.enter_context(Processes("Penstock", folder / topics.name))
        fields = next(yaml.safe_load_all(FILTER.manifest))["spec"]["fields"]
        publisher = step("results", "kafka-publisher", topic=topics.output, format=formats[1])
        documents = [
            stream("input", fields=fields, grounding={"format": formats[0], "topic": source}),
            pipeline(read("input"), publisher, name=topics.name),
        ]
        [stage] = plan(yaml.safe_dump_all(documents), {source: 1}, topics.broker)
        stage.start(self.engine)


class RoundTrip:
    """JSON is written in a format, and that is read and written as JSON again."""

    def __init__(self, format: str, broker: Broker, folder: Path, cleanup: ExitStack) -> None:
        self.format = format
        first, second = (cleanup.enter_context(Topics(broker, f"{way}-{format}")) for way in ("writing", "reading"))
        self.writing = Converter(first.input, ("json", format), first, folder, cleanup)
        self.reading = Converter(first.output, (format, "json"), second, folder, cleanup)

    def check(self, records: Sequence[Record]) -> int:
        """Raises `Failure` unless the records come back as they were sent. Returns the mean size in between."""
        self.writing.topics.send(records)
        sizes, back = (each.topics.take(len(records), each.engine) for each in (self.writing, self.reading))
        for each in (self.writing, self.reading):
            each.topics.stop_reading()
        for (_, sent), got in zip(records, back, strict=True):
            if json.loads(sent) != json.loads(got):
                raise Failure(f"{self.format} made {got!r} of {sent!r}")
        return sum(map(len, sizes)) // len(sizes)

    def run(self, records: Sequence[Record]) -> None:
        both, topics = (self.writing, self.reading), self.writing.topics
        topics.broker.stage(topics.input, records)
        starts = [(each.engine.cpu_seconds(), each.topics.written() + len(records)) for each in both]
        topics.broker.release()
        for each, (cpu, due) in zip(both, starts, strict=True):
            _wait_for_results(each, due)
            each.rates.append(len(records) / (each.engine.cpu_seconds() - cpu))
        self.reading.engine.wait_until_idle()


def _wait_for_results(converter: Converter, due: int) -> None:
    converter.engine.wait_until("its results", lambda: converter.topics.written() >= due)


def _trip(format: str, runs: int, events: int, broker: Broker, folder: Path) -> tuple[RoundTrip, int]:
    records = list(islice(chain.from_iterable(second.inputs[0] for second in sensors()), events))
    with ExitStack() as cleanup:
        trip = RoundTrip(format, broker, folder, cleanup)
        size = trip.check(records[: events // 10])
        for _ in range(runs):
            trip.run(records)
    return trip, size


def check(broker: Broker, folder: Path) -> None:
    """One format shows that the measure works. The suite `connectors` tests them all."""
    _trip("protobuf", 1, 1000, broker, folder)


def measure(runs: int, broker: Broker, folder: Path, events: int = 100_000) -> list[Target]:
    """Has no target: a format is chosen by what the other end speaks."""
    results = [_trip(format, runs, events, broker, folder) for format in FORMATS]

    def cells(ours: Converter, of_json: Converter) -> list[str]:
        return [spread(ours.rates), f"{median(ours.rates) / median(of_json.rates):.2f}"]

    plain, _ = results[0]
    rows = [
        [trip.format, str(size), *cells(trip.reading, plain.reading), *cells(trip.writing, plain.writing)]
        for trip, size in results
    ]
    print_table(["format", "bytes", "read per CPU-second", "to JSON's", "written per CPU-second", "to JSON's"], rows)
    return []
