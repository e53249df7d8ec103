"""`vis_data/scalars.json`, the JSON Lines of MMEngine and the OpenMMLab 2 toolboxes."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice

from logbridge.events import Event, Note, Row, Start
from logbridge.reading.clocks import time_in_name
from logbridge.reading.settings import sibling_params
from logbridge.reading.values import Numbers, as_step
from logbridge.sources import Confidence, Location, Log, NativeName, Source
from logbridge_adapters.sources.structured._tables.json import first_records, json_lines


def detect(log: Log) -> Confidence:
    if 'data_time"' not in log.head_text:
        return Confidence.NONE
    records = first_records(log.head)
    # MMEngine adds the step last. MMCV and Detectron2 have a `data_time` too, but no `step`.
    ours = all(list(record)[-1:] == ["step"] for record in records) and any(
        {"time", "data_time"} <= {name.rpartition("/")[2] for name in record} for record in records
    )
    return Confidence.CERTAIN if ours else Confidence.NONE


def decode(log: Log) -> Iterator[Event]:
    if folder := run_folder(log.location):
        yield Start(time=time_in_name(folder.name))
    if folder or log.location.name.startswith("scalars."):
        yield from sibling_params(log.location.parent, "config.py")

    numbers = Numbers()
    elapsed, previous = 0.0, _first_iteration(log)
    for found in json_lines(log.lines()):
        if isinstance(found, Note):
            yield found
            continue
        record, line = found
        if (step := as_step(record.pop("step", None))) is None:
            yield Note("a record with no step was skipped", line.number, warning=True)
            continue
        training = _is_training(record)
        if record.get("iter") == step:
            del record["iter"]
        values = numbers.of(record)
        if training:
            # `time` is a mean over recent iterations, so this sum is only an estimate.
            seconds = values.get("time") or values.get("train/time", 0.0)
            if 0 < seconds < float("inf"):
                elapsed += seconds * max(0, step - previous)
            previous = step
        yield Row(step, values, elapsed=elapsed, validation=not training)
    yield from numbers.notes()


def _is_training(record: Mapping[str, object]) -> bool:
    return (
        "lr" in record
        or "iter" in record
        or "epoch" in record
        or any(name.endswith(("_lr", ".lr", "/lr")) for name in record)
    )


def _first_iteration(log: Log) -> int:
    """Where this launch began: 0, or after a resume one interval before its first row."""
    steps = (as_step(row.get("step")) for row in first_records(log.head) if _is_training(row))
    match list(islice(steps, 2)):
        case [int(first), int(second)] if second > first:
            return max(0, 2 * first - second)
    return 0


def run_folder(location: Location) -> Location | None:
    launch = location.parent.parent
    if location.parent.name == "vis_data":
        return launch
    return location.parent if re.fullmatch(r"\d{8}_\d{6}", location.parent.name) else None


SOURCE = Source(
    name="mmengine-scalars",
    summary="MMEngine's vis_data/scalars.json (MMDetection 3, MMSegmentation 1, MMPreTrain)",
    steps="each row's `step`: iterations in training rows, often epochs in validation rows",
    times="the dated folder, plus the seconds per iteration",
    detect=detect,
    decode=decode,
    folder=run_folder,
    native=lambda _tracker, name: NativeName(name),
)
