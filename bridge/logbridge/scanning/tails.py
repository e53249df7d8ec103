"""A last line with no end may be cut, unless it is spelled out just as its predecessors were."""

from collections import deque
from collections.abc import Iterable, Iterator

from logbridge.reading.lines import Line
from logbridge.scanning.numbers import compiled

_REMEMBERED_LINES = 500
_MAX_CHARACTERS = 1000


def with_whole_tail(lines: Iterable[Line]) -> Iterator[Line]:
    recent: deque[str] = deque(maxlen=_REMEMBERED_LINES)
    for line in lines:
        if line.ending:
            recent.append(line.text[:_MAX_CHARACTERS])
        elif len(line.text) < _MAX_CHARACTERS and _is_whole(line.text, recent):
            line = line._replace(ending="\n")
        yield line


def _is_whole(text: str, earlier: Iterable[str]) -> bool:
    """Lines that begin like it all end like it, down to the number of decimals."""
    outline = _outline(text)
    alike = [other for other in earlier if _outline(other).startswith(outline)]
    if len(alike) < 2 or any(_outline(other) != outline for other in alike):
        return False
    if not text[-1].isdigit():
        return True
    decimals = {compiled(r"\d").sub("0", line.rpartition(".")[2]) for line in (text, *alike)}
    # A float's repr has no fixed length, and can grow an exponent.
    return "." in text.split()[-1] and len(decimals) == 1 and 1 < len(decimals.pop()) < 12


def _outline(text: str) -> str:
    return compiled(r"\s*-?\d+").sub("0", text)
