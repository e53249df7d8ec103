"""What reading any tracker involves: our own bookkeeping, and the things that are no numbers."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, TypeVar, get_args

from logbridge.events import Attachment, Event, Note, Params, Start, Tags, TimeKind
from logbridge.locations import LocalPath, Location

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


def files_under(folder: Location, prefix: str = "") -> Iterator[tuple[str, Location]]:
    """Each file with its relative name. Links are passed over: they could lead anywhere."""
    for entry in folder.iterdir() if folder.is_dir() else ():
        if _is_link(entry):
            continue
        if entry.is_file():
            yield prefix + entry.name, entry
        else:
            yield from files_under(entry, f"{prefix}{entry.name}/")


def attachments_in(folder: Location) -> Iterator[Attachment]:
    files = () if _is_link(folder) else files_under(folder)
    return (Attachment(name, file.open) for name, file in files)


def _is_link(location: Location) -> bool:
    return isinstance(location, LocalPath) and os.path.islink(location.path)


def _not_ours(values: Mapping[str, _Value]) -> dict[str, _Value]:
    return {
        name: value
        for name, value in values.items()
        if name != "logbridge" and not str(name).startswith(("logbridge.", "logbridge/"))
    }
