"""Many runs as one table, and the files that were passed over."""

from collections.abc import Iterator, Mapping, Sequence

from logbridge.cli.terminal import counted, short_path, shown, styled

_WIDEST_COLUMN = 48
_FIGURES = ("series", "points")


def table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> Iterator[str]:
    """A long cell pushes its row out of line rather than being cut."""
    cells = [[f"{c:,}" if isinstance(c, int) else shown(str(c or "")) for c in row] for row in rows]
    widths = [min(_WIDEST_COLUMN, max(map(len, one))) for one in zip(header, *cells, strict=True)]

    def line(row: Sequence[str]) -> str:
        aligned = (
            cell.rjust(width) if title in _FIGURES else cell.ljust(width)
            for cell, width, title in zip(row, widths, header, strict=True)
        )
        return "  ".join(aligned).rstrip()

    yield styled(line(header), dim=True)
    yield from map(line, cells)


def unrecognised_lines(reasons: Mapping[str, str]) -> Iterator[str]:
    if reasons:
        yield styled(f"Not recognised: {counted(len(reasons), 'possible log')}", "yellow")
    by_reason: dict[str, list[str]] = {}
    for source, reason in reasons.items():
        by_reason.setdefault(reason, []).append(source)
    for reason, sources in by_reason.items():
        yield from (f"  {shown(short_path(source))}" for source in sources)
        yield f"    {styled(reason, dim=True)}"
