"""Run the command line in this process, and write small logs for it."""

import json
from pathlib import Path

from click.testing import CliRunner

from logbridge.cli import cli


def logbridge(*arguments, input=None, env=None):
    try:
        runner = CliRunner(mix_stderr=False)
    except TypeError:  # click 8.2 always keeps the streams apart
        runner = CliRunner()
    return runner.invoke(
        cli, list(map(str, arguments)), input=input, env=env, prog_name="logbridge"
    )


def write_log(path, *events, **start):
    """A dump with these events; a bare number is the next step's loss."""
    records = [{"logbridge": 1, **start}]
    for step, event in enumerate(events, 1):
        records.append(
            event if isinstance(event, dict) else {"step": step, "values": {"loss": event}}
        )
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records))
    return path
