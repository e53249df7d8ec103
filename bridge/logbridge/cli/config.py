"""`logbridge.toml`: the user's formats, and defaults for any option."""

from collections.abc import Iterator, Mapping
from datetime import date
from pathlib import Path
from typing import Any

import click

from logbridge.errors import UsageError
from logbridge.reading.settings import parse_toml

_DEFAULT_FILE = Path("logbridge.toml")


def load_config(
    ctx: click.Context, _: click.Parameter, given: str | None
) -> list[Mapping[str, Any]]:
    """Make the file's settings the command's defaults, and return its formats."""
    if ctx.resilient_parsing or (given is None and not _DEFAULT_FILE.is_file()):
        return []
    path = Path(given or _DEFAULT_FILE)
    try:
        settings = parse_toml(path.read_text(encoding="utf-8-sig"))
        formats = settings.pop("format") if isinstance(settings.get("format"), list) else []
        if not all(isinstance(table, dict) for table in formats):
            raise ValueError("format must be a name, or [[format]] tables")
        if isinstance(settings.get("format"), dict):
            raise ValueError("a format's table begins with [[format]], in double brackets")
        ctx.default_map = dict(_defaults(ctx, settings))
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from error
    except ValueError as error:
        raise UsageError(f"{path}: {error}") from error
    return formats


def _defaults(ctx: click.Context, settings: Mapping[str, object]) -> Iterator[tuple[str, object]]:
    own = _options(ctx.command)
    for spelling, value in settings.items():
        key = spelling.replace("_", "-")
        if option := own.get(key):
            yield str(option.name), _as_given(ctx, option, key, value)
        elif key not in (known := _every_key(ctx)):
            from difflib import get_close_matches

            close = get_close_matches(key, known, 1)
            hint = f"did you mean {close[0]!r}?" if close else "the keys are the options' names"
            raise ValueError(f"there is no option called {spelling!r}; {hint}")


def _as_given(ctx: click.Context, option: click.Option, key: str, value: object) -> object:
    """The value as it would be typed on the command line."""
    if option.is_flag:
        if not isinstance(value, bool):
            raise ValueError(f"{key} must be true or false")
        return value
    if option.multiple and isinstance(value, dict):
        value = [f"{name}={_text(key, item)}" for name, item in value.items()]
    several = value if option.multiple and isinstance(value, list) else [value]
    texts = [_text(key, item) for item in several]
    typed = texts if option.multiple else texts[0]
    try:  # here, so that the message names the file
        converted = option.type_cast_value(ctx, typed)
        if option.callback and option.expose_value:
            option.callback(ctx, option, converted)
    except click.BadParameter as error:
        raise ValueError(f"{key}: {error.message}") from error
    return typed


def _text(key: str, value: object) -> str:
    if isinstance(value, list | dict):
        raise ValueError(f"{key} takes a single value there, not a list or a table")
    return value.isoformat() if isinstance(value, date) else str(value)


def _options(command: click.Command) -> dict[str, click.Option]:
    options = (parameter for parameter in command.params if isinstance(parameter, click.Option))
    return {
        spelling[2:]: option
        for option in options
        for spelling in option.opts
        if spelling.startswith("--") and spelling != "--config"
    }


def _every_key(ctx: click.Context) -> set[str]:
    """One file serves all commands, so a key may be another command's."""
    group = ctx.find_root().command
    names = group.list_commands(ctx) if isinstance(group, click.Group) else []
    commands = (group.get_command(ctx, name) for name in names)  # type: ignore[attr-defined]
    return {key for command in commands if command for key in _options(command)}
