"""Lines that are printed several times at one step."""

from collections.abc import Sequence
from itertools import groupby, pairwise

from logbridge.events import Note
from logbridge_adapters.sources.console.generic._counters import count_falls
from logbridge_adapters.sources.console.generic._curves import Curve

SHARED_STEPS = "a line has several values at a step, so its counter may be the wrong one"
OF_RANKS = "each epoch's lines were numbered as batches, but may come from as many processes"
_OWN_PACE = "a line comes more often than the counter, so several of its values share a step"

_GPUS = (4, 8)
_MAX_TURNS = 3
"""A line that is printed up to this often at every step is about something else each time."""
_MANY_LINES = 20
_FEW_STEPS = 4


def take_turns(curve: Curve, positions: Sequence[object], notes: list[Note]) -> list[Curve]:
    """One curve for each time that the line is printed at a step."""
    groups = _distinct_lines(curve, positions)
    usual = sorted(map(len, groups))[(len(groups) - 1) // 2]
    line = curve.track.first_line
    if usual > _MAX_TURNS:
        if curve.track.has_measure:
            text = "a line that is printed many times at one step was left out"
            notes.append(Note(text, line, len(curve), warning=True))
        return []
    if usual == 1 and (curve.epoch or curve.step):
        if _piles_up(groups) or _are_crowded(groups):
            notes.append(Note(SHARED_STEPS, line, warning=True))
        return [curve]
    if _keeps_its_own_pace(groups) and _leaps(curve):
        if curve.track.has_measure:
            notes.append(Note(_OWN_PACE, line, warning=True))
        return [curve]
    turns = [curve.take([g[turn] for g in groups if turn < len(g)]) for turn in range(usual)]
    for number, turn in enumerate(turns):
        turn.turn = number
    if usual > 1:
        notes.append(Note(f"a line that is printed {usual} times a step gave {usual} series", line))
    if extra := sum(len(group[usual:]) for group in groups):
        # One that closes a training is a summary.
        endings = 1 + count_falls(curve.steps)
        is_amid_training = any(
            len(group) > usual and curve.steps[group[0]] < curve.steps[following[0]]
            for group, following in pairwise(groups)
        )
        is_lost = curve.track.has_result and (extra > 3 * endings or is_amid_training)
        text = "a further line with no step of its own was left out"
        notes.append(Note(text, line, extra, warning=is_lost))
    return turns


def is_crowded(curve: Curve, positions: Sequence[object]) -> bool:
    return _are_crowded(_distinct_lines(curve, positions))


def may_be_of_ranks(curve: Curve) -> bool:
    """It names its epoch, and comes as often in each as a machine has GPUs."""
    epochs = curve.counts[curve.epoch] if curve.epoch else ()
    sizes = [len(list(lines)) for _, lines in groupby(epochs)]
    return len(set(sizes[:-1])) == 1 and sizes[0] in _GPUS


def shares_steps(curve: Curve) -> bool:
    """Whether different values at one step are more than an attempt that was begun anew."""
    groups = _distinct_lines(curve, curve.steps)
    shared = [len(group) for group in groups if len(group) > 1]
    is_common = len(shared) > 2 and 3 * sum(shared) > len(curve)
    return _are_crowded(groups) or is_common or _piles_up(groups)


def _keeps_its_own_pace(groups: list[list[int]]) -> bool:
    """Now two lines to a step and now three, as when epochs end between the printed steps."""
    sizes = [len(group) for group in groups[:-1]]
    changes = sum(before != after for before, after in pairwise(sizes))
    is_often = changes > max(_FEW_STEPS, len(sizes) / 4)
    return is_often and 1 < min(sizes) == max(sizes) - 1


def _leaps(curve: Curve) -> bool:
    return all(after - before != 1 for before, after in pairwise(curve.steps))


def _piles_up(groups: list[list[int]]) -> bool:
    return 2 * max(map(len, groups)) > sum(map(len, groups)) > _MANY_LINES


def _are_crowded(groups: list[list[int]]) -> bool:
    """Most steps are, or several that hold most of the lines, as where epochs get shorter."""
    sizes = sorted(map(len, groups))
    crowds = [size for size in sizes if size > _MANY_LINES]
    hold_most = len(crowds) > 2 and 2 * sum(crowds) > sum(sizes)
    return hold_most or sizes[len(sizes) // 2] > _MAX_TURNS


def _distinct_lines(curve: Curve, positions: Sequence[object]) -> list[list[int]]:
    groups = (list(group) for _, group in groupby(range(len(curve)), positions.__getitem__))
    return [[first, *filter(curve.differs_from_previous, rest)] for first, *rest in groups]
