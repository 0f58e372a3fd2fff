"""Writes a run's figures into docs/benchmarks.md."""

import os
import platform
import re
import shutil
from datetime import date
from pathlib import Path

from . import chart
from .processes import Failure, output_of

PAGE = Path(__file__).parents[2] / "docs/benchmarks.md"
OPENING, CLOSING = "<!-- Written by `--publish`, from here -->", "<!-- to here. -->"


def hardware() -> str:
    named = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    java = " ".join(output_of(["java", "--version"]).split()[:2])
    cores = len(os.sched_getaffinity(0))
    return f"{cores} cores ({named[1] if named else platform.machine()}) and {memory:.0f} GiB, with {java}"


def rewrite(options: list[str], tables: str, folder: Path) -> None:
    before, opening, rest = PAGE.read_text().partition(OPENING)
    _, closing, after = rest.partition(CLOSING)
    if not closing:
        raise Failure(f"{PAGE} has lost the two comments between which its figures go")
    command = f'`make bench OPTIONS="{" ".join(options)}"`'
    parts = [f"From {command} on {date.today()}, on {hardware()}.\nAll processes share the machine."]
    if (folder / chart.FILE).exists():
        shutil.copyfile(folder / chart.FILE, PAGE.with_name(chart.FILE))
        parts.append(f"![Events per CPU-second and peak memory of each engine on each job]({chart.FILE})")
    PAGE.write_text(before + "\n\n".join([opening, *parts, tables.strip(), closing]) + after)
