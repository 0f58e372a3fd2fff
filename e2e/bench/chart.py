"""The docs' chart: work per core and memory, side by side. Its colours suit a light page and a dark one."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

FILE = "benchmarks.svg"
INK, OURS, OTHERS = "#747d87", "#2f81f7", "#9aa4af"
ROW, GAP, TOP = 20, 12, 34
# Where each panel's bars start, and the length of its longest.
RATES, MEMORY = (180, 330), (590, 170)


@dataclass(frozen=True)
class Bar:
    job: str
    engine: str
    rates: Sequence[float]
    megabytes: float


def draw(bars: Sequence[Bar]) -> str:
    per_rate = RATES[1] / max(max(bar.rates) for bar in bars)
    per_megabyte = MEMORY[1] / max(bar.megabytes for bar in bars)
    bold = 'font-weight="bold"'
    parts = [
        _text(RATES[0], 14, "thousand events per CPU-second: median and range", bold),
        _text(MEMORY[0], 14, "peak memory in MB", bold),
    ]
    y, job = TOP - GAP, None
    for bar in bars:
        if bar.job != job:
            y, job = y + GAP, bar.job
            parts.append(_text(4, y, job, bold))
        low, high = (RATES[0] + pick(bar.rates) * per_rate for pick in (min, max))
        size = bar.megabytes * per_megabyte
        colour = OURS if bar.engine == "Penstock" else OTHERS
        parts += [
            _text(RATES[0] - 8, y, bar.engine, 'text-anchor="end"'),
            _box(RATES[0], y, median(bar.rates) * per_rate, colour),
            f'<path d="M{low:.1f} {y - 4}v8m0-4H{high:.1f}m0-4v8" stroke="{INK}" stroke-width="1.5"/>',
            _text(high + 6, y, f"{median(bar.rates) / 1000:,.0f}"),
            _box(MEMORY[0], y, size, colour),
            _text(MEMORY[0] + size + 6, y, f"{bar.megabytes:,.0f}"),
        ]
        y += ROW
    size_and_font = f'width="800" height="{y}" viewBox="0 0 800 {y}" font-family="sans-serif" font-size="13"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size_and_font} fill="{INK}">', *parts, "</svg>\n"])


def _text(x: float, y: int, words: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y + 4}" {style}>{words}</text>'


def _box(x: int, y: int, length: float, colour: str) -> str:
    return f'<rect x="{x}" y="{y - 7}" width="{length:.1f}" height="14" fill="{colour}"/>'
