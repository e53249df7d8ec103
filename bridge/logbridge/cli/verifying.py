"""`logbridge verify`."""

from typing import Any

import click

from logbridge.cli import flags
from logbridge.cli.summary import Summary
from logbridge.jobs import run_job
from logbridge.sync.verification import verify_run


@click.command(
    "verify",
    params=[flags.paths(), *flags.tracking(), *flags.reading(), flags.as_json(), flags.debug()],
)
def command(paths: tuple[str, ...], as_json: bool, **given: Any) -> None:
    """Read the tracker back and compare every point with the logs. Nothing is written.

    Give it the options that the import had. It exits 1 and names the first difference, if any.

    \b
    Example:
      logbridge verify run.log --to mlflow
    """
    options, targets = flags.options_from(given), flags.targets_from(given)
    with Summary(as_json) as summary:
        summary.conclude(run_job(verify_run, paths, targets, options, summary))
