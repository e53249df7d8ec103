"""Whether another file tells of the main file's run, and how their points correspond."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from logbridge.assembly.agreement import (
    MIN_MOMENTS,
    agree,
    keep_one_pace,
    same_history,
    shifted,
    without_timings,
)
from logbridge.run import Run, Series


class Twin(NamedTuple):
    """Another file's account of the main file's run."""

    run: Run
    names: Mapping[str, str]
    """Its names for series, to the main file's."""
    offset: int | None
    """What makes its steps the main file's; None if they count something else."""
    moments: Sequence[tuple[float, float]]
    """For each point that both have: the main file's time, and its own."""


def as_twin(other: Run, main: Run) -> Twin | None:
    for compared, by_step, min_moments in _comparisons(other.series, main):
        if names := same_history(compared, main.series, by_step):
            offsets, moments = set(), []
            for name, main_name in names.items():
                ours, theirs = main.series[main_name], other.series[name]
                for at, there in _same_points(ours, compared[name], by_step):
                    offsets.add(ours.steps[at] - theirs.steps[there])
                    moments.append((ours.times[at], theirs.times[there]))
            if len({main_time for main_time, _ in moments}) >= min_moments:
                moments.sort(reverse=True)  # the last one counts, so a row's first point dates it
                return Twin(other, names, offsets.pop() if len(offsets) == 1 else None, moments)
    return None


def _comparisons(
    series: Mapping[str, Series], main: Run
) -> Iterator[tuple[Mapping[str, Series], bool, int]]:
    """What to compare with the main file, whether by step, and at how many moments to agree.

    Writers of one run may count from 0 or from 1, in steps or in epochs.
    """
    yield series, True, 1
    yield series, False, 1
    if not main._identity.steps_printed:  # and the other file may have only every fifth epoch
        yield shifted(series, -1), True, MIN_MOMENTS
    # With a date, timings are what tells a rerun with the same seed.
    if main.time_kind in ("unknown", "estimated") and keep_one_pace(series, main.series):
        yield without_timings(series), True, MIN_MOMENTS


def _same_points(ours: Series, theirs: Series, by_step: bool) -> Iterable[tuple[int, int]]:
    """Positions in both. Of a step that was run twice, the later attempt is the one that counts."""
    if by_step:
        latest = {step: at for at, step in enumerate(theirs.steps)}
        both = [(at, latest[step]) for at, step in enumerate(ours.steps) if step in latest]
    else:
        both = [(at, at) for at in range(min(len(ours), len(theirs)))]
    return (pair for pair in both if agree(ours.values[pair[0]], theirs.values[pair[1]]))
