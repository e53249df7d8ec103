"""The CSV that a chart in TensorBoard, W&B or MLflow offers for download."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from logbridge.events import Event, Params, Start, Switch
from logbridge.sources import Confidence, Location, Log, Source
from logbridge_adapters.sources.structured._tables.cells import count, is_missing
from logbridge_adapters.sources.structured._tables.csv import csv_records, header_names
from logbridge_adapters.sources.structured._tables.layout import Known
from logbridge_adapters.sources.structured._tables.one_series import decode_series
from logbridge_adapters.sources.structured._tables.opening import as_table
from logbridge_adapters.sources.structured._tables.rows import Item, decode_records
from logbridge_adapters.sources.structured._tables.words import key

_TENSORBOARD = {"wall_time", "step", "value"}
_MLFLOW = {"run", "run_id", "metric", "step", "timestamp", "value"}
_DOWNLOAD = r"run[-_](?P<run>.*?)(?:-tag-|,tag_)(?P<tag>.+)"
_KERAS_HALF = r"(?:(?P<run>.*)_)?(?P<half>train|validation)"
_BAND = ("__MIN", "__MAX")


def detect(log: Log) -> Confidence:
    columns = list(as_table(log).columns)
    ours = set(map(key, columns)) in (_TENSORBOARD, _MLFLOW) or _wandb_axis(columns)
    return Confidence.CERTAIN if ours else Confidence.NONE


def decode(log: Log) -> Iterator[Event]:
    names = header_names(log.head)
    if axis := _wandb_axis(names):
        items = _by_wandb_run(csv_records(log.lines()), axis)
        return decode_records(items, log, Known(step=["step"]))
    if set(map(key, names)) == _TENSORBOARD:
        return _tensorboard(log)
    return _mlflow(log)


def _mlflow(log: Log) -> Iterator[Event]:
    for event in decode_records(csv_records(log.lines()), log, Known(step=["step"])):
        ids = event.values.values() if isinstance(event, Params) else ()
        own = next((text for text in map(str, ids) if re.fullmatch("[0-9a-f]{32}", text)), None)
        yield Start(id=f"mlflow:{own}") if own else event


def _tensorboard(log: Log) -> Iterator[Event]:
    """Only the file's name tells the run and the tag."""
    stem = _stem(log.location)
    found = re.fullmatch(_DOWNLOAD, stem)
    run, tag = found.groups() if found else ("", stem)
    half = re.fullmatch(_KERAS_HALF, run)
    run = (half["run"] or "") if half else run.strip(".")
    yield Switch(run)
    yield Start(name=run or None)
    validation = bool(half and half["half"] == "validation")
    yield from decode_series(log, tag, Known(step=["step"], one_run=True), validation=validation)


def _wandb_axis(names: list[str]) -> str | None:
    """The x axis, if these are the columns of a W&B chart."""
    axes = [name for name in names if " - " not in name]
    banded = any(" - " in name and name.upper().endswith(_BAND) for name in names)
    return axes[0] if axes and (banded or (axes == ["Step"] and names[1:])) else None


def _by_wandb_run(items: Iterable[Item], axis: str) -> Iterator[Item]:
    """`<run> - <key>` columns, as one record for each run in a row."""
    for item in items:
        if not isinstance(item, tuple):
            yield item
            continue
        record, line = item
        runs: dict[str, dict[str, Any]] = {}
        for column, cell in record.items():
            run, _, name = column.rpartition(" - ")
            if run and not name.upper().endswith(_BAND) and not is_missing(cell):
                runs.setdefault(run, {})[name] = cell
        for run, values in runs.items():
            own_step = values.pop(next((n for n in values if n.lower() == "_step"), ""), None)
            counts = "time" not in key(axis) or "step" in key(axis)
            if counts and (own_step is None or count(record.get(axis)) is not None):
                yield {**values, "run": run, "step": record.get(axis)}, line
            else:
                yield {**values, "run": run, "step": own_step, axis: record.get(axis)}, line


def _stem(location: Location) -> str:
    return re.sub(r"(?i)(?:\.(?:csv|txt|gz|bz2|xz|zst))+$", "", location.name) or "value"


def download_folder(location: Location) -> Location | None:
    """TensorBoard's downloads of several tags belong together."""
    return location.parent if re.fullmatch(_DOWNLOAD, _stem(location)) else None


SOURCE = Source(
    name="tracker-export-csv",
    summary="A chart's CSV download from TensorBoard, W&B or MLflow",
    steps="the step column, or the x axis of a W&B chart",
    times="`Wall time` or `timestamp`; a W&B chart has none",
    detect=detect,
    decode=decode,
    folder=download_folder,
    joins=True,
)
