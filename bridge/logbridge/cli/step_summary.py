"""The Markdown summary that GitHub Actions shows on a job's page."""

import os
import re
from collections import Counter
from urllib.parse import quote

from logbridge.cli.terminal import short_path, shown, warn
from logbridge.report import Report, Result

_MOST_ROWS = 100
_MARKUP = r"[\\`*_\[\]<>|~&!$@#]|:(?=//)|(?<=www)\."


def write_step_summary(report: Report) -> None:
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        try:
            with open(path, "a", encoding="utf-8", errors="replace") as summary:
                summary.write(_markdown(report))
        except OSError as error:
            warn(f"the step summary was not written: {error}")


def _markdown(report: Report) -> str:
    actions = Counter(result.action for result in report.results)
    totals = ", ".join(f"{count:,} {action}" for action, count in actions.items())
    results = sorted(report.results, key=lambda result: result.ok)
    lines = [
        f"### logbridge{' (dry run)' if report.dry_run else ''}: {totals}",
        "",
        "| Run | Tracker | Result | Points | Source | Remarks |",
        "|---|---|---|--:|---|---|",
        *map(_row, results[:_MOST_ROWS]),
        *(["", f"and {len(results) - _MOST_ROWS:,} more"] if results[_MOST_ROWS:] else []),
    ]
    return "\n".join(lines) + "\n\n"


def _row(result: Result) -> str:
    name = _text(result.name or "")
    if result.link and result.link.startswith(("http://", "https://")):
        name = f"[{name}]({quote(result.link, safe=':/#?&=%')})"
    remarks = "; ".join(filter(None, [result.message, *result.warnings]))
    plain = (
        result.tracker or "",
        result.action,
        f"{result.points:,}",
        short_path(result.source),
        remarks,
    )
    return f"| {' | '.join([name, *map(_text, plain)])} |"


def _text(text: str) -> str:
    """As character references, which no part of Markdown or HTML acts on."""
    return re.sub(_MARKUP, lambda mark: f"&#{ord(mark[0])};", shown(text))
