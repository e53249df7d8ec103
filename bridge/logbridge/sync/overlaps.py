"""Logs and stored runs that are not one to one: a run in several logs, a log in several runs."""

from collections.abc import Iterator, Mapping
from operator import eq

from logbridge.assembly.agreement import MIN_MOMENTS, same_history
from logbridge.assembly.history import Relation
from logbridge.assembly.launches import is_later_launch
from logbridge.run import Series
from logbridge.sync.difference import as_stored, comparable, compare
from logbridge.sync.plan import Plan
from logbridge.sync.record import Record


def begins_later(plan: Plan, record: Record) -> bool:
    """As the log of a requeued job does, or a file after its rotation."""
    ours = plan.identity
    return (
        plan.is_read_like(record) and ours.first_step > record.first_step and diverges(plan, record)
    )


def diverges(plan: Plan, record: Record) -> bool:
    return plan.identity.history.relation(record.witnesses, record.marks) is Relation.DIFFERENT


def has_moved_series(plan: Plan, stored: Mapping[str, Series]) -> bool:
    """The very same values, of which later text or a later logbridge has placed some elsewhere."""

    def values(series: Series) -> Iterator[float | None]:
        return map(comparable, as_stored(series.values, plan.limits))

    pairs = [(one, stored[name]) for name, one in plan.series.items() if stored.get(name)]
    in_place = {all(map(eq, ours.steps, theirs.steps)) for ours, theirs in pairs}
    return in_place == {True, False} and all(
        all(map(eq, values(ours), values(theirs))) for ours, theirs in pairs
    )


def lies_within(plan: Plan, stored: Mapping[str, Series]) -> bool:
    return bool(same_history(plan.series, stored, by_step=True))


def lead_by_steps(plan: Plan, stored: Mapping[str, Series]) -> int:
    shared = [name for name in plan.series if stored.get(name)]
    ours = max((max(plan.series[name].steps) for name in shared), default=1)
    theirs = max((max(stored[name].steps) for name in shared), default=0)
    return (ours > theirs) - (ours < theirs)


def may_hold_a_part(plan: Plan, record: Record) -> bool:
    """Whether the run may have been made from one of this log's files, imported by itself."""
    ours, keys = plan.identity, set(record.keys)
    if record.given_id or record.own_id or record.branch != ours.branch:
        return False
    is_another_file = keys.isdisjoint(ours.openings[:1]) or not keys.isdisjoint(ours.pieces)
    return is_another_file and not keys.isdisjoint(ours.places)


def holds_a_part(plan: Plan, record: Record, stored: Mapping[str, Series]) -> bool:
    difference = compare(plan, record, stored)
    return bool(stored) and stored.keys() <= difference.planned.keys() and not difference.extra


def may_hold_the_launch(plan: Plan, record: Record) -> bool:
    """It is an earlier launch's run, but longer: it was stored before the two were told apart."""
    ours = plan.identity
    if not plan.is_read_like(record) or set(record.places).isdisjoint(ours.places):
        return False
    is_another = is_later_launch(ours.part) and record.part != ours.part_key
    if not (is_another and (theirs := ours.histories.get(record.part))):
        return False
    return theirs.relation(record.witnesses, record.marks) is Relation.PERHAPS_BEHIND


def holds_the_opening(plan: Plan, stored: Mapping[str, Series]) -> bool:
    """At whatever steps. The run's own opening proves nothing, since launches can share a seed."""
    shared = [name for name in plan.series if stored.get(name)]
    name = max(shared, key=lambda name: len(set(stored[name].values)), default=None)
    if name is None:
        return False
    opening = as_stored(plan.series[name].values[:MIN_MOMENTS], plan.limits)
    return opening.tobytes() in as_stored(stored[name].values[1:], plan.limits).tobytes()


def shares_an_opening(plan: Plan, stored: Mapping[str, Series]) -> bool:
    """Under whatever names, and at whatever steps. Counters and constants prove nothing."""

    def openings(run: Mapping[str, Series]) -> set[bytes]:
        firsts = (as_stored(one.values[:MIN_MOMENTS], plan.limits) for one in run.values())
        return {one.tobytes() for one in firsts if len({n for n in one if n % 1}) == MIN_MOMENTS}

    return not openings(plan.series).isdisjoint(openings(stored))
