"""Logs and stored runs that are not one to one: a run in several logs, a log in several runs."""

from collections.abc import Mapping

from logbridge.assembly.agreement import same_history
from logbridge.assembly.history import Relation
from logbridge.run import Series
from logbridge.sync.difference import compare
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
