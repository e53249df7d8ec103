"""Tell the user what is happening to each run, and at the end what happened to all."""

import json
import sys
from collections import Counter

import click

from logbridge.cli.meter import Meter
from logbridge.cli.plan_table import table, unrecognised_lines
from logbridge.cli.step_summary import write_step_summary
from logbridge.cli.terminal import complain, counted, short_path, shown, styled, warn
from logbridge.report import Report, Result

_COLOURS = {"unchanged": None, "skipped": "yellow", "differs": "red", "failed": "red"}
_WOULD = {
    "created": "create",
    "appended": "append",
    "updated": "update",
    "replaced": "replace",
    "removed": "remove",
}
_PLAN = ("action", "name", "to", "series", "points", "format", "source")
_MOST_VIEWERS = 10


class Summary(Meter):
    """Results go to stdout as they come. A dry run of several logs is shown as one table."""

    def __init__(self, as_json: bool, dry_run: bool = False) -> None:
        super().__init__()
        self._as_json, self._dry_run = as_json, dry_run

    def finished(self, result: Result) -> None:
        super().finished(result)
        source = short_path(result.source)
        with self.aside():
            for warning in result.warnings:
                warn(f"{source}: {warning}")
            if result.action == "failed":
                complain(f"{source}: {result.message}")
            elif not (self._as_json or self._tabulates):
                click.echo("\n".join(self._lines(result, source)))

    def conclude(self, report: Report) -> None:
        """Print the totals and the way to the runs, and exit."""
        self.close()
        write_step_summary(report)
        if self._as_json:
            click.echo(json.dumps(report.to_json(), indent=2, default=str))
        else:
            for line in self._closing_lines(report):
                click.echo(line)
        if not report.complete and self.logs > 1:
            complain("the job stopped early; running the command again does what is left")
        sys.exit(0 if report.ok else 1)

    @property
    def _tabulates(self) -> bool:
        return self._dry_run and self.logs > 1

    def _closing_lines(self, report: Report) -> list[str]:
        lines = list(table(_PLAN, list(map(self._row, report.results)))) if self._tabulates else []
        if self._dry_run:
            lines += unrecognised_lines(report.unrecognised)
        elif report.unrecognised:
            passed = counted(len(report.unrecognised), "possible log")
            lines.append(styled(f"Not recognised: {passed}; --dry-run lists them", "yellow"))
        if len(report.results) != 1:
            actions = Counter(result.action for result in report.results)
            totals = ", ".join(
                f"{n:,} {'would be ' * self._is_planned(action)}{action}"
                for action, n in actions.items()
            )
            lines.append(totals or "nothing to do")
        lines += [f"View: {styled(one, bold=True)}" for one in report.viewers[:_MOST_VIEWERS]]
        if more := len(report.viewers[_MOST_VIEWERS:]):
            lines.append(f"and {more:,} more, which --json and --report list")
        return lines

    def _row(self, result: Result) -> tuple[object, ...]:
        where = " ".join(filter(None, [result.tracker, result.place]))
        name = "/".join(filter(None, [result.group, result.name]))
        counts = (result.series, result.points) if result.format else ("", "")
        source = short_path(result.source) + (f" ({result.message})" if result.message else "")
        return self._verb(result.action), name, where, *counts, result.format, source

    def _is_planned(self, action: str) -> bool:
        return self._dry_run and action in _WOULD

    def _verb(self, action: str) -> str:
        return f"would {_WOULD[action]}" if self._is_planned(action) else action

    def _lines(self, result: Result, source: str) -> list[str]:
        verb = styled(self._verb(result.action), _COLOURS.get(result.action, "green"), bold=True)
        if result.tracker is None:
            return [f"{verb} {shown(source)}: {shown(result.message or '')}"]
        points = counted(result.points, "point")
        if result.action == "appended":
            points = f"{result.written:,} new of {points}"
        details = [f"from {source} ({result.format}, {result.time_kind} times)"]
        if result.action not in ("unchanged", "verified"):
            details += result.notes
        name, where = (
            shown(result.name or ""),
            " ".join(filter(None, [result.tracker, result.place])),
        )
        return [
            f"{verb} {name} in {shown(where)}: {points}, {result.series:,} series",
            *([f"  {shown(result.message)}"] if result.message else []),
            *(f"  {styled(detail, dim=True)}" for detail in details),
        ]
