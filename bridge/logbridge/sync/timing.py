"""A log's clock beside a stored run's, and times for added points that every importer agrees on."""

import math
from array import array
from collections.abc import Mapping
from dataclasses import replace
from itertools import accumulate

from logbridge.run import Series
from logbridge.sync.difference import Difference
from logbridge.sync.plan import Plan
from logbridge.sync.record import Record

_SAME_MOMENT_SECONDS = 0.002
_ZONE_STEP_SECONDS = 900
_WIDEST_ZONE_GAP_SECONDS = 26 * 3600


def clocks_differ(plan: Plan, record: Record, same_place: bool) -> bool:
    ours = plan.identity
    if ours.clock is None or record.clock is None or ours.clock_on_rows != record.clock_on_rows:
        return False
    same_reader = plan.is_read_like(record)
    if same_reader and ours.wall and record.wall:
        return not _read_one_wall(plan, record)
    if not same_reader and (same_place or not ours.clock_on_rows):
        return False  # two files of one run start their clocks at different moments
    gap = abs(ours.clock - record.clock)
    if (ours.wall or record.wall) and gap <= _WIDEST_ZONE_GAP_SECONDS:
        gap = abs(math.remainder(gap, _ZONE_STEP_SECONDS))
    return gap > (_SAME_MOMENT_SECONDS if same_reader else 5)


def dated_alike(plan: Plan, stored: Mapping[str, Series]) -> bool:
    """Whether each series that both have begins at the same recorded moment."""
    shared = [name for name in plan.series if stored.get(name)]
    gaps = [abs(min(plan.series[name].times) - min(stored[name].times)) for name in shared]
    return plan.identity.clock_on_rows and max(gaps, default=math.inf) <= _SAME_MOMENT_SECONDS


def clock_shift(plan: Plan, record: Record) -> float | None:
    """If the log and the stored run both go by the log's own clock: how far their zones differ."""
    ours = plan.identity
    if plan.run.time_kind != record.time_kind or ours.clock is None or record.clock is None:
        return None
    return record.clock - ours.clock if _read_one_wall(plan, record) else 0.0


def time_shift(
    plan: Plan, record: Record, stored: Mapping[str, Series], difference: Difference
) -> float:
    """Made-up times go on from the last stored one, or else from the anchor in the record."""
    if (shift := clock_shift(plan, record)) is not None:
        return shift
    shared = [name for name in difference.planned if stored.get(name)]
    if plan.identity.has_twins_clock and record.time_kind == "derived" and not record.given_start:
        gaps = (min(stored[name].times) - min(difference.planned[name].times) for name in shared)
        return next((round(gap) for gap in gaps if _is_between_zones(gap)), 0)
    held = [max(stored[name].times) for name in shared]
    planned = [time for name in shared if (time := _latest_stored(name, difference)) is not None]
    if not held:
        return round(record.start - plan.run.start, 3)
    return round(max(held) - max(planned, default=plan.run.start - 0.001), 3)


def missing_series(
    difference: Difference, stored: Mapping[str, Series], shift: float
) -> dict[str, Series]:
    """The missing points, with the times at which to store them."""
    superseded = {point.name for point in difference.extra}
    result = {}
    for name, positions in difference.missing.items():
        series = difference.planned[name]
        if len(positions) < len(series):
            series = series.take(positions)
        if shift:
            series = replace(series, times=array("d", (round(t + shift, 6) for t in series.times)))
        if name in superseded and positions[-1] == len(difference.planned[name]) - 1:
            # A settled point must follow the provisional one, even within the same second.
            times = accumulate(series.times, _later, initial=max(stored[name].times))
            series = replace(series, times=array("d", times)[1:])
        result[name] = series
    return result


def _read_one_wall(plan: Plan, record: Record) -> bool:
    """One copy of a log can be too short to have the line that dates the other."""
    ours = plan.identity
    is_same = record.wall in (ours.wall, ours.overruled) or ours.wall == record.overruled
    return bool(ours.wall and record.wall) and is_same


def _is_between_zones(gap: float) -> bool:
    is_round = abs(math.remainder(gap, _ZONE_STEP_SECONDS)) <= _SAME_MOMENT_SECONDS
    return is_round and abs(gap) <= _WIDEST_ZONE_GAP_SECONDS


def _later(before: float, own: float) -> float:
    return max(own, round(before + 0.001, 3))


def _latest_stored(name: str, difference: Difference) -> float | None:
    times, missing = difference.planned[name].times, set(difference.missing.get(name, ()))
    return next((times[at] for at in reversed(range(len(times))) if at not in missing), None)
