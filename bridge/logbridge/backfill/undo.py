"""Remove the runs that one job created, unless they have grown since.

Each run's record names the job that created it, so even a job that was killed can be undone.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from typing import Any

from logbridge.backfill.ledger import read_report
from logbridge.errors import TrackerError, TrackerUnavailableError, UsageError
from logbridge.options import Options
from logbridge.progress import Progress
from logbridge.report import Action, Report, Result
from logbridge.secrets import REDACTED, redact
from logbridge.sinks import Grouping, Sink, StoredRun
from logbridge.sync.record import Record
from logbridge.sync.retry import Patience
from logbridge.targets import Target, address_of, open_sink


def undo_job(
    report: Report | str | os.PathLike[str],
    logins: Sequence[Target],
    options: Options,
    progress: Progress,
) -> Report:
    """`logins` give back the settings whose credentials the report leaves out."""
    job = report if isinstance(report, Report) else read_report(report)
    targets = [_with_login(one["tracker"], one["settings"], logins) for one in job.targets]
    results = []
    for target in targets if job.job else ():
        with closing(open_sink(target)) as sink:
            for result in _undo(job.job, target.tracker, sink, options):
                progress.finished(result)
                results.append(result)
    return Report(results=results, dry_run=options.dry_run, targets=job.targets)


def _undo(job: str, tracker: str, sink: Sink, options: Options) -> Iterator[Result]:
    patience = Patience(options.retry_for)
    created = patience.call(lambda: dict(_created(job, sink)))
    patience.answered()
    for id, (keys, result) in created.items():
        try:
            action, reason = patience.call(partial(_remove, sink, id, keys, options.dry_run))
        except TrackerUnavailableError:
            raise
        except TrackerError as error:
            action, reason = "failed", redact(str(error))
        yield replace(result, action=action, message=reason, tracker=tracker)
    if isinstance(sink, Grouping) and not options.dry_run:
        patience.call(sink.tidy_groups)


def _created(job: str, sink: Sink) -> Iterator[tuple[str, tuple[Sequence[str], Result]]]:
    for run in sink.find(None):
        with suppress(TrackerError):  # with a damaged record, nothing shows that it is this job's
            if (record := Record.of(run)).job == job:
                result = Result(
                    source=run.tags.get("logbridge.source", run.name),
                    action="removed",
                    name=run.name,
                    format=record.format,
                    run_id=run.id,
                    link=redact(run.link),
                    series=record.series,
                    points=record.job_points,
                    time_kind=record.time_kind,
                )
                yield run.id, (record.keys[:1], result)


def _remove(sink: Sink, id: str, keys: Sequence[str], dry_run: bool) -> tuple[Action, str | None]:
    def find() -> StoredRun | None:
        return next((run for run in sink.find(keys) if run.id == id), None)

    if (run := find()) and not dry_run:
        with sink.lock(Record.of(run).keys):
            if (run := find()) and not (reason := _reason_to_keep(run, sink)):
                sink.remove(run)
    elif run:
        reason = _reason_to_keep(run, sink)
    return ("skipped", reason) if run and reason else ("removed", None)


def _reason_to_keep(run: StoredRun, sink: Sink) -> str | None:
    record = Record.of(run)
    if record.replaces:
        return "it replaced an earlier run, which cannot be brought back"
    grown = sum(map(len, sink.read(run).values())) - record.job_points
    return f"it has grown by {grown:,} points since the import" if grown > 0 else None


def _with_login(tracker: str, stored: Mapping[str, Any], logins: Sequence[Target]) -> Target:
    settings = dict(stored)
    for name in [name for name, value in stored.items() if REDACTED in str(value)]:
        given = (one.settings.get(name) for one in logins if one.tracker == tracker)
        # With nothing given, the tracker's own variables may hold it.
        target = Target(tracker, **{**settings, name: next(filter(None, given), None)})
        with closing(open_sink(target)) as sink:
            address = address_of(target, sink)
        settings[name] = address.settings.get(name)
        if address.public.get(name) != stored[name]:
            raise UsageError(
                f"the report holds no credentials; give --{name.replace('_', '-')} as the import "
                f"had it: {stored[name]}"
            )
    return Target(tracker, **settings)
