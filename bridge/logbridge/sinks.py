"""What a tracker plug-in is: a `Tracker` that opens a `Sink`.

A sink only stores and reads back. It never retries and never decides which run is which. It
raises `TransientError` where trying again may help; the core then starts over from `find`, so a
write that failed yet took effect does no harm.
"""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol, runtime_checkable

from logbridge.events import Attachment, Outcome, ParamValue
from logbridge.locks import folder_lock, machine_lock
from logbridge.run import Series
from logbridge.samples import Sample

__all__ = [
    "Address",
    "Addressed",
    "Description",
    "Grouping",
    "Limits",
    "Sample",
    "Setting",
    "Sink",
    "StoredRun",
    "Tracker",
    "folder_lock",
    "machine_lock",
]


@dataclass(frozen=True, kw_only=True)
class Limits:
    """What a tracker can hold. The core adapts every run to it, and reports what that changed."""

    batch_points: int = 50_000
    illegal_characters: str | None = None
    """A regular expression that matches one character that names must not hold."""
    name_length: int = 1_000
    reserved_names: str | None = None
    """A regular expression for whole series names that the tracker keeps for itself."""
    names_are_paths: bool = False
    """Names must be plain relative paths: no `/a`, `a//b` or `../a`."""
    names_are_files: bool = False
    """`loss` and `loss/a` cannot both exist."""
    param_length: int = 100_000
    tag_length: int = 100_000
    param_count: int | None = None
    """Parameters beyond it are attached as a file."""
    float32: bool = False
    infinity: float = math.inf
    """What the tracker gives back for infinity."""
    lock_is_complete: bool = False
    """`Sink.lock` keeps out every other importer, so no twin of a run can appear."""


@dataclass(frozen=True, kw_only=True)
class Description:
    """Everything about a run but its points. In an update, only what has to change is filled."""

    record: str
    """The core's bookkeeping, under 5,000 ASCII characters. Store it as it is."""
    keys: Sequence[str]
    """Hexadecimal words by which `find` must find the run: always all of them."""
    start: float
    name: str | None = None
    params: Mapping[str, ParamValue] = field(default_factory=dict)
    """Never a parameter that the run already has."""
    tags: Mapping[str, str] = field(default_factory=dict)
    group: str | None = None
    parent: str | None = None
    """A key of the stored run in which this one is nested."""


@dataclass(frozen=True, kw_only=True)
class StoredRun:
    """A run that logbridge created, as the tracker has it now."""

    id: str
    name: str
    record: str
    params: Mapping[str, ParamValue]
    tags: Mapping[str, str]
    link: str
    """A URL or path that leads to this run."""
    outcome: Outcome | None = None
    """As the tracker shows it, if users can edit it there."""
    deleted: bool = False
    """By the user. Runs that `remove` took away are not found at all."""


class Sink(Protocol):
    """One experiment, log directory or project. Only `create` may bring it into being."""

    @property
    def limits(self) -> Limits:
        """They may tighten once the tracker has refused a write with a `TransientError`."""

    def lock(self, keys: Collection[str]) -> AbstractContextManager[object]:
        """Keep other writers of runs with these keys out, as far as the tracker allows."""

    def find(self, keys: Collection[str] | None) -> Iterable[StoredRun]:
        """Our runs that have any of the keys; for None, all our runs."""

    def create(self, description: Description) -> StoredRun:
        """Make a run. The record and the keys must be stored by the same write that makes it."""

    def update(self, run: StoredRun, description: Description) -> None:
        """Open the run for writing and apply the description, the record first.

        It is called before any `append`, `attach` or `seal`, after `create` too, and repeats the
        parameters and tags of `create` that the returned run did not show.
        """

    def read(self, run: StoredRun) -> Mapping[str, Series]:
        """Every stored point, unsampled."""

    def append(self, run: StoredRun, samples: Sequence[Sample]) -> None:
        """Store at most `limits.batch_points` points. Steps may go back or repeat."""

    def attach(self, run: StoredRun, attachment: Attachment) -> None:
        """Store a file under its relative name, over any earlier one."""

    def seal(self, run: StoredRun, outcome: Outcome | None, end: float, record: str) -> None:
        """Make all points durable, set the outcome (None: no evidence), and last the record."""

    def remove(self, run: StoredRun) -> None:
        """Mark the run, so that `find` skips it, and then delete it."""

    def viewer(self) -> str:
        """The link or shell command that shows the runs."""

    def close(self) -> None:
        """Release connections and files. Runs that are not sealed stay unsealed."""


class Address(NamedTuple):
    settings: Mapping[str, object]
    """They open the same place from any working directory, with no variable set."""
    public: Mapping[str, object]
    """The same with `[redacted]` for credentials, for the report."""
    paths: Sequence[str] = ()
    """The local files and folders that the sink writes. A walk passes over them."""


@runtime_checkable
class Addressed(Protocol):
    """Optional for a sink whose place depends on more than the settings that the user gave."""

    def address(self) -> Address: ...


@runtime_checkable
class Grouping(Protocol):
    """Optional for a sink in which a group is a thing of its own."""

    def tidy_groups(self) -> None:
        """At the end of a job, make each group fit its runs, and remove those that have none."""


class Setting(NamedTuple):
    """An option of one tracker: `Setting("logdir", ..., "DIR")` becomes `--logdir DIR`."""

    name: str
    help: str
    metavar: str | None = None
    """None makes it a flag."""
    per_run: bool = False
    """It can be a template, or a manifest's column: one sink is opened for each value."""


@dataclass(frozen=True, kw_only=True)
class Tracker:
    """The object behind a `logbridge.sinks` entry point. Importing it must be cheap."""

    name: str
    settings: Sequence[Setting]
    open: Callable[..., Sink]
    """Takes the settings that the user gave, as keywords. It creates nothing."""
