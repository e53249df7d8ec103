"""Take every run that the paths hold to every tracker. One bad log never stops the rest."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from typing import TypeAlias

from logbridge.discovery.walk import PathLike, Problem
from logbridge.errors import TrackerUnavailableError, UsageError
from logbridge.loading import load_all
from logbridge.options import Options
from logbridge.progress import Progress
from logbridge.report import Action, Report, Result
from logbridge.run import Run
from logbridge.secrets import redact
from logbridge.sync.destination import Destination
from logbridge.targets import Target, open_sink

Work: TypeAlias = Callable[[Run, Destination], Result]


def run_job(
    work: Work,
    paths: Sequence[PathLike],
    targets: Sequence[Target],
    options: Options,
    progress: Progress,
) -> Report:
    if not targets:
        raise UsageError("name at least one tracker")
    results = []
    with ExitStack() as stack:
        destinations = [
            Destination(
                target.tracker, stack.enter_context(closing(open_sink(target))), options, progress
            )
            for target in targets
        ]
        loaded = load_all(paths, options)
        for result in _results(work, _just_one(loaded) if options.id else loaded, destinations):
            progress.finished(result)
            results.append(result)
        reached = {result.tracker for result in results if result.run_id}
        viewers = [redact(one.sink.viewer()) for one in destinations if one.tracker in reached]
    return Report(results=results, viewers=viewers, dry_run=options.dry_run)


def _just_one(loaded: Iterable[Run | Problem]) -> list[Run | Problem]:
    everything = list(loaded)
    if len({one.source for one in everything if isinstance(one, Run)}) > 1:
        raise UsageError("--id names one run, but these paths hold several logs")
    return everything


def _results(
    work: Work, loaded: Iterable[Run | Problem], destinations: Sequence[Destination]
) -> Iterator[Result]:
    available = list(destinations)
    for run in loaded:
        if isinstance(run, Problem):
            action: Action = "skipped" if run.skipped else "failed"
            yield Result(source=run.source, action=action, message=redact(run.message))
            continue
        for destination in list(available):
            try:
                yield work(run, destination)
            except TrackerUnavailableError as error:
                available.remove(destination)
                yield Result(
                    source=run.source,
                    action="failed",
                    message=redact(str(error)),
                    name=run.name,
                    tracker=destination.tracker,
                )
        if not available:
            return
