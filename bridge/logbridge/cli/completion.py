"""`logbridge completion`."""

import click
from click.shell_completion import get_completion_class

from logbridge.cli import cli


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def command(shell: str) -> None:
    """Print the script that completes commands and options in a shell.

    \b
    Example, for ~/.bashrc:
      eval "$(logbridge completion bash)"
    """
    completion = get_completion_class(shell)
    assert completion
    click.echo(completion(cli, {}, "logbridge", "_LOGBRIDGE_COMPLETE").source())
