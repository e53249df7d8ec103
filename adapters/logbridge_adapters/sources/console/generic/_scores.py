"""Small tables with no counter, whose rows open with a word.

Metric  Train  Val        Split  Loss  Acc
Loss    0.4    0.5        Val    0.5   0.9
"""

from logbridge.scanning import vocabulary
from logbridge.scanning.labels import counter_role
from logbridge.scanning.numbers import compiled, number
from logbridge_adapters.sources.console.generic._groups import MAX_HEADER_CHARACTERS

_BAR = r" *+[|│┃] *+"
_SPACE = r"\s{2,}+|\t"
_TITLE = r"[A-Za-z][\w@/.-]{0,30}+(?: \.\d\d?| ?\(\w{1,8}\))?"  # `AP`, `AP .75`, `AP (M)`
_NAME = r"[^\W\d][\w@/-]*+(?> [^\W\d][\w@/-]*+){0,2}+:?"
_CELL = r"[-+]?(?:[\d.]++(?:e[-+]?\d++)?|nan|inf) ?%?|-++|(?i:n/a)"
_MODEL = ("arch", "model")
_DATA = ("dataset", "split", "set", "phase", "metric:")


class Scores:
    def __init__(self) -> None:
        self._phases: list[str] = []
        """The header of a table that has a column for training and one for validation."""
        self._titles: list[str] = []
        """That of one with a row for each model or data set."""
        self._is_ruled = False
        """The header's cells are parted by bars, and not just by spaces."""

    def spell_out(self, row: str) -> str | None:
        """As `name: cell` pairs; a header as nothing; None if it is of no such table."""
        if len(row) > MAX_HEADER_CHARACTERS or not any(map(str.isalnum, row)):
            return None
        is_ruled = "|" in row or "│" in row or "┃" in row
        name, *cells = map(str.strip, compiled(_BAR if is_ruled else _SPACE).split(row))
        if phases := _phases(name, cells):
            self._phases, self._titles, self._is_ruled = phases, [], is_ruled
        elif _heads_subjects(name.lower(), cells, is_ruled=is_ruled):
            self._phases, self._is_ruled = [], is_ruled
            self._titles = [compiled(r" (?=\.\d)").sub("@", cell) for cell in cells]
            return None if any(map(counter_role, cells)) else ""
        elif self._phases or self._titles:
            fits = is_ruled if self._is_ruled else all(map(compiled(_CELL).fullmatch, cells))
            if fits and (pairs := self._pairs(name.removesuffix(":"), cells)):
                return " | ".join(pairs)
            self._phases, self._titles = self._phases if self._is_ruled else [], []
        return None

    def _pairs(self, name: str, cells: list[str]) -> list[str]:
        if len(cells) == len(self._phases) > 1 and compiled(_NAME).fullmatch(name):
            pairs = zip(self._phases, cells, strict=True)
            return [f"{phase} {name}: {n}" for phase, n in pairs if number(n) is not None]
        is_a_print = compiled(r"[:=] ?\d").search(name) or counter_role(name.partition(" ")[0])
        if len(cells) == len(self._titles) > 0 and number(cells[0]) is not None and not is_a_print:
            pairs = zip(self._titles, cells, strict=True)
            return [name, *(f"{title}: {n}" for title, n in pairs if number(n) is not None)]
        return []


def _phases(first: str, titles: list[str]) -> list[str]:
    """The corner may be blank, and a column such as `Gap` may follow."""
    if not (titles and all(map(str.isalpha, titles)) and vocabulary.phase(titles[0])):
        return []
    titles = [first, *titles] if vocabulary.phase(first) else titles
    is_compared = sum(map(bool, map(vocabulary.phase, titles))) > 1
    return [vocabulary.phase(title) or title for title in titles] if is_compared else []


def _heads_subjects(first: str, titles: list[str], *, is_ruled: bool) -> bool:
    if first not in (*_MODEL, *_DATA) or not all(map(compiled(_TITLE).fullmatch, titles)):
        return False
    if first in _MODEL and is_ruled:
        return bool(titles)
    return any(map(vocabulary.is_result, titles)) and not any(map(counter_role, titles))
