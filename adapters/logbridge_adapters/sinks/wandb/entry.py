"""What W&B holds about a run besides its rows, and where logbridge's own facts go in it."""

import json
import math
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from logbridge.events import Outcome, ParamValue
from logbridge.sinks import Description, StoredRun

OURS = "logbridge"
"""The config key for everything that is not a parameter. Its layout is a stored format."""
_TAKEN_KEYS = (OURS, "_wandb", "wandb_version")
_LABEL_LENGTH = 64


@dataclass
class Entry:
    id: str
    entity: str
    project: str
    name: str | None = None
    group: str | None = None
    labels: list[str] = field(default_factory=list)
    """What W&B calls tags."""
    config: dict[str, Any] = field(default_factory=dict)
    rows: int = 0
    state: str = "running"

    @property
    def start(self) -> float:
        return datetime.fromisoformat(self.config[OURS]["start"]).timestamp()

    def has_any(self, keys: Collection[str] | None) -> bool:
        """Whether `find` should return it. A run that only copied our config is not ours."""
        ours = self.config.get(OURS)
        if not isinstance(ours, dict) or ours.get("id") != self.id or ours.get("removed"):
            return False
        return keys is None or not set(ours["keys"].split()).isdisjoint(keys)

    def describe(self, description: Description) -> None:
        self.name = description.name or self.name
        self.group = description.group or self.group
        start = datetime.fromtimestamp(description.start, UTC).isoformat()
        ours = self.config.setdefault(OURS, {"id": self.id, "start": start})
        ours.update(record=description.record, keys=" ".join(description.keys))
        ours.pop("seal", None)
        for name, value in description.params.items():
            home = ours.setdefault("params", {}) if name in _TAKEN_KEYS else self.config
            home[name] = value if _is_json(value) else str(value)
        for name, text in description.tags.items():
            self._tag(name, text)

    def seal(self, record: str, outcome: Outcome | None, rows: int) -> None:
        """W&B takes a config before the rows, so a seal names what must arrive for it to count."""
        states = final_states(outcome)
        self.config[OURS]["seal"] = {"record": record, "rows": rows, "states": states}

    @property
    def is_sealed(self) -> bool:
        seal = self.config[OURS].get("seal")
        return bool(seal) and seal["rows"] == self.rows and self.state in seal["states"]

    def stored(self, link: str) -> StoredRun:
        ours = self.config[OURS]
        params = {
            name: value if isinstance(value, ParamValue) else json.dumps(value)
            for name, value in self.config.items()
            if name not in _TAKEN_KEYS
        }
        return StoredRun(
            id=self.id,
            name=self.name or self.id,
            record=(ours["seal"] if self.is_sealed else ours)["record"],
            params=params | ours.get("params", {}),
            tags=dict(ours.get("tags", {})),
            link=link,
        )

    def _tag(self, name: str, text: str) -> None:
        """Every tag is in the config. The user's own are labels too, if they fit."""
        tags = self.config[OURS].setdefault("tags", {})
        outdated = _label(name, tags[name]) if name in tags else None
        tags[name], label = text, _label(name, text)
        self.labels = [kept for kept in self.labels if kept not in (outdated, label)]
        if not name.startswith(f"{OURS}.") and 0 < len(label) <= _LABEL_LENGTH:
            self.labels.append(label)


def final_states(outcome: Outcome | None) -> list[str]:
    """The server makes a state of an exit code, and may or may not tell a kill from a crash."""
    return ["finished"] if outcome in (None, "finished") else ["failed", "killed"]


def _label(name: str, text: str) -> str:
    return f"{name}={text}" if text else name


def _is_json(value: ParamValue) -> bool:
    """A config has no NaN or infinity, and rounds huge integers."""
    if isinstance(value, float):
        return math.isfinite(value)
    return isinstance(value, str) or abs(value) < 2**53
