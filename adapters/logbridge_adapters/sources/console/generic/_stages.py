"""Whether a line's own epoch places it better than the step that was printed above it."""

from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter

from logbridge_adapters.sources.console.generic._counters import Progress, count_falls, movement
from logbridge_adapters.sources.console.generic._curves import Curve

_MAX_EPOCHS_AT_A_STEP = 2


def counts_apart(curve: Curve, steps: Sequence[int], progress: Progress) -> bool:
    """It is of a stage that prints no steps, or numbers training's episodes."""
    assert curve.epoch
    epochs = curve.counts[curve.epoch]
    moves = movement(epochs)
    if moves.falls > progress.restarts + 1:
        return False  # as each evaluation's episodes do
    is_an_episode = curve.is_episodic and not curve.epoch.is_plural
    is_trainings = len(curve.counts) == 1 and moves.rises > 0 and not curve.track.validates
    return (is_an_episode and is_trainings) or _pile_up(epochs, steps)


def _pile_up(epochs: Sequence[float], steps: Sequence[int]) -> bool:
    """A stage's epochs would share a step. Checkpoints that are tested again may."""
    groups = groupby(zip(steps, epochs, strict=True), itemgetter(0))
    piles = ([epoch for _, epoch in group] for _, group in groups)
    return any(
        len(set(pile)) > _MAX_EPOCHS_AT_A_STEP and (min(pile) <= epochs[0] or not count_falls(pile))
        for pile in piles
    )
