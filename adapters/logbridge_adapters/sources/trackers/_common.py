"""What reading any tracker involves: our own bookkeeping, and the things that are no numbers."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, TypeVar, get_args

from logbridge.events import Event, Note, Params, Start, Tags, TimeKind

_Value = TypeVar("_Value")


def labels(params: Mapping[str, Any], tags: Mapping[str, str]) -> Iterator[Event]:
    """A run's settings and tags, less those that an earlier import added for its own use."""
    yield Params(_not_ours(params))
    yield Tags(_not_ours(tags))
    kind: Any = tags.get("logbridge.time_kind")
    if kind in get_args(TimeKind):
        yield Start(time_kind=kind)


def left_out(kinds: Counter[str]) -> Iterator[Note]:
    """`kinds` counts what the tracker held beside numbers, by plural nouns such as "images"."""
    for kind, count in (+kinds).items():
        yield Note(f"{kind} were left out", count=count)


def _not_ours(values: Mapping[str, _Value]) -> dict[str, _Value]:
    return {
        name: value
        for name, value in values.items()
        if name != "logbridge" and not str(name).startswith(("logbridge.", "logbridge/"))
    }
