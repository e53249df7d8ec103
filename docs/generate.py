"""Rewrite the parts of the manual that come from the code: `python docs/generate.py`."""

from pathlib import Path

import click

from logbridge import registry
from logbridge.cli import cli

DOCS = Path(__file__).parent
MARK = "<!-- The rest of this page is written by docs/generate.py. -->\n"


def formats() -> str:
    rows = [
        (f"`{source.name}`", source.summary, source.steps, source.times)
        for source in registry.sources().values()
    ]
    return _table(("Format", "What it is", "Steps come from", "Times come from"), rows)


def commands() -> str:
    context = click.Context(cli, info_name="logbridge")
    sections, listed = [], {}
    for name in cli.list_commands(context):
        command = cli.get_command(context, name)
        own = click.Context(command, context, name, terminal_width=100, max_content_width=100)
        text = own.make_formatter()
        command.format_usage(own, text)
        command.format_help_text(own, text)
        options = dict(filter(None, (option.get_help_record(own) for option in command.params)))
        new = {flag: about for flag, about in options.items() if (flag, about) not in listed}
        shared = [f"`{flag.split()[0]}`" for flag in options if flag not in new]
        listed |= dict.fromkeys(new.items())
        sections += [f"## {name}\n", f"```text\n{text.getvalue()}```\n"]
        if new:
            rows = [(f"`{flag}`", " ".join(about.split())) for flag, about in new.items()]
            sections.append(_table(("Option", "Meaning"), rows))
        if shared:
            sections.append(f"Options as above: {', '.join(shared)}.\n")
    return "\n".join(sections)


def pages() -> dict[Path, str]:
    generated = {DOCS / "formats.md": formats(), DOCS / "commands.md": commands()}
    return {
        path: f"{path.read_text('utf-8').partition(MARK)[0]}{MARK}\n{text}"
        for path, text in generated.items()
    }


def _table(header: tuple[str, ...], rows: list[tuple[str, ...]]) -> str:
    lines = (" | ".join(cell.replace("|", "\\|") for cell in row) for row in rows)
    return f"| {' | '.join(header)} |\n|{'---|' * len(header)}\n" + "".join(
        f"| {x} |\n" for x in lines
    )


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")
