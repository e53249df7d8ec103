"""A training run, as read from its logs."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from operator import lt
from typing import TYPE_CHECKING, NamedTuple

from logbridge.errors import missing_extra
from logbridge.events import Attachment, Note, Outcome, ParamValue, TimeKind

if TYPE_CHECKING:
    import pandas

    from logbridge.assembly.identity import Asked, Identity


class Point(NamedTuple):
    step: int
    value: float
    time: float


def rises(steps: Sequence[int]) -> bool:
    return all(map(lt, steps, islice(steps, 1, None)))


@dataclass(frozen=True)
class Series:
    """One metric's points in the log's order, as columns. Series may share them: never mutate."""

    steps: array[int]
    values: array[float]
    times: array[float]
    """Seconds since 1970."""

    @classmethod
    def of(cls, points: Iterable[tuple[int, float, float]]) -> Series:
        steps, values, times = array("q"), array("d"), array("d")
        for step, value, time in points:
            steps.append(step)
            values.append(value)
            times.append(time)
        return cls(steps, values, times)

    def __len__(self) -> int:
        return len(self.steps)

    def __iter__(self) -> Iterator[Point]:
        return map(Point, self.steps, self.values, self.times)

    def take(self, positions: Sequence[int]) -> Series:
        """The points at these positions."""
        return Series(
            array("q", map(self.steps.__getitem__, positions)),
            array("d", map(self.values.__getitem__, positions)),
            array("d", map(self.times.__getitem__, positions)),
        )


@dataclass(frozen=True, kw_only=True)
class Run:
    name: str
    source: str
    """The file, folder or URL that it was read from."""
    format: str
    series: Mapping[str, Series]
    params: Mapping[str, ParamValue]
    tags: Mapping[str, str]
    group: str | None
    outcome: Outcome | None
    """None where the log gives no evidence."""
    start: float
    end: float
    time_kind: TimeKind
    times_from: str
    steps_from: str
    notes: Sequence[Note]
    attachments: Sequence[Attachment] = field(repr=False)
    _identity: Identity = field(repr=False)
    _asked: Asked = field(repr=False)

    @property
    def points(self) -> int:
        return sum(map(len, self.series.values()))

    def to_pandas(self) -> pandas.DataFrame:
        """One point a row, in the columns `name`, `step`, `value` and `time` (UTC)."""
        try:
            import pandas
        except ImportError:
            raise missing_extra("to_pandas()", "pandas") from None
        rows = ((name, *point) for name, series in self.series.items() for point in series)
        table = pandas.DataFrame(rows, columns=["name", "step", "value", "time"])
        return table.assign(time=pandas.to_datetime(table["time"], unit="s", utc=True))
