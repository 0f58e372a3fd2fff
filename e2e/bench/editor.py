"""How quickly the console answers the editor, over HTTP, for a large pipeline and a large catalog."""

import json
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median

import yaml

from suites.console.consoles import Console, listening
from support.commands import Document

from .planning import catalog, chain
from .processes import Failure
from .report import Target, print_table, spread
from .stages import binary

STEPS, ELEMENTS = 200, 1_000
ASKED_PER_RUN = 10
# From the stream, no input closes a circle, so every one of them is tried.
CONNECTION = "a connection"
QUESTIONS: dict[str, tuple[str, Document]] = {
    CONNECTION: ("drafts/connections", {"from": "readings"}),
    "a connection, drawn backwards": ("drafts/connections", {"to": {"step": "sink", "input": 0}}),
    "the whole draft": ("drafts/view", {}),
    "a form": ("drafts/form", {"step": "step-101"}),
    "the next steps": ("drafts/next", {"from": "step-101"}),
}


def milliseconds(console: Console, route: str, about: Document, draft: str, count: int) -> Sequence[float]:
    times = []
    for number in range(count):
        # No two texts are the same, as while somebody edits.
        body = {"yaml": f"{draft}# {number}\n", **about}
        started = time.perf_counter()
        status, answer = console.ask("POST", route, body)
        times.append((time.perf_counter() - started) * 1000)
        if status != 200:
            raise Failure(f"the console refused {route}: {answer}")
        if "from" in about and "connections" in route and sum(it["fits"] for it in answer) != STEPS - 1:
            raise Failure(f"not all inputs fit the stream: {answer}")
    return times


def measure(runs: int, folder: Path) -> list[Target]:
    plant = folder / "editor"
    plant.mkdir()
    (plant / "plant.yaml").write_text("\n---\n".join(json.dumps(document) for document in catalog(ELEMENTS)))
    draft = yaml.safe_dump(chain(STEPS)[-1], default_flow_style=None, allow_unicode=True)
    with listening(binary("penstock"), "console", "--port=0", plant) as origin:
        console = Console(origin)
        # The editor opens on the catalog, for which the folder is read.
        console.ask("GET", "catalog")
        times = {
            title: milliseconds(console, *asked, draft, runs * ASKED_PER_RUN) for title, asked in QUESTIONS.items()
        }
    print_table([f"{STEPS} steps, {ELEMENTS:,} elements", "ms"], [[title, spread(it)] for title, it in times.items()])
    return [Target("editor: a check of a connection, in ms", median(times[CONNECTION]), max=50)]
