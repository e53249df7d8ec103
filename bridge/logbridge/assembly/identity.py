"""What is known about which run a log is. All of it is taken before any option applies."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from logbridge.assembly.history import History, digest
from logbridge.assembly.texts import Text
from logbridge.assembly.timeline import Precision
from logbridge.events import Outcome, Row
from logbridge.locations import Location
from logbridge.options import Options
from logbridge.run import Series

_MAX_PIECES = 8


@dataclass(frozen=True, kw_only=True)
class Identity:
    history: History
    steps_printed: bool
    first_step: int
    decoding: str
    """A digest of the options that a source itself obeys, which no history can precede."""
    openings: tuple[str, ...]
    """A fingerprint of each file's first row, the main file's first."""
    places: tuple[str, ...]
    """A digest of each file's and the run folder's address."""
    pieces: tuple[str, ...] = ()
    """For a log in several files: each one's first row with its exact time, which no other has."""
    text: Text | None = None
    own_id: str | None
    parent_id: str | None
    given_id: str | None = None
    part: str
    """Which launch or keyed run of its file this is."""
    histories: Mapping[str, History] = field(default_factory=dict)
    """Of each run in its file, by its `part_key`."""
    launches: tuple[str, ...] = ()
    """A `launch_key` for the main file and for each twin."""
    branch: int
    """Which attempt this is under `--on-restart split`."""
    clock: float | None
    """The main file's first stated time."""
    wall: str | None
    overruled: str | None = None
    clock_on_rows: bool
    has_twins_clock: bool = False
    """Its times go by a twin file's clock, and so are not made up."""
    precision: Precision
    given_start: float | None
    loose: Mapping[int, int] = field(default_factory=dict)
    """How many closing or provisional points stand at each step."""
    mixed: bool = False
    """Some points came from a twin file, under its names and with its rounding."""
    restart_policy: str = ""
    """Empty if steps never went back, so that the policy made no difference."""
    naming: str = ""
    """A digest of the renamings that took effect."""

    @property
    def part_key(self) -> str:
        """Its `part`, as a record stores it."""
        return digest(self.part, length=6)

    @property
    def keys(self) -> tuple[str, ...]:
        """Any of these finds the stored runs that this log could be."""
        ids = (digest("id", id) for id in (self.given_id, self.own_id) if id is not None)
        return (*ids, *self.openings, *self.places, *self.pieces)


@dataclass(frozen=True)
class Origin:
    """Where a run lies, as templates see it: counted from the path that the user gave."""

    path: str = ""
    folders: tuple[str, ...] = ()
    file: str = ""


@dataclass(frozen=True)
class Asked:
    """The labels that the user gave. Only a new one overrules an edit made in the tracker."""

    name: bool = False
    tags: Collection[str] = ()
    once: Collection[str] = ()
    """Tags that are set only where they are absent, so that a retried job changes nothing."""
    status: Outcome | None = None
    by_place: bool = False
    """They come from a template or a manifest, so a copy of the log elsewhere may have others."""
    origin: Origin = Origin()
    settings: Mapping[str, str] = field(default_factory=dict)
    """The manifest's experiment or project."""
    left_out: Mapping[str, Series] = field(default_factory=dict)
    """By `--include` and `--exclude`. They still show how a twin file's steps correspond."""


def decoding_key(options: Options) -> str:
    given = [options.encoding, options.step_key, options.time_key, options.run_key, options.rank]
    given += [options.decimal, options.date_order, *options.pattern]
    return digest(*given, length=8) if any(given) else ""


def opening_key(row: Row) -> str:
    """It leaves the step out, which may have been worked out from later text."""
    return digest("opening", sorted((name, repr(float(v))) for name, v in row.values.items()))


def piece_keys(first_rows: Sequence[Row]) -> tuple[str, ...]:
    timed = [row for row in first_rows if isinstance(row.time, float)]
    return tuple(digest("piece", opening_key(row), row.time) for row in timed[:_MAX_PIECES])


def place_keys(*locations: Location | None) -> tuple[str, ...]:
    addresses = (location.address() for location in locations if location)
    return tuple(dict.fromkeys(digest("place", address) for address in addresses if address))
