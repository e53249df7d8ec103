"""The reference sink: the least that the protocol asks for."""

import threading
import uuid
from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace

from logbridge.errors import TransientError
from logbridge.events import Attachment, Outcome
from logbridge.run import Series
from logbridge.sinks import Description, Limits, Sample, Sink, StoredRun
from logbridge.testing.place import HeldRun


@dataclass
class _Entry:
    run: StoredRun
    keys: Sequence[str]
    start: float
    points: dict[str, list[tuple[int, float, float]]] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)


class MemorySink:
    def __init__(self, limits: Limits | None = None) -> None:
        self.limits = limits or Limits(lock_is_complete=True)
        self.entries: dict[str, _Entry] = {}
        self._lock = threading.Lock()

    def lock(self, keys: Collection[str]) -> AbstractContextManager[object]:
        return self._lock if self.limits.lock_is_complete else nullcontext()

    def find(self, keys: Collection[str] | None) -> list[StoredRun]:
        entries = list(self.entries.values())
        return [one.run for one in entries if keys is None or set(keys) & set(one.keys)]

    def create(self, description: Description) -> StoredRun:
        id, name = uuid.uuid4().hex, description.name or ""
        run = StoredRun(id=id, name=name, record=description.record, params={}, tags={}, link=id)
        self.entries[id] = _Entry(run, description.keys, description.start)
        return run

    def update(self, run: StoredRun, description: Description) -> None:
        entry = self._entry(run)
        entry.keys = description.keys
        entry.run = replace(
            entry.run,
            record=description.record,
            name=description.name or entry.run.name,
            params={**entry.run.params, **description.params},
            tags={**entry.run.tags, **description.tags},
            outcome=None,
        )

    def read(self, run: StoredRun) -> Mapping[str, Series]:
        return {name: Series.of(points) for name, points in self._entry(run).points.items()}

    def append(self, run: StoredRun, samples: Sequence[Sample]) -> None:
        points = self._entry(run).points
        for time, step, values in samples:
            for name, value in values.items():
                points.setdefault(name, []).append((step, value, time))

    def attach(self, run: StoredRun, attachment: Attachment) -> None:
        with attachment.open() as stream:
            self._entry(run).files[attachment.name] = stream.read()

    def seal(self, run: StoredRun, outcome: Outcome | None, end: float, record: str) -> None:
        entry = self._entry(run)
        entry.run = replace(entry.run, outcome=outcome, record=record)

    def remove(self, run: StoredRun) -> None:
        self.entries.pop(run.id, None)

    def viewer(self) -> str:
        return "(in memory)"

    def close(self) -> None:
        pass

    def _entry(self, run: StoredRun) -> _Entry:
        if run.id not in self.entries:
            raise TransientError("another importer removed the run")
        return self.entries[run.id]


class MemoryPlace:
    remembers_deletions = True

    def __init__(self, limits: Limits | None = None) -> None:
        self.sink = MemorySink(limits)

    def open(self) -> Sink:
        return self.sink

    def runs(self) -> list[HeldRun]:
        return [
            HeldRun(
                name=entry.run.name,
                series={name: list(points) for name, points in entry.points.items()},
                params=entry.run.params,
                tags=entry.run.tags,
                failed=entry.run.outcome == "failed",
                start=entry.start,
            )
            for entry in self.sink.entries.values()
            if not entry.run.deleted
        ]

    def delete_runs(self) -> None:
        for entry in self.sink.entries.values():
            entry.run = replace(entry.run, deleted=True)
