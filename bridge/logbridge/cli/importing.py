"""`logbridge import`."""

from typing import Any

import click

from logbridge.cli import flags
from logbridge.cli.summary import Summary
from logbridge.jobs import run_job
from logbridge.sync.reconcile import reconcile


@click.command(
    "import",
    params=[
        flags.paths(),
        *flags.tracking(),
        *flags.writing(),
        *flags.reading(),
        flags.as_json(),
        flags.debug(),
    ],
)
def command(paths: tuple[str, ...], as_json: bool, **given: Any) -> None:
    """Send the runs in files, folders or URLs to a tracker; `-` is standard input.

    Only what the tracker lacks is sent, so it is always safe to run the command again.

    \b
    Examples:
      logbridge import run.log --to mlflow
      logbridge import output/ --to tensorboard --logdir runs --tag team=vision
    """
    options, targets = flags.options_from(given), flags.targets_from(given)
    with Summary(as_json, options.dry_run) as summary:
        summary.conclude(run_job(reconcile, paths, targets, options, summary))
