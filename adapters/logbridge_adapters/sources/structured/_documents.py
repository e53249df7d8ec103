"""The shapes in which a JSON document holds a history, each turned into records."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from logbridge.events import Note
from logbridge.reading.values import flatten
from logbridge_adapters.sources.structured import _words as words
from logbridge_adapters.sources.structured._cells import count, number

Record = dict[str, Any]

_DEEPEST = 4
_SETTINGS = r"config|configuration|args|arguments|params|parameters|h(?:yper)?_?param(?:eter)?s"


class History:
    """What a document holds: its records, and the settings beside them."""

    def __init__(self, document: Any) -> None:
        self.settings: Record = {}
        self.notes: list[Note] = []
        self._tables: dict[tuple[str, ...], list[Record]] = {}
        self._lists: dict[tuple[str, ...], list[Any]] = {}
        self._unused: list[str] = []
        self._collect(document, ())
        self.is_lists = bool(self._lists) and not self._tables
        self.records = list(self._records())
        if self._unused:
            listed = ", ".join(self._unused[:8])
            self.notes.append(
                Note(f"what is no series was left out: {listed}", None, len(self._unused))
            )

    def _collect(self, value: Any, path: tuple[str, ...]) -> None:
        name = path[-1] if path else ""
        if isinstance(value, dict) and words.is_named(name, _SETTINGS):
            self.settings.update(value)
        elif records := _as_records(value, name):
            self._tables[path] = records
        elif isinstance(value, list) and _is_series(value, name):
            self._lists[path] = value
        elif isinstance(value, dict) and len(path) < _DEEPEST:
            for inner, item in value.items():
                self._collect(item, (*path, inner))
        elif len(path) == 1 and _is_setting(name, value):
            self.settings[name] = value
        elif value not in ([], None):
            self._unused.append("/".join(path))

    def _records(self) -> Iterator[Record]:
        # Lists beside a table of records are summaries of it, unless they are about training.
        tables = {path: table for path, table in self._tables.items() if _has_history(table)}
        self._unused += ["/".join(path) for path in self._tables if path not in tables]
        lists = {p: v for p, v in self._lists.items() if not tables or words.is_of_training(p[-1])}
        self._unused += ["/".join(path) for path in self._lists if path not in lists]
        shared = _shared_start([path[:-1] for path in lists] + list(tables))
        for path, table in tables.items():
            yield from (_under(path[shared:], record) for record in table)
        by_place: dict[tuple[str, ...], dict[str, list[Any]]] = {}
        for path, values in lists.items():
            by_place.setdefault(path[shared:-1], {})[path[-1]] = values
        yield from self._zipped(by_place, counted=bool(tables))

    def _zipped(
        self, by_place: Mapping[tuple[str, ...], dict[str, list[Any]]], counted: bool
    ) -> Iterator[Record]:
        """A list goes with a counter of its own length, or by position if there is no counter."""
        groups: dict[tuple[tuple[str, ...], int], dict[str, list[Any]]] = {}
        for place, lists in by_place.items():
            for name, values in lists.items():
                groups.setdefault((place, len(values)), {})[name] = values
        counters = {
            group: min(found, key=lambda name: words.counter_rank(name) or 0)
            for group, lists in groups.items()
            if (found := [name for name in lists if _is_counter(name, lists[name])])
        }
        if not counters and not counted:
            yield from _by_position(
                {"/".join((*p, n)): v for p in by_place for n, v in by_place[p].items()}
            )
            return
        main = next(iter(counters.values()), "")
        for (place, length), lists in groups.items():
            home = next((g for g in ((place, length), ((), length)) if g in counters), None)
            if home is None:
                names = ", ".join("/".join((*place, name)) for name in lists)
                text = f"a list was skipped, as no list of steps has its length: {names[:200]}"
                self.notes.append(Note(text, warning=True))
                continue
            columns = {
                name: v
                for name, v in lists.items()
                if (home, name) != ((place, length), counters[home])
            }
            for step, record in zip(
                groups[home][counters[home]], _by_position(columns), strict=False
            ):
                yield {**_under(place, record), main: step}


def _as_records(value: Any, name: str) -> list[Record] | None:
    if isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
        return value
    if isinstance(value, list) and value and all(map(_is_pair, value)) and words.is_result(name):
        return [{"step": step, "": point} for step, point in value]
    if isinstance(value, dict) and value and all(count(key) is not None for key in value):
        counter = re.match(r"[A-Za-z]*", next(iter(value)))[0] or "step"  # type: ignore[index]
        records = [item if isinstance(item, dict) else {"": item} for item in value.values()]
        if not _is_about_training(name, records[0]):
            return None
        if any(map(words.is_sure_counter, records[0])):
            return records
        return [{counter: key, **record} for key, record in zip(value, records, strict=True)]
    return None


def _is_about_training(name: str, record: Record) -> bool:
    return any(map(words.is_objective, [name, *record])) or (
        "" in record and words.is_of_training(name)
    )


def _is_pair(item: Any) -> bool:
    return isinstance(item, list) and len(item) == 2 and type(item[0]) is int


def _is_series(values: list[Any], name: str) -> bool:
    first = next((value for value in values if value is not None), None)
    return bool(name) and (
        number(first) is not None
        or (isinstance(first, str) and words.is_named(name, r".*(?:time|date).*"))
    )


def _is_counter(name: str, values: list[Any]) -> bool:
    counts = [count(value) for value in values[:50]]
    named = words.counter_rank(name) is not None or words.is_named(
        name, r"\w+_(?:steps|epochs|iters|iterations)"
    )
    if not named or None in counts or words.is_result(name):
        return False
    return words.is_sure_counter(name) or counts == sorted(set(counts))  # type: ignore[type-var]


def _is_setting(name: str, value: Any) -> bool:
    progress = words.is_named(name, r"(?:best|final|last|total|current)_.*|.*_time")
    measured = words.is_result(name) or words.counter_rank(name) is not None
    return (
        isinstance(value, str | int | float)
        and not progress
        and not (measured and not isinstance(value, str) and name != "epochs")
    )


def _has_history(table: list[Record]) -> bool:
    names = {name for record in table[:5] for name, _ in flatten(record)}
    return any(words.counter_rank(name) is not None or words.is_objective(name) for name in names)


def _shared_start(paths: list[tuple[str, ...]]) -> int:
    """How many leading keys, such as `history`, are the same for all and so say nothing."""
    length = 0
    for keys in zip(*paths, strict=False):
        if (
            len(set(keys)) > 1
            or words.is_of_training(keys[0])
            and not words.is_named(keys[0], r".*(?:history|logs?|metrics|results|stats)")
        ):
            break
        length += 1
    return length


def _under(path: tuple[str, ...], record: Record) -> Record:
    """The record's series, named after the place where it lies."""
    if not path:
        return record
    return {
        name
        if words.counter_rank(name) is not None or words.is_named(name, "timestamp")
        else "/".join(filter(None, (*path, name))): value
        for name, value in record.items()
    }


def _by_position(lists: Mapping[str, list[Any]]) -> Iterator[Record]:
    at = 0
    while lists := {name: values for name, values in lists.items() if len(values) > at}:
        yield {name: values[at] for name, values in lists.items()}
        at += 1
