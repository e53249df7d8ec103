"""A run folder is one run, made from the best of each file."""

from array import array
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from logbridge.assembly.agreement import agree, same_history
from logbridge.assembly.notes import Notes
from logbridge.events import Note
from logbridge.locations import Location
from logbridge.run import Run, Series

_TIME_RANK = {"unknown": 0, "estimated": 1, "derived": 2, "recorded": 3}
_OUTCOME_RANK = {None: 0, "killed": 1, "failed": 2, "finished": 3}
_MAX_KEYS = 8


class Piece(NamedTuple):
    """A run as one file tells it."""

    run: Run
    folder: Location | None
    """Its run folder, if the framework's layout gives one."""


def join_pieces(pieces: Sequence[Piece]) -> list[Run]:
    """Files join only where their points agree, so unrelated logs stay separate runs."""
    if len(pieces) == 1:
        return [pieces[0].run]
    families: list[tuple[list[Piece], Run]] = []
    for piece in sorted(pieces, key=_merit, reverse=True):
        for at, (members, run) in enumerate(families):
            if _may_join(piece, members) and (pairs := _pairs(piece.run, run)):
                copy = piece.run.format == members[0].run.format
                families[at] = [*members, piece], _joined(run, piece.run, pairs, copy)
                break
        else:
            families.append(([piece], piece.run))
    return sorted((_whole(*family) for family in families), key=lambda run: (run.source, run.start))


def _merit(piece: Piece) -> tuple[bool, bool, bool, int, bool]:
    """Printed steps and full precision make the main file; then the longest history."""
    run = piece.run
    sample = [value for series in run.series.values() for value in series.values[:20]]
    float32 = all(a == b or a != a for a, b in zip(sample, array("f", sample), strict=True))
    structured = not run.format.endswith("console")
    return (
        structured,
        run._identity.steps_printed,
        not float32,
        run.points,
        run.outcome == "finished",
    )


def _may_join(piece: Piece, members: Sequence[Piece]) -> bool:
    """Two logs of one format are two runs, unless the layout makes them copies."""
    return all(
        member.run.source != piece.run.source
        and (
            member.run.format != piece.run.format
            or (piece.folder is not None and piece.folder == member.folder)
            or member is not members[0]  # each launch of a resumed run leaves a file of its own
        )
        for member in members
    )


def _pairs(other: Run, main: Run) -> dict[str, str] | None:
    by_step = other._identity.steps_printed and main._identity.steps_printed
    pairs = same_history(other.series, main.series, by_step=True)
    if pairs is None and (not by_step or other.format != main.format):
        # Writers of one run may count from 0 or from 1, in steps or in epochs.
        return same_history(other.series, main.series, by_step=False)
    return pairs


def _joined(main: Run, other: Run, pairs: Mapping[str, str], copy: bool) -> Run:
    notes = Notes(main.notes)
    what = "an earlier copy" if copy else f"a twin in the format {other.format}"
    notes.add(Note(f"{what} of this log counts once"))
    series = dict(main.series)
    aligned = _aligned_points(main, other, pairs)
    if not copy:
        series = _completed(series, other, pairs, aligned, notes)
    joined = replace(main, series=series)
    if aligned and _TIME_RANK[other.time_kind] > max(1, _TIME_RANK[main.time_kind]):
        joined = _retimed(joined, other, [(ours[2], theirs[2]) for ours, theirs in aligned])
    ours, theirs = main._identity, other._identity
    return replace(
        joined,
        params=main.params if copy else {**other.params, **main.params},
        tags={**other.tags, **main.tags},
        group=main.group or other.group,
        outcome=main.outcome
        if copy
        else max(main.outcome, other.outcome, key=_OUTCOME_RANK.__getitem__),
        notes=list(notes),
        attachments=main.attachments if copy else [*main.attachments, *other.attachments],
        _identity=replace(
            ours,
            openings=tuple(dict.fromkeys(ours.openings + theirs.openings))[:_MAX_KEYS],
            places=tuple(dict.fromkeys(ours.places + theirs.places))[:_MAX_KEYS],
            precision=ours.precision if joined.time_kind == main.time_kind else theirs.precision,
        ),
    )


_Point = tuple[int, float, float]


def _aligned_points(main: Run, other: Run, pairs: Mapping[str, str]) -> list[tuple[_Point, _Point]]:
    """The same points in both, from the longest series that they share."""
    name = max(pairs, key=lambda name: min(len(other.series[name]), len(main.series[pairs[name]])))
    ours, theirs = main.series[pairs[name]], other.series[name]
    at_step = {point.step: point for point in theirs}
    by_step = [(p, at_step[p.step]) for p in ours if p.step in at_step]
    in_order = list(zip(ours, theirs, strict=False))
    return max(
        ([(a, b) for a, b in both if agree(a.value, b.value)] for both in (by_step, in_order)),
        key=len,
    )


def _completed(
    series: dict[str, Series],
    other: Run,
    pairs: Mapping[str, str],
    aligned: Sequence[tuple[_Point, _Point]],
    notes: Notes,
) -> dict[str, Series]:
    """Add the twin's own series, and its points beyond the main file's ends."""
    offsets = {ours[0] - theirs[0] for ours, theirs in aligned}
    if len(offsets) != 1:
        if own := other.series.keys() - pairs.keys():
            text = (
                f"a series that only {other.source} has was left out: its steps count differently"
            )
            notes.add(Note(text, count=len(own), warning=True))
        return series
    offset = offsets.pop()
    to_main_time = _Interpolation((theirs[2], ours[2]) for ours, theirs in aligned)
    for name, theirs in other.series.items():
        points = [(step + offset, value, to_main_time(time)) for step, value, time in theirs]
        if name not in pairs:
            series[name] = Series.of(points)
            continue
        ours = series[pairs[name]]
        low, high = min(ours.steps), max(ours.steps)
        if not any(low <= step <= high for step, _, _ in points) and len(theirs) <= len(ours):
            continue  # the same points on another scale
        before = [point for point in points if point[0] < low]
        after = [point for point in points if point[0] > high]
        if before or after:
            series[pairs[name]] = Series.of([*before, *ours, *after])
            notes.add(Note(f"a point came from {other.source} alone", count=len(before + after)))
    return series


def _retimed(main: Run, other: Run, times: Iterable[tuple[float, float]]) -> Run:
    convert = _Interpolation(times)
    series = {
        name: replace(one, times=array("d", accumulate(map(convert, one.times), _later)))
        for name, one in main.series.items()
    }
    return replace(
        main,
        series=series,
        start=min(other.start, *(one.times[0] for one in series.values())),
        end=max(other.end, *(one.times[-1] for one in series.values())),
        time_kind="derived",
        times_from=f"its twin in the format {other.format}: {other.times_from}",
    )


def _later(before: float, own: float) -> float:
    return max(own, round(before + 0.001, 3))


class _Interpolation:
    """One clock to another, through the moments that both have."""

    def __init__(self, known: Iterable[tuple[float, float]]) -> None:
        self._from, self._to = zip(*sorted(dict(known).items()), strict=True)

    def __call__(self, time: float) -> float:
        at = bisect_left(self._from, time)
        if at in (0, len(self._from)):
            nearest = 0 if at == 0 else -1
            return float(self._to[nearest] + time - self._from[nearest])
        share = (time - self._from[at - 1]) / (self._from[at] - self._from[at - 1])
        return float(self._to[at - 1] + share * (self._to[at] - self._to[at - 1]))


def _whole(members: Sequence[Piece], run: Run) -> Run:
    folder = members[0].folder
    return replace(run, source=str(folder)) if folder and len(members) > 1 else run
