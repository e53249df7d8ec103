"""`logbridge.json`: what a TensorBoard run folder holds beside its event files.

This is a stored format: fields may be added with a default, but never renamed or reinterpreted.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields

from logbridge.events import Outcome, ParamValue

SIDECAR_NAME = "logbridge.json"
_VERSION = 1


@dataclass(frozen=True, kw_only=True)
class Sidecar:
    id: str
    name: str
    group: str | None = None
    start: float
    end: float | None = None
    """None until the run is first sealed."""
    outcome: Outcome | None = None
    params: Mapping[str, ParamValue] = field(default_factory=dict)
    tags: Mapping[str, str] = field(default_factory=dict)
    keys: Sequence[str]
    record: str

    def encode(self) -> bytes:
        return json.dumps({"version": _VERSION, **vars(self)}, indent=1).encode()

    @classmethod
    def decode(cls, data: bytes) -> "Sidecar | None":
        """None if some other file has this name."""
        try:
            values = json.loads(data)
            return cls(**{one.name: values[one.name] for one in fields(cls) if one.name in values})
        except (ValueError, TypeError, RecursionError):
            return None
