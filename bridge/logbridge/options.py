"""Everything that a user can ask for, as one object."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from typing import Any, Literal, TypeAlias, get_args

from logbridge.errors import UsageError
from logbridge.events import Outcome, ParamValue

OnRestart: TypeAlias = Literal["keep", "last", "split", "continue"]
Decimal: TypeAlias = Literal["point", "comma"]
DateOrder: TypeAlias = Literal["dmy", "mdy"]
Names: TypeAlias = Literal["log", "native"]

_CHOICES = {
    "on_restart": OnRestart,
    "decimal": Decimal,
    "date_order": DateOrder,
    "names": Names,
    "status": Outcome,
}
_KINDS: Sequence[tuple[str, type, str]] = (
    ("include exclude include_paths exclude_paths pattern", Collection, "a list"),
    ("rename tags params", Mapping, "a mapping"),
    ("since start_time", datetime, "a datetime"),
    ("timezone", tzinfo, "a tzinfo, such as ZoneInfo('Europe/Berlin')"),
)


@dataclass(frozen=True, kw_only=True)
class Options:
    """Each field is the command-line option of the same name."""

    # Which logs are taken from a folder
    since: datetime | None = None
    include_paths: Sequence[str] = ()
    exclude_paths: Sequence[str] = ()

    # How logs are decoded
    format: str | None = None
    pattern: Sequence[str] = ()
    formats: Sequence[Mapping[str, Any]] = ()
    """The `[[format]]` tables of `logbridge.toml`."""
    encoding: str | None = None
    step_key: str | None = None
    time_key: str | None = None
    run_key: str | None = None
    decimal: Decimal | None = None
    date_order: DateOrder | None = None
    rank: str | None = None
    strict: bool = False

    # What a run is made of
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    rename: Mapping[str, str] = field(default_factory=dict)
    names: Names = "log"
    on_restart: OnRestart = "keep"
    start_time: datetime | None = None
    timezone: tzinfo | None = None

    # How a run is labelled
    id: str | None = None
    name: str | None = None
    group: str | None = None
    """Empty for none, even where a sweep is recognised."""
    tags: Mapping[str, str] = field(default_factory=dict)
    params: Mapping[str, ParamValue] = field(default_factory=dict)
    status: Outcome | None = None
    ci_tags: bool = False
    attach: bool = False
    manifest: str | os.PathLike[str] | None = None

    # How it is written
    dry_run: bool = False
    replace: bool = False
    follow: bool = False
    idle_timeout: float | None = None
    retry_for: float = 120.0
    max_rate: float | None = None
    report: str | os.PathLike[str] | None = None

    # Who does the work
    jobs: int | None = None
    shard: tuple[int, int] | None = None
    """`(I, N)`, with I from 1."""
    scheduler: str | None = None

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in (None, *get_args(choices)):
                raise UsageError(f"{name} must be one of {', '.join(get_args(choices))}")
        for names, kind, described in _KINDS:
            for name in names.split():
                value = getattr(self, name)
                if isinstance(value, str) or not isinstance(value, kind | None):
                    raise UsageError(f"{name} must be {described}, not {value!r}")
        if self.shard and not 1 <= self.shard[0] <= self.shard[1]:
            raise UsageError("--shard I/N counts I from 1 to N")
        if self.idle_timeout is not None and not self.follow:
            raise UsageError("--idle-timeout needs --follow")
        if self.jobs is not None and self.jobs < 1:
            raise UsageError("--jobs must be at least 1")
        if self.max_rate is not None and not self.max_rate > 0:
            raise UsageError("--max-rate must be above 0")
