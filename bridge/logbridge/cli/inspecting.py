"""`logbridge inspect`."""

import json
import math
import shutil
import sys
import textwrap
from collections.abc import Iterator
from datetime import datetime, timedelta, tzinfo
from itertools import chain, islice
from typing import Any

import click

from logbridge.cli import flags
from logbridge.cli.charts import chart, sparkline
from logbridge.cli.explanations import explanation_json, explanation_lines, explanations_of
from logbridge.cli.plan_table import table, unrecognised_lines
from logbridge.cli.runs import Runs
from logbridge.cli.terminal import counted, short_path, shown, styled
from logbridge.errors import UsageError
from logbridge.run import Run, Series

_CHART_HEIGHT = 8
_MOST_PARAMS = 12
_MOST_DETAILED_RUNS = 3
_OVERVIEW = ("name", "series", "points", "start", "times", "outcome", "format", "source")


@click.command(
    "inspect",
    params=[
        flags.paths(),
        flags.flag("--plot", "Draw a chart of each series."),
        flags.flag(
            "--explain", "Show which lines were read, and patterns for those that were not."
        ),
        *flags.reading(),
        flags.as_json(),
        flags.debug(),
    ],
)
def command(paths: tuple[str, ...], plot: bool, explain: bool, as_json: bool, **given: Any) -> None:
    """Show each run's series, where its steps and times come from, and what was left out.

    \b
    Examples:
      logbridge inspect run.log
      logbridge inspect run.log --plot --include loss
    """
    options = flags.options_from(given)
    if explain and "-" in paths:
        raise UsageError("--explain reads a log several times; save the piped text to a file")
    runs = Runs(paths, options)
    explanations = explanations_of(paths, options) if explain else iter(())
    if as_json:
        described = [_as_json(run) for run in runs]
        errors = [vars(problem) for problem in runs.problems]
        shapes = {"shapes": list(map(explanation_json, explanations))} if explain else {}
        passed = [{"source": source, "message": why} for source, why in runs.unrecognised.items()]
        document = {"version": 1, "runs": described, "errors": errors, "unrecognised": passed}
        click.echo(json.dumps(document | shapes, indent=2))
    else:
        width = min(120, shutil.get_terminal_size().columns)
        unicode = "utf" in (sys.stdout.encoding or "").lower()
        stream = iter(runs)
        few = list(islice(stream, _MOST_DETAILED_RUNS + 1))
        if len(few) > _MOST_DETAILED_RUNS and not plot:
            rows = [_overview(run, options.timezone) for run in chain(few, stream)]
            click.echo("\n".join(table(_OVERVIEW, rows)))
            click.echo(f"{len(rows):,} runs; inspect one of them to see its series")
            few = []
        for number, run in enumerate(chain(few, stream)):
            lines = [*_facts(run, width, options.timezone), "", *_table(run, width, unicode)]
            for name, series in run.series.items() if plot else ():
                lines += [
                    "",
                    styled(name, bold=True),
                    *chart(series, width, _CHART_HEIGHT, unicode),
                ]
            click.echo("\n" * bool(number) + "\n".join(lines))
        for line in unrecognised_lines(runs.unrecognised):
            click.echo(line)
        for explanation in explanations:
            click.echo("\n".join(explanation_lines(explanation)))
    runs.exit()


def _overview(run: Run, zone: tzinfo | None) -> tuple[object, ...]:
    start = f"{datetime.fromtimestamp(run.start).astimezone(zone):%Y-%m-%d %H:%M}"
    name = "/".join(filter(None, [run.group, run.name]))
    warnings = sum(note.warning for note in run.notes)
    source = short_path(run.source) + (f" ({counted(warnings, 'warning')})" if warnings else "")
    return name, len(run.series), run.points, start, run.time_kind, run.outcome, run.format, source


def _facts(run: Run, width: int, zone: tzinfo | None) -> Iterator[str]:
    start = datetime.fromtimestamp(run.start).astimezone(zone)
    params = [f"{name}={str(value)[:40]}" for name, value in run.params.items()]
    more = f" and {len(params) - _MOST_PARAMS:,} more" if params[_MOST_PARAMS:] else ""
    facts = [
        ("source", f"{short_path(run.source)} ({run.format})"),
        (
            "outcome",
            ": ".join(
                filter(None, [run.outcome or "no evidence", run.tags.get("logbridge.error")])
            ),
        ),
        (
            "start",
            f"{start:%Y-%m-%d %H:%M:%S %Z}, for {timedelta(seconds=round(run.end - run.start))}",
        ),
        ("times", f"{run.time_kind}, from {run.times_from}"),
        ("steps", f"from {run.steps_from}"),
        *([("params", ", ".join(params[:_MOST_PARAMS]) + more)] if params else []),
        *(("warning" if note.warning else "note", str(note)) for note in run.notes),
    ]
    yield styled(run.name, bold=True)
    for label, text in facts:
        lines = textwrap.wrap(
            shown(text), max(20, width - 11), break_long_words=False, break_on_hyphens=False
        )
        yield (
            f"  {styled(f'{label:8}', 'yellow' if label == 'warning' else None, dim=True)} "
            + f"\n{'':11}".join(lines)
        )


def _table(run: Run, width: int, unicode: bool) -> Iterator[str]:
    rows = [
        (shown(name), f"{len(one):,}", _steps(one), f"{one.values[0]:.5g}", f"{one.values[-1]:.5g}")
        for name, one in run.series.items()
    ]
    header = ("series", "points", "steps", "first", "last")
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    figures_width = sum(widths[1:]) + 2 * len(widths) + 2
    widths[0] = min(widths[0], max(12, width - figures_width - 10))
    room = max(0, min(40, width - figures_width - widths[0]))

    def line(name: str, *figures: str) -> str:
        # A long name gets a line to itself, since any part of it may be what tells it apart.
        head = f"{name}\n  {'':{widths[0]}}" if len(name) > widths[0] else name.ljust(widths[0])
        return "  ".join(["", head, *map(str.rjust, figures, widths[1:])])

    yield styled(line(*header), dim=True)
    for row, series in zip(rows, run.series.values(), strict=True):
        curve = sparkline(series.values, room, unicode) if room and len(series) > 1 else ""
        yield f"{line(*row)}  {styled(curve, 'cyan')}" if curve else line(*row)


def _steps(series: Series) -> str:
    return f"{series.steps[0]}..{series.steps[-1]}" if len(series) > 1 else str(series.steps[0])


def _as_json(run: Run) -> dict[str, object]:
    def point(series: Series, at: int) -> dict[str, object]:
        value = series.values[at]
        spelled = value if math.isfinite(value) else json.dumps(value)
        return {"step": series.steps[at], "value": spelled, "time": series.times[at]}

    facts = "name source format group outcome start end time_kind times_from steps_from params tags"
    return {
        **{fact: getattr(run, fact) for fact in facts.split()},
        "series": {
            name: {"points": len(one), "first": point(one, 0), "last": point(one, -1)}
            for name, one in run.series.items()
        },
        "notes": [str(note) for note in run.notes if not note.warning],
        "warnings": [str(note) for note in run.notes if note.warning],
    }
