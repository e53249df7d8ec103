"""A W&B run, wherever it was read from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from logbridge.events import End, Event, Note, Outcome, Start
from logbridge.options import Options
from logbridge_adapters.sources.trackers._common import labels
from logbridge_adapters.sources.trackers.wandb._history import History

STEPS = "the declared step metric, or else `_step`"
TIMES = "each row's `_timestamp`"

_INTERRUPTED = 255
_OUR_AXIS, _OUR_CLOCK = "original_step", "elapsed"


@dataclass(kw_only=True)
class WandbRun:
    id: str = ""
    project: str = ""
    name: str = ""
    group: str = ""
    job_type: str = ""
    description: str = ""
    tags: Sequence[str] = ()
    start: float | None = None
    end: End | None = None
    config: dict[str, Any] = field(default_factory=dict)
    summary: dict[str, Any] = field(default_factory=dict)
    history: History = field(default_factory=History)
    notes: list[Note] = field(default_factory=list)

    def events(self, options: Options) -> Iterator[Event]:
        settings = {k: v for k, v in self.config.items() if k not in ("_wandb", "wandb_version")}
        start, tags, summary = self.start, self._tags(), self.summary
        if isinstance(ours := settings.get("logbridge"), dict):  # an earlier import wrote this run
            settings |= _mapping(ours.get("params"))
            tags |= {name: str(text) for name, text in _mapping(ours.get("tags")).items()}
            start, summary = seconds(ours.get("start")) or start, {}
            self.history.declare("*", _OUR_AXIS)
            self.history.ignored.add(_OUR_CLOCK)
        # Files often lack the entity, so the id leaves it out: a file and its upload are one run.
        id = f"wandb:{self.project or 'uncategorized'}/{self.id}" if self.id else None
        yield Start(start, self.name or self.id or None, id, self.group or None)
        yield from labels(settings, tags)
        # Until the run has ended its summary still changes, and a stored point cannot.
        yield from self.history.events(summary if self.end else {}, options.step_key)
        yield from self.notes
        if self.end:
            yield self.end

    def _tags(self) -> dict[str, str]:
        tags = dict(tag.partition("=")[::2] for tag in self.tags)
        described = {"wandb.job_type": self.job_type, "wandb.notes": self.description}
        return tags | {name: text for name, text in described.items() if text}


def seconds(date: object) -> float | None:
    """W&B's dates are in UTC, whether they say so or not."""
    try:
        moment = datetime.fromisoformat(str(date))
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def outcome_of(exit_code: object) -> Outcome:
    return "finished" if exit_code == 0 else "killed" if exit_code == _INTERRUPTED else "failed"


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
