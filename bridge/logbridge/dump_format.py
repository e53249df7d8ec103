"""The versioned JSON Lines form of a run. docs/dump.md describes it."""

import json
import math
from collections.abc import Iterable, Iterator
from typing import Any, get_args

from logbridge.errors import InputError
from logbridge.events import (
    End,
    Event,
    Note,
    Outcome,
    Params,
    Row,
    Start,
    Steps,
    Switch,
    Tags,
    TimeKind,
)
from logbridge.reading.values import Numbers, as_number, as_step
from logbridge.run import Run
from logbridge.samples import samples
from logbridge.sources import Line

HEADER_KEY = "logbridge"
VERSION = 1


def encode_dump(run: Run) -> Iterator[str]:
    """Strict JSON: NaN and the infinities are written as strings."""
    for record in _records(run):
        yield json.dumps(record, ensure_ascii=False, allow_nan=False)


def _records(run: Run) -> Iterator[dict[str, object]]:
    identity = run._identity
    yield {
        HEADER_KEY: VERSION,
        "event": "start",
        "name": run.name,
        "id": identity.own_id,
        "parent": identity.parent_id,
        "group": run.group,
        "time": run.start,
        "time_kind": run.time_kind,
        "times_from": run.times_from,
        "steps_from": run.steps_from,
        "steps_printed": identity.steps_printed,
        "source": run.source,
        "format": run.format,
    }
    if run.params:
        yield {"event": "params", "values": run.params}
    if run.tags:
        yield {"event": "tags", "values": run.tags}
    for time, step, values in samples(run.series):
        spelled = {name: v if math.isfinite(v) else json.dumps(v) for name, v in values.items()}
        yield {"event": "row", "step": step, "time": time, "values": spelled}
    for note in run.notes:
        yield {"event": "note", **vars(note)}
    yield {"event": "end", "outcome": run.outcome, "time": run.end}


def decode_dump(lines: Iterable[Line]) -> Iterator[Event]:
    numbers, runs = Numbers(), 0
    for line in lines:
        try:
            record = json.loads(line.text)
            if HEADER_KEY in record:
                _check_version(record[HEADER_KEY])
                runs += 1
                if runs > 1:
                    yield Switch(f"run {runs}")
            yield from list(_events(record, line, numbers))
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
            reason = "is not a valid event" if line.ending else "is cut off"
            yield Note(f"a line that {reason} was skipped", line.number, warning=True)
    yield from numbers.notes()


def _check_version(version: object) -> None:
    if version != VERSION:
        raise InputError(
            f"it is a dump of version {version!r}; this logbridge reads version {VERSION}"
        )


def _events(record: dict[str, Any], line: Line, numbers: Numbers) -> Iterator[Event]:
    time = as_number(record.get("time"))
    match record.get("event", "start" if HEADER_KEY in record else "row"):
        case "row" if (step := as_step(record["step"])) is not None:
            marks = {mark: record.get(mark) is True for mark in ("closing", "provisional")}
            yield Row(step, numbers.of(record["values"]), time or line.time, **marks)
        case "start":
            name, id, group, parent = (_text(record, k) for k in ("name", "id", "group", "parent"))
            kind = record.get("time_kind")
            yield Start(time, name, id, group, parent, kind if kind in get_args(TimeKind) else None)
            if origin := _text(record, "steps_from"):
                yield Steps(origin, bool(record.get("steps_printed", True)))
        case "params":
            yield Params(dict(record["values"].items()))
        case "tags":
            yield Tags({key: str(value) for key, value in record["values"].items()})
        case "note":
            place, count = as_step(record.get("line")), as_step(record.get("count")) or 1
            yield Note(str(record["text"]), place, count, bool(record.get("warning")))
        case "end" if record.get("outcome") in (None, *get_args(Outcome)):
            yield End(record.get("outcome"), time)
        case _:
            raise ValueError(record)


def _text(record: dict[str, Any], key: str) -> str | None:
    return None if record.get(key) is None else str(record[key])
