"""Sort a log's numeric lines into tracks: the lines that one `print`, or one bar, wrote."""

from __future__ import annotations

import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

from logbridge.scanning import vocabulary
from logbridge.scanning.arguments import printed_arguments
from logbridge.scanning.bars import bars
from logbridge.scanning.labels import Counter, Labels, Place, Value, labels
from logbridge.scanning.numbers import compiled
from logbridge.scanning.shapes import message, split, value
from logbridge.scanning.tails import Tail
from logbridge.scanning.vocabulary import Phase
from logbridge.sources import Line
from logbridge_adapters.sources.console.generic._tables import Tables

BAR_COUNT = Counter("the bar's count", "step")

_MAX_TRACKS = 20_000
_SECTION_WORDS = 5
_OWN_RANK = (
    r"(?i)[\[(](?:rank|gpu)[ :=_]{0,2}(\d{1,5})[\])]|^(?:rank|gpu)[ :=]{0,2}(\d{1,5}) ?[,|:]"
)
_DRAWN_BAR = r"\[[=>.#\s-]{10,200}\]"


class Kind(NamedTuple):
    """What a track's lines have in common. Their later values may come and go."""

    counters: tuple[Counter, ...]
    lead: str
    first_value: str
    section: Phase
    """From a heading above, such as `Validation:`."""
    bar: int | None
    """A bar's total, which is all that tells two unlabelled bars apart."""


class Track:
    """Its numbers lie in flat arrays, because a log can hold millions of lines."""

    def __init__(self, kind: Kind, first_line: int) -> None:
        self.kind = kind
        self.first_line = first_line
        self.places = array("q")
        """Where each line stands among the log's lines."""
        self.counts = {counter: array("d") for counter in kind.counters}
        self.totals = {counter: array("d") for counter in kind.counters}
        self._labels: list[Labels] = []
        self._starts = array("q", [0])
        self._numbers = array("d")

    def __len__(self) -> int:
        return len(self.places)

    def add(self, place: int, found: Labels, printed: Sequence[str]) -> None:
        self.places.append(place)
        self._labels.append(found)
        for counter, (gap, total, factor) in found.counters.items():
            self.counts[counter].append(value(printed[gap]) * factor)
            length = value(printed[total]) if total else 0
            self.totals[counter].append(length if 0 <= length < 2**53 else 0)
        self._numbers.extend([value(printed[one.gap]) for one in found.values])
        self._starts.append(len(self._numbers))

    def line(self, index: int) -> tuple[Labels, array[float]]:
        return self._labels[index], self._numbers[self._starts[index] : self._starts[index + 1]]

    @cached_property
    def layouts(self) -> list[Labels]:
        return list(dict.fromkeys(self._labels))

    @cached_property
    def values(self) -> list[Value]:
        return [one for layout in self.layouts for one in layout.values]

    @cached_property
    def has_result(self) -> bool:
        return any(map(vocabulary.is_result, self._unitless_names))

    @cached_property
    def has_measure(self) -> bool:
        return any(map(vocabulary.is_measure, self._unitless_names))

    @cached_property
    def _unitless_names(self) -> set[str]:
        """Whatever its name, a value in seconds or bytes says nothing of learning."""
        return {one.name for one in self.values if one.unit in ("", "%", "dB")}

    @cached_property
    def varies(self) -> bool:
        first = self.line(0)[1].tobytes()
        return any(self.line(index)[1].tobytes() != first for index in range(1, len(self)))

    @cached_property
    def has_fractions(self) -> bool:
        return not all(one.whole for one in self.values)

    @cached_property
    def has_assignments(self) -> bool:
        return any(one.assigned for one in self.values)

    @cached_property
    def has_scores(self) -> bool:
        return any(not one.whole and not one.unit for one in self.values)

    @cached_property
    def validates(self) -> bool:
        """Whether it is about validation or a test, and not about training."""
        values = self.layouts[0].values
        results = [one for one in values if vocabulary.is_result(one.name)] or values
        phases = [vocabulary.phase(one.name) or one.group or self.kind.section for one in results]
        return {*(phases or [vocabulary.phase(self.kind.lead)])} <= {"val", "test"}


def lines_of(lines: Iterable[Line]) -> Iterator[Line]:
    """Scripts name their own rank, as in `[rank 1]`, where no launcher does it for them."""
    own_rank = compiled(_OWN_RANK).search
    for line in lines:
        if line.rank is None and (found := own_rank(line.text, 0, 120)):
            text = line.text[: found.start()] + line.text[found.end() :]
            line = line._replace(text=text or line.text, rank=found[1] or found[2])
        yield line


def collect(lines: Iterable[Line]) -> list[list[Track]]:
    """Each rank's tracks, in the order in which they first occur."""
    main = _Collector()  # for the first rank, and for the lines that name none
    ranks: dict[str, _Collector] = {}
    for place, line in enumerate(map(Tail().safe, lines)):
        if line.rank is not None and line.rank not in ranks:
            ranks[line.rank] = _Collector() if ranks else main
        (main if line.rank is None else ranks[line.rank]).read(place, line)
    return [list(collector.tracks.values()) for collector in ranks.values() or [main]]


class _Collector:
    def __init__(self) -> None:
        self.tracks: dict[Kind, Track] = {}
        self._tables = Tables()
        self._section: Phase = ""

    def read(self, place: int, line: Line) -> None:
        if printed_arguments(line.text):
            return
        for text, bar in _parts(line.text):
            self._read_record(place, line, message(text), bar)

    def _read_record(self, place: int, line: Line, text: str, bar: tuple[int, int] | None) -> None:
        shape, printed = split(self._tables.spell_out(text, whole=bool(line.ending)))
        found = labels(shape)
        if found.repeats and len(records := _records(text, found.values[0].name)) > 1:
            for record in records:
                self._read_record(place, line, record, bar)
            return
        if bar and found.values:
            found, printed = _with_bar_count(found), [*printed, str(bar[0])]
        self._add(place, line, found, printed, bar[1] if bar else None)
        if not found.values and not bar and (found.counters or not any(printed)):
            self._enter_section(text)

    def _add(
        self, place: int, line: Line, found: Labels, printed: list[str], bar: int | None
    ) -> None:
        if not found.counters and not found.values:
            return
        if found.values and bar is None and _is_counted(found):
            self._section = ""
        first = found.values[0].name if found.values else ""
        is_headed = found.values and bar is None and not found.values[0].group
        section = self._section if is_headed else ""
        kind = Kind(tuple(found.counters), found.lead, first, section, bar)
        if kind not in self.tracks:
            # Text in which every line differs must leave room for the metrics that follow it.
            is_likely = found.counters and vocabulary.is_measure(first)
            if len(self.tracks) >= (_MAX_TRACKS if is_likely else _MAX_TRACKS // 2):
                return
            self.tracks[kind] = Track(kind, line.number)
        self.tracks[kind].add(place, found, printed)
        if found.values and bar is None and any(p.total for p in found.counters.values()):
            self._section = _unless_training(found.values[0].group)  # `Test: [3/10]`, then its sum

    def _enter_section(self, text: str) -> None:
        if count := len(compiled(r"[^\W\d]+").findall(text, 0, 200)):
            self._section = (
                _unless_training(vocabulary.phase(text)) if count <= _SECTION_WORDS else ""
            )


def _is_counted(found: Labels) -> bool:
    return any(c.role != "unknown" or c.is_nameless or p.total for c, p in found.counters.items())


def _unless_training(phase: Phase) -> Phase:
    return "" if phase == "train" else phase


@lru_cache(maxsize=1024)
def _with_bar_count(found: Labels) -> Labels:
    return Labels({**found.counters, BAR_COUNT: Place(-1)}, found.values, found.lead)


def _records(text: str, first_name: str) -> list[str]:
    """Prints that lack a line end between them: each begins as the first does."""
    opening = text[: text.find(first_name) + len(first_name)].strip()
    pattern = r"\s*\d+".join(map(re.escape, re.split(r"\s*\d+", opening[:200])))
    if opening[0].isdigit() or not any(map(str.isdigit, opening)):
        return []
    starts = [found.start() for found in re.finditer(pattern, text)]
    return [text[start:end] for start, end in pairwise([*starts, len(text)])]


def _parts(text: str) -> Iterator[tuple[str, tuple[int, int] | None]]:
    """A line's bars, as their words with (count, total), and then any print glued to them."""
    end = 0
    for bar in bars(text):
        end = bar.end
        if bar.postfix or any(map(str.isdigit, bar.label)):
            yield f"{bar.label} | {bar.postfix}", (bar.done, bar.total or 0)
    if not end and "[" in text and compiled(_DRAWN_BAR).search(text):
        counts = list(compiled(r"(?<![\d(])(\d{1,9})/(\d{1,9})(?= *(?:\[[=>.#]|$))").finditer(text))
        if counts:
            count = counts[0]
            yield text[: count.start()] + text[count.end() :], (int(count[1]), int(count[2]))
            return
    if text := text[end:]:
        yield text, None
