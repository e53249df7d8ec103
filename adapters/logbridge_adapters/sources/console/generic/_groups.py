"""A table whose bars part groups of columns, under a line that may name each group's phase.

          |---- VALID ----|---- TRAIN ----|
lr  epoch | loss    top-1 | loss    top-1 | time
"""

from logbridge.scanning import vocabulary
from logbridge.scanning.labels import counter_role
from logbridge.scanning.numbers import compiled
from logbridge.sources import Line

MAX_HEADER_CHARACTERS = 1000
NO_HEADER = r"[:=]|(?<![\w@.-])\d"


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
        if len(groups) != len(self._titles):
            return ""
        pairs: list[str] = []
        for titles, group, phase in zip(self._titles, groups, self._phases, strict=False):
            cells = group.split()
            divided = (titles.split(), compiled(r" {2,}").split(titles.strip()))
            names = next((one for one in divided if len(one) == len(cells)), [])
            if not names and (not pairs or vocabulary.is_result(titles)):
                return ""
            pairs += map(f"{phase} {{}}: {{}}".lstrip().format, names, cells)
        return " | ".join(pairs)


def _groups(text: str) -> list[str]:
    return text.replace(",", " ").rstrip("| ").split("|")


def _is_header(groups: list[str]) -> bool:
    """Its first group has the counter, and a later one several results."""
    first, *later = map(str.split, groups)
    is_counted = len(first) > 1 and any(map(counter_role, first))
    return is_counted and any(sum(map(vocabulary.is_result, group)) > 1 for group in later)
