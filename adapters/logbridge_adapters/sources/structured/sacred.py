"""A run of Sacred's `FileStorageObserver`: `metrics.json` beside `config.json` and `run.json`."""

import heapq
import re
from collections.abc import Iterator, Mapping
from itertools import chain, repeat
from typing import Any

from logbridge.errors import InputError
from logbridge.events import End, Event, Note, Outcome, Row, Start, Tags
from logbridge.reading.clocks import parse_time
from logbridge.reading.settings import read_settings, sibling_params
from logbridge.reading.values import as_number, as_step
from logbridge.sources import Confidence, Location, Log, Source
from logbridge_adapters.sources.structured._tables.json import json_document, member

_OPENING = r'\{\s*+"[^"\n]{1,500}+":\s*+\{\s*+"(?:steps|timestamps|values)":\s*+\['
_OUTCOMES: dict[str, Outcome] = {
    "COMPLETED": "finished",
    "FAILED": "failed",
    "INTERRUPTED": "killed",
    "TIMEOUT": "killed",
}


def detect(log: Log) -> Confidence:
    text = log.head_text
    if '"steps"' not in text or not re.search(_OPENING, text[:20_000]):
        return Confidence.NONE
    ours = '"timestamps"' in text or run_folder(log.location)
    return Confidence.CERTAIN if ours else Confidence.NONE


def decode(log: Log) -> Iterator[Event]:
    metrics, damage = json_document(log.text())
    if not isinstance(metrics, dict):
        raise InputError("it does not hold Sacred's metrics by name")
    yield from filter(None, [damage])
    notes: list[Note] = []
    series = [_rows(name, lists, notes) for name, lists in metrics.items()]
    # In the order of logging, so that the log's opening stays the same when it grows.
    yield from heapq.merge(*series, key=lambda row: row.time if type(row.time) is float else 0)
    yield from notes
    if folder := run_folder(log.location):
        yield from sibling_params(folder, "config.json")
        try:
            yield from _facts(read_settings(folder / "run.json"), folder.name)
        except (InputError, OSError) as error:
            yield Note(f"run.json gave no status: {error}", warning=True)


def _rows(name: str, lists: Any, notes: list[Note]) -> Iterator[Row]:
    steps, times, values = (member(lists, key, list) for key in ("steps", "timestamps", "values"))
    taken = 0
    for step, time, value in zip(steps, chain(times, repeat(None)), values, strict=False):
        # NumPy's scalars are stored as {"py/object": …, "value": 0.5}.
        point = as_number(value.get("value") if isinstance(value, dict) else value)
        if point is not None and (step := as_step(step)) is not None:
            taken += 1
            yield Row(step, {name: point}, _utc(time))
    if skipped := len(steps) - taken:
        notes.append(Note(f"a step of {name} has no number", count=skipped, warning=True))


def _facts(run: Mapping[str, Any], number: str) -> Iterator[Event]:
    experiment = member(run, "experiment", dict).get("name")
    yield Start(time=_utc(run.get("start_time")), name=experiment and f"{experiment}-{number}")
    tags = {"command": run.get("command"), "host": member(run, "host", dict).get("hostname")}
    yield Tags({f"sacred.{name}": str(value) for name, value in tags.items() if value})
    trace = member(run, "fail_trace", list)
    error = str(trace[-1]).strip() if trace else None
    yield End(_OUTCOMES.get(str(run.get("status"))), _utc(run.get("stop_time")), error=error)


def _utc(text: object) -> float | None:
    """Sacred writes UTC without saying so."""
    if not isinstance(text, str):
        return None
    time = parse_time(text if text.endswith(("Z", "+00:00")) else f"{text[:40]}Z")
    return time if isinstance(time, float) else None


def run_folder(location: Location) -> Location | None:
    ours = location.name.startswith("metrics.json") and (location.parent / "run.json").is_file()
    return location.parent if ours else None


SOURCE = Source(
    name="sacred",
    summary="A run of Sacred's FileStorageObserver (metrics.json)",
    steps="each metric's `steps`",
    times="each metric's `timestamps`, in UTC",
    detect=detect,
    decode=decode,
    folder=run_folder,
    owns_folder=True,
)
