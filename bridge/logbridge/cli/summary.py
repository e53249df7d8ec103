"""Tell the user what is happening to each run, and at the end what happened to all."""

import json
import sys
import time
from collections import Counter
from contextlib import ExitStack
from typing import TYPE_CHECKING

import click

from logbridge.cli.terminal import complain, counted, short_path, shown, styled, warn
from logbridge.progress import Progress
from logbridge.report import Report, Result

if TYPE_CHECKING:
    import rich.progress

_COLOURS = {"unchanged": None, "skipped": "yellow", "differs": "red", "failed": "red"}
_WOULD = {"created": "create", "appended": "append", "updated": "update", "replaced": "replace"}
_QUIET_SECONDS = 1.0
_PLAIN_LINE_SECONDS = 5.0


class Summary(Progress, ExitStack):
    """Results go to stdout as they come. Progress is a bar on a terminal, and lines elsewhere."""

    def __init__(self, as_json: bool, dry_run: bool = False) -> None:
        super().__init__()
        self._as_json, self._dry_run = as_json, dry_run
        self._bar: rich.progress.Progress | None = None
        self._name, self._total, self._done = "", 0, 0
        self._shown_at = time.monotonic()

    def writing(self, name: str, points: int) -> None:
        self._name, self._total, self._done = shown(name), points, 0
        self._shown_at = time.monotonic()

    def wrote(self, points: int) -> None:
        self._done += points
        waited = time.monotonic() - self._shown_at
        if sys.stderr.isatty():
            if self._bar or waited > _QUIET_SECONDS:
                self._draw()
        elif waited > _PLAIN_LINE_SECONDS:
            self._shown_at = time.monotonic()
            click.echo(f"{self._name}: {self._done:,} of {self._total:,} points", err=True)

    def finished(self, result: Result) -> None:
        self.close()
        self._bar = None
        source = short_path(result.source)
        for warning in result.warnings:
            warn(f"{source}: {warning}")
        if result.action == "failed":
            complain(f"{source}: {result.message}")
        elif not self._as_json:
            click.echo("\n".join(self._lines(result, source)))

    def conclude(self, report: Report) -> None:
        """Print the totals and the way to the runs, and exit."""
        if self._as_json:
            click.echo(json.dumps(report.to_json(), indent=2))
        else:
            if len(report.results) > 1:
                actions = Counter(result.action for result in report.results)
                click.echo(
                    ", ".join(f"{n:,} {self._verb(action)}" for action, n in actions.items())
                )
            for viewer in report.viewers:
                click.echo(f"View: {styled(viewer, bold=True)}")
        sys.exit(0 if report.ok else 1)

    def _verb(self, action: str) -> str:
        return f"would {_WOULD[action]}" if self._dry_run and action in _WOULD else action

    def _lines(self, result: Result, source: str) -> list[str]:
        points = counted(result.points, "point")
        if result.action == "appended":
            points = f"{result.written:,} new of {points}"
        verb = styled(self._verb(result.action), _COLOURS.get(result.action, "green"), bold=True)
        details = [f"from {source} ({result.format}, {result.time_kind} times)"]
        if result.action not in ("unchanged", "verified"):
            details += result.notes
        name = shown(result.name or "")
        return [
            f"{verb} {name} in {result.tracker}: {points}, {result.series:,} series",
            *([f"  {shown(result.message)}"] if result.message else []),
            *(f"  {styled(detail, dim=True)}" for detail in details),
        ]

    def _draw(self) -> None:
        if self._bar is None:
            from rich import console, progress

            self._bar = progress.Progress(
                progress.TextColumn("{task.description}", markup=False),
                progress.BarColumn(),
                progress.MofNCompleteColumn(),
                progress.TimeRemainingColumn(),
                console=console.Console(stderr=True),
                transient=True,
            )
            self.enter_context(self._bar).add_task("")
        task = self._bar.task_ids[0]
        self._bar.update(task, description=self._name, total=self._total, completed=self._done)
