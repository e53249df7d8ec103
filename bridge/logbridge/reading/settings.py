"""JSON, YAML, TOML and Python settings. Nothing in them is ever constructed, imported or run."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from logbridge.errors import InputError
from logbridge.events import Note, Params
from logbridge.limits import MAX_NESTING, MAX_SETTINGS_BYTES, TOO_DEEP, check_settings_values
from logbridge.locations import Location
from logbridge.reading.encoding import decode, sniff_encoding
from logbridge.scanning.arguments import assignments


def read_text(location: Location) -> str:
    """A small side file, whole."""
    with location.open() as stream:
        data = stream.read(MAX_SETTINGS_BYTES + 1)
    if len(data) > MAX_SETTINGS_BYTES:
        raise InputError(f"it is larger than the limit of {MAX_SETTINGS_BYTES:,} bytes on settings")
    return "".join(decode([data], sniff_encoding(data), lambda: None))


def read_settings(location: Location) -> Mapping[str, Any]:
    """The mapping in a `.json` or `.py` file, or in a YAML file of any other name."""
    text = read_text(location)
    parsers: dict[str, Callable[[str], Any]] = {"json": json.loads, "py": _parse_python}
    try:
        settings = parsers.get(location.name.rpartition(".")[2], parse_yaml)(text)
    except RecursionError as error:
        raise InputError(f"it is {TOO_DEEP}") from error
    except ValueError as error:
        raise InputError(f"it is not valid: {str(error).splitlines()[0]}") from error
    if not isinstance(settings, Mapping | None):
        raise InputError("it does not hold names and values")
    return settings or {}


def sibling_params(folder: Location, *names: str) -> Iterator[Params | Note]:
    """The settings in those of the files that exist. A broken one costs a warning, not the run."""
    for name in names:
        if (folder / name).is_file():
            try:
                yield Params(read_settings(folder / name))
            except (InputError, OSError) as error:
                yield Note(f"{name} gave no parameters: {error}", warning=True)


def parse_yaml(text: str) -> Any:
    from logbridge.reading.plain_yaml import load  # PyYAML is slow to import

    return load(text)


def parse_toml(text: str) -> dict[str, Any]:
    import tomllib

    if re.search(rf"(?:\.[^.,=\n]++){{{MAX_NESTING}}}", text):  # a dotted key costs its square
        raise ValueError(f"it is {TOO_DEEP}")
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise ValueError(f"it is {TOO_DEEP}") from None


def _parse_python(text: str) -> Mapping[str, Any]:
    # A syntax tree takes a kilobyte for each value, so they are counted first.
    check_settings_values(sum(map(text.count, ",;\n")))
    if not (assigned := assignments(text)) and text.strip():
        raise InputError("it is not valid Python, or assigns nothing")
    return assigned
