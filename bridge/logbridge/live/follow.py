"""Import again whenever a log changes, and once more, for good, when it is over."""

import logging
import os
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import cast

from logbridge.backfill.worker import Brief, Done, Worker
from logbridge.discovery.bundles import Bundle
from logbridge.discovery.problems import Problem
from logbridge.discovery.walk import PathLike
from logbridge.errors import UsageError
from logbridge.jobs import run_job
from logbridge.live.open_runs import OpenRuns
from logbridge.live.pipe import Pipe
from logbridge.live.watches import FileWatch, PipeWatch, Watch
from logbridge.options import Options
from logbridge.progress import Progress
from logbridge.report import Action, Report, Result
from logbridge.run import Run
from logbridge.scratch import new_scratch
from logbridge.sinks import Sink
from logbridge.sync.conflicts import REPLACE_OFFER
from logbridge.sync.destination import Destination
from logbridge.sync.reconcile import reconcile
from logbridge.targets import Target

_POLL_SECONDS = 0.5
_RETRY_SECONDS = 3.0
_AFTERMATH_SECONDS = 3.0
"""A last evaluation, or another launch, may follow the line that says training is done."""
_log = logging.getLogger("logbridge")


def follow_job(
    paths: Sequence[PathLike], targets: Sequence[Target], options: Options, progress: Progress
) -> Report:
    with ExitStack() as stack:
        names = [os.fspath(path) for path in paths]
        if pipe := Pipe() if names == ["-"] else None:
            stack.callback(pipe.leave)
        if options.dry_run or options.shard or options.scheduler:
            raise UsageError("--follow goes with none of --dry-run, --shard and --scheduler")
        options = replace(options, jobs=None)
        scratch = stack.enter_context(new_scratch())
        piped = pipe and PipeWatch(pipe, options, scratch)
        follower = _Follower(options)

        def follow(brief: Brief, outputs: Collection[str]) -> list[Bundle | Problem | Done]:
            return follower.follow(piped or FileWatch(names, options, scratch, outputs), brief)

        report = run_job(follower.conclude, paths, targets, options, progress, follow)
        if piped and any(result.tracker and not result.ok for result in report.results):
            kept = piped.keep(Path(tempfile.gettempdir()))
            _log.warning("the output is saved with its times: import %s to try again", kept)
        return report


class _Follower:
    def __init__(self, options: Options) -> None:
        self._options = options
        self._first: dict[tuple[str, str], Action] = {}
        """By tracker and name: what the first write did."""
        self._written: Counter[str | None] = Counter()
        self._ours: set[str | None] = set()
        """The stored runs that this job made, and so may make anew."""
        self._ended: dict[tuple[str, str], bool] = {}
        self._complaints: dict[str, str | None] = {}
        self._identified: Callable[[Run], Run] = lambda run: run
        self._latest: dict[tuple[str, str], Run] = {}
        self._overwritten: list[Done] = []
        """Runs whose file another run has taken. No last import will come by to seal them."""

    def follow(self, watch: Watch, brief: Brief) -> list[Bundle | Problem | Done]:
        """Returns all the logs, once they have ended or a signal has come."""
        self._identified = watch.identified
        live = replace(self._options, retry_for=0, attach=False, strict=False)
        brief = replace(brief, work=self._keep_up, options=live)
        with closing(Worker(brief, Progress())) as worker:
            try:
                ended = self._loop(watch, worker)
            except KeyboardInterrupt:
                ended = False
        return [*self._overwritten, *watch.everything(ended=ended)]

    def conclude(self, run: Run, destination: Destination) -> Result:
        """The last import's result, as the result of them all."""
        result = self._send(run, destination)
        if not result.ok:
            return result
        action = self._first.get(_key(run, destination), result.action)
        return replace(result, action=action, written=self._written[result.run_id])

    def _loop(self, watch: Watch, worker: Worker) -> bool:
        due: dict[str, Bundle] = {}
        heard = try_at = time.monotonic()
        while True:
            if (news := watch.changed()) is not None:
                heard = time.monotonic()
                due |= {str(bundle): bundle for bundle in news}
            quiet = time.monotonic() - heard
            all_ended = bool(self._ended) and all(self._ended.values())
            if watch.is_over(all_ended and quiet > _AFTERMATH_SECONDS):
                return True
            if quiet > (self._options.idle_timeout or float("inf")):
                return True
            if time.monotonic() >= try_at:
                due = {key: bundle for key, bundle in due.items() if not self._try(worker, bundle)}
                try_at = time.monotonic() + (_RETRY_SECONDS if due else 0)
            time.sleep(_POLL_SECONDS)

    def _try(self, worker: Worker, bundle: Bundle) -> bool:
        """A log that gives no run yet is no failure. A tracker's is told once, not each time."""
        results = [done.result for done in worker.do(bundle, ()) if done.result.tracker]
        for result in results:
            tracker, complaint = str(result.tracker), None if result.ok else result.message
            if complaint and not self._complaints.get(tracker):
                _log.warning("%s; following goes on, and will try again", complaint)
            self._complaints[tracker] = complaint
        return all(result.ok or REPLACE_OFFER in str(result.message) for result in results)

    def _keep_up(self, run: Run, destination: Destination) -> Result:
        key = _key(run, destination)
        self._ended[key] = run.outcome in ("finished", "failed")
        if not isinstance(cast(object, destination.sink), OpenRuns):
            destination.sink = cast(Sink, OpenRuns(destination.sink))
        result = self._send(run, destination)
        former = self._latest.get(key)
        if former and former.source == run.source and result.action == "created":
            sealing = replace(destination, sink=cast(OpenRuns, destination.sink).sealing)
            self._overwritten.append(Done(self.conclude(former, sealing)))
            self._first[key] = result.action
        if result.ok:
            self._latest[key] = run
        return result

    def _send(self, run: Run, destination: Destination) -> Result:
        def attempt(anew: bool) -> Result:
            destination.options = replace(destination.options, replace=anew)
            return reconcile(self._identified(run), destination)

        key = _key(run, destination)
        result = attempt(anew=self._options.replace and key not in self._first)
        if result.run_id in self._ours and REPLACE_OFFER in str(result.message):
            _log.warning(
                "%s: later text corrected earlier points, so it is imported anew", run.name
            )
            result = attempt(anew=True)
        if result.action in ("created", "replaced"):
            self._ours.add(result.run_id)
        if result.action in ("created", "replaced", "appended"):
            self._first.setdefault(key, result.action)
        self._written[result.run_id] += result.written
        return result


def _key(run: Run, destination: Destination) -> tuple[str, str]:
    """A run's source changes with each checkpoint; its name does not."""
    return destination.tracker, f"{run.group} {run.name}"
