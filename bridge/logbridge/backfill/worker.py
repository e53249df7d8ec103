"""Take one bundle to the trackers. It is the same work in this process and in any other."""

import atexit
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeAlias

from logbridge.discovery.bundles import Bundle
from logbridge.discovery.problems import Problem
from logbridge.errors import LogbridgeError, TrackerError, TrackerUnavailableError, UsageError
from logbridge.loading import load
from logbridge.options import Options
from logbridge.progress import Progress
from logbridge.report import Result
from logbridge.run import Run
from logbridge.scratch import made_once, remove_scratch
from logbridge.secrets import redact
from logbridge.sync.destination import Destination
from logbridge.sync.index import write_index
from logbridge.sync.pace import Pace
from logbridge.targets import Target, address_of, open_sink, target_for

Work: TypeAlias = Callable[[Run, Destination], Result]

MANY_RUNS = 5
"""From here on, one listing of the tracker is taken to be cheaper than a search for each run."""
_MAX_OPEN_SINKS = 16


@dataclass(frozen=True, kw_only=True)
class Brief:
    """All that a worker knows of its job."""

    work: Work
    targets: Sequence[Target]
    options: Options
    scratch: Path
    job: str
    wants_index: bool
    """Whether the work can settle anything from a listing."""
    alone: bool = False
    """The job has one bundle, so a fault in logbridge itself may as well end it."""
    many: bool = False
    writers: int = 1


class Done(NamedTuple):
    result: Result
    target: Target | None = None
    """With its templates filled in."""
    tracker_is_down: bool = False


class Worker:
    def __init__(self, brief: Brief, progress: Progress) -> None:
        self.brief, self._progress = brief, progress
        rate = brief.options.max_rate
        self._paces = {t.tracker: Pace(rate and rate / brief.writers) for t in brief.targets}
        self._open: dict[Target, Destination] = {}

    def do(self, bundle: Bundle, down: Collection[str]) -> Iterator[Done]:
        """`down` names the trackers that the job has given up."""
        down = set(down)
        try:
            for number, run in enumerate(load(bundle, self.brief.options), 1):
                if isinstance(run, Problem):
                    yield Done(result_of(run))
                    continue
                for target in self.brief.targets:
                    if target.tracker not in down:
                        done = self._visit(run, target, self.brief.many or number >= MANY_RUNS)
                        down.update([target.tracker] * done.tracker_is_down)
                        yield done
        except Exception as error:
            if isinstance(error, UsageError) or self.brief.alone:
                raise
            yield Done(result_of(Problem.of(bundle, error)))

    def destination(self, target: Target) -> Destination:
        destination = self._open.pop(target, None) or Destination(
            target.tracker,
            open_sink(target),
            self.brief.options,
            self._progress,
            job=self.brief.job,
            pace=self._paces[target.tracker],
        )
        if len(self._open) >= _MAX_OPEN_SINKS:
            self._open.pop(next(iter(self._open))).sink.close()
        self._open[target] = destination
        return destination

    def index(self, target: Target) -> None:
        """List the tracker, unless another process of this machine has done so for the job."""
        destination = self.destination(target)
        if destination.index is None and self.brief.wants_index:
            listing = partial(_list, destination)
            what = f"index {sorted(address_of(target, destination.sink).settings.items())}"
            destination.index = made_once(self.brief.scratch, f"{target.tracker} {what}", listing)

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1].sink.close()

    def _visit(self, run: Run, template: Target, many: bool) -> Done:
        target = None
        try:
            target = target_for(run, template, self.brief.options.timezone)
            destination = self.destination(target)
            if many:
                self.index(target)
            chosen = (v for name, v in target.settings.items() if template.settings.get(name) != v)
            place = "/".join(map(str, chosen)) or None
            return Done(replace(self.brief.work(run, destination), place=place), target)
        except LogbridgeError as error:
            if isinstance(error, UsageError) and target == template:
                raise
            failure = result_of(Problem.of(run.source, error))
            failure = replace(failure, name=run.name, format=run.format, tracker=template.tracker)
            return Done(failure, tracker_is_down=isinstance(error, TrackerUnavailableError))


def _list(destination: Destination, path: Path) -> None:
    try:
        destination.patience.call(lambda: write_index(path, destination.sink.find(None)))
        destination.patience.answered()
    except TrackerUnavailableError:
        raise
    except TrackerError:  # it refuses so large a listing; each run can still be searched for
        write_index(path, ())


def result_of(problem: Problem) -> Result:
    return Result(
        source=problem.source,
        action="skipped" if problem.skipped else "failed",
        message=redact(problem.message),
    )


class Task(NamedTuple):
    brief: Brief
    bundle: Bundle
    down: Collection[str]


_workers: dict[Path, Worker] = {}
_one_at_a_time = threading.Lock()
"""A Dask worker may have several threads, but the trackers' clients are not made for them."""


def do_task(task: Task) -> list[Done]:
    """In a pool's process, which keeps its trackers open from one task of a job to the next."""
    with _one_at_a_time:
        if (worker := _workers.get(task.brief.scratch)) is None:
            worker = _workers[task.brief.scratch] = Worker(task.brief, Progress())
            atexit.register(worker.close)
        return list(worker.do(task.bundle, task.down))


def end_job(scratch: Path) -> None:
    if worker := _workers.pop(scratch, None):
        atexit.unregister(worker.close)
        with suppress(LogbridgeError):
            worker.close()
    remove_scratch(scratch)
