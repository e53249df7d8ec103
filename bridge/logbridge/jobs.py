"""Take every run that the paths hold to every tracker. One bad log never stops the rest."""

import logging
import os
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, TypeAlias

from logbridge.backfill.agenda import Agenda
from logbridge.backfill.families import is_in_shard
from logbridge.backfill.ledger import Ledger
from logbridge.backfill.pools import Call, Pool, WorkerDiedError, open_pool
from logbridge.backfill.worker import (
    MANY_RUNS,
    Brief,
    Done,
    Task,
    Work,
    Worker,
    do_task,
    end_job,
    result_of,
)
from logbridge.discovery.bundles import Bundle
from logbridge.discovery.problems import Problem, Unrecognised
from logbridge.discovery.walk import PathLike, discover
from logbridge.errors import TrackerError, TrackerUnavailableError, UsageError
from logbridge.loading import check_templates, load
from logbridge.options import Options
from logbridge.progress import Progress
from logbridge.report import Report
from logbridge.run import Run
from logbridge.scratch import new_scratch
from logbridge.secrets import redact
from logbridge.sinks import Address, Grouping
from logbridge.sync.reconcile import reconcile
from logbridge.sync.verification import verify_run
from logbridge.targets import Target, address_of, templates_of, without_templates

Finder: TypeAlias = Callable[[Brief, Collection[str]], Iterable[Bundle | Problem | Done]]

_log = logging.getLogger("logbridge")


def run_job(
    work: Work,
    paths: Sequence[PathLike],
    targets: Sequence[Target],
    options: Options,
    progress: Progress,
    finder: Finder | None = None,
) -> Report:
    """`finder` takes the place of discovery."""
    names = [os.fspath(path) for path in paths]
    if not targets:
        raise UsageError("name at least one tracker")
    if options.scheduler and "-" in names:
        raise UsageError("a cluster cannot read standard input; save the text to a shared file")
    check_templates(options)
    ledger = Ledger(names, options)
    with ExitStack() as stack:
        brief = Brief(
            work=work,
            targets=targets,
            options=options,
            scratch=stack.enter_context(new_scratch()),
            job=ledger.job,
            wants_index=work is reconcile and not options.replace,
        )
        here = stack.enter_context(closing(Worker(brief, progress)))
        agenda = stack.enter_context(closing(Agenda(brief.scratch)))
        job = _Job(here, agenda, ledger, progress)
        stack.callback(ledger.save)
        if pool := stack.enter_context(open_pool(options)):
            stack.callback(pool.on_each_machine, partial(end_job, brief.scratch))
        job.run(names, pool, finder)
    return ledger.report()


class _Job:
    def __init__(self, here: Worker, agenda: Agenda, ledger: Ledger, progress: Progress) -> None:
        self._here, self._agenda, self._ledger, self._progress = here, agenda, ledger, progress
        self._options, self._targets = here.brief.options, here.brief.targets
        self._down: set[str] = set()
        self._reached: dict[Target, bool] = {}
        """For each target that holds a run of this job: whether any has a group."""
        self._outputs = [os.fspath(self._options.report)] if self._options.report else []
        for target in self._targets:  # wrong settings are refused before any log is read
            address = self._address(without_templates(target))
            self._outputs += address.paths
            if not templates_of(target):
                ledger.reach(target.tracker, address)
        ledger.save()

    def run(self, paths: Sequence[str], pool: Pool | None, finder: Finder | None) -> None:
        brief, mapper = self._here.brief, pool.map if pool else map
        if finder:
            self._gather(finder(brief, self._outputs))
        else:
            self._gather(discover(paths, self._options, brief.scratch, self._outputs, mapper))
        if self._options.id:
            self._refuse_several_runs()
        families = [] if self._is_hopeless else self._agenda.families(self._options, pool)
        self._progress.planned(sum(map(len, families)))
        count = len(self._agenda)
        self._here.brief = replace(self._here.brief, alone=count == 1, many=count >= MANY_RUNS)
        if pool and (len(families) > 1 or self._options.scheduler):
            self._spread(families, pool)
        else:
            for number in chain.from_iterable(families):
                if not self._is_hopeless:
                    self._record(number, self._here.do(self._agenda[number], self._down))
        self._conclude()

    @property
    def _is_hopeless(self) -> bool:
        return all(target.tracker in self._down for target in self._targets)

    def _gather(self, items: Iterable[Bundle | Problem | Done]) -> None:
        for item in items:
            if isinstance(item, Done):
                self._note(len(self._agenda), item)
            elif isinstance(item, Bundle):
                self._agenda.add(item)
                self._progress.found(len(self._agenda))
                if len(self._agenda) == MANY_RUNS:
                    self._list_trackers(str(item))
            elif not is_in_shard(item.source.rpartition("/")[2], self._options.shard):
                continue
            elif isinstance(item, Unrecognised):
                self._ledger.pass_over(item)
            else:
                self._note(len(self._agenda), Done(result_of(item)))
            if self._is_hopeless:
                return

    def _list_trackers(self, source: str) -> None:
        """Now rather than after a long walk, so that a tracker that is down ends the job early."""
        for target in self._targets:
            try:
                if not templates_of(target):
                    self._here.index(target)
            except TrackerUnavailableError as error:
                failure = replace(result_of(Problem.of(source, error)), tracker=target.tracker)
                self._note(0, Done(failure, tracker_is_down=True))

    def _refuse_several_runs(self) -> None:
        sources = set()
        for bundle in self._agenda:
            sources |= {one.source for one in load(bundle, self._options) if isinstance(one, Run)}
            if len(sources) > 1:
                raise UsageError("--id names one run, but these paths hold several logs")

    def _spread(self, families: list[list[int]], pool: Pool) -> None:
        """A family's next bundle starts only once the one before it is done."""
        targets = [self._pinned(target) for target in self._targets]
        brief = replace(self._here.brief, targets=targets, writers=pool.width)
        ready = deque(map(iter, sorted(families, key=len, reverse=True)))
        running: dict[Future[Any], tuple[Call, int, Iterator[int]]] = {}
        while running or (ready and not self._is_hopeless):
            while ready and len(running) < pool.depth and not self._is_hopeless:
                family = ready.popleft()
                if (number := next(family, None)) is not None:
                    call = pool.submit(do_task, Task(brief, self._agenda[number], set(self._down)))
                    running[call.future] = call, number, family
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                call, number, family = running.pop(future)
                try:
                    self._record(number, pool.result(call))
                except WorkerDiedError as error:
                    self._record(number, [Done(result_of(Problem.of(call.argument.bundle, error)))])
                ready.appendleft(family)
            if self._is_hopeless:  # what has not begun would only wait for the tracker too
                running = {future: rest for future, rest in running.items() if not future.cancel()}

    def _pinned(self, target: Target) -> Target:
        """A cluster's workers have a working directory and variables of their own."""
        if not self._options.scheduler:
            return target
        settings = self._address(without_templates(target)).settings
        return Target(target.tracker, **{**settings, **templates_of(target)})

    def _address(self, target: Target) -> Address:
        return address_of(target, self._here.destination(target).sink)

    def _record(self, number: int, outcomes: Iterator[Done] | list[Done]) -> None:
        for done in outcomes:
            self._note(number, done)
        self._progress.advanced()

    def _note(self, number: int, done: Done) -> None:
        tracker, target = done.result.tracker, done.target
        if done.tracker_is_down and tracker:
            if tracker in self._down:  # other workers met the same fault
                return
            self._down.add(tracker)
        if target and done.result.run_id:
            if target not in self._reached:
                self._ledger.reach(target.tracker, self._address(target))
            self._reached[target] = self._reached.get(target, False) or bool(done.result.group)
        self._ledger.add(number, done)
        self._progress.finished(done.result)

    def _conclude(self) -> None:
        writes = self._here.brief.work is not verify_run and not self._options.dry_run
        for target, grouped in self._reached.items():
            destination = self._here.destination(target)
            sink = destination.sink
            if (
                writes
                and grouped
                and isinstance(sink, Grouping)
                and target.tracker not in self._down
            ):
                try:
                    destination.patience.call(sink.tidy_groups)
                except TrackerError as error:
                    _log.warning("groups keep their old dates until the next import: %s", error)
            self._ledger.viewers[redact(sink.viewer())] = None
        self._ledger.complete = not self._down
