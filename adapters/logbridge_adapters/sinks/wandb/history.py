"""Samples to W&B's history rows, and back."""

from array import array
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from logbridge.errors import TrackerError
from logbridge.run import Series
from logbridge.sinks import Limits, Sample

AXIS = "original_step"
"""W&B's `_step` must rise with every row, so the log's own step is a column of its own."""
ELAPSED = "elapsed"
STEP_BOUND = 2**63 - 1
_NOT_SERIES = frozenset(("_step", "_timestamp", "_runtime", "_wandb", AXIS, ELAPSED))
_NON_FINITE = ("NaN", "Infinity", "-Infinity")

LIMITS = Limits(batch_points=200_000, reserved_names="|".join(sorted(_NOT_SERIES)))


@dataclass
class Tail:
    """Where a run's history stands."""

    rows: int = 0
    latest: dict[str, float] = field(default_factory=dict)
    """The last value in each column, which is W&B's summary."""

    @property
    def series_names(self) -> list[str]:
        return [name for name in self.latest if name not in _NOT_SERIES]

    def next_row(self, sample: Sample, start: float) -> dict[str, float]:
        step = max(sample.step, self.latest.get("_step", -1) + 1)
        if step >= STEP_BOUND:
            raise TrackerError(f"W&B has no room for a row at step {step}; use another --step-key")
        elapsed = round(sample.time - start, 6)
        row = {
            **sample.values,
            "_step": step,
            "_timestamp": sample.time,
            "_runtime": elapsed,
            AXIS: sample.step,
            ELAPSED: elapsed,
        }
        self.rows += 1
        self.latest.update(row)
        return row


def read_rows(rows: Iterable[Mapping[str, Any]]) -> tuple[dict[str, Series], Tail]:
    series: dict[str, Series] = {}
    tail = Tail()
    for row in rows:
        numbers = {
            name: float(value) if value in _NON_FINITE else value
            for name, value in row.items()
            if isinstance(value, int | float) or value in _NON_FINITE
        }
        tail.rows += 1
        tail.latest.update(numbers)
        step, time = int(numbers.get(AXIS, row["_step"])), numbers.get("_timestamp", 0)
        for name, value in numbers.items():
            if name not in _NOT_SERIES:
                if name not in series:
                    series[name] = Series(array("q"), array("d"), array("d"))
                points = series[name]
                points.steps.append(step)
                points.values.append(value)
                points.times.append(time)
    return series, tail
