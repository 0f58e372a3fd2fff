"""Figures, the targets that they are held to, and how both are shown."""

import json
import statistics
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import asdict, dataclass
from io import StringIO
from pathlib import Path

from .processes import Failure


@dataclass(frozen=True)
class Target:
    name: str
    value: float
    min: float | None = None
    max: float | None = None

    def met(self) -> bool:
        return (self.min is None or self.value >= self.min) and (self.max is None or self.value <= self.max)


def spread(values: Sequence[float], digits: int = 0) -> str:
    """The median, then the lowest and the highest."""
    return "{} ({} to {})".format(*(f"{pick(values):,.{digits}f}" for pick in (statistics.median, min, max)))


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """As Markdown, ready for the docs."""
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    print()
    for row in (header, ["-" * width for width in widths], *rows):
        print("|", " | ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)), "|")


class Report:
    """The tables and targets of a whole run."""

    def __init__(self) -> None:
        self.sections: list[str] = []
        self.failed: list[str] = []
        self.targets: list[Target] = []

    @contextmanager
    def section(self, heading: str) -> Iterator[None]:
        """Keeps what the block prints, and shows it at the block's end. A failure does not cost the other sections."""
        try:
            with redirect_stdout(StringIO()) as printed:
                yield
        except Failure as failure:
            print(f"error: {failure}", file=sys.stderr)
            self.failed.append(heading)
        else:
            self.sections.append(f"\n### {heading}\n{printed.getvalue()}")
            print(self.sections[-1], end="", flush=True)

    def conclude(self, file: Path) -> None:
        if not self.targets:
            return
        with self.section("Targets"):
            print_table(["measure", "value", "target", ""], [_row(target) for target in self.targets])
        entries = [{key: value for key, value in asdict(each).items() if value is not None} for each in self.targets]
        file.write_text(json.dumps(entries, indent=2) + "\n")


def _row(target: Target) -> list[str]:
    value = f"{target.value:.{3 if target.value < 1 else 2}f}"
    bound = f"at least {target.min:g}" if target.min is not None else f"at most {target.max:g}"
    return [target.name, value, bound, "met" if target.met() else "MISSED"]
