"""Events per CPU-second and peak memory: every engine on every job, Kafka to Kafka."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from . import chart
from .broker import Broker
from .contest import Contest, Run
from .engines import PEERS, PENSTOCK, RELAY, Engine
from .jobs import JOBS, LARGER_SLIDING, SLIDING, Job
from .report import Target, print_table, spread

Runs = dict[Engine, list[Run]]


@dataclass(frozen=True)
class Effort:
    events: int
    """In each batch."""
    warm_ups: int
    runs: int


def check(jobs: Sequence[Job], engines: Sequence[Engine], broker: Broker, folder: Path) -> None:
    """Raises `Failure` unless the engines agree, on enough events that some leave their windows."""
    for job in jobs:
        with ExitStack() as cleanup:
            Contest(job, engines, max(job.filling, 50_000), broker, folder, cleanup).warm_up()


def hold(jobs: Sequence[Job], engines: Sequence[Engine], effort: Effort, broker: Broker, folder: Path) -> list[Runs]:
    """Contests whose runs alternate."""
    with ExitStack() as cleanup:
        contests = []
        for job in jobs:
            contest = Contest(job, engines, effort.events, broker, folder, cleanup)
            contests.append(contest)
            events = sum(contest.warm_up() for _ in range(effort.warm_ups))
            while events < job.filling:
                events += contest.warm_up()
            contest.freeze()
        for _ in range(effort.runs):
            for contest in contests:
                contest.measure()
        return [contest.runs() for contest in contests]


def measure(
    jobs: Sequence[Job], engines: Sequence[Engine], effort: Effort, broker: Broker, folder: Path, *, growth: bool
) -> list[Target]:
    """With `growth`, the larger forms of `sliding` run beside it. Leaves a chart in the folder."""
    figures: dict[Job, Runs] = {}
    targets = []
    for job in jobs:
        larger = LARGER_SLIDING if growth and job is SLIDING and PENSTOCK in engines else {}
        group = [job, *larger.values()]
        figures.update(zip(group, hold(group, engines, effort, broker, folder), strict=True))
        targets += _against_others(job, figures[job])
        for what, each in larger.items():
            cost = _rate(figures[job][PENSTOCK]) / _rate(figures[each][PENSTOCK])
            targets.append(Target(f"{job.name}: cost per event with {what}", cost, max=1.5))
    header = ["events per CPU-second", "CPU-seconds", "broker's CPU-seconds", "events per second", "peak MB"]
    rows = [[job.name, engine.name, *_cells(runs)] for job, each in figures.items() for engine, runs in each.items()]
    print_table(["job", "engine", *header], rows)
    bars = [
        chart.Bar(job.name, engine.name, _rates(runs), _megabytes(runs))
        for job in jobs
        for engine, runs in figures[job].items()
    ]
    (folder / chart.FILE).write_text(chart.draw(bars))
    return targets


def _against_others(job: Job, runs: Runs) -> list[Target]:
    if not (ours := runs.get(PENSTOCK)):
        return []
    targets = []
    if peers := [runs[each] for each in PEERS if each in runs]:
        lead = _rate(ours) / max(map(_rate, peers))
        targets.append(Target(f"{job.name}: events per CPU-second, against the better peer", lead, min=job.lead))
    if RELAY in runs:
        share = _rate(ours) / _rate(runs[RELAY])
        targets.append(Target(f"{job.name}: events per CPU-second, against the relay", share, min=0.7))
    if peers and job in JOBS:
        size = _megabytes(ours) / min(map(_megabytes, peers))
        targets.append(Target(f"{job.name}: peak memory, against the smaller peer", size, max=0.1))
    return targets


def _rates(runs: Sequence[Run]) -> list[float]:
    return [run.events / run.engine_cpu for run in runs]


def _rate(runs: Sequence[Run]) -> float:
    return median(_rates(runs))


def _megabytes(runs: Sequence[Run]) -> float:
    return runs[-1].peak_bytes / 1e6


def _cells(runs: Sequence[Run]) -> list[str]:
    return [
        spread(_rates(runs)),
        f"{median(run.engine_cpu for run in runs):.2f}",
        f"{median(run.broker_cpu for run in runs):.2f}",
        f"{median(run.events / run.seconds for run in runs):,.0f}",
        f"{_megabytes(runs):.0f}",
    ]
