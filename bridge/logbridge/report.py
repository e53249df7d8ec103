"""What an import or a verification did, run by run."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

Action: TypeAlias = Literal[
    "created",
    "appended",
    "updated",
    "replaced",
    "unchanged",
    "skipped",
    "verified",
    "differs",
    "failed",
]

REPORT_VERSION = 1


@dataclass(frozen=True, kw_only=True)
class Result:
    """One run in one tracker, or one input that gave no run."""

    source: str
    action: Action
    message: str | None = None
    """Why it failed, differs or was skipped."""
    name: str | None = None
    format: str | None = None
    tracker: str | None = None
    run_id: str | None = None
    link: str | None = None
    series: int = 0
    points: int = 0
    """In the log."""
    written: int = 0
    """Points that this import sent, or that a dry run would send."""
    time_kind: str | None = None
    notes: Sequence[str] = ()
    warnings: Sequence[str] = ()

    @property
    def ok(self) -> bool:
        return self.action not in ("failed", "differs")


@dataclass(frozen=True, kw_only=True)
class Report:
    results: Sequence[Result]
    viewers: Sequence[str] = ()
    """For each tracker, the link or command that shows the runs."""
    dry_run: bool = False

    @property
    def ok(self) -> bool:
        return all(result.ok for result in self.results)

    def to_json(self) -> dict[str, object]:
        return {
            "version": REPORT_VERSION,
            "ok": self.ok,
            "dry_run": self.dry_run,
            "results": [vars(result) for result in self.results],
            "viewers": list(self.viewers),
        }
