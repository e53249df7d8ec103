"""The lines that count through the same epochs share one scale of global steps."""

from __future__ import annotations

import heapq
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from logbridge_adapters.sources.console.generic._counters import Progress, count_falls, movement
from logbridge_adapters.sources.console.generic._curves import Curve
from logbridge_adapters.sources.console.generic._laps import (
    epochs_of_laps,
    has_parts,
    lags_behind,
    laps,
    starts_anew,
)

_MAX_SCALES = 8
_MAX_CURVES = 50


@dataclass
class Scale:
    """What the counters of some curves read, in the log's order."""

    curves: list[Curve]
    places: Sequence[int]
    epochs: Sequence[float]
    counts: Sequence[float]
    totals: Sequence[float]

    @classmethod
    def of(cls, curve: Curve, progress: Progress, has_laps: Callable[[Curve], bool]) -> Scale:
        assert curve.step
        counts, epochs = curve.counts[curve.step], epochs_of_laps(curve, progress)
        if not epochs and has_laps(curve):
            epochs = list(laps(counts, curve.opens_a_launch))
        elif epochs and epochs[0] <= 1 and not count_falls(epochs) and has_parts(curve, epochs):
            epochs = list(laps(counts))
        return cls([curve], curve.places, epochs or (), counts, curve.totals(curve.step))

    @cached_property
    def starts_anew(self) -> bool:
        """In each epoch."""
        is_counted = bool(self.epochs)
        return is_counted and (starts_anew(self.counts, self.epochs) or lags_behind(self.curves[0]))

    def give_steps(self, steps: Sequence[int]) -> None:
        """From one for each reading."""
        for curve in self.curves:
            readings = (bisect_right(self.places, place) - 1 for place in curve.places)
            own = map(steps.__getitem__, readings) if len(self.curves) > 1 else steps
            curve.steps, curve.fine = array("q", own), True

    def shared_with(self, other: Scale) -> Scale | None:
        """Unless they are two loops, which would keep taking each other's count back."""
        if not (self._may_share and other._may_share and self._label == other._label):
            return None
        both = Scale([*self.curves, *other.curves], *_merged(self, other))
        setbacks = zip(both._setbacks, self._setbacks, other._setbacks, strict=True)
        fits = both.starts_anew and all(joint <= max(apart) for joint, *apart in setbacks)
        return both if fits else None

    @property
    def _may_share(self) -> bool:
        return len(self.curves) < _MAX_CURVES and (self.starts_anew or len(set(self.epochs)) == 1)

    @property
    def _label(self) -> str:
        step = self.curves[0].step
        return "" if not step or step.is_nameless else step.label.lower()

    @cached_property
    def _setbacks(self) -> tuple[int, int, int]:
        moves = movement(self.counts, self.epochs)
        lengths = zip(pairwise(self.epochs), pairwise(self.totals), strict=True)
        changes = sum(a == b and before != total for (a, b), (before, total) in lengths)
        return moves.falls - moves.resets, count_falls(self.epochs), changes

    def _readings(self) -> Iterator[tuple[int, float, float, float]]:
        return zip(self.places, self.epochs, self.counts, self.totals, strict=True)


def scales(
    curves: list[Curve], progress: Progress, has_laps: Callable[[Curve], bool]
) -> list[Scale]:
    found: list[Scale] = []
    for scale in (Scale.of(curve, progress, has_laps) for curve in curves):
        for index, earlier in enumerate(found[:_MAX_SCALES]):
            if shared := earlier.shared_with(scale):
                found[index] = shared
                break
        else:
            found.append(scale)
    return found


def _merged(
    one: Scale, other: Scale
) -> tuple[array[int], array[float], array[float], array[float]]:
    """A line that repeats the reading above it adds none, and one with no total takes it over."""
    places, epochs, counts, totals = array("q"), array("d"), array("d"), array("d")
    length = one.totals[0] or other.totals[0]
    for place, epoch, count, total in heapq.merge(one._readings(), other._readings()):
        length = total or length
        if not places or (epochs[-1], counts[-1], totals[-1]) != (epoch, count, length):
            places.append(place)
            epochs.append(epoch)
            counts.append(count)
            totals.append(length)
    return places, epochs, counts, totals
