"""What logbridge stores with each run, so that the tracker is the only state.

This is a stored format: fields may be added with a default, but never renamed or reinterpreted.
docs/stored-data.md describes it.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import MISSING, dataclass, field, fields

from logbridge.assembly.history import Witness
from logbridge.errors import TrackerError
from logbridge.events import Outcome, TimeKind
from logbridge.sinks import StoredRun

VERSION = 1


@dataclass(frozen=True, kw_only=True)
class Record:
    # The import that created the run
    born: int
    """Nanoseconds since 1970. Of twins, the oldest survives."""
    birth: str
    """The first plan's digest. Only runs that were born alike can be twins."""
    replaces: Sequence[str] = ()
    sealed: bool = False
    job: str = ""
    """The id in its report."""
    job_points: int = 0
    """How many points that job left in the run. With more, `undo` keeps it."""

    # Which run this is
    writer: str
    format: str
    decoding: str = ""
    keys: Sequence[str]
    places: Sequence[str] = ()
    own_id: str | None = None
    given_id: str | None = None
    text: str = ""
    part: str = ""
    launches: Sequence[str] = ()
    branch: int = 0
    witnesses: Sequence[Witness] = ()
    marks: str = ""
    size: int = 0
    first_step: int = 0
    continued: bool = False
    """A further log has added to it. The witnesses stay those of the first."""
    finished: bool = False

    # What was planned; once sealed, what is stored
    plan: str
    params: str = ""
    attached: str = ""
    series: int = 0
    naming: str = ""
    restart_policy: str = ""
    mixed: bool = False
    """Points came from files of several formats, and so have several precisions."""
    loose: Mapping[str, int] = field(default_factory=dict)
    """By step: the plan's closing and provisional points."""
    spare: Mapping[str, int] = field(default_factory=dict)
    """By step, or `*` for any: stored points that earlier plans had and this one has not."""
    outcome: Outcome | None = None
    """The log's own."""
    shown: Outcome | None = None
    """What the tracker is to show."""
    asked: Mapping[str, str] = field(default_factory=dict)
    """Digests of the labels that the user has given so far."""

    # The anchor from which every importer computes the same times
    start: float
    end: float
    time_kind: TimeKind
    clock: float | None = None
    wall: str | None = None
    overruled: str | None = None
    clock_on_rows: bool = False
    given_start: float | None = None

    def encode(self) -> str:
        values = {
            one.name: value
            for one in fields(self)
            if (value := getattr(self, one.name)) or (one.default is one.default_factory is MISSING)
        }
        return json.dumps({"version": VERSION, **values}, separators=(",", ":"))

    @classmethod
    def of(cls, stored: StoredRun) -> "Record":
        try:
            values = json.loads(stored.record)
            if values["version"] > VERSION:
                raise TrackerError(
                    f"a newer logbridge wrote the run {stored.link}; upgrade this one"
                )
            values["witnesses"] = [Witness(*witness) for witness in values.get("witnesses", ())]
            return cls(**{one.name: values[one.name] for one in fields(cls) if one.name in values})
        except (ValueError, TypeError, KeyError) as error:
            raise TrackerError(
                f"logbridge's own record on the run {stored.link} was edited or damaged; "
                "restore it, or remove that run for good"
            ) from error
