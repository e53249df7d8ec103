"""A counter that starts again in each epoch, and how long those epochs are."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise, zip_longest

from logbridge.scanning.epochs import GlobalSteps
from logbridge_adapters.sources.console.generic._counters import Progress, movement
from logbridge_adapters.sources.console.generic._curves import Curve

_SLACK = 0.9
_ROUND = 1000
"""A total that is a multiple of this may be a cap on the whole run."""
_EARLY_LINES = 10
_MAX_BATCH_SIZE = 4096
_MIN_INTERVALS = 3
"""With fewer, a script may as well print the first and the last batch."""


def global_steps(
    epochs: Sequence[float], counts: Sequence[float], totals: Sequence[float]
) -> list[int]:
    first = min(epochs[0], 1) if totals[0] else epochs[0]  # else earlier ones are unknown
    steps = GlobalSteps(int(first), has_totals=bool(totals[0]))
    lengths = _lengths(epochs, counts, totals)
    return list(map(steps.step, map(int, epochs), map(int, counts), map(int, lengths)))


def epochs_of_laps(curve: Curve, epochs: Progress) -> Sequence[float] | None:
    """Where an epoch is named as it ends, a later training's first lap follows some other name."""
    assert curve.step
    found = epochs.epochs_of(curve)
    if not found or curve.epoch or curve.places[0] >= epochs.places[0]:
        return found
    if epochs.counts[0] > 1:
        named = [*epochs.counts, epochs.counts[-1] + 1]
        is_closed = epochs.says_done or epochs.has_results
        return [named[epochs.index_below(at)] for at in curve.places] if is_closed else found
    counts, positions = curve.counts[curve.step], list(map(epochs.index_at, curve.places))
    starts = {
        at: index
        for index, at in enumerate(positions)
        if epochs.begins_anew_after(at) and counts[index] <= counts[index - 1]
    }
    return [
        found[0] if index >= starts.get(at, len(found)) else found[index]
        for index, at in enumerate(positions)
    ]


def laps_are_epochs(curve: Curve, curves: Sequence[Curve], drawn_epochs: range) -> bool:
    """For a counter that starts again where no epoch moves on: or are they attempts?"""
    assert curve.step
    label, counts = curve.step.label.lower(), curve.counts[curve.step]
    returns = [after for before, after in pairwise(counts) if after < before]
    if "batch" in label:
        headings = (c.counts[c.epoch] for c in curves if c.epoch and not c.track.values)
        return not any(len(one) > len(returns) > 0 and len(set(one)) == 1 for one in headings)
    is_drawn = len(returns) > 1 and len(returns) + 1 in drawn_epochs and set(returns) == {counts[0]}
    return is_drawn and not (curve.is_bar or "global" in label)


def has_parts(curve: Curve, epochs: Sequence[float]) -> bool:
    """The count starts again within epochs, for each shard or client that the line numbers."""
    assert curve.step
    counts = curve.counts[curve.step]
    again = [at for at in range(1, len(curve)) if counts[at] < counts[at - 1]]
    within = [at for at in again if epochs[at] == epochs[at - 1]]
    others = (numbers for counter, numbers in curve.counts.items() if counter != curve.step)
    return len(within) > 1 and any(
        all(numbers[at] == numbers[at - 1] + 1 for at in within)
        and sum(before != after for before, after in pairwise(numbers)) <= len(again)
        for numbers in others
    )


def starts_anew(counts: Sequence[float], epochs: Sequence[float]) -> bool:
    """In each epoch. A log that lies within one later epoch shows it by its low first count."""
    if epochs[0] == epochs[-1] > 1 and len(counts) > 1 and counts[0] <= counts[1] - counts[0]:
        return True
    if not (resets := movement(counts, epochs).resets):
        return False
    # Epochs that are shorter than the interval between prints all show the same count.
    moves = zip(pairwise(epochs), pairwise(counts), strict=True)
    stays = sum(a < b and before == count <= counts[0] for (a, b), (before, count) in moves)
    return 2 * (resets + stays) >= movement(epochs).rises


def lags_behind(curve: Curve) -> bool:
    """At `epoch 6/6, step 790/1549`, a counter that ran on would be further."""
    if not (curve.epoch and curve.step) or len(set(curve.counts[curve.epoch])) > 1:
        return False
    epochs, steps = (curve.track.totals[one][curve.lines[0]] for one in (curve.epoch, curve.step))
    epoch, step = (curve.counts[one][0] for one in (curve.epoch, curve.step))
    may_be_a_cap = steps % _ROUND == 0 or "global" in curve.step.label.lower()
    return not may_be_a_cap and epoch <= epochs and step * epochs < _SLACK * (epoch - 1) * steps


def _lengths(
    epochs: Sequence[float], counts: Sequence[float], totals: Sequence[float]
) -> Iterator[float]:
    """With no total, an epoch is as long as keeps the prints evenly spaced.

    That is 600 after 0, 10, ..., 590, and 596 if they go on with 4, 14. A count off that grid is
    the epoch's last.
    """
    falls = [at for at in range(1, len(counts)) if counts[at] < counts[at - 1]]
    first_lap = next((at for at in falls if epochs[at] > epochs[at - 1]), falls[0] if falls else 0)
    rises = [b - a for a, b in pairwise(counts[: first_lap + 2]) if b > a]
    keeps_interval = first_lap > 2 and len(set(rises)) == 1 and counts[first_lap] != counts[0]
    stride = rises[0] if keeps_interval else _carried_interval(epochs, counts, first_lap)
    grid = rises[0] if rises and counts[0] <= rises[0] and rises[0] % 5 == 0 else 0
    for count, after, total in zip_longest(counts, counts[1:], totals):
        if total and count == total and counts[0] == 0 and set(rises) == {1}:
            yield total + 1  # 0/2, 1/2, 2/2
        elif total:
            yield max(total, count)
        elif after is not None and stride and after <= stride and after < count:
            yield count + stride - after
        elif grid and (count - counts[0]) % grid == 0 and count > _MIN_INTERVALS * grid:
            yield count - counts[0] + grid
        else:
            yield count + (counts[0] == 0)


def _carried_interval(epochs: Sequence[float], counts: Sequence[float], first_lap: int) -> float:
    """Where the first epoch has a print or two, the first count is the interval of later ones."""
    moves = zip(pairwise(epochs[:_EARLY_LINES]), pairwise(counts), strict=False)
    rises = {after - before for (a, b), (before, after) in moves if a == b}
    is_carried = first_lap and counts[first_lap] < counts[0] and rises == {counts[0]}
    return counts[0] if is_carried else 0


def laps(
    counts: Sequence[float], is_anew: Callable[[int], bool] = lambda _: False
) -> Iterator[int]:
    lap = 0
    for at, (before, count) in enumerate(pairwise([counts[0], *counts])):
        if count <= before and is_anew(at):
            lap = 0
        elif count < before:
            lap += 1
        yield lap


def short_batches(
    epochs: Sequence[float], counts: Sequence[float], totals: Sequence[float]
) -> dict[int, float]:
    """The true count at each place where `batch * len(data)` falls, as PyTorch's examples do."""
    found = {}
    for at in range(2, len(counts)) if totals[0] else ():
        if not (counts[0] < counts[at] < counts[at - 1] and epochs[at] == epochs[at - 1]):
            continue
        stride = counts[at - 1] - counts[at - 2]
        due = counts[at - 1] + stride
        if due >= totals[at]:  # the last batch is always printed
            due = _before_last_batch(int(counts[at]), int(totals[at]), int(stride))
        is_last = counts[at - 1] < due < totals[at] == totals[at - 1] < due + stride
        ends_lap = at + 1 == len(counts) or counts[at + 1] <= counts[0]
        if is_last and ends_lap:
            found[at] = due
    return found


@lru_cache(maxsize=16)
def _before_last_batch(count: int, total: int, stride: int) -> int:
    """`count` is the last batch's index times its size, and `stride` is of whole batches."""
    for size in range(2, min(stride, _MAX_BATCH_SIZE) + 1) if count else ():
        index, rest = divmod(total, size)
        if index * rest == count and stride % size == 0:
            return total - rest
    return 0
