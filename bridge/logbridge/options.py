"""Everything that a user can ask for, as one object."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from typing import Any, Literal, TypeAlias

from logbridge.events import Outcome, ParamValue

OnRestart: TypeAlias = Literal["keep", "last", "split", "continue"]
Decimal: TypeAlias = Literal["point", "comma"]


@dataclass(frozen=True, kw_only=True)
class Options:
    """Each field is the command-line option of the same name."""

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
    date_order: Literal["dmy", "mdy"] | None = None
    rank: str | None = None
    strict: bool = False

    # What a run is made of
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    rename: Mapping[str, str] = field(default_factory=dict)
    names: Literal["log", "native"] = "log"
    on_restart: OnRestart = "keep"
    start_time: datetime | None = None
    timezone: tzinfo | None = None

    # How a run is labelled
    id: str | None = None
    name: str | None = None
    tags: Mapping[str, str] = field(default_factory=dict)
    params: Mapping[str, ParamValue] = field(default_factory=dict)
    status: Outcome | None = None
    attach: bool = False

    # How it is written
    dry_run: bool = False
    replace: bool = False
    retry_for: float = 120.0
