"""One stretch of a run as a `.wandb` file, with its attachments in `files/` beside it."""

import json
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from wandb.proto.wandb_internal_pb2 import Record

from logbridge.errors import TrackerError
from logbridge.events import Attachment, Outcome
from logbridge.sinks import Sample
from logbridge_adapters import _wandb_file
from logbridge_adapters._tfrecord import BadRecord
from logbridge_adapters.sinks.wandb.entry import Entry
from logbridge_adapters.sinks.wandb.history import AXIS, ELAPSED, Tail

_EXIT_CODES = {None: 0, "finished": 0, "failed": 1, "killed": 255}
_NON_FINITE = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}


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
        self._write(Record(run=run))

    def add_rows(self, samples: Iterable[Sample]) -> None:
        start = self.entry.start
        for sample in samples:
            row = self.tail.next_row(sample, start)
            record = Record()
            record.history.step.num = int(row["_step"])
            add = record.history.item.add
            for name, text in zip(row, map(repr, row.values()), strict=True):
                add(key=name, value_json=_NON_FINITE.get(text, text))
            self._write(record)

    def add_file(self, attachment: Attachment) -> tuple[str, int]:
        """Its name in W&B, clear of the SDK's own `config.yaml`, and its size."""
        name = f"source/{attachment.name}"
        copy = self.path.parent / "files" / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        with attachment.open() as original, copy.open("wb") as stream:
            shutil.copyfileobj(original, stream)
        self._write(Record(files={"files": [{"path": name}]}))
        return name, copy.stat().st_size

    def take_over(self, earlier: Path) -> None:
        """Copy the rows and attachments of a file that this one will replace."""
        for record in _records(earlier):
            if record.WhichOneof("record_type") in ("history", "files"):
                self._write(record)

    def pause(self) -> None:
        """End the file, but not the run."""
        runtime = self.tail.latest.get(ELAPSED, 0)
        self._end(runtime, not_complete=True)

    def finish(self, outcome: Outcome | None, end: float) -> None:
        self._write(Record(config=_changes(self.entry.config)))
        self._end(end - self.entry.start, exit_code=_EXIT_CODES[outcome])

    def flush(self) -> None:
        self._stream.flush()

    def close(self) -> None:
        self._stream.close()

    def _end(self, runtime: float, **how: int) -> None:
        # A resumed run forgets its axes and may get a stale summary, so each file has them all.
        self._write(Record(metric={"name": AXIS, "options": {"defined": True, "hidden": True}}))
        for name in (ELAPSED, *self.tail.series_names):
            metric = {"name": name, "step_metric": AXIS, "options": {"defined": True}}
            self._write(Record(metric=metric))
        self._write(Record(summary=_changes(self.tail.latest, but="_step")))
        self._write(Record(exit={"runtime": min(max(round(runtime), 0), 2**31 - 1), **how}))
        self.close()

    def _write(self, record: Record) -> None:
        self._writer.write(record.SerializeToString())


def rows_in(path: Path) -> Iterator[dict[str, Any]]:
    for record in _records(path):
        if record.HasField("history"):
            yield {item.key: json.loads(item.value_json) for item in record.history.item}


def _records(path: Path) -> Iterator[Record]:
    try:
        with path.open("rb") as stream:
            yield from map(Record.FromString, _wandb_file.records(stream))
    except BadRecord as error:
        raise TrackerError(f"{path} is damaged: {error}; --replace writes it anew") from error


def _changes(values: dict[str, Any], but: str = "_wandb") -> dict[str, Any]:
    """`but` is a key that the SDK fills in by itself."""
    items = [(key, value) for key, value in values.items() if key != but]
    return {"update": [{"key": key, "value_json": json.dumps(value)} for key, value in items]}
