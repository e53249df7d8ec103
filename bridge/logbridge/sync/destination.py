"""An open tracker, and what importing and verifying a run have in common."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from logbridge.options import Options
from logbridge.progress import Progress
from logbridge.report import Action, Result
from logbridge.run import Run, Series
from logbridge.secrets import redact
from logbridge.sinks import Sink, StoredRun
from logbridge.sync.matching import Finding, find_match
from logbridge.sync.pace import Pace
from logbridge.sync.plan import Plan
from logbridge.sync.retry import Patience


@dataclass
class Destination:
    tracker: str
    sink: Sink
    options: Options
    progress: Progress
    job: str = ""
    pace: Pace = field(default_factory=lambda: Pace(None))
    index: Path | None = None
    """A listing of the tracker from early in the job, if the job is large enough for one."""

    def __post_init__(self) -> None:
        self.patience = Patience(self.options.retry_for)


class Visit:
    """One run's dealings with one destination."""

    def __init__(self, run: Run, destination: Destination) -> None:
        self.run, self.destination = run, destination
        self.sink, self.options = destination.sink, destination.options
        self.hints: list[str] = []
        self.warnings: list[str] = []
        self._plan: Plan | None = None
        self._points: dict[str, Mapping[str, Series]] = {}

    @property
    def plan(self) -> Plan:
        limits = self.sink.limits
        if self._plan is None or self._plan.limits != limits:
            self._plan = Plan(self.run, self.destination.tracker, limits, self.options)
        return self._plan

    @property
    def keys(self) -> Sequence[str]:
        return self.run._identity.keys or (self.plan.digest,)

    def look(self, *known: StoredRun) -> Finding:
        """Search afresh. `known` runs count even if the tracker's search lags behind."""
        self._points.clear()
        found = {stored.id: stored for stored in (*known, *self.sink.find(self.keys))}
        self.destination.patience.answered()
        return find_match(self.plan, found.values(), self.points)

    def points(self, stored: StoredRun) -> Mapping[str, Series]:
        if stored.id not in self._points:
            self._points = {stored.id: self.sink.read(stored)}
            self.destination.pace.spend(sum(map(len, self._points[stored.id].values())))
        return self._points[stored.id]

    def result(
        self, action: Action, stored: StoredRun | None, message: str | None = None, written: int = 0
    ) -> Result:
        notes = list(self._plan.notes if self._plan else self.run.notes)
        return Result(
            source=self.run.source,
            action=action,
            message=message and redact(message),
            name=stored.name if stored else self.run.name,
            format=self.run.format,
            tracker=self.destination.tracker,
            group=self.run.group,
            run_id=stored.id if stored else None,
            link=redact(stored.link) if stored else None,
            series=len(self.run.series),
            points=self.run.points,
            written=written,
            time_kind=self.run.time_kind,
            notes=[str(note) for note in notes if not note.warning] + self.hints,
            warnings=[str(note) for note in notes if note.warning] + [*map(redact, self.warnings)],
        )
