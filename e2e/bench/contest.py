"""One job on several engines, which read the same topics and take turns."""

import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

from .broker import Broker
from .engines import PENSTOCK, RELAY, Engine
from .jobs import Batch, Job, batches
from .processes import Processes
from .results import Results, check_agreement


@dataclass(frozen=True)
class Run:
    events: int
    seconds: float
    engine_cpu: float
    broker_cpu: float
    peak_bytes: int


class Contestant:
    """An engine that is running a job. All but Penstock, whose tasks would be handed on, are frozen between turns."""

    def __init__(self, engine: Engine, job: Job, broker: Broker, folder: Path, cleanup: ExitStack) -> None:
        self.engine = engine
        self.runs: list[Run] = []
        self._broker = broker.processes
        name = f"{job.name}.{engine.slug}"
        broker.create_topic(name, job.tasks)
        self.results = cleanup.enter_context(closing(Results(broker.address, name, job)))
        self.processes = cleanup.enter_context(Processes(f"{engine.name} on {job.name}", folder / name))
        self._owed = 0
        engine.launch(job, broker, self.processes, job.name, name)

    def clocks(self) -> tuple[float, float, float]:
        """The time, the engine's CPU time less a JVM's compiling, and the broker's."""
        spent = [each.cpu_seconds() - each.compiling_seconds() for each in (self.processes, self._broker)]
        return time.monotonic(), spent[0], spent[1]

    def finish(self, batch: Batch, before: tuple[float, float, float], *, measured: bool) -> None:
        """Lets the engine work until the batch's results are committed."""
        self._owed += {PENSTOCK: batch.due, RELAY: batch.events}.get(self.engine, batch.results)
        seconds = engine_cpu = broker_cpu = 0.0
        # More than one round only if markers, or results from past the horizon, were taken for those that are owed.
        while True:
            self.processes.thaw()
            self.processes.wait_until("its results", lambda: self.results.unread() >= max(self._owed, 1))
            seconds += time.monotonic() - before[0]
            if measured and self.engine is PENSTOCK:
                self.processes.wait_until_idle()
            elif measured:
                self.processes.freeze()
            after = self.clocks()
            engine_cpu += after[1] - before[1]
            broker_cpu += after[2] - before[2]
            self._owed -= self.results.read()
            if self._owed <= 0 and self.results.before(batch.horizon) >= batch.due:
                break
            now, _, broker_now = self.clocks()
            before = now, after[1], broker_now
        if measured:
            self.runs.append(Run(batch.events, seconds, engine_cpu, broker_cpu, self.processes.peak_bytes()))


class Contest:
    def __init__(
        self, job: Job, engines: Sequence[Engine], events: int, broker: Broker, folder: Path, cleanup: ExitStack
    ) -> None:
        self.job = job
        self._broker = broker
        self._batches = batches(job, events)
        for suffix in job.suffixes:
            broker.create_topic(job.name + suffix, job.partitions)
        self._contestants = [Contestant(each, job, broker, folder, cleanup) for each in engines if each.runs(job)]
        for each in self._contestants:
            if each.engine is PENSTOCK:
                print(f"{job.name}: Penstock's process ids:", *each.processes.ids(), file=sys.stderr)

    def runs(self) -> dict[Engine, list[Run]]:
        return {each.engine: each.runs for each in self._contestants}

    def warm_up(self) -> int:
        """Has all engines work through a batch at once, and returns its number of events."""
        batch = self._stage()
        self._broker.release()
        for each in self._contestants:
            each.finish(batch, each.clocks(), measured=False)
        self._check(batch, "not measured")
        return batch.events

    def freeze(self) -> None:
        for each in self._contestants:
            if each.engine is not PENSTOCK:
                each.processes.freeze()

    def measure(self) -> None:
        """Gives each engine a turn at a batch: Penstock first, as it is not frozen, and the others in rotation."""
        batch = self._stage()
        order = [each for each in self._contestants if each.engine is PENSTOCK]
        if others := [each for each in self._contestants if each not in order]:
            first = len(others[0].runs) % len(others)
            order += others[first:] + others[:first]
        for each in order:
            before = each.clocks()
            self._broker.release()
            each.finish(batch, before, measured=True)
        times = ", ".join(f"{each.engine.name} {each.runs[-1].engine_cpu:.2f} s" for each in self._contestants)
        self._check(batch, f"CPU: {times}")

    def _stage(self) -> Batch:
        """The batch waits in an open transaction, so the engines meet all of it at once, with no producer at work."""
        batch = next(self._batches)
        for suffix, records in zip(self.job.suffixes, batch.inputs, strict=True):
            self._broker.stage(self.job.name + suffix, records)
        return batch

    def _check(self, batch: Batch, note: str) -> None:
        results = {each.engine.name: each.results.take(batch) for each in self._contestants}
        results.pop(RELAY.name, None)
        check_agreement(results, batch.due)
        print(f"{self.job.name}: {batch.events:,} events, {batch.due:,} results agree; {note}", file=sys.stderr)
