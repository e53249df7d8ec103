"""Decide which tracks are metrics, and give each of their lines a step."""

from __future__ import annotations

from array import array
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from logbridge.events import Note
from logbridge.scanning.epochs import GlobalSteps
from logbridge.scanning.labels import Counter
from logbridge_adapters.sources.console.generic._counters import (
    Progress,
    epoch_counter,
    movement,
    step_counter,
    whole_counters,
)
from logbridge_adapters.sources.console.generic._curves import Curve
from logbridge_adapters.sources.console.generic._followers import follow, is_crowded, take_turns
from logbridge_adapters.sources.console.generic._tracks import BAR_COUNT, Track

_MIN_UNCOUNTED_LINES = 5


class Plan:
    """The leading curves set the scale of steps; every other line stands where it was printed."""

    def __init__(self, tracks: Sequence[Track]) -> None:
        self.curves: list[Curve] = []
        self.notes: list[Note] = []
        self.origin = ""
        self.progress = Progress()
        curves = [Curve.of(track) for track in tracks]
        for curve in curves:
            curve.epoch = epoch_counter(curve)
        self._epochs = _epochs([curve for curve in curves if not curve.is_bar])
        curves = [self._settled(curve) for curve in curves]
        self._epochs = self._epochs or _epochs(curves)
        for curve in curves:
            curve.step = step_counter(curve, self._epochs_of(curve))

        valued = [curve for curve in curves if curve.track.values]
        training = [curve for curve in valued if not curve.track.validates]
        leaders = self._leaders(training, curves) or self._leaders(valued, curves)
        leaders = leaders or ([] if self._epochs else self._in_order(valued))
        self.progress = Progress([(curve, curve.steps) for curve in leaders])
        self.curves = [curve for curve in leaders if curve.track.values]
        self._by_epoch = self._keeps_to_epochs(leaders)
        if not leaders:
            self.progress = self._epochs
            longest = max(curves, key=lambda curve: len(curve) * bool(curve.epoch), default=None)
            self.origin = _called(longest.epoch) if longest and longest.epoch else ""
        led = {curve.track for curve in leaders}
        for curve in valued if self.progress else ():
            if curve.track not in led:
                self.curves += self._placed(curve, leaders)
        self.curves.sort(key=lambda curve: curve.places[0])
        self._note_unread(valued)

    def _note_unread(self, valued: list[Curve]) -> None:
        read = {curve.track for curve in self.curves}
        noted = {note.line for note in self.notes}
        for curve in valued:
            track = curve.track
            looks_real = (
                len(curve) > self.progress.restarts + 2 and track.has_result and track.varies
            )
            if looks_real and track not in read and track.first_line not in noted:
                text = "a line that looks like a result got no step, and was left out"
                self.notes.append(Note(text, track.first_line, len(curve), warning=True))

    def _settled(self, curve: Curve) -> Curve:
        """An epoch's bar gives one point. A bar that spans the whole run gives one a count."""
        if BAR_COUNT not in curve.counts:
            return curve
        end = curve.bar_ends()[0]
        epochs = self._epochs_of(curve)
        if epochs:
            spans_run = len(set(epochs[: end + 1])) > 2
        else:
            spans_run = end >= len(curve) - 2 and not curve.track.validates
        return curve.last_state_of_each_count() if spans_run else curve.last_state_of_each_bar()

    def _epochs_of(self, curve: Curve) -> Sequence[float] | None:
        if curve.epoch:
            return curve.counts[curve.epoch]
        return self._epochs.counts_at(curve.places) if self._epochs else None

    def _leaders(self, candidates: list[Curve], everything: list[Curve]) -> list[Curve]:
        """The curves that are finer than an epoch, with their steps."""
        if self._epochs and candidates and all(curve.track.validates for curve in candidates):
            candidates = [c for c in candidates if len(c.counts) == 1 and c.step and not c.epoch]
        stepped = [curve for curve in candidates if curve.step and _is_telling(curve)]
        if any(curve.step and curve.step.role == "step" for curve in stepped) or self._epochs:
            stepped = [curve for curve in stepped if curve.track.has_result or not _guessed(curve)]
        uncounted = [
            curve
            for curve in candidates
            if curve.track.has_result and not curve.step and not curve.track.validates
        ]
        crowded = [c for c in uncounted if not self._epochs or is_crowded(c, self._epochs_of(c))]
        if not stepped and any(len(curve) > 1 for curve in crowded):
            headings = [c for c in everything if c.step and not c.track.values and not _guessed(c)]
            stepped = sorted(headings, key=lambda heading: abs(len(heading) - len(crowded[0])))[:1]
            if not stepped and self._epochs:
                return self._in_order(crowded)
        stepped = list(map(self._first_passes, stepped))
        for curve in stepped:
            curve.steps, curve.fine = self._global_steps(curve), True
        return stepped

    def _first_passes(self, curve: Curve) -> Curve:
        """Where the count starts again in most epochs, the same line also reports validation."""
        assert curve.step
        counts, totals = curve.counts[curve.step], curve.totals(curve.step)
        epochs = self._epochs_of(curve)
        kept: list[int] = []
        laps = repeated = 0
        for _, group in groupby(range(len(curve)), epochs.__getitem__) if epochs else ():
            lines = list(group)
            again = next((b for a, b in pairwise(lines) if counts[b] < counts[a]), lines[-1] + 1)
            kept += range(lines[0], again)
            laps += 1
            repeated += again <= lines[-1] and (laps > 1 or totals[again] != totals[lines[0]])
        if not repeated or 2 * repeated < laps - 1:
            return curve
        text = "a second pass within an epoch, as of validation, was left out"
        self.notes.append(Note(text, curve.track.first_line, len(curve) - len(kept)))
        return curve.take(kept)

    def _global_steps(self, curve: Curve) -> Sequence[int]:
        assert curve.step
        counts, epochs = curve.counts[curve.step], self._epochs_of(curve)
        totals = curve.totals(curve.step)
        if not epochs and "batch" in curve.step.label.lower():
            epochs = list(_laps(counts))
        moves = movement(counts, epochs)
        if not epochs or not moves.resets or 2 * moves.resets < movement(epochs).rises:
            self.origin = self.origin or _called(curve.step)
            return array("q", map(int, counts))
        self.origin = self.origin or f"the epoch and {_called(curve.step)}, as one global step"
        # With no total, an epoch is as long as its last count, and earlier epochs are unknown.
        known = all(count <= total for count, total in zip(counts, totals, strict=True))
        lengths = totals if known else [count + (counts[0] == 0) for count in counts]
        steps = GlobalSteps(int(min(epochs[0], 1) if known else epochs[0]))
        return list(map(steps.step, map(int, epochs), map(int, counts), map(int, lengths)))

    def _in_order(self, curves: list[Curve]) -> list[Curve]:
        """With no counter to go by, the first line that keeps giving a loss is counted."""
        for curve in curves:
            track = curve.track
            enough = len(curve) >= (2 if curve.is_bar else _MIN_UNCOUNTED_LINES)
            is_loss = any("loss" in one.name.lower() for one in track.values)
            if enough and is_loss and track.varies and track.has_fractions and not track.validates:
                curve.steps, curve.fine = range(1, len(curve) + 1), True
                self.origin = "the order of the lines, as they print no counter of their own"
                return [curve]
        return []

    def _keeps_to_epochs(self, leaders: list[Curve]) -> bool:
        """Whether steps are too sparse, or too loosely printed, to place an epoch's lines."""
        if not self._epochs:
            return False
        loose = all(curve.step == BAR_COUNT for curve in leaders)
        return loose or len(self.progress) < len(self._epochs) - 1

    def _placed(self, curve: Curve, leaders: list[Curve]) -> list[Curve]:
        track = curve.track
        if curve.step and not track.validates and _guessed(curve):
            return []
        if curve.step and self._counts_its_own_batches(curve):
            if track.has_result:
                text = "running values from within validation were left out"
                self.notes.append(Note(text, track.first_line, len(curve)))
            return []
        own = self._own_steps(curve, leaders)
        if own is None:
            return follow(curve, self._epochs if self._by_epoch else self.progress, self.notes)
        if not (_is_telling(curve) if len(curve) > 1 else track.has_result and track.has_fractions):
            return []
        curve.steps = own
        return take_turns(curve, own, self.notes)

    def _own_steps(self, curve: Curve, leaders: list[Curve]) -> Sequence[int] | None:
        """The steps of a line that has a counter of its own."""
        named = whole_counters(curve, "step")
        step = curve.step or (named[0] if named and len(curve) == 1 else None)
        printed = all(c.step and c.steps[-1] == c.counts[c.step][-1] for c in leaders)
        if (
            step
            and leaders
            and printed
            and not (curve.epoch and movement(curve.counts[step]).falls)
        ):
            curve.step, curve.fine = step, True
            return array("q", map(int, curve.counts[step]))
        if curve.epoch and self._by_epoch:
            return array("q", map(int, curve.counts[curve.epoch]))
        if curve.epoch or step:
            return list(self._latest(curve.places))
        return None

    def _latest(self, places: Sequence[int]) -> Iterator[int]:
        progress = self._epochs if self._by_epoch else self.progress
        return (progress.counts[i] if i >= 0 else 0 for i in map(progress.index_at, places))

    def _counts_its_own_batches(self, curve: Curve) -> bool:
        """It moves on while training stands still."""
        assert curve.step
        positions = list(map(self.progress.index_at, curve.places))
        moves = movement(curve.counts[curve.step], positions)
        return (
            curve.track.validates
            and moves.rises_within > moves.rises / 3
            and (moves.falls > 0 or len(set(positions)) == 1)
        )


def _epochs(curves: list[Curve]) -> Progress:
    """The epoch at each place, from the lines in which it advances."""
    counted = [(curve, curve.counts[curve.epoch]) for curve in curves if curve.epoch]
    moving = [(curve, counts) for curve, counts in counted if movement(counts).advances]
    young = [(c, counts) for c, counts in counted if c.track.has_result and c.track.has_fractions]
    return Progress(moving or young)


def _is_telling(curve: Curve) -> bool:
    """Whether a line with a counter has values that are worth a curve."""
    track = curve.track
    if _guessed(curve):
        return track.has_measure and track.has_fractions and len(curve) > 2
    return track.has_measure or (track.varies and (track.has_assignments or track.has_scores))


def _guessed(curve: Curve) -> bool:
    return curve.step is not None and curve.step.role == "unknown" and not curve.epoch


def _called(counter: Counter) -> str:
    if counter == BAR_COUNT:
        return counter.label
    return "a counter with no name" if counter.is_nameless else f"`{counter.label}`"


def _laps(counts: Sequence[float]) -> Iterator[int]:
    lap = 0
    for before, count in pairwise([counts[0], *counts]):
        lap += count < before
        yield lap
