"""The neutral events that sources produce and sinks replay."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import IO, Literal, NamedTuple, TypeAlias

Outcome: TypeAlias = Literal["finished", "failed", "killed"]
TimeKind: TypeAlias = Literal["recorded", "derived", "estimated", "unknown"]
ParamValue: TypeAlias = str | int | float | bool


class Clock(NamedTuple):
    """A wall clock as a log shows it: with no zone, and perhaps with no year or no date."""

    year: int | None
    month: int | None
    day: int | None
    seconds: float
    """Since midnight."""

    @classmethod
    def of(cls, moment: datetime) -> "Clock":
        seconds = moment.hour * 3600 + moment.minute * 60 + moment.second
        return cls(moment.year, moment.month, moment.day, seconds + moment.microsecond / 1e6)


Time: TypeAlias = float | Clock
"""Seconds since 1970, or a clock that the core places in a zone and on a date."""


class Row(NamedTuple):
    """Values at one step. A tuple, because a log can hold millions."""

    step: int
    values: Mapping[str, float]
    time: Time | None = None
    elapsed: float | None = None
    """Seconds since the latest `Start`, for a row with no time of its own."""
    validation: bool = False
    """Names that training rows use too get `val/` in front."""
    closing: bool = False
    """A final summary with names of its own. A resumed log may lack it."""
    provisional: bool = False
    """From a line or bar that was still being written. A longer log may correct it."""


@dataclass(frozen=True)
class Params:
    """Settings. The core flattens nested ones and redacts secrets; a later value wins."""

    values: Mapping[str, object]


@dataclass(frozen=True)
class Tags:
    values: Mapping[str, str]


@dataclass(frozen=True)
class Attachment:
    """A file that belongs to the run. It is opened only under `--attach`."""

    name: str
    open: Callable[[], IO[bytes]]


@dataclass(frozen=True)
class Start:
    """What is known of the run. It may be sent several times, each adding to the last."""

    time: Time | None = None
    """When the run began; also the moment from which the following rows' `elapsed` counts."""
    name: str | None = None
    id: str | None = None
    """The source's own, globally unique id. It decides which stored run this is."""
    group: str | None = None
    """The name of the sweep or parent run."""
    parent: str | None = None
    """The `id` of the run that this one is nested in."""
    time_kind: TimeKind | None = None
    """For a run that logbridge wrote: how its rows got their times, so none pass as recorded."""


@dataclass(frozen=True)
class End:
    """What is known of how the run ended. Rows that follow cancel the outcome."""

    outcome: Outcome | None = None
    time: Time | None = None
    duration: float | None = None
    error: str | None = None


@dataclass(frozen=True)
class Steps:
    """Where this log's steps come from, in words that complete "steps come from ..."."""

    origin: str
    printed: bool = True
    """False if steps were worked out. A format must give every log of its kind the same answer."""
    settled: bool = True
    """False if later text may still renumber the rows that follow. `--follow` waits for it."""


@dataclass(frozen=True)
class Launch:
    """The program announced that it started. The core tells a new run from a resumed one."""

    afresh: bool = False
    """It is known to have begun at step 0, wherever its first row stands."""


@dataclass(frozen=True)
class Switch:
    """The following events belong to the run called `key`, in a log that holds several."""

    key: str


@dataclass(frozen=True)
class Note:
    """Something that was left out, merged or estimated. Notes with equal text are added up."""

    text: str
    line: int | None = None
    count: int = 1
    warning: bool = False
    """Input that should have been data was skipped, so `--strict` fails."""

    def __str__(self) -> str:
        times = f"{self.count:,} times" if self.count > 1 else ""
        place = f"{'first at ' if times else ''}line {self.line:,}" if self.line else ""
        detail = ", ".join(filter(None, (times, place)))
        return f"{self.text} ({detail})" if detail else self.text


Event: TypeAlias = Row | Params | Tags | Attachment | Start | End | Steps | Launch | Switch | Note
