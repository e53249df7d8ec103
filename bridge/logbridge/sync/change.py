"""Work out what has to be written to bring one stored run in step with its log."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from logbridge._version import __version__
from logbridge.assembly.history import digest
from logbridge.events import Attachment, Note, Outcome, ParamValue
from logbridge.run import Series
from logbridge.sinks import Description, StoredRun
from logbridge.sync.conflicts import conflict, refuse_changed_points, refuse_other_dates
from logbridge.sync.difference import by_step, compare
from logbridge.sync.matching import READ_DIFFERENTLY, Match, has_finished, hashed_id
from logbridge.sync.params import changed_param_tags
from logbridge.sync.plan import Plan
from logbridge.sync.record import Record
from logbridge.sync.timing import missing_series, time_shift

_EVIDENCE: dict[Outcome | None, int] = {None: 0, "killed": 1, "failed": 2, "finished": 2}
_ERROR_TAG = "logbridge.error"
_MAX_KEYS = 24
_MAX_LAUNCHES = 8
_MAX_ASKED = 50


@dataclass(frozen=True)
class Change:
    """`record` is stored before the first write, and `sealed` after the last."""

    record: Record
    sealed: Record
    points: Mapping[str, Series] = field(default_factory=dict)
    name: str | None = None
    params: Mapping[str, ParamValue] = field(default_factory=dict)
    tags: Mapping[str, str] = field(default_factory=dict)
    attachments: Sequence[Attachment] = ()

    def description(self, plan: Plan) -> Description:
        return Description(
            record=self.record.encode(),
            keys=self.record.keys,
            start=self.record.start,
            name=self.name,
            params=self.params,
            tags=self.tags,
            group=plan.run.group,
            parent=hashed_id(plan.identity.parent_id),
        )


def first_change(plan: Plan, born: int, replaces: Sequence[str]) -> Change:
    """All of a run that is not stored yet."""
    run, ours = plan.run, plan.identity
    witnesses = ours.history.witnesses()
    facts = (plan.digest, plan.params_digest, ours.wall or ours.clock, ours.part, ours.branch)
    record = Record(
        born=born,
        birth=digest(*facts, ours.given_id, ours.own_id, *replaces, length=12),
        replaces=replaces,
        writer=__version__,
        format=run.format,
        decoding=ours.decoding,
        keys=ours.keys or (plan.digest,),
        places=ours.places,
        own_id=hashed_id(ours.own_id),
        given_id=hashed_id(ours.given_id),
        text=ours.text.key if ours.text else "",
        part=ours.part_key,
        launches=ours.launches,
        branch=ours.branch,
        witnesses=witnesses,
        marks=ours.history.marks(witnesses[0]) if witnesses else "",
        size=ours.history.size,
        first_step=ours.first_step,
        finished=has_finished(plan),
        plan=plan.digest,
        series=len(plan.series),
        naming=plan.naming,
        restart_policy=ours.restart_policy,
        mixed=ours.mixed,
        loose=by_step(plan.loose),
        outcome=run.outcome,
        shown=run._asked.status or run.outcome,
        params=plan.params_digest,
        start=run.start,
        end=run.end,
        time_kind=run.time_kind,
        clock=ours.clock,
        wall=ours.wall,
        overruled=ours.overruled,
        clock_on_rows=ours.clock_on_rows,
        given_start=ours.given_start,
    )
    tags = {**plan.tags, **plan.provenance(with_times=True)}
    sealed = _sealed(record, plan, plan.attachments)
    return Change(record, sealed, plan.series, run.name, plan.params, tags, plan.attachments)


def needs_points(plan: Plan, record: Record) -> bool:
    """Whether the stored points must be read. A seal with the same plan vouches for them."""
    return not record.sealed or record.plan != plan.digest


def next_change(plan: Plan, match: Match, stored: Mapping[str, Series] | None) -> Change | None:
    """None if the run is as it should be. `stored` is None where no points are needed."""
    old, run = match.record, plan.run
    if match.is_misread:
        raise conflict(READ_DIFFERENTLY)
    if not match.partial:
        refuse_other_dates(plan, old)
    record, points = (old, {}) if stored is None else _with_points(plan, match, stored)
    grew = bool(points) and match.lead >= 0
    ended = match.lead >= 0 and _EVIDENCE[run.outcome] > _EVIDENCE[old.outcome]
    asked = {key: value for key, value in _asked(plan).items() if old.asked.get(key) != value}
    if _is_labelled_elsewhere(plan, match) and not grew:
        asked = {key: value for key, value in asked.items() if key not in old.asked}
    follows = ended or (grew and (old.sealed or old.plan != plan.digest) and match.lead != 0)
    if follows:
        record = replace(
            record, outcome=run.outcome, shown=run.outcome, finished=has_finished(plan)
        )
    elif old.sealed:
        record = replace(record, shown=match.stored.outcome or old.shown)
    if run._asked.status and (follows or _label("status") in asked):
        record = replace(record, shown=run._asked.status, finished=has_finished(plan))

    name = run.name if _label("name") in asked and run.name != match.stored.name else None
    params, tags = _params(plan, match)
    tags |= {key: text for key, text in plan.asked_tags.items() if _label("tag", key) in asked}
    tags |= {k: plan.tags[k] for k in run._asked.once if k not in match.stored.tags}
    if points or ended or not old.sealed:
        tags = {**_own_tags(plan, match.stored, old), **tags}
    tags = {key: text for key, text in tags.items() if match.stored.tags.get(key) != text}
    attachments = plan.attachments if match.lead >= 0 and old.attached != _attached(plan) else ()
    restated = record.shown != (match.stored.outcome or old.shown)
    # A further file of the run must find it later, even if it adds nothing now.
    more_files = len(old.keys) < _MAX_KEYS and plan.has_a_file_unknown_to(old)
    news = (
        points,
        ended,
        restated,
        name,
        params,
        tags,
        attachments,
        more_files and not match.partial,
    )
    if old.sealed and not any(news):
        return None
    if match.lead >= 0:
        record = replace(record, params=plan.params_digest)
    keys = list(dict.fromkeys([*old.keys, *plan.identity.keys]))
    places = list(dict.fromkeys([*old.places, *plan.identity.places]))
    keys = keys if len(keys) <= _MAX_KEYS else keys[:8] + keys[8 - _MAX_KEYS :]
    record = replace(record, sealed=False, keys=keys, places=[p for p in places if p in keys])
    launches = list(dict.fromkeys([*old.launches, *plan.identity.launches]))
    record = replace(record, launches=launches[:_MAX_LAUNCHES])
    return Change(
        record, _sealed(record, plan, attachments), points, name, params, tags, attachments
    )


def _is_labelled_elsewhere(plan: Plan, match: Match) -> bool:
    """Otherwise two copies of a log would take turns at renaming their run, pass after pass."""
    source = plan.fit_tag(plan.run.source)
    return plan.run._asked.by_place and match.stored.tags.get("logbridge.source", source) != source


def _with_points(
    plan: Plan, match: Match, stored: Mapping[str, Series]
) -> tuple[Record, Mapping[str, Series]]:
    old = match.record
    mixed = plan.is_mixed_with(old)
    difference = compare(plan, old, stored)
    if match.partial:  # those points are another log's
        difference.extra.clear()
    if match.lead < 0:
        difference.overlook_missing(plan.loose)
    refuse_changed_points(plan, match, stored, difference, mixed)
    if difference.is_moved:
        plan.notes.add(Note("points stand at the steps of the twin file that was imported first"))
    has_own_dates = match.partial and (plan.identity.clock or plan.identity.given_start)
    shift = 0 if has_own_dates else time_shift(plan, old, stored, difference)
    points = missing_series(difference, stored, shift)
    series = max(old.series, len(difference.planned))
    if old.sealed:
        series = old.series + len(difference.planned.keys() - stored.keys())
    elif old.plan != plan.digest:
        series = len(difference.planned.keys() | stored.keys())
    end = max(old.start, round(plan.run.end + shift, 6))
    if match.partial:
        return replace(old, series=series, continued=True, end=max(old.end, end)), points
    if match.lead < 0:
        return replace(old, series=series, mixed=mixed), points
    new = first_change(plan, old.born, old.replaces).record
    same_clock = old.format == new.format and old.clock is not None
    # An earlier piece of the log may have been added, which starts its clock earlier.
    clock = new.clock if same_clock and plan.identity.pieces else old.clock
    return replace(
        old,
        writer=new.writer,
        format=new.format,
        decoding=new.decoding,
        own_id=old.own_id or new.own_id,
        text=new.text,
        witnesses=new.witnesses,
        marks=new.marks,
        size=new.size,
        first_step=new.first_step,
        plan=new.plan,
        series=series,
        naming=old.naming if mixed or stored.keys() - difference.planned.keys() else new.naming,
        restart_policy=new.restart_policy,
        mixed=mixed,
        loose=new.loose,
        spare=by_step(difference.spare(stored, old.spare, old.loose)),
        end=end,
        clock=clock if same_clock or not mixed else None,
    ), points


def _params(plan: Plan, match: Match) -> tuple[dict[str, ParamValue], dict[str, str]]:
    """New parameters, and tags for the changed ones."""
    stored = match.stored
    if match.record.sealed and match.record.params == plan.params_digest:
        return {}, {}
    new = {name: value for name, value in plan.params.items() if name not in stored.params}
    return new, changed_param_tags(plan, stored) if match.lead >= 0 else {}


def _own_tags(plan: Plan, stored: StoredRun, record: Record) -> dict[str, str]:
    """The log's tags never overwrite an edit; the provenance always follows the log."""
    tags = {key: text for key, text in plan.tags.items() if key not in stored.tags}
    if _ERROR_TAG in stored.tags:
        tags[_ERROR_TAG] = plan.tags.get(_ERROR_TAG, "none: the run went on")
    return tags | plan.provenance(with_times=plan.run.time_kind == record.time_kind)


def _sealed(record: Record, plan: Plan, attachments: Sequence[Attachment]) -> Record:
    asked = dict(list({**record.asked, **_asked(plan)}.items())[-_MAX_ASKED:])
    attached = _attached(plan) if attachments else record.attached
    return replace(record, sealed=True, asked=asked, attached=attached)


def _attached(plan: Plan) -> str:
    return digest(plan.digest, plan.params_digest, len(plan.attachments), length=8)


def _asked(plan: Plan) -> dict[str, str]:
    labels = {_label("tag", key): text for key, text in plan.asked_tags.items()}
    if plan.run._asked.name:
        labels[_label("name")] = plan.run.name
    if plan.run._asked.status:
        labels[_label("status")] = plan.run._asked.status
    return {key: digest(text, length=8) for key, text in labels.items()}


def _label(*what: str) -> str:
    return digest(*what, length=6)
