"""Many runs as one table, and the files that were passed over."""

import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate

from logbridge.cli.terminal import counted, short_path, shown, styled

_WIDEST_COLUMN = 48
_FIGURES = ("series", "points")


def table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> Iterator[str]:
    """No cell is cut. Columns for which a terminal has no room go on a second line."""
    cells = [[f"{c:,}" if isinstance(c, int) else shown(str(c or "")) for c in row] for row in rows]
    widths = [min(_WIDEST_COLUMN, max(map(len, one))) for one in zip(header, *cells, strict=True)]
    fitting = _columns_that_fit(widths)

    for row in (header, *cells):
        aligned = [
            cell.rjust(width) if title in _FIGURES else cell.ljust(width)
            for cell, width, title in zip(row, widths, header, strict=True)
        ]
        line = "  ".join(aligned[:fitting]).rstrip()
        yield styled(line, dim=True) if row is header else line
        if rest := "  ".join(filter(None, row[fitting:])):
            yield styled(f"  {rest}", dim=True)


def _columns_that_fit(widths: Sequence[int]) -> int:
    if not sys.stdout.isatty():
        return len(widths)
    room = shutil.get_terminal_size().columns + 2
    return max(1, sum(end <= room for end in accumulate(width + 2 for width in widths)))


def unrecognised_lines(reasons: Mapping[str, str]) -> Iterator[str]:
    if reasons:
        yield styled(f"Not recognised: {counted(len(reasons), 'possible log')}", "yellow")
    by_reason: dict[str, list[str]] = {}
    for source, reason in reasons.items():
        by_reason.setdefault(reason, []).append(source)
    for reason, sources in by_reason.items():
        yield from (f"  {shown(short_path(source))}" for source in sources)
        yield f"    {styled(reason, dim=True)}"
