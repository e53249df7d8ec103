"""A sink for runs that are written to every second or so."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from logbridge.events import Outcome
from logbridge.run import Series
from logbridge.sinks import Description, Sample, Sink, StoredRun


class OpenRuns:
    """Runs stay unsealed, and so show as running, and their points are read back only once."""

    def __init__(self, sink: Sink) -> None:
        self.sealing = sink
        self._records: dict[str, str] = {}
        self._points: dict[str, dict[str, Series]] = {}

    def __getattr__(self, name: str) -> Any:
        return getattr(self.sealing, name)

    def find(self, keys: Collection[str] | None) -> list[StoredRun]:
        found = list(self.sealing.find(keys))
        for run in found:
            if self._records.get(run.id) != run.record:  # someone else has written to it
                self._points.pop(run.id, None)
        return found

    def update(self, run: StoredRun, description: Description) -> None:
        self._records[run.id] = description.record
        self.sealing.update(run, description)

    def read(self, run: StoredRun) -> Mapping[str, Series]:
        if run.id not in self._points:
            stored = self.sealing.read(run).items()
            self._points[run.id] = {name: Series.of(one) for name, one in stored}  # ours to extend
        return self._points[run.id]

    def append(self, run: StoredRun, samples: Sequence[Sample]) -> None:
        points = self._points.pop(run.id, None)  # after a failure, only the tracker knows
        self.sealing.append(run, samples)
        if points is not None:
            for time, step, values in samples:
                for name, value in values.items():
                    series = points.get(name) or points.setdefault(name, Series.of(()))
                    series.steps.append(step)
                    series.values.append(value)
                    series.times.append(time)
            self._points[run.id] = points

    def seal(self, run: StoredRun, outcome: Outcome | None, end: float, record: str) -> None:
        if outcome in ("finished", "failed"):
            self._points.pop(run.id, None)
            self.sealing.seal(run, outcome, end, record)
