"""`logbridge dump`."""

import csv
import re
import sys
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

import click

from logbridge.cli import flags
from logbridge.cli.runs import Runs
from logbridge.cli.terminal import short_path, shown, shown_json, warn
from logbridge.dump_format import encode_dump
from logbridge.run import Run
from logbridge.samples import samples


@click.command(
    "dump",
    params=[
        flags.paths(),
        flags.flag("--csv", "A table with one point a row.", to="as_csv"),
        *flags.reading(),
        flags.debug(),
    ],
)
def command(paths: tuple[str, ...], as_csv: bool, **given: Any) -> None:
    """Write the runs as JSON Lines, which logbridge can import again, or as CSV.

    \b
    Examples:
      logbridge dump run.log > run.jsonl
      logbridge dump run.log --csv --include loss > loss.csv
    """
    runs = Runs(paths, flags.options_from(given))
    if reconfigure := getattr(sys.stdout, "reconfigure", None):
        reconfigure(encoding="utf-8", errors="replace")
    table = csv.writer(sys.stdout, lineterminator="\n")
    for number, run in enumerate(runs):
        for note in run.notes:
            if note.warning:
                warn(f"{short_path(run.source)}: {note}")
        if not as_csv:
            sys.stdout.writelines(f"{shown_json(line)}\n" for line in encode_dump(run))
            continue
        if not number:
            table.writerow(["run", "name", "step", "value", "time"])
        table.writerows(_points(run))
    sys.stdout.flush()
    runs.exit()


def _points(run: Run) -> Iterator[tuple[str, str, int, float, str]]:
    run_name, names = _cell(run.name), {name: _cell(name) for name in run.series}
    for time, step, values in samples(run.series):
        date = datetime.fromtimestamp(round(time, 3), UTC).isoformat(timespec="milliseconds")
        yield from ((run_name, names[name], step, value, date) for name, value in values.items())


def _cell(text: str) -> str:
    """A spreadsheet must not take a name for a formula, even one that splits cells at `;`."""
    return re.sub(r'(?<![^;])(?=[\s"]*+[-+=@])', "'", shown(text))
