"""A CSV or TOML file that labels runs one by one."""

import csv
import glob
import io
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, get_args

from logbridge.errors import UsageError
from logbridge.events import Outcome
from logbridge.locations import Location
from logbridge.options import Options
from logbridge.reading.settings import parse_toml
from logbridge.templates import check

_LABELS = ("name", "group", "status", "start_time")
_SETTINGS = ("experiment", "project")
_COLUMNS = f"path, owner, {', '.join(_LABELS + _SETTINGS)}, tags, tags.NAME and params.NAME"


@dataclass(frozen=True)
class Labels:
    """What a manifest says of one run. It overrules the options of the same names."""

    options: Mapping[str, Any] = field(default_factory=dict)
    tags: Mapping[str, str] = field(default_factory=dict)
    params: Mapping[str, Any] = field(default_factory=dict)
    settings: Mapping[str, str] = field(default_factory=dict)

    def __or__(self, other: "Labels") -> "Labels":
        return Labels(*({**getattr(self, name), **theirs} for name, theirs in vars(other).items()))

    def over(self, options: Options) -> Options:
        tags, params = {**options.tags, **self.tags}, {**options.params, **self.params}
        return replace(options, **self.options, tags=tags, params=params)


class Manifest:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._folder = Path(path).resolve().parent
        self._rows: dict[str, Labels] = {}
        place = ""
        try:
            for place, row in _rows(Path(path)):  # noqa: B007
                key, labels = _parsed(row)
                self._rows[key] = self._rows.get(key, Labels()) | labels
        except OSError as error:
            raise UsageError(f"{path}: {error.strerror}") from error
        except (ValueError, csv.Error, RecursionError) as error:
            raise UsageError(f"{path}{place}: {error}") from error
        self._globs = list(filter(glob.has_magic, self._rows))
        self.unused = dict.fromkeys(self._rows)

    def labels(self, location: Location, steps: Sequence[str]) -> Labels:
        """The rows for a log and the folders above it. The nearest one has the last word."""
        keys: list[str] = []
        while location.surroundings != location:
            real = Path(location.address() or "")
            beside = os.path.relpath(real, self._folder) if real.is_absolute() else ""
            names = list(
                filter(None, ["/".join(steps), beside.replace(os.sep, "/"), str(location)])
            )
            keys += [name for name in names if name in self._rows]
            keys += [key for key in self._globs[::-1] if any(fnmatchcase(n, key) for n in names)]
            location, steps = location.surroundings, steps[:-1]
        labels = Labels()
        # A row that spells the path out beats any glob.
        keys.reverse()
        for key in sorted(keys, key=lambda key: not glob.has_magic(key)):
            self.unused.pop(key, None)
            labels |= self._rows[key]
        return labels


def _rows(path: Path) -> Iterator[tuple[str, Mapping[str, Any]]]:
    text = path.read_text("utf-8-sig")
    if path.suffix.lower() == ".toml":
        document = parse_toml(text)
        tables = document.pop("run", None)
        if document or not isinstance(tables, list) or not all(type(t) is dict for t in tables):
            raise ValueError("a manifest holds only [[run]] tables, each with a path")
        yield from ((f", run {number}", table) for number, table in enumerate(tables, 1))
        return
    delimiter = max(",;\t", key=text.partition("\n")[0].count)
    reader = csv.DictReader(io.StringIO(text), delimiter=delimiter, restkey="beyond the header")
    yield from ((f", line {reader.line_num}", row) for row in reader if any(row.values()))


def _parsed(row: Mapping[str, Any]) -> tuple[str, Labels]:
    path = ""
    options: dict[str, Any] = {}
    tables: dict[str, dict[str, Any]] = {"tags": {}, "params": {}}
    settings = {}
    for heading, value in row.items():
        table, _, key = heading.strip().partition(".")
        column = table.lower().replace("-", "_")
        column = {"tag": "tags", "param": "params", "date": "start_time"}.get(column, column)
        value = value.strip() if isinstance(value, str) else value
        if column not in (*tables, *(() if key else ("path", "owner", *_LABELS, *_SETTINGS))):
            raise ValueError(f"there is no column {heading!r}; there are {_COLUMNS}")
        if value in (None, ""):
            continue
        if column in tables:
            tables[column] |= {key: value} if key else _pairs(value)
        elif column == "path":
            path = str(value).removeprefix("./").rstrip("/")
        elif column == "owner":
            tables["tags"]["owner"] = value
        elif column in _SETTINGS:
            settings[column] = _template(value)
        else:
            options[column] = _option(column, str(value))
    if not path:
        raise ValueError("it has no path")
    tags = {key: _template(value) for key, value in tables["tags"].items()}
    return path, Labels(options, tags, tables["params"], settings)


def _option(column: str, text: str) -> object:
    if column == "start_time":
        start = datetime.fromisoformat(text)
        if not 1970 < start.year < 3000:
            raise ValueError(f"{text!r} is not between 1971 and 2999")
        return start
    if column == "status" and text.lower() not in get_args(Outcome):
        raise ValueError(f"the status {text!r} is none of {', '.join(get_args(Outcome))}")
    return text.lower() if column == "status" else _template(text)


def _template(value: object) -> str:
    try:
        check([str(value)])
    except UsageError as error:
        raise ValueError(str(error)) from error
    return str(value)


def _pairs(value: object) -> dict[str, Any]:
    if isinstance(value, dict):
        return value
    pairs = [pair.partition("=") for pair in str(value).split(";") if pair.strip()]
    if not all(key.strip() and sign for key, sign, _ in pairs):
        raise ValueError(f"{value!r} is not of the form KEY=VALUE;KEY=VALUE")
    return {key.strip(): text.strip() for key, _, text in pairs}
