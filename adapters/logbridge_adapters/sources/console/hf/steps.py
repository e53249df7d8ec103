"""Give each of a launch's dicts its step.

The dicts that come at the logging interval are numbered first, by the best evidence there is.
Evaluations and other dicts are then placed between them.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import mode
from typing import NamedTuple

from logbridge.events import Note
from logbridge_adapters.sources.console.hf.dicts import Entry
from logbridge_adapters.sources.console.hf.interval import (
    Facts,
    fit_interval,
    logs_by_epoch,
    roundness,
)

_MOST = 0.8


class Numbering(NamedTuple):
    steps: list[int]
    origin: str
    side: str | None = None
    """Which state of the bar shows a dict's step, "before" or "after"; None if neither does."""
    doubt: Note | None = None
    known: bool = True


def number(entries: Sequence[Entry], facts: Facts) -> Numbering:
    paced = regular(entries)
    numbering = _number_regular(paced, facts) if paced else Numbering([], "the training bar")
    steps = dict(zip(map(id, paced), numbering.steps, strict=True))
    return numbering._replace(steps=list(_place(entries, steps, numbering, facts)))


def regular(entries: Sequence[Entry]) -> list[Entry]:
    """The Trainer's own training dicts or, in a run too short for any, one kind of evaluation."""
    training = [entry for entry in entries if entry.is_training]
    if training:
        return [entry for entry in training if "learning_rate" in entry.values] or training
    others = []
    for entry in entries:
        if entry.is_summary:
            break
        others += [entry] if entry.epoch else []
    return [entry for entry in others if entry.values.keys() == others[0].values.keys()]


def _number_regular(entries: Sequence[Entry], facts: Facts) -> Numbering:
    printed = [entry.printed_step for entry in entries if entry.printed_step is not None]
    if len(printed) == len(entries):
        return Numbering(printed, "the step in each dict")

    # tqdm redraws its bar after each dict. Some captures lose that, and show the next step there.
    redrawn = sum(e.before == e.after is not None or _same_step(e) for e in entries)
    sides = ("after", "before") if 2 * redrawn > len(entries) else ("before", "after")
    for side in sides:
        if steps := _evenly_drawn(entries, side, facts):
            return Numbering(steps, "the training bar", side)

    if fit := fit_interval(entries, facts):
        origin = f"a logging interval of {fit.interval}, worked out from `epoch` and the totals"
        doubt = Note(f"steps are estimated: intervals other than {fit.interval} fit the log too")
        return Numbering(fit.steps, origin, doubt=None if fit.unique else doubt)

    for side in sides:
        steps = [_drawn(entry, side) for entry in entries]
        if steps[0] and _keeps_up(entries, steps):
            return Numbering(steps, "the training bar", side)

    why = "the log does not show its steps, so its dicts are numbered 1, 2, 3..."
    doubt = Note(f"{why}; trainer_state.json has the real ones", warning=True)
    counted = list(range(1, len(entries) + 1))
    return Numbering(counted, "the order of the dicts", doubt=doubt, known=False)


def _same_step(entry: Entry) -> bool:
    return bool(entry.before and entry.after and entry.before.step == entry.after.step)


def _drawn(entry: Entry, side: str) -> int:
    mark = entry.after if side == "after" and entry.after else entry.before
    return mark.step if mark else 0


def _keeps_up(entries: Sequence[Entry], steps: Sequence[int]) -> bool:
    """The bar moves between any two dicts whose epochs differ, and between most others."""
    moves = [a < b for a, b in pairwise(steps)]
    due = (a.epoch != b.epoch for a, b in pairwise(entries))
    return all(moved for moved, is_due in zip(moves, due, strict=True) if is_due) and (
        len(moves) < 2 or any(moves)
    )


def _evenly_drawn(entries: Sequence[Entry], side: str, facts: Facts) -> list[int] | None:
    """The bar's steps, if they are multiples of one interval but for a few stale or late ones."""
    drawn = [_drawn(entry, side) for entry in entries]
    multiples = drawn[1:] if drawn[0] == 1 and len(drawn) > 1 else drawn
    gaps = [b - a for a, b in pairwise(multiples)] or multiples
    interval = mode(gaps)
    if drawn[0] <= 0 or interval <= 0 or not _reaches_last_epoch(entries[-1], drawn[-1], facts):
        return None
    if logs_by_epoch(entries) and max(gaps) - min(gaps) == 1:
        return drawn  # an epoch need not be a whole number of steps
    if drawn[0] == 2 * interval and facts.resumed_at == 0:
        return None  # each dict was flushed only when the next was due

    steps: list[int] = []
    for at in reversed(range(len(entries))):
        step, previous, after = drawn[at], drawn[at - 1] if at else 0, entries[at].after
        if step <= previous or (step % interval and step != 1):
            latest = after.step if after else previous + interval
            step = latest - latest % interval
        steps.append(min(step, steps[-1] - (interval if at else 1)) if steps else step)
    steps.reverse()
    unchanged = sum(a == b for a, b in zip(steps, drawn, strict=True))
    even = sum(gap == interval for gap in gaps) >= _MOST * len(gaps) - 1
    return steps if even and steps[0] > 0 and unchanged >= _MOST * len(steps) else None


def _reaches_last_epoch(last: Entry, step: int, facts: Facts) -> bool:
    """A dict that only the program's exit flushed stands beside the final bar, but is earlier."""
    if not (facts.final and facts.per_epoch) or step < facts.final.low or last.epoch is None:
        return True
    return (last.epoch + last.slack) * facts.per_epoch.high + 0.5 >= step


def _place(
    entries: Sequence[Entry], steps: dict[int, int], numbering: Numbering, facts: Facts
) -> Iterator[int]:
    """Every entry's step. One between two regular dicts is at the first, or before the second."""
    anchors = [(steps[id(entry)], entry) for entry in entries if id(entry) in steps]
    upcoming = (step for step, _ in anchors[1:])
    per_epoch = _steps_per_epoch(anchors, facts) if numbering.known else None
    limit = anchors[0][0] if anchors else None
    latest, anchor, ended = 0, (0, Entry({"epoch": 0.0}, 0)), False
    for entry in entries:
        if id(entry) in steps:
            latest, limit = steps[id(entry)], next(upcoming, None)
            anchor = latest, entry
        elif entry.printed_step is not None:
            latest = entry.printed_step
        elif entry.is_summary and facts.final and numbering.known and not ended:
            latest = max(latest, _final_step(entry, anchor, facts))
        elif per_epoch and entry.epoch is not None and not ended:
            last = limit - 1 if limit else facts.total or math.inf
            low, high = _window(entry, anchor, per_epoch)
            low, high = max(latest, math.ceil(low)), math.floor(min(last, high))
            latest = _within(entry, low, high, numbering.side, per_epoch) if low <= high else latest
        ended |= entry.is_summary
        yield latest


def _steps_per_epoch(anchors: Sequence[tuple[int, Entry]], facts: Facts) -> float | None:
    step, last = anchors[-1] if anchors else (0, None)
    if last is None or not last.epoch:
        return sum(facts.per_epoch) / 2 if facts.per_epoch else float(facts.total or 0)
    per_epoch = step / last.epoch
    epochs = round((facts.total or 0) / per_epoch) if per_epoch > 0 else 0
    exact = (facts.total or 0) / (epochs or math.inf)
    return exact if abs(exact * last.epoch - step) <= exact * last.slack + 0.5 else per_epoch


def _window(entry: Entry, anchor: tuple[int, Entry], per_epoch: float) -> tuple[float, float]:
    """The steps that the distance in epochs from the last regular dict allows."""
    step, known = anchor
    distance = (entry.epoch or 0) - (known.epoch or 0)
    if distance == 0 and not (entry.slack and known.line):
        return step, step
    doubt = (entry.slack + known.slack + 0.02 * abs(distance)) * per_epoch + 1
    return step + distance * per_epoch - doubt, step + distance * per_epoch + doubt


def _within(entry: Entry, low: int, high: int, side: str | None, per_epoch: float) -> int:
    if side and low <= (drawn := _drawn(entry, side)) <= high:
        return drawn
    by_epoch = round((entry.epoch or 0) * per_epoch)
    if not low <= by_epoch <= high:
        by_epoch = min(high, max(low, by_epoch))
    elif not entry.slack or (entry.epoch or 0.5).is_integer():
        return by_epoch
    doubt = math.ceil(entry.slack * per_epoch) + 1
    nearby = range(
        max(low, by_epoch - min(doubt, 5000)), min(high, by_epoch + min(doubt, 5000)) + 1
    )
    return max(nearby, key=lambda step: (roundness(step), -abs(step - by_epoch)))


def _final_step(summary: Entry, anchor: tuple[int, Entry], facts: Facts) -> int:
    assert facts.final
    step, last = anchor
    low, high = facts.final
    if low <= step <= high and last.epoch == summary.epoch:
        return step
    # The speed has three decimals, so the middle is only a guess. Whole epochs narrow it.
    epochs = int(summary.epoch) if summary.epoch and summary.epoch.is_integer() else 1
    middle = (low + high) / 2
    whole = round(middle / epochs) * epochs
    return whole if low <= whole <= high else round(middle)
