"""Refuse an import for which stored points would have to change."""

from collections import Counter
from collections.abc import Mapping

from logbridge.assembly.agreement import MIN_MOMENTS, agree
from logbridge.assembly.notes import listed
from logbridge.errors import ConflictError
from logbridge.run import Series
from logbridge.sync.difference import Difference
from logbridge.sync.matching import Match
from logbridge.sync.plan import Plan
from logbridge.sync.record import Record

REPLACE_OFFER = "--replace imports it anew"


def refuse_changed_points(
    plan: Plan, match: Match, stored: Mapping[str, Series], difference: Difference, mixed: bool
) -> None:
    record, ours = match.record, plan.identity
    extra = difference.unexplained(record.spare, record.loose)
    if match.lead < 0:  # an earlier copy lacks the later points, but must have no others
        extra = [point for point in extra if point.name in difference.missing]
    if mixed:  # a twin file may hold more or fewer points, but not the same ones at other steps
        counts = Counter(point.name for point in extra)
        moved = {
            name
            for name in counts.keys() & difference.missing.keys()
            if 2 * counts[name] > len(stored[name])
            if not (match.lead > 1 and _is_a_sequel(difference.planned[name], stored[name]))
        }
        extra = [point for point in extra if point.name in moved]
    if match.lead < 0 and not (record.sealed or match.partial) and difference.missing:
        raise conflict("the import of a longer copy of this log was interrupted; finish that one")
    if extra:
        raise conflict(difference.first(extra))
    if ours.restart_policy and record.restart_policy not in ("", ours.restart_policy):
        raise conflict(f"it was imported with --on-restart {record.restart_policy}")
    gone, new = stored.keys() - difference.planned.keys(), difference.planned.keys() - stored.keys()
    if record.naming != plan.naming and gone and new:
        raise conflict(
            f"it has {listed(sorted(gone))}, where the options now give {listed(sorted(new))}"
        )


def _is_a_sequel(ours: Series, stored: Series) -> bool:
    """As from a console log that a resumed job has overwritten."""
    opening = stored.values[:MIN_MOMENTS]
    is_constant = len(opening) > 1 == len(set(opening))
    is_said_again = not is_constant and all(map(agree, ours.values, opening))
    return min(ours.steps) > min(stored.steps) and not is_said_again


def refuse_other_dates(plan: Plan, record: Record) -> None:
    given = plan.identity.given_start
    if given is not None and abs(given - (record.given_start or 0)) > 0.001:
        raise conflict("its points have other dates than this --start-time gives")


def conflict(reason: str) -> ConflictError:
    return ConflictError(
        f"the run is already stored, and its points would have to change: {reason}. "
        f"Nothing was written; {REPLACE_OFFER}"
    )
