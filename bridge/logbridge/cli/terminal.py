"""Print so that a log's text stays text, and credentials stay out."""

import json
import logging
import os
import re
import sys

import click

from logbridge.secrets import redact

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def shown(text: str) -> str:
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], redact(text))


def shown_json(text: str) -> str:
    """The same JSON, with the controls that `json` leaves as they are escaped too."""
    return text if text.isascii() else _CONTROL.sub(lambda found: json.dumps(found[0])[1:-1], text)


def styled(text: str, colour: str | None = None, *, bold: bool = False, dim: bool = False) -> str:
    """`click.echo` drops the styling wherever the output is no terminal."""
    if os.environ.get("NO_COLOR"):
        return shown(text)
    return click.style(shown(text), fg=colour, bold=bold or None, dim=dim or None)


def short_path(source: str) -> str:
    return source.removeprefix(os.getcwd() + os.sep)


def complain(message: str) -> None:
    click.echo(f"{styled('error:', 'red', bold=True)} {shown(message)}", file=sys.stderr)


def warn(message: str) -> None:
    click.echo(f"{styled('warning:', 'yellow')} {shown(message)}", file=sys.stderr)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 or noun.endswith('s') else 's'}"


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        warn(record.getMessage())


logging.getLogger("logbridge").addHandler(_Warnings(logging.WARNING))
logging.getLogger("logbridge").propagate = False
