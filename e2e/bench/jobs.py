"""The jobs. Penstock's side of each is manifests/NAME.yaml, and its twins are in peers/."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from . import feeds, taxis
from .feeds import MEMBERS, Record, Second

# Penstock holds back the newest events, to wait for stragglers. Their results are compared with the next batch.
HELD_BACK = 3


def manifest(name: str) -> str:
    return (Path(__file__).parent / "manifests" / f"{name}.yaml").read_text()


@dataclass(frozen=True)
class Job:
    name: str
    manifest: str
    """With $INPUT and $OUTPUT for its topics."""
    feed: Callable[[], Iterator[Second]]
    lead: float
    """The target: Penstock's events per CPU-second, over those of the better peer."""
    partitions: int = 2
    """Of each input topic."""
    tasks: int = 2
    """The partitions of the output topic, and of a repartition."""
    suffixes: tuple[str, ...] = ("",)
    """What each input topic's name adds to $INPUT."""
    time: bytes = rb'"time":(\d+)'
    """Finds a result's time, as text that sorts."""
    time_at: Callable[[int], bytes] = feeds.as_millis
    """The least time of the results that a second of the feed completes."""
    filling: int = 0
    """The events that it takes to fill its windows."""


FILTER = Job("filter", manifest("filter"), feeds.sensors, lead=2)
SLIDING = Job("sliding", manifest("sliding"), feeds.readings, lead=3, filling=(30 + HELD_BACK) * MEMBERS)
TUMBLING = Job(
    "tumbling",
    manifest("tumbling"),
    partial(feeds.readings, results_every=10),
    lead=3,
    partitions=1,
    time=rb'"windowEnd":(\d+)',
    time_at=lambda second: feeds.as_millis(second + 1),
)
SEQUENCE = Job(
    "sequence",
    manifest("sequence"),
    feeds.exchanges,
    lead=3,
    suffixes=(".first", ".second"),
    time=rb'"second":\{[^}]*?"time":(\d+)',
)
ROUTES = Job(
    "routes",
    manifest("routes"),
    taxis.trips,
    lead=3,
    partitions=1,
    tasks=1,
    time=rb'"time":"([^"]+)"',
    time_at=feeds.as_text,
)
PUMP = Job(
    "pump",
    manifest("pump"),
    feeds.pump,
    lead=1,
    partitions=1,
    tasks=1,
    time=rb'"datetime":"([^"]+)"',
    time_at=feeds.as_text,
)
JOBS = [FILTER, SLIDING, TUMBLING, SEQUENCE, ROUTES]


def _larger_sliding(name: str, members: int, window: int) -> Job:
    text = SLIDING.manifest.replace("name: sliding", f"name: {name}").replace("window: 30s", f"window: {window}s")
    feed = partial(feeds.readings, members)
    return replace(SLIDING, name=name, manifest=text, feed=feed, filling=(window + HELD_BACK) * members)


LARGER_SLIDING = {
    "ten times the members": _larger_sliding("sliding-members", 10 * MEMBERS, 30),
    "ten times the window": _larger_sliding("sliding-window", MEMBERS, 300),
}


@dataclass(frozen=True)
class Batch:
    """The input of one run."""

    inputs: list[list[Record]]
    results: int
    """How many its events complete."""
    horizon: bytes
    """The time from which results may still be held back."""
    due: int
    """How many results lie between the last batch's horizon and this one's."""

    @property
    def events(self) -> int:
        return sum(map(len, self.inputs))


def batches(job: Job, events: int) -> Iterator[Batch]:
    """Cuts the endless feed into batches of at least this many events. Each has results just before its horizon."""
    inputs: list[list[Record]] = [[] for _ in job.suffixes]
    held = deque([0] * HELD_BACK)
    results = due = 0
    for number, second in enumerate(job.feed(), 1):
        for records, more in zip(inputs, second.inputs, strict=True):
            records += more
        held.append(second.results)
        released = held.popleft()
        results += second.results
        due += released
        if released and sum(map(len, inputs)) >= events:
            yield Batch(inputs, results, job.time_at(number - HELD_BACK), due)
            inputs, results, due = [[] for _ in job.suffixes], 0, 0
