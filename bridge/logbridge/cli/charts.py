"""Curves in a terminal."""

import math
from collections.abc import Sequence
from itertools import pairwise

from logbridge.run import Series

_BLOCKS, _ASCII_BLOCKS = "▁▂▃▄▅▆▇█", "_.-~=+*#"
_BRAILLE_DOTS = ((0x40, 0x04, 0x02, 0x01), (0x80, 0x20, 0x10, 0x08))  # by column, from below


def sparkline(values: Sequence[float], width: int, unicode: bool) -> str:
    """Each cell is the mean of its points; `!` marks a NaN or an infinity."""
    cells = min(width, len(values))
    edges = [len(values) * cell // cells for cell in range(cells + 1)]
    means = [sum(value / (b - a) for value in values[a:b]) for a, b in pairwise(edges)]
    finite = list(filter(math.isfinite, means))
    blocks = _BLOCKS if unicode else _ASCII_BLOCKS
    low, high = min(finite, default=0), max(finite, default=0)
    return "".join(blocks[_scaled(m, low, high, 8)] if math.isfinite(m) else "!" for m in means)


def chart(series: Series, width: int, height: int, unicode: bool) -> list[str]:
    """Value against step, with the extremes of both on the axes."""
    points = [(s, v) for s, v in zip(series.steps, series.values, strict=True) if math.isfinite(v)]
    if not points:
        return ["(no finite value)"]
    steps, values = zip(*points, strict=True)
    first, last, low, high = min(steps), max(steps), min(values), max(values)
    labels = [f"{high:.4g}", *[""] * (height - 2), f"{low:.4g}"]
    margin = max(map(len, labels))
    columns = max(10, width - margin - 2)
    cells = [[0] * columns for _ in range(height)]
    dots = [
        (_scaled(step, first, last, 2 * columns), _scaled(value, low, high, 4 * height))
        for step, value in points
    ]
    for x, y in _joined(dots):
        cells[height - 1 - y // 4][x // 2] |= _BRAILLE_DOTS[x % 2][y % 4]
    side, corner, rule = "│└─" if unicode else "|+-"
    rows = (
        "".join((chr(0x2800 + c) if unicode else "*") if c else " " for c in row) for row in cells
    )
    return [
        *(
            f"{label:>{margin}} {side}{row}".rstrip()
            for label, row in zip(labels, rows, strict=True)
        ),
        f"{'':{margin}} {corner}{rule * columns}",
        f"{'':{margin}}  {first}{last:>{columns - len(str(first))}}",
    ]


def _scaled(value: float, low: float, high: float, levels: int) -> int:
    """Halved first, so that a span near the largest float does not overflow."""
    span = high / 2 - low / 2
    if span <= 1e-12 * abs(high):
        return levels // 2 - 1
    return min(levels - 1, int((value / 2 - low / 2) / span * levels))


def _joined(dots: Sequence[tuple[int, int]]) -> set[tuple[int, int]]:
    """The dots, and lines between them except where the step goes back."""
    drawn = set(dots)
    for (x1, y1), (x2, y2) in set(pairwise(dots)):
        length = max(x2 - x1, abs(y2 - y1)) if x2 >= x1 else 0
        drawn.update(
            (round(x1 + (x2 - x1) * at / length), round(y1 + (y2 - y1) * at / length))
            for at in range(length)
        )
    return drawn
