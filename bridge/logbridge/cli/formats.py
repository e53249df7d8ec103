"""`logbridge formats`."""

import json
import shutil
from typing import Any

import click

from logbridge import registry
from logbridge.cli import flags


@click.command("formats", params=[flags.config(), flags.as_json(), flags.debug()])
def command(as_json: bool, **given: Any) -> None:
    """List the formats. With --json, also where each takes its steps and times from.

    \b
    Example:
      logbridge formats
    """
    own = registry.own_sources(flags.options_from(given))
    sources = {**registry.sources(), **own}.values()
    if as_json:
        facts = ("name", "summary", "steps", "times")
        formats = [{fact: getattr(source, fact) for fact in facts} for source in sources]
        click.echo(json.dumps({"version": 1, "formats": formats}, indent=2))
    else:
        formatter = click.HelpFormatter(width=shutil.get_terminal_size().columns)
        formatter.write_dl([(source.name, source.summary) for source in sources])
        click.echo(formatter.getvalue(), nl=False)
