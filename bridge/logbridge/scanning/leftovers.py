"""Results in the lines that a decoder leaves, as when a script adds its own prints."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator
from itertools import chain, pairwise
from typing import NamedTuple

from logbridge.events import Note, Row, Time
from logbridge.reading.lines import Line
from logbridge.scanning import vocabulary
from logbridge.scanning.asides import MIN_STEPS, Asides, Kind
from logbridge.scanning.labelling import labels
from logbridge.scanning.labels import Labels
from logbridge.scanning.numbers import compiled, rounding
from logbridge.scanning.shapes import Shape, message, split, value

_MAX_LINES = 20_000
_MAX_SIGHTINGS = 30
_NEARBY_ROWS = 16
_MIN_EPOCHS = 5
_A_TURN = rf"(?i)\b(?:{vocabulary.REPETITION}|model)\W{{0,3}}\d"


class _Sighting(NamedTuple):
    line: int
    step: int | None
    epoch: float | None
    """The one that the line itself prints."""
    counts: tuple[float, ...] | None
    """None if it numbers samples, folds or the like."""
    printed: str
    nearby: list[Row]


class Leftovers:
    """Such a line comes at several steps, about once at each, with values that no row has."""

    def __init__(self, is_wanted: Callable[[Labels], bool]) -> None:
        self.asides = Asides()
        self._is_wanted = is_wanted
        self._sightings: defaultdict[Kind, list[_Sighting]] = defaultdict(list)
        self._first: list[Row] = []
        self._recent: deque[Row] = deque(maxlen=_NEARBY_ROWS)
        self._open: deque[list[Row]] = deque()
        self._names: set[str] = set()
        self._lines = 0

    def saw(self, row: Row) -> None:
        self._names.update(row.values)
        self._recent.append(row)
        if len(self._first) < _NEARBY_ROWS:
            self._first.append(row)
        for nearby in self._open:
            nearby.append(row)
        while self._open and len(self._open[0]) >= 2 * _NEARBY_ROWS:
            self._open.popleft()

    def watch(
        self, line: Line, step: int | None, *, is_sure: bool, time: Time | None = None
    ) -> list[Row | Note]:
        """If lines are sure to belong to the step in force, they may give rows."""
        text = line.text
        is_tired = self._lines > _MAX_LINES and not self.asides
        if is_tired or "%|" in text or not compiled(r"\d" if is_sure else r"\.\d").search(text):
            return []
        self._lines += 1
        shape, printed = split(message(text))
        found = labels(shape)
        if not self._is_wanted(found) or not (result := _result(shape, found)):
            return []
        name, gap = result
        kind = Kind(found.lead, name, is_named=bool(found.values))
        # It is printed as an epoch begins or amid one, or it measures the untrained model.
        if step is None or not is_sure:
            self.asides.rule_out(kind)
        epochs = (value(printed[at.gap]) for c, at in found.counters.items() if c.role == "epoch")
        epoch, sightings = next(epochs, None), self._sightings[kind]
        is_placed = step is not None or found.counters or _is_of_training(kind)
        if is_placed and len(sightings) < _MAX_SIGHTINGS:
            self._open.append(nearby := list(self._recent))
            counts = _counts(found, printed) if not compiled(_A_TURN).search(text) else None
            sightings.append(_Sighting(line.number, step, epoch, counts, printed[gap], nearby))
        if step is not None and not is_sure and kind in self.asides:
            return [Note(f"a `{name}` amid an epoch was left out", line.number, warning=True)]
        if step is None or not (is_sure and found.values):
            return []
        self.asides.add(kind, step, found, printed, time)
        is_due = kind in self.asides or _is_curve(sightings)
        return self.asides.take(kind, self._names) if is_due else []

    def warnings(self) -> Iterator[Note]:
        read = set(map(vocabulary.result_word, self._names))
        for kind, sightings in self._sightings.items():
            # A list beside a result that was read, such as each class's, is left on purpose.
            is_lost = kind not in self.asides and (kind.is_named or kind.name not in read)
            if is_lost and (
                _is_curve(sightings) or _is_another_training(kind, sightings, self._first)
            ):
                why = "are not of this format" if kind.is_named else "have no plain value"
                text = f"lines with results such as `{kind.name}` {why}, and were not read"
                yield Note(text, sightings[0].line, warning=True)
                return


def _result(shape: Shape, found: Labels) -> tuple[str, int] | None:
    """The name and the place of a line's first result, even if it was not made out as a value."""
    if any(c.role == "unknown" and p.total for c, p in found.counters.items()):
        return None  # a running value
    if found.values:
        results = (v for v in found.values if vocabulary.is_result(f"{found.lead} {v.name}"))
        return next(((one.name, one.gap) for one in results), None)
    text = " ".join(shape.texts)[:1000]
    if False not in shape.whole or vocabulary.is_remark(text) or vocabulary.is_no_point(text):
        return None
    gap = shape.whole.index(False)
    word = vocabulary.result_word(shape.texts[gap][-60:])
    return (word, gap) if word else None


def _is_curve(sightings: list[_Sighting]) -> bool:
    unread = [one for one in _unquoted(sightings) if "." in one.printed]
    steps, numbers = {one.step for one in unread}, {one.printed for one in unread}
    return min(len(steps), len(numbers)) >= max(MIN_STEPS, len(sightings) / 3)


def _is_another_training(kind: Kind, sightings: list[_Sighting], first_rows: list[Row]) -> bool:
    """Before or after the framework's, with counts of its own, and no recap."""
    new = _unquoted(
        [one._replace(nearby=one.nearby + first_rows) for one in sightings[:_MIN_EPOCHS]]
    )
    return len(new) == _MIN_EPOCHS and (_has_epochs(new) or _is_a_curve_apart(kind, new))


def _has_epochs(sightings: list[_Sighting]) -> bool:
    epochs = [one.epoch for one in sightings if one.epoch is not None]
    rises = [after - before for before, after in pairwise(epochs)]
    return len(epochs) == len(sightings) and min(rises) == max(rises) > 0


def _is_a_curve_apart(kind: Kind, sightings: list[_Sighting]) -> bool:
    """It keeps changing while the framework's step stands still."""
    counts = [one.counts for one in sightings if one.counts is not None]
    differ = len(counts) == len({one.printed for one in sightings}) == len(sightings)
    if not differ or len({one.step for one in sightings} - {None}) > 1:
        return False
    counts_on = all(before < after for before, after in pairwise(counts))
    is_a_loss = "loss" in kind.name.lower() and vocabulary.phase(kind.lead) not in ("val", "test")
    numbers = [value(one.printed) for one in sightings]
    improves = sorted(numbers) in (numbers, numbers[::-1])  # as a boosted model's score does
    return (counts_on and (is_a_loss or improves)) or _is_of_training(kind)


def _counts(found: Labels, printed: list[str]) -> tuple[float, ...] | None:
    if any(counter.role == "unknown" and not counter.is_nameless for counter in found.counters):
        return None
    return tuple(value(printed[at.gap]) for at in found.counters.values())


def _is_of_training(kind: Kind) -> bool:
    name = f"{kind.lead} {kind.name}"
    return "loss" in name.lower() and vocabulary.phase(name) == "train"


def _unquoted(sightings: list[_Sighting]) -> list[_Sighting]:
    """Among many series some value fits by chance, but a print keeps quoting the same ones."""
    sources = list(map(_sources, sightings))
    counts = Counter(chain.from_iterable(sources))
    usual = {source for source, count in counts.items() if 3 * count >= len(sightings)}
    return [one for one, own in zip(sightings, sources, strict=True) if usual.isdisjoint(own)]


def _sources(sighting: _Sighting) -> set[tuple[str, float]]:
    """The series that it may quote, and at what scale: it can be rounded, or a percentage."""
    shown, slack = value(sighting.printed), rounding(sighting.printed)
    return {
        (name, scale)
        for row in sighting.nearby
        for name, number in row.values.items()
        for scale in (1, 100, 0.01)
        if abs(number * scale - shown) <= max(slack, scale * _bars_rounding(number))
    }


def _bars_rounding(number: float) -> float:
    """A bar shows three digits, where a line shows four or five."""
    return abs(number) * (5e-3 if float(f"{number:.3g}") == number else 5e-4)
