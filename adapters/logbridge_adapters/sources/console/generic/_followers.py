"""Lines with no counter of their own, and lines that are printed several times at one step."""

from collections.abc import Sequence
from itertools import groupby, pairwise
from math import isclose

from logbridge.events import Note
from logbridge.scanning.numbers import compiled
from logbridge.scanning.vocabulary import is_size
from logbridge_adapters.sources.console.generic._counters import (
    Progress,
    count_falls,
    is_before_a_gap,
)
from logbridge_adapters.sources.console.generic._curves import Curve

SHARED_STEPS = "a line has several values at a step, so its counter may be the wrong one"

_MAX_TURNS = 3
"""A line that is printed up to this often at every step is about something else each time."""
_MANY_LINES = 20
_MAX_BLOCK = 20
_ROUND = 5
_RATE = r"(?i)\blr\b|learning.rate"


def follow(
    curve: Curve,
    progress: Progress,
    early: Sequence[Curve],
    read: Sequence[Curve],
    notes: list[Note],
) -> list[Curve]:
    """Each line at the step of the counter above it, or below it where the log puts it there.

    `early` are the results that begin above the first counter, and `read` those placed so far.
    """
    track, counts = curve.track, progress.counts
    if not track.has_result and all(one.whole and is_size(one.name) for one in track.values):
        return []  # printed whenever data is loaded
    if not track.has_result and track.keeps_renaming:
        return []
    positions = [progress.index_at(place) for place in curve.places]
    # A config dump comes before the first count, and before one that goes back or is said again.
    rise = int(positions[0] < 0 and not track.has_result)
    amid = {
        at for at in positions if 0 <= at < len(counts) - 1 and counts[at + 1] - counts[at] >= rise
    }
    gaps = {b - a for a, b in pairwise(sorted(amid)) if counts[b] > counts[a]}
    is_periodic = len(amid) > 2 and len(gaps) == 1
    is_regular = is_periodic or 2 * len(amid) >= len(counts) - 1
    is_regular = (track.has_assignments or track.lists_scores) and (
        is_regular or _is_in_a_block(curve, read)
    )
    is_mostly_amid = 3 * sum(at in amid for at in positions) >= len(curve) > 1
    is_measured = track.has_measure and (
        track.has_assignments or track.has_fractions or track.has_result
    )
    if not is_mostly_amid or is_regular + is_measured + track.varies < 2:
        return []
    if positions[0] < 0 and _precedes_its_counter(curve, positions, progress, early):
        curve.precedes_counter = True
        positions = [at + 1 for at in positions]
        text = "values that are printed above their counter were given its step"
        notes.append(Note(text, track.first_line))
    elif positions[0] < 0:
        # Before a later launch's first count, a line gets a position below 0 of its own.
        positions = [
            -2 - at if progress.begins_anew_below(curve, index) else at
            for index, at in enumerate(positions)
        ]
    # What is measured before training began stands at 0, if the log begins at the beginning.
    second = next((count for count in counts if count != counts[0]), -1)
    has_zero = track.has_result and counts[0] <= second - counts[0]
    has_zero = has_zero and (counts[0] > 0 or 0 not in positions)
    kept = [i for i, at in enumerate(positions) if (at >= 0 or has_zero) and at < len(counts)]
    if unplaced := track.has_result and len(curve) - len(kept):
        notes.append(
            Note("a line with no counter to go by was left out", track.first_line, unplaced)
        )
    positions = [positions[index] for index in kept]
    if positions and positions[0] < 0:
        text = "a result above the first counter was taken to be from before training, at step 0"
        notes.append(Note(text, track.first_line))
    curve = curve.take(kept)
    curve.steps = [counts[at] if at >= 0 else 0 for at in positions]
    curve.fine = False
    return take_turns(curve, positions, notes)


def _is_in_a_block(curve: Curve, read: Sequence[Curve]) -> bool:
    """It always stands as many lines from a result, as where each score has a line."""
    for other in read[-_MAX_BLOCK:] if len(curve) > 2 else ():
        if abs(len(curve) - len(other)) > 1:
            continue
        offset = curve.places[0] - other.places[0]
        pairs = zip(curve.places, other.places, strict=False)
        if abs(offset) <= _MAX_BLOCK and all(own - theirs == offset for own, theirs in pairs):
            return True
    return False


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
        if _piles_up(groups):
            notes.append(Note(SHARED_STEPS, line, warning=True))
        return [curve]
    turns = [curve.take([g[turn] for g in groups if turn < len(g)]) for turn in range(usual)]
    for number, turn in enumerate(turns):
        turn.turn = number
    if usual > 1:
        notes.append(Note(f"a line that is printed {usual} times a step gave {usual} series", line))
    if extra := sum(len(group[usual:]) for group in groups):
        # One that closes a training is a summary.
        endings = 1 + count_falls(curve.steps)
        steps = [curve.steps[group[0]] for group in groups]
        has_gap = any(len(g) > usual and is_before_a_gap(steps, at) for at, g in enumerate(groups))
        is_lost = curve.track.has_result and (extra > 3 * endings or has_gap)
        text = "a further line with no step of its own was left out"
        notes.append(Note(text, line, extra, warning=is_lost))
    return turns


def is_crowded(curve: Curve, positions: Sequence[object]) -> bool:
    return _are_crowded(_distinct_lines(curve, positions))


def shares_steps(curve: Curve) -> bool:
    """Whether different values at one step are more than an attempt that was begun anew."""
    groups = _distinct_lines(curve, curve.steps)
    shared = [len(group) for group in groups if len(group) > 1]
    is_common = len(shared) > 2 and 3 * sum(shared) > len(curve)
    return _are_crowded(groups) or is_common or _piles_up(groups)


def _piles_up(groups: list[list[int]]) -> bool:
    return 2 * max(map(len, groups)) > sum(map(len, groups)) > _MANY_LINES


def _are_crowded(groups: list[list[int]]) -> bool:
    return sorted(map(len, groups))[len(groups) // 2] > _MAX_TURNS


def _distinct_lines(curve: Curve, positions: Sequence[object]) -> list[list[int]]:
    groups = (list(group) for _, group in groupby(range(len(curve)), positions.__getitem__))
    return [[first, *filter(curve.differs_from_previous, rest)] for first, *rest in groups]


def _precedes_its_counter(
    curve: Curve, positions: list[int], progress: Progress, early: Sequence[Curve]
) -> bool:
    """A line before the first count is either that step's, or a measurement before training."""
    track, counts = curve.track, progress.counts
    if not track.varies:
        return False
    if progress.is_fine and track.validates:
        # As at steps 0, 250 and 500, where the lines above it are those of 249 and 499.
        before, after, *_ = *counts[positions[1] : positions[1] + 2], -1, -1
        is_round = after == before + 1 and after % _ROUND == 0
        return counts[0] == 0 and is_round and progress.is_printed
    if any(other.precedes_counter for other in early):
        return True  # what follows the first training result is no measurement before training
    first = track.line(curve.lines[0])[1]
    if any(isclose(a, b, rel_tol=1e-3) and a % 1 for a in first for b in progress.first_values):
        return True  # the line with the counter sums it up
    ends_early = positions[-1] < len(progress) - 1
    if track.has_result and not track.validates:
        closes = progress.says_done or (bool(progress.first_values) and track.is_of_training)
        if counts[0] > 1 and 2 * len(curve) < len(progress) and not track.is_of_training:
            return False  # a result that comes seldom mostly ends early
        return ends_early or (closes and counts[0] <= 1)  # else the log's beginning is missing
    if progress.is_fine and compiled(_RATE).search(track.kind.first_value):
        return ends_early and progress.places[0] - curve.places[0] < 3  # set as each epoch begins
    return ends_early and len(set(positions)) == len(progress) > 2
