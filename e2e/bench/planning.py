"""The planner's speed, as a user meets it: whole runs of `penstock check`, from start to exit."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from support.commands import Document
from support.manifests import pipeline, read, resource, step, stream

from .engines import HERE
from .processes import Failure
from .report import Target, print_table, spread
from .stages import binary


@dataclass(frozen=True)
class Check:
    milliseconds: float
    megabytes: float


def pipeline_over_readings(steps: Sequence[Document]) -> list[Document]:
    fields = [{"name": "time", "type": "timestamp"}, {"name": "heat", "type": "float", "unit": "Cel"}]
    return [stream(fields=fields), pipeline(read(), *steps, step("sink", "log"))]


def chain(length: int) -> list[Document]:
    """A pipeline of this many steps, which keep state, convert quantities and change the schema."""
    cycle: list[Document] = [
        {"element": "moving-aggregate", "with": {"fields": ["heat"], "functions": ["avg"], "window": "30s"}},
        {"element": "numeric-filter", "with": {"field": "heat_avg", "operator": ">", "value": "88 °F"}},
        {"element": "project", "with": {"fields": ["time", "heat_avg"]}},
        {"element": "rename", "with": {"field": "heat_avg", "to": "heat"}},
    ]
    return pipeline_over_readings([{"name": f"step-{at}", **cycle[at % len(cycle)]} for at in range(length - 2)])


def catalog(size: int) -> list[Document]:
    """This many elements, and a pipeline that uses ten of them."""
    spec = {
        "role": "processor",
        "image": "registry.example/limit:1",
        "inputs": [{"name": "in", "fields": [{"name": "level", "type": "float", "unit": "K"}]}],
        "parameters": [{"name": "limit", "type": "float", "unitOf": "level"}],
        "outputs": [{"name": "out", "strategy": "keep"}],
    }
    given = {"level": "heat", "limit": "88 °F"}
    steps = [{"name": f"step-{at}", "element": f"limit-{at}", "with": given} for at in range(0, size, size // 10)]
    return [*(resource("PipelineElement", f"limit-{at}", **spec) for at in range(size)), *pipeline_over_readings(steps)]


def check(arguments: Sequence[str | Path]) -> Check:
    started = time.perf_counter()
    with subprocess.Popen(
        [binary("penstock"), "check", *arguments], stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as process:
        said = process.stdout.read() if process.stdout else b""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise Failure(f"`penstock check` refused {arguments[0]}:\n{said[:4000].decode(errors='replace')}")
    # Linux starts a child's peak at its parent's size, so this is an upper bound, and is measured first.
    return Check((time.perf_counter() - started) * 1000, usage.ru_maxrss * 1024 / 1e6)


def measure(runs: int, folder: Path) -> list[Target]:
    rows = []

    def typical(title: str, *arguments: str | Path) -> Check:
        checks = [check(arguments) for _ in range(runs)]
        times = [each.milliseconds for each in checks]
        rows.append([title, spread(times)])
        return Check(median(times), max(each.megabytes for each in checks))

    def generated(title: str, documents: Sequence[Document]) -> float:
        file = folder / "generated.yaml"
        file.write_text("\n---\n".join(json.dumps(document) for document in documents))
        return typical(title, file).milliseconds

    targets = []
    if (data := os.environ.get("PENSTOCK_DATA")) and (vocabulary := Path(data, "vocab/brick.ttl.gz")).exists():
        brick = typical("with Brick", HERE / "manifests/brick.yaml", "--knowledge", vocabulary)
        targets.append(Target("planning: a check with Brick, in ms", brick.milliseconds, max=1000))
        targets.append(Target("planning: a check with Brick, in MB", brick.megabytes, max=100))
    else:
        skipped = (
            "Skipped: the check with Brick. Save Brick 1.4.4 (brickschema.org) as $PENSTOCK_DATA/vocab/brick.ttl.gz."
        )
        print(skipped, file=sys.stderr)
    steps = [generated(f"{size:,} steps", chain(size)) for size in (1_000, 10_000)]
    elements = [generated(f"{size:,} elements", catalog(size)) for size in (1_000, 10_000)]
    print_table(["penstock check", "ms"], rows)
    return [
        Target("planning: 1,000 steps, in ms", steps[0], max=100),
        Target("planning: time for ten times the steps", steps[1] / steps[0], max=12),
        Target("planning: time for ten times the catalog", elements[1] / elements[0], max=12),
        *targets,
    ]
