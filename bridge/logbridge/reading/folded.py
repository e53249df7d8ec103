"""Lines that a terminal folded at its width, in text that was copied from its screen."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

_WIDTHS = range(60, 500)
_LOST_SPACES = 2
"""Copying drops the spaces at a row's end."""
_MIN_CUTS = 3
_MAX_ROWS = 1000
_OPENING = 8


@dataclass(frozen=True)
class Folding:
    width: int
    openings: frozenset[str]
    """How whole lines begin, since one can also end just at the edge."""

    def undone(self, blocks: Iterable[str]) -> Iterator[str]:
        """Each line in one piece, with blank lines above it that keep the numbering."""
        held: list[str] = []
        for block in blocks:
            *rows, unended = block.split("\n")
            lines = []
            for row in [*rows, unended] if unended else rows:
                if held and not self._goes_on(held, row):
                    lines.append(self._joined(held) + "\n")
                    held = []
                held.append(row)
            if unended:
                lines.append(self._joined(held))
                held = []
            yield "".join(lines)
        yield self._joined(held) + "\n" if held else ""

    def _goes_on(self, held: list[str], row: str) -> bool:
        is_full = 0 <= self.width - len(held[-1]) <= _LOST_SPACES
        has_room = len(held) < _MAX_ROWS
        return is_full and has_room and bool(row) and _opening(row) not in self.openings

    def _joined(self, rows: list[str]) -> str:
        return "\n" * (len(rows) - 1) + "".join(r.ljust(self.width) for r in rows[:-1]) + rows[-1]


def find_folding(rows: Sequence[str]) -> Folding | None:
    """The widest rows must end in parts of words that stand whole elsewhere."""
    width = max(map(len, rows), default=0)
    if width not in _WIDTHS:
        return None
    cuts = {
        (tail[0][::-1], head[0])
        for row, below in pairwise(rows)
        if len(row) == width
        if (tail := re.match(r"[A-Za-z_]++", row[::-1])) and (head := re.match(r"[a-z_]++", below))
    }
    words = set(re.findall(r"[A-Za-z_]++", "\n".join(rows))) if len(cuts) >= _MIN_CUTS else ()
    if sum(tail + head in words for tail, head in cuts) < _MIN_CUTS:
        return None
    whole = (row for above, row in pairwise(["", *rows]) if len(above) < width - _LOST_SPACES)
    return Folding(width, frozenset(_opening(row) for row in whole if len(row) >= _OPENING))


def _opening(row: str) -> str:
    return re.sub(r"[\d ]*\d", "0", row[: 3 * _OPENING])[:_OPENING]
