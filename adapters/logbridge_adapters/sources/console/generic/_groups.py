"""A table whose bars part groups of columns, under a line that may name each group's phase.

          |---- VALID ----|---- TRAIN ----|
lr  epoch | loss    top-1 | loss    top-1 | time
"""

from collections.abc import Iterator

from logbridge.scanning import vocabulary
from logbridge.scanning.labels import counter_role
from logbridge.scanning.numbers import compiled, number
from logbridge.sources import Line

_MAX_CHARACTERS = 1000
_NO_HEADER = r"[:=]|(?<![\w@.-])\d"


class Groups:
    def __init__(self) -> None:
        self._above = (0, "")
        """The latest line with bars, by its number."""
        self._titles: list[list[str]] = []
        self._phases: list[str] = []

    def spell_out(self, text: str, line: Line) -> str:
        """A row as `name: cell` pairs, and any other line as nothing."""
        if len(text) > _MAX_CHARACTERS:
            return ""
        (at, above), self._above = self._above, (line.number, text)
        if text.lstrip(" |")[:1].isdigit():
            return self._named(text) if self._titles and line.ending else ""
        if not compiled(_NO_HEADER).search(text) and _is_header(titles := _groups(text)):
            headings = above.split("|") if at == line.number - 1 else []
            self._titles = titles
            self._phases = [*map(vocabulary.phase, headings), *[""] * len(titles)]
        return ""

    def _named(self, text: str) -> str:
        groups = _groups(text.replace("*", " "))  # which marks an epoch that was saved
        if len(groups) != len(self._titles) or len(groups[0]) != len(self._titles[0]):
            return ""
        pairs = [
            pair
            for titles, cells, phase in zip(self._titles, groups, self._phases, strict=False)
            if len(titles) == len(cells)
            for pair in _pairs(titles, cells, phase)
        ]
        return " | ".join(pairs)


def _groups(text: str) -> list[list[str]]:
    return [group.replace(",", " ").split() for group in text.rstrip("| ").split("|")]


def _is_header(groups: list[list[str]]) -> bool:
    """Its first group has the counter, and a later one several results."""
    first, *later = groups
    is_counted = len(first) > 1 and any(map(counter_role, first))
    return is_counted and any(sum(map(vocabulary.is_result, group)) > 1 for group in later)


def _pairs(titles: list[str], cells: list[str], phase: str) -> Iterator[str]:
    for title, cell in zip(titles, cells, strict=True):
        if number(cell) is not None:
            yield f"{phase} {title}: {cell}".lstrip()
