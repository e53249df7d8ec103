"""The library's front door: whatever the command line does is one call here."""

from collections.abc import Sequence
from typing import TypeAlias

from logbridge.discovery.walk import PathLike, Problem
from logbridge.errors import InputError
from logbridge.loading import load_all
from logbridge.options import Options
from logbridge.progress import Progress
from logbridge.report import Report
from logbridge.run import Run
from logbridge.targets import Target

Targets: TypeAlias = str | Target | Sequence[str | Target]


def read(*paths: PathLike, options: Options | None = None) -> list[Run]:
    """The runs in files, folders or URLs. An input that gives none raises `InputError`."""
    runs = []
    for loaded in load_all(paths, options or Options()):
        if not isinstance(loaded, Problem):
            runs.append(loaded)
        elif not loaded.skipped:
            raise InputError(str(loaded))
    return runs


def import_runs(*paths: PathLike, to: Targets, options: Options | None = None) -> Report:
    """Send the trackers what they lack of these runs. Failures are in the report: check `ok`."""
    from logbridge.importing import import_job

    return import_job(paths, _targets(to), options or Options(), Progress())


def verify(*paths: PathLike, to: Targets, options: Options | None = None) -> Report:
    """Read the trackers back and compare every point. Nothing is written."""
    from logbridge.jobs import run_job
    from logbridge.sync.verification import verify_run

    return run_job(verify_run, paths, _targets(to), options or Options(), Progress())


def undo(report: Report | PathLike, *, to: Targets = (), options: Options | None = None) -> Report:
    """Remove the runs that an import created, unless they have grown since. It does not ask.

    A report holds no credentials: where the import's targets had any, give them again as `to`.
    """
    from logbridge.backfill.undo import undo_job

    return undo_job(report, _targets(to), options or Options(), Progress())


def _targets(to: Targets) -> list[Target]:
    named = [to] if isinstance(to, str | Target) else to
    return [Target(one) if isinstance(one, str) else one for one in named]
