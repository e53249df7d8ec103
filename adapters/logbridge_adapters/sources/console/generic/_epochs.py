"""Which counters are epochs, judged across a log's curves."""

from bisect import bisect_left
from itertools import permutations
from operator import eq

from logbridge.scanning.labels import Counter
from logbridge_adapters.sources.console.generic._counters import (
    Counted,
    Progress,
    count_falls,
    movement,
    rises_by_one,
    unnamed_counter,
)
from logbridge_adapters.sources.console.generic._curves import Curve
from logbridge_adapters.sources.console.generic._laps import laps
from logbridge_adapters.sources.console.generic._leaders import called

_MAX_COMPARED = 10
_OPENING = Counter("#1", "unknown")


def count_after_slash(curve: Curve) -> None:
    """In `Batch 3/100`, a total that keeps moving is the count, and before it stands the epoch."""
    if len(curve.counts) != 1 or curve.is_bar:
        return
    [(counter, epochs)] = curve.counts.items()
    if counter.role == "unknown" or len(set(counts := curve.totals(counter))) == 1:
        return
    moves = movement(counts, epochs)
    if moves.advances and moves.rises_within > max(len(curve) / 2 - 1, 1):
        del curve.counts[counter]
        curve.add_counter(Counter("epoch", "epoch"), epochs)
        curve.add_counter(counter if counter.role == "step" else Counter("#2", "step"), counts)


def count_after_bare_epoch(curve: Curve) -> None:
    """In `[3] seen 150`, a count with no name that seldom moves may be the epoch of the next."""
    if list(curve.counts) == [_OPENING] and curve.track.has_result and not curve.is_bar:
        epochs = curve.counts[_OPENING]
        if 0 < 3 * movement(epochs).rises < len(curve):
            unnamed_counter(curve, epochs)


def count_within_rounds(curves: list[Curve]) -> None:
    """Epochs that start again in each round are that round's steps."""
    counted = [(c, c.epoch.label.lower(), movement(c.counts[c.epoch])) for c in curves if c.epoch]
    rounds = max((moves.rises for _, label, moves in counted if "round" in label), default=0)
    for curve, label, moves in counted:
        if "round" not in label and len(curve.counts) == 1 and 0 < moves.falls == rounds:
            curve.epoch = None


def count_within_epochs(curves: list[Curve]) -> None:
    """Episodes that start again in each epoch are its batches. A closing test may add a lap."""
    counted = [(curve, curve.epoch) for curve in curves if curve.epoch]
    named = (curve.counts[epoch] for curve, epoch in counted if epoch.label.lower() == "epoch")
    epochs = max((movement(counts).rises for counts in named), default=0)
    has_loss = any(curve.track.has_loss for curve in curves)
    for curve, episode in counted if epochs > 1 else ():
        is_alone = curve.is_episodic and len(curve.counts) == 1
        if is_alone and abs(count_falls(curve.counts[episode]) - epochs) <= 1:
            curve.epoch = None
            if has_loss and all("acc" in one.name.lower() for one in curve.track.values):
                del curve.counts[episode]  # an evaluation's episodes set no scale


def count_within_evaluations(curves: list[Curve]) -> None:
    """Episodes that start again in each evaluation are its batches, if a line sums them up."""
    falls = {c: count_falls(c.counts[c.epoch]) for c in curves if c.epoch and c.is_episodic}
    of_training = [count for curve, count in falls.items() if not curve.track.validates]
    sums = {len(c) for c in curves if c.track.has_result and c.track.validates and c not in falls}
    for curve, count in falls.items() if of_training else ():
        if curve.track.validates and count > max(of_training) and count + 1 in sums:
            curve.epoch = None


def share_opening_count(curves: list[Curve]) -> None:
    """A bare `[500]` that opens several kinds of line outranks the tallies on them."""
    opened = [c for c in curves if _OPENING in c.counts and c.track.values and not c.is_bar]
    steps = {curve.step for curve in opened if curve.track.has_measure}
    tallies = {step for step in steps if step and "total" in step.label.lower()}
    if not tallies or steps - tallies != {_OPENING}:
        return
    counts = Progress([(curve, curve.counts[_OPENING]) for curve in opened])
    if counts.leaps and counts.restarts <= len(opened[0].track.launches):
        for curve in opened:
            curve.step = curve.add_counter(_OPENING._replace(role="step"), curve.counts[_OPENING])
            curve.epoch = None


def count_laps(curves: list[Curve]) -> None:
    """Whatever its word, a count with a result after each lap of another counts epochs."""
    results = [c for c in curves if c.track.has_result and len(c.counts) == 1 < len(c)]
    if any(curve.epoch for curve in curves) or len(results) > _MAX_COMPARED:
        return
    for inner, outer in permutations((c for c in results if not c.is_bar), 2):
        [(counter, epochs)], [counts] = outer.counts.items(), inner.counts.values()
        is_count = (
            counter.role == "unknown" and outer.track.totals[counter][0] and rises_by_one(epochs)
        )
        lines_above = (bisect_left(outer.places, place) for place in inner.places)
        if is_count and all(map(eq, lines_above, laps(counts))) and count_falls(counts):
            outer.epoch = counter


def epochs_in_force(curves: list[Curve]) -> Progress:
    """The epoch at each place, from the lines in which it advances."""
    counted = [(curve, curve.counts[curve.epoch]) for curve in curves if curve.epoch]
    moving = [(curve, counts) for curve, counts in counted if movement(counts).advances]
    young = [(c, counts) for c, counts in counted if c.track.has_result and c.track.has_fractions]
    epochs = Progress(moving or young)
    # A heading may count from 1 where the lines below it count from 0.
    is_at_odds = 0 < len(epochs) <= 3 * epochs.restarts and len(moving) <= _MAX_COMPARED
    return Progress(_in_agreement(moving)) if is_at_odds and moving else epochs


def name_epochs(curves: list[Curve], epochs: Progress) -> None:
    """`Train: [3/300]` counts epochs if the next line with an epoch always has its number."""
    for curve in curves if len(epochs) > 2 else ():
        counter = next(iter(curve.counts), None)
        if counter and counter.role == "unknown" and not curve.epoch and len(curve) > 2:
            below = (epochs.index_at(place) + 1 for place in curve.places)
            due = (epochs.counts[at] if at < len(epochs) else epochs.counts[-1] + 1 for at in below)
            if all(map(eq, curve.counts[counter], due)):
                curve.epoch = counter


def rounds_around(progress: Progress, curves: list[Curve]) -> Progress:
    """A count that goes on while the others keep starting again, as over clients or evaluations."""
    beginnings = sum(map(progress.begins_anew_after, range(len(progress))))
    for curve in curves if beginnings > 1 else ():
        counter = curve.epoch or (curve.step if not curve.is_guessed else None)
        if counter and not curve.is_bar and len(curve) > 2:
            counts = curve.counts[counter]
            fits = set(map(progress.fit_at, curve.places))
            if len(fits) > 1 and rises_by_one(counts):
                return Progress([(curve, counts)])
    return Progress()


def _in_agreement(counted: list[Counted]) -> list[Counted]:
    """The first, and those that do not keep taking its count back."""
    kept = counted[:1]
    for other in counted[1:]:
        if 2 * (Progress([*kept, other]).restarts - Progress(kept).restarts) < len(other[0]):
            kept.append(other)
    return kept


def epochs_name(curves: list[Curve]) -> str:
    epochs = [curve.epoch for curve in sorted(curves, key=len, reverse=True) if curve.epoch]
    return called(epochs[0]) if epochs else ""
