"""Whether a log and a stored run are the same run. Never append on a guess."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from logbridge._version import __version__
from logbridge.assembly.agreement import pair_series, same_history
from logbridge.assembly.history import Relation, digest
from logbridge.assembly.launch_keys import are_the_same_launches
from logbridge.run import Series
from logbridge.sinks import StoredRun
from logbridge.sync import overlaps
from logbridge.sync.alignment import on_stored_steps
from logbridge.sync.difference import as_stored, comparable
from logbridge.sync.params import params_differ
from logbridge.sync.plan import Plan
from logbridge.sync.record import Record
from logbridge.sync.timing import clocks_differ, dated_alike

Reader: TypeAlias = Callable[[StoredRun], Mapping[str, Series]]

READ_DIFFERENTLY = "later text, or a later logbridge, reads the same lines differently"


@dataclass(frozen=True)
class Match:
    stored: StoredRun
    record: Record
    lead: int
    """Positive if the log goes further than the stored run, negative if it is an earlier copy."""
    same_place: bool
    partial: bool = False
    """The log is one of several that make up the run, so the run rightly has other points."""
    is_misread: bool = False
    """It was made from the text with which the log begins, and yet has another history."""


@dataclass(frozen=True)
class Finding:
    match: Match | None
    obsolete: Sequence[StoredRun] = ()
    """Our own leftovers, to be removed once the match is sealed: twins and replaced runs."""
    doubt: str | None = None
    """Why no match was chosen, although some came close."""
    attempts: Sequence[StoredRun] = ()
    """The further runs that an earlier `--on-restart split` made of this log."""
    neighbours: Sequence[StoredRun] = ()
    """Other runs from this log's folder. Only their points show if they hold a part of it."""
    earlier_launches: Sequence[StoredRun] = ()
    """Runs from this log's file that are too long, and so may hold this launch too."""


def find_match(plan: Plan, candidates: Iterable[StoredRun], read: Reader) -> Finding:
    records = {stored.id: (stored, Record.of(stored)) for stored in candidates}
    replaced = {id for _, record in records.values() for id in record.replaces}
    current = [pair for id, pair in records.items() if id not in replaced]
    judged = list(filter(None, (_judge(plan, *pair, read) for pair in current)))

    def preference(match: Match) -> tuple[object, ...]:
        record = match.record
        fit = (not match.same_place, record.plan != plan.digest, match.lead > 0, -record.size)
        return match.stored.deleted, *fit, record.born, match.stored.id

    matches = sorted(judged or _misread(plan, current, read), key=preference)
    attempts = [match.stored for match in matches if match.record.branch > plan.identity.branch]
    matches = [match for match in matches if match.stored not in attempts]
    if not matches:
        earlier = [
            stored
            for stored, record in current
            if not stored.deleted and overlaps.may_hold_the_launch(plan, record)
        ]
        return Finding(None, earlier_launches=earlier)
    best = matches[0]
    twins = sorted(
        (match for match in matches if _are_twins(match, best)),
        key=lambda match: (match.record.born, match.stored.id),
    )
    rivals = [match for match in matches if not (match.stored.deleted or _are_twins(match, best))]
    if rivals and best.lead > 0 and not best.same_place and not _has_same_id(plan, best.record):
        doubt = f"{len(rivals) + 1} stored runs begin like this log, so it is a run of its own"
        return Finding(None, doubt=doubt)
    ids = {id for twin in twins for id in twin.record.replaces}
    leftovers = [twin.stored for twin in twins[1:]] + [
        records[id][0] for id in ids & records.keys()
    ]
    settled = replaced | {twin.stored.id for twin in twins}
    neighbours = [
        stored
        for stored, record in records.values()
        if not (stored.deleted or stored.id in settled) and overlaps.may_hold_a_part(plan, record)
    ]
    attempts = [stored for stored in attempts if not stored.deleted]
    return Finding(twins[0], leftovers, attempts=attempts, neighbours=neighbours)


def hashed_id(id: str | None) -> str | None:
    return None if id is None else digest("id", id)


def _misread(
    plan: Plan, candidates: Sequence[tuple[StoredRun, Record]], read: Reader
) -> list[Match]:
    ours = plan.identity
    if not ours.text or ours.given_id is not None or ours.own_id:
        return []
    same = ours.text.openings_among(record.text for _, record in candidates)
    return [
        Match(stored, record, lead=1, same_place=True, is_misread=True)
        for stored, record in candidates
        if record.text in same and not _is_another_launch(plan, record)
        # Another program's lines can be appended, and change the format.
        if record.format == plan.run.format or overlaps.shares_an_opening(plan, read(stored))
    ]


def _judge(plan: Plan, stored: StoredRun, record: Record, read: Reader) -> Match | None:
    same_place = not set(plan.identity.places).isdisjoint(record.places)
    if not _is_sequel(plan, stored, record, read):
        match = _judge_as_a_whole(plan, stored, record, same_place, read)
        if not (match and record.continued) or overlaps.diverges(plan, record):
            return match
    lead = overlaps.lead_by_steps(plan, read(stored))
    return Match(stored, record, lead, same_place, partial=True)


def _is_sequel(plan: Plan, stored: StoredRun, record: Record, read: Reader) -> bool:
    """Without an id, only a file that `--follow` has seen the run go on in is one."""
    ours = plan.identity
    if record.branch != ours.branch or not overlaps.begins_later(plan, record):
        return False
    if ours.given_id or ours.own_id:
        return _has_same_id(plan, record)
    was_followed = not set(ours.openings).isdisjoint(record.keys)
    return was_followed and overlaps.lies_within(plan, read(stored))


def _judge_as_a_whole(
    plan: Plan, stored: StoredRun, record: Record, same_place: bool, read: Reader
) -> Match | None:
    ours = plan.identity
    # A whole run stands for all the attempts that `split` makes of it.
    if record.branch != ours.branch and {record.restart_policy, ours.restart_policy} <= {
        "",
        "split",
    }:
        return None
    if _has_same_id(plan, record):
        relation = ours.history.relation(record.witnesses, record.marks)
        return Match(stored, record, _lead(relation, plan, record), same_place)
    if ours.given_id is not None or (ours.own_id and record.own_id):
        return None
    if _is_another_launch(plan, record) and (same_place or record.plan != plan.digest):
        return None
    shares_a_file = _shares_a_piece(plan, record)
    if clocks_differ(plan, record, same_place):
        if shares_a_file:  # one began with a later file of the other, so neither is a prefix
            return Match(stored, record, _lead(Relation.LEVEL, plan, record), same_place)
        # The first row is another one when more series are read, or fewer.
        concurrent = plan.run.start <= record.end and record.start <= plan.run.end
        if not concurrent or overlaps.diverges(plan, record) or not dated_alike(plan, read(stored)):
            return None
    if not same_place and params_differ(plan, stored):
        return None
    lead = _compare_histories(plan, stored, record, same_place, read)
    if lead is None and shares_a_file and same_place:  # a file in the middle has grown
        lead = _lead(Relation.LEVEL, plan, record)
    if lead is None:
        return None
    shorter_had_finished = record.finished if lead > 0 else lead < 0 and has_finished(plan)
    if not same_place and shorter_had_finished and abs(lead) > 1:
        return None
    return Match(stored, record, lead, same_place)


def _is_another_launch(plan: Plan, record: Record) -> bool:
    """Each file of a folder numbers its own launches."""
    ours = plan.identity
    are_the_same = are_the_same_launches(ours.launches, record.launches)
    # The clocks of a lone file, and of a log's pieces, are judged by rules of their own.
    is_exempt = len(ours.launches) == len(record.launches) == 1 or _shares_a_piece(plan, record)
    if are_the_same is None or (is_exempt and not are_the_same):
        return record.part != ours.part_key
    return not are_the_same


def _shares_a_piece(plan: Plan, record: Record) -> bool:
    return not set(plan.identity.pieces).isdisjoint(record.keys)


def has_finished(plan: Plan) -> bool:
    return (plan.run._asked.status or plan.run.outcome) == "finished"


def _has_same_id(plan: Plan, record: Record) -> bool:
    ours = plan.identity
    if ours.given_id is not None:
        return record.given_id == hashed_id(ours.given_id) and record.part == ours.part_key
    return ours.own_id is not None and record.own_id == hashed_id(ours.own_id)


def _lead(relation: Relation, plan: Plan, record: Record) -> int:
    """2 where a series that both have is longer, 1 where there are just more series or repeats."""
    if relation is Relation.LEVEL:
        size = plan.identity.history.size
        return (size > record.size) - (size < record.size)
    return -2 if relation is Relation.PERHAPS_BEHIND else 2


def _compare_histories(
    plan: Plan, stored: StoredRun, record: Record, same_place: bool, read: Reader
) -> int | None:
    """The log's lead, or None if neither history is a prefix of the other."""
    ours = plan.identity
    if not ours.history.size or not record.size:  # only a half-written end to go by
        lead = (ours.history.size > 0) - (record.size > 0)
        return lead if same_place or record.plan == plan.digest else None
    relation = ours.history.relation(record.witnesses, record.marks)
    if relation in (Relation.LEVEL, Relation.AHEAD):
        return _lead(relation, plan, record)
    same_reader = plan.is_read_like(record)
    if relation is Relation.PERHAPS_BEHIND and same_reader and not record.mixed:
        # An unsealed run is judged by its plan; in the same place, that is evidence enough.
        confirmed = (same_place and not record.sealed) or _is_contained(plan, read(stored))
        return -2 if confirmed else None
    read_alike = same_reader and not (same_place and record.writer != __version__)
    if relation is Relation.DIFFERENT and read_alike:
        opens_alike = same_place and not plan.has_a_file_unknown_to(record)
        if not (opens_alike and overlaps.has_moved_series(plan, read(stored))):
            return None
    return _compare_as_twins(plan, read(stored), record)


def _is_contained(plan: Plan, stored: Mapping[str, Series]) -> bool:
    def points(series: Series) -> Counter[object]:
        values = map(comparable, as_stored(series.values, plan.limits))
        return Counter(zip(series.steps, values, strict=True) if printed else values)

    printed = plan.identity.steps_printed
    shared = plan.series.keys() & stored.keys()
    absent = sum((points(plan.series[name]) - points(stored[name])).total() for name in shared)
    return bool(shared) and absent <= sum(plan.loose.values())


def _compare_as_twins(plan: Plan, stored: Mapping[str, Series], record: Record) -> int | None:
    """The stored run was read from another file of the run, or in another way."""
    pairs = same_history(plan.series, stored, by_step=True) or same_history(
        plan.series, stored, by_step=False
    )
    if not pairs and plan.is_mixed_with(record) and plan.shares_a_launch_with(record):
        if not (stored or record.sealed):  # its import was killed before the first point
            return 1
        moved = on_stored_steps(plan.series, stored, is_known=False)
        pairs = pair_series(moved, stored, by_step=True) if moved else None
    if not pairs:
        return None
    surplus = sum(len(plan.series[ours]) - len(stored[theirs]) for ours, theirs in pairs.items())
    return 1 if surplus >= 0 or not record.sealed else -1


def _are_twins(a: Match, b: Match) -> bool:
    """Made by importers that raced, or by one whose reply to `create` was lost."""
    return a is b or (
        not (a.stored.deleted or b.stored.deleted)
        and (a.record.birth, a.record.plan) == (b.record.birth, b.record.plan)
    )
