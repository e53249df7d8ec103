"""Whether another file tells of the main file's run, and how their points correspond."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise, starmap
from operator import gt
from typing import NamedTuple, TypeAlias

from logbridge.assembly.agreement import (
    MIN_MOMENTS,
    is_a_schedule,
    keep_one_pace,
    latest_with,
    positions_by_step,
    same_history,
    shifted,
    without_timings,
)
from logbridge.run import Run, Series, rises

_Moments: TypeAlias = list[tuple[float, float]]
_Pairs: TypeAlias = Mapping[str, tuple[Series, Series]]
"""By the twin's name for them: the main file's series, and its own."""

_MOST = 0.9
_MANY_POINTS = 20
"""So many do not agree by chance, even in two rows."""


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
    for compared, by_step, min_rows in _comparisons(other, main):
        if names := same_history(compared, main.series, by_step):
            pairs = {name: (main.series[names[name]], compared[name]) for name in names}
            offsets, moments = Counter[int](), defaultdict[str, _Moments](list)
            for name, at, there in (_at_one_step if by_step else _in_order)(pairs):
                ours, theirs = pairs[name][0], other.series[name]
                offsets[ours.steps[at] - theirs.steps[there]] += 1
                moments[name].append((ours.times[at], theirs.times[there]))
            shared = _dated_by_results(moments)
            rows = len({main_time for main_time, _ in shared})
            if rows >= min_rows or (rows > 1 and len(shared) >= _MANY_POINTS):
                return Twin(other, names, _usual(offsets), shared)
    return None


def contradicted(ours: Series, theirs: Series) -> Iterator[int]:
    """The positions of our points at whose step they have only other values."""
    positions = positions_by_step(theirs)
    for at, (step, value) in enumerate(zip(ours.steps, ours.values, strict=True)):
        if step in positions and latest_with(value, theirs, positions[step]) is None:
            yield at


def goes_back(run: Run) -> bool:
    distinct = {id(one.steps): one.steps for one in run.series.values()}
    return any(any(starmap(gt, pairwise(steps))) for steps in distinct.values())


def _comparisons(other: Run, main: Run) -> Iterator[tuple[Mapping[str, Series], bool, int]]:
    """What to compare with the main file, whether by step, and in how many rows to agree.

    Writers of one run may count from 0 or from 1, in steps or in epochs.
    """
    series = other.series
    # It is not just the last attempt, and only their order tells attempts with one seed apart.
    has_earlier = goes_back(main) and (goes_back(other) or _last_step(other) > _last_step(main))
    for by_step in (False, True) if has_earlier else (True, False):
        yield series, by_step, 1
    yield shifted(series, -1), True, MIN_MOMENTS  # it may have only some of the epochs
    # With a date, timings are what tells a rerun with the same seed.
    if main.time_kind in ("unknown", "estimated") and keep_one_pace(series, main.series):
        for by_step in (False, True) if has_earlier else (True,):
            yield without_timings(series), by_step, MIN_MOMENTS


def _last_step(run: Run) -> int:
    return max((one.steps[-1] for one in run.series.values()), default=0)


def _usual(offsets: Counter[int]) -> int | None:
    """The line that a crash leaves can be one step further in one of the files."""
    [(usual, points)] = offsets.most_common(1)
    is_near = all(abs(offset - usual) <= 1 for offset in offsets)
    return usual if is_near and points >= _MOST * offsets.total() else None


def _in_order(pairs: _Pairs) -> Iterator[tuple[str, int, int]]:
    """The points that both have, by their series and their position in each."""
    for name, both in pairs.items():
        yield from ((name, at, at) for at in range(min(map(len, both))))


def _at_one_step(pairs: _Pairs) -> Iterator[tuple[str, int, int]]:
    """Likewise. Of a step that was run more often in one file, the later attempts count."""
    left_out = {time for both in pairs.values() for time in _rows_of_other_attempts(*both)}
    for name, (ours, theirs) in pairs.items():
        unclaimed = positions_by_step(theirs)
        for at in reversed(range(len(ours))):
            others = [] if ours.times[at] in left_out else unclaimed.get(ours.steps[at], [])
            if (there := latest_with(ours.values[at], theirs, others)) is not None:
                yield name, at, there
                del others[bisect_left(others, there) :]


def _rows_of_other_attempts(ours: Series, theirs: Series) -> list[float]:
    """By their times. A step that was run again has the same rate each time, but another loss."""
    if rises(ours.steps):
        return []
    times_run = Counter(ours.steps)
    return [ours.times[at] for at in contradicted(ours, theirs) if times_run[ours.steps[at]] > 1]


def _dated_by_results(moments: Mapping[str, _Moments]) -> _Moments:
    """A rate counts once if its step is run again, and then has the earlier attempt's time."""
    results = [one for name, some in moments.items() if not is_a_schedule(name) for one in some]
    schedules = (one for name, some in moments.items() if is_a_schedule(name) for one in some)
    known = dict(results)
    results += ((ours, known.get(ours, theirs)) for ours, theirs in schedules)
    return sorted(results, reverse=True)  # the last one counts, so a row's first point dates it
