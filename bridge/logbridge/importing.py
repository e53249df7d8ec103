"""An import: of logs as they are, or as they grow."""

from collections.abc import Sequence

from logbridge.discovery.walk import PathLike
from logbridge.jobs import run_job
from logbridge.options import Options
from logbridge.progress import Progress
from logbridge.report import Report
from logbridge.sync.reconcile import reconcile
from logbridge.targets import Target


def import_job(
    paths: Sequence[PathLike], targets: Sequence[Target], options: Options, progress: Progress
) -> Report:
    if options.follow:
        from logbridge.live.follow import follow_job

        return follow_job(paths, targets, options, progress)
    return run_job(reconcile, paths, targets, options, progress)
