"""`logbridge undo`."""

import sys
from dataclasses import replace
from typing import Any

import click

from logbridge import registry
from logbridge.backfill.undo import undo_job
from logbridge.cli import flags
from logbridge.cli.summary import Summary
from logbridge.cli.terminal import counted, shown
from logbridge.errors import UsageError
from logbridge.options import Options
from logbridge.progress import Progress
from logbridge.report import Report
from logbridge.targets import Target

_MOST_NAMES = 10


@click.command(
    "undo",
    params=[
        click.Argument(["report"], type=click.Path(readable=False)),
        flags.flag("--yes", "Do not ask for confirmation."),
        flags.flag("--dry-run", "Show what would be removed, and remove nothing."),
        flags.flag("--tracking-uri URI", "mlflow: the import's URI, if it held a password."),
        flags.retry_for(),
        flags.as_json(),
        flags.debug(),
    ],
)
def command(report: str, yes: bool, tracking_uri: str | None, as_json: bool, **given: Any) -> None:
    """Remove the runs that an import created, unless they have grown since.

    REPORT is the file of `import --report`. The runs can be imported again afterwards.

    \b
    Example:
      logbridge undo report.json
    """
    options = Options(**{name: value for name, value in given.items() if value is not None})
    logins = [
        Target(tracker.name, tracking_uri=tracking_uri)
        for tracker in registry.trackers().values()
        if any(setting.name == "tracking_uri" for setting in tracker.settings)
    ]
    if not (yes or options.dry_run):
        _confirm(undo_job(report, logins, replace(options, dry_run=True), Progress()))
    with Summary(as_json, options.dry_run) as summary:
        summary.conclude(undo_job(report, logins, options, summary))


def _confirm(plan: Report) -> None:
    doomed = [result for result in plan.results if result.action == "removed"]
    if not doomed:
        return
    for result in doomed[:_MOST_NAMES]:
        click.echo(shown(f"{result.name}: {result.link}"), err=True)
    if doomed[_MOST_NAMES:]:
        click.echo(f"and {len(doomed) - _MOST_NAMES:,} more", err=True)
    try:
        agreed = click.confirm(f"Remove {counted(len(doomed), 'run')}?", err=True)
    except click.Abort:
        if sys.stdin.isatty():
            raise
        raise UsageError("nothing was removed: there is nobody to ask, so give --yes") from None
    if not agreed:
        raise click.Abort
