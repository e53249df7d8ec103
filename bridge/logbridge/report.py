"""What an import or a verification did, run by run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

Action: TypeAlias = Literal[
    "created",
    "appended",
    "updated",
    "replaced",
    "unchanged",
    "skipped",
    "removed",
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
    place: str | None = None
    """The experiment or project, where a template or the manifest chose it."""
    group: str | None = None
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
    unrecognised: Mapping[str, str] = field(default_factory=dict)
    """What a walk met that may be a log and was not read, with the reason."""
    complete: bool = True
    """False if the job was interrupted, or a tracker was down."""
    job: str = ""
    """The runs that this job created carry it, which is how `undo` finds them."""
    paths: Sequence[str] = ()
    targets: Sequence[Mapping[str, Any]] = ()
    """Each place that the job reached: its `tracker` and `settings`, without credentials."""

    @property
    def ok(self) -> bool:
        return self.complete and all(result.ok for result in self.results)

    def to_json(self) -> dict[str, object]:
        return {
            "version": REPORT_VERSION,
            "ok": self.ok,
            "dry_run": self.dry_run,
            "complete": self.complete,
            "job": self.job,
            "paths": list(self.paths),
            "targets": list(self.targets),
            "results": [vars(result) for result in self.results],
            "unrecognised": [
                {"source": source, "message": why} for source, why in self.unrecognised.items()
            ],
            "viewers": list(self.viewers),
        }
