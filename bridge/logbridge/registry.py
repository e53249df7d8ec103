"""Find formats and trackers through their entry points, and load them only when needed."""

from __future__ import annotations

import logging
import pkgutil
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from types import ModuleType
from typing import TYPE_CHECKING

from logbridge.errors import UsageError
from logbridge.options import Options
from logbridge.sources import Source

if TYPE_CHECKING:
    from logbridge.sinks import Tracker

_log = logging.getLogger("logbridge")


@cache
def sources() -> dict[str, Source]:
    """An entry point names a `Source`, or a module or package whose sources are all taken."""
    found = (
        source for entry in entry_points(group="logbridge.sources") for source in _load(entry.value)
    )
    return {source.name: source for source in sorted(found, key=lambda source: source.name)}


def own_sources(options: Options) -> dict[str, Source]:
    """The user's formats. They take the place of ours that have the same name."""
    if not options.pattern and not options.formats:
        return {}
    from logbridge.user_formats import user_sources

    return user_sources(options)


def source(name: str, options: Options | None = None) -> Source:
    found = (own_sources(options).get(name) if options else None) or sources().get(name)
    if found is None:
        raise UsageError(f"there is no format called {name!r}; `logbridge formats` lists them")
    return found


@cache
def trackers() -> dict[str, Tracker]:
    from logbridge.sinks import Tracker  # commands that only read start without it

    found = (_resolve(entry.value) for entry in entry_points(group="logbridge.sinks"))
    return {tracker.name: tracker for tracker in found if isinstance(tracker, Tracker)}


def tracker(name: str) -> Tracker:
    if name not in trackers():
        raise UsageError(
            f"there is no tracker called {name!r}; choose from {', '.join(trackers())}"
        )
    return trackers()[name]


def _load(reference: str) -> Iterator[Source]:
    loaded = _resolve(reference)
    if isinstance(loaded, Source):
        yield loaded
    elif isinstance(loaded, ModuleType):
        yield from getattr(loaded, "SOURCES", ())
        if hasattr(loaded, "SOURCE"):
            yield loaded.SOURCE
        for module in pkgutil.iter_modules(getattr(loaded, "__path__", [])):
            if not module.name.startswith("_"):
                yield from _load(f"{reference}.{module.name}")


def _resolve(reference: str) -> object:
    module, _, attribute = reference.partition(":")
    try:
        loaded = import_module(module)
        return getattr(loaded, attribute) if attribute else loaded
    except Exception as error:  # one broken plug-in must not take the other formats down
        _log.warning("the plug-in %s does not load: %r", reference, error)
        return None
