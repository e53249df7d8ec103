"""One decoded log to its runs, before the user's labels and filters."""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from logbridge.assembly.draft import Draft, collect
from logbridge.assembly.history import History
from logbridge.assembly.identity import (
    Asked,
    Identity,
    decoding_key,
    opening_key,
    piece_keys,
    place_keys,
)
from logbridge.assembly.launch_keys import launch_key
from logbridge.assembly.naming import default_name
from logbridge.assembly.notes import Notes
from logbridge.assembly.params import as_params, storable
from logbridge.assembly.restarts import Columns, branches, without_repeats
from logbridge.assembly.texts import Text
from logbridge.assembly.timeline import Timeline, given_start, in_sequence
from logbridge.errors import InputError
from logbridge.events import Event, Launch, Row, Steps
from logbridge.locations import Location
from logbridge.run import Run, Series
from logbridge.sources import Log, Source


class NoPointsError(InputError):
    """The format was recognised, but the log never reached a step."""


def build_runs(source: Source, logs: Sequence[Log], folder: Location | None) -> list[Run]:
    """`logs` is one file, or the pieces of one log."""
    first_rows: list[Row] = []
    events = _events(source, logs, first_rows)
    drafts = collect(_settled(events) if logs[0].location.growing else events)
    shared = drafts[0] if not drafts[0].steps and not drafts[0].start.id else Draft()
    # A tracker's run is a run even with no points: it may hold parameters, or nest others.
    runs = [draft for draft in drafts if draft.steps or draft.start.id]
    if not runs:
        raise NoPointsError(_why_no_points(source, drafts))
    stated = next((draft.steps_from for draft in drafts if draft.steps_from), Steps(source.steps))
    for draft in runs:
        draft.steps_from = draft.steps_from or stated
        if draft is not shared:  # what came before the first `Switch` holds for every run
            draft.params[:0] = shared.params
            draft.tags = {**shared.tags, **draft.tags}
            draft.notes = Notes([*shared.notes, *draft.notes])
        for note in sorted({note for log in logs for note in log.notes}, key=str):
            draft.notes.add(note)
    pieces = piece_keys(first_rows)
    timelines = in_sequence(runs, max(log.location.modified() for log in logs), logs[0].options)
    built = [
        run
        for draft, timeline in zip(runs, timelines, strict=True)
        for run in _runs(draft, timeline, source, logs, folder, pieces)
    ]
    histories = {run._identity.part_key: run._identity.history for run in built}
    return [replace(run, _identity=replace(run._identity, histories=histories)) for run in built]


def _events(source: Source, logs: Sequence[Log], first_rows: list[Row]) -> Iterable[Event]:
    """`first_rows` gets the first row of each piece."""

    def decoded(log: Log) -> Iterable[Event]:
        events, opening = iter(source.decode(log)), []
        for event in events:
            opening.append(event)
            if isinstance(event, Row):
                first_rows.append(event)
                break
        return chain(opening, events)

    return chain.from_iterable(map(decoded, logs)) if source.joins else source.decode(logs[0])


def _settled(events: Iterable[Event]) -> Iterator[Event]:
    settled = True
    unfinished: list[Row] = []
    for event in events:
        if isinstance(event, Steps):
            settled = event.settled
        elif isinstance(event, Launch):  # the one before it will print no more
            yield from unfinished
            unfinished = []
        if not isinstance(event, Row) or (settled and not event.provisional):
            yield event
        elif settled:
            unfinished.append(event)


def _why_no_points(source: Source, drafts: Sequence[Draft]) -> str:
    reasons = [f"it ends in {draft.end.error}" for draft in drafts if draft.end.error]
    reasons += [str(note) for draft in drafts for note in draft.notes]
    because = f" ({'; '.join(reasons[:3])})" if reasons else ""
    return f"read as {source.name}, it never reaches a step with a value{because}"


def _runs(
    draft: Draft,
    timeline: Timeline,
    source: Source,
    logs: Sequence[Log],
    folder: Location | None,
    pieces: tuple[str, ...],
) -> Iterator[Run]:
    assert draft.steps_from
    options, location = logs[0].options, logs[0].location
    columns = without_repeats(draft.take_columns(), draft.notes)
    history = History(columns, draft.loose_rows, draft.steps_from.printed)
    params = as_params((event.values for event in draft.params), draft.notes)
    tags = as_params([draft.tags], draft.notes)
    if draft.end.error:
        tags |= as_params([{"logbridge.error": draft.end.error}], draft.notes)
    attempts, restarted = branches(columns, options.on_restart, draft.notes)
    name = draft.start.name or " ".join(filter(None, (default_name(folder or location), draft.key)))
    whole = folder if folder and (source.joins or source.owns_folder) else location

    decoding = decoding_key(options)
    openings = (opening_key(draft.first_row),) if draft.first_row else ()
    clock = timeline.overruled or timeline.wall or timeline.clock
    launches = tuple(launch_key(source.name, one, draft.key, clock) for one in openings)

    for branch, attempt in enumerate(attempts):
        series = _timed(attempt, timeline)
        is_last = branch == len(attempts) - 1
        yield Run(
            name=storable(f"{name} attempt {branch + 1}" if branch else name),
            source=storable(str(whole)),
            format=source.name,
            series=series,
            params=params,
            tags={key: str(value) for key, value in tags.items()},
            group=draft.start.group and storable(draft.start.group),
            outcome=draft.end.outcome if is_last else "killed",
            start=min(s.times[0] for s in series.values()) if branch else timeline.start,
            end=timeline.end if is_last else max(s.times[-1] for s in series.values()),
            time_kind=timeline.kind,
            times_from=timeline.origin,
            steps_from=draft.steps_from.origin,
            notes=list(draft.notes),
            attachments=draft.attachments,
            _asked=Asked(),
            _identity=Identity(
                decoding=decoding,
                history=history,
                steps_printed=draft.steps_from.printed,
                first_step=draft.steps[0] if draft.steps else 0,
                openings=openings,
                places=() if source.parts else place_keys(location, folder),
                pieces=pieces,
                text=Text.of(logs[0], decoding, draft.key, branch),
                own_id=draft.start.id,
                parent_id=draft.start.parent,
                part=draft.key,
                launches=launches,
                branch=branch,
                clock=timeline.clock,
                wall=timeline.wall,
                overruled=timeline.overruled,
                clock_on_rows=timeline.kind == "recorded",
                precision=timeline.precision,
                given_start=given_start(options) if timeline.given else None,
                loose=_loose_points(attempt, draft),
                restart_policy=options.on_restart if restarted else "",
            ),
        )


def _timed(columns: Columns, timeline: Timeline) -> Mapping[str, Series]:
    distinct = {id(column.rows): column.rows for column in columns.values()}
    times = {
        key: array("d", map(timeline.times.__getitem__, rows)) for key, rows in distinct.items()
    }
    return {
        name: Series(column.steps, column.values, times[id(column.rows)])
        for name, column in columns.items()
    }


def _loose_points(columns: Columns, draft: Draft) -> Mapping[int, int]:
    if not draft.loose_rows:
        return {}
    return Counter(
        step
        for rows, steps, _ in columns.values()
        for row, step in zip(rows, steps, strict=True)
        if row in draft.loose_rows
    )
