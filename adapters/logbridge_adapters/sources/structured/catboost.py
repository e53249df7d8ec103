"""CatBoost's `catboost_info`. Its tables and event files repeat `catboost_training.json`."""

import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from logbridge.errors import InputError
from logbridge.events import End, Event, Note, Row, Start
from logbridge.reading.values import as_number, as_step
from logbridge.sources import Confidence, Location, Log, Source
from logbridge_adapters._tfrecord import BadRecord, records
from logbridge_adapters.sources.structured._tables.json import json_document, member

_FILE = "catboost_training.json"
_OWN_ENTRY = rf"{_FILE}|(?:learn|test)(?:\d*|_error\.tsv)|time_left\.tsv|meta\.tsv|tmp|\..*"
_MODEL = r"snapshot|\.(?:cbm|bin|pkl|bkp)$"
_WALL_TIME_TAG = 0x09
_SLACK_SECONDS = 2  # its events have whole seconds


def detect(log: Log) -> Confidence:
    text = log.head_text
    ours = re.match(r'\{\s*+"meta":', text) and '"learn_metrics"' in text
    return Confidence.CERTAIN if ours or log.location.name == _FILE else Confidence.NONE


def decode(log: Log) -> Iterator[Event]:
    document, damage = json_document(log.text())
    if not (meta := member(document, "meta", dict)):
        raise InputError("it has no `meta`, which names CatBoost's metrics")
    yield from filter(None, [damage])
    folder = log.location.parent
    name = folder.parent.name if folder.name == "catboost_info" else ""
    iterations = member(document, "iterations", list)
    written = _written(folder / "learn" / "events.out.tfevents")
    is_resumed = bool(written) and _is_resumed(iterations, written[-1] - written[0])
    yield Start(name=name or None, time=written[0] if written and not is_resumed else None)
    names, step = _names(meta), None
    for record in iterations:
        step = as_step(record.get("iteration")) if isinstance(record, dict) else None
        if step is None:
            yield Note("a record with no iteration was skipped", warning=True)
            continue
        printed = {
            name: as_number(value)
            for data, metrics in names.items()
            for name, value in zip(metrics, member(record, data, list), strict=False)
        }
        values = {name: value for name, value in printed.items() if value is not None}
        if skipped := len(printed) - len(values):
            yield Note("a value that is not a number was left out", count=skipped, warning=True)
        yield Row(step, values, elapsed=as_number(record.get("passed_time")))
    if step is not None and step + 1 == meta.get("iteration_count"):
        yield End("finished")
    if is_resumed:
        yield End(time=written[-1])
        yield Note("it was resumed from a snapshot, so its times are counted back from its end")


def _names(meta: dict[str, Any]) -> dict[str, list[str]]:
    """For each data set, the names of the values in its lists."""
    return {
        str(data): [
            f"{data}/{member(metric, 'name', str)}"
            for metric in member(meta, f"{kind}_metrics", list)
        ]
        for kind in ("learn", "test")
        for data in member(meta, f"{kind}_sets", list)
    }


def _written(events: Location) -> list[float]:
    """Only its event files have a clock, with which each event opens."""
    times = []
    with suppress(OSError, BadRecord, struct.error), events.open() as stream:
        for record in records(stream):
            tag, time = struct.unpack_from("<Bd", record)
            times += [time] if tag == _WALL_TIME_TAG else []
    return times


def _is_resumed(iterations: list[Any], seconds: float) -> bool:
    """A resume writes all earlier events again at once, so they span less than training took."""
    known = [one for one in iterations if isinstance(one, dict)]
    passed = [time for one in known if (time := as_number(one.get("passed_time")))]
    had_ended = any(one.get("remaining_time") == 0 for one in known[:-1])
    return had_ended or (bool(passed) and passed[-1] - passed[0] > seconds + _SLACK_SECONDS)


def run_folder(location: Location) -> Location | None:
    """`train_dir` can be a folder with other logs too."""
    entries = (one.name for one in location.parent.iterdir() if not re.search(_MODEL, one.name))
    ours = location.name == _FILE and all(re.fullmatch(_OWN_ENTRY, name) for name in entries)
    return location.parent if ours else None


SOURCE = Source(
    name="catboost-json",
    summary="CatBoost's catboost_info folder (catboost_training.json)",
    steps="`iteration`, which counts from 0",
    times="`passed_time`, from the first time in its event file",
    detect=detect,
    decode=decode,
    folder=run_folder,
    owns_folder=True,
)
