"""`logbridge import`."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any

import click

from logbridge.cli import flags
from logbridge.cli.summary import Summary
from logbridge.errors import LogbridgeError
from logbridge.importing import import_job


class _Import(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        follows = "--follow" in args or bool(os.environ.get("LOGBRIDGE_FOLLOW"))
        with _sparing_the_job(follows and "-" in args):
            return super().parse_args(ctx, args)


@contextmanager
def _sparing_the_job(is_piped: bool) -> Iterator[None]:
    """A mistyped option must not cost the training its reader."""
    try:
        yield
    except (click.UsageError, LogbridgeError):
        if is_piped and not sys.stdin.isatty():
            from logbridge.live.pipe import start_relay

            start_relay()
        raise


@click.command(
    "import",
    cls=_Import,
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
    is_piped = bool(given["follow"]) and paths == ("-",)
    with _sparing_the_job(is_piped):
        options, targets = flags.options_from(given), flags.targets_from(given)
    # Standard output belongs to the text that is passed through.
    results = sys.stderr if is_piped else sys.stdout
    with redirect_stdout(results), Summary(as_json, options.dry_run) as summary:
        summary.conclude(import_job(paths, targets, options, summary))
