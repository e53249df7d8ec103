"""An MLflow run, wherever it was read from."""

import heapq
import math
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import repeat
from operator import itemgetter

from logbridge.events import Attachment, End, Event, Note, Outcome, Row, Start
from logbridge.options import Options
from logbridge_adapters.sources.trackers._common import labels

STEPS = "each point's step"
TIMES = "each point's timestamp"

Point = tuple[float, int, float]
"""Milliseconds since 1970, step and value."""

_OUTCOMES: dict[str, Outcome] = {"FINISHED": "finished", "FAILED": "failed", "KILLED": "killed"}
_NAME, _PARENT = "mlflow.runName", "mlflow.parentRunId"
OWN_TAGS = ("logbridge.record", "logbridge.group")
"""A run with either was written by logbridge."""
# These point into the store that the run is leaving.
_LINKS = (_NAME, _PARENT, "mlflow.rootRunId", "mlflow.log-model.history", "mlflow.loggedArtifacts")


@dataclass(kw_only=True)
class MlflowRun:
    id: str
    name: str | None
    status: str
    start: int | None
    end: int | None
    params: Mapping[str, str]
    tags: Mapping[str, str]
    metrics: Mapping[str, Iterable[Point]] = field(default_factory=dict)
    artifacts: Iterable[Attachment] = ()
    experiment: str | None = None

    @property
    def title(self) -> str:
        return self.tags.get(_NAME) or self.name or self.id

    @property
    def parent(self) -> str | None:
        return self.tags.get(_PARENT)

    def events(self, parent: "MlflowRun | None", options: Options) -> Iterator[Event]:
        yield Start(
            _seconds(self.start),
            self.title,
            id=f"mlflow:{self.id}",
            group=parent.title if parent else None,
            parent=f"mlflow:{self.parent}" if self.parent else None,
        )
        tags = {"source_experiment": self.experiment} if self.experiment else {}
        yield from labels(
            self.params, tags | {k: v for k, v in self.tags.items() if k not in _LINKS}
        )
        yield from _rows(self.metrics)
        if options.attach:
            yield from self.artifacts
        elif any(True for _ in self.artifacts):
            yield Note("artifacts were left out; --attach carries them")
        if outcome := _OUTCOMES.get(self.status):
            yield End(outcome, _seconds(self.end))


def from_sql(value: float) -> float:
    """SQL stores hold infinity as the largest double."""
    return math.copysign(math.inf, value) if abs(value) == sys.float_info.max else value


def _rows(metrics: Mapping[str, Iterable[Point]]) -> Iterator[Row]:
    """The series side by side, as they were logged, each keeping its own order."""
    named = [
        zip(points, repeat(name)) for name, points in sorted(metrics.items(), key=itemgetter(0))
    ]
    row: Row | None = None
    values: dict[str, float] = {}
    moment = None
    for (milliseconds, step, value), name in heapq.merge(*named, key=lambda pair: pair[0][:2]):
        if (milliseconds, step) != moment or name in values:
            yield from [row] if row else []
            moment, values = (milliseconds, step), {}
            row = Row(step, values, _seconds(milliseconds))
        values[name] = value
    yield from [row] if row else []


def _seconds(milliseconds: object) -> float | None:
    known = isinstance(milliseconds, int | float) and 0 < milliseconds < 2**63
    return milliseconds / 1000 if known else None  # type: ignore[operator]
