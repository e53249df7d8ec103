"""Records to events: the one reader behind every table and every list of JSON records."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, TypeAlias

from logbridge.errors import InputError
from logbridge.events import End, Event, Note, Params, Row, Start, Steps, Switch
from logbridge.reading.values import Numbers, flatten
from logbridge.sources import Line, Log
from logbridge_adapters.sources.structured import _words as words
from logbridge_adapters.sources.structured._cells import Unended, count, is_missing, number
from logbridge_adapters.sources.structured._layout import (
    SPLIT_VALUE,
    Known,
    Layout,
    Sample,
    find_layout,
)
from logbridge_adapters.sources.structured._numbering import Numbering

Item: TypeAlias = tuple[dict[str, Any], Line] | Event
"""A record with its line, or an event to pass on."""

SAMPLE_SIZE = 300
_FLOATS, _TEXTS, _NUMBERS = {float}, {str}, {float, int}


def decode_records(items: Iterable[Item], log: Log, known: Known) -> Iterator[Event]:
    """The opening records decide the layout, so that it stays the same while a log grows."""
    items = iter(items)
    opening: list[Item] = []
    records: list[dict[str, Any]] = []
    for item in items:
        opening.append(item)
        if type(item) is tuple and (records.append(item[0]) or len(records) == SAMPLE_SIZE):
            break
    if is_settings(records[:2]):
        settings = records.pop(0)
        opening = [i for i in opening if type(i) is not tuple or i[0] is not settings]
        opening.insert(0, Params(settings))
    layout = find_layout(Sample(records), log.options, known)
    nested = any("/" in name and all(name not in r for r in records) for name in layout.roles())
    return _Reader(layout, log.location.name, nested).events(chain(opening, items))


def is_settings(opening: list[dict[str, Any]]) -> bool:
    """Whether the first of two records is a configuration, in which `epoch` would be no step."""
    if len(opening) < 2 or any(isinstance(value, Unended) for value in opening[1].values()):
        return False
    first, second = opening
    own = first.keys() - second.keys()
    measured = any(words.is_result(name) and number(first[name]) is not None for name in first)
    return not measured and any(map(words.is_setting, own))


@dataclass
class _Run:
    key: str = ""
    label: str = ""
    step: int | None = None
    rows: int = 0
    numberings: dict[object, Numbering] = field(default_factory=dict)
    stepped: dict[object, set[str]] = field(default_factory=dict)
    """By split, the names that have come with a step of their own."""


class _Reader:
    def __init__(self, layout: Layout, file_name: str, nested: bool) -> None:
        self._layout = layout
        self._stem = file_name.rpartition(".")[0] or file_name
        self._nested = nested
        self._numbers = Numbers()
        self._run = _Run()
        self._runs: dict[tuple[str, ...], _Run] = {}
        self._duration = 0.0

    def events(self, items: Iterable[Item]) -> Iterator[Event]:
        layout, known = self._layout, self._layout.known
        step_name, clock, elapsed = layout.step, layout.clock, layout.elapsed
        labelled = bool(layout.runs or layout.variants)
        roles = layout.roles()
        spare = [name for name in roles if name != step_name and name != words.INDEX]
        simple = not (labelled or layout.split or layout.long or known.closing or known.pace)
        names: Any = None
        run = self._run
        for item in items:
            if type(item) is not tuple:
                yield item  # type: ignore[misc]
                continue
            record, line = item
            if self._nested:
                record = dict(flatten(record))
            try:
                time, seconds = line.time, None
                if clock:
                    time = clock.read(*map(record.get, clock.columns)) or time
                if elapsed:
                    seconds = elapsed.read(record.get(elapsed.columns[0]))
                step = record.get(step_name)
                if type(step) is str:
                    step = count(step, layout.decimal)
                # Most rows are shaped like the one before, and need none of the rules.
                if simple and type(step) is int and line.ending and record.keys() == names:
                    del record[step_name]
                    for name in spare:
                        record.pop(name, None)
                    record.pop(words.INDEX, None)
                    if layout.cycle:
                        step = run.numberings[None].step(step, record.get(layout.cycle), record)
                    run.step = step
                    yield Row(step, self._values(record), time, seconds)
                    continue
                shape = set(record)
                yield from self._careful(record, line, Row(0, {}, time, seconds), roles)
                names = shape if type(step) is int and line.ending else None
            except InputError as error:
                raise InputError(
                    f"line {line.number:,}: {error}" if line.number else error
                ) from None
        yield from self._closing()

    def _careful(
        self, record: dict[str, Any], line: Line, row: Row, roles: list[str]
    ) -> Iterator[Event]:
        layout, place = self._layout, line.number or None
        doubted = next((name for name, v in record.items() if isinstance(v, Unended)), None)
        if doubted and record[doubted].looks_cut:
            lost = "row" if doubted in roles else "value"
            text = (
                f"the last {lost} looks cut off and was left out; a final newline says it is whole"
            )
            yield Note(text, place, warning=True)
            del record[doubted]
            if doubted in roles:
                return
        cells = {name: record.pop(name) for name in roles if name in record}
        stated = cells.get(layout.step or "")
        step = count(stated, layout.decimal)
        if step is None and not is_missing(stated):
            yield Note(
                f"a row was skipped: its {layout.step} is no whole number", place, warning=True
            )
            return
        yield from self._enter_run(cells, step)
        run = self._run
        if layout.step and step is None and run.step is None and not _is_measurement(record):
            yield Params(record)
            return
        if layout.long and layout.long[0] in cells:
            record[str(cells[layout.long[0]])] = cells.get(layout.long[1])
        split = re.match(SPLIT_VALUE, label := str(cells.get(layout.split or "")))
        kind = label.lower() if split and not split[1] else None
        if step is not None and layout.cycle:
            numbering = run.numberings.setdefault(kind, Numbering())
            step = numbering.step(step, record.get(layout.cycle), record)
        values = self._values(record)
        stepped = run.stepped.setdefault(kind, set())
        if layout.step is None:
            step, run.rows = run.rows, run.rows + bool(values)
        elif step is not None:
            stepped.update(values)
        else:
            own = {name: value for name, value in values.items() if name not in stepped}
            if values.keys() - own.keys() - {layout.cycle} or (own and run.step is None):
                yield Note(f"values with no {layout.step} were skipped", place, warning=True)
            if run.step is None or not own:
                return
            yield Note(f"a row with no {layout.step} got that of the row before it", place)
            step, values = run.step, own
        if (pace := values.get(layout.known.pace or "", 0)) > 0 and kind is None:
            self._duration += pace * max(0, step - (run.step or 0))
        run.step = step
        validation = bool(split and split[2] == label)
        if kind and not validation:
            values = {n if n == layout.cycle else f"{label}/{n}": v for n, v in values.items()}
        row = row._replace(step=step, validation=validation, closing=layout.known.closing in values)
        yield from _settled_and_provisional(row, values, doubted, doubted in roles)

    def _enter_run(self, cells: Mapping[str, Any], step: int | None) -> Iterator[Event]:
        layout = self._layout
        names = [name for name in (*layout.runs, *layout.variants) if name in cells]
        key = tuple(str(cells[name]) for name in names)
        if not key:
            return
        if key not in self._runs:
            before = self._run
            runs = [str(cells[name]) for name in layout.runs if name in cells]
            goes_on = step is None or before.step is None or step > before.step
            if self._runs and goes_on and before.key.startswith("\t".join(runs)) and not runs:
                self._runs[key] = before
                return
            yield from self._open_run(key, names, cells)
        elif self._runs[key] is not self._run:
            self._run = self._runs[key]
            yield Switch(self._run.key)

    def _open_run(
        self, key: tuple[str, ...], names: list[str], cells: Mapping[str, Any]
    ) -> Iterator[Event]:
        """The first run has no key, so that it stays the same run when a second one appears."""
        layout = self._layout
        titles = [n for n in names if n in layout.runs and number(cells[n]) is None]
        title = min(titles, key=lambda name: words.key(name).endswith("id"), default=None)
        parts = [f"{n}={cells[n]}" for n in names if n not in titles]
        label = " ".join([str(cells[title]) if title else self._stem, *parts])
        if self._runs:
            if not self._run.key:
                yield Start(name=self._run.label)
            self._run = _Run(" ".join(key))
            yield Switch(self._run.key)
        self._runs[key], self._run.label = self._run, label
        if title or self._run.key:
            yield Start(name=label if self._run.key or not title else str(cells[title]))
        yield Params({name: cells[name] for name in names if name not in titles})

    def _values(self, record: dict[str, Any]) -> Mapping[str, float]:
        kinds = set(map(type, record.values()))
        if kinds <= _FLOATS:
            return record
        decimal = self._layout.decimal
        if kinds <= _NUMBERS or (
            kinds == _TEXTS and decimal != "comma" and "_" not in "".join(record.values())
        ):
            try:
                return dict(zip(record, map(float, record.values()), strict=True))
            except (ValueError, OverflowError):
                pass
        return self._numbers.of(self._spelled_out(record))

    def _spelled_out(self, record: Mapping[str, Any], depth: int = 0) -> dict[str, Any]:
        """With numbers in place of the text that spells them."""
        result = {}
        for name, value in record.items():
            if isinstance(value, dict) and depth < 10:
                result[name] = self._spelled_out(value, depth + 1)
            elif (spelled := number(value, self._layout.decimal)) is not None:
                result[name] = spelled
            elif not is_missing(value):
                result[name] = value
        return result

    def _closing(self) -> Iterator[Event]:
        layout = self._layout
        yield from self._numbers.notes()
        if self._duration:
            yield End(duration=self._duration)
        runs = list({id(run): run for run in self._runs.values()}.values()) or [self._run]
        for run in runs:
            if len(runs) > 1:
                yield Switch(run.key)
            if layout.step in (None, words.INDEX):
                yield Steps("each row's position, from 0", printed=False)
            elif any(numbering.restarts for numbering in run.numberings.values()):
                yield Steps(f"`{layout.step}`, counted on from one `{layout.cycle}` to the next")
            else:
                yield Steps(f"`{layout.step}`")


def _is_measurement(record: Mapping[str, Any]) -> bool:
    return any(
        words.is_result(name)
        and type(value) is not int
        and number(value) is not None
        and not words.is_setting(name)
        for name, value in record.items()
    ) and not any(map(words.is_setting, record))


def _settled_and_provisional(
    row: Row, values: Mapping[str, float], doubted: str | None, places_the_row: bool
) -> Iterator[Row]:
    """A cell that may be cut makes its own point provisional, or all if it places the row."""
    unsure = {
        n: v for n, v in values.items() if doubted and (places_the_row or n.endswith(doubted))
    }
    yield row._replace(values={n: v for n, v in values.items() if n not in unsure})
    if unsure:
        yield row._replace(values=unsure, provisional=True)
