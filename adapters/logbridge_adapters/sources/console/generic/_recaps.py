"""Lines below a heading such as `Best model` or `History`, which say earlier results again."""

from collections import defaultdict, deque
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from logbridge.scanning import vocabulary
from logbridge.scanning.labels import Labels
from logbridge.scanning.numbers import compiled, rounding
from logbridge.scanning.shapes import value
from logbridge_adapters.sources.console.generic._tracks import Track

_RECAP = r"(?i)\b(?:history|summary|recap|all epochs)\b"
_RANKING = r"(?i)\btop[ -]?\d++ (?:epoch|model|checkpoint)s"
_ACTIVITY = r"(?i)(?:evaluat|test|load|validat)ing"
_MAX_WORDS = 8
_MAX_COUNTS = 5000
_MAX_LINES = 32


class _Said(NamedTuple):
    track: Track
    found: Labels
    printed: list[str]

    @property
    def counts(self) -> list[str]:
        return [self.printed[place.gap].lstrip("0") for place in self.found.counters.values()]

    @property
    def results(self) -> list[str]:
        return [self.printed[gap] for gap in _gaps(self.found)[2]]

    def shows(self, result: str) -> bool:
        """Perhaps with more digits."""
        numbers = (value(self.printed[one.gap]) for one in self.found.values)
        return any(abs(number - value(result)) <= rounding(result) for number in numbers)


@dataclass
class _Block:
    count: float
    """In force at its heading."""
    looks_back: bool
    """A summary may as well be the present epoch's, until it names an earlier one."""
    counters: list[tuple[Track, int]] = field(default_factory=list)
    """The lines with no result since the latest with one."""


class Recaps:
    def __init__(self) -> None:
        self._said: dict[float, deque[_Said]] = {}
        """The latest results at each epoch, or at each step if there are no epochs."""
        self._count = 0.0
        self._has_epochs = False
        self._block: _Block | None = None
        self._quotes: defaultdict[Track, dict[int, bool]] = defaultdict(dict)
        """Of each such line, whether it quotes its own track."""

    def hear(self, message: str) -> None:
        """A table's header may stand between the heading and the results."""
        is_best = vocabulary.is_best(message) or bool(compiled(_RANKING).search(message))
        is_heading = len(message.split()) <= _MAX_WORDS and not compiled(_ACTIVITY).search(message)
        if is_heading and (is_best or compiled(_RECAP).search(message)):
            self._block = _Block(self._count, looks_back=is_best)
        elif not vocabulary.is_measure(message):
            self._block = None

    def see(self, track: Track, found: Labels, printed: list[str]) -> None:
        """The track's latest line."""
        epoch, step, results = _gaps(found)
        self._has_epochs |= epoch is not None
        if (gap := epoch if self._has_epochs else step) is not None:
            self._count = value(printed[gap])
        if self._block and not results:
            self._block.counters += [(track, len(track) - 1)] * (gap is not None)
        elif results and not self._is_a_quote(line := _Said(track, found, printed)):
            self._block = None
            self._remember(line)

    def without_quotes(self, track: Track) -> Track:
        """A print that also has news may merely come after a heading, and so stays whole."""
        quotes = self._quotes.get(track, {})
        if len(quotes) == len(track):
            return track.take(())
        if not any(quotes.values()):
            return track
        return track.take(at for at in range(len(track)) if not quotes.get(at))

    def _is_a_quote(self, line: _Said) -> bool:
        if not (block := self._block):
            return False
        block.looks_back |= self._count < block.count
        said = self._said.get(self._count, ()) if block.looks_back else ()
        track, results = line.track, line.results
        if not all(any(one.shows(result) for one in said) for result in results):
            return False
        own = (one for one in said if one.track is track and one.counts == line.counts)
        self._quotes[track][len(track) - 1] = any(all(map(one.shows, results)) for one in own)
        while block.counters:
            counter, index = block.counters.pop()
            self._quotes[counter][index] = True
        return True

    def _remember(self, line: _Said) -> None:
        if self._count not in self._said:
            if len(self._said) == _MAX_COUNTS:
                return
            self._said[self._count] = deque(maxlen=_MAX_LINES)
        self._said[self._count].append(line)


@lru_cache(maxsize=1024)
def _gaps(found: Labels) -> tuple[int | None, int | None, list[int]]:
    """Of the epoch, the step and the results."""
    first = {counter.role: place.gap for counter, place in reversed(found.counters.items())}
    results = [one.gap for one in found.values if vocabulary.is_result(one.name) and not one.whole]
    return first.get("epoch"), first.get("step"), results
