"""A box of names and values, as OpenAI's baselines and rllab print: one record, sorted by name."""

from collections.abc import Iterator
from typing import NamedTuple

from logbridge.scanning.labels import counter_role
from logbridge.scanning.numbers import compiled
from logbridge.scanning.shapes import message
from logbridge.sources import Line

_RULE = r"-{8,}|-{2,} {2}-{2,}"
_ROW = r"\| *+([^|]{1,200}?) *+\| *+(\S++) *+\||([^\s|:=][^|:=]{0,200}?) {2}(\S++)"
_MAX_ROWS = 1000
_MAX_COUNTERS = 4
_MAX_STRAY_LINES = 8

Placed = tuple[int, Line]


class _Row(NamedTuple):
    place: int
    line: Line
    message: str
    counter: str
    """Its name, if the row is a counter's."""
    printed: str


def with_box_counters(lines: Iterator[Placed]) -> Iterator[Placed]:
    """Each row of a box gets the box's counters, which may stand below it."""
    rows: list[_Row] = []
    boxes = _Boxes()
    rule, opened_at = "", 0
    for place, line in lines:
        text = message(line.text).lstrip() if rule or line.text.endswith("--") else ""
        if rule and (row := _row(rule, place, line, text)):
            rows.append(row)
        else:
            yield place, line  # if a box is open, a warning has cut into it
        if text and compiled(_RULE).fullmatch(text):
            yield from boxes.close(rows)
            rows, rule, opened_at = [], text, place
        elif rule and (place - opened_at > len(rows) + _MAX_STRAY_LINES or len(rows) > _MAX_ROWS):
            yield from boxes.close(rows)
            rows, rule = [], ""
    yield from boxes.finish(rows)


def with_step_first(lines: Iterator[Placed]) -> Iterator[Placed]:
    """BERT's scripts sort their results by name, which puts `global_step` among them."""
    block: list[Placed] = []
    for place, line in lines:
        text = message(line.text).strip() if block else ""
        if text.startswith("global_step = "):
            yield from [(block[0][0], line), *block]
            block = []
        elif text and len(block) < _MAX_ROWS and compiled(r"\S++ = \S++").fullmatch(text):
            block.append((place, line))
        elif "***** Eval results" in line.text:
            yield from block
            block = [(place, line)]
        else:
            yield from [*block, (place, line)]
            block = []
    yield from block


class _Boxes:
    """A box that comes only once holds settings or a summary, so the first waits for a second."""

    def __init__(self) -> None:
        self._latest: dict[str, list[_Row]] = {}
        """By a counter's name: the box that waits, or nothing once there has been a second."""
        self._repeated = False

    def close(self, rows: list[_Row]) -> list[Placed]:
        names = [row.counter.partition(":")[0] for row in rows if row.counter]
        if not names or rows[0].counter:
            return [(row.place, row.line) for row in rows]
        first = next((self._latest[name] for name in names if name in self._latest), None)
        self._latest |= dict.fromkeys(names, rows if first is None else [])
        if first is None:
            return []
        counted = [*_counted(first), *_counted(rows)]
        first.clear()
        self._repeated = True
        return counted

    def finish(self, rows: list[_Row]) -> list[Placed]:
        """The log may stop before an open box's counter."""
        is_cut = self._repeated and not any(row.counter for row in rows)
        return [] if is_cut else self.close(rows)


def _row(rule: str, place: int, line: Line, text: str) -> _Row | None:
    found = compiled(_ROW).fullmatch(text) if " " in rule or text.startswith("|") else None
    if not found:
        return None
    name, printed = found[1] or found[3], found[2] or found[4]
    if "/" in printed:  # `iteration/total | 10/1000`
        name = name.rpartition("/")[0] or name
    return _Row(place, line, text, name if counter_role(name.rpartition("/")[2]) else "", printed)


def _counted(rows: list[_Row]) -> list[Placed]:
    counters = [f"{row.counter}: {row.printed} | " for row in rows if row.counter]
    # In a box, `episodes` is a tally, and the steps are not those of one episode.
    counting = [one for one in counters if "episodes" not in one.lower()] or counters
    # Only at a line's start does `exploration/steps` pass for a counter.
    grouped = [one for one in counting if "/" in one]
    plain = [one for one in counting if "/" not in one]
    opening = "".join([*grouped[:1], *plain][:_MAX_COUNTERS])
    return [
        (row.place, row.line._replace(text=opening + _as_pair(row.message)))
        for row in rows
        if not row.counter
    ]


def _as_pair(row: str) -> str:
    return ": ".join(compiled(r" *+\| *+| {2}").split(row.strip("| ")))
