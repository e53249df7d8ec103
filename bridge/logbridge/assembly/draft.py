"""Collect a stream of events into columns, with no policy applied yet."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from itertools import chain
from typing import NamedTuple, TypeVar

from logbridge.assembly.launches import separate_launches
from logbridge.assembly.notes import Notes
from logbridge.errors import InputError
from logbridge.events import (
    Attachment,
    Clock,
    End,
    Event,
    Launch,
    Note,
    Params,
    Row,
    Start,
    Steps,
    Switch,
    Tags,
    Time,
)
from logbridge.limits import MAX_RUNS, check_series
from logbridge.reading.clocks import DAY, Overruled

_Facts = TypeVar("_Facts", Start, End)


class Column(NamedTuple):
    """One series. `rows` gives each point's place in the log."""

    rows: array[int]
    steps: array[int]
    values: array[float]

    def take(self, positions: Sequence[int]) -> Column:
        return Column(
            array("q", map(self.rows.__getitem__, positions)),
            array("q", map(self.steps.__getitem__, positions)),
            array("d", map(self.values.__getitem__, positions)),
        )


@dataclass
class Draft:
    key: str = ""
    """Which of a log's runs this is; empty for the first or only one."""
    steps: array[int] = field(default_factory=lambda: array("q"))
    times: array[float] | list[Time | None] = field(default_factory=lambda: array("d"))
    """An array, at a fifth of the memory, for as long as every row has seconds since 1970."""
    elapsed: list[float | None] = field(default_factory=list)
    anchors: dict[int, Time] = field(default_factory=dict)
    """The time from which `elapsed` counts, by the first row to which it applies."""
    overruled: Clock | None = None
    loose_rows: set[int] = field(default_factory=set)
    """Closing and provisional rows: a longer copy of the log may not have them."""
    first_row: Row | None = None
    start: Start = field(default_factory=Start)
    end: End = field(default_factory=End)
    steps_from: Steps | None = None
    params: list[Params] = field(default_factory=list)
    tags: dict[str, str] = field(default_factory=dict)
    attachments: list[Attachment] = field(default_factory=list)
    notes: Notes = field(default_factory=Notes)
    # Rows with the same names share one flat array, so that a row costs one `extend`.
    _shapes: dict[tuple[object, ...], tuple[array[int], array[float]]] = field(default_factory=dict)
    _names: set[str] = field(default_factory=set)
    _ended: bool = False
    _launched_at: int = 0

    def add_row(self, row: Row) -> None:
        step, values, time, elapsed, validation, closing, provisional = row
        if not values:
            return
        index = len(self.steps)
        try:
            self.steps.append(step)
        except OverflowError:
            self.notes.add(Note("a row was skipped: its step exceeds 64 bits", warning=True))
            return
        shape = (validation, *values)
        rows, flat = self._shapes.get(shape) or self._new_shape(shape, row)
        rows.append(index)
        flat.extend(values.values())
        try:
            self.times.append(time)  # type: ignore[arg-type]
        except (TypeError, OverflowError):
            self.times = [*self.times, time]
        self.elapsed.append(elapsed)
        if closing or provisional:
            self.loose_rows.add(index)
            if provisional:
                self.notes.add(
                    Note(f"the log stops inside step {step}, so that point is provisional")
                )
        elif self.first_row is None:
            self.first_row = row
        if self._ended and not closing and not _precedes(time, self.end.time):
            self.end, self._ended = End(), False

    def add(self, event: Event) -> None:
        match event:
            case Params():
                self.params.append(event)
            case Tags():
                self.tags.update(event.values)
            case Attachment():
                self.attachments.append(event)
            case Start(time=Overruled() as time):
                self.overruled = self.overruled if self.anchors else time
            case Start():
                self.start = _completed(self.start, event)
                if event.time is not None:
                    self.anchors[len(self.steps)] = event.time
            case Launch():
                self._end_launch()
            case End():
                self.end, self._ended = _completed(self.end, event), True
            case Steps():
                self.steps_from = event
            case Note():
                self.notes.add(event)

    def _end_launch(self) -> None:
        """A start that was learnt only after the launch's rows belongs above them."""
        first, self._launched_at = self._launched_at, len(self.steps)
        late = self.anchors.get(self._launched_at)
        if isinstance(late, Clock) and late.year and _opens(late, self.times, first):
            del self.anchors[self._launched_at]
            row, before = next(reversed(self.anchors.items()), (-1, None))
            is_stale = isinstance(before, Clock) and before.year and late <= before
            if row < first and not is_stale:  # a resumed job keeps its first launch's folder
                self.anchors[first] = late

    def take_columns(self) -> dict[str, Column]:
        """Each series, under its final name. It empties the draft's own copy."""
        training = {name for validation, *names in self._shapes if not validation for name in names}
        pieces: dict[str, list[Column]] = {}
        for shape in list(self._shapes):
            rows, flat = self._shapes.pop(shape)
            validation, *names = shape
            whole = len(rows) == len(self.steps)
            steps = self.steps if whole else array("q", map(self.steps.__getitem__, rows))
            for position, name in enumerate(map(str, names)):
                if validation and name in training and name != "epoch":
                    name = self._validation_name(name)
                column = Column(rows, steps, flat[position :: len(names)])
                pieces.setdefault(name, []).append(column)
        return {name: _interleave(columns) for name, columns in pieces.items()}

    def _validation_name(self, name: str) -> str:
        renamed = f"val/{name}"
        while renamed in self._names:
            renamed += "_"
        return renamed

    def _new_shape(self, shape: tuple[object, ...], row: Row) -> tuple[array[int], array[float]]:
        self._names.update(row.values)
        check_series(len(self._names))
        return self._shapes.setdefault(shape, (array("q"), array("d")))


def collect(events: Iterable[Event]) -> list[Draft]:
    """One draft for each run in the stream, those without rows included."""
    draft = Draft()
    drafts = {draft.key: draft}
    for event in separate_launches(events):
        if type(event) is Row:
            draft.add_row(event)
        elif isinstance(event, Switch):
            draft = drafts.get(event.key) or drafts.setdefault(event.key, Draft(event.key))
            if len(drafts) > MAX_RUNS:
                raise InputError(f"it holds more than {MAX_RUNS:,} runs, the limit for one log")
        else:
            draft.add(event)
    return list(drafts.values())


def _opens(stamp: Clock, times: Sequence[Time | None], first: int) -> bool:
    """Whether it is nearer to the first of a launch's partial clocks than to the last."""
    rows = range(first, len(times))
    ends = [next(filter(None, map(times.__getitem__, one)), None) for one in (rows, rows[::-1])]
    opening, closing = ends
    if not (isinstance(opening, Clock) and isinstance(closing, Clock)) or opening.year:
        return False
    return (opening.seconds - stamp.seconds) % DAY <= (stamp.seconds - closing.seconds) % DAY


def _precedes(time: Time | None, end: Time | None) -> bool:
    """The files of one log overlap in time, so a row can be read after an end that it preceded."""
    return isinstance(time, float) and isinstance(end, float) and time < end


def _completed(known: _Facts, news: _Facts) -> _Facts:
    values = {field.name: getattr(news, field.name) for field in fields(news)}
    return replace(known, **{name: value for name, value in values.items() if value is not None})


def _interleave(columns: list[Column]) -> Column:
    if len(columns) == 1:
        return columns[0]
    joined = Column(
        array("q", chain.from_iterable(column.rows for column in columns)),
        array("q", chain.from_iterable(column.steps for column in columns)),
        array("d", chain.from_iterable(column.values for column in columns)),
    )
    return joined.take(sorted(range(len(joined.rows)), key=joined.rows.__getitem__))
