"""Series from a script's own prints, where they come once in each of a framework's epochs."""

from collections import defaultdict
from collections.abc import Container, Sequence
from itertools import pairwise
from typing import NamedTuple

from logbridge.events import Clock, Note, Row, Time
from logbridge.reading.clocks import Belated
from logbridge.scanning.labels import Labels
from logbridge.scanning.shapes import value
from logbridge.scanning.vocabulary import phase

MIN_STEPS = 3
_MAX_WAITING = 1000
_MAX_PROSE_WORDS = 3


class Kind(NamedTuple):
    """What the lines of one `print` have in common."""

    lead: str
    name: str
    is_named: bool


class _Print(NamedTuple):
    step: int
    values: dict[str, float]
    time: Time | None


class _Reading(NamedTuple):
    prefix: str
    """What sets its names apart from those in use."""
    interval: int


class Asides:
    """A kind of line is read once it has come in three epochs of one fit."""

    def __init__(self) -> None:
        self._waiting: defaultdict[Kind, list[_Print]] = defaultdict(list)
        self._read: dict[Kind, _Reading] = {}
        self._latest: dict[Kind, int] = {}
        self._ruled_out: set[Kind] = set()
        self._dropped: set[Kind] = set()

    def __len__(self) -> int:
        return len(self._read)

    def __contains__(self, kind: Kind) -> bool:
        return kind in self._read

    def rule_out(self, kind: Kind) -> None:
        if kind not in self:
            self._ruled_out.add(kind)

    def went_back(self, step: int) -> None:
        """Another fit has begun, and has reached this step."""
        self._latest = {kind: at for kind, at in self._latest.items() if at <= step}
        for kind, waiting in self._waiting.items():
            if len(kept := [one for one in waiting[-1:] if one.step <= step]) < len(waiting):
                self._dropped.add(kind)
            waiting[:] = kept

    def add(
        self, kind: Kind, step: int, found: Labels, printed: Sequence[str], time: Time | None
    ) -> None:
        waiting, first = self._waiting[kind], found.values[0]
        is_crowded = waiting and (waiting[-1].step == step or len(waiting) > _MAX_WAITING)
        is_prose = not first.assigned and len(first.name.split()) > _MAX_PROSE_WORDS
        epochs = (printed[at.gap] for c, at in found.counters.items() if c.role == "epoch")
        if is_crowded or is_prose or any(value(epoch) > step + 1 for epoch in epochs):
            self.rule_out(kind)
        if kind not in self._ruled_out:
            values: dict[str, float] = {}
            for one in found.values:
                group = f"{one.group}/" if one.group and not phase(one.name) else ""
                values.setdefault(group + one.name, value(printed[one.gap]))
            waiting.append(_Print(step, values, time))

    def take(self, kind: Kind, used: Container[str]) -> list[Row | Note]:
        """The rows of the lines so far, if they are to be read."""
        if kind in self._ruled_out or not (kind in self or self._begins(kind, used)):
            return []
        *held, latest = self._waiting.pop(kind)
        taken = [self._row(kind, one) for one in (*map(_out_of_order, held), latest)]
        if kind in self._dropped:
            self._dropped.remove(kind)
            text = f"an earlier fit printed `{kind.name}` too seldom for it to be read there"
            taken.append(Note(text, warning=True))
        return taken

    def _begins(self, kind: Kind, used: Container[str]) -> bool:
        waiting = self._waiting[kind]
        intervals = [after.step - before.step for before, after in pairwise(waiting)]
        if len(waiting) >= MIN_STEPS and min(intervals) > 0:
            for prefix in ("", f"{kind.lead}/"[-40:] if kind.lead else "", "printed/"):
                if all(prefix + name not in used for name in waiting[-1].values):
                    self._read[kind] = _Reading(prefix, min(intervals))
                    break
        return kind in self

    def _row(self, kind: Kind, printed: _Print) -> Row | Note:
        prefix, interval = self._read[kind]
        if 0 <= printed.step - self._latest.get(kind, -interval - 1) < interval:
            return Note(f"a `{kind.name}` out of turn, as of a closing test, was left out")
        self._latest[kind] = printed.step
        values = {prefix + name: number for name, number in printed.values.items()}
        return Row(printed.step, values, printed.time, validation=True)


def _out_of_order(held: _Print) -> _Print:
    """A time of day that comes after a later one would pass for the next day's."""
    if isinstance(held.time, Clock) and held.time.month is None:
        return held._replace(time=Belated(*held.time))
    return held
