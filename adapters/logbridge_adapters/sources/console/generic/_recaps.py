"""Lines below a heading such as `Best model` or `History`, which say earlier results again."""

from collections import defaultdict, deque
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import starmap
from typing import NamedTuple

from logbridge.scanning import vocabulary
from logbridge.scanning.labels import Labels, Value
from logbridge.scanning.numbers import compiled, rounding
from logbridge.scanning.shapes import value
from logbridge.sources import Line
from logbridge_adapters.sources.console.generic._tracks import Track

BEST_HEADING = (
    r"(?i)\W*+(?:current )?best[ _]"
    r"(?:so far|(?:\w+ )?(?:metric|result|score|perf)\w*+(?: so far)?)\W*+"
)

# The last is a table's header.
_RECAP = r"(?i)\b(?:history|summary|recap|all epochs)\b|^\W*+(?:epoch|step|iter\w*+)\W++[a-z]\D*+$"
_RANKING = r"(?i)\btop[ -]?\d++ (?:epoch|model|checkpoint)s"
_NO_HEADING = (
    r"(?i)(?:evaluat|test|load|validat|sav|resum|retrain)ing|saved|error:|\d\.\d|^(?>\W*+\w++){9}"
)
_MAX_CHARACTERS = 200
_MAX_VALUES = 30
_MAX_COUNTS = 5000
_MAX_LINES = 32


class _Said(NamedTuple):
    track: Track
    found: Labels
    printed: list[str]

    @property
    def counts(self) -> list[str]:
        return [self.printed[place.gap].lstrip("0") for place in self.found.counters.values()]

    def shows(self, quoted: Value, printed: str) -> bool:
        """Perhaps with more digits. Two results, such as micro F1 and accuracy, can be equal."""
        return any(
            abs(value(self.printed[one.gap]) - value(printed)) <= rounding(printed)
            and _may_be_the_same(one, quoted)
            for one in self.found.values[:_MAX_VALUES]
        )


@dataclass
class _Block:
    count: float
    """In force at its heading."""
    looks_back: bool
    """A summary may as well be the present epoch's, until it names an earlier one."""
    is_of_the_present: bool
    """As a new best is."""
    counters: list[tuple[Track, int]] = field(default_factory=list)
    """The lines with no result since the latest with one."""


class Recaps:
    def __init__(self) -> None:
        self._said: dict[float, deque[_Said]] = {}
        """The latest results at each epoch, or at each step if there are no epochs."""
        self._count = 0.0
        self._has_epochs = False
        self._of_the_opening: set[str] = set()
        """Lines above the first result. Below them, a relaunch can say all the same again."""
        self._best_indent: int | None = None
        self.nested = 0
        """How many lines were nested in the best."""
        self._block: _Block | None = None
        self._quotes: defaultdict[Track, dict[int, bool]] = defaultdict(dict)
        """Of each such line, whether it quotes its own track."""

    def hear(self, message: str, line: Line) -> None:
        """A line with neither a counter nor a value."""
        message = message[:_MAX_CHARACTERS]
        if not any(map(str.isalpha, message)):
            return
        is_list = message.endswith(":") and compiled(BEST_HEADING).fullmatch(message)
        self._best_indent = _indent(line) if is_list else None
        is_best = vocabulary.is_best(message) or bool(compiled(_RANKING).search(message))
        above, self._block = self._block, None
        if not (is_best or compiled(_RECAP).search(message)):
            return
        if not self._said:
            self._of_the_opening.add(message)
        elif message not in self._of_the_opening and not compiled(_NO_HEADING).search(message):
            looks_back = is_best or bool(above and above.looks_back)
            self._block = _Block(self._count, looks_back, "new " in message.lower())

    def is_nested_in_the_best(self, line: Line, found: Labels) -> bool:
        """Indented right below `Best result:`. Such values may be printed nowhere else."""
        heading, self._best_indent = self._best_indent, None
        opens_with_a_value = bool(found.values) and found.values[0].gap == 0
        is_nested = heading is not None and _indent(line) > heading and opens_with_a_value
        self.nested += is_nested
        return is_nested

    def see(self, track: Track, found: Labels, printed: list[str]) -> None:
        """The track's latest line."""
        self._best_indent = None
        epoch, step, results = _parts(found)
        self._has_epochs |= epoch is not None
        if (gap := epoch if self._has_epochs else step) is not None:
            self._count = value(printed[gap])
        if self._block and self._block.is_of_the_present and self._count != self._block.count:
            self._block = None
        if self._block and not results and gap is not None:
            self._block.counters.append((track, len(track) - 1))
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
        track = line.track
        results = [(one, line.printed[one.gap]) for one in _parts(line.found)[2]]
        if not all(any(one.shows(*result) for one in said) for result in results):
            return False
        own = (one for one in said if one.track is track and one.counts == line.counts)
        self._quotes[track][len(track) - 1] = any(all(starmap(one.shows, results)) for one in own)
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
def _parts(found: Labels) -> tuple[int | None, int | None, list[Value]]:
    """The gaps of the epoch and the step, and the fractions of a line that has a result."""
    first = {counter.role: place.gap for counter, place in reversed(found.counters.items())}
    fractions = [one for one in found.values[:_MAX_VALUES] if not one.whole]
    has_result = any(vocabulary.is_result(one.name) for one in fractions)
    return first.get("epoch"), first.get("step"), fractions if has_result else []


def _indent(line: Line) -> int:
    return len(line.text) - len(line.text.lstrip())


def _may_be_the_same(one: Value, other: Value) -> bool:
    kinds = {vocabulary.result_word(each.name)[:3] for each in (one, other)}
    phases = {vocabulary.phase(each.name) or each.group for each in (one, other)}
    return len(kinds) == 1 and len(phases - {""}) < 2
