"""One stretch of a run as a `.wandb` file, with its attachments in `files/` beside it."""

import json
import os
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from logbridge.errors import TrackerError
from logbridge.events import Attachment, Outcome
from logbridge.sinks import Sample
from logbridge_adapters import _wandb_file
from logbridge_adapters._atomic import inside
from logbridge_adapters._tfrecord import BadRecord
from logbridge_adapters._wandb_schema import record_class
from logbridge_adapters.sinks.wandb.entry import Entry
from logbridge_adapters.sinks.wandb.history import AXIS, ELAPSED, Tail

_EXIT_CODES = {None: 0, "finished": 0, "failed": 1, "killed": 255}
_compact = json.JSONEncoder(separators=(",", ":")).encode


class Segment:
    def __init__(self, path: Path, entry: Entry, tail: Tail) -> None:
        self.path, self.entry, self.tail = path, entry, tail
        self._stream = path.open("wb")
        self._writer = _wandb_file.Writer(self._stream)
        run: dict[str, Any] = {
            "run_id": entry.id,
            "entity": entry.entity,
            "project": entry.project,
            "display_name": entry.name,
            "run_group": entry.group,
            "tags": entry.labels,
            "config": _changes(entry.config),
            "start_time": {"seconds": int(entry.start)},
            "resume": True,
        }
        self._write(run=run)

    def add_rows(self, samples: Iterable[Sample]) -> None:
        start = self.entry.start
        # Refilling the last record of the same shape is several times faster than making one.
        blanks: dict[tuple[str, ...], tuple[Any, list[Any]]] = {}
        for sample in samples:
            row = self.tail.next_row(sample, start)
            if (names := tuple(row)) not in blanks:
                keys = [{"key": name.encode()} for name in names]
                record = record_class()(history={"item": keys})
                blanks[names] = record, list(record.history.item)
            record, items = blanks[names]
            record.history.step.num = row["_step"]
            values = _compact([*row.values()])[1:-1].encode().split(b",")
            for item, value in zip(items, values, strict=True):
                item.value_json = value
            self._writer.write(record.SerializeToString())

    def add_file(self, attachment: Attachment) -> tuple[str, int]:
        """Its name in W&B, clear of the SDK's own `config.yaml`, and its size."""
        files = self.path.parent / "files"
        copy = inside(files / "source", attachment.name)
        name = copy.relative_to(files).as_posix()
        copy.parent.mkdir(parents=True, exist_ok=True)
        with attachment.open() as original, copy.open("wb") as stream:
            shutil.copyfileobj(original, stream)
        self._write(files={"files": [{"path": name}]})
        return name, copy.stat().st_size

    def take_over(self, earlier: Path) -> None:
        """Copy the rows and attachments of a file that this one will replace."""
        for record in _records(earlier):
            if record.HasField("history") or record.HasField("files"):
                self._writer.write(record.SerializeToString())

    def pause(self) -> None:
        """End the file, but not the run."""
        latest = self.tail.latest.get("_timestamp", 0)
        self._end(runtime=self.runtime(latest), not_complete=True)

    def finish(self, outcome: Outcome | None, end: float) -> None:
        self._write(config=_changes(self.entry.config))
        self._end(runtime=self.runtime(end), exit_code=_EXIT_CODES[outcome])
        os.fsync(self._stream.fileno())

    def runtime(self, moment: float) -> int:
        return min(max(round(moment - self.entry.start), 0), 2**31 - 1)

    def flush(self) -> None:
        self._stream.flush()

    def close(self) -> None:
        self._stream.close()

    def _end(self, **how: int) -> None:
        # A resumed run forgets its axes and may get a stale summary, so each file has them all.
        self._write(metric={"name": AXIS, "options": {"defined": True, "hidden": True}})
        for name in (ELAPSED, *self.tail.series_names):
            metric = {"name": name, "step_metric": AXIS, "options": {"defined": True}}
            self._write(metric=metric)
        self._write(summary=_changes(self.tail.latest))
        self._write(exit=how)
        self.flush()

    def _write(self, **content: object) -> None:
        self._writer.write(record_class()(**_encoded(content)).SerializeToString())


def rows_in(path: Path) -> Iterator[dict[str, Any]]:
    for record in _records(path):
        if record.HasField("history"):
            yield {item.key.decode(): json.loads(item.value_json) for item in record.history.item}


def _records(path: Path) -> Iterator[Any]:
    try:
        with path.open("rb") as stream:
            yield from map(record_class().FromString, _wandb_file.records(stream))
    except BadRecord as error:
        raise TrackerError(f"{path} is damaged: {error}; --replace writes it anew") from error


def _encoded(value: Any) -> Any:
    """Text in the schema is bytes."""
    if isinstance(value, dict):
        return {key: _encoded(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(_encoded, value))
    return value.encode() if isinstance(value, str) else value


def _changes(values: dict[str, Any]) -> dict[str, Any]:
    items = [(key, value) for key, value in values.items() if key != "_wandb"]
    return {"update": [{"key": key, "value_json": json.dumps(value)} for key, value in items]}
