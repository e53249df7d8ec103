"""YAML as plain data, within limits. Tags such as `!!python/object` give the data beneath them."""

from typing import Any

import yaml

from logbridge.errors import InputError
from logbridge.limits import MAX_NESTING, MAX_SETTINGS_BYTES, TOO_DEEP, check_settings_values

_LONGEST_INTEGER = 100


def load(text: str) -> Any:
    try:
        loader = _Loader(text)
        if (node := loader.get_single_node()) is None:
            return None
        if _expanded_size(node, {}, 0) > MAX_SETTINGS_BYTES:
            raise InputError(f"its aliases expand past the limit of {MAX_SETTINGS_BYTES:,} bytes")
        return loader.construct_document(node)
    except RecursionError as error:
        raise InputError(f"it is {TOO_DEEP}") from error
    # Their messages quote the text, which may be a password.
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark or error.problem_mark
        place = f" at line {mark.line + 1:,}" if mark else ""
        raise InputError(f"it is not valid YAML{place}") from None
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, OverflowError):
        raise InputError("it is not valid YAML") from None


class _Loader(yaml.SafeLoader):
    _values = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        self._values += 1
        check_settings_values(self._values)
        return super().compose_node(parent, index)


def _expanded_size(node: yaml.Node, sizes: dict[int, int], depth: int) -> int:
    if depth > MAX_NESTING:
        raise InputError(f"it is {TOO_DEEP}")
    if isinstance(node, yaml.ScalarNode):
        return 1 + len(node.value)
    if id(node) not in sizes:
        children = (n for entry in node.value for n in (entry if type(entry) is tuple else [entry]))
        sizes[id(node)] = 1 + sum(_expanded_size(child, sizes, depth + 1) for child in children)
    return sizes[id(node)]


def _untagged(loader: _Loader, suffix: str, node: yaml.Node) -> Any:
    if isinstance(node, yaml.MappingNode):
        return loader.construct_mapping(node, deep=True)
    if isinstance(node, yaml.SequenceNode):
        return loader.construct_sequence(node, deep=True)
    return node.value or suffix.rpartition(":")[2]


def _integer(loader: _Loader, node: Any) -> Any:
    """A very long one stays text: it is slow to work out, and Python will not print it."""
    is_long = isinstance(node.value, str) and len(node.value) > _LONGEST_INTEGER
    return node.value if is_long else loader.construct_yaml_int(node)


yaml.add_multi_constructor("", _untagged, Loader=_Loader)
yaml.add_constructor("tag:yaml.org,2002:int", _integer, Loader=_Loader)
