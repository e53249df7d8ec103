"""What the suite needs to know of a tracker."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from logbridge.sinks import Sink


@dataclass(frozen=True, kw_only=True)
class HeldRun:
    """A run as the tracker's own library shows it."""

    name: str
    series: Mapping[str, Sequence[tuple[int, float, float]]]
    """(step, value, seconds since 1970), in the order of a chart's time axis."""
    params: Mapping[str, object]
    tags: Mapping[str, str]
    failed: bool
    start: float


class Place(Protocol):
    """One experiment, log directory or project, empty at first."""

    @property
    def remembers_deletions(self) -> bool:
        """Whether a sink can still find a run that the user deleted."""

    def open(self) -> Sink:
        """A new sink, as a new process would open it."""

    def runs(self) -> Sequence[HeldRun]:
        """Every run that a user sees, read without the sink."""

    def delete_runs(self) -> None:
        """Delete them all, as a user would."""
