"""Lines with no counter of their own."""

from collections.abc import Sequence
from itertools import pairwise

from logbridge.events import Note
from logbridge.scanning.vocabulary import is_size
from logbridge_adapters.sources.console.generic._counters import Progress
from logbridge_adapters.sources.console.generic._curves import Curve
from logbridge_adapters.sources.console.generic._order import positions_below
from logbridge_adapters.sources.console.generic._turns import take_turns

_MAX_BLOCK = 20


def follow(
    curve: Curve,
    progress: Progress,
    results: Sequence[Curve],
    read: Sequence[Curve],
    notes: list[Note],
) -> list[Curve]:
    """Each line at the step of the counter above it, or below it where the log puts it there.

    `results` are all the lines with results, and `read` those placed so far.
    """
    track, counts = curve.track, progress.counts
    positions = list(map(progress.index_at, curve.places))
    block = _block_of(curve, read)
    if not _is_tracked(curve, positions, counts, block):
        return []
    if below := positions_below(curve, positions, progress, results):
        curve.precedes_counter, positions = True, below
        text = "values that are printed above their counter were given its step"
        notes.append(Note(text, track.first_line))
    elif positions[0] < 0:
        # Before a later launch's first count, a line gets a position below 0 of its own.
        positions = [
            -2 - at if progress.begins_anew_below(curve, index) else at
            for index, at in enumerate(positions)
        ]
    is_result = any(one.track.has_result for one in [curve, *block])
    before = _step_before(progress, positions) if is_result else None
    kept = [
        i for i, at in enumerate(positions) if at < len(counts) and (at >= 0 or before is not None)
    ]
    if unplaced := is_result and len(curve) - len(kept):
        notes.append(
            Note("a line with no counter to go by was left out", track.first_line, unplaced)
        )
    positions = [positions[index] for index in kept]
    if positions and positions[0] < 0:
        when = "the epoch before" if before else "before training"
        text = f"a result above the first counter was taken to be from {when}, at step {before}"
        notes.append(Note(text, track.first_line))
    curve = curve.take(kept)
    curve.steps = [counts[at] if at >= 0 else before or 0 for at in positions]
    curve.fine = False
    return take_turns(curve, positions, notes)


def _is_tracked(
    curve: Curve, positions: list[int], counts: Sequence[int], block: list[Curve]
) -> bool:
    """As training goes, unlike settings, sizes and printed data."""
    track = curve.track
    if not track.has_result and all(one.whole and is_size(one.name) for one in track.values):
        return False
    if not track.has_result and track.keeps_renaming:
        return False
    # A config dump comes before the first count, and before one that goes back or is said again.
    rise = int(positions[0] < 0 and not track.has_result)
    amid = {
        at for at in positions if 0 <= at < len(counts) - 1 and counts[at + 1] - counts[at] >= rise
    }
    gaps = {b - a for a, b in pairwise(sorted(amid)) if counts[b] > counts[a]}
    is_periodic = len(amid) > 2 and len(gaps) == 1
    is_regular = is_periodic or 2 * len(amid) >= len(counts) - 1
    is_listed = track.lists_scores or (bool(block) and track.layouts[0].is_a_pair)
    is_regular = (track.has_assignments or is_listed) and (is_regular or bool(block))
    is_mostly_amid = 3 * sum(at in amid for at in positions) >= len(curve) > 1
    is_measured = track.has_measure and (
        track.has_assignments or track.has_fractions or track.has_result
    )
    is_measured = is_measured or _stem(curve) in map(_stem, block)  # `Rank-5` below `Rank-1`
    return is_mostly_amid and is_regular + is_measured + track.varies >= 2


def _step_before(progress: Progress, positions: list[int]) -> int | None:
    """For a result above the first count: 0, or the epoch before the one that the log begins at."""
    first = progress.counts[0]
    second = next((count for count in progress.counts if count != first), -1)
    if 1 < first == second - 1 and not progress.is_fine and positions[1] >= 0:
        return first - 1
    return 0 if first <= second - first and (first > 0 or 0 not in positions) else None


def _block_of(curve: Curve, read: Sequence[Curve]) -> list[Curve]:
    """Those that always stand as many lines from it, as where each score has a line."""
    if len(curve) <= 2:
        return []
    alike = (other for other in read[-_MAX_BLOCK:] if abs(len(curve) - len(other)) <= 1)
    return [
        other
        for other in alike
        if _keep_their_distance(curve.places, other.places)
        or _keep_their_distance(curve.track.places, other.track.places)
    ]


def _keep_their_distance(own: Sequence[int], others: Sequence[int]) -> bool:
    offset = own[0] - others[0]
    pairs = zip(own, others, strict=False)
    return abs(offset) <= _MAX_BLOCK and all(mine - theirs == offset for mine, theirs in pairs)


def _stem(curve: Curve) -> str:
    return curve.track.kind.first_value.rstrip("0123456789")
