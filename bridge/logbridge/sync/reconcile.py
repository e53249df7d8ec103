"""Bring a tracker in step with one run: compare, send the difference, seal last.

After any error the whole comparison starts over, so no write is ever repeated blindly.
"""

import time
from collections.abc import Mapping
from dataclasses import replace

from logbridge.errors import LogbridgeError, TrackerError, TrackerUnavailableError, TransientError
from logbridge.report import Action, Result
from logbridge.run import Run, Series
from logbridge.samples import batches, samples
from logbridge.sinks import StoredRun
from logbridge.sync.change import Change, first_change, needs_points, next_change
from logbridge.sync.conflicts import conflict
from logbridge.sync.destination import Destination, Visit
from logbridge.sync.index import look_up
from logbridge.sync.matching import Finding, Match, find_match
from logbridge.sync.overlaps import holds_a_part, holds_the_opening
from logbridge.sync.record import Record
from logbridge.sync.remarks import on_new_run, on_stored_run, warnings_on


def reconcile(run: Run, destination: Destination) -> Result:
    """A failure is a result too. Only `TrackerUnavailableError` is raised: it ends the job."""
    upload = _Upload(run, destination)
    try:
        return destination.patience.call(upload.attempt)
    except TrackerUnavailableError as error:
        raise TrackerUnavailableError(f"{error}{upload.remedy(error)}") from error
    except TrackerError as error:
        return upload.result("failed", upload.stored, f"{error}{upload.remedy(error)}")
    except LogbridgeError as error:
        return upload.result("failed", upload.stored, str(error))


class _NeedsPointsError(Exception):
    pass


def _no_points(stored: StoredRun) -> Mapping[str, Series]:
    raise _NeedsPointsError


def _count(series: Mapping[str, Series]) -> int:
    return sum(map(len, series.values()))


class _Upload(Visit):
    def __init__(self, run: Run, destination: Destination) -> None:
        super().__init__(run, destination)
        self.stored: StoredRun | None = None
        self._born = time.time_ns()
        self._action: Action = "unchanged"
        self._due: int | None = None
        """How many points the tracker lacked when this import first looked."""
        self._left = 0
        self._renamed = False

    def attempt(self) -> Result:
        if self._due is None and (result := self._settle_from_index()):
            return result
        if self.options.dry_run:
            return self._reconcile()
        while True:
            limits = self.sink.limits
            try:
                with self.sink.lock(self.keys):
                    return self._reconcile()
            except TransientError:
                if self.sink.limits == limits:  # learning a tracker's limits is no failure
                    raise

    def remedy(self, error: TrackerError) -> str:
        again = "run the command again to resume"
        if self._due is None:
            passing = isinstance(error.__cause__, TransientError)
            return f". No point was written; {again}" if passing else ""
        held = self.run.points - self._left
        return f". At least {held:,} of {self.run.points:,} points are stored; {again}"

    def _settle_from_index(self) -> Result | None:
        """The result, if the job's listing shows that nothing has to be read or written."""
        if self.destination.index is None or self.options.replace:
            return None
        try:
            finding = find_match(self.plan, look_up(self.destination.index, self.keys), _no_points)
        except _NeedsPointsError:
            return None
        if (match := finding.match) is None:
            return self._create(finding) if self.options.dry_run else None
        if match.stored.deleted:
            return self._skip(match)
        if finding.obsolete or needs_points(self.plan, match.record):
            return None
        return None if next_change(self.plan, match, None) else self._continue(match, finding)

    def _skip(self, match: Match) -> Result:
        reason = "the run was deleted in the tracker; --replace imports it anew"
        return self.result("skipped", match.stored, reason)

    def _claimed(self, change: Change, points: int) -> Change:
        """Note in the record that all the run's points, this many, are this job's."""
        job = self.destination.job
        record, sealed = (
            replace(one, job=job, job_points=points) for one in (change.record, change.sealed)
        )
        return replace(change, record=record, sealed=sealed)

    def _reconcile(self) -> Result:
        self.hints.clear()
        self.warnings.clear()
        finding = self.look()
        match = finding.match
        if match is None or self._must_replace(match):
            return self._create(finding)
        if match.stored.deleted:
            return self._skip(match)
        if finding.attempts:
            raise conflict("it was imported with --on-restart split")
        return self._continue(match, finding)

    def _must_replace(self, match: Match) -> bool:
        record = match.record
        under_way = bool(record.replaces) and not record.sealed and record.plan == self.plan.digest
        ours = record.born == self._born or self._action != "unchanged"
        return self.options.replace and (match.stored.deleted or not (ours or under_way))

    def _create(self, finding: Finding) -> Result:
        for earlier in () if self.options.replace else finding.earlier_launches:
            if holds_the_opening(self.plan, self.points(earlier)):
                raise conflict(f"this launch is part of the run {earlier.name}")
        old = [finding.match.stored, *finding.obsolete, *finding.attempts] if finding.match else []
        old += self._parts(finding)
        change = first_change(self.plan, self._born, sorted(stored.id for stored in old))
        change = self._claimed(change, _count(change.points))
        self.hints += on_new_run(self.run, finding)
        if self.options.dry_run:
            return self.result("replaced" if old else "created", None, written=self.run.points)
        stored = self.sink.create(change.description(self.plan))
        self._action = "replaced" if old else "created"
        if not self.plan.limits.lock_is_complete:
            finding = self.look(stored)
            if finding.match and finding.match.stored.id != stored.id:
                return self._continue(finding.match, finding)
            old = list(finding.obsolete)
        params = {name: v for name, v in change.params.items() if name not in stored.params}
        tags = {key: text for key, text in change.tags.items() if stored.tags.get(key) != text}
        self._write(stored, replace(change, name=None, params=params, tags=tags))
        return self._finish(stored, Finding(None, old), wrote=True)

    def _continue(self, match: Match, finding: Finding) -> Result:
        self.stored = stored = match.stored
        points = self.points(stored) if needs_points(self.plan, match.record) else None
        change = next_change(self.plan, match, points)
        if change and points is not None and match.record.job == self.destination.job:
            # Points that someone else added stay theirs.
            own = min(_count(points), match.record.job_points) + _count(change.points)
            change = self._claimed(change, max(own, match.record.job_points))
        if change and change.points and (parts := self._parts(finding)):
            raise conflict(f"its files were imported one by one, as {len(parts) + 1} runs")
        self.hints += on_stored_run(self.plan, match, change.points if change else {}, points or {})
        self.warnings += warnings_on(self.run, match)
        if self._action == "unchanged":
            if match.record.born == self._born or (change and self.options.replace):
                self._action = "replaced" if match.record.replaces else "created"
            elif change:
                self._action = "appended" if change.points else "updated"
        if self.options.dry_run:
            due = _count(change.points) if change else 0
            return self.result(self._action, stored, written=due)
        if change:
            self._write(stored, change)
        return self._finish(stored, finding, wrote=change is not None)

    def _parts(self, finding: Finding) -> list[StoredRun]:
        return [
            stored
            for stored in finding.neighbours
            if holds_a_part(self.plan, Record.of(stored), self.points(stored))
        ]

    def _write(self, stored: StoredRun, change: Change) -> None:
        self.stored = stored
        left = _count(change.points)
        if left < self._left:  # writes took effect, though their replies were lost
            self.destination.patience.progressed()
        self._left, self._due = left, left if self._due is None else self._due
        self.destination.progress.writing(self.run.name, left)
        self.sink.update(stored, change.description(self.plan))
        pace = self.destination.pace
        for batch in batches(samples(change.points), pace.batch(self.plan.limits.batch_points)):
            size = sum(len(sample.values) for sample in batch)
            pace.spend(size)
            self.sink.append(stored, batch)
            self._left -= size
            self.destination.patience.progressed()
            self.destination.progress.wrote(size)
        for attachment in change.attachments:
            self.sink.attach(stored, attachment)
        self.sink.seal(stored, change.sealed.shown, change.sealed.end, change.sealed.encode())
        self._renamed = change.name is not None

    def _finish(self, stored: StoredRun, finding: Finding, wrote: bool) -> Result:
        if wrote and not self.plan.limits.lock_is_complete:
            finding = self.look()
            if finding.match and stored.id in [one.id for one in finding.obsolete]:
                raise TransientError("another importer created this run at the same moment")
        for leftover in finding.obsolete:
            self.sink.remove(leftover)
            if self._action not in ("created", "replaced") and not leftover.deleted:
                self.warnings.append(f"a second copy of the run was removed: {leftover.link}")
        if finding.obsolete or self._renamed:  # either can move a run's folder
            stored = next((one for one in self.sink.find(self.keys) if one.id == stored.id), stored)
        return self.result(self._action, stored, written=self._due or 0)
