"""Measures the planner, and Penstock beside its peers. Prints tables, and writes e2e/bench.json."""

import argparse
import gc
import os
import signal
import sys
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from . import (
    applying,
    dashboards,
    editor,
    footprint,
    formats,
    languages,
    latency,
    mqtt,
    operator,
    optimiser,
    page,
    planning,
    python,
    replicas,
    restoring,
    throughput,
)
from .broker import Broker
from .engines import ENGINES, HERE, Engine
from .jobs import JOBS, PUMP, SLIDING, Job
from .processes import Failure, Processes
from .report import Report, Target
from .throughput import Effort

# The parts beside the jobs that need the broker: each one's heading, and its measure of so many runs.
ON_BROKER: dict[str, tuple[str, Callable[[int, Broker, Path], list[Target]]]] = {
    "latency": ("Latency", latency.measure),
    "chains": ("Chains of unfused steps", lambda _, broker, folder: latency.measure_chains(broker, folder)),
    "formats": ("Formats", formats.measure),
    "python": ("A filter in Python", python.measure),
    "mqtt": ("MQTT ingest", mqtt.measure),
    "optimiser": ("Bytes that the optimiser saves", lambda _, broker, folder: optimiser.measure(broker, folder)),
    "replicas": ("A second replica", replicas.measure),
    "restoring": ("Restoring state", restoring.measure),
    "footprint": ("An idle pod, and the image", lambda _, broker, folder: footprint.measure(broker, folder)),
}


def at_least(lowest: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if int(text) < lowest:
            raise argparse.ArgumentTypeError(f"must be at least {lowest}")
        return int(text)

    return number


def arguments() -> argparse.Namespace:
    usual = [
        "planning",
        "editor",
        "languages",
        *(job.name for job in JOBS),
        "growth",
        *ON_BROKER,
        "applying",
        "dashboards",
        "operator",
    ]
    engines = [engine.slug for engine in ENGINES]
    parser = argparse.ArgumentParser("bench", description=__doc__)
    add = parser.add_argument
    add(
        "--only", nargs="+", choices=[*usual, PUMP.name], default=usual, help="the parts to run (default: all but pump)"
    )
    add("--engines", nargs="+", choices=engines, default=engines, help="the engines that run the jobs (default: all)")
    add("--runs", type=at_least(1), default=5, help="measured runs (default: %(default)s)")
    add("--warm-ups", type=at_least(1), default=4, help="runs before them (default: %(default)s)")
    add("--events", type=at_least(10_000), default=300_000, help="in each run (default: %(default)s)")
    add("--pipelines", type=at_least(1), default=1000, help="for the operator's size (default: %(default)s)")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--brief", action="store_true", help="only check that the results agree, on little data")
    add("--publish", action="store_true", help="put the figures and their chart into docs/benchmarks.md")
    return parser.parse_args()


def contestants(options: argparse.Namespace) -> tuple[list[Job], list[Engine]]:
    engines = [engine for engine in ENGINES if engine.slug in options.engines]
    names = {SLIDING.name if part == "growth" else part for part in options.only}
    return [job for job in (*JOBS, PUMP) if job.name in names and any(each.runs(job) for each in engines)], engines


def check(options: argparse.Namespace, folder: Path) -> None:
    if "languages" in options.only:
        languages.check(folder)
    # Where nothing is measured, the JVMs' optimising compiler would take most of the time.
    os.environ["JDK_JAVA_OPTIONS"] = "-XX:TieredStopAtLevel=1"
    with Processes("Kafka", folder / "kafka") as processes:
        broker = Broker(processes)
        throughput.check(*contestants(options), broker, folder)
        if "formats" in options.only:
            formats.check(broker, folder)
        if "python" in options.only:
            python.check(broker, folder)
        if "mqtt" in options.only:
            mqtt.check(broker, folder)
        if "optimiser" in options.only:
            optimiser.check(broker, folder)


def measure_on_broker(options: argparse.Namespace, folder: Path, report: Report) -> None:
    jobs, engines = contestants(options)
    parts = [part for name, part in ON_BROKER.items() if name in options.only]
    if not jobs and not parts:
        return
    with Processes("Kafka", folder / "kafka") as processes:
        broker = Broker(processes)
        if jobs:
            effort, growth = Effort(options.events, options.warm_ups, options.runs), "growth" in options.only
            with report.section("Work per core"):
                report.targets += throughput.measure(jobs, engines, effort, broker, folder, growth=growth)
        for heading, part in parts:
            with report.section(heading):
                report.targets += part(options.runs, broker, folder)


def measure_on_cluster(options: argparse.Namespace, report: Report) -> None:
    stays = applying.cluster_runs()
    with ExitStack() as cleanup:
        # One cluster serves all these parts. If it does not start, each is reported as failed.
        start = cache(lambda: cleanup.enter_context(applying.cluster()))
        if "applying" in options.only:
            with report.section("From `kubectl apply` to the first result"):
                start()
                report.targets += applying.measure(options.runs)
        if "dashboards" in options.only:
            with report.section("Dashboards"):
                start()
                report.targets += dashboards.measure(options.runs)
        if "operator" in options.only:
            with report.section("The operator's size"):
                start()
                report.targets += operator.measure(options.pipelines, tidy=stays)


def measure(options: argparse.Namespace, folder: Path) -> None:
    report = Report()
    if applying.cluster_runs():
        with report.section("Caution"):
            print("\nThe local cluster ran meanwhile, and took CPU time. `make cluster-down` removes it.")
    if "planning" in options.only:
        with report.section("Planning"):
            report.targets += planning.measure(options.runs, folder)
    if "editor" in options.only:
        with report.section("The console's editor"):
            report.targets += editor.measure(options.runs, folder)
    if "languages" in options.only:
        with report.section("Patterns, queries and SPARQL agents"):
            report.targets += languages.measure(options.runs, folder)
    measure_on_broker(options, folder, report)
    measure_on_cluster(options, report)
    report.conclude(HERE.parent / "bench.json")
    if options.publish:
        page.rewrite(sys.argv[1:], "".join(report.sections), folder)
    if report.failed:
        raise Failure(f"these parts failed, as is told above: {'; '.join(report.failed)}")


def main() -> None:
    options = arguments()
    # Leave through the `with` blocks, which stop what was started.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Millions of records are alive at a time, and none is in a cycle.
    gc.disable()
    try:
        with TemporaryDirectory(prefix="penstock-bench-") as folder:
            (check if options.brief else measure)(options, Path(folder))
    except Failure as failure:
        sys.exit(f"error: {failure}")


main()
