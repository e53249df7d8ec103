"""Which of a table's columns counts its steps, judged by its name and by how it moves."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice, pairwise
from statistics import median_low
from typing import Any, NamedTuple

from logbridge_adapters.sources.structured._tables import words
from logbridge_adapters.sources.structured._tables.cells import Mark, count, number
from logbridge_adapters.sources.structured._tables.clashes import kind
from logbridge_adapters.sources.structured._tables.sample import Sample

SECONDS_SINCE_1970 = range(10**9, 2 * 10**9)

_RISES_PER_STUMBLE = 10


class Motion(NamedTuple):
    """How a column moves from one row to the next of the same series."""

    rises: int
    stays: int
    falls: int

    @property
    def counts(self) -> bool:
        return self.rises > 1.5 * self.falls


@dataclass(frozen=True)
class Counters:
    sample: Sample
    labels: Sequence[str]
    """The columns that say which series a row belongs to."""
    decimal: Mark

    def best(self) -> str | None:
        """The best-named column that behaves like a counter; else one that is surely named so."""
        ranked = [
            (rank, name) for name in self.sample.columns if (rank := words.counter_rank(name))
        ]
        whole = [name for _, name in sorted(ranked) if self._is_whole(name)]
        if best := next(filter(self._counts, whole), None):
            return next((name for name in whole if self._extends(name, best)), best)
        sure = (name for name in whole if words.is_sure_counter(name) or words.is_cycle(name))
        just_begun = whole[0] if whole and len(self.sample.records) == 1 else None
        return next(sure, just_begun) or self._by_behaviour()

    def motion(self, name: str) -> Motion:
        sample, labels = self.sample, self.labels
        cycles = [column for column in sample.columns if words.is_cycle(column) and column != name]
        latest: dict[object, tuple[int, list[Any]]] = {}
        moves: Counter[tuple[int, bool]] = Counter()
        highest = -1
        for record in sample.records:
            if (now := count(record.get(name), self.decimal)) is not None:
                series, cycle = kind(record, labels), [record.get(column) for column in cycles]
                if series in latest:
                    before, cycle_before = latest[series]
                    moves[(now > before) - (now < before), cycle == cycle_before] += 1
                elif latest and (now == highest + 1 or (now > highest and not labels)):
                    moves[1, False] += 1  # a new series' fall says nothing: it may count by itself
                latest[series], highest = (now, cycle), max(now, highest)
        # A counter that rises within each epoch may start again with the next.
        falls = moves[-1, True] + (0 if moves[1, True] else moves[-1, False])
        return Motion(moves[1, True] + moves[1, False], moves[0, True] + moves[0, False], falls)

    def _by_behaviour(self) -> str | None:
        columns = self.sample.columns
        first = filter(words.may_count_steps, islice(columns, 1))
        candidates = chain(filter(words.is_perhaps_a_counter, columns), first)
        has_index = words.INDEX in columns and self._is_whole(words.INDEX)
        return next(filter(self._rises_evenly, candidates), words.INDEX if has_index else None)

    def _counts(self, name: str) -> bool:
        moves = self.motion(name)
        return moves.counts and not (words.may_be_a_tally(name) and self._wavers(name, moves))

    def _wavers(self, name: str, moves: Motion) -> bool:
        """It often falls, and not back to its beginning."""
        if not moves.falls:
            return False
        counts = self._readings(name)
        stumbles = sum(before > after > counts[0] for before, after in pairwise(counts))
        return stumbles > 1 + moves.rises / _RISES_PER_STUMBLE

    def _extends(self, name: str, other: str) -> bool:
        """It says the same, and in more rows."""
        pairs = ((row.get(name), row[other]) for row in self.sample.records if other in row)
        is_longer = len(self.sample.columns[name]) > len(self.sample.columns[other])
        return is_longer and all(count(own) == count(theirs) for own, theirs in pairs)

    def _rises_evenly(self, name: str) -> bool:
        """In every row, but for going back to its beginning."""
        counts = self._readings(name)
        if not 2 < len(counts) == len(self.sample.records) or name in self.labels:
            return False
        rises = [after - before for before, after in pairwise(counts) if after > counts[0]]
        if counts[1] <= counts[0] or min(rises) <= 0 or counts[0] in SECONDS_SINCE_1970:
            return False
        usual = median_low(rises)
        return 3 * sum(abs(rise - usual) <= usual / 10 for rise in rises) > 2 * (len(counts) - 1)

    def _is_whole(self, name: str) -> bool:
        """Whole numbers, but for a line such as `Average`."""
        cells, decimal = self.sample.columns[name], self.decimal
        others = [number(cell, decimal) for cell in cells if count(cell, decimal) is None]
        return 2 * len(others) <= len(cells) and all(n is None or n != n for n in others)

    def _readings(self, name: str) -> list[int]:
        counts = (count(cell, self.decimal) for cell in self.sample.columns[name])
        return [one for one in counts if one is not None]
