"""Compare every point of a log with the tracker. The seal is never taken on trust."""

import math
from collections.abc import Mapping
from operator import sub

from logbridge.assembly.notes import listed
from logbridge.errors import LogbridgeError, TrackerUnavailableError
from logbridge.report import Result
from logbridge.run import Run, Series
from logbridge.sync.destination import Destination, Visit
from logbridge.sync.difference import Difference, compare
from logbridge.sync.matching import READ_DIFFERENTLY, Match
from logbridge.sync.plan import Plan
from logbridge.sync.timing import clock_shift

_TIME_SLACK_SECONDS = 0.5


def verify_run(run: Run, destination: Destination) -> Result:
    visit = Visit(run, destination)
    try:
        return destination.patience.call(lambda: _verify(visit))
    except TrackerUnavailableError:
        raise
    except LogbridgeError as error:
        return visit.result("failed", None, str(error))


def _verify(visit: Visit) -> Result:
    finding = visit.look()
    if (match := finding.match) is None:
        return visit.result("differs", None, "the run is not in the tracker; import it")
    if match.stored.deleted:
        return visit.result("differs", match.stored, "the run was deleted in the tracker")
    if match.is_misread:
        return visit.result("differs", match.stored, READ_DIFFERENTLY)
    fault = _fault(visit.plan, match, visit.points(match.stored))
    if fault is None and not match.record.sealed:
        fault = "its import was interrupted; run it again to finish"
    if fault is None and (leftovers := [one for one in finding.obsolete if not one.deleted]):
        fault = f"an interrupted import left a second copy, {leftovers[0].link}; run it again"
    return visit.result("differs" if fault else "verified", match.stored, fault)


def _fault(plan: Plan, match: Match, stored: Mapping[str, Series]) -> str | None:
    record = match.record
    mixed = plan.is_mixed_with(record)
    difference = compare(plan, record, stored)
    if record.plan == plan.digest and not match.partial:
        extra = difference.unexplained(record.spare)
    elif match.lead < 0 or mixed or match.partial:  # the stored run rightly has more than this file
        if match.lead < 0:
            difference.overlook_missing(plan.loose)
        lacking = {point[:2] for point in difference.missing_points()}
        extra = [point for point in difference.extra if point[:2] in lacking]
    else:
        extra = difference.unexplained(record.spare, record.loose)
    if extra or difference.missing:
        missing = sum(map(len, difference.missing.values()))
        return f"{difference.first(extra)} ({missing:,} missing, {len(extra):,} not in the log)"
    if len(stored) > record.series and (
        foreign := sorted(stored.keys() - difference.planned.keys())
    ):
        step = min(stored[foreign[0]].steps, default=0)
        return f"{listed(foreign)} is in the tracker from step {step}, and is not in the log"
    return None if mixed else _time_fault(plan, match, stored, difference)


def _time_fault(
    plan: Plan, match: Match, stored: Mapping[str, Series], difference: Difference
) -> str | None:
    """Only recorded times count."""
    shift = clock_shift(plan, match.record)
    if shift is None or plan.run.time_kind != "recorded":
        return None
    for name, ours in difference.planned.items():
        theirs = stored.get(name)
        if theirs is None or len(theirs) != len(ours):
            continue
        gaps = map(sub, theirs.times, ours.times)
        if ours.steps == theirs.steps and all(abs(g - shift) <= _TIME_SLACK_SECONDS for g in gaps):
            continue
        own, held = (sorted(zip(one.steps, one.times, strict=True)) for one in (ours, theirs))
        for (step, time), (_, stored_time) in zip(own, held, strict=True):
            gap = stored_time - time - shift
            # Zones change to summer time on different days.
            if abs(math.remainder(gap, 1800) if plan.identity.wall else gap) > _TIME_SLACK_SECONDS:
                return f"{name} at step {step} is dated {gap:+,.1f} s from the log's time"
    return None
