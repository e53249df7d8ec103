"""`*.log.json`, the JSON Lines of MMCV and the OpenMMLab 1 toolboxes."""

import re
from collections.abc import Iterator
from typing import Any

from logbridge.events import End, Event, Note, Params, Row, Start, Steps
from logbridge.reading.clocks import time_in_name
from logbridge.reading.values import Numbers, as_step
from logbridge.scanning.arguments import assignments
from logbridge.sources import Confidence, Log, Source
from logbridge_adapters.sources.structured._tables.json import json_lines
from logbridge_adapters.sources.structured._tables.numbering import Numbering
from logbridge_adapters.sources.structured._tables.opening import as_json_lines

_STEPS = "`iter`, counted on from the last one logged in the epoch before"


def detect(log: Log) -> Confidence:
    if '"mode"' not in log.head_text:
        return Confidence.NONE
    columns = as_json_lines(log).columns.keys()
    is_signed = not columns.isdisjoint({"data_time", "memory", "env_info"}) or _counts_epochs(log)
    ours = is_signed and {"mode", "epoch", "iter"} <= columns
    return Confidence.CERTAIN if ours else Confidence.NONE


def _counts_epochs(log: Log) -> bool:
    """Epochs that are shorter than the logging interval leave only their validation."""
    if '"env_info": ' not in log.head_text or '"mode": "train"' in log.head_text:
        return False
    epochs = as_json_lines(log).columns.get("epoch", [])
    return len(set(map(str, epochs))) == len(epochs) > 1


def decode(log: Log) -> Iterator[Event]:
    length = _epoch_length(log)
    exact = f"`iter`, as (epoch - 1) * {length} + iter, with the length from the text log"
    counts_epochs = _counts_epochs(log)
    yield Steps("`epoch`" if counts_epochs else exact if length else _STEPS, printed=False)
    yield Start(time=time_in_name(log.location.name))
    numbering, numbers = Numbering(), Numbers()
    step, duration = None, 0.0
    for item in json_lines(log.lines()):
        if isinstance(item, Note):
            yield item
            continue
        record, line = item
        if "mode" not in record:
            yield from _settings(record)
            continue
        training = record.pop("mode") == "train"
        epoch, done = as_step(record.get("epoch")), as_step(record.pop("iter", None))
        if epoch is None or (training and done is None):
            yield Note("a record with no epoch or iter was skipped", line.number, warning=True)
            continue
        values = numbers.of(record)
        if training and done is not None:
            before = step
            step = (epoch - 1) * length + done if length else numbering.step(done, epoch, ())
            if values.get("time", 0) > 0:
                duration += values["time"] * max(0, done if before is None else step - before)
            yield Row(step, values, line.time, duration or None)
        elif counts_epochs:
            own = {name: value for name, value in values.items() if name != "epoch"}
            yield Row(epoch, own, line.time, validation=True)
        else:  # its `iter` counts validation batches, and its `lr` repeats the training's
            own = {name: value for name, value in values.items() if name != "lr"}
            yield Row(epoch * length if length else step or 0, own, line.time, validation=True)
    yield from numbers.notes()
    yield End(duration=duration)


def _settings(header: dict[str, Any]) -> Iterator[Event]:
    yield Params({name: header[name] for name in ("seed", "exp_name") if name in header})
    if isinstance(config := header.get("config"), str):
        yield Params(assignments(config))


def _epoch_length(log: Log) -> int | None:
    """Only the text log beside it says how long an epoch is."""
    name, suffix, _ = log.location.name.rpartition(".log.json")
    text_log = log.location.parent / f"{name}.log"
    if not suffix or not text_log.is_file():
        return None
    found = re.search(
        r"Epoch \[\d{1,9}\]\[\d{1,9}/(\d{1,9})\]", Log(text_log, head_size=2**20).head_text
    )
    return int(found[1]) if found else None


SOURCE = Source(
    name="mmcv-json",
    summary="MMCV's *.log.json (MMDetection 2, MMSegmentation 0, MMClassification)",
    steps=_STEPS,
    times="the date in the file's name, plus the seconds per iteration",
    detect=detect,
    decode=decode,
)
