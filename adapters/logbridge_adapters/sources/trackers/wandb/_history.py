"""W&B's history rows, each series on the axis that its chart would use."""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import chain

from logbridge.errors import InputError
from logbridge.events import Event, Note, Row, Steps
from logbridge.limits import MAX_NESTING
from logbridge.reading.values import Numbers, as_step
from logbridge_adapters.sources.trackers._common import left_out

_OWN_AXIS = "_step"
_MAX_PATTERN_LENGTH = 250
_MEDIA = {
    "image": "images",
    "images": "images",
    "histogram": "histograms",
    "table": "tables",
    "audio": "audio clips",
    "video": "videos",
    "videos": "videos",
}


class History:
    """Rows wait here until the end, because an axis may be declared after them."""

    def __init__(self) -> None:
        self._rows: list[tuple[tuple[str, ...], array[float]]] = []
        self._shapes: dict[tuple[str, ...], tuple[str, ...]] = {}
        self._axes: dict[str, str] = {}
        self._numbers = Numbers()
        self.ignored = {_OWN_AXIS, "_timestamp", "_runtime", "_wandb"}
        """Columns that are no series."""
        self.left_out: Counter[str] = Counter()

    def declare(self, pattern: str, axis: str) -> None:
        """`pattern` is a name, or a name's beginning and a `*`."""
        self._axes[pattern] = axis

    def add(self, record: Mapping[str, object]) -> None:
        numbers = self._numbers.of(self._without_media(record))
        names = tuple(numbers)
        self._rows.append((self._shapes.setdefault(names, names), array("d", numbers.values())))

    def events(self, summary: Mapping[str, object], step_key: str | None) -> Iterator[Event]:
        """`summary` adds, at the last step, the results that were never logged as rows."""
        logged = {name for shape in self._shapes for name in shape}
        if step_key and step_key not in logged:
            raise InputError(f"--step-key names {step_key!r}, which no row of the run has")
        # In a declaration, `a.b` also means the nested value that is `a/b` here.
        spelled = {name.replace("/", "."): name for name in logged} | {n: n for n in logged}
        axes = {
            name: axis
            for name in logged - self.ignored
            if (axis := spelled.get(step_key or self._declared_axis(name)))
            and axis.replace("/", ".") != name.replace("/", ".")
        }
        if unfit := self._unfit(axes):
            names = ", ".join(sorted({axes.pop(name) for name in unfit})[:5])
            text = f"a series stands on `_step`, since {names} is no whole number at all its points"
            yield Note(text, count=len(unfit))
        counters = set(axes.values())
        hidden = self.ignored | counters | {name.replace(".", "/") for name in counters}
        if counters:
            yield Steps(f"the step metric {' and '.join(f'`{c}`' for c in sorted(counters)[:5])}")

        @cache
        def by_axis(shape: tuple[str, ...]) -> dict[str, list[str]]:
            groups: dict[str, list[str]] = {}
            for name in shape:
                if name not in hidden:
                    groups.setdefault(axes.get(name, _OWN_AXIS), []).append(name)
            return groups

        last: Row | None = None
        for position, (shape, row) in enumerate(self._filled()):
            for axis, group in by_axis(shape).items():
                step = as_step(row.get(axis))
                values = {name: row[name] for name in group}
                times = row.get("_timestamp"), row.get("_runtime")
                yield (made := Row(position if step is None else step, values, *times))
                last = made if last is None or made.step >= last.step else last
        if results := self._results(summary, logged):
            latest = row.get("_timestamp") if self._rows else None
            yield Row(last.step if last else 0, results, latest, closing=True)
        yield from self._numbers.notes()
        yield from left_out(self.left_out)

    def _declared_axis(self, name: str) -> str:
        spellings = (name, name.replace("/", "."))
        sizes = range(min(len(name), _MAX_PATTERN_LENGTH), -1, -1)
        patterns = chain(spellings, (f"{one[:size]}*" for size in sizes for one in spellings))
        return next((self._axes[pattern] for pattern in patterns if pattern in self._axes), "")

    def _filled(self) -> Iterator[tuple[tuple[str, ...], dict[str, float]]]:
        """Each row's names, and the latest value of every name: a row may leave its axis out."""
        latest: dict[str, float] = {}
        for shape, values in self._rows:
            latest.pop(_OWN_AXIS, None)
            latest.update(zip(shape, values, strict=True))
            yield shape, latest

    def _unfit(self, axes: Mapping[str, str]) -> set[str]:
        """The series whose axis is fractional, or not yet logged, at one of their points."""
        wanted = {shape: {axes[n] for n in shape if n in axes} for shape in self._shapes}
        faults = {
            (shape, axis)
            for shape, row in (self._filled() if axes else ())
            for axis in wanted[shape]
            if as_step(row.get(axis)) is None
        }
        return {name for shape, axis in faults for name in shape if axes.get(name) == axis}

    def _results(self, summary: Mapping[str, object], logged: set[str]) -> Mapping[str, float]:
        # `loss` may stand there as {"min": ...} or as `loss.min`, which recap its rows.
        def is_new(name: str) -> bool:
            recapped = (name, name.rpartition("/")[0], name.rpartition(".")[0])
            return not name.startswith("_") and logged.isdisjoint(recapped)

        plain = History()._without_media(summary)
        return {name: value for name, value in Numbers().of(plain).items() if is_new(name)}

    def _without_media(self, record: Mapping[str, object], depth: int = 0) -> dict[str, object]:
        """An image's width, or a histogram's bins, are no metrics."""
        kept = {}
        for name, value in record.items():
            if not isinstance(value, dict) or depth > MAX_NESTING:
                kept[name] = value
            elif "_type" in value:
                kind = str(value["_type"]).partition("/")[0].removesuffix("-file")
                self.left_out[_MEDIA.get(kind, "other media")] += 1
            elif name not in self.ignored:
                kept[name] = self._without_media(value, depth + 1)
        return kept
