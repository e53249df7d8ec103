"""Place evaluations, the summary and any other dicts between those whose steps are settled."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from logbridge_adapters.sources.console.hf.dicts import Entry, Side
from logbridge_adapters.sources.console.hf.interval import Facts, roundness

_MAX_CANDIDATES = 2000


class _Window(NamedTuple):
    """The steps at which a dict can lie."""

    entry: Entry
    low: int
    high: int


def place(
    entries: Sequence[Entry], anchors: Mapping[Entry, int], side: Side | None, facts: Facts | None
) -> list[int]:
    """Every entry's step. Without `facts` the anchors are mere counts, and the rest share them."""
    steps = {e: e.printed_step for e in entries if e.printed_step is not None} | dict(anchors)
    if facts and len(steps) < len(entries):
        per_epoch = _steps_per_epoch(anchors, facts)
        kinds: defaultdict[str, list[_Window]] = defaultdict(list)
        for window in _windows(entries, anchors, per_epoch, facts):
            kinds[next(iter(window.entry.values))].append(window)
        for windows in kinds.values():
            steps |= _place_kind(windows, side, per_epoch)
        if facts.final and (summary := next((e for e in entries if e.is_summary), None)):
            final = steps.setdefault(summary, _final_step(summary, anchors, *facts.final))
            steps |= dict.fromkeys(_at_the_end(entries, anchors, summary, per_epoch), final)
    placed = accumulate(entries, lambda at, e: _next(at, e, steps, anchors), initial=0)
    return list(placed)[1:]


def _place_kind(
    windows: Sequence[_Window], side: Side | None, per_epoch: float
) -> dict[Entry, int]:
    """Dicts with the same names: by the bar if it fits them all, or else by their own interval."""
    drawn = {e: e.drawn(side) for e, low, high in windows if side and low <= e.drawn(side) <= high}
    if len(drawn) == len(windows):
        return drawn
    by_epoch = {
        entry: min(high, max(low, round((entry.epoch or 0) * per_epoch)))
        for entry, low, high in windows
    }
    # The Trainer may add an evaluation at the last step, off the interval.
    return by_epoch | drawn | (_evenly(windows, per_epoch) or _evenly(windows[:-1], per_epoch))


def _next(at: int, entry: Entry, steps: Mapping[Entry, int], anchors: Mapping[Entry, int]) -> int:
    return anchors[entry] if entry in anchors else max(at, steps.get(entry, at))


def _steps_per_epoch(anchors: Mapping[Entry, int], facts: Facts) -> float:
    last = next(reversed(list(anchors)), None)
    if last is None or not last.epoch or anchors[last] <= 0:
        return sum(facts.per_epoch) / 2 if facts.per_epoch else float(facts.total or 0)
    rough, total = anchors[last] / last.epoch, facts.total or 0
    exact = total / max(1, round(total / rough))
    return exact if abs(exact * last.epoch - anchors[last]) <= exact * last.slack + 0.5 else rough


def _windows(
    entries: Sequence[Entry], anchors: Mapping[Entry, int], per_epoch: float, facts: Facts
) -> Iterator[_Window]:
    """From the anchor above a dict to just before the next, as far as `epoch` allows."""
    limits = (step - 1 for step in anchors.values())
    end = int(facts.final.high) if facts.final else facts.total or 2**62
    step, epoch, slack, limit = 0, 0.0, 0.0, next(limits, end)
    for entry in entries:
        if entry.is_summary:
            return
        if entry in anchors:
            step, epoch, slack = anchors[entry], entry.epoch or 0, entry.slack
            limit = next(limits, end)
        elif entry.epoch is not None and entry.printed_step is None:
            distance = entry.epoch - epoch
            # An epoch's last step can be short, which bends the line a little.
            doubt = (entry.slack + slack + 0.02 * abs(distance)) * per_epoch + bool(distance)
            middle = step + distance * per_epoch
            low, high = max(step, math.ceil(middle - doubt)), min(limit, math.floor(middle + doubt))
            yield (
                _Window(entry, low, high) if low <= high else _Window(entry, step, max(step, limit))
            )


def _evenly(windows: Sequence[_Window], per_epoch: float) -> dict[Entry, int]:
    """Consecutive multiples of one interval, if there is one that passes through each window."""
    if not windows:
        return {}
    first, last, gaps = windows[0], windows[-1], len(windows) - 1
    low, high = first.low, first.high
    if gaps:
        low, high = (last.low - first.high) // gaps, (last.high - first.low) // gaps
    middle = (low + high) // 2
    candidates = range(
        max(1, low, middle - _MAX_CANDIDATES), min(high, middle + _MAX_CANDIDATES) + 1
    )
    whole_epochs = all((window.entry.epoch or 0.0).is_integer() for window in windows)

    def merit(interval: int) -> tuple[bool, int, int]:
        is_epoch = whole_epochs and interval % max(1, round(per_epoch)) == 0
        return is_epoch, roundness(interval), -abs(interval - middle)

    for interval in sorted(candidates, key=merit, reverse=True):
        start = math.ceil(first.low / interval)
        steps = range(start * interval, (start + len(windows)) * interval, interval)
        if all(w.low <= step <= w.high for w, step in zip(windows, steps, strict=True)):
            return {window.entry: step for window, step in zip(windows, steps, strict=True)}
    return {}


def _at_the_end(
    entries: Sequence[Entry], anchors: Mapping[Entry, int], summary: Entry, per_epoch: float
) -> list[Entry]:
    """Those with the summary's `epoch`, if that is fine enough to tell one step from the next."""
    is_fine = summary.slack * per_epoch < 0.5
    unplaced = (e for e in entries if e not in anchors and e.printed_step is None)
    return [entry for entry in unplaced if is_fine and entry.epoch == summary.epoch]


def _final_step(summary: Entry, anchors: Mapping[Entry, int], low: float, high: float) -> int:
    last = next(reversed(list(anchors)), None)
    if last and low <= anchors[last] <= high and last.epoch == summary.epoch:
        return anchors[last]
    # The speed has three decimals, so the middle is only a guess. Whole epochs narrow it.
    epochs = int(summary.epoch) if summary.epoch and summary.epoch.is_integer() else 1
    middle = (low + high) / 2
    whole = round(middle / epochs) * epochs
    return whole if low <= whole <= high else round(middle)
