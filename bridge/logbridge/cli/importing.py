"""`logbridge import`."""

import sys
from contextlib import redirect_stdout
from typing import Any

import click

from logbridge.cli import flags
from logbridge.cli.summary import Summary
from logbridge.importing import import_job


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
      python train.py 2>&1 | logbridge import - --follow --to mlflow
    """
    options, targets = flags.options_from(given), flags.targets_from(given)
    # Standard output belongs to the text that is passed through.
    results = sys.stderr if options.follow and paths == ("-",) else sys.stdout
    with redirect_stdout(results), Summary(as_json, options.dry_run) as summary:
        summary.conclude(import_job(paths, targets, options, summary))
