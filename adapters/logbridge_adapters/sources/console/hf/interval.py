"""Steps for dicts that the bar does not place, as when buffered stdout delivers them in bursts.

The Trainer logs at multiples of one interval. `epoch` says which multiple each dict is, and the
bar, the closing summary and the plan each put bounds on the interval.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from statistics import fmean, linear_regression
from typing import NamedTuple

from logbridge_adapters.sources.console.hf.dicts import Entry

_ROUND_NUMBERS = (10_000, 5000, 1000, 500, 250, 100, 50, 25, 10, 5, 2, 1)
_MAX_CANDIDATES = 20_000


class Span(NamedTuple):
    low: float
    high: float


@dataclass
class Facts:
    """What a launch shows of its steps, apart from its dicts."""

    total: int | None = None
    final: Span | None = None
    """The step at which training ended."""
    crashed_at: int | None = None
    per_epoch: Span | None = None
    interval: int | None = None
    logs_first_step: bool = False
    resumed_at: int | None = None
    """0 for a launch from the beginning. One that is read from the bar can be too high."""


class Fit(NamedTuple):
    steps: list[int]
    interval: int
    unique: bool


class _Bound(NamedTuple):
    """The dict with this count lies in `span`, or at most `early` intervals before it."""

    count_: int
    span: Span
    early: int


def fit_interval(entries: Sequence[Entry], facts: Facts) -> Fit | None:
    counts = _counts(entries)
    offsets = _offsets(entries, counts)
    bounds = list(_bounds(entries, counts, facts))
    if offsets is None or not (bounds or facts.interval):
        return None
    first_step = facts.logs_first_step or (
        sum(offsets) < -1.2 and not _in_proportion(entries, counts)
    )
    fitting = [
        (interval, offset)
        for interval in _candidates(bounds, offsets, facts)
        for offset in _likely_offsets(offsets, interval, facts, first_step=first_step)
        if all(_holds(bound, interval, offset) for bound in bounds)
    ]
    if not fitting:
        return None
    low, high = (facts.total, facts.total) if facts.total else facts.final or (1, 0)
    by_epoch = logs_by_epoch(entries)

    def merit(fit: tuple[int, int]) -> tuple[bool, bool, int, int]:
        interval = fit[0]
        divides_the_run = by_epoch and high % interval <= high - low
        return interval == facts.interval, divides_the_run, roundness(interval), interval

    interval, offset = max(fitting, key=merit)
    steps = [max(1, (count + offset) * interval) for count in counts]
    return Fit(steps, interval, len(fitting) == 1 or interval == facts.interval)


def roundness(number: int) -> int:
    """People choose round intervals."""
    return next(unit for unit in _ROUND_NUMBERS if number % unit == 0)


def logs_by_epoch(entries: Sequence[Entry]) -> bool:
    epochs = [entry.epoch or 0.0 for entry in entries]
    return all(epoch > 0.9 and abs(epoch - round(epoch)) < 0.05 for epoch in epochs)


def _counts(entries: Sequence[Entry]) -> list[int]:
    """1, 2, 3..., with room for the dicts that a leap in `epoch` shows to be missing."""
    gaps = [(b.epoch or 0) - (a.epoch or 0) for a, b in pairwise(entries)]
    widest = 1.6 * fmean(gaps or [0]) + 2 * max(entry.slack for entry in entries)
    usual = fmean([gap for gap in gaps if gap <= widest] or [0])
    leaps = (round(gap / usual) if gap > widest and usual > 1e-12 else 1 for gap in gaps)
    return list(accumulate(leaps, initial=1))


def _offsets(entries: Sequence[Entry], counts: Sequence[int]) -> Span | None:
    """How many intervals lie before the first dict's own; None if `epoch` advances unevenly.

    It is -1 under `logging_first_step`, which is why the first dict is left out of the line.
    """
    known = [(c, e.epoch) for c, e in zip(counts, entries, strict=True) if e.epoch is not None]
    known = known[1:] if len(known) > 2 else known
    slack = max(entry.slack for entry in entries)
    if len(known) < 2 or known[0][1] >= known[-1][1]:
        return Span(-1, 0 if not known or known[0][1] <= 2 * slack else math.inf)
    slope, intercept = linear_regression(*zip(*known, strict=True))
    misses = (abs(epoch - intercept - slope * count) for count, epoch in known)
    if slope < 1e-12 or max(misses) > 2 * slack + slope:
        return None
    offset, covered = intercept / slope, known[-1][1] - known[0][1]
    worst = 2 * slack * (1 / slope + abs(offset) / covered)
    # Rounding errors cancel out over many dicts, if `epoch` takes many values.
    share = max(3 * slack / covered, 2 / math.sqrt(len(known)))
    doubt = max(0.5, min(worst, worst * share + 0.5))
    return Span(offset - doubt, offset + doubt)


def _in_proportion(entries: Sequence[Entry], counts: Sequence[int]) -> bool:
    """Whether rounding alone explains each `epoch` as a multiple of the first interval's."""
    shares = [
        Span((entry.epoch - entry.slack) / count, (entry.epoch + entry.slack) / count)
        for entry, count in zip(entries, counts, strict=True)
        if entry.epoch is not None
    ]
    return bool(shares) and max(low for low, _ in shares) <= min(high for _, high in shares)


def _likely_offsets(offsets: Span, interval: int, facts: Facts, *, first_step: bool) -> list[int]:
    low, high = offsets
    done = (facts.resumed_at or 0) // interval
    if low <= 0 and (high < math.inf or not done):
        order = (-1, 0) if first_step and high < math.inf else (0, -1)
        return [offset for offset in order if low <= offset <= high]
    if done and low - 1 <= done <= high + 1:
        return [done]
    return [round((low + high) / 2)]


def _bounds(entries: Sequence[Entry], counts: Sequence[int], facts: Facts) -> Iterator[_Bound]:
    # No dict is printed after a later bar, and the one closest to its bar was flushed with it.
    ahead = [(c, e.after.step) for c, e in zip(counts, entries, strict=True) if e.after]
    last, count = entries[-1], counts[-1]
    if not ahead and not facts.final and last.before and last.before.step:
        ahead = [(count, last.before.step)]
    if ahead and not facts.final:
        origin = facts.resumed_at or 0
        closest, step = min(ahead, key=lambda pair: (pair[1] - origin) / pair[0])
        yield _Bound(closest, Span(step, step), 2)
    if facts.final:
        yield _Bound(count, Span(facts.final.low + 1, facts.final.high), 1)
    if facts.per_epoch and last.epoch is not None:
        low = (last.epoch - last.slack) * facts.per_epoch.low - 1
        yield _Bound(count, Span(low, (last.epoch + last.slack) * facts.per_epoch.high + 1), 0)


def _candidates(bounds: Sequence[_Bound], offsets: Span, facts: Facts) -> list[int]:
    low, high = 1.0, math.inf if bounds else 0
    for count, span, early in bounds:
        low = max(low, span.low / max(1, count + offsets.high + 1 + early))
        high = min(high, span.high / max(1, count + offsets.low - 1))
    within = range(int(low), int(min(high, low + _MAX_CANDIDATES)) + 1)
    return [*within, *([facts.interval] if facts.interval and facts.interval not in within else [])]


def _holds(bound: _Bound, interval: int, offset: int) -> bool:
    step = max(1, (bound.count_ + offset) * interval)
    return bound.span.low - bound.early * interval <= step <= bound.span.high
