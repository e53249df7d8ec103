"""A table whose bars part groups of columns, under a line that may name each group's phase.

          |---- VALID ----|---- TRAIN ----|
lr  epoch | loss    top-1 | loss    top-1 | time
"""

import re
from collections.abc import Iterator

from logbridge.scanning import vocabulary
from logbridge.scanning.labels import counter_role
from logbridge.scanning.numbers import compiled, number
from logbridge.sources import Line

MAX_HEADER_CHARACTERS = 1000
NO_HEADER = r"[:=]|(?<![\w@.-])\d(?![Dd]\b)"
_DURATION = r"(?> *+[\d.]++ (?:hr|min|sec)\b)++"


class Groups:
    def __init__(self) -> None:
        self._above = (0, "")
        """The latest line with bars, by its number."""
        self._titles: list[str] = []
        self._phases: list[str] = []

    def spell_out(self, text: str, line: Line) -> str:
        """A row as `name: cell` pairs, and any other line as nothing."""
        if len(text) > MAX_HEADER_CHARACTERS:
            return ""
        (at, above), self._above = self._above, (line.number, text)
        if text.lstrip(" |")[:1].isdigit():
            return self._named(text) if self._titles and line.ending else ""
        if not compiled(NO_HEADER).search(text) and _is_header(titles := _groups(text)):
            headings = above.split("|") if at == line.number - 1 else []
            self._titles = titles
            self._phases = [*map(vocabulary.phase, headings), *[""] * len(titles)]
        return ""

    def _named(self, text: str) -> str:
        groups = _groups(text.replace("*", " "))  # which marks an epoch that was saved
        if groups[len(self._titles) :] and compiled(_DURATION).fullmatch(groups[-1]):
            groups.pop()
        if len(groups) != len(self._titles):
            return ""
        pairs: list[str] = []
        for titles, group, phase in zip(self._titles, groups, self._phases, strict=False):
            cells = group.split()
            names = next((one for one in _namings(titles, cells) if len(one) == len(cells)), [])
            if not names and (not pairs or vocabulary.is_result(titles)):
                return ""
            pairs += map(f"{phase} {{}}: {{}}".lstrip().format, names, cells)
        return " | ".join(pairs)


def _groups(text: str) -> list[str]:
    return text.replace(",", " ").removesuffix("...").rstrip("| ").split("|")


def _namings(titles: str, cells: list[str]) -> Iterator[list[str]]:
    yield titles.split()
    yield compiled(r" {2,}").split(titles.strip())
    yield _unpaired(titles).split()
    if len(titles.split()) == 1 and vocabulary.is_result(titles):  # a loss's terms
        yield titles.split() * len(cells) if None not in map(number, cells) else []


def _unpaired(titles: str) -> str:
    """`valid_loss/acc` as `valid_loss valid_acc`."""
    return re.sub(r"\b([a-z]++_)([a-z]++)/(?=[a-z])", r"\1\2 \1", titles)


def _is_header(groups: list[str]) -> bool:
    """Its first group has the counter, and a later one several results."""
    first, *later = (_unpaired(group).split() for group in groups)
    is_counted = len(first) > 1 and any(map(counter_role, first))
    return is_counted and any(sum(map(vocabulary.is_result, group)) > 1 for group in later)
