"""Bundle a stream of logs in a walk's order, holding only the most recent ones."""

from collections.abc import Iterable, Iterator

from logbridge import registry
from logbridge.discovery.bundles import Bundle, Found, bundle
from logbridge.discovery.problems import Problem
from logbridge.locations import Location
from logbridge.options import Options

_WINDOW = 300
"""A bundle is complete once the walk has left its folder and found this many logs since."""


def bundled(items: Iterable[Found | Problem], options: Options) -> Iterator[Bundle | Problem]:
    held: dict[Found, None] = {}
    owned: set[str] = set()
    limit = 2 * _WINDOW

    def release(ready: list[Bundle]) -> Iterator[Bundle]:
        for one in ready:
            first = one.logs[0]
            if first.folder and registry.source(first.format, options).owns_folder:
                # The sessions of a resumed run can lie far apart, and any of them gives the run.
                if str(first.folder) in owned:
                    continue
                owned.add(str(first.folder))
            if not first.own_output:
                yield one

    for item in items:
        if isinstance(item, Problem):
            yield item
            continue
        held.setdefault(item)
        if len(held) >= limit:
            ready, waiting = _split(list(held), options)
            yield from release(ready)
            held = dict.fromkeys(waiting)
            limit = 2 * max(len(held), _WINDOW)
    yield from release(_in_order(list(held), options))


def _split(logs: list[Found], options: Options) -> tuple[list[Bundle], list[Found]]:
    """The bundles that nothing further on can add to, and the logs that have to wait."""
    recent = set(logs[-_WINDOW:])
    current = set(_lineage(logs[-1].location))
    recent_folders = {log.location.parent for log in recent}
    ready, waiting = [], set(recent)
    for one in _in_order(logs, options):
        if any(
            log in recent
            or log.folder in current
            or (log.part is None and log.location.parent in recent_folders)
            for log in one.logs
        ):
            waiting.update(one.logs)
        else:
            ready.append(one)
    return ready, [log for log in logs if log in waiting]


def _in_order(logs: list[Found], options: Options) -> list[Bundle]:
    position = {log: number for number, log in enumerate(logs)}
    return sorted(bundle(logs, options), key=lambda one: min(position[log] for log in one.logs))


def _lineage(location: Location) -> Iterator[Location]:
    while location.parent != location:
        location = location.parent
        yield location
