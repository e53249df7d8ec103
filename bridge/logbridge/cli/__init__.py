"""The command line: parse, call the library, print."""

import atexit
import gc
import os
import signal
import sys
from importlib import import_module
from types import FrameType

import click

from logbridge._version import __version__
from logbridge.errors import LogbridgeError, UsageError

# Each command's module is loaded only when it runs, so that `--help` is quick.
_COMMANDS = {
    "import": ("importing", "Send logs to a tracker, exactly once."),
    "verify": ("verifying", "Read a tracker back and compare every point."),
    "undo": ("undoing", "Remove the runs that an import created."),
    "inspect": ("inspecting", "Show what logbridge reads in a log."),
    "dump": ("dumping", "Write a log's events as JSON Lines, or its points as CSV."),
    "formats": ("formats", "List the formats that logbridge reads."),
    "completion": ("completion", "Print the completion script for a shell."),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = import_module(f"{__name__}.{_COMMANDS[cmd_name][0]}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in _COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except click.ClickException as error:  # it may quote a URI
            from logbridge.secrets import redact

            vars(error)["message"] = redact(error.message)
            raise
        except (click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except (Exception, KeyboardInterrupt) as error:
            if ctx.meta.get("debug"):
                raise
            ctx.exit(_explain(error))


def debug_option(ctx: click.Context, _: click.Parameter, debug: bool) -> None:
    ctx.meta["debug"] = debug or ctx.meta.get("debug", False)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="logbridge", message="%(prog)s %(version)s")
@click.option("--debug", is_flag=True, hidden=True, expose_value=False, callback=debug_option)
def cli() -> None:
    """Import training logs into MLflow, TensorBoard or W&B, with their own steps and dates.

    \b
    Example:
      logbridge import run.log --to mlflow
    """


def main() -> None:
    gc.set_threshold(100_000)  # imports and batches make many objects, and hardly any cycles
    atexit.register(gc.freeze)  # nor need they be searched for those as the process ends
    signal.signal(signal.SIGTERM, _interrupt)
    sys.excepthook = _print_traceback
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="replace")
    cli(prog_name="logbridge")


class _Terminated(KeyboardInterrupt):
    pass


def _interrupt(number: int, frame: FrameType | None) -> None:
    raise _Terminated


def _print_traceback(kind: object, error: BaseException, where: object) -> None:
    from traceback import format_exception

    from logbridge.secrets import redact

    sys.stderr.write(redact("".join(format_exception(error))))


def _explain(error: BaseException) -> int:
    from logbridge.cli.terminal import complain

    if isinstance(error, KeyboardInterrupt):
        complain("interrupted; what was stored stays, and running the command again resumes")
        return 128 + (signal.SIGTERM if isinstance(error, _Terminated) else signal.SIGINT)
    if isinstance(error, LogbridgeError):
        complain(str(error))
        return 2 if isinstance(error, UsageError) else 1
    if isinstance(error, OSError) and error.errno:
        complain(": ".join(map(str, filter(None, (error.filename, os.strerror(error.errno))))))
    else:
        complain(f"a fault in logbridge itself: {error!r}; --debug shows where")
    return 1
