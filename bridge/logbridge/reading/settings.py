"""JSON, YAML and Python settings files. Nothing in them is ever constructed, imported or run."""

import json
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from logbridge.errors import InputError
from logbridge.events import Note, Params
from logbridge.limits import MAX_NESTING, MAX_SETTINGS_BYTES
from logbridge.locations import Location
from logbridge.reading.encoding import decode, sniff_encoding
from logbridge.scanning.arguments import assignments

_MAX_YAML_NODES = 1_000_000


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
    if location.name.endswith(".py"):
        if not (assigned := assignments(text)) and text.strip():
            raise InputError("it is not valid Python, or assigns nothing")
        return assigned
    try:
        settings = json.loads(text) if location.name.endswith(".json") else parse_yaml(text)
    except (ValueError, RecursionError) as error:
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
    """Plain data. Tags such as `!!python/object` are read as the data beneath them."""
    import yaml

    try:
        loader = _loader()(text)
        node = loader.get_single_node()
        if node is None:
            return None
        if _expanded_size(node, {}, 0) > _MAX_YAML_NODES:
            raise InputError(f"its aliases expand past the limit of {_MAX_YAML_NODES:,} values")
        return loader.construct_document(node)
    except (yaml.YAMLError, RecursionError, ValueError, LookupError, AttributeError) as error:
        raise InputError(f"it is not valid YAML: {' '.join(str(error).split())[:120]}") from error


def _expanded_size(node: Any, sizes: dict[int, int], depth: int) -> int:
    if depth > MAX_NESTING:
        raise InputError(f"it is nested deeper than the limit of {MAX_NESTING} levels")
    if id(node) not in sizes:
        entries = node.value if isinstance(node.value, list) else []
        children = (n for entry in entries for n in (entry if type(entry) is tuple else [entry]))
        sizes[id(node)] = 1 + sum(_expanded_size(child, sizes, depth + 1) for child in children)
    return sizes[id(node)]


@cache
def _loader() -> Any:
    import yaml

    def untagged(loader: yaml.SafeLoader, suffix: str, node: Any) -> Any:
        if isinstance(node, yaml.MappingNode):
            return loader.construct_mapping(node, deep=True)
        if isinstance(node, yaml.SequenceNode):
            return loader.construct_sequence(node, deep=True)
        return node.value or suffix.rpartition(":")[2]

    class Loader(yaml.SafeLoader):
        pass

    yaml.add_multi_constructor("", untagged, Loader=Loader)
    return Loader
